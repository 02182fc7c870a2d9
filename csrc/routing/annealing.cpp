#include "routing/annealing.h"

namespace sofai::routing {
namespace {

// The first run has this many steps for each order, and each later one this many times as many.
constexpr double kFirstRunLength = 10, kGrowth = 1.3;
// Temperatures, in units of the price of a typical arc.
// Hot runs find other shapes of long routes, and mild ones polish. They take turns.
constexpr double kHot = 3, kMild = 1, kColdest = 0.06;

}  // namespace

Annealing::Annealing(const Problem& problem, std::uint64_t seed, Deadline& deadline)
    : problem_(problem),
      deadline_(deadline),
      random_(seed),
      remover_(problem, random_, deadline),
      inserter_(problem, random_, deadline),
      current_(problem, deadline),
      candidate_(current_),
      best_(current_),
      absences_(problem.orders.size()) {
  for (const Problem::Order& order : problem.orders)
    has_optional_orders_ |= order.penalty < kInfinity;
  inserter_.recreate(best_, {}, touched_);
  best_cost_ = best_.cost();
}

bool Annealing::step() {
  if (--steps_left_ < 0) begin_run();
  temperature_ *= cooling_;
  touched_.clear();
  choose_forced_orders(remover_.ruin(candidate_, touched_));
  inserter_.recreate(candidate_, forced_, touched_);
  std::sort(touched_.begin(), touched_.end());
  touched_.erase(std::unique(touched_.begin(), touched_.end()), touched_.end());

  deadline_.tick(64 + 2 * candidate_.routes.size() + 2 * candidate_.absent.size());
  const std::size_t missing = candidate_.missing(), fewest_missing = best_.missing();
  const double cost = candidate_.cost();
  const bool is_best =
      missing < fewest_missing || (missing == fewest_missing && is_cheaper(cost, best_cost_));
  if (is_best) {
    deadline_.tick(16 * problem_.orders.size());
    best_ = candidate_;
    best_cost_ = cost;
    fruitless_runs_ = 0;
  }
  if (accepts_candidate()) {
    current_.restore(candidate_, touched_, deadline_);
    current_price_ = current_.price();
  } else {
    candidate_.restore(current_, touched_, deadline_);
  }
  return is_best;
}

bool Annealing::is_exhausted() const {
  constexpr double kLongRun = 200;  // steps for each pair of orders
  const double orders = problem_.orders.size();
  return fruitless_runs_ > 3 && run_length_ > kLongRun * orders * orders;
}

void Annealing::begin_run() {
  deadline_.tick(64 * problem_.orders.size());
  candidate_ = current_ = best_;
  current_price_ = current_.price();
  run_length_ = std::max(kGrowth * run_length_, kFirstRunLength * problem_.orders.size());
  steps_left_ = run_length_;
  is_run_hot_ = !is_run_hot_;
  const double heat = is_run_hot_ ? kHot : kMild;
  temperature_ = heat * typical_arc_price();
  cooling_ = std::pow(kColdest / heat, 1 / run_length_);
  ++fruitless_runs_;
}

// The median, over the best solution's arcs, of what they cost beyond the cheapest arc to the same
// node. So it measures travel, and neither services, rewards nor the use of a vehicle.
double Annealing::typical_arc_price() const {
  std::vector<double> prices;
  for (const Route& route : best_.routes) {
    if (route.visit_count() == 0) continue;
    for (std::uint32_t gap = 0; gap < route.gap_count(); ++gap) {
      const double price = route.prices[gap] - route.network->least_price_to(route.nodes[gap + 1]);
      if (price > 0) prices.push_back(price);
    }
  }
  if (prices.empty()) return 0;
  const auto median = prices.begin() + prices.size() / 2;
  std::nth_element(prices.begin(), median, prices.end());
  return *median;
}

// Optional orders that lie together may pay for a trip that none of them pays for alone.
void Annealing::choose_forced_orders(Span<VisitId> nearest) {
  constexpr double kForcingRate = 0.3;
  constexpr std::size_t kMostForced = 10;
  forced_.clear();
  if (!has_optional_orders_ || random_.fraction() >= kForcingRate) return;
  const std::uint32_t count = 1 + random_.below(std::min(kMostForced, nearest.size()));
  for (std::uint32_t index = 0; index < count; ++index) forced_.push_back(order_of(nearest[index]));
}

// While orders are missing, it prefers to miss those that have been easy to place.
bool Annealing::accepts_candidate() {
  const auto weight_of_missing = [&](const Solution& solution) {
    double weight = 0;
    for (const OrderId order : solution.absent) weight += absences_[order];
    return weight;
  };
  for (const OrderId order : current_.absent) {
    if (problem_.orders[order].penalty == kInfinity) ++absences_[order];
  }
  const std::size_t missing = candidate_.missing(), missing_now = current_.missing();
  if (missing < missing_now) return true;
  if (missing_now == 0 && missing > 0) return false;
  const double weight = weight_of_missing(candidate_), weight_now = weight_of_missing(current_);
  if (missing > 0 && weight != weight_now) return weight < weight_now;
  return candidate_.price() <= current_price_ - temperature_ * std::log(1 - random_.fraction());
}

}  // namespace sofai::routing
