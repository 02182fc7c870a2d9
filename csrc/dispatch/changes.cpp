#include "dispatch/changes.h"

namespace sofai::dispatch {
namespace {

// An errand is the last to end among this many at most, which favours those that decide the
// makespan.
constexpr std::uint32_t kLargestTournament = 8;
// A related errand is the most alike among this many at most.
constexpr std::uint32_t kLargestSample = 12;
constexpr std::uint32_t kMostOrdersTakenOut = 3;
// Where orders are optional, this share of the changes takes one on or drops one.
constexpr double kShareOfOptionalChanges = 0.4;

}  // namespace

Errands Changes::of(Errands errands, Span<GoalNumber> missed) {
  list_ = std::move(errands);
  const double draw = random_.fraction();
  if (roster_.orders.has_optional_ones() && random_.fraction() < kShareOfOptionalChanges) {
    change_optional_orders();
  } else if (list_.empty() || (!missed.empty() && random_.below(2) == 0)) {
    // It is enough to add what the goals need.
  } else if (draw < 0.40) {
    reinsert_orders();
  } else if (draw < 0.55) {
    swap_two_orders();
  } else if (draw < 0.75) {
    shift_errand();
  } else if (draw < 0.80) {
    shift_order();
  } else if (draw < 0.99) {
    replan_errand();
  } else {
    sort_by_time();
  }
  for (const GoalNumber goal : missed) insert_beside(place_for(goal), goal);
  return std::move(list_);
}

// It takes an order on, drops one, or does both at one place.
void Changes::change_optional_orders() {
  std::size_t place = list_.empty() ? 0 : random_.below(list_.size());
  const GoalNumber absent = pick_absent();
  const std::uint32_t draw = random_.below(8);
  if (list_.empty() || !roster_.orders.is_optional(list_[place].goal) || draw < 4) {
    if (absent != kNone) insert_beside(place, absent);
    return;
  }
  const Errand dropped = list_[place];
  place = first_of(dropped.goal);
  remove(dropped.goal);
  if (absent != kNone && draw < 7)
    list_.insert(list_.begin() + place, Errand{absent, kNone, dropped.key, any_care()});
}

// An optional order that the list lacks, or kNone. Of two, it is the one with more reward.
GoalNumber Changes::pick_absent() {
  const Orders& orders = roster_.orders;
  std::vector<bool> is_listed(orders.size());
  for (const Errand& errand : list_) is_listed[errand.goal] = true;
  std::vector<GoalNumber> absent;
  for (GoalNumber goal = 0; goal < orders.size(); ++goal) {
    if (orders.is_optional(goal) && !is_listed[goal]) absent.push_back(goal);
  }
  if (absent.empty()) return kNone;
  const GoalNumber one = absent[random_.below(absent.size())];
  const GoalNumber other = absent[random_.below(absent.size())];
  return orders.reward_of(one) >= orders.reward_of(other) ? one : other;
}

// The orders go to one place, or each to a place of its own.
void Changes::reinsert_orders() {
  const std::size_t first = pick_errand();
  const Errand seed = list_[first];
  std::vector<GoalNumber> goals{seed.goal};
  const bool are_neighbours = random_.below(2) == 0;
  for (std::uint32_t count = random_.below(1 + random_.below(kMostOrdersTakenOut)); count > 0;
       --count) {
    std::size_t other = pick_related(first);
    for (std::size_t tries = 0; are_neighbours && tries < list_.size(); ++tries) {
      other = random_.below(list_.size());
      if (list_[other].goal != seed.goal && roster_.interact(list_[other].key, seed.key)) break;
    }
    if (std::count(goals.begin(), goals.end(), list_[other].goal) == 0)
      goals.push_back(list_[other].goal);
  }
  const bool go_together = random_.below(2) == 0;
  Errand anchor = seed;
  for (const GoalNumber goal : goals) {
    if (!go_together || goal == goals[0]) anchor = list_[pick_related(first_of(goal))];
    const auto is_anchor = [&](const Errand& errand) { return errand.moves == anchor.moves; };
    const std::size_t place = std::find_if(list_.begin(), list_.end(), is_anchor) - list_.begin();
    const auto is_for_it = [&](const Errand& errand) { return errand.goal == goal; };
    const std::size_t before = std::count_if(list_.begin(), list_.begin() + place, is_for_it);
    remove(goal);
    insert_beside(place - before, goal);
  }
}

// Each takes the other's place, and its robot or machine.
void Changes::swap_two_orders() {
  const std::size_t one = first_of(list_[pick_errand()].goal);
  const std::size_t other = first_of(list_[pick_related(one)].goal);
  const Errand first = list_[one], second = list_[other];
  list_[one] = {second.goal, kNone, first.key, any_care()};
  list_[other] = {first.goal, kNone, second.key, any_care()};
  const auto is_old = [&](const Errand& errand) {
    return errand.moves && (errand.goal == first.goal || errand.goal == second.goal);
  };
  list_.erase(std::remove_if(list_.begin(), list_.end(), is_old), list_.end());
}

// It passes a few others, and stays between its own order's errands.
void Changes::shift_errand() {
  std::size_t place = pick_errand();
  const std::ptrdiff_t direction = random_.below(2) == 0 ? -1 : 1;
  const bool counts_any = random_.below(3) == 0;
  for (std::uint32_t left = 1 + random_.below(counts_any ? 12 : 2); left > 0; place += direction) {
    const std::size_t next = place + direction;
    if (next >= list_.size() || list_[next].goal == list_[place].goal) break;
    left -= counts_any || roster_.interact(list_[next].key, list_[place].key);
    std::swap(list_[place], list_[next]);
  }
  if (random_.below(4) == 0) list_[place].moves = nullptr;
}

// All errands of one order move by about as many places.
void Changes::shift_order() {
  const GoalNumber goal = list_[pick_errand()].goal;
  const bool goes_earlier = random_.below(2) == 0;
  const std::size_t distance = 1 + random_.below(1 + random_.below(1 + list_.size() / 4));
  if (!goes_earlier) std::reverse(list_.begin(), list_.end());
  for (std::size_t index = 0, lowest = 0; index < list_.size(); ++index) {
    if (list_[index].goal != goal) continue;
    const std::size_t place = std::max(lowest, index - std::min(index, distance));
    std::rotate(list_.begin() + place, list_.begin() + index, list_.begin() + index + 1);
    lowest = place + 1;
  }
  if (!goes_earlier) std::reverse(list_.begin(), list_.end());
}

// It may get another way, another refill or another key step.
void Changes::replan_errand() {
  Errand& errand = list_[pick_errand()];
  if (random_.below(4) == 0 && wait_for_literal(errand)) return;
  errand.moves = nullptr;
  errand.care = any_care();
  if (random_.below(3) == 0) errand.key = errand.like = kNone;
}

// One of its steps waits for a timed literal that it reads, such as a lower price. False if none
// reads any.
bool Changes::wait_for_literal(Errand& errand) {
  const auto moves = std::make_shared<std::vector<Move>>(*errand.moves);
  Move* chosen = nullptr;
  std::uint32_t count = 0;
  for (Move& move : *moves) {
    const bool can_wait =
        move.part == Move::kWhole && !roster_.table.timed_items[move.step].empty();
    if (can_wait && random_.below(++count) == 0) chosen = &move;
  }
  if (!chosen) return false;
  const Span<ItemId> items = roster_.table.timed_items[chosen->step];
  const Span<TimedChange> changes =
      roster_.table.task.timed_changes[items[random_.below(items.size())]];
  chosen->not_before = changes[random_.below(changes.size())].time;
  errand.moves = moves;
  return true;
}

void Changes::sort_by_time() {
  const auto is_earlier = [](const Errand& a, const Errand& b) {
    return a.timing.start < b.timing.start;
  };
  std::stable_sort(list_.begin(), list_.end(), is_earlier);
}

std::size_t Changes::pick_errand() {
  std::size_t picked = random_.below(list_.size());
  const std::uint32_t rivals = random_.below(2) == 0 ? 0 : random_.below(kLargestTournament);
  for (std::uint32_t count = 0; count < rivals; ++count) {
    const std::size_t rival = random_.below(list_.size());
    if (list_[rival].timing.end() > list_[picked].timing.end()) picked = rival;
  }
  return rivals == 0 || random_.below(2) == 0 ? picked : first_of(list_[picked].goal);
}

// Errands are alike if their key steps share objects, such as a place, but not their robot.
std::size_t Changes::pick_related(std::size_t errand) {
  const TimedStepId key = list_[errand].key;
  std::size_t best = random_.below(list_.size());
  std::size_t most_shared = 0;
  for (std::uint32_t count = random_.below(kLargestSample); count > 0 && key != kNone; --count) {
    const std::size_t other = random_.below(list_.size());
    if (list_[other].key == kNone || roster_.interact(list_[other].key, key)) continue;
    const Span<ObjectId> mine = roster_.table.arguments_of(key);
    std::size_t shared = 0;
    for (const ObjectId object : roster_.table.arguments_of(list_[other].key)) {
      shared += std::count(mine.begin(), mine.end(), object);
    }
    if (shared > most_shared) best = other;
    most_shared = std::max(most_shared, shared);
  }
  return best;
}

// Mostly that of an errand that ends a little before the order's deadline.
std::size_t Changes::place_for(GoalNumber goal) {
  const double deadline = roster_.orders.deadline_of(goal);
  std::size_t best = random_.below(list_.size());
  if (deadline == Deadline::kNever || list_.empty()) return best;
  const auto distance = [&](std::size_t place) {
    const double end = list_[place].timing.end();
    return list_[place].moves && end < deadline ? deadline - end : Deadline::kNever;
  };
  for (std::uint32_t count = random_.below(kLargestSample); count > 0; --count) {
    const std::size_t other = random_.below(list_.size());
    if (distance(other) < distance(best)) best = other;
  }
  return best;
}

std::size_t Changes::first_of(GoalNumber goal) const {
  const auto is_for_it = [&](const Errand& errand) { return errand.goal == goal; };
  return std::find_if(list_.begin(), list_.end(), is_for_it) - list_.begin();
}

void Changes::remove(GoalNumber goal) {
  const auto is_for_it = [&](const Errand& errand) { return errand.goal == goal; };
  list_.erase(std::remove_if(list_.begin(), list_.end(), is_for_it), list_.end());
}

// Mostly it takes the anchor's robot or machine. Otherwise it takes whichever suits it there.
void Changes::insert_beside(std::size_t anchor, GoalNumber goal) {
  const bool has_anchor = anchor < list_.size();
  const TimedStepId like = has_anchor && random_.below(4) != 0 ? list_[anchor].key : kNone;
  const std::size_t place = has_anchor ? anchor + random_.below(2) : list_.size();
  list_.insert(list_.begin() + place, Errand{goal, kNone, like, any_care()});
}

Means::Care Changes::any_care() {
  constexpr Means::Care kCares[] = {Means::Care::kLeast, Means::Care::kLeast,
                                    Means::Care::kKeepRefillsInReach,
                                    Means::Care::kKeepRefillsInReach, Means::Care::kRefillFirst};
  return kCares[random_.below(std::size(kCares))];
}

}  // namespace sofai::dispatch
