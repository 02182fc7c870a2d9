#include "overlap/ordering.h"

namespace sofai::overlap {

SnapOrdering::SnapOrdering(const SnapModel& model, Deadline& deadline)
    : network(deadline),
      model_(model),
      deadline_(deadline),
      histories_(deadline, model.task.item_count(), {}),
      entries_(deadline) {}

// Points of one node are two timed literals, or the start and the end of one step.
bool SnapOrdering::separate(TimePoint first, TimePoint second) {
  if (first.node != second.node) return network.require(first, second, kSeparation);
  return first.node == TemporalNetwork::kOrigin || second.offset - first.offset >= kShortestApart;
}

template <class Visit>
bool SnapOrdering::all_in_group(std::uint32_t last, const Visit& visit) const {
  if (last == kNone) return true;
  const std::uint32_t end = entries_[last].before_group;
  for (std::uint32_t index = last; index != end; index = entries_[index].earlier.last_use) {
    if (!visit(entries_[index].point)) return false;
  }
  return true;
}

bool SnapOrdering::use(ItemUse use, TimePoint point) {
  deadline_.tick(8);
  History& history = histories_[use.item];
  const std::uint32_t last = history.last_use;
  const bool joins_group = last != kNone && ItemUse::commute(entries_[last].ways, use.ways);
  const std::uint32_t before_group = joins_group ? entries_[last].before_group : last;
  entries_.push_back({use.item, use.ways, /*is_hold=*/false, point, before_group, history});
  history.last_use = entries_.size() - 1;
  if (use.ways & ItemUse::kWrites) history.last_write = history.last_use;
  return all_in_group(before_group, [&](TimePoint earlier) { return separate(earlier, point); }) &&
         (use.ways == ItemUse::kRead || follow_holds(use, point, before_group));
}

// The holds from before an earlier write of the same kind have been seen to by that write.
bool SnapOrdering::follow_holds(ItemUse use, TimePoint point, std::uint32_t before_group) {
  std::uint32_t hold = histories_[use.item].last_hold;
  std::uint32_t write = before_group;
  for (; hold != kNone; hold = entries_[hold].earlier.last_hold) {
    for (; write != kNone && write > hold; write = entries_[write].before_group) {
      deadline_.tick();
      if ((use.ways & ItemUse::kWrites & ~entries_[write].ways) == 0) return true;
    }
    if ((entries_[hold].ways & use.ways) && !network.require(entries_[hold].point, point, 0)) {
      return false;
    }
  }
  return true;
}

bool SnapOrdering::follow_writes(ItemId item, TimePoint point, bool is_apart) {
  return all_in_group(histories_[item].last_write, [&](TimePoint write) {
    return is_apart ? separate(write, point) : network.require(write, point, 0);
  });
}

void SnapOrdering::hold(ItemId item, std::uint8_t breakers, TimePoint point) {
  deadline_.tick(4);
  History& history = histories_[item];
  entries_.push_back({item, breakers, /*is_hold=*/true, point, kNone, history});
  history.last_hold = entries_.size() - 1;
}

double SnapOrdering::written_at(ItemId item) const {
  const std::uint32_t write = histories_[item].last_write;
  return write == kNone ? 0 : network.time(entries_[write].point);
}

void SnapOrdering::undo(Mark mark) {
  while (entries_.size() > mark.entries) {
    const Entry entry = entries_.pop_back();
    histories_[entry.item] = entry.earlier;
  }
  network.undo(mark.network);
}

}  // namespace sofai::overlap
