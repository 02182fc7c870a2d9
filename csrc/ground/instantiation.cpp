#include "ground/instantiation.h"

#include "sim/world.h"

namespace sofai {

Instantiator::Instantiator(const Task& task, const Grounding& grounding, GroundTask& out,
                           Deadline& deadline)
    : expressions(task, grounding, *out.numbers, deadline),
      task_(task),
      out_(out),
      deadline_(deadline),
      grounding_(grounding),
      conditions_(task, grounding, expressions, out, deadline),
      context_(deadline),
      condition_(deadline),
      unconditional_(deadline),
      conditional_(deadline) {}

bool Instantiator::add_facts_and_goal() {
  for (const FactId fact : Ids<FactId>(grounding_.facts.size())) {
    deadline_.tick(4);
    out_.facts.push_back({Fact::kFluent, kNone, task_.symbol_of(grounding_.facts[fact])});
    out_.atoms.push_back(grounding_.facts[fact]);
    if (fact < task_.initial.facts.size()) out_.initial_facts.push_back(fact);
  }
  for (const Symbol& symbol : task_.symbols) out_.strata.push_back(symbol.stratum);
  if (!conditions_.require(task_.goals, binding_, out_.goal)) return false;
  sort_unique_from(out_.goal);
  return true;
}

void Instantiator::bind(StepRow step) { std::copy(step.begin() + 1, step.end(), binding_.begin()); }

bool Instantiator::require(const std::vector<Condition>& conditions, Buffer<FactId>& needs) {
  needs.clear();
  if (!conditions_.require(conditions, binding_, needs)) return false;
  sort_unique_from(needs);
  return true;
}

bool Instantiator::add_operator(StepRow step, Span<FactId> precondition, const Effect& whole) {
  precondition_ = precondition;
  // The unconditional effect is stored first, but any nested effect can add to it.
  unconditional_.clear();
  each_ground_effect(whole, [&](const Effect& effect) {
    if (context_.empty()) collect(effect, unconditional_);
  });
  if (const VariableId counter = expressions.step_counter(); counter != kNone) {
    unconditional_.updates.push_back({counter, Update::kIncrease, {1}});
  }
  for (const GroundUpdate& update : unconditional_.updates) {
    if (std::isnan(update.amount.constant)) return false;
  }
  store({}, unconditional_);
  each_ground_effect(whole, [&](const Effect& effect) {
    if (context_.empty()) return;
    conditional_.clear();
    collect(effect, conditional_);
    if (conditional_.empty()) return;
    condition_.assign(context_);
    sort_unique_from(condition_);
    store(condition_, conditional_);
  });
  out_.add_operator(step, precondition_);
  return true;
}

// Calls `visit` for each binding of each effect that can happen, with its conditions in
// `context_`.
template <class Visit>
void Instantiator::each_ground_effect(const Effect& effect, const Visit& visit) {
  visit(effect);
  const auto may_hold = [&](const Condition& part) {
    return fixed_truth(task_, part, binding_) != false;
  };
  const std::size_t outer = context_.size();
  for (const Effect& inner : effect.nested) {
    scan(task_, deadline_, inner.variables, inner.conditions, binding_, may_hold, [&] {
      if (conditions_.require(inner.conditions, binding_, context_)) {
        drop_preconditions_from_context(outer);
        each_ground_effect(inner, visit);
      }
      context_.resize(outer);
      return false;
    });
  }
}

void Instantiator::drop_preconditions_from_context(std::size_t first) {
  const auto is_given = [&](FactId fact) {
    return std::binary_search(precondition_.begin(), precondition_.end(), fact);
  };
  const FactId* end = std::remove_if(context_.begin() + first, context_.end(), is_given);
  context_.resize(end - context_.begin());
}

void Instantiator::collect(const Effect& effect, Outcome& outcome) {
  deadline_.tick(8 + 4 * (effect.adds.size() + effect.deletes.size()));
  for (const Pattern& add : effect.adds) {
    const FactId fact = grounding_.find_fact(add.ground(binding_));
    assert(fact != kNone);
    outcome.adds.push_back(fact);
  }
  for (const Pattern& deleted : effect.deletes) {
    const FactId fact = grounding_.find_fact(deleted.ground(binding_));
    if (fact != kNone) outcome.deletes.push_back(fact);
  }
  for (const Update& update : effect.updates) {
    outcome.updates.push_back(expressions.ground(update, binding_));
  }
}

// A fact that is both added and deleted ends up true.
void Instantiator::store(Span<FactId> condition, Outcome& outcome) {
  sort_unique_from(outcome.adds);
  sort_unique_from(outcome.deletes);
  const auto is_added = [&](FactId fact) {
    return std::binary_search(outcome.adds.begin(), outcome.adds.end(), fact) ||
           std::binary_search(unconditional_.adds.begin(), unconditional_.adds.end(), fact);
  };
  const FactId* end = std::remove_if(outcome.deletes.begin(), outcome.deletes.end(), is_added);
  outcome.deletes.resize(end - outcome.deletes.begin());
  out_.add_effect(condition, outcome.adds, outcome.deletes, outcome.updates, 0);
}

std::unique_ptr<GroundTask> instantiate(const Task& task, const Grounding& grounding,
                                        Deadline& deadline) {
  auto out = std::make_unique<GroundTask>(deadline);
  out->numbers = std::make_unique<Numbers>(deadline);
  Instantiator instantiator(task, grounding, *out, deadline);
  if (!instantiator.add_facts_and_goal()) return nullptr;
  Buffer<FactId> precondition(deadline);
  for (std::uint32_t id = 0; id < grounding.actions.size(); ++id) {
    const StepRow step = grounding.actions[id];
    const Action& action = task.actions[action_in(step)];
    instantiator.bind(step);
    if (!instantiator.require(action.precondition, precondition)) continue;
    instantiator.add_operator(step, precondition, action.effect);
  }
  instantiator.add_derivations();
  return out;
}

}  // namespace sofai
