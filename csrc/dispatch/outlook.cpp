#include "dispatch/outlook.h"

namespace sofai::dispatch {

Outlook::Outlook(const StepTable& table, const Orders& orders, Setups& setups, Execution& execution,
                 Deadline& deadline)
    : protections(deadline, table.task.ground.facts.size(), 0),
      pursuits(deadline, table.task.ground.facts.size(), 0),
      table_(table),
      task_(table.task),
      orders_(orders),
      setups_(setups),
      execution_(execution),
      deadline_(deadline),
      least_durations_(deadline),
      common_needs_(deadline),
      nodes_(task_.ground.facts.size()),
      readiness_(nodes_.size()),
      progress_(table.size() + task_.ground.heads.size()),
      queue_(deadline) {
  std::vector<FactId> common;
  for (const FactId fact : task_.ground.facts.ids()) {
    const Span<TimedStepId> providers = table.providers[fact];
    double least = providers.empty() ? 0 : Deadline::kNever;
    common.clear();
    if (!providers.empty()) {
      for (const Need& need : table.needs[providers[0]]) common.push_back(need.fact);
    }
    for (const TimedStepId step : providers) {
      deadline.tick(2 + 2 * common.size());
      const Span<Need> needs = table.needs[step];
      const auto is_not_needed = [&](FactId other) {
        return std::none_of(needs.begin(), needs.end(),
                            [&](const Need& need) { return need.fact == other; });
      };
      common.erase(std::remove_if(common.begin(), common.end(), is_not_needed), common.end());
      least =
          std::min(least, table.facts[step].is_envelope ? 0 : table.facts[step].typical_duration);
    }
    least_durations_.push_back(least);
    common_needs_.push_back(common);
  }
}

// Detours come into it only if the direct ways are blocked.
void Outlook::explore_for(FactId fact) {
  for (const bool skips_detours : {true, false}) {
    begin(skips_detours);
    include_fact(fact);
    include_providers();
    propagate(fact);
    if (!has_skipped_ || of_fact(fact).is_reached()) return;
  }
}

void Outlook::explore_for(Span<TimedStepId> steps) {
  const auto is_reached = [&](TimedStepId step) { return of_step(step).is_reached(); };
  // One that only misses its window is not.
  const auto is_blocked = [&](TimedStepId step) { return progress_[step].missing != 0; };
  for (const bool skips_detours : {true, false}) {
    begin(skips_detours);
    for (const TimedStepId step : steps) include_way(step, /*is_asked_for=*/true);
    include_providers();
    propagate(kNone);
    if (!has_skipped_ || std::any_of(steps.begin(), steps.end(), is_reached)) return;
    if (std::none_of(steps.begin(), steps.end(), is_blocked)) return;
  }
}

Outlook::Estimate Outlook::of_fact(FactId fact) const {
  return nodes_[fact].stamp == stamp_ ? nodes_[fact].estimate : Estimate();
}

Outlook::Estimate Outlook::of_step(TimedStepId step) const {
  const Progress& progress = progress_[step];
  return progress.stamp == stamp_ && progress.missing == 0 ? progress.estimate : Estimate();
}

Span<FactId> Outlook::body_for(FactId fact) const {
  assert(nodes_[fact].supporter >= table_.size());
  return task_.ground.bodies[nodes_[fact].supporter - table_.size()];
}

bool Outlook::is_allowed(TimedStepId step) const {
  if (orders_.is_key(step) && !allows_keys) return false;
  for (const FactId atom : table_.deletes[step]) {
    if (protections[atom] > 0) return false;
  }
  for (const FactId atom : table_.adds[step]) {
    const FactId negation = task_.ground.facts[atom].negation;
    if (negation != kNone && protections[negation] > 0) return false;
  }
  for (const ItemId item : banned_items) {
    for (const Touch& touch : table_.touches[step]) {
      if (touch.item == item) return false;
    }
  }
  return std::find(banned_steps.begin(), banned_steps.end(), step) == banned_steps.end();
}

void Outlook::begin(bool skips_detours) {
  skips_detours_ = skips_detours;
  has_skipped_ = false;
  deadline_.tick(32);
  ++stamp_;
  links_.clear();
  lacking_.clear();
  ready_.clear();
  queue_.clear();
}

void Outlook::include_fact(FactId fact) {
  if (nodes_[fact].stamp == stamp_) return;
  nodes_[fact] = {stamp_, {}};
  lacking_.push_back(fact);
}

// False if the way is of no use.
bool Outlook::include_way(Way way, bool is_asked_for) {
  Progress& progress = progress_[way];
  if (progress.stamp == stamp_) return progress.missing != kNone;
  progress = {stamp_, kNone, {0, 0}};
  const bool is_step = way < table_.size();
  deadline_.tick(4);
  if (is_step && !is_asked_for && !is_allowed(TimedStepId(way))) return false;

  lacks_.clear();
  const auto look_at = [&](const Need& need) {
    deadline_.tick(2);
    if (const double ready = ready_time(need); ready != Deadline::kNever) {
      progress.estimate.time = std::max(progress.estimate.time, ready);
      return true;
    }
    lacks_.push_back(need.fact);
    if (pursuits[need.fact] > 0 || (orders_.is_stage(need.fact) && !allows_keys)) return false;
    return !table_.providers[need.fact].empty() || !task_.axioms[need.fact].empty();
  };
  if (is_step) {
    if (!std::all_of(table_.needs[way].begin(), table_.needs[way].end(), look_at)) return false;
  } else {
    for (const FactId fact : task_.ground.bodies[way - table_.size()]) {
      if (!look_at({fact, /*is_consumed=*/false})) return false;
    }
  }
  progress.missing = lacks_.size();
  if (lacks_.empty()) ready_.push_back(way);
  for (const FactId fact : lacks_) {
    include_fact(fact);
    link(nodes_[fact].waiting, way);
  }
  return true;
}

// Infinite for a fact that is lacking. One that setups can bring about is not.
double Outlook::ready_time(const Need& need) {
  Readiness& known = readiness_[need.fact];
  if (known.stamp == stamp_) return known.times[need.is_consumed];
  deadline_.tick(8);
  known.stamp = stamp_;
  const double luck = (scramble(taste.seed, need.fact) >> 11) * 0x1p-53;
  const double noise = taste.noise * table_.typical_duration * luck;
  if (execution_.may_hold(need.fact)) {
    for (const bool is_consumed : {false, true}) {
      known.times[is_consumed] = execution_.ready_time({need.fact, is_consumed}) + noise;
    }
  } else {
    known.times[0] = known.times[1] = setups_.ready_time(need.fact, execution_) + noise;
  }
  return known.times[need.is_consumed];
}

void Outlook::include_providers() {
  for (std::size_t next = 0; next < lacking_.size(); ++next) include_providers_of(lacking_[next]);
}

void Outlook::include_providers_of(FactId fact) {
  const auto include = [&](Way way) {
    if (include_way(way, /*is_asked_for=*/false)) link(progress_[way].provides, fact);
  };
  const Span<TimedStepId> providers = table_.providers[fact];
  double shortest_direct = Deadline::kNever;
  detours_.clear();
  for (const TimedStepId step : providers) {
    bool is_direct = false;
    detours_.push_back(least_detour(step, fact, is_direct));
    const double duration = table_.facts[step].typical_duration;
    if (is_direct && duration < shortest_direct && is_allowed(step)) shortest_direct = duration;
  }
  // Where there are very many ways, as on a table of distances, detours are seldom shorter.
  constexpr std::size_t kManyWays = 16;
  if (providers.size() > kManyWays && shortest_direct != Deadline::kNever && !taste.seeks_shortcuts)
    shortest_direct = 0;
  for (std::size_t index = 0; index < providers.size(); ++index) {
    const double detour = detours_[index];
    if (detour == Deadline::kNever) continue;
    const double length = detour + table_.facts[providers[index]].typical_duration;
    if (skips_detours_ && detour > 0 && length >= shortest_direct) {
      has_skipped_ = true;
    } else {
      include(providers[index]);
    }
  }
  for (const std::uint32_t axiom : task_.axioms[fact]) include(table_.size() + axiom);
}

// A provider is direct if it lacks nothing, or if it takes the fact's variable straight from the
// value that it has now. Any other comes after at least this long a detour, which is infinite if
// the detour needs the fact itself.
double Outlook::least_detour(TimedStepId step, FactId fact, bool& is_direct) {
  double detour = 0;
  bool lacks_nothing = true, has_source = false;
  for (const Need& need : table_.needs[step]) {
    deadline_.tick();
    if (ready_time(need) != Deadline::kNever) {
      has_source |= need.is_consumed && is_source(need.fact, fact);
      continue;
    }
    const Span<FactId> common = common_needs_[need.fact];
    const bool needs_the_fact = std::find(common.begin(), common.end(), fact) != common.end();
    if (needs_the_fact && ready_time({fact, false}) == Deadline::kNever) return Deadline::kNever;
    lacks_nothing = false;
    detour = std::max(detour, least_durations_[need.fact]);
  }
  is_direct = lacks_nothing || has_source;
  return is_direct ? 0 : detour;
}

// Whether a step that trades one atom for the other moves something, such as a robot. With atoms of
// one argument it may as well vacate one place and fill another.
bool Outlook::is_source(FactId from, FactId to) const {
  const Fact& fact = task_.ground.facts[to];
  if (fact.kind != Fact::kFluent || task_.ground.facts[from].symbol != fact.symbol) return false;
  return task_.lifted.symbols[fact.symbol].positions.size() > 1;
}

// Dijkstra's algorithm, until it comes to `last`.
void Outlook::propagate(FactId last) {
  for (const Way way : ready_) fire(way);
  while (!queue_.empty()) {
    const Entry entry = queue_.pop();
    if (entry.fact == last) return;
    deadline_.tick(12);
    Node& node = nodes_[entry.fact];
    for (auto at = std::exchange(node.waiting, kNone); at != kNone; at = links_[at].next) {
      deadline_.tick(2);
      Progress& progress = progress_[links_[at].value];
      progress.estimate.time = std::max(progress.estimate.time, node.estimate.time);
      progress.estimate.effort += node.estimate.effort;
      if (--progress.missing == 0) fire(links_[at].value);
    }
  }
}

void Outlook::fire(Way way) {
  deadline_.tick(4);
  Estimate& estimate = progress_[way].estimate;
  double duration = 0, effort = 0;
  if (way < table_.size()) {
    const StepFacts& facts = table_.facts[way];
    estimate.time =
        execution_.wait_for_room(TimedStepId(way), estimate.time, facts.typical_duration);
    if (!table_.timed_needs[way].empty())
      estimate.time = execution_.next_window(TimedStepId(way), estimate.time);
    duration = (facts.is_envelope ? 0 : execution_.duration_of(TimedStepId(way))) + kSeparation;
    effort = taste.effort_weight * duration + taste.cost_weight * std::max(facts.cost, 0.0);
    estimate.time += duration;
    estimate.effort += effort;
  }
  for (std::uint32_t at = progress_[way].provides; at != kNone; at = links_[at].next) {
    const FactId fact(links_[at].value);
    Estimate own = estimate;
    if (way < table_.size() && table_.thresholds[fact].variable != kNone) {
      const double further = repetitions(TimedStepId(way), fact) - 1;
      own = {own.time + further * duration, own.effort + further * effort};
    }
    if (!(own.rank() < nodes_[fact].estimate.rank())) continue;
    deadline_.tick(6);
    nodes_[fact].estimate = own;
    nodes_[fact].supporter = way;
    queue_.push({own.rank(), fact});
  }
}

// How often a step must be taken for a number to reach a threshold. Infinite if it never would.
double Outlook::repetitions(TimedStepId step, FactId fact) const {
  deadline_.tick(8);
  const auto [variable, weight, constant] = table_.thresholds[fact];
  const double now = execution_.value_of(task_.item_of(variable)), wanted = -constant / weight;
  const double after = table_.value_after(step, variable, now, wanted);
  if (std::isnan(after) || weight * (after - wanted) >= 0) return 1;
  const bool goes_on = weight * (table_.value_after(step, variable, after, wanted) - after) > 0;
  if (!goes_on) return Deadline::kNever;
  return std::ceil((wanted - now) / (after - now) - kTimeResolution);
}

void Outlook::link(std::uint32_t& first, std::uint32_t value) {
  links_.push_back({value, first});
  first = links_.size() - 1;
}

}  // namespace sofai::dispatch
