#pragma once

#include "ground/ground_task.h"

namespace sofai {

// Numbers ground states, and stores each in few bytes: a bit for every fact, or the gaps between
// the facts that hold where those are few.
class PackedStates {
 public:
  // Without `keeps_metric`, states that differ only in the metric's own variables are one state,
  // which comes back with their initial values.
  PackedStates(const GroundTask& task, bool keeps_metric, Deadline& deadline);

  // The state's number, and whether it is new.
  std::pair<StateId, bool> insert(const GroundState& state) { return packed_.insert(pack(state)); }
  StateId find(const GroundState& state) { return packed_.find(pack(state)); }  // or kNone
  void unpack(StateId id, GroundState& state) const;
  std::uint32_t size() const { return packed_.size(); }

 private:
  Span<std::uint8_t> pack(const GroundState& state);

  const Values& initial_values_;
  Deadline& deadline_;
  std::size_t words_;
  bool stores_gaps_;
  std::vector<VariableId> variables_;
  Interner<std::uint8_t, StateId> packed_;
  Buffer<std::uint8_t> scratch_;
};

}  // namespace sofai
