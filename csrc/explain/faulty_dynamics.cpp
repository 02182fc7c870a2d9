#include "explain/faulty_dynamics.h"

#include "pddl/patterns.h"
#include "pddl/printer.h"
#include "validate/hybrid_diagnosis.h"

namespace sofai {
namespace {

constexpr double kTimeLeftAlone = 1000;
constexpr double kMostSecondsLeftAlone = 1;
// A value that grows beyond this is taken for one that plans are meant to keep in check.
constexpr double kRunawayValue = 1e9;

bool may_falsify(const Effect& effect, const Condition& condition) {
  const auto has_its_symbol = [&](const Pattern& pattern) {
    return pattern.symbol == condition.atom.symbol;
  };
  if (condition.kind == Condition::kAtom) {
    const std::vector<Pattern>& opposed = condition.negated ? effect.adds : effect.deletes;
    return condition.atom.source == Source::kDerived ||
           std::any_of(opposed.begin(), opposed.end(), has_its_symbol);
  }
  bool updates_a_side = false;
  for (const Expression& side : condition.sides) {
    each_pattern_of_expression(side, [&](const Pattern& read) {
      for (const Update& update : effect.updates) {
        updates_a_side |=
            read.source == Source::kFluentValue && read.symbol == update.function.symbol;
      }
    });
  }
  return updates_a_side;
}

bool may_disable_itself(const Action& event, Deadline& deadline) {
  bool may = false;
  each_effect(event.effect, [&](const Effect& effect) {
    each_condition(event.precondition, [&](const Condition& condition) {
      deadline.tick(4 + effect.adds.size() + effect.deletes.size() + effect.updates.size());
      may |= may_falsify(effect, condition);
    });
  });
  return may;
}

bool is_mistake(const DynamicFault& fault, const World& world) {
  if (fault.kind == DynamicFault::kTooManyPhases) return false;
  return fault.kind != DynamicFault::kRate ||
         !(std::abs(world.value(fault.fluent)) > kRunawayValue);
}

}  // namespace

std::vector<Finding> find_endless_events(const Task& task, Deadline& deadline) {
  std::vector<Finding> findings;
  for (std::uint32_t index = 0; index < task.events.size(); ++index) {
    if (may_disable_itself(task.events[index], deadline)) continue;
    const Owner owner{Owner::kEvent, index};
    findings.push_back({place_of(task, owner),
                        "no effect of " + name_of(task, owner) +
                            " can make its precondition false, so once it is due it fires again "
                            "and again"});
    if (findings.size() == kMostFindingsOfAKind) break;
  }
  return findings;
}

std::optional<Finding> find_fault_without_steps(const Task& task, Deadline& deadline) {
  if (!task.is_hybrid) return std::nullopt;
  Deadline share = deadline.portion(kMostSecondsLeftAlone);
  Validator validator(task, share);
  try {
    validator.check_part("", {task.time + kTimeLeftAlone}, share);
  } catch (const OutOfTime&) {
    return std::nullopt;
  }
  if (!validator.fault || validator.fault->kind != TimedFault::kDynamics) return std::nullopt;
  const DynamicFault& fault = validator.run.dynamic_fault();
  if (!is_mistake(fault, validator.world)) return std::nullopt;
  Diagnosis diagnosis;
  explain_dynamics(validator, diagnosis);
  const NamedAction* event = fault.cause.schema;
  return Finding{event ? Place{":event", event->name, ""} : Place{":init", "", ""},
                 "if no step is taken, the task does not get past time " +
                     number_text(rounded_for_reading(validator.fault->time)) + ": " +
                     diagnosis.detail};
}

}  // namespace sofai
