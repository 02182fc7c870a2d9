// The arithmetic of the agent's choice among solvers.
#include "agent/outlook.h"
#include "bindings/common.h"

namespace sofai {
namespace {

using SpanTuple = std::tuple<double, double, double, double>;

agent::Outlook outlook_of(const std::vector<SpanTuple>& tuples, double left, double price,
                          double fee, double tried, bool resumes, std::vector<double> stalled) {
  std::vector<agent::TimeSpan> spans;
  for (const auto& [start, end, success, failure] : tuples) {
    spans.push_back({start, end, success, failure});
  }
  return agent::Outlook(spans, {left, price, fee, tried, resumes, std::move(stalled)});
}

std::tuple<double, double, double> best_turn_of(const agent::Outlook& outlook,
                                                const agent::Outlook* fallback, double left,
                                                std::optional<double> rival) {
  const auto [length, value, score] = outlook.plan(fallback, left, rival);
  return {length, value, score};
}

}  // namespace

void bind_agent(py::module_& module) {
  py::class_<agent::Outlook>(module, "Outlook")
      .def(py::init(&outlook_of))
      .def_property_readonly("chance", &agent::Outlook::chance)
      .def_property_readonly("value", &agent::Outlook::value)
      .def_property_readonly("rate", &agent::Outlook::rate)
      .def("within", &agent::Outlook::within)
      .def("plan", &best_turn_of);
}

}  // namespace sofai
