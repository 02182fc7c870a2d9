#include "explain/ways.h"

#include "relaxation/optimistic.h"

namespace sofai {
namespace {

// An attempt's distance counts its hopeless conditions in these units, and its blocked ones in
// ones.
constexpr std::size_t kHopeless = 1 << 10;
// A step that needs its own result explains nothing, so it comes after nearly any other.
constexpr std::size_t kNeedsItself = 8 * kHopeless;
constexpr std::size_t kAnyDistance = ~std::size_t{0};
// The search for attempts is exponential in an action's parameters. A good attempt will do, so it
// binds only this many objects for each way and bound, which takes about a millisecond.
constexpr std::size_t kMostBindings = 20'000;
constexpr std::size_t kMostTies = 4;

void append(const std::vector<Variable>& variables, const std::vector<Condition>& conditions,
            Way& way) {
  for (const Variable& variable : variables) way.variables.push_back(&variable);
  for (const Condition& condition : conditions) way.conditions.push_back(&condition);
}

}  // namespace

// Branch and bound over the variables that the wanted result leaves open.
class Ways::Search {
 public:
  Search(const Ways& ways, std::optional<Atom> result, std::size_t most_distance)
      : ways_(ways), reachability_(ways.reachability_), result_(result), bound_(most_distance) {}

  void run(const Way& way, const Binding& outer) {
    way_ = &way;
    binding_ = outer;
    if (result_ && !ways_.can_yield(way, *result_, binding_)) return;
    schedule();
    bindings_left_ = kMostBindings;
    descend(0, 0);
  }

  bool allows_blocked = true;
  std::vector<Attempt> best;

 private:
  // The variables are bound in their order, and a condition is tested once all of its own are.
  void schedule() {
    std::array<bool, kMaxVariables> is_given{};
    if (result_) {
      for (const Term term : way_->result->terms) {
        if (term.is_variable) is_given[term.index] = true;
      }
    }
    open_.clear();
    std::array<std::size_t, kMaxVariables> level{};
    for (const Variable* variable : way_->variables) {
      if (is_given[variable->slot]) continue;
      open_.push_back(variable);
      level[variable->slot] = open_.size();
    }
    tests_.assign(open_.size() + 1, {});
    for (const Condition* condition : way_->conditions) {
      std::size_t last = 0;
      each_slot(*condition, [&](std::uint32_t slot) { last = std::max(last, level[slot]); });
      tests_[last].push_back(condition);
    }
  }

  std::size_t distance_of(const Condition& condition) const {
    if (reachability_.may_hold(condition, binding_)) return 0;
    const Condition& unmet = as_written(condition);
    if (ways_.is_hopeless(unmet, binding_)) return kHopeless;
    const bool is_atom = unmet.kind == Condition::kAtom;
    if (!allows_blocked || (is_atom && unmet.atom.ground(binding_) == result_)) {
      return kNeedsItself;
    }
    return 1;
  }

  bool is_too_far(std::size_t distance) const {
    return distance > bound_ || (distance == bound_ && best.size() == kMostTies);
  }

  void descend(std::size_t depth, std::size_t distance) {
    for (const Condition* condition : tests_[depth]) {
      distance += distance_of(*condition);
      if (is_too_far(distance)) return;
    }
    if (depth == open_.size()) return keep(distance);
    for (const ObjectId object : ways_.task_.types[open_[depth]->type].objects) {
      if (bindings_left_ == 0 || is_too_far(distance)) return;
      --bindings_left_;
      reachability_.deadline.tick(8);
      binding_[open_[depth]->slot] = object;
      descend(depth + 1, distance);
    }
  }

  void keep(std::size_t distance) {
    const Update* undefined = nullptr;
    if (way_->action != kNone) {
      undefined = reachability_.undefined_update(ways_.task_.actions[way_->action], binding_);
    }
    for (const Effect* effect : way_->effects) {
      if (!undefined) undefined = reachability_.undefined_update(*effect, binding_);
    }
    distance += undefined != nullptr;
    if (is_too_far(distance)) return;
    if (distance < bound_) best.clear();
    bound_ = distance;
    Attempt attempt{way_, binding_, {}, {}, undefined};
    for (const Condition* condition : way_->conditions) {
      if (reachability_.may_hold(*condition, binding_)) continue;
      const Condition& unmet = as_written(*condition);
      (ways_.is_hopeless(unmet, binding_) ? attempt.hopeless : attempt.blocked).push_back(&unmet);
    }
    best.push_back(std::move(attempt));
  }

