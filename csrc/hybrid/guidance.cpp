#include "hybrid/guidance.h"

#include "ground/instantiation.h"
#include "ground/simplification.h"

namespace sofai::hybrid {
namespace {

// Doubling a wait counts for this many steps.
constexpr double kWeightOfWaiting = 0.25;
// A timed literal that has come is in the snap form still, though it will not come again.
constexpr double kWeightOfPastLiteral = 20;
constexpr double kWeightOfStepsInGap = 0.25;

std::uint64_t hash_of_step(std::uint32_t action, Span<ObjectId> arguments) {
  std::uint64_t hash = scramble(action, 0);
  for (const ObjectId object : arguments) hash = mix(hash, object);
  return hash >> 1;  // the largest key is reserved
}

}  // namespace

Guidance::Guidance(const Task& task, const std::vector<bool>& is_wanted, Deadline& deadline)
    : task_(task),
      deadline_(deadline),
      form_(snap_form(task, is_wanted, deadline)),
      is_continuous_(continuous_symbols(task)) {
  std::unique_ptr<GroundTask> ground =
      instantiate(form_.task, Grounding(form_.task, deadline), deadline);
  if (ground) ground = simplify(*ground, deadline);
  if (!ground) return;
  model_ = std::make_unique<GroundModel>(std::move(ground), deadline);
  transitions_.emplace(model_->index, deadline);

  const GroundTask& grounded = *model_->task;
  for (const FactId fact : grounded.facts.ids()) {
    deadline.tick(4);
    if (grounded.facts[fact].kind == Fact::kFluent) facts_[grounded.atoms[fact]] = fact;
    if (grounded.facts[fact].kind == Fact::kNegatedFluent) negations_.push_back(fact);
    if (grounded.facts[fact].kind == Fact::kComparison && task.is_hybrid)
      comparisons_.push_back(fact);
  }
  const std::vector<Atom>& fluents = grounded.numbers->fluents;
  for (const VariableId id : Ids<VariableId>(fluents.size())) variables_[fluents[id]] = id;
}

void Guidance::reseed(std::uint64_t seed) {
  if (model_) planner_.emplace(model_->relaxation, Weighting::kSteps, seed, deadline_);
}

std::optional<Estimate> Guidance::estimate(const Snapshot& now, const Snapshot& ahead) {
  preferred_.clear();
  if (!model_) return std::nullopt;
  const GroundTask& ground = *model_->task;
  goal_.assign(ground.goal.begin(), ground.goal.end());
  set_state(ahead.state, state_);
  if (!now.steps.empty()) {
    set_state(now.state, other_state_);
    other_state_.each_fact([&](FactId fact) {
      if (ground.facts[fact].kind != Fact::kComparison) state_.add(fact);
    });
    assume_steps_end(now);
  }
  if (!planner_->plan(state_, goal_)) return std::nullopt;

  double distance = planner_->length(), steps = distance;
  const std::uint32_t action_count = task_.actions.size();
  for (const RelaxedStep& step : planner_->steps()) {
    const StepRow row = ground.steps[step.op];
    if (form_.lets_time_pass[action_in(row)]) {
      distance += 1 + kWeightOfWaiting * std::log2(step.repetitions) - step.repetitions;
      steps -= step.repetitions;
    }
    const std::size_t literal = action_in(row) - form_.first_literal;
    if (literal < task_.timed_literals.size()) {
      const double wait = task_.timed_literals[literal].time - now.time;
      distance += wait > 0 ? kWeightOfWaiting * std::log2(1 + wait) : kWeightOfPastLiteral;
    }
    if (action_in(row) >= 2 * action_count) continue;
    preferred_[hash_of_step(action_in(row) % action_count, arguments_in(row))];
  }
  std::uint64_t region = 0;
  for (const Word word : state_.bits) region = mix(region, word + 1);
  for (const OngoingStep& step : now.steps) region += scramble(step.number, 0);
  return Estimate{distance, kWeightOfStepsInGap * steps + gap_of_comparisons(), region};
}

double Guidance::gap_of_comparisons() const {
  const GroundTask& ground = *model_->task;
  double gap = 0;
  for (const NodeId node : planner_->needed_nodes()) {
    const FactId fact = ground.fact_of(node);
    if (fact == kNone || ground.facts[fact].kind != Fact::kComparison || state_.has(fact)) continue;
    const double deficit = deficit_of(fact, state_);
    gap += 1 + (deficit > 0 ? std::log1p(deficit) : 0);
  }
  return gap;
}

double Guidance::deficit_of(FactId comparison, const GroundState& state) const {
  const Numbers& numbers = *model_->task->numbers;
  const Comparison& sides = numbers.comparisons[model_->task->facts[comparison].comparison()];
  deadline_.tick(8);
  return numbers.value(sides.right, state.values) - numbers.value(sides.left, state.values);
}

bool Guidance::prefers(ActionId action, Span<ObjectId> arguments) const {
  return preferred_.find(hash_of_step(action, arguments));
}

void Guidance::set_state(const State& state, GroundState& ground) {
  const GroundTask& task = *model_->task;
  deadline_.tick(8 + 2 * (state.facts.size() + state.values.size()) + negations_.size());
  ground.bits.assign(model_->index.initial_state.bits.size(), 0);
  ground.values = task.numbers->initial_values;
  for (const Atom atom : state.facts) {
    if (const FactId* fact = facts_.find(atom)) ground.add(*fact);
  }
  for (const FactId negation : negations_) {
    if (!ground.has(task.facts[negation].negated())) ground.add(negation);
  }
  for (const auto& [fluent, value] : state.values) {
    if (const VariableId* variable = variables_.find(fluent)) ground.values[*variable] = value;
  }
  for (std::size_t index = 0; index < task.numbers->fluents.size(); ++index) {
    if (!std::isnan(ground.values[index])) continue;
    if (is_continuous_[task_.symbol_of(task.numbers->fluents[index])]) ground.values[index] = 0;
  }
  transitions_->complete(ground);
  for (const FactId fact : comparisons_) {
    const Comparison& comparison = task.numbers->comparisons[task.facts[fact].comparison()];
    if (!comparison.is_strict && deficit_of(fact, ground) < kSlack) ground.add(fact);
  }
}

// A step gives what it adds at its end, and what it needs there is a goal. One that is open can go
// on, which the snap form knows only as taking it again.
void Guidance::assume_steps_end(const Snapshot& snapshot) {
  const auto assume = [&](const Pattern& atom, bool negated) {
    if (const FactId fact = fact_of(atom, negated); fact != kNone) state_.add(fact);
  };
  for (std::size_t place = 0; place < snapshot.steps.size(); ++place) {
    const OngoingStep& step = snapshot.steps[place];
    const Action& action = task_.actions[step.action];
    deadline_.tick(16 + 4 * action.precondition.size());
    std::copy(step.arguments.begin(), step.arguments.end(), binding_.begin());
    for (const Condition& condition : action.precondition) {
      if (condition.kind != Condition::kAtom) continue;
      if (condition.moment == Moment::kEnd) {
        const FactId fact = fact_of(condition.atom, condition.negated);
        if (fact != kNone) goal_.push_back(fact);
      } else if (snapshot.is_open(place)) {
        assume(condition.atom, condition.negated);
      }
    }
    for (const Effect& effect : action.effect.nested) {
      if (effect.moment != Moment::kEnd || !is_unconditional(effect)) continue;
      for (const Pattern& add : effect.adds) assume(add, false);
      for (const Pattern& gone : effect.deletes) assume(gone, true);
    }
  }
}

FactId Guidance::fact_of(const Pattern& atom, bool negated) const {
  const FactId* fact = facts_.find(atom.ground(binding_));
  if (!fact) return kNone;
  return negated ? model_->task->facts[*fact].negation : *fact;
}

}  // namespace sofai::hybrid
