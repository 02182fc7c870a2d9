#include "shop/periods.h"

namespace sofai::shop {
namespace {

constexpr double kRounding = 1e-6;  // of a unit of the grid
constexpr double kLatestTime = 1e12;

Time time_at_or_before(double time) {
  return time > kLatestTime ? kForever
                            : static_cast<Time>(std::floor(time / kTimeGrid + kRounding));
}

// The times that are in both, with the sum of their costs.
std::vector<Period> intersection(const std::vector<Period>& left,
                                 const std::vector<Period>& right) {
  std::vector<Period> both;
  for (auto a = left.begin(), b = right.begin(); a != left.end() && b != right.end();) {
    const Period common{std::max(a->first, b->first), std::min(a->last, b->last),
                        a->cost + b->cost};
    if (common.first <= common.last) both.push_back(common);
    ++(a->last < b->last ? a : b);
  }
  return both;
}

}  // namespace

Time time_at_or_after(double time) {
  if (time > kLatestTime) throw NotAShop();
  return static_cast<Time>(std::ceil(time / kTimeGrid - kRounding));
}

PeriodFinder::PeriodFinder(const NeedIndex& needs, const Values& weights, Deadline& deadline)
    : needs_(needs),
      task_(needs.task),
      weights_(weights),
      deadline_(deadline),
      state_(task_.initial_state) {}

std::vector<Period> PeriodFinder::periods_of(TimedStepId step, double duration,
                                             const std::vector<Need>& timed) {
  state_.values[task_.duration_variable] = duration;
  const Time length = time_at_or_after(duration);
  std::vector<Period> periods{{0, kForever, 0}};
  for (const Moment moment : {Moment::kStart, Moment::kOverAll, Moment::kEnd}) {
    if (moment == Moment::kOverAll && length == 0) continue;
    // A start or an end must keep clear of the literals that it reads. What holds over all need
    // not.
    const Time gap = moment == Moment::kOverAll ? 0 : kGap;
    const Time since_start = moment == Moment::kEnd ? length : 0;
    const Time until_end = moment == Moment::kStart ? 0 : length;
    std::vector<Period> own;
    for (const Stretch& stretch : stretches(step, moment, timed)) {
      const Time first = stretch.from < 0 ? 0 : time_at_or_after(stretch.from) + gap - since_start;
      const Time end = time_at_or_before(stretch.to);
      const Time last = end == kForever ? end : end - gap - until_end;
      if (first <= last) own.push_back({first, last, stretch.cost});
    }
    periods = intersection(periods, own);
  }
  return periods;
}

std::vector<PeriodFinder::Stretch> PeriodFinder::stretches(TimedStepId step, Moment moment,
                                                           const std::vector<Need>& timed) {
  const GroundTask& ground = task_.ground;
  std::vector<ItemId> items;
  const auto read = [&](ItemId item) {
    if (task_.is_timed(item)) items.push_back(item);
  };
  const auto read_for_cost = [&](ItemId item) {
    if (task_.is_changed_by_steps[item]) throw NotAShop();
    read(item);
  };
  for (const Need& need : timed) {
    if (need.moment == moment) task_.each_item(need.fact, read);
  }
  std::vector<EffectId> priced;
  needs_.each_effect(step, [&](EffectId effect, Moment own) {
    deadline_.tick(4);
    if (own != moment) return;
    for (const GroundUpdate& update : ground.updates[effect]) {
      if (weights_[update.variable] == 0) continue;
      if (!is_additive(update.kind)) throw NotAShop();
      task_.each_item(update.amount, read_for_cost);
      for (const FactId fact : ground.conditions[effect]) task_.each_item(fact, read_for_cost);
      if (priced.empty() || priced.back() != effect) priced.push_back(effect);
    }
  });

  std::vector<std::pair<TimedChange, ItemId>> changes;
  for (const ItemId item : items) {
    for (const TimedChange& change : task_.timed_changes[item]) changes.emplace_back(change, item);
  }
  std::stable_sort(changes.begin(), changes.end(),
                   [](const auto& a, const auto& b) { return a.first.time < b.first.time; });

  std::vector<Stretch> stretches;
  double from = -1;
  const auto close = [&](double to) {
    deadline_.tick(24 + 4 * timed.size());
    const auto fails = [&](const Need& need) {
      return need.moment == moment && !needs_.holds(need, state_);
    };
    const double cost =
        std::any_of(timed.begin(), timed.end(), fails) ? kUndefined : cost_of(priced);
    const bool goes_on =
        moment == Moment::kOverAll && !stretches.empty() && stretches.back().to == from;
    if (!std::isnan(cost))
      (goes_on ? stretches.back() : stretches.emplace_back(Stretch{from, to, cost})).to = to;
    from = to;
  };
  for (const auto& [change, item] : changes) {
    if (change.time > from) close(change.time);
    set_item(task_, state_, item, change.value);
  }
  close(Deadline::kNever);
  for (const ItemId item : items)
    set_item(task_, state_, item, item_value(task_, task_.initial_state, item));
  return stretches;
}

double PeriodFinder::cost_of(const std::vector<EffectId>& effects) const {
  double cost = 0;
  for (const EffectId effect : effects) {
    if (!task_.holds(task_.ground.conditions[effect], state_)) continue;
    for (const GroundUpdate& update : task_.ground.updates[effect]) {
      const double weight = weights_[update.variable];
      if (weight != 0)
        cost +=
            weight * updated(update.kind, 0, task_.numbers().value(update.amount, state_.values));
    }
  }
  return cost;
}

}  // namespace sofai::shop
