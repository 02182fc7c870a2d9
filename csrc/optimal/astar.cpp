#include "optimal/astar.h"

namespace sofai {
namespace {

bool has_free_numeric_step(const GroundTask& task) {
  if (task.numbers->state_variables.empty()) return false;
  for (const OperatorId op : task.operators()) {
    if (task.least_cost(op) == 0 && !task.is_strips(op)) return true;
  }
  return false;
}

}  // namespace

AStar::AStar(Scratch& scratch, PrunedSpace& space, const AbstractionHeuristic* abstractions,
             std::unique_ptr<Heuristic> slow_heuristic)
    : space_(space),
      deadline_(scratch.deadline),
      abstractions_(abstractions),
      slow_heuristic_(std::move(slow_heuristic)),
      start_cost_(scratch.transitions.final_cost(scratch.initial_state())),
      nodes_(space.new_table()),
      takes_oldest_(has_free_numeric_step(scratch.task)) {
  assert(scratch.task.numbers->is_monotone);
  if (nodes_.size() > 0) push({kStartState, version(), false}, 0, quick_estimate(kStartState));
}

Search::Outcome AStar::step() {
  if (open_.empty()) return kExhausted;
  auto [key, entry] = pop();
  const auto [f, h] = key;
  const double cost = nodes_.node(entry.id).cost;
  if (cost + h < f) return kSearching;  // a cheaper way to it has been found since
  lower_bound_ = std::max(lower_bound_, start_cost_ + f);
  if (!can_win(lower_bound_)) return kExhausted;

  const auto is_put_off = [&, h = h](const Entry& again, double estimate) {
    if (estimate > h) push(again, cost, estimate);
    return estimate > h;
  };
  if (std::exchange(entry.version, version()) != version()) {
    if (is_put_off(entry, quick_estimate(entry.id))) return kSearching;
  }
  space_.visit(nodes_.state(entry.id));
  if (space_.is_goal()) {
    cost_to_beat = start_cost_ + cost;
    found_ = entry.id;
    return kFound;
  }
  if (space_.is_dead_end()) return kSearching;
  if (slow_heuristic_ && !std::exchange(entry.has_slow_estimate, true)) {
    if (is_put_off(entry, slow_heuristic_->evaluate(space_.state(), kNone, kNone)))
      return kSearching;
  }
  expand(entry.id, cost, h);
  return kSearching;
}

// A successor is no nearer to the goal than its parent is, less the step's cost.
void AStar::expand(StateId id, double cost, double estimate) {
  const Span<PrunedSpace::Step> steps = space_.expand(nodes_);
  for (std::uint32_t index = 0; index < steps.size(); ++index) {
    const NodeTable::Node node{cost + steps[index].cost, id, steps[index].op};
    const auto [next, is_new] = nodes_.insert(index, node);
    if (!is_new) {
      if (!is_cheaper(node.cost, nodes_.node(next).cost)) continue;
      nodes_.set_node(next, node);
    }
    const double inherited = estimate - steps[index].cost;
    push({next, version(), false}, node.cost, std::max(quick_estimate(next), inherited));
  }
}

double AStar::quick_estimate(StateId id) const {
  return abstractions_ ? abstractions_->evaluate(space_.values_of(nodes_.state(id))) : 0;
}

void AStar::push(Entry entry, double cost, double estimate) {
  deadline_.tick(16);
  if (estimate == Heuristic::kDeadEnd || !can_win(start_cost_ + cost + estimate)) return;
  open_.try_emplace({cost + estimate, estimate}, deadline_).first->second.entries.push_back(entry);
}

std::pair<AStar::Key, AStar::Entry> AStar::pop() {
  deadline_.tick(24);
  auto& [key, bucket] = *open_.begin();
  Buffer<Entry>& entries = bucket.entries;
  const std::pair popped(key, takes_oldest_ ? entries[bucket.first++] : entries.pop_back());
  if (bucket.first == entries.size()) {
    open_.erase(open_.begin());
  } else {
    __builtin_prefetch(nodes_.state(entries.back().id));
  }
  return popped;
}

void AStar::add_samples(std::uint32_t count, Random& random, SampleStates& samples) const {
  const std::uint32_t size = nodes_.size();
  for (std::uint32_t drawn = 0; drawn < std::min(count, size); ++drawn) {
    const StateId id(std::max(random.below(size), random.below(size)));
    samples.push_back(space_.values_of(nodes_.state(id)));
  }
}

}  // namespace sofai
