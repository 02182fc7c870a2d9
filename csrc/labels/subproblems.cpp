#include "labels/subproblems.h"

#include <cmath>

#include "labels/miniatures.h"
#include "pddl/analysis.h"
#include "pddl/patterns.h"

namespace sofai {
namespace {

constexpr std::size_t kMemoryCap = std::size_t{7} << 20;  // about 200,000 steps
constexpr std::size_t kLeastOfAKind = 3;                  // in a sample
// A sample keeps all objects of a kind with this chance, since a thinned map falls apart.
constexpr double kWholeKindChance = 0.4;
// Most problems go for the task's own goals. The others go for facts like them, which can be
// nearer.
constexpr double kOwnGoalsChance = 0.6;
constexpr double kOtherGoalsChance =
    0.7;  // that a problem also has the task's goals among its objects
// Relaxed plans never refuel or clean up, so a problem may also get the objects for some other
// action.
constexpr double kOtherActionChance = 0.5;
constexpr std::size_t kDrawsPerTarget = 3;
constexpr double kNeighbourChance = 0.6;  // that a spare object is linked to one that is there

// An index that is more often low than high.
std::size_t early_index(std::size_t count, Random& random) {
  return static_cast<std::size_t>(count * std::pow(random.fraction(), 3));
}

Task sample_of(const Task& task, double share, std::uint64_t seed, Deadline& deadline) {
  if (share >= 1) return task;
  Random random(seed);
  const ObjectIndex index(task, deadline);
  ObjectSet objects(task);
  for (std::vector<ObjectId> alike : index.of_kind) {
    random.shuffle(alike.data(), alike.data() + alike.size());
    const double kept =
        index.of_kind.size() > 1 && random.fraction() < kWholeKindChance ? 1 : share;
    alike.resize(std::min(alike.size(), std::max<std::size_t>(kLeastOfAKind, kept * alike.size())));
    objects.add(alike);
  }
  // A fact such as the place of the only robot may be one that nothing can do without.
  for (const Symbol& symbol : task.symbols) {
    const Span<Atom> facts = atoms_of(symbol, task.initial.facts);
    if (!facts.empty()) objects.add(arguments_of(task, facts[random.below(facts.size())]));
  }
  index.add_dependencies(objects, /*are_static_too=*/true, task.object_names.size());
  return restricted_to(task, objects, deadline);
}

Condition goal_for(const Task& task, Atom fact) {
  Condition goal;
  goal.kind = Condition::kAtom;
  goal.atom.base = fact;
  goal.atom.source = Source::kFluent;
  goal.atom.symbol = task.symbol_of(fact);
  for (const ObjectId object : arguments_of(task, fact)) goal.atom.terms.push_back({false, object});
  return goal;
}

std::vector<ObjectId> objects_named_by(const Condition& goal) {
  std::vector<ObjectId> objects;
  each_pattern_of_condition(goal, [&](const Pattern& pattern) {
    for (const Term term : pattern.terms) {
      if (!term.is_variable) objects.push_back(term.index);
    }
  });
  return objects;
}

std::uint64_t use_of(SymbolId symbol, std::size_t place, std::uint64_t what) {
  return scramble(scramble(symbol, place), what) >> 1;
}

// Throws std::bad_alloc if it is not small.
Grounding small_grounding(const Task& task, Deadline& deadline) {
  MemoryBudget budget(kMemoryCap);
  const MemoryScope scope(budget);
  return Grounding(task, deadline);
}

// Drops the atoms of the goal that have come out of reach.
void keep_reachable_goals(Task& task, Deadline& deadline) {
  const Grounding grounding = small_grounding(task, deadline);
  const auto is_lost = [&](const Condition& goal) {
    return is_fluent_atom(goal) && grounding.find_fact(goal.atom.base) == kNone;
  };
  task.goals.erase(std::remove_if(task.goals.begin(), task.goals.end(), is_lost), task.goals.end());
}

}  // namespace

struct SubproblemMaker::Draft {
  Random random;
  ObjectSet objects;
  std::vector<Condition> goals = {};
  FlatMap<char> taken = {};  // the goals' atoms, and their objects in places that are not shared
};

SubproblemMaker::SubproblemMaker(const Task& task, double share, std::uint64_t seed,
                                 const Deadline& deadline)
    : deadline_(deadline),
      sample_(sample_of(task, share, seed, deadline_)),
      index_(sample_, deadline_),
      grounding_(small_grounding(sample_, deadline_)),
      achievers_(grounding_.facts.size(), kNone),
      steps_(task.actions.size()) {
  find_first_achievers();
  find_targets(task);
  deadline_ = Deadline();
}

// Grounding lists the steps in an order of reachability.
void SubproblemMaker::find_first_achievers() {
  Binding binding{};
  const auto may_hold = [&](const Condition& part) {
    return fixed_truth(sample_, part, binding) != false;
  };
  for (std::uint32_t step = 0; step < grounding_.actions.size(); ++step) {
    const Span<std::uint32_t> row = grounding_.actions[step];
    std::copy(row.begin() + 1, row.end(), binding.begin());
    steps_[row[0]].push_back(step);
    const std::function<void(const Effect&)> note_adds = [&](const Effect& effect) {
      deadline_.tick(8);
      for (const Pattern& add : effect.adds) {
        const std::uint32_t fact = grounding_.find_fact(add.ground(binding));
        if (fact >= sample_.initial.facts.size() && achievers_[fact] == kNone)
          achievers_[fact] = step;
      }
      for (const Effect& inner : effect.nested) {
        scan(sample_, deadline_, inner.variables, inner.conditions, binding, may_hold, [&] {
          note_adds(inner);
          return false;
        });
      }
    };
    note_adds(sample_.actions[row[0]].effect);
  }
}

// A fact is like a goal of the whole `task` if each of its objects is of a kind that some goal has
// in that place.
void SubproblemMaker::find_targets(const Task& task) {
  const std::vector<std::uint64_t> kinds = object_kinds(task, deadline_);
  FlatMap<char> goal_kinds, uses;
  for (const Condition& goal : task.goals) {
    deadline_.tick(8);
    if (!is_fluent_atom(goal)) continue;
    for (std::size_t place = 0; place < goal.atom.terms.size(); ++place) {
      const ObjectId object = goal.atom.terms[place].index;
      goal_kinds[use_of(goal.atom.symbol, place, kinds[object])] = true;
      if (std::exchange(uses[use_of(goal.atom.symbol, place, object)], true))
        shared_places_.emplace(goal.atom.symbol, place);
    }
  }
  for (std::uint32_t fact = sample_.initial.facts.size(); fact < achievers_.size(); ++fact) {
    deadline_.tick(16);
    const Atom atom = grounding_.facts[fact];
    const std::vector<ObjectId> objects = arguments_of(sample_, atom);
    bool is_like_a_goal = !objects.empty();
    for (std::size_t place = 0; place < objects.size(); ++place) {
      is_like_a_goal &= goal_kinds.find(use_of(sample_.symbol_of(atom), place,
                                               index_.kinds[objects[place]])) != nullptr;
    }
    if (is_like_a_goal) goal_like_facts_.push_back(atom);
  }

  World world(sample_, deadline_);
  world.reset();
  Binding binding{};
  const auto depth = [&](const Condition* goal) {
    return is_fluent_atom(*goal) ? grounding_.find_fact(goal->atom.base) : FactId(0);
  };
  for (const Condition& goal : sample_.goals) {
    if (depth(&goal) != kNone && !world.holds(goal, binding)) own_goals_.push_back(&goal);
  }
  std::stable_sort(own_goals_.begin(), own_goals_.end(),
                   [&](auto a, auto b) { return depth(a) < depth(b); });
}

Task SubproblemMaker::subproblem(std::size_t goals, std::size_t spare, std::uint64_t seed,
                                 Deadline& deadline) const {
  Draft draft{Random(seed), ObjectSet(sample_)};
  Random& random = draft.random;
  const bool is_own =
      !own_goals_.empty() && (goal_like_facts_.empty() || random.fraction() < kOwnGoalsChance);
  const bool has_other_goals = random.fraction() < kOtherGoalsChance;
  for (std::size_t count = 0; count < goals && has_targets(); ++count) {
    deadline.tick(256 + draft.objects.members().size());
    add_target(is_own, draft);
  }
  if (const auto& steps = steps_[random.below(steps_.size())];
      !steps.empty() && random.fraction() < kOtherActionChance) {
    std::vector<ObjectId> objects;
    add_support(steps[early_index(steps.size(), random)], objects);
    draft.objects.add(objects);
  }
  index_.add_dependencies(draft.objects, /*are_static_too=*/false,
                          draft.objects.members().size() + goals + 1);
  for (std::size_t count = 0; count < spare; ++count) {
    deadline.tick(256 + draft.objects.members().size());
    add_spare(draft);
  }
  for (const Condition& goal : sample_.goals) {
    deadline.tick(16);
    if (has_other_goals && draft.objects.count_new(objects_named_by(goal)) == 0)
      try_to_add_goal(goal, draft);
  }
  Task large = sample_;
  large.goals = std::move(draft.goals);
  Task small = restricted_to(large, draft.objects, deadline);
  keep_reachable_goals(small, deadline);
  find_features(small);
  return small;
}

// Of a few targets, it takes the one that needs the fewest new objects.
void SubproblemMaker::add_target(bool is_own, Draft& draft) const {
  std::vector<std::pair<Condition, std::vector<ObjectId>>> drawn;
  for (std::size_t draw = 0; draw < kDrawsPerTarget; ++draw) {
    const Condition goal =
        is_own ? *own_goals_[draft.random.below(own_goals_.size())]
               : goal_for(sample_,
                          goal_like_facts_[early_index(goal_like_facts_.size(), draft.random)]);
    drawn.emplace_back(goal, objects_for(goal));
  }
  std::stable_sort(drawn.begin(), drawn.end(), [&](const auto& a, const auto& b) {
    return draft.objects.count_new(a.second) < draft.objects.count_new(b.second);
  });
  for (const auto& [goal, objects] : drawn) {
    if (try_to_add_goal(goal, draft)) return draft.objects.add(objects);
  }
}

// Those that the goal and its relaxed plan name.
std::vector<ObjectId> SubproblemMaker::objects_for(const Condition& goal) const {
  std::vector<ObjectId> objects = objects_named_by(goal);
  if (is_fluent_atom(goal)) add_support(achievers_[grounding_.find_fact(goal.atom.base)], objects);
  std::sort(objects.begin(), objects.end());
  objects.erase(std::unique(objects.begin(), objects.end()), objects.end());
  return objects;
}

// Adds the arguments of a step, and of the steps that it rests on.
void SubproblemMaker::add_support(std::uint32_t step, std::vector<ObjectId>& objects) const {
  FlatMap<char> is_seen;
  Binding binding{};
  for (std::vector<std::uint32_t> pending{step}; !pending.empty();) {
    step = pending.back();
    pending.pop_back();
    if (step == kNone || std::exchange(is_seen[step], true)) continue;
    const Span<std::uint32_t> row = grounding_.actions[step];
    std::copy(row.begin() + 1, row.end(), binding.begin());
    objects.insert(objects.end(), row.begin() + 1, row.end());
    for (const Condition& condition : sample_.actions[row[0]].precondition) {
      if (is_fluent_atom(condition))
        pending.push_back(achievers_[grounding_.find_fact(condition.atom.ground(binding))]);
    }
  }
}

void SubproblemMaker::add_spare(Draft& draft) const {
  constexpr std::size_t kTries = 8, kMostDependencies = 2;
  Random& random = draft.random;
  const std::vector<ObjectId>& members = draft.objects.members();
  const std::size_t size = members.size();
  for (std::size_t trial = 0; trial < kTries && members.size() == size; ++trial) {
    if (size > 0 && random.fraction() < kNeighbourChance) {
      const std::vector<Atom>& links = index_.links(members[random.below(size)]);
      if (!links.empty())
        draft.objects.add(arguments_of(sample_, links[random.below(links.size())]));
    } else if (!index_.of_kind.empty()) {
      const std::vector<ObjectId>& alike = index_.of_kind[random.below(index_.of_kind.size())];
      draft.objects.add(alike[random.below(alike.size())]);
    }
  }
  index_.add_dependencies(draft.objects, /*are_static_too=*/false,
                          members.size() + kMostDependencies);
}

// False if the draft has that goal, or one that probably rules it out.
bool SubproblemMaker::try_to_add_goal(const Condition& goal, Draft& draft) const {
  std::uint64_t identity = scramble(goal.kind, goal.relation);
  each_pattern_of_condition(
      goal, [&](const Pattern& pattern) { identity = scramble(identity, pattern.base); });
  std::vector<std::uint64_t> keys = {identity >> 1};
  for (std::size_t place = 0; place < goal.atom.terms.size() && is_fluent_atom(goal); ++place) {
    if (shared_places_.count({goal.atom.symbol, place}) == 0)
      keys.push_back(use_of(goal.atom.symbol, place, goal.atom.terms[place].index));
  }
  if (std::any_of(keys.begin(), keys.end(),
                  [&](std::uint64_t key) { return draft.taken.find(key); }))
    return false;
  for (const std::uint64_t key : keys) draft.taken[key] = true;
  draft.goals.push_back(goal);
  return true;
}

}  // namespace sofai
