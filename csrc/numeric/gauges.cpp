#include "numeric/gauges.h"

namespace sofai {
namespace {

constexpr Level kMagnitudes = 4096;
constexpr Level kMostThresholds = 1 << 16;

// What a linear surplus is multiplied by to give its first variable a weight of 1 or -1.
double normalising_factor(const LinearForm& form) {
  const LinearForm::Summand* first = nullptr;
  for (const LinearForm::Summand& summand : form.summands) {
    if (summand.weight != 0 && (!first || summand.variable < first->variable)) first = &summand;
  }
  return first ? 1 / std::abs(first->weight) : 1;
}

// It is the same for subgoals that want more of one quantity.
std::uint64_t quantity_key(const Subgoal& subgoal) {
  const LinearForm& form = subgoal.surplus;
  if (!form.is_linear()) return scramble(0, subgoal.node);
  const double factor = normalising_factor(form);
  std::uint64_t key = 0;
  for (const auto& [variable, weight] : form.summands) {
    const float rounded = weight * factor;
    if (weight != 0) key += scramble(variable + 1, bits_of(rounded));
  }
  return key;
}

}  // namespace

Level magnitude_of(double amount) {
  constexpr int kDroppedBits = 45;  // which leaves the exponent, and seven bits of the fraction
  const Level least = bits_of(0x1p-8) >> kDroppedBits;
  const Level own = bits_of(std::abs(amount)) >> kDroppedBits;
  return std::clamp(own - least, 0, kMagnitudes - 1);
}

Gauges::Gauges(const Subgoals& subgoals, Deadline& deadline)
    : subgoals_(subgoals), deadline_(deadline) {
  KeyNumbers quantities(deadline);
  for (std::uint32_t index = 0; index < subgoals.size(); ++index) {
    const Subgoal& subgoal = subgoals[index];
    deadline.tick(32 + 4 * subgoal.surplus.summands.size());
    const auto [number, is_new] = quantities.insert(quantity_key(subgoal));
    if (is_new) gauges_.push_back({index, {}});
    Gauge& gauge = gauges_[number];
    const LinearForm& first = subgoals[gauge.subgoal].surplus;
    const double scale = normalising_factor(subgoal.surplus) / normalising_factor(first);
    const double threshold = first.constant - scale * subgoal.surplus.constant;
    if (std::isfinite(threshold)) gauge.thresholds.push_back(threshold);
    gauge.is_open_ended |= subgoal.kind != Subgoal::kComparison;
  }
  for (Gauge& gauge : gauges_) {
    std::vector<double>& thresholds = gauge.thresholds;
    std::sort(thresholds.begin(), thresholds.end());
    thresholds.erase(std::unique(thresholds.begin(), thresholds.end()), thresholds.end());
  }
}

void Gauges::read(const Values& values, Level* levels) const {
  deadline_.tick(3 * gauges_.size());
  for (const Gauge& gauge : gauges_) {
    *levels++ = level_of(gauge, subgoals_.surplus(gauge.subgoal, values, deadline_));
  }
}

Level Gauges::level_of(const Gauge& gauge, double quantity) {
  const std::vector<double>& thresholds = gauge.thresholds;
  if (std::isnan(quantity) || thresholds.empty()) return 0;
  const auto next = std::upper_bound(thresholds.begin(), thresholds.end(), quantity);
  const Level base = kMagnitudes * std::min<Level>(next - thresholds.begin(), kMostThresholds);
  if (next != thresholds.end()) return base + kMagnitudes - 1 - magnitude_of(*next - quantity);
  return gauge.is_open_ended ? base + magnitude_of(quantity - thresholds.back()) : base;
}

}  // namespace sofai
