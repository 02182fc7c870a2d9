#include "shop/recognition.h"

#include <map>
#include <tuple>

#include "shop/activities.h"
#include "shop/budgets.h"
#include "shop/periods.h"
#include "shop/profile.h"
#include "shop/resources.h"
#include "shop/settings.h"

namespace sofai::shop {
namespace {

// A step that only reads a lock keeps out those that take it, but not other readers.
constexpr double kReaderShare = 1.0 / 4096;

// What one more of each variable costs.
Values metric_weights(const TimedTask& task) {
  const Numbers& numbers = task.numbers();
  const LinearForm metric = LinearForm::of(numbers, numbers.metric);
  if (!metric.is_linear()) throw NotAShop();
  Values weights(numbers.initial_values.size());
  for (const auto [variable, weight] : metric.summands)
    weights[variable] = numbers.metric_sign * weight;
  if (weights[task.makespan_variable] < 0) throw NotAShop();
  return weights;
}

class ShopReader {
 public:
  ShopReader(const TimedTask& task, const Structure& structure, Deadline& deadline)
      : task_(task),
        structure_(structure),
        deadline_(deadline),
        weights_(metric_weights(task)),
        needs_(task, structure, deadline),
        counters_(needs_, deadline),
        groups_(find_activities(needs_, counters_, weights_, deadline)),
        budgets_(needs_, deadline),
        periods_(needs_, weights_, deadline),
        group_of_(task.steps.size()),
        declines_(task.steps.size()) {}

  Shop run() {
    for (const Need& goal : needs_.of_goal()) {
      if (!is_contested(goal) || counters_.predecessors_for(goal, {})) continue;
      if (needs_.literals_of(goal).empty()) throw NotAShop();
    }
    analyse_settings();
    Values values = task_.initial_state.values;
    shop_.fixed_cost = task_.cost(values, 0);
    if (std::isnan(shop_.fixed_cost)) throw NotAShop();
    shop_.cost_of_time = weights_[task_.makespan_variable] * kTimeGrid;
    shop_.budgets = budgets_.sizes;
    shop_.resource_count = task_.item_count();
    for (const Capacity& capacity : structure_.capacities) add_cuts(capacity);
    for (const StepGroup& group : groups_) add_activity(group);
    for (const TimedStepId step : settings_.setups) {
      if (std::optional<Operation> setup = operation_of(step))
        shop_.setups.push_back(std::move(*setup));
    }
    turn_constant_settings_into_resources();
    return std::move(shop_);
  }

 private:
  // Whether steps have a say in a need, other than through resources and budgets.
  bool is_contested(const Need& need) const {
    return needs_.depends_on_steps(need) && !needs_.is_about_resource(need) &&
           !budgets_.settle(need);
  }

  // A step that declines needs only what is true until the work begins.
  bool is_settled(TimedStepId step, const Need& need) const {
    return declines_[step] || (group_of_[step] && group_of_[step]->settles(need));
  }

  void analyse_settings() {
    std::vector<bool> is_in_activity(task_.steps.size());
    for (const StepGroup& group : groups_) {
      for (const TimedStepId step : group.steps) group_of_[step] = &group;
      for (const TimedStepId step : group.declining_steps) declines_[step] = true;
    }
    for (const TimedStepId step : task_.steps.ids())
      is_in_activity[step] = group_of_[step] || declines_[step];
    const auto is_open = [&](TimedStepId step, const Need& need) {
      return is_contested(need) && !is_settled(step, need);
    };
    settings_ = find_settings(needs_, is_in_activity, is_open, deadline_);
    for (const std::uint32_t count : settings_.value_counts)
      shop_.settings.emplace_back().value_count = count;
  }

