// Extends a plan by the steps that lead up to one step or one fact. It is means-ends analysis
// (Fikes and Nilsson, 1971), in which the outlook chooses the means.
#pragma once

#include "dispatch/outlook.h"
#include "dispatch/setups.h"

namespace sofai::dispatch {

class Means {
 public:
  enum class Care {
    kLeast,
    kKeepRefillsInReach,  // no supply is left so low that it could not be refilled
    kRefillFirst,         // besides, a supply that the steps draw on is refilled beforehand
  };

  Means(const StepTable& table, Setups& setups, Outlook& outlook, Execution& execution,
        Deadline& deadline);

  // If one of these fails, nothing changes.
  bool take_step(TimedStepId step, Care care);
  bool bring_about(FactId fact, Care care);

 private:
  bool with_supplies(const std::function<bool()>& attempt, Care care);
  FactId scarcest_supply(std::size_t first_move);
  bool is_refill_in_reach(FactId supply);
  bool can_be_refilled(FactId fact) const;

  bool achieve(FactId fact);
  bool use_best_provider(FactId fact);
  bool close_envelope_for(FactId fact);
  bool perform(Move move);
  std::vector<FactId> needs_in_order(TimedStepId step);
  FactId provide(const std::vector<FactId>& needs, bool protects);
  bool is_provided_by_envelope(FactId fact) const;
  void close_repeatable_envelopes(std::size_t first_move);
  bool close_envelopes_awaiting(TimedStepId step);
  std::uint32_t& precedence(TimedStepId step, FactId need);
  void undo_to(std::size_t size);

  const StepTable& table_;
  const TimedTask& task_;
  Setups& setups_;
  Outlook& outlook_;
  Execution& execution_;
  Deadline& deadline_;

  std::optional<std::size_t> explored_at_;  // the plan's size, if it has not changed since
  int explorations_left_ = 0;
  std::size_t depth_ = 0;
  // A condition that failed because earlier steps had used a supply up. It ends the attempt.
  FactId shortage_ = kNone;
  std::vector<VariableId> refilled_;  // before this attempt, and so again on the way if need be
  // By action and predicate: how often such a need had to come before the others.
  FlatMap<std::uint32_t> precedences_;
};

}  // namespace sofai::dispatch
