// Work that can be paused at any tick of its deadline, and resumed later. It runs on a thread of
// its own, but only while its caller waits, so the two never run at once and share data freely.
#pragma once

#include <memory>

#include "ground/storage.h"

namespace sofai {

class Coroutine {
 public:
  // The body can call `yield` to pause before its time is up.
  using Body = std::function<void(Resources& resources, const std::function<void()>& yield)>;

  explicit Coroutine(Body body);
  Coroutine(const Coroutine&) = delete;
  // Unwinds the body's stack on its own thread, without waiting: handing gigabytes back to the
  // system takes longer than a deadline allows. Its destructors must touch nothing of the caller's.
  ~Coroutine();

  // Runs the body until it yields, ends or has had `seconds`. Throws what the body throws.
  void resume(double seconds, std::size_t memory_cap);

  bool has_ended() const;
  std::size_t memory_used() const;

 private:
  struct Shared;

  std::shared_ptr<Shared> shared_;
};

}  // namespace sofai
