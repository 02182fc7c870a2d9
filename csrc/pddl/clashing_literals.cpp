#include "pddl/clashing_literals.h"

#include "pddl/object_fluents.h"
#include "pddl/patterns.h"
#include "pddl/printer.h"

namespace sofai {
namespace {

// Both literals are about one atom or fluent.
bool interfere(const TimedLiteral& one, const TimedLiteral& other) {
  return !one.effect.updates.empty() || one.effect.adds.empty() != other.effect.adds.empty();
}

// Of an object fluent, the literal that deletes is only a part of some other timed value.
std::string literal_text(const Task& task, const TimedLiteral& literal) {
  const Pattern& atom = pattern_of(literal);
  if (!literal.effect.adds.empty() || !is_object_fluent(task, atom)) {
    return Printer(task).text(literal);
  }
  return "another value for " + Printer(task).text(without_value(atom)) + " at " +
         number_text(literal.time);
}

}  // namespace

std::optional<LiteralClash> first_clash(const Task& task, Tolerance tolerance, Deadline& deadline) {
  FlatMap<std::uint32_t> latest;  // by atom
  for (std::uint32_t index = 0; index < task.timed_literals.size(); ++index) {
    deadline.tick(8);
    const TimedLiteral& literal = task.timed_literals[index];
    const Atom atom = pattern_of(literal).base;
    if (const std::uint32_t* earlier = latest.find(atom)) {
      const TimedLiteral& other = task.timed_literals[*earlier];
      if (tolerance.is_simultaneous(other.time, literal.time) && interfere(other, literal)) {
        return LiteralClash{*earlier, index};
      }
    }
    latest[atom] = index;
  }
  return std::nullopt;
}

std::string clash_text(const Task& task, LiteralClash clash) {
  return literal_text(task, task.timed_literals[clash.earlier]) + " and " +
         literal_text(task, task.timed_literals[clash.later]) + " interfere";
}

std::vector<Finding> find_clashing_literals(const Task& task, Deadline& deadline) {
  const std::optional<LiteralClash> clash = first_clash(task, kValTolerance, deadline);
  if (!clash) return {};
  const std::string message = "the timed literals " + clash_text(task, *clash) +
                              ", so VAL rejects every plan; drop one, or put them 0.002 apart";
  return {{{":init", "", ""}, message}};
}

}  // namespace sofai
