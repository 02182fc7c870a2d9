#pragma once

#include "sim/world.h"
#include "validate/plan_reader.h"
#include "validate/timed_run.h"

namespace sofai {

struct Verdict {
  bool valid;
  std::size_t applied;      // the length of the applicable prefix
  std::size_t failed_step;  // from 1, or 0 where every step applies
  // Satisfied goals / goals, after the applicable prefix. Each hard constraint counts as a goal,
  // but one that is broken beyond repair makes it 0.
  double correctness;
  double value;  // of the applicable prefix; NaN if the metric is undefined
};

// Checks plans of one task. It belongs to one thread, and reuses its buffers. After a check,
// `world` is in the state that the plan reached.
class Validator {
 public:
  Validator(const Task& task, Deadline& deadline)
      : task(task),
        reader(task),
        world(task, deadline),
        monitor(task, world),
        run(task, world, monitor, change, binding) {}
  Validator(const Validator&) = delete;

  // Afterwards `reader` holds the plan, at least up to its failing step.
  Verdict check(std::string_view text, Deadline& deadline, double tolerance = kDefaultTolerance);
  // Plans of a sequential task. Steps with equal time stamps are here taken one after another.
  Verdict check_in_order(std::string_view text, Deadline& deadline);
  Verdict check(const Plan& plan, Deadline& deadline);
  // A plan of a temporal task. `applied` counts the steps that are listed before the failing one.
  Verdict check(const Plan& plan, Span<Timing> timings, Deadline& deadline,
                Tolerance tolerance = kDefaultTolerance, RunScope scope = {});
  // The same for a part of a plan in text. It has run to its end unless there is a `fault`, or the
  // verdict has a failed step.
  Verdict check_part(std::string_view text, RunScope scope, Deadline& deadline);

  const Task& task;
  PlanReader reader;
  World world;
  Monitor monitor;
  Change change;
  Binding binding{};

  // In a temporal task, or where steps are simultaneous:
  TimedRun run;
  std::vector<Timing> timings;  // of the text's steps, up to the first that lacks one
  std::optional<TimedFault> fault;

 private:
  void begin(Deadline& deadline);
  bool take(const Plan& plan, std::size_t step, Deadline& deadline);
  Verdict take_in_order(Deadline& deadline);
  Verdict check_timed(Deadline& deadline, double tolerance, RunScope scope = {});
  Verdict conclude(std::size_t applied, bool all_applied, Deadline& deadline);
};

}  // namespace sofai
