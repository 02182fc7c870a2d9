// What a timed task's atoms and numbers stand for. It is recognised by how all steps use them, and
// never by names.
#pragma once

#include "timed/timed_task.h"

namespace sofai {

// A number that steps only borrow: each lowers it at its start and raises it as much at its end, or
// the reverse. Conditions only keep the total that is borrowed within a limit.
struct Capacity {
  // Timed literals make the limit lower by this much for a while, as when a shift has fewer hands.
  struct Cut {
    double from, to, amount;
  };

  VariableId variable;
  double size;  // at its largest
  std::vector<Cut> cuts = {};
};

struct Demand {
  std::uint32_t capacity;  // a place in `capacities`
  double amount;           // which may be 0
};

struct Structure {
  Structure(const TimedTask& task, Deadline& deadline);

  // Whether a condition is one of those that keep a capacity.
  bool is_about_capacity(const TimedTask& task, FactId fact) const {
    const Span<ItemId> items = task.items_read[fact];
    return std::any_of(items.begin(), items.end(),
                       [&](ItemId item) { return capacity_of[item] != kNone; });
  }

  std::vector<Capacity> capacities;
  Buffer<std::uint32_t> capacity_of;  // by item, or kNone
  Rows<Demand> demands;               // by step: each capacity that it reads or changes

  // By atom. Every step that changes a lock needs it to be free, turns it at its start, and turns
  // it back at its end. So those steps exclude each other. Other steps may read it. It is free at
  // first, unless timed literals change it too.
  Buffer<bool> is_lock, is_true_if_free;

  // By item. A budget is a number that steps only use up, and that conditions only keep within a
  // limit. So the order in which they do so hardly matters.
  Buffer<bool> is_budget;

  // By step. An envelope provides, only while it runs, something that another step needs: a held
  // door, or a maximum wait.
  Buffer<bool> is_envelope;
  bool has_envelopes = false;
};

// What the workers for a temporal task share. It never changes.
struct TimedModel {
  TimedModel(std::unique_ptr<const TimedTask> grounded, Deadline& deadline)
      : kept_task(std::move(grounded)), task(*kept_task), structure(task, deadline) {}

  const std::unique_ptr<const TimedTask> kept_task;
  const TimedTask& task;
  const Structure structure;
};

// Whether a fact is a literal that the step's own start brings about.
bool is_met_by_start(const TimedTask& task, TimedStepId step, FactId fact);

// The spans of time in which an atom that only timed literals change has this truth. A span's ends
// are the times of those literals, or 0 and infinity.
struct TimeWindow {
  double from, to;
};
std::vector<TimeWindow> windows_of(const TimedTask& task, FactId atom, bool truth);

}  // namespace sofai
