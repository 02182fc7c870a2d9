#include "policy/plain_goals.h"

#include "pddl/analysis.h"
#include "pddl/patterns.h"
#include "sim/world.h"

namespace sofai {
namespace {

constexpr double kImpossible = std::numeric_limits<double>::infinity();
// A literal that does not hold yet has the price 1. One that does must only be kept.
constexpr double kPriceOfKeeping = 0.01;
// An object that another goal has in the same place may not be able to serve both.
constexpr double kPriceOfSharing = 0.25;
// An atom that names one object twice, such as (on a a), can seldom be made true.
constexpr double kPriceOfRepeating = 4;
// Past these, a conjunct is left as it is.
constexpr std::int64_t kMostLeaves = 200'000;
constexpr std::size_t kMostNestedDerivations = 64;

// One way to meet a condition.
struct Way {
  void require(Way other) {
    price += other.price;
    std::move(other.goals.begin(), other.goals.end(), std::back_inserter(goals));
  }

  // Joins another way as a conjunct, or else as an alternative.
  void combine(Way other, bool needs_both) {
    if (needs_both) {
      require(std::move(other));
    } else if (other.price < price) {
      *this = std::move(other);
    }
  }

  double price = 0;
  std::vector<Condition> goals = {};
};

// What a conjunction or a disjunction of nothing comes to.
Way of_nothing(bool is_conjunction) { return {is_conjunction ? 0 : kImpossible}; }

Condition grounded(Condition leaf, const Binding& binding) {
  each_pattern_of_condition(leaf, [&](Pattern& pattern) {
    pattern.base = pattern.ground(binding);
    pattern.first = {};
    pattern.rest.clear();
    for (Term& term : pattern.terms) term = {false, term.in(binding)};
  });
  leaf.level = 0;
  return leaf;
}

bool is_plain(const Condition& goal) {
  return is_basic_literal(goal) || goal.kind == Condition::kCompare;
}

class GoalChooser {
 public:
  GoalChooser(const Task& task, Deadline& deadline)
      : task_(task), deadline_(deadline), world_(task, deadline) {
    world_.reset();
  }

  std::vector<Condition> choose() {
    for (const Condition& goal : task_.goals) {
      if (is_plain(goal)) keep(goal);
    }
    for (const Condition& goal : task_.goals) {
      Binding binding{};
      if (!is_plain(goal) && !settle(goal, binding)) chosen_.push_back(goal);
    }
    return std::move(chosen_);
  }

 private:
  // The parts of a conjunction are settled in turn, so that each can avoid what the others chose.
  bool settle(const Condition& condition, Binding& binding) {
    const std::vector<Condition>& parts = condition.parts;
    if (condition.kind == Condition::kAnd) {
      return std::all_of(parts.begin(), parts.end(),
                         [&](auto& part) { return settle(part, binding); });
    }
    if (condition.kind != Condition::kForall) return keep_all(way_to(condition, binding, true));
    return !each_open_binding(condition, binding, [&] {
      if (parts.size() == 1) return !settle(parts[0], binding);
      return !keep_all(way_through(parts, binding, true, /*needs_all=*/false));
    });
  }

  bool keep_all(const Way& way) {
    if (way.price == kImpossible) return false;
    for (const Condition& goal : way.goals) keep(goal);
    return true;
  }

  void keep(const Condition& goal) {
    deadline_.tick(16);
    if (goal.kind == Condition::kAtom) {
      if (const char* truth = truths_.find(goal.atom.base); truth && *truth != goal.negated) return;
      truths_[goal.atom.base] = !goal.negated;
      for (std::size_t place = 0; place < goal.atom.terms.size() && !goal.negated; ++place) {
        ++uses_[use_of(goal.atom, place)];
      }
    }
    chosen_.push_back(goal);
  }

  static std::uint64_t use_of(const Pattern& atom, std::size_t place) {
    return scramble(scramble(atom.symbol, place), atom.terms[place].index) >> 1;
  }

  // Leaves out the bindings that static facts decide. It stops when `visit` returns true.
  template <class Visit>
  bool each_open_binding(const Condition& compound, Binding& binding, const Visit& visit) {
    const bool deciding_truth =
        compound.kind == Condition::kOr || compound.kind == Condition::kForall;
    const auto is_open = [&](const Condition& part) {
      return fixed_truth(task_, part, binding) != deciding_truth;
    };
    return scan(task_, deadline_, compound.variables, compound.parts, binding, is_open, visit);
  }

