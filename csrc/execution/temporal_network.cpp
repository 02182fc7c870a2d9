#include "execution/temporal_network.h"

namespace sofai {
namespace {

// Times that differ by less are equal, also on a clock that counts the seconds since 1970.
constexpr double kSameTime = 1e-6;

}  // namespace

// Goes through the events once. The accesses to an item fall into runs of one kind, which may
// happen in any order, and each run follows the one before.
class TemporalNetwork::Linker {
 public:
  Linker(TemporalNetwork& network, const Task& task, Span<Footprint> steps, Span<Event> order)
      : network_(network),
        task_(task),
        steps_(steps),
        items_(network.footprints_.items()),
        last_watched_(steps.size(), kNone) {
    for (const Event& event : order) {
      if (event.kind == Event::kLiteral) continue;
      for (const Access& access : steps[event.index].accesses) {
        items_[access.item].is_written |= access.kind >= Access::kAdd;
      }
    }
    for (const auto& [access, time] : network.footprints_.prior_accesses) note_prior(access, time);
    for (std::uint32_t step = network.lengths_.size(); step < steps.size(); ++step) {
      each_hold(step, [&](const Access& hold) { watch(step, hold); });
    }
  }

  // What is needed over all is given up before the effects of a moment, and is needed after them.
  void add(Span<Event> moment) {
    for (const Event& event : moment) {
      if (event.kind == Event::kEnd) release_holds(event.index);
    }
    for (const Event& event : moment) add_accesses(event);
    for (const Event& event : moment) {
      if (event.kind == Event::kStart) take_holds(event.index);
    }
  }

 private:
  using List = std::uint32_t;  // its first node, or kNone. Lists share their tails.

  struct Node {
    Point point;
    List next;
  };

  struct Runs {
    Access::Kind kind = Access::kKinds;  // of the current run
    bool is_written = false;
    List current = kNone, previous = kNone, last_writes = kNone;
    // The ends of steps that held the item. The current run waits for the first list, and the next
    // add or delete for the others.
    List awaited = kNone, before_add = kNone, before_delete = kNone;
    List watchers = kNone;  // steps that hold it in a condition which it may change without harm
    double prior_use[Access::kKinds] = {};  // when prior uses leave it free for each kind
  };

  void note_prior(const Access& access, double time) {
    double* free_from = items_[access.item].prior_use;
    for (const Access::Kind other : {Access::kRead, Access::kAdd, Access::kDelete}) {
      if (other != access.kind) free_from[other] = std::max(free_from[other], time + kSeparation);
    }
  }

  void add_accesses(const Event& event) {
    if (event.kind == Event::kLiteral) {
      const Effect& effect = task_.timed_literals[event.index].effect;
      const Point point = network_.first_literal_ + event.index;
      const Item item = network_.footprints_.literal_items[event.index];
      if (effect.adds.empty()) add_access(point, item, Access::kDelete);
      if (effect.deletes.empty()) add_access(point, item, Access::kAdd);
      return;
    }
    const bool is_at_end = event.kind == Event::kEnd;
    const Point point = is_at_end ? end_of(event.index) : start_of(event.index);
    const bool is_planned = network_.is_of_plan(point);
    if (is_planned && is_at_end) link_start_to_end(event.index);
    network_.deadline_.tick(8 + 8 * steps_[event.index].accesses.size());
    for (const Access& access : steps_[event.index].accesses) {
      if (access.kind == Access::kHold || access.is_at_end != is_at_end) continue;
      if (!add_window_need(point, access)) add_access(point, access.item, access.kind);
    }
    if (!is_planned || (!is_at_end && has_own_end(event.index))) return;
    if (!is_at_end) link_start_to_end(event.index);
    network_.links_.push_back(
        {end_of(event.index), start_of(event.index), -network_.lengths_[event.index].longest});
  }

  bool has_own_end(std::uint32_t step) const { return steps_[step].is_durative; }

  void link_start_to_end(std::uint32_t step) {
    network_.links_.push_back({start_of(step), end_of(step), network_.lengths_[step].shortest});
  }

  bool add_window_need(Point point, const Access& access) {
    const bool follows_clock =
        access.item < network_.footprints_.turns.size() && !items_[access.item].is_written;
    if (!follows_clock || access.need == Reads::Read::kAny) return false;
    if (network_.is_of_plan(point)) {
      network_.window_needs_.push_back(
          {point, access.item, access.need == Reads::Read::kTrue, access.kind == Access::kHold});
      raise_floor(point, items_[access.item].prior_use[access.kind]);
    }
    return true;
  }

  void add_access(Point point, Item item, Access::Kind kind) {
    Runs& runs = items_[item];
    if (kind != runs.kind) {
      runs.kind = kind;
      runs.previous = std::exchange(runs.current, kNone);
      runs.awaited = kNone;
    }
    raise_floor(point, runs.prior_use[kind]);
    link_all(runs.previous, point, kSeparation);
    push(point, runs.current);
    if (kind == Access::kRead) return;
    runs.last_writes = runs.current;
    List& holders = kind == Access::kAdd ? runs.before_add : runs.before_delete;
    for (; holders != kNone; holders = nodes_[holders].next)
      push(nodes_[holders].point, runs.awaited);
    link_all(runs.awaited, point, 0);
    show_to_watchers(point, runs.watchers);
  }

