#include "dispatch/repair.h"

#include "dispatch/changes.h"
#include "dispatch/earlier_plan.h"
#include "dispatch/interleaving.h"
#include "dispatch/mending.h"

namespace sofai::dispatch {
namespace {

// The most promising places for an order are carried out in full: this many, and up to the larger
// number while it is still missed.
constexpr std::size_t kPlacesTried = 8, kMostPlacesTried = 40;
// While goals are missed, random changes follow: this many for each errand.
constexpr std::size_t kChangesPerErrand = 10;
// Makespans that differ only by the gaps between this many steps count as equal.
constexpr double kGapsOfNoAccount = 25;

class Repairer {
 public:
  Repairer(const TimedModel& model, const TimedPlan& old, Deadline& deadline)
      : deadline_(deadline),
        random_(1),
        table_(model.task, model.structure, deadline),
        roster_(table_, random_, deadline),
        orders_(roster_.orders),
        interleaving_(roster_, deadline),
        old_moves_(moves_in(table_, old, deadline)),
        unused_(table_.size()) {}

  void run(double due_by) {
    const Errands old = errands_of(old_moves_, roster_);
    for (const Move& move : old_moves_) ++unused_[move.step];
    current_.errands = old;
    current_.missed.resize(orders_.size() + 1);
    try_out(old);
    for (const GoalNumber goal : orders_to_insert(old)) {
      insert(goal);
      ++inserted_;
    }
    try_out(without_waits(current_.errands));
    if (!has_attempt_) return;
    current_.errands = without_waits(current_.errands);
    change_until_all_are_met();
    if (best_plan_) relieve_until(due_by);
  }

  std::optional<RepairedPlan> result() {
    if (!best_plan_) return std::nullopt;
    return RepairedPlan{std::move(*best_plan_), inserted_};
  }

 private:
  struct Outcome {
    Errands errands;
    std::vector<GoalNumber> missed;
    double cost = Deadline::kNever;
    std::size_t new_steps = 0;
  };

  // Where the first key step of an order could go.
  struct Place {
    bool operator<(const Place& other) const { return rank < other.rank; }

    double rank;
    std::size_t index;  // in the list
    TimedStepId key;
  };

  // The new ones, and those that have lost their errands. The most urgent come first.
  std::vector<GoalNumber> orders_to_insert(const Errands& old) {
    std::vector<bool> is_kept(orders_.size()), has_changed(orders_.size());
    for (const Errand& errand : old) is_kept[errand.goal] = true;
    for (const Errand& errand : current_.errands) {
      has_changed[errand.goal] =
          has_changed[errand.goal] || (errand.key != kNone && unused_[errand.key] == 0);
    }
    if (has_attempt_) {
      for (const GoalNumber goal : current_.missed) has_changed[goal] = true;
    }
    std::vector<GoalNumber> goals;
    for (GoalNumber goal = 0; goal < orders_.size(); ++goal) {
      if (!orders_.is_order(goal) || orders_.is_optional(goal)) continue;
      if (!is_kept[goal] || has_changed[goal]) goals.push_back(goal);
    }
    std::stable_sort(goals.begin(), goals.end(), [&](GoalNumber a, GoalNumber b) {
      return orders_.deadline_of(a) < orders_.deadline_of(b);
    });
    return goals;
  }

  void insert(GoalNumber goal) {
    Errands others = current_.errands;
    const auto is_for_it = [&](const Errand& errand) { return errand.goal == goal; };
    others.erase(std::remove_if(others.begin(), others.end(), is_for_it), others.end());
    const std::vector<Place> places = places_for(goal, others);
    std::vector<Place> tried;  // the best comes first
    for (const Place& place : places) {
      if (tried.size() == kMostPlacesTried) break;
      if (tried.size() >= kPlacesTried && current_.missed.empty()) break;
      const bool is_best = try_out(with_order(others, goal, place, place.index));
      tried.insert(is_best ? tried.begin() : tried.end(), place);
    }
    tried.resize(std::min(tried.size(), kPlacesTried));
    for (const Place& place : tried) {
      const auto is_its_own = [&](const Errand& e) { return have_one_robot(e.key, place.key); };
      if (std::none_of(others.begin() + place.index, others.end(), is_its_own)) continue;
      const std::vector<std::size_t> rests = later_places_for_the_rest(goal, place, others);
      if (rests.empty()) break;  // robots seem to take one order at a time
      for (const std::size_t rest : rests) try_out(with_order(others, goal, place, rest));
    }
  }

