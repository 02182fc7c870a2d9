// How soon, and with how much effort, facts and steps could be had from the end of a plan if
// nothing were ever undone. Times are those of a temporal planning graph (Smith and Weld, 1999),
// and efforts add up as in the additive heuristic (Bonet and Geffner, 2001).
//
// It looks only at what bears on the question: the steps that could provide a fact that is lacking.
// A route for one robot therefore costs the same however many others there are.
#pragma once

#include "dispatch/orders.h"
#include "dispatch/setups.h"

namespace sofai::dispatch {

// What a dispatcher weighs beside time.
struct Taste {
  double effort_weight = 0.3;  // of each unit of time that a step takes
  double cost_weight = 1;      // of each unit of the metric
  double noise = 0;  // things are taken to be ready later by up to this many typical steps
  std::uint64_t seed = 0;
  bool seeks_shortcuts = false;  // even among very many ways
};

class Outlook {
 public:
  struct Estimate {
    double rank() const { return time + effort; }
    bool is_reached() const { return time != Deadline::kNever; }

    double time = Deadline::kNever, effort = 0;
  };

  Outlook(const StepTable& table, const Orders& orders, Setups& setups, Execution& execution,
          Deadline& deadline);

  // Each of these replaces all earlier results. The fact is taken to be lacking.
  void explore_for(FactId fact);
  void explore_for(Span<TimedStepId> steps);

  // Of a fact that was lacking.
  Estimate of_fact(FactId fact) const;
  // For the end of a step.
  Estimate of_step(TimedStepId step) const;
  // The best step for a fact that was reached. For a derived one, `body_for` says what it rests on.
  TimedStepId provider_for(FactId fact) const { return TimedStepId(nodes_[fact].supporter); }
  Span<FactId> body_for(FactId fact) const;
  // Whether it may be used on the way.
  bool is_allowed(TimedStepId step) const;

  Taste taste;
  bool allows_keys = false;
  // By fact: while it is above 0, no step may undo that fact, or need it if it is lacking.
  Buffer<std::uint16_t> protections, pursuits;
  std::vector<TimedStepId> banned_steps;
  std::vector<ItemId> banned_items;

 private:
  // A step, or after all of those, an axiom.
  using Way = std::uint32_t;

  struct Node {
    std::uint32_t stamp = 0;
    Estimate estimate;
    Way supporter = kNone;
    std::uint32_t waiting = kNone;  // a list of the ways that need it
  };

  // What is known of a fact in this exploration.
  struct Readiness {
    std::uint32_t stamp = 0;
    double times[2];  // for a step that reads it and for one that consumes it; infinite if lacking
  };

  struct Progress {
    std::uint32_t stamp = 0;
    std::uint32_t missing = 0;
    Estimate estimate;               // for its start, and once nothing is missing, for its end
    std::uint32_t provides = kNone;  // a list of facts
  };

  struct Link {
    std::uint32_t value, next;
  };

  struct Entry {
    bool operator<(const Entry& other) const { return rank > other.rank; }

    double rank;
    FactId fact;
  };

  void begin(bool skips_detours);
  double ready_time(const Need& need);
  void include_providers_of(FactId fact);
  double least_detour(TimedStepId step, FactId fact, bool& is_direct);
  void include_fact(FactId fact);
  bool include_way(Way way, bool is_asked_for);
  bool is_source(FactId from, FactId to) const;
  void include_providers();
  void propagate(FactId last);
  void fire(Way way);
  double repetitions(TimedStepId step, FactId fact) const;
  void link(std::uint32_t& first, std::uint32_t value);

  const StepTable& table_;
  const TimedTask& task_;
  const Orders& orders_;
  Setups& setups_;
  Execution& execution_;
  Deadline& deadline_;
  // By fact: its quickest provider's duration, and what all of its providers need.
  Buffer<double> least_durations_;
  Rows<FactId> common_needs_;

  bool skips_detours_ = false, has_skipped_ = false;
  std::vector<double> detours_;  // by provider of one fact
  std::uint32_t stamp_ = 0;
  std::vector<Node> nodes_;           // by fact
  std::vector<Readiness> readiness_;  // by fact
  std::vector<Progress> progress_;    // by way
  std::vector<Link> links_;
  std::vector<FactId> lacking_, lacks_;
  std::vector<Way> ready_;
  Heap<Entry> queue_;
};

}  // namespace sofai::dispatch
