// The true atoms of each predicate, in every order that some join looks them up by. All joins over
// one state share it. An order is sorted only once that pays, and then follows the changes.
#pragma once

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

class FactIndex {
 public:
  // A way to find the atoms of one symbol that have given arguments in some positions.
  struct Lookup {
    Atom key(Atom atom) const { return (atom - base) & mask; }

    SymbolId symbol;
    Atom base, mask;
    std::uint32_t order;
  };

  explicit FactIndex(const Task& task);
  FactIndex(FactIndex&&) = default;

  // Sets the fluent facts. They are sorted, and must stay alive and unchanged.
  void load(Span<Atom> facts);
  // Adds a fluent fact that is false, or removes one that is true.
  void flip(SymbolId symbol, Atom atom, Deadline& deadline);

  // `is_given` is by position.
  Lookup lookup(SymbolId symbol, const std::vector<bool>& is_given);

  // The results of these two last until the facts change.
  Span<Atom> all(SymbolId symbol, Deadline& deadline) {
    Order& order = orders_[symbol];
    if (order.version < version_ || !order.flipped.empty()) refresh(symbol, deadline);
    return order.rows;
  }
  // A range that holds every atom with this key, and maybe others.
  Span<Atom> candidates(const Lookup& lookup, Atom key, Deadline& deadline) {
    const Span<Atom> rows = all(lookup.symbol, deadline);
    if (rows.size() <= kShortScan || lookup.mask == 0) return rows;
    return narrow(lookup, key, deadline);
  }

 private:
  // Scanning this many rows, which fill two cache lines, is as quick as a binary search.
  static constexpr std::size_t kShortScan = 16;

  // One symbol's atoms, sorted by the bits of `mask` and then as numbers.
  struct Order {
    void apply_flips(Deadline& deadline);

    Atom base = 0, mask = 0;
    Span<Atom> rows = {};  // in `own`, or else among the task's or the loaded facts
    std::vector<Atom> own = {};
    std::vector<Atom> flipped = {};  // since `rows` was last right
    std::uint64_t version = 0;       // of the loaded facts that `rows` began with
    std::size_t scans = 0;           // that it would have saved, since it was last sorted
    std::uint32_t next = kNone;      // the symbol's next order
  };

  void refresh(SymbolId symbol, Deadline& deadline);
  Span<Atom> narrow(const Lookup& lookup, Atom key, Deadline& deadline);

  const Task* task_;
  std::vector<Order> orders_;  // first each symbol's plain one
  Span<Atom> loaded_;
  std::uint64_t version_ = 1;
};

}  // namespace sofai
