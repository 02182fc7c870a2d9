#include "bindings/explain.h"

#include "bindings/solve.h"
#include "explain/faulty_dynamics.h"
#include "explain/reason.h"
#include "explain/survey.h"
#include "explain/timing.h"
#include "pddl/parser.h"
#include "relaxation/reachability.h"

namespace sofai {
namespace {

py::list texts_of(const std::vector<std::string>& sentences) {
  py::list texts;
  for (const std::string& sentence : sentences) texts.append(decoded(sentence));
  return texts;
}

py::list reason(const SharedTask& shared, double seconds, std::size_t memory_cap) {
  Deadline deadline = interruptible(seconds);
  std::vector<std::string> sentences;
  try {
    const auto model =
        model_of(*form_without_gil(shared, SharedTask::kOptimistic, deadline), memory_cap);
    py::gil_scoped_release released;
    MemoryBudget memory(memory_cap, model->memory);
    const MemoryScope scope(memory);
    const Task& task = shared.in_form(SharedTask::kResumed, deadline)->task;
    sentences = task.is_temporal && !shared.task.is_hybrid ? why_unsolvable(task, *model, deadline)
                                                           : why_unsolvable(*model, deadline);
  } catch (const OutOfTime&) {  // while the form was made, so that there is nothing to say
  }
  return texts_of(sentences);
}

// Runs explain(deadline, sentences) without the GIL. If the time or the memory runs out, the result
// is the sentences that it has added by then.
template <class Explain>
py::list sentences_within(double seconds, std::size_t memory_cap, Explain explain) {
  Deadline deadline = interruptible(seconds);
  std::vector<std::string> sentences;
  try {
    py::gil_scoped_release released;
    MemoryBudget memory(memory_cap);
    const MemoryScope scope(memory);
    explain(deadline, sentences);
  } catch (const OutOfTime&) {
  } catch (const std::bad_alloc&) {
  }
  return texts_of(sentences);
}

py::list reason_for_giving_up(const SharedTask& shared, double seconds, std::size_t memory_cap) {
  return sentences_within(seconds, memory_cap, [&](Deadline& deadline, auto& sentences) {
    sentences = why_not_plannable(shared.in_form(SharedTask::kResumed, deadline)->task, deadline);
  });
}

py::list faults_in_dynamics(const SharedTask& shared, double seconds, std::size_t memory_cap) {
  return sentences_within(seconds, memory_cap, [&](Deadline& deadline, auto& sentences) {
    for (const Finding& finding : find_endless_events(shared.task, deadline)) {
      sentences.push_back(finding.message);
    }
    if (const auto fault = find_fault_without_steps(shared.task, deadline)) {
      sentences.push_back(fault->message);
    }
  });
}

// Whether a goal is out of reach, even without deletes and whatever processes and events could do.
bool is_hopeless(const SharedTask& shared, double seconds, std::size_t memory_cap) {
  Deadline deadline = interruptible(seconds);
  const std::shared_ptr<MemoryBudget> memory = memory_within_solve(memory_cap);
  py::gil_scoped_release released;
  const Task& optimistic = shared.in_form(SharedTask::kOptimistic, deadline)->task;
  try {
    const MemoryScope scope(*memory);
    const Grounding grounding(optimistic, deadline);
    return !Reachability(optimistic, grounding, deadline).unreachable_goals().empty();
  } catch (const std::bad_alloc&) {
    return false;
  }
}

py::list converted(const std::vector<Finding>& findings) {
  py::list tuples;
  for (const auto& [place, message] : findings) {
    const py::tuple where = py::make_tuple(place.section, place.action, place.target);
    tuples.append(py::make_tuple(where, decoded(message)));
  }
  return tuples;
}

// If the time or the memory runs out here, the other findings still stand.
void add_excluded_goals(const SharedTask& shared, Deadline& deadline, std::size_t memory_cap,
                        Survey& found) {
  try {
    const auto model = model_of(*shared.in_form(SharedTask::kOptimistic, deadline), memory_cap);
    py::gil_scoped_release released;
    MemoryBudget memory(memory_cap, model->memory);
    const MemoryScope scope(memory);
    find_excluded_goals(*model, deadline, found);
  } catch (const OutOfTime&) {
  } catch (const std::bad_alloc&) {
  }
}

// With no memory, it stops short of grounding.
py::tuple survey(const SharedTask& shared, double seconds, std::size_t memory_cap) {
  Deadline deadline = interruptible(seconds);
  Survey found;
  {
    py::gil_scoped_release released;
    find_broken_groups(shared.task, deadline, found);
    find_unused(shared.task, deadline, found);
    const std::vector<Finding> endless = find_endless_events(shared.task, deadline);
    if (memory_cap > 0) {
      const Task& optimistic = shared.in_form(SharedTask::kOptimistic, deadline)->task;
      const Task& resumed = shared.in_form(SharedTask::kResumed, deadline)->task;
      MemoryBudget memory(memory_cap);
      const MemoryScope scope(memory);
      find_unreachable(optimistic, deadline, found);
      if (!shared.task.is_hybrid) find_missed_deadlines(resumed, deadline, found);
      const auto is_of_the_form = [&](const Finding& finding) {
        const std::string& action = finding.place.action;
        return !action.empty() && shared.task.action_names.find(action) == kNone;
      };
      for (std::vector<Finding>* all : {&found.warnings, &found.idle_actions}) {
        all->erase(std::remove_if(all->begin(), all->end(), is_of_the_form), all->end());
      }
      if (const auto fault = find_fault_without_steps(shared.task, deadline)) {
        found.warnings.push_back(*fault);
      }
    }
    found.warnings.insert(found.warnings.end(), endless.begin(), endless.end());
  }
  const auto is_about_goals = [](const Finding& each) { return each.place.section == ":goal"; };
  if (memory_cap > 0 && found.goals_are_in_doubt &&
      std::none_of(found.warnings.begin(), found.warnings.end(), is_about_goals)) {
    add_excluded_goals(shared, deadline, memory_cap, found);
  }
  return py::make_tuple(converted(found.warnings), converted(found.notes),
                        converted(found.domain_notes), converted(found.idle_actions));
}

py::list all_errors(const py::str& domain, const py::str& problem, std::string domain_file,
                    std::string problem_file) {
  const Text first{std::move(domain_file), utf8(domain)};
  const Text second{std::move(problem_file), utf8(problem)};
  Deadline deadline = interruptible(Deadline::kNever);
  std::vector<ParseError> errors;
  {
    py::gil_scoped_release released;
    errors = find_errors(first, second, deadline);
  }
  py::list tuples;
  for (const ParseError& error : errors) {
    tuples.append(
        py::make_tuple(decoded(error.file), error.line, error.column, decoded(error.what())));
  }
  return tuples;
}

py::list locate_all(py::handle text, const std::string& kind, const py::list& places) {
  Deadline deadline = interruptible(Deadline::kNever);
  const Document document("", utf8(text), deadline);
  const Sections sections(document, kind);
  py::list positions;
  for (const py::handle place : places) {
    const auto part = [&](int index) { return std::string(utf8(place.cast<py::tuple>()[index])); };
    positions.append(locate(sections, {part(0), part(1), part(2)}).where());
  }
  return positions;
}

}  // namespace

void bind_explain(py::module_& module) {
  module.attr("MOST_FINDINGS_OF_A_KIND") = kMostFindingsOfAKind;
  module.def("why_unsolvable", &reason);
  module.def("why_not_plannable", &reason_for_giving_up);
  module.def("faults_in_dynamics", &faults_in_dynamics);
  module.def("is_hopeless", &is_hopeless);
  module.def("survey", &survey);
  module.def("find_errors", &all_errors);
  module.def("locate", &locate_all);
}

}  // namespace sofai
