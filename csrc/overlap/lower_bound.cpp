#include "overlap/lower_bound.h"

#include <map>

#include "overlap/deadlines.h"
#include "timed/step_landmarks.h"

namespace sofai::overlap {
namespace {

// What steps hold while they run: a lock, a capacity, or the true atoms of a predicate.
struct Resource {
  enum Kind { kLock, kCapacity, kTokens };
  bool operator<(const Resource& other) const {
    return std::tie(kind, index) < std::tie(other.kind, other.index);
  }

  Kind kind;
  std::uint32_t index;
};

// Work that a resource has to do, as the time that it takes all of the resource.
struct Load {
  double head, work, tail;
};

class Resources {
 public:
  Resources(const TimedTask& task, const Structure& structure, Deadline& deadline)
      : task_(task), structure_(structure), tokens_(task.lifted.symbols.size()) {
    task.initial_state.each_fact([&](FactId atom) { ++tokens_[symbol_of(atom)]; });
    for (const FactId atom : Ids<FactId>(task.atom_count())) {
      if (task.is_timed(atom)) tokens_[symbol_of(atom)] = 0;
    }
    for (const TimedStepId step : task.steps.ids()) {
      deadline.tick(64);
      rule_out_tokens_made_by(step);
    }
  }

  // The part of each resource that a step holds.
  std::map<Resource, double> shares_of(TimedStepId step) const {
    std::map<Resource, double> shares;
    const EffectId start = task_.ground.first_effect(task_.steps[step].start);
    for (const Span<FactId> turned : {task_.ground.deletes[start], task_.ground.adds[start]}) {
      for (const FactId atom : turned) {
        if (structure_.is_lock[atom] && !task_.is_timed(atom)) shares[{Resource::kLock, atom}] = 1;
      }
    }
    for (const auto [capacity, amount] : structure_.demands[step]) {
      const double size = structure_.capacities[capacity].size;
      if (size > 0) shares[{Resource::kCapacity, capacity}] = amount / size;
    }
    each_taken(step, [&](SymbolId symbol) {
      if (tokens_[symbol] > 0) shares[{Resource::kTokens, symbol}] += 1.0 / tokens_[symbol];
    });
    return shares;
  }

 private:
  SymbolId symbol_of(FactId atom) const { return task_.ground.facts[atom].symbol; }

  // Calls `visit` on the predicate of each atom that the step's start needs and deletes.
  template <class Visit>
  void each_taken(TimedStepId step, const Visit& visit) const {
    const OperatorId start = task_.steps[step].start;
    const Span<FactId> needed = task_.ground.preconditions[start];
    for (const FactId atom : task_.ground.deletes[task_.ground.first_effect(start)]) {
      if (std::find(needed.begin(), needed.end(), atom) != needed.end()) visit(symbol_of(atom));
    }
  }

  // A predicate's atoms are tokens if each step gives back no more than it has taken, at its end.
  void rule_out_tokens_made_by(TimedStepId id) {
    const TimedStep& step = task_.steps[id];
    std::map<SymbolId, int> held;
    each_taken(id, [&](SymbolId symbol) { ++held[symbol]; });
    for (const OperatorId op : {step.start, step.end}) {
      if (op == kNone) continue;
      const bool is_early = op == step.start && step.is_durative();
      for (const EffectId effect : task_.ground.effects_of(op)) {
        for (const FactId atom : task_.ground.adds[effect]) {
          if (is_early || --held[symbol_of(atom)] < 0) tokens_[symbol_of(atom)] = 0;
        }
      }
    }
  }

  const TimedTask& task_;
  const Structure& structure_;
  std::vector<std::size_t> tokens_;  // by symbol: their number, or 0 if its atoms are no tokens
};

// Whatever cannot begin before some time must all be done after it.
double time_for(std::vector<Load> loads) {
  std::sort(loads.begin(), loads.end(),
            [](const Load& a, const Load& b) { return a.head > b.head; });
  double least = 0, work = 0, tail = Deadline::kNever;
  for (const Load& load : loads) {
    work += load.work;
    tail = std::min(tail, load.tail);
    least = std::max(least, load.head + work + tail);
  }
  return least;
}

double least_makespan(const std::vector<StepLandmark>& landmarks, const Resources& resources,
                      const Earliest& earliest, Span<double> durations, Deadline& deadline) {
  double least = earliest.goal;
  std::map<Resource, std::vector<Load>> loads;
  for (const StepLandmark& landmark : landmarks) {
    std::map<Resource, double> works = resources.shares_of(landmark.steps[0]);
    for (auto& [resource, work] : works) work = Deadline::kNever;
    double head = Deadline::kNever, end = Deadline::kNever;
    for (const TimedStepId step : landmark.steps) {
      deadline.tick(64 + 16 * works.size());
      std::map<Resource, double> shares = resources.shares_of(step);
      for (auto& [resource, work] : works)
        work = std::min(work, shares[resource] * durations[step]);
      head = std::min(head, earliest.starts[step]);
      end = std::min(end, earliest.starts[step] + durations[step]);
    }
    least = std::max(least, end + landmark.tail);
    for (const auto& [resource, work] : works) {
      if (work > 0) loads[resource].push_back({head, work, landmark.tail});
    }
  }
  for (auto& [resource, own] : loads) least = std::max(least, time_for(std::move(own)));
  return least;
}

// What a step is sure to add to the metric.
double least_charge(const TimedTask& task, const LinearForm& metric, TimedStepId step) {
  double charge = 0;
  for (const OperatorId op : {task.steps[step].start, task.steps[step].end}) {
    if (op == kNone) continue;
    for (const GroundUpdate& update : task.ground.updates[task.ground.first_effect(op)]) {
      if (!update.amount.is_constant() || !is_additive(update.kind)) continue;
      const double weight = task.numbers().metric_sign * metric.weight_of(update.variable);
      charge += weight * updated(update.kind, 0, update.amount.constant);
    }
  }
  return charge;
}

}  // namespace

void bound_cost(const TimedModel& model, const std::function<void(double)>& report,
                Deadline& deadline) {
  const TimedTask& task = model.task;
  std::vector<double> durations;
  for (const TimedStepId step : task.steps.ids()) durations.push_back(task.least_duration(step));
  const std::vector<StepLandmark> landmarks = find_step_landmarks(task, durations, deadline);

  const LinearForm metric = LinearForm::of(task.numbers(), task.numbers().metric);
  double charges = 0;
  for (const StepLandmark& landmark : landmarks) {
    double least = Deadline::kNever;
    deadline.tick(8 * landmark.steps.size());
    for (const TimedStepId step : landmark.steps)
      least = std::min(least, least_charge(task, metric, step));
    charges += least;
  }
  Values values = task.initial_state.values;
  if (!metric.reads(task.makespan_variable)) return report(charges + task.cost(values, 0));

  const Resources resources(task, model.structure, deadline);
  const auto report_with = [&](const Earliest& earliest) {
    report(charges +
           task.cost(values, least_makespan(landmarks, resources, earliest, durations, deadline)));
  };
  report_with({std::vector<double>(durations.size())});
  report_with(earliest_times(SnapModel(task, model.structure, deadline), deadline));
}

}  // namespace sofai::overlap
