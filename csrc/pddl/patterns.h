// Visits the patterns of formulas. An equality counts as a pattern of its two terms, and a formula
// that has no atom of its own has a pattern without terms.
#pragma once

#include "pddl/task.h"

namespace sofai {

template <class E, class Visit>
void each_pattern_of_expression(E& expression, Visit&& visit) {
  each_expression(expression, [&](auto& inner) { visit(inner.function); });
}

template <class C, class Visit>
void each_pattern_of_condition(C& condition, Visit&& visit) {
  visit(condition.atom);
  for (auto& side : condition.sides) each_pattern_of_expression(side, visit);
  for (auto& part : condition.parts) each_pattern_of_condition(part, visit);
}

// The atom or the function that a timed literal sets.
template <class T>
auto& pattern_of(T& timed_literal) {
  auto& effect = timed_literal.effect;
  if (!effect.updates.empty()) return effect.updates[0].function;
  return effect.adds.empty() ? effect.deletes[0] : effect.adds[0];
}

inline bool operator==(Term one, Term other) {
  return one.is_variable == other.is_variable && one.index == other.index;
}

inline bool are_written_alike(const Pattern& one, const Pattern& other) {
  return one.symbol == other.symbol && one.terms == other.terms;
}

// With its marks and its counter.
template <class C, class Visit>
void each_pattern_of_constraint(C& constraint, Visit&& visit) {
  if (constraint.violations) visit(*constraint.violations);
  each_mark(constraint, visit);
  for (auto& part : constraint.parts) {
    for (auto& condition : part.first) each_pattern_of_condition(condition, visit);
    for (auto& condition : part.second) each_pattern_of_condition(condition, visit);
  }
}

// The patterns in its actions, processes, events, constraints and rules for derived predicates.
template <class T, class Visit>
void each_pattern_of_domain(T& task, Visit&& visit) {
  const auto visit_all = [&](auto& conditions) {
    for (auto& condition : conditions) each_pattern_of_condition(condition, visit);
  };
  each_schema(task, [&](auto& action) {
    visit_all(action.precondition);
    each_effect(action.effect, [&](auto& effect) {
      visit_all(effect.conditions);
      for (auto& pattern : effect.adds) visit(pattern);
      for (auto& pattern : effect.deletes) visit(pattern);
      for (auto& update : effect.updates) {
        visit(update.function);
        each_pattern_of_expression(update.amount, visit);
      }
    });
  });
  for (auto& rule : task.rules) visit_all(rule.body);
  for (auto& constraint : task.constraints) {
    if (constraint.section == Constraint::kDomain) each_pattern_of_constraint(constraint, visit);
  }
}

// The objects that the domain or the metric names. One may come up more than once.
template <class Visit>
void each_named_object(const Task& task, Visit&& visit) {
  const auto visit_objects = [&](const Pattern& pattern) {
    for (const Term term : pattern.terms) {
      if (!term.is_variable) visit(term.index);
    }
  };
  for (ObjectId constant = 0; constant < task.constant_count; ++constant) visit(constant);
  each_pattern_of_domain(task, visit_objects);
  if (task.metric) each_pattern_of_expression(task.metric->expression, visit_objects);
}

}  // namespace sofai
