// A scheduling problem: activities, each done once in one of its modes, under precedences and
// limited resources. recognition.h makes one from a timed task. Nothing else here knows PDDL.
#pragma once

#include <vector>

#include "timed/timed_task.h"

namespace sofai::shop {

// In units of kTimeGrid, so that sums are exact.
using Time = std::int64_t;
constexpr Time kForever = Time{1} << 60;
// A cut that never ends lasts until then, and what would have to wait for that is late.
constexpr Time kEndOfCuts = Time{1} << 52;

// Each activity has a higher number than its predecessors.
using ActivityId = std::uint32_t;

// The part of a resource that an operation holds while it runs. The whole is 1.
struct Claim {
  bool operator<(const Claim& other) const {
    return std::pair(resource, share) < std::pair(other.resource, other.share);
  }

  std::uint32_t resource;
  double share;
};

// A part of a resource that is not there for a while.
struct Cut {
  Claim claim;
  Time start, length;
};

// What an operation uses up for good.
struct Spending {
  std::uint32_t budget;
  double amount;
};

// An operation may start from `first` to `last`, and then costs this much.
struct Period {
  Time first, last;
  double cost;
};

struct Transition {
  std::uint32_t from, to;  // values of a setting
};

// What an operation needs of a setting, and how it leaves it.
struct Use {
  std::uint32_t setting;
  bool is_exclusive;                    // it changes the setting, at least for a while
  std::vector<Transition> transitions;  // one for each value at which it can run
};

// A step of the task.
struct Operation {
  TimedStepId step = kNone;  // none in a mode that only leaves its activity out
  Time duration = 0;
  Time length = 0;  // from its start until what waits for it may start
  std::vector<Claim> claims;
  std::vector<Spending> spendings;
  std::vector<Period> periods{{0, kForever, 0}};  // in order of time, and at least one
  std::vector<Use> uses;
};

struct Mode {
  const Operation& operation() const { return variants[0]; }

  // Several only where a step includes its own setup, so that there is one for each value that the
  // setting may have before. They have the same claims.
  std::vector<Operation> variants;
  // If they use only one setting, and it has no setups: the variant for each of its values, or
  // kNone.
  std::vector<std::uint32_t> variant_at = {};
  // The activity is not done, and nor are those that only lead to it.
  bool declines = false;
};

struct Precedence {
  ActivityId activity;
  bool is_from_start;  // it is enough that this one has started
  bool is_to_end;      // only the successor's end must wait
};

struct Activity {
  bool can_be_declined() const { return modes.back().declines; }

  std::vector<Mode> modes;  // those that decline come last
  std::vector<Precedence> predecessors;
  std::vector<ActivityId> successors;
  bool is_wanted = false;  // for a goal or a reward, and not only by its successors
  Time shortest = 0;       // of the lengths of the modes that do not decline
};

// A state variable, such as the tool on a machine. Operations need its values, and setups change
// them. Its first value is 0.
struct Setting {
  // The setups that lead from one value straight to another.
  struct Changeover {
    std::uint32_t to;
    std::vector<std::uint32_t> setups;  // places in the shop's `setups`
  };

  // The best series of changeovers between two values.
  struct Route {
    Time length = kForever;
    double cost = 0;
    std::uint32_t first_changeover = kNone;
  };

  const Route& route(std::uint32_t from, std::uint32_t to) const {
    return routes[from * value_count + to];
  }

  std::uint32_t value_count = 0;
  std::vector<Changeover> changeovers;
  std::vector<Route> routes;
};

struct Shop {
  std::uint32_t size() const { return activities.size(); }

  std::vector<Activity> activities;
  std::uint32_t resource_count = 0;
  std::vector<Cut> cuts;
  std::vector<double> budgets;
  std::vector<Setting> settings;
  std::vector<Operation> setups;

  // A schedule costs this, plus its operations' costs, plus its makespan times that.
  double fixed_cost = 0, cost_of_time = 0;
  // Typical sizes, by which the searches weigh time against cost. Both are above 0.
  double typical_length = 1, typical_cost = 1;
};

// Calls `visit` on each operation of an activity.
template <class SomeActivity, class Visit>
void each_operation_of(SomeActivity& activity, const Visit& visit) {
  for (auto& mode : activity.modes) {
    for (auto& operation : mode.variants) visit(operation);
  }
}

// The same for all activities, and then the setups.
template <class SomeShop, class Visit>
void each_operation(SomeShop& shop, const Visit& visit) {
  for (auto& activity : shop.activities) each_operation_of(activity, visit);
  for (auto& setup : shop.setups) visit(setup);
}

inline double least_cost(const Operation& operation) {
  double least = operation.periods[0].cost;
  for (const Period& period : operation.periods) least = std::min(least, period.cost);
  return least;
}

// Whether only the makespan counts, and only resources, release times and precedences from an end
// to a start stand in its way.
inline bool is_about_makespan(const Shop& shop) {
  bool is_plain =
      shop.cost_of_time > 0 && shop.settings.empty() && shop.budgets.empty() && shop.cuts.empty();
  for (const Activity& activity : shop.activities) {
    is_plain &= !activity.can_be_declined();
    for (const Precedence& before : activity.predecessors)
      is_plain &= !before.is_from_start && !before.is_to_end;
    const double cost = activity.modes[0].operation().periods[0].cost;
    each_operation_of(activity, [&](const Operation& operation) {
      is_plain &= operation.periods[0].last == kForever && operation.periods[0].cost == cost;
    });
  }
  return is_plain;
}

}  // namespace sofai::shop
