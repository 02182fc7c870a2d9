#include "pddl/constraint_reader.h"

#include <cstdio>

#include "pddl/printer.h"
#include "pddl/unsupported.h"

namespace sofai {
namespace {

double time_in(Node node) {
  double time;
  if (!parse_number(node.word(), time) || time < 0) {
    node.fail("expected a time, which is a number from 0, found " + node.shown());
  }
  return time;
}

std::vector<Variable> joined(std::vector<Variable> outer, const std::vector<Variable>& inner) {
  outer.insert(outer.end(), inner.begin(), inner.end());
  return outer;
}

// Marks are named after the text of their constraint. They then keep their meaning in a task that
// has other constraints beside it.
std::string tag_for(const std::string& text, std::size_t repeats) {
  char digits[17];
  std::snprintf(digits, sizeof digits, "%012llx",
                static_cast<unsigned long long>(scramble(stable_hash(text), repeats) >> 16));
  return kMarkSign + std::string(digits);
}

}  // namespace

PreferenceNode::PreferenceNode(Node node) : name("anonymous"), body(node[1]) {
  if (body.is_list() && node.size() == 2) return;
  node.expect_operands(2);
  name = Declarations::checked_name(node[1], "a preference");
  body = node[2];
}

void ConstraintReader::read_constraints(Node node, Constraint::Section section) {
  Constraint frame;
  frame.section = section;
  read_constraint(node, frame);
}

std::vector<Condition> ConstraintReader::read_goal(Node node) {
  return formulas_.conjuncts(node, [&](Node preference, std::vector<Variable> variables) {
    const PreferenceNode written(preference);
    if (modality_of(written.body)) {
      written.body.fail("a preference on the course of a plan belongs in (:constraints ...)");
    }
    Constraint constraint;
    constraint.section = Constraint::kGoal;
    constraint.variables = std::move(variables);
    constraint.violations = formulas_.violations(preference, written.name);
    constraint.parts.emplace_back().first = formulas_.conjuncts(written.body);
    add(std::move(constraint), preference);
  });
}

// `frame` holds the variables of the quantifiers around the node.
void ConstraintReader::read_constraint(Node node, Constraint frame) {
  node.expect_list("a constraint");
  if (is_conjunction(node)) {
    for (const Node item : node.after(1)) {
      formulas_.attempt([&] { read_constraint(item, frame); });
    }
  } else if (node.head() == "forall") {
    const std::vector<Variable> variables = formulas_.enter_quantifier(node);
    frame.variables = joined(frame.variables, variables);
    read_constraint(node[2], std::move(frame));
    formulas_.leave(variables);
  } else if (node.head() == "preference") {
    const PreferenceNode written(node);
    frame.violations = formulas_.violations(node, written.name);
    read_modalities(written.body, {}, frame.parts);
    add(std::move(frame), node);
  } else {
    frame.parts.push_back(read_modality(node, {}));
    add(std::move(frame), node);
  }
}

void ConstraintReader::read_modalities(Node node, Modality frame, std::vector<Modality>& parts) {
  node.expect_list("a constraint");
  if (is_conjunction(node)) {
    for (const Node item : node.after(1)) read_modalities(item, frame, parts);
  } else if (node.head() == "forall") {
    const std::vector<Variable> variables = formulas_.enter_quantifier(node);
    frame.variables = joined(frame.variables, variables);
    read_modalities(node[2], std::move(frame), parts);
    formulas_.leave(variables);
  } else {
    parts.push_back(read_modality(node, std::move(frame)));
  }
}

Modality ConstraintReader::read_modality(Node node, Modality frame) {
  const std::optional<Modality::Kind> kind = modality_of(node);
  if (!kind) {
    refuse_if_unsupported(node);
    Names words;
    for (const char* word : Modality::kWords) words.add(word);
    node.fail("expected a constraint such as (always ...), (sometime ...) or (at end ...), found " +
              node.shown() + words.hint(node.head()));
  }
  frame.kind = *kind;
  std::size_t next = frame.kind == Modality::kAtEnd ? 2 : 1;
  node.expect_operands(next + frame.has_from() + frame.has_until() + frame.has_second());
  if (frame.has_from()) frame.from = time_in(node[next++]);
  if (frame.has_until()) frame.until = time_in(node[next++]);
  if (frame.until < frame.from) node.fail("the interval ends before it begins");
  frame.first = formulas_.conjuncts(node[next++]);
  if (frame.has_second()) frame.second = formulas_.conjuncts(node[next]);
  return frame;
}

void ConstraintReader::add(Constraint constraint, Node place) {
  const auto is_at_end = [](const Modality& part) { return part.kind == Modality::kAtEnd; };
  if (std::all_of(constraint.parts.begin(), constraint.parts.end(), is_at_end)) {
    return task_.constraints.push_back(std::move(constraint));
  }
  const std::string text = Printer(task_).text(constraint);
  const std::string tag = tag_for(text, 2 * counts_[text]++ + (constraint.section != 0));
  constraint.broken = mark(place, "broken" + tag, constraint.variables, false);
  std::size_t number = 0;
  for (Modality& part : constraint.parts) {
    const std::vector<Variable> variables = joined(constraint.variables, part.variables);
    const std::string own_tag = tag + "-" + std::to_string(++number);
    const auto is_among = [&](std::initializer_list<Modality::Kind> kinds) {
      return std::find(kinds.begin(), kinds.end(), part.kind) != kinds.end();
    };
    using M = Modality;
    if (is_among({M::kSometime, M::kWithin, M::kAtMostOnce, M::kSometimeBefore})) {
      part.seen = mark(place, "seen" + own_tag, variables, false);
    }
    if (is_among({M::kSometimeAfter, M::kAlwaysWithin, M::kAtMostOnce})) {
      part.waits = mark(place, "waits" + own_tag, variables, false);
    }
    if (part.kind == M::kAlwaysWithin) part.due = mark(place, "due" + own_tag, variables, true);
    if (part.is_timed()) task_.step_count = mark(place, kStepCountName, {}, true);
  }
  task_.constraints.push_back(std::move(constraint));
}

Pattern ConstraintReader::mark(Node place, const std::string& name,
                               const std::vector<Variable>& variables, bool is_function) {
  std::vector<TypeId> types;
  Pattern pattern;
  for (const Variable& variable : variables) {
    types.push_back(variable.type);
    pattern.terms.push_back({true, variable.slot});
  }
  pattern.symbol = declarations_.add_symbol(place, name, std::move(types), is_function);
  Symbol& symbol = task_.symbols[pattern.symbol];
  symbol.source = is_function ? Source::kFluentValue : Source::kFluent;
  symbol.role = Symbol::kMark;
  return pattern;
}

}  // namespace sofai
