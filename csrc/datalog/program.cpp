#include "datalog/program.h"

#include <map>

#include "compile/expansion.h"
#include "datalog/weights.h"
#include "pddl/analysis.h"
#include "sim/world.h"
#include "support/bits.h"

namespace sofai::datalog {
namespace {

// A negation, a disjunction or a static test is left out if its variables have more bindings.
constexpr double kMostBindings = 50'000;
// A universal condition is left out if it has more instances, or any free variable.
constexpr std::size_t kMostInstances = 2'000;

// A clause while its body is collected.
struct Draft {
  Term term_for(Term term) const {
    return term.is_variable ? Term{true, variables[term.index]} : term;
  }
  Literal literal_for(RelationId relation, const std::vector<Term>& terms) const {
    Literal literal{relation, {}};
    for (const Term term : terms) literal.terms.push_back(term_for(term));
    return literal;
  }

  Clause clause = {};
  std::array<std::uint32_t, kMaxVariables + 1> variables = {};  // by slot
  std::vector<std::uint32_t> slots = {};                        // that are in scope
};

class Translator {
 public:
  Translator(const Task& task, Program& program, Deadline& deadline)
      : task_(task),
        program_(program),
        deadline_(deadline),
        world_(task, deadline),
        weights_(task),
        producers_(task.symbols.size()) {
    for (const ActionId id : task.action_ids()) {
      each_effect(task.actions[id].effect, [&](const Effect& effect) {
        deadline.tick(4 + effect.adds.size() + effect.deletes.size());
        for (const Pattern& atom : effect.adds) note_producer(atom.symbol, id);
        for (const Pattern& atom : effect.deletes) note_producer(atom.symbol, id);
      });
    }
  }

  // It works back from the goals, so that only what they can need gets clauses.
  void translate() {
    program_.add_relation({});
    program_.initial_tuples.push_back(std::vector<std::uint32_t>{kAlways});
    for (const Condition& goal : task_.goals) program_.goals.push_back(goal_literal(goal));
    while (!wanted_.empty()) {
      const Wanted wanted = wanted_.back();
      wanted_.pop_back();
      for (const std::uint32_t rule : task_.symbols[wanted.symbol].rules) {
        add_clause_for(task_.rules[rule], wanted.relation);
      }
      for (const ActionId action : producers_[wanted.symbol]) add_clauses_for(action, wanted);
    }
  }

 private:
  struct Wanted {
    SymbolId symbol;
    bool truth;
    RelationId relation;
  };

  void note_producer(SymbolId symbol, ActionId action) {
    std::vector<ActionId>& actions = producers_[symbol];
    if (actions.empty() || actions.back() != action) actions.push_back(action);
  }

  Literal goal_literal(const Condition& goal) {
    Draft draft;
    require(goal, draft);
    if (draft.clause.body.size() == 1 && draft.clause.ranges.empty()) return draft.clause.body[0];
    const Literal head{program_.add_relation({}), {}};
    add_clause(head, draft);
    return head;
  }

  void add_clause_for(const Rule& rule, RelationId relation) {
    Draft draft;
    declare(rule.parameters, draft);
    for (const Condition& condition : rule.body) require(condition, draft);
    add_clause(draft.literal_for(relation, rule.head.terms), draft);
  }

  void add_clauses_for(ActionId id, const Wanted& wanted) {
    const Action& action = task_.actions[id];
    Draft draft;
    draft.clause.action = id;
    declare(action.parameters, draft);
    for (const Condition& condition : action.precondition) require(condition, draft);
    weigh(action, draft);
    add_clauses_for(action.effect, wanted, draft);
  }

  // A cost that depends on the arguments becomes a literal, whose tuples have weights.
  void weigh(const Action& action, Draft& draft) {
    draft.clause.weight = 1;
    const Expression* cost = weights_.cost_of(action);
    if (!cost) return;
    if (cost->kind == Expression::kNumber) {
      draft.clause.weight += weights_.weight_of(cost->number);
      return;
    }
    const Pattern& function = cost->function;
    draft.clause.body.push_back(draft.literal_for(costs_of(function.symbol), function.terms));
  }

