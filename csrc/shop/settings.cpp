#include "shop/settings.h"

namespace sofai::shop {
namespace {

// Past these, the task is more about moving things than about scheduling them.
constexpr std::size_t kMostValues = 256, kMostItems = 512, kMostSetups = 50'000;
constexpr std::size_t kMostStepsTried = 20'000'000;  // of a step at a value, in all settings

class SettingFinder {
 public:
  using IsOpen = std::function<bool(TimedStepId, const Need&)>;

  SettingFinder(const NeedIndex& needs, const std::vector<bool>& is_in_activity,
                const IsOpen& is_open, Deadline& deadline)
      : needs_(needs),
        task_(needs.task),
        ground_(task_.ground),
        is_in_activity_(is_in_activity),
        is_open_(is_open),
        deadline_(deadline),
        parents_(task_.item_count(), kNone),
        is_setup_(task_.steps.size()),
        state_(task_.initial_state) {}

  SettingAnalysis run() {
    analysis_.uses.resize(task_.steps.size());
    for (const TimedStepId step : task_.steps.ids()) {
      if (is_in_activity_[step]) track_needs(step, kNone);
    }
    while (std::exchange(has_grown_, false)) {
      for (const TimedStepId step : task_.steps.ids()) track_sources(step);
    }
    for (const Part& part : parts()) explore(part);
    return std::move(analysis_);
  }

 private:
  // The items of one setting, and the steps that read or change them.
  struct Part {
    ItemId root;
    std::vector<ItemId> items;
    std::vector<TimedStepId> steps;
  };

  bool is_tracked(ItemId item) const { return parents_[item] != kNone; }

