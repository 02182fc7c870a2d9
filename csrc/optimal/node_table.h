// The packed states that an optimal search has reached, each with the cheapest known way to it. A
// state and its node lie side by side, since looking them up is mostly waiting for memory.
#pragma once

#include "ground/ground_task.h"

namespace sofai {

class NodeTable {
 public:
  struct Node {
    double cost;
    StateId parent;
    OperatorId op;
  };

  NodeTable(std::size_t state_words, Deadline& deadline);

  std::uint32_t size() const { return size_; }
  const Word* state(StateId id) const { return record(id) + kNodeWords; }

  Node node(StateId id) const {
    Node node;
    std::memcpy(static_cast<void*>(&node), record(id), sizeof node);
    return node;
  }

  void set_node(StateId id, const Node& node) {
    std::memcpy(&records_[id * record_words_], &node, sizeof node);
  }

  // Tells it of states that are about to be inserted, so that it can wait for all of them at once.
  // They lie end to end.
  void expect(const Word* states, std::uint32_t count);
  // Inserts one of those. Returns its number, and whether it is new. A known state keeps its node.
  std::pair<StateId, bool> insert(std::uint32_t index, const Node& node);

  bool is_on_path(StateId id, StateId end) const;
  // From the first state to this one.
  std::vector<StateId> states_to(StateId id) const;

 private:
  static constexpr std::size_t kNodeWords = sizeof(Node) / sizeof(Word);

  struct Slot {
    std::uint32_t code = 0;
    StateId id = kNone;
  };

  const Word* record(StateId id) const { return &records_[id * record_words_]; }
  std::size_t home(std::uint32_t code) const { return code >> shift_; }
  void grow();

  const std::size_t state_words_, record_words_;
  Deadline& deadline_;
  Buffer<Word> records_;
  std::uint32_t size_ = 0;
  Buffer<Slot> slots_;
  int shift_ = 26;
  const Word* expected_ = nullptr;
  Buffer<std::uint32_t> codes_;  // of those
};

}  // namespace sofai
