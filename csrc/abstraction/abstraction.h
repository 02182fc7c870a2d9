// An abstraction of a SasTask: a function from its states to few abstract ones, and the transitions
// among those. Each plan of the task is a path to an abstract goal.
#pragma once

#include <memory>

#include "abstraction/sas_task.h"

namespace sofai {

using AbstractId = Id<struct AbstractKind>;  // an abstract state

class AbstractionFunction {
 public:
  virtual ~AbstractionFunction() = default;
  virtual AbstractId operator()(FiniteState state) const = 0;
  // About how many ticks a call takes.
  virtual std::uint32_t work() const = 0;
};

// Operators with the same transitions share a label. One without a label only loops.
struct Abstraction {
  struct Arc {
    AbstractId source;
    std::uint32_t label;
  };

  explicit Abstraction(Deadline& deadline) : arcs(deadline), labels(deadline) {}

  std::uint32_t size() const { return arcs.size(); }

  std::unique_ptr<const AbstractionFunction> function;
  Rows<Arc, AbstractId> arcs;  // by target, and without loops
  std::vector<AbstractId> goals;
  Rows<SasOperatorId> labels;
  std::vector<bool> may_loop;  // by label
};

using SharedAbstraction = std::shared_ptr<const Abstraction>;

}  // namespace sofai
