// The searches for a first plan, which take turns. Each is far ahead of the others in some domains,
// and a planner's coverage grows only slowly with its time, so sharing the time pays.
#pragma once

#include "search/best_first.h"

namespace sofai {

class Portfolio : public Search {
 public:
  Portfolio(const Task& lifted, SearchContext& context);

  // A search that runs out of memory, or has found its plan, is dropped, and the others go on.
  // kExhausted proves that there is no plan.
  Outcome step() override;
  Path path() const override { return path_; }
  bool completes_prefix() const { return completes_prefix_; }
  std::uint32_t fewest_open_goals() const override { return fewest_open_goals_; }

  // Adds a search that tries to complete `prefix`, in place of any that had an earlier one.
  void complete(const Plan& prefix);
  // Adds a search that also jumps along what `guide` proposes, in place of any that had a guide.
  void add_guided(BestFirstSearch::Guide guide);

 private:
  struct Member {
    enum Kind {
      kComplete,    // if it runs out of states, there is no plan
      kFromPrefix,  // which may have led into a dead end
      kEndless,     // it starts again for ever
    };

    std::function<std::unique_ptr<Search>()> start;
    double share;     // of the work
    double position;  // its work divided by its share, plus its delay: the lowest goes next
    Kind kind = kComplete;
    bool is_guided = false;
    std::unique_ptr<Search> search = {};
  };

  std::function<std::unique_ptr<Search>()> best_first(const BestFirstSearch::Settings& settings);
  double front() const;  // the position of the search that goes next
  void find_mutexes_if_due();

  SearchContext& context_;
  std::vector<Member> members_;
  const double first_work_;
  double mutex_work_;  // infinite once they have been tried
  Path prefix_, path_;
  bool completes_prefix_ = false;
  std::uint32_t fewest_open_goals_ = kNone;
};

}  // namespace sofai
