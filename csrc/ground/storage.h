// Containers for structures that can reach gigabytes. Filling and growing them ticks a deadline,
// and never blocks it for long. Reading does not, so threads can share one that is no longer
// changed.
#pragma once

#include <algorithm>
#include <cstring>
#include <new>
#include <type_traits>
#include <utility>

#include "ground/ids.h"
#include "support/deadline.h"
#include "support/hash.h"
#include "support/memory.h"
#include "support/span.h"

namespace sofai {

// A vector that grows without copying its items, once they are many. With a kind of id as its
// `Index`, it is a table with an item for each id.
template <class T, class Index = std::size_t>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit Buffer(Deadline& deadline) : deadline_(&deadline) {}
  Buffer(Deadline& deadline, std::size_t count, const T& item) : Buffer(deadline) {
    assign(count, item);
  }
  Buffer(Buffer&& other) noexcept : deadline_(other.deadline_) { swap(other); }
  ~Buffer() { free_block(items_, capacity_ * sizeof(T)); }

  void swap(Buffer& other) noexcept {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  void push_back(T item) {
    if (size_ == capacity_) reserve(size_ + 1);
    items_[size_++] = item;
  }

  template <class Items = Span<T>>
  void append(const Items& items) {
    reserve(size_ + items.size());
    std::copy(items.begin(), items.end(), items_ + size_);
    size_ += items.size();
  }

  void assign(std::size_t count, const T& item) {
    size_ = 0;
    resize(count, item);
  }

  void assign(Span<T> items) {
    reserve(items.size());
    size_ = 0;
    while (size_ < items.size()) {
      const std::size_t length = std::min(kBlock, items.size() - size_);
      deadline_->tick(length * sizeof(T) / kBytesPerTick);
      append({items.begin() + size_, length});
    }
  }

  // New places are filled with `item`.
  void resize(std::size_t count, const T& item = T()) {
    reserve(count);
    while (size_ < count) {
      const std::size_t length = std::min(kBlock, count - size_);
      deadline_->tick(length * sizeof(T) / kBytesPerTick);
      std::fill_n(items_ + size_, length, item);
      size_ += length;
    }
    size_ = count;
  }

  T pop_back() {
    assert(!empty());
    return items_[--size_];
  }

  void clear() { size_ = 0; }
  bool empty() const { return size_ == 0; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(size_); }
  T& operator[](Index index) {
    assert(index < size_);
    return items_[index];
  }
  const T& operator[](Index index) const {
    assert(index < size_);
    return items_[index];
  }
  Ids<Index> ids() const { return Ids<Index>(size()); }
  Index next_id() const { return Index(size_); }  // of the item that is pushed next
  T& back() { return (*this)[Index(size_ - 1)]; }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }
  operator Span<T>() const { return {items_, size_}; }

 private:
  static constexpr std::size_t kBlock = 4096;  // items written between two looks at the deadline
  static constexpr std::size_t kBytesPerTick = 64;

  void reserve(std::size_t count) {
    if (count > capacity_) grow(count);
  }

  // A large one grows by a quarter, which keeps what is charged close to what is used.
  [[gnu::noinline]] void grow(std::size_t count) {
    if (count >= kNone) throw std::bad_alloc();
    const std::size_t more = 16 + (capacity_ < kBlock ? capacity_ : capacity_ / 4);
    count = std::min<std::size_t>(kNone - 1, std::max(count, capacity_ + more));
    items_ = static_cast<T*>(grow_block(items_, capacity_ * sizeof(T), count * sizeof(T)));
    capacity_ = count;
  }

  Deadline* deadline_;
  T* items_ = nullptr;
  std::size_t size_ = 0, capacity_ = 0;
};

// Sorts the items from `first` on, and drops their repeats.
template <class T>
void sort_unique_from(Buffer<T>& items, std::size_t first = 0) {
  std::sort(items.begin() + first, items.end());
  items.resize(std::unique(items.begin() + first, items.end()) - items.begin());
}

// A priority queue, with the item that compares greatest on top.
template <class T>
class Heap {
 public:
  explicit Heap(Deadline& deadline) : items_(deadline) {}

  void push(const T& item) {
    items_.push_back(item);
    std::push_heap(items_.begin(), items_.end());
  }

  T pop() {
    assert(!empty());
    std::pop_heap(items_.begin(), items_.end());
    return items_.pop_back();
  }

  // It may be changed in ways that keep its rank.
  T& top() { return items_[0]; }
  bool empty() const { return items_.empty(); }
  void clear() { items_.clear(); }

 private:
  Buffer<T> items_;
};

// A list of lists, stored end to end.
template <class T, class Index = std::size_t>
class Rows {
 public:
  explicit Rows(Deadline& deadline) : items_(deadline), ends_(deadline) { ends_.push_back(0); }

  void push_back(Span<T> row) {
    items_.append(row);
    ends_.push_back(items_.size());
  }

  void swap(Rows& other) noexcept {
    items_.swap(other.items_);
    ends_.swap(other.ends_);
  }

  Span<T> operator[](Index row) const {
    return {items_.begin() + ends_[row], ends_[row + 1] - ends_[row]};
  }

