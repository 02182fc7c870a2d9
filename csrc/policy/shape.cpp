// The domain becomes a labelled graph, which colour refinement orders. Where that leaves a tie
// between named parts, one of them is singled out and refinement goes on.
#include "policy/shape.h"

#include <cstring>
#include <map>

namespace sofai {
namespace {

using Vertex = std::uint32_t;

// Named parts come first. Appending labels keeps fingerprints; reordering does not.
enum Label : std::uint64_t {
  kAction,
  kSymbol,
  kPosition,
  kParameter,
  kTypeLabel,
  kConstant,
  kBoundVariable,
  kRule,
  kTerm,
  kAdd,
  kDelete,
  kEffect,
  kCondition,
  kExpression,
  kUpdate,
};

std::uint64_t blend(std::uint64_t a, std::uint64_t b) { return mix(mix(a + kGoldenRatio, b), a); }

// A domain as a labelled graph.
class DomainGraph {
 public:
  DomainGraph(const Task& task, Deadline& deadline) : task_(task), deadline_(deadline) {
    for (const ActionId id : task.action_ids()) {
      const Action& action = task.actions[id];
      const Vertex vertex = named(kAction, id);
      for (const Variable& each : action.parameters)
        declare(vertex, each, named(kParameter, id, each.slot));
      add(vertex, action.precondition);
      add(vertex, action.effect);
    }
    for (const Rule& rule : task.rules) {
      const Vertex vertex = add(kRule);
      declare(vertex, rule.parameters);
      attach(vertex, rule.head);
      add(vertex, rule.body);
    }
    link_types();
  }

  void make_canonical() {
    for (std::size_t classes = 0;;) {
      for (std::size_t found = count_classes(); found > classes; found = count_classes()) {
        classes = found;
        refine();
      }
      std::map<std::uint64_t, std::vector<Vertex>> cells;
      for (const auto& [name, vertex] : names_) cells[colours_[vertex]].push_back(vertex);
      const auto tied = std::find_if(cells.begin(), cells.end(),
                                     [](const auto& cell) { return cell.second.size() > 1; });
      if (tied == cells.end()) return;
      colours_[tied->second[0]] = blend(tied->first, 1);
    }
  }

  std::uint64_t fingerprint() const {
    std::uint64_t sum = 0;
    for (const std::uint64_t colour : colours_) sum += blend(colour, 2);
    return sum;
  }

  // The ids of the named parts of one kind, or the indexes of one part's own, in canonical order.
  template <class Item = std::uint32_t>
  std::vector<Item> ordered(Label label, std::uint32_t owner = kNone) const {
    std::map<std::uint64_t, std::uint32_t> by_colour;
    for (auto at = names_.lower_bound({label, owner == kNone ? 0 : owner, 0}); at != names_.end();
         ++at) {
      const auto [kind, id, index] = at->first;
      if (kind != label || (owner != kNone && id != owner)) break;
      by_colour[colours_[at->second]] = owner == kNone ? id : index;
    }
    std::vector<Item> result;
    for (const auto& [colour, id] : by_colour) result.emplace_back(id);
    return result;
  }

 private:
  struct Link {
    Vertex from, to;
    std::uint64_t role;
  };

  Vertex add(Label label, std::uint64_t detail = 0) {
    deadline_.tick(16);
    colours_.push_back(blend(label, detail));
    return colours_.size() - 1;
  }

  Vertex child(Vertex parent, Label label, std::uint64_t detail = 0, std::uint64_t role = 0) {
    links_.push_back({parent, add(label, detail), role});
    return links_.back().to;
  }

  Vertex named(Label label, std::uint32_t id, std::uint32_t index = 0) {
    const auto [entry, is_new] = names_.try_emplace({label, id, index});
    if (is_new) entry->second = add(label);
    return entry->second;
  }

  void declare(Vertex owner, const Variable& variable, Vertex vertex) {
    slots_[variable.slot] = vertex;
    links_.push_back({owner, vertex, 0});
    typed_.emplace_back(vertex, variable.type);
  }

  void declare(Vertex owner, const std::vector<Variable>& variables) {
    for (const Variable& variable : variables) declare(owner, variable, add(kBoundVariable));
  }

  Vertex attach(Vertex owner, Term term) {
    const Vertex vertex = child(owner, kTerm);
    links_.push_back(
        {vertex, term.is_variable ? slots_[term.index] : named(kConstant, term.index), 0});
    return vertex;
  }

