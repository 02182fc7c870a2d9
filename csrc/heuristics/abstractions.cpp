#include "heuristics/abstractions.h"

#include <set>

#include "abstraction/cegar.h"
#include "abstraction/diversification.h"
#include "abstraction/refined_patterns.h"

namespace sofai {
namespace {

// How the work of strengthening is shared.
constexpr double kSystematicPart = 0.2, kRefinedPart = 0.2;
constexpr double kWholeGoalPart = 0.08, kSubgoalPart = 0.08, kOrderPart = 0.45;
constexpr int kPatternPasses = 3;
constexpr std::size_t kMostRefinedPatterns = 4;
// Unused abstractions are kept up to a size of this part of the work.
constexpr double kSparePart = 0.005;
constexpr std::uint32_t kMostNewPartitionings = 100;

}  // namespace

AbstractionHeuristic::AbstractionHeuristic(Scratch& scratch, const FiniteVariables& variables)
    : deadline_(scratch.deadline),
      task_(scratch.task, variables, *scratch.transitions.mutexes, deadline_),
      patterns_(task_, deadline_),
      subgoals_(task_.goal),
      random_(scratch.seed) {
  if (!sees_goal()) return;
  for (const FactId fact : scratch.model.landmarks(deadline_).facts) {
    deadline_.tick(scratch.task.goal.size());
    const bool has_variable = variables[fact].variable != kNone;
    const bool is_goal = Span<FactId>(scratch.task.goal).has(fact);
    if (has_variable && !is_goal) subgoals_.push_back(variables[fact]);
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

  add_systematic_projections(samples, kSystematicPart * work);
  add_refined_projections(samples, kRefinedPart * work);
  add_cartesian_abstractions(samples, work);
  const double end = deadline_.ticks() + kOrderPart * work;
  CostPartitioner partitioner(task_, abstractions_, deadline_);
  const SampleStates alive = refute_dead_ends(partitioner, samples);
  for (std::size_t index = 0; index < std::min(alive.size(), kMostNewPartitionings); ++index) {
    partitionings_.push_back(partitioner.partition_for(alive[index], random_));
    if (deadline_.ticks() > end) break;
  }
  partitionings_ = best_partitionings(task_, std::move(partitionings_), alive, deadline_);
  tables_ = std::make_unique<LookupTables>(partitionings_, refutations_, deadline_);
  drop_unused_abstractions(kSparePart * work);
  ++version_;

  double gain = 0;
  for (const std::size_t index : samples.ids()) {
    const double after = evaluate(samples[index]);
    if (after > 0) gain += 1 - before[index] / after;
  }
  return gain / samples.size();
}

// The smallest stay, up to a total size, since they may serve another order.
void AbstractionHeuristic::drop_unused_abstractions(double spare_size) {
  const auto size_of = [](const SharedAbstraction& abstraction) {
    return 4.0 * abstraction->size() + abstraction->arcs.item_count() +
           abstraction->labels.item_count();
  };
  std::vector<SharedAbstraction> all = std::exchange(abstractions_, tables_->abstractions());
  const std::set<SharedAbstraction> used(abstractions_.begin(), abstractions_.end());
  deadline_.tick(64 * all.size());
  std::stable_sort(all.begin(), all.end(),
                   [&](const auto& a, const auto& b) { return size_of(a) < size_of(b); });
  for (SharedAbstraction& abstraction : all) {
    if (used.count(abstraction)) continue;
    if ((spare_size -= size_of(abstraction)) < 0) break;
    abstractions_.push_back(std::move(abstraction));
  }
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
void AbstractionHeuristic::add_systematic_projections(const SampleStates& samples, double work) {
  for (int pass = 0; pass < kPatternPasses; ++pass) {
    const bool adds_to_best = pass == 0 && !partitionings_.empty();
    const OperatorCosts& costs = adds_to_best ? partitionings_[0].unused_costs : task_.costs;
    patterns_.select(costs, samples, work / kPatternPasses, abstractions_);
  }
}

void AbstractionHeuristic::add_refined_projections(const SampleStates& samples, double work) {
  const double end = deadline_.ticks() + work;
  std::vector<FiniteFact> goals = task_.goal;
  random_.shuffle(goals.data(), goals.data() + goals.size());
  goals.resize(std::min<std::size_t>(goals.size(), kMostRefinedPatterns));
  for (std::size_t index = 0; index < goals.size() && deadline_.ticks() < end; ++index) {
    const double own_work = (end - deadline_.ticks()) / (goals.size() - index);
    SharedAbstraction projection =
        refined_projection(task_, goals[index].variable, samples, own_work, deadline_);
    if (projection) abstractions_.push_back(std::move(projection));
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

}  // namespace sofai
