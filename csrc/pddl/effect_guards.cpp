#include "pddl/effect_guards.h"

#include <bitset>

#include "pddl/formula_reader.h"
#include "pddl/object_fluents.h"
#include "pddl/patterns.h"

namespace sofai {
namespace {

Condition equality(Term one, Term other, bool negated) {
  Condition same;
  same.kind = Condition::kSame;
  same.negated = negated;
  same.atom.terms = {one, other};
  return same;
}

// That the condition holds wherever an effect inside these frames happens.
Condition wherever(const std::vector<Effect>& frames, Condition condition) {
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    if (is_unconditional(*frame)) continue;
    Condition outer;
    outer.kind = frame->variables.empty() ? Condition::kOr : Condition::kForall;
    outer.variables = frame->variables;
    for (const Condition& each : frame->conditions) {
      absorb(outer.parts, Condition::kOr, negation(each));
    }
    absorb(outer.parts, Condition::kOr, std::move(condition));
    sort_by_level(outer.parts, outer.variables);
    condition = std::move(outer);
  }
  return condition;
}

// Whether its value follows from the parameters and the fluent's arguments, so that no two of its
// instances can conflict.
bool has_one_value(const ObjectAssignment& assignment) {
  std::bitset<kMaxVariables> is_free;
  const auto is_free_term = [&](Term term) { return term.is_variable && is_free[term.index]; };
  const std::vector<Term>& arguments = assignment.fluent.terms;
  for (const Effect& frame : assignment.frames) {
    for (std::size_t index = 0; index < frame.variables.size(); ++index) {
      const Variable& variable = frame.variables[index];
      if (std::count(arguments.begin(), arguments.end(), Term{true, variable.slot}) > 0) continue;
      bool follows = stands_for_a_term(variable);
      if (follows) {
        const std::vector<Term>& terms = frame.conditions[index].atom.terms;
        follows = std::none_of(terms.begin(), terms.end() - 1, is_free_term);
      }
      is_free[variable.slot] = !follows;
    }
  }
  return !assignment.value || !is_free_term(*assignment.value);
}

// Gives the assignment's quantified variables the slots after those of `earlier`.
void move_behind(const ObjectAssignment& earlier, std::uint32_t parameters,
                 ObjectAssignment& assignment) {
  SlotShift shift{parameters, 0, assignment.place};
  for (const Effect& frame : earlier.frames) shift.by += frame.variables.size();
  for (Effect& frame : assignment.frames) {
    for (Variable& variable : frame.variables) shift.move(variable.slot);
    shift.move(frame.conditions);
  }
  for (Term& term : assignment.fluent.terms) shift.move(term);
  if (assignment.value) shift.move(*assignment.value);
}

// Whether the effects of these frames never happen together, since one needs an atom to be true and
// the other needs it to be false.
bool exclude_each_other(const std::vector<Effect>& some, const std::vector<Effect>& others) {
  const auto contradicts = [&](const Condition& one) {
    const auto is_opposite = [&](const Condition& other) {
      return one.kind == Condition::kAtom && other.kind == Condition::kAtom &&
             one.negated != other.negated && are_written_alike(one.atom, other.atom) &&
             one.moment == other.moment;
    };
    return std::any_of(others.begin(), others.end(), [&](const Effect& frame) {
      return std::any_of(frame.conditions.begin(), frame.conditions.end(), is_opposite);
    });
  };
  return std::any_of(some.begin(), some.end(), [&](const Effect& frame) {
    return std::any_of(frame.conditions.begin(), frame.conditions.end(), contradicts);
  });
}

// No precondition can speak of two moments.
void refuse_earlier_conditions(const Effect& frame, Node place) {
  for (const Condition& condition : frame.conditions) {
    if (condition.moment == frame.moment) continue;
    place.refuse(
        "effects that depend on an earlier condition and may read or set an object fluent wrongly "
        "(fix the terms' values with conditions, and assign each fluent once)");
  }
}

}  // namespace

void EffectGuards::open(Action& action) { action_ = &action; }

std::vector<ObjectAssignment> EffectGuards::close() {
  for (auto one = assignments_.begin(); one != assignments_.end(); ++one) {
    for (auto other = has_one_value(*one) ? one + 1 : one; other != assignments_.end(); ++other) {
      deadline_.tick();
      if (one->fluent.symbol != other->fluent.symbol || one->moment() != other->moment()) continue;
      require_agreement(*one, *other);
    }
  }
  for (Condition& guard : guards_) action_->precondition.push_back(std::move(guard));
  guards_.clear();
  return std::exchange(assignments_, {});
}

