// A part of a task's model. It is built once, by whoever needs it first, and is then read-only.
//
// The building has a fiber of its own. One client's deadline therefore only pauses it, and the same
// or another client goes on from there.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "support/deadline.h"
#include "support/fiber.h"
#include "support/memory.h"

namespace sofai {

template <class T>
class Part {
 public:
  using Build = std::function<std::unique_ptr<const T>(Deadline&)>;

  Part(std::shared_ptr<MemoryBudget> memory, Build build)
      : memory_(MemoryBudget::kUnlimited, std::move(memory)), build_(std::move(build)) {}

  // What it frees goes back to its own budget, and not to that of whoever lets go of it.
  ~Part() {
    const MemoryScope scope(memory_, MemoryScope::kOnlyCount);
    fiber_.reset();
    value_.reset();
  }

  // What `build` returned. All of its work is ticked on `client`, whoever did it, so that a work
  // clock does not depend on who came first. Throws std::bad_alloc if the part does not fit.
  const T* get(Deadline& client) {
    for (std::int64_t charged = 0; !is_built() || charged < work_;) {
      while (!is_built() && work_ < charged + kSlice) advance(client);
      const std::int64_t slice = std::min(kSlice, work_ - charged);
      charged += slice;
      client.tick(slice);
    }
    return value_.get();
  }

  // Does a little of the building, or waits a moment for another client that is doing so.
  void advance(Deadline& client) {
    client.check_without_work();
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return std::this_thread::yield();
    if (error_) std::rethrow_exception(error_);
    if (is_built()) return;
    if (!fiber_) fiber_ = std::make_unique<Fiber>([this] { build(); });
    try {
      fiber_->resume();
    } catch (...) {
      error_ = std::current_exception();
      has_failed_ = true;
      throw;
    }
    work_ = clock_.ticks();
    is_built_ = fiber_->has_ended();
  }

  bool is_built() const { return is_built_; }
  // Null unless it is built.
  const T* peek() const { return is_built() ? value_.get() : nullptr; }
  bool has_failed() const { return has_failed_; }
  std::size_t peak_bytes() const { return memory_.peak(); }

 private:
  static constexpr std::int64_t kSlice = 32'768;  // ticks: about 0.1 ms

  void build() {
    const MemoryScope scope(memory_);
    value_ = build_(clock_);
  }

  MemoryBudget memory_;
  const Build build_;
  // A part that waits for another does no work meanwhile, and must let its own client pause too.
  Deadline clock_ =
      Deadline::work_clock([this, last = std::int64_t{-1}](std::int64_t ticks) mutable {
        if (std::exchange(last, ticks) == ticks || ticks >= work_ + kSlice) fiber_->pause();
      });
  std::mutex mutex_;  // held by the client that runs the fiber
  std::exception_ptr error_;
  std::atomic<std::int64_t> work_{0};
  std::atomic<bool> is_built_{false}, has_failed_{false};
  std::unique_ptr<const T> value_;
  std::unique_ptr<Fiber> fiber_;
};

}  // namespace sofai
