#include "shop/solver.h"

#include "shop/annealing.h"
#include "shop/dispatching.h"
#include "shop/evolution.h"
#include "shop/tabu.h"

namespace sofai::shop {
namespace {

// After the first rule, random ones are tried for this much work, but no more than so many.
constexpr double kDispatchingWork = 3e6;
constexpr int kMostRules = 30;

}  // namespace

void solve(const Shop& shop, Incumbent::Outlet outlet, std::uint64_t seed, Deadline& deadline) {
  Incumbent incumbent(shop, std::move(outlet), deadline);
  Random random(seed);
  const PriorityRules rules(shop, deadline);
  const double end = deadline.ticks() + kDispatchingWork;
  for (int count = 0; count < kMostRules; ++count) {
    const auto [list, score] = rules.dispatch(
        count == 0 ? PriorityRules::Rule() : PriorityRules::random_rule(random), random);
    incumbent.consider(list, score);
    if (!incumbent.keep_searching()) return;
    if (deadline.ticks() > end && !incumbent.list().order.empty()) break;
  }
  if (incumbent.list().order.empty()) return;

  if (is_job_shop(shop)) {
    search_with_tabu(shop, incumbent, random, deadline);
  } else if (is_project(shop)) {
    evolve(shop, incumbent, random, deadline);
  } else {
    anneal(shop, incumbent, random, deadline);
  }
}

}  // namespace sofai::shop
