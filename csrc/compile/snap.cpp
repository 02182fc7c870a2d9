#include "compile/snap.h"

#include "compile/logic.h"
#include "pddl/patterns.h"
#include "temporal/regression.h"

namespace sofai {
namespace {

using namespace logic;

// Each pair of a function in a comparison and an update that may be of it doubles the cases.
constexpr std::size_t kMostUncertainUpdates = 10;

constexpr Term kUnbound{true, kNone};

Term& term_for(std::uint32_t slot, Snap::View& view) {
  if (slot >= view.terms.size()) view.terms.resize(slot + 1, kUnbound);
  return view.terms[slot];
}

// Gives the next slots of the action to those of the variables that stand for nothing yet.
std::vector<Variable> declare(const std::vector<Variable>& variables, Snap::View& view) {
  std::vector<Variable> declared;
  for (const Variable& variable : variables) {
    if (!(term_for(variable.slot, view) == kUnbound)) continue;
    const std::uint32_t slot = view.types.size();
    if (slot >= kMaxVariables) {
      throw std::length_error("an action and a constraint together are over the limit of " +
                              counted(kMaxVariables, "variable"));
    }
    view.terms[variable.slot] = {true, slot};
    view.types.push_back(variable.type);
    declared.push_back({variable.name, variable.type, slot});
  }
  return declared;
}

Term canonical(Term term, const Snap::View& view) {
  for (const auto& [parameter, equal] : view.equal) {
    if (term == parameter) term = equal;
  }
  return term;
}

void rename_in(Expression& expression, const Snap::View& view) {
  each_pattern_of_expression(expression, [&](Pattern& each) { each = Snap::renamed(each, view); });
}

}  // namespace

Snap::Snap(const Task& task, const Trends& trends, const Action& action, Moment moment,
           Deadline& deadline)
    : task_(task), trends_(trends), deadline_(deadline) {
  for (const Variable& parameter : action.parameters) parameter_types_.push_back(parameter.type);
  for (const Effect& effect : timed_effects(action)) {
    if (effect.moment == moment) list_writes(effect, {});
  }
}

void Snap::list_writes(const Effect& effect, Write frame) {
  frame.variables.insert(frame.variables.end(), effect.variables.begin(), effect.variables.end());
  frame.conditions.insert(frame.conditions.end(), effect.conditions.begin(),
                          effect.conditions.end());
  const auto add = [&](const Pattern& target, Trend trend, std::optional<Update> update) {
    writes_.push_back({frame.variables, frame.conditions, target, trend, std::move(update)});
  };
  for (const Pattern& added : effect.adds) add(added, kRises, std::nullopt);
  for (const Pattern& gone : effect.deletes) add(gone, kFalls, std::nullopt);
  for (const Update& update : effect.updates) add(update.function, trends_.of(update), update);
  for (const Effect& inner : effect.nested) list_writes(inner, frame);
}

Snap::View Snap::view_of_all(const std::vector<Variable>& variables) const {
  View view;
  view.types = parameter_types_;
  view.variables = declare(variables, view);
  return view;
}

std::vector<Snap::View> Snap::views(const std::vector<Condition>& conjuncts, Trend trend,
                                    const std::vector<Variable>& variables) const {
  std::vector<View> found;
  const auto note = [&](const Pattern& read, Trend follows) {
    deadline_.tick(writes_.size());
    for (const Write& write : writes_) {
      if (write.target.symbol != read.symbol || !(composed(follows, write.trend) & trend)) continue;
      std::optional<View> view = view_of(read, write, variables);
      const auto is_the_same = [&](const View& other) {
        return other.terms == view->terms && other.equal == view->equal;
      };
      if (view && std::none_of(found.begin(), found.end(), is_the_same)) {
        found.push_back(std::move(*view));
      }
    }
  };
  for (const Condition& conjunct : conjuncts) trends_.each_part(conjunct, note);
  return found;
}

// The instances in which the write can be of the atom that is read. The variables of quantifiers
// inside the constraint or the effect match anything.
std::optional<Snap::View> Snap::view_of(const Pattern& read, const Write& write,
                                        const std::vector<Variable>& variables) const {
  View view;
  view.types = parameter_types_;
  std::vector<std::pair<Term, Term>> pairs;
  for (std::size_t index = 0; index < read.terms.size(); ++index) {
    const Term own = read.terms[index], written = write.target.terms[index];
    if (own.is_variable && own.index >= variables.size()) continue;
    if (written.is_variable && written.index >= parameter_types_.size()) continue;
    const bool takes_it = own.is_variable && term_for(own.index, view) == kUnbound &&
                          fits(written, variables[own.index].type, view);
    if (takes_it) view.terms[own.index] = written;
    pairs.emplace_back(own, written);
  }
  view.variables = declare(variables, view);
  std::vector<Condition> equalities;
  for (auto [own, written] : pairs) {
    if (own.is_variable) own = view.terms[own.index];
    equalities.push_back(same(own, written, view));
    if (is(false, equalities.back())) return std::nullopt;
    if (is(true, equalities.back())) continue;
    own = canonical(own, view);
    written = canonical(written, view);
    view.equal.push_back(written.is_variable ? std::pair(written, own) : std::pair(own, written));
  }
  view.guard = all_of(std::move(equalities));
  return view;
}

bool Snap::can_regress(const std::vector<Condition>& conjuncts) const {
  bool can = true;
  each_condition(conjuncts, [&](const Condition& condition) {
    can &= condition.kind != Condition::kAtom || condition.atom.source != Source::kDerived;
    if (condition.kind != Condition::kCompare) return;
    std::size_t updates = 0;
    trends_.each_part(condition, [&](const Pattern& function, Trend) {
      for (const Write& write : writes_) {
        if (write.target.symbol != function.symbol) continue;
        can &= write.variables.empty();
        ++updates;
      }
    });
    can &= updates <= kMostUncertainUpdates;
  });
  return can;
}

Condition Snap::after(const std::vector<Condition>& conjuncts, const View& view) const {
  return translated(all_of(conjuncts), view, /*is_after=*/true);
}

Condition Snap::before(const std::vector<Condition>& conjuncts, const View& view) const {
  return translated(all_of(conjuncts), view, /*is_after=*/false);
}

Pattern Snap::renamed(Pattern pattern, const View& view) {
  for (Term& term : pattern.terms) {
    if (term.is_variable) term = view.terms[term.index];
  }
  return pattern;
}

Condition Snap::translated(const Condition& condition, View view, bool is_after) const {
  deadline_.tick(32);
  if (condition.kind == Condition::kCompare) {
    Condition own = condition;
    for (Expression& side : own.sides) rename_in(side, view);
    return is_after ? comparison_after(own, view) : own;
  }
  if (condition.kind < Condition::kCompare) {
    const Pattern own = renamed(condition.atom, view);
    const Condition positive = condition.kind == Condition::kSame
                                   ? same(own.terms[0], own.terms[1], view)
                               : is_after ? atom_after(own, view)
                                          : atom(own);
    return condition.negated ? negation(positive) : positive;
  }
  for (const Variable& variable : condition.variables) term_for(variable.slot, view) = kUnbound;
  const std::vector<Variable> variables = declare(condition.variables, view);
  std::vector<Condition> parts;
  for (const Condition& part : condition.parts) parts.push_back(translated(part, view, is_after));
  if (condition.kind == Condition::kAnd || condition.kind == Condition::kExists) {
    return exists(variables, all_of(std::move(parts)));
  }
  return for_all(variables, any_of(std::move(parts)));
}

// The atom is in the action's terms already.
Condition Snap::is_written(const Pattern& atom, const Write& write, const View& outer) const {
  if (write.target.symbol != atom.symbol) return truth(false);
  View view = outer;
  view.terms.clear();
  for (std::uint32_t slot = 0; slot < parameter_types_.size(); ++slot) {
    view.terms.push_back({true, slot});
  }
  for (std::size_t index = 0; index < atom.terms.size(); ++index) {
    const Term written = write.target.terms[index];
    if (!written.is_variable || !(term_for(written.index, view) == kUnbound)) continue;
    const TypeId type = write.variables[written.index - parameter_types_.size()].type;
    if (fits(atom.terms[index], type, view)) view.terms[written.index] = atom.terms[index];
  }
  const std::vector<Variable> variables = declare(write.variables, view);
  const Pattern target = renamed(write.target, view);
  std::vector<Condition> parts;
  for (std::size_t index = 0; index < atom.terms.size(); ++index) {
    parts.push_back(same(atom.terms[index], target.terms[index], view));
  }
  parts.push_back(before(write.conditions, view));
  return exists(variables, all_of(std::move(parts)));
}

// An atom holds afterwards if it is added, or if it held and is not deleted.
Condition Snap::atom_after(const Pattern& pattern, const View& view) const {
  std::vector<Condition> is_added, stays = {atom(pattern)};
  for (const Write& write : writes_) {
    Condition happens = is_written(pattern, write, view);
    if (write.trend == kRises) is_added.push_back(std::move(happens));
    if (write.trend == kFalls) stays.push_back(negation(happens));
  }
  is_added.push_back(all_of(std::move(stays)));
  return any_of(std::move(is_added));
}

Condition Snap::comparison_after(const Condition& comparison, const View& view) const {
  std::vector<Condition> ways;
  for (const Case& left : cases_after(comparison.sides[0], view)) {
    for (const Case& right : cases_after(comparison.sides[1], view)) {
      Condition then = comparison;
      then.sides = {left.value, right.value};
      ways.push_back(all_of({left.condition, right.condition, std::move(then)}));
    }
  }
  return any_of(std::move(ways));
}

std::vector<Snap::Case> Snap::cases_after(const Expression& expression, const View& view) const {
  std::vector<Case> cases = {{truth(true), expression}};
  const auto keep = [&](const Case& old, const Condition& condition, Expression value) {
    deadline_.tick(64);
    if (!is(false, condition))
      cases.push_back({all_of({old.condition, condition}), std::move(value)});
  };
  for (std::size_t index = 0; index < expression.operands.size(); ++index) {
    const std::vector<Case> of_operand = cases_after(expression.operands[index], view);
    for (Case old : std::exchange(cases, {})) {
      for (const Case& own : of_operand) {
        old.value.operands[index] = own.value;
        keep(old, own.condition, old.value);
      }
    }
  }
  if (expression.kind != Expression::kFunction) return cases;
  for (const Write& write : writes_) {
    const Condition happens = is_written(expression.function, write, view);
    if (is(false, happens)) continue;
    for (const Case& old : std::exchange(cases, {})) {
      keep(old, happens, value_after(*write.update, old.value));
      keep(old, negation(happens), old.value);
    }
  }
  return cases;
}

Condition Snap::same(Term one, Term other, const View& view) const {
  one = canonical(one, view);
  other = canonical(other, view);
  if (one == other) return truth(true);
  if (!one.is_variable) std::swap(one, other);
  if (!one.is_variable) return truth(false);
  const Type& type = task_.types[view.types[one.index]];
  const auto is_of_both = [&](ObjectId object) {
    return other.is_variable ? task_.types[view.types[other.index]].has(object)
                             : object == other.index;
  };
  deadline_.tick(type.objects.size());
  if (std::none_of(type.objects.begin(), type.objects.end(), is_of_both)) return truth(false);
  Condition equality;
  equality.kind = Condition::kSame;
  equality.atom.terms = {one, other};
  return equality;
}

// Whether all that the term can stand for has this type.
bool Snap::fits(Term term, TypeId type, const View& view) const {
  const auto has_the_type = [&](ObjectId object) { return task_.types[type].has(object); };
  if (!term.is_variable) return has_the_type(term.index);
  const std::vector<ObjectId>& objects = task_.types[view.types[term.index]].objects;
  deadline_.tick(objects.size());
  return std::all_of(objects.begin(), objects.end(), has_the_type);
}

}  // namespace sofai