  // The cheapest way that it finds to give the condition the truth value `wanted`.
  Way way_to(const Condition& condition, Binding& binding, bool wanted) {
    if (const std::optional<bool> truth = fixed_truth(task_, condition, binding))
      return of_nothing(*truth == wanted);
    if (condition.kind == Condition::kAtom && !is_basic_literal(condition)) {
      return way_to_derived(condition.atom, binding, wanted != condition.negated);
    }
    if (is_plain(condition)) return way_to_leaf(condition, binding, wanted);
    const bool has_conjuncts =
        condition.kind == Condition::kAnd || condition.kind == Condition::kExists;
    const bool needs_all_parts = has_conjuncts == wanted;
    Way way = of_nothing(!needs_all_parts);
    each_open_binding(condition, binding, [&] {
      way.combine(way_through(condition.parts, binding, wanted, needs_all_parts), !needs_all_parts);
      return leaves_ > kMostLeaves && (needs_all_parts || way.price == kImpossible);
    });
    return way;
  }

  Way way_through(const std::vector<Condition>& parts, Binding& binding, bool wanted,
                  bool needs_all) {
    Way way = of_nothing(needs_all);
    for (const Condition& part : parts) {
      way.combine(way_to(part, binding, wanted), needs_all);
      if (needs_all && way.price == kImpossible) break;
    }
    return way;
  }

  Way way_to_leaf(const Condition& leaf, Binding& binding, bool wanted) {
    deadline_.tick(32);
    if (++leaves_ > kMostLeaves) return {kImpossible};
    Condition goal = grounded(leaf, binding);
    goal.negated = wanted ? leaf.negated : !leaf.negated;
    double price = world_.holds(goal, binding) ? kPriceOfKeeping : 1;
    if (goal.kind == Condition::kAtom) {
      if (const char* truth = truths_.find(goal.atom.base))
        return of_nothing(*truth != goal.negated);
      for (std::size_t place = 0; place < goal.atom.terms.size() && !goal.negated; ++place) {
        if (uses_.find(use_of(goal.atom, place))) price += kPriceOfSharing;
        const std::vector<Term>& terms = goal.atom.terms;
        const bool repeats = std::count(terms.begin(), terms.begin() + place, terms[place]) > 0;
        if (repeats && price >= 1) price += kPriceOfRepeating;
      }
    }
    return {price, {std::move(goal)}};
  }

  // An atom cannot rest on itself, so one that comes up again within its own rules is false.
  Way way_to_derived(const Pattern& pattern, const Binding& outer, bool wanted) {
    deadline_.tick(32);
    const Atom atom = pattern.ground(outer);
    if (std::count(deriving_.begin(), deriving_.end(), atom) > 0) return of_nothing(!wanted);
    if (++leaves_ > kMostLeaves || deriving_.size() == kMostNestedDerivations) return {kImpossible};
    deriving_.push_back(atom);
    Way way = of_nothing(!wanted);
    Binding binding{};
    for (const std::uint32_t index : task_.symbols[pattern.symbol].rules) {
      const Rule& rule = task_.rules[index];
      if (!bind_head(task_, rule, atom, binding)) continue;
      way.combine(way_through(rule.body, binding, wanted, /*needs_all=*/wanted), !wanted);
    }
    deriving_.pop_back();
    return way;
  }

  const Task& task_;
  Deadline& deadline_;
  World world_;
  std::vector<Condition> chosen_;
  FlatMap<char> truths_;         // by atom: what the chosen goals want
  FlatMap<std::uint32_t> uses_;  // of an object in one place of a predicate, by the chosen goals
  std::vector<Atom> deriving_;
  std::int64_t leaves_ = 0;
};

}  // namespace

std::unique_ptr<Task> with_plain_goals(const Task& task, Deadline& deadline) {
  if (std::all_of(task.goals.begin(), task.goals.end(), is_plain)) return nullptr;
  std::vector<Condition> goals = GoalChooser(task, deadline).choose();
  auto plain = std::make_unique<Task>(task);
  plain->goals = std::move(goals);
  find_features(*plain);
  return plain;
}

}  // namespace sofai
