#include "reply/planner_log.h"

#include <algorithm>

#include "reply/line.h"
#include "reply/text.h"

namespace sofai::reply {
namespace {

// POPF, OPTIC, LPG and Temporal Fast Downward.
constexpr std::string_view kAnnouncements[] = {";;;; Solution Found", "; Plan found with metric",
                                               "[action Duration; action Cost]", "Found new plan:"};

// A planner that is killed leaves a last line that stops short of its duration.
bool is_cut_off(std::string_view last_line) {
  skip(last_line, " ");
  if (!is_digit(peek(last_line))) return false;
  skip(last_line, "0123456789.");
  return last_line.empty() || (last_line[0] == ':' && last_line.find(']') == last_line.npos);
}

}  // namespace

bool is_planner_log(std::string_view text) {
  const auto is_there = [&](std::string_view words) { return text.find(words) != text.npos; };
  return std::any_of(std::begin(kAnnouncements), std::end(kAnnouncements), is_there);
}

// A plan is a run of lines that each have a time stamp and a step.
std::vector<Step> logged_plan(StepReader& reader, std::string_view text) {
  static constexpr Characters kLineEnd = "\n";
  skip_back(text, " \n");
  std::vector<Step> earlier, latest;
  while (!text.empty()) {
    const std::string_view words = take_until(text, kLineEnd);
    skip(text, kLineEnd);
    if (text.empty() && is_cut_off(words) && !earlier.empty()) {
      latest.clear();
      break;
    }
    Line line = read_line(reader, words);
    if (line.label == Line::kTimeStamp && peek(line.words) == '(') {
      if (line.steps.empty()) line.steps.push_back(wrong_step(line.words));
      for (Step& step : line.steps) {
        step.start = line.number;
        latest.push_back(std::move(step));
      }
    } else if (line.kind != Line::kBlank && !latest.empty()) {
      earlier = std::exchange(latest, {});
    }
  }
  std::vector<Step> plan = std::move(latest.empty() ? earlier : latest);
  const auto starts_earlier = [](const Step& a, const Step& b) { return a.start < b.start; };
  std::stable_sort(plan.begin(), plan.end(), starts_earlier);
  return plan;
}

}  // namespace sofai::reply
