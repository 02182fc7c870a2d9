// docs/embedded-search.md gives the evidence for each row: what is lost without it.
#include "engine/table.h"

#include "heuristics/ff.h"
#include "heuristics/landmark_count.h"
#include "numeric/goal_distance.h"
#include "search/waivers.h"
#include "workers/dispatching.h"
#include "workers/eliminating.h"
#include "workers/first_plans.h"
#include "workers/lifting.h"
#include "workers/neighbourhood.h"
#include "workers/numbers.h"
#include "workers/overlapping.h"
#include "workers/preparation.h"
#include "workers/proving.h"
#include "workers/rescheduling.h"
#include "workers/resequencing.h"
#include "workers/restarts.h"
#include "workers/routing.h"
#include "workers/shop_scheduling.h"
#include "workers/trading.h"
#include "workers/windows.h"

namespace sofai {
namespace {

// The tasks that a worker suits.

bool any_task(const Blackboard&) { return true; }

bool temporal(const Blackboard& board) { return board.temporal; }

bool sequential(const Blackboard& board) { return !board.temporal; }

bool timed_literals(const Blackboard& board) { return !board.temporal->timed_literals.empty(); }

bool preferences(const Blackboard& board) { return has_waivers(board.model->task); }

bool several_goals(const Blackboard& board) {
  return board.model->ground_model().task->goal.size() > 1;
}

bool numbers(const Blackboard& board) {
  return board.model->ground_model().relaxation.subgoals.size() > 0;
}

bool supplies(const Blackboard& board) {
  return !board.model->ground_model().relaxation.subgoals.supplies().empty();
}

// In any other task, grounding proves as much as the test of reachability does.
bool beyond_strips(const Blackboard& board) {
  const std::set<std::string>& features = board.model->task.features;
  return board.temporal || features.size() > features.count("equality");
}

// Delays.

double no_delay(const Yardsticks&) { return 0; }

// The first search runs alone for a dozen evaluations, which solves most easy tasks.
double second(const Yardsticks& work) { return 100'000 + 12 * work.evaluation; }

// Landmarks and goal layers each cost about 30 evaluations.
double third(const Yardsticks& work) { return second(work) + 30 * work.evaluation; }

// So does one estimate of LM-cut. In a tiny task A* goes first, since its proof ends the solve.
double after_lm_cut(const Yardsticks& work) { return 30 * work.evaluation - 20'000; }

// Relaxed plans solve an easy numeric task within about 20 ms, and with a shorter plan.
double fourth(const Yardsticks& work) { return third(work) + 3e6; }

// A task that the searches from the front solve at once is not tried from the back.
double after_setback(const Yardsticks& work) { return 10e6 + 10 * third(work); }

double head_start(const Yardsticks& work) { return -second(work); }

// A model that guides the search must first make a graph of the task.
double after_graph(const Yardsticks& work) { return second(work) + work.so_far; }

// Mutexes wait until the searches have done more work than they will cost.
double after_as_much(const Yardsticks& work) { return 0.35 * work.mutexes; }

// An optimal search seldom ends early, and it gains more from them.
double soon(const Yardsticks& work) { return 300'000 + 0.02 * work.mutexes; }

// A greedy agenda often halves the cost of a first plan, so it runs alone at first, for half the
// work of that plan.
double before_others(const Yardsticks& work) { return -work.so_far; }

// A task that is grounded and solved sooner than this gets a cheaper first plan that way.
double after_45_ms(const Yardsticks&) { return 12e6; }

double after_3_ms(const Yardsticks&) { return 1e6; }

double first_of_all(const Yardsticks& work) { return -1e6 - 4 * work.so_far; }

// Searches.

enum Queues { kPlain = 0, kNovelty = 1, kRandomTypes = 2 };

BestFirstSearch::Settings with(std::vector<HeuristicFactory> heuristics, int queues = kPlain) {
  BestFirstSearch::Settings settings{std::move(heuristics)};
  settings.seeks_novelty = queues & kNovelty;
  settings.explores = queues & kRandomTypes;
  return settings;
}

using Partition = NumericSearch::Partition;

// Such a search soon finds a plan or is lost for long, so three kinds take short turns.
std::vector<NumericSearch::Settings> by_distance() {
  constexpr double kPatience = 8e6;
  return {
      {goal_distance(Deficits::kPlain), Partition::kByEstimate, /*step_weight=*/0.12, kPatience},
      {goal_distance(Deficits::kSquared), Partition::kByEstimate, /*step_weight=*/0, kPatience},
      {goal_distance(Deficits::kPlain), Partition::kByEstimate, /*step_weight=*/0, kPatience},
  };
}

// Laying in supplies takes long without bringing the goal nearer, so it never loses patience.
std::vector<NumericSearch::Settings> by_supplies() {
  return {{goal_distance(Deficits::kPlain), Partition::kByFacts, /*step_weight=*/0.3}};
}

std::vector<WorkerRow> make_anytime_workers() {
  using S = Start;
  constexpr Role kLeads = Role::kLeads, kAssists = Role::kAssists;
  constexpr Weighting kSteps = Weighting::kSteps, kCosts = Weighting::kCosts;
  const HeuristicFactory steps = ff(kSteps, kSteps);
  const HeuristicFactory jumps = ff_with_lookahead(kSteps, kSteps);
  const HeuristicFactory cheap_jumps = ff_with_lookahead(kCosts, kSteps);
  const HeuristicFactory costs = ff_with_lookahead(kCosts, kCosts);
  const BestFirstSearch::Settings lookahead = with({cheap_jumps}, kNovelty | kRandomTypes);

  // clang-format off
  return {
    // name                starts             suits          role      share later delay
    {"grounding",          S::kAtOnce,        any_task,      kLeads,   1,    1,    no_delay,      ground_task},
    {"reachability",       S::kAtOnce,        beyond_strips, kLeads,   0.15, 0,    after_3_ms,    test_reachability},
    {"given-plan",         S::kGivenPlan,     any_task,      kLeads,   1,    1,    first_of_all,  adopt_given_plan},
    {"mutexes",            S::kGrounded,      any_task,      kAssists, 4,    2,    after_as_much, find_mutexes},

    // The first plan. Each search is far ahead of the others in some domains, and coverage grows
    // only slowly with time, so sharing the time pays.
    {"lookahead",          S::kGrounded,      any_task,      kLeads,   0.7,  0.16, no_delay,      greedy_search(lookahead)},
    {"goal-agenda",        S::kGrounded,      several_goals, kAssists, 0.5,  0.11, second,        goal_agenda(with({jumps}))},
    {"width",              S::kGrounded,      any_task,      kLeads,   1,    0.23, second,        width_search},
    {"landmarks",          S::kGrounded,      any_task,      kLeads,   1,    0.23, third,         greedy_search(with({steps, landmark_count()}, kNovelty | kRandomTypes))},
    {"landmark-lookahead", S::kGrounded,      any_task,      kLeads,   0.5,  0.11, third,         greedy_search(with({jumps, landmark_count()}, kNovelty))},
    {"goal-stack",         S::kGrounded,      any_task,      kAssists, 0.7,  0.16, third,         goal_stack},
    {"numeric-distance",   S::kGrounded,      numbers,       kLeads,   1,    0.04, fourth,        numeric_searches(by_distance())},
    {"numeric-width",      S::kGrounded,      numbers,       kLeads,   0.6,  0.04, fourth,        numeric_searches({{steps, Partition::kByEstimate}})},
    {"numeric-supplies",   S::kGrounded,      supplies,      kLeads,   0.6,  0.04, fourth,        numeric_searches(by_supplies())},
    {"backward",           S::kGrounded,      several_goals, kAssists, 0.7,  0,    after_setback, backward_walk},
    {"hard-goals",         S::kGrounded,      preferences,   kLeads,   3,    0,    no_delay,      ignore_preferences(lookahead)},
    // What S1 offers may be wrong, so it gets no more than the best of the other searches.
    {"prefix",             S::kPrefix,        any_task,      kLeads,   1,    0.23, head_start,    complete_prefix(lookahead)},
    {"policy",             S::kPolicy,        any_task,      kLeads,   1,    0.23, after_graph,   follow_policy(with({steps}))},

    // The first plan of a large task.
    {"parts",              S::kWhileLarge,    sequential,    kLeads,   0.5,  0.5,  after_45_ms,   ground_parts(lookahead)},
    {"lifted",             S::kWhileLarge,    any_task,      kLeads,   0.5,  0.5,  after_45_ms,   search_lifted},
    {"lifted-width",       S::kUntilGrounded, any_task,      kLeads,   0.2,  0,    after_45_ms,   search_lifted_by_width},
    {"lifted-policy",      S::kEarlyPolicy,   any_task,      kLeads,   0.5,  0,    after_45_ms,   search_lifted_by_policy},

    // Cheaper plans.
    {"nearest-first",      S::kSolution,      several_goals, kLeads,   0.5,  0.5,  before_others, nearest_goal_first(costs)},
    {"elimination",        S::kSolution,      any_task,      kLeads,   0.5,  0.5,  no_delay,      eliminate_from_each_solution},
    {"resequencing",       S::kSolution,      any_task,      kLeads,   3,    3,    no_delay,      resequence},
    {"neighbourhood",      S::kSolution,      any_task,      kLeads,   1,    1,    no_delay,      search_neighbourhood},
    {"windows",            S::kSolution,      any_task,      kLeads,   1,    1,    no_delay,      replan_windows(costs)},
    {"trading",            S::kSolution,      preferences,   kLeads,   16,   16,   no_delay,      trade_preferences},
    {"a-star",             S::kSolution,      any_task,      kLeads,   0.5,  0.5,  after_lm_cut,  prove_optimality},

    // Schedules. A worker that recognises its kind of task raises its own share.
    {"timed-grounding",    S::kAtOnce,        temporal,      kLeads,   4,    40,   no_delay,      ground_timed_task},
    {"deadlines",          S::kTimedTask,     timed_literals, kLeads,  1,    0,    no_delay,      test_deadlines},
    {"timed-bound",        S::kTimedTask,     any_task,      kAssists, 0,    20,   no_delay,      bound_schedules},
    {"snaps",              S::kTimedTask,     any_task,      kLeads,   0.6,  4,    second,        search_snaps},
    {"routing",            S::kTimedTask,     any_task,      kLeads,   4,    28,   no_delay,      route_vehicles},
    {"shop",               S::kTimedTask,     any_task,      kLeads,   8,    40,   no_delay,      schedule_shop},
    {"dispatcher",         S::kTimedTask,     any_task,      kLeads,   10,   40,   no_delay,      dispatch_and_anneal},
    // It gets 70% of the work. Lowering the sum of the durations often shortens the makespan too.
    {"rescheduling",       S::kTimeMatters,   any_task,      kLeads,   10,   28,   no_delay,      reschedule},
  };
  // clang-format on
}

std::vector<WorkerRow> make_optimal_workers() {
  using S = Start;
  constexpr Role kLeads = Role::kLeads, kAssists = Role::kAssists;
  constexpr Weighting kSteps = Weighting::kSteps, kCosts = Weighting::kCosts;
  const HeuristicFactory cheap_jumps = ff_with_lookahead(kCosts, kSteps);
  const HeuristicFactory costs = ff_with_lookahead(kCosts, kCosts);
  const BestFirstSearch::Settings lookahead = with({cheap_jumps}, kNovelty | kRandomTypes);

  // clang-format off
  return {
    // name           starts          suits          role      share later delay
    {"grounding",     S::kAtOnce,     any_task,      kLeads,   1,    1,    no_delay,      ground_task},
    {"reachability",  S::kAtOnce,     beyond_strips, kAssists, 0.15, 0,    after_3_ms,    test_reachability},
    {"given-plan",    S::kGivenPlan,  any_task,      kAssists, 1,    1,    first_of_all,  adopt_given_plan},
    {"mutexes",       S::kGrounded,   any_task,      kAssists, 8,    8,    soon,          find_mutexes},
    {"a-star",        S::kGrounded,   any_task,      kLeads,   1,    1,    no_delay,      prove_optimality},

    // The upper bound. If their plan is optimal, A* can stop as soon as its bound gets there.
    {"lookahead",     S::kGrounded,   any_task,      kAssists, 0.03, 0.01, after_3_ms,    greedy_search(lookahead)},
    {"width",         S::kGrounded,   any_task,      kAssists, 0.03, 0,    after_3_ms,    width_search},
    {"hard-goals",    S::kGrounded,   preferences,   kAssists, 0.1,  0,    after_3_ms,    ignore_preferences(lookahead)},
    {"neighbourhood", S::kSolution,   any_task,      kAssists, 0.02, 0.02, no_delay,      search_neighbourhood},
    {"windows",       S::kSolution,   any_task,      kAssists, 0.02, 0.02, no_delay,      replan_windows(costs)},
    {"resequencing",  S::kSolution,   any_task,      kAssists, 0.02, 0.02, no_delay,      resequence},
    {"trading",       S::kSolution,   preferences,   kAssists, 0.1,  0.1,  no_delay,      trade_preferences},
  };
  // clang-format on
}

}  // namespace

const std::vector<WorkerRow>& anytime_workers() {
  static const auto* const rows = new std::vector<WorkerRow>(make_anytime_workers());
  return *rows;
}

const std::vector<WorkerRow>& optimal_workers() {
  static const auto* const rows = new std::vector<WorkerRow>(make_optimal_workers());
  return *rows;
}

}  // namespace sofai
