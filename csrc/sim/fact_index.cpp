#include "sim/fact_index.h"

#include "support/sort.h"

namespace sofai {
namespace {

// Sorting the rows costs about as much as this many scans, so it waits until they have been made.
constexpr std::size_t kScansBeforeSorting = 8;
// Up to this many flips are made one by one, and more are merged in.
constexpr std::size_t kFewFlips = 4;
// An order that nobody reads still takes in its flips, once it has this many more than rows.
constexpr std::size_t kSpareFlips = 256;
// The version of a static symbol's orders, which no load outdates.
constexpr std::uint64_t kForEver = ~std::uint64_t{0};

auto by_masked_bits(Atom base, Atom mask) {
  return [=](Atom a, Atom b) {
    return std::pair((a - base) & mask, a) < std::pair((b - base) & mask, b);
  };
}

// Of sorted atoms, keeps one of each that is there an odd number of times.
void cancel_pairs(std::vector<Atom>& atoms) {
  std::size_t kept = 0;
  for (const Atom atom : atoms) {
    if (kept > 0 && atoms[kept - 1] == atom) {
      --kept;
    } else {
      atoms[kept++] = atom;
    }
  }
  atoms.resize(kept);
}

}  // namespace

FactIndex::FactIndex(const Task& task) : task_(&task), orders_(task.symbols.size()) {}

void FactIndex::load(Span<Atom> facts) {
  loaded_ = facts;
  ++version_;
}

void FactIndex::flip(SymbolId symbol, Atom atom, Deadline& deadline) {
  if (orders_[symbol].version < version_) refresh(symbol, deadline);
  for (std::uint32_t id = symbol; id != kNone; id = orders_[id].next) {
    Order& order = orders_[id];
    if (order.version < version_) continue;
    order.flipped.push_back(atom);
    if (order.flipped.size() > order.rows.size() + kSpareFlips) order.apply_flips(deadline);
  }
}

FactIndex::Lookup FactIndex::lookup(SymbolId id, const std::vector<bool>& is_given) {
  const Symbol& symbol = task_->symbols[id];
  Lookup lookup{id, symbol.base, 0, id};
  for (std::size_t index = 0; index < is_given.size(); ++index) {
    const Symbol::Position& position = symbol.positions[index];
    if (is_given[index]) lookup.mask |= position.mask << position.shift;
  }
  // The plain order already sorts by the leading arguments.
  if (std::is_sorted(is_given.rbegin(), is_given.rend())) return lookup;
  while (orders_[lookup.order].mask != lookup.mask) {
    if (orders_[lookup.order].next == kNone) {
      orders_.push_back({symbol.base, lookup.mask});
      orders_[lookup.order].next = orders_.size() - 1;
    }
    lookup.order = orders_[lookup.order].next;
  }
  return lookup;
}

void FactIndex::refresh(SymbolId id, Deadline& deadline) {
  Order& plain = orders_[id];
  if (plain.version >= version_) return plain.apply_flips(deadline);
  const Symbol& symbol = task_->symbols[id];
  const bool is_static = symbol.source == Source::kStatic;
  plain.rows = atoms_of(symbol, is_static ? Span<Atom>(task_->static_facts) : loaded_);
  plain.flipped.clear();
  plain.version = is_static ? kForEver : version_;
  for (std::uint32_t other = plain.next; other != kNone; other = orders_[other].next) {
    orders_[other].scans = 0;
  }
}

Span<Atom> FactIndex::narrow(const Lookup& lookup, Atom key, Deadline& deadline) {
  const Order& plain = orders_[lookup.symbol];
  Order& order = orders_[lookup.order];
  if (order.version < version_) {
    if (++order.scans < kScansBeforeSorting) return plain.rows;
    order.own.assign(plain.rows.begin(), plain.rows.end());
    sort_within(order.own, deadline, by_masked_bits(order.base, order.mask));
    order.rows = order.own;
    order.flipped.clear();
    order.version = plain.version;
  }
  if (!order.flipped.empty()) order.apply_flips(deadline);
  const auto is_before = [&](Atom row) { return lookup.key(row) < key; };
  const Atom* first = std::partition_point(order.rows.begin(), order.rows.end(), is_before);
  const Atom* last = first;
  while (last != order.rows.end() && lookup.key(*last) == key) ++last;
  return {first, static_cast<std::size_t>(last - first)};
}

void FactIndex::Order::apply_flips(Deadline& deadline) {
  const auto less = by_masked_bits(base, mask);
  sort_within(flipped, deadline, less);
  cancel_pairs(flipped);
  if (rows.begin() != own.data() || rows.size() != own.size()) own.assign(rows.begin(), rows.end());
  std::size_t work = 0;
  if (flipped.size() <= kFewFlips) {
    for (const Atom atom : flipped) {
      const auto place = std::lower_bound(own.begin(), own.end(), atom, less);
      work += 8 + (own.end() - place) / 32;
      place != own.end() && *place == atom ? own.erase(place) : own.insert(place, atom);
    }
  } else {
    const auto first_moved = std::lower_bound(own.begin(), own.end(), flipped[0], less);
    const std::vector<Atom> moved(first_moved, own.end());
    own.erase(first_moved, own.end());
    std::set_symmetric_difference(moved.begin(), moved.end(), flipped.begin(), flipped.end(),
                                  std::back_inserter(own), less);
    work = (moved.size() + flipped.size()) / 2;
  }
  rows = own;
  flipped.clear();
  deadline.tick(work);
}

}  // namespace sofai
