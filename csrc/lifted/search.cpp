#include "lifted/search.h"

#include <numeric>

namespace sofai::lifted {
namespace {

// An action can have millions of applicable steps. A state first gets this many of each as moves,
// and so many times more whenever the turn comes to those that were left out.
constexpr std::uint64_t kFirstBreadth = 1024, kGrowthOfBreadth = 4;
// It is on course until its work is this many times that at its shortest relaxed plan. With states
// that take the second number of ticks, about 10 ms, it is too slow to be so at all.
constexpr double kWorkOnCourse = 1.5, kWorkOfADearState = 3e6;
constexpr std::uint64_t kLastKey = ~std::uint64_t{0};

int count_among(const std::vector<Atom>& sorted, const std::vector<Atom>& atoms) {
  const auto is_among = [&](Atom atom) {
    return std::binary_search(sorted.begin(), sorted.end(), atom);
  };
  return std::count_if(atoms.begin(), atoms.end(), is_among);
}

}  // namespace

Search::Search(const Task& task, Settings settings, Progress progress, Deadline& deadline)
    : task_(task),
      settings_(std::move(settings)),
      progress_(std::move(progress)),
      deadline_(deadline),
      cursor_(task, deadline),
      open_goals_(cursor_),
      novelty_(deadline),
      all_goals_(task.goals.size()),
      registry_(deadline),
      ends_(deadline),
      nodes_(deadline),
      frontier_(task, deadline) {
  for (const Action& action : task.actions) {
    Query query = Query::of(action);
    // Steps with the same effects can still differ in when they can be scheduled.
    if (!settings_.end_of) query.witnesses = witnesses_of(action);
    joins_.push_back(cursor_.matcher.join_for(query));
  }
  std::iota(all_goals_.begin(), all_goals_.end(), 0);
  if (!settings_.uses_relaxed_plans) return;
  exploration_.emplace(task, deadline);
  relaxed_plan_.emplace(*exploration_, deadline);
  lookahead_.emplace(cursor_, deadline);
}

std::optional<Plan> Search::next_plan() {
  if (registry_.size() == 0 && visit(kNone, {})) return Plan();
  while (const std::optional<MoveNumber> move = frontier_.pop()) {
    if (take(*move)) return plan_through(*move);
  }
  return std::nullopt;
}

// True if it leads to a goal.
bool Search::take(MoveNumber move) {
  enter(frontier_.parent_of(move));
  const Plan steps = frontier_.steps_of(move);
  if (steps.size() == 0) {
    widen(frontier_.parent_of(move));
    return false;
  }
  cursor_.take(steps);
  return visit(move, steps.arguments(steps.size() - 1));
}

// For the cursor's state, which `move` has led to. True for a goal.
bool Search::visit(MoveNumber move, Span<ObjectId> focus) {
  deadline_.tick(32 + 2 * cursor_.difference().facts.size());
  const std::optional<StateId> state = register_if_better(move);
  if (!state) return false;
  Node node{*state, move, open_goals_.count()};
  progress_.fewest_open_goals = std::min(progress_.fewest_open_goals, node.open_goals);
  if (!evaluate(node)) return false;
  note_progress(node.estimate);

  ++progress_.expansions;
  const NodeNumber number = nodes_.size();
  nodes_.push_back(node);
  novelty_.set_parent(cursor_.difference());
  add_jumps(number, focus);
  if (relaxed_plan_) add_steps_of_relaxed_plan(number);
  widen(number);
  return node.open_goals == 0;
}

// Nothing if the state has been reached before, and no later.
std::optional<StateId> Search::register_if_better(MoveNumber move) {
  const auto [id, is_new] = registry_.insert(cursor_.difference());
  if (!settings_.end_of) return is_new ? std::optional(id) : std::nullopt;
  if (is_new) ends_.push_back(Deadline::kNever);
  const std::optional<double> end = settings_.end_of(plan_through(move));
  if (!end || !is_cheaper(*end, ends_[id])) return std::nullopt;
  ends_[id] = *end;
  return id;
}

// False for a dead end.
bool Search::evaluate(Node& node) {
  node.estimate = node.open_goals;
  if (!exploration_) return true;
  const std::vector<Atom>& flipped = cursor_.difference().facts;
  const auto outcome =
      exploration_->explore(flipped, all_goals_, all_goals_.size(), Deadline::kNever);
  if (outcome != datalog::Exploration::kReached) return false;
  relaxed_plan_->find(all_goals_);
  if (nodes_.empty()) relevant_atoms_ = relaxed_plan_->needed_atoms;
  node.estimate = relaxed_plan_->steps.size();
  node.relevant = count_among(relevant_atoms_, flipped);
  return true;
}

void Search::note_progress(std::uint32_t estimate) {
  if (estimate < best_estimate_) {
    best_estimate_ = estimate;
    work_at_best_ = deadline_.ticks();
    frontier_.reward_progress();
  }
  if (!relaxed_plan_) return;
  const double work = deadline_.ticks();
  progress_.on_course(work < kWorkOnCourse * work_at_best_ &&
                      work < kWorkOfADearState * nodes_.size());
}

void Search::add_jumps(NodeNumber number, Span<ObjectId> focus) {
  std::vector<Plan> jumps;
  if (settings_.guide) jumps = settings_.guide(cursor_.whole_state(), focus);
  if (lookahead_) {
    jumps.push_back(lookahead_->follow(*relaxed_plan_));
    enter(number);
  }
  for (const Plan& jump : jumps) {
    if (jump.size() == 0) continue;
    frontier_.push(Frontier::kJumps, nodes_[number].estimate, frontier_.add(number, jump));
  }
}

// They may lie beyond the node's breadth.
void Search::add_steps_of_relaxed_plan(NodeNumber number) {
  const Plan& steps = relaxed_plan_->steps;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    const Action& action = steps.bind(task_, step, binding_);
    if (!cursor_.matcher.holds(action.precondition, binding_)) continue;
    add_step(number, steps.action(step), /*is_preferred=*/true);
  }
}

