#include "shop/tabu.h"

#include "shop/dispatching.h"
#include "shop/lists.h"
#include "shop/machine_graph.h"

namespace sofai::shop {
namespace {

// A move may not be undone for this many moves, and up to as many again.
constexpr std::uint32_t kTenure = 5;
constexpr std::size_t kTabuSlots = 1 << 14;
// A search ends after this many moves with no new best. Each later round of elites has more
// patience.
constexpr double kFirstPatience = 4000, kPatienceGrowth = 2;
constexpr std::size_t kElites = 8;
// A round ends after this many searches with no new best.
constexpr std::uint32_t kMostIdleSearches = 40;

struct Elite {
  ActivityList list;
  std::vector<Time> heads;
  Time makespan = kForever;
};

class TabuSearch {
 public:
  TabuSearch(const Shop& shop, Incumbent& incumbent, Random& random, Deadline& deadline)
      : shop_(shop),
        incumbent_(incumbent),
        random_(random),
        deadline_(deadline),
        graph_(shop, deadline),
        tabu_until_(kTabuSlots) {}

  // The best that it meets. Nothing once the incumbent wants no more.
  std::optional<Elite> improve(const ActivityList& start, double patience) {
    graph_.load(start);
    moves_ += 2 * kTenure;
    best_ = {};
    for (std::uint32_t idle = 0; idle < patience; ++idle) {
      if (graph_.makespan() < best_.makespan) {
        keep_as_best();
        idle = 0;
      }
      if (!incumbent_.keep_searching()) return std::nullopt;
      if (!take_best_move()) break;
    }
    return std::move(best_);
  }

 private:
  using Node = MachineGraph::Node;

  struct Move {
    ActivityId activity = kNone;
    std::uint32_t mode = 0;
    ActivityId previous = kNone;  // on the machine afterwards
    // Within a block: the places on the critical path that it leaves and takes.
    std::uint32_t from = 0, to = 0;
  };

  void keep_as_best() {
    best_.list = graph_.list();
    best_.makespan = graph_.makespan();
    best_.heads.resize(shop_.size());
    for (ActivityId id = 0; id < shop_.size(); ++id) best_.heads[id] = graph_[id].head;
    if (best_.makespan >= shortest_ && incumbent_.score().is_feasible()) return;
    shortest_ = best_.makespan;
    ScheduleBuilder builder(shop_, deadline_);
    ActivityList list = best_.list;
    sort_by(list.order, best_.heads, deadline_);
    builder.place_rest(list);
    incumbent_.consider(list, builder.score());
  }

  bool take_best_move() {
    find_critical_path();
    chosen_ = forbidden_ = {};
    estimate_ = kForever;
    forbidden_count_ = 0;
    for (std::uint32_t first = 0, last = 0; first < path_.size(); first = ++last) {
      while (last + 1 < path_.size() && graph_[path_[last]].next == path_[last + 1]) ++last;
      try_block(first, last);
    }
    for (const ActivityId activity : path_) try_other_modes(activity);
    const Move move = chosen_.activity != kNone ? chosen_ : forbidden_;
    if (move.activity == kNone) return false;

    const std::uint64_t until = ++moves_ + kTenure + random_.below(kTenure + 1);
    each_reversed_pair(move, [&](ActivityId was_first, ActivityId was_second) {
      order_slot(was_first, was_second) = until;
    });
    if (move.from == move.to) mode_slot(move.activity, graph_.mode_of(move.activity)) = until;
    graph_.move(move.activity, move.mode, move.previous);
    return true;
  }

  // A random one, if there are several.
  void find_critical_path() {
    ActivityId activity = kNone;
    std::uint32_t count = 0;
    const auto draw = [&](ActivityId candidate, Time end) {
      if (candidate != kNone && graph_[candidate].end() == end &&
          (++count == 1 || random_.below(count) == 0))
        activity = candidate;
    };
    for (const ActivityId sink : graph_.sinks()) draw(sink, graph_.makespan());
    path_.clear();
    while (activity != kNone) {
      const ActivityId later = std::exchange(activity, kNone);
      path_.push_back(later);
      count = 0;
      draw(graph_[later].previous, graph_[later].head);
      for (const ActivityId before : graph_.predecessors(later)) draw(before, graph_[later].head);
    }
    std::reverse(path_.begin(), path_.end());
    deadline_.tick(24 + 5 * path_.size() + graph_.sinks().size());
  }

