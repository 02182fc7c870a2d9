#include "shop/builder.h"

namespace sofai::shop {
namespace {

// Even the smallest violation counts this much.
constexpr double kLeastViolation = 0.25;
// In the choice of a mode or a setup, a violation of 1 is as bad as this many typical lengths.
constexpr double kViolationLengths = 2;

}  // namespace

ScheduleBuilder::ScheduleBuilder(const Shop& shop, Deadline& deadline)
    : shop_(&shop),
      deadline_(&deadline),
      placed_(shop.size()),
      profiles_(shop.resource_count),
      settings_(shop.settings.size()),
      budgets_left_(shop.budgets) {
  deadline.tick(shop.size() + 16 * shop.resource_count);
  for (const auto& [claim, start, length] : shop.cuts)
    profiles_[claim.resource].hold(start, length, claim.share, ticks_);
}

Score ScheduleBuilder::score() const {
  return {shop_->fixed_cost + cost_ + shop_->cost_of_time * makespan_, violation_};
}

bool ScheduleBuilder::place_rest(const ActivityList& list, std::size_t first) {
  for (std::size_t position = first; position < list.order.size(); ++position) {
    const ActivityId activity = list.order[position];
    if (!place(activity, list.choices[activity])) return false;
  }
  return true;
}

bool ScheduleBuilder::place(ActivityId activity, const Choice& choice) {
  deadline_->tick(6 + std::exchange(ticks_, 0));
  if (choice.mode == Choice::kLeftOut) return true;
  const std::uint32_t index =
      choice.mode == Choice::kBestMode ? best_mode(activity, choice.not_before) : choice.mode;
  if (index == kNone) return false;
  const Mode& mode = shop_->activities[activity].modes[index];
  const Operation* operation = best_variant(mode);
  if (!operation) return false;

  Time earliest = std::max(choice.not_before, ready_time(activity, mode, *operation));
  for (const Use& use : operation->uses) {
    ticks_ += 4;
    set_up(use.setting, nearest_transition(use)->from);
    const SettingState& state = settings_[use.setting];
    earliest = std::max(earliest, use.is_exclusive ? state.used_until : state.since);
  }
  const Slot slot = find_slot(*operation, earliest);
  commit(*operation, slot);
  const Time end = slot.start + operation->length;
  for (const Use& use : operation->uses) {
    SettingState& state = settings_[use.setting];
    state.used_until = std::max(state.used_until, end);
    if (use.is_exclusive) state = {nearest_transition(use)->to, end, end};
  }
  placed_[activity] = {slot.start, end, index};
  total_time_ += end;
  return true;
}

// It takes the setups of several settings to run side by side, which they may not.
ScheduleBuilder::Outlook ScheduleBuilder::outlook(ActivityId id, std::uint32_t index,
                                                  Time not_before) {
  deadline_->tick(8 + std::exchange(ticks_, 0));
  const Activity& activity = shop_->activities[id];
  const Mode& mode = activity.modes[index];
  const Operation* operation = best_variant(mode);
  if (!operation) return {};
  Time earliest = std::max(not_before, ready_time(id, mode, *operation));
  double waste = operation->length - activity.shortest;
  for (const Use& use : operation->uses) {
    const Setting& setting = shop_->settings[use.setting];
    const SettingState& state = settings_[use.setting];
    const std::uint32_t needed = nearest_transition(use)->from;
    Time ready = use.is_exclusive || needed != state.value ? state.used_until : state.since;
    for (std::uint32_t value = state.value; value != needed;) {
      const Setting::Changeover& changeover =
          setting.changeovers[setting.route(value, needed).first_changeover];
      const auto [setup, slot] = best_setup(changeover, ready);
      waste += setup->length + as_time(slot.cost, slot.violation);
      ready = slot.start + setup->length;
      value = changeover.to;
    }
    earliest = std::max(earliest, ready);
  }
  const Slot slot = find_slot(*operation, earliest);
  return {slot.start, waste, as_time(slot.cost, slot.violation + overrun(*operation)),
          slot.violation > 0};
}

double ScheduleBuilder::as_time(double cost, double violation) const {
  if (cost == 0 && violation == 0) return 0;
  return (cost / shop_->typical_cost + kViolationLengths * violation) * shop_->typical_length;
}

Time ScheduleBuilder::ready_time(ActivityId activity, const Mode& mode,
                                 const Operation& operation) const {
  Time ready = 0;
  if (mode.declines) return ready;
  for (const Precedence& before : shop_->activities[activity].predecessors) {
    const Placed& placed = placed_[before.activity];
    const Time gap = operation.length - operation.duration;
    const Time reached = before.is_from_start ? placed.start + gap : placed.end;
    ready = std::max(ready, before.is_to_end ? reached - operation.duration : reached);
  }
  return ready;
}

// The one that ends first, if what it wastes counts twice. It declines only if it must.
std::uint32_t ScheduleBuilder::best_mode(ActivityId activity, Time not_before) {
  const std::vector<Mode>& modes = shop_->activities[activity].modes;
  if (modes.size() == 1) return 0;
  std::uint32_t best = kNone;
  double best_rank = Deadline::kNever;
  for (std::uint32_t mode = 0; mode < modes.size() && !modes[mode].declines; ++mode) {
    const Outlook own = outlook(activity, mode, not_before);
    const double rank = own.rank(2);
    if (!own.is_possible() || rank >= best_rank) continue;
    best = mode;
    best_rank = rank;
  }
  return best;
}

// The one that takes least time with its setups. Null if no setups lead to any.
const Operation* ScheduleBuilder::best_variant(const Mode& mode) {
  if (mode.operation().uses.empty()) return &mode.operation();
  if (!mode.variant_at.empty()) {
    const std::uint32_t index = mode.variant_at[settings_[mode.operation().uses[0].setting].value];
    return index == kNone ? nullptr : &mode.variants[index];
  }
  const Operation* best = nullptr;
  Time best_length = kForever;
  for (const Operation& variant : mode.variants) {
    Time length = variant.length;
    for (const Use& use : variant.uses) {
      ticks_ += 2 + use.transitions.size();
      const Setting& setting = shop_->settings[use.setting];
      length += setting.route(settings_[use.setting].value, nearest_transition(use)->from).length;
      if (length >= kForever) break;
    }
    if (length >= best_length) continue;
    best = &variant;
    best_length = length;
  }
  return best;
}

const Transition* ScheduleBuilder::nearest_transition(const Use& use) const {
  const Transition* nearest = &use.transitions[0];
  if (use.transitions.size() == 1) return nearest;
  const Setting& setting = shop_->settings[use.setting];
  const std::uint32_t value = settings_[use.setting].value;
  for (const Transition& transition : use.transitions) {
    if (transition.from == value) return &transition;
    if (setting.route(value, transition.from).length < setting.route(value, nearest->from).length)
      nearest = &transition;
  }
  return nearest;
}

// Past its last period an operation is still placed, so that the search can see how late it is.
ScheduleBuilder::Slot ScheduleBuilder::find_slot(const Operation& operation, Time earliest) {
  const Period* period = operation.periods.data();
  const Period* const last = &operation.periods.back();
  Time start = earliest;
  while (true) {
    for (; period != last && period->last < start; ++period) ++ticks_;
    start = earliest_fit(profiles_, operation, std::max(start, period->first), ticks_);
    if (start >= kEndOfCuts) return {std::max(earliest, makespan_), period->cost, 1};
    if (start <= period->last) return {start, period->cost, 0};
    if (period == last)
      return {start, period->cost,
              kLeastViolation + (start - period->last) / shop_->typical_length};
  }
}

double ScheduleBuilder::overrun(const Operation& operation) const {
  double violation = 0;
  for (const auto [budget, amount] : operation.spendings) {
    const double left = budgets_left_[budget];
    if (amount == 0 || !is_cheaper(left, amount)) continue;
    const double typical = std::max(shop_->budgets[budget] / shop_->size(), amount / 4);
    violation += kLeastViolation + std::min(amount, amount - left) / typical;
  }
  return violation;
}

std::pair<const Operation*, ScheduleBuilder::Slot> ScheduleBuilder::best_setup(
    const Setting::Changeover& changeover, Time earliest) {
  std::pair<const Operation*, Slot> best{nullptr, {}};
  double best_rank = Deadline::kNever;
  for (const std::uint32_t index : changeover.setups) {
    ticks_ += 4;
    const Operation& setup = shop_->setups[index];
    const Slot slot = find_slot(setup, earliest);
    const double rank =
        slot.start + setup.length + as_time(slot.cost, slot.violation + overrun(setup));
    if (rank >= best_rank) continue;
    best = {&setup, slot};
    best_rank = rank;
  }
  return best;
}

void ScheduleBuilder::set_up(std::uint32_t id, std::uint32_t value) {
  const Setting& setting = shop_->settings[id];
  SettingState& state = settings_[id];
  while (state.value != value) {
    const Setting::Changeover& changeover =
        setting.changeovers[setting.route(state.value, value).first_changeover];
    const auto [setup, slot] = best_setup(changeover, state.used_until);
    commit(*setup, slot);
    const Time end = slot.start + setup->length;
    state = {changeover.to, end, end};
  }
}

void ScheduleBuilder::commit(const Operation& operation, const Slot& slot) {
  hold_claims(profiles_, operation, slot.start, ticks_);
  makespan_ = std::max(makespan_, slot.start + operation.duration);
  cost_ += slot.cost;
  violation_ += slot.violation + overrun(operation);
  for (const auto [budget, amount] : operation.spendings) budgets_left_[budget] -= amount;
  if (log && operation.step != kNone) log->push_back({operation.step, slot.start});
}

}  // namespace sofai::shop
