#include "hybrid/forward_search.h"

#include "temporal/durations.h"

namespace sofai::hybrid {
namespace {

// The distance of a state that seems to be a dead end.
constexpr double kFarAway = 1000;
// With more moves than this, those outside the relaxed plan are put off.
constexpr std::size_t kFewMoves = 12;
constexpr double kDelayOfOtherMoves = 1;  // in steps of distance
// In the balanced list: what a move that has been made, and a failing roll-out, count in steps.
constexpr double kWeightOfDepth = 0.3, kWeightOfFailure = 1;
// Values that differ by less than this are taken to be the same.
constexpr double kResolution = 1e-6;

std::uint64_t hash_of_number(double number) {
  return bits_of(std::round(number / kResolution) + 0.0);
}

// Small whole numbers each have a class of their own, and the classes widen with the magnitude.
std::uint64_t class_of_value(double value) {
  return bits_of(std::copysign(std::ceil(4 * std::log2(1 + std::abs(value))), value) + 0.0);
}

}  // namespace

ForwardSearch::ForwardSearch(Simulator& simulator, Guidance& guidance, Symmetry& symmetry,
                             const Snapshot& first, SearchOptions options, Deadline& deadline)
    : task_(simulator.task),
      simulator_(simulator),
      guidance_(guidance),
      symmetry_(symmetry),
      options_(std::move(options)),
      deadline_(deadline),
      random_(options_.seed) {
  for (const Action& action : task_.actions) starts_.push_back(start_of(action, deadline));
  for (const Action& start : starts_)
    joins_.emplace_back(task_, Query::of(start), index_, deadline);
  simulator_.load(first);
  first_cost_ = simulator_.cost_so_far();
  keeps_dead_ends_ = true;
  add_node(kNone, {});
  keeps_dead_ends_ = !options_.trusts_dead_ends || nodes_.empty() || nodes_[0].distance == kFarAway;
}

ForwardSearch::Status ForwardSearch::step() {
  for (std::size_t tries = 0; tries < kLists && solution_ == kNone; ++tries) {
    std::priority_queue<Entry>& list = lists_[turn_++ % kLists];
    while (!list.empty()) {
      deadline_.tick(16);
      const Entry entry = list.top();
      list.pop();
      if (nodes_[entry.node].progress != entry.progress) continue;
      const std::int64_t start = deadline_.ticks();
      expand(entry.node);
      credit_for_varying_ += (deadline_.ticks() - start) / 2;
      if (task_.is_hybrid && credit_for_varying_ > 0) vary_a_wait();
      return solution_ == kNone ? Status::kSearching : Status::kSolved;
    }
  }
  return solution_ == kNone ? Status::kExhausted : Status::kSolved;
}

Script ForwardSearch::solution() const {
  Script script;
  for (std::uint32_t id = solution_; id != kNone; id = nodes_[id].parent) {
    const Node& node = nodes_[id];
    if (node.move.step == kNone && node.parent != kNone) continue;
    if (!script.empty()) {
      script.back().wait = without_rounding_error(script.back().wait - node.snapshot.time);
    }
    if (node.parent != kNone) script.push_back({node.move, node.snapshot.time});
  }
  std::reverse(script.begin(), script.end());
  return script;
}

void ForwardSearch::release() {
  for (; !nodes_.empty(); nodes_.pop_back()) deadline_.tick(32);
}

void ForwardSearch::expand(std::uint32_t id) {
  Node& node = nodes_[id];
  const bool is_new = node.progress == Node::kNew;
  list_moves(node.snapshot);
  std::vector<Move> allowed;
  for (const Move& move : moves_) {
    if (simulator_.allows(move)) allowed.push_back(move);
  }
  node.progress = Node::kExpanded;
  if (allowed.size() > kFewMoves) {
    guidance_.estimate(node.snapshot, roll_out(node.snapshot, false).ahead);
    const auto is_for_other_turn = [&](const Move& move) {
      const ActionId action = simulator_.action_of(move.step);
      return is_new !=
             (move.is_end || guidance_.prefers(action, simulator_.arguments_of(move.step)));
    };
    allowed.erase(std::remove_if(allowed.begin(), allowed.end(), is_for_other_turn), allowed.end());
    if (is_new) {
      node.progress = Node::kPreferredMovesMade;
      enqueue(id, kDelayOfOtherMoves, /*is_novel=*/false);
    }
  }
  if (options_.seed != 0) random_.shuffle(allowed.data(), allowed.data() + allowed.size());
  for (const Move& move : allowed) try_durations(id, move);
  if (is_new) try_waits(id);
}

// It leaves the simulator in the state.
void ForwardSearch::list_moves(const Snapshot& snapshot) {
  simulator_.load(snapshot);
  symmetry_.enter(snapshot);
  moves_.clear();
  const auto add = [&](ActionId action, Span<ObjectId> arguments) {
    if (!symmetry_.is_first_of_its_kind(action, arguments)) return;
    moves_.push_back({simulator_.id_of(action, arguments)});
  };
  index_.load(snapshot.state.facts);
  const auto may_hold = [&](const Condition& part) { return simulator_.may_hold(part, binding_); };
  for (const ActionId action : task_.action_ids()) {
    joins_[action].run(index_, binding_, deadline_, may_hold, [&] {
      add(action, {binding_.data(), starts_[action].parameters.size()});
      return false;
    });
  }
  for (std::size_t place = 0; place < snapshot.steps.size(); ++place) {
    if (snapshot.is_open(place)) moves_.push_back({snapshot.steps[place].number, /*is_end=*/true});
  }
}

void ForwardSearch::try_durations(std::uint32_t id, const Move& move) {
  if (move.is_end || !simulator_.needs_duration_at_start(simulator_.action_of(move.step))) {
    return try_move(id, move);
  }
  simulator_.load(nodes_[id].snapshot);
  const DurationRange range = simulator_.duration_range(move.step);
  if (range.is_fixed()) return try_move(id, move);
  const double longest = std::min(range.longest, range.shortest + 16 * options_.quantum);
  const double between = range.shortest + options_.share_of_wait * (longest - range.shortest);
  for (const double duration : {range.shortest, up_to_grid(between), longest, range.longest}) {
    if (duration < Deadline::kNever) try_move(id, {move.step, /*is_end=*/false, duration});
  }
}

// A step whose end would come with another's is also tried a moment later, as the two may
// interfere.
void ForwardSearch::try_move(std::uint32_t id, const Move& move) {
  const Snapshot& snapshot = nodes_[id].snapshot;
  simulator_.load(snapshot);
  if (!simulator_.make(move)) return;
  const double start = simulator_.now();
  add_node(id, move);
  if (!simulator_.has_met_interference() || solution_ != kNone) return;
  simulator_.load(snapshot);
  if (simulator_.wait_until(up_to_grid(start + 2 * kSeparation)) && simulator_.make(move)) {
    add_node(id, move);
  }
}

void ForwardSearch::try_waits(std::uint32_t id) {
  const Snapshot& snapshot = nodes_[id].snapshot;
  const double now = snapshot.time;
  simulator_.load(snapshot);
  const Stop stop = simulator_.wait_for_change(moves_, /*watches_goal=*/true);
  std::vector<double> times;
  if (stop.kind <= Stop::kFailure) times = {stop.time_after(now), stop.time_at()};
  const bool has_open_step = !moves_.empty() && moves_.back().is_end;
  const bool is_moving = stop.kind != Stop::kAtRest && task_.is_hybrid;
  const bool is_free = !options_.waits_only_for_changes || times.empty();
  if (is_free && (is_moving || has_open_step || task_.step_count)) {
    if (now + options_.quantum < stop.time) times.push_back(up_to_grid(now + options_.quantum));
    if (stop.kind <= Stop::kFailure) {
      times.push_back(up_to_grid(now + options_.share_of_wait * (stop.time - now)));
      times.push_back(stop.time_before());
    } else {
      times.push_back(up_to_grid(now + std::max(4 * options_.quantum, now - task_.time)));
    }
  }
  for (auto time = times.begin(); time != times.end(); ++time) {
    if (*time <= now || std::find(times.begin(), time, *time) != time) continue;
    simulator_.load(snapshot);
    const bool waits_for_change = time == times.begin() && stop.kind <= Stop::kFailure;
    if (simulator_.wait_until(*time)) add_node(id, {}, waits_for_change);
  }
}

void ForwardSearch::vary_a_wait() {
  constexpr int kRegionsCompared = 3, kOctaves = 10;
  constexpr std::size_t kLongestWay = 32;
  const std::int64_t start = deadline_.ticks();
  std::uint32_t target = regions_[random_.below(regions_.size())].best_node;
  for (int compared = 1; compared < kRegionsCompared; ++compared) {
    const std::uint32_t other = regions_[random_.below(regions_.size())].best_node;
    if (nodes_[other].gap < nodes_[target].gap) target = other;
  }
  std::vector<std::uint32_t> way, waits;  // from the last node back, and the places of its waits
  for (std::uint32_t id = target; id != 0 && way.size() < kLongestWay; id = nodes_[id].parent) {
    if (nodes_[id].move.step == kNone) waits.push_back(way.size());
    way.push_back(id);
  }
  if (waits.empty()) return;

  std::size_t place = waits[random_.below(waits.size())];
  const Node& wait = nodes_[way[place]];
  const Snapshot& before = nodes_[wait.parent].snapshot;
  const double scale = std::max(wait.snapshot.time - before.time, options_.quantum);
  const double change =
      scale * std::exp2(-kOctaves * random_.fraction()) * (random_.below(2) ? 1 : -1);
  const double time = up_to_grid(wait.snapshot.time + change);
  simulator_.load(before);
  std::uint32_t id = kNone;
  if (time > before.time && simulator_.wait_until(time)) id = add_node(wait.parent, {});
  while (id != kNone && place > 0) id = repeat_move_to(nodes_[way[--place]], id);
  credit_for_varying_ -= deadline_.ticks() - start;
}

// Does from one node what led to another, and gives the new node, if there is one.
std::uint32_t ForwardSearch::repeat_move_to(const Node& node, std::uint32_t from) {
  const Snapshot& snapshot = nodes_[from].snapshot;
  if (node.move.step != kNone) {
    simulator_.load(snapshot);
    return simulator_.make(node.move) ? add_node(from, node.move) : kNone;
  }
  double time = up_to_grid(snapshot.time + node.snapshot.time - nodes_[node.parent].snapshot.time);
  if (node.waits_for_change) {
    list_moves(snapshot);
    const Stop stop = simulator_.wait_for_change(moves_, /*watches_goal=*/true);
    if (stop.kind > Stop::kFailure) return kNone;
    time = stop.time_after(snapshot.time);
  }
  simulator_.load(snapshot);
  return simulator_.wait_until(time) ? add_node(from, {}, node.waits_for_change) : kNone;
}

// The simulator is in the new state. It gives kNone if that is not kept.
std::uint32_t ForwardSearch::add_node(std::uint32_t parent, const Move& move,
                                      bool waits_for_change) {
  if (solution_ != kNone) return kNone;
  Snapshot snapshot = simulator_.save();
  if (breaks_a_wanted_constraint(snapshot)) return kNone;
  const double cost = simulator_.cost_so_far();
  if (is_duplicate(snapshot, cost)) return kNone;

  const bool may_end_here = move.step != kNone || parent == kNone;
  const Rollout rollout = roll_out(snapshot, may_end_here);
  const bool is_solution =
      rollout.cost_of_plan && is_cheaper(*rollout.cost_of_plan, options_.bound);
  // Where the cost starts below the bound, it is taken to rise as the plan goes on.
  const bool has_bound =
      is_cheaper(first_cost_, options_.bound) && options_.bound < Deadline::kNever;
  if (has_bound && !is_solution && !is_cheaper(cost, options_.bound)) return kNone;
  const std::optional<Estimate> found = guidance_.estimate(snapshot, rollout.ahead);
  if (!found && !is_solution && !keeps_dead_ends_) return kNone;

  const Estimate estimate = found.value_or(Estimate{kFarAway, kFarAway, 0});
  const std::uint32_t id = nodes_.size();
  const std::uint32_t depth = parent == kNone ? 0 : nodes_[parent].depth + 1;
  Node& node = nodes_.emplace_back(Node{std::move(snapshot), parent, depth, move});
  node.waits_for_change = waits_for_change;
  node.distance = estimate.distance;
  node.gap = estimate.gap + std::log1p(rollout.shortfall);
  node.visits = visit(estimate.region, id);
  node.shortfall = rollout.shortfall;
  node.cost = rollout.cost_so_far;
  if (has_bound) {
    node.distance +=
        options_.weight_of_cost * (node.cost - first_cost_) / (options_.bound - first_cost_);
  }
  if (is_solution) solution_ = id;
  enqueue(id, 0, is_novel(node.snapshot, estimate.distance));
  return id;
}

// It gives the number of earlier visits.
std::uint32_t ForwardSearch::visit(std::uint64_t hash, std::uint32_t id) {
  if (!region_numbers_.find(hash >> 1)) {
    region_numbers_[hash >> 1] = regions_.size();
    regions_.push_back({0, id});
  }
  Region& region = regions_[region_numbers_[hash >> 1]];
  if (nodes_[id].gap < nodes_[region.best_node].gap) region.best_node = id;
  return region.visits++;
}

void ForwardSearch::enqueue(std::uint32_t id, double delay, bool is_novel) {
  const Node& node = nodes_[id];
  const double distance = node.distance + delay, rarity = std::log2(1 + node.visits);
  const double steps = node.snapshot.steps.size(), depth = node.depth;
  const double fails = node.shortfall > 0;
  const double balanced =
      distance + kWeightOfDepth * depth + kWeightOfFailure * std::log1p(node.shortfall);
  // In the order of List.
  const Entry::Key keys[] = {{distance, node.shortfall, steps, depth},
                             {fails, distance, node.cost, depth},
                             {double(!is_novel), distance + fails, node.shortfall, depth},
                             {balanced, node.cost, steps, depth},
                             {node.visits + delay, distance, node.shortfall, depth},
                             {node.gap + delay + rarity / 2, distance, steps, depth}};
  deadline_.tick(64);
  for (std::size_t list = 0; list < kLists; ++list)
    lists_[list].push({keys[list], id, node.progress});
}

// The simulator may be left in any state.
ForwardSearch::Rollout ForwardSearch::roll_out(const Snapshot& snapshot, bool may_end_here) {
  simulator_.load(snapshot);
  const bool has_finished = simulator_.finish();
  Rollout rollout{snapshot.steps.empty() ? snapshot : simulator_.save(), 0,
                  simulator_.cost_so_far()};
  if (has_finished) {
    if (may_end_here) rollout.cost_of_plan = simulator_.conclude();
    return rollout;
  }
  rollout.shortfall = kTimeGrid;
  for (const double end : rollout.ahead.clock.earliest_ends) {
    rollout.shortfall += std::max(0.0, end - rollout.ahead.time);
  }
  return rollout;
}

bool ForwardSearch::is_duplicate(const Snapshot& snapshot, double cost) {
  const Clock& clock = snapshot.clock;
  deadline_.tick(16 + snapshot.state.facts.size() + 4 * snapshot.state.values.size());
  std::uint64_t hash = scramble(clock.next_literal, clock.makespan == snapshot.time);
  for (const Atom fact : snapshot.state.facts) hash = mix(hash, fact + 1);
  for (const auto& [fluent, value] : snapshot.state.values) {
    if (task_.symbols[task_.symbol_of(fluent)].is_tally) continue;
    hash = mix(mix(hash, fluent), hash_of_number(value));
  }
  for (std::size_t place = 0; place < snapshot.steps.size(); ++place) {
    const double left = clock.earliest_ends[place] - snapshot.time;
    hash += scramble(snapshot.steps[place].number, hash_of_number(left));
  }
  if (clock.next_literal < task_.timed_literals.size() || task_.step_count) {
    hash = mix(hash, hash_of_number(snapshot.time));
  }
  const double* known = least_costs_.find(hash >> 1);
  const bool may_be_cheaper =
      known && options_.bound < Deadline::kNever && is_cheaper(cost, *known);
  if (known && (!may_be_cheaper || !is_cheaper(first_cost_, options_.bound))) return true;
  least_costs_[hash >> 1] = cost;
  return false;
}

bool ForwardSearch::breaks_a_wanted_constraint(const Snapshot& snapshot) const {
  deadline_.tick(task_.constraints.size());
  for (std::size_t index = 0; index < task_.constraints.size(); ++index) {
    const std::optional<Pattern>& broken = task_.constraints[index].broken;
    if (!broken || !options_.is_wanted[index]) continue;
    if (!atoms_of(task_.symbols[broken->symbol], snapshot.state.facts).empty()) return true;
  }
  return false;
}

// Whether it has a fact, a step or a class of a value that no state at its distance has had.
bool ForwardSearch::is_novel(const Snapshot& snapshot, double distance) {
  const std::uint64_t level = scramble(std::lround(distance), 0);
  bool is_novel = false;
  const auto note = [&](std::uint64_t feature) {
    deadline_.tick(4);
    is_novel |= !std::exchange(seen_features_[mix(level, feature) >> 1], true);
  };
  for (const Atom fact : snapshot.state.facts) note(fact);
  for (const auto& [fluent, value] : snapshot.state.values)
    note(scramble(fluent, class_of_value(value)));
  for (const OngoingStep& step : snapshot.steps) note(scramble(step.number, 1));
  return is_novel;
}

}  // namespace sofai::hybrid
