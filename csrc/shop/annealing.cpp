#include "shop/annealing.h"

#include "shop/list_moves.h"
#include "shop/lists.h"

namespace sofai::shop {
namespace {

// Temperatures, in typical costs.
constexpr double kHottest = 0.3, kCoolest = 0.02;
// Once coolings no longer grow, they start at about this many times that, to reach other valleys.
constexpr double kReheating = 3;
// Each cooling starts from the best list, and has more work than the last.
constexpr double kFirstCooling = 2e6, kCoolingGrowth = 2, kLongestCoolingPerPair = 2e4;
// What it counts, in typical costs, if all activities end a typical length later. So the search
// sees progress where the cost does not change yet.
constexpr double kDelayWeight = 0.5;
// This share of the moves is dropped as soon as the latest activities start, on average, this many
// typical lengths later than they did.
constexpr double kScreenedShare = 0.95, kMostDelay = 0.3, kDelayFading = 0.06;
// The price of a violation, in typical costs, and its factors after a sweep that ends in one or
// not.
constexpr double kLeastPenalty = 0.5, kMostPenalty = 1e4, kPenaltyRise = 1.1, kPenaltyFall = 0.9;

class Annealing {
 public:
  Annealing(const Shop& shop, Incumbent& incumbent, Random& random, Deadline& deadline)
      : shop_(shop),
        incumbent_(incumbent),
        random_(random),
        deadline_(deadline),
        moves_(shop, random, deadline),
        empty_(shop, deadline),
        beginning_(empty_),
        schedule_(empty_),
        trial_(empty_) {}

  void run() {
    const double longest = kFirstCooling + kLongestCoolingPerPair * shop_.size() * shop_.size();
    for (double work = kFirstCooling;; work = std::min(longest, work * kCoolingGrowth)) {
      first_temperature_ =
          kHottest * std::pow(work < longest ? 1 : kReheating, 2 * random_.fraction() - 0.5);
      list_ = incumbent_.list();
      schedule_ = empty_;
      schedule_.place_rest(list_);
      for (const double began = deadline_.ticks(); deadline_.ticks() < began + work;) {
        if (!sweep(began, work)) return;
      }
    }
  }

 private:
  // Tries a move at each position in turn, so that most moves share the beginning of the schedule.
  bool sweep(double began, double work) {
    sort_by_starts();
    beginning_ = empty_;
    for (std::size_t position = 0; position < shop_.size(); ++position) {
      if (!incumbent_.keep_searching()) return false;
      const double progress = (deadline_.ticks() - began) / work;
      if (progress >= 1) break;
      try_move(position, first_temperature_ * std::pow(kCoolest / first_temperature_, progress));
      const ActivityId activity = list_.order[position];
      beginning_.place(activity, list_.choices[activity]);
    }
    const double factor = schedule_.score().is_feasible() ? kPenaltyFall : kPenaltyRise;
    penalty_ = std::clamp(penalty_ * factor, kLeastPenalty, kMostPenalty);
    return true;
  }

  void try_move(std::size_t position, double temperature) {
    deadline_.tick(shop_.size() / 4);
    changed_ = list_;
    const std::optional<std::size_t> first = moves_.change(changed_, position, schedule_);
    if (!first) return;
    const bool keeps_beginning = *first == position;
    if (!adopt_if_below(-temperature * std::log1p(-random_.fraction()),
                        keeps_beginning ? beginning_ : empty_, *first))
      return;
    if (keeps_beginning) return;
    beginning_ = empty_;
    for (std::size_t place = 0; place < position; ++place) {
      beginning_.place(list_.order[place], list_.choices[list_.order[place]]);
    }
  }

  // Neighbours in the list should be neighbours in time.
  void sort_by_starts() {
    std::vector<double> starts;
    for (ActivityId id = 0; id < shop_.size(); ++id) {
      // One that is not done may be taken on later, anywhere.
      const bool has_start = is_done(shop_, id, schedule_.mode_of(id));
      starts.push_back(schedule_.start_of(has_start ? id : random_.below(shop_.size())));
    }
    changed_ = list_;
    sort_by_raised(shop_, changed_.order, starts, deadline_);
    adopt_if_below(kCoolest, empty_, 0);
  }

  // Builds the changed list from a position on, and adopts it unless it is more than this worse.
  bool adopt_if_below(double allowance, const ScheduleBuilder& beginning, std::size_t first) {
    deadline_.tick(64 + shop_.size() / 2 + 8 * shop_.resource_count);
    trial_ = beginning;
    const bool is_screened =
        first > 0 && !saves_by_waiting(list_.order[first]) && random_.fraction() < kScreenedShare;
    if (!(is_screened ? place_unless_delayed(first) : trial_.place_rest(changed_, first)))
      return false;
    incumbent_.consider(changed_, trial_.score());
    if (energy(trial_) > energy(schedule_) + allowance) return false;
    // A mode that the builder has chosen stays, or else each move would change modes all along.
    for (ActivityId id = 0; id < shop_.size(); ++id) changed_.choices[id].mode = trial_.mode_of(id);
    std::swap(list_, changed_);
    std::swap(schedule_, trial_);
    return true;
  }

  // Whether the move has given the activity another period, or a cheaper mode.
  bool saves_by_waiting(ActivityId id) const {
    const Choice &before = list_.choices[id], &after = changed_.choices[id];
    const std::vector<Mode>& modes = shop_.activities[id].modes;
    if (before.not_before != after.not_before) return true;
    return std::max(before.mode, after.mode) < modes.size() &&
           least_cost(modes[after.mode].operation()) < least_cost(modes[before.mode].operation());
  }

  // Most moves delay all that follows them, which shows long before the end of the list.
  bool place_unless_delayed(std::size_t first) {
    double delay = 0;  // a moving average
    for (std::size_t position = first; position < shop_.size(); ++position) {
      const ActivityId id = changed_.order[position];
      if (!trial_.place(id, changed_.choices[id])) return false;
      const double own = (trial_.start_of(id) - schedule_.start_of(id)) / shop_.typical_length;
      delay += kDelayFading * (std::clamp(own, -1.0, 1.0) - delay);
      if (delay > kMostDelay) return false;
    }
    return true;
  }

  double energy(const ScheduleBuilder& schedule) const {
    const Score score = schedule.score();
    const double mean_end = schedule.total_time() / shop_.size();
    return score.cost / shop_.typical_cost + penalty_ * score.violation +
           kDelayWeight * mean_end / shop_.typical_length;
  }

  const Shop& shop_;
  Incumbent& incumbent_;
  Random& random_;
  Deadline& deadline_;
  ListMoves moves_;
  ActivityList list_, changed_;
  const ScheduleBuilder empty_;
  ScheduleBuilder beginning_;  // of `list_`, up to the position of the sweep
  ScheduleBuilder schedule_;   // of `list_`
  ScheduleBuilder trial_;      // of `changed_`
  double first_temperature_ = kHottest, penalty_ = 2;
};

}  // namespace

void anneal(const Shop& shop, Incumbent& incumbent, Random& random, Deadline& deadline) {
  Annealing(shop, incumbent, random, deadline).run();
}

}  // namespace sofai::shop
