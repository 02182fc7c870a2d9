#include "search/timed_search.h"

namespace sofai {
namespace {

// The relaxation counts time in whole ticks, of which the longest useful schedule has this many.
constexpr double kTicks = 1 << 18;
// Without a bound, a schedule is taken to last at most this many of the first steps.
constexpr double kStepsWithoutBound = 500;
// One move in this many is not a preferred one.
constexpr std::size_t kTurnsPerOther = 4;
// Of two paths that end at one time, the one with less work leaves more room.
constexpr double kWorkWeight = 0.02;

double horizon_of(TimedContext& context, double bound) {
  if (bound != Timeline::kNever) return bound;
  constexpr std::uint32_t kSample = 32;
  const std::uint32_t count = context.search.task.operator_count();
  double longest = 0;
  for (std::uint32_t number = 0; number < count; number += 1 + count / kSample) {
    longest = std::max(longest, context.duration_of(OperatorId(number)));
  }
  const std::vector<TimedLiteral>& literals = context.temporal.timed_literals;
  return kStepsWithoutBound * longest + (literals.empty() ? 0 : literals.back().time);
}

}  // namespace

TimedSearch::TimedSearch(TimedContext& context, RelaxedPlanner& planner, const Settings& settings,
                         Path prefix)
    : context_(context),
      search_(context.search),
      planner_(planner),
      settings_(settings),
      prefix_(std::move(prefix)),
      random_(settings.seed),
      ticks_per_time_(kTicks / std::max(horizon_of(context, settings.bound), kSeparation)),
      tree_(search_.task, false, search_.deadline),
      preferred_(search_.deadline),
      others_(search_.deadline),
      moves_(search_.deadline),
      applicable_(search_.deadline),
      state_(search_.initial_state()),
      after_prefix_(context.empty_timeline()),
      timeline_(after_prefix_),
      relaxed_timeline_(after_prefix_) {}

Search::Outcome TimedSearch::step() {
  if (tree_.states.size() == 0) {
    for (const OperatorId op : prefix_) {
      search_.transitions.apply(op, state_);
      if (!context_.place(after_prefix_, op)) return kGaveUp;
    }
    timeline_ = after_prefix_;
    return visit({kNone, kNone});
  }
  // A state is kept with one timeline only, so running out of states proves nothing.
  if (preferred_.empty() && others_.empty()) return kGaveUp;
  const bool is_others_turn =
      ++turns_ % kTurnsPerOther == 0 && turns_ > prefix_.size() + 4 * kTurnsPerOther;
  LowestFirst& list =
      preferred_.empty() || (is_others_turn && !others_.empty()) ? others_ : preferred_;
  const MoveRange moves = list.pop();
  const Edge edge{moves.parent, moves_[moves.next]};
  return follow(edge) ? visit(edge) : kSearching;
}

Path TimedSearch::path() const {
  Path path = prefix_;
  const Path rest = tree_.path_to(found_);
  path.insert(path.end(), rest.begin(), rest.end());
  return path;
}

// Sets the state and the timeline to those at the end of an edge. False if it has none in time.
bool TimedSearch::follow(const Edge& edge) {
  tree_.states.unpack(edge.parent, state_);
  Path path = tree_.path_to(edge.parent);
  for (const OperatorId op : tree_.operators_of(edge)) {
    if (!search_.transitions.apply(op, state_)) return false;
    path.push_back(op);
  }
  timeline_ = after_prefix_;
  work_done_ = 0;
  for (const OperatorId op : path) {
    if (!context_.place(timeline_, op)) return false;
    work_done_ += context_.duration_of(op) + kSeparation;
  }
  return timeline_.makespan() < settings_.bound;
}

Search::Outcome TimedSearch::visit(const Edge& edge) {
  const double cost = timeline_.makespan() + kWorkWeight * work_done_;
  const auto [id, is_new] = tree_.insert(state_, {edge, cost});
  if (!is_new) {
    if (!is_cheaper(cost, tree_[id].cost) || tree_.is_on_path(id, edge.parent, search_.deadline))
      return kSearching;
    tree_[id] = {edge, cost};
  }
  if (state_.has_all(search_.task.goal)) {
    found_ = id;
    return kFound;
  }
  if (search_.is_known_dead_end(state_)) return kSearching;
  planner_.costs.clock = this;
  if (planner_.plan(state_, search_.task.goal)) expand(id, estimate());
  return kSearching;
}

std::uint32_t TimedSearch::finish(OperatorId op, std::uint32_t ready) {
  constexpr double kShares = 1 << 10;
  const double start = context_.earliest(timeline_, op, ready / ticks_per_time_);
  const double discount = settings_.noise * (scramble(settings_.seed, op) >> 54) / kShares;
  const double end = start + (1 - discount) * context_.duration_of(op);
  if (end >= settings_.bound) return kNone;
  return std::max<double>(ready + 1, std::min(end * ticks_per_time_, 2 * kTicks));
}

// The makespan if the relaxed plan's steps were real, and the work that they are.
double TimedSearch::estimate() {
  relaxed_timeline_ = timeline_;
  double work_left = 0, late_work = 0;
  for (const RelaxedStep& step : planner_.steps()) {
    const double work = step.repetitions * (context_.duration_of(step.op) + kSeparation);
    work_left += work;
    if (!context_.place(relaxed_timeline_, step.op)) late_work += work;
  }
  return relaxed_timeline_.makespan() + late_work + kWorkWeight * work_done_ +
         settings_.greed * work_left;
}

void TimedSearch::expand(StateId id, double key) {
  ++search_.expansions;
  search_.transitions.applicable(state_, applicable_);
  random_.shuffle(applicable_.begin(), applicable_.end());
  search_.deadline.tick(32 + 4 * applicable_.size());
  const auto is_preferred = [&](OperatorId op) { return planner_.uses(op); };
  OperatorId* const first_other =
      std::partition(applicable_.begin(), applicable_.end(), is_preferred);
  const std::uint32_t first = moves_.size();
  add_jumps();
  const std::uint32_t middle = moves_.size() + (first_other - applicable_.begin());
  moves_.append(applicable_);
  if (first < middle) preferred_.push(key, {id, first, middle});
  if (middle < moves_.size()) others_.push(key, {id, middle, moves_.size()});
}

// One jump follows the whole relaxed plan up to its first goal. The other goes for one goal alone:
// of two that are drawn, the one that takes longer, since it is likelier to decide the makespan.
void TimedSearch::add_jumps() {
  const Span<FactId> goal = search_.task.goal;
  const std::uint32_t first = moves_.size();
  Lookahead& lookahead = search_.lookahead();
  const Span<OperatorId> whole = lookahead.follow(state_, planner_.steps(), goal);
  const std::size_t part = lookahead.steps_to_first_goal();
  add_jump({whole.begin(), part == 0 ? whole.size() : part});

  std::vector<FactId> open;
  for (const FactId fact : goal) {
    if (!state_.has(fact)) open.push_back(fact);
  }
  const FactId one = open[random_.below(open.size())], other = open[random_.below(open.size())];
  planner_.plan_for(planner_.costs[one].cost > planner_.costs[other].cost ? one : other);
  add_jump(lookahead.follow(state_, planner_.steps(), goal));
  if (moves_.size() == first + 2 && random_.fraction() < settings_.care) {
    std::swap(moves_[first], moves_[first + 1]);
  }
}

void TimedSearch::add_jump(Span<OperatorId> operators) {
  if (!operators.empty()) moves_.push_back(tree_.add_jump(operators));
}

}  // namespace sofai
