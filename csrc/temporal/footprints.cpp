#include "temporal/footprints.h"

#include <tuple>

#include "pddl/patterns.h"

namespace sofai {

TimedFootprints::TimedFootprints(const Task& task, Deadline& deadline)
    : task_(task),
      deadline_(deadline),
      reads_(task, deadline, /*skips_settled=*/true),
      watchers_(task, deadline) {
  for (const TimedLiteral& literal : task.timed_literals) {
    const Pattern& pattern = pattern_of(literal);
    const Item item = item_of(pattern.base);
    if (item == turns.size()) {
      turns.emplace_back();
      is_true_at_first.push_back(pattern.source == Source::kFluent &&
                                 task.initial_set.contains(pattern.base));
    }
    literal_items.push_back(item);
    turns[item].push_back({literal.time, !literal.effect.adds.empty()});
  }
  for (const auto& [time, kind, atom] : task.prior_uses) {
    const auto add = [&, time = time, item = item_of(atom.base)](Access::Kind as) {
      prior_accesses.push_back({{item, as, false, Reads::Read::kAny}, time});
    };
    if (kind == PriorUse::kRead) add(Access::kRead);
    if (kind == PriorUse::kDelete || kind == PriorUse::kAssign) add(Access::kDelete);
    if (kind != PriorUse::kRead && kind != PriorUse::kDelete) add(Access::kAdd);
  }
}

Footprint TimedFootprints::of(const Action& action, Binding& binding) {
  footprint_.accesses.clear();
  footprint_.mentions_more = false;
  footprint_.is_durative = action.is_durative;
  footprint_.is_tied_to_time = false;
  footprint_.due.clear();
  footprint_.flows.clear();
  for (const Condition& condition : action.precondition) {
    reads_.clear();
    reads_.add(condition, binding);
    add_reads(condition.moment);
    for (const Reads::Read& read : reads_.found) {
      footprint_.is_tied_to_time |= watchers_.changes_by_itself(read.atom);
    }
  }
  if (task_.step_count && !task_.is_temporal) {  // each step moves the clock of the constraints
    for (const Access::Kind kind : {Access::kRead, Access::kAdd}) {
      add_write(task_.step_count->base, kind, Moment::kStart);
    }
  }
  for (const Effect& effect : timed_effects(action)) {
    add_effect(effect, effect.moment, /*has_moments=*/true, binding);
  }
  tidy();
  return footprint_;
}

Footprint TimedFootprints::of(const TimedLiteral& literal) {
  footprint_ = {};
  Binding unbound{};
  add_effect(literal.effect, Moment::kStart, /*has_moments=*/false, unbound);
  return std::move(footprint_);
}

Footprint TimedFootprints::of(const RunningStep& step) {
  Binding binding{};
  Footprint footprint = of(step.bind(task_, binding), binding);
  std::vector<Access>& all = footprint.accesses;
  const auto is_past = [](const Access& each) {
    return !each.is_at_end && each.kind != Access::kHold;
  };
  all.erase(std::remove_if(all.begin(), all.end(), is_past), all.end());
  return footprint;
}

Item TimedFootprints::item_of(Atom atom) {
  Item& entry = items_[atom];
  if (entry == 0) {
    entry = items_.size();
    atoms_.push_back(atom);
  }
  return entry - 1;
}

void TimedFootprints::add_reads(Moment moment) {
  const Access::Kind kind = moment == Moment::kOverAll ? Access::kHold : Access::kRead;
  for (const auto [atom, need] : reads_.found) {
    footprint_.accesses.push_back({item_of(atom), kind, moment == Moment::kEnd, need});
  }
  footprint_.mentions_more |= reads_.has_skipped && kind == Access::kRead;
}

// A conditional effect counts as happening unless static facts rule it out.
void TimedFootprints::add_effect(const Effect& effect, Moment moment, bool has_moments,
                                 Binding& binding) {
  const auto may_hold = [&](const Condition& part) {
    return fixed_truth(task_, part, binding) != false;
  };
  scan(task_, deadline_, effect.variables, effect.conditions, binding, may_hold, [&] {
    for (const Condition& condition : effect.conditions) {
      reads_.clear();
      reads_.add(condition, binding, /*is_needed=*/false);
      add_reads(has_moments ? condition.moment : moment);
    }
    for (const Pattern& add : effect.adds) add_write(add.ground(binding), Access::kAdd, moment);
    for (const Pattern& gone : effect.deletes)
      add_write(gone.ground(binding), Access::kDelete, moment);
    for (const Update& update : effect.updates) {
      const Atom fluent = update.function.ground(binding);
      add_write(fluent, Access::kAdd, moment);
      if (!is_additive(update.kind)) add_write(fluent, Access::kDelete, moment);
      reads_.clear();
      reads_.add(update.amount, binding);
      add_reads(moment);
    }
    for (const Effect& inner : effect.nested)
      add_effect(inner, moment, /*has_moments=*/false, binding);
    return false;
  });
}

void TimedFootprints::add_write(Atom atom, Access::Kind kind, Moment moment) {
  deadline_.tick(4);
  footprint_.accesses.push_back({item_of(atom), kind, moment == Moment::kEnd, Reads::Read::kAny});
  if (!task_.needs_compiling()) return;
  add_watchers(atom, moment);
  if (moment != Moment::kOverAll) return;
  footprint_.flows.push_back(item_of(atom));
  add_write(atom, kind, Moment::kEnd);
}

// A step that changes what a constraint reads counts as reading all of that, so the constraint
// sees its atoms change in the same order.
void TimedFootprints::add_watchers(Atom atom, Moment moment) {
  footprint_.is_tied_to_time |= watchers_.is_read_by_itself(atom);
  watchers_.each_watcher_of(atom, [&](const Watchers::Watcher& watcher) {
    deadline_.tick(4 * watcher.atoms.size());
    footprint_.is_tied_to_time |= watcher.names_times;
    if (watcher.due != Deadline::kNever) footprint_.due.emplace_back(watcher.due, moment);
    for (const Atom read : watcher.atoms) {
      footprint_.accesses.push_back(
          {item_of(read), Access::kRead, moment == Moment::kEnd, Reads::Read::kAny});
    }
  });
}

// Sorts the accesses of each item by time, with a delete ahead of an add, and drops repeats.
void TimedFootprints::tidy() {
  std::vector<Access>& all = footprint_.accesses;
  deadline_.tick(8 * all.size());
  const auto key = [](const Access& access) {
    return std::tuple(access.item, access.is_at_end, access.kind == Access::kAdd, access.kind,
                      access.need);
  };
  std::sort(all.begin(), all.end(),
            [&](const Access& a, const Access& b) { return key(a) < key(b); });
  const auto is_same = [&](const Access& a, const Access& b) { return key(a) == key(b); };
  all.erase(std::unique(all.begin(), all.end(), is_same), all.end());
}

}  // namespace sofai
