// What the violations of preferences cost, and the metric of a compiled form.
#pragma once

#include "pddl/editor.h"

namespace sofai {

class Penalties {
 public:
  // Both must outlive it.
  Penalties(const Task& task, TaskEditor& editor);

  // Whether violating this preference can make a plan worse.
  bool is_penalised(const Pattern& counter) const;
  // Whether it is certain that no violation makes a plan better.
  bool is_exact() const { return is_exact_; }

  // The effect that pays for one violation.
  Update charge(const Pattern& counter);

  // Call it last. With `counts_own_steps`, a plan's length leaves out the actions that the form
  // adds.
  void rewrite_metric(bool counts_own_steps);

 private:
  Pattern add_counter(const char* name);

  const Task& task_;
  TaskEditor& editor_;
  // By symbol, if the metric is linear: what one more of it costs.
  std::optional<std::vector<double>> weights_;
  std::optional<Pattern> total_;  // of the penalties, once there is one
  bool is_exact_ = true;
};

}  // namespace sofai
