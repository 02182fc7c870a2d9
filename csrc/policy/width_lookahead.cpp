#include "policy/width_lookahead.h"

#include <deque>

#include "pddl/analysis.h"
#include "sim/successors.h"

namespace sofai {
namespace {

// One lookahead ends at any of these, which take some tens of milliseconds.
constexpr std::size_t kMostTransitions = 40'000, kMostStoredFacts = 4'000'000;
// The model is shown the jumps that meet a goal first, and then the shortest.
constexpr std::size_t kMostJumps = 128;

class WidthLookahead : public Adviser {
 public:
  WidthLookahead(const Task& task, const Shape& shape, Deadline& deadline)
      : task_(task),
        deadline_(deadline),
        successors_(task, deadline),
        purposes_(task, shape),
        types_(task.object_names.size()) {
    for (const auto [object, type] : task.object_declarations) types_[object] += scramble(1, type);
    for (const Condition& goal : task.goals) {
      if (is_basic_literal(goal) && !goal.negated) is_goal_[goal.atom.base] = true;
    }
  }

  bool prepare(AdviceDemand) override { return true; }
  bool is_dead_end(const State&) override { return false; }

  const Advice& advise(const State& state) override {
    if (advised_state_ == state) return advice_;
    advised_state_.reset();
    advice_.clear();
    search_from(state);
    hint_at(chosen_jumps());
    advised_state_ = state;
    return advice_;
  }

 private:
  // Node 0 is the state itself, and step i leads to node i + 1.
  struct Node {
    std::uint32_t parent, first;  // `first` is the node after the path's first step
    std::uint32_t depth;
    double distance;
    Atom new_fact;
    int gain = 0, least_gain = 0;  // in goals met: here, and anywhere on the path
  };

  void search_from(const State& root) {
    nodes_.assign(1, Node{kNone, kNone, 0, 0, 0});
    steps_.truncate(0);
    seen_.clear();
    transitions_ = stored_facts_ = 0;
    waiting_.assign(1, root);
    int goals_at_root = 0;
    for (std::uint32_t number = 0; number < nodes_.size(); ++number) {
      successors_.enter(waiting_.front());
      const int goals = successors_.satisfied_goals();
      if (number == 0) goals_at_root = goals;
      Node& node = nodes_[number];
      node.gain = goals - goals_at_root;
      node.least_gain = std::min(node.least_gain, node.gain);
      if (node.gain <= 0 && !is_over_budget()) expand(number, root);
      waiting_.pop_front();
    }
  }

  bool is_over_budget() const {
    return transitions_ > kMostTransitions || stored_facts_ > kMostStoredFacts;
  }

  void expand(std::uint32_t number, const State& root) {
    const Node parent = nodes_[number];
    const Plan& actions = successors_.applicable();
    for (std::size_t index = 0; index < actions.size() && !is_over_budget(); ++index) {
      deadline_.tick(8);
      ++transitions_;
      successors_.world().predict(actions.bind(task_, index, binding_), binding_, change_);
      const std::optional<Atom> new_fact = first_new_fact(root);
      if (!new_fact) continue;
      const double cost = successors_.apply(actions, index, waiting_.emplace_back());
      stored_facts_ += waiting_.back().facts.size() + waiting_.back().values.size();
      const std::uint32_t first = number == 0 ? nodes_.size() : parent.first;
      nodes_.push_back({number, first, parent.depth + 1, parent.distance + 1 + cost, *new_fact, 0,
                        parent.least_gain});
      steps_.add(actions, index);
    }
  }

  // Marks all that `change_` adds as seen. Of the new facts, a goal goes first, and then the one
  // with the most arguments.
  std::optional<Atom> first_new_fact(const State& root) {
    const auto rank_of = [&](Atom fact) {
      const std::size_t arity = task_.symbols[task_.symbol_of(fact)].positions.size();
      return std::pair(is_goal_.find(fact) != nullptr, arity);
    };
    std::optional<Atom> best;
    for (const Atom fact : change_.adds) {
      if (std::binary_search(root.facts.begin(), root.facts.end(), fact)) continue;
      if (see(fact) && (!best || rank_of(fact) > rank_of(*best))) best = fact;
    }
    return best;
  }

