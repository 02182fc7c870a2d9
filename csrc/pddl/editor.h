// Derives a task from another one of the same domain, as data: the problem is neither printed nor
// parsed again. The result means what the parser would make of the changed problem.
//
// Actions and symbols keep their numbers, and so do objects unless one is removed. Atoms keep
// theirs too if the objects stay and no new atom lies outside its symbol's range. The states of the
// base task are then states of the new one.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "pddl/named_state.h"
#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

// A change that does not fit the task, such as a fact with an unknown object. The core refuses
// input with std::length_error, which Python sees as InputError.
struct EditError : std::length_error {
  using std::length_error::length_error;
};

struct NamedLiteral {
  NamedAtom atom;
  bool negated;
};

// A literal, or the text of any condition.
using Goal = std::variant<NamedLiteral, std::string>;

struct NamedTimedLiteral {
  double time;
  NamedChange change;
};

struct NamedRunningStep {
  NamedAtom step;  // the action and its arguments
  double start, end;
};

// These three throw EditError.
NamedChange named_change(std::string_view text, Deadline& deadline);
NamedAtom named_atom(std::string_view text, Deadline& deadline);
TypeId find_type(const Task& task, std::string_view name);

// Whether the numbers of actions, objects and types mean the same in both tasks, so that a Plan of
// one names the same steps in the other. Deriving a task keeps this unless the objects change.
bool have_same_steps(const Task& one, const Task& other);

// Call it on a task that has been made from a user's data. It brings what the parser has worked out
// about object fluents up to date, and throws EditError if it cannot.
Task with_object_fluents_updated(Task task, Deadline& deadline);

// Collects changes, and makes them in `finish`. A fact that is both removed and added is true, as
// in an action's effect. Names are matched in any letter case.
class TaskEditor {
 public:
  // `base` must outlive the editor.
  TaskEditor(const Task& base, Deadline& deadline);

  // Starts from this state of the base task, which must outlive the editor. Counters that states
  // leave out, such as (total-cost), keep their initial values.
  void set_state(const State& state) { state_ = &state; }

  // Later calls can name the new object.
  void add_object(std::string_view name, std::string_view type);
  // Also removes every fact, value and goal that names the object.
  void remove_object(std::string_view name);

  void add_fact(const NamedAtom& fact);
  void remove_fact(const NamedAtom& fact);
  void set_value(const NamedAtom& function, double value);
  // The value replaces the old one, and may be "undefined". So does one that is added as a fact, in
  // the form of `named`.
  bool is_object_fluent(const NamedAtom& function) const;
  void set_object_value(const NamedAtom& fluent, std::string_view value);

  void set_goals(const std::vector<Goal>& goals);  // with their preferences
  // Replaces the problem's own. One that the base task has too keeps its marks.
  void set_constraints(const std::vector<std::string>& texts);
  void set_metric(std::string_view text);  // such as "minimize (total-cost)"

  // These three replace what the base task has. The state stays as it is, so it must be that of the
  // new time. A running step that the base task has too keeps its due effects.
  void set_time(double time);
  void set_timed_literals(const std::vector<NamedTimedLiteral>& literals);
  void set_running(const std::vector<NamedRunningStep>& steps);
  // Takes the time, the running steps and the prior uses of a related task. The timed literals stay
  // this task's, less those that have happened there, and with those that have happened only here.
  void take_clock_of(const Task& other);

  // For the forms of a task. A flag is a new fact without arguments.
  Pattern add_flag(const std::string& name, bool is_true);
  SymbolId add_symbol(const std::string& name, std::vector<TypeId> types, Source source);
  void add_fact(SymbolId symbol, Span<ObjectId> arguments);
  void set_value(SymbolId symbol, Span<ObjectId> arguments, double value);
  Task& formulas();  // which may be changed in any way that keeps the symbols and the objects
  void add_action(const std::string& name, Action action);
  void add_goal(Condition goal);
  void add_timed_literal(TimedLiteral literal);

  // Call it once, and last.
  Task finish();

 private:
  // Atoms that have no numbers yet, each with a value if it is a function's.
  struct AtomList {
    struct Entry {
      SymbolId symbol;
      std::size_t first_argument;
      double value;
    };

    std::vector<Entry> entries;
    std::vector<ObjectId> arguments;
  };

  struct ObjectValue {
    SymbolId symbol;
    std::vector<ObjectId> arguments;
    ObjectId value;  // kNone if it is undefined
  };

  SymbolId find_symbol(const NamedAtom& atom, bool function) const;
  ObjectId find_object(std::string_view name) const;
  ObjectId find_argument(const Symbol& symbol, std::size_t index, std::string_view name) const;
  void append_named(const NamedAtom& atom, bool function, double value, AtomList& list) const;
  void append_numbered(Atom atom, double value, AtomList& list) const;
  void append_base_atoms();
  Condition literal(const NamedLiteral& named) const;

  ObjectValue object_value(const NamedAtom& fluent, std::string_view value) const;
  void add_timed_object_value(const NamedTimedLiteral& named);
  void extend_timed_values(ObjectId object);
  void replace_object_values();

  Pattern changing_pattern(const NamedAtom& atom, bool function);
  void add_stated_literal(const NamedTimedLiteral& named);
  TimedLiteral timed_literal(const NamedTimedLiteral& named);
  RunningStep running_step(const NamedRunningStep& named) const;
  void renumber_running_steps(const std::vector<ObjectId>& new_ids);
  void check_clock();

  bool keeps_numbers() const;
  bool fits_positions(SymbolId symbol, const ObjectId* arguments) const;
  void change_facts_in_place();
  void change_values_in_place();
  void compile_literal_goals();
  void number_anew();
  void refuse_wrong_arguments() const;
  void drop_constraints_of(Constraint::Section section);
  void drop_unused_marks();

  bool is_removed(ObjectId object) const { return object < removed_.size() && removed_[object]; }
  void require_removable() const;
  void drop_removed_objects();
  void renumber_declarations(const std::vector<ObjectId>& new_ids);
  void renumber_formulas(const std::vector<ObjectId>& new_ids);
  void renumber_atoms(const std::vector<ObjectId>& new_ids, AtomList& list) const;

  void widen_positions(const AtomList& list);
  void store_initial_state();

  const Task& base_;
  Deadline& deadline_;
  const State* state_;
  Task task_;
  AtomList facts_, values_;
  std::vector<ObjectValue> object_values_;
  FlatMap<char> removed_facts_;  // by their numbers in the base task
  std::vector<bool> removed_;    // by object; empty if none is removed
  bool has_new_goals_ = false, has_new_metric_ = false;
  bool has_new_clock_ = false;  // or new timed literals
  bool needs_new_numbers_ = false;
};

}  // namespace sofai
