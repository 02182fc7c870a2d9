// Pairs of facts that hold together in no state of any plan, by the h² fixed point run forwards and
// backwards in turn (Alcázar and Torralba, "A Reminder about the Importance of Computing and
// Exploiting Invariants in Planning", ICAPS 2015). Forwards it finds pairs that cannot be reached.
// Backwards it finds pairs from which the goal cannot, and so recognises dead ends.
#pragma once

#include "ground/ground_task.h"

namespace sofai {

class Mutexes {
 public:
  // About how many ticks finding them takes.
  static double estimated_work(const GroundTask& task);

  // Without a `goal`, they are only the pairs that cannot be reached.
  Mutexes(const GroundTask& task, const GroundState& start, Span<FactId> goal, Deadline& deadline);

  // Whether an operator has turned out to be in no plan.
  bool is_forbidden(OperatorId op) const { return is_forbidden_[op]; }
  bool are_mutex(FactId a, FactId b) const { return !has_bit(row(allowed_, a), b); }
  bool is_mutex_with_any(FactId fact, Span<FactId> others) const {
    return std::any_of(others.begin(), others.end(), [&](FactId b) { return are_mutex(fact, b); });
  }
  // The set of the facts that are not mutex with one.
  const Word* compatible_with(FactId fact) const { return row(allowed_, fact); }
  bool is_dead_end(const GroundState& state, Deadline& deadline) const;
  bool finds_dead_ends() const { return finds_dead_ends_; }

 private:
  using Table = Buffer<Word>;  // a row of bits for each fact

  const Word* row(const Table& table, FactId fact) const { return &table[fact * words_]; }
  Word* row(Table& table, FactId fact) { return &table[fact * words_]; }

  bool reach_forwards(const GroundState& start);
  bool reach_backwards(Span<FactId> goal);
  template <class Step>
  bool reach(const Step& step);
  void progress(OperatorId op);
  void regress(OperatorId op);
  void start_from(const Word* facts);
  bool find_companions(const Table& table, Span<FactId> facts, Word* companions) const;
  void add_pairs(FactId fact, const Word* companions);

  const GroundTask& task_;
  Deadline& deadline_;  // of the building
  std::size_t words_;
  Table allowed_;  // the pairs that no pass has ruled out; a fact alone is its pair with itself
  Table reached_;  // in this pass
  Buffer<Word> reached_facts_, companions_, limits_;
  // Facts that effects do not set are paired with everything.
  Buffer<Word> unconstrained_;
  Buffer<bool, OperatorId> is_forbidden_;
  Buffer<bool, OperatorId> is_used_;  // in this pass
  Buffer<FactId> after_, changed_;
  bool has_grown_ = false;
  bool finds_dead_ends_ = false;
};

}  // namespace sofai