// Makes moves of more of the steps that apply in the cursor's state, which is that of the node.
void Search::widen(NodeNumber number) {
  std::uint32_t& breadth = nodes_[number].breadth;
  if (breadth > 0) novelty_.set_parent(cursor_.difference());
  breadth = std::clamp<std::uint64_t>(kGrowthOfBreadth * breadth, kFirstBreadth, kNone);
  std::uint64_t best_key = kLastKey;
  bool has_more = false;
  for (const ActionId action : task_.action_ids()) {
    // A join does not count its tests of the literals without parameters.
    deadline_.tick(task_.actions[action].precondition.size() / 4);
    std::uint32_t count = 0;
    has_more |= cursor_.matcher.each_step(action, joins_[action], binding_, [&] {
      best_key = std::min(best_key, add_step(number, action, /*is_preferred=*/false));
      return ++count == breadth;
    });
  }
  if (has_more) frontier_.push(Frontier::kByNovelty, best_key, frontier_.add(number, {}));
}

// For the step that `binding_` has, whose precondition holds. Returns its key by novelty.
std::uint64_t Search::add_step(NodeNumber number, ActionId id, bool is_preferred) {
  deadline_.tick(24);
  const Action& action = task_.actions[id];
  const Change* const change = cursor_.change_of(action, binding_);
  if (!change) return kLastKey;
  const Node& node = nodes_[number];
  const std::uint64_t key = key_by_novelty(node, *change);
  step_.truncate(0);
  step_.add(id, binding_.data(), action.parameters.size());
  const MoveNumber move = frontier_.add(number, step_);
  frontier_.push(Frontier::kByNovelty, key, move);
  if (!relaxed_plan_) return key;
  frontier_.push(Frontier::kByEstimate, node.estimate, move);
  // Beyond the first breadth, the relaxed plan is that of another node.
  is_preferred |=
      node.breadth == kFirstBreadth && count_among(relaxed_plan_->needed_atoms, change->adds) > 0;
  if (!is_preferred) return key;
  frontier_.push(Frontier::kPreferredByEstimate, node.estimate, move);
  frontier_.push(Frontier::kPreferredByNovelty, key, move);
  return key;
}

// Novelty is measured among states with as many open goals and relevant atoms. Ties go to the
// fewest open goals, and then to the parent's estimate. What looks like a goal state goes before
// all others.
std::uint64_t Search::key_by_novelty(const Node& parent, const Change& change) {
  const std::uint64_t open_goals = parent.open_goals + open_goals_.rise_by(change);
  const std::uint32_t relevant = parent.relevant + count_among(relevant_atoms_, change.adds) -
                                 count_among(relevant_atoms_, change.deletes);
  const std::uint64_t novelty =
      open_goals == 0 ? 0 : novelty_.measure(open_goals << 32 | relevant, change);
  return novelty << 62 | open_goals << 31 | parent.estimate;
}

void Search::enter(NodeNumber number) {
  registry_.unpack(nodes_[number].state, difference_);
  cursor_.move_to(difference_);
}

Plan Search::plan_through(MoveNumber move) const {
  std::vector<MoveNumber> backwards;
  for (; move != kNone; move = nodes_[frontier_.parent_of(move)].move) backwards.push_back(move);
  Plan plan;
  for (auto each = backwards.rbegin(); each != backwards.rend(); ++each) {
    append(plan, frontier_.steps_of(*each));
  }
  return plan;
}

}  // namespace sofai::lifted
