// Random changes to an activity list. Each keeps the precedences.
#pragma once

#include "shop/builder.h"
#include "support/random.h"

namespace sofai::shop {

class ListMoves {
 public:
  ListMoves(const Shop& shop, Random& random, Deadline& deadline);

  // Changes the list at this position or after it, or now and then anywhere. `schedule` is the
  // list's. Returns a position before which all is as it was, or nothing if it found no change.
  std::optional<std::size_t> change(ActivityList& list, std::size_t position,
                                    const ScheduleBuilder& schedule);

 private:
  std::optional<std::size_t> rival_of(const ActivityList& list, std::size_t position,
                                      const ScheduleBuilder& schedule);
  void bring_forward(std::vector<ActivityId>& order, std::size_t from, std::size_t to);
  void put_off(std::vector<ActivityId>& order, std::size_t from, std::size_t to);
  void swap_places(std::vector<ActivityId>& order, std::size_t first, std::size_t second);
  bool change_mode(Choice& choice, ActivityId activity, std::uint32_t current);
  bool trade_modes(ActivityList& list, std::size_t position, const ScheduleBuilder& schedule);
  bool change_period(Choice& choice, ActivityId activity, std::uint32_t mode);
  void shift_jobs(ActivityList& list, std::size_t position);
  void toggle_order(ActivityList& list);
  void leave_out_needless(ActivityList& list) const;
  std::size_t random_distance(std::size_t most);

  const Shop& shop_;
  Random& random_;
  Deadline& deadline_;
  // By activity. A job is all that precedences connect.
  std::vector<ActivityId> jobs_;
  // By activity and mode: a bit for each resource and setting that it needs, modulo 64.
  std::vector<std::vector<std::uint64_t>> footprints_;
  // By activity.
  std::vector<std::uint64_t> common_footprints_;  // of all its modes
  std::vector<bool> gains_by_waiting_;
  std::vector<ActivityId> declinable_;
  bool has_several_jobs_ = false;

  std::vector<std::uint8_t> is_marked_;  // none between calls
  std::vector<double> keys_;
};

}  // namespace sofai::shop