  // A setting that each step leaves as it found it is a lock, such as a number that is set to 1 at
  // the start and to 0 at the end.
  void turn_constant_settings_into_resources() {
    const auto is_constant = [](const Setting& setting) { return setting.value_count == 1; };
    std::vector<Setting>& settings = shop_.settings;
    if (std::none_of(settings.begin(), settings.end(), is_constant)) return;
    std::vector<std::uint32_t> new_ids;  // of a setting or a resource
    std::uint32_t kept = 0;
    for (const Setting& setting : settings)
      new_ids.push_back(is_constant(setting) ? shop_.resource_count++ : kept++);
    each_operation(shop_, [&](Operation& operation) {
      deadline_.tick(16);
      for (Use& use : std::exchange(operation.uses, {})) {
        const bool is_lock = is_constant(settings[use.setting]);
        use.setting = new_ids[use.setting];
        if (is_lock) operation.claims.push_back({use.setting, use.is_exclusive ? 1 : kReaderShare});
        if (!is_lock) operation.uses.push_back(std::move(use));
      }
    });
    settings.erase(std::remove_if(settings.begin(), settings.end(), is_constant), settings.end());
    const auto is_needless = [](const Operation& setup) { return setup.uses.empty(); };
    shop_.setups.erase(std::remove_if(shop_.setups.begin(), shop_.setups.end(), is_needless),
                       shop_.setups.end());
  }

  void add_cuts(const Capacity& capacity) {
    for (const auto [from, to, amount] : capacity.cuts) {
      const Time start = time_at_or_after(from);
      const Time end = to == Deadline::kNever ? kEndOfCuts : time_at_or_after(to);
      if (start < end)
        shop_.cuts.push_back(
            {{task_.item_of(capacity.variable), amount / capacity.size}, start, end - start});
    }
  }

  void add_activity(const StepGroup& group) {
    Activity activity;
    const auto add_modes = [&](const std::vector<TimedStepId>& steps, bool declines) {
      for (const TimedStepId step : steps) {
        if (std::optional<Operation> operation = operation_of(step))
          activity.modes.push_back({{std::move(*operation)}, {}, declines});
      }
    };
    add_modes(group.steps, false);
    add_modes(group.declining_steps, true);
    if (group.has_reward) activity.modes.push_back({{Operation()}, {}, true});
    if (activity.modes.empty()) activity.modes.push_back(impossible_mode());
    activity.is_wanted = group.has_goal || group.has_reward;
    activity.predecessors = group.predecessors;
    for (const Precedence& before : group.predecessors)
      shop_.activities[before.activity].successors.push_back(shop_.size());
    shop_.activities.push_back(std::move(activity));
  }

  // It is always too late, so the search declines all that its activity leads to.
  Mode impossible_mode() const {
    const auto is_optional = [](const StepGroup& group) {
      return group.has_reward || !group.declining_steps.empty();
    };
    if (std::none_of(groups_.begin(), groups_.end(), is_optional)) throw NotAShop();
    Operation operation;
    operation.periods = {{0, -1, 0}};
    return {{operation}};
  }

  // Nothing if the step can never run.
  std::optional<Operation> operation_of(TimedStepId step) {
    deadline_.tick(256);
    for (const DurationBound& bound : task_.bounds[step]) {
      task_.each_item(bound.amount, [&](ItemId item) {
        if (task_.is_changed_by_steps[item] || task_.is_timed(item)) throw NotAShop();
      });
    }
    const DurationRange range = task_.duration_range(step, task_.initial_state.values);
    if (range.is_empty()) return std::nullopt;
    std::vector<Need> timed;
    for (const Need& need : needs_.of(step)) {
      if (!needs_.depends_on_steps(need) || needs_.depends_on_time(need)) timed.push_back(need);
      // Timed literals leave a lock alone while a step holds it.
      if (!needs_.is_about_lock(need) || !needs_.depends_on_time(need)) continue;
      for (const Moment moment : {Moment::kOverAll, Moment::kEnd})
        timed.push_back({need.fact, need.truth, moment});
    }
    if (range.shortest < range.longest && may_have_to_stretch(step)) throw NotAShop();
    Operation operation;
    operation.step = step;
    operation.duration = time_at_or_after(range.shortest);
    operation.claims = claims_of(step);
    operation.spendings = budgets_.spendings_of(step);
    operation.periods = periods_.periods_of(step, range.shortest, timed);
    operation.uses = std::move(settings_.uses[step]);
    const auto is_too_large = [](const Claim& claim) { return claim.share > Profile::kWhole; };
    const auto is_never_met = [](const Use& use) { return use.transitions.empty(); };
    if (operation.periods.empty() ||
        std::any_of(operation.claims.begin(), operation.claims.end(), is_too_large) ||
        std::any_of(operation.uses.begin(), operation.uses.end(), is_never_met)) {
      return std::nullopt;
    }
    return operation;
  }

