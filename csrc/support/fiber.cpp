#include "support/fiber.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <atomic>
#include <cassert>
#include <exception>
#include <utility>

#include "support/memory.h"

#ifdef SOFAI_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif
#ifdef SOFAI_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace sofai {
namespace {

// As large as a thread's. Only the pages that are touched take memory.
constexpr std::size_t kStackBytes = std::size_t{8} << 20;
// An overflow runs into this much forbidden space, which is a multiple of any page size.
constexpr std::size_t kGuardBytes = 64 << 10;

// Mapping a stack and touching its first pages would be much of the time of a tiny task.
std::atomic<char*> spare_stacks[8];

char* take_stack() {
  for (std::atomic<char*>& spare : spare_stacks) {
    if (char* stack = spare.exchange(nullptr)) return stack;
  }
  void* stack = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
  if (stack == MAP_FAILED) throw std::bad_alloc();
  mprotect(stack, kGuardBytes, PROT_NONE);
#ifdef MADV_NOHUGEPAGE
  madvise(stack, kStackBytes, MADV_NOHUGEPAGE);
#endif
  return static_cast<char*>(stack);
}

void give_back_stack(char* stack) {
#ifdef SOFAI_ADDRESS_SANITIZER
  __asan_unpoison_memory_region(stack, kStackBytes);
#endif
  for (std::atomic<char*>& spare : spare_stacks) {
    char* empty = nullptr;
    if (spare.compare_exchange_strong(empty, stack)) return;
  }
  munmap(stack, kStackBytes);
}

// One end of a switch: the fiber, or whoever has resumed it.
struct Side {
  ucontext_t context;
  MemoryScope* scope = nullptr;
  // For the sanitizers, which must be told of each switch.
  const void* stack = nullptr;
  std::size_t stack_bytes = 0;
  void* sanitizer_state = nullptr;
};

void arrive([[maybe_unused]] Side& here, [[maybe_unused]] Side& from) {
#ifdef SOFAI_ADDRESS_SANITIZER
  __sanitizer_finish_switch_fiber(here.sanitizer_state, &from.stack, &from.stack_bytes);
#endif
}

void switch_sides(Side& here, Side& there, [[maybe_unused]] bool is_for_good = false) {
  here.scope = MemoryScope::exchange_innermost(there.scope);
#ifdef SOFAI_ADDRESS_SANITIZER
  void** const state = is_for_good ? nullptr : &here.sanitizer_state;
  __sanitizer_start_switch_fiber(state, there.stack, there.stack_bytes);
#endif
#ifdef SOFAI_THREAD_SANITIZER
  here.sanitizer_state = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(there.sanitizer_state, 0);
#endif
  swapcontext(&here.context, &there.context);
  arrive(here, there);
}

}  // namespace

struct Fiber::State {
  struct Cancelled {};

  // makecontext passes only ints, so the state's address comes in two halves.
  static void enter(std::uint32_t high, std::uint32_t low) {
    State& state = *reinterpret_cast<State*>(std::uintptr_t{high} << 32 | low);
    arrive(state.inside, state.outside);
    try {
      state.body();
    } catch (const Cancelled&) {
    } catch (...) {
      state.error = std::current_exception();
    }
    state.has_ended = true;
    switch_sides(state.inside, state.outside, /*is_for_good=*/true);
  }

  void start() {
    stack = take_stack();
    getcontext(&inside.context);
    inside.stack = inside.context.uc_stack.ss_sp = stack + kGuardBytes;
    inside.stack_bytes = inside.context.uc_stack.ss_size = kStackBytes - kGuardBytes;
    inside.context.uc_link = nullptr;
    const auto address = reinterpret_cast<std::uintptr_t>(this);
    makecontext(&inside.context, reinterpret_cast<void (*)()>(&enter), 2,
                static_cast<std::uint32_t>(address >> 32), static_cast<std::uint32_t>(address));
#ifdef SOFAI_ADDRESS_SANITIZER
    inside.context.uc_stack.ss_size = 0;  // or each switch would clear the whole stack's shadow
#endif
#ifdef SOFAI_THREAD_SANITIZER
    inside.sanitizer_state = __tsan_create_fiber(0);
#endif
  }

  void run_on() {
    switch_sides(outside, inside);
    if (!has_ended) return;
#ifdef SOFAI_THREAD_SANITIZER
    __tsan_destroy_fiber(inside.sanitizer_state);
#endif
    give_back_stack(std::exchange(stack, nullptr));
  }

  std::function<void()> body;
  char* stack = nullptr;  // from its start to its end
  Side inside{}, outside{};
  bool is_cancelled = false, has_ended = false;
  std::exception_ptr error;
};

Fiber::Fiber(std::function<void()> body) : state_(std::make_unique<State>()) {
  state_->body = std::move(body);
}

Fiber::~Fiber() {
  if (!state_->stack) return;
  state_->is_cancelled = true;
  state_->run_on();
  assert(state_->has_ended);
}

void Fiber::resume() {
  assert(!has_ended());
  if (!state_->stack) state_->start();
  state_->run_on();
  if (state_->error) std::rethrow_exception(std::exchange(state_->error, nullptr));
}

void Fiber::pause() {
  State& state = *state_;
  switch_sides(state.inside, state.outside);
  if (state.is_cancelled) throw State::Cancelled();
}

bool Fiber::has_ended() const { return state_->has_ended; }

}  // namespace sofai
