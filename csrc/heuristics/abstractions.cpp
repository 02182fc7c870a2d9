#include "heuristics/abstractions.h"

#include <map>
#include <numeric>

#include "abstraction/cegar.h"

namespace sofai {
namespace {

// How the work of strengthening is shared.
constexpr double kPatternPart = 0.35, kWholeGoalPart = 0.08, kSubgoalPart = 0.17, kOrderPart = 0.4;
constexpr int kPatternPasses = 3;
constexpr std::uint32_t kMostNewPartitionings = 100;
// A partitioning must raise the estimates of this part of the samples.
constexpr double kLeastRaisedPart = 0.01;

}  // namespace

AbstractionHeuristic::AbstractionHeuristic(Scratch& scratch, const FiniteVariables& variables)
    : scratch_(scratch),
      deadline_(scratch.deadline),
      task_(scratch.task, variables, *scratch.transitions.mutexes, deadline_),
      patterns_(task_, deadline_),
      subgoals_(task_.goal),
      random_(scratch.seed) {
  if (!sees_goal()) return;
  for (const FactId fact : scratch.model.landmarks(deadline_).facts) {
    const bool has_variable = variables[fact].variable != kNone;
    if (has_variable && !Span<FactId>(scratch.task.goal).has(fact))
      subgoals_.push_back(variables[fact]);
  }
}

double AbstractionHeuristic::evaluate(FiniteState state) const {
  if (!tables_ || !task_.has_values_of(state)) return 0;
  deadline_.tick(tables_->work() + state.size() / 8);
  const std::uint32_t estimate = tables_->estimate(state);
  return estimate == LookupTables::kDeadEnd ? Heuristic::kDeadEnd : estimate / task_.cost_scale;
}

double AbstractionHeuristic::strengthen(const SampleStates& all_samples, double work) {
  const SampleStates samples = open_samples(all_samples);
  if (samples.size() == 0) return 0;
  std::vector<double> before;
  for (const std::size_t index : samples.ids()) before.push_back(evaluate(samples[index]));

  add_projections(samples, kPatternPart * work);
  add_cartesian_abstractions(samples, work);
  const double end = deadline_.ticks() + kOrderPart * work;
  CostPartitioner partitioner(task_, abstractions_, deadline_);
  const SampleStates alive = refute_dead_ends(partitioner, samples);
  for (std::size_t index = 0; index < std::min(alive.size(), kMostNewPartitionings); ++index) {
    partitionings_.push_back(partitioner.partition_for(alive[index], random_));
    if (deadline_.ticks() > end) break;
  }
  keep_best_partitionings(alive);
  tables_ = std::make_unique<LookupTables>(partitionings_, refutations_, deadline_);
  abstractions_ = tables_->abstractions();
  ++version_;

  double gain = 0;
  for (const std::size_t index : samples.ids()) {
    const double after = evaluate(samples[index]);
    if (after > 0) gain += 1 - before[index] / after;
  }
  return gain / samples.size();
}

// Those that it can estimate, and does not know to be dead ends.
SampleStates AbstractionHeuristic::open_samples(const SampleStates& samples) const {
  SampleStates open(deadline_);
  for (const std::size_t index : samples.ids()) {
    const FiniteState state = samples[index];
    if (task_.has_values_of(state) && evaluate(state) != Heuristic::kDeadEnd) open.push_back(state);
  }
  return open;
}

// The first pass looks for what can add to the best partitioning so far.
void AbstractionHeuristic::add_projections(const SampleStates& samples, double work) {
  for (int pass = 0; pass < kPatternPasses; ++pass) {
    const bool adds_to_best = pass == 0 && !partitionings_.empty();
    const OperatorCosts& costs = adds_to_best ? partitionings_[0].unused_costs : task_.costs;
    patterns_.select(costs, samples, work / kPatternPasses, abstractions_);
  }
}

void AbstractionHeuristic::add_cartesian_abstractions(const SampleStates& samples, double work) {
  const auto add = [&](const Subtask& subtask, double own_work) {
    abstractions_.push_back(cartesian_abstraction(task_, subtask, samples, own_work, deadline_));
  };
  add({Subtask::kAllFacts, task_.goal}, kWholeGoalPart * work);
  const double end = deadline_.ticks() + kSubgoalPart * work;
  random_.shuffle(subgoals_.data(), subgoals_.data() + subgoals_.size());
  for (std::size_t index = 0; index < subgoals_.size() && deadline_.ticks() < end; ++index) {
    if (const std::optional<Subtask> subtask = subtask_for(subgoals_[index])) {
      add(*subtask, (end - deadline_.ticks()) / (subgoals_.size() - index));
    }
  }
}

std::optional<Subtask> AbstractionHeuristic::subtask_for(FiniteFact fact) {
  if (value_in(task_.goal, fact.variable) == fact.value) return Subtask{Subtask::kAllFacts, {fact}};
  return landmark_subtask(task_, fact, deadline_);
}

// Keeps the abstractions that show samples to be dead ends, and returns the other samples.
SampleStates AbstractionHeuristic::refute_dead_ends(const CostPartitioner& partitioner,
                                                    const SampleStates& samples) {
  SampleStates alive(deadline_);
  for (const std::size_t index : samples.ids()) {
    const CostPartitioning::Term* term = partitioner.refutation_of(samples[index]);
    const auto is_same = [&](const auto& known) { return known.abstraction == term->abstraction; };
    if (!term) {
      alive.push_back(samples[index]);
    } else if (std::none_of(refutations_.begin(), refutations_.end(), is_same)) {
      refutations_.push_back(*term);
    }
  }
  return alive;
}

// Takes them greedily, by what each adds to the estimates of those taken before.
void AbstractionHeuristic::keep_best_partitionings(const SampleStates& samples) {
  const std::size_t count = samples.size();
  std::map<const Abstraction*, std::vector<AbstractId>> abstract_samples;
  std::vector<std::vector<double>> estimates;
  for (const CostPartitioning& partitioning : partitionings_) {
    std::vector<double>& sums = estimates.emplace_back(count);
    for (const auto& [abstraction, distances] : partitioning.terms) {
      std::vector<AbstractId>& states = abstract_samples[abstraction.get()];
      deadline_.tick(32 + count / 2 + (count - states.size()) * abstraction->function->work());
      while (states.size() < count)
        states.push_back((*abstraction->function)(samples[states.size()]));
      for (std::size_t index = 0; index < count; ++index) sums[index] += distances[states[index]];
    }
  }

  std::vector<CostPartitioning> kept;
  std::vector<double> highest(count);
  while (kept.size() < LookupTables::kMostPartitionings) {
    std::size_t best = kNone;
    double best_gain = 0;
    for (std::size_t candidate = 0; candidate < estimates.size(); ++candidate) {
      deadline_.tick(count / 2);
      double gain = 0, raised = 0;
      for (std::size_t index = 0; index < count; ++index) {
        if (estimates[candidate][index] <= highest[index]) continue;
        gain += estimates[candidate][index] - highest[index];
        ++raised;
      }
      if (raised < kLeastRaisedPart * count || gain <= best_gain) continue;
      best = candidate;
      best_gain = gain;
    }
    if (best == kNone) break;
    for (std::size_t index = 0; index < count; ++index) {
      highest[index] = std::max(highest[index], estimates[best][index]);
    }
    kept.push_back(std::move(partitionings_[best]));
  }
  partitionings_ = std::move(kept);
}

}  // namespace sofai
