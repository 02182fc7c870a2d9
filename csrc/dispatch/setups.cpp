#include "dispatch/setups.h"

namespace sofai::dispatch {

Setups::Setups(const StepTable& table, Deadline& deadline)
    : table_(table),
      deadline_(deadline),
      is_setup_(deadline),
      variable_of_(deadline, table.task.atom_count(), kNone),
      place_(deadline, table.task.atom_count(), kNone),
      values_(deadline),
      leaving_(deadline),
      entering_(deadline),
      distances_(table.task.atom_count()) {
  for (const TimedStepId step : table.ids()) {
    deadline.tick(8);
    is_setup_.push_back(values_changed_by(step).has_value());
  }
  const auto list = [&](Rows<Arc>& arcs, bool is_leaving) {
    arcs.group(variable_of_.size(), deadline, [&](auto put) {
      for (const TimedStepId step : table.ids()) {
        if (!is_setup_[step]) continue;
        const auto [from, to] = *values_changed_by(step);
        const StepFacts& facts = table.facts[step];
        const double length = facts.typical_duration + std::max(facts.cost, 0.0) + kSeparation;
        put(is_leaving ? from : to, Arc{step, is_leaving ? to : from, length});
      }
    });
  };
  list(leaving_, true);
  list(entering_, false);

  std::vector<FactId> values;
  for (const FactId first : Ids<FactId>(variable_of_.size())) {
    if (leaving_[first].empty() || variable_of_[first] != kNone) continue;
    const auto include = [&](FactId atom) {
      deadline.tick(2);
      if (variable_of_[atom] != kNone) return;
      variable_of_[atom] = values_.size();
      place_[atom] = values.size();
      values.push_back(atom);
    };
    values.clear();
    include(first);
    for (std::size_t next = 0; next < values.size(); ++next) {
      for (const Arc& arc : leaving_[values[next]]) include(arc.other);
      for (const Arc& arc : entering_[values[next]]) include(arc.other);
    }
    values_.push_back(values);
  }
}

// The value that a setup leaves, and the one that it sets. It may hold locks, and add to costs.
std::optional<std::pair<FactId, FactId>> Setups::values_changed_by(TimedStepId step) const {
  const TimedTask& task = table_.task;
  const Span<FactId> adds = table_.adds[step], deletes = table_.deletes[step];
  const StepFacts& facts = table_.facts[step];
  if (adds.size() != 1 || deletes.size() != 1 || facts.is_envelope || !facts.has_fixed_duration)
    return {};
  const FactId from = deletes[0], to = adds[0];
  if (from == to || task.ground.facts[from].symbol != task.ground.facts[to].symbol) return {};
  if (task.is_timed(from) || task.is_timed(to)) return {};
  bool needs_from = false;
  for (const Need& need : table_.needs[step]) {
    needs_from |= need.fact == from;
    const Span<ItemId> items = task.items_read[need.fact];
    const bool is_lock =
        items.size() == 1 && items[0] < task.atom_count() && table_.structure.is_lock[items[0]];
    if (need.fact != from && !is_lock) return {};
  }
  for (const Touch& touch : table_.touches[step]) {
    const bool is_number = touch.item >= task.atom_count();
    if (is_number && (touch.kind != Touch::kIncrease || facts.cost == 0)) return {};
  }
  if (!needs_from) return {};
  return std::pair(from, to);
}

FactId Setups::current_value(std::uint32_t variable, const Execution& execution) const {
  deadline_.tick(values_[variable].size() / 2);
  for (const FactId value : values_[variable]) {
    if (execution.value_of(value) != 0) return value;
  }
  return kNone;
}

// Dijkstra's algorithm, backwards.
const std::vector<float>& Setups::distances_to(FactId target) {
  std::vector<float>& distances = distances_[target];
  if (!distances.empty()) return distances;
  distances.assign(values_[variable_of_[target]].size(), std::numeric_limits<float>::infinity());
  struct Entry {
    bool operator<(const Entry& other) const { return distance > other.distance; }

    float distance;
    FactId atom;
  };
  Heap<Entry> open(deadline_);
  open.push({distances[place_[target]] = 0, target});
  while (!open.empty()) {
    const auto [distance, atom] = open.pop();
    deadline_.tick(8 + entering_[atom].size());
    if (distance > distances[place_[atom]]) continue;
    for (const Arc& arc : entering_[atom]) {
      const float through = distance + arc.length;
      if (through < distances[place_[arc.other]])
        open.push({distances[place_[arc.other]] = through, arc.other});
    }
  }
  return distances;
}

double Setups::ready_time(FactId fact, Execution& execution) {
  const std::uint32_t variable = variable_of(fact);
  const FactId current = variable == kNone ? FactId(kNone) : current_value(variable, execution);
  if (current == kNone) return Deadline::kNever;
  return execution.ready_time({current, /*is_consumed=*/true}) +
         distances_to(fact)[place_[current]];
}

// Of the steps that lead nearer, it takes the one that promises the earliest arrival.
bool Setups::set_up(FactId fact, Execution& execution) {
  const std::vector<float>& distances = distances_to(fact);
  for (FactId current = current_value(variable_of(fact), execution); current != fact;) {
    if (current == kNone) return false;
    deadline_.tick(2 * leaving_[current].size());
    const float distance = distances[place_[current]];
    const Arc* best = nullptr;
    double best_arrival = Deadline::kNever;
    for (const Arc& arc : leaving_[current]) {
      const float rest = distances[place_[arc.other]];
      if (rest >= distance || arc.length + rest >= best_arrival) continue;
      const double start = execution.next_window(arc.step, execution.earliest_start(arc.step));
      if (start + arc.length + rest >= best_arrival) continue;
      best_arrival = start + arc.length + rest;
      best = &arc;
    }
    if (!best || !execution.append({best->step})) return false;
    current = best->other;
  }
  return true;
}

bool Setups::append(const Move& move, Execution& execution) {
  const std::size_t size = execution.size();
  bool is_ready = true;
  if (move.part != Move::kClose) {
    for (const Need& need : table_.needs[move.step]) {
      if (!is_ready || variable_of(need.fact) == kNone || execution.value_of(need.fact) != 0)
        continue;
      is_ready = set_up(need.fact, execution);
    }
  }
  if (is_ready && execution.append(move)) return true;
  execution.undo_to(size);
  return false;
}

}  // namespace sofai::dispatch
