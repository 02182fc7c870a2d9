// The serial schedule generation scheme (Kolisch, 1996): each activity in turn starts as early as
// those before it allow, in a hole if there is one. Setups go in wherever an operation needs
// another value than its setting has.
#pragma once

#include "shop/profile.h"

namespace sofai::shop {

struct Choice {
  static constexpr std::uint32_t kBestMode = kNone;     // whichever suits best when its turn comes
  static constexpr std::uint32_t kLeftOut = kNone - 1;  // all that it leads to is declined

  std::uint32_t mode = kBestMode;
  Time not_before = 0;  // for a period that is cheaper than the earlier ones
};

// Whether an activity is neither declined nor left out. `mode` is as in a Choice.
inline bool is_done(const Shop& shop, ActivityId activity, std::uint32_t mode) {
  return mode == Choice::kBestMode ||
         (mode != Choice::kLeftOut && !shop.activities[activity].modes[mode].declines);
}

// What all searches here work on. The builder makes a schedule of it.
struct ActivityList {
  std::vector<ActivityId> order;  // it keeps the precedences
  std::vector<Choice> choices;    // by activity
};

struct Score {
  bool is_feasible() const { return violation == 0; }
  bool beats(const Score& other) const {
    return violation != other.violation ? violation < other.violation
                                        : is_cheaper(cost, other.cost);
  }

  double cost = Deadline::kNever;
  // By how much deadlines and budgets are passed. A typical activity counts about 1.
  double violation = Deadline::kNever;
};

struct ScheduledStep {
  TimedStepId step;
  Time start;
};

// It can be copied, to try several ends for one beginning.
class ScheduleBuilder {
 public:
  // What would come of placing an activity next.
  struct Outlook {
    bool is_possible() const { return start != kForever; }
    // Lower is better, among the modes of one activity.
    double rank(double weight) const { return start + weight * (waste + price); }

    Time start = kForever;
    double waste = 0;  // its setups, and its length beyond the activity's shortest
    double price = 0;  // its own cost and violation, as a time
    bool is_late = false;
  };

  ScheduleBuilder(const Shop& shop, Deadline& deadline);

  Outlook outlook(ActivityId activity, std::uint32_t mode, Time not_before = 0);
  // Its predecessors must have had their turns. False if no setups lead to what it needs.
  bool place(ActivityId activity, const Choice& choice);
  // Places the activities from this position on.
  bool place_rest(const ActivityList& list, std::size_t first = 0);

  Score score() const;
  // Of an activity that has been placed.
  Time start_of(ActivityId activity) const { return placed_[activity].start; }
  std::uint32_t mode_of(ActivityId activity) const { return placed_[activity].mode; }
  // The sum of the ends of all activities so far.
  double total_time() const { return total_time_; }

  // If this is set, each step that is placed is appended to it.
  std::vector<ScheduledStep>* log = nullptr;

 private:
  struct Placed {
    Time start = 0, end = 0;
    std::uint32_t mode = Choice::kLeftOut;
  };

  struct SettingState {
    std::uint32_t value = 0;
    Time since = 0, used_until = 0;
  };

  struct Slot {
    Time start;
    double cost, violation;
  };

  Time ready_time(ActivityId activity, const Mode& mode, const Operation& operation) const;
  std::uint32_t best_mode(ActivityId activity, Time not_before);
  const Operation* best_variant(const Mode& mode);
  const Transition* nearest_transition(const Use& use) const;
  Slot find_slot(const Operation& operation, Time earliest);
  double overrun(const Operation& operation) const;
  double as_time(double cost, double violation) const;
  std::pair<const Operation*, Slot> best_setup(const Setting::Changeover& changeover,
                                               Time earliest);
  void set_up(std::uint32_t setting, std::uint32_t value);
  void commit(const Operation& operation, const Slot& slot);

  const Shop* shop_;
  Deadline* deadline_;
  std::int64_t ticks_ = 0;  // not yet passed on
  std::vector<Placed> placed_;
  std::vector<Profile> profiles_;
  std::vector<SettingState> settings_;
  std::vector<double> budgets_left_;
  Time makespan_ = 0;
  double cost_ = 0, violation_ = 0, total_time_ = 0;
};

}  // namespace sofai::shop
