#include "search/lifted_search.h"

namespace sofai {

LiftedSearch::LiftedSearch(const Task& task, Deadline& deadline, std::size_t& expansions,
                           EndOf end_of)
    : task_(task),
      deadline_(deadline),
      expansions_(expansions),
      end_of_(std::move(end_of)),
      successors_(task, deadline),
      goal_counter_(task, deadline),
      registry_(deadline),
      ends_(deadline),
      nodes_(deadline),
      steps_(deadline),
      seen_atoms_(deadline),
      open_(deadline),
      applicable_(deadline) {}

std::optional<Plan> LiftedSearch::next_plan() {
  if (nodes_.empty() && reach(task_.initial, kNone, {})) return Plan();
  while (true) {
    while (next_applicable_ == applicable_.size()) {
      if (open_.empty()) return std::nullopt;
      expand(open_.pop().node);
    }
    const std::uint32_t* first = &applicable_[next_applicable_];
    const StepRow step(first, 1 + task_.actions[*first].parameters.size());
    next_applicable_ += step.size();
    step_.truncate(0);
    step_.add(step);
    successors_.apply(step_, 0, successor_);
    if (reach(successor_, expanded_, step)) return plan_to(nodes_.size() - 1);
  }
}

void LiftedSearch::expand(NodeNumber node) {
  ++expansions_;
  expanded_ = node;
  registry_.unpack(nodes_[node].state, state_);
  successors_.enter(state_);
  applicable_.clear();
  next_applicable_ = 0;
  successors_.each_applicable(nullptr, [&](ActionId action, Span<ObjectId> arguments) {
    applicable_.push_back(action);
    applicable_.append(arguments);
  });
}

// True for a goal.
bool LiftedSearch::reach(const State& state, NodeNumber parent, StepRow step) {
  deadline_.tick(32 + state.facts.size());
  const std::optional<StateId> id = register_if_better(state, parent, step);
  if (!id) return false;
  nodes_.push_back({*id, parent});
  steps_.push_back(step);
  goal_counter_.load(state);
  const std::uint32_t goals = goal_counter_.satisfied_goals();
  added_.clear();
  std::set_difference(state.facts.begin(), state.facts.end(), state_.facts.begin(),
                      state_.facts.end(), std::back_inserter(added_));
  bool is_novel = false;
  for (const Atom atom : added_) {
    deadline_.tick(4);
    const std::uint64_t key[] = {atom, goals};
    is_novel |= seen_atoms_.insert({key, std::size(key)}).second;
  }
  open_.push({is_novel, goals, nodes_.size() - 1});
  return goals == task_.goals.size();
}

// Nothing if the state has been reached before, and no later.
std::optional<StateId> LiftedSearch::register_if_better(const State& state, NodeNumber parent,
                                                        StepRow step) {
  const auto [id, is_new] = registry_.insert(state);
  if (!end_of_) return is_new ? std::optional(id) : std::nullopt;
  if (is_new) ends_.push_back(Deadline::kNever);
  Plan steps;
  if (parent != kNone) {
    steps = plan_to(parent);
    steps.add(step);
  }
  const std::optional<double> end = end_of_(steps);
  if (!end || !is_cheaper(*end, ends_[id])) return std::nullopt;
  ends_[id] = *end;
  return id;
}

Plan LiftedSearch::plan_to(NodeNumber node) const {
  std::vector<NodeNumber> backwards;
  for (; nodes_[node].parent != kNone; node = nodes_[node].parent) backwards.push_back(node);
  Plan plan;
  for (auto each = backwards.rbegin(); each != backwards.rend(); ++each) plan.add(steps_[*each]);
  return plan;
}

}  // namespace sofai
