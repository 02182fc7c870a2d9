#include "explain/reason.h"

#include "explain/approach.h"
#include "explain/chain.h"
#include "explain/conflicts.h"
#include "explain/exclusion.h"
#include "explain/timing.h"
#include "explain/wording.h"
#include "pddl/clashing_literals.h"

namespace sofai {
namespace {

// Mutexes take time and memory that are quadratic in the facts, so they get only this share of the
// time, and the searches have the rest.
constexpr double kShareOfMutexes = 0.5;

using Sentences = std::vector<std::string>;

// Runs `work`, which may end early for lack of time or memory.
template <class Work>
void as_far_as_possible(Work work) {
  try {
    work();
  } catch (const OutOfTime&) {
  } catch (const std::bad_alloc&) {
  }
}

void append(Sentences& sentences, const Sentences& more) {
  sentences.insert(sentences.end(), more.begin(), more.end());
}

class Explainer {
 public:
  Explainer(TaskModel& model, Deadline& deadline)
      : model_(model), task_(model.task), deadline_(deadline) {}

  void run() {
    const double began = Deadline::now();
    if (look_at_reachability()) return;
    // What follows takes longer, and copying the task cannot be interrupted.
    if (deadline_.left() < Deadline::now() - began) return;
    if (look_at_mutexes()) return;
    search_goal_sets();
  }

  // The explainer's own task is the optimistic form of this one.
  void run_for(const Task& temporal) {
    if (const auto clash = first_clash(temporal, 0, deadline_)) {
      verdict_ = "The timed literals " + clash_text(temporal, *clash) + ".";
      return;
    }
    if (look_at_reachability()) return;
    if (const std::optional<LateGoal> late = find_late_goal(temporal, deadline_)) {
      verdict_ = "The goal " + late->verdict() + ".";
      details_ = late->sentences;
    }
  }

  Sentences sentences() const {
    Sentences all;
    if (!verdict_.empty()) {
      all.push_back(verdict_);
    } else if (goal_sets_ && !conflict_.goals.empty()) {
      all.push_back(describe_conflict());
    }
    append(all, details_);
    if (goal_sets_) describe_best_plan(all);
    return all;
  }

 private:
  // True if that explains enough.
  bool look_at_reachability() {
    const std::shared_ptr<const Grounding> grounding = model_.grounding(deadline_);
    Reachability reachability(task_, *grounding, deadline_);
    conflict_.goals = reachability.unreachable_goals();
    if (conflict_.goals.empty()) return false;
    verdict_ = goals_named(task_, conflict_.goals) + " cannot be reached.";
    details_ = chain_from_goal(reachability, conflict_.goals[0]);
    return true;
  }

  // True if that explains enough.
  bool look_at_mutexes() {
    Deadline& deadline = deadline_;
    Deadline share = deadline.portion(kShareOfMutexes * deadline.left());
    Exclusion exclusion;
    as_far_as_possible([&] { exclusion = find_exclusion(model_, share); });
    if (exclusion.goals.size() == 2) {
      verdict_ = "The goals " + listed(exclusion.goals) + " cannot hold together.";
      return true;
    }
    if (exclusion.goals.empty()) return false;
    verdict_ = "The goal " + exclusion.goals[0] + " cannot be reached.";
    details_ = exclusion.chain;
    for (std::size_t goal = 0; goal < task_.goals.size(); ++goal) {
      deadline.tick(64);
      if (shown(task_, task_.goals[goal]) == exclusion.goals[0]) conflict_ = {{goal}, true};
    }
    return false;
  }

  void search_goal_sets() {
    GoalSets& sets = goal_sets_.emplace(model_, deadline_);
    if (sets.best().met.size() == task_.goals.size()) return;  // the solver was wrong
    if (conflict_.goals.empty()) {
      conflict_.goals = sets.all();
      sets.shrink(conflict_);
    }
    sets.find_smaller(conflict_);
    // A chain and a plan for the other goals say as much as the nearest approach does.
    if (conflict_.goals.size() == 1 && (details_.empty() || task_.goals.size() == 1)) {
      append(details_, nearest_approach(*sets.with_goals(conflict_.goals), deadline_));
    }
    sets.meet_most_goals(conflict_);
  }

  std::string describe_conflict() const {
    const std::string goals = goals_named(task_, conflict_.goals);
    const std::size_t count = conflict_.goals.size();
    if (count == 1) return goals + " cannot be reached.";
    const std::string verdict = goals + " cannot be reached together";
    if (!conflict_.is_minimal) return verdict + ".";
    if (count == 2) return verdict + ", though each can be alone.";
    return verdict + ", though any " + std::to_string(count - 1) + " of them can.";
  }

  void describe_best_plan(Sentences& sentences) const {
    const PartialPlan& best = goal_sets_->best();
    const GoalSet missed = without(goal_sets_->all(), best.met);
    if (best.met.empty() || missed.empty()) return;
    const std::string share = std::to_string(best.met.size()) + " of the " +
                              counted(task_.goals.size(), "goal") + ", without " +
                              goals_listed(task_, missed);
    if (best.plan.size() == 0) {
      sentences.push_back("The initial state meets " + share + ".");
    } else {
      sentences.push_back("One can get as far as " + share + ", in " +
                          counted(best.plan.size(), "step") + ": " + steps_shown(task_, best.plan) +
                          ".");
    }
  }

  TaskModel& model_;
  const Task& task_;
  Deadline& deadline_;
  std::string verdict_;  // if it does not rest on the searches
  Sentences details_;
  Conflict conflict_;
  std::optional<GoalSets> goal_sets_;
};

}  // namespace

std::vector<std::string> why_unsolvable(TaskModel& model, Deadline& deadline) {
  Explainer explainer(model, deadline);
  as_far_as_possible([&] { explainer.run(); });
  return explainer.sentences();
}

std::vector<std::string> why_unsolvable(const Task& temporal, TaskModel& optimistic,
                                        Deadline& deadline) {
  Explainer explainer(optimistic, deadline);
  as_far_as_possible([&] { explainer.run_for(temporal); });
  return explainer.sentences();
}

}  // namespace sofai
