#include "shop/list_moves.h"

#include <numeric>

#include "shop/lists.h"

namespace sofai::shop {
namespace {

// The chances of the moves, where they apply. The rest reorder two activities.
constexpr double kToggleChance = 0.1, kJobChance = 0.08, kPeriodChance = 0.3, kTradeChance = 0.3,
                 kModeChance = 0.3;

std::vector<ActivityId> jobs_of(const Shop& shop) {
  std::vector<ActivityId> jobs(shop.size());
  std::iota(jobs.begin(), jobs.end(), 0);
  const auto root_of = [&](ActivityId id) {
    while (jobs[id] != id) id = jobs[id] = jobs[jobs[id]];
    return id;
  };
  for (ActivityId id = 0; id < shop.size(); ++id) {
    for (const ActivityId successor : shop.activities[id].successors)
      jobs[root_of(successor)] = root_of(id);
  }
  for (ActivityId id = 0; id < shop.size(); ++id) jobs[id] = root_of(id);
  return jobs;
}

std::uint64_t footprint_of(const Shop& shop, const Operation& operation) {
  std::uint64_t bits = 0;
  const auto add = [&](std::size_t number) { bits |= std::uint64_t{1} << number % 64; };
  for (const Claim& claim : operation.claims) add(claim.resource);
  for (const Use& use : operation.uses) add(shop.resource_count + use.setting);
  return bits;
}

bool gets_cheaper(const Operation& operation) {
  const auto falls = [](const Period& a, const Period& b) { return b.cost < a.cost; };
  return std::adjacent_find(operation.periods.begin(), operation.periods.end(), falls) !=
         operation.periods.end();
}

}  // namespace

ListMoves::ListMoves(const Shop& shop, Random& random, Deadline& deadline)
    : shop_(shop),
      random_(random),
      deadline_(deadline),
      jobs_(jobs_of(shop)),
      footprints_(shop.size()),
      gains_by_waiting_(shop.size()),
      is_marked_(shop.size()),
      keys_(shop.size()) {
  for (ActivityId id = 0; id < shop.size(); ++id) {
    const Activity& activity = shop.activities[id];
    common_footprints_.push_back(~std::uint64_t{0});
    for (const Mode& mode : activity.modes) {
      deadline.tick(32);
      footprints_[id].push_back(footprint_of(shop, mode.operation()));
      if (!mode.declines) common_footprints_[id] &= footprints_[id].back();
      if (gets_cheaper(mode.operation())) gains_by_waiting_[id] = true;
    }
    if (activity.can_be_declined()) declinable_.push_back(id);
    has_several_jobs_ |= jobs_[id] != jobs_[0];
  }
}

std::optional<std::size_t> ListMoves::change(ActivityList& list, std::size_t position,
                                             const ScheduleBuilder& schedule) {
  deadline_.tick(24);
  if (!declinable_.empty() && random_.fraction() < kToggleChance) {
    toggle_order(list);
    return 0;
  }
  const ActivityId activity = list.order[position];
  Choice& choice = list.choices[activity];
  if (choice.mode == Choice::kLeftOut) return std::nullopt;
  const std::uint32_t mode = schedule.mode_of(activity);
  if (has_several_jobs_ && random_.fraction() < kJobChance) {
    shift_jobs(list, position);
    return 0;
  }
  if (gains_by_waiting_[activity] && random_.fraction() < kPeriodChance &&
      change_period(choice, activity, mode))
    return position;
  if (random_.fraction() < kTradeChance && trade_modes(list, position, schedule)) return position;
  const bool has_new_mode = random_.fraction() < kModeChance && change_mode(choice, activity, mode);
  if (has_new_mode && random_.below(2) == 0) return position;

  const std::optional<std::size_t> rival = rival_of(list, position, schedule);
  if (!rival) return has_new_mode ? std::optional(position) : std::nullopt;
  const ActivityId other = list.order[*rival];
  const std::uint32_t kind = random_.below(3);
  if (kind == 0) {
    put_off(list.order, position, *rival);
  } else if (kind == 1) {
    bring_forward(list.order, *rival, position);
  } else {
    swap_places(list.order, position, *rival);
    if (gains_by_waiting_[other]) std::swap(choice.not_before, list.choices[other].not_before);
  }
  return position;
}

// A later activity that needs something that this one needs. It is mostly one of the next few.
std::optional<std::size_t> ListMoves::rival_of(const ActivityList& list, std::size_t position,
                                               const ScheduleBuilder& schedule) {
  const auto footprint = [&](ActivityId id) {
    const std::uint32_t mode = schedule.mode_of(id);
    return mode == Choice::kLeftOut ? 0 : footprints_[id][mode];
  };
  const std::uint64_t own = footprint(list.order[position]);
  const std::size_t rest = list.order.size() - position - 1;
  if (rest == 0 || own == 0) return std::nullopt;
  // Activities also meet over the resources of their setups, and over modes that they might take.
  if (random_.below(5) == 0) return position + random_distance(rest);
  std::optional<std::size_t> rival;
  for (std::size_t later = position + 1; later < list.order.size(); ++later) {
    deadline_.tick(2);
    if ((footprint(list.order[later]) & own) == 0) continue;
    rival = later;
    if (random_.below(2) == 0) break;
  }
  return rival;
}

// From 1 to `most`, with each order of magnitude as likely as another.
std::size_t ListMoves::random_distance(std::size_t most) {
  return std::min<std::size_t>(most, std::pow(most + 1, random_.fraction()));
}

// Its predecessors in between come along.
void ListMoves::bring_forward(std::vector<ActivityId>& order, std::size_t from, std::size_t to) {
  deadline_.tick(16 + 4 * (from - to));
  is_marked_[order[from]] = true;
  const auto is_marked = [&](ActivityId id) { return is_marked_[id]; };
  for (std::size_t position = from; position-- > to;) {
    const std::vector<ActivityId>& successors = shop_.activities[order[position]].successors;
    is_marked_[order[position]] = std::any_of(successors.begin(), successors.end(), is_marked);
  }
  std::stable_partition(order.begin() + to, order.begin() + from + 1, is_marked);
  for (std::size_t position = to; position <= from; ++position) is_marked_[order[position]] = false;
}

// Its successors in between go along.
void ListMoves::put_off(std::vector<ActivityId>& order, std::size_t from, std::size_t to) {
  if (to <= from) return;
  deadline_.tick(16 + 4 * (to - from));
  is_marked_[order[from]] = true;
  const auto is_marked = [&](const Precedence& before) { return is_marked_[before.activity]; };
  for (std::size_t position = from + 1; position <= to; ++position) {
    const std::vector<Precedence>& before = shop_.activities[order[position]].predecessors;
    is_marked_[order[position]] = std::any_of(before.begin(), before.end(), is_marked);
  }
  std::stable_partition(order.begin() + from, order.begin() + to + 1,
                        [&](ActivityId id) { return !is_marked_[id]; });
  for (std::size_t position = from; position <= to; ++position) is_marked_[order[position]] = false;
}

void ListMoves::swap_places(std::vector<ActivityId>& order, std::size_t first, std::size_t second) {
  const ActivityId activity = order[first];
  bring_forward(order, second, first);
  put_off(order, std::find(order.begin() + first, order.end(), activity) - order.begin(), second);
}

bool ListMoves::change_mode(Choice& choice, ActivityId activity, std::uint32_t current) {
  const std::vector<Mode>& modes = shop_.activities[activity].modes;
  if (modes.size() == 1) return false;
  const std::uint32_t mode = (current + 1 + random_.below(modes.size() - 1)) % modes.size();
  if (modes[mode].declines != modes[current].declines) return false;
  choice.mode =
      modes.size() > 2 && !modes[mode].declines && random_.below(2) == 0 ? Choice::kBestMode : mode;
  return true;
}

// The activity at this position and a later one take each other's resources and places.
bool ListMoves::trade_modes(ActivityList& list, std::size_t position,
                            const ScheduleBuilder& schedule) {
  const std::size_t rest = list.order.size() - position - 1;
  if (rest == 0) return false;
  const std::size_t later = position + random_distance(rest);
  const ActivityId first = list.order[position], second = list.order[later];
  const std::uint32_t first_mode = schedule.mode_of(first), second_mode = schedule.mode_of(second);
  const auto mode_like = [&](ActivityId id, ActivityId other, std::uint32_t other_mode) {
    const std::vector<std::uint64_t>& own = footprints_[id];
    // Each may have a resource of its own, such as its job or its fixture.
    const std::uint64_t choosable = footprints_[other][other_mode] & ~common_footprints_[other];
    const auto has_it = [&](std::uint64_t bits) {
      return (bits & ~common_footprints_[id]) == choosable;
    };
    deadline_.tick(8 + own.size());
    return choosable == 0 ? own.size() : std::find_if(own.begin(), own.end(), has_it) - own.begin();
  };
  if (!is_done(shop_, first, first_mode) || !is_done(shop_, second, second_mode)) return false;
  const std::uint32_t new_first = mode_like(first, second, second_mode),
                      new_second = mode_like(second, first, first_mode);
  if (new_first == first_mode || new_first == footprints_[first].size() ||
      new_second == footprints_[second].size())
    return false;
  list.choices[first].mode = new_first;
  list.choices[second].mode = new_second;
  swap_places(list.order, position, later);
  return true;
}

bool ListMoves::change_period(Choice& choice, ActivityId activity, std::uint32_t mode) {
  const std::vector<Period>& periods = shop_.activities[activity].modes[mode].operation().periods;
  const std::uint32_t index = random_.below(periods.size());
  const bool is_worth_a_wait = index > 0 && periods[index].cost < periods[index - 1].cost;
  const Time not_before = is_worth_a_wait ? periods[index].first : 0;
  return std::exchange(choice.not_before, not_before) != not_before;
}

// Moves the job at this position to where another is, and half the time that one to where it was.
void ListMoves::shift_jobs(ActivityList& list, std::size_t position) {
  const std::size_t size = list.order.size();
  const std::size_t distance = random_distance(size - 1);
  const bool is_forwards =
      position + distance >= size || (position >= distance && random_.below(2) == 0);
  const std::size_t target =
      is_forwards ? position - std::min(position, distance) : position + distance;
  const ActivityId job = jobs_[list.order[position]];
  const ActivityId other_job =
      random_.below(2) == 0 ? jobs_[list.order[target]] : ActivityId(kNone);
  const double shift = (is_forwards ? -0.5 : 0.5) + target - position;
  for (std::size_t place = 0; place < size; ++place) {
    const ActivityId id = list.order[place];
    keys_[id] = place + (jobs_[id] == job ? shift : jobs_[id] == other_job ? -shift : 0);
  }
  sort_by(list.order, keys_, deadline_);
}

// Declines an order or takes one on, or both.
void ListMoves::toggle_order(ActivityList& list) {
  for (std::uint32_t count = 1 + random_.below(2); count > 0; --count) {
    const ActivityId id = declinable_[random_.below(declinable_.size())];
    const std::vector<Mode>& modes = shop_.activities[id].modes;
    std::uint32_t& mode = list.choices[id].mode;
    const bool is_declined = mode < modes.size() && modes[mode].declines;
    if (!is_declined) {
      mode = modes.size() - 1;
    } else if (!modes[0].declines) {
      mode = Choice::kBestMode;
    }
  }
  leave_out_needless(list);
}

// An activity is done if a successor is, or else if it is wanted and not declined.
void ListMoves::leave_out_needless(ActivityList& list) const {
  deadline_.tick(4 * shop_.size());
  const auto is_chosen = [&](ActivityId id) { return is_done(shop_, id, list.choices[id].mode); };
  for (ActivityId id = shop_.size(); id-- > 0;) {
    const Activity& activity = shop_.activities[id];
    if (std::any_of(activity.successors.begin(), activity.successors.end(), is_chosen)) {
      if (!is_chosen(id)) list.choices[id].mode = Choice::kBestMode;
    } else if (!activity.is_wanted) {
      list.choices[id].mode = Choice::kLeftOut;
    }
  }
}

}  // namespace sofai::shop
