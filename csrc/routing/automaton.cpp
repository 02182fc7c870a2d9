#include "routing/automaton.h"

namespace sofai::routing {
namespace {

// Finds the few steps that may apply in a state. Each is filed under the rarest atom that it needs.
class StepIndex {
 public:
  StepIndex(const TimedTask& task, const Roles& roles, VehicleId vehicle, Deadline& deadline) {
    const std::vector<TimedStepId>& steps = roles.vehicles[vehicle].steps;
    const auto each_needed_atom = [&](TimedStepId step, const auto& visit) {
      deadline.tick(8);
      const OperatorId start = task.steps[step].start;
      const Span<FactId> added = task.ground.adds[task.ground.first_effect(start)];
      for (const Span<FactId> facts : {task.ground.preconditions[start], task.invariants[step]}) {
        for (const FactId fact : facts) {
          if (fact >= task.atom_count() || roles.items[fact].kind != ItemRole::kOfVehicle) continue;
          if (std::find(added.begin(), added.end(), fact) == added.end()) visit(fact);
        }
      }
    };
    FlatMap<std::uint32_t> needers;
    for (const TimedStepId step : steps) {
      each_needed_atom(step, [&](FactId atom) { ++needers[atom]; });
    }
    for (const TimedStepId step : steps) {
      FactId rarest = kNone;
      each_needed_atom(step, [&](FactId atom) {
        if (rarest == kNone || *needers.find(atom) < *needers.find(rarest)) rarest = atom;
      });
      filed_[rarest].push_back(step);
    }
  }

  template <class Visit>
  void each_candidate(Span<FactId> atoms, const Visit& visit) {
    for (const TimedStepId step : filed_[kNone]) visit(step);
    for (const FactId atom : atoms) {
      for (const TimedStepId step : filed_[atom]) visit(step);
    }
  }

 private:
  std::unordered_map<std::uint32_t, std::vector<TimedStepId>> filed_;  // by atom, or kNone
};

Edge::Kind edge_kind(const StepRole& role) {
  if (role.order == kNone) return Edge::kMove;
  return role.is_pickup ? Edge::kPickup : Edge::kVisit;
}

// Timed literals may put a vehicle on duty: they add some of its atoms once, and do no more to it.
// This gives the atoms that then hold, and the time from which steps can use them.
double list_first_atoms(const TimedTask& task, const Roles::Vehicle& vehicle,
                        std::vector<FactId>& atoms) {
  for (const VariableId load : vehicle.loads) {
    if (task.is_timed(task.item_of(load))) throw NotRouting();
  }
  double release = 0;
  for (const FactId atom : vehicle.atoms) {
    const Span<TimedChange> changes = task.timed_changes[atom];
    if (changes.size() > 1 || (changes.size() == 1 && changes[0].value == 0)) throw NotRouting();
    if (!changes.empty()) release = std::max(release, changes[0].time + kSeparation);
    if (!changes.empty() || task.initial_state.has(atom)) atoms.push_back(atom);
  }
  return release;
}

}  // namespace

Automaton::Automaton(const TimedTask& task, const Roles& roles, VehicleId vehicle,
                     StepReader& reader, std::vector<TimedStepId>& steps, Deadline& deadline)
    : edges(deadline) {
  constexpr std::size_t kMostStatesPerAtom = 4;
  const std::vector<FactId>& own_atoms = roles.vehicles[vehicle].atoms;
  StepIndex index(task, roles, vehicle, deadline);
  Interner<FactId> states(deadline);
  std::vector<FactId> atoms, successor;
  const auto add_edge_without_step = [&](const Segment& segment, VehicleState from,
                                         VehicleState to) {
    const Edge::Kind kind = from == to ? Edge::kGoal : Edge::kMove;
    edges.push_back({segment, 0, from, to, kind, kNone, kNone, kNone});
    steps.push_back(kNone);
  };
  const auto enter = [&](VehicleState state) {
    first_edges_.push_back(edges.size());
    reader.enter(vehicle, atoms);
    if (const StepReading* goals = reader.read_goals()) {
      add_edge_without_step(goals->slots[0].segment, state, state);
    }
  };

  // The initial state has no steps. From there the vehicle stays as it is, or waits for its
  // release.
  const FactId nothing = kNone;
  states.insert({&nothing, 1});
  for (const FactId atom : own_atoms) {
    if (task.initial_state.has(atom)) atoms.push_back(atom);
  }
  enter(0);
  Segment wait;
  wait.earliest = list_first_atoms(task, roles.vehicles[vehicle], successor);
  add_edge_without_step(wait, 0, states.insert(successor).first);

  for (VehicleState from = 1; from < states.size(); ++from) {
    if (states.size() > kMostStatesPerAtom * own_atoms.size() + 2) throw NotRouting();
    atoms.assign(states[from].begin(), states[from].end());
    enter(from);
    index.each_candidate(atoms, [&](TimedStepId step) {
      const StepReading* reading = reader.read(step, successor);
      if (!reading) return;
      const StepRole& role = roles.steps[step];
      const VehicleState to = states.insert(successor).first;
      for (const Slot& slot : reading->slots) {
        // Shortest paths do not hold for moves that pay, or whose best time is a choice.
        const bool is_plain = reading->slots.size() == 1 && slot.segment.cost >= 0;
        if (role.order == kNone && !is_plain) throw NotRouting();
        deadline.tick(16);
        edges.push_back({slot.segment, slot.choice, from, to, edge_kind(role), role.order,
                         reading->needs_done, reading->needs_open});
        steps.push_back(step);
      }
    });
  }
  first_edges_.push_back(edges.size());
}

bool Automaton::operator==(const Automaton& other) const {
  static_assert(sizeof(Edge) == sizeof(Segment) + 32, "padding would spoil the comparison");
  if (first_edges_ != other.first_edges_) return false;
  return edges.empty() ||
         std::memcmp(edges.begin(), other.edges.begin(), edges.size() * sizeof(Edge)) == 0;
}

}  // namespace sofai::routing
