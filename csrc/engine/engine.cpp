#include "engine/engine.h"

namespace sofai {
namespace {

// The part of the memory that a worker may use beside the grounding, until that has failed.
constexpr double kMemoryBesideGrounding = 0.125;
// From this many conditions in the ground relaxation on, a lifted one is often much smaller.
constexpr std::size_t kLargeRelaxation = 40'000;

bool is_lifted(const WorkerRow& row) {
  return row.start == Start::kUntilGrounded || row.start == Start::kWhileLarge ||
         row.start == Start::kEarlyPolicy;
}

// Whether a lifted worker can still pay, now that the task is grounded.
bool outlasts_grounding(const WorkerRow& row, const Blackboard& board) {
  if (row.start != Start::kWhileLarge || board.temporal) return false;
  return board.model->ground_model().relaxation.conditions.item_count() >= kLargeRelaxation;
}

}  // namespace

std::shared_ptr<Engine> Engine::on(std::shared_ptr<TaskModel> model, EngineOptions options) {
  const auto discard = [](Engine* engine) {
    const std::size_t bytes = engine->memory_->used();
    free_without_waiting(std::unique_ptr<Engine>(engine), bytes);
  };
  return {new Engine(std::move(model), std::move(options)), discard};
}

Engine::Engine(std::shared_ptr<TaskModel> model, EngineOptions options)
    : options_(std::move(options)),
      table_(options_.is_optimal ? optimal_workers() : anytime_workers()),
      memory_(std::make_shared<MemoryBudget>(MemoryBudget::kUnlimited, model->memory)),
      board_{std::move(model), options_.temporal, options_.seed, [this] { update(); }},
      latest_(table_.size()),
      scheduler_(options_.threads, memory_) {
  for (const auto& [name, factor] : options_.share_factors) {
    const auto has_name = [&name = name](const WorkerRow& row) { return row.name == name; };
    if (std::none_of(table_.begin(), table_.end(), has_name) || !(factor >= 0)) {
      throw std::invalid_argument("there is no such share for a worker " + name);
    }
  }
}

// A pause must change nothing, so only the caller's input is a reason to update at the start.
void Engine::run(Deadline& deadline) {
  if (std::exchange(has_new_input_, false)) update();
  // A run also ends when the last worker falls asleep, and the next update then sees that.
  while (status_ == kSearching && !has_plan_to_report()) {
    scheduler_.run(deadline);
    if (!scheduler_.is_idle()) return;
    update();
  }
}

void Engine::suggest(Plan prefix) {
  if (prefix.size() == 0) return;
  board_.prefix = std::make_shared<const Plan>(std::move(prefix));
  has_new_input_ = true;
}

void Engine::offer(Plan plan) {
  board_.given_plan = std::make_shared<const Plan>(std::move(plan));
  has_callers_plan_ = true;
  has_new_input_ = true;
}

void Engine::guide(std::shared_ptr<const Model> policy) {
  if (policy == board_.policy) return;
  board_.policy = std::move(policy);
  has_new_input_ = true;
}

std::optional<Pool::News> Engine::take_plan() {
  if (!options_.is_optimal) return counted_in(*memory_, [this] { return board_.pool.take_news(); });
  if (status_ != kOptimal || std::exchange(has_reported_optimum_, true)) return std::nullopt;
  const Solution& best = *board_.pool.solution();
  return Pool::News{board_.model->ground_model().task->plan_of(best.path), best.worker};
}

bool Engine::has_plan_to_report() const {
  return !options_.is_optimal && has_answer_ && board_.pool.has_news();
}

// Brings the workers and the status into line with the blackboard.
void Engine::update() {
  if (status_ != kSearching) return;
  if (!has_answer_ && board_.pool.has_answer()) {
    has_answer_ = true;
    // Which plan is proved optimal must not depend on the threads.
    if (!options_.is_optimal) scheduler_.give_up_order();
  }
  for (Member& member : members_) {
    if (is_obsolete(member.row)) {
      dismiss(member);
    } else {
      member.job->share = share_of(member.row);
    }
    if (board_.model->has_grounding_failed()) {
      member.job->memory.set_limit(MemoryBudget::kUnlimited);
    }
  }
  start_due_workers();
  scheduler_.wake_if_ready();

  status_ = final_status();
  if (status_ == kOptimal) conclude_optimal();
  if (status_ != kSearching || has_plan_to_report()) scheduler_.interrupt();
}

// A plan of the lifted search that could not be taken in has never been compared with the solution.
// The caller must then get the solution, since the proof is for that.
void Engine::conclude_optimal() {
  Pool& pool = board_.pool;
  pool.lower_bound = pool.solution()->cost;
  pool.note_known(*board_.model->ground_model().task, std::numeric_limits<double>::infinity(),
                  /*length=*/0);
}

void Engine::start_due_workers() {
  const double now = scheduler_.now();
  std::optional<Yardsticks> yardsticks;
  for (std::size_t index = 0; index < table_.size(); ++index) {
    const WorkerRow& row = table_[index];
    Member* const earlier = latest_[index];
    if (earlier && !needs_new_start(*earlier)) continue;
    if (!is_due(row) || is_obsolete(row) || !row.suits(board_)) continue;
    if (!yardsticks) {
      yardsticks = {0, 0, work_so_far()};
      if (board_.is_grounded) {
        const GroundModel& ground = board_.model->ground_model();
        yardsticks->evaluation = ground.relaxation.conditions.item_count();
        yardsticks->mutexes = Mutexes::estimated_work(*ground.task);
      }
    }
    // One that takes another's place gets no new head start.
    const bool replaces = earlier && !earlier->job->has_ended() && row.start != Start::kGivenPlan;
    const double delay = replaces ? earlier->job->position() - now : row.delay(*yardsticks);
    if (earlier) dismiss(*earlier);
    start(row, now, delay);
    latest_[index] = &members_.back();
  }
}

// One that had too little memory beside the grounding gets another try if that fails.
bool Engine::needs_new_start(const Member& earlier) const {
  if (earlier.input != input_for(earlier.row)) return true;
  return earlier.is_out_of_memory && !earlier.has_all_memory &&
         board_.model->has_grounding_failed();
}

bool Engine::is_due(const WorkerRow& row) const {
  const bool has_solution = board_.pool.solution() != nullptr;
  switch (row.start) {
    case Start::kAtOnce:
    case Start::kWhileLarge:
      return true;
    case Start::kUntilGrounded:
      return !board_.model->is_grounded();
    case Start::kEarlyPolicy:
      return !board_.model->is_grounded() && input_for(row);
    case Start::kGrounded:
      return board_.is_grounded;
    case Start::kPrefix:
    case Start::kPolicy:
      return board_.is_grounded && input_for(row) && !has_solution;
    case Start::kGivenPlan:
      return board_.is_grounded && input_for(row);
    case Start::kSolution:
      return has_solution;
    case Start::kTimedTask:
      return board_.timed_model != nullptr;
    case Start::kTimeMatters:
      return board_.is_grounded && board_.temporal &&
             (has_solution || !board_.temporal->timed_literals.empty());
  }
  return false;
}

bool Engine::is_obsolete(const WorkerRow& row) const {
  if (share_of(row) == 0) return true;
  if (is_lifted(row)) {
    if (board_.is_grounded && !outlasts_grounding(row, board_)) return true;
    // Until the task is grounded, only another lifted worker can find a cheaper plan.
    if (has_answer_ && (board_.is_grounded || board_.temporal)) return true;
    return has_callers_plan_ || board_.proof != Proof::kNothing;
  }
  // In a temporal task, the end of the sequential search leaves the schedule open.
  if (board_.proof != Proof::kNoCheaperSolution || row.start == Start::kAtOnce) return false;
  if (row.start == Start::kTimedTask) return false;
  const bool is_about_time = row.start == Start::kTimeMatters || row.start == Start::kGivenPlan;
  return !is_about_time || !board_.pool.solution();
}

std::shared_ptr<const void> Engine::input_for(const WorkerRow& row) const {
  if (row.start == Start::kPrefix) return board_.prefix;
  if (row.start == Start::kPolicy || row.start == Start::kEarlyPolicy) return board_.policy;
  if (row.start == Start::kGivenPlan) return board_.given_plan;
  return nullptr;
}

void Engine::start(const WorkerRow& row, double now, double delay) {
  Member& member = members_.emplace_back(Member{row, input_for(row)});
  member.record = {row.name, [this] { return work_so_far(); }};
  member.first_position = now + std::max(delay, 0.0);
  member.job = &scheduler_.start(share_of(row), now + delay,
                                 [this, &member](Job& job) { run_worker(member, job); });
  if (is_lifted(row) && !board_.model->has_grounding_failed()) {
    member.has_all_memory = false;
    member.job->memory.set_limit(kMemoryBesideGrounding * board_.model->memory->limit());
  }
}

void Engine::dismiss(Member& member) {
  member.last_position = std::min(member.last_position, scheduler_.now());
  scheduler_.dismiss(*member.job);
}

// A worker that runs out of memory is dropped, and the others go on.
void Engine::run_worker(Member& member, Job& job) {
  bool is_out_of_memory = false;
  try {
    const MemoryScope scope(job.memory);
    Worker worker(job, board_, member.record);
    member.row.body(worker);
  } catch (const std::bad_alloc&) {
    is_out_of_memory = true;
  }
  job.in_order([&] {
    dismiss(member);
    member.is_out_of_memory = is_out_of_memory;
    update();
  });
}

double Engine::share_of(const WorkerRow& row) const {
  const auto factor = options_.share_factors.find(row.name);
  const double share = has_answer_ ? row.later_share : row.share;
  return factor == options_.share_factors.end() ? share : share * factor->second;
}

// It counts positions and not ticks, since further threads run ahead.
double Engine::work_so_far() const {
  const double now = scheduler_.now();
  double work = 0;
  for (const Member& member : members_) {
    const double end = std::min(now, member.last_position);
    work += member.row.share * std::max(end - member.first_position, 0.0);
  }
  return work;
}

Engine::Status Engine::final_status() const {
  if (board_.proof == Proof::kNoPlan) return kUnsolvable;
  if (board_.is_exhausted && !has_answer_) return kNothingLeft;
  if (board_.proof == Proof::kNoCheaperSolution && !board_.temporal) {
    return board_.pool.solution() ? kOptimal : kUnsolvable;
  }
  if (board_.proof == Proof::kNoCheapestSolution && options_.is_optimal) return kUnbounded;
  const bool is_improving = has_answer_ && !options_.is_optimal;
  const auto goes_on = [&](const Member& member) {
    return member.job->is_awake() && (member.row.role == Role::kLeads || is_improving);
  };
  if (std::any_of(members_.begin(), members_.end(), goes_on)) return kSearching;
  const auto is_out_of_memory = [](const Member* member) {
    return member && member->is_out_of_memory;
  };
  return std::any_of(latest_.begin(), latest_.end(), is_out_of_memory) ? kOutOfMemory
                                                                       : kNothingLeft;
}

std::size_t Engine::expansions() const {
  std::size_t total = 0;
  for (const Member& member : members_) total += member.record.expansions;
  return total;
}

std::optional<std::uint32_t> Engine::open_goals() const {
  std::uint32_t fewest = kNone;
  for (const Member& member : members_) fewest = std::min(fewest, member.record.fewest_open_goals);
  return fewest == kNone ? std::nullopt : std::optional(fewest);
}

std::map<std::string_view, double> Engine::work() const {
  std::map<std::string_view, double> ticks;
  for (const Member& member : members_) {
    if (member.job->deadline.ticks() > 0) ticks[member.row.name] += member.job->deadline.ticks();
  }
  return ticks;
}

}  // namespace sofai
