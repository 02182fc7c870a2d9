#include "model/task_model.h"

#include "ground/costs.h"
#include "ground/instantiation.h"
#include "ground/simplification.h"

namespace sofai {
namespace {

constexpr std::size_t kMostBytesOfAKeptGrounding = std::size_t{4} << 20;

bool costs_vary(const GroundTask& task) {
  for (const OperatorId op : task.operators()) {
    if (task.least_cost(op) != task.least_cost(OperatorId(0))) return true;
  }
  return false;
}

}  // namespace

GroundModel::GroundModel(std::unique_ptr<const GroundTask> grounded, Deadline& deadline)
    : task(std::move(grounded)),
      index(*task, deadline),
      relaxation(*task, deadline),
      has_varied_costs(costs_vary(*task)) {}

std::shared_ptr<TaskModel> TaskModel::of(std::shared_ptr<const Task> task,
                                         std::shared_ptr<MemoryBudget> memory) {
  const auto discard = [](TaskModel* model) {
    const std::size_t bytes = model->ground_memory_->used() + model->landmarks_.peak_bytes() +
                              model->mutexes_.peak_bytes();
    free_without_waiting(std::unique_ptr<TaskModel>(model), bytes);
  };
  return {new TaskModel(std::move(task), std::move(memory)), discard};
}

std::shared_ptr<TaskModel> TaskModel::of(const Task& task, std::shared_ptr<MemoryBudget> memory) {
  const std::shared_ptr<const Task> no_owner;
  return of(std::shared_ptr<const Task>(no_owner, &task), std::move(memory));
}

TaskModel::TaskModel(std::shared_ptr<const Task> kept, std::shared_ptr<MemoryBudget> budget)
    : task(*kept),
      memory(std::move(budget)),
      kept_task_(std::move(kept)),
      ground_memory_(std::make_shared<MemoryBudget>(MemoryBudget::kUnlimited, memory)),
      ground_(ground_memory_, [this](Deadline& clock) { return build_ground_model(clock); }),
      landmarks_(memory, [this](Deadline& clock) { return build_landmarks(clock); }),
      mutexes_(memory, [this](Deadline& clock) { return build_mutexes(clock); }),
      variables_(memory, [this](Deadline& clock) { return build_variables(clock); }) {
  assert(!task.is_temporal);
}

std::shared_ptr<TaskModel> TaskModel::of_variant(const Task& variant) {
  const std::shared_ptr<TaskModel> model = of(variant, memory);
  model->grounding_ = grounding_part();
  return model;
}

std::shared_ptr<const Grounding> TaskModel::grounding(Deadline& deadline) {
  const std::shared_ptr<Part<Grounding>> part = grounding_part();
  return {part, part->get(deadline)};
}

std::shared_ptr<Part<Grounding>> TaskModel::grounding_part() {
  const auto build = [&lifted = task](Deadline& clock) {
    return std::make_unique<Grounding>(lifted, clock);
  };
  const std::lock_guard lock(grounding_mutex_);
  if (!grounding_) {
    grounding_ = std::make_shared<Part<Grounding>>(ground_memory_, build);
    ++groundings_;
  }
  return grounding_;
}

const GroundModel* TaskModel::ground_within(std::size_t bytes, Deadline& deadline) {
  while (ground_memory_->peak() <= bytes) {
    if (ground_.is_built()) return ground_.peek();
    ground_.advance(deadline);
  }
  return nullptr;
}

std::unique_ptr<GroundTask> TaskModel::instantiate_grounding(Deadline& deadline) {
  const std::shared_ptr<Part<Grounding>> part = grounding_part();
  const Grounding& reachable = *part->get(deadline);
  if (part->peak_bytes() > kMostBytesOfAKeptGrounding) {
    const std::lock_guard lock(grounding_mutex_);
    grounding_.reset();
  }
  return instantiate(task, reachable, deadline);
}

std::unique_ptr<const GroundModel> TaskModel::build_ground_model(Deadline& deadline) {
  std::unique_ptr<GroundTask> ground_task = instantiate_grounding(deadline);
  if (!ground_task) return nullptr;
  turn_counters_into_costs(*ground_task, deadline);
  ground_task = simplify(*ground_task, deadline);
  if (!ground_task) return nullptr;
  return std::make_unique<GroundModel>(std::move(ground_task), deadline);
}

std::unique_ptr<const Landmarks> TaskModel::build_landmarks(Deadline& deadline) const {
  const GroundModel& model = ground_model();
  const GroundState& start = model.index.initial_state;
  RelaxedPlanner planner(model.relaxation, Weighting::kSteps, /*seed=*/0, deadline);
  planner.plan(start, model.task->goal);
  return std::make_unique<Landmarks>(model.relaxation, planner, start, deadline);
}

std::unique_ptr<const Mutexes> TaskModel::build_mutexes(Deadline& deadline) const {
  const GroundModel& model = ground_model();
  return std::make_unique<Mutexes>(*model.task, model.index.initial_state, model.task->goal,
                                   deadline);
}

std::unique_ptr<const FiniteVariables> TaskModel::build_variables(Deadline& deadline) const {
  assert(mutexes_.is_built());
  return std::make_unique<FiniteVariables>(*ground_model().task, *mutexes_.peek(), deadline);
}

}  // namespace sofai
