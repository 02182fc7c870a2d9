#include "support/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#ifdef __APPLE__
#include <malloc/malloc.h>
#else
#include <malloc.h>
#endif

namespace sofai {
namespace {

constexpr std::int64_t kMostUnsettledBytes = 32 << 10;
// What malloc keeps beside each block.
constexpr std::size_t kOverheadBytes = 8;
// malloc keeps freed pages for later, and they still count as the process's memory. Once a budget
// is this full, the pages of blocks of this size go back to the system.
constexpr double kTightPart = 0.25;
constexpr std::size_t kLeastReturnedBytes = 64 << 10;
// The pages of smaller blocks go back when the heap is trimmed. That walks through all of it, so it
// waits until this part of the limit has been freed.
constexpr double kLeastTrimmedPart = 1.0 / 64;

thread_local MemoryScope* innermost_scope = nullptr;

std::size_t size_of(void* block) {
#ifdef __APPLE__
  return malloc_size(block);
#else
  return malloc_usable_size(block);
#endif
}

void return_pages(void* block, std::size_t bytes) {
  static const std::uintptr_t page = sysconf(_SC_PAGESIZE);
  const auto address = reinterpret_cast<std::uintptr_t>(block);
  const std::uintptr_t first = (address + page - 1) / page * page;
  const std::uintptr_t last = (address + bytes) / page * page;
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_DONTNEED);
}

void trim_heap() {
#if defined(__GLIBC__)
  malloc_trim(0);
#elif defined(__APPLE__)
  malloc_zone_pressure_relief(nullptr, 0);
#endif
}

// A new block's pages are not yet touched, so it costs nothing to get it before asking.
void* charged(void* block) {
  if (!block) throw std::bad_alloc();
  if (!innermost_scope) return block;
  try {
    MemoryScope::charge(size_of(block) + kOverheadBytes);
  } catch (const std::bad_alloc&) {
    std::free(block);
    throw;
  }
  return block;
}

// realloc is not enough. Once a process has freed a large block, glibc keeps those of up to 32 MiB
// on its heap, and copies them when they grow. On Linux, a large block is therefore a mapping of
// its own, whose pages the kernel moves. Copying a smaller one takes a millisecond at most.
#ifdef __linux__
constexpr std::size_t kLeastMappedBytes = std::size_t{1} << 20;

void* grow_mapping(void* block, std::size_t bytes, std::size_t new_bytes) {
  void* larger =
      block ? mremap(block, bytes, new_bytes, MREMAP_MAYMOVE)
            : mmap(nullptr, new_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return larger == MAP_FAILED ? nullptr : larger;
}

void free_mapping(void* block, std::size_t bytes) { munmap(block, bytes); }
#else
constexpr std::size_t kLeastMappedBytes = 1;

void* grow_mapping(void* block, std::size_t, std::size_t new_bytes) {
  return std::realloc(block, new_bytes);
}

void free_mapping(void* block, std::size_t) { std::free(block); }
#endif

}  // namespace

MemoryBudget::MemoryBudget(std::size_t limit, std::shared_ptr<MemoryBudget> parent)
    : parent_(std::move(parent)) {
  set_limit(limit);
}

MemoryBudget::~MemoryBudget() {
  if (parent_) parent_->add(-used_);
}

std::size_t MemoryBudget::used() const { return std::max<std::int64_t>(used_, 0); }

std::size_t MemoryBudget::limit() const {
  return std::min<std::size_t>(limit_, parent_ ? parent_->limit() : kUnlimited);
}

void MemoryBudget::set_limit(std::size_t bytes) { limit_ = std::min(bytes, kUnlimited); }

void MemoryBudget::add(std::int64_t bytes) {
  const std::int64_t now = used_ += bytes;
  if (now > peak_) peak_ = now;
  if (parent_) return parent_->add(bytes);
  if (bytes < 0) freed_ -= bytes;
}

// What has been freed may still be in the process's memory, beside what is in use.
void MemoryBudget::trim_heap_if_needed() {
  if (parent_) return parent_->trim_heap_if_needed();
  if (used_ + freed_ <= limit_ || freed_ < kLeastTrimmedPart * limit_) return;
  freed_ = 0;
  trim_heap();
}

bool MemoryBudget::is_over(double part) const {
  return used_ > part * limit_ || (parent_ && parent_->is_over(part));
}

MemoryScope::MemoryScope(MemoryBudget& budget, Policy policy)
    : budget_(budget), policy_(policy), outer_(exchange_innermost(this)) {}

MemoryScope::~MemoryScope() {
  settle();
  exchange_innermost(outer_);
}

std::size_t MemoryScope::limit() {
  return innermost_scope ? innermost_scope->budget_.limit() : MemoryBudget::kUnlimited;
}

std::size_t MemoryScope::used() { return innermost_scope ? innermost_scope->budget_.used() : 0; }

// A fiber can go on in another thread, so no caller may keep the variable's address.
[[gnu::noinline]] MemoryScope* MemoryScope::exchange_innermost(MemoryScope* scope) {
  return std::exchange(innermost_scope, scope);
}

void MemoryScope::charge(std::size_t bytes) {
  MemoryScope* const scope = innermost_scope;
  if (!scope) return;
  if (bytes >= MemoryBudget::kUnlimited) throw std::bad_alloc();
  if ((scope->unsettled_ += bytes) <= kMostUnsettledBytes) return;
  scope->settle();
  if (scope->policy_ == kOnlyCount) return;
  if (!scope->budget_.is_over(1)) return scope->budget_.trim_heap_if_needed();
  scope->budget_.add(-static_cast<std::int64_t>(bytes));
  throw std::bad_alloc();
}

void MemoryScope::credit(std::size_t bytes) {
  MemoryScope* const scope = innermost_scope;
  if (scope && (scope->unsettled_ -= bytes) < -kMostUnsettledBytes) scope->settle();
}

bool MemoryScope::is_tight() {
  return innermost_scope && innermost_scope->budget_.is_over(kTightPart);
}

void MemoryScope::settle() {
  if (unsettled_ != 0) budget_.add(std::exchange(unsettled_, 0));
}

void* allocate(std::size_t bytes) { return charged(std::malloc(std::max<std::size_t>(bytes, 1))); }

void* allocate_aligned(std::size_t bytes, std::size_t alignment) {
  void* block;
  return charged(posix_memalign(&block, alignment, bytes) == 0 ? block : nullptr);
}

void deallocate(void* block) noexcept {
  if (!block) return;
  if (innermost_scope) {
    const std::size_t bytes = size_of(block);
    // The pages go back first. Another thread may use the room as soon as it is credited.
    if (bytes >= kLeastReturnedBytes && MemoryScope::is_tight()) return_pages(block, bytes);
    MemoryScope::credit(bytes + kOverheadBytes);
  }
  std::free(block);
}

void* grow_block(void* block, std::size_t bytes, std::size_t new_bytes) {
  const std::size_t mapped_bytes = bytes >= kLeastMappedBytes ? bytes : 0;
  void* larger;
  if (new_bytes < kLeastMappedBytes) {
    larger = allocate(new_bytes);
  } else {
    MemoryScope::charge(new_bytes - mapped_bytes);
    larger = grow_mapping(mapped_bytes > 0 ? block : nullptr, mapped_bytes, new_bytes);
    if (!larger) {
      MemoryScope::credit(new_bytes - mapped_bytes);
      throw std::bad_alloc();
    }
  }
  if (block && mapped_bytes == 0) {
    std::memcpy(larger, block, bytes);
    deallocate(block);
  }
  return larger;
}

void free_block(void* block, std::size_t bytes) noexcept {
  if (bytes < kLeastMappedBytes) return deallocate(block);
  free_mapping(block, bytes);
  MemoryScope::credit(bytes);
}

}  // namespace sofai
