#include "search/portfolio.h"

#include "search/goal_agenda.h"
#include "search/goal_stack.h"
#include "search/width_search.h"

namespace sofai {
namespace {

// A turn is about 0.3 ms: long enough for the search to have the cache to itself.
constexpr double kTurn = 100'000;
// The first search runs alone for about this many evaluations, which solves most easy tasks.
constexpr double kHeadStart = 12;
// Landmarks cost about as much as this many evaluations, so their search starts that much later.
constexpr double kLandmarkDelay = 30;
// Mutexes are found once the searches have done this many times their estimated work.
constexpr double kMutexPatience = 2;
// The searches' shares of the work. Those with lookahead succeed early or not at all.
constexpr double kLookaheadShare = 0.7, kAgendaShare = 0.5, kWidthShare = 1;
constexpr double kLandmarkShare = 1, kLandmarkLookaheadShare = 0.5, kStackShare = 0.7;
// A search that is on course gets this many times its share.
constexpr double kOnCourseFactor = 16;
// What S1 offers may be wrong, so it gets no more than the best of the other searches.
constexpr double kPrefixShare = 1, kGuidedShare = 1;

double head_start_in(const SearchContext& context) {
  return kTurn + kHeadStart * context.relaxation.conditions.item_count();
}

// Lookahead is the quickest way through transport tasks. Its routes are the cheap ones.
BestFirstSearch::Settings lookahead_settings() {
  BestFirstSearch::Settings settings;
  settings.supporters = Weighting::kCosts;
  settings.looks_ahead = true;
  settings.seeks_novelty = true;
  settings.explores = true;
  return settings;
}

}  // namespace

Portfolio::Portfolio(const Task& lifted, SearchContext& context)
    : context_(context),
      first_work_(context.work()),
      mutex_work_(kMutexPatience * Mutexes::estimated_work(context.task)) {
  const double evaluation = context.relaxation.conditions.item_count();
  const double head_start = head_start_in(context);

  members_.push_back({best_first(lookahead_settings()), kLookaheadShare, 0});

  BestFirstSearch::Settings one_goal;
  one_goal.looks_ahead = true;
  const auto agenda = [&context, one_goal] {
    return std::make_unique<GoalAgenda>(context, one_goal, GoalAgenda::Order::kWholeCost);
  };
  if (context.task.goal.size() > 1) {
    members_.push_back({agenda, kAgendaShare, head_start, Member::kEndless});
  }

  const auto width = [&context] { return std::make_unique<WidthSearch>(context); };
  members_.push_back({width, kWidthShare, head_start});

  // LAMA's first search, with novelty as in NOLAN (Corrêa and Seipp, ICAPS 2025).
  const double landmark_start = head_start + kLandmarkDelay * evaluation;
  BestFirstSearch::Settings landmarks;
  landmarks.counts_landmarks = true;
  landmarks.seeks_novelty = true;
  landmarks.explores = true;
  members_.push_back({best_first(landmarks), kLandmarkShare, landmark_start});
  landmarks.explores = false;
  landmarks.looks_ahead = true;
  members_.push_back({best_first(landmarks), kLandmarkLookaheadShare, landmark_start});

  const auto stack = [&lifted, &context] {
    return std::make_unique<GoalStack>(context, goal_layers(lifted, context));
  };
  members_.push_back({stack, kStackShare, landmark_start, Member::kEndless});
}

std::function<std::unique_ptr<Search>()> Portfolio::best_first(
    const BestFirstSearch::Settings& settings) {
  return [&context = context_, settings] {
    return std::make_unique<BestFirstSearch>(context, settings, context.initial_state(),
                                             context.task.goal);
  };
}

void Portfolio::complete(const Plan& prefix) {
  // The first such search has a head start. A later one takes over its place.
  double position = front() - head_start_in(context_);
  const auto is_from_prefix = [](const Member& each) { return each.kind == Member::kFromPrefix; };
  const auto earlier = std::find_if(members_.begin(), members_.end(), is_from_prefix);
  if (earlier != members_.end()) {
    position = earlier->position;
    members_.erase(earlier);
  }
  GroundState state = context_.initial_state();
  prefix_.clear();
  context_.transitions.follow(prefix, state, prefix_);
  const auto start = [&context = context_, state] {
    return std::make_unique<BestFirstSearch>(context, lookahead_settings(), state,
                                             context.task.goal);
  };
  members_.push_back({start, kPrefixShare, position, Member::kFromPrefix});
}

void Portfolio::add_guided(BestFirstSearch::Guide guide) {
  const auto start = [&context = context_, guide] {
    auto search = std::make_unique<BestFirstSearch>(context, BestFirstSearch::Settings(),
                                                    context.initial_state(), context.task.goal);
    search->guide = guide;
    return search;
  };
  const auto is_guided = [](const Member& each) { return each.is_guided; };
  members_.erase(std::remove_if(members_.begin(), members_.end(), is_guided), members_.end());
  // A model that takes advice first grounds the task for itself, in one step.
  const double delay = head_start_in(context_) + first_work_;
  members_.push_back({start, kGuidedShare, front() + delay});
  members_.back().is_guided = true;
}

double Portfolio::front() const {
  const auto is_behind = [](const Member& a, const Member& b) { return a.position < b.position; };
  const auto next = std::min_element(members_.begin(), members_.end(), is_behind);
  return next == members_.end() ? 0 : next->position;
}

Search::Outcome Portfolio::step() {
  const auto is_endless = [](const Member& member) { return member.kind == Member::kEndless; };
  if (std::all_of(members_.begin(), members_.end(), is_endless)) return kGaveUp;
  find_mutexes_if_due();
  const auto is_behind = [](const Member& a, const Member& b) { return a.position < b.position; };
  const auto member = std::min_element(members_.begin(), members_.end(), is_behind);
  const double work_before = context_.work();
  Outcome outcome;
  try {
    if (!member->search) member->search = member->start();
    outcome = member->search->run(context_, kTurn);
  } catch (const std::bad_alloc&) {
    outcome = kGaveUp;
  }
  const bool is_on_course = member->search && member->search->is_on_course();
  const double share = member->share * (is_on_course ? kOnCourseFactor : 1);
  member->position += (context_.work() - work_before) / share;
  if (member->search) {
    fewest_open_goals_ = std::min(fewest_open_goals_, member->search->fewest_open_goals());
  }
  if (outcome == kSearching) return kSearching;
  if (outcome == kExhausted && member->kind == Member::kComplete) return kExhausted;
  if (outcome == kFound) {
    completes_prefix_ = member->kind == Member::kFromPrefix;
    path_ = completes_prefix_ ? prefix_ : Path();
    const Path rest = member->search->path();
    path_.insert(path_.end(), rest.begin(), rest.end());
  }
  members_.erase(member);
  return outcome == kFound ? kFound : kSearching;
}

void Portfolio::find_mutexes_if_due() {
  if (context_.work() - first_work_ < mutex_work_) return;
  mutex_work_ = std::numeric_limits<double>::infinity();
  context_.find_mutexes();
}

}  // namespace sofai
