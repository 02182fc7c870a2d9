#include "overlap/travel.h"

#include <set>

namespace sofai::overlap {

TravelTimes::TravelTimes(const SnapModel& model, const RelaxedGraph& graph, Deadline& deadline)
    : model_(model), task_(model.task), graph_(graph), deadline_(deadline), adders_(deadline) {
  adders_.group(task_.atom_count(), deadline, [&](auto put) {
    for (const TimedStepId step : task_.steps.ids()) {
      each_effect_of_step(task_, step, [&](EffectId effect) {
        for (const FactId atom : task_.ground.adds[effect]) put(atom, step);
      });
    }
  });
}

double TravelTimes::between(FactId from, FactId to) {
  deadline_.tick(24);
  auto known = distances_.find(to);
  if (known == distances_.end()) known = distances_.emplace(to, distances_to(to)).first;
  const auto distance = known->second.find(from);
  return distance == known->second.end() ? 0 : distance->second;
}

// Of the atoms that the step uses up, it takes one that is known to belong, or else the likeliest.
std::optional<TravelTimes::Passage> TravelTimes::passage_to(
    FactId atom, TimedStepId id, const std::map<FactId, double>& known) const {
  const TimedStep& step = task_.steps[id];
  const Buffer<Fact, FactId>& facts = task_.ground.facts;
  const bool arrives_at_end = !model_.may_make(step.start, {atom, true});
  std::optional<Passage> best;
  int best_rank = -1;
  for (const OperatorId op : {step.start, step.end}) {
    if (op == kNone || (op == step.end && !arrives_at_end)) continue;
    for (const FactId from : task_.ground.deletes[task_.ground.first_effect(op)]) {
      deadline_.tick(24);
      const Span<FactId> needs = task_.ground.preconditions[op];
      if (std::find(needs.begin(), needs.end(), from) == needs.end()) continue;
      const bool is_returned = step.is_durative() && model_.may_make(step.end, {from, true});
      const auto is_like = [&](const auto& other) {
        return facts[other.first].symbol == facts[from].symbol;
      };
      const int rank = 4 * known.count(from) + 2 * !is_returned +
                       std::any_of(known.begin(), known.end(), is_like);
      if (rank <= best_rank) continue;
      best_rank = rank;
      best = {from, id, arrives_at_end && op == step.start};
    }
  }
  return best;
}

// Dijkstra's algorithm, backwards. It is empty unless the atoms that it meets share one token.
std::map<FactId, double> TravelTimes::distances_to(FactId goal) const {
  std::map<FactId, double> distances{{goal, 0}};
  std::set<std::pair<double, FactId>> open{{0, goal}};
  while (!open.empty()) {
    const auto [distance, atom] = open.extract(open.begin()).value();
    if (distance > distances[atom]) continue;
    for (const TimedStepId step : adders_[atom]) {
      const std::optional<Passage> passage = passage_to(atom, step, distances);
      if (!passage) return {};
      const double further = distance + (passage->takes_duration ? graph_.duration(step) : 0);
      const auto [known, is_new] = distances.emplace(passage->from, further);
      if (!is_new && known->second <= further) continue;
      known->second = further;
      open.emplace(further, passage->from);
    }
  }
  if (!share_one_token(distances)) return {};
  return distances;
}

// Each step that adds one of them is known to use up one.
bool TravelTimes::share_one_token(const std::map<FactId, double>& atoms) const {
  std::size_t tokens = 0;
  std::set<TimedStepId> steps;
  for (const auto& [atom, distance] : atoms) {
    if (task_.is_timed(atom)) return false;
    tokens += task_.initial_state.has(atom);
    deadline_.tick(24 * adders_[atom].size());
    for (const TimedStepId step : adders_[atom]) {
      if (!steps.insert(step).second) return false;
    }
  }
  return tokens <= 1;
}

}  // namespace sofai::overlap