  ItemId root_of(ItemId item) {
    if (!is_tracked(item)) return kNone;
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  // Puts an item into the setting of `anchor`. Without an anchor, it becomes that.
  void track(ItemId item, ItemId& anchor) {
    deadline_.tick(4);
    const bool is_resource = needs_.structure.capacity_of[item] != kNone ||
                             (item < task_.atom_count() && needs_.structure.is_lock[item]);
    if (is_resource || task_.is_timed(item)) throw NotAShop();
    if (!is_tracked(item)) {
      parents_[item] = item;
      has_grown_ = true;
    }
    if (anchor == kNone) anchor = item;
    parents_[root_of(item)] = root_of(anchor);
  }

  // With an anchor they all join its setting. Otherwise each need may have its own.
  void track_needs(TimedStepId step, ItemId common_anchor) {
    for (const Need& need : needs_.of(step)) {
      deadline_.tick(4);
      if (!is_open_(step, need)) continue;
      ItemId anchor = common_anchor;
      task_.each_item(need.fact, [&](ItemId item) { track(item, anchor); });
    }
  }

  // Calls visit(item, amount) on each item that an effect changes.
  template <class Visit>
  void each_target(EffectId effect, const Visit& visit) const {
    for (const FactId atom : ground_.adds[effect]) visit(atom, Quantity());
    for (const FactId atom : ground_.deletes[effect]) visit(atom, Quantity());
    for (const GroundUpdate& update : ground_.updates[effect])
      visit(task_.item_of(update.variable), update.amount);
  }

  // Tracks all that decides how a step changes tracked items.
  void track_sources(TimedStepId step) {
    ItemId anchor = kNone;
    needs_.each_effect(step, [&](EffectId effect, Moment) {
      deadline_.tick(4);
      each_target(effect, [&](ItemId target, Quantity amount) {
        if (!is_tracked(target)) return;
        if (is_in_activity_[step]) anchor = kNone;
        const auto join = [&](ItemId item) { track(item, anchor); };
        join(target);
        task_.each_item(amount, join);
        for (const FactId fact : ground_.conditions[effect]) task_.each_item(fact, join);
      });
    });
    if (anchor == kNone || is_setup_[step]) return;
    if (is_in_activity_[step]) return join_exchanged_atoms(step);
    is_setup_[step] = true;
    analysis_.setups.push_back(step);
    if (analysis_.setups.size() > kMostSetups) throw NotAShop();
    track_needs(step, anchor);
  }

  // An activity may change several settings. But an atom that it deletes and one that it adds are
  // values of one, if they are the only such pair or have one predicate.
  void join_exchanged_atoms(TimedStepId step) {
    std::vector<FactId> deleted, added;
    const auto tracked = [&](FactId atom) { return is_tracked(atom); };
    needs_.each_effect(step, [&](EffectId effect, Moment) {
      const Span<FactId> deletes = ground_.deletes[effect], adds = ground_.adds[effect];
      std::copy_if(deletes.begin(), deletes.end(), std::back_inserter(deleted), tracked);
      std::copy_if(adds.begin(), adds.end(), std::back_inserter(added), tracked);
    });
    deadline_.tick(16 + deleted.size() * added.size());
    for (const FactId atom : added) {
      for (const FactId old : deleted) {
        const bool is_only_pair = deleted.size() == 1 && added.size() == 1;
        ItemId anchor = atom;
        if (is_only_pair || ground_.facts[old].symbol == ground_.facts[atom].symbol)
          track(old, anchor);
      }
    }
  }

  std::vector<Part> parts() {
    std::vector<Part> parts;
    std::vector<std::uint32_t> part_of(task_.item_count(), kNone);  // by root
    for (ItemId item = 0; item < task_.item_count(); ++item) {
      const ItemId root = root_of(item);
      if (root == kNone) continue;
      if (part_of[root] == kNone) {
        part_of[root] = parts.size();
        parts.push_back({root, {}, {}});
      }
      parts[part_of[root]].items.push_back(item);
      if (parts[part_of[root]].items.size() > kMostItems) throw NotAShop();
    }
    for (const TimedStepId step : task_.steps.ids()) {
      if (!is_in_activity_[step] && !is_setup_[step]) continue;
      const auto touch = [&](ItemId item, Quantity = {}) {
        deadline_.tick(2);
        if (!is_tracked(item)) return;
        std::vector<TimedStepId>& steps = parts[part_of[root_of(item)]].steps;
        if (steps.empty() || steps.back() != step) steps.push_back(step);
      };
      for (const Need& need : needs_.of(step)) task_.each_item(need.fact, touch);
      needs_.each_effect(step, [&](EffectId effect, Moment) { each_target(effect, touch); });
    }
    return parts;
  }

  // A breadth-first search over the part's states, in which each step is one move.
  void explore(const Part& part) {
    const std::uint32_t setting = analysis_.value_counts.size();
    std::vector<std::vector<Need>> own_needs;
    for (const TimedStepId step : part.steps) {
      analysis_.uses[step].push_back({setting, changes(part, step), {}});
      own_needs.push_back(needs_within(part, step));
    }
    Interner<std::uint64_t> values(deadline_);
    values.insert(packed(part));
    for (std::uint32_t value = 0; value < values.size(); ++value) {
      trials_ += part.steps.size();
      if (trials_ > kMostStepsTried) throw NotAShop();
      unpack(part, values[value]);
      for (std::size_t index = 0; index < part.steps.size(); ++index) {
        deadline_.tick(3);
        if (!hold(own_needs[index], Moment::kStart)) continue;
        Use& use = analysis_.uses[part.steps[index]].back();
        if (run_step(part, part.steps[index], own_needs[index])) {
          use.transitions.push_back(
              {value, use.is_exclusive ? values.insert(packed(part)).first : value});
        }
        if (values.size() > kMostValues) throw NotAShop();
        if (use.is_exclusive) unpack(part, values[value]);
      }
    }
    analysis_.value_counts.push_back(values.size());
  }

  bool changes(const Part& part, TimedStepId step) {
    bool changes = false;
    needs_.each_effect(step, [&](EffectId effect, Moment) {
      each_target(effect, [&](ItemId item, Quantity) { changes |= root_of(item) == part.root; });
    });
    return changes;
  }

  std::vector<Need> needs_within(const Part& part, TimedStepId step) {
    std::vector<Need> within;
    for (const Need& need : needs_.of(step)) {
      deadline_.tick(4);
      const Span<ItemId> items = task_.items_read[need.fact];
      const auto is_inside = [&](ItemId item) { return root_of(item) == part.root; };
      if (!items.empty() && std::all_of(items.begin(), items.end(), is_inside))
        within.push_back(need);
    }
    return within;
  }

  bool hold(const std::vector<Need>& needs, Moment moment) const {
    return std::all_of(needs.begin(), needs.end(), [&](const Need& need) {
      return need.moment != moment || needs_.holds(need, state_);
    });
  }

  bool run_step(const Part& part, TimedStepId id, const std::vector<Need>& needs) {
    const TimedStep& step = task_.steps[id];
    state_.values[task_.duration_variable] = task_.duration_range(id, state_.values).shortest;
    apply(part, step.start);
    if (!step.is_durative()) return true;
    if (!hold(needs, Moment::kOverAll) || !hold(needs, Moment::kEnd)) return false;
    apply(part, step.end);
    return true;
  }

  // Only what the operator does within the part. All of it reads the state from before.
  void apply(const Part& part, OperatorId op) {
    std::vector<EffectId> firing;
    std::vector<GroundUpdate> updates;
    for (const EffectId effect : ground_.effects_of(op)) {
      deadline_.tick(24);
      if (!task_.holds(ground_.conditions[effect], state_)) continue;
      firing.push_back(effect);
      for (const GroundUpdate& update : ground_.updates[effect]) {
        if (root_of(task_.item_of(update.variable)) != part.root) continue;
        updates.push_back(
            {update.variable, update.kind, {task_.numbers().value(update.amount, state_.values)}});
      }
    }
    for (const bool truth : {false, true}) {
      for (const EffectId effect : firing) {
        for (const FactId atom : (truth ? ground_.adds : ground_.deletes)[effect]) {
          if (root_of(atom) == part.root) set_item(task_, state_, atom, truth);
        }
      }
    }
    for (const GroundUpdate& update : updates) {
      double& value = state_.values[update.variable];
      value = updated(update.kind, value, update.amount.constant);
    }
  }

  std::vector<std::uint64_t> packed(const Part& part) const {
    deadline_.tick(16 + 2 * part.items.size());
    std::vector<std::uint64_t> row;
    row.reserve(part.items.size());
    for (const ItemId item : part.items) row.push_back(bits_of(item_value(task_, state_, item)));
    return row;
  }

  void unpack(const Part& part, Span<std::uint64_t> row) {
    deadline_.tick(row.size());
    for (std::size_t index = 0; index < row.size(); ++index) {
      double value;
      std::memcpy(&value, &row[index], sizeof value);
      set_item(task_, state_, part.items[index], value);
    }
  }

  const NeedIndex& needs_;
  const TimedTask& task_;
  const GroundTask& ground_;
  const std::vector<bool>& is_in_activity_;
  const IsOpen& is_open_;
  Deadline& deadline_;
  std::vector<ItemId> parents_;  // by item: a forest, with a tree for each setting
  std::vector<bool> is_setup_;
  bool has_grown_ = false;
  std::size_t trials_ = 0;
  GroundState state_;
  SettingAnalysis analysis_;
};

// Where time costs nothing in itself, it only decides between routes of one cost.
bool is_better_route(const Shop& shop, const Setting::Route& route, const Setting::Route& other) {
  if (other.length == kForever) return true;
  const double extra = route.cost - other.cost + shop.cost_of_time * (route.length - other.length);
  return is_cheaper(extra, 0) || (!is_cheaper(0, extra) && route.length < other.length);
}

// The algorithm of Floyd and Warshall.
void close_routes(const Shop& shop, Setting& setting, Deadline& deadline) {
  const std::uint32_t count = setting.value_count;
  for (std::uint32_t via = 0; via < count; ++via) {
    for (std::uint32_t from = 0; from < count; ++from) {
      const Setting::Route first = setting.route(from, via);
      if (from == via || first.length == kForever) continue;
      deadline.tick(2 * count);
      for (std::uint32_t to = 0; to < count; ++to) {
        const Setting::Route& rest = setting.route(via, to);
        if (rest.length == kForever) continue;
        const Setting::Route both{first.length + rest.length, first.cost + rest.cost,
                                  first.first_changeover};
        Setting::Route& known = setting.routes[from * count + to];
        if (is_better_route(shop, both, known)) known = both;
      }
    }
  }
}

}  // namespace

SettingAnalysis find_settings(const NeedIndex& needs, const std::vector<bool>& is_in_activity,
                              const std::function<bool(TimedStepId, const Need&)>& is_open,
                              Deadline& deadline) {
  return SettingFinder(needs, is_in_activity, is_open, deadline).run();
}

void find_routes(Shop& shop, Deadline& deadline) {
  for (Setting& setting : shop.settings) {
    const std::uint32_t count = setting.value_count;
    deadline.tick(count * count);
    setting.routes.resize(count * count);
    for (std::uint32_t value = 0; value < count; ++value)
      setting.routes[value * count + value].length = 0;
  }
  for (std::uint32_t index = 0; index < shop.setups.size(); ++index) {
    const Operation& setup = shop.setups[index];
    if (least_cost(setup) < 0 || setup.uses.size() != 1) throw NotAShop();
    Setting& setting = shop.settings[setup.uses[0].setting];
    for (const auto [from, to] : setup.uses[0].transitions) {
      deadline.tick(16);
      if (from == to) continue;
      Setting::Route& known = setting.routes[from * setting.value_count + to];
      if (known.first_changeover == kNone) {
        known.first_changeover = setting.changeovers.size();
        setting.changeovers.push_back({to, {}});
      }
      setting.changeovers[known.first_changeover].setups.push_back(index);
      const Setting::Route direct{setup.length, least_cost(setup), known.first_changeover};
      if (is_better_route(shop, direct, known)) known = direct;
    }
  }
  for (Setting& setting : shop.settings) close_routes(shop, setting, deadline);
}

}  // namespace sofai::shop
