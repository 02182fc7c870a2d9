#include "reply/extraction.h"

#include <algorithm>
#include <stdexcept>

#include "reply/drafts.h"
#include "reply/json_list.h"
#include "reply/planner_log.h"
#include "reply/text.h"
#include "validate/timed_plan.h"

namespace sofai {
namespace reply {
namespace {

// The last plan that is laid out in lines or as a JSON list.
std::vector<Step> listed_plan(StepReader& reader, std::string_view text) {
  Drafts drafts;
  std::size_t start = 0;
  std::size_t bracket = text.find('[');  // the next one that may start a list
  while (start < text.size()) {
    std::size_t end = std::min(text.find('\n', start), text.size());
    while (bracket < end) {
      JsonList list{{}, 1};
      if (starts_json_list(text.substr(bracket)))
        list = read_json_list(reader, text.substr(bracket));
      const std::size_t after = bracket + list.length;
      if (!list.steps.empty()) {
        drafts.add_whole(std::move(list.steps), text.substr(start, bracket - start), false);
        start = after;
        if (after > end) end = std::min(text.find('\n', after), text.size());
      }
      bracket = text.find('[', after);
    }
    drafts.add(read_line(reader, text.substr(start, end - start)));
    start = end + 1;
  }
  return drafts.finish();
}

// The last plan whose steps are spread over sentences.
std::vector<Step> narrated_plan(StepReader& reader, std::string_view text) {
  Drafts drafts;
  std::vector<Step> steps;
  std::string_view title;
  const auto end_draft = [&] {
    const auto is_action = [](const Step& step) { return step.kind == Step::kAction; };
    if (std::any_of(steps.begin(), steps.end(), is_action)) {
      drafts.add_whole(std::move(steps), title, true);
    }
    steps.clear();
  };
  std::size_t prose_start = 0;
  for (std::size_t at = 0; (at = text.find('(', at)) != text.npos; ++at) {
    std::string_view rest = text.substr(at);
    std::optional<Step> step = reader.take_enclosed(rest);
    if (!step || !step->is_sure()) continue;
    const std::string_view prose = text.substr(prose_start, at - prose_start);
    if (const Cues cues = cues_of(prose); cues.introduces || cues.retracts) {
      end_draft();
      title = prose;
    }
    steps.push_back(std::move(*step));
    prose_start = text.size() - rest.size();
  }
  end_draft();
  return drafts.finish();
}

std::vector<Step> plan_in(StepReader& reader, std::string_view text) {
  std::vector<Step> steps;
  if (is_planner_log(text)) steps = logged_plan(reader, text);
  if (steps.empty()) steps = listed_plan(reader, text);
  return steps.empty() ? narrated_plan(reader, text) : std::move(steps);
}

std::vector<Step> final_plan(const Task& task, std::string_view reply) {
  const Cleaned cleaned = clean(reply);
  const std::string_view text = cleaned.text;
  StepReader reader(task);
  for (auto answer = cleaned.answers.rbegin(); answer != cleaned.answers.rend(); ++answer) {
    std::vector<Step> steps =
        plan_in(reader, text.substr(answer->begin, answer->end - answer->begin));
    if (!steps.empty() || answer->starts_line) return steps;
  }
  return plan_in(reader, text);
}

}  // namespace
}  // namespace reply

std::string extract_plan(const Task& task, std::string_view text) {
  if (text.size() > kMaxReplyBytes) {
    throw std::length_error("the reply is over the limit of " +
                            std::to_string(kMaxReplyBytes >> 20) + " MiB");
  }
  std::string plan;
  for (const reply::Step& step : reply::final_plan(task, text)) {
    if (!plan.empty()) plan += '\n';
    if (task.is_temporal) {
      plan += timed_line(step.text, {step.start, step.duration});
    } else {
      plan += step.text;
    }
  }
  return plan;
}

}  // namespace sofai
