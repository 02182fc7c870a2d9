#include "lifted/goal_by_goal.h"

namespace sofai::lifted {
namespace {

using datalog::Exploration;

// In the first attempt: about 0.1 s for one exploration, and 10 ms for one part.
constexpr double kWorkOfAnExploration = 3e7, kWorkOfAPart = 3e6;
constexpr double kGrowthOfEffort = 1.5;
constexpr std::size_t kMostAttempts = 12;
// A goal has failed when the searches of this many parts have run out of work.
constexpr std::size_t kMostOverruns = 3;
// The work for a part grows by this for each fact of the state, which its grounding goes through.
constexpr double kWorkPerFact = 200;
// Relaxed plans are followed until this many in a row, and one more for each step of the first, are
// no shorter than the shortest.
constexpr std::size_t kLeastPatience = 4;
// A goal that undoes others is moved before them this often. After that it may undo them, until it
// has had the second number of setbacks.
constexpr std::uint32_t kMostMoves = 2, kMostSetbacks = 6;

}  // namespace

GoalByGoal::GoalByGoal(const Task& task, BestFirstSearch::Settings settings,
                       std::shared_ptr<MemoryBudget> memory, Progress progress, Deadline& deadline)
    : task_(task),
      settings_(std::move(settings)),
      progress_(std::move(progress)),
      deadline_(deadline),
      cursor_(task, deadline),
      order_(task, deadline),
      exploration_(std::in_place, task, deadline),
      relaxed_plan_(std::in_place, *exploration_, deadline),
      lookahead_(cursor_, deadline),
      part_(task, std::move(memory), deadline, progress_.expansions) {}

// A goal that ends an attempt comes first in the next (Joslin and Clements, JAIR 1999).
std::optional<Plan> GoalByGoal::find_plan() {
  for (Goal failed; (failed = attempt()) != kNone; ++attempts_) {
    progress_.on_course(false);
    if (attempts_ == kMostAttempts || (legs_.empty() && is_stuck_)) return std::nullopt;
    urgent_goals_.erase(std::remove(urgent_goals_.begin(), urgent_goals_.end(), failed),
                        urgent_goals_.end());
    urgent_goals_.insert(urgent_goals_.begin(), failed);
    effort_ *= kGrowthOfEffort;
    go_back_to(0);
  }
  Plan plan;
  for (const Leg& leg : legs_) append(plan, leg.steps);
  return plan;
}

// The goal that it fails to meet, or kNone.
GoalByGoal::Goal GoalByGoal::attempt() {
  setbacks_.assign(task_.goals.size(), 0);
  can_explore_ = exploration_.has_value();
  Goal moved = kNone;
  for (std::vector<Goal> ready; !(ready = sort_goals()).empty();) {
    const Goal goal = moved != kNone && !cursor_.meets_goal(moved) ? moved : nearest_of(ready);
    moved = kNone;
    const std::optional<Plan> steps = plan_for(goal);
    if (!steps) return goal;
    legs_.push_back({goal, *steps});
    cursor_.take(*steps);
    is_explored_ = false;
    progress_.on_course(attempts_ == 0);
    if (has_kept_goals()) continue;
    if (++setbacks_[goal] > kMostSetbacks) return goal;
    const std::size_t undone = first_undone_leg();
    if (setbacks_[goal] > kMostMoves || undone == legs_.size()) continue;
    go_back_to(undone);
    moved = goal;
  }
  return kNone;
}

// Sets the kept goals. Returns the open ones that await no others.
std::vector<GoalByGoal::Goal> GoalByGoal::sort_goals() {
  deadline_.tick(4 * task_.goals.size());
  std::vector<bool> is_kept(task_.goals.size());
  std::vector<Goal> ready;
  kept_goals_.clear();
  for (const Goal goal : order_.sequence) {
    const std::vector<Goal>& awaited = order_.awaited[goal];
    if (!std::all_of(awaited.begin(), awaited.end(), [&](Goal other) { return is_kept[other]; }))
      continue;
    is_kept[goal] = cursor_.meets_goal(goal);
    (is_kept[goal] ? kept_goals_ : ready).push_back(goal);
  }
  const std::uint32_t open_goals = task_.goals.size() - kept_goals_.size();
  progress_.fewest_open_goals = std::min(progress_.fewest_open_goals, open_goals);
  return ready;
}

GoalByGoal::Goal GoalByGoal::nearest_of(const std::vector<Goal>& goals) {
  for (const Goal goal : urgent_goals_) {
    deadline_.tick(goals.size());
    if (Span<Goal>(goals).has(goal)) return goal;
  }
  if (!explore(goals)) return goals[0];
  const auto is_reached = [&](Goal goal) {
    return exploration_->cost(exploration_->goal_node(goal)) != kNone;
  };
  return *std::find_if(goals.begin(), goals.end(), is_reached);
}

// Whether it has reached one of the goals. After one exploration that is too large it tries no
// more.
bool GoalByGoal::explore(Span<Goal> goals) {
  if (!can_explore_) return false;
  ++progress_.expansions;
  Exploration::Outcome outcome = Exploration::kOutOfWork;
  try {
    const double work = effort_ * kWorkOfAnExploration;
    outcome = exploration_->explore(cursor_.difference().facts, goals, 1, work);
  } catch (const std::bad_alloc&) {
    relaxed_plan_.reset();
    exploration_.reset();
  }
  can_explore_ = outcome != Exploration::kOutOfWork;
  is_explored_ = outcome == Exploration::kReached;
  return is_explored_;
}

// A walk that needed several relaxed plans is often roundabout, so a search may find a better way.
std::optional<Plan> GoalByGoal::plan_for(Goal goal) {
  is_stuck_ = !is_explored_ && !explore({&goal, 1}) && can_explore_;
  if (is_stuck_) return std::nullopt;
  part_.begin(task_.goals[goal]);
  const Difference start = cursor_.difference();
  const std::optional<Walk> walk = follow_relaxed_plans(goal);
  cursor_.move_to(start);
  if (!walk) return search_ever_wider_parts(goal);
  const bool is_good = walk->keeps_goals ? walk->relaxed_plans <= 2 : setbacks_[goal] <= kMostMoves;
  if (is_good) return walk->steps;
  const TaskPart::Result searched = search_part(goal, /*keeps_goals=*/true, effort_);
  if (searched.outcome != TaskPart::Result::kFound) return walk->steps;
  const bool is_worse = walk->keeps_goals && searched.plan.size() > walk->steps.size();
  return is_worse ? walk->steps : searched.plan;
}

// It gives the part the objects of each relaxed plan, and leaves the cursor wherever it has got to.
std::optional<GoalByGoal::Walk> GoalByGoal::follow_relaxed_plans(Goal goal) {
  Plan taken;
  std::size_t shortest = kNone, patience = 0, last_try = 1;
  for (std::size_t tries = 1; tries <= last_try; ++tries) {
    if (!is_explored_ && !explore({&goal, 1})) break;
    is_explored_ = false;
    relaxed_plan_->find({&goal, 1});
    const std::size_t length = relaxed_plan_->steps.size();
    if (tries == 1) patience = kLeastPatience + length;
    if (length < shortest) last_try = tries + patience;
    shortest = std::min(shortest, length);

    const Plan steps = lookahead_.follow(*relaxed_plan_);
    part_.add_objects_of(relaxed_plan_->steps);
    part_.add_objects_of(steps);
    if (steps.size() == 0) break;
    append(taken, steps);
    if (cursor_.meets_goal(goal)) return Walk{std::move(taken), tries, has_kept_goals()};
  }
  return std::nullopt;
}

// Every other attempt lets the search undo goals, as some tasks demand.
std::optional<Plan> GoalByGoal::search_ever_wider_parts(Goal goal) {
  for (std::size_t overruns = 0; overruns < kMostOverruns;) {
    TaskPart::Result result = search_part(goal, attempts_ % 2 == 0, effort_ * (1 << overruns));
    if (result.outcome == TaskPart::Result::kFound) return std::move(result.plan);
    overruns += result.outcome == TaskPart::Result::kOutOfWork;
    is_stuck_ = !part_.widen(cursor_.whole_state());
    if (is_stuck_) break;
  }
  return std::nullopt;
}

TaskPart::Result GoalByGoal::search_part(Goal goal, bool keeps_goals, double effort) {
  std::vector<Goal> goals = keeps_goals ? kept_goals_ : std::vector<Goal>();
  goals.push_back(goal);
  const State state = cursor_.whole_state();
  return part_.solve(state, goals, settings_,
                     effort * kWorkOfAPart + kWorkPerFact * state.facts.size());
}

bool GoalByGoal::has_kept_goals() {
  deadline_.tick(2 * kept_goals_.size());
  return std::all_of(kept_goals_.begin(), kept_goals_.end(),
                     [&](Goal goal) { return cursor_.meets_goal(goal); });
}

// The first whose goal was kept until the last leg, or the number of legs.
std::size_t GoalByGoal::first_undone_leg() {
  const auto is_undone = [&](const Leg& leg) {
    deadline_.tick(4);
    return !cursor_.meets_goal(leg.goal) && Span<Goal>(kept_goals_).has(leg.goal);
  };
  return std::find_if(legs_.begin(), legs_.end(), is_undone) - legs_.begin();
}

void GoalByGoal::go_back_to(std::size_t leg) {
  is_explored_ = false;
  legs_.resize(leg);
  cursor_.move_to({});
  for (const Leg& kept : legs_) cursor_.take(kept.steps);
}

}  // namespace sofai::lifted
