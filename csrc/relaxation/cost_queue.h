#pragma once

#include "ground/storage.h"

namespace sofai {

// The priority queue of Dijkstra's algorithm for whole-number costs: a bucket for each low cost,
// and a heap for the rest. Until it is empty again, no cost may be below the last that was popped.
class CostQueue {
 public:
  struct Item {
    bool operator<(const Item& other) const { return cost > other.cost; }  // cheapest on top

    std::uint32_t cost;
    NodeId node;
  };

  explicit CostQueue(Deadline& deadline)
      : firsts_(deadline, kBuckets, kNone), links_(deadline), heap_(deadline) {}

  void clear() {
    std::fill(firsts_.begin(), firsts_.begin() + end_, kNone);
    end_ = 0;
    lowest_ = 0;
    links_.clear();
    heap_.clear();
  }

  void push(std::uint32_t cost, NodeId node) {
    assert(cost >= lowest_);
    if (cost >= kBuckets) {
      heap_.push({cost, node});
      return;
    }
    end_ = std::max(end_, cost + 1);
    links_.push_back({node, firsts_[cost]});
    firsts_[cost] = links_.size() - 1;
  }

  // False if the queue is empty.
  bool pop(Item& item) {
    for (; lowest_ < end_; ++lowest_) {
      if (firsts_[lowest_] == kNone) continue;
      const Link link = links_[firsts_[lowest_]];
      firsts_[lowest_] = link.next;
      item = {lowest_, link.node};
      return true;
    }
    if (heap_.empty()) return false;
    item = heap_.pop();
    return true;
  }

 private:
  // Beyond this, stepping over empty buckets would cost more than the heap does.
  static constexpr std::uint32_t kBuckets = 1024;

  struct Link {
    NodeId node;
    std::uint32_t next;
  };

  Buffer<std::uint32_t> firsts_;  // by cost: a link
  Buffer<Link> links_;
  Heap<Item> heap_;
  std::uint32_t lowest_ = 0, end_ = 0;
};

}  // namespace sofai
