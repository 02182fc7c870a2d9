#include "labels/state_space.h"

#include <map>

namespace sofai {
namespace {

// One of 64 bits, chosen by the top 6 bits of the atom's hash.
std::uint64_t signature_bit(Atom atom) { return std::uint64_t{1} << (atom * kGoldenRatio >> 58); }

}  // namespace

StateSpace::StateSpace(const Task& task, const Deadline& deadline,
                       std::shared_ptr<MemoryBudget> memory, std::size_t most_steps)
    : task_(task),
      memory_(std::move(memory)),
      deadline_(deadline),
      registry_(deadline_),
      signatures_(deadline_),
      step_costs_(deadline_),
      predecessors_(deadline_),
      costs_(deadline_) {
  const MemoryScope scope(*memory_);
  Successors successors(task, deadline_);
  Rows<Arc, StateId> forward(deadline_);
  std::vector<Arc> arcs;
  State state, next;
  registry_.insert(task.initial);
  for (std::uint32_t expanded = 0; expanded < size(); ++expanded) {
    const StateId id(expanded);
    unpack(id, state);
    signatures_.push_back(0);
    for (const Atom fact : state.facts) signatures_[id] |= signature_bit(fact);
    successors.enter(state);
    const Plan& actions = successors.applicable();
    steps_ += actions.size();
    if (steps_ > most_steps) throw std::bad_alloc();
    arcs.clear();
    for (std::size_t index = 0; index < actions.size(); ++index) {
      const double cost = effort(successors.apply(actions, index, next));
      if (next == state) continue;
      arcs.push_back({registry_.insert(next).first, step_costs_.insert({&cost, 1}).first});
    }
    forward.push_back(arcs);
  }
  predecessors_.group(size(), deadline_, [&](auto put) {
    for (const StateId id : signatures_.ids()) {
      for (const Arc arc : forward[id]) put(arc.state, Arc{id, arc.cost});
    }
  });
}

bool StateSpace::covers(const Task& other) {
  const auto same_atoms = [](const Symbol& a, const Symbol& b) {
    const auto same = [](auto& x, auto& y) { return x.low == y.low && x.mask == y.mask; };
    return a.base == b.base && std::equal(a.positions.begin(), a.positions.end(),
                                          b.positions.begin(), b.positions.end(), same);
  };
  const auto same_objects = [](const Type& a, const Type& b) { return a.objects == b.objects; };
  return other.domain_digest == task_.domain_digest &&
         other.object_names.all() == task_.object_names.all() &&
         other.total_cost == task_.total_cost && other.static_facts == task_.static_facts &&
         other.static_values == task_.static_values &&
         std::equal(other.types.begin(), other.types.end(), task_.types.begin(), task_.types.end(),
                    same_objects) &&
         std::equal(other.symbols.begin(), other.symbols.end(), task_.symbols.begin(),
                    task_.symbols.end(), same_atoms) &&
         registry_.find(other.initial) != kNone;
}

// Dijkstra's algorithm, backwards from all goal states.
void StateSpace::compute_costs(const Task& other, const Deadline& deadline) {
  deadline_ = deadline;
  const MemoryScope scope(*memory_);
  costs_.assign(size(), Deadline::kNever);
  std::uint64_t needed = 0;
  for (const Condition& goal : other.goals) {
    if (is_joinable(goal) && goal.atom.source == Source::kFluent)
      needed |= signature_bit(goal.atom.base);
  }
  Successors successors(other, deadline_);
  std::map<double, std::vector<StateId>> queue;
  State state;
  for (const StateId id : signatures_.ids()) {
    if ((signatures_[id] & needed) != needed) continue;
    unpack(id, state);
    successors.enter(state);
    if (!successors.is_goal()) continue;
    costs_[id] = 0;
    queue[0].push_back(id);
  }
  while (!queue.empty()) {
    const auto layer = queue.extract(queue.begin());
    for (const StateId id : layer.mapped()) {
      if (costs_[id] < layer.key()) continue;
      deadline_.tick(1 + predecessors_[id].size());
      for (const Arc arc : predecessors_[id]) {
        const double cost = layer.key() + step_costs_[arc.cost][0];
        if (cost >= costs_[arc.state]) continue;
        costs_[arc.state] = cost;
        queue[cost].push_back(arc.state);
      }
    }
  }
}

}  // namespace sofai
