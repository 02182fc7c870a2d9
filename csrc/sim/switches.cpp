#include "sim/switches.h"

#include <numeric>

namespace sofai {
namespace {

// One reversal may be due to another switch. The second shows that a comparison chatters.
constexpr int kReversalsOfChatter = 2;
// A condition is judged for all combinations of the sides of at most this many modes.
constexpr std::size_t kMostModesInCondition = 10;

// A corner is a combination of sides, with a bit for each mode.
int side_in(std::size_t corner, std::size_t bit) { return (corner >> bit & 1) ? 1 : -1; }

bool depends_on(const std::vector<bool>& truths, std::size_t bit) {
  for (std::size_t corner = 0; corner < truths.size(); ++corner) {
    if (truths[corner] != truths[corner ^ std::size_t{1} << bit]) return true;
  }
  return false;
}

bool is_same_entry(const std::pair<Atom, double>& one, const std::pair<Atom, double>& other) {
  const double gap = std::abs(one.second - other.second);
  return one.first == other.first && gap <= tolerance_between(one.second, other.second);
}

}  // namespace

void Switches::begin_instant() {
  switches_.clear();
  places_.clear();
  modes_.clear();
  needs_other_modes_ = false;
}

void Switches::begin_try() {
  comparisons_.clear();
  gated_rates_.clear();
  shares_.clear();
  to_release_.reset();
}

const Switches::Switch* Switches::switch_of(std::uint64_t key) const {
  const std::uint32_t* place = places_.find(key);
  return place ? &switches_[*place] : nullptr;
}

Switches::Switch& Switches::find_or_add_switch(std::uint64_t key) {
  if (const std::uint32_t* place = places_.find(key)) return switches_[*place];
  places_[key] = switches_.size();
  return switches_.emplace_back();
}

std::uint32_t Switches::mode_of(const Comparison& comparison) const {
  const Switch* known = switch_of(comparison.key);
  return known ? known->mode : kNone;
}

int Switches::side_of(std::uint64_t key) const {
  const Switch* known = switch_of(key);
  if (!known) return 0;
  return known->mode == kNone ? known->side : known->side * modes_[known->mode].side;
}

std::vector<std::uint32_t> Switches::modes_from(std::size_t first, Gate outer) const {
  std::vector<std::uint32_t> modes;
  const auto add = [&](std::uint32_t mode) {
    if (mode != kNone && std::count(modes.begin(), modes.end(), mode) == 0) modes.push_back(mode);
  };
  add(outer.mode);
  for (std::size_t index = first; index < comparisons_.size(); ++index) {
    add(mode_of(comparisons_[index]));
  }
  return modes;
}

// The shares of two modes do not say how much of the time both are above their boundaries. Where a
// rate depends on that, one of the modes is to be released to the side on which the rate acts.
std::optional<Gate> Switches::gate_while_sliding(std::size_t first, Gate outer,
                                                 const std::function<bool()>& holds) {
  const std::vector<std::uint32_t> modes = modes_from(first, outer);
  if (modes.size() > kMostModesInCondition) {
    to_release_ = Gate{with_fewest_conflicts(modes), 1};
    return std::nullopt;
  }
  std::vector<bool> truths(std::size_t{1} << modes.size());
  for (std::size_t corner = 0; corner < truths.size(); ++corner) {
    for (std::size_t bit = 0; bit < modes.size(); ++bit) {
      modes_[modes[bit]].side = side_in(corner, bit);
    }
    truths[corner] = (outer.mode == kNone || modes_[outer.mode].side == outer.side) && holds();
  }
  const std::size_t true_corner = std::find(truths.begin(), truths.end(), true) - truths.begin();
  if (true_corner == truths.size()) return std::nullopt;

  std::vector<std::uint32_t> deciding;
  for (std::size_t bit = 0; bit < modes.size(); ++bit) {
    modes_[modes[bit]].side = side_in(true_corner, bit);
    if (depends_on(truths, bit)) deciding.push_back(modes[bit]);
  }
  if (deciding.empty()) return Gate{};
  const std::uint32_t mode = with_fewest_conflicts(deciding);
  const Gate gate{mode, modes_[mode].side};
  if (deciding.size() > 1) to_release_ = gate;
  return gate;
}

std::uint32_t Switches::with_fewest_conflicts(const std::vector<std::uint32_t>& modes) const {
  return *std::min_element(modes.begin(), modes.end(), [&](std::uint32_t one, std::uint32_t other) {
    return modes_[one].conflicts < modes_[other].conflicts;
  });
}

// The flow gets the rates that act below all boundaries, and a gated rate is what changes above
// one.
void Switches::add_rate(const Update& update, const Binding& binding, Gate gate) {
  if (gate.mode == kNone) return flow_.add_rate(update, binding);
  const auto [fluent, amount] = flow_.add_term(update, binding);
  if (gate.side > 0) {
    gated_rates_.push_back({fluent, amount, gate.mode});
  } else {
    flow_.set_rate(fluent, flow_.sum(flow_.rate(fluent), amount));
    gated_rates_.push_back({fluent, flow_.negative(amount), gate.mode});
  }
}

bool Switches::share_time(Deadline& deadline) {
  if (modes_.empty()) return true;
  if (to_release_) {
    release(to_release_->mode, to_release_->side);
    return false;
  }
  const std::vector<Flow::Gradient> gradients = gradients_of_modes();
  std::vector<Equation> equations;
  for (const Flow::Gradient& gradient : gradients) {
    deadline.tick(64 + modes_.size() + gated_rates_.size());
    equations.push_back(equation_for(gradient));
  }
  if (const std::uint32_t mode = solve(equations, deadline); mode != kNone) {
    const std::vector<std::uint32_t> acting = modes_acting_on(mode, gradients[mode]);
    needs_other_modes_ = acting.size() == 1;
    release(with_fewest_conflicts(acting), 0);
    return false;
  }
  for (const GatedRate& rate : gated_rates_) {
    const Flow::Node shared = flow_.product(shares_[rate.mode], rate.amount);
    flow_.set_rate(rate.fluent, flow_.sum(flow_.rate(rate.fluent), shared));
  }
  for (const Flow::Gradient& gradient : gradients) hold_exactly(gradient);
  return true;
}

// Each points to the side above its boundary.
std::vector<Flow::Gradient> Switches::gradients_of_modes() {
  std::vector<Flow::Gradient> gradients(modes_.size());
  for (const Comparison& comparison : comparisons_) {
    const Switch* known = switch_of(comparison.key);
    if (!known || known->mode == kNone || !gradients[known->mode].empty()) continue;
    gradients[known->mode] = flow_.gradient_of(comparison.difference, known->side);
  }
  return gradients;
}

// The mode itself, and then those whose rates move the state along its gradient.
std::vector<std::uint32_t> Switches::modes_acting_on(std::uint32_t mode,
                                                     const Flow::Gradient& gradient) const {
  std::vector<std::uint32_t> modes{mode};
  for (const GatedRate& rate : gated_rates_) {
    if (rate.mode != mode && gradient.count(rate.fluent) > 0) modes.push_back(rate.mode);
  }
  return modes;
}

// It says that the state does not move along the gradient.
Switches::Equation Switches::equation_for(const Flow::Gradient& gradient) {
  Equation equation(modes_.size() + 1, Flow::kZero);
  for (const auto& [fluent, slope] : gradient) {
    equation.back() = flow_.sum(equation.back(), flow_.product(slope, flow_.rate(fluent)));
    for (const GatedRate& rate : gated_rates_) {
      if (rate.fluent != fluent) continue;
      equation[rate.mode] = flow_.sum(equation[rate.mode], flow_.product(slope, rate.amount));
    }
  }
  return equation;
}

// Gauss-Jordan elimination, on formulas. More time above a boundary must push the state down, so
// each pivot must be negative. It returns a mode that has no such pivot, or else fills `shares_`.
std::uint32_t Switches::solve(std::vector<Equation>& equations, Deadline& deadline) {
  std::vector<std::uint32_t> open(equations.size());
  std::iota(open.begin(), open.end(), 0);
  const auto has_pivot = [&](std::uint32_t mode) {
    return flow_.value(equations[mode][mode]) < -kNegligibleRate;
  };
  while (!open.empty()) {
    const auto next = std::find_if(open.begin(), open.end(), has_pivot);
    if (next == open.end()) return open[0];
    eliminate(*next, equations, deadline);
    open.erase(next);
  }
  for (std::uint32_t mode = 0; mode < equations.size(); ++mode) {
    const Equation& own = equations[mode];
    shares_.push_back(flow_.quotient(flow_.negative(own.back()), own[mode]));
  }
  return kNone;
}

// Takes a mode's share out of all equations but its own.
void Switches::eliminate(std::uint32_t mode, std::vector<Equation>& equations, Deadline& deadline) {
  const Equation& own = equations[mode];
  for (Equation& other : equations) {
    if (&other == &own || other[mode] == Flow::kZero) continue;
    deadline.tick(8 * own.size());
    const Flow::Node factor = flow_.negative(flow_.quotient(other[mode], own[mode]));
    for (std::size_t column = 0; column < own.size(); ++column) {
      other[column] = flow_.sum(other[column], flow_.product(factor, own[column]));
    }
    other[mode] = Flow::kZero;
  }
}

// If only one fluent of a boundary can move, it stands still, without rounding errors.
void Switches::hold_exactly(const Flow::Gradient& gradient) {
  const auto moves = [&](const auto& entry) { return flow_.rate(entry.first) != Flow::kZero; };
  if (std::count_if(gradient.begin(), gradient.end(), moves) != 1) return;
  flow_.set_rate(std::find_if(gradient.begin(), gradient.end(), moves)->first, Flow::kZero);
}

std::optional<Atom> Switches::revise() {
  std::optional<Atom> revised = end_modes_out_of_range();
  if (revised) return revised;
  const std::size_t modes_before = modes_.size();
  for (const Comparison& comparison : comparisons_) {
    if (!is_free_on_boundary(comparison) || !turn(comparison)) continue;
    revised = flow_.moving_fluent_in(comparison.difference);
    const Switch& own = *switch_of(comparison.key);
    if (own.reversals >= kReversalsOfChatter) join_mode(comparison, /*may_start_one=*/true);
  }
  if (modes_.empty()) return revised;
  // A mode whose share was out of range may hold beside a new one, which acts through it.
  const bool restarts_modes = needs_other_modes_ && modes_.size() > modes_before;
  for (const Comparison& comparison : comparisons_) {
    if (!is_free_on_boundary(comparison)) continue;
    const Switch* known = switch_of(comparison.key);
    const bool may_restart = restarts_modes && known && known->was_out_of_range;
    if (join_mode(comparison, may_restart)) revised = fluent_of(mode_of(comparison));
  }
  return revised;
}

std::optional<Atom> Switches::end_modes_out_of_range() {
  std::optional<Atom> revised;
  for (std::uint32_t mode = shares_.size(); mode-- > 0;) {
    const double share = flow_.value(shares_[mode]);
    if (!is_cheaper(share, 0) && !is_cheaper(1, share)) continue;
    revised = fluent_of(mode);
    release(mode, share > 0 ? 1 : -1, /*is_out_of_range=*/true);
  }
  return revised;
}

bool Switches::is_free_on_boundary(const Comparison& comparison) const {
  const double gap = std::abs(flow_.series(comparison.difference).at(0));
  return gap <= flow_.tolerance_of(comparison.difference) && mode_of(comparison) == kNone;
}

// Puts it on the side to which it moves, and says whether that is news.
bool Switches::turn(const Comparison& comparison) {
  const int direction = direction_of(flow_.series(comparison.difference));
  if (direction == 0) return false;
  Switch& own = find_or_add_switch(comparison.key);
  own.reversals += own.side == -direction;
  return std::exchange(own.side, direction) != direction;
}

bool Switches::join_mode(const Comparison& comparison, bool may_start_one) {
  Normal normal = flow_.slopes_of(comparison.difference);
  if (normal.empty()) return false;
  const double scale = normal[0].second;
  for (auto& entry : normal) entry.second /= scale;
  const auto has_this_normal = [&](const Mode& mode) {
    return std::equal(normal.begin(), normal.end(), mode.normal.begin(), mode.normal.end(),
                      is_same_entry);
  };
  const std::uint32_t mode =
      std::find_if(modes_.begin(), modes_.end(), has_this_normal) - modes_.begin();
  if (mode == modes_.size() && !may_start_one) return false;
  Switch& own = find_or_add_switch(comparison.key);
  if (mode == modes_.size()) modes_.push_back({std::move(normal), own.conflicts});
  own.mode = mode;
  own.side = scale > 0 ? 1 : -1;
  return true;
}

// Ends a mode, and puts its comparisons on one side of the boundary, or with 0 has them start over.
void Switches::release(std::uint32_t mode, int side, bool is_out_of_range) {
  for (Switch& each : switches_) {
    if (each.mode == mode) {
      each.mode = kNone;
      each.side *= side;
      if (side == 0) each.reversals = 0;
      each.was_out_of_range |= is_out_of_range;
      each.conflicts += !is_out_of_range;
    } else if (each.mode != kNone && each.mode > mode) {
      --each.mode;
    }
  }
  modes_.erase(modes_.begin() + mode);
}

}  // namespace sofai
