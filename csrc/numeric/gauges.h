// How far a state has got with the numbers of a task, as a few whole numbers that can be compared.
//
// All subgoals that want more of one quantity share a gauge, on which each is a threshold. A
// gauge's level rises with each threshold that is passed, and on the way to the next in steps that
// get finer as it comes near. It rises beyond the last threshold only for a supply or a rate, of
// which more is always better.
#pragma once

#include "relaxation/subgoals.h"

namespace sofai {

using Level = std::int32_t;

// A logarithm of an amount's size, with 128 levels for each doubling from 1/256 up to 2^24.
Level magnitude_of(double amount);
// Dividing levels by this leaves four for each doubling.
constexpr Level kLevelsInCoarseStep = 32;

class Gauges {
 public:
  Gauges(const Subgoals& subgoals, Deadline& deadline);

  std::size_t size() const { return gauges_.size(); }
  // Writes one level for each gauge. None is negative.
  void read(const Values& values, Level* levels) const;

 private:
  struct Gauge {
    std::uint32_t subgoal;           // whose surplus is the quantity
    std::vector<double> thresholds;  // in rising order
    bool is_open_ended = false;
  };

  static Level level_of(const Gauge& gauge, double quantity);

  const Subgoals& subgoals_;
  Deadline& deadline_;
  std::vector<Gauge> gauges_;
};

}  // namespace sofai
