#include "routing/roles.h"

#include <numeric>

#include "routing/transfers.h"

namespace sofai::routing {
namespace {

class RoleFinder {
 public:
  RoleFinder(const TimedTask& task, const Structure& structure, const Usage& usage,
             Span<double> weights, Deadline& deadline)
      : task_(task),
        structure_(structure),
        usage_(usage),
        weights_(weights),
        deadline_(deadline),
        is_in_goal_(task.item_count()) {
    for (const FactId goal : task.itemised_goal) {
      task.each_item(goal, [&](ItemId item) { is_in_goal_[item] = true; });
    }
    roles_.steps.resize(task.steps.size());
    roles_.items.resize(task.item_count());
  }

  std::optional<Roles> run() {
    for (const FactId goal : task_.itemised_goal) add_order_for_goal(goal);
    add_orders_for_rewards();
    for (const FactId goal : task_.rewarded_goals) add_order(task_.items_read[goal], false);
    if (roles_.orders.empty()) return std::nullopt;
    for (const FactId atom : Ids<FactId>(task_.atom_count())) find_pickup(atom);
    for (const ItemId item : items()) give_to_order(item);
    for (const FactId atom : Ids<FactId>(task_.atom_count())) is_berth_.push_back(is_berth(atom));
    group_into_vehicles();
    for (const FactId goal : task_.itemised_goal) {
      if (!give_out(goal)) return std::nullopt;
    }
    return std::move(roles_);
  }

 private:
  Ids<ItemId> items() const { return Ids<ItemId>(task_.item_count()); }

  // The order that all of these steps belong to, or kNone.
  OrderId common_order(Span<TimedStepId> steps) const {
    const OrderId order = steps.empty() ? kNone : roles_.steps[steps[0]].order;
    return order != kNone && all_belong_to(steps, order) ? order : kNone;
  }

  bool all_belong_to(Span<TimedStepId> steps, OrderId order) const {
    return std::all_of(steps.begin(), steps.end(), [&](TimedStepId step) {
      deadline_.tick();
      return roles_.steps[step].order == order;
    });
  }

  // The steps that turn any of these atoms become one order, unless some belong to another.
  void add_order(Span<ItemId> atoms, bool is_required) {
    for (const ItemId atom : atoms) {
      if (!usage_.is_one_way[atom] || !all_belong_to(usage_.changers[atom], kNone)) return;
    }
    for (const ItemId atom : atoms) {
      for (const TimedStepId step : usage_.changers[atom])
        roles_.steps[step].order = roles_.orders.size();
    }
    roles_.orders.push_back({is_required});
  }

  void add_order_for_goal(FactId goal) {
    deadline_.tick(8);
    if (!task_.holds(goal, task_.initial_state)) add_order(task_.items_read[goal], true);
  }

  // An action that can lower the cost is worth taking, and a one-way atom that a step of it uses up
  // lets that happen only once. The steps that happen not to pay are orders too.
  void add_orders_for_rewards() {
    const auto action_of = [&](TimedStepId step) {
      return action_in(task_.ground.steps[task_.steps[step].start]);
    };
    std::vector<bool> can_pay(task_.lifted.actions.size());
    for (const TimedStepId step : usage_.steps) {
      if (roles_.steps[step].order == kNone && has_reward(step)) can_pay[action_of(step)] = true;
    }
    for (const TimedStepId step : usage_.steps) {
      if (roles_.steps[step].order != kNone || !can_pay[action_of(step)]) continue;
      const ItemId token = token_of(step);
      if (token != kNone) add_order({&token, 1}, false);
    }
  }

  bool has_reward(TimedStepId step) const {
    deadline_.tick(4);
    bool has_one = false;
    each_effect_of(task_, step, [&](EffectId effect) {
      for (const GroundUpdate& update : task_.ground.updates[effect]) {
        const double amount = is_additive(update.kind) ? update.amount.constant : 0;
        has_one |= weights_[update.variable] * updated(update.kind, 0, amount) < 0;
      }
    });
    return has_one;
  }

  // A vehicle may leave its first place for good too, but fewer steps can do that.
  ItemId token_of(TimedStepId step) const {
    deadline_.tick(32);
    ItemId token = kNone;
    for (const FactId fact : task_.ground.preconditions[task_.steps[step].start]) {
      const Span<ItemId> read = task_.items_read[fact];
      if (read.size() != 1 || !usage_.is_one_way[read[0]] || !changes(task_, step, read[0]))
        continue;
      if (token == kNone || usage_.changers[read[0]].size() > usage_.changers[token].size())
        token = read[0];
    }
    return token;
  }

