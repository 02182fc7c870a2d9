// Prunes a plan that ends in the same state as an earlier one, and leaves no more room in time.
#pragma once

#include "overlap/snap_plan.h"

namespace sofai::overlap {

class VisitedPlans {
 public:
  enum class Detail {
    kState,    // times count only while a step is running
    kSummary,  // a few sums of times stand for all of them
    // Every constraint that later snaps can meet with counts, so no plan is lost. The idea is that
    // of Coles and Coles (2016), who compare the networks' structure.
    kExact,
    kEverything,  // no two plans are alike
  };

  VisitedPlans(const SnapModel& model, Detail detail, Deadline& deadline);

  // False if the plan is no better than one before it.
  bool insert(SnapPlan& plan);

 private:
  // A time, a distance between two times, or a cost. Less is better, and a missing one is best.
  struct Measure {
    std::uint64_t key;
    double value;
  };

  void measure(SnapPlan& plan);
  void measure_from(SnapPlan& plan, std::uint32_t source, std::uint32_t node);
  static bool is_no_worse(Span<Measure> one, Span<Measure> other);

  const SnapModel& model_;
  const Detail detail_;
  Deadline& deadline_;
  Interner<Word> states_;
  Buffer<std::uint32_t> latest_;   // by state: its latest profile
  Rows<Measure> profiles_;         // each in the order of its keys
  Buffer<std::uint32_t> earlier_;  // by profile: the one before it of the same state
  std::vector<Word> signature_;
  std::vector<Measure> profile_;
  std::vector<double> distances_;
};

}  // namespace sofai::overlap
