#include "shop/evolution.h"

#include <numeric>

#include "shop/bounds.h"
#include "shop/lists.h"

namespace sofai::shop {
namespace {

constexpr double kFirstPopulation = 16, kPopulationGrowth = 2, kLargestPopulation = 400;
// A population has converged after this many children for each member, with no new best.
constexpr std::size_t kPatience = 60;
constexpr std::uint32_t kMostMutations = 3;

class Evolution {
 public:
  Evolution(const Shop& shop, Incumbent& incumbent, Random& random, Deadline& deadline)
      : shop_(shop),
        incumbent_(incumbent),
        random_(random),
        deadline_(deadline),
        tails_(tails_of(shop)),
        profiles_(shop.resource_count),
        ends_(shop.size()),
        keys_(shop.size()) {}

  void run() {
    for (double size = kFirstPopulation;;
         size = std::min(kLargestPopulation, size * kPopulationGrowth)) {
      population_.clear();
      Time best = kForever;
      for (std::size_t idle = 0; idle < kPatience * size; ++idle) {
        if (!incumbent_.keep_searching()) return;
        Member member =
            justified(population_.size() < size && idle < 2 * size ? random_order() : child());
        if (member.makespan < best) {
          best = member.makespan;
          idle = 0;
          report(member);
        }
        admit(std::move(member), size);
      }
    }
  }

 private:
  struct Member {
    std::vector<ActivityId> order;
    Time makespan;
    std::uint64_t fingerprint;  // of the schedule
  };

  // Long tails first, by and large.
  std::vector<ActivityId> random_order() {
    std::vector<ActivityId> order(shop_.size());
    std::iota(order.begin(), order.end(), 0);
    const double noise = random_.fraction() * *std::max_element(tails_.begin(), tails_.end());
    std::vector<double> keys;
    for (const Time tail : tails_) keys.push_back(noise * random_.fraction() - tail);
    sort_by_raised(shop_, order, keys, deadline_);
    return order;
  }

  // A stretch of the mother's list is put in the father's order.
  std::vector<ActivityId> child() {
    const std::vector<ActivityId>& mother = population_[random_.below(population_.size())].order;
    const std::vector<ActivityId>& father = population_[random_.below(population_.size())].order;
    std::uint32_t first = random_.below(shop_.size() + 1), end = random_.below(shop_.size() + 1);
    if (first > end) std::swap(first, end);
    std::vector<ActivityId> order;
    std::vector<bool> is_taken(shop_.size());
    const auto take = [&](const std::vector<ActivityId>& parent, std::size_t count) {
      for (auto id = parent.begin(); order.size() < count; ++id) {
        if (!is_taken[*id]) order.push_back(*id);
        is_taken[*id] = true;
      }
    };
    deadline_.tick(4 * shop_.size());
    order.reserve(shop_.size());
    take(mother, first);
    take(father, end);
    take(mother, shop_.size());
    for (std::uint32_t count = random_.below(kMostMutations + 1); count > 0; --count) mutate(order);
    return order;
  }

  // Moves an activity to a random place between its last predecessor and its first successor.
  void mutate(std::vector<ActivityId>& order) {
    const auto chosen = order.begin() + random_.below(order.size());
    const auto precedes = [&](ActivityId first, ActivityId second) {
      const std::vector<ActivityId>& successors = shop_.activities[first].successors;
      return std::find(successors.begin(), successors.end(), second) != successors.end();
    };
    auto first = chosen, end = chosen + 1;
    while (first != order.begin() && !precedes(first[-1], *chosen)) --first;
    while (end != order.end() && !precedes(*chosen, *end)) ++end;
    deadline_.tick(2 * (end - first));
    const auto place = first + random_.below(end - first);
    if (place < chosen) {
      std::rotate(place, chosen, chosen + 1);
    } else {
      std::rotate(chosen, chosen + 1, place + 1);
    }
  }

  Member justified(std::vector<ActivityId> order) {
    schedule(order, /*is_mirrored=*/false);
    turn_round(order);
    schedule(order, /*is_mirrored=*/true);
    turn_round(order);
    const Time makespan = schedule(order, /*is_mirrored=*/false);
    std::uint64_t fingerprint = 0;
    for (ActivityId id = 0; id < shop_.size(); ++id) {
      fingerprint = mix(fingerprint, ends_[id]);
      keys_[id] = ends_[id] - shop_.activities[id].shortest;
    }
    sort_by(order, keys_, deadline_);
    return {std::move(order), makespan, fingerprint};
  }

  // The last to end comes first.
  void turn_round(std::vector<ActivityId>& order) {
    sort_by(order, ends_, deadline_);
    std::reverse(order.begin(), order.end());
  }

  // The serial scheme. In the mirror, time runs backwards. It sets `ends_` and returns the
  // makespan.
  Time schedule(const std::vector<ActivityId>& order, bool is_mirrored) {
    for (Profile& profile : profiles_) profile.clear();
    Time makespan = 0;
    for (const ActivityId id : order) {
      const Activity& activity = shop_.activities[id];
      const Operation& operation = activity.modes[0].operation();
      std::int64_t ticks = 6;
      Time start = 0;
      if (is_mirrored) {
        for (const ActivityId successor : activity.successors)
          start = std::max(start, ends_[successor]);
      } else {
        for (const Precedence& before : activity.predecessors)
          start = std::max(start, ends_[before.activity]);
      }
      start = earliest_fit(profiles_, operation, start, ticks);
      hold_claims(profiles_, operation, start, ticks);
      ends_[id] = start + operation.length;
      makespan = std::max(makespan, ends_[id]);
      deadline_.tick(ticks);
    }
    return makespan;
  }

  // In a full population it replaces the worst, unless it is worse or there already.
  void admit(Member member, double size) {
    deadline_.tick(population_.size());
    Member* worst = nullptr;
    for (Member& other : population_) {
      if (other.fingerprint == member.fingerprint) return;
      if (!worst || other.makespan > worst->makespan) worst = &other;
    }
    if (population_.size() < size) {
      population_.push_back(std::move(member));
    } else if (member.makespan <= worst->makespan) {
      *worst = std::move(member);
      // So that, of those that are equally bad, the oldest goes next.
      std::rotate(worst, worst + 1, population_.data() + population_.size());
    }
  }

  void report(const Member& member) {
    const ActivityList list{member.order, std::vector<Choice>(shop_.size())};
    ScheduleBuilder builder(shop_, deadline_);
    builder.place_rest(list);
    incumbent_.consider(list, builder.score());
  }

  const Shop& shop_;
  Incumbent& incumbent_;
  Random& random_;
  Deadline& deadline_;
  const std::vector<Time> tails_;
  std::vector<Member> population_;
  std::vector<Profile> profiles_;
  std::vector<Time> ends_, keys_;  // by activity
};

}  // namespace

bool is_project(const Shop& shop) {
  const auto is_plain = [](const Activity& activity) {
    return activity.modes.size() == 1 && activity.modes[0].operation().periods[0].first == 0;
  };
  return is_about_makespan(shop) &&
         std::all_of(shop.activities.begin(), shop.activities.end(), is_plain);
}

void evolve(const Shop& shop, Incumbent& incumbent, Random& random, Deadline& deadline) {
  Evolution(shop, incumbent, random, deadline).run();
}

}  // namespace sofai::shop
