// Orders the snaps of a sequence in time. Two keep their order only if they interfere, so that each
// condition sees what it saw in the sequence (Coles, Coles, Fox and Long, 2010).
#pragma once

#include "overlap/network.h"
#include "overlap/snap_model.h"

namespace sofai::overlap {

class SnapOrdering {
 public:
  struct Mark {
    TemporalNetwork::Mark network;
    std::uint32_t entries;
  };

  SnapOrdering(const SnapModel& model, Deadline& deadline);

  // Each of these returns false if the network has become inconsistent.

  // Keeps two snaps that interfere apart.
  bool separate(TimePoint first, TimePoint second);
  // Puts a snap after the earlier uses that it interferes with.
  bool use(ItemUse use, TimePoint point);
  // Puts it after the last writes of an item. Unless it is `apart`, it may coincide with them.
  bool follow_writes(ItemId item, TimePoint point, bool is_apart);

  // No later write in one of the ways `breakers` may come before `point`.
  void hold(ItemId item, std::uint8_t breakers, TimePoint point);

  // When the item was last written, or 0.
  double written_at(ItemId item) const;

  // Calls visit(item, way, point, gap) for each constraint that a later snap would get by using an
  // item in one way.
  template <class Visit>
  void each_constraint(const Visit& visit) const {
    for (const Entry& entry : entries_) {
      std::uint8_t possible = model_.ways_of_steps[entry.item];
      if (model_.task.is_timed(entry.item)) possible |= ItemUse::kRead;
      for (std::uint8_t way = 1; way <= possible; way *= 2) {
        if (!(possible & way)) continue;
        if (entry.is_hold ? entry.ways & way : !ItemUse::commute(entry.ways, way)) {
          visit(entry.item, way, entry.point, entry.is_hold ? 0 : kSeparation);
        }
      }
    }
  }
  std::uint32_t size() const { return entries_.size(); }

  Mark mark() const { return {network.mark(), entries_.size()}; }
  void undo(Mark mark);

  TemporalNetwork network;

 private:
  // The uses of an item form *groups* of those that commute. Each group comes after the one before.
  struct History {
    std::uint32_t last_use = kNone, last_write = kNone, last_hold = kNone;
  };
  struct Entry {
    ItemId item;
    std::uint8_t ways;  // those that break it, for a hold
    bool is_hold;
    TimePoint point;
    std::uint32_t before_group;  // the last use of the group before
    History earlier;
  };

  template <class Visit>
  bool all_in_group(std::uint32_t last, const Visit& visit) const;
  bool follow_holds(ItemUse use, TimePoint point, std::uint32_t before_group);

  const SnapModel& model_;
  Deadline& deadline_;
  Buffer<History> histories_;  // by item
  Buffer<Entry> entries_;
};

}  // namespace sofai::overlap
