// Builds a schedule by a priority rule. Of the activities whose predecessors have been placed, it
// takes the one and the mode with the best mix of an early start, little waste and urgency.
#pragma once

#include "shop/builder.h"
#include "support/random.h"

namespace sofai::shop {

class PriorityRules {
 public:
  // The weights are beside that of the start.
  struct Rule {
    double waste = 1;
    double urgency = 0.1;  // of the latest start that keeps the due dates
    double stake = 0;      // of the work that is left for each cost that a delay would bring
    double noise = 0;      // in typical lengths
  };

  PriorityRules(const Shop& shop, Deadline& deadline);

  static Rule random_rule(Random& random);
  // The score is the worst there is if the rule has run into a dead end.
  std::pair<ActivityList, Score> dispatch(const Rule& rule, Random& random) const;

 private:
  const Shop& shop_;
  Deadline& deadline_;
  // By activity.
  std::vector<Time> latest_starts_;
  std::vector<double> work_per_stake_;
};

}  // namespace sofai::shop
