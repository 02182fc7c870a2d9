#include "policy/adviser.h"

#include "policy/relaxed_task.h"
#include "policy/scales.h"

namespace sofai {
namespace {

// About 30,000 operators, which take well under a millisecond to explore.
constexpr std::size_t kSmallBytes = std::size_t{9} << 20;
// Finding out that a task needs more takes about a third of a second.
constexpr std::size_t kAffordableBytes = std::size_t{80} << 20;
// About a million operators.
constexpr std::size_t kMostBytes = std::size_t{320} << 20;
constexpr std::size_t kMostGoals = 48, kMostSupplies = 8;

template <class T>
bool share_an_item(Span<T> some, Span<T> others) {
  return std::find_first_of(some.begin(), some.end(), others.begin(), others.end()) != some.end();
}

class GroundAdviser : public Adviser {
 public:
  GroundAdviser(std::shared_ptr<TaskModel> model, const Shape& shape,
                const std::vector<double>& scales, Deadline& deadline)
      : model_(std::move(model)),
        task_(model_->task),
        scales_(scales),
        purposes_(task_, shape),
        deadline_(deadline) {}

  bool prepare(AdviceDemand demand) override {
    const GroundModel* ground;
    try {
      ground = model_->ground_within(kSmallBytes, deadline_);
      is_dear_ = !ground;
      if (is_dear_ && demand > AdviceDemand::kIfCheap) {
        const bool is_thrifty = demand == AdviceDemand::kIfAffordable;
        ground = model_->ground_within(is_thrifty ? kAffordableBytes : kMostBytes, deadline_);
      }
    } catch (const std::bad_alloc&) {
      return false;
    }
    if (!ground) return false;
    if (!relaxed_) relaxed_.emplace(*ground, deadline_);
    ground_ = ground->task.get();
    planner_ = &relaxed_->planner;
    return true;
  }

  bool is_dead_end(const State& state) override { return advise(state).is_dead_end; }

  const Advice& advise(const State& state) override {
    if (advised_state_ == state) return advice_;
    advised_state_.reset();
    advice_.clear();
    advice_.is_dead_end = !relaxed_->explore(state);
    if (!advice_.is_dead_end) advice_.compare_hints(hint_at_goals() + hint_at_supplies());
    advised_state_ = state;
    return advice_;
  }

 private:
  // A step in a run of one action, with the sums up to its end.
  struct Link {
    OperatorId op = kNone;
    std::uint32_t before = kNone;
    double steps = 0, distance = 0;
  };
  struct Milestone {
    OperatorId op;
    std::uint32_t link;  // that leads to it
    bool is_ready;
  };

  // Both of these return how many plans they made.
  std::size_t hint_at_goals() {
    nodes_.clear();
    for (const FactId fact : ground_->goal) {
      if (!relaxed_->state.has(fact)) nodes_.push_back(fact);
    }
    keep_nearest(kMostGoals);
    for (const NodeId node : nodes_) {
      planner_->plan_for(node);
      if (node == nodes_[0]) advice_.steps_to_nearest_goal = planner_->length();
      add_hints(node, /*is_for_supply=*/false);
    }
    return nodes_.size();
  }

  std::size_t hint_at_supplies() {
    nodes_.clear();
    for (const std::uint32_t supply : relaxed_->relaxation.subgoals.supplies()) {
      const NodeId node = relaxed_->relaxation.subgoals[supply].node;
      if (planner_->costs[node].supporter != kNone) nodes_.push_back(node);
    }
    keep_nearest(kMostSupplies);
    for (const NodeId node : nodes_) {
      planner_->plan_for(node);
      if (planner_->steps().empty()) continue;
      for (const GroundUpdate& refill : updates_of(planner_->steps().end()[-1].op)) {
        if (refill.kind > Update::kIncrease || !is_fluent(refill.variable)) continue;
        advice_.reserves[ground_->numbers->fluents[refill.variable]] =
            left_after_plan(refill.variable);
      }
      add_hints(node, /*is_for_supply=*/true);
    }
    return nodes_.size();
  }

