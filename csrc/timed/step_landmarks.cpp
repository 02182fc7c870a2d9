#include "timed/step_landmarks.h"

#include <deque>
#include <map>

#include "support/sort.h"

namespace sofai {
namespace {

class Chaining {
 public:
  Chaining(const TimedTask& task, Span<double> durations, Deadline& deadline)
      : task_(task),
        durations_(durations),
        deadline_(deadline),
        adders_(deadline),
        is_taken_(task.steps.size()) {
    adders_.group(task.atom_count(), deadline, [&](auto put) {
      for (const TimedStepId step : task.steps.ids()) {
        for (const OperatorId op : {task.steps[step].start, task.steps[step].end}) {
          if (op == kNone) continue;
          const bool is_last = op == task.steps[step].end || !task.steps[step].is_durative();
          for (const EffectId effect : task.ground.effects_of(op)) {
            for (const FactId atom : task.ground.adds[effect]) put(atom, Adder{step, is_last});
          }
        }
      }
    });
  }

  std::vector<StepLandmark> run() {
    for (const FactId goal : task_.ground.goal) {
      if (must_be_added(goal)) needs_.push_back({{goal}, 0});
    }
    for (; !needs_.empty(); needs_.pop_front()) achieve(needs_.front());
    return std::move(landmarks_);
  }

 private:
  struct Adder {
    TimedStepId step;
    bool is_at_end;
  };
  // One of these atoms becomes true, at least `tail` before the plan ends.
  struct Need {
    std::vector<FactId> atoms;
    double tail;
  };

  bool must_be_added(FactId fact) const {
    return fact < task_.atom_count() && !task_.initial_state.has(fact) && !task_.is_timed(fact);
  }

  void achieve(const Need& need) {
    StepLandmark landmark{{}, need.tail};
    for (const FactId atom : need.atoms) {
      deadline_.tick(4 + adders_[atom].size());
      for (const auto [step, is_at_end] : adders_[atom]) {
        if (is_taken_[step]) return;
        landmark.steps.push_back(step);
        if (!is_at_end) landmark.tail = 0;
      }
    }
    if (landmark.steps.empty()) return;
    sort_unique(landmark.steps, deadline_);
    double shortest = Deadline::kNever;
    for (const TimedStepId step : landmark.steps) {
      is_taken_[step] = true;
      shortest = std::min(shortest, durations_[step]);
    }
    chain_back(landmark.steps, landmark.tail + shortest);
    landmarks_.push_back(std::move(landmark));
  }

  // Each atom that all the steps need is a need of its own. So are the atoms of a predicate
  // together, if each step needs one of them.
  void chain_back(const std::vector<TimedStepId>& steps, double tail) {
    std::map<FactId, std::size_t> counts;
    std::map<SymbolId, std::vector<FactId>> one_for_each;
    for (std::size_t index = 0; index < steps.size(); ++index) {
      for (const FactId atom : needed_at_start(steps[index])) {
        deadline_.tick(24);
        ++counts[atom];
        std::vector<FactId>& atoms = one_for_each[task_.ground.facts[atom].symbol];
        if (atoms.size() == index) atoms.push_back(atom);
      }
    }
    for (const auto [atom, count] : counts) {
      if (count < steps.size()) continue;
      needs_.push_back({{atom}, tail});
      one_for_each.erase(task_.ground.facts[atom].symbol);
    }
    for (auto& [symbol, atoms] : one_for_each) {
      if (atoms.size() < steps.size()) continue;
      sort_unique(atoms, deadline_);
      needs_.push_back({std::move(atoms), tail});
    }
  }

  // A step that takes time needs its invariants from its start on.
  std::vector<FactId> needed_at_start(TimedStepId step) const {
    const Span<FactId> conditions = task_.ground.preconditions[task_.steps[step].start];
    std::vector<FactId> atoms(conditions.begin(), conditions.end());
    if (durations_[step] > 0) {
      atoms.insert(atoms.end(), task_.invariants[step].begin(), task_.invariants[step].end());
    }
    const auto is_given = [&](FactId fact) { return !must_be_added(fact); };
    atoms.erase(std::remove_if(atoms.begin(), atoms.end(), is_given), atoms.end());
    sort_unique(atoms, deadline_);
    return atoms;
  }

  const TimedTask& task_;
  const Span<double> durations_;
  Deadline& deadline_;
  Rows<Adder, FactId> adders_;
  std::vector<bool> is_taken_;  // by step
  std::deque<Need> needs_;
  std::vector<StepLandmark> landmarks_;
};

}  // namespace

std::vector<StepLandmark> find_step_landmarks(const TimedTask& task, Span<double> durations,
                                              Deadline& deadline) {
  return Chaining(task, durations, deadline).run();
}

}  // namespace sofai
