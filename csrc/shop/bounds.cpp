#include "shop/bounds.h"

#include <map>

namespace sofai::shop {
namespace {

// The least time between the starts of an activity and a successor.
Time least_lag(const Shop& shop, const Precedence& before, const Activity& successor) {
  Time lag = before.is_from_start ? 0 : shop.activities[before.activity].shortest;
  Time longest = 0;
  if (before.is_to_end) {
    each_operation_of(successor, [&](const Operation& operation) {
      longest = std::max(longest, operation.length);
    });
  }
  return lag - longest;
}

std::vector<Time> heads_of(const Shop& shop) {
  std::vector<Time> heads;
  for (const Activity& activity : shop.activities) {
    Time head = kForever;
    each_operation_of(activity, [&](const Operation& operation) {
      head = std::min(head, operation.periods[0].first);
    });
    for (const Precedence& before : activity.predecessors) {
      head = std::max(head, heads[before.activity] + least_lag(shop, before, activity));
    }
    heads.push_back(head);
  }
  return heads;
}

// By resource: the least that an activity holds of it, times the time for which it does.
std::map<std::uint32_t, double> least_work(const Activity& activity) {
  std::map<std::uint32_t, double> least;
  for (const Claim& claim : activity.modes[0].operation().claims)
    least[claim.resource] = Deadline::kNever;
  each_operation_of(activity, [&](const Operation& operation) {
    for (auto& [resource, work] : least) {
      double own = 0;
      for (const Claim& claim : operation.claims) {
        if (claim.resource == resource) own = claim.share * operation.length;
      }
      work = std::min(work, own);
    }
  });
  return least;
}

// The longest path, or all the work of one resource with the least time before and after it.
double least_makespan(const Shop& shop, Deadline& deadline) {
  struct Load {
    double work = 0;
    Time before = kForever, after = kForever;
  };
  const std::vector<Time> heads = heads_of(shop), tails = tails_of(shop);
  std::vector<Load> loads(shop.resource_count);
  double least = 0;
  Time gap = 0;  // the last activity needs none
  for (ActivityId id = 0; id < shop.size(); ++id) {
    const Activity& activity = shop.activities[id];
    deadline.tick(64 * activity.modes.size());
    least = std::max<double>(least, heads[id] + tails[id]);
    gap = std::max(gap,
                   activity.modes[0].operation().length - activity.modes[0].operation().duration);
    Time longest = 0;
    each_operation_of(activity, [&](const Operation& operation) {
      longest = std::max(longest, operation.length);
    });
    for (const auto [resource, work] : least_work(activity)) {
      Load& load = loads[resource];
      load.work += work;
      load.before = std::min(load.before, heads[id]);
      load.after = std::min(load.after, std::max<Time>(0, tails[id] - longest));
    }
  }
  for (const Load& load : loads) {
    if (load.work > 0) least = std::max(least, load.before + load.work + load.after);
  }
  return least - gap;
}

}  // namespace

std::vector<Time> tails_of(const Shop& shop) {
  std::vector<Time> tails(shop.size());
  for (ActivityId id = shop.size(); id-- > 0;) {
    const Activity& activity = shop.activities[id];
    tails[id] = std::max(tails[id], activity.shortest);
    for (const Precedence& before : activity.predecessors) {
      Time& tail = tails[before.activity];
      tail = std::max(tail, least_lag(shop, before, activity) + tails[id]);
    }
  }
  return tails;
}

double lower_bound_of(const Shop& shop, Deadline& deadline) {
  const auto can_be_declined = [](const Activity& activity) { return activity.can_be_declined(); };
  const bool is_all_done =
      std::none_of(shop.activities.begin(), shop.activities.end(), can_be_declined);
  double bound = shop.fixed_cost;
  for (const Activity& activity : shop.activities) {
    double least = is_all_done || activity.is_wanted ? Deadline::kNever : 0;
    each_operation_of(activity, [&](const Operation& operation) {
      least = std::min(least, least_cost(operation));
    });
    bound += least;
  }
  return is_all_done ? bound + shop.cost_of_time * least_makespan(shop, deadline) : bound;
}

}  // namespace sofai::shop
