#include "ground/coroutine.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace sofai {

struct Coroutine::Shared {
  struct Cancelled {};

  // On the body's thread.
  void run() {
    const auto yield = [this] {
      resources.deadline.pause_with([this] { return pause(); }, pause());
    };
    try {
      resources.deadline.pause_with([this] { return pause(); }, end);
      body(resources, yield);
    } catch (const Cancelled&) {
      return;
    } catch (...) {
      error = std::current_exception();
    }
    const std::lock_guard lock(mutex);
    has_ended = true;
    is_running = false;
    turn_changed.notify_one();
  }

  // Hands control back, and returns the end of the next turn.
  double pause() {
    std::unique_lock lock(mutex);
    is_running = false;
    turn_changed.notify_one();
    turn_changed.wait(lock, [this] { return is_running || is_cancelled; });
    if (is_cancelled) throw Cancelled();
    return end;
  }

  Body body;
  Resources resources{Deadline(), 0};
  std::mutex mutex;
  std::condition_variable turn_changed;
  double end = 0;
  bool has_started = false, is_running = false, is_cancelled = false, has_ended = false;
  std::exception_ptr error;
};

Coroutine::Coroutine(Body body) : shared_(std::make_shared<Shared>()) {
  shared_->body = std::move(body);
}

Coroutine::~Coroutine() {
  const std::lock_guard lock(shared_->mutex);
  shared_->is_cancelled = true;
  shared_->turn_changed.notify_one();
}

void Coroutine::resume(double seconds, std::size_t memory_cap) {
  Shared& shared = *shared_;
  std::unique_lock lock(shared.mutex);
  shared.resources.memory_cap = memory_cap;
  shared.end = Deadline::now() + seconds;
  shared.is_running = true;
  if (shared.has_started) {
    shared.turn_changed.notify_one();
  } else {
    std::thread([kept = shared_] { kept->run(); }).detach();
    shared.has_started = true;
  }
  shared.turn_changed.wait(lock, [&] { return !shared.is_running; });
  if (shared.error) std::rethrow_exception(std::exchange(shared.error, nullptr));
}

bool Coroutine::has_ended() const { return shared_->has_ended; }

std::size_t Coroutine::memory_used() const { return shared_->resources.used; }

}  // namespace sofai
