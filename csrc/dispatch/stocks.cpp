#include "dispatch/stocks.h"

#include "validate/timed_plan.h"

namespace sofai::dispatch {
namespace {

// Lists how one step after another uses the numbers that may be stocks, and rules out those that it
// uses in another way.
class UseLister {
 public:
  UseLister(const TimedTask& task, const Structure& structure, Buffer<bool>& is_stock,
            Deadline& deadline)
      : task_(task),
        ground_(task.ground),
        structure_(structure),
        is_stock_(is_stock),
        deadline_(deadline) {}

  std::vector<StockUse>& uses_of(TimedStepId id) {
    deadline_.tick(8);
    const TimedStep& step = task_.steps[id];
    uses_.clear();
    for (const DurationBound& bound : task_.bounds[id]) rule_out_reads(bound.amount);
    for (const FactId fact : task_.invariants[id]) rule_out_reads(fact);
    add_uses(step.start, /*is_at_end=*/false);
    if (step.is_durative()) add_uses(step.end, /*is_at_end=*/true);
    for (const StockUse& use : uses_) {
      // A step's end is placed as if its start had left the level alone.
      const auto is_changed_before = [&](const StockUse& other) {
        return other.item == use.item && use.is_at_end && !other.is_at_end && other.change != 0;
      };
      if (structure_.is_envelope[id] || std::any_of(uses_.begin(), uses_.end(), is_changed_before))
        is_stock_[use.item] = false;
    }
    return uses_;
  }

 private:
  void add_uses(OperatorId op, bool is_at_end) {
    for (const FactId fact : ground_.preconditions[op]) add_limit(fact, is_at_end);
    for (const EffectId effect : ground_.effects_of(op)) {
      deadline_.tick(2);
      for (const FactId fact : ground_.conditions[effect]) rule_out_reads(fact);
      for (const GroundUpdate& update : ground_.updates[effect]) {
        const ItemId item = task_.item_of(update.variable);
        rule_out_reads(update.amount);
        is_stock_[item] &= is_additive(update.kind) && update.amount.is_constant() &&
                           ground_.conditions[effect].empty();
        if (!is_stock_[item]) continue;
        double& change = use_of(item, is_at_end).change;
        change = updated(update.kind, change, update.amount.constant);
      }
    }
  }

  void add_limit(FactId id, bool is_at_end) {
    const Fact& fact = ground_.facts[id];
    const Span<ItemId> items = task_.items_read[id];
    if (fact.kind != Fact::kComparison || items.size() != 1 || !is_stock_[items[0]])
      return rule_out_reads(id);
    deadline_.tick(32);
    const Comparison& comparison = task_.numbers().comparisons[fact.comparison()];
    const LinearForm form = LinearForm::of(task_.numbers(), comparison);
    if (!form.is_linear() || form.summands.size() != 1) return rule_out_reads(id);
    constexpr double kStrictness = 1e-6;
    const double weight = form.summands[0].weight;
    const double limit = ((comparison.is_strict ? kStrictness : 0) - form.constant) / weight;
    StockUse& use = use_of(items[0], is_at_end);
    if (weight > 0) use.least = std::max(use.least, limit);
    if (weight < 0) use.most = std::min(use.most, limit);
  }

  StockUse& use_of(ItemId item, bool is_at_end) {
    deadline_.tick(uses_.size());
    for (StockUse& use : uses_) {
      if (use.item == item && use.is_at_end == is_at_end) return use;
    }
    return uses_.emplace_back(StockUse{item, is_at_end});
  }

  template <class Reader>
  void rule_out_reads(Reader reader) {
    task_.each_item(reader, [&](ItemId item) { is_stock_[item] = false; });
  }

  const TimedTask& task_;
  const GroundTask& ground_;
  const Structure& structure_;
  Buffer<bool>& is_stock_;
  Deadline& deadline_;
  std::vector<StockUse> uses_;
};

}  // namespace

Stocks::Stocks(const TimedTask& task, const Structure& structure, Deadline& deadline)
    : is_stock(deadline, task.item_count(), false),
      can_rise(deadline, task.item_count(), false),
      can_fall(deadline, task.item_count(), false),
      uses(deadline) {
  for (const FactId fact : task.ground.facts.ids()) {
    deadline.tick();
    task.each_item(fact, [&](ItemId item) {
      is_stock[item] = item >= task.atom_count() && task.is_changed_by_steps[item] &&
                       !task.is_timed(item) && structure.capacity_of[item] == kNone &&
                       !structure.is_budget[item];
    });
  }
  // The first pass rules out all that is no stock, so the second lists only true uses.
  UseLister lister(task, structure, is_stock, deadline);
  for (const TimedStepId step : task.steps.ids()) lister.uses_of(step);
  for (const TimedStepId step : task.steps.ids()) {
    uses.push_back(lister.uses_of(step));
    for (const StockUse& use : uses[step]) {
      can_rise[use.item] |= use.change > 0;
      can_fall[use.item] |= use.change < 0;
    }
  }
}

void Ledger::add(const StockUse& use, double time, std::uint32_t move) {
  auto place = entries_.end();
  while (place != entries_.begin() && place[-1].time > time) --place;
  entries_.insert(place, {&use, time, move});
}

void Ledger::remove(std::uint32_t move) {
  const auto is_it = [&](const Entry& entry) { return entry.move == move; };
  const auto found = std::find_if(entries_.rbegin(), entries_.rend(), is_it);
  assert(found != entries_.rend());
  entries_.erase(std::next(found).base());
}

double Ledger::first_time_for(const StockUse& use, double level, double from,
                              Deadline& deadline) const {
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if (entry->time + kSeparation <= from) break;
    deadline.tick();
    level -= entry->use->change;
    if (!use.allows(level) || !entry->use->allows(level + use.change))
      return entry->time + kSeparation;
  }
  return from;
}

}  // namespace sofai::dispatch
