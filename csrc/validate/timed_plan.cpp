#include "validate/timed_plan.h"

#include <numeric>

#include "pddl/printer.h"

namespace sofai {
namespace {

// With at least three decimals, and with all that it takes to read the same number back.
std::string time_text(double time) {
  constexpr std::size_t kLeastDecimals = 3;
  std::string text = number_text(time);
  if (text.find('.') == text.npos) text += '.';
  text.resize(std::max(text.size(), text.find('.') + 1 + kLeastDecimals), '0');
  return text;
}

}  // namespace

Verdict keep_what_applies(Validator& validator, TimedPlan& plan, Deadline& deadline) {
  std::size_t failed_step = 0;
  while (true) {
    plan.steps.truncate(plan.timings.size());
    Verdict verdict = validator.check(plan.steps, plan.timings, deadline);
    if (verdict.failed_step == 0) {
      verdict.valid &= failed_step == 0;
      verdict.failed_step = failed_step;
      return verdict;
    }
    failed_step = verdict.failed_step;
    plan.timings.resize(failed_step - 1);
  }
}

std::vector<std::string> timed_lines(const Task& task, const Plan& steps, Span<Timing> timings) {
  std::vector<std::size_t> order(steps.size());
  std::iota(order.begin(), order.end(), 0);
  const auto starts_earlier = [&](auto a, auto b) { return timings[a].start < timings[b].start; };
  std::stable_sort(order.begin(), order.end(), starts_earlier);
  const Printer printer(task);
  std::vector<std::string> lines;
  for (const std::size_t step : order) {
    std::string line = time_text(timings[step].start) + ": ";
    line += printer.step(steps.action(step), steps.arguments(step).begin());
    if (task.actions[steps.action(step)].is_durative) {
      line += " [" + time_text(timings[step].duration) + "]";
    }
    lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace sofai