  RelationId costs_of(SymbolId function) {
    RelationId& relation = program_.true_atoms[function];
    if (relation != kNone) return relation;
    const Span<Value> values = static_values_of(task_, function);
    relation = program_.add_relation({/*is_static=*/false, static_cast<double>(values.size())});
    std::vector<std::uint32_t> tuple;
    for (const auto& [atom, cost] : values) {
      deadline_.tick(8);
      tuple_of(relation, task_.symbols[function], atom, tuple);
      program_.cost_tuples.push_back(tuple);
      program_.cost_weights.push_back(weights_.weight_of(cost));
    }
    return relation;
  }

  void add_clauses_for(const Effect& effect, const Wanted& wanted, const Draft& draft) {
    for (const Pattern& atom : produced_by(effect, wanted)) {
      if (atom.symbol != wanted.symbol) continue;
      add_clause(draft.literal_for(wanted.relation, atom.terms), draft);
    }
    for (const Effect& inner : effect.nested) {
      if (!produces(inner, wanted)) continue;
      Draft inner_draft = draft;
      declare(inner.variables, inner_draft);
      for (const Condition& condition : inner.conditions) require(condition, inner_draft);
      add_clauses_for(inner, wanted, inner_draft);
    }
  }

  static const std::vector<Pattern>& produced_by(const Effect& effect, const Wanted& wanted) {
    return wanted.truth ? effect.adds : effect.deletes;
  }

  bool produces(const Effect& whole, const Wanted& wanted) const {
    bool is_found = false;
    each_effect(whole, [&](const Effect& effect) {
      deadline_.tick(2);
      for (const Pattern& atom : produced_by(effect, wanted))
        is_found |= atom.symbol == wanted.symbol;
    });
    return is_found;
  }

  void declare(const std::vector<Variable>& variables, Draft& draft) const {
    for (const Variable& variable : variables) {
      draft.variables[variable.slot] = draft.clause.ranges.size();
      draft.clause.ranges.push_back(&task_.types[variable.type]);
      draft.slots.push_back(variable.slot);
    }
  }

  // Each variable gets a place in the body, and the body gets a literal that is not static.
  void add_clause(Literal head, const Draft& draft) {
    Clause clause = draft.clause;
    deadline_.tick(64 + 16 * clause.body.size());
    clause.head = std::move(head);
    std::vector<bool> is_in_body(clause.ranges.size());
    bool is_static = true;
    for (const Literal& literal : clause.body) {
      is_static &= program_.relations[literal.relation].is_static;
      for (const Term term : literal.terms) {
        if (term.is_variable) is_in_body[term.index] = true;
      }
    }
    for (std::uint32_t variable = 0; variable < is_in_body.size(); ++variable) {
      if (is_in_body[variable]) continue;
      clause.body.push_back({relation_of(*clause.ranges[variable]), {{true, variable}}});
    }
    if (is_static) clause.body.push_back({kAlways, {}});
    program_.clauses.push_back(std::move(clause));
  }

  void require(const Condition& condition, Draft& draft) {
    deadline_.tick(16);
    const std::vector<Term>& terms = condition.atom.terms;
    if (condition.kind == Condition::kAnd || condition.kind == Condition::kExists) {
      const std::size_t outer_slots = draft.slots.size();
      declare(condition.variables, draft);
      for (const Condition& part : condition.parts) require(part, draft);
      draft.slots.resize(outer_slots);
    } else if (condition.kind == Condition::kAtom && !condition.negated) {
      require_atom(condition.atom, draft);
    } else if (condition.kind == Condition::kSame && condition.negated) {
      draft.clause.unequal.emplace_back(draft.term_for(terms[0]), draft.term_for(terms[1]));
    } else if (is_static(condition, /*with_numbers=*/true)) {
      require_static(condition, draft);
    } else if (condition.kind == Condition::kOr) {
      require_any(condition, draft);
    } else if (condition.kind == Condition::kForall) {
      require_all(condition, draft);
    } else if (condition.kind == Condition::kAtom && condition.atom.source == Source::kFluent) {
      const RelationId relation = false_atoms_of(condition.atom.symbol);
      if (relation != kNone) draft.clause.body.push_back(draft.literal_for(relation, terms));
    }
  }