  // An atom is aboard if only one order reads it, and other steps add it that happen only once.
  void find_pickup(FactId atom) {
    const ItemId item(atom);
    const OrderId order = common_order(usage_.readers[item]);
    if (order == kNone || task_.initial_state.has(atom) || task_.is_timed(item)) return;
    std::vector<TimedStepId> pickups;
    for (const TimedStepId step : usage_.changers[item]) {
      const StepRole& role = roles_.steps[step];
      if (role.order == order && !role.is_pickup) continue;
      if ((role.order != kNone && role.order != order) || !turns_one_way(step)) return;
      pickups.push_back(step);
    }
    if (pickups.empty()) return;
    for (const TimedStepId step : pickups) roles_.steps[step] = {kNone, order, true};
    roles_.orders[order].has_pickup = true;
    roles_.items[item] = {ItemRole::kAboard, order};
  }

  // It may also use up what a timed literal has released.
  bool turns_one_way(TimedStepId step) const {
    deadline_.tick(8);
    bool does = false;
    each_change(task_, step, [&](ItemId item, double) {
      does |= usage_.is_one_way[item] || task_.is_timed(item);
    });
    return does;
  }

  // Moves may ask whether an order is done. Any other atom of it is read by that order alone.
  void give_to_order(ItemId item) {
    deadline_.tick(4);
    if (item >= task_.atom_count() || roles_.items[item].kind == ItemRole::kAboard) return;
    const OrderId order = common_order(usage_.changers[item]);
    if (order == kNone) return;
    if (usage_.is_one_way[item] || all_belong_to(usage_.readers[item], order)) {
      roles_.items[item] = {ItemRole::kOfOrder, order};
    }
  }

  bool is_left_for_a_vehicle(ItemId item) const {
    return roles_.items[item].kind == ItemRole::kOutside && !usage_.changers[item].empty() &&
           (is_in_goal_[item] || !usage_.readers[item].empty());
  }

  // A berth is free at first. A vehicle that has travelled to it takes it with one step, and gives
  // it back with another. The place in between can be reached in no other way.
  bool is_berth(FactId atom) const {
    deadline_.tick();
    if (!task_.initial_state.has(atom) || !is_place(atom) || task_.is_timed(atom)) return false;
    const Span<TimedStepId> steps = usage_.changers[atom];
    return std::all_of(steps.begin(), steps.end(), [&](TimedStepId step) {
      deadline_.tick(16);
      if (roles_.steps[step].order != kNone) return false;
      const bool gives_back = sets(task_, step, atom, true);
      bool leaves_such_a_place = false;
      each_change(task_, step, [&](ItemId item, double value) {
        if (value != 0 || item == atom || !is_place(item)) return;
        leaves_such_a_place |= gives_back ? is_reached_only_by_taking(FactId(item), atom)
                                          : is_reached_by_travel(FactId(item));
      });
      return leaves_such_a_place;
    });
  }

  bool is_place(ItemId item) const {
    return item < task_.atom_count() && is_left_for_a_vehicle(item) && !usage_.is_one_way[item] &&
           !structure_.is_lock[item];
  }

  bool is_reached_only_by_taking(FactId place, FactId berth) const {
    const Span<TimedStepId> steps = usage_.changers[place];
    return std::all_of(steps.begin(), steps.end(), [&](TimedStepId step) {
      deadline_.tick(16);
      return !sets(task_, step, place, true) || sets(task_, step, berth, false);
    });
  }

  // Travel trades one place for another, and does no more.
  bool is_reached_by_travel(FactId place) const {
    const Span<TimedStepId> steps = usage_.changers[place];
    return std::any_of(steps.begin(), steps.end(), [&](TimedStepId step) {
      deadline_.tick(16);
      int others = 0;
      each_change(task_, step,
                  [&](ItemId item, double) { others += item != place && is_place(item); });
      return others == 1 && sets(task_, step, place, true);
    });
  }

  bool can_be_shared(ItemId item) const {
    if (item < task_.atom_count()) return structure_.is_lock[item] || is_berth_[item];
    return structure_.capacity_of[item] != kNone || structure_.is_budget[item];
  }

  template <class Visit>
  void each_user(ItemId item, const Visit& visit) const {
    for (const TimedStepId step : usage_.changers[item]) visit(step);
    for (const TimedStepId step : usage_.readers[item]) visit(step);
  }

