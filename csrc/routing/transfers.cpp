#include "routing/transfers.h"

namespace sofai::routing {
namespace {

class TransferFinder {
 public:
  TransferFinder(const TimedTask& task, const Structure& structure, const Usage& usage,
                 Deadline& deadline)
      : task_(task),
        structure_(structure),
        usage_(usage),
        deadline_(deadline),
        is_dropped_(task.steps.size()) {}

  std::vector<TimedStepId> run() {
    for (const FactId goal : task_.itemised_goal) {
      if (goal < task_.atom_count() && !usage_.is_one_way[goal]) drop_transfers_of(goal);
    }
    std::vector<TimedStepId> kept;
    for (const TimedStepId step : usage_.steps) {
      if (!is_dropped_[step]) kept.push_back(step);
    }
    return kept;
  }

 private:
  // A goal is the place of a piece of cargo if each step that achieves it unloads that piece.
  void drop_transfers_of(FactId goal) {
    std::vector<FactId> holds;
    for (const TimedStepId step : usage_.changers[goal]) {
      deadline_.tick(32);
      if (!sets(task_, step, goal, true)) continue;
      holds.push_back(emptied_hold(step));
      if (holds.back() == kNone) return;
    }
    for (const TimedStepId step : usage_.changers[goal]) {
      if (sets(task_, step, goal, false)) drop(step);
    }
    for (const FactId hold : holds) {
      for (const TimedStepId step : usage_.readers[hold]) {
        deadline_.tick(8);
        if (!sets(task_, step, goal, true)) drop(step);
      }
    }
  }

  // If the step unloads, the atom that says that the cargo is aboard. All steps that read that atom
  // use it up, and this one also needs a vehicle to stand at a place.
  FactId emptied_hold(TimedStepId step) const {
    FactId hold = kNone;
    bool needs_a_place = false;
    each_need(task_, step, [&](FactId fact) {
      if (fact >= task_.atom_count() || usage_.changers[fact].empty()) return;
      if (usage_.is_one_way[fact] || structure_.is_lock[fact]) return;
      if (!changes(task_, step, fact)) {
        needs_a_place = true;
      } else if (is_only_used_up(fact)) {
        hold = fact;
      }
    });
    return needs_a_place ? hold : kNone;
  }

  bool is_only_used_up(FactId atom) const {
    const Span<TimedStepId> readers = usage_.readers[atom];
    return std::all_of(readers.begin(), readers.end(), [&](TimedStepId step) {
      deadline_.tick(16);
      return sets(task_, step, atom, false) && !sets(task_, step, atom, true);
    });
  }

  // With a step go all those that need what nothing else provides.
  void drop(TimedStepId first) {
    std::vector<TimedStepId> pending{first};
    while (!pending.empty()) {
      const TimedStepId step = pending.back();
      pending.pop_back();
      if (is_dropped_[step]) continue;
      is_dropped_[step] = true;
      each_change(task_, step, [&](ItemId item, double value) {
        if (value != 1 || can_hold(FactId(item))) return;
        for (const TimedStepId reader : usage_.readers[item]) {
          deadline_.tick(8);
          each_need(task_, reader, [&](FactId fact) {
            if (fact == item) pending.push_back(reader);
          });
        }
      });
    }
  }

  bool can_hold(FactId atom) const {
    if (task_.initial_state.has(atom) || task_.is_timed(atom)) return true;
    const Span<TimedStepId> changers = usage_.changers[atom];
    return std::any_of(changers.begin(), changers.end(), [&](TimedStepId step) {
      deadline_.tick(4);
      return !is_dropped_[step] && sets(task_, step, atom, true);
    });
  }

  const TimedTask& task_;
  const Structure& structure_;
  const Usage& usage_;
  Deadline& deadline_;
  std::vector<bool> is_dropped_;  // by step
};

}  // namespace

std::vector<TimedStepId> without_transfers(const TimedTask& task, const Structure& structure,
                                           const Usage& usage, Deadline& deadline) {
  return TransferFinder(task, structure, usage, deadline).run();
}

}  // namespace sofai::routing