  // A static predicate of one variable is as good as a type, and needs no join.
  void require_atom(const Pattern& atom, Draft& draft) {
    if (atom.source == Source::kStatic && atom.terms.size() == 1 && atom.terms[0].is_variable) {
      const Type*& range = draft.clause.ranges[draft.term_for(atom.terms[0]).index];
      range = &narrowed(*range, atom.symbol);
    } else {
      draft.clause.body.push_back(draft.literal_for(true_atoms_of(atom.symbol), atom.terms));
    }
  }

  const Type& narrowed(const Type& range, SymbolId predicate) {
    const Type*& known = narrowed_ranges_[{&range, predicate}];
    if (known) return *known;
    const Symbol& symbol = task_.symbols[predicate];
    Type& narrow = program_.ranges.emplace_back();
    narrow.members.resize(range.members.size());
    for (const Atom atom : atoms_of(symbol, task_.static_facts)) {
      deadline_.tick(2);
      const ObjectId object = symbol.argument(atom, 0);
      if (!range.has(object)) continue;
      narrow.objects.push_back(object);
      set_bit(narrow.members.data(), object);
    }
    known = &narrow;
    return narrow;
  }

  // The variables of the draft that a condition mentions, as terms of the task.
  struct Scope {
    double bindings() const {
      double count = 1;
      for (const Type* range : ranges) count *= range->objects.size();
      return count;
    }

    std::vector<Term> terms;
    std::vector<const Type*> ranges;
  };

  static Scope scope_of(const Condition& condition, const Draft& draft) {
    std::array<bool, kMaxVariables + 1> is_mentioned{};
    each_slot(condition, [&](std::uint32_t slot) { is_mentioned[slot] = true; });
    Scope scope;
    for (const std::uint32_t slot : draft.slots) {
      if (!is_mentioned[slot]) continue;
      scope.terms.push_back({true, slot});
      scope.ranges.push_back(draft.clause.ranges[draft.variables[slot]]);
    }
    return scope;
  }

  // It becomes a table of the bindings that pass it.
  void require_static(const Condition& condition, Draft& draft) {
    const Scope scope = scope_of(condition, draft);
    if (scope.bindings() > kMostBindings) return;
    const auto [known, is_new] = relations_.try_emplace({&condition, scope.ranges});
    if (is_new) {
      known->second = program_.add_relation(Relation::fixed());
      Binding binding{};
      each_tuple(known->second, scope.ranges, [&](Tuple tuple) {
        for (std::size_t place = 0; place < scope.terms.size(); ++place) {
          binding[scope.terms[place].index] = tuple[1 + place];
        }
        if (world_.holds(condition, binding)) add_tuple(tuple);
      });
    }
    draft.clause.body.push_back(draft.literal_for(known->second, scope.terms));
  }

  // It becomes a relation with a clause for each disjunct.
  void require_any(const Condition& disjunction, Draft& draft) {
    const Scope scope = scope_of(disjunction, draft);
    if (scope.bindings() > kMostBindings) return;
    const auto [known, is_new] = relations_.try_emplace({&disjunction, scope.ranges});
    if (is_new) {
      known->second = program_.add_relation({});
      Draft common;
      common.clause.ranges = scope.ranges;
      for (const Term term : scope.terms) {
        common.variables[term.index] = common.slots.size();
        common.slots.push_back(term.index);
      }
      for (const Condition& disjunct : disjunction.parts) {
        Draft own = common;
        require(disjunct, own);
        add_clause(common.literal_for(known->second, scope.terms), own);
      }
    }
    draft.clause.body.push_back(draft.literal_for(known->second, scope.terms));
  }

  // It becomes a relation without arguments, whose one clause has all the instances.
  void require_all(const Condition& universal, Draft& draft) {
    if (!scope_of(universal, draft).terms.empty()) return;
    const auto [known, is_new] = relations_.try_emplace({&universal, {}});
    if (is_new) {
      known->second = program_.add_relation({});
      Draft own;
      for (const Condition& instance :
           instances_.emplace_back(expanded(task_, universal, kMostInstances, deadline_))) {
        if (instance.kind != Condition::kForall) require(instance, own);
      }
      add_clause({known->second, {}}, own);
    }
    draft.clause.body.push_back({known->second, {}});
  }

