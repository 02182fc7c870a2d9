#include "optimal/trial.h"

#include "heuristics/lm_cut.h"
#include "optimal/astar.h"

namespace sofai {
namespace {

constexpr std::uint32_t kTrialSamples = 100;
constexpr double kTrialRounds[] = {3e4, 3e5, 1e6};

class Trial {
 public:
  explicit Trial(Scratch& scratch) : scratch_(scratch), space_(scratch) {}

  std::map<std::string, double> run() {
    AStar blind(scratch_, space_, nullptr, nullptr);
    solve("blind", blind);

    AbstractionHeuristic abstractions(scratch_, space_.variables());
    SampleStates samples(scratch_.deadline);
    Random random(0);
    blind.add_samples(kTrialSamples, random, samples);
    for (const double work : kTrialRounds) {
      if (abstractions.sees_goal()) abstractions.strengthen(samples, work);
    }
    AStar quick(scratch_, space_, &abstractions, nullptr);
    solve("abstractions", quick);
    estimate_along_plan("abstractions", [&](const GroundState& state) {
      return abstractions.evaluate(values_of(state));
    });

    AStar thorough(scratch_, space_, nullptr, lm_cut()(scratch_, scratch_.task.goal));
    solve("lm_cut", thorough);
    const std::unique_ptr<Heuristic> cuts = lm_cut()(scratch_, scratch_.task.goal);
    estimate_along_plan(
        "lm_cut", [&](const GroundState& state) { return cuts->evaluate(state, kNone, kNone); });

    const PrunedSpace::Payoffs& payoffs = space_.payoffs();
    figures_["dead_ends"] = payoffs.dead_ends.total_pruned();
    figures_["stubborn"] = payoffs.stubborn_sets.total_pruned();
    figures_["symmetric"] = payoffs.symmetries.total_pruned();
    return figures_;
  }

 private:
  void solve(const std::string& name, AStar& search) {
    Search::Outcome outcome;
    while ((outcome = search.step()) == Search::kSearching) continue;
    figures_[name] = std::numeric_limits<double>::infinity();
    if (outcome != Search::kFound) return;
    plan_ = search.path();
    figures_[name] = scratch_.cost_of_plan(*plan_).value_or(kUndefined);
  }

  template <class Estimate>
  void estimate_along_plan(const std::string& name, const Estimate& estimate) {
    if (!plan_) return;
    GroundState state = scratch_.initial_state();
    double highest = figures_[name + "_start"] = estimate(state), spent = 0;
    for (const OperatorId op : *plan_) {
      spent += scratch_.advance(op, state).value();
      highest = std::max(highest, spent + estimate(state));
    }
    figures_[name + "_excess"] = highest - spent;
  }

  std::vector<FiniteValue> values_of(const GroundState& state) const {
    std::vector<FiniteValue> values(space_.variables().size(), kNoFact);
    state.each_fact([&](FactId fact) {
      const auto [variable, value] = space_.variables()[fact];
      if (variable != kNone) values[variable] = value;
    });
    return values;
  }

  Scratch& scratch_;
  PrunedSpace space_;
  std::optional<Path> plan_;
  std::map<std::string, double> figures_;
};

}  // namespace

std::map<std::string, double> try_optimal_methods(TaskModel& model, Deadline& deadline) {
  if (!model.ground(deadline) || !model.ground_model().task->numbers->is_monotone) return {};
  std::size_t expansions = 0;
  Scratch scratch(model, /*seed=*/0, deadline, expansions);
  scratch.prune_with(model.mutexes(deadline));
  return Trial(scratch).run();
}

}  // namespace sofai