  const Ways& ways_;
  Reachability& reachability_;
  const std::optional<Atom> result_;
  std::size_t bound_;
  const Way* way_ = nullptr;
  Binding binding_{};
  std::vector<const Variable*> open_;
  std::vector<std::vector<const Condition*>> tests_;  // by the number of open variables bound
  std::size_t bindings_left_ = 0;
};

Ways::Ways(Reachability& reachability)
    : reachability_(reachability), task_(reachability.task), by_symbol_(task_.symbols.size()) {
  for (const ActionId id : task_.action_ids()) {
    add_ways(task_.actions[id].effect, way_of_applying(task_, id));
  }
  for (const Rule& rule : task_.rules) {
    Way way;
    way.kind = Way::kDerives;
    way.result = &rule.head;
    append(rule.parameters, rule.body, way);
    by_symbol_[rule.head.symbol].push_back(way);
  }
}

void Ways::add_ways(const Effect& effect, Way way) {
  append(effect.variables, effect.conditions, way);
  way.effects.push_back(&effect);
  for (const Effect& inner : effect.nested) add_ways(inner, way);
  const auto add = [&](Way::Kind kind, const Pattern& result) {
    reachability_.deadline.tick(16 + way.conditions.size());
    way.kind = kind;
    way.result = &result;
    by_symbol_[result.symbol].push_back(way);
  };
  for (const Pattern& added : effect.adds) add(Way::kAdds, added);
  for (const Pattern& deleted : effect.deletes) add(Way::kDeletes, deleted);
  for (const Update& update : effect.updates) {
    way.update = &update;
    add(Way::kUpdates, update.function);
  }
}

// Binds the variables of the way's result.
bool Ways::can_yield(const Way& way, Atom atom, Binding& binding) const {
  const Symbol& symbol = task_.symbols[way.result->symbol];
  const std::vector<Term>& terms = way.result->terms;
  reachability_.deadline.tick(2 + terms.size());
  for (std::size_t index = 0; index < terms.size(); ++index) {
    if (terms[index].is_variable) binding[terms[index].index] = symbol.argument(atom, index);
  }
  for (std::size_t index = 0; index < terms.size(); ++index) {
    const Term term = terms[index];
    const ObjectId object = symbol.argument(atom, index);
    if (term.in(binding) != object) return false;
    if (term.is_variable && !task_.types[way.variables[term.index]->type].has(object)) return false;
  }
  return true;
}

std::vector<const Way*> Ways::to(SymbolId symbol, Atom atom, Way::Kind kind) const {
  std::vector<const Way*> found;
  Binding binding{};
  for (const Way& way : by_symbol_[symbol]) {
    if (way.kind == kind && can_yield(way, atom, binding)) found.push_back(&way);
  }
  return found;
}

bool Ways::is_hopeless(const Condition& condition, const Binding& binding) const {
  if (condition.kind == Condition::kSame) return true;
  if (condition.kind != Condition::kAtom) return false;
  const Pattern& atom = condition.atom;
  if (atom.source == Source::kStatic) return true;
  Way::Kind kind = condition.negated ? Way::kDeletes : Way::kAdds;
  if (atom.source == Source::kDerived) kind = Way::kDerives;
  return to(atom.symbol, atom.ground(binding), kind).empty();
}

// A tight bound prunes most bindings at once, so the bound is loosened step by step.
std::vector<Attempt> Ways::nearest(const std::vector<const Way*>& ways, std::optional<Atom> result,
                                   const Binding& binding) {
  for (const std::size_t bound : {kHopeless - 1, 2 * kHopeless - 1, kAnyDistance}) {
    Search search(*this, result, bound);
    for (const Way* way : ways) search.run(*way, binding);
    if (!search.best.empty()) return std::move(search.best);
  }
  return {};
}

std::optional<Attempt> Ways::missing_link(const std::vector<const Way*>& ways, Atom result) {
  Search search(*this, result, kHopeless);
  search.allows_blocked = false;
  for (const Way* way : ways) search.run(*way, {});
  if (search.best.empty() || search.best[0].hopeless.empty()) return std::nullopt;
  return search.best[0];
}

Way way_of_applying(const Task& task, ActionId action) {
  Way way;
  way.action = action;
  append(task.actions[action].parameters, task.actions[action].precondition, way);
  return way;
}

Way way_of_holding(const Condition& exists) {
  Way way;
  append(exists.variables, exists.parts, way);
  return way;
}

}  // namespace sofai
