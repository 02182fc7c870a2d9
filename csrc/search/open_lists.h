// Open lists for searches with deferred evaluation. All successors of a state have its value, so an
// entry is a whole range of them.
#pragma once

#include "ground/packed_states.h"
#include "support/random.h"

namespace sofai {

// Places [next, end) of the search's list of moves, which all lead out of `parent`.
struct MoveRange {
  StateId parent;
  std::uint32_t next, end;
};

class OpenList {
 public:
  virtual ~OpenList() = default;
  virtual bool empty() const = 0;
  virtual void push(double key, MoveRange moves) = 0;
  // Takes one move, the first of the range that it returns.
  virtual MoveRange pop() = 0;
};

// The lowest key first, and first in, first out among equal keys.
class LowestFirst : public OpenList {
 public:
  explicit LowestFirst(Deadline& deadline) : heap_(deadline) {}

  bool empty() const override { return heap_.empty(); }

  void push(double key, MoveRange moves) override {
    assert(moves.next < moves.end);
    heap_.push({key, moves});
  }

  MoveRange pop() override {
    const MoveRange moves = heap_.top().moves;
    if (++heap_.top().moves.next == moves.end) heap_.pop();
    return moves;
  }

 private:
  struct Entry {
    bool operator<(const Entry& other) const {
      return std::pair(key, moves.end) > std::pair(other.key, other.moves.end);
    }

    double key;
    MoveRange moves;
  };

  Heap<Entry> heap_;
};

// Exploration by type (Xie, Müller, Holte and Imai, AAAI 2014): a random key, and then a random
// entry with that key. Low keys are drawn more often (Kuroiwa and Beck, ICAPS 2022).
class RandomType : public OpenList {
 public:
  RandomType(Deadline& deadline, std::uint64_t seed) : deadline_(deadline), random_(seed) {}

  bool empty() const override { return types_.empty(); }

  void push(double key, MoveRange moves) override {
    assert(moves.next < moves.end);
    const auto is_lower = [](const Type& type, double wanted) { return type.key < wanted; };
    auto type = std::lower_bound(types_.begin(), types_.end(), key, is_lower);
    if (type == types_.end() || type->key != key) {
      deadline_.tick(types_.size());
      type = types_.insert(type, {key, std::make_unique<Buffer<MoveRange>>(deadline_)});
    }
    type->entries->push_back(moves);
  }

  MoveRange pop() override {
    assert(!empty());
    const std::uint32_t count = types_.size();
    const auto type = types_.begin() + std::min(random_.below(count), random_.below(count));
    Buffer<MoveRange>& entries = *type->entries;
    MoveRange& entry = entries[random_.below(entries.size())];
    const MoveRange moves = entry;
    if (++entry.next == entry.end) entry = entries.pop_back();
    if (entries.empty()) types_.erase(type);
    return moves;
  }

 private:
  struct Type {
    double key;
    std::unique_ptr<Buffer<MoveRange>> entries;
  };

  Deadline& deadline_;
  Random random_;
  std::vector<Type> types_;  // in order of their keys
};

}  // namespace sofai