  void attach(Vertex owner, const Pattern& pattern) {
    links_.push_back({owner, named(kSymbol, pattern.symbol), 0});
    for (std::uint32_t index = 0; index < pattern.terms.size(); ++index) {
      const Vertex term = attach(owner, pattern.terms[index]);
      links_.push_back({term, named(kPosition, pattern.symbol, index), 0});
    }
  }

  void add(Vertex owner, const Expression& expression, std::uint64_t role) {
    std::uint64_t bits;
    std::memcpy(&bits, &expression.number, sizeof bits);
    const Vertex vertex = child(owner, kExpression, blend(expression.kind, bits), role);
    if (expression.kind == Expression::kFunction) attach(vertex, expression.function);
    const bool commutes =
        expression.kind == Expression::kAdd || expression.kind == Expression::kMultiply;
    std::uint64_t place = 0;
    for (const Expression& operand : expression.operands)
      add(vertex, operand, commutes ? 0 : ++place);
  }

  void add(Vertex owner, const std::vector<Condition>& conditions) {
    for (const Condition& each : conditions) {
      const Vertex vertex =
          child(owner, kCondition, (each.kind * 8 + each.relation) * 2 + each.negated);
      if (each.kind == Condition::kAtom) {
        attach(vertex, each.atom);
      } else {
        for (const Term term : each.atom.terms) attach(vertex, term);
      }
      std::uint64_t place = 0;
      for (const Expression& side : each.sides) add(vertex, side, ++place);
      declare(vertex, each.variables);
      add(vertex, each.parts);
    }
  }

  void add(Vertex owner, const Effect& effect) {
    const Vertex vertex = child(owner, kEffect);
    declare(vertex, effect.variables);
    add(vertex, effect.conditions);
    for (const Pattern& pattern : effect.adds) attach(child(vertex, kAdd), pattern);
    for (const Pattern& pattern : effect.deletes) attach(child(vertex, kDelete), pattern);
    for (const Update& update : effect.updates) {
      const Vertex change = child(vertex, kUpdate, update.kind);
      attach(change, update.function);
      add(change, update.amount, 0);
    }
    for (const Effect& inner : effect.nested) add(vertex, inner);
  }

  // A domain with one type for all variables is the same as an untyped one.
  void link_types() {
    std::set<TypeId> used;
    for (const auto& [vertex, type] : typed_) used.insert(type);
    if (used.size() < 2) return;
    for (const auto& [vertex, type] : typed_)
      links_.push_back({vertex, named(kTypeLabel, type), 0});
    for (const TypeId type : used) {
      std::set<TypeId> seen;
      for (std::vector<TypeId> pending = {kObjectType, type}; !pending.empty();) {
        deadline_.tick(8);
        const TypeId above = pending.back();
        pending.pop_back();
        if (!seen.insert(above).second) continue;
        if (used.count(above))
          links_.push_back({named(kTypeLabel, type), named(kTypeLabel, above), 0});
        for (const TypeId parent : task_.types[above].parents) pending.push_back(parent);
      }
    }
  }

  void refine() {
    deadline_.tick(2 * links_.size());
    std::vector<std::uint64_t> around(colours_.size());
    for (const Link& link : links_) {
      around[link.from] += blend(colours_[link.to], 2 * link.role);
      around[link.to] += blend(colours_[link.from], 2 * link.role + 1);
    }
    for (Vertex each = 0; each < colours_.size(); ++each) {
      colours_[each] = blend(colours_[each], around[each]);
    }
  }

  std::size_t count_classes() {
    seen_.clear();
    for (const std::uint64_t colour : colours_) seen_[colour >> 1];
    return seen_.size();
  }

  const Task& task_;
  Deadline& deadline_;
  std::vector<std::uint64_t> colours_;
  std::vector<Link> links_;
  std::map<std::tuple<Label, std::uint32_t, std::uint32_t>, Vertex> names_;
  std::vector<std::pair<Vertex, TypeId>> typed_;
  Binding slots_{};  // the vertex of each variable in scope
  FlatMap<char> seen_;
};

}  // namespace

Shape::Shape(const Task& task, Deadline& deadline) {
  DomainGraph graph(task, deadline);
  graph.make_canonical();
  fingerprint = graph.fingerprint();
  for (const SymbolId id : graph.ordered<SymbolId>(kSymbol)) {
    if (task.symbols[id].is_function()) functions.push_back(id);
    if (task.symbols[id].source > Source::kFluent) continue;
    predicates.push_back({id, graph.ordered(kPosition, id)});
  }
  for (const ActionId id : graph.ordered<ActionId>(kAction))
    actions.push_back({id, graph.ordered(kParameter, id)});
  types = graph.ordered<TypeId>(kTypeLabel);
  constants = graph.ordered(kConstant);
}

}  // namespace sofai
