#include "sim/vocabulary.h"

#include <algorithm>

#include "pddl/printer.h"
#include "pddl/tables.h"
#include "sim/world.h"

namespace sofai {
namespace {

void add_within(std::vector<std::string>& texts, std::string text, std::size_t most,
                const char* what) {
  if (texts.size() == most) {
    throw std::length_error("the task has over " + std::to_string(most) + " " + what);
  }
  texts.push_back(std::move(text));
}

// The parts of a precondition that are the same in every state, in the order that `scan` wants.
std::vector<Condition> unchanging_parts(const Action& action, bool fixed_statics) {
  std::vector<Condition> parts;
  for (const Condition& part : action.precondition) {
    const bool is_static = part.kind == Condition::kAtom && part.atom.source == Source::kStatic;
    if (part.kind != Condition::kSame && !(is_static && fixed_statics)) continue;
    Condition& kept = parts.emplace_back(part);
    kept.level = 0;
    each_slot(kept, [&](std::uint32_t slot) {
      kept.level = std::max<std::uint8_t>(kept.level, slot + 1);
    });
  }
  std::stable_sort(parts.begin(), parts.end(),
                   [](const Condition& a, const Condition& b) { return a.level < b.level; });
  return parts;
}

}  // namespace

std::vector<std::string> all_steps(const Task& task, bool fixed_statics, std::size_t most,
                                   Deadline& deadline) {
  const Printer printer(task);
  World world(task, deadline);
  Binding binding{};
  std::vector<std::string> steps;
  for (const ActionId id : task.action_ids()) {
    const Action& action = task.actions[id];
    const auto holds = [&](const Condition& part) { return world.holds(part, binding); };
    const auto found = [&] {
      add_within(steps, printer.step(id, binding.data()), most, "possible steps");
      return false;
    };
    scan(task, deadline, action.parameters, unchanging_parts(action, fixed_statics), binding, holds,
         found);
  }
  return steps;
}

std::vector<std::string> all_atoms(const Task& task, bool numeric, bool fixed_statics,
                                   std::size_t most, Deadline& deadline) {
  Printer printer(task);
  Binding binding{};
  std::vector<std::string> atoms;
  for (const SymbolId id : task.symbol_ids()) {
    const Symbol& symbol = task.symbols[id];
    const bool is_static =
        symbol.source == Source::kStatic || symbol.source == Source::kStaticValue;
    const bool is_in_states =
        symbol.source != Source::kDerived && !symbol.is_tally && !is_table(symbol);
    if (symbol.is_function() != numeric || !is_in_states || (is_static && fixed_statics)) continue;
    std::vector<Variable> arguments;
    Pattern atom;
    atom.symbol = id;
    for (const TypeId type : symbol.types) {
      atom.terms.push_back({true, static_cast<std::uint32_t>(arguments.size())});
      arguments.push_back({"", type, static_cast<std::uint32_t>(arguments.size())});
    }
    const auto found = [&] {
      printer.bind(binding, arguments.size());
      add_within(atoms, printer.text(atom), most, "possible atoms");
      return false;
    };
    scan(task, deadline, arguments, {}, binding, [](const Condition&) { return true; }, found);
  }
  return atoms;
}

}  // namespace sofai
