// The least time that it takes to get from one value of a state variable to another, such as from
// one place of a robot to another.
#pragma once

#include <map>

#include "overlap/relaxed_graph.h"

namespace sofai::overlap {

// A state variable is a set of atoms that share one token: at most one holds at first, and a step
// that adds one has needed and deleted another (Edelkamp and Helmert, 1999).
class TravelTimes {
 public:
  // The steps take as long as they do in the graph.
  TravelTimes(const SnapModel& model, const RelaxedGraph& graph, Deadline& deadline);

  // 0 if it knows of no state variable with both atoms, or of no way between them.
  double between(FactId from, FactId to);

  Span<TimedStepId> adders(FactId atom) const { return adders_[atom]; }

 private:
  struct Passage {
    FactId from;
    TimedStepId step;
    bool takes_duration;
  };

  std::optional<Passage> passage_to(FactId atom, TimedStepId step,
                                    const std::map<FactId, double>& known) const;
  std::map<FactId, double> distances_to(FactId atom) const;
  bool share_one_token(const std::map<FactId, double>& atoms) const;

  const SnapModel& model_;
  const TimedTask& task_;
  const RelaxedGraph& graph_;
  Deadline& deadline_;
  Rows<TimedStepId> adders_;  // by atom
  std::map<FactId, std::map<FactId, double>> distances_;
};

}  // namespace sofai::overlap
