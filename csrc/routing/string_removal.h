// The ruin step: it takes strings of visits out of routes that pass near one visit, which leaves
// slack in both time and load just where it is needed (Christiaens and Vanden Berghe, 2020).
#pragma once

#include "routing/solution.h"
#include "support/random.h"

namespace sofai::routing {

class StringRemover {
 public:
  StringRemover(const Problem& problem, Random& random, Deadline& deadline);

  // It appends the vehicles that it changes to `touched`, and returns all visits by their distance
  // from the one that it chose.
  Span<VisitId> ruin(Solution& solution, std::vector<VehicleId>& touched);

 private:
  void list_neighbours();
  void remove_string(Solution& solution, VehicleId vehicle, VisitId visit, double longest);
  void take_out(Solution& solution, VehicleId vehicle, std::uint32_t first, std::uint32_t end);
  void close_gaps(Solution& solution, VehicleId vehicle);

  const Problem& problem_;
  Random& random_;
  Deadline& deadline_;
  std::vector<VisitId> visits_;
  Rows<VisitId> neighbours_;  // by the place in `visits_`
  std::vector<Node> old_nodes_;
};

}  // namespace sofai::routing
