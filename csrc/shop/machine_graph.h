// The disjunctive graph of a flexible job shop, with an order chosen on each machine (Roy and
// Sussmann, 1964). It keeps each activity's head and tail, from which moves are priced.
#pragma once

#include "shop/builder.h"

namespace sofai::shop {

class MachineGraph {
 public:
  struct Node {
    Time end() const { return head + length; }

    Time length = 0;
    Time head = 0;  // its earliest start
    Time tail = 0;  // from its start to the end of all that follow it
    // The same by its precedences alone. This tail begins at its end.
    Time job_head = 0, job_tail = 0;
    ActivityId previous = kNone, next = kNone;  // on its machine
    std::uint32_t machine = 0, position = 0;    // the latter in a topological order
  };

  MachineGraph(const Shop& shop, Deadline& deadline);

  // Each machine takes its activities in the list's order. All modes must be chosen.
  void load(const ActivityList& list);
  ActivityList list() const;

  // An operation with no claim has a machine to itself.
  std::uint32_t machine_of(ActivityId activity, std::uint32_t mode) const;
  ActivityId first_on(std::uint32_t machine) const { return firsts_[machine]; }
  const Node& operator[](ActivityId activity) const { return nodes_[activity]; }
  std::uint32_t mode_of(ActivityId activity) const { return modes_[activity]; }
  Time makespan() const { return makespan_; }
  // Both are 0 for kNone.
  Time end_of(ActivityId activity) const { return activity == kNone ? 0 : nodes_[activity].end(); }
  Time tail_of(ActivityId activity) const { return activity == kNone ? 0 : nodes_[activity].tail; }
  const std::vector<ActivityId>& sinks() const { return sinks_; }
  Span<ActivityId> predecessors(ActivityId activity) const { return predecessors_[activity]; }

  // Whether it is sure that no cycle comes of putting an activity after another, or before it.
  bool can_follow(ActivityId activity, ActivityId other) const {
    for (const ActivityId successor : successors_[activity]) {
      if (may_lead_to(successor, other)) return false;
    }
    return true;
  }
  bool can_precede(ActivityId activity, ActivityId other) const {
    for (const ActivityId predecessor : predecessors_[activity]) {
      if (may_lead_to(other, predecessor)) return false;
    }
    return true;
  }

  // Puts an activity on the machine of this mode, right after `previous`, or first for kNone.
  void move(ActivityId activity, std::uint32_t mode, ActivityId previous);

 private:
  bool may_lead_to(ActivityId from, ActivityId to) const {
    const Node &a = nodes_[from], &b = nodes_[to];
    return from == to ||
           (a.position < b.position && a.end() <= b.head && a.tail - a.length >= b.tail);
  }

  void link(ActivityId activity, std::uint32_t mode, ActivityId previous);
  void unlink(ActivityId activity);
  void put_in_order(ActivityId first, ActivityId second);
  void update(std::uint32_t first_head, std::uint32_t last_tail);

  const Shop& shop_;
  Deadline& deadline_;
  Rows<ActivityId> predecessors_, successors_;
  std::vector<ActivityId> sinks_;
  // By activity.
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> modes_;
  std::vector<Time> releases_;
  std::vector<std::uint8_t> is_delayed_;  // only within put_in_order

  std::vector<ActivityId> firsts_;  // by machine
  std::vector<ActivityId> order_, delayed_;
  Time makespan_ = 0;
};

}  // namespace sofai::shop
