// What the start, the course and the end of a step may read and change, in any state.
#pragma once

#include "temporal/durations.h"
#include "temporal/watchers.h"

namespace sofai {

using Item = std::uint32_t;  // the number of an atom or a fluent that some step touches

struct Access {
  // Accesses of one kind can happen together. An increase or a decrease counts as an add, and any
  // other update as both an add and a delete.
  enum Kind : std::uint8_t { kRead, kHold, kAdd, kDelete, kKinds };

  Item item;
  Kind kind;
  bool is_at_end;
  Reads::Read::Need need;
};

struct Footprint {
  std::vector<Access> accesses;  // in the order of their items
  // Whether it mentions atoms that cannot matter to it, such as those under an implication whose
  // premise is statically false. It need not wait for them, but they must not change at that
  // instant.
  bool mentions_more = false;
  bool is_durative = false;
  // Whether its very time matters to a constraint, a process or an event.
  bool is_tied_to_time = false;
  // The times by which constraints may need its start or its end.
  std::vector<std::pair<double, Moment>> due = {};
  std::vector<Item> flows = {};  // that it changes continuously
};

// A change that a timed literal makes.
struct Turn {
  double time;
  bool is_true;
};

// A prior use of the task's.
struct PriorAccess {
  Access access;
  double time;
};

class TimedFootprints {
 public:
  // `task` is temporal, and must outlive this.
  TimedFootprints(const Task& task, Deadline& deadline);

  // The step's arguments are in the first slots.
  Footprint of(const Action& action, Binding& binding);
  Footprint of(const TimedLiteral& literal);
  Footprint of(const RunningStep& step);  // without its start

  std::size_t items() const { return items_.size(); }
  Atom atom_of(Item item) const { return atoms_[item]; }

  // The atoms of timed literals are the first items. By item:
  std::vector<std::vector<Turn>> turns;
  std::vector<bool> is_true_at_first;

  std::vector<Item> literal_items;  // by timed literal
  std::vector<PriorAccess> prior_accesses;

 private:
  Item item_of(Atom atom);
  void add_reads(Moment moment);
  void add_effect(const Effect& effect, Moment moment, bool has_moments, Binding& binding);
  void add_write(Atom atom, Access::Kind kind, Moment moment);
  void add_watchers(Atom atom, Moment moment);
  void tidy();

  const Task& task_;
  Deadline& deadline_;
  Reads reads_;
  Watchers watchers_;
  FlatMap<Item> items_;  // by atom: its item plus 1
  std::vector<Atom> atoms_;
  Footprint footprint_;
};

}  // namespace sofai
