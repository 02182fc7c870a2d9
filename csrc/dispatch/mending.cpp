#include "dispatch/mending.h"

namespace sofai::dispatch {
namespace {

// An errand that fails is tried this often further down the list.
constexpr std::uint32_t kMostPostponements = 3;
// Goals that are no orders may undo each other, so they get this many rounds.
constexpr int kRoundsForOtherGoals = 3;

class Mender {
 public:
  Mender(Roster& roster, Errands list, Random& random, Deadline& deadline)
      : roster_(roster),
        orders_(roster.orders),
        random_(random),
        deadline_(deadline),
        list_(std::move(list)),
        accounts_(orders_.size()) {
    deadline.tick(4 * list_.size() + orders_.size());
    const Errands& done = roster.errands();
    std::size_t kept = 0;
    while (kept < std::min(list_.size(), done.size()) && list_[kept].moves == done[kept].moves)
      ++kept;
    roster.truncate(kept);
    for (std::size_t index = kept; index < list_.size(); ++index)
      ++accounts_[list_[index].goal].left;
  }

  std::optional<std::vector<GoalNumber>> run(std::size_t most_missed) {
    while (next() < list_.size() || list_an_open_order()) {
      carry_out_next();
      if (missed_.size() > most_missed) return std::nullopt;
    }
    meet_other_goals();
    if (missed_.size() > most_missed || !roster_.sketch.close_all()) return std::nullopt;
    return missed_;
  }

 private:
  struct Account {
    std::size_t left = 0;  // of its errands, from the next one on
    std::uint32_t postponements = 0;
    bool is_given_up = false;
  };

  // The roster has the errands before this one.
  std::size_t next() const { return roster_.errands().size(); }

  bool list_an_open_order() {
    for (GoalNumber goal = 0; goal < orders_.size(); ++goal) {
      deadline_.tick();
      if (!orders_.is_order(goal) || accounts_[goal].is_given_up || roster_.is_met(goal)) continue;
      if (orders_.is_optional(goal) && !is_begun(goal)) continue;
      insert(Errand{goal}, next());
      return true;
    }
    return false;
  }

  void carry_out_next() {
    const std::size_t place = next();
    const Errand errand = list_[place];
    const GoalNumber goal = errand.goal;
    Account& account = accounts_[goal];
    --account.left;
    const bool is_open_choice = orders_.is_order(goal) && errand.key == kNone;
    if (!roster_.is_met(goal) &&
        (is_open_choice ? roster_.choose_and_add(errand) : roster_.add(errand))) {
      list_[place] = roster_.errands().back();
      if (orders_.is_order(goal) && account.left == 0 && !roster_.is_met(goal))
        follow_up(list_[place]);
    } else if (roster_.is_met(goal) || !orders_.is_order(goal)) {
      list_.erase(list_.begin() + place);
    } else {
      postpone(errand);
    }
  }

  // Half of the time the order goes on at once. Otherwise its robot first does something else.
  void follow_up(const Errand& done) {
    const std::uint32_t skips = random_.below(2) == 0 ? 0 : 1 + random_.below(3);
    insert(Errand{done.goal, kNone, done.like, done.care}, later_place(done.key, skips));
  }

  // If that has not helped, it tries to meet the goal in one go.
  void postpone(const Errand& failed) {
    const GoalNumber goal = failed.goal;
    remove_errands(goal, next());
    const std::uint32_t count = ++accounts_[goal].postponements;
    if (count == 1 && orders_.deadline_of(goal) != Deadline::kNever && !is_begun(goal)) {
      insert(Errand{goal, kNone, kNone, failed.care}, next());  // another robot may be in time
    } else if (next() < list_.size() && count <= kMostPostponements) {
      const TimedStepId like = failed.key != kNone ? failed.key : failed.like;
      insert(Errand{goal, kNone, like, failed.care}, later_place(like, count));
    } else if (roster_.add(Errand{goal, kNone, kNone, failed.care})) {
      list_.insert(list_.begin() + next() - 1, roster_.errands().back());
    } else {
      give_up(goal);
    }
  }

