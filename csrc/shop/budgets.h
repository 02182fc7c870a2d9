// Numbers that steps only use up, such as money or material. They are the non-renewable resources
// of project scheduling: their conditions only keep the total that is spent within a limit.
#pragma once

#include "shop/needs.h"
#include "shop/shop.h"

namespace sofai::shop {

class Budgets {
 public:
  Budgets(const NeedIndex& needs, Deadline& deadline);

  // Whether a need is one of those that keep a budget.
  bool settle(const Need& need) const;
  std::vector<Spending> spendings_of(TimedStepId step) const;

  std::vector<double> sizes;

 private:
  void look_at_limit(const Need& need, TimedStepId step);
  double spent_from(Moment moment, TimedStepId step, VariableId variable) const;

  const NeedIndex& needs_;
  const TimedTask& task_;
  Deadline& deadline_;
  std::vector<std::uint32_t> budget_of_;  // by item
};

}  // namespace sofai::shop
