// Places the steps of a sequential plan in time, one after another, each as early as it can go.
//
// Two accesses to an atom keep the order that they have in the sequence, unless they are of one
// kind. So each condition sees what it saw in the sequence, and all other orderings are dropped.
#pragma once

#include "temporal/footprints.h"

namespace sofai {

class Timeline {
 public:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  // `footprints` must outlive it.
  explicit Timeline(const TimedFootprints& footprints);

  // The earliest start from `from` on, or kNever if timed literals allow none.
  double earliest(const Footprint& step, double duration, double from = 0) const;
  void place(const Footprint& step, double start, double duration);

  double makespan() const { return makespan_; }

 private:
  using Times = std::array<double, Access::kKinds>;

  void occupy(const Access& access, double start, double end);
  double next_chance(const Footprint& step, const Access& access, double start,
                     double duration) const;

  const TimedFootprints* footprints_;
  std::vector<Times> free_from_;   // by item: when it can next be accessed in each way
  std::vector<Turn> last_writes_;  // by the item of a timed literal: the last change by a step
  double makespan_ = 0;
};

}  // namespace sofai