  std::uint32_t size() const { return ends_.size() - 1; }
  Ids<Index> ids() const { return Ids<Index>(size()); }
  std::uint32_t item_count() const { return items_.size(); }

  // Fills `count` rows from each(put), which calls put(row, item) and is run twice.
  template <class Each>
  void group(std::size_t count, Deadline& deadline, Each each) {
    ends_.assign(count + 1, 0);
    each([&](Index row, const T&) {
      deadline.tick();
      ++ends_[row + 1];
    });
    // Each row's size becomes its start, which the second run moves on to its end.
    std::uint32_t total = 0;
    for (std::size_t row = 1; row <= count; ++row) total += std::exchange(ends_[row], total);
    items_.assign(total, T());
    each([&](Index row, const T& item) {
      deadline.tick(2);
      items_[ends_[row + 1]++] = item;
    });
  }

 private:
  Buffer<T> items_;
  Buffer<std::uint32_t> ends_;
};

// Numbers distinct rows in order of arrival.
template <class T, class Index = std::uint32_t>
class Interner {
 public:
  explicit Interner(Deadline& deadline) : deadline_(deadline), rows_(deadline), slots_(deadline) {
    slots_.assign(64, {});
  }

  // kNone for a row that was never inserted.
  Index find(Span<T> row) const { return slots_[locate(row, hash(row))].id; }

  // The row's number, and whether it is new.
  std::pair<Index, bool> insert(Span<T> row) {
    if (2 * std::size_t{size()} >= slots_.size()) grow();
    const std::uint32_t code = hash(row);
    Slot& slot = slots_[locate(row, code)];
    if (slot.id != kNone) return {slot.id, false};
    rows_.push_back(row);
    slot = {code, Index(size() - 1)};
    return {slot.id, true};
  }

  Span<T> operator[](Index id) const { return rows_[id]; }
  std::uint32_t size() const { return rows_.size(); }

 private:
  struct Slot {
    std::uint32_t code = 0;
    Index id = kNone;
  };

  static std::uint32_t hash(Span<T> row) {
    const char* bytes = reinterpret_cast<const char*>(row.begin());
    std::size_t left = row.size() * sizeof(T);
    std::uint64_t code = left;
    std::uint64_t word = 0;
    for (; left >= sizeof word; left -= sizeof word, bytes += sizeof word) {
      std::memcpy(&word, bytes, sizeof word);
      code = mix(code, word);
    }
    for (word = 0; left > 0; --left) word = word << 8 | static_cast<unsigned char>(*bytes++);
    return static_cast<std::uint32_t>(mix(code, word) * kGoldenRatio >> 32);
  }

  std::size_t locate(Span<T> row, std::uint32_t code) const {
    for (std::size_t index = code;; ++index) {
      const Slot& slot = slots_[index &= slots_.size() - 1];
      if (slot.id == kNone) return index;
      if (slot.code != code) continue;
      const Span<T> known = rows_[slot.id];
      if (std::equal(row.begin(), row.end(), known.begin(), known.end())) return index;
    }
  }

  void grow() {
    Buffer<Slot> larger(deadline_);
    larger.assign(2 * std::size_t{slots_.size()}, {});
    for (const Slot& slot : slots_) {
      deadline_.tick();
      if (slot.id == kNone) continue;
      std::size_t index = slot.code;
      while (larger[index &= larger.size() - 1].id != kNone) ++index;
      larger[index] = slot;
    }
    slots_.swap(larger);
  }

  Deadline& deadline_;
  Rows<T> rows_;
  Buffer<Slot> slots_;
};

// Numbers distinct 64-bit keys in order of arrival. The first `dense` keys from `origin` are looked
// up in a plain table, and the others by hashing.
class KeyNumbers {
 public:
  explicit KeyNumbers(Deadline& deadline, std::uint64_t origin = 0, std::size_t dense = 0)
      : origin_(origin),
        table_(deadline, dense, kNone),
        hashed_(deadline),
        hashed_numbers_(deadline),
        keys_(deadline) {}

  // kNone for a key that was never inserted.
  std::uint32_t find(std::uint64_t key) const {
    if (key - origin_ < table_.size()) return table_[key - origin_];
    const std::uint32_t id = hashed_.find({&key, 1});
    return id == kNone ? kNone : hashed_numbers_[id];
  }

  // The key's number, and whether it is new.
  std::pair<std::uint32_t, bool> insert(std::uint64_t key) {
    if (const std::uint32_t known = find(key); known != kNone) return {known, false};
    if (key - origin_ < table_.size()) {
      table_[key - origin_] = size();
    } else {
      hashed_.insert({&key, 1});
      hashed_numbers_.push_back(size());
    }
    keys_.push_back(key);
    return {size() - 1, true};
  }

  std::uint64_t operator[](std::uint32_t number) const { return keys_[number]; }
  std::uint32_t size() const { return keys_.size(); }

 private:
  std::uint64_t origin_;
  Buffer<std::uint32_t> table_;
  Interner<std::uint64_t> hashed_;
  Buffer<std::uint32_t> hashed_numbers_;
  Buffer<std::uint64_t> keys_;
};

}  // namespace sofai
