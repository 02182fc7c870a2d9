#include "labels/miniatures.h"

#include <cmath>
#include <numeric>

#include "pddl/analysis.h"
#include "pddl/editor.h"
#include "policy/plain_goals.h"
#include "support/random.h"

namespace sofai {
namespace {

// With what its objects depend on, a miniature has at most this many times the size asked for.
constexpr std::size_t kMostGrowth = 3;
constexpr double kMostShareForGoals = 0.6;  // of that size
constexpr double kChanceOfEachKind = 0.9;   // to have an object in it at all
constexpr double kHighestPower = 0.7;
constexpr std::size_t kRareFacts = 3;  // of one predicate

// The facts of one binary predicate.
struct Links {
  Links(const Symbol& symbol, Span<Atom> all_facts)
      : symbol(symbol), facts(atoms_of(symbol, all_facts)) {}

  // Whether no object is twice in one place, and some object is in both.
  bool form_chains() const {
    FlatMap<char> is_in[2];
    for (const Atom fact : facts) {
      for (const std::size_t place : {0, 1}) {
        if (std::exchange(is_in[place][symbol.argument(fact, place)], true)) return false;
      }
    }
    return std::any_of(facts.begin(), facts.end(),
                       [&](Atom fact) { return is_in[0].find(symbol.argument(fact, 1)); });
  }

  bool go_both_ways() const {
    FlatMap<char> pairs;
    const auto key = [&](Atom fact, std::size_t from) {
      return std::uint64_t{symbol.argument(fact, from)} << 31 | symbol.argument(fact, 1 - from);
    };
    for (const Atom fact : facts) pairs[key(fact, 0)] = true;
    return std::all_of(facts.begin(), facts.end(),
                       [&](Atom fact) { return pairs.find(key(fact, 1)); });
  }

  const Symbol& symbol;
  const Span<Atom> facts;
};

// Which objects can be merged into which, along the stacks or the maps among some sorted facts.
class Contraction {
 public:
  enum Along { kStacks, kMaps };

  Contraction(const Task& task, const std::vector<std::uint64_t>& kinds, Span<Atom> facts,
              Along along, Deadline& deadline)
      : is_link_(task.symbols.size()), neighbours_(kinds.size()) {
    for (const SymbolId id : task.symbol_ids()) {
      const Symbol& symbol = task.symbols[id];
      if (symbol.positions.size() != 2 || symbol.is_function()) continue;
      const Links links(symbol, facts);
      deadline.tick(16 * links.facts.size());
      if (!links.form_chains() && !(along == kMaps && links.go_both_ways())) continue;
      for (const Atom fact : links.facts) {
        const ObjectId upper = symbol.argument(fact, 0), lower = symbol.argument(fact, 1);
        const bool are_alike = kinds[upper] == kinds[lower];
        is_link_[id] = is_link_[id] || are_alike;
        if (are_alike) neighbours_[upper].push_back(lower);
        // A crate can also be merged into the pallet that it stands on.
        if (are_alike || along == kStacks) neighbours_[lower].push_back(upper);
      }
    }
  }

  bool is_link(SymbolId symbol) const { return is_link_[symbol]; }

  // By object: the nearest one that stays, or kNone.
  std::vector<ObjectId> heirs(const ObjectSet& staying) const {
    std::vector<ObjectId> heirs(neighbours_.size(), kNone), queue = staying.members();
    for (const ObjectId object : queue) heirs[object] = object;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (const ObjectId neighbour : neighbours_[queue[next]]) {
        if (heirs[neighbour] != kNone) continue;
        heirs[neighbour] = heirs[queue[next]];
        queue.push_back(neighbour);
      }
    }
    return heirs;
  }

