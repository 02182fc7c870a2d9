#include "search/means_ends.h"

namespace sofai {
namespace {

// A frame's facts may undo each other, and a means may fail, so each fact gets more than one try.
constexpr std::size_t kTriesPerFact = 3, kSpareTries = 4;
// The tries in all frames for one goal. The limit grows each time that it is reached.
constexpr double kFirstMostTries = 1000, kGrowthOfTries = 1.3;
// Numbers can ask for millions of repetitions. Handing on such a plan would overrun any deadline.
constexpr std::size_t kMostSteps = 100'000;
// The chance to pass over the cheapest means, where the means vary.
constexpr double kVariation = 0.1;
// Where every step can be undone, keeping the way back open hinders as often as it helps.
constexpr double kChanceToLeaveNoWayBack = 0.5;

}  // namespace

MeansEnds::MeansEnds(Scratch& scratch, const GroundState& start, bool is_reversible)
    : scratch_(scratch),
      task_(scratch.task),
      deadline_(scratch.deadline),
      planner_(scratch.planner(Weighting::kCosts)),
      random_(2 + scratch.seed),
      deleters_(scratch.deadline),
      is_reversible_(is_reversible),
      start_(start),
      state_(start),
      path_(scratch.deadline),
      protected_(scratch.deadline),
      protections_(scratch.deadline, task_.facts.size(), 0),
      failed_means_(scratch.deadline),
      left_out_(scratch.deadline),
      most_tries_(kFirstMostTries) {
  const auto& operators = scratch.relaxation.operators;
  deleters_.group(task_.facts.size(), deadline_, [&](auto put) {
    for (const RelaxedId id : operators.ids()) {
      if (operators[id].op == kNone) continue;
      for (const FactId fact : task_.deletes[task_.first_effect(operators[id].op)]) put(fact, id);
    }
  });
}

void MeansEnds::go_back_to(std::size_t length) {
  if (length == path_.size()) return;
  path_.resize(length);
  state_ = start_;
  for (const OperatorId op : path_) scratch_.transitions.apply(op, state_);
}

void MeansEnds::start_here() {
  start_ = state_;
  path_.clear();
}

void MeansEnds::keep(Span<FactId> facts) {
  failed_means_.clear();
  protect_only_first(0);
  for (const FactId fact : facts) protect(fact);
}

bool MeansEnds::explore(Span<FactId> facts, std::size_t wanted) {
  left_out_.assign(failed_means_);
  for (const FactId fact : protected_) left_out_.append(deleters_[fact]);
  deadline_.tick(protected_.size() + left_out_.size());
  planner_.start_from(state_);
  is_explored_ = planner_.costs.explore_without(left_out_, state_, facts, wanted);
  return is_explored_;
}

void MeansEnds::begin(FactId goal, bool varies) {
  assert(is_explored_ && !is_busy());
  varies_ = varies;
  tries_ = 0;
  stack_.push_back({{goal}, kNone, kNone, protected_.size(), path_.size()});
}

// It goes on for as long as frames are pushed, since one exploration serves them all.
MeansEnds::Progress MeansEnds::work() {
  assert(is_busy());
  Progress progress;
  std::size_t depth;
  do {
    depth = stack_.size();
    progress = work_on_top_frame();
  } while (stack_.size() > depth);
  is_explored_ = false;
  return progress;
}

MeansEnds::Progress MeansEnds::work_on_top_frame() {
  const Frame& frame = stack_.back();
  protect_only_first(frame.protected_size);
  const auto is_open = [&](FactId fact) { return !state_.has(fact); };
  const auto open = std::find_if(frame.facts.begin(), frame.facts.end(), is_open);
  if (open == frame.facts.end()) {
    complete_top_frame();
    return stack_.empty() ? kMet : kWorking;
  }
  if (++tries_ > most_tries_) {
    most_tries_ *= kGrowthOfTries;
    stack_.resize(1);
  } else if (frame.sought.size() < kSpareTries + kTriesPerFact * frame.facts.size()) {
    if (seek(*open)) return kWorking;
  }
  give_up_top_frame();
  return stack_.empty() ? kFailed : kWorking;
}

// The first fact may have been in the way of the second, so the other order gets a try.
void MeansEnds::give_up_top_frame() {
  Frame& frame = stack_.back();
  go_back_to(frame.first_step);
  if (frame.facts.size() == 1 || frame.sought.size() < 2 || frame.is_reordered) {
    failed_means_.push_back(frame.means);
    stack_.pop_back();
    return;
  }
  const auto second = std::find(frame.facts.begin(), frame.facts.end(), frame.sought[1]);
  std::rotate(frame.facts.begin(), second, second + 1);
  frame.is_reordered = true;
  frame.sought.clear();
}

// The means may be an axiom, which takes no step.
void MeansEnds::complete_top_frame() {
  const RelaxedId means = stack_.back().means;
  const OperatorId op = means == kNone ? kNone : scratch_.relaxation.operators[means].op;
  if (op != kNone && scratch_.transitions.try_to_apply(op, state_)) path_.push_back(op);
  stack_.pop_back();
}

// Meets a fact of the top frame, or pushes a frame for it. False if there is no way to it.
bool MeansEnds::seek(FactId fact) {
  ++scratch_.expansions;
  deadline_.tick(32 + stack_.size());
  const auto is_for_it = [&](const Frame& frame) { return frame.purpose == fact; };
  if (std::any_of(stack_.begin(), stack_.end(), is_for_it)) return false;
  if (!find_relaxed_plan(fact)) return false;
  protect_what_is_met(fact);
  stack_.back().sought.push_back(fact);
  if (!find_relaxed_plan(fact)) return false;
  if (!follow_relaxed_plan(fact)) push_frame_for(fact);
  return true;
}

void MeansEnds::protect_what_is_met(FactId sought) {
  const Frame& frame = stack_.back();
  for (const FactId met : frame.facts) protect_if_possible(met, sought);
  if (is_reversible_ && random_.fraction() < kChanceToLeaveNoWayBack) return;
  // A met fact may have to be given up for a while, so the way back to it should stay open too.
  for (std::size_t step = path_.size(); step-- > frame.first_step;) {
    for (const FactId used : task_.preconditions[path_[step]]) protect_if_possible(used, sought);
  }
}

void MeansEnds::push_frame_for(FactId fact) {
  const AdditiveCosts& costs = planner_.costs;
  if (varies_ && random_.fraction() < kVariation) {
    failed_means_.push_back(costs[fact].supporter);
    const bool has_another = explore({&fact, 1}, 1);
    failed_means_.pop_back();
    if (!has_another && !explore({&fact, 1}, 1)) return;
  }
  Frame frame{{}, fact, costs[fact].supporter, protected_.size(), path_.size()};
  for (const NodeId node : scratch_.relaxation.conditions[frame.means]) {
    if (const FactId needed = task_.fact_of(node); needed != kNone) frame.facts.push_back(needed);
  }
  const auto is_dearer = [&](FactId a, FactId b) { return costs[a].cost > costs[b].cost; };
  std::stable_sort(frame.facts.begin(), frame.facts.end(), is_dearer);
  stack_.push_back(std::move(frame));
}

// Leaves the plan in the planner. The last exploration serves again where its plan is allowed.
bool MeansEnds::find_relaxed_plan(FactId fact) {
  if (is_explored_ && cost_of(fact) != kNone) {
    planner_.plan_for(fact);
    if (is_relaxed_plan_allowed()) return true;
  }
  if (!explore({&fact, 1}, 1)) return false;
  planner_.plan_for(fact);
  return true;
}

bool MeansEnds::is_relaxed_plan_allowed() const {
  deadline_.tick(2 * planner_.steps().size());
  for (const RelaxedStep& step : planner_.steps()) {
    for (const FactId fact : task_.deletes[task_.first_effect(step.op)]) {
      if (protections_[fact] > 0) return false;
    }
  }
  return true;
}

// Takes the plan's steps if they all apply and lead to the fact, and otherwise none of them.
bool MeansEnds::follow_relaxed_plan(FactId fact) {
  deadline_.tick(state_.bits.size() / 4);
  const std::size_t length = path_.size();
  trial_ = state_;
  bool applies = true;
  for (const RelaxedStep& step : planner_.steps()) {
    for (std::uint32_t done = 0; applies && done < step.repetitions; ++done) {
      applies = path_.size() < kMostSteps && scratch_.transitions.try_to_apply(step.op, trial_);
      path_.push_back(step.op);
    }
  }
  if (!applies || !trial_.has(fact)) {
    path_.resize(length);
    return false;
  }
  std::swap(state_, trial_);
  return true;
}

// Protects `kept` if it holds, unless that puts `sought` out of reach.
void MeansEnds::protect_if_possible(FactId kept, FactId sought) {
  deadline_.tick();
  if (!state_.has(kept) || protections_[kept] > 0) return;
  protect(kept);
  if (!find_relaxed_plan(sought)) protect_only_first(protected_.size() - 1);
}

void MeansEnds::protect(FactId fact) {
  deadline_.tick(2);
  protected_.push_back(fact);
  ++protections_[fact];
}

void MeansEnds::protect_only_first(std::size_t count) {
  while (protected_.size() > count) --protections_[protected_.pop_back()];
}

}  // namespace sofai