  // Operations take their shortest durations. That will not do for a step that must start in a
  // window, and whose end waits for other work.
  bool may_have_to_stretch(TimedStepId step) const {
    bool has_window = false, waits = false;
    for (const Need& need : needs_.of(step)) {
      has_window |= need.moment == Moment::kStart && needs_.depends_on_time(need);
      waits |= need.moment == Moment::kEnd && is_contested(need);
    }
    return has_window && waits;
  }

  // Each resource has the number of its item.
  std::vector<Claim> claims_of(TimedStepId step) const {
    std::vector<Claim> claims;
    for (const Demand& demand : structure_.demands[step]) {
      const Capacity& capacity = structure_.capacities[demand.capacity];
      if (demand.amount == 0) continue;
      claims.push_back(
          {task_.item_of(capacity.variable), demand.amount / std::max(capacity.size, 0.0)});
    }
    const EffectId start = task_.ground.first_effect(task_.steps[step].start);
    for (const Need& need : needs_.of(step)) {
      const auto is_same = [&](const Claim& claim) { return claim.resource == need.fact; };
      if (!needs_.is_about_lock(need) || std::any_of(claims.begin(), claims.end(), is_same))
        continue;
      if (need.truth != structure_.is_true_if_free[need.fact]) throw NotAShop();
      const Span<FactId> turned = (need.truth ? task_.ground.deletes : task_.ground.adds)[start];
      const bool takes_it = std::find(turned.begin(), turned.end(), need.fact) != turned.end();
      claims.push_back({need.fact, takes_it ? 1 : kReaderShare});
    }
    return claims;
  }

  const TimedTask& task_;
  const Structure& structure_;
  Deadline& deadline_;
  const Values weights_;
  const NeedIndex needs_;
  const Counters counters_;
  const std::vector<StepGroup> groups_;
  const Budgets budgets_;
  PeriodFinder periods_;
  SettingAnalysis settings_;
  // By step.
  std::vector<const StepGroup*> group_of_;
  std::vector<bool> declines_;
  Shop shop_;
};

// For an activity on its own, a mode that needs no resource and costs more than some that do
// declines it.
void mark_declining_modes(Activity& activity) {
  if (!activity.predecessors.empty() || !activity.successors.empty()) return;
  const auto takes_effort = [](const Mode& mode) {
    return !mode.operation().claims.empty() || !mode.operation().uses.empty();
  };
  double least = Deadline::kNever;
  for (const Mode& mode : activity.modes) {
    if (takes_effort(mode)) least = std::min(least, least_cost(mode.operation()));
  }
  for (Mode& mode : activity.modes)
    mode.declines |= !takes_effort(mode) && least_cost(mode.operation()) > least;
  std::stable_partition(activity.modes.begin(), activity.modes.end(),
                        [](const Mode& mode) { return !mode.declines; });
}

// The gaps between happenings are left to the plan's last spacing, since they would only keep
// operations out of holes that fit exactly. But where the time of a start matters, they count.
void set_lengths(Shop& shop) {
  Time gap = shop.cuts.empty() ? 0 : kGap;
  each_operation(shop, [&](const Operation& operation) {
    if (operation.periods[0].last != kForever) gap = kGap;
  });
  each_operation(shop, [&](Operation& operation) {
    if (operation.step == kNone) return;
    operation.length = std::max<Time>(operation.duration + gap, operation.claims.empty() ? 0 : 1);
  });
  for (Activity& activity : shop.activities) {
    activity.shortest = activity.modes[0].operation().length;
    for (const Mode& mode : activity.modes) {
      if (!mode.declines) activity.shortest = std::min(activity.shortest, mode.operation().length);
    }
  }
}

// Makes one mode of those that differ in the value from which they change a setting.
void merge_variants(Activity& activity, Deadline& deadline) {
  using Numbers = std::vector<std::uint32_t>;
  std::map<std::tuple<std::vector<Claim>, Numbers, Numbers>, std::uint32_t> repeats;
  std::map<std::tuple<std::vector<Claim>, Numbers, std::uint32_t>, std::size_t> places;
  std::vector<Mode> merged;
  for (Mode& mode : activity.modes) {
    Numbers settings, values;
    for (const Use& use : mode.operation().uses) {
      if (!use.is_exclusive || mode.declines) continue;
      settings.push_back(use.setting);
      values.push_back(use.transitions[0].from);
    }
    std::size_t place = merged.size();
    if (!settings.empty()) {
      deadline.tick(256);
      const std::vector<Claim>& claims = mode.operation().claims;
      const std::uint32_t repeat = repeats[{claims, settings, values}]++;
      place = places.try_emplace({claims, settings, repeat}, place).first->second;
    }
    if (place == merged.size()) merged.push_back({{}, {}, mode.declines});
    merged[place].variants.push_back(std::move(mode.variants[0]));
  }
  activity.modes = std::move(merged);
}

void index_variants(Mode& mode, const std::vector<Setting>& settings) {
  const auto has_one_use = [](const Operation& variant) { return variant.uses.size() == 1; };
  if (mode.variants.size() == 1 ||
      !std::all_of(mode.variants.begin(), mode.variants.end(), has_one_use))
    return;
  const Setting& setting = settings[mode.operation().uses[0].setting];
  if (!setting.changeovers.empty()) return;
  mode.variant_at.assign(setting.value_count, kNone);
  for (std::uint32_t index = 0; index < mode.variants.size(); ++index) {
    for (const Transition& transition : mode.variants[index].uses[0].transitions) {
      std::uint32_t& known = mode.variant_at[transition.from];
      if (known == kNone || mode.variants[index].length < mode.variants[known].length)
        known = index;
    }
  }
}

// The mean of the numbers that are above 0, or `otherwise` if there is none.
class PositiveMean {
 public:
  void add(double number) {
    if (!is_cheaper(0, number)) return;
    sum_ += number;
    ++count_;
  }

