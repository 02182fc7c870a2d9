#include "dispatch/dispatcher.h"

#include "dispatch/mending.h"

namespace sofai::dispatch {
namespace {

// This many rules are tried before any change. Later ones get this part of the work, or the larger
// part while no plan meets all goals.
constexpr std::size_t kFirstRules = 4;
constexpr double kShareOfRules = 0.02, kShareOfRulesWithoutPlan = 0.3;
// This share of the changes looks for shortcuts however long that takes, as some rules do.
constexpr double kShareOfShortcuts = 0.05;
// A goal starts as if it had been missed in this many changes.
constexpr double kFirstAbsences = 20;
// The annealing goes in rounds from the best list, each longer than the last. The first has this
// many changes for each errand. Temperatures are in units of what a typical step costs.
constexpr double kFirstRound = 15, kRoundGrowth = 2;
constexpr double kHottest = 0.15, kCoolest = 0.015;
// Beside the makespan, a score counts the errands' ends this much, with most weight on the late
// ones. So progress off the critical path shows. Under other metrics they count far less.
constexpr double kWeightOfEnds = 1, kWeightOfEndsBesideCosts = 0.05;

// What a step that costs anything typically costs, or 0.
double typical_cost(const StepTable& table) {
  double total = 0, count = 0;
  for (const StepFacts& facts : table.facts) {
    total += std::abs(facts.cost);
    count += facts.cost != 0;
  }
  return count == 0 ? 0 : total / count;
}

}  // namespace

Dispatcher::Dispatcher(const TimedModel& model, std::uint64_t seed, Deadline& deadline)
    : deadline_(deadline),
      random_(seed),
      table_(model.task, model.structure, deadline),
      roster_(table_, random_, deadline),
      interleaving_(roster_, deadline),
      changes_(roster_, random_),
      head_starts_(roster_.orders.size()),
      has_missed_home_(roster_.orders.has_optional_ones()),
      absences_(roster_.orders.size(), kFirstAbsences) {
  constexpr double kCostBeforeTime = 4;
  const double step_cost = typical_cost(table_);
  if (table_.makespan_weight > 0) {
    cost_weight_ = 1 / table_.makespan_weight;
    cost_unit_ = table_.makespan_weight * table_.typical_duration;
  } else {
    cost_weight_ = step_cost > 0 ? kCostBeforeTime * table_.typical_duration / step_cost : 0;
    cost_unit_ = step_cost;
  }
}

void Dispatcher::step() {
  const double began = deadline_.ticks();
  const double share = has_plan_ ? kShareOfRules : kShareOfRulesWithoutPlan;
  const bool is_rule_due = work_on_rules_ < share * (work_on_rules_ + work_on_changes_);
  deadline_.tick(64);
  if (rules_tried_ < kFirstRules || !current_ || is_rule_due) {
    try_rule();
    work_on_rules_ += deadline_.ticks() - began;
  } else {
    try_change();
    work_on_changes_ += deadline_.ticks() - began;
  }
}

void Dispatcher::try_rule() {
  const DispatchRule rule = next_rule();
  dispatch_greedily(roster_, rule, deadline_);
  ++rules_tried_;
  const std::size_t most_missed =
      best_ ? std::max<std::size_t>(best_->missed.size(), 1) : head_starts_.size();
  for (GoalNumber goal = 0; goal < head_starts_.size(); ++goal) {
    if (roster_.orders.is_optional(goal)) break;
    head_starts_[goal] =
        roster_.is_met(goal) ? head_starts_[goal] * 0.9 : 1 + head_starts_[goal] * 2;
  }
  std::optional<Attempt> attempt = carry_out(roster_.errands(), most_missed);
  for (GoalNumber goal = 0; goal < head_starts_.size(); ++goal) {
    deadline_.tick();
    has_missed_home_ |= !roster_.orders.is_order(goal) && !roster_.is_met(goal);
  }
  if (attempt && (!best_ || attempt->is_better_than(*best_))) adopt(std::move(*attempt));
}

// The first rule is the plainest.
DispatchRule Dispatcher::next_rule() {
  const auto one_of = [&](std::initializer_list<double> values) {
    return values.begin()[rules_tried_ == 0 ? 0 : random_.below(values.size())];
  };
  DispatchRule rule;
  rule.taste.effort_weight = one_of({0.3, 0.3, 1, 3});
  rule.taste.cost_weight = cost_weight_ * one_of({20, 1, 4, 20});
  rule.taste.noise = one_of({0, 0, 0.5, 2});
  rule.taste.seed = random_.below(kNone);
  rule.taste.seeks_shortcuts = rules_tried_ % kFirstRules == kFirstRules - 1;
  rule.brevity = one_of({0, 0, 0, 1, -0.3});
  rule.urgency = one_of({0.3, 0, 0.3, 1});
  if (!has_plan_ && rules_tried_ > 0) rule.urgency *= one_of({1, 3, 10, 30});
  rule.persistence = one_of({2, 0, 0, 2, 2, 10, 50});
  if (table_.has_batches) rule.patience = one_of({1, 0, 0.5, 2});
  if (roster_.orders.has_optional_ones()) rule.greed = one_of({0.3, 0, 0.15, 0.5, 1});
  rule.looks_home = has_missed_home_ && one_of({1, 1, 1, 0}) != 0;
  rule.head_starts = head_starts_;
  return rule;
}

void Dispatcher::try_change() {
  const double allowance = -temperature() * std::log(1 - random_.fraction());
  constexpr double kNoises[] = {0, 1, 4, 16};
  roster_.outlook.taste = {1, cost_weight_, kNoises[random_.below(std::size(kNoises))],
                           random_.below(kNone), random_.fraction() < kShareOfShortcuts};
  const std::size_t missed = current_->missed.size();
  Errands changed = changes_.of(current_->errands, current_->missed);
  std::optional<Attempt> attempt = carry_out(std::move(changed), missed + (missed > 0));
  for (const GoalNumber goal : current_->missed) ++absences_[goal];
  if (!attempt) return;
  const double gain = absences_of(*current_) - absences_of(*attempt);
  if (gain != 0 ? gain > 0 : attempt->is_better_than(*current_, allowance))
    adopt(std::move(*attempt));
}

// Goals that have long been missed count for more, so they come to take the place of easier ones
// (Christiaens and Vanden Berghe, 2020).
double Dispatcher::absences_of(const Attempt& attempt) const {
  double sum = 0;
  for (const GoalNumber goal : attempt.missed) sum += absences_[goal];
  return sum;
}

double Dispatcher::temperature() {
  if (--left_in_round_ < 0) {
    round_length_ =
        std::max(kRoundGrowth * round_length_, kFirstRound * (1 + best_->errands.size()));
    left_in_round_ = round_length_;
    current_ = best_;
  }
  // Where costs depend on the time alone, one goal's part of the cost is the unit.
  const double unit =
      cost_unit_ > 0 ? cost_unit_ : std::abs(best_->score) / (1 + roster_.orders.size());
  return unit * kCoolest * std::pow(kHottest / kCoolest, left_in_round_ / round_length_);
}

std::optional<Dispatcher::Attempt> Dispatcher::carry_out(Errands errands, std::size_t most_missed) {
  std::optional<std::vector<GoalNumber>> missed =
      mend(roster_, std::move(errands), most_missed, random_, deadline_);
  if (!missed) return std::nullopt;
  Attempt attempt{roster_.errands(), std::move(*missed)};
  if (!interleaving_.run(attempt.errands)) return std::nullopt;
  const double cost = interleaving_.execution.cost();
  attempt.score = score_of(attempt.errands, std::isnan(cost) ? 0 : cost);
  if (attempt.missed.empty() && (!has_plan_ || is_cheaper(cost, best_cost_))) {
    has_plan_ = true;
    best_cost_ = cost;
    best_plan_ = interleaving_.execution.plan();
  }
  return attempt;
}

double Dispatcher::score_of(const Errands& errands, double cost) const {
  double sum = 0;
  for (const Errand& errand : errands)
    sum += std::pow(errand.timing.end() * errand.timing.end(), 2);
  const double late_mean = std::sqrt(std::sqrt(sum / std::max<std::size_t>(errands.size(), 1)));
  if (table_.makespan_weight > 0) return cost + kWeightOfEnds * table_.makespan_weight * late_mean;
  const double unit = cost_unit_ > 0 ? cost_unit_ : 1;
  return cost + kWeightOfEndsBesideCosts * unit * late_mean / table_.typical_duration;
}

void Dispatcher::adopt(Attempt attempt) {
  if (!best_ || attempt.is_better_than(*best_)) best_ = attempt;
  current_ = std::move(attempt);
}

}  // namespace sofai::dispatch
