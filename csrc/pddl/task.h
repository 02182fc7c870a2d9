// A planning task with its names resolved. It never changes once it is made, by the parser or by a
// TaskEditor, so threads can share it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "pddl/constraint.h"
#include "pddl/fact_set.h"
#include "pddl/formula.h"
#include "pddl/names.h"
#include "support/span.h"

namespace sofai {

constexpr TypeId kObjectType(0);

// The names of marks have this sign in them, and those of preferences' counters begin like this.
constexpr char kMarkSign = '@';
constexpr const char* kStepCountName = "steps@plan";
constexpr std::string_view kViolationsPrefix = "is-violated ";

struct Task;

struct Type {
  bool has(ObjectId object) const { return members[object / 64] >> (object % 64) & 1; }

  std::vector<TypeId> parents;         // including the (either ...) types that list it
  std::vector<TypeId> alternatives;    // of an (either ...) type
  std::vector<ObjectId> objects;       // ascending, with those of its subtypes
  std::vector<std::uint64_t> members;  // the same objects, as one bit each
};

// A predicate or a function. Its ground atoms have the numbers from `base` up to `end()`.
struct Symbol {
  // One argument's bit field in an atom. The objects that can stand there lie in [low, high], and
  // the field holds the object minus `low`.
  struct Position {
    void include(ObjectId object) {
      low = std::min(low, object);
      high = std::max(high, object);
    }

    ObjectId low = kNone, high = 0;
    int shift = 0;
    Atom mask = 0;
  };

  enum Role : std::uint8_t {
    kDeclared,
    kMark,          // of a constraint
    kViolations,    // (is-violated NAME), which starts at 0
    kObjectFluent,  // a predicate whose last argument is the fluent's value
  };

  bool is_function() const { return source >= Source::kStaticValue; }
  Atom end() const { return base + size; }

  ObjectId argument(Atom atom, std::size_t index) const {
    assert(base <= atom && atom < end());
    const Position& position = positions[index];
    return position.low + static_cast<ObjectId>((atom - base) >> position.shift & position.mask);
  }

  Atom atom(const ObjectId* arguments) const {
    Atom atom = base;
    for (const Position& position : positions) {
      atom += Atom{*arguments - position.low} << position.shift;
      ++arguments;
    }
    return atom;
  }

  std::string name;
  std::vector<TypeId> types;
  Source source = Source::kStatic;
  Role role = kDeclared;
  std::vector<Position> positions;
  Atom base = 0, size = 1;
  std::uint32_t stratum = 0;         // of a derived predicate
  std::vector<std::uint32_t> rules;  // that derive it
  // A counter such as (total-cost) that only the metric reads. States leave it out.
  bool is_tally = false;
};

// Of the preference whose violations the symbol counts.
inline std::string preference_name(const Symbol& counter) {
  return counter.name.substr(kViolationsPrefix.size());
}

// A durative action's `precondition` holds its conditions of all moments, and its duration
// constraints. Its `effect` has only nested effects, each of one moment.
struct Action {
  std::vector<Variable> parameters;
  std::vector<Condition> precondition;
  Effect effect;
  bool is_durative = false;
};

// A process or an event of PDDL+ (Fox and Long, JAIR 2006), which happens whenever its precondition
// holds. A process has only increases and decreases, whose amounts are rates.
struct NamedAction : Action {
  std::string name;
};

// A timed initial literal or value. Its effect adds, deletes or assigns one ground atom.
struct TimedLiteral {
  double time;
  Effect effect;
};

// An effect at a step's end whose earlier conditions have held so far.
struct DueEffect {
  std::uint32_t effect;           // its place among the action's timed effects
  std::vector<ObjectId> objects;  // that its variables stand for
};

// A durative step that has started and not yet ended. Its duration need not be one that the domain
// allows, since steps can be late.
struct RunningStep {
  double end() const { return start + duration; }
  // Puts its arguments in the first slots, and returns its action.
  const Action& bind(const Task& task, Binding& binding) const;

  ActionId action;
  std::vector<ObjectId> arguments;
  double start, duration;
  // If its start has not been seen, the initial state decides which effects are due.
  std::optional<std::vector<DueEffect>> due_effects = {};
};

// A use of an atom or a fluent that the initial state already reflects. A step whose own use would
// interfere with it must come later.
struct PriorUse {
  enum Kind : std::uint8_t { kRead, kAdd, kDelete, kIncrease, kAssign };
  static constexpr const char* kWords[] = {"reads", "adds", "deletes", "changes", "sets"};

  double time;
  Kind kind;
  Pattern atom;
};

// One way to derive the atom `head` of a derived predicate.
struct Rule {
  std::vector<Variable> parameters;
  Pattern head;
  std::vector<Condition> body;
};

struct Metric {
  bool minimize;
  Expression expression;
};

using Value = std::pair<Atom, double>;

// What can change: true fluent atoms and defined fluent values, both sorted.
struct State {
  bool operator==(const State& other) const {
    return facts == other.facts && values == other.values;
  }