  void keep_nearest(std::size_t count) {
    deadline_.tick(4 * nodes_.size());
    const AdditiveCosts& costs = planner_->costs;
    const auto is_nearer = [&](NodeId a, NodeId b) {
      return std::pair(costs[a].cost, a) < std::pair(costs[b].cost, b);
    };
    count = std::min(count, nodes_.size());
    std::partial_sort(nodes_.begin(), nodes_.begin() + count, nodes_.end(), is_nearer);
    nodes_.resize(count);
  }

  // The planner holds the plan for `node`, which is one of `nodes_`.
  void add_hints(NodeId node, bool is_for_supply) {
    const Span<RelaxedStep> plan = planner_->steps();
    const float nearness =
        (planner_->costs[nodes_[0]].cost + 1.0f) / (planner_->costs[node].cost + 1.0f);
    deadline_.tick(2 * plan.size());
    for (std::size_t index = 0; index < plan.size(); ++index) {
      const OperatorId op = plan[index].op;
      if (!relaxed_->state.has_all(ground_->preconditions[op])) continue;
      deadline_.tick(16 + 4 * plan.size());
      Hint hint{objects_of(node), ActionId(0), 0, {}, {}};
      hint.traits[Hint::kIsHint] = 1;
      hint.traits[Hint::kIsForSupply] = is_for_supply;
      hint.traits[Hint::kGoalNearness] = nearness;
      hint.traits[Hint::kIsNearestGoal] = nearness == 1;
      hint.traits[Hint::kShortness] = 1 / planner_->length();
      hint.traits[Hint::kIsFirst] = index == 0;
      hint.traits[Hint::kIsLast] = index + 1 == plan.size();
      hint.traits[Hint::kHarmsPlan] = harms(plan, op);
      hint.traits[Hint::kSlack] = slack_of(op);
      find_milestones(plan, index);
      for (const Milestone& milestone : milestones_)
        hints_of(op).push_back(towards(milestone, plan, hint));
    }
  }

  // Follows every run of one action from the step at `first`. Of the milestones that are alike, it
  // keeps the nearest. A step that leads to none stands for its own.
  void find_milestones(Span<RelaxedStep> plan, std::size_t first) {
    const ActionId action = action_of(plan[first].op);
    links_.clear();
    milestones_.clear();
    link_of_.clear();
    add_link(plan[first], kNone);
    for (std::size_t next = first + 1; next < plan.size(); ++next) {
      const OperatorId op = plan[next].op;
      std::uint32_t link = kNone;
      bool is_ready = true;
      for (const FactId fact : ground_->preconditions[op]) {
        if (relaxed_->state.has(fact)) continue;
        const std::uint32_t* provider = link_of_.find(fact);
        if (provider && (link == kNone || *provider > link)) link = *provider;
        is_ready &= provider != nullptr;
      }
      if (link == kNone) continue;
      if (action_of(op) == action && is_ready) {
        add_link(plan[next], link);
      } else {
        add_milestone({op, link, is_ready});
      }
    }
    const std::uint32_t last = links_.size() - 1;
    if (milestones_.empty()) milestones_.push_back({links_[last].op, last, true});
  }

  void add_link(const RelaxedStep& step, std::uint32_t before) {
    Link link = before == kNone ? Link{} : links_[before];
    link.op = step.op;
    link.before = before;
    link.steps += step.repetitions;
    link.distance +=
        step.repetitions * (ground_->least_cost(step.op) + planner_->costs.cost_per_weight());
    for (const FactId fact : ground_->adds[ground_->first_effect(step.op)])
      link_of_[fact] = links_.size();
    links_.push_back(link);
  }

  void add_milestone(const Milestone& milestone) {
    for (Milestone& known : milestones_) {
      if (action_of(known.op) != action_of(milestone.op) || known.is_ready != milestone.is_ready)
        continue;
      if (links_[milestone.link].distance < links_[known.link].distance) known = milestone;
      return;
    }
    milestones_.push_back(milestone);
  }

