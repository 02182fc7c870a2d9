#include "repair/bridge.h"

#include <cmath>
#include <tuple>

#include "support/bits.h"

namespace sofai {
namespace {

// A few milliseconds of work. A gap that needs more is better left to a real planner.
constexpr std::size_t kMostGenerated = 6000;
constexpr std::size_t kMostKnownBridges = 16;  // each is tried at every gap
// The count of unmet needs at a point that is not to be reached. No search lowers it to 0.
constexpr std::int16_t kClosed = 1 << 14;
constexpr Atom kNoFact = Atom{1} << 63;

template <class Visit>
void each_point(Gap::Points points, Visit visit) {
  each_bit(&points, 1, visit);
}

Gap::Points points_below(std::size_t count) {
  return count >= Gap::kMostPoints ? ~Gap::Points{0} : (Gap::Points{1} << count) - 1;
}

template <class Counts>
std::int16_t least(const Counts& counts) {
  std::int16_t result = kClosed;
  for (const std::int16_t count : counts) result = std::min(result, count);
  return result;
}

bool is_comparison(const Condition& condition) { return condition.kind == Condition::kCompare; }

}  // namespace

BridgeSearch::BridgeSearch(const Task& task, const Footprints& footprints, Deadline& deadline)
    : task_(task),
      footprints_(footprints),
      deadline_(deadline),
      successors_(task, deadline),
      probe_(task, deadline) {}

std::optional<Bridge> BridgeSearch::run(const State& start, const Gap& gap, Scope scope) {
  start_at(start, gap, scope);
  if (std::optional<Bridge> bridge = bridge_to(0)) return bridge;
  for (const Plan& known : known_) {
    if (std::optional<Bridge> bridge = try_known(known)) return bridge;
  }
  std::optional<Bridge> bridge = search();
  if (bridge && known_.size() < kMostKnownBridges) known_.push_back(bridge->steps);
  return bridge;
}

void BridgeSearch::start_at(const State& start, const Gap& gap, Scope scope) {
  gap_ = &gap;
  scope_ = scope;
  probe_.load(start);
  open_points_ = points_below(1 + (scope == kNarrow ? gap.related : gap.order.size()));
  if (is_broken_for_good()) open_points_ &= ~points_below(gap.broken + 1);
  const std::vector<Condition>& conditions = bind_broken();
  has_margin_ = std::any_of(conditions.begin(), conditions.end(), is_comparison);

  Node root{start, kNone, 0, 0, {}};
  each_point(~open_points_, [&](std::size_t point) { root.unmet[point] = kClosed; });
  deadline_.tick(gap.needs.size() + 8 * gap.order.size());
  for (std::uint32_t atom = 0; atom < gap.needs.size(); ++atom) {
    const Gap::Points unmet = gap.needs[atom][!probe_.has(footprints_.atoms()[atom])];
    each_point(unmet & open_points_, [&](std::size_t point) { ++root.unmet[point]; });
  }
  root.fewest_unmet = least(root.unmet);
  nodes_.clear();
  nodes_.push_back(std::move(root));
  steps_.truncate(0);
}

// Whether the broken step, or the goal, needs something that no action changes.
bool BridgeSearch::is_broken_for_good() {
  for (const Condition& condition : bind_broken()) {
    const bool is_static =
        condition.kind == Condition::kAtom && condition.atom.source == Source::kStatic;
    if (is_static && !probe_.holds(condition, probe_binding_)) return true;
  }
  return false;
}

std::optional<Bridge> BridgeSearch::try_known(const Plan& known) {
  NodeNumber id = 0;
  for (std::size_t step = 0; step < known.size(); ++step) {
    expanded_ = nodes_[id].state;
    successors_.enter(expanded_);
    const Action& action = known.bind(task_, step, binding_);
    if (!successors_.world().holds(action.precondition, binding_)) break;
    if (!prepare_child(id, action)) break;
    advance(task_, expanded_, change_, child_.state);
    id = add_child(known.action(step), known.arguments(step));
    if (std::optional<Bridge> bridge = bridge_to(id)) return bridge;
  }
  return std::nullopt;
}

// The heap's top is the least entry.
bool BridgeSearch::Entry::operator<(const Entry& other) const {
  return std::tie(other.distance, other.cost, other.id) < std::tie(distance, cost, id);
}

std::optional<Bridge> BridgeSearch::search() {
  records_.clear();
  queue_ = {};
  generated_ = 0;
  if (open_points_ != 0) expand(0);
  while (!queue_.empty() && generated_ < kMostGenerated) {
    const NodeNumber id = queue_.top().id;
    queue_.pop();
    if (std::optional<Bridge> bridge = bridge_to(id)) return bridge;
    expand(id);
  }
  return std::nullopt;
}

void BridgeSearch::expand(NodeNumber id) {
  expanded_ = nodes_[id].state;
  successors_.enter(expanded_);
  successors_.each_applicable(nullptr, [&](ActionId action, Span<ObjectId> arguments) {
    if (++generated_ > kMostGenerated) return;
    std::copy(arguments.begin(), arguments.end(), binding_.begin());
    if (!prepare_child(id, task_.actions[action]) || !is_child_novel(expanded_)) return;
    // A state on the plan waits its turn among those one need away, so that a dear shortcut is
    // not taken just because it was seen first.
    const std::int16_t distance = std::max<std::int16_t>(child_.fewest_unmet, 1);
    queue_.push({distance, child_.cost, add_child(action, arguments)});
  });
}

// Fills in `child_` but for its state, from the action with `binding_`. False if it is ruled out.
bool BridgeSearch::prepare_child(NodeNumber parent, const Action& action) {
  deadline_.tick(32);
  World& world = successors_.world();
  if (!world.predict(action, binding_, change_)) return false;
  child_.parent = parent;
  child_.cost = nodes_[parent].cost + successors_.costs.of(successors_.world(), change_);
  child_.unmet = nodes_[parent].unmet;
  std::vector<Atom>& adds = change_.adds;
  std::vector<Atom>& deletes = change_.deletes;
  for (std::vector<Atom>* atoms : {&adds, &deletes}) {
    if (atoms->size() < 2) continue;
    std::sort(atoms->begin(), atoms->end());
    atoms->erase(std::unique(atoms->begin(), atoms->end()), atoms->end());
  }
  for (const Atom atom : deletes) {
    const bool is_lost = world.has(atom) && !std::binary_search(adds.begin(), adds.end(), atom);
    if (is_lost && !count_change(atom, false)) return false;
  }
  gained_.clear();
  for (const Atom atom : adds) {
    if (world.has(atom)) continue;
    if (!count_change(atom, true)) return false;
    gained_.push_back(atom);
  }
  child_.fewest_unmet = least(child_.unmet);
  return true;
}

// False if a narrow search may not give the atom this truth.
bool BridgeSearch::count_change(Atom atom, bool truth) {
  const std::uint32_t* place = footprints_.find(atom);
  if (!place) return true;
  const Gap::Points met = gap_->needs[*place][truth] & open_points_;
  const Gap::Points undone = gap_->needs[*place][!truth] & open_points_;
  if (scope_ == kNarrow && undone == open_points_) return false;
  each_point(met, [&](std::size_t point) { --child_.unmet[point]; });
  each_point(undone, [&](std::size_t point) { ++child_.unmet[point]; });
  return true;
}

// A child is novel if it gains a fact more cheaply than before, or with a better margin. If it is,
// its state is filled in.
bool BridgeSearch::is_child_novel(const State& parent) {
  if (has_margin_) advance(task_, parent, change_, child_.state);
  const double child_margin = has_margin_ ? margin(child_.state) : 0;
  if (gained_.empty()) {  // then what it deletes must tell it apart
    for (const Atom lost : change_.deletes) gained_.push_back(kNoFact | lost);
    if (gained_.empty()) gained_.push_back(kNoFact);
  }
  bool is_novel = false;
  for (const Atom atom : gained_) {
    Record& record = records_[scramble(atom, child_.fewest_unmet) >> 1];
    is_novel |= child_.cost < record.cost || child_margin > record.margin;
    record.cost = std::min(record.cost, child_.cost);
    record.margin = std::max(record.margin, child_margin);
  }
  if (is_novel && !has_margin_) advance(task_, parent, change_, child_.state);
  return is_novel;
}

BridgeSearch::NodeNumber BridgeSearch::add_child(ActionId action, Span<ObjectId> arguments) {
  deadline_.tick(16 + child_.state.facts.size() / 4);
  nodes_.push_back(child_);
  steps_.add(action, arguments.begin(), arguments.size());
  return nodes_.size() - 1;
}

// By how much the comparisons of the broken step hold in `state`. Below 0, they fall short.
double BridgeSearch::margin(const State& state) {
  probe_.load(state);
  double sum = 0;
  for (const Condition& condition : bind_broken()) {
    if (!is_comparison(condition)) continue;
    const double excess = probe_.value(condition.sides[0], probe_binding_) -
                          probe_.value(condition.sides[1], probe_binding_);
    double room = -std::abs(excess);
    if (condition.relation < Condition::kEqual) room = -excess;
    if (condition.relation > Condition::kEqual) room = excess;
    if (!std::isnan(room)) sum += condition.negated ? -room : room;
  }
  return sum;
}

// The way to this node, if the plan can be rejoined from it. The earliest point loses least of it.
std::optional<Bridge> BridgeSearch::bridge_to(NodeNumber id) {
  const Node& node = nodes_[id];
  if (node.fewest_unmet != 0) return std::nullopt;
  for (std::size_t point = 0; point < Gap::kMostPoints; ++point) {
    if (node.unmet[point] != 0 || !gets_past_break(node.state, point)) continue;
    std::vector<NodeNumber> backwards;
    for (NodeNumber at = id; at != 0; at = nodes_[at].parent) backwards.push_back(at);
    Bridge bridge{{}, point};
    for (auto at = backwards.rbegin(); at != backwards.rend(); ++at) {
      bridge.steps.add(steps_, *at - 1);
    }
    return bridge;
  }
  return std::nullopt;
}

bool BridgeSearch::gets_past_break(const State& state, std::size_t point) {
  if (point > gap_->broken) return true;
  probe_.load(state);
  for (; point <= gap_->broken; ++point) {
    if (point == gap_->order.size()) return probe_.holds(task_.goals, probe_binding_);
    const Action& action = footprints_.steps().bind(task_, gap_->order[point], probe_binding_);
    if (!probe_.take(action, probe_binding_, probe_change_)) return false;
  }
  return true;
}

// The conditions that fail, with their variables in `probe_binding_`.
const std::vector<Condition>& BridgeSearch::bind_broken() {
  if (gap_->broken == gap_->order.size()) return task_.goals;
  return footprints_.steps().bind(task_, gap_->order[gap_->broken], probe_binding_).precondition;
}

}  // namespace sofai
