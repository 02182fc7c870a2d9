#include "shop/incumbent.h"

#include "shop/bounds.h"

namespace sofai::shop {
namespace {

// After this many, the shop is evidently no true picture of its task.
constexpr std::uint32_t kMostRefusals = 12;
// The search for a first feasible schedule ends after this much work, and that much for each pair
// of activities.
constexpr double kLeastPatience = 1e7, kPatiencePerPair = 2e5;

}  // namespace

Incumbent::Incumbent(const Shop& shop, Outlet outlet, Deadline& deadline)
    : shop_(shop),
      outlet_(std::move(outlet)),
      deadline_(deadline),
      lower_bound_(lower_bound_of(shop, deadline)),
      give_up_at_(deadline.ticks() + kLeastPatience +
                  kPatiencePerPair * shop.size() * shop.size()) {}

void Incumbent::consider(const ActivityList& list, const Score& score) {
  if (!score.beats(score_)) return;
  deadline_.tick(shop_.size());
  list_ = list;
  score_ = score;
  is_new_ = score.is_feasible();
}

bool Incumbent::keep_searching() {
  const auto is_best_possible = [&] {
    return score_.is_feasible() && !is_cheaper(lower_bound_, score_.cost);
  };
  const bool is_due = outlet_.is_offer_due(score_.cost);
  if (is_new_ && (is_due || is_best_possible())) offer();
  return !is_best_possible() && refusals_ < kMostRefusals && deadline_.ticks() < give_up_at_;
}

void Incumbent::offer() {
  is_new_ = false;
  std::vector<ScheduledStep> steps;
  ScheduleBuilder builder(shop_, deadline_);
  builder.log = &steps;
  builder.place_rest(list_);
  deadline_.tick(32 * steps.size());
  std::stable_sort(steps.begin(), steps.end(), [](const ScheduledStep& a, const ScheduledStep& b) {
    return a.start < b.start;
  });
  if (outlet_.offer(steps)) {
    refusals_ = 0;
    give_up_at_ = Deadline::kNever;
    return;
  }
  // Some other schedule may be accepted, even if it is no cheaper.
  ++refusals_;
  score_.violation = std::numeric_limits<double>::min();
}

}  // namespace sofai::shop
