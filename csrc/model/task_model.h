// All that is worked out about one task before any search: its grounding, relaxation, landmarks,
// mutexes and finite-domain variables. Search, advice and explanation share it, from any thread.
// Each part is built when it is first asked for, so an easy task pays only for the first two.
#pragma once

#include "finite/variables.h"
#include "ground/grounding.h"
#include "ground/transitions.h"
#include "model/part.h"
#include "relaxation/landmarks.h"

namespace sofai {

// What every search of a ground task reads.
struct GroundModel {
  GroundModel(std::unique_ptr<const GroundTask> grounded, Deadline& deadline);

  const std::unique_ptr<const GroundTask> task;
  const TransitionIndex index;
  const Relaxation relaxation;
  const bool has_varied_costs;
};

// A call that takes a deadline ticks it, and can be made again after OutOfTime without losing work.
// It throws std::bad_alloc if the part does not fit in `memory`.
class TaskModel {
 public:
  // The task must be sequential. Whoever works with the model charges `memory` too.
  static std::shared_ptr<TaskModel> of(std::shared_ptr<const Task> task,
                                       std::shared_ptr<MemoryBudget> memory);
  // For a task that outlives every call to the model.
  static std::shared_ptr<TaskModel> of(const Task& task, std::shared_ptr<MemoryBudget> memory);

  // For a task that differs from this one only in its goal and its metric. It shares the grounding.
  // Both tasks must outlive every call to it.
  std::shared_ptr<TaskModel> of_variant(const Task& variant);

  // A large one is not kept once the ground model has been made from it.
  std::shared_ptr<const Grounding> grounding(Deadline& deadline);
  // Null if the goal is out of reach even when deletes are ignored.
  const GroundModel* ground(Deadline& deadline) { return ground_.get(deadline); }
  // Null too if grounding takes more than `bytes`. A later call can allow more.
  const GroundModel* ground_within(std::size_t bytes, Deadline& deadline);
  bool is_grounded() const { return ground_.is_built(); }
  bool has_grounding_failed() const { return ground_.has_failed(); }

  // How often it has begun to ground the task.
  std::size_t groundings() const { return groundings_; }

  // These need a ground model.
  const GroundModel& ground_model() const {
    assert(ground_.peek());
    return *ground_.peek();
  }
  const Landmarks& landmarks(Deadline& deadline) { return *landmarks_.get(deadline); }
  const Mutexes& mutexes(Deadline& deadline) { return *mutexes_.get(deadline); }
  // This also needs the mutexes to have been built.
  const FiniteVariables& variables(Deadline& deadline) { return *variables_.get(deadline); }

  const Task& task;
  const std::shared_ptr<MemoryBudget> memory;

 private:
  TaskModel(std::shared_ptr<const Task> task, std::shared_ptr<MemoryBudget> memory);

  std::shared_ptr<Part<Grounding>> grounding_part();
  std::unique_ptr<GroundTask> instantiate_grounding(Deadline& deadline);
  std::unique_ptr<const GroundModel> build_ground_model(Deadline& deadline);
  std::unique_ptr<const Landmarks> build_landmarks(Deadline& deadline) const;
  std::unique_ptr<const Mutexes> build_mutexes(Deadline& deadline) const;
  std::unique_ptr<const FiniteVariables> build_variables(Deadline& deadline) const;

  const std::shared_ptr<const Task> kept_task_;
  const std::shared_ptr<MemoryBudget> ground_memory_;  // of the next two parts
  std::mutex grounding_mutex_;
  std::shared_ptr<Part<Grounding>> grounding_;
  std::atomic<std::size_t> groundings_{0};
  Part<GroundModel> ground_;
  Part<Landmarks> landmarks_;
  Part<Mutexes> mutexes_;
  Part<FiniteVariables> variables_;
};

}  // namespace sofai
