// The libFuzzer target. An input is a domain, a problem and a plan, with a form feed between them.
// Besides what the sanitizers catch, it checks that the parts of the core agree with each other.
#include <cstdio>
#include <cstdlib>
#include <string>

#include "compile/compile.h"
#include "pddl/editor.h"
#include "pddl/parser.h"
#include "pddl/printer.h"
#include "pddl/writer.h"
#include "relaxation/optimistic.h"
#include "reply/extraction.h"
#include "sim/successors.h"
#include "temporal/one_step.h"
#include "temporal/scheduler.h"
#include "validate/diagnosis.h"
#include "validate/timed_plan.h"

namespace sofai {
namespace {

// Many quick inputs find more faults than a few that are followed to their end.
constexpr double kSecondsPerInput = 0.2;
constexpr std::size_t kMostStepsFollowed = 16;

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "broken invariant: %s\n", what);
  std::abort();
}

std::string take_part(std::string_view& rest) {
  const std::string part(rest.substr(0, rest.find('\f')));
  rest.remove_prefix(std::min(rest.size(), part.size() + 1));
  return part;
}

std::string steps_text(const Task& task, const Plan& plan, std::size_t count, bool plain) {
  const Printer printer(task, plain);
  std::string text;
  for (std::size_t step = 0; step < count; ++step) {
    text += printer.step(plan.action(step), plan.arguments(step).begin());
  }
  return text;
}

bool offers(const Plan& actions, const Plan& plan, std::size_t step) {
  const Span<ObjectId> wanted = plan.arguments(step);
  for (std::size_t index = 0; index < actions.size(); ++index) {
    if (actions.action(index) == plan.action(step) &&
        std::equal(wanted.begin(), wanted.end(), actions.arguments(index).begin())) {
      return true;
    }
  }
  return false;
}

void check_successors(const Task& task, const Plan& plan, const Verdict& verdict,
                      Deadline& deadline) {
  Successors successors(task, deadline);
  State state = task.initial, next;
  for (std::size_t step = 0; step < kMostStepsFollowed; ++step) {
    successors.enter(state);
    const Plan& actions = successors.applicable();
    for (std::size_t index = 0; index < actions.size(); ++index) {
      require(successors.is_applicable(actions, index), "an offered action is applicable");
    }
    if (step == plan.size()) {
      if (verdict.failed_step || !task.constraints.empty()) return;
      return require(successors.is_goal() == verdict.valid, "same goal");
    }
    require(offers(actions, plan, step) == (step < verdict.applied), "same applicable actions");
    if (step == verdict.applied) return;
    successors.apply(plan, step, next);
    state = next;
  }
}

// The task as it is handed to outside planners, and read again.
Task plain_twin(const Task& task, Deadline& deadline) {
  const auto [domain, problem] = write_plain(task, deadline);
  try {
    return parse_task({"domain", domain}, {"problem", problem}, deadline);
  } catch (const ParseError& error) {
    require(std::string_view(error.what()).find("over the limit") != std::string::npos,
            error.what());
    throw;
  }
}

void check_writer(const Task& task, const Plan& plan, const Verdict& verdict, Deadline& deadline) {
  const Task plain = plain_twin(task, deadline);
  const Verdict again =
      Validator(plain, deadline).check(steps_text(task, plan, plan.size(), true), deadline);
  require(again.applied == verdict.applied, "the plain task applies the same steps");
  require(verdict.failed_step || again.valid == verdict.valid, "the plain task has the same goal");
}

// An object is added and removed again, so that everything is numbered anew.
void check_editor(const Task& task, const std::string& domain, const Plan& plan,
                  const Verdict& verdict, Deadline& deadline) {
  TaskEditor editor(task, deadline);
  editor.add_object("extra-object", "object");
  editor.remove_object("extra-object");
  const Task derived = editor.finish();
  require(have_same_steps(task, derived) && derived.features == task.features, "the same task");
  const Verdict again = Validator(derived, deadline).check(plan, deadline);
  require(again.applied == verdict.applied && again.correctness == verdict.correctness,
          "the derived task gives the same verdict");
  const Task printed =
      parse_task({"domain", domain}, {"problem", write_problem(derived, deadline)}, deadline);
  require(Validator(printed, deadline).check(plan, deadline).applied == verdict.applied,
          "the printed problem applies the same steps");
}

// The steps that apply are printed and read again, and then scheduled anew.
void check_timed(const Task& task, TimedPlan plan, Deadline& deadline) {
  Validator validator(task, deadline);
  const Verdict kept = keep_what_applies(validator, plan, deadline);
  std::string text;
  for (const std::string& line : timed_lines(task, plan.steps, plan.timings)) text += line + "\n";
  const Verdict printed = validator.check(text, deadline);
  require(printed.failed_step == 0 && printed.correctness == kept.correctness,
          "the printed form of a timed plan has the same verdict");
  if (task.needs_compiling()) return;
  require(plain_twin(task, deadline).is_temporal, "the plain task is temporal");
  for (const auto form : {one_step_task, planning_task, optimistic_task}) {
    const Task sequential = form(task, deadline);
    Successors successors(sequential, deadline);
    successors.enter(sequential.initial);
    successors.applicable();
  }
  plan.timings = Scheduler(task, deadline).schedule(plan.steps);
  keep_what_applies(validator, plan, deadline);
}

// Texts that the parser refuses are read again, past each error.
Task parse_or_find_errors(const Text& domain, const Text& problem, Deadline& deadline) {
  try {
    return parse_task(domain, problem, deadline);
  } catch (const ParseError&) {
    find_errors(domain, problem, deadline);
    throw;
  }
}

void check(std::string_view input) {
  const std::string domain = take_part(input), problem = take_part(input), text(input);
  Deadline deadline(kSecondsPerInput);
  const Task task = parse_or_find_errors({"domain", domain}, {"problem", problem}, deadline);
  Validator validator(task, deadline);
  const Verdict verdict = validator.check(text, deadline);
  require(diagnose(validator, verdict, deadline).cause.empty() == verdict.valid, "a cause");
  const Plan plan = validator.reader.plan();
  if (task.needs_compiling()) {
    require(!compiled_task(task, deadline).needs_compiling(), "the compiled form is in PDDL 2.2");
  }
  if (task.is_temporal) return check_timed(task, {plan, validator.timings}, deadline);
  const Verdict again = validator.check(steps_text(task, plan, plan.size(), false), deadline);
  require(again.applied == verdict.applied && again.correctness == verdict.correctness,
          "the standard form of a plan has the same verdict");
  validator.check(extract_plan(task, text), deadline);
  check_successors(task, plan, verdict, deadline);
  if (!task.needs_compiling()) check_writer(task, plan, verdict, deadline);
  check_editor(task, domain, plan, verdict, deadline);
}

}  // namespace
}  // namespace sofai

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    sofai::check({reinterpret_cast<const char*>(data), size});
  } catch (const sofai::ParseError&) {
  } catch (const sofai::OutOfTime&) {
  } catch (const std::length_error&) {
  }
  return 0;
}
