// The moves that a lifted search has yet to take, in queues that take turns (Röger and Helmert,
// ICAPS 2010). A move can stand in several queues, and is taken once.
#pragma once

#include "ground/storage.h"
#include "sim/plan.h"

namespace sofai::lifted {

using NodeNumber = std::uint32_t;
using MoveNumber = std::uint32_t;

class Frontier {
 public:
  enum Queue { kJumps, kPreferredByEstimate, kPreferredByNovelty, kByEstimate, kByNovelty };

  Frontier(const Task& task, Deadline& deadline);

  // A move is any number of steps from a node.
  MoveNumber add(NodeNumber parent, const Plan& steps);
  NodeNumber parent_of(MoveNumber move) const { return moves_[move].parent; }
  Plan steps_of(MoveNumber move) const;

  // The lowest key goes first, and of equal ones the oldest move.
  void push(Queue queue, std::uint64_t key, MoveNumber move) {
    queues_[queue].entries.push({key, move});
  }
  // Nothing once all have been taken.
  std::optional<MoveNumber> pop();
  // Gives jumps and preferred steps many more turns.
  void reward_progress();

 private:
  struct Move {
    NodeNumber parent;
    bool is_taken;
  };
  struct Entry {
    bool operator<(const Entry& other) const {
      return std::tie(key, move) > std::tie(other.key, other.move);
    }

    std::uint64_t key;
    MoveNumber move;
  };
  struct Waiting {
    Heap<Entry> entries;
    std::int64_t turns = 0;  // the queue that has had the fewest goes next
  };

  const Task& task_;
  Deadline& deadline_;
  Buffer<Move> moves_;
  Rows<std::uint32_t> steps_;  // by move: each step's action and arguments, end to end
  std::vector<Waiting> queues_;
  std::vector<std::uint32_t> row_;
};

}  // namespace sofai::lifted
