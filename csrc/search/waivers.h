// The operators by which a plan of a compiled form gives up preferences (see compile/compile.h).
#pragma once

#include "model/scratch.h"

namespace sofai {

// Whether the task is a compiled form with such actions.
bool has_waivers(const Task& task);

class Waivers {
 public:
  // A plan in which each waiver stands just before the step that needs it, or at the end.
  struct Completed {
    Path path;
    double cost;
  };

  explicit Waivers(Scratch& scratch);

  const std::vector<OperatorId>& all() const { return all_; }
  bool is_waiver(OperatorId op) const { return is_waiver_[op]; }

  // These two change a state so that a search from it can count on a waiver, or cannot use it. The
  // state must then be completed.
  void grant(OperatorId waiver, GroundState& state) const;
  void forbid(OperatorId waiver, GroundState& state) const;

  // The other steps of a path, less those that do not apply, with just the waivers that they need.
  // Nothing if that is no plan.
  std::optional<Completed> complete(const Path& path);

 private:
  bool waive_for(Span<FactId> needed, GroundState& state, Completed& plan);

  Scratch& scratch_;
  const GroundTask& task_;
  std::vector<OperatorId> all_;
  std::vector<bool> is_waiver_;
  std::vector<OperatorId> waiver_for_;  // by fact: one that makes it true, or kNone
};

}  // namespace sofai
