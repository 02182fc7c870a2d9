// Plans for one task with one model. It tries the strategies from the cheapest on, until one gives
// a plan that the model is confident of.
#pragma once

#include "policy/strategy.h"

namespace sofai {

// It belongs to one thread at a time.
class Decoder {
 public:
  // The task and the model must outlive it, and `task_model` is the task's. It does no work until
  // it is asked for a plan.
  Decoder(const Task& task, std::shared_ptr<TaskModel> task_model, Shape shape, const Model& model)
      : task_(task), task_model_(std::move(task_model)), shape_(std::move(shape)), model_(model) {}

  // The best plan by the deadline. If that is `out_of_time`, another call goes on from there.
  Rollout decode();
  // The strategy that found the plan which `decode` returned last, in words.
  const char* strategy_name() const { return returned_by_; }
  // Whether the best plan so far was found with advice.
  bool was_advised() const { return is_best_advised_; }

  // One strategy alone, for training. Those that take a prefix use that of the last `greedy`.
  Rollout greedy();
  Rollout cautious();
  Rollout beam(std::size_t width, std::size_t bound);
  Rollout search(std::size_t most_passes);
  // All the steps of the last `greedy`, also those that led nowhere.
  const Plan& walk() const { return walk_; }

  // Builds the state's graph on first use, and so may throw OutOfTime.
  Ranker& ranker();
  std::size_t passes() const { return ranker_ ? ranker_->passes() : 0; }

  // Unless another solver has grounded the task, it takes relaxed plans only where they are cheap.
  void ground_nothing_large();

  Deadline deadline;
  bool is_restless_at_once = false;  // for a model that has had little training
  AdviceDemand most_advice = AdviceDemand::kEvenIfDear;

 private:
  enum Stage { kGreedy, kRestless, kOtherGreedy, kCautious, kBeam, kGoalByGoal, kSearch, kDone };

  std::unique_ptr<Strategy> strategy_for(Stage stage);
  AdviceDemand demand_for(bool is_advised) const;
  bool switch_advice();
  bool is_beam_worthwhile() const;
  void record(Rollout rollout);
  bool improves_on_best(const Rollout& rollout);
  Rollout run(Strategy& strategy, double seconds_before = 0);

  const Task& task_;
  const std::shared_ptr<TaskModel> task_model_;
  Shape shape_;
  const Model& model_;
  std::optional<Ranker> ranker_;

  Stage stage_ = kGreedy;
  std::unique_ptr<Strategy> strategy_;  // of this stage, once it has begun
  double stage_seconds_ = 0, greedy_seconds_ = 0;
  Rollout best_;
  Stage best_stage_ = kGreedy;
  bool is_best_advised_ = false;
  const char* returned_by_ = "";
  Plan prefix_;  // from which later strategies go on
  Plan walk_;
};

}  // namespace sofai
