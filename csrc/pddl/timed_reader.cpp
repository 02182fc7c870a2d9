#include "pddl/timed_reader.h"

#include "pddl/unsupported.h"

namespace sofai {
namespace {

bool is_conjunction(Node node) { return node.head() == "and" || node.size() == 0; }

bool mentions_continuous_time(Node node) {
  if (!node.is_list()) return node.word() == "#t";
  for (const Node item : node) {
    if (mentions_continuous_time(item)) return true;
  }
  return false;
}

}  // namespace

void TimedReader::read(Node duration, std::optional<Node> condition, std::optional<Node> effect,
                       Action& action) {
  formulas_.allows_duration = true;
  read_constraints(duration, Moment::kStart, action.precondition);
  if (condition) read_conditions(*condition, action.precondition);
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
  constraints.push_back(formulas_.conjuncts(node)[0]);
  constraints.back().moment = moment;
}

void TimedReader::read_conditions(Node node, std::vector<Condition>& conditions) {
  node.expect_list("a condition");
  if (const std::optional<Moment> moment = moment_of(node)) {
    for (Condition& part : formulas_.conjuncts(node[2])) {
      part.moment = *moment;
      conditions.push_back(std::move(part));
    }
  } else if (is_conjunction(node)) {
    for (const Node item : node.after(1)) read_conditions(item, conditions);
  } else if (node.head() == "forall") {
    read_universal_condition(node, conditions);
  } else {
    refuse_if_unsupported(node);
    node.fail(
        "a durative action's condition needs (at start ...), (over all ...) or (at end ...) "
        "around " +
        node.shown());
  }
}

// Each conjunct gets a quantifier of its own, since their moments may differ.
void TimedReader::read_universal_condition(Node node, std::vector<Condition>& conditions) {
  node.expect_operands(2);
  node[1].expect_list("variables");
  const std::vector<Variable> variables = formulas_.enter(node[1].after(0), node[1]);
  std::vector<Condition> parts;
  read_conditions(node[2], parts);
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
    for (const Node item : node.after(1)) read_effects(item, frame, effects);
  } else if (node.head() == "forall") {
    node.expect_operands(2);
    node[1].expect_list("variables");
    const std::vector<Variable> variables = formulas_.enter(node[1].after(0), node[1]);
    frame.variables.insert(frame.variables.end(), variables.begin(), variables.end());
    read_effects(node[2], std::move(frame), effects);
    formulas_.leave(variables);
  } else if (node.head() == "when") {
    node.expect_operands(2);
    read_conditions(node[1], frame.conditions);
    read_effects(node[2], std::move(frame), effects);
  } else if (mentions_continuous_time(node)) {
    node.refuse("continuous effects");
  } else {
    refuse_if_unsupported(node);
    node.fail("a durative action's effect needs (at start ...) or (at end ...) around " +
              node.shown());
  }
}

// All of an action's plain effects of one moment are joined into one.
void TimedReader::read_timed_effect(Node node, Effect frame, std::vector<Effect>& effects) {
  frame.moment = *moment_of(node);
  if (frame.moment == Moment::kOverAll)
    node.fail("an effect happens at start or at end, not over all");
  for (const Condition& condition : frame.conditions) {
    if (condition.moment > frame.moment)
      node.fail("an effect at start cannot depend on a later condition");
  }
  sort_by_level(frame.conditions, frame.variables);
  const auto can_take_it = [&](const Effect& effect) {
    return is_unconditional(frame) && is_unconditional(effect) && effect.moment == frame.moment;
  };
  const auto found = std::find_if(effects.begin(), effects.end(), can_take_it);
  formulas_.read_effect(node[2], found == effects.end() ? effects.emplace_back(frame) : *found);
}

}  // namespace sofai
