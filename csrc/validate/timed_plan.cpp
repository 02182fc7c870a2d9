#include "validate/timed_plan.h"

#include <numeric>

#include "pddl/printer.h"
#include "validate/spacing.h"

namespace sofai {
namespace {

// With at least three decimals, and with all that it takes to read the same number back.
std::string time_text(double time) {
  constexpr std::size_t kLeastDecimals = 3;
  std::string text = number_text(time + 0.0);  // never -0
  if (text.find('.') == text.npos) text += '.';
  text.resize(std::max(text.size(), text.find('.') + 1 + kLeastDecimals), '0');
  return text;
}

// Whether the latest run would have had the same happenings at VAL's tolerance, under which it then
// holds too.
bool has_clear_gaps(const Validator& validator) {
  constexpr Tolerance kWidest(kValTolerance, kShortestApart - kValTolerance / 10 - 1e-6);
  const std::vector<Event>& events = validator.run.events();
  const auto is_unclear = [&](double earlier, double later) {
    return later - earlier > kTimeResolution && kWidest.is_simultaneous(earlier, later);
  };
  for (std::size_t index = 1; index < events.size(); ++index) {
    if (is_unclear(events[index - 1].time, events[index].time)) return false;
  }
  for (const PriorUse& use : validator.task.prior_uses) {
    const auto is_before = [&](const Event& event) {
      return event.time <= use.time + kTimeResolution;
    };
    const auto next = std::partition_point(events.begin(), events.end(), is_before);
    if (next != events.end() && is_unclear(use.time, next->time)) return false;
  }
  return true;
}

// Takes the first of these ways of spacing the plan in which all steps apply and no fewer goals are
// met, if there is one.
void respace(Validator& validator, TimedPlan& plan, std::initializer_list<Spacing::Starts> ways,
             Deadline& deadline) {
  const double correctness = validator.check(plan.steps, plan.timings, deadline).correctness;
  Spacing spacing(validator, plan, deadline);
  for (const Spacing::Starts starts : ways) {
    for (const Spacing::Apart apart : {Spacing::Apart::kInterfering, Spacing::Apart::kAll}) {
      std::optional<std::vector<Timing>> timings = spacing.timings(starts, apart);
      if (!timings) break;
      const Verdict verdict = strictest_verdict(validator, plan.steps, *timings, deadline);
      if (validator.fault || verdict.correctness < correctness) continue;
      plan.timings = std::move(*timings);
      return;
    }
  }
}

// Gives an instant of their own to the events that VAL takes only alone, if there is room. Moving
// some steps can bring others together. The validator's latest check must have been of this plan.
Verdict isolate_for_val(Validator& validator, TimedPlan& plan, Verdict verdict,
                        Deadline& deadline) {
  Spacing::EventSet isolated;
  while (true) {
    const std::size_t known = isolated.size();
    for (const Event& event : validator.run.events_to_isolate()) {
      isolated.emplace(event.kind, event.index);
    }
    if (isolated.size() == known) return verdict;
    const auto timings = Spacing(validator.task, plan, deadline, isolated)
                             .timings(Spacing::Starts::kNoEarlier, Spacing::Apart::kAll);
    if (!timings) return verdict;
    const Verdict moved = strictest_verdict(validator, plan.steps, *timings, deadline);
    if (!moved.valid) return verdict;
    plan.timings = *timings;
    verdict = moved;
  }
}

// Drops the step that fails in `check`, and those listed after it, until none fails.
template <class Check>
Verdict drop_failures(TimedPlan& plan, Check check) {
  while (true) {
    plan.steps.truncate(plan.timings.size());
    const Verdict verdict = check();
    if (verdict.failed_step == 0) return verdict;
    plan.timings.resize(verdict.failed_step - 1);
  }
}

}  // namespace

Verdict strictest_verdict(Validator& validator, const Plan& steps, Span<Timing> timings,
                          Deadline& deadline) {
  const Verdict own = validator.check(steps, timings, deadline);
  if (!validator.fault && has_clear_gaps(validator)) return own;
  constexpr Tolerance kTolerances[] = {
      {kValTolerance, /*rounding=*/0}, kValTolerance, kDefaultTolerance};
  std::optional<Verdict> worst;
  for (const Tolerance tolerance : kTolerances) {
    const Verdict verdict = validator.check(steps, timings, deadline, tolerance);
    if (validator.fault) return verdict;
    if (!worst || verdict.correctness <= worst->correctness) worst = verdict;
  }
  return *worst;
}

Verdict keep_what_applies(Validator& validator, TimedPlan& plan, Deadline& deadline) {
  const auto check_own = [&] { return validator.check(plan.steps, plan.timings, deadline); };
  const auto check_all = [&] {
    return strictest_verdict(validator, plan.steps, plan.timings, deadline);
  };
  const std::size_t length = plan.timings.size();
  plan.steps.truncate(length);
  Verdict verdict = check_all();
  if (validator.fault || (!verdict.valid && check_own().valid)) {
    drop_failures(plan, check_own);
    respace(validator, plan, {Spacing::Starts::kNoEarlier, Spacing::Starts::kEarliest}, deadline);
    verdict = drop_failures(plan, check_all);
  }
  if (verdict.applied < length) {
    verdict.valid = false;
    verdict.failed_step = verdict.applied + 1;
  }
  return verdict.valid ? isolate_for_val(validator, plan, verdict, deadline) : verdict;
}

std::optional<Verdict> space_out(Validator& validator, TimedPlan& plan, Deadline& deadline) {
  const TimedPlan nominal = plan;
  Spacing spacing(validator.task, nominal, deadline);
  for (const Spacing::Apart apart : {Spacing::Apart::kInterfering, Spacing::Apart::kAll}) {
    std::optional<std::vector<Timing>> timings =
        spacing.timings(Spacing::Starts::kNoEarlier, apart);
    if (!timings) break;
    const Verdict verdict = strictest_verdict(validator, plan.steps, *timings, deadline);
    if (!verdict.valid) continue;
    plan.timings = std::move(*timings);
    return isolate_for_val(validator, plan, verdict, deadline);
  }
  // Starts that need each other over all have no order, and may be right as they are.
  const Verdict verdict = keep_what_applies(validator, plan, deadline);
  return verdict.valid ? std::optional(verdict) : std::nullopt;
}

std::string timed_line(std::string_view step, Timing timing) {
  std::string line = std::isnan(timing.start) ? "" : time_text(timing.start) + ": ";
  line += step;
  if (!std::isnan(timing.duration)) line += " [" + time_text(timing.duration) + "]";
  return line;
}

std::vector<std::string> timed_lines(const Task& task, const Plan& steps, Span<Timing> timings) {
  std::vector<std::size_t> order(steps.size());
  std::iota(order.begin(), order.end(), 0);
  const auto starts_earlier = [&](auto a, auto b) { return timings[a].start < timings[b].start; };
  std::stable_sort(order.begin(), order.end(), starts_earlier);
  const Printer printer(task);
  std::vector<std::string> lines;
  for (const std::size_t step : order) {
    const std::string text = printer.step(steps.action(step), steps.arguments(step).begin());
    lines.push_back(timed_line(text, timings[step]));
  }
  return lines;
}

}  // namespace sofai
