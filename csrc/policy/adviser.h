// Works out the Advice for the states of one task.
#pragma once

#include <memory>

#include "policy/advice.h"
#include "policy/shape.h"

namespace sofai {

class TaskModel;

enum class AdviceDemand { kNone, kIfCheap, kIfAffordable, kEvenIfDear };

// It belongs to one thread. After OutOfTime it can be used again.
class Adviser {
 public:
  // Advice from relaxed plans. `scales` are those of policy/scales.h. They and the deadline must
  // outlive the adviser.
  static std::unique_ptr<Adviser> for_task(std::shared_ptr<TaskModel> model, const Shape& shape,
                                           const std::vector<double>& scales, Deadline& deadline);
  virtual ~Adviser() = default;

  // Grounds the task if need be. False if it is too large for this demand, or has no plan.
  virtual bool prepare(AdviceDemand demand) = 0;
  // Whether it can tell that no plan goes on from this state. That may replace the last advice.
  virtual bool is_dead_end(const State& state) = 0;
  // `state` must be reachable. The result is valid until a call for another state.
  virtual const Advice& advise(const State& state) = 0;
};

}  // namespace sofai
