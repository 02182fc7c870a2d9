#include "pddl/timed_reader.h"

#include "pddl/constraint_reader.h"
#include "pddl/unsupported.h"

namespace sofai {

void TimedReader::read(std::optional<Node> duration, std::optional<Node> condition,
                       std::optional<Node> effect, Action& action) {
  formulas_.allows_duration = true;
  counting_ = &action.effect.nested;
  if (condition) formulas_.attempt([&] { read_conditions(*condition, action.precondition); });
  counting_ = nullptr;
  std::vector<Condition> constraints;  // which may use values that the conditions fix
  if (duration)
    formulas_.attempt([&] { read_constraints(*duration, Moment::kStart, constraints); });
  action.precondition.insert(action.precondition.begin(), constraints.begin(), constraints.end());
  if (effect) read_effects(*effect, {}, action.effect.nested);
  formulas_.allows_duration = false;
}

void TimedReader::read_constraints(Node node, Moment moment, std::vector<Condition>& constraints) {
  if (node.is_list() && is_conjunction(node)) {
    for (const Node item : node.after(1)) read_constraints(item, moment, constraints);
    return;
  }
  if (const std::optional<Moment> own = moment_of(node); own && own != Moment::kOverAll) {
    return read_constraints(node[2], *own, constraints);
  }
  const std::string_view relation = node.head();
  const bool is_comparison =
      relation == "=" || relation == "<=" || relation == ">=" || relation == "<" || relation == ">";
  if (!is_comparison || node.size() != 3 || node[1].word() != "?duration") {
    refuse_if_unsupported(node);
    node.fail("expected a duration such as (= ?duration 5), found " + node.shown());
  }
  constraints.push_back(formulas_.duration_constraint(node, moment));
}

void TimedReader::read_conditions(Node node, std::vector<Condition>& conditions) {
  node.expect_list("a condition");
  if (const std::optional<Moment> moment = moment_of(node)) {
    FormulaReader::OnPreference on_preference;
    if (counting_) {
      on_preference = [&](Node preference, std::vector<Variable> variables) {
        read_preference(preference, moment, std::move(variables));
      };
    }
    for (Condition& part : formulas_.conjuncts(node[2], on_preference)) {
      part.moment = *moment;
      conditions.push_back(std::move(part));
    }
  } else if (is_conjunction(node)) {
    for (const Node item : node.after(1)) {
      formulas_.attempt([&] { read_conditions(item, conditions); });
    }
  } else if (node.head() == "forall") {
    read_universal_condition(node, conditions);
  } else if (node.head() == "preference" && counting_) {
    read_preference(node, std::nullopt, {});
  } else {
    refuse_if_unsupported(node);
    node.fail(
        "a durative action's condition needs (at start ...), (over all ...) or (at end ...) "
        "around " +
        node.shown());
  }
}

// The moment stands either around the preference or inside it. One over all counts as violated at
// the end, and that is taken back if its condition has held throughout.
void TimedReader::read_preference(Node node, std::optional<Moment> moment,
                                  std::vector<Variable> variables) {
  PreferenceNode written(node);
  if (!moment) {
    moment = moment_of(written.body);
    if (!moment) {
      written.body.fail(
          "a durative action's preference needs (at start ...), (over all ...) or "
          "(at end ...) around " +
          written.body.shown());
    }
    written.body = written.body[2];
  }
  variables.insert(variables.begin(), quantified_.begin(), quantified_.end());
  Effect effect = formulas_.counting_violations(node, written.name, written.body, variables);
  effect.moment = moment == Moment::kStart ? Moment::kStart : Moment::kEnd;
  if (moment == Moment::kOverAll) {
    effect.conditions.clear();
    counting_->push_back(effect);
    effect.conditions = formulas_.conjuncts(written.body);
    sort_by_level(effect.conditions, effect.variables);
    effect.updates[0].kind = Update::kDecrease;
  }
  for (Condition& condition : effect.conditions) condition.moment = *moment;
  counting_->push_back(std::move(effect));
}

// Each conjunct gets a quantifier of its own, since their moments may differ.
void TimedReader::read_universal_condition(Node node, std::vector<Condition>& conditions) {
  const std::vector<Variable> variables = formulas_.enter_quantifier(node);
  quantified_.insert(quantified_.end(), variables.begin(), variables.end());
  std::vector<Condition> parts;
  read_conditions(node[2], parts);
  quantified_.resize(quantified_.size() - variables.size());
  formulas_.leave(variables);
  for (Condition& part : parts) {
    Condition& all = conditions.emplace_back();
    all.kind = Condition::kForall;
    all.moment = part.moment;
    all.variables = variables;
    absorb(all.parts, Condition::kOr, std::move(part));
    sort_by_level(all.parts, variables);
  }
}

// `frame` holds the variables and the conditions of the `forall` and `when` around the node.
void TimedReader::read_effects(Node node, Effect frame, std::vector<Effect>& effects) {
  node.expect_list("an effect");
  if (moment_of(node)) {
    read_timed_effect(node, std::move(frame), effects);
  } else if (is_conjunction(node)) {
    for (const Node item : node.after(1)) {
      formulas_.attempt([&] { read_effects(item, frame, effects); });
    }
  } else if (node.head() == "forall") {
    const std::vector<Variable> variables = formulas_.enter_quantifier(node);
    if (!variables.empty()) {  // the conditions' own quantifiers had these slots
      SlotShift{variables[0].slot, std::uint32_t(variables.size()), node}.move(frame.conditions);
    }
    frame.variables.insert(frame.variables.end(), variables.begin(), variables.end());
    read_effects(node[2], std::move(frame), effects);
    formulas_.leave(variables);
  } else if (node.head() == "when") {
    node.expect_operands(2);
    read_conditions(node[1], frame.conditions);
    read_effects(node[2], std::move(frame), effects);
  } else if (mentions_time_passing(node)) {
    read_timed_effect(node, std::move(frame), effects);
  } else {
    refuse_if_unsupported(node);
    node.fail("a durative action's effect needs (at start ...) or (at end ...) around " +
              node.shown());
  }
}

// All of an action's plain effects of one moment are joined into one.
void TimedReader::read_timed_effect(Node node, Effect frame, std::vector<Effect>& effects) {
  frame.moment = moment_of(node).value_or(Moment::kOverAll);
  const bool is_continuous = frame.moment == Moment::kOverAll;
  if (is_continuous && !mentions_time_passing(node)) {
    node.fail("an effect happens at start or at end, not over all");
  }
  for (const Condition& condition : frame.conditions) {
    if (condition.moment <= frame.moment) continue;
    node.fail(is_continuous ? "a continuous effect cannot depend on a condition at end"
                            : "an effect at start cannot depend on a later condition");
  }
  sort_by_level(frame.conditions, frame.variables);
  const auto can_take_it = [&](const Effect& effect) {
    return is_unconditional(frame) && is_unconditional(effect) && effect.moment == frame.moment;
  };
  const auto found = std::find_if(effects.begin(), effects.end(), can_take_it);
  Effect& effect = found == effects.end() ? effects.emplace_back(frame) : *found;
  if (is_continuous) {
    formulas_.read_continuous_effect(moment_of(node) ? node[2] : node, effect);
  } else {
    formulas_.read_effect(node[2], effect);
  }
}

}  // namespace sofai
