// The pool through which every plan passes. It keeps the best so far, and what has been proved.
//
// Workers improve a *solution*: a path in the ground task. In a sequential task, that is also the
// answer. In a temporal task it is only a candidate, and the answer is the best *schedule*.
#pragma once

#include <string_view>

#include "ground/ground_task.h"
#include "search/schedule.h"

namespace sofai {

struct Solution {
  Path path;
  double cost;
  std::uint32_t version;  // from 1
  std::string_view worker;
};

class Pool {
 public:
  // A plan for the caller, better than any before it.
  struct News {
    Plan plan;
    std::string_view worker;
    std::vector<Timing> timings = {};  // in a temporal task, as is the cost
    double cost = 0;
  };

  explicit Pool(bool is_temporal) : is_temporal_(is_temporal) {}

  // Each of these keeps what it is given if that is better, and then returns true. The worker has
  // checked the plan, and worked out its cost.

  // Of two paths with one cost, the shorter is better.
  bool add(const GroundTask& task, Path path, double cost, std::string_view worker);
  bool add(Schedule schedule, std::string_view worker);
  // A plan of a sequential task that has not been grounded. It counts only beside others of
  // its kind.
  bool add(Plan plan, double cost, std::string_view worker);
  // The caller knows a plan of this cost and length, so only a better solution is news.
  void note_known(const GroundTask& task, double cost, std::size_t length);

  // Null until there is one. What they point to never changes.
  std::shared_ptr<const Solution> solution() const { return solution_; }
  std::shared_ptr<const Schedule> schedule() const { return schedule_; }
  // The best of those that were made from a solution.
  std::shared_ptr<const Schedule> schedule_with_path() const { return schedule_with_path_; }
  bool has_answer() const { return is_temporal_ ? !!schedule_ : solution_ || lifted_; }

  bool has_news() const { return news_.has_value(); }
  std::optional<News> take_news();

  // No solution costs less. Under `maximize`, a cost is the metric with its sign changed.
  double lower_bound = -std::numeric_limits<double>::infinity();
  double lower_bound_of_schedules = -std::numeric_limits<double>::infinity();

 private:
  struct Rank {
    bool beats(const Rank& other) const {
      return is_cheaper(cost, other.cost) || (cost <= other.cost && length < other.length);
    }

    double cost;
    std::size_t length;
  };

  bool is_news(const Rank& rank) const;

  const bool is_temporal_;
  std::shared_ptr<const Solution> solution_;
  std::shared_ptr<const Schedule> schedule_, schedule_with_path_;
  std::optional<Rank> lifted_;  // of the best plan of the lifted task
  std::optional<Rank> known_;
  std::optional<News> news_;
};

}  // namespace sofai
