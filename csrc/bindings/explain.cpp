#include "bindings/explain.h"

#include "explain/chain.h"
#include "explain/reason.h"
#include "explain/survey.h"

namespace sofai {
namespace {

py::list reason(const SharedTask& shared, double seconds, std::size_t memory_cap) {
  Resources resources{interruptible(seconds), memory_cap};
  std::vector<std::string> sentences;
  {
    py::gil_scoped_release released;
    sentences = why_unsolvable(shared.in_form(SharedTask::kOptimistic)->task, resources);
  }
  py::list texts;
  for (const std::string& sentence : sentences) texts.append(decoded(sentence));
  return texts;
}

// Whether some goal cannot be reached even if no fact is ever lost.
bool is_hopeless(const SharedTask& shared, double seconds, std::size_t memory_cap) {
  Resources resources{interruptible(seconds), memory_cap};
  py::gil_scoped_release released;
  Reachability reachability(shared.in_form(SharedTask::kOptimistic)->task, resources);
  return !unreachable_goals(reachability).empty();
}

py::list converted(const std::vector<Finding>& findings) {
  py::list tuples;
  for (const auto& [place, message] : findings) {
    const py::tuple where = py::make_tuple(place.section, place.action, place.target);
    tuples.append(py::make_tuple(where, decoded(message)));
  }
  return tuples;
}

// With no memory, it stops short of grounding.
py::tuple survey(const SharedTask& shared, double seconds, std::size_t memory_cap) {
  Resources resources{interruptible(seconds), memory_cap};
  Survey found;
  {
    py::gil_scoped_release released;
    find_unused(shared.task, resources.deadline, found);
    if (memory_cap > 0)
      find_unreachable(shared.in_form(SharedTask::kOptimistic)->task, resources, found);
  }
  return py::make_tuple(converted(found.warnings), converted(found.notes), converted(found.unused),
                        converted(found.idle_actions));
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
  module.def("is_hopeless", &is_hopeless);
  module.def("survey", &survey);
  module.def("locate", &locate_all);
}

}  // namespace sofai
