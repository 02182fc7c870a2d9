// The embedded planner. It finds a first plan and then cheaper ones, or only an optimal one, and
// can be paused anywhere without losing work.
//
// It grounds the task first. If that takes long, a lifted search takes turns with the grounding,
// and goes on alone if the ground task does not fit in memory.
#pragma once

#include "ground/coroutine.h"
#include "search/ground_search.h"

namespace sofai {

class Engine {
 public:
  // `task` must outlive the engine's runs. `prefix` is an applicable plan to try to complete.
  Engine(const Task& task, Plan prefix, std::size_t memory_cap, bool is_optimal);

  // Works until it has a better plan or has finished, which the report then tells. It returns
  // sooner when the deadline passes, and lets through what the deadline's poll throws.
  void run(Deadline& deadline);

  // Gives it another prefix to try to complete, in place of the one before.
  void suggest(Plan prefix) { exchange_.prefix = std::move(prefix); }
  // Gives it a valid plan to improve on.
  void offer(Plan plan) { exchange_.offered = std::move(plan); }
  // Lets a model that takes the task guide one of the searches for a first plan.
  void guide(std::shared_ptr<const Model> model) { exchange_.model = std::move(model); }
  // Says that the task is the planning form of this one, which must outlive the engine's runs. Call
  // it before the first run.
  void plan_for(const Task& temporal) { exchange_.temporal = &temporal; }

  // A better plan than any before it, once.
  std::optional<Plan> take_plan() { return std::exchange(exchange_.report.plan, std::nullopt); }
  const SearchReport& report() const { return exchange_.report; }
  bool is_grounded() const { return exchange_.is_grounded; }

 private:
  void run_ground(double seconds);
  void run_lifted(double seconds);
  bool is_lifted_turn() const;

  const Task& task_;
  const std::size_t memory_cap_;
  Exchange exchange_;
  std::optional<Coroutine> ground_, lifted_;
  bool can_search_lifted_;
  double ground_seconds_ = 0, lifted_seconds_ = 0;
};

}  // namespace sofai
