// Works out what one step of a routing task asks and does, as segments.
#pragma once

#include <unordered_map>

#include "routing/roles.h"
#include "routing/segment.h"
#include "timed/structure.h"

namespace sofai::routing {

// The task has something that routes cannot express.
struct NotRouting {};

// A step within one choice among its windows, and on one side of each due date.
struct Slot {
  Segment segment;
  std::uint64_t choice = 0;  // which windows and sides
};

struct StepReading {
  double duration = 0;
  std::vector<Slot> slots;
  // Other orders that it asks about.
  OrderId needs_done = kNone, needs_open = kNone;
};

// Its calls may throw NotRouting.
class StepReader {
 public:
  // A step that may have to queue is taken to wait for `queueing` times its duration.
  StepReader(const TimedTask& task, const Roles& roles, Span<double> weights, double queueing,
             Deadline& deadline);

  // Puts a vehicle into the state in which just these of its atoms hold.
  void enter(VehicleId vehicle, Span<FactId> atoms);

  // Null if the step does not apply in that state. Otherwise `successor` has the state after it.
  // The reading lasts until the next call.
  const StepReading* read(TimedStepId step, std::vector<FactId>& successor);
  // The same for the vehicle's goals.
  const StepReading* read_goals();
  // Whether a step that it has read may really take another time: it queues, refills, or waits for
  // other orders.
  bool has_estimated() const { return has_estimated_; }

 private:
  enum class FactKind : std::uint8_t {
    kUnknown,
    kInState,
    kOfOrder,
    kAboard,
    kTimed,
    kLoad,
    kOfDuration
  };

  struct LoadLimit {
    VariableId variable;
    double least, most;  // of its distance from its initial value
  };

  void begin(OrderId order);
  bool take(TimedStepId step);
  bool choose_duration(TimedStepId step);
  bool choose_refill(TimedStepId step, VariableId load, double rate);
  double lowest_level(VariableId load, double direction);
  bool require(Span<FactId> facts, Moment moment);
  bool require(FactId fact, Moment moment);
  void note_other_order(FactId fact, OrderId order);
  void limit_load(FactId fact);
  void split_slots(FactId fact, Moment moment, std::optional<double> cost_if_true);
  void apply(OperatorId op, Moment moment);
  double apply_updates(EffectId effect, bool only_costs);
  double fixed_value(Quantity quantity) const;
  void set(FactId atom, bool truth);
  bool finish(TimedStepId step);

  FactKind kind_of(FactId fact);
  FactKind classify(FactId fact) const;
  void add_to_load(VariableId variable, const LoadChange& change);
  const std::vector<std::pair<TimeWindow, bool>>& truth_over_time(FactId fact);

  const TimedTask& task_;
  const Roles& roles_;
  const Span<double> weights_;
  const double queueing_;
  Deadline& deadline_;
  std::vector<FactKind> kinds_;  // by fact
  std::unordered_map<std::uint32_t, std::vector<std::pair<TimeWindow, bool>>> timelines_;
  std::unordered_map<std::uint32_t, LoadLimit> limits_;  // both by fact

  std::unordered_map<std::uint32_t, double> lowest_levels_;  // by variable
  bool has_estimated_ = false;

  VehicleId vehicle_ = kNone;
  std::vector<FactId> entered_;
  GroundState state_;

  // Of the step that is being read.
  OrderId order_ = kNone;
  bool is_without_vehicle_ = false;
  StepReading reading_;
  VariableId refilled_ = kNone;
  double full_level_ = 0;  // of that load
  Segment common_;         // what all its slots share
  std::vector<Slot> split_;
  std::vector<EffectId> firing_;
  std::vector<FactId> turned_;
};

}  // namespace sofai::routing
