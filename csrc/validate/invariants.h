// The `over all` conditions that are in force while a timed plan runs.
//
// An invariant is tested after each of its first few happenings, which is all that most need. One
// that lasts longer is then tested only when something that it reads changes, and once for all the
// steps that share it. So many overlapping steps do not make a plan's check quadratic.
#pragma once

#include <map>
#include <tuple>

#include "sim/plan.h"
#include "temporal/reads.h"

namespace sofai {

class Invariants {
 public:
  // A step that needs an invariant: to go on, or else for one of its conditional effects.
  struct Holder {
    std::uint32_t step;
    std::uint32_t promise;  // the number of that effect, or kNone
    Timing timing;
  };

  Invariants(const Task& task, World& world) : task_(task), world_(world) {}

  void reset(Deadline& deadline);
  // Puts in force those of `conditions` that are `over all`. The first `bound` slots have objects.
  void add(const Holder& holder, const std::vector<Condition>& conditions, const Binding& binding,
           std::size_t bound);
  // Call it with each change, just before that is made.
  void note(const Change& change);
  // Call it after each happening. It gives the running steps whose invariants have just failed.
  const std::vector<Holder>& broken(double now);

 private:
  struct Polled {
    Holder holder;
    const Condition* condition;
    std::size_t first_object, bound;  // its binding, in `objects_`
    std::uint32_t tests = 0;
  };
  // A condition with the objects and the duration that it mentions. The others are left 0.
  using Instance = std::tuple<const Condition*, std::vector<ObjectId>, double>;
  struct Watched {
    const Instance* instance;
    std::vector<Holder> holders;
    double until = 0;  // the last end of a holder, or the time at which it failed
    bool is_due = false;
  };

  void test_watched();
  void test_polled();
  void watch(const Polled& invariant);
  void wake_readers_of(Atom atom);
  bool holds(const Condition& condition, Span<ObjectId> objects, double duration);

  const Task& task_;
  World& world_;
  Deadline* deadline_ = nullptr;
  Binding binding_{};
  double now_ = 0;
  std::vector<Holder> broken_;

  std::vector<Polled> polled_;
  std::vector<ObjectId> objects_;

  std::vector<Watched> watched_;
  std::map<Instance, std::uint32_t> numbers_;           // in `watched_`
  std::map<Atom, std::vector<std::uint32_t>> readers_;  // likewise
  std::vector<std::uint32_t> due_;
};

}  // namespace sofai
