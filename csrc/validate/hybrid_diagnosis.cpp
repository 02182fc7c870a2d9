#include "validate/hybrid_diagnosis.h"

#include "pddl/printer.h"

namespace sofai {
namespace {

std::string readable(double number) { return number_text(rounded_for_reading(number)); }

}  // namespace

double rounded_for_reading(double number) {
  constexpr double kPartsPerUnit = 1e6, kLargest = 1e9;
  if (!(std::abs(number) < kLargest)) return number;
  return std::round(number * kPartsPerUnit) / kPartsPerUnit + 0.0;  // never -0
}

std::string text_of(const Task& task, const Occurrence& occurrence) {
  std::string text = "(" + occurrence.schema->name;
  for (const ObjectId object : occurrence.arguments) text += " " + task.object_names[object];
  return text + ")";
}

std::string what_changed(Validator& validator, const std::vector<Condition>& unmet,
                         Deadline& deadline) {
  constexpr const char* kVerbs[] = {"read", "added", "deleted", "changed", "set"};
  const Printer printer(validator.task);
  Reads reads(validator.task, deadline, /*skips_settled=*/true);
  for (const Condition& condition : unmet) reads.add(condition, validator.binding);
  const bool is_in_mid_step = validator.fault && validator.fault->moment == Moment::kOverAll;
  for (const Reads::Read& read : reads.found) {
    const double rate = is_in_mid_step ? rounded_for_reading(validator.run.rate_of(read.atom)) : 0;
    const auto found = validator.run.event_writes().find(read.atom);
    const bool is_written = found != validator.run.event_writes().end();
    if (is_written && (rate == 0 || found->second.time == validator.fault->time)) {
      const EventWrite& write = found->second;
      return "the event " + text_of(validator.task, write.event) + " " + kVerbs[write.kind] + " " +
             printer.atom(read.atom) + " at time " + readable(write.time);
    }
    if (rate == 0) continue;
    return printer.atom(read.atom) + (rate > 0 ? " is rising by " : " is falling by ") +
           number_text(std::abs(rate)) + " per time unit";
  }
  return "";
}

void explain_dynamics(const Validator& validator, Diagnosis& out) {
  const Task& task = validator.task;
  const DynamicFault& fault = validator.run.dynamic_fault();
  const auto fluent = [&] { return Printer(task).atom(fault.fluent); };
  out.cause = "faulty-dynamics";
  out.time = rounded_for_reading(validator.fault->time);
  switch (fault.kind) {
    case DynamicFault::kRate:
      out.detail = "the rate of " + fluent() +
                   " reads a value that is missing, divides by zero or grows without bound";
      break;
    case DynamicFault::kEventEffect:
      out.detail = "the event " + text_of(task, fault.cause) + " changes " + fluent() +
                   " in conflicting ways, or to a value that is undefined";
      break;
    case DynamicFault::kCascade:
      out.detail = "the event " + text_of(task, fault.cause) + " still fires after " +
                   counted(kMostEventRounds, "round") +
                   " of events; an event must make its own precondition false";
      break;
    case DynamicFault::kChatter:
      out.detail = "the rate of " + fluent() +
                   " switches back and forth without end, and no definite share of the time for "
                   "each rate keeps the values on their boundary";
      break;
    case DynamicFault::kBurst:
      out.detail = "conditions change more than " + counted(kMostPhasesInBurst, "time") +
                   " within " + number_text(kBurstLength) + " time units";
      break;
    default:
      out.detail = "the time since the last happening takes more than " +
                   counted(kMostPhasesInWait, "phase") + " to simulate";
  }
}

}  // namespace sofai
