// A function with a stack of its own, which can pause anywhere and be resumed later. It runs on the
// thread that resumes it, so it costs no thread, and it may go on in another.
#pragma once

#include <functional>
#include <memory>

namespace sofai {

class Fiber {
 public:
  explicit Fiber(std::function<void()> body);
  Fiber(const Fiber&) = delete;
  // Unwinds the stack of a body that is paused.
  ~Fiber();

  // Runs the body until it pauses or ends. Throws what the body throws.
  void resume();
  // Only the body calls this, and never inside a `catch` block or a destructor: the record of
  // exceptions in flight belongs to the thread.
  void pause();

  bool has_ended() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sofai