  // Nothing is gained at the front of a block that starts at 0, or at the back of the last one.
  void try_block(std::uint32_t first, std::uint32_t last) {
    const bool has_front = graph_[path_[first]].head > 0, has_back = last + 1 < path_.size();
    for (std::uint32_t place = first + 1; has_front && place <= last; ++place) {
      try_shift(place, first);
      if (place > first + 1) try_shift(first, place);
    }
    for (std::uint32_t place = first + has_front; has_back && place < last; ++place) {
      try_shift(place, last);
      if (place + 1 < last) try_shift(last, place);
    }
  }

  void try_shift(std::uint32_t from, std::uint32_t to) {
    const ActivityId activity = path_[from], other = path_[to];
    deadline_.tick(5);
    if (from < to ? !graph_.can_follow(activity, other) : !graph_.can_precede(activity, other))
      return;
    const Move move{activity, graph_.mode_of(activity), from < to ? other : graph_[other].previous,
                    from, to};
    const Time estimate = estimate_shift(from, to);
    if (estimate > estimate_) return;
    bool is_tabu = false;
    each_reversed_pair(move, [&](ActivityId was_first, ActivityId was_second) {
      is_tabu |= order_slot(was_second, was_first) > moves_;
    });
    weigh(move, estimate, is_tabu);
  }

  // The longest path through the activities that would change places.
  Time estimate_shift(std::uint32_t from, std::uint32_t to) {
    const std::uint32_t first = std::min(from, to), last = std::max(from, to);
    deadline_.tick(last - first);
    Time end = graph_.end_of(graph_[path_[first]].previous), longest = 0;
    const auto append = [&](std::uint32_t place) {
      const Node& node = graph_[path_[place]];
      end = std::max(end, node.job_head) + node.length;
      longest = std::max(longest, end + node.job_tail);
    };
    if (to < from) append(from);
    for (std::uint32_t place = first + (from < to); place <= last - (to < from); ++place)
      append(place);
    if (from < to) append(from);
    return std::max(longest, end + graph_.tail_of(graph_[path_[last]].next));
  }

  void try_other_modes(ActivityId activity) {
    const std::vector<Mode>& modes = shop_.activities[activity].modes;
    const Node& node = graph_[activity];
    for (std::uint32_t mode = 0; modes.size() > 1 && mode < modes.size(); ++mode) {
      deadline_.tick(6);
      const Operation& operation = modes[mode].operation();
      const Time head = std::max(node.job_head, operation.periods[0].first);
      if (mode == graph_.mode_of(activity) || head + operation.length + node.job_tail > estimate_)
        continue;
      const bool is_tabu = mode_slot(activity, mode) > moves_;
      const auto skip_itself = [&](ActivityId id) { return id == activity ? node.next : id; };
      ActivityId previous = kNone,
                 next = skip_itself(graph_.first_on(graph_.machine_of(activity, mode)));
      while (true) {
        deadline_.tick(3);
        const Time end = std::max(head, graph_.end_of(previous)) + operation.length;
        const Time estimate = end + std::max(node.job_tail, graph_.tail_of(next));
        if (estimate <= estimate_ && (previous == kNone || graph_.can_follow(activity, previous)) &&
            (next == kNone || graph_.can_precede(activity, next))) {
          weigh({activity, mode, previous}, estimate, is_tabu);
        }
        if (next == kNone || graph_[next].tail <= node.job_tail) break;
        previous = std::exchange(next, skip_itself(graph_[next].next));
      }
    }
  }

  // A tabu move counts if it promises a new best. If all are tabu, a random one is taken.
  void weigh(const Move& move, Time estimate, bool is_tabu) {
    deadline_.tick(6);
    if (is_tabu && estimate >= best_.makespan) {
      if (random_.below(++forbidden_count_) == 0) forbidden_ = move;
      return;
    }
    if (estimate < estimate_) tie_count_ = 0;
    estimate_ = estimate;
    if (random_.below(++tie_count_) == 0) chosen_ = move;
  }

