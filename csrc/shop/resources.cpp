#include "shop/resources.h"

#include <map>

#include "shop/profile.h"

namespace sofai::shop {
namespace {

struct Holder {
  ActivityId activity;  // kNone for a setup
  Operation* operation;
  double share;
};

// Whether one activity must end before another starts.
bool must_precede(const Shop& shop, ActivityId first, ActivityId second, Deadline& deadline) {
  std::vector<bool> is_seen(second - first);
  std::vector<ActivityId> open{second};
  while (!open.empty()) {
    const Activity& activity = shop.activities[open.back()];
    open.pop_back();
    for (const Precedence& before : activity.predecessors) {
      deadline.tick(4);
      if (before.is_from_start || before.is_to_end || before.activity < first) continue;
      if (before.activity == first) return true;
      if (!is_seen[before.activity - first]) open.push_back(before.activity);
      is_seen[before.activity - first] = true;
    }
  }
  return false;
}

// The holders are in order of their activities.
bool is_ever_short(const Shop& shop, const std::vector<Holder>& holders, Deadline& deadline) {
  if (holders.empty()) return false;
  if (holders.back().activity == kNone) return true;
  double total = 0;
  for (const Holder& holder : holders) total += holder.share;
  if (total <= Profile::kWhole) return false;
  for (std::size_t index = 1; index < holders.size(); ++index) {
    const ActivityId first = holders[index - 1].activity, second = holders[index].activity;
    if (first != second && !must_precede(shop, first, second, deadline)) return true;
  }
  return false;
}

bool is_unary(const std::vector<Holder>& holders) {
  double least = 1, second = 1;
  for (const Holder& holder : holders) {
    second = std::min(second, std::max(least, holder.share));
    least = std::min(least, holder.share);
  }
  // A setup may run twice at once, for all that the resource knows.
  return (holders.back().activity == kNone ? 2 * least : least + second) > Profile::kWhole;
}

bool holds_resource(const Operation& operation, std::uint32_t resource) {
  return std::any_of(operation.claims.begin(), operation.claims.end(),
                     [&](const Claim& claim) { return claim.resource == resource; });
}

// Where each operation takes a lock of its own and needs those of all others on its machine to be
// free, the locks are one resource. This makes each of them whole for all of those operations.
void join_mutual_locks(std::vector<std::vector<Holder>>& holders, Deadline& deadline) {
  std::map<std::vector<const Operation*>, std::vector<std::uint32_t>> alike;
  for (std::uint32_t resource = 0; resource < holders.size(); ++resource) {
    if (holders[resource].size() < 2) continue;
    deadline.tick(16 + 4 * holders[resource].size());
    std::vector<const Operation*> operations;
    for (const Holder& holder : holders[resource]) operations.push_back(holder.operation);
    alike[std::move(operations)].push_back(resource);
  }
  for (const auto& [operations, resources] : alike) {
    bool are_exclusive = true;
    for (std::size_t index = 0; index < operations.size() && are_exclusive; ++index) {
      are_exclusive = std::any_of(resources.begin(), resources.end(), [&](std::uint32_t resource) {
        return holders[resource][index].share == 1;
      });
    }
    for (const std::uint32_t resource : resources) {
      for (Holder& holder : holders[resource]) {
        if (are_exclusive && holder.share > 0) holder.share = 1;
      }
    }
  }
}

}  // namespace

void simplify_resources(Shop& shop, Deadline& deadline) {
  std::vector<std::vector<Holder>> holders(shop.resource_count);
  const auto note = [&](ActivityId activity, Operation& operation) {
    deadline.tick(8 + 8 * operation.claims.size());
    for (const Claim& claim : operation.claims)
      holders[claim.resource].push_back({activity, &operation, claim.share});
  };
  for (ActivityId id = 0; id < shop.size(); ++id) {
    each_operation_of(shop.activities[id], [&](Operation& operation) { note(id, operation); });
  }
  for (Operation& setup : shop.setups) note(kNone, setup);
  join_mutual_locks(holders, deadline);

  std::vector<bool> is_kept, is_whole;
  for (const std::vector<Holder>& own : holders) {
    is_kept.push_back(is_ever_short(shop, own, deadline));
    is_whole.push_back(is_kept.back() && is_unary(own));
  }
  std::vector<bool> is_cut(holders.size());
  for (const Cut& cut : shop.cuts) {
    const std::uint32_t resource = cut.claim.resource;
    is_cut[resource] = is_kept[resource] = true;
    is_whole[resource] = false;
  }
  std::vector<std::uint32_t> new_ids(holders.size(), kNone);
  shop.resource_count = 0;
  for (std::uint32_t resource = 0; resource < holders.size(); ++resource) {
    if (!is_kept[resource]) continue;
    // One that is held only together with a unary one adds nothing to that.
    const std::vector<Holder>& own = holders[resource];
    for (const Claim& other :
         is_cut[resource] ? Span<Claim>() : Span<Claim>(own[0].operation->claims)) {
      if (other.resource == resource || !is_kept[other.resource] || !is_whole[other.resource])
        continue;
      deadline.tick(own.size());
      const auto holds_other = [&](const Holder& holder) {
        return holds_resource(*holder.operation, other.resource);
      };
      if (std::all_of(own.begin(), own.end(), holds_other)) is_kept[resource] = false;
    }
    if (is_kept[resource]) new_ids[resource] = shop.resource_count++;
  }

  for (Cut& cut : shop.cuts) cut.claim.resource = new_ids[cut.claim.resource];
  each_operation(shop, [&](Operation& operation) {
    std::vector<Claim> kept;
    for (const Claim& claim : operation.claims) {
      if (is_kept[claim.resource])
        kept.push_back({new_ids[claim.resource], is_whole[claim.resource] ? 1 : claim.share});
    }
    std::sort(kept.begin(), kept.end());
    operation.claims = std::move(kept);
  });
}

}  // namespace sofai::shop