  std::vector<Atom> facts;
  std::vector<Value> values;
};

inline std::uint64_t hash_of(const State& state) {
  std::uint64_t hash = state.facts.size();
  for (const Atom fact : state.facts) hash = mix(hash, fact + 1);
  for (const auto& [fluent, value] : state.values) {
    hash = mix(mix(hash, fluent), std::hash<double>()(value));
  }
  return hash;
}

// One entry of a problem's :objects. An object that is declared with several types has several.
struct ObjectDeclaration {
  ObjectId object;
  TypeId type;
};

// How a form that csrc/compile has made stands to its task.
struct Compilation {
  std::shared_ptr<const Task> source;
  bool is_exact;                  // it has the same plans, and the cheapest ones cost the same
  std::vector<ActionId> waivers;  // by constraint of the task, or kNone
  ActionId observer = kNone;      // an action that must follow each of the task's own
};

struct Task {
  Ids<ActionId> action_ids() const { return Ids<ActionId>(actions.size()); }
  Ids<SymbolId> symbol_ids() const { return Ids<SymbolId>(symbols.size()); }
  Ids<TypeId> type_ids() const { return Ids<TypeId>(types.size()); }
  Ids<TypeId> declared_type_ids() const { return Ids<TypeId>(kObjectType + 1, types.size()); }

  // Only the validator and csrc/execution take such a task. All that plans takes a form of it.
  bool is_under_way() const { return time > 0 || !running.empty(); }

  // Whether it is beyond PDDL 2.2. The engine takes only the form of it that csrc/compile makes.
  bool needs_compiling() const { return is_hybrid || !constraints.empty(); }

  SymbolId symbol_of(Atom atom) const {
    const auto after = [&](Atom wanted, SymbolId id) { return wanted < symbols[id].base; };
    return *(std::upper_bound(symbols_by_base.begin(), symbols_by_base.end(), atom, after) - 1);
  }

  std::string domain_name, problem_name;
  std::uint64_t domain_digest = 0;
  std::vector<std::string> warnings;
  std::vector<std::string> domain_slips;  // those warnings that hold for any problem
  std::set<std::string> features;
  // Whether there are quantifiers or derived predicates. One step may then take very long.
  bool has_quantifiers = false;
  // Whether there are durative actions, timed literals, processes, events or a clock. Only the
  // validator and csrc/temporal know their meaning, so all that plans takes a form of the task.
  bool is_temporal = false;
  bool is_hybrid = false;  // it has continuous effects, processes or events

  NamesOf<TypeId> type_names;
  Names object_names;
  NamesOf<ActionId> action_names;
  ObjectId constant_count = 0;  // the domain's constants are the first objects
  std::vector<ObjectDeclaration> object_declarations;
  std::vector<Type> types;
  std::vector<Symbol> symbols;
  std::vector<SymbolId> symbols_by_base;
  std::vector<Action> actions;
  std::vector<NamedAction> processes, events;
  std::vector<Rule> rules;
  std::vector<Condition> goals;
  std::vector<Constraint> constraints;
  // A mark, if some constraint names a time. It is the clock of a task that is not temporal.
  std::optional<Pattern> step_count;
  std::optional<Metric> metric;
  std::optional<Atom> total_cost;  // set if the metric is the sum of fixed action costs

  std::vector<TimedLiteral> timed_literals;  // that are still to come, in the order of their times
  double time = 0;                           // of the initial state
  std::vector<RunningStep> running;
  std::vector<std::string> just_taken;  // the steps that began and ended at `time`, as text
  std::vector<PriorUse> prior_uses;
  double origin = 0;  // of a form whose clock has been set back to 0: what that clock read

  std::shared_ptr<const Compilation> compilation;  // of such a form, and of those made from it

  State initial;
  std::vector<Value> tallies;        // the initial values of the counters that states leave out
  std::vector<Atom> static_facts;    // sorted
  std::vector<Value> static_values;  // sorted
  // `initial.facts`, `static_facts` and `static_values` again, for fast look-up.
  FactSet initial_set, static_set;
  FlatMap<double> static_value_map;
};

inline const Action& RunningStep::bind(const Task& task, Binding& binding) const {
  std::copy(arguments.begin(), arguments.end(), binding.begin());
  return task.actions[action];
}

// The atoms of one symbol among sorted atoms.
inline Span<Atom> atoms_of(const Symbol& symbol, Span<Atom> atoms) {
  const Atom* first = std::lower_bound(atoms.begin(), atoms.end(), symbol.base);
  const Atom* last = std::lower_bound(first, atoms.end(), symbol.end());
  return {first, static_cast<std::size_t>(last - first)};
}

// The effects of an action that have a moment.
inline Span<Effect> timed_effects(const Action& action) {
  return action.is_durative ? Span<Effect>(action.effect.nested) : Span<Effect>(&action.effect, 1);
}

// Calls `visit` on each action, process and event.
template <class T, class Visit>
void each_schema(T& task, Visit&& visit) {
  for (auto& action : task.actions) visit(action);
  for (auto& process : task.processes) visit(process);
  for (auto& event : task.events) visit(event);
}

// Calls `visit` on each list of conditions in a task.
template <class T, class Visit>
void each_condition_list(T& task, Visit&& visit) {
  each_schema(task, [&](auto& action) {
    visit(action.precondition);
    each_effect(action.effect, [&](auto& effect) { visit(effect.conditions); });
  });
  for (auto& rule : task.rules) visit(rule.body);
  visit(task.goals);
  for (auto& constraint : task.constraints) {
    for (auto& part : constraint.parts) {
      visit(part.first);
      visit(part.second);
    }
  }
}

}  // namespace sofai
