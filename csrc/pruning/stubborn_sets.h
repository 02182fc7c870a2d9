// Partial-order reduction with weak stubborn sets (Valmari, 1989; Sievers and Wehrle, "On Weak
// Stubborn Sets in Classical Planning", IJCAI 2021), found fact by fact (Röger, Helmert, Seipp and
// Sievers, "An Atom-Centric Perspective on Stubborn Sets", SoCS 2020).
//
// Every plan from a state has a step in the set, and the first such step can be moved to the front.
// So some optimal plan begins with an operator of the set.
#pragma once

#include "ground/mutexes.h"

namespace sofai {

class StubbornSets {
 public:
  // The task must be STRIPS.
  StubbornSets(const GroundTask& task, const Mutexes& mutexes, Deadline& deadline);

  // Leaves those of the applicable operators that are in a stubborn set. `state` is not a goal.
  void prune(const GroundState& state, Buffer<OperatorId>& applicable);

 private:
  enum Role : std::uint8_t { kAdds, kDeletes, kNeeds, kRoles };

  static std::size_t row_of(FactId fact, Role role) { return kRoles * std::size_t{fact} + role; }
  FactId choose_missing(Span<FactId> condition, const GroundState& state) const;
  void include(FactId fact, Role role);

  const GroundTask& task_;
  Deadline& deadline_;
  Rows<OperatorId> operators_;  // by fact and role
  Buffer<bool> is_row_included_;
  Buffer<bool, OperatorId> is_included_;
  Buffer<std::size_t> pending_;  // rows
};

}  // namespace sofai
