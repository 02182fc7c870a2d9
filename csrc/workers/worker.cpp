#include "workers/worker.h"

#include "search/elimination.h"
#include "search/plan_neighbourhood.h"
#include "search/trading.h"
#include "sim/plan_cost.h"

namespace sofai {
namespace {

// A search that is on course gets this many times its share.
constexpr double kOnCourseBoost = 16;
// The first plan is shortened for about 2 ms, and then for this part of the work that it took.
constexpr double kLeastPolishing = 700'000, kPolishingShare = 0.25;
// Shortcuts in it then get this part as much.
constexpr double kShortcutShare = 0.15;
// The quickest plan gives up every preference, so it first gets up to about 30 ms to meet some.
constexpr double kFirstTrading = 1e7;
// A later one is shortened for about 5 ms before it is compared.
constexpr double kLaterPolishing = 2e6;
// Between two timed plans a worker does this many times the work of checking one. The caller's own
// check counts for some ticks more.
constexpr std::int64_t kWorkPerOffer = 20, kHandingOver = 50'000;

}  // namespace

Worker::Worker(Job& job, Blackboard& board, WorkerRecord& record)
    : job(job),
      deadline(job.deadline),
      model(*board.model),
      temporal(board.temporal),
      record(record),
      board_(board) {}

Scratch& Worker::scratch() {
  if (!scratch_) scratch_.emplace(model, board_.seed, deadline, record.expansions);
  return *scratch_;
}

TimedContext& Worker::timed() {
  assert(temporal);
  if (!timed_) timed_.emplace(*temporal, scratch());
  return *timed_;
}

const TimedModel& Worker::timed_model() {
  assert(board_.timed_model);
  return *board_.timed_model;
}

std::uint64_t Worker::seed(std::uint64_t salt) const {
  return board_.seed == 0 ? salt : scramble(board_.seed, salt) | 1;
}

Search::Outcome Worker::run(Search& search, double work) {
  const double end = deadline.ticks() + work;
  Search::Outcome outcome;
  do {
    catch_up_on_mutexes();
    job.boost = search.is_on_course() ? kOnCourseBoost : 1;
    outcome = search.step();
    record.fewest_open_goals = std::min(record.fewest_open_goals, search.fewest_open_goals());
  } while (outcome == Search::kSearching && deadline.ticks() < end);
  return outcome;
}

bool Worker::catch_up_on_mutexes() {
  Scratch& own = scratch();
  if (!own.transitions.mutexes && job.position() > board_.mutexes_from) {
    own.prune_with(*board_.mutexes);
  }
  return own.transitions.mutexes != nullptr;
}

std::shared_ptr<const Solution> Worker::solution() {
  catch_up_on_mutexes();
  return read([](const Blackboard& board) { return board.pool.solution(); });
}

std::shared_ptr<const Schedule> Worker::schedule() {
  return read([](const Blackboard& board) { return board.pool.schedule(); });
}

std::shared_ptr<const Schedule> Worker::schedule_with_path() {
  return read([](const Blackboard& board) { return board.pool.schedule_with_path(); });
}

std::shared_ptr<const Solution> Worker::wait_for_solution(std::uint32_t version) {
  job.sleep_until(
      [&] { return board_.pool.solution() && board_.pool.solution()->version > version; });
  return solution();
}

void Worker::wait_for_schedule() {
  job.sleep_until([&] { return board_.pool.schedule_with_path() != nullptr; });
}

bool Worker::offer(Path path) { return add_to_pool(std::move(path), /*tells_engine=*/true); }

// The first plan is in the pool while it is shortened, in case the time runs out meanwhile. The
// worker keeps its turn, so no other plan can come in between.
void Worker::offer_polished(const Path& path, const Polish& own_polish) {
  double work = kLaterPolishing;
  job.in_order([&] {
    job.keeps_turn = !board_.pool.solution();
    if (!job.keeps_turn) return;
    work = kLeastPolishing +
           kPolishingShare * std::max<double>(record.work_so_far(), deadline.ticks());
  });
  if (job.keeps_turn) add_to_pool(path, /*tells_engine=*/false);
  const bool is_first = job.keeps_turn;
  Path shorter = own_polish ? own_polish(path) : path;
  if (is_first && has_waivers(model.task)) {
    Trading trading(scratch(), shorter, seed(30));
    trading.meet_more(kFirstTrading);
    shorter = trading.path();
  }
  shorter = eliminate_actions(scratch(), shorter, work);
  if (is_first && !temporal) {
    shorter = take_shortcuts(scratch(), std::move(shorter), kShortcutShare * work);
  }
  if (is_first && shorter == path) {
    change([](Blackboard&) {});
  } else {
    offer(std::move(shorter));
  }
  job.keeps_turn = false;
}

bool Worker::add_to_pool(Path path, bool tells_engine) {
  const std::optional<double> cost = scratch().cost_of_plan(path);
  if (!cost) return false;
  std::optional<Schedule> scheduled;
  if (temporal) scheduled = timed().schedule_if_promising(path, schedule_with_path().get());
  bool is_best = false;
  job.in_order([&] {
    Pool& pool = board_.pool;
    const std::shared_ptr<const Solution> before = pool.solution();
    is_best = pool.add(scratch_->task, std::move(path), *cost, record.name);
    if (is_best && before && std::isfinite(before->cost)) job.reward(before->cost - *cost);
    const bool has_new_schedule = scheduled && pool.add(std::move(*scheduled), record.name);
    if (tells_engine && (is_best || has_new_schedule || job.keeps_turn)) board_.on_change();
  });
  deadline.check_without_work();
  return is_best;
}

bool Worker::offer_lifted(Plan plan) {
  std::optional<Schedule> scheduled;
  if (temporal) {
    scheduled = ScheduleMaker(*temporal, deadline).schedule(plan);
    if (!scheduled) return false;
  }
  const double cost = temporal ? 0 : cost_of_plan(model.task, plan, deadline);
  change([&](Blackboard& board) {
    const bool is_best = scheduled ? board.pool.add(std::move(*scheduled), record.name)
                                   : board.pool.add(plan, cost, record.name);
    if (is_best || temporal) board.given_plan = std::make_shared<const Plan>(std::move(plan));
  });
  return true;
}

std::optional<double> Worker::offer_timed(TimedPlan plan) {
  const std::int64_t began = deadline.ticks();
  if (!schedules_) schedules_.emplace(*temporal, deadline);
  std::optional<Schedule> scheduled = schedules_->schedule(std::move(plan));
  next_offer_ = deadline.ticks() + kWorkPerOffer * (deadline.ticks() - began + kHandingOver);
  if (!scheduled) return std::nullopt;
  const double cost = scheduled->cost;
  change([&](Blackboard& board) { board.pool.add(std::move(*scheduled), record.name); });
  return cost;
}

void Worker::raise_lower_bound(double bound) {
  job.in_order([&] {
    Pool& pool = board_.pool;
    if (pool.solution()) bound = std::min(bound, pool.solution()->cost);
    pool.lower_bound = std::max(pool.lower_bound, bound);
  });
}

void Worker::prove(Proof proof) {
  change([&](Blackboard& board) { board.proof = std::max(board.proof, proof); });
}

}  // namespace sofai
