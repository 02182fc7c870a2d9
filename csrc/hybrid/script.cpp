#include "hybrid/script.h"

#include <numeric>

#include "temporal/durations.h"

namespace sofai::hybrid {

bool Score::operator<(const Score& other) const {
  const double own = cost + cost_of_length, others = other.cost + other.cost_of_length;
  if (is_cheaper(own, others) || is_cheaper(others, own)) return own < others;
  if (length != other.length) return length < other.length;
  return is_cheaper(sum_of_times, other.sum_of_times);
}

std::size_t ScriptRunner::shared_length(const Script& script) const {
  return std::mismatch(kept_.begin(), kept_.end(), script.begin(), script.end()).first -
         kept_.begin();
}

bool ScriptRunner::wait_for(const Cue& cue) {
  return cue.wait == 0 ||
         simulator_.wait_until(without_rounding_error(simulator_.now() + cue.wait));
}

std::optional<Score> ScriptRunner::run(Script& script) {
  std::size_t length = shared_length(script);
  simulator_.load(states_[length]);
  double passed = 0;  // the waits of the cues that have been taken out
  for (std::size_t next = length; next < script.size(); ++next) {
    Cue cue = script[next];
    if (!wait_for(cue)) return std::nullopt;
    cue.wait = without_rounding_error(cue.wait + std::exchange(passed, 0));
    if (simulator_.make_when_possible(cue.move)) {
      script[length++] = cue;
    } else {
      passed = cue.wait;
    }
  }
  script.resize(length);
  if (passed > 0) return run(script);  // no plan ends with a wait

  if (!simulator_.finish()) return std::nullopt;
  const double sum_of_times = simulator_.clock().sum_of_times;
  const std::optional<double> cost = simulator_.conclude();
  if (!cost) return std::nullopt;
  const auto is_start = [](const Cue& cue) { return !cue.move.is_end; };
  const std::size_t steps = std::count_if(script.begin(), script.end(), is_start);
  const double cost_of_step = minimizes_makespan(simulator_.task) ? kTimeGrid : 0;
  return Score{*cost, steps, sum_of_times, steps * cost_of_step};
}

Snapshot ScriptRunner::state_after(const Script& script) {
  keep_states_of(script);
  return states_.back();
}

bool ScriptRunner::fits_before(std::size_t place, const Move& move) {
  if (place >= kept_.size()) return false;
  simulator_.load(states_[place]);
  return simulator_.make(move);
}

void ScriptRunner::keep_states_of(const Script& script) {
  const std::size_t shared = shared_length(script);
  kept_.resize(shared);
  states_.resize(shared + 1);
  simulator_.load(states_.back());
  for (std::size_t next = shared; next < script.size(); ++next) {
    if (!wait_for(script[next]) || !simulator_.make_when_possible(script[next].move)) return;
    states_.push_back(simulator_.save());
    kept_.push_back(script[next]);
  }
}

TimedPlan ScriptRunner::plan_of(const Script& script) {
  simulator_.load(states_[0]);
  simulator_.start_recording();
  for (const Cue& cue : script) {
    if (wait_for(cue)) simulator_.make_when_possible(cue.move);
  }
  simulator_.finish();
  return simulator_.recorded_plan();
}

bool minimizes_makespan(const Task& task) {
  return !task.metric ||
         (task.metric->minimize && task.metric->expression.kind == Expression::kTotalTime);
}

Script script_of(const TimedPlan& plan, Simulator& simulator) {
  std::vector<std::size_t> order(plan.timings.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return plan.timings[a].start < plan.timings[b].start;
  });
  Script script;
  double now = simulator.task.time;
  for (const std::size_t index : order) {
    const StepId step = simulator.id_of(plan.steps.action(index), plan.steps.arguments(index));
    const Timing timing = plan.timings[index];
    const double wait = without_rounding_error(timing.start - std::exchange(now, timing.start));
    script.push_back({{step, /*is_end=*/false, timing.duration}, wait});
  }
  return script;
}

}  // namespace sofai::hybrid
