// The one place where memory is counted. Every allocation of the compiled core comes through here,
// those of the standard containers too (see bindings/allocator.cpp), so none can escape a limit.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <thread>

namespace sofai {

// A number of bytes that some work may hold. Threads can share it.
class MemoryBudget {
 public:
  static constexpr std::size_t kUnlimited = std::size_t{1} << 62;

  // What it holds also counts against its `parent`, for as long as it lives.
  explicit MemoryBudget(std::size_t limit, std::shared_ptr<MemoryBudget> parent = nullptr);
  MemoryBudget(const MemoryBudget&) = delete;
  ~MemoryBudget();

  std::size_t used() const;
  std::size_t peak() const { return peak_; }
  // The lowest among its own limit and those of its ancestors.
  std::size_t limit() const;
  void set_limit(std::size_t bytes);
  // Counts bytes as held, even past the limit. A negative number gives them back.
  void add(std::int64_t bytes);

 private:
  friend class MemoryScope;

  // Whether it, or an ancestor, holds more than this part of its limit.
  bool is_over(double part) const;
  void trim_heap_if_needed();

  const std::shared_ptr<MemoryBudget> parent_;
  std::atomic<std::int64_t> limit_{0}, used_{0}, peak_{0};
  std::atomic<std::int64_t> freed_{0};  // in one without a parent: since the heap was trimmed
};

// While it lives, whatever this thread or fiber allocates is charged to a budget, and whatever it
// frees is given back. An allocation that would pass the limit throws std::bad_alloc.
class MemoryScope {
 public:
  enum Policy {
    kRefuse,
    kOnlyCount,  // for bookkeeping that must not fail halfway
  };

  explicit MemoryScope(MemoryBudget& budget, Policy policy = kRefuse);
  MemoryScope(const MemoryScope&) = delete;
  ~MemoryScope();

  // Of the innermost scope's budget, or kUnlimited outside any.
  static std::size_t limit();
  // Of the same budget, or 0.
  static std::size_t used();
  // For fibers, each of which has scopes of its own. Returns the one that was innermost.
  static MemoryScope* exchange_innermost(MemoryScope* scope);

  static void charge(std::size_t bytes);
  static void credit(std::size_t bytes);
  // Whether the budget is so full that freed pages should go back to the system.
  static bool is_tight();

 private:
  void settle();

  MemoryBudget& budget_;
  const Policy policy_;
  MemoryScope* const outer_;
  std::int64_t unsettled_ = 0;  // small amounts add up here, so that threads seldom meet
};

// Calls `work` in a scope of `budget`. Its result belongs to the caller, and does not stay charged.
template <class Work>
auto counted_in(MemoryBudget& budget, const Work& work) {
  std::optional<decltype(work())> charged;
  {
    const MemoryScope scope(budget);
    charged.emplace(work());
  }
  auto copy = *charged;
  const MemoryScope scope(budget);
  charged.reset();
  return copy;
}

// As malloc and free, but counted. `allocate` throws std::bad_alloc.
void* allocate(std::size_t bytes);
void* allocate_aligned(std::size_t bytes, std::size_t alignment);
void deallocate(void* block) noexcept;

// Blocks that grow without a long copy, which no deadline could interrupt. A block starts as a null
// pointer with 0 bytes. If growing throws, the block stays as it was.
void* grow_block(void* block, std::size_t bytes, std::size_t new_bytes);
void free_block(void* block, std::size_t bytes) noexcept;

// Lets go of an owner of about `bytes`. Handing gigabytes back to the system takes longer than a
// deadline allows, so a large one goes on a thread of its own, and its destructor must touch
// nothing that it does not own.
template <class Owner>
void free_without_waiting(Owner owner, std::size_t bytes) {
  constexpr std::size_t kMostBytesFreedAtOnce = std::size_t{16} << 20;
  if (bytes <= kMostBytesFreedAtOnce) return;
  try {
    std::thread([kept = std::move(owner)] {}).detach();
  } catch (const std::exception&) {
    // No thread could be had, so it has been freed here.
  }
}

}  // namespace sofai
