#include "search/goal_agenda.h"

namespace sofai {
namespace {

// A goal that needs a longer search than this has usually been spoilt by those before it. The limit
// grows slowly, so that many orders are tried before one is searched at length.
constexpr double kFirstStepsPerGoal = 400, kGrowth = 1.3;
// With a seed, a goal's rank is raised at random by up to this part.
constexpr double kNoise = 0.5;
// Beside the cost to begin a goal, its whole cost only breaks ties.
constexpr double kTieBreak = 0.05;

}  // namespace

GoalAgenda::GoalAgenda(Scratch& scratch, BestFirstSearch::Settings settings, Weighting weighting,
                       Order order)
    : scratch_(scratch),
      settings_(std::move(settings)),
      costs_(scratch.planner(weighting).costs),
      order_(order),
      random_(settings_.seed),
      failures_(scratch.deadline, scratch.task.facts.size(), 0),
      steps_per_goal_(kFirstStepsPerGoal) {
  restart();
}

Search::Outcome GoalAgenda::step() {
  if (!search_) return choose_goal();
  const Outcome outcome = search_->step();
  if (outcome == kFound) {
    append(search_->path());
    search_.reset();
  } else if (outcome == kExhausted || ++steps_taken_ > steps_per_goal_) {
    ++failures_[agenda_.back()];
    steps_per_goal_ *= kGrowth;
    ++settings_.seed;
    restart();
  }
  return kSearching;
}

Search::Outcome GoalAgenda::choose_goal() {
  const Span<FactId> goals = scratch_.task.goal;
  if (state_.has_all(goals)) return kFound;
  if (!costs_.explore(state_, goals)) return kGaveUp;
  FactId next = kNone;
  std::pair<double, double> best;
  for (const FactId goal : goals) {
    scratch_.deadline.tick(4);
    if (state_.has(goal)) continue;
    const double noise = settings_.seed == 0 ? 0 : kNoise * random_.below(100) / 100;
    const std::pair rank(-1.0 * failures_[goal], rank_of(goal) * (1 + noise));
    if (next == kNone || rank < best) {
      next = goal;
      best = rank;
    }
  }
  agenda_.push_back(next);
  search_.emplace(scratch_, settings_, state_, agenda_);
  // A state from which the other goals are out of reach will not do.
  search_->accepts = [this, goals](const GroundState& state) {
    return !scratch_.is_known_dead_end(state) && costs_.explore(state, goals);
  };
  steps_taken_ = 0;
  return kSearching;
}

double GoalAgenda::rank_of(FactId goal) const {
  const double whole = costs_[goal].cost;
  if (order_ == Order::kWholeCost) return whole;
  const auto [op, effect] = scratch_.relaxation.operators[costs_[goal].supporter];
  if (op == kNone) return whole;
  const Span<FactId> needed = scratch_.task.preconditions[op];
  std::optional<double> to_begin;
  for (const FactId fact : scratch_.task.deletes[effect]) {
    if (std::find(needed.begin(), needed.end(), fact) == needed.end()) continue;
    to_begin = std::max<double>(to_begin.value_or(0), costs_[fact].cost);
  }
  return to_begin ? *to_begin + kTieBreak * whole : whole;
}

void GoalAgenda::restart() {
  search_.reset();
  agenda_.clear();
  path_.clear();
  state_ = scratch_.initial_state();
}

void GoalAgenda::append(const Path& more) {
  for (const OperatorId op : more) scratch_.transitions.apply(op, state_);
  path_.insert(path_.end(), more.begin(), more.end());
}

}  // namespace sofai