  // The changes that a step sees while it runs keep their order, and stay inside it.
  void show_to_watchers(Point change, List& watchers) {
    List still_open = kNone;
    for (; watchers != kNone; watchers = nodes_[watchers].next) {
      const std::uint32_t step = nodes_[watchers].point;
      if (last_watched_[step] == kNone) continue;
      link(std::exchange(last_watched_[step], change), change, 0);
      push(step, still_open);
    }
    watchers = still_open;
  }

  template <class Visit>
  void each_hold(std::uint32_t step, const Visit& visit) {
    if (step < network_.lengths_.size() && network_.lengths_[step].longest == 0) return;
    for (const Access& access : steps_[step].accesses) {
      if (access.kind == Access::kHold) visit(access);
    }
  }

  void watch(std::uint32_t step, const Access& hold) {
    if (hold.need != Reads::Read::kAny) return;
    last_watched_[step] = start_of(step);
    push(step, items_[hold.item].watchers);
  }

  void take_holds(std::uint32_t step) {
    each_hold(step, [&](const Access& hold) {
      if (add_window_need(start_of(step), hold)) return;
      link_all(items_[hold.item].last_writes, start_of(step), 0);
      watch(step, hold);
    });
  }

  void release_holds(std::uint32_t step) {
    each_hold(step, [&](const Access& hold) {
      Runs& runs = items_[hold.item];
      if (!runs.is_written && hold.need != Reads::Read::kAny) return;
      if (hold.need != Reads::Read::kTrue) push(end_of(step), runs.before_add);
      if (hold.need != Reads::Read::kFalse) push(end_of(step), runs.before_delete);
    });
    const Point last = std::exchange(last_watched_[step], kNone);
    if (last != kNone) link(last, end_of(step), 0);
  }

  void raise_floor(Point point, double time) {
    if (network_.is_of_plan(point))
      network_.floors_[point] = std::max(network_.floors_[point], time);
  }

  void push(Point point, List& list) {
    nodes_.push_back({point, list});
    list = nodes_.size() - 1;
  }

  void link_all(List list, Point later, double gap) {
    for (; list != kNone; list = nodes_[list].next) link(nodes_[list].point, later, gap);
  }

  void link(Point earlier, Point later, double gap) {
    network_.deadline_.tick(2);
    const bool is_about_literal = network_.is_literal(earlier) || network_.is_literal(later);
    if (is_about_literal && !network_.is_of_plan(earlier) && !network_.is_of_plan(later)) return;
    if (step_of(earlier) == step_of(later)) return;
    const Link link =
        task_.is_temporal ? Link{earlier, later, gap} : Link{end_of(step_of(earlier)), later, 0};
    std::vector<Link>& links = network_.links_;
    if (!links.empty() && links.back().earlier == link.earlier && links.back().later == later) {
      links.back().gap = std::max(links.back().gap, link.gap);
    } else {
      links.push_back(link);
    }
  }