  double value_or(double otherwise) const { return count_ == 0 ? otherwise : sum_ / count_; }

 private:
  double sum_ = 0, count_ = 0;
};

// The typical cost is what one choice of a mode, a period, a setup or an order changes.
void set_typical_sizes(Shop& shop) {
  PositiveMean lengths, differences;
  for (const Activity& activity : shop.activities) {
    if (activity.shortest > kGap) lengths.add(activity.shortest);
    double least = Deadline::kNever, most = -Deadline::kNever;
    each_operation_of(activity, [&](const Operation& operation) {
      least = std::min(least, least_cost(operation));
      most = std::max(most, least_cost(operation));
    });
    differences.add(most - least);
    const std::vector<Period>& periods = activity.modes[0].operation().periods;
    PositiveMean jumps;
    for (std::size_t index = 1; index < periods.size(); ++index)
      jumps.add(std::abs(periods[index].cost - periods[index - 1].cost));
    differences.add(jumps.value_or(0));
  }
  PositiveMean setups;
  for (const Operation& setup : shop.setups) setups.add(least_cost(setup));
  shop.typical_length = lengths.value_or(1);
  PositiveMean typical;
  typical.add(std::max(
      {differences.value_or(0), setups.value_or(0), shop.cost_of_time * shop.typical_length}));
  shop.typical_cost = typical.value_or(1);
}

// As when vehicles must return. It is the commonest sign of another kind of task, and costs
// nothing.
bool must_restore_an_atom(const TimedTask& task, const Structure& structure) {
  return std::any_of(task.itemised_goal.begin(), task.itemised_goal.end(), [&](FactId goal) {
    return goal < task.atom_count() && task.initial_state.has(goal) &&
           task.is_changed_by_steps[goal] && !structure.is_lock[goal];
  });
}

}  // namespace

std::optional<Shop> recognise_shop(const TimedTask& task, const Structure& structure,
                                   Deadline& deadline) {
  if (structure.has_envelopes || must_restore_an_atom(task, structure)) return std::nullopt;
  try {
    Shop shop = ShopReader(task, structure, deadline).run();
    simplify_resources(shop, deadline);
    for (Activity& activity : shop.activities) mark_declining_modes(activity);
    set_lengths(shop);
    set_typical_sizes(shop);
    find_routes(shop, deadline);
    for (Activity& activity : shop.activities) {
      merge_variants(activity, deadline);
      for (Mode& mode : activity.modes) index_variants(mode, shop.settings);
    }
    return shop;
  } catch (const NotAShop&) {
    return std::nullopt;
  }
}

}  // namespace sofai::shop
