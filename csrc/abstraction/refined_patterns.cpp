#include "abstraction/refined_patterns.h"

#include "abstraction/saturation.h"

namespace sofai {
namespace {

constexpr std::uint32_t kMostPlansFollowed = 16;
// So many variables may turn out too large before the pattern is final.
constexpr int kMostRefusals = 3;

class PatternRefiner {
 public:
  PatternRefiner(const SasTask& task, const SampleStates& samples, Deadline& deadline)
      : task_(task), samples_(samples), deadline_(deadline), positive_costs_(task.costs) {
    // No cycle may be free, or an abstract plan could go round it for ever.
    for (WholeCost& cost : positive_costs_) cost = std::max(cost, 1);
  }

  SharedAbstraction run(FiniteId next, double work) {
    const double end = deadline_.ticks() + work;
    Projector projector(task_, deadline_);
    std::vector<FiniteId> pattern, tried;
    SharedAbstraction projection;
    flaws_.assign(task_.variables.size(), 0);
    for (int refusals = 0; refusals < kMostRefusals && deadline_.ticks() < end;) {
      pattern.push_back(next);
      tried.push_back(next);
      if (SharedAbstraction larger = projector.project(pattern, end - deadline_.ticks())) {
        projection = std::move(larger);
        count_flaws(*projection);
      } else {
        pattern.pop_back();
        ++refusals;
      }
      for (const FiniteId variable : tried) flaws_[variable] = 0;
      next = FiniteId(std::max_element(flaws_.begin(), flaws_.end()) - flaws_.begin());
      if (flaws_[next] == 0) break;
    }
    return projection;
  }

 private:
  struct Step {
    AbstractId target = kNone;
    std::uint32_t label = kNone;
  };

  // For each abstract state, the first step of a cheapest plan.
  std::vector<Step> first_steps(const Abstraction& projection) {
    Saturator saturator(deadline_);
    const GoalDistances distances = saturator.goal_distances(projection, positive_costs_);
    const std::vector<WholeCost> costs = saturator.label_costs(projection, positive_costs_);
    std::vector<Step> steps(projection.size());
    for (const AbstractId target : projection.arcs.ids()) {
      deadline_.tick(2 + projection.arcs[target].size() / 2);
      if (distances[target] == kNoWayToGoal) continue;
      for (const auto [source, label] : projection.arcs[target]) {
        if (distances[source] == distances[target] + costs[label]) steps[source] = {target, label};
      }
    }
    return steps;
  }

  // A goal that is left open counts for less than a precondition that fails.
  void count_flaws(const Abstraction& projection) {
    const std::vector<Step> steps = first_steps(projection);
    flaws_.assign(task_.variables.size(), 0);
    for (std::size_t index = 0; index < std::min(samples_.size(), kMostPlansFollowed); ++index) {
      real_.assign(samples_[index].begin(), samples_[index].end());
      Step step = steps[(*projection.function)(real_)];
      for (; step.target != kNone; step = steps[step.target]) {
        const SasOperatorId op = most_applicable(projection.labels[step.label]);
        blame(task_.preconditions[op], kPreconditionWeight);
        for (const auto [variable, value] : task_.effects[op]) real_[variable] = value;
      }
      blame(task_.goal, 1);
    }
  }

  // Among the cheapest operators, one with the fewest preconditions that fail.
  SasOperatorId most_applicable(Span<SasOperatorId> operators) const {
    const auto rank = [&](SasOperatorId op) {
      const Span<FiniteFact> needed = task_.preconditions[op];
      deadline_.tick(needed.size());
      const auto fails = [&](FiniteFact fact) { return real_[fact.variable] != fact.value; };
      return std::pair(task_.costs[op], std::count_if(needed.begin(), needed.end(), fails));
    };
    return *std::min_element(operators.begin(), operators.end(),
                             [&](SasOperatorId a, SasOperatorId b) { return rank(a) < rank(b); });
  }

  // The plan goes on as if the facts held.
  void blame(Span<FiniteFact> facts, std::uint32_t weight) {
    deadline_.tick(4 + facts.size());
    for (const auto [variable, value] : facts) {
      if (std::exchange(real_[variable], value) != value) flaws_[variable] += weight;
    }
  }

  static constexpr std::uint32_t kPreconditionWeight = 4;

  const SasTask& task_;
  const SampleStates& samples_;
  Deadline& deadline_;
  OperatorCosts positive_costs_;
  std::vector<std::uint32_t> flaws_;  // by variable
  std::vector<FiniteValue> real_;
};

}  // namespace

SharedAbstraction refined_projection(const SasTask& task, FiniteId first,
                                     const SampleStates& samples, double work, Deadline& deadline) {
  deadline.tick(task.operator_count() / 2);
  return PatternRefiner(task, samples, deadline).run(first, work);
}

}  // namespace sofai
