// Moves the steps of a timed plan so that happenings which interfere lie `kSeparation` apart.
//
// The durations stay, happenings stay whole, and none overtakes another. So every condition sees
// the state that it saw before. These constraints form a simple temporal network (Dechter, Meiri
// and Pearl, 1991), whose earliest solution is found by repeated sweeps, as in Bellman-Ford.
#pragma once

#include <set>

#include "temporal/footprints.h"
#include "validate/timed_plan.h"

namespace sofai {

class Spacing {
 public:
  using EventSet = std::set<std::pair<Event::Kind, std::uint32_t>>;  // by kind and index
  enum class Starts { kNoEarlier, kEarliest };
  enum class Apart { kInterfering, kAll };

  // The validator's latest check must have been of this plan, which must outlive this.
  Spacing(const Validator& validator, const TimedPlan& plan, Deadline& deadline);
  // For a plan with nominal times, in which a step may start at the very instant at which another
  // ends. At one time the timed literals come first, then the ends, and then the starts as they are
  // listed. Happenings keep that order only where they touch one item. With `Apart::kAll`, each
  // of the `isolated` has an instant of its own. Such a start comes before the other starts.
  Spacing(const Task& task, const TimedPlan& plan, Deadline& deadline, EventSet isolated = {});

  // Nothing if the durations or the timed literals leave no room.
  std::optional<std::vector<Timing>> timings(Starts starts, Apart apart);

 private:
  using Happening = std::vector<Event>;
  enum class Sweep { kSettled, kUnsettled, kMissedLiteral };

  bool is_isolated(const Event& event) const { return isolated_.count({event.kind, event.index}); }
  void find_footprints(const Task& task);
  Sweep sweep(Apart apart);
  double least_delay(const Happening& happening, double not_before) const;
  void occupy(const Event& event, double time);
  void occupy(const Access& access, double time);
  // A timed literal, or the end of a running step.
  bool is_fixed(const Event& event) const {
    return event.kind == Event::kLiteral || event.index >= plan_.steps.size();
  }
  template <class Visit>
  void each_access(const Event& event, Visit visit) const;

  const TimedPlan& plan_;
  Deadline& deadline_;
  const bool is_nominal_;
  const EventSet isolated_;
  bool counts_mentions_ = false;
  std::vector<Happening> happenings_;
  std::vector<Footprint> steps_, literals_;
  std::vector<PriorAccess> prior_accesses_;
  double now_ = 0;
  std::vector<double> delays_;  // by step: how much later it starts, which may be below 0
  // By item: when it can next be accessed in each way.
  std::vector<std::array<double, Access::kKinds>> free_from_;
};

}  // namespace sofai
