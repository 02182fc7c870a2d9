#include "abstraction/cegar.h"

#include "abstraction/shortest_paths.h"

namespace sofai {
namespace {

constexpr std::size_t kMostCartesianArcs = 4'000'000;
constexpr std::uint32_t kMostStarts = 16;

class Refiner {
 public:
  Refiner(const SasTask& task, Deadline& deadline)
      : task_(task), deadline_(deadline), graph_(task, deadline) {}

  SharedAbstraction run(const Subtask& subtask, const SampleStates& starts, double work) && {
    const double end = deadline_.ticks() + work;
    if (subtask.kind == Subtask::kAllFacts) {
      separate_states_with_all(subtask.facts);
    } else {
      separate_states_with_any(subtask.facts);
    }
    CartesianDistances distances(graph_, task_.costs, deadline_);
    const std::uint32_t count = std::min(starts.size(), kMostStarts);
    std::uint32_t turn = 0, flawless = 0;
    while (flawless < count && deadline_.ticks() < end && graph_.arc_count() < kMostCartesianArcs) {
      const std::optional<Flaw> flaw = find_flaw(starts[turn++ % count], distances);
      flawless = flaw ? 0 : flawless + 1;
      if (flaw)
        distances.update(flaw->state, graph_.split(flaw->state, flaw->variable, flaw->wanted));
    }
    return std::move(graph_).finish();
  }

 private:
  // The abstract plan would go on from `state` if the variable had one of the wanted values.
  struct Flaw {
    AbstractId state;
    FiniteId variable;
    std::vector<FiniteValue> wanted;
  };

  void separate_states_with_all(Span<FiniteFact> facts) {
    AbstractId state(0);
    for (const FiniteFact& fact : facts) {
      if (task_.values(fact.variable).size() == 1) continue;
      state = graph_.split(state, fact.variable, {&fact.value, 1});
    }
    graph_.make_goal(state);
  }

  // Those of one variable are consecutive.
  void separate_states_with_any(Span<FiniteFact> facts) {
    const AbstractId rest(0);
    std::vector<FiniteValue> values;
    for (const FiniteFact& fact : facts) {
      values.push_back(fact.value);
      if (&fact + 1 != facts.end() && (&fact + 1)->variable == fact.variable) continue;
      graph_.make_goal(graph_.split(rest, fact.variable, values));
      values.clear();
    }
  }

  // It follows any shortest abstract path for as long as the real state can.
  std::optional<Flaw> find_flaw(FiniteState start, const CartesianDistances& distances) {
    deadline_.tick(16 + start.size() / 4);
    real_.assign(start.begin(), start.end());
    AbstractId state = graph_.state_of(start);
    if (!distances.reaches_goal(state)) return std::nullopt;
    while (!graph_.is_goal(state)) {
      const CartesianGraph::Arc *failed = nullptr, *taken = nullptr;
      for (const CartesianGraph::Arc& arc : graph_.outgoing(state)) {
        deadline_.tick();
        if (!distances.is_optimal(state, arc)) continue;
        if (can_follow(arc)) {
          taken = &arc;
          break;
        }
        if (!failed) failed = &arc;
      }
      if (!taken) return flaw_at(state, *failed);
      for (const auto [variable, value] : task_.effects[taken->op]) real_[variable] = value;
      state = taken->state;
    }
    return std::nullopt;
  }

  bool can_follow(CartesianGraph::Arc arc) const {
    deadline_.tick(3);
    if (!all_hold(task_.preconditions[arc.op], real_)) return false;
    const std::vector<FiniteId>& variables = graph_.split_variables();
    deadline_.tick(variables.size());
    return std::none_of(variables.begin(), variables.end(),
                        [&](FiniteId variable) { return deviates(arc, variable); });
  }

  // Whether the variable's real value keeps the operator from leading where the arc does.
  bool deviates(CartesianGraph::Arc arc, FiniteId variable) const {
    return !graph_.has(arc.state, {variable, real_[variable]}) &&
           value_in(task_.effects[arc.op], variable) == kNone;
  }

  // Of the variables that are to blame, it takes the one that has been refined most.
  Flaw flaw_at(AbstractId state, CartesianGraph::Arc arc) const {
    Flaw flaw{state, kNone, {}};
    double least_part = std::numeric_limits<double>::infinity();
    const auto consider = [&](FiniteId variable) {
      const Ids<FiniteValue> values = task_.values(variable);
      deadline_.tick(values.size());
      double left = 0;
      for (const FiniteValue value : values) left += graph_.has(state, {variable, value});
      if (left / values.size() >= least_part) return;
      least_part = left / values.size();
      flaw.variable = variable;
    };
    const Span<FiniteFact> precondition = task_.preconditions[arc.op];
    for (const auto [variable, value] : precondition) {
      if (real_[variable] != value) consider(variable);
    }
    if (flaw.variable != kNone)
      return {state, flaw.variable, {value_in(precondition, flaw.variable)}};

    for (const FiniteId variable : graph_.split_variables()) {
      if (deviates(arc, variable)) consider(variable);
    }
    for (const FiniteValue value : task_.values(flaw.variable)) {
      const FiniteFact fact{flaw.variable, value};
      if (graph_.has(state, fact) && graph_.has(arc.state, fact)) flaw.wanted.push_back(value);
    }
    return flaw;
  }

  const SasTask& task_;
  Deadline& deadline_;
  CartesianGraph graph_;
  std::vector<FiniteValue> real_;
};

}  // namespace

SharedAbstraction cartesian_abstraction(const SasTask& task, const Subtask& subtask,
                                        const SampleStates& starts, double work,
                                        Deadline& deadline) {
  return Refiner(task, deadline).run(subtask, starts, work);
}

}  // namespace sofai
