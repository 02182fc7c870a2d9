#include "validate/violations.h"

#include "pddl/printer.h"

namespace sofai {
namespace {

Violation described(const Task& task, const Monitor::Violation& found) {
  Violation violation;
  if (found.time) violation.time = without_rounding_error(*found.time);
  if (found.counter != kNone) violation.name = preference_name(task.symbols[found.counter]);
  if (!found.constraint) {
    violation.text = "(preference " + violation.name + " ...)";
    return violation;
  }
  Binding binding{};
  std::copy(found.objects.begin(), found.objects.end(), binding.begin());
  Printer printer(task);
  printer.bind(binding, found.objects.size());
  violation.text = printer.instance(*found.constraint);
  return violation;
}

// Has a monitor keep a log for as long as this lives.
struct Logging {
  explicit Logging(Monitor& logger) : monitor(logger) { monitor.log = &log; }
  ~Logging() { monitor.log = nullptr; }

  Monitor& monitor;
  std::vector<Monitor::Violation> log;
};

}  // namespace

bool has_constraints(const Task& task) {
  return !task.constraints.empty() || task.features.count("preferences") > 0;
}

Diagnosis diagnose_with_violations(Validator& validator, std::string_view text, double tolerance,
                                   Deadline& deadline) {
  const Task& task = validator.task;
  if (!has_constraints(task)) {
    return diagnose(validator, validator.check(text, deadline, tolerance), deadline);
  }
  const Logging logging(validator.monitor);
  const Verdict verdict = validator.check(text, deadline, tolerance);
  const bool has_ended = verdict.failed_step == 0 && !validator.fault;
  std::vector<Violation> violations;
  bool has_hard_one = false;
  for (const Monitor::Violation& found : logging.log) {
    if (!found.time && !has_ended) continue;
    deadline.tick(64);
    violations.push_back(described(task, found));
    has_hard_one |= found.counter == kNone;
  }
  Diagnosis diagnosis = diagnose(validator, verdict, deadline);
  if (has_ended && has_hard_one) diagnosis.cause = "violated-constraint";
  diagnosis.violations = std::move(violations);
  return diagnosis;
}

}  // namespace sofai
