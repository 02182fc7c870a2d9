#include "shop/machine_graph.h"

namespace sofai::shop {

MachineGraph::MachineGraph(const Shop& shop, Deadline& deadline)
    : shop_(shop),
      deadline_(deadline),
      predecessors_(deadline),
      successors_(deadline),
      nodes_(shop.size()),
      modes_(shop.size()),
      releases_(shop.size()),
      is_delayed_(shop.size()) {
  for (ActivityId id = 0; id < shop.size(); ++id) {
    deadline.tick(32);
    const Activity& activity = shop.activities[id];
    std::vector<ActivityId> before;
    for (const Precedence& precedence : activity.predecessors)
      before.push_back(precedence.activity);
    predecessors_.push_back(before);
    successors_.push_back(activity.successors);
    if (activity.successors.empty()) sinks_.push_back(id);
  }
}

std::uint32_t MachineGraph::machine_of(ActivityId activity, std::uint32_t mode) const {
  const std::vector<Claim>& claims = shop_.activities[activity].modes[mode].operation().claims;
  return claims.empty() ? shop_.resource_count + activity : claims[0].resource;
}

void MachineGraph::load(const ActivityList& list) {
  deadline_.tick(8 * shop_.size());
  order_ = list.order;
  firsts_.assign(shop_.resource_count + shop_.size(), kNone);
  for (std::uint32_t position = order_.size(); position-- > 0;) {
    const ActivityId id = order_[position];
    nodes_[id].position = position;
    link(id, list.choices[id].mode, kNone);
  }
  update(0, order_.size() - 1);
}

ActivityList MachineGraph::list() const {
  deadline_.tick(32 + shop_.size());
  ActivityList list{order_, std::vector<Choice>(shop_.size())};
  for (ActivityId id = 0; id < shop_.size(); ++id) list.choices[id].mode = modes_[id];
  return list;
}

void MachineGraph::move(ActivityId activity, std::uint32_t mode, ActivityId previous) {
  const Node& node = nodes_[activity];
  const ActivityId old_previous = node.previous, old_next = node.next;
  unlink(activity);
  link(activity, mode, previous);
  if (previous != kNone) put_in_order(previous, activity);
  if (node.next != kNone) put_in_order(activity, node.next);

  std::uint32_t first_head = node.position, last_tail = node.position;
  if (old_next != kNone) first_head = std::min(first_head, nodes_[old_next].position);
  if (old_previous != kNone) last_tail = std::max(last_tail, nodes_[old_previous].position);
  update(first_head, last_tail);
}

void MachineGraph::link(ActivityId activity, std::uint32_t mode, ActivityId previous) {
  const Operation& operation = shop_.activities[activity].modes[mode].operation();
  Node& node = nodes_[activity];
  modes_[activity] = mode;
  releases_[activity] = operation.periods[0].first;
  node.length = operation.length;
  node.machine = machine_of(activity, mode);
  node.previous = previous;
  node.next =
      std::exchange(previous == kNone ? firsts_[node.machine] : nodes_[previous].next, activity);
  if (node.next != kNone) nodes_[node.next].previous = activity;
}

void MachineGraph::unlink(ActivityId activity) {
  const Node& node = nodes_[activity];
  (node.previous == kNone ? firsts_[node.machine] : nodes_[node.previous].next) = node.next;
  if (node.next != kNone) nodes_[node.next].previous = node.previous;
}

// Mends the topological order for a new arc: `second`, and what it leads to, move behind `first`.
void MachineGraph::put_in_order(ActivityId first, ActivityId second) {
  const std::uint32_t begin = nodes_[second].position, last = nodes_[first].position;
  if (last < begin) return;
  deadline_.tick(2 * (last - begin));
  const auto is_delayed = [&](ActivityId id) { return id != kNone && is_delayed_[id]; };
  std::uint32_t free = begin;
  const auto put = [&](ActivityId id) {
    order_[free] = id;
    nodes_[id].position = free++;
  };
  delayed_.clear();
  for (std::uint32_t position = begin; position <= last; ++position) {
    const ActivityId id = order_[position];
    const Span<ActivityId> before = predecessors_[id];
    if (id == second || is_delayed(nodes_[id].previous) ||
        std::any_of(before.begin(), before.end(), is_delayed)) {
      is_delayed_[id] = true;
      delayed_.push_back(id);
    } else {
      put(id);
    }
  }
  assert(!is_delayed_[first]);
  for (const ActivityId id : delayed_) {
    is_delayed_[id] = false;
    put(id);
  }
}

// Works out the heads from one position on, and the tails up to another.
void MachineGraph::update(std::uint32_t first_head, std::uint32_t last_tail) {
  deadline_.tick(4 * (order_.size() - first_head + last_tail) / 3 + sinks_.size());
  for (std::uint32_t position = first_head; position < order_.size(); ++position) {
    const ActivityId id = order_[position];
    Time head = releases_[id];
    for (const ActivityId before : predecessors_[id]) head = std::max(head, nodes_[before].end());
    Node& node = nodes_[id];
    node.job_head = head;
    node.head = std::max(head, end_of(node.previous));
  }
  for (std::uint32_t position = last_tail + 1; position-- > 0;) {
    const ActivityId id = order_[position];
    Time tail = 0;
    for (const ActivityId after : successors_[id]) tail = std::max(tail, nodes_[after].tail);
    Node& node = nodes_[id];
    node.job_tail = tail;
    node.tail = node.length + std::max(tail, tail_of(node.next));
  }
  makespan_ = 0;
  for (const ActivityId id : sinks_) makespan_ = std::max(makespan_, nodes_[id].end());
}

}  // namespace sofai::shop