std::optional<Term> EffectGuards::known_value(const Pattern& fluent) const {
  if (frames_.empty()) return std::nullopt;
  const auto value_among = [&](const std::vector<Condition>& conditions, Moment moment) {
    deadline_.tick(conditions.size());
    std::optional<Term> value;
    for (const Condition& condition : conditions) {
      if (!value && condition.moment == moment) value = value_in(condition, fluent);
    }
    return value;
  };
  std::optional<Term> value = value_among(action_->precondition, frames_[0]->moment);
  for (const Effect* frame : frames_) {
    if (!value) value = value_among(frame->conditions, frame->moment);
  }
  return value;
}

void EffectGuards::require(Condition condition, Node place) {
  add_guard(wherever(copy_of_frames(), std::move(condition)), copy_of_frames(), place);
}

const ObjectAssignment& EffectGuards::note_assignment(Pattern fluent, std::optional<Term> value,
                                                      Node place) {
  const std::optional<Term> old_value = known_value(fluent);
  assignments_.push_back({place, copy_of_frames(), std::move(fluent), value, old_value});
  return assignments_.back();
}

// The conditions of an inner effect are of the outermost one's moment.
std::vector<Effect> EffectGuards::copy_of_frames() const {
  std::vector<Effect> copies;
  for (const Effect* frame : frames_) {
    deadline_.tick(32 * (1 + frame->conditions.size()));
    Effect& copy = copies.emplace_back();
    copy.variables = frame->variables;
    copy.conditions = frame->conditions;
    copy.moment = frames_[0]->moment;
    if (frame == frames_[0]) continue;
    for (Condition& condition : copy.conditions) condition.moment = copy.moment;
  }
  return copies;
}

void EffectGuards::require_agreement(const ObjectAssignment& one, ObjectAssignment other) {
  deadline_.tick(256);
  move_behind(one, action_->parameters.size(), other);
  if (one.value == other.value || exclude_each_other(one.frames, other.frames)) return;
  Condition agree;
  agree.kind = Condition::kOr;
  for (std::size_t index = 0; index < one.fluent.terms.size(); ++index) {
    const Term first = one.fluent.terms[index], second = other.fluent.terms[index];
    if (are_different(first, second)) return;
    if (!(first == second)) agree.parts.push_back(equality(first, second, true));
  }
  if (one.value && other.value && !are_different(*one.value, *other.value)) {
    agree.parts.push_back(equality(*one.value, *other.value, false));
  }
  refuse_earlier_conditions(other.frames[0], other.place);
  Condition guard;
  guard.kind = Condition::kExists;
  guard.is_agreement = true;
  guard.atom.symbol = one.fluent.symbol;
  guard.parts.push_back(wherever(one.frames, wherever(other.frames, std::move(agree))));
  add_guard(std::move(guard), one.frames, one.place);
}

// Whether two terms stand for different objects in every step that applies.
bool EffectGuards::are_different(Term one, Term other) const {
  if (!one.is_variable && !other.is_variable) return one.index != other.index;
  const std::vector<Variable>& parameters = action_->parameters;
  const auto is_parameter = [&](Term term) {
    return term.is_variable && term.index < parameters.size();
  };
  if (is_parameter(one) && is_parameter(other) &&
      !declarations_.may_share_objects(parameters[one.index].type, parameters[other.index].type)) {
    return true;
  }
  const auto says_so = [&](const Condition& condition) {
    const std::vector<Term>& terms = condition.atom.terms;
    return condition.kind == Condition::kSame && condition.negated &&
           condition.moment != Moment::kOverAll &&
           (terms == std::vector{one, other} || terms == std::vector{other, one});
  };
  deadline_.tick(action_->precondition.size());
  return std::any_of(action_->precondition.begin(), action_->precondition.end(), says_so);
}

void EffectGuards::add_guard(Condition guard, const std::vector<Effect>& frames, Node place) {
  refuse_earlier_conditions(frames[0], place);
  guard.moment = frames[0].moment;
  guards_.push_back(std::move(guard));
}

}  // namespace sofai
