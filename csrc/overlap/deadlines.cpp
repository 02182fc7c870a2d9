#include "overlap/deadlines.h"

#include "overlap/travel.h"

namespace sofai::overlap {
namespace {

// Each round adds one more trip to a chain of steps.
constexpr int kMostRounds = 16;
// An atom with more adders is itself a place or a lock, and nothing that is carried.
constexpr std::size_t kMostAdders = 256;

double closing_time(const SnapModel& model, FactId window) {
  const AtomLiteral literal = *model.literal(window);
  double closes = 0;
  bool is_open = model.task.holds(window, model.task.initial_state);
  for (const TimedChange& change : model.task.timed_changes[literal.atom]) {
    if (std::exchange(is_open, (change.value != 0) == literal.truth)) closes = change.time;
  }
  return closes;
}

// The last timed literal on its atom makes it false, and no step makes it true.
bool is_lost_for_good(const SnapModel& model, FactId goal) {
  const std::optional<AtomLiteral> literal = model.literal(goal);
  if (!literal || (model.ways_of_steps[literal->atom] & literal->makers())) return false;
  const Span<TimedChange> changes = model.task.timed_changes[literal->atom];
  return !changes.empty() && (changes[changes.size() - 1].value != 0) != literal->truth;
}

class EarliestTimes {
 public:
  EarliestTimes(const SnapModel& model, RelaxedGraph::Scope scope, Deadline& deadline)
      : model_(model),
        task_(model.task),
        deadline_(deadline),
        empty_plan_(model, deadline),
        graph_(model, scope, deadline),
        travel_(model, graph_, deadline),
        trips_(task_.steps.size()) {
    graph_.floors.resize(task_.steps.size());
  }

  // False if the goal is out of reach.
  bool settle() {
    for (int round = 0;; ++round) {
      const bool is_reached = graph_.explore(empty_plan_, RelaxedGraph::Goal::kEarliestTimes);
      if (round == kMostRounds || !raise_floors()) return is_reached;
    }
  }

  Earliest times() const {
    Earliest earliest;
    for (const TimedStepId step : task_.steps.ids()) {
      const std::uint32_t rule = graph_.start_rule(step);
      earliest.starts.push_back(rule == kNone ? Deadline::kNever : graph_.time_of_rule(rule));
    }
    earliest.goal = graph_.time_of_goal();
    return earliest;
  }

  std::optional<MissedDeadline> explain() const {
    for (const FactId goal : task_.ground.goal) {
      if (graph_.is_reached(goal)) continue;
      const std::optional<RelaxedGraph::Miss> miss = nearest_miss(goal);
      if (!miss) continue;
      return MissedDeadline{goal, chain_to(*miss), miss->need.fact,
                            closing_time(model_, miss->need.fact), miss->need.length};
    }
    return std::nullopt;
  }

 private:
  // A step has seen `from` at the time of `rule`, and the token must then get to `to`.
  struct Trip {
    double arrival = 0;
    std::uint32_t rule = kNone;
    FactId from = kNone, to = kNone;
    double length = 0;
  };

  // The atoms that hold as the step starts.
  template <class Visit>
  void each_atom_at_start(TimedStepId step, const Visit& visit) const {
    for (const std::uint32_t node : graph_.needs[graph_.start_rule(step)]) {
      if (node < task_.atom_count()) visit(FactId(node));
    }
  }

  bool raise_floors() {
    bool has_raised = false;
    for (const TimedStepId step : task_.steps.ids()) {
      deadline_.tick(8);
      each_atom_at_start(step, [&](FactId load) {
        if (task_.initial_state.has(load) || task_.is_timed(load)) return;
        if (travel_.adders(load).size() > kMostAdders) return;
        each_atom_at_start(step, [&](FactId place) {
          if (place == load) return;
          const Trip trip = earliest_trip(load, place);
          if (trip.rule == kNone || !is_cheaper(graph_.floors[step], trip.arrival)) return;
          graph_.floors[step] = trip.arrival;
          trips_[step] = trip;
          has_raised = true;
        });
      });
    }
    return has_raised;
  }

  // Some step must have added `load`. It has no rule if one of those is not tied to another place.
  Trip earliest_trip(FactId load, FactId place) {
    Trip best{Deadline::kNever};
    for (const TimedStepId adder : travel_.adders(load)) {
      const bool adds_at_start = model_.may_make(task_.steps[adder].start, {load, true});
      const std::uint32_t start = graph_.start_rule(adder);
      if (graph_.time_of_rule(adds_at_start ? start : start + 1) == Deadline::kNever) continue;
      Trip own;
      const auto consider = [&](FactId from, std::uint32_t rule) {
        const double length = from < task_.atom_count() ? travel_.between(from, place) : 0;
        const double arrival = graph_.time_of_rule(rule) + length;
        if (length > 0 && arrival > own.arrival) own = {arrival, rule, from, place, length};
      };
      each_atom_at_start(adder, [&](FactId from) { consider(from, start); });
      if (!adds_at_start) {
        const OperatorId end = task_.steps[adder].end;
        for (const FactId from : task_.ground.preconditions[end]) consider(from, start + 1);
        for (const FactId from : task_.ground.adds[task_.ground.first_effect(end)])
          consider(from, start + 1);
        if (graph_.takes_time(adder)) {
          for (const FactId from : task_.invariants[adder]) consider(from, start + 1);
        }
      }
      if (own.rule == kNone) return {};
      if (own.arrival < best.arrival) best = own;
    }
    return best;
  }