  // True if the fact is new.
  bool see(Atom fact) {
    const SymbolId id = task_.symbol_of(fact);
    const Symbol& symbol = task_.symbols[id];
    const std::size_t arity = symbol.positions.size();
    if (arity < 2 || is_goal_.find(fact)) return see_form(scramble(0, fact));
    std::uint64_t types = scramble(1, id);
    for (std::size_t place = 0; place < arity; ++place)
      types = scramble(types, types_[symbol.argument(fact, place)]);
    bool is_new = false;
    for (std::size_t place = 0; place < arity; ++place)
      is_new |= see_form(scramble(scramble(types, place), symbol.argument(fact, place)));
    return is_new;
  }

  bool see_form(std::uint64_t hash) { return !std::exchange(seen_[key_of(hash)], true); }

  ActionId action_to(std::uint32_t number) const { return steps_.action(number - 1); }

  std::vector<std::uint32_t> chosen_jumps() const {
    std::vector<std::uint32_t> jumps;
    for (std::uint32_t number = 1; number < nodes_.size(); ++number) {
      const Node& node = nodes_[number];
      if (node.depth < 2) continue;
      if (node.gain > 0 || action_to(number) != action_to(node.parent)) jumps.push_back(number);
    }
    std::stable_partition(jumps.begin(), jumps.end(),
                          [&](std::uint32_t number) { return nodes_[number].gain > 0; });
    jumps.resize(std::min(jumps.size(), kMostJumps));
    return jumps;
  }

  // A step that begins a jump also stands for itself, so that the model can take it alone.
  void hint_at(const std::vector<std::uint32_t>& jumps) {
    double nearest_goal = 0;
    if (!jumps.empty() && nodes_[jumps[0]].gain > 0) {
      nearest_goal = nodes_[jumps[0]].distance;
      advice_.steps_to_nearest_goal = nodes_[jumps[0]].depth;
    }
    for (const std::uint32_t number : jumps) {
      const std::uint32_t first = nodes_[number].first;
      std::vector<Hint>& hints = advice_.hints_of(action_to(first), steps_.arguments(first - 1));
      if (hints.empty()) hints.push_back(hint_for(first, nearest_goal));
      hints.push_back(hint_for(number, nearest_goal));
    }
    advice_.compare_hints(jumps.size());
  }

  Hint hint_for(std::uint32_t number, double nearest_goal) const {
    const Node& node = nodes_[number];
    deadline_.tick(16 + 4 * node.depth);
    Hint hint{purposes_.objects_of(node.new_fact), action_to(number), node.distance, {}, {}};
    const float nearness = node.gain > 0 ? std::min(nearest_goal / node.distance, 1.0) : 0;
    hint.traits[Hint::kIsHint] = node.depth > 1;
    hint.traits[Hint::kGoalNearness] = nearness;
    hint.traits[Hint::kIsNearestGoal] = nearness == 1;
    hint.traits[Hint::kMilestoneSoon] = 1.0f / node.depth;
    hint.traits[Hint::kIsMilestoneReady] = node.gain > 0;
    hint.traits[Hint::kMilestoneHarmsPlan] = node.gain < 0;
    hint.traits[Hint::kHarmsPlan] = node.least_gain < 0;
    std::vector<std::uint32_t> path;
    for (; number != node.first; number = nodes_[number].parent) path.push_back(number);
    for (auto next = path.rbegin(); next != path.rend(); ++next) hint.route.add(steps_, *next - 1);
    return hint;
  }

  const Task& task_;
  Deadline& deadline_;
  Successors successors_;
  const Purposes purposes_;
  std::vector<std::uint64_t> types_;  // by object: a hash of its types
  FlatMap<char> is_goal_;             // by atom

  std::vector<Node> nodes_;
  Plan steps_;
  std::deque<State> waiting_;  // of the nodes that have not been looked at
  FlatMap<char> seen_;         // by the hash of a fact's form
  std::size_t transitions_ = 0, stored_facts_ = 0;
  Change change_;
  Binding binding_{};

  std::optional<State> advised_state_;
  Advice advice_;
};

}  // namespace

std::unique_ptr<Adviser> width_lookahead(const Task& task, const Shape& shape, Deadline& deadline) {
  return std::make_unique<WidthLookahead>(task, shape, deadline);
}

}  // namespace sofai