  bool is_begun(GoalNumber goal) const {
    deadline_.tick(next() / 2);
    const auto is_for_it = [&](const Errand& errand) { return errand.goal == goal; };
    return std::any_of(list_.begin(), list_.begin() + next(), is_for_it);
  }

  // The errands after its first must be carried out again without it.
  void give_up(GoalNumber goal) {
    std::size_t first = 0;
    while (first < next() && list_[first].goal != goal) ++first;
    for (std::size_t index = first; index < next(); ++index) ++accounts_[list_[index].goal].left;
    remove_errands(goal, first);
    roster_.truncate(first);
    accounts_[goal].is_given_up = true;
    if (!orders_.is_optional(goal)) missed_.push_back(goal);
  }

  void insert(Errand errand, std::size_t place) {
    ++accounts_[errand.goal].left;
    list_.insert(list_.begin() + place, std::move(errand));
  }

  void remove_errands(GoalNumber goal, std::size_t first) {
    const auto is_for_it = [&](const Errand& errand) { return errand.goal == goal; };
    list_.erase(std::remove_if(list_.begin() + first, list_.end(), is_for_it), list_.end());
    accounts_[goal].left = 0;
  }

  // The place after `skips` more errands that interact with `key`. If there are none, it is a few
  // errands further on.
  std::size_t later_place(TimedStepId key, std::uint32_t skips) {
    std::size_t place = next();
    for (std::size_t index = next(), left = skips; index < list_.size() && left > 0; ++index) {
      if (!roster_.interact(list_[index].key, key)) continue;
      place = index + 1;
      --left;
    }
    if (place > next() || skips == 0) return place;
    return std::min<std::size_t>(list_.size(), next() + 1 + random_.below(4 * skips));
  }

  void meet_other_goals() {
    std::vector<GoalNumber> open = open_goals();
    for (int round = 0; round < kRoundsForOtherGoals && !open.empty(); ++round) {
      random_.shuffle(open.data(), open.data() + open.size());
      for (const GoalNumber goal : open) meet(goal, /*spares_the_others=*/round == 0);
      open = open_goals();
    }
    missed_.insert(missed_.end(), open.begin(), open.end());
  }

  std::vector<GoalNumber> open_goals() {
    deadline_.tick(2 * orders_.size());
    std::vector<GoalNumber> open;
    for (GoalNumber goal = 0; goal < orders_.size() && !orders_.is_optional(goal); ++goal) {
      if (!roster_.is_met(goal) && !accounts_[goal].is_given_up) open.push_back(goal);
    }
    return open;
  }

  void meet(GoalNumber goal, bool spares_the_others) {
    deadline_.tick(2 * orders_.size());
    std::vector<FactId> spared;
    for (GoalNumber other = 0; spares_the_others && other < orders_.size(); ++other) {
      if (roster_.is_met(other)) spared.push_back(orders_.fact_of(other));
    }
    for (const FactId fact : spared) ++roster_.outlook.protections[fact];
    if (!roster_.is_met(goal)) roster_.add(Errand{goal, kNone, kNone, Means::Care::kLeast});
    for (const FactId fact : spared) --roster_.outlook.protections[fact];
  }

  Roster& roster_;
  const Orders& orders_;
  Random& random_;
  Deadline& deadline_;
  Errands list_;
  std::vector<Account> accounts_;  // by goal
  std::vector<GoalNumber> missed_;
};

}  // namespace

std::optional<std::vector<GoalNumber>> mend(Roster& roster, Errands list, std::size_t most_missed,
                                            Random& random, Deadline& deadline) {
  return Mender(roster, std::move(list), random, deadline).run(most_missed);
}

}  // namespace sofai::dispatch