  // Breadth-first, back from the goal through what is out of reach. Among the misses that are
  // equally near, it takes the earliest.
  std::optional<RelaxedGraph::Miss> nearest_miss(FactId goal) const {
    Buffer<bool> is_lacking(deadline_, graph_.node_count(), false);
    is_lacking[goal] = true;
    const auto would_help = [&](std::uint32_t id) {
      const RelaxedGraph::Rule& rule = graph_.rules[id];
      const Span<std::uint32_t> nodes = graph_.gives[id];
      deadline_.tick(2 + nodes.size());
      return (rule.kind == RelaxedGraph::Rule::kStart &&
              is_lacking[graph_.due_node(rule.step())]) ||
             std::any_of(nodes.begin(), nodes.end(),
                         [&](std::uint32_t node) { return is_lacking[node]; });
    };
    for (std::vector<std::uint32_t> more{goal}; !more.empty();) {
      for (const std::uint32_t node : std::exchange(more, {})) is_lacking[node] = true;
      std::optional<RelaxedGraph::Miss> nearest;
      for (const RelaxedGraph::Miss& miss : graph_.misses()) {
        if (would_help(miss.rule) && (!nearest || miss.time < nearest->time)) nearest = miss;
      }
      if (nearest) return nearest;
      for (std::uint32_t rule = 0; rule < graph_.rules.size(); ++rule) {
        if (!would_help(rule)) continue;
        for (const std::uint32_t node : graph_.needs[rule]) {
          if (!graph_.is_reached(node) && !is_lacking[node]) more.push_back(node);
        }
      }
    }
    return std::nullopt;
  }

  // Follows the latest need of each rule back to time 0 or to a timed literal.
  std::vector<Delay> chain_to(const RelaxedGraph::Miss& miss) const {
    std::vector<Delay> chain;
    std::uint32_t id = miss.rule;
    for (double time = miss.time; id != kNone && chain.size() <= 2 * graph_.rules.size();) {
      deadline_.tick(16);
      const RelaxedGraph::Rule& rule = graph_.rules[id];
      if (rule.is_of_step() && (chain.empty() || chain.back().step != rule.step())) {
        chain.push_back({rule.is_at_end() ? Delay::kEnd : Delay::kStart, time, rule.step()});
      }
      std::uint32_t latest = kNone;
      for (const std::uint32_t node : graph_.needs[id]) {
        if (latest == kNone || graph_.time_of(node) > graph_.time_of(latest)) latest = node;
      }
      const double ready = latest == kNone ? 0 : graph_.time_of(latest);
      if (rule.is_of_step() && graph_.floors[rule.step()] > ready) {
        const Trip& trip = trips_[rule.step()];
        chain.push_back({Delay::kTravel, trip.length, kNone, trip.from, trip.to});
        id = trip.rule;
      } else {
        id = latest == kNone ? kNone : graph_.supporter(latest);
      }
      if (id == kNone || (time = graph_.time_of_rule(id)) == Deadline::kNever) break;
      if (graph_.rules[id].kind != RelaxedGraph::Rule::kTimedLiteral) continue;
      if (graph_.is_fact(latest))
        chain.push_back({Delay::kTimedLiteral, time, kNone, FactId(latest)});
      break;
    }
    std::reverse(chain.begin(), chain.end());
    return chain;
  }

  const SnapModel& model_;
  const TimedTask& task_;
  Deadline& deadline_;
  const SnapPlan empty_plan_;
  RelaxedGraph graph_;
  TravelTimes travel_;
  std::vector<Trip> trips_;  // by step: what gave it its floor
};

}  // namespace

std::optional<MissedDeadline> find_missed_deadline(const SnapModel& model, Deadline& deadline) {
  if (model.timed_items.empty() || !model.task.has_all_steps) return std::nullopt;
  for (const FactId goal : model.task.ground.goal) {
    if (is_lost_for_good(model, goal))
      return MissedDeadline{goal, {}, goal, closing_time(model, goal), 0};
  }
  if (EarliestTimes(model, RelaxedGraph::Scope::kTolerated, deadline).settle()) return std::nullopt;
  EarliestTimes nominal(model, RelaxedGraph::Scope::kNominal, deadline);
  nominal.settle();
  return nominal.explain();
}

Earliest earliest_times(const SnapModel& model, Deadline& deadline) {
  EarliestTimes nominal(model, RelaxedGraph::Scope::kNominal, deadline);
  nominal.settle();
  return nominal.times();
}

std::optional<TimedStepId> find_needed_unusable_step(const SnapModel& model, Deadline& deadline) {
  const auto is_unusable = [](const StepTraits& traits) { return traits.is_unusable; };
  if (std::none_of(model.traits.begin(), model.traits.end(), is_unusable)) return std::nullopt;
  constexpr RelaxedGraph::Goal kGoal = RelaxedGraph::Goal::kEarliestGoal;
  const SnapPlan empty_plan(model, deadline);
  RelaxedGraph without(model, RelaxedGraph::Scope::kPlanned, deadline);
  RelaxedGraph with(model, RelaxedGraph::Scope::kNominal, deadline);
  if (without.explore(empty_plan, kGoal) || !with.explore(empty_plan, kGoal)) return std::nullopt;
  std::vector<std::uint32_t> lacking(model.task.ground.goal.begin(), model.task.ground.goal.end());
  Buffer<bool> is_seen(deadline, with.node_count(), false);
  while (!lacking.empty()) {
    deadline.tick(16);
    const std::uint32_t node = lacking.back();
    lacking.pop_back();
    const std::uint32_t id = with.supporter(node);
    if (without.is_reached(node) || id == kNone || std::exchange(is_seen[node], true)) continue;
    const RelaxedGraph::Rule& rule = with.rules[id];
    if (rule.is_of_step() && is_unusable(model.traits[rule.step()])) return rule.step();
    lacking.insert(lacking.end(), with.needs[id].begin(), with.needs[id].end());
  }
  return std::nullopt;
}

}  // namespace sofai::overlap