  template <class Visit>
  void each_reversed_pair(const Move& move, const Visit& visit) {
    for (std::uint32_t place = move.from + 1; place <= move.to; ++place)
      visit(move.activity, path_[place]);
    for (std::uint32_t place = move.to; place < move.from; ++place)
      visit(path_[place], move.activity);
  }

  // Pairs that share a slot are tabu together, which is rare and does no harm.
  std::uint64_t& order_slot(ActivityId first, std::uint32_t second) {
    return tabu_until_[((std::uint64_t{first} << 24 ^ second) * kGoldenRatio >> 40) % kTabuSlots];
  }
  std::uint64_t& mode_slot(ActivityId activity, std::uint32_t mode) {
    return order_slot(activity, shop_.size() + mode);
  }

  const Shop& shop_;
  Incumbent& incumbent_;
  Random& random_;
  Deadline& deadline_;
  MachineGraph graph_;
  std::vector<std::uint64_t> tabu_until_;
  std::uint64_t moves_ = 0;
  Elite best_;                // of this search
  Time shortest_ = kForever;  // of all searches

  // Of one move.
  std::vector<ActivityId> path_;
  Move chosen_, forbidden_;
  Time estimate_ = kForever;  // of the chosen one
  std::uint32_t tie_count_ = 0, forbidden_count_ = 0;
};

// Each start lies between those in the two schedules, so an order on which they agree stays.
ActivityList between(const Elite& from, const Elite& to, Random& random, Deadline& deadline) {
  const double part = 0.3 + 0.4 * random.fraction();
  ActivityList list = from.list;
  std::vector<double> keys;
  for (ActivityId id = 0; id < list.order.size(); ++id) {
    keys.push_back((1 - part) * from.heads[id] + part * to.heads[id]);
    if (random.fraction() < part) list.choices[id] = to.list.choices[id];
  }
  sort_by(list.order, keys, deadline);
  return list;
}

// It replaces one that is as good, which is likely its twin, or else the worst.
void admit_elite(std::vector<Elite>& elites, Elite elite) {
  Elite* worst = nullptr;
  for (Elite& other : elites) {
    if (other.makespan == elite.makespan) {
      other = std::move(elite);
      return;
    }
    if (!worst || other.makespan > worst->makespan) worst = &other;
  }
  if (elites.size() < kElites) {
    elites.push_back(std::move(elite));
  } else if (elite.makespan < worst->makespan) {
    *worst = std::move(elite);
  }
}

}  // namespace

bool is_job_shop(const Shop& shop) {
  bool has_only_machines = true;
  each_operation(shop, [&](const Operation& operation) {
    const std::vector<Claim>& claims = operation.claims;
    has_only_machines &= claims.empty() || (claims.size() == 1 && claims[0].share == 1);
  });
  return has_only_machines && is_about_makespan(shop);
}

void search_with_tabu(const Shop& shop, Incumbent& incumbent, Random& random, Deadline& deadline) {
  const PriorityRules rules(shop, deadline);
  TabuSearch search(shop, incumbent, random, deadline);
  ActivityList start = incumbent.list();
  for (double patience = kFirstPatience;; patience *= kPatienceGrowth) {
    std::vector<Elite> elites;
    Time best = kForever;
    for (std::uint32_t searches = 1, idle = 0; idle < kMostIdleSearches; ++searches, ++idle) {
      std::optional<Elite> found = search.improve(start, patience);
      if (!found) return;
      if (found->makespan < best) idle = 0;
      best = std::min(best, found->makespan);
      admit_elite(elites, std::move(*found));
      if (searches < kElites || elites.size() < 2 || idle + 1 == kMostIdleSearches) {
        start = rules.dispatch(PriorityRules::random_rule(random), random).first;
        continue;
      }
      const std::uint32_t from = random.below(elites.size());
      const std::uint32_t to = (from + 1 + random.below(elites.size() - 1)) % elites.size();
      start = between(elites[from], elites[to], random, deadline);
    }
  }
}

}  // namespace sofai::shop
