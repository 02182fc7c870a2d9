#include "abstraction/diversification.h"

#include <map>
#include <numeric>
#include <set>

#include "abstraction/lookup_tables.h"

namespace sofai {
namespace {

// A partitioning must raise the estimates of this part of the samples.
constexpr double kLeastRaisedPart = 0.01;
// About what a state costs the search without any lookup, in ticks.
constexpr double kWorkPerState = 120;
// Estimates that rise by an operator's mean cost are taken to make the search e^3 times smaller.
constexpr double kShrinkage = 3;

using SampleEstimates = std::vector<double>;

std::vector<SampleEstimates> estimate_samples(const std::vector<CostPartitioning>& partitionings,
                                              const SampleStates& samples, Deadline& deadline) {
  std::map<const Abstraction*, std::vector<AbstractId>> abstract_samples;
  std::vector<SampleEstimates> estimates;
  for (const CostPartitioning& partitioning : partitionings) {
    SampleEstimates& sums = estimates.emplace_back(samples.size());
    for (const auto& [abstraction, distances] : partitioning.terms) {
      std::vector<AbstractId>& states = abstract_samples[abstraction.get()];
      while (states.size() < samples.size()) {
        deadline.tick(abstraction->function->work());
        states.push_back((*abstraction->function)(samples[states.size()]));
      }
      deadline.tick(32 + samples.size() / 2);
      for (const std::size_t index : samples.ids()) sums[index] += distances[states[index]];
    }
  }
  return estimates;
}

// On average, or 0 if it raises too few.
double gain_over(const SampleEstimates& highest, const SampleEstimates& estimates) {
  double gain = 0, raised = 0;
  for (std::size_t index = 0; index < highest.size(); ++index) {
    gain += std::max(estimates[index] - highest[index], 0.0);
    raised += estimates[index] > highest[index];
  }
  return raised > kLeastRaisedPart * highest.size() ? gain / highest.size() : 0;
}

double mean_positive_cost(const OperatorCosts& costs) {
  const double count = costs.size() - std::count(costs.begin(), costs.end(), 0);
  return count == 0 ? 1 : std::accumulate(costs.begin(), costs.end(), 0.0) / count;
}

}  // namespace

std::vector<CostPartitioning> best_partitionings(const SasTask& task,
                                                 std::vector<CostPartitioning> candidates,
                                                 const SampleStates& samples, Deadline& deadline) {
  const std::vector<SampleEstimates> estimates = estimate_samples(candidates, samples, deadline);
  const double unit = mean_positive_cost(task.costs);
  std::set<const Abstraction*> looked_up;
  double work = kWorkPerState;
  const auto work_with = [&](const CostPartitioning& candidate) {
    double total = work;
    for (const CostPartitioning::Term& term : candidate.terms) {
      deadline.tick(8);
      if (!looked_up.count(term.abstraction.get())) total += 1 + term.abstraction->function->work();
    }
    return total;
  };

  std::vector<CostPartitioning> kept;
  SampleEstimates highest(samples.size());
  while (kept.size() < LookupTables::kMostPartitionings) {
    std::size_t best = kNone;
    double best_worth = 0;
    for (std::size_t index = 0; index < candidates.size(); ++index) {
      deadline.tick(samples.size() / 2);
      const double gain = gain_over(highest, estimates[index]);
      const double worth = kShrinkage * gain / unit - std::log(work_with(candidates[index]) / work);
      if (worth > best_worth) std::tie(best, best_worth) = std::pair(index, worth);
    }
    if (best == kNone) break;
    work = work_with(candidates[best]);
    for (const CostPartitioning::Term& term : candidates[best].terms)
      looked_up.insert(term.abstraction.get());
    for (const std::size_t index : samples.ids())
      highest[index] = std::max(highest[index], estimates[best][index]);
    kept.push_back(std::exchange(candidates[best], {}));
  }
  return kept;
}

}  // namespace sofai
