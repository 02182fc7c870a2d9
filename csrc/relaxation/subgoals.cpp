#include "relaxation/subgoals.h"

#include <map>

namespace sofai {
namespace {

double sign_of(const GroundUpdate& update) { return update.kind == Update::kDecrease ? -1 : 1; }

}  // namespace

Subgoals::Subgoals(const GroundTask& task, Deadline& deadline)
    : task_(task),
      numbers_(*task.numbers),
      deadline_(deadline),
      node_count_(task.facts.size()),
      readers_(numbers_.initial_values.size()),
      gain_keys_(deadline) {
  for (const FactId id : task.facts.ids()) {
    if (task.facts[id].kind != Fact::kComparison) continue;
    const Comparison& comparison = numbers_.comparisons[task.facts[id].comparison()];
    add({Subgoal::kComparison, id, comparison.is_strict, LinearForm::of(numbers_, comparison)});
  }
  if (subgoals_.empty()) return;
  add_supplies();
  for (const EffectId effect : task.updates.ids()) add_gains(effect);
}

std::uint32_t Subgoals::add(Subgoal subgoal) {
  const std::uint32_t index = subgoals_.size();
  const LinearForm& form = subgoal.surplus;
  const std::size_t variables = form.summands.size() + form.opaque.size();
  deadline_.tick(64 + variables * variables);
  for (const LinearForm::Summand& summand : form.summands) {
    readers_[summand.variable].push_back(index);
  }
  for (const VariableId variable : form.opaque) readers_[variable].push_back(index);
  subgoals_.push_back(std::move(subgoal));
  return index;
}

// An operator uses a variable up if it moves it towards a limit that its precondition sets. The
// supply is what is left before the furthest point that any such operator can take it to.
void Subgoals::add_supplies() {
  std::map<std::pair<VariableId, double>, double> furthest;  // by variable and direction
  for (const OperatorId op : task_.operators()) {
    const Span<FactId> precondition = task_.preconditions[op];
    for (const GroundUpdate& update : task_.updates[task_.first_effect(op)]) {
      if (!is_additive(update.kind) || !update.amount.is_constant()) continue;
      const double change = sign_of(update) * update.amount.constant;
      deadline_.tick(4 * readers_[update.variable].size());
      for (const std::uint32_t index : readers_[update.variable]) {
        const LinearForm& limit = subgoals_[index].surplus;
        if (!limit.is_linear() || limit.summands.size() != 1) continue;
        const double weight = limit.summands[0].weight;
        if (weight * change >= 0) continue;
        if (!std::binary_search(precondition.begin(), precondition.end(), subgoals_[index].node)) {
          continue;
        }
        double reach = limit.constant / std::abs(weight);
        if (!subgoals_[index].is_strict) reach += std::abs(change);
        const std::pair key(update.variable, weight > 0 ? 1.0 : -1.0);
        double& known = furthest.try_emplace(key, reach).first->second;
        known = std::max(known, reach);
      }
    }
  }
  for (const auto& [key, reach] : furthest) {
    const LinearForm left{reach, {{key.first, key.second}}, {}};
    supplies_.push_back(add({Subgoal::kSupply, NodeId(node_count_++), false, left}));
  }
}

// After Li, Scala, Haslum and Bogomolov, "Effect-Abstraction Based Relaxation for Linear Numeric
// Planning", IJCAI 2018.
void Subgoals::add_gains(EffectId effect) {
  find_affected(effect);
  for (const std::uint32_t index : affected_) {
    if (subgoals_[index].kind != Subgoal::kComparison) continue;
    const std::optional<LinearForm> gain = linear_gain(subgoals_[index], effect);
    if (!gain || gain->is_constant() || !gain_keys_.insert(key_of(*gain)).second) continue;
    gains_.push_back(add({Subgoal::kGain, NodeId(node_count_++), true, *gain}));
  }
}

void Subgoals::find_achievers(EffectId effect, Buffer<Achiever>& out) {
  out.clear();
  find_affected(effect);
  for (const std::uint32_t index : affected_) {
    const Subgoal& subgoal = subgoals_[index];
    const std::optional<LinearForm> gain = linear_gain(subgoal, effect);
    if (!gain) {
      if (!assigns_too_little(subgoal, effect)) out.push_back({index, kNone, kUndefined});
    } else if (gain->is_constant()) {
      if (gain->constant > 0) out.push_back({index, kNone, gain->constant});
    } else if (subgoal.kind == Subgoal::kComparison) {
      out.push_back({index, subgoals_[gains_[gain_keys_.find(key_of(*gain))]].node, kUndefined});
    } else {
      out.push_back({index, kNone, kUndefined});
    }
  }
}

void Subgoals::find_affected(EffectId effect) {
  affected_.clear();
  for (const GroundUpdate& update : task_.updates[effect]) {
    const std::vector<std::uint32_t>& readers = readers_[update.variable];
    deadline_.tick(1 + 8 * readers.size());
    affected_.insert(affected_.end(), readers.begin(), readers.end());
  }
  std::sort(affected_.begin(), affected_.end());
  affected_.erase(std::unique(affected_.begin(), affected_.end()), affected_.end());
}

// What an effect adds to a surplus, where that is linear in the state.
std::optional<LinearForm> Subgoals::linear_gain(const Subgoal& subgoal, EffectId effect) const {
  if (!subgoal.surplus.is_linear()) return std::nullopt;
  LinearForm gain;
  for (const GroundUpdate& update : task_.updates[effect]) {
    deadline_.tick(2 + subgoal.surplus.summands.size());
    const double weight = subgoal.surplus.weight_of(update.variable);
    // An assignment counts even with no weight, as it can give a value to an undefined variable.
    if (!is_additive(update.kind) && subgoal.surplus.reads(update.variable)) return std::nullopt;
    if (weight == 0) continue;
    gain.add(LinearForm::of(numbers_, update.amount), weight * sign_of(update));
  }
  if (!gain.is_linear() || !std::isfinite(gain.constant)) return std::nullopt;
  return gain;
}

// Whether the effect sets a subgoal's only variable to a constant that falls short.
bool Subgoals::assigns_too_little(const Subgoal& subgoal, EffectId effect) const {
  const LinearForm& form = subgoal.surplus;
  if (!form.is_linear() || form.summands.size() != 1) return false;
  const auto [variable, weight] = form.summands[0];
  for (const GroundUpdate& update : task_.updates[effect]) {
    if (update.variable != variable) continue;
    if (update.kind != Update::kAssign || !update.amount.is_constant()) return false;
    const double level = weight * update.amount.constant;
    return level + form.constant < -2 * tolerance_between(level, form.constant);
  }
  return false;
}

Span<std::uint64_t> Subgoals::key_of(const LinearForm& gain) {
  key_ = {bits_of(gain.constant)};
  for (const auto& [variable, weight] : gain.summands) {
    key_.push_back(variable);
    key_.push_back(bits_of(weight));
  }
  return key_;
}

double Subgoals::surplus(std::uint32_t index, const Values& values, Deadline& deadline) const {
  const Subgoal& subgoal = subgoals_[index];
  if (!subgoal.surplus.is_linear()) {
    const Comparison& comparison =
        numbers_.comparisons[task_.facts[FactId(subgoal.node)].comparison()];
    deadline.tick(4 * subgoal.surplus.opaque.size());
    return numbers_.value(comparison.left, values) - numbers_.value(comparison.right, values);
  }
  deadline.tick(1 + subgoal.surplus.summands.size());
  double sum = subgoal.surplus.constant;
  for (const auto& [variable, weight] : subgoal.surplus.summands) sum += weight * values[variable];
  return sum;
}

}  // namespace sofai