  // The order begins at `place`, and goes on before the errand with the index `rest`.
  static Errands with_order(Errands list, GoalNumber goal, const Place& place, std::size_t rest) {
    list.insert(list.begin() + rest, Errand{goal, kNone, place.key});
    list.insert(list.begin() + place.index, Errand{goal, place.key});
    return list;
  }

  // After each further errand that its robot can do with this order on board.
  std::vector<std::size_t> later_places_for_the_rest(GoalNumber goal, const Place& place,
                                                     const Errands& list) {
    std::vector<std::size_t> places;
    roster_.truncate(0);
    for (std::size_t index = 0; index < place.index; ++index) roster_.add(list[index]);
    if (!roster_.add(Errand{goal, place.key}) || roster_.is_met(goal)) return places;
    for (std::size_t index = place.index; index < list.size(); ++index) {
      if (!roster_.add(list[index]) || places.size() == kPlacesTried) break;
      if (have_one_robot(list[index].key, place.key)) places.push_back(index + 1);
    }
    return places;
  }

  // At the beginning, and after each errand of the robot or the machine that would take it on. The
  // rank is a guess at when that robot would then be done.
  std::vector<Place> places_for(GoalNumber goal, const Errands& list) {
    std::vector<Place> places;
    std::vector<TimedStepId> keys;
    const auto add_places = [&](std::size_t first, TimedStepId after) {
      orders_.list_next_keys(goal, roster_.sketch, keys);
      const auto is_of_another = [&](TimedStepId key) { return !have_one_robot(key, after); };
      if (after != kNone)
        keys.erase(std::remove_if(keys.begin(), keys.end(), is_of_another), keys.end());
      if (keys.empty()) return;
      roster_.outlook.explore_for(keys);
      for (const TimedStepId key : keys) {
        const Outlook::Estimate estimate = roster_.outlook.of_step(key);
        if (estimate.is_reached()) places.push_back(place_from(first, key, estimate, goal, list));
      }
    };
    roster_.truncate(0);
    roster_.outlook.taste = {/*effort_weight=*/1};
    note_whether_keys_interact(goal, list);
    add_places(0, kNone);
    for (std::size_t index = 0; index < list.size(); ++index) {
      if (roster_.add(list[index]) && list[index].key != kNone)
        add_places(index + 1, list[index].key);
    }
    std::stable_sort(places.begin(), places.end());
    return places;
  }

  void note_whether_keys_interact(GoalNumber goal, const Errands& list) {
    std::vector<TimedStepId> keys;
    orders_.list_next_keys(goal, roster_.sketch, keys);
    do_keys_interact_ = std::any_of(keys.begin(), keys.end(), [&](TimedStepId key) {
      const auto interacts = [&](const Errand& other) { return roster_.interact(key, other.key); };
      return std::any_of(list.begin(), list.end(), interacts);
    });
  }

  // The loads of a truck with no limit touch nothing in common. Then only their objects tell.
  bool have_one_robot(TimedStepId one, TimedStepId other) const {
    if (do_keys_interact_ || one == kNone || other == kNone) return roster_.interact(one, other);
    const Span<ObjectId> mine = table_.arguments_of(one), theirs = table_.arguments_of(other);
    return std::find_first_of(mine.begin(), mine.end(), theirs.begin(), theirs.end()) != mine.end();
  }

  // It passes the errands of others that end sooner, so that the list stays in the order of time.
  Place place_from(std::size_t first, TimedStepId key, Outlook::Estimate estimate, GoalNumber goal,
                   const Errands& list) const {
    double begins = 0, ends = 0;  // the robot's work around this place
    std::size_t index = list.size();
    for (std::size_t other = 0; other < list.size(); ++other) {
      const double end = list[other].timing.end();
      const bool is_its_own = have_one_robot(list[other].key, key);
      if (is_its_own) (other < first ? begins : ends) = end;
      if (is_its_own && other >= first) index = std::min(index, other);
    }
    const double done = std::max(begins + estimate.effort, first == 0 ? estimate.time : 0);
    const auto ends_later = [&](const Errand& errand) { return errand.timing.end() > done; };
    index = std::find_if(list.begin() + first, list.begin() + index, ends_later) - list.begin();
    double rank = std::max(ends + estimate.effort, done) + estimate.effort;
    // The rest of the order is taken to last about as long as its first errand.
    rank += kLateness * std::max(done + estimate.effort - orders_.deadline_of(goal), 0.0);
    return {rank, index, key};
  }
  static constexpr double kLateness = 10;