 private:
  std::vector<bool> is_link_;                      // by symbol
  std::vector<std::vector<ObjectId>> neighbours_;  // by object: those that it can take in
};

// The atom that stands for one with objects that go. Nothing if all of its objects stay, if one has
// no heir of its type, or if two become one.
std::optional<NamedAtom> inherited(const Task& task, Atom atom,
                                   const std::vector<ObjectId>& heirs) {
  const Symbol& symbol = task.symbols[task.symbol_of(atom)];
  std::vector<ObjectId> objects;
  bool has_changed = false;
  for (std::size_t place = 0; place < symbol.positions.size(); ++place) {
    const ObjectId object = symbol.argument(atom, place), heir = heirs[object];
    if (heir == kNone || !task.types[symbol.types[place]].has(heir)) return std::nullopt;
    if (std::find(objects.begin(), objects.end(), heir) != objects.end()) return std::nullopt;
    has_changed |= heir != object;
    objects.push_back(heir);
  }
  if (!has_changed || symbol.role != Symbol::kDeclared) return std::nullopt;
  NamedAtom result{symbol.name};
  for (const ObjectId object : objects) result.emplace_back(task.object_names[object]);
  return result;
}

void close_up_stacks(const Task& task, const std::vector<std::uint64_t>& kinds,
                     const ObjectSet& objects, TaskEditor& editor, Deadline& deadline) {
  const std::vector<Atom>& facts = task.initial.facts;
  const auto heirs = Contraction(task, kinds, facts, Contraction::kStacks, deadline).heirs(objects);
  for (const Atom fact : facts) {
    deadline.tick(8);
    if (const auto heir = inherited(task, fact, heirs)) editor.add_fact(*heir);
  }
}

void close_up_goal(const Task& task, const std::vector<std::uint64_t>& kinds,
                   const ObjectSet& objects, TaskEditor& editor, Deadline& deadline) {
  std::vector<Atom> facts;
  for (const Condition& goal : task.goals) {
    if (!is_basic_literal(goal)) return;
    if (!goal.negated) facts.push_back(goal.atom.base);
  }
  std::sort(facts.begin(), facts.end());
  const auto heirs = Contraction(task, kinds, facts, Contraction::kStacks, deadline).heirs(objects);
  std::vector<Goal> goals;
  bool has_changed = false;
  for (const Condition& goal : task.goals) {
    deadline.tick(8);
    if (objects.count_new(arguments_of(task, goal.atom.base)) == 0) {
      goals.push_back(NamedLiteral{named(task, goal.atom.base), goal.negated});
    } else if (const auto heir = inherited(task, goal.atom.base, heirs); heir && !goal.negated) {
      goals.push_back(NamedLiteral{*heir, false});
      has_changed = true;
    }
  }
  if (has_changed) editor.set_goals(goals);
}

// A place takes over the roads of those that it takes in, with their lengths and whatever else
// names two places. It takes over nothing that is said of one place alone.
void close_up_maps(const Task& task, const std::vector<std::uint64_t>& kinds,
                   const std::vector<ObjectId>& heirs, TaskEditor& editor, Deadline& deadline) {
  const auto road_for = [&](Atom atom) -> std::optional<NamedAtom> {
    deadline.tick(16);
    const std::vector<ObjectId> objects = arguments_of(task, atom);
    for (const ObjectId object : objects) {
      const auto is_alike = [&](ObjectId other) { return kinds[other] == kinds[object]; };
      if (heirs[object] != object && std::count_if(objects.begin(), objects.end(), is_alike) < 2)
        return std::nullopt;
    }
    return inherited(task, atom, heirs);
  };
  for (const Atom fact : task.static_facts) {
    if (const auto road = road_for(fact)) editor.add_fact(*road);
  }
  for (const auto& [function, value] : task.static_values) {
    if (const auto road = road_for(function)) editor.set_value(*road, value);
  }
}

Task without_others(const Task& task, const ObjectSet& objects, TaskEditor& editor,
                    Deadline& deadline) {
  for (ObjectId object = 0; object < task.object_names.size(); ++object) {
    deadline.tick(16);
    if (!objects.has(object)) editor.remove_object(task.object_names[object]);
  }
  return editor.finish();
}

// Adds the objects of some goals, and of one at least.
void draw_goals(const Task& task, std::size_t size, Random& random, ObjectSet& objects) {
  for (std::size_t draw = 0; draw <= size && !task.goals.empty(); ++draw) {
    const Condition& goal = task.goals[random.below(task.goals.size())];
    if (is_basic_literal(goal)) objects.add(arguments_of(task, goal.atom.base));
    if (objects.members().size() >= size + task.constant_count) return;
  }
}

// A kind's share grows with a random power of its number below 1, so that rare kinds are not lost.
void draw_objects(const ObjectIndex& index, std::size_t size, Random& random, ObjectSet& objects) {
  const double power = kHighestPower * random.fraction();
  std::vector<double> weights;
  for (const std::vector<ObjectId>& alike : index.of_kind)
    weights.push_back(std::pow(alike.size(), power) * (0.5 + random.fraction()));
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (std::size_t kind = 0; kind < weights.size(); ++kind) {
    std::vector<ObjectId> alike = index.of_kind[kind];
    random.shuffle(alike.data(), alike.data() + alike.size());
    const std::size_t count = size * weights[kind] / total + random.fraction();
    const std::size_t least = random.fraction() < kChanceOfEachKind;
    alike.resize(std::min(alike.size(), std::max(count, size >= weights.size() ? least : 0)));
    objects.add(alike);
  }
}

}  // namespace

