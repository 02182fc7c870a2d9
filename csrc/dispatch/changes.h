// The changes that local search makes to a list of errands. Most take some orders out and leave
// them to be planned again elsewhere, which is ruin and recreate (Schrimpf et al., 2000; Ropke and
// Pisinger, 2006). The roster mends whatever else a change breaks.
#pragma once

#include "dispatch/roster.h"

namespace sofai::dispatch {

class Changes {
 public:
  Changes(Roster& roster, Random& random) : roster_(roster), random_(random) {}

  // `missed` are the goals that have no errands in the list.
  Errands of(Errands errands, Span<GoalNumber> missed);

 private:
  void change_optional_orders();
  GoalNumber pick_absent();
  void reinsert_orders();
  void swap_two_orders();
  void shift_errand();
  void shift_order();
  void replan_errand();
  bool wait_for_literal(Errand& errand);
  void sort_by_time();

  std::size_t pick_errand();
  std::size_t pick_related(std::size_t errand);
  std::size_t place_for(GoalNumber goal);
  std::size_t first_of(GoalNumber goal) const;
  void remove(GoalNumber goal);
  void insert_beside(std::size_t anchor, GoalNumber goal);
  Means::Care any_care();

  Roster& roster_;
  Random& random_;
  Errands list_;
};

}  // namespace sofai::dispatch
