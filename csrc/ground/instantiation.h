#pragma once

#include "ground/conditions.h"

namespace sofai {

// Writes a grounding's facts and steps into a ground task, with the axioms that their conditions
// need. The result is not ready for search: its costs are still counters, and effects do not yet
// set negated facts.
class Instantiator {
 public:
  Instantiator(const Task& task, const Grounding& grounding, GroundTask& out, Deadline& deadline);

  // It comes first. False if the goal can never hold.
  bool add_facts_and_goal();

  // The next three calls are about the step that was bound last.
  void bind(StepRow step);
  // Sets `needs` to the facts that stand for the conditions. False if those can never hold.
  bool require(const std::vector<Condition>& conditions, Buffer<FactId>& needs);
  Quantity quantity(const Expression& expression) {
    return expressions.ground(expression, binding_);
  }
  // `precondition` is sorted. False, and it adds nothing, if an update is always undefined.
  bool add_operator(StepRow step, Span<FactId> precondition, const Effect& effect);

  // It comes last.
  void add_derivations() { conditions_.add_derivations(); }

  ExpressionGrounder expressions;

 private:
  struct Outcome {
    explicit Outcome(Deadline& deadline) : adds(deadline), deletes(deadline), updates(deadline) {}

    void clear() {
      adds.clear();
      deletes.clear();
      updates.clear();
    }
    bool empty() const { return adds.empty() && deletes.empty() && updates.empty(); }

    Buffer<FactId> adds, deletes;
    Buffer<GroundUpdate> updates;
  };

  template <class Visit>
  void each_ground_effect(const Effect& effect, const Visit& visit);
  void drop_preconditions_from_context(std::size_t first);
  void collect(const Effect& effect, Outcome& outcome);
  void store(Span<FactId> condition, Outcome& outcome);

  const Task& task_;
  GroundTask& out_;
  Deadline& deadline_;
  const Grounding& grounding_;
  ConditionGrounder conditions_;
  Binding binding_{};
  Span<FactId> precondition_;
  Buffer<FactId> context_, condition_;
  Outcome unconditional_, conditional_;
};

// All of a sequential task. Null if the goal can never hold.
std::unique_ptr<GroundTask> instantiate(const Task& task, const Grounding& grounding,
                                        Deadline& deadline);

}  // namespace sofai