Task restricted_to(const Task& task, const ObjectSet& objects, Deadline& deadline) {
  const std::vector<std::uint64_t> kinds = object_kinds(task, deadline);
  TaskEditor editor(task, deadline);
  close_up_stacks(task, kinds, objects, editor, deadline);
  close_up_goal(task, kinds, objects, editor, deadline);
  return without_others(task, objects, editor, deadline);
}

Task miniature(const Task& task, std::size_t size, std::uint64_t seed, Deadline& deadline) {
  Random random(seed);
  const ObjectIndex index(task, deadline);
  const Contraction stacks(task, index.kinds, task.initial.facts, Contraction::kStacks, deadline);
  const Contraction maps(task, index.kinds, task.static_facts, Contraction::kMaps, deadline);
  const auto is_link = [&](SymbolId id) { return stacks.is_link(id) || maps.is_link(id); };
  ObjectSet objects(task);
  draw_goals(task, size * kMostShareForGoals * random.fraction(), random, objects);
  draw_objects(index, size - std::min(size, (objects.members().size() - task.constant_count) / 2),
               random, objects);
  // A fact such as the place of the only robot may be one that nothing can do without.
  for (const SymbolId id : task.symbol_ids()) {
    const Span<Atom> facts = atoms_of(task.symbols[id], task.initial.facts);
    if (facts.empty() || facts.size() > kRareFacts || is_link(id)) continue;
    objects.add(arguments_of(task, facts[random.below(facts.size())]));
  }

  // An object that takes in others of its stack also depends on what they do.
  for (std::size_t before = 0; before != objects.members().size();) {
    before = objects.members().size();
    const std::vector<ObjectId> heirs = stacks.heirs(objects);
    for (ObjectId object = task.constant_count; object < heirs.size(); ++object) {
      deadline.tick(4);
      if (heirs[object] == kNone) continue;
      index.each_dependency(object, [&](Atom fact) {
        if (is_link(task.symbol_of(fact)) || objects.members().size() >= kMostGrowth * size) return;
        for (const ObjectId other : arguments_of(task, fact)) {
          if (heirs[other] == kNone) objects.add(other);
        }
      });
    }
  }

  TaskEditor editor(task, deadline);
  close_up_stacks(task, index.kinds, objects, editor, deadline);
  close_up_goal(task, index.kinds, objects, editor, deadline);
  close_up_maps(task, index.kinds, maps.heirs(objects), editor, deadline);
  return without_others(task, objects, editor, deadline);
}

}  // namespace sofai
