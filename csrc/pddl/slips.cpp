#include "pddl/slips.h"

#include "pddl/missing_values.h"
#include "pddl/needed.h"
#include "pddl/patterns.h"
#include "pddl/type_slips.h"

namespace sofai {
namespace {

// An atom that the precondition needs both true and false, or null.
const Pattern* contradiction_in(const Task& task, const Action& action, Deadline& deadline) {
  // The search is quadratic, and only generated actions are longer.
  constexpr std::size_t kLongestPrecondition = 256;
  if (action.precondition.size() > kLongestPrecondition) return nullptr;
  for (const Condition& denied : action.precondition) {
    if (denied.kind != Condition::kAtom || !denied.negated) continue;
    deadline.tick(action.precondition.size());
    for (const Condition& needed : action.precondition) {
      if (needed.moment != denied.moment) continue;
      if (!is_positive_atom(needed) || !are_written_alike(needed.atom, denied.atom)) continue;
      if (IsNeeded(task, action)(needed)) return &needed.atom;
    }
  }
  return nullptr;
}

std::vector<Finding> find_contradictions(const Task& task, Deadline& deadline) {
  std::vector<Finding> findings;
  for (const ActionId id : task.action_ids()) {
    if (findings.size() >= kMostFindingsOfAKind) break;
    const Pattern* pattern = contradiction_in(task, task.actions[id], deadline);
    if (!pattern) continue;
    const Owner owner{Owner::kAction, id};
    const std::string atom = written(task, *pattern, scope_of(task.actions[id]));
    const std::string cause = " can never apply: it needs " + atom + " to be both true and false";
    findings.push_back({place_of(task, owner, atom), name_of(task, owner) + cause});
  }
  return findings;
}

// Reachability by the predicates' names alone. It finds those that are not in :init and in no
// action's effect, and that the goal cannot do without. Problems often leave a part of their domain
// unused, so any other such predicate is no slip.
class LackFinder {
 public:
  LackFinder(const Task& task, const std::vector<bool>& is_added, Deadline& deadline)
      : task_(task), deadline_(deadline), is_added_(is_added), is_possible_(task.symbols.size()) {}

  std::vector<Finding> run() {
    bool is_any_lacking = false;
    for (const SymbolId id : task_.symbol_ids()) {
      const Source source = task_.symbols[id].source;
      is_possible_[id] = source > Source::kFluent || has_initial_facts(task_, id);
      is_any_lacking |= !is_possible_[id] && !is_added_[id];
    }
    if (!is_any_lacking) return {};
    for (const TimedLiteral& literal : task_.timed_literals) {
      for (const Pattern& add : literal.effect.adds) is_possible_[add.symbol] = true;
    }
    for (const Action& event : task_.events) {
      each_added_symbol(event, [&](SymbolId symbol) { is_possible_[symbol] = true; });
    }
    for (const Action& action : task_.actions) {
      if (action.is_durative) deadline_.tick(task_.static_values.size());
      is_needed_.emplace_back(task_, action);
    }
    reach();
    is_traced_.resize(task_.symbols.size());
    trace(task_.goals, IsNeeded(), {Owner::kGoal}, Scope{});
    while (!pending_.empty()) {
      const SymbolId symbol = pending_.back();
      pending_.pop_back();
      trace_adders(symbol);
    }
    return std::move(findings_);
  }

 private:
  bool is_unmet(const Condition& condition) const {
    return is_positive_atom(condition) && !is_possible_[condition.atom.symbol];
  }

  template <class Visit>
  void each_added_symbol(const Action& action, Visit visit) const {
    each_effect(action.effect, [&](const Effect& effect) {
      deadline_.tick(1 + effect.adds.size());
      for (const Pattern& add : effect.adds) visit(add.symbol);
    });
  }

  void reach() {
    std::vector<const Action*> waiting;
    for (const Action& action : task_.actions) waiting.push_back(&action);
    const auto take = [&](const Action* action) {
      deadline_.tick(1 + action->precondition.size());
      const IsNeeded is_needed = is_needed_[action - task_.actions.data()];
      for (const Condition& condition : action->precondition) {
        if (is_unmet(condition) && is_needed(condition)) return false;
      }
      each_added_symbol(*action, [&](SymbolId symbol) { is_possible_[symbol] = true; });
      return true;
    };
    for (std::size_t before = 0; before != waiting.size();) {
      before = waiting.size();
      waiting.erase(std::remove_if(waiting.begin(), waiting.end(), take), waiting.end());
    }
  }

  void trace(const std::vector<Condition>& conditions, IsNeeded is_needed, Owner owner,
             const Scope& scope) {
    for (const Condition& condition : conditions) {
      const SymbolId symbol = condition.atom.symbol;
      if (!is_unmet(condition) || !is_needed(condition) || is_traced_[symbol]) continue;
      is_traced_[symbol] = true;
      if (is_added_[symbol]) {
        pending_.push_back(symbol);
      } else if (findings_.size() < kMostFindingsOfAKind) {
        const std::string atom = written(task_, condition.atom, scope);
        const std::string name = quoted(task_.symbols[symbol].name);
        const std::string cause =
            task_.symbols[symbol].role == Symbol::kObjectFluent
                ? "neither :init nor any action gives " + name + " a value"
                : "no action makes " + name + " true and :init has no such fact";
        const std::string message = name_of(task_, owner) + " needs " + atom + ", but " + cause;
        findings_.push_back({place_of(task_, owner, atom), message});
      }
    }
  }

  void trace_adders(SymbolId wanted) {
    for (const ActionId id : task_.action_ids()) {
      const Action& action = task_.actions[id];
      bool is_adder = false;
      each_added_symbol(action, [&](SymbolId symbol) { is_adder |= symbol == wanted; });
      if (!is_adder) continue;
      trace(action.precondition, is_needed_[id], {Owner::kAction, id}, scope_of(action));
    }
  }

  const Task& task_;
  Deadline& deadline_;
  const std::vector<bool>& is_added_;  // by symbol, as are the next two
  std::vector<bool> is_possible_, is_traced_;
  std::vector<IsNeeded> is_needed_;  // by action
  std::vector<SymbolId> pending_;
  std::vector<Finding> findings_;
};

void append(std::vector<Finding>& findings, const std::vector<Finding>& more) {
  findings.insert(findings.end(), more.begin(), more.end());
}

}  // namespace

std::vector<Finding> find_slips_in_formulas(const Task& task, ObjectId typed_objects,
                                            Deadline& deadline) {
  std::vector<Finding> findings = find_wrong_arguments(task, typed_objects, deadline);
  append(findings, find_names_with_two_types(task, deadline));
  append(findings, find_contradictions(task, deadline));
  return findings;
}

std::vector<Finding> find_gaps_in_init(const Task& task, Deadline& deadline) {
  // A problem with no goal only stands in for one, as when a domain is read alone.
  if (task.goals.empty()) return {};
  std::vector<bool> is_set(task.symbols.size());  // added, or assigned a value
  const auto note = [&](const Effect& effect) {
    for (const Pattern& add : effect.adds) is_set[add.symbol] = true;
    for (const Update& update : effect.updates) {
      if (update.kind == Update::kAssign) is_set[update.function.symbol] = true;
    }
  };
  each_schema(task, [&](const Action& action) { each_effect(action.effect, note); });
  for (const TimedLiteral& literal : task.timed_literals) note(literal.effect);
  std::vector<Finding> findings = LackFinder(task, is_set, deadline).run();
  append(findings, find_missing_values(task, is_set, deadline));
  return findings;
}

}  // namespace sofai