  void relieve_until(double due_by) {
    const auto ends_sooner = [](const Errand& a, const Errand& b) {
      return a.timing.end() < b.timing.end();
    };
    for (double end = Deadline::kNever; !current_.errands.empty(); ++inserted_) {
      const Errand last =
          *std::max_element(current_.errands.begin(), current_.errands.end(), ends_sooner);
      const double earlier_end = std::exchange(end, last.timing.end());
      if (end >= earlier_end || end <= due_by || !orders_.is_order(last.goal)) return;
      insert(last.goal);
    }
  }

  void change_until_all_are_met() {
    Changes changes(roster_, random_);
    std::size_t left = kChangesPerErrand * (1 + current_.errands.size());
    for (; left > 0 && !current_.missed.empty(); --left) {
      roster_.outlook.taste = {/*effort_weight=*/1, 1, /*noise=*/1, random_.below(kNone)};
      try_out(changes.of(current_.errands, current_.missed), /*takes_sidesteps=*/true);
    }
  }

  // Whether it is better, and so becomes the current one. A sidestep only misses no more goals.
  bool try_out(Errands list, bool takes_sidesteps = false) {
    std::optional<std::vector<GoalNumber>> missed =
        mend(roster_, std::move(list), current_.missed.size(), random_, deadline_);
    if (!missed) return false;
    Outcome outcome{roster_.errands(), std::move(*missed)};
    if (!interleaving_.run(outcome.errands)) return false;
    outcome.cost = interleaving_.execution.cost();
    outcome.new_steps = count_new_steps();
    if (!is_better(outcome, takes_sidesteps)) return false;
    has_attempt_ = true;
    current_ = std::move(outcome);
    if (current_.missed.empty()) best_plan_ = interleaving_.execution.plan();
    return true;
  }

  bool is_better(const Outcome& outcome, bool takes_sidesteps) const {
    if (outcome.missed.size() != current_.missed.size()) {
      return outcome.missed.size() < current_.missed.size();
    }
    if (takes_sidesteps && outcome.missed != current_.missed) return true;
    const double margin = kGapsOfNoAccount * kSeparation * table_.makespan_weight;
    if (is_cheaper(outcome.cost + margin, current_.cost)) return true;
    return !is_cheaper(current_.cost + margin, outcome.cost) &&
           outcome.new_steps < current_.new_steps;
  }

  std::size_t count_new_steps() {
    const Execution& execution = interleaving_.execution;
    deadline_.tick(2 * execution.size());
    std::size_t count = 0;
    for (const int change : {-1, 1}) {  // the second pass puts the counts back
      for (std::size_t index = 0; index < execution.size(); ++index) {
        const Move& move = execution.move(index);
        if (move.part == Move::kClose) continue;
        unused_[move.step] += change;
        count += change < 0 && unused_[move.step] < 0;
      }
    }
    return count;
  }

  Deadline& deadline_;
  Random random_;
  const StepTable table_;
  Roster roster_;
  Orders& orders_;
  Interleaving interleaving_;
  const std::vector<Move> old_moves_;
  std::vector<int> unused_;  // by step: how often the old plan has it

  Outcome current_;
  bool has_attempt_ = false;  // whether `current_` has been carried out
  std::optional<TimedPlan> best_plan_;
  std::size_t inserted_ = 0;
  bool do_keys_interact_ = true;  // of the order that is being inserted, with any of the others
};

}  // namespace

std::optional<RepairedPlan> repair_plan(const TimedModel& model, const TimedPlan& old,
                                        double due_by, Deadline& deadline) {
  Repairer repairer(model, old, deadline);
  try {
    repairer.run(due_by);
  } catch (const OutOfTime&) {  // the best so far still stands
  }
  return repairer.result();
}

}  // namespace sofai::dispatch
