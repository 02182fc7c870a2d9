#include "explain/exclusion.h"

#include "explain/survey.h"
#include "explain/wording.h"
#include "pddl/printer.h"

namespace sofai {
namespace {

class ExclusionFinder {
 public:
  // The mutexes must not know the goal. Going backwards from one that cannot be reached, they would
  // rule out every pair.
  ExclusionFinder(const Task& task, const GroundModel& ground, Deadline& deadline)
      : printer_(task),
        task_(*ground.task),
        deadline_(deadline),
        mutexes_(task_, ground.index.initial_state, /*goal=*/{}, deadline) {}

  Exclusion run(Span<FactId> goals) {
    for (const FactId goal : goals) {
      if (is_unreachable(goal)) return {{name(goal)}, chain_from(goal)};
    }
    if (const auto pair = mutex_among(goals)) return {{name(pair->first), name(pair->second)}, {}};
    return {};
  }

 private:
  // The operator and the fact through which the search back from the goal came to a fact.
  struct Arrival {
    OperatorId op = kNone;
    FactId from = kNone;
  };

  bool is_unreachable(FactId fact) const { return mutexes_.are_mutex(fact, fact); }

  std::optional<std::pair<FactId, FactId>> mutex_among(Span<FactId> facts) const {
    for (const FactId* one = facts.begin(); one != facts.end(); ++one) {
      deadline_.tick(facts.size());
      for (const FactId* other = one + 1; other != facts.end(); ++other) {
        if (mutexes_.are_mutex(*one, *other)) return std::pair(*one, *other);
      }
    }
    return std::nullopt;
  }

  // Only facts that effects set are in mutexes.
  std::string name(FactId id) const {
    const Fact& fact = task_.facts[id];
    if (fact.is_negation()) return "(not " + name(fact.negated()) + ")";
    return printer_.atom(task_.atoms[id]);
  }

  std::string link(FactId fact, OperatorId op, const std::string& needs) const {
    const StepRow step = task_.steps[op];
    return name(fact) + " would come from " + printer_.step(action_in(step), step.begin() + 1) +
           ", which needs " + needs + ".";
  }

  // Breadth first, through facts that are unreachable too.
  std::vector<std::string> chain_from(FactId goal) {
    Rows<OperatorId> adders(deadline_);
    adders.group(task_.facts.size(), deadline_, [&](auto put) {
      for (const OperatorId op : task_.operators()) {
        for (const EffectId effect : task_.effects_of(op)) {
          for (const FactId fact : task_.adds[effect]) put(fact, op);
        }
      }
    });
    Buffer<Arrival> arrivals(deadline_, task_.facts.size(), {});
    Buffer<FactId> queue(deadline_, 1, goal);
    for (std::uint32_t next = 0; next < queue.size(); ++next) {
      const FactId fact = queue[next];
      for (const OperatorId op : adders[fact]) {
        const Span<FactId> needs = task_.preconditions[op];
        deadline_.tick(1 + needs.size());
        const FactId* lack = std::find_if(needs.begin(), needs.end(),
                                          [&](FactId need) { return is_unreachable(need); });
        if (lack == needs.end()) {
          if (mutex_among(needs)) return chain_to(fact, op, arrivals);
        } else if (*lack != goal && arrivals[*lack].op == kNone) {
          arrivals[*lack] = {op, fact};
          queue.push_back(*lack);
        }
      }
    }
    return {};
  }

  std::vector<std::string> chain_to(FactId fact, OperatorId op, const Buffer<Arrival>& arrivals) {
    const auto [one, other] = *mutex_among(task_.preconditions[op]);
    std::vector<std::string> sentences{"Those two cannot hold together.",
                                       link(fact, op, name(one) + " and " + name(other))};
    for (; arrivals[fact].op != kNone; fact = arrivals[fact].from) {
      sentences.push_back(link(arrivals[fact].from, arrivals[fact].op, name(fact)));
    }
    std::reverse(sentences.begin(), sentences.end());
    leave_out_middle(sentences);
    return sentences;
  }

  const Printer printer_;
  const GroundTask& task_;
  Deadline& deadline_;
  const Mutexes mutexes_;
};

}  // namespace

Exclusion find_exclusion(TaskModel& model, Deadline& deadline) {
  const GroundModel* ground = model.ground(deadline);
  if (!ground) return {};
  return ExclusionFinder(model.task, *ground, deadline).run(ground->task->goal);
}

void find_excluded_goals(TaskModel& model, Deadline& deadline, Survey& survey) {
  const auto [goals, chain] = find_exclusion(model, deadline);
  if (goals.empty()) return;
  std::string message = goals.size() == 1 ? "the goal " + goals[0] + " cannot be reached"
                                          : "the goals " + listed(goals) + " cannot hold together";
  for (const std::string& sentence : chain) message += "\n" + sentence;
  survey.warnings.push_back({place_of(model.task, {Owner::kGoal}, goals.back()), message});
}

}  // namespace sofai
