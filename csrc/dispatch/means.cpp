#include "dispatch/means.h"

namespace sofai::dispatch {
namespace {

// An attempt that takes more than this is lost in conflicts that means-ends analysis cannot
// resolve.
constexpr int kMostExplorations = 100;
constexpr std::size_t kMostDepth = 400;
// The providers that are tried for a fact, and the orders for a step's needs.
constexpr int kMostProviders = 3, kMostOrders = 3;
// How often a step may be repeated to raise a number, and how many supplies an attempt may refill.
constexpr int kMostRepetitions = 200, kMostSupplies = 4;

}  // namespace

Means::Means(const StepTable& table, Setups& setups, Outlook& outlook, Execution& execution,
             Deadline& deadline)
    : table_(table),
      task_(table.task),
      setups_(setups),
      outlook_(outlook),
      execution_(execution),
      deadline_(deadline) {}

bool Means::take_step(TimedStepId step, Care care) {
  return with_supplies([&] { return perform({step}); }, care);
}

bool Means::bring_about(FactId fact, Care care) {
  const auto attempt = [&] {
    const std::size_t size = execution_.size();
    if (!achieve(fact)) return false;
    close_repeatable_envelopes(size);
    return true;
  };
  return with_supplies(attempt, care);
}

// Where a supply runs out on the way, it starts again with a refill. If that is out of reach too,
// it tries to do without that supply.
bool Means::with_supplies(const std::function<bool()>& attempt, Care care) {
  const std::size_t size = execution_.size();
  explored_at_.reset();
  explorations_left_ = kMostExplorations;
  refilled_.clear();
  bool has_succeeded = false;
  for (int supplies = 0; supplies <= kMostSupplies; ++supplies) {
    const std::size_t after_refills = execution_.size();
    shortage_ = kNone;
    has_succeeded = attempt();
    if (has_succeeded) {
      const FactId supply = care == Care::kLeast ? FactId(kNone) : scarcest_supply(after_refills);
      if (supply == kNone) break;
      if (care != Care::kRefillFirst && is_refill_in_reach(supply)) break;
      care = Care::kKeepRefillsInReach;
      shortage_ = supply;
      has_succeeded = false;
    }
    undo_to(after_refills);
    const FactId lacking = std::exchange(shortage_, kNone);
    if (lacking == kNone) break;
    const VariableId variable = table_.thresholds[lacking].variable;
    if (!use_best_provider(lacking) && shortage_ != kNone) {
      outlook_.banned_items.push_back(task_.item_of(variable));
    }
    refilled_.push_back(variable);
  }
  outlook_.banned_items.clear();
  if (!has_succeeded) undo_to(size);
  return has_succeeded;
}

// A refill can also fail because the supply is full, which does no harm.
bool Means::is_refill_in_reach(FactId supply) {
  const std::size_t size = execution_.size();
  outlook_.explore_for(supply);
  explored_at_ = size;
  if (!outlook_.of_fact(supply).is_reached()) return false;
  use_best_provider(supply);
  undo_to(size);
  return shortage_ == kNone;
}

// The last condition among these moves on a supply that they draw on, and that has had no refill.
FactId Means::scarcest_supply(std::size_t first_move) {
  for (std::size_t index = execution_.size(); index-- > first_move;) {
    for (const Need& need : table_.needs[execution_.move(index).step]) {
      deadline_.tick();
      if (need.is_consumed && can_be_refilled(need.fact)) return need.fact;
    }
  }
  return kNone;
}

bool Means::can_be_refilled(FactId fact) const {
  const VariableId variable = table_.thresholds[fact].variable;
  if (variable == kNone || std::count(refilled_.begin(), refilled_.end(), variable) > 0)
    return false;
  const Span<TimedStepId> providers = table_.providers[fact];
  return !providers.empty() &&
         (outlook_.is_allowed(providers[0]) || outlook_.is_allowed(providers.end()[-1]));
}

bool Means::achieve(FactId fact) {
  const std::size_t size = execution_.size();
  if (execution_.may_hold(fact) || close_envelope_for(fact)) return true;
  const bool is_numeric = task_.ground.facts[fact].kind == Fact::kComparison;
  for (int count = 0; count < (is_numeric ? kMostRepetitions : 1); ++count) {
    if (!use_best_provider(fact)) break;
    if (execution_.may_hold(fact)) return true;
    ++explorations_left_;
  }
  undo_to(size);
  return false;
}

// The last exploration serves again on the way down from a fact to the first step for it.
bool Means::use_best_provider(FactId fact) {
  if (depth_ == kMostDepth) return false;
  const std::size_t size = execution_.size(), bans = outlook_.banned_steps.size();
  ++depth_;
  ++outlook_.pursuits[fact];
  bool has_succeeded = false;
  for (int tries = 0; tries < kMostProviders && !has_succeeded && shortage_ == kNone; ++tries) {
    const auto is_usable = [&] {
      if (!outlook_.of_fact(fact).is_reached()) return false;
      const TimedStepId provider = outlook_.provider_for(fact);
      return provider >= table_.size() || outlook_.is_allowed(provider);
    };
    if (explored_at_ != size || !is_usable()) {
      if (--explorations_left_ < 0) break;
      outlook_.explore_for(fact);
      explored_at_ = size;
      if (!is_usable()) break;
    }
    const TimedStepId provider = outlook_.provider_for(fact);
    if (provider >= table_.size()) {
      const Span<FactId> body = outlook_.body_for(fact);
      has_succeeded = provide({body.begin(), body.end()}, /*protects=*/true) == kNone;
      if (!has_succeeded) undo_to(size);
      break;
    }
    has_succeeded =
        perform({provider, table_.facts[provider].is_envelope ? Move::kOpen : Move::kWhole});
    if (has_succeeded && table_.facts[provider].is_envelope && !execution_.may_hold(fact)) {
      // It is the end that provides it.
      const Span<FactId> awaited = table_.closing_needs[provider];
      has_succeeded = provide({awaited.begin(), awaited.end()}, /*protects=*/true) == kNone &&
                      (execution_.may_hold(fact) || execution_.append({provider, Move::kClose}));
      if (!has_succeeded) undo_to(size);
    }
    outlook_.banned_steps.push_back(provider);
  }
  outlook_.banned_steps.resize(bans);
  --outlook_.pursuits[fact];
  --depth_;
  return has_succeeded;
}

bool Means::close_envelope_for(FactId fact) {
  if (!table_.structure.has_envelopes || fact >= task_.atom_count()) return false;
  const GroundTask& ground = task_.ground;
  for (const TimedStepId step : execution_.open_envelopes()) {
    const Span<FactId> adds = ground.adds[ground.first_effect(task_.steps[step].end)];
    if (std::count(adds.begin(), adds.end(), fact) > 0)
      return execution_.append({step, Move::kClose});
  }
  return false;
}

// A need that cannot be met without undoing an earlier one goes to the front. The last try lets
// needs undo each other.
bool Means::perform(Move move) {
  const std::size_t size = execution_.size();
  std::vector<FactId> needs = needs_in_order(move.step);
  bool may_reopen = true;
  std::size_t kept = size;
  for (int order = 0; order <= kMostOrders && explorations_left_ >= 0; ++order) {
    const FactId failed = provide(needs, /*protects=*/order < kMostOrders);
    if (failed == kNone && setups_.append(move, execution_)) {
      if (move.part == Move::kWhole) close_repeatable_envelopes(size);
      if (!close_envelopes_awaiting(move.step)) break;
      return true;
    }
    const TimedStepId outlasted = failed == kNone ? execution_.outlasted_envelope() : kNone;
    undo_to(kept);
    if (shortage_ != kNone) break;
    if (failed == kNone) {
      // An envelope that is too short for this step as well can make way for a new one.
      if (outlasted == kNone || !std::exchange(may_reopen, false)) break;
      if (!execution_.append({outlasted, Move::kClose})) break;
      kept = execution_.size();
      continue;
    }
    if (failed == needs[0]) break;
    const auto place = std::find(needs.begin(), needs.end(), failed);
    std::rotate(needs.begin(), place, place + 1);
    if (table_.thresholds[failed].variable == kNone) {
      ++precedence(move.step, failed);
    } else if (execution_.may_hold(failed) && !use_best_provider(failed)) {
      break;
    } else {
      kept = execution_.size();
    }
  }
  undo_to(size);
  return false;
}

// What has had to come first before comes first, and then what is lacking, the dearest first. An
// envelope is opened last.
std::vector<FactId> Means::needs_in_order(TimedStepId step) {
  std::vector<std::pair<std::tuple<bool, std::uint32_t, double>, FactId>> ranked;
  for (const Need& need : table_.needs[step]) {
    deadline_.tick(16);
    double effort = -1;
    if (!execution_.may_hold(need.fact)) {
      effort = explored_at_ == execution_.size() ? outlook_.of_fact(need.fact).effort : 0;
    }
    ranked.push_back(
        {{!is_provided_by_envelope(need.fact), precedence(step, need.fact), effort}, need.fact});
  }
  std::sort(ranked.rbegin(), ranked.rend());
  std::vector<FactId> needs;
  for (const auto& [rank, fact] : ranked) needs.push_back(fact);
  return needs;
}

// Returns a need that it could not meet, or kNone. Those that setups can meet are left to them.
FactId Means::provide(const std::vector<FactId>& needs, bool protects) {
  const auto is_at_hand = [&](FactId fact) {
    return execution_.may_hold(fact) || setups_.ready_time(fact, execution_) != Deadline::kNever;
  };
  const std::size_t size = execution_.size();
  std::vector<FactId> protected_needs;
  std::vector<bool> has_held;
  for (const FactId need : needs) has_held.push_back(execution_.may_hold(need));
  FactId failed = kNone;
  for (std::size_t index = 0; index < needs.size() && failed == kNone; ++index) {
    const FactId need = needs[index];
    if (!is_at_hand(need)) {
      const bool is_used_up = has_held[index] || (execution_.size() == size && depth_ > 0);
      if (is_used_up && can_be_refilled(need)) shortage_ = need;
      if (shortage_ != kNone || !achieve(need)) failed = need;
    }
    if (protects && setups_.variable_of(need) == kNone) {
      ++outlook_.protections[need];
      protected_needs.push_back(need);
    }
  }
  for (const FactId need : protected_needs) --outlook_.protections[need];
  for (const FactId need : needs) {
    if (failed != kNone || is_at_hand(need)) continue;
    if (can_be_refilled(need)) shortage_ = need;
    if (protects || shortage_ != kNone || !achieve(need)) failed = need;
  }
  return failed;
}

bool Means::is_provided_by_envelope(FactId fact) const {
  const Span<TimedStepId> providers = table_.providers[fact];
  return !providers.empty() && table_.facts[providers[0]].is_envelope;
}

// One that cannot be opened again, such as a maximum wait, stays open for later steps.
void Means::close_repeatable_envelopes(std::size_t first_move) {
  if (!table_.structure.has_envelopes) return;
  for (std::size_t index = execution_.size(); index-- > first_move;) {
    const Move move = execution_.move(index);
    if (move.part == Move::kOpen && table_.facts[move.step].is_repeatable) {
      execution_.append({move.step, Move::kClose});  // which fails if it is closed already
    }
  }
}

// Such as a maximum wait whose end needs the next step to have begun. False if that came too late.
bool Means::close_envelopes_awaiting(TimedStepId step) {
  if (!table_.structure.has_envelopes) return true;
  for (const TimedStepId envelope : execution_.open_envelopes()) {
    deadline_.tick(2);
    const Span<FactId> needs = table_.closing_needs[envelope], adds = table_.adds[step];
    const auto holds = [&](FactId fact) { return execution_.may_hold(fact); };
    if (std::find_first_of(needs.begin(), needs.end(), adds.begin(), adds.end()) == needs.end())
      continue;
    if (!std::all_of(needs.begin(), needs.end(), holds)) continue;
    if (!execution_.append({envelope, Move::kClose})) return false;
  }
  return true;
}

std::uint32_t& Means::precedence(TimedStepId step, FactId need) {
  const Fact& fact = task_.ground.facts[need];
  const std::uint64_t predicate = fact.symbol == kNone ? 0 : 1 + fact.symbol;
  return precedences_[std::uint64_t{table_.action_of(step)} << 32 | predicate];
}

void Means::undo_to(std::size_t size) {
  if (explored_at_ > size) explored_at_.reset();
  execution_.undo_to(size);
}

}  // namespace sofai::dispatch
