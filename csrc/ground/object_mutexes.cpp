#include "ground/object_mutexes.h"

#include <bitset>

namespace sofai {
namespace {

// An object with more facts than this, such as a robot on a large map, is left out.
constexpr std::size_t kMostFacts = 256;
using FactSet = std::bitset<kMostFacts>;

// Calls `visit` on each argument of a fluent fact, or of the one that a fact negates.
template <class Visit>
void each_object(const Task& lifted, const GroundTask& task, FactId fact, const Visit& visit) {
  if (!task.facts[fact].is_set_by_effects()) return;
  if (task.facts[fact].kind == Fact::kNegatedFluent) fact = task.facts[fact].negated();
  const Symbol& symbol = lifted.symbols[task.facts[fact].symbol];
  for (std::size_t place = 0; place < symbol.positions.size(); ++place) {
    visit(symbol.argument(task.atoms[fact], place));
  }
}

class Projection {
 public:
  Projection(const GroundTask& task, Deadline& deadline)
      : task_(task),
        deadline_(deadline),
        is_initial_(deadline, task.facts.size(), false),
        places_(deadline, task.facts.size(), kNone),
        adders_(deadline),
        steps_(deadline) {
    for (const FactId fact : task.initial_facts) is_initial_[fact] = true;
    adders_.group(task.facts.size(), deadline_, [&](auto put) {
      for (const OperatorId op : task.operators()) {
        for (const EffectId effect : task.effects_of(op)) {
          for (const FactId fact : task.adds[effect]) put(fact, op);
        }
      }
    });
  }

  // Finds which pairs of these facts can hold together.
  void reach(Span<FactId> facts) {
    for (const FactId fact : facts_) places_[fact] = kNone;
    facts_ = facts;
    for (std::size_t place = 0; place < facts.size(); ++place) places_[facts[place]] = place;
    steps_.clear();
    reached_.reset();
    for (const FactId fact : facts) {
      reached_[places_[fact]] = is_initial_[fact];
      for (const OperatorId op : adders_[fact]) steps_.push_back(project(op, places_[fact]));
    }
    for (std::size_t place = 0; place < facts.size(); ++place) {
      companions_[place] = reached_[place] ? reached_ : FactSet();
    }
    for (bool has_grown = true; has_grown;) {
      has_grown = false;
      for (const Step& step : steps_) has_grown |= progress(step);
    }
  }

  bool are_mutex(FactId a, FactId b) const {
    return a != b && !companions_[places_[a]][places_[b]];
  }

 private:
  // An operator, as a way to one of the facts that it adds.
  struct Step {
    OperatorId op;
    std::uint32_t target;
    FactSet adds, deletes;
  };

  // Any conditional effect may add its facts, and none is sure to delete any.
  Step project(OperatorId op, std::uint32_t target) {
    deadline_.tick(8);
    Step step{op, target, {}, among_ours(task_.deletes[task_.first_effect(op)])};
    for (const EffectId effect : task_.effects_of(op)) {
      deadline_.tick();
      step.adds |= among_ours(task_.adds[effect]);
    }
    return step;
  }

  FactSet among_ours(Span<FactId> facts) const {
    FactSet ours;
    for (const FactId fact : facts) {
      if (places_[fact] != kNone) ours.set(places_[fact]);
    }
    return ours;
  }

  // True if the step reaches a new pair.
  bool progress(const Step& step) {
    deadline_.tick(8);
    const Span<FactId> preconditions = task_.preconditions[step.op];
    FactSet before = reached_;
    for (const FactId fact : preconditions) {
      if (places_[fact] != kNone) before &= companions_[places_[fact]];
    }
    if ((among_ours(preconditions) & ~before).any()) return false;
    const FactSet news = ((before & ~step.deletes) | step.adds) & ~companions_[step.target];
    if (news.none()) return false;
    deadline_.tick(facts_.size());
    reached_.set(step.target);
    companions_[step.target] |= news;
    for (std::size_t place = 0; place < facts_.size(); ++place) {
      if (news[place]) companions_[place].set(step.target);
    }
    return true;
  }

  const GroundTask& task_;
  Deadline& deadline_;
  Buffer<bool, FactId> is_initial_;
  Buffer<std::uint32_t, FactId> places_;  // where a fact is among `facts_`, or kNone
  Rows<OperatorId, FactId> adders_;
  Span<FactId> facts_;
  Buffer<Step> steps_;
  FactSet reached_;
  FactSet companions_[kMostFacts];
};

}  // namespace

Rows<FactId> rivals_of_goals(const Task& lifted, const GroundTask& task, Deadline& deadline) {
  Rows<FactId> facts_of(deadline);
  facts_of.group(lifted.object_names.size(), deadline, [&](auto put) {
    for (const FactId fact : task.facts.ids()) {
      each_object(lifted, task, fact, [&](ObjectId object) { put(object, fact); });
    }
  });
  Rows<std::uint32_t> goals_of(deadline);
  goals_of.group(lifted.object_names.size(), deadline, [&](auto put) {
    for (std::uint32_t goal = 0; goal < task.goal.size(); ++goal) {
      each_object(lifted, task, task.goal[goal], [&](ObjectId object) { put(object, goal); });
    }
  });

  struct Rival {
    std::uint32_t goal;
    FactId fact;
  };
  Buffer<Rival> found(deadline);
  const auto projection = std::make_unique<Projection>(task, deadline);
  for (ObjectId object = 0; object < goals_of.size(); ++object) {
    if (goals_of[object].empty() || facts_of[object].size() > kMostFacts) continue;
    projection->reach(facts_of[object]);
    for (const std::uint32_t goal : goals_of[object]) {
      deadline.tick(facts_of[object].size());
      for (const FactId fact : facts_of[object]) {
        if (projection->are_mutex(task.goal[goal], fact)) found.push_back({goal, fact});
      }
    }
  }
  Rows<FactId> rivals(deadline);
  rivals.group(task.goal.size(), deadline, [&](auto put) {
    for (const auto [goal, fact] : found) put(goal, fact);
  });
  return rivals;
}

}  // namespace sofai
