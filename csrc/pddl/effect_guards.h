// The preconditions that keep a step from applying where its effects on objects have no meaning: it
// reads a term without a value, or it gives one object fluent two values or one of the wrong type.
#pragma once

#include "pddl/declarations.h"

namespace sofai {

// An effect (assign FLUENT VALUE) of an object fluent.
struct ObjectAssignment {
  Moment moment() const { return frames[0].moment; }
  bool is_unconditional() const { return frames.size() == 1 && sofai::is_unconditional(frames[0]); }

  Node place;
  std::vector<Effect> frames;  // the variables and conditions of the effects around it
  Pattern fluent;
  std::optional<Term> value;      // nothing for `undefined`
  std::optional<Term> old_value;  // if a condition fixes it
};

// It follows the reading of one action, process or event.
class EffectGuards {
 public:
  EffectGuards(const Declarations& declarations, Deadline& deadline)
      : declarations_(declarations), deadline_(deadline) {}

  // The action's conditions must be complete before its effects are read.
  void open(Action& action);
  // Adds the guards to the action's precondition, and returns its assignments.
  std::vector<ObjectAssignment> close();

  // Call these around the reading of an effect's parts. The outermost effect has the moment.
  void enter(const Effect& effect) { frames_.push_back(&effect); }
  void leave() { frames_.pop_back(); }
  std::size_t depth() const { return frames_.size(); }
  void leave_to(std::size_t depth) { frames_.resize(depth); }

  // The value that the fluent is sure to have wherever the present effect happens.
  std::optional<Term> known_value(const Pattern& fluent) const;

  // The step needs the condition wherever the present effect happens.
  void require(Condition condition, Node place);
  const ObjectAssignment& note_assignment(Pattern fluent, std::optional<Term> value, Node place);

 private:
  std::vector<Effect> copy_of_frames() const;
  void require_agreement(const ObjectAssignment& one, ObjectAssignment other);
  bool are_different(Term one, Term other) const;
  void add_guard(Condition guard, const std::vector<Effect>& frames, Node place);

  const Declarations& declarations_;
  Deadline& deadline_;
  Action* action_ = nullptr;
  std::vector<const Effect*> frames_;
  std::vector<Condition> guards_;
  std::vector<ObjectAssignment> assignments_;
};

}  // namespace sofai
