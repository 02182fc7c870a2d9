// Projections onto a few variables, whose goal distances are pattern databases (Edelkamp, ECP
// 2001). They leave out the abstract states that hold a mutex (Haslum, Bonet and Geffner, AAAI
// 2005).
#pragma once

#include "abstraction/abstraction.h"
#include "support/flat_map.h"

namespace sofai {

using VariablePattern = Span<FiniteId>;

class Projector {
 public:
  Projector(const SasTask& task, Deadline& deadline);

  // Null if it would take more than about `work` ticks.
  SharedAbstraction project(VariablePattern pattern, double work);

 private:
  // The values that a label needs and sets, each as the digits of a number. A digit is one more
  // than the value, or 0 for none.
  struct Label {
    std::uint32_t needs = 0, sets = 0;
  };
  struct Transition {
    AbstractId target;
    Abstraction::Arc arc;
  };

  void find_labels(Abstraction& abstraction);
  double count_arcs() const;
  std::uint32_t number_states(std::vector<AbstractId>& goals);
  void add_transitions(std::uint32_t label, Abstraction& abstraction);
  FiniteValue digit_value(std::uint32_t digits, std::size_t place) const;

  const SasTask& task_;
  Deadline& deadline_;
  Buffer<Label, SasOperatorId> label_of_;  // empty between calls

  VariablePattern pattern_;
  std::vector<std::uint32_t> strides_, digit_strides_;  // by place in the pattern
  std::vector<AbstractId> states_;                      // by rank
  std::vector<Label> labels_;
  Buffer<SasOperatorId> relevant_;
  Buffer<std::uint32_t> label_numbers_;  // of those
  Buffer<Transition> transitions_;
  Buffer<std::uint32_t> sources_, targets_;  // ranks
};

}  // namespace sofai
