// Setups: steps that do nothing but take one state variable from one value to another, as when a
// lift moves or a machine is retooled. A plan need not remember them. Whenever a step needs another
// value, the quickest setups are put in before it.
#pragma once

#include "dispatch/execution.h"

namespace sofai::dispatch {

class Setups {
 public:
  Setups(const StepTable& table, Deadline& deadline);

  bool is_setup(TimedStepId step) const { return is_setup_[step]; }
  // Atoms that setups connect have one number. Any other fact has kNone.
  std::uint32_t variable_of(FactId fact) const {
    return fact < variable_of_.size() ? variable_of_[fact] : kNone;
  }
  Span<FactId> values_of(std::uint32_t variable) const { return values_[variable]; }

  // When setups alone could have made a fact true. Infinity if they cannot.
  double ready_time(FactId fact, Execution& execution);
  bool set_up(FactId fact, Execution& execution);
  // Appends a move after the setups that it needs. If that fails, nothing changes.
  bool append(const Move& move, Execution& execution);

 private:
  struct Arc {
    TimedStepId step;
    FactId other;
    double length;
  };

  std::optional<std::pair<FactId, FactId>> values_changed_by(TimedStepId step) const;
  FactId current_value(std::uint32_t variable, const Execution& execution) const;
  const std::vector<float>& distances_to(FactId target);

  const StepTable& table_;
  Deadline& deadline_;
  Buffer<bool> is_setup_;                      // by step
  Buffer<std::uint32_t> variable_of_, place_;  // by atom; its place among the variable's values
  Rows<FactId> values_;                        // by variable
  Rows<Arc> leaving_, entering_;               // by atom
  std::vector<std::vector<float>> distances_;  // by target, on first use; then by place
};

}  // namespace sofai::dispatch
