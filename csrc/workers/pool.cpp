#include "workers/pool.h"

namespace sofai {

bool Pool::add(const GroundTask& task, Path path, double cost, std::string_view worker) {
  const Rank rank{cost, path.size()};
  if (solution_ && !rank.beats({solution_->cost, solution_->path.size()})) return false;
  if (is_news(rank)) news_ = {task.plan_of(path), worker};
  const std::uint32_t version = solution_ ? solution_->version + 1 : 1;
  solution_ = std::make_shared<const Solution>(Solution{std::move(path), cost, version, worker});
  return true;
}

bool Pool::add(Schedule schedule, std::string_view worker) {
  assert(is_temporal_);
  const auto beats = [&](const auto& other) { return !other || schedule.is_cheaper_than(*other); };
  const bool is_best = beats(schedule_),
             is_best_with_path = schedule.path && beats(schedule_with_path_);
  if (!is_best && !is_best_with_path) return false;
  if (is_best) news_ = {schedule.plan, worker, schedule.timings, schedule.cost};
  const auto kept = std::make_shared<const Schedule>(std::move(schedule));
  if (is_best) schedule_ = kept;
  if (is_best_with_path) schedule_with_path_ = kept;
  return true;
}

bool Pool::add(Plan plan, double cost, std::string_view worker) {
  assert(!is_temporal_);
  const Rank rank{cost, plan.size()};
  if (solution_ || known_ || (lifted_ && !rank.beats(*lifted_))) return false;
  lifted_ = rank;
  news_ = {std::move(plan), worker};
  return true;
}

void Pool::note_known(const GroundTask& task, double cost, std::size_t length) {
  const bool could_not_compare = lifted_ && !known_;
  known_ = {cost, length};
  if (could_not_compare && solution_ && is_news({solution_->cost, solution_->path.size()})) {
    news_ = {task.plan_of(solution_->path), solution_->worker};
  }
}

// The cost of a plan of the lifted task is known only once it has been made a solution.
bool Pool::is_news(const Rank& rank) const {
  if (is_temporal_) return false;
  return known_ ? rank.beats(*known_) : !lifted_;
}

std::optional<Pool::News> Pool::take_news() { return std::exchange(news_, std::nullopt); }

}  // namespace sofai
