#include "ground/transitions.h"

namespace sofai {
namespace {

// A guess at how often each fact holds, from the share of its kind that holds at the start.
Buffer<float, FactId> estimate_frequencies(const GroundTask& task, const GroundState& initial,
                                           Deadline& deadline) {
  struct Share {
    float holding = 1, all = 1;
  };
  std::vector<Share> shares(2 * task.strata.size() + 1);
  const auto share_of = [&](const Fact& fact) -> Share& {
    return fact.symbol == kNone ? shares.back() : shares[2 * fact.symbol + fact.is_negation()];
  };
  for (const FactId fact : task.facts.ids()) {
    deadline.tick(2);
    Share& share = share_of(task.facts[fact]);
    share.holding += initial.has(fact);
    share.all += 1;
  }
  Buffer<float, FactId> frequencies(deadline);
  for (const Fact& fact : task.facts) {
    const Share& share = share_of(fact);
    frequencies.push_back(share.holding / share.all);
  }
  return frequencies;
}

}  // namespace

TransitionIndex::TransitionIndex(const GroundTask& task, Deadline& deadline)
    : task(task), watchers(deadline), comparisons(deadline) {
  const Numbers& numbers = *task.numbers;
  initial_state.bits.resize(words_for(task.facts.size()));
  initial_state.values = numbers.initial_values;
  for (const FactId fact : task.initial_facts) initial_state.add(fact);
  Transitions(*this, deadline).complete(initial_state);

  comparisons.group(numbers.initial_values.size(), deadline, [&](auto put) {
    for (const FactId id : task.facts.ids()) {
      if (task.facts[id].kind != Fact::kComparison) continue;
      const Comparison& comparison = numbers.comparisons[task.facts[id].comparison()];
      numbers.each_variable(comparison, [&](VariableId variable) { put(variable, id); });
    }
  });

  // Each operator watches the fact of its precondition that holds least often.
  const Buffer<float, FactId> frequencies = estimate_frequencies(task, initial_state, deadline);
  const auto is_rarer = [&](FactId a, FactId b) { return frequencies[a] < frequencies[b]; };
  watchers.group(task.facts.size() + 1, deadline, [&](auto put) {
    for (const OperatorId op : task.operators()) {
      const Span<FactId> needed = task.preconditions[op];
      const FactId* rarest = std::min_element(needed.begin(), needed.end(), is_rarer);
      put(needed.empty() ? task.facts.next_id() : *rarest, op);
    }
  });
}

Transitions::Transitions(const TransitionIndex& index, Deadline& deadline)
    : index_(index),
      task_(index.task),
      numbers_(*task_.numbers),
      deadline_(deadline),
      axioms_(task_, deadline),
      firing_(deadline),
      assignments_(deadline),
      assignment_of_(deadline, numbers_.initial_values.size(), 0),
      candidates_(deadline) {}

void Transitions::complete(GroundState& state) {
  if (!numbers_.comparisons.empty()) {
    deadline_.tick(task_.facts.size() - task_.atoms.size());
    for (const FactId fact : Ids<FactId>(task_.atoms.size(), task_.facts.size())) {
      if (task_.facts[fact].kind == Fact::kComparison) set_comparison(fact, state);
    }
  }
  axioms_.evaluate(state);
}

void Transitions::applicable(const GroundState& state, Buffer<OperatorId>& out) const {
  out.clear();
  const auto look_at = [&](FactId watched) {
    const Span<OperatorId> operators = index_.watchers[watched];
    deadline_.tick(1 + 2 * operators.size());
    for (const OperatorId op : operators) {
      if (state.has_all(task_.preconditions[op]) && !is_forbidden(op)) out.push_back(op);
    }
  };
  state.each_fact(look_at);
  look_at(task_.facts.next_id());
}

std::optional<double> Transitions::apply(OperatorId op, GroundState& state) {
  assert(state.has_all(task_.preconditions[op]));
  firing_.clear();
  deadline_.tick(6 + task_.effects_of(op).size());
  for (const EffectId effect : task_.effects_of(op)) {
    if (state.has_all(task_.conditions[effect])) firing_.push_back(effect);
  }
  if (!work_out_assignments(state)) return std::nullopt;
  double cost = 0;
  for (const EffectId effect : firing_) {
    cost += task_.costs[effect];
    for (const FactId fact : task_.deletes[effect]) state.remove(fact);
  }
  for (const EffectId effect : firing_) {
    for (const FactId fact : task_.adds[effect]) state.add(fact);
  }
  if (firing_.size() > 1) {
    // If one effect deleted a fact that another added, then its negation was added wrongly.
    for (const EffectId effect : firing_) {
      for (const FactId fact : task_.adds[effect]) {
        if (task_.facts[fact].negation != kNone) state.remove(task_.facts[fact].negation);
      }
    }
  }
  for (const Assignment& done : assignments_) state.values[done.variable] = done.result;
  for (const Assignment& done : assignments_) {
    for (const FactId fact : index_.comparisons[done.variable]) set_comparison(fact, state);
  }
  axioms_.evaluate(state);
  return cost;
}

// Leaves one assignment for each variable that changes. False if one is undefined or in conflict.
bool Transitions::work_out_assignments(const GroundState& state) {
  assignments_.clear();
  for (const EffectId effect : firing_) {
    for (const GroundUpdate& update : task_.updates[effect]) {
      deadline_.tick(4);
      const VariableId variable = update.variable;
      const double amount = numbers_.value(update.amount, state.values);
      const Assignment next{variable, update.kind, amount, state.values[variable]};
      std::uint32_t& place = assignment_of_[variable];
      if (place >= assignments_.size() || assignments_[place].variable != variable) {
        place = assignments_.size();
        assignments_.push_back(next);
      } else if (!commute(assignments_[place], next)) {
        return false;
      }
      double& result = assignments_[place].result;
      result = updated(update.kind, result, amount) + 0.0;  // never -0
      if (!std::isfinite(result)) return false;
    }
  }
  return true;
}

void Transitions::set_comparison(FactId fact, GroundState& state) const {
  deadline_.tick(4);
  if (numbers_.holds(numbers_.comparisons[task_.facts[fact].comparison()], state.values)) {
    state.add(fact);
  } else {
    state.remove(fact);
  }
}

double Transitions::final_cost(const GroundState& state) const {
  const double cost = numbers_.metric_sign * numbers_.value(numbers_.metric, state.values);
  if (!std::isnan(cost)) return cost;
  return numbers_.has_final_cost ? std::numeric_limits<double>::infinity() : 0;
}

void Transitions::follow(const Plan& plan, GroundState& state, Path& path) {
  for (std::size_t step = 0; step < plan.size(); ++step) {
    applicable(state, candidates_);
    const auto matches = [&](OperatorId op) { return task_.is_step(op, plan, step); };
    const OperatorId* op = std::find_if(candidates_.begin(), candidates_.end(), matches);
    if (op != candidates_.end() && apply(*op, state)) path.push_back(*op);
  }
}

}  // namespace sofai
