// Finds the bindings that satisfy an action's precondition by joining its positive atoms with the
// facts, as a database would. Nothing is grounded in advance (after Corrêa et al., "Lifted
// Successor Generation Using Query Optimization Techniques", ICAPS 2020).
#pragma once

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

// Whether a join draws bindings from this conjunct's facts.
inline bool is_joinable(const Condition& condition) {
  return condition.kind == Condition::kAtom && !condition.negated &&
         condition.atom.source <= Source::kFluent;
}

class Join {
 public:
  // With a `seed`, that conjunct is matched first, and against the seeds given to `run`. The facts
  // of each run must then include those of the one before.
  Join(const Task& task, const Action& action, Deadline& deadline, const Condition* seed = nullptr);

  // facts_of(symbol) gives the sorted atoms of a fluent predicate, and `seeds` are sorted atoms.
  // test(condition) decides a conjunct whose variables are bound, and emit() is called for each
  // binding that passes them all.
  template <class FactsOf, class Test, class Emit>
  void run(const FactsOf& facts_of, Span<Atom> seeds, Binding& binding, Deadline& deadline,
           const Test& test, const Emit& emit) {
    for (const Condition* condition : opening_tests_) {
      if (!test(*condition)) return;
    }
    for (Stage& stage : stages_) {
      if (!stage.symbol || stage.symbol->source == Source::kStatic) continue;
      stage.rows = stage.is_seed ? atoms_of(*stage.symbol, seeds) : facts_of(*stage.symbol);
      if (stage.rows.empty()) return;
      stage.visits = 0;
      stage.is_sorted = stage.key_is_prefix;
    }
    descend(0, binding, deadline, test, emit);
  }

  // By object: whether parameters may stand for it. Without this, all objects are tried.
  const char* allowed = nullptr;

 private:
  // A variable that a stage binds, from one argument position of its atom.
  struct Output {
    std::uint32_t position, slot;
    const Type* type;
    bool repeats;  // the slot is bound by an earlier position of the same atom
  };

  // Binds some variables from the atoms of `symbol`, or without one, a variable from its type.
  struct Stage {
    const Symbol* symbol = nullptr;
    std::vector<std::pair<std::uint32_t, Term>> inputs;  // positions that are bound already
    std::vector<Output> outputs;
    std::vector<const Condition*> tests;
    Atom key_mask = 0;          // the bits of the inputs in an atom
    bool key_is_prefix = true;  // whether sorted atoms are also sorted by their keys
    bool is_seed = false;

    Span<Atom> rows;          // the facts of `symbol`
    std::vector<Atom> index;  // the rows in order of their keys, once that pays
    bool facts_pile_up = false;
    std::vector<Atom> indexed;  // if so, the rows that `index` has, in their own order
    bool is_sorted = false;
    std::size_t visits = 0;

    Atom key(Atom row) const { return (row - symbol->base) & key_mask; }
    Span<Atom> candidates(Atom wanted, Deadline& deadline);
    void update_index(Deadline& deadline);
  };

  void add_stage(const Task& task, const Action& action, const Pattern& pattern,
                 std::vector<bool>& bound);

  template <class Test, class Emit>
  void descend(std::size_t depth, Binding& binding, Deadline& deadline, const Test& test,
               const Emit& emit) {
    if (depth == stages_.size()) return emit();
    Stage& stage = stages_[depth];
    const auto test_and_descend = [&] {
      deadline.tick(1 + stage.tests.size());
      for (const Condition* condition : stage.tests) {
        if (!test(*condition)) return;
      }
      descend(depth + 1, binding, deadline, test, emit);
    };
    if (!stage.symbol) {
      for (const ObjectId object : stage.outputs[0].type->objects) {
        if (allowed && !allowed[object]) continue;
        binding[stage.outputs[0].slot] = object;
        test_and_descend();
      }
      return;
    }
    Atom wanted = 0;
    for (const auto& [index, term] : stage.inputs) {
      const Symbol::Position& position = stage.symbol->positions[index];
      wanted += Atom{term.in(binding) - position.low} << position.shift;
    }
    const auto bind = [&](Atom row) {
      for (const Output& output : stage.outputs) {
        const ObjectId object = stage.symbol->argument(row, output.position);
        const bool fits =
            output.repeats ? binding[output.slot] == object : output.type->has(object);
        if (!fits) return false;
        if (allowed && !allowed[object]) return false;
        binding[output.slot] = object;
      }
      return true;
    };
    const Span<Atom> rows = stage.candidates(wanted, deadline);
    deadline.tick(1 + rows.size());
    for (const Atom row : rows) {
      if (stage.key(row) == wanted && bind(row)) test_and_descend();
    }
  }

  std::vector<const Condition*> opening_tests_;
  std::vector<Stage> stages_;
};

}  // namespace sofai