  Hint towards(const Milestone& milestone, Span<RelaxedStep> plan, Hint hint) const {
    hint.milestone = action_of(milestone.op);
    hint.distance = links_[milestone.link].distance;
    hint.traits[Hint::kMilestoneSoon] = 1 / links_[milestone.link].steps;
    hint.traits[Hint::kIsMilestoneReady] = milestone.is_ready;
    hint.traits[Hint::kMilestoneHarmsPlan] = harms(plan, milestone.op);
    hint.traits[Hint::kIsMilestoneLast] = milestone.op == plan.end()[-1].op;
    if (!is_dear_ || !ground_->numbers->state_variables.empty()) return hint;
    Path route;
    for (std::uint32_t link = milestone.link; link != 0; link = links_[link].before)
      route.push_back(links_[link].op);
    std::reverse(route.begin(), route.end());
    hint.route = ground_->plan_of(route);
    return hint;
  }

  bool harms(Span<RelaxedStep> plan, OperatorId op) const {
    const Span<FactId> lost = ground_->deletes[ground_->first_effect(op)];
    return std::any_of(plan.begin(), plan.end(), [&](const RelaxedStep& other) {
      return action_of(other.op) != action_of(op) &&
             share_an_item(lost, ground_->preconditions[other.op]);
    });
  }

  float slack_of(OperatorId op) const {
    double least = std::numeric_limits<double>::infinity();
    for (const GroundUpdate& update : updates_of(op)) {
      if (update.kind != Update::kDecrease || !is_fluent(update.variable)) continue;
      const double scale = scales_[task_.symbol_of(ground_->numbers->fluents[update.variable])];
      least = std::min(least, left_after_plan(update.variable) / scale);
    }
    return squashed(least);
  }

  // Refills do not count.
  double left_after_plan(VariableId variable) const {
    double left = relaxed_->state.values[variable];
    for (const RelaxedStep& step : planner_->steps()) {
      for (const GroundUpdate& update : updates_of(step.op)) {
        if (update.variable != variable || update.kind != Update::kDecrease) continue;
        left -= step.repetitions * ground_->numbers->value(update.amount, relaxed_->state.values);
      }
    }
    return left;
  }

  std::vector<Hint>& hints_of(OperatorId op) {
    const StepRow step = ground_->steps[op];
    return advice_.hints_of(action_in(step), arguments_in(step));
  }

  std::array<ObjectId, 2> objects_of(NodeId node) const {
    FactId fact = ground_->fact_of(node);
    if (fact != kNone && ground_->facts[fact].kind == Fact::kNegatedFluent) {
      fact = ground_->facts[fact].negated();
    }
    if (fact >= ground_->atoms.size()) return {kNone, kNone};
    return purposes_.objects_of(ground_->atoms[fact]);
  }

  ActionId action_of(OperatorId op) const { return action_in(ground_->steps[op]); }
  Span<GroundUpdate> updates_of(OperatorId op) const {
    return ground_->updates[ground_->first_effect(op)];
  }
  bool is_fluent(VariableId variable) const { return variable < ground_->numbers->fluents.size(); }

  const std::shared_ptr<TaskModel> model_;
  const Task& task_;
  const std::vector<double>& scales_;
  const Purposes purposes_;
  Deadline& deadline_;
  std::optional<RelaxedTask> relaxed_;
  const GroundTask* ground_ = nullptr;
  RelaxedPlanner* planner_ = nullptr;
  bool is_dear_ = false;

  std::optional<State> advised_state_;
  Advice advice_;
  std::vector<NodeId> nodes_;  // that get a plan
  std::vector<Link> links_;
  FlatMap<std::uint32_t> link_of_;  // by fact: the link that adds it
  std::vector<Milestone> milestones_;
};

}  // namespace

std::unique_ptr<Adviser> Adviser::for_task(std::shared_ptr<TaskModel> model, const Shape& shape,
                                           const std::vector<double>& scales, Deadline& deadline) {
  return std::make_unique<GroundAdviser>(std::move(model), shape, scales, deadline);
}

}  // namespace sofai
