#include "overlap/visited.h"

namespace sofai::overlap {
namespace {

// That is 128 MiB. Later plans are compared, but are no longer kept.
constexpr std::uint32_t kMostMeasures = 1 << 23;

// A key has the source in its highest bits, then the kind of target, and then its number.
enum Target : std::uint64_t { kItem, kRunningEnd, kRunningWrite, kLastEnd, kOrigin, kCost };

std::uint64_t key_of(std::uint64_t source, Target target, std::uint64_t number = 0) {
  return source << 44 | target << 40 | number;
}

}  // namespace

VisitedPlans::VisitedPlans(const SnapModel& model, Detail detail, Deadline& deadline)
    : model_(model),
      detail_(detail),
      deadline_(deadline),
      states_(deadline),
      latest_(deadline),
      profiles_(deadline),
      earlier_(deadline) {}

bool VisitedPlans::insert(SnapPlan& plan) {
  if (plan.is_open() || detail_ == Detail::kEverything) return true;
  signature_.clear();
  plan.state.add_signature(signature_, detail_ == Detail::kExact && !model_.has_monotone_cost);
  for (const SnapPlan::Running& running : plan.running()) {
    const PlacedStep& step = plan.steps()[running.step];
    signature_.push_back(step.id);
    signature_.push_back(bits_of(step.duration.actual));
    signature_.push_back(bits_of(step.longest));
  }
  deadline_.tick(32 + 2 * signature_.size());
  const auto [state, is_new] = states_.insert(signature_);
  if (is_new) latest_.push_back(kNone);
  if (detail_ == Detail::kState && plan.running().empty()) return is_new;
  measure(plan);
  for (std::uint32_t other = latest_[state]; other != kNone; other = earlier_[other]) {
    deadline_.tick(8 + profile_.size() / 2);
    if (is_no_worse(profiles_[other], profile_)) return false;
  }
  if (profiles_.item_count() < kMostMeasures) {
    earlier_.push_back(std::exchange(latest_[state], profiles_.size()));
    profiles_.push_back(profile_);
  }
  return true;
}

// Later snaps follow earlier ones. They can delay those only by way of the end of a running step.
void VisitedPlans::measure(SnapPlan& plan) {
  profile_.clear();
  if (detail_ != Detail::kState) {
    measure_from(plan, 0, TemporalNetwork::kOrigin);
    const double cost = plan.cost(/*makespan=*/0);
    if (!std::isnan(cost)) profile_.push_back({key_of(0, kCost), cost});
  }
  std::uint32_t source = 0;
  for (const SnapPlan::Running& running : plan.running()) {
    measure_from(plan, ++source, plan.steps()[running.step].end.node);
  }
}

void VisitedPlans::measure_from(SnapPlan& plan, std::uint32_t source, std::uint32_t node) {
  plan.ordering.network.distances_from(node, distances_);
  const std::size_t first = profile_.size();
  const auto note = [&](std::uint64_t key, TimePoint point, double gap = 0) {
    const double distance = distances_[point.node] + point.offset + gap;
    if (std::isfinite(distance)) profile_.push_back({key, distance});
  };
  deadline_.tick(4 * plan.ordering.size());
  plan.ordering.each_constraint([&](ItemId item, std::uint8_t way, TimePoint point, double gap) {
    note(key_of(source, kItem, std::uint64_t{item} << 8 | way), point, gap);
  });
  std::uint32_t slot = 0;
  for (const SnapPlan::Running& running : plan.running()) {
    note(key_of(source, kRunningEnd, slot), plan.steps()[running.step].end);
    note(key_of(source, kRunningWrite, slot++), running.last_write);
  }
  for (const PlacedStep& step : plan.steps()) note(key_of(source, kLastEnd), step.end);
  note(key_of(source, kOrigin), TimePoint::at(0));

  const auto begin = profile_.begin() + first;
  deadline_.tick(16 * (profile_.size() - first));
  std::sort(begin, profile_.end(), [](const Measure& a, const Measure& b) {
    return a.key != b.key ? a.key < b.key : a.value > b.value;
  });
  const auto have_one_key = [](const Measure& a, const Measure& b) { return a.key == b.key; };
  profile_.erase(std::unique(begin, profile_.end(), have_one_key), profile_.end());
  if (detail_ == Detail::kExact) return;

  // From the origin, the sum says how busy all items are. From a running step, the most says how
  // much of its time is used up.
  double summary = source == 0 ? 0 : -Deadline::kNever;
  for (std::size_t index = first; index < profile_.size(); ++index) {
    const double value = profile_[index].value;
    if (source == 0) {
      summary += value;
    } else if (profile_[index].key < key_of(source, kRunningEnd)) {
      summary = std::max(summary, value);
    }
  }
  profile_.resize(first);
  profile_.push_back({key_of(source, kItem), summary});
}

bool VisitedPlans::is_no_worse(Span<Measure> one, Span<Measure> other) {
  const Measure* match = other.begin();
  for (const Measure& measure : one) {
    while (match != other.end() && match->key < measure.key) ++match;
    if (match == other.end() || match->key != measure.key) return false;
    if (is_cheaper(match->value, measure.value)) return false;
  }
  return true;
}

}  // namespace sofai::overlap