  // Union-find over the steps, which are joined by the items that are left.
  void group_into_vehicles() {
    std::vector<std::uint32_t> parents(task_.steps.size());
    std::iota(parents.begin(), parents.end(), 0);
    const auto root_of = [&](std::uint32_t step) {
      deadline_.tick(2);
      while (parents[step] != step) step = parents[step] = parents[parents[step]];
      return step;
    };
    const auto join_users_of = [&](ItemId item) {
      const std::uint32_t root = root_of(usage_.changers[item][0]);
      each_user(item, [&](TimedStepId step) { parents[root_of(step)] = root; });
    };
    std::vector<bool> has_state(task_.steps.size());
    for (const ItemId item : items()) {
      if (!is_left_for_a_vehicle(item) || can_be_shared(item)) continue;
      join_users_of(item);
      each_user(item, [&](TimedStepId step) { has_state[step] = true; });
    }
    for (const ItemId item : items()) {
      if (!is_left_for_a_vehicle(item) || !can_be_shared(item)) continue;
      std::uint32_t first = kNone;
      bool is_shared = false;
      each_user(item, [&](TimedStepId step) {
        if (!has_state[step]) return;
        if (first == kNone) first = root_of(step);
        is_shared |= root_of(step) != first;
      });
      if (is_shared) {
        roles_.items[item].kind = ItemRole::kShared;
        if (structure_.is_budget[item]) continue;
        each_user(item, [&](TimedStepId step) { roles_.steps[step].may_queue = true; });
      } else {
        join_users_of(item);
      }
    }
    for (const ItemId item : items()) {
      if (!is_left_for_a_vehicle(item)) continue;
      VehicleId& vehicle = roles_.steps[root_of(usage_.changers[item][0])].vehicle;
      if (vehicle == kNone) {
        vehicle = roles_.vehicles.size();
        roles_.vehicles.emplace_back();
      }
      give_to_vehicle(item, vehicle);
    }
    for (const TimedStepId step : usage_.steps) {
      const VehicleId vehicle = roles_.steps[root_of(step)].vehicle;
      roles_.steps[step].vehicle = vehicle;
      if (vehicle != kNone) roles_.vehicles[vehicle].steps.push_back(step);
    }
  }

  void give_to_vehicle(ItemId item, VehicleId vehicle) {
    roles_.items[item] = {ItemRole::kOfVehicle, vehicle};
    if (item < task_.atom_count()) {
      roles_.vehicles[vehicle].atoms.push_back(FactId(item));
    } else {
      roles_.vehicles[vehicle].loads.push_back(VariableId(item - task_.atom_count()));
    }
  }

  bool give_out(FactId goal) {
    deadline_.tick(8);
    const Span<ItemId> read = task_.items_read[goal];
    const ItemRole first = read.empty() ? ItemRole() : roles_.items[read[0]];
    for (const ItemId item : read) {
      const ItemRole role = roles_.items[item];
      if (role.kind != first.kind || role.owner != first.owner || task_.is_timed(item))
        return false;
    }
    const bool holds_at_first = task_.holds(goal, task_.initial_state);
    switch (first.kind) {
      case ItemRole::kOfVehicle:
        roles_.vehicles[first.owner].goals.push_back(goal);
        return true;
      case ItemRole::kOfOrder:
        return !holds_at_first && roles_.orders[first.owner].is_required;
      default:
        return holds_at_first;
    }
  }

  const TimedTask& task_;
  const Structure& structure_;
  const Usage& usage_;
  const Span<double> weights_;
  Deadline& deadline_;
  std::vector<bool> is_in_goal_;  // by item
  std::vector<bool> is_berth_;    // by atom
  Roles roles_;
};

}  // namespace

std::optional<Roles> find_roles(const TimedTask& task, const Structure& structure,
                                Span<double> weights, Deadline& deadline) {
  std::vector<TimedStepId> all_steps;
  for (const TimedStepId step : task.steps.ids()) all_steps.push_back(step);
  const Usage usage(task, std::move(all_steps), deadline);
  std::vector<TimedStepId> direct = without_transfers(task, structure, usage, deadline);
  if (direct.size() == usage.steps.size())
    return RoleFinder(task, structure, usage, weights, deadline).run();
  return RoleFinder(task, structure, Usage(task, std::move(direct), deadline), weights, deadline)
      .run();
}

}  // namespace sofai::routing
