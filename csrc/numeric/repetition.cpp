#include "numeric/repetition.h"

namespace sofai {
namespace {

// Each move is stored step by step, so no round begins after this many.
constexpr std::size_t kMostStepsInMove = 4096;
// An elastic run is at most this many times as long as its count.
constexpr std::size_t kMostStretch = 32;

}  // namespace

Repetition Repeater::repeat(Span<Run> loop, std::uint32_t most_rounds, GroundState& state) {
  path_.clear();
  Repetition repetition;
  while (repetition.rounds < most_rounds && path_.size() < kMostStepsInMove) {
    scratch_.deadline.tick(ticks_to_copy(state));
    before_round_ = state;
    const std::size_t steps_before = path_.size();
    const std::optional<double> cost = take_round(loop, state);
    if (!cost || !has_changed_a_number(state)) {
      state = before_round_;
      path_.resize(steps_before);
      break;
    }
    ++repetition.rounds;
    repetition.cost += *cost;
    if (has_gained_a_fact(state)) break;
  }
  repetition.path = path_;
  return repetition;
}

// Returns its cost, or nothing if it fails.
std::optional<double> Repeater::take_round(Span<Run> loop, GroundState& state) {
  double cost = 0;
  for (std::size_t index = 0; index < loop.size(); ++index) {
    const Run& run = loop[index];
    const OperatorId next = loop[(index + 1) % loop.size()].op;
    const std::uint32_t count = run.is_elastic ? elastic_count(run, next, state) : run.count;
    for (std::uint32_t taken = 0; taken < count; ++taken) {
      if (!is_applicable(run.op, state)) return std::nullopt;
      const std::optional<double> step_cost = scratch_.advance(run.op, state);
      if (!step_cost) return std::nullopt;
      cost += *step_cost;
      path_.push_back(run.op);
    }
  }
  return cost;
}

// At least 1. A run that nothing stops keeps its own count.
std::uint32_t Repeater::elastic_count(const Run& run, OperatorId next, const GroundState& state) {
  scratch_.deadline.tick(ticks_to_copy(state));
  trial_ = state;
  const std::size_t most = std::min(kMostStretch * run.count, kMostStepsInMove);
  for (std::uint32_t count = 0; count < most; ++count) {
    const bool could_go_on = is_applicable(next, trial_);
    if (!scratch_.transitions.try_to_apply(run.op, trial_)) return std::max(count, 1u);
    if (could_go_on && !is_applicable(next, trial_)) return std::max(count, 1u);
  }
  return run.count;
}

bool Repeater::is_applicable(OperatorId op, const GroundState& state) const {
  return state.has_all(scratch_.task.preconditions[op]);
}

bool Repeater::has_changed_a_number(const GroundState& state) const {
  const std::vector<VariableId>& variables = scratch_.task.numbers->state_variables;
  return std::any_of(variables.begin(), variables.end(), [&](VariableId variable) {
    return bits_of(state.values[variable]) != bits_of(before_round_.values[variable]);
  });
}

bool Repeater::has_gained_a_fact(const GroundState& state) const {
  for (std::size_t word = 0; word < state.bits.size(); ++word) {
    if (state.bits[word] & ~before_round_.bits[word]) return true;
  }
  return false;
}

}  // namespace sofai
