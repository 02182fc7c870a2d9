// What the search over starts and ends knows of a task before it begins. A start or an end is a
// *snap* (Long and Fox, 2003).
#pragma once

#include "timed/structure.h"

namespace sofai::overlap {

// The ways in which one snap uses an item.
struct ItemUse {
  enum Way : std::uint8_t { kRead = 1, kAdd = 2, kDelete = 4, kIncrease = 8, kAssign = 16 };
  static constexpr std::uint8_t kWrites = kAdd | kDelete | kIncrease | kAssign;

  // Whether two snaps may use an item in these ways at one time.
  static bool commute(std::uint8_t one, std::uint8_t other) {
    return one == other && (one == kRead || one == kAdd || one == kDelete || one == kIncrease);
  }

  ItemId item;
  std::uint8_t ways;
};

// Leaves one use for each item, in the order of the items.
void merge_uses(std::vector<ItemUse>& uses);
// The ways of an item among merged uses, or 0.
std::uint8_t ways_of(Span<ItemUse> uses, ItemId item);

// A condition that is an atom or a negated one.
struct AtomLiteral {
  // The writes that make it true, and false.
  std::uint8_t makers() const { return truth ? ItemUse::kAdd : ItemUse::kDelete; }
  std::uint8_t breakers() const { return truth ? ItemUse::kDelete : ItemUse::kAdd; }

  FactId atom;
  bool truth;
};

struct StepTraits {
  // From its constant bounds alone.
  double least_duration = 0;
  // Whether it may take no time, and so need nothing over all.
  bool may_be_instant = false;
  // Its start and its end interfere.
  bool clashes_with_itself = false;
  // It must take no time, and clashes with itself. No duration then suits both default tolerances.
  bool is_unusable = false;
  // Its duration is free, and something reads it. The second flag leaves out what only costs read.
  bool has_choice = false, is_stretchable = false;
  // It may need over all what another start provides, which needs the same of it.
  bool may_start_jointly = false;
  // Plans are likely to need other snaps between its start and its end.
  bool encloses = false;
};

class SnapModel {
 public:
  SnapModel(const TimedTask& task, const Structure& structure, Deadline& deadline);

  std::optional<AtomLiteral> literal(FactId id) const {
    if (id < task.atom_count()) return AtomLiteral{id, true};
    const Fact& fact = task.ground.facts[id];
    if (fact.kind != Fact::kNegatedFluent) return std::nullopt;
    return AtomLiteral{fact.negated(), false};
  }
  // How a timed literal writes an item.
  std::uint8_t way_of(ItemId item, const TimedChange& change) const {
    if (item >= task.atom_count()) return ItemUse::kAssign;
    return change.value != 0 ? ItemUse::kAdd : ItemUse::kDelete;
  }
  bool reads_duration(FactId fact) const { return reads_duration_[fact]; }
  // Whether some effect of an operator makes a literal true.
  bool may_make(OperatorId op, AtomLiteral literal) const;
  // An item over which a step's start and its end interfere, or kNone.
  ItemId item_of_own_clash(TimedStepId step) const;
  // Appends what an effect reads and writes when it happens.
  void add_uses(EffectId effect, std::vector<ItemUse>& uses) const;

  const TimedTask& task;
  Buffer<StepTraits> traits;  // by step
  Rows<ItemUse> sure_uses;    // by operator: all but those of conditional effects
  Rows<FactId> start_needs;   // by step: with the invariants that must hold before it starts

  // By item.
  Buffer<std::uint8_t> ways_of_steps;  // a condition over all counts as a read
  // False for a number that bears on nothing but the metric.
  Buffer<bool> decides;

  std::vector<ItemId> timed_items;
  bool has_stretchable_steps = false;
  // Whether the cost of a plan's beginning is a bound on the cost of the whole.
  bool has_monotone_cost = true;

 private:
  bool reads_duration(Quantity quantity) const;
  void find_facts_that_read_duration();
  void list_uses();
  void find_deciding_items();
  StepTraits traits_of(TimedStepId id, const Structure& structure) const;
  void note_reads_of_duration(TimedStepId id, StepTraits& own) const;
  void find_joint_starts();
  void list_start_needs();
  void check_metric();

  Deadline& deadline_;
  Buffer<bool> reads_duration_;  // by fact
};

// Calls `visit` on each effect of a step.
template <class Visit>
void each_effect_of_step(const TimedTask& task, TimedStepId id, const Visit& visit) {
  const TimedStep& step = task.steps[id];
  for (const EffectId effect : task.ground.effects_of(step.start)) visit(effect);
  if (!step.is_durative()) return;
  for (const EffectId effect : task.ground.effects_of(step.end)) visit(effect);
}

// Calls `visit` on each fact that a step reads.
template <class Visit>
void each_condition_of_step(const TimedTask& task, TimedStepId id, const Visit& visit) {
  const TimedStep& step = task.steps[id];
  for (const FactId fact : task.ground.preconditions[step.start]) visit(fact);
  for (const FactId fact : task.invariants[id]) visit(fact);
  if (step.is_durative()) {
    for (const FactId fact : task.ground.preconditions[step.end]) visit(fact);
  }
  each_effect_of_step(task, id, [&](EffectId effect) {
    for (const FactId fact : task.ground.conditions[effect]) visit(fact);
  });
}

}  // namespace sofai::overlap
