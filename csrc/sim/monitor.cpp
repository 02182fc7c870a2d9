#include "sim/monitor.h"

#include "pddl/formula_reader.h"
#include "pddl/patterns.h"

namespace sofai {
namespace {

Monitor::Symbols bit_of(const Pattern& pattern) {
  if (pattern.source == Source::kDerived) return Monitor::kAllSymbols;
  return Monitor::Symbols{1} << pattern.symbol % 64;
}

bool is_later(double time, double other) { return is_cheaper(other, time); }

// An `always` of a disjunction holds wherever one of its parts does. Sorted by level, these rule
// out most instances before all their variables are bound.
std::vector<Condition> excuses_of(const Constraint& constraint) {
  const Modality& part = constraint.parts[0];
  const bool is_disjunction = constraint.parts.size() == 1 && part.kind == Modality::kAlways &&
                              part.variables.empty() && part.first.size() == 1 &&
                              part.first[0].kind == Condition::kOr;
  if (!is_disjunction || constraint.variables.size() < 2) return {};
  std::vector<Condition> excuses = part.first[0].parts;
  for (Condition& excuse : excuses) excuse.level = 0;
  sort_by_level(excuses, constraint.variables);
  return excuses;
}

}  // namespace

Monitor::Monitor(const Task& task, World& world) : task_(task), world_(world) {
  writes_.resize(task.actions.size());
  if (task.constraints.empty()) return;
  for (const Constraint& constraint : task.constraints) {
    excuses_.push_back(excuses_of(constraint));
    Symbols& read = reads_.emplace_back();
    each_pattern_of_constraint(constraint, [&](const Pattern& pattern) {
      const bool is_static =
          pattern.source == Source::kStatic || pattern.source == Source::kStaticValue;
      const Symbol::Role role = task.symbols[pattern.symbol].role;
      if (!is_static && role != Symbol::kMark && role != Symbol::kViolations)
        read |= bit_of(pattern);
    });
  }
  for (const ActionId id : task.action_ids()) {
    each_effect(task.actions[id].effect, [&](const Effect& effect) {
      for (const Pattern& add : effect.adds) writes_[id] |= bit_of(add);
      for (const Pattern& gone : effect.deletes) writes_[id] |= bit_of(gone);
      for (const Update& update : effect.updates) writes_[id] |= bit_of(update.function);
    });
  }
}

template <class Visit>
void Monitor::each_binding(const std::vector<Variable>& variables, Deadline& deadline,
                           const Visit& visit) {
  const auto always = [](const Condition&) { return true; };
  scan(task_, deadline, variables, {}, binding_, always, [&] {
    visit();
    return false;
  });
}

// `fails` is called on each part of each instance that is not yet broken. It gives the time at
// which that part fails, or nothing. An instance for which an excuse holds is passed over.
template <class Test>
void Monitor::break_where(const Constraint& constraint, Deadline& deadline, const Test& fails,
                          const std::vector<Condition>& excuses) {
  const auto is_no_excuse = [&](const Condition& excuse) {
    return !world_.holds(excuse, binding_);
  };
  scan(task_, deadline, constraint.variables, excuses, binding_, is_no_excuse, [&] {
    if (has(constraint.broken)) return false;
    std::optional<double> time;
    for (const Modality& part : constraint.parts) {
      each_binding(part.variables, deadline, [&] {
        if (!time) time = fails(part);
      });
    }
    if (!time) return false;
    set(constraint.broken, true);
    has_broken_a_rule_ |= constraint.is_hard();
    note_violation(constraint, time);
    return false;
  });
}

void Monitor::begin(Deadline& deadline) {
  changed_marks.clear();
  counts_.clear();
  has_broken_a_rule_ = false;
  now_ = task_.time;
  if (!task_.is_temporal && task_.step_count) {
    const double steps = world_.value(task_.step_count->base);
    now_ = std::isnan(steps) ? 0 : steps;
  }
  for (const Constraint& constraint : task_.constraints) {
    if (!constraint.broken || (!constraint.is_hard() && !log)) continue;
    each_binding(constraint.variables, deadline, [&] {
      if (!has(constraint.broken)) return;
      has_broken_a_rule_ |= constraint.is_hard();
      note_violation(constraint, now_);
    });
  }
  observe(now_, deadline);
}

void Monitor::observe(double now, Deadline& deadline, Symbols changed) {
  now_ = now;
  if (log) log_counted_violations();
  deadline.tick(1 + reads_.size() / 4);
  for (std::size_t index = 0; index < reads_.size(); ++index) {
    if ((reads_[index] & changed) == 0 && changed != kAllSymbols) continue;
    const Constraint& constraint = task_.constraints[index];
    if (!constraint.broken) continue;
    const auto fails = [&](const Modality& part) {
      return observe(part) ? std::nullopt : std::optional(now);
    };
    break_where(constraint, deadline, fails, excuses_[index]);
  }
}

// False if the state violates it.
bool Monitor::observe(const Modality& part) {
  const auto first = [&] { return world_.holds(part.first, binding_); };
  const auto second = [&] { return world_.holds(part.second, binding_); };
  switch (part.kind) {
    case Modality::kAlways:
      return first();
    case Modality::kSometime:
    case Modality::kWithin:
      if (!has(part.seen) && !is_later(now_, part.until) && first()) set(part.seen, true);
      return true;
    case Modality::kAtMostOnce:
      if (!first()) {
        if (has(part.seen)) set(part.waits, true);
        return true;
      }
      set(part.seen, true);
      return !has(part.waits);
    case Modality::kSometimeBefore:
      if (has(part.seen)) return true;
      if (first()) return false;
      if (second()) set(part.seen, true);
      return true;
    case Modality::kSometimeAfter:
    case Modality::kAlwaysWithin: {
      const bool waits = !second() && (has(part.waits) || first());
      if (part.due && waits != has(part.waits)) set_value(*part.due, waits ? now_ + part.until : 0);
      set(part.waits, waits);
      return true;
    }
    default:
      return true;
  }
}

void Monitor::wait(double now, double until, Deadline& deadline) {
  if (!task_.step_count || until <= now) return;
  const auto is_timed = [](const Modality& part) { return part.is_timed(); };
  deadline.tick(task_.constraints.size());
  for (const Constraint& constraint : task_.constraints) {
    if (std::none_of(constraint.parts.begin(), constraint.parts.end(), is_timed)) continue;
    break_where(constraint, deadline,
                [&](const Modality& part) { return fails_while_waiting(part, now, until); });
  }
}

std::optional<double> Monitor::fails_while_waiting(const Modality& part, double now, double until) {
  if (part.kind == Modality::kWithin) {
    if (!has(part.seen) && is_later(until, part.until)) return part.until;
  } else if (part.kind == Modality::kAlwaysWithin) {
    const double due = world_.value(part.due->ground(binding_));
    if (has(part.waits) && is_later(until, due)) return due;
  } else if (part.has_from()) {
    const double first = std::max(now, part.from);
    const bool overlaps = is_later(std::min(until, part.until), first);
    if (overlaps && !world_.holds(part.first, binding_)) return first;
  }
  return std::nullopt;
}

void Monitor::after_step(Symbols changed, Deadline& deadline) {
  if (task_.step_count) set_value(*task_.step_count, now_ + 1);
  observe(now_ + 1, deadline, changed);
}

bool Monitor::is_met_at_end(const Modality& part) {
  switch (part.kind) {
    case Modality::kAtEnd:
      return world_.holds(part.first, binding_);
    case Modality::kSometime:
      return has(part.seen);
    case Modality::kSometimeAfter:
      return !has(part.waits);
    default:
      return !fails_while_waiting(part, now_, Deadline::kNever);
  }
}

Monitor::Conclusion Monitor::conclude(Deadline& deadline) {
  Conclusion conclusion;
  conclusion.is_broken = has_broken_a_rule_;
  restored_.clear();
  for (const Constraint& constraint : task_.constraints) {
    std::size_t unmet = 0;
    each_binding(constraint.variables, deadline, [&] {
      bool is_met = !has(constraint.broken);
      unmet += !is_met;
      if (!is_met) return;
      for (const Modality& part : constraint.parts) {
        each_binding(part.variables, deadline, [&] { is_met = is_met && is_met_at_end(part); });
      }
      unmet += !is_met;
      if (!is_met) note_violation(constraint, std::nullopt);
    });
    if (constraint.is_hard()) {
      ++conclusion.hard;
      conclusion.met += unmet == 0;
    } else if (unmet > 0) {
      const Atom counter = constraint.violations->base;
      restored_.emplace_back(counter, world_.value(counter));
      world_.set_value(counter, restored_.back().second + unmet);
    }
  }
  conclusion.value = world_.plan_value();
  for (auto old = restored_.rbegin(); old != restored_.rend(); ++old) {
    world_.set_value(old->first, old->second);
  }
  return conclusion;
}

void Monitor::note_violation(const Constraint& constraint, std::optional<double> time) {
  if (!log) return;
  if (log->size() == kMaxAtomsAtOnce) return;
  const SymbolId counter = constraint.violations ? constraint.violations->symbol : kNone;
  const auto objects = binding_.begin();
  log->push_back({&constraint, counter, {objects, objects + constraint.variables.size()}, time});
}

// Steps count their own violations, by effects.
void Monitor::log_counted_violations() {
  const bool is_first = counts_.empty();
  std::size_t index = 0;
  for (const SymbolId id : task_.symbol_ids()) {
    const Symbol& symbol = task_.symbols[id];
    if (symbol.role != Symbol::kViolations) continue;
    const double count = world_.value(symbol.base);
    if (is_first) counts_.emplace_back(symbol.base, 0);
    const double more = count - std::exchange(counts_[index++].second, count);
    for (double each = 0; each < more && log->size() < kMaxAtomsAtOnce; ++each) {
      log->push_back({nullptr, id, {}, now_});
    }
  }
}

bool Monitor::has(const std::optional<Pattern>& mark) const {
  return mark && world_.has(mark->ground(binding_));
}

void Monitor::set(const std::optional<Pattern>& mark, bool truth) {
  if (has(mark) == truth) return;
  changed_marks.push_back(mark->ground(binding_));
  world_.set_mark(changed_marks.back(), truth);
}

void Monitor::set_value(const Pattern& mark, double value) {
  changed_marks.push_back(mark.ground(binding_));
  world_.set_value(changed_marks.back(), value);
}

}  // namespace sofai
