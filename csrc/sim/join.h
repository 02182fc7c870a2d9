// Finds the bindings that satisfy a conjunction by joining its positive atoms with the facts, as a
// database would. Nothing is grounded in advance (after Corrêa et al., "Lifted Successor Generation
// Using Query Optimization Techniques", ICAPS 2020).
#pragma once

#include <bitset>

#include "sim/fact_index.h"

namespace sofai {

// Whether a join draws bindings from this conjunct's facts.
inline bool is_joinable(const Condition& condition, bool truth = true) {
  return condition.kind == Condition::kAtom && condition.negated != truth &&
         condition.atom.source <= Source::kFluent;
}

using Slots = std::bitset<kMaxVariables + 1>;

struct Query {
  // For the steps of an action.
  static Query of(const Action& action) { return {action.parameters, action.precondition}; }

  const std::vector<Variable>& variables;
  const std::vector<Condition>& parts;
  bool truth = true;  // that each part must have
  Slots given = {};   // those of the variables that the caller binds
  // Of bindings that differ only in these variables, it need find just one.
  Slots witnesses = {};
  // This part is matched first, and against the seeds of each run. The facts are then taken to pile
  // up, as they do in grounding.
  const Condition* seed = nullptr;
};

class Join {
 public:
  // Each run must have this `index`.
  Join(const Task& task, const Query& query, FactIndex& index, Deadline& deadline);

  // test(condition) gives the truth of a part whose variables are bound. found() is called for each
  // binding that passes, until it returns true. So does this then.
  template <class Test, class Found>
  bool run(FactIndex& index, Binding& binding, Deadline& deadline, const Test& test,
           const Found& found) const {
    for (const Condition* condition : opening_tests_) {
      if (test(*condition) != truth_) return false;
    }
    for (const SymbolId symbol : fluent_symbols_) {
      if (index.all(symbol, deadline).empty()) return false;
    }
    return Run<Test, Found>{*this, index, binding, deadline, test, found}.descend(0) == kDone;
  }

  // By object: whether variables may stand for it. Without this, all objects are tried.
  const char* allowed = nullptr;
  // Sorted atoms of the seed's predicate.
  Span<Atom> seeds;

 private:
  friend class JoinPlanner;

  // A variable that is bound from one argument position of an atom.
  struct Output {
    std::uint32_t position, slot;
    const Type* type;
    bool repeats;  // the slot is bound by an earlier position of the same atom
  };

  // The facts that match an atom in those of its arguments that are bound already.
  struct Match {
    Atom key(const Binding& binding) const {
      Atom key = 0;
      for (const auto& [index, term] : inputs) {
        const Symbol::Position& position = symbol->positions[index];
        key += Atom{term.in(binding) - position.low} << position.shift;
      }
      return key;
    }

    const Condition* part;
    const Symbol* symbol;
    FactIndex::Lookup lookup;
    std::vector<std::pair<std::uint32_t, Term>> inputs;
    std::vector<Output> outputs;
    bool is_seed;
  };

  // Binds some variables from the facts of a match, or without one, a variable from its type.
  struct Stage {
    // If there are several, they bind the same variable. The one with the fewest facts is used.
    std::vector<Match> matches = {};
    const Variable* variable = nullptr;
    const Type* type = nullptr;
    std::vector<const Condition*> tests = {};
    // Semi-joins: later atoms that must have some fact, or else the stages between are in vain.
    std::vector<Match> probes = {};
  };

  enum Outcome { kGoOn, kHasWitness, kDone };

  template <class Test, class Found>
  struct Run {
    Outcome descend(std::size_t depth) const {
      if (depth == join.stages_.size()) return found() ? kDone : kHasWitness;
      const Stage& stage = join.stages_[depth];
      return stage.variable ? try_objects(stage, depth) : try_facts(stage, depth);
    }

    Outcome try_objects(const Stage& stage, std::size_t depth) const {
      for (const ObjectId object : stage.type->objects) {
        if (join.allowed && !join.allowed[object]) continue;
        binding[stage.variable->slot] = object;
        if (const Outcome outcome = go_on(stage, depth); outcome != kGoOn) return outcome;
      }
      return kGoOn;
    }

    Outcome try_facts(const Stage& stage, std::size_t depth) const {
      const Match* chosen = nullptr;
      Atom key = 0;
      Span<Atom> rows;
      for (const Match& match : stage.matches) {
        const Atom own_key = match.key(binding);
        const Span<Atom> own =
            match.is_seed ? join.seeds : index.candidates(match.lookup, own_key, deadline);
        if (chosen && own.size() >= rows.size()) continue;
        chosen = &match;
        key = own_key;
        rows = own;
      }
      deadline.tick(stage.matches.size() + rows.size());
      for (const Atom row : rows) {
        if (chosen->lookup.key(row) != key || !bind(*chosen, row)) continue;
        if (stage.matches.size() > 1 && !others_hold(stage, *chosen)) continue;
        if (const Outcome outcome = go_on(stage, depth); outcome != kGoOn) return outcome;
      }
      return kGoOn;
    }

    bool bind(const Match& match, Atom row) const {
      for (const Output& output : match.outputs) {
        const ObjectId object = match.symbol->argument(row, output.position);
        const bool fits =
            output.repeats ? binding[output.slot] == object : output.type->has(object);
        if (!fits || (join.allowed && !join.allowed[object])) return false;
        binding[output.slot] = object;
      }
      return true;
    }

    bool others_hold(const Stage& stage, const Match& chosen) const {
      for (const Match& match : stage.matches) {
        if (&match != &chosen && test(*match.part) != join.truth_) return false;
      }
      return true;
    }

    bool has_fact(const Match& match) const {
      const Atom key = match.key(binding);
      const Span<Atom> rows = index.candidates(match.lookup, key, deadline);
      deadline.tick(2 + rows.size() / 2);
      const auto fits = [&](Atom row) { return match.lookup.key(row) == key && bind(match, row); };
      return std::any_of(rows.begin(), rows.end(), fits);
    }

    // With the stage's variables bound.
    Outcome go_on(const Stage& stage, std::size_t depth) const {
      deadline.tick(1 + stage.tests.size());
      for (const Condition* condition : stage.tests) {
        if (test(*condition) != join.truth_) return kGoOn;
      }
      for (const Match& probe : stage.probes) {
        if (!has_fact(probe)) return kGoOn;
      }
      const Outcome outcome = descend(depth + 1);
      return outcome == kHasWitness && depth < join.first_witness_stage_ ? kGoOn : outcome;
    }

    const Join& join;
    FactIndex& index;
    Binding& binding;
    Deadline& deadline;
    const Test& test;
    const Found& found;
  };

  bool truth_;
  std::vector<const Condition*> opening_tests_;
  std::vector<SymbolId> fluent_symbols_;  // each must have some fact
  std::vector<Stage> stages_;
  std::size_t first_witness_stage_ = 0;  // it and the later ones bind nothing but witnesses
};

}  // namespace sofai