  TemporalNetwork& network_;
  const Task& task_;
  const Span<Footprint> steps_;
  std::vector<Runs> items_;
  std::vector<Node> nodes_;
  std::vector<Point> last_watched_;  // by step, while it watches
};

TemporalNetwork::TemporalNetwork(const Task& task, const TimedFootprints& footprints,
                                 Span<Footprint> steps, Span<Event> order, Span<Length> lengths,
                                 Deadline& deadline)
    : footprints_(footprints),
      deadline_(deadline),
      lengths_(lengths.begin(), lengths.end()),
      first_literal_(start_of(steps.size())),
      floors_(start_of(lengths.size()), task.time) {
  assert(steps.size() == lengths.size() + task.running.size());
  for (const RunningStep& step : task.running)
    floors_.insert(floors_.end(), {step.start, step.end()});
  for (const TimedLiteral& literal : task.timed_literals) floors_.push_back(literal.time);
  Linker linker(*this, task, steps, order);
  const Tolerance tolerance = kDefaultTolerance;
  for (std::size_t first = 0, next = 0; first < order.size(); first = next) {
    while (next < order.size() && tolerance.is_simultaneous(order[first].time, order[next].time)) {
      ++next;
    }
    linker.add({&order[first], next - first});
  }
  if (task.needs_compiling() && task.is_temporal) keep_times_that_matter(steps, order);
}

// No order can stand for what depends on the time itself. Such a step starts no earlier than it was
// planned to, and has no slack. So do steps that meet on a fluent while one of them changes it.
void TemporalNetwork::keep_times_that_matter(Span<Footprint> steps, Span<Event> order) {
  std::vector<bool> is_tied(steps.size());
  std::multimap<Item, std::uint32_t> flowing;  // with the step that changes it
  for (const Event& event : order) {
    if (event.kind == Event::kLiteral) continue;
    const Footprint& step = steps[event.index];
    deadline_.tick(4 * step.accesses.size());
    if (step.is_tied_to_time) is_tied[event.index] = true;
    for (const Access& access : step.accesses) {
      const auto [first, last] = flowing.equal_range(access.item);
      for (auto flow = first; flow != last;) {
        if (flow->second != event.index) is_tied[event.index] = is_tied[flow->second] = true;
        flow = flow->second == event.index ? flowing.erase(flow) : std::next(flow);
      }
    }
    if (event.kind == Event::kEnd) continue;
    for (const Item item : step.flows) flowing.emplace(item, event.index);
  }
  for (const Event& event : order) {
    if (event.kind == Event::kLiteral || event.index >= lengths_.size()) continue;
    const Point point = event.kind == Event::kEnd ? end_of(event.index) : start_of(event.index);
    if (is_tied[event.index] && event.kind == Event::kStart) {
      floors_[point] = std::max(floors_[point], event.time);
      ceilings_.emplace_back(point, event.time);
    }
    for (const auto& [due, moment] : steps[event.index].due) {
      const bool is_its_moment = (moment == Moment::kEnd) == (event.kind == Event::kEnd);
      if (is_its_moment && event.time <= due + kSameTime) ceilings_.emplace_back(point, due);
    }
  }
}

// Bellman-Ford. Each sweep settles at least one more step.
TemporalNetwork::Solution TemporalNetwork::earliest(Span<double> floors) const {
  Solution solution{floors_, {}};
  std::vector<double>& times = solution.times;
  for (std::uint32_t step = 0; step < floors.size(); ++step) {
    times[start_of(step)] = std::max(times[start_of(step)], floors[step]);
  }
  const std::size_t most_sweeps = 2 + 2 * lengths_.size() + window_needs_.size();
  for (std::size_t sweep = 0; sweep < most_sweeps && !solution.is_settled; ++sweep) {
    deadline_.tick(links_.size() + 4 * window_needs_.size());
    solution.is_settled = true;
    solution.late_steps.clear();
    const auto delay = [&](Point point, double time) {
      if (time <= times[point] + kSameTime) return;
      times[point] = time;
      solution.is_settled = false;
    };
    for (const WindowNeed& need : window_needs_) {
      if (const std::optional<Window> window = first_window(need, times[need.point])) {
        delay(need.point, window->first);
      } else {
        solution.late_steps.push_back(step_of(need.point));
      }
    }
    for (const auto [earlier, later, gap] : links_) {
      if (is_of_plan(later)) {
        delay(later, times[earlier] + gap);
      } else if (is_of_plan(earlier) && times[earlier] + gap > times[later] + kSameTime) {
        solution.late_steps.push_back(step_of(earlier));
      }
    }
  }
  return solution;
}

std::vector<double> TemporalNetwork::latest(const std::vector<double>& times,
                                            double horizon) const {
  std::vector<double> latest = floors_;
  std::fill_n(latest.begin(), start_of(lengths_.size()), horizon);
  for (const WindowNeed& need : window_needs_) {
    const std::optional<Window> window = first_window(need, times[need.point]);
    const bool is_inside = window && window->first <= times[need.point] + kSeparation;
    latest[need.point] = std::min(latest[need.point], is_inside ? window->last : times[need.point]);
  }
  for (const auto& [point, ceiling] : ceilings_) {
    latest[point] = std::min(latest[point], std::max(ceiling, times[point]));
  }
  // The given times are a solution, or so nearly one that no point needs to be earlier than there.
  for (bool is_settled = false; !std::exchange(is_settled, true);) {
    deadline_.tick(links_.size());
    for (auto link = links_.rbegin(); link != links_.rend(); ++link) {
      const double time = std::max(latest[link->later] - link->gap, times[link->earlier]);
      if (!is_of_plan(link->earlier) || time >= latest[link->earlier] - kSameTime) continue;
      latest[link->earlier] = time;
      is_settled = false;
    }
  }
  return latest;
}

// The first that still has room from that time on.
std::optional<TemporalNetwork::Window> TemporalNetwork::first_window(const WindowNeed& need,
                                                                     double from) const {
  const double margin = need.is_over_all ? 0 : kSeparation;
  const double length = need.is_over_all ? lengths_[step_of(need.point)].shortest : 0;
  bool is_open = footprints_.is_true_at_first[need.item] == need.truth;
  double first = -Deadline::kNever;
  for (const Turn& turn : footprints_.turns[need.item]) {
    const bool opens = turn.is_true == need.truth;
    if (is_open && opens && need.is_over_all) continue;
    const double last = turn.time - margin - length;
    if (is_open && std::max(from, first) <= last + kSameTime) return Window{first, last};
    is_open = opens;
    first = turn.time + margin;
  }
  return is_open ? std::optional(Window{first, Deadline::kNever}) : std::nullopt;
}

}  // namespace sofai
