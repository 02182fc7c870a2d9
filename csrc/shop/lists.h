// Ways to reorder activities that keep their precedences.
#pragma once

#include "shop/builder.h"

namespace sofai::shop {

// The order must keep the precedences, and no activity's key may be below a predecessor's.
template <class Key>
void sort_by(std::vector<ActivityId>& order, const std::vector<Key>& keys, Deadline& deadline) {
  deadline.tick(12 * order.size());
  std::stable_sort(order.begin(), order.end(),
                   [&](ActivityId a, ActivityId b) { return keys[a] < keys[b]; });
}

// The same for any keys. Each is first raised to those of the activity's predecessors.
inline void sort_by_raised(const Shop& shop, std::vector<ActivityId>& order,
                           std::vector<double>& keys, Deadline& deadline) {
  for (ActivityId id = 0; id < shop.size(); ++id) {
    for (const Precedence& before : shop.activities[id].predecessors)
      keys[id] = std::max(keys[id], keys[before.activity]);
  }
  deadline.tick(2 * shop.size());
  sort_by(order, keys, deadline);
}

}  // namespace sofai::shop