  RelationId true_atoms_of(SymbolId id) {
    RelationId& relation = program_.true_atoms[id];
    if (relation != kNone) return relation;
    const Symbol& symbol = task_.symbols[id];
    const bool is_fixed = symbol.source == Source::kStatic;
    relation = program_.add_relation(is_fixed ? Relation::fixed() : Relation());
    std::vector<std::uint32_t> tuple;
    for (const Atom atom : atoms_of(symbol, is_fixed ? task_.static_facts : task_.initial.facts)) {
      tuple_of(relation, symbol, atom, tuple);
      add_tuple(tuple);
    }
    wanted_.push_back({id, true, relation});
    return relation;
  }

  // kNone if there are too many.
  RelationId false_atoms_of(SymbolId id) {
    RelationId& relation = program_.false_atoms[id];
    const Symbol& symbol = task_.symbols[id];
    if (relation != kNone || symbol.size > kMostBindings) return relation;
    relation = program_.add_relation({});
    // A condition can name an object that is not of the predicate's declared type.
    std::vector<Type> positions(symbol.positions.size());
    std::vector<const Type*> ranges;
    for (const Symbol::Position& position : symbol.positions) {
      Type& range = positions[ranges.size()];
      for (ObjectId object = position.low; object <= position.high; ++object) {
        range.objects.push_back(object);
      }
      ranges.push_back(&range);
    }
    each_tuple(relation, ranges, [&](Tuple tuple) {
      if (!task_.initial_set.contains(symbol.atom(tuple.begin() + 1))) add_tuple(tuple);
    });
    wanted_.push_back({id, false, relation});
    return relation;
  }

  RelationId relation_of(const Type& range) {
    const auto [known, is_new] = relations_.try_emplace({nullptr, {&range}});
    if (is_new) {
      known->second = program_.add_relation(Relation::fixed());
      each_tuple(known->second, {&range}, [&](Tuple tuple) { add_tuple(tuple); });
    }
    return known->second;
  }

  // Calls `visit` with each way to take one object from each range.
  template <class Visit>
  void each_tuple(RelationId relation, const std::vector<const Type*>& ranges, const Visit& visit) {
    std::size_t count = 1;
    for (const Type* range : ranges) count *= range->objects.size();
    std::vector<std::uint32_t> tuple(1 + ranges.size(), relation);
    for (std::size_t number = 0; number < count; ++number) {
      deadline_.tick(4 + 2 * ranges.size());
      std::size_t rest = number;
      for (std::size_t place = ranges.size(); place > 0; --place) {
        const std::vector<ObjectId>& objects = ranges[place - 1]->objects;
        tuple[place] = objects[rest % objects.size()];
        rest /= objects.size();
      }
      visit(tuple);
    }
  }

  void add_tuple(Tuple tuple) {
    deadline_.tick(4);
    Relation& relation = program_.relations[tuple[0]];
    if (relation.is_static) relation.rows += 1;
    (relation.is_static ? program_.static_tuples : program_.initial_tuples).push_back(tuple);
  }

  const Task& task_;
  Program& program_;
  Deadline& deadline_;
  World world_;  // for static conditions
  const Weights weights_;
  std::vector<std::vector<ActionId>> producers_;  // by symbol
  std::vector<Wanted> wanted_;                    // relations that have no clauses yet
  std::map<std::pair<const Type*, std::uint32_t>, const Type*> narrowed_ranges_;
  std::deque<std::vector<Condition>> instances_;  // of universal conditions
  // By a condition, if there is one, and the ranges of its variables.
  std::map<std::pair<const Condition*, std::vector<const Type*>>, RelationId> relations_;
};

}  // namespace

Program::Program(const Task& task, Deadline& deadline)
    : static_tuples(deadline),
      initial_tuples(deadline),
      true_atoms(task.symbols.size(), kNone),
      false_atoms(task.symbols.size(), kNone),
      cost_tuples(deadline) {
  Translator(task, *this, deadline).translate();
}

}  // namespace sofai::datalog
