// The order that a plan needs, as a simple temporal network (Dechter, Meiri and Pearl, 1991).
//
// Two happenings keep their order only if one changes what the other reads or changes. So every
// solution of the network shows each condition what it saw in the plan, and is as valid as that.
#pragma once

#include "temporal/footprints.h"
#include "validate/timed_run.h"

namespace sofai {

class TemporalNetwork {
 public:
  // The start or the end of a step, or a timed literal. The running steps follow the plan's.
  using Point = std::uint32_t;
  static Point start_of(std::uint32_t step) { return 2 * step; }
  static Point end_of(std::uint32_t step) { return 2 * step + 1; }
  static std::uint32_t step_of(Point point) { return point / 2; }
  static bool is_end(Point point) { return point % 2 == 1; }

  struct Link {
    bool is_between_steps() const { return step_of(earlier) != step_of(later); }

    Point earlier, later;
    double gap;  // the least time from one to the other
  };

  struct Length {
    double shortest, longest;
  };

  struct Solution {
    bool fits() const { return is_settled && late_steps.empty(); }

    std::vector<double> times;              // by point
    std::vector<std::uint32_t> late_steps;  // that miss a timed literal or a running step's end
    bool is_settled = false;                // false if the links form a cycle that takes time
  };

  // `order` has the events of the steps that count, and those with equal times happen at once.
  // `steps` has their footprints, and `lengths` has an entry for each step of the plan. In a
  // sequential task, `order` has only starts, and a step waits for the ends of others.
  TemporalNetwork(const Task& task, const TimedFootprints& footprints, Span<Footprint> steps,
                  Span<Event> order, Span<Length> lengths, Deadline& deadline);

  // The earliest times, with each step starting at its floor or later.
  Solution earliest(Span<double> floors) const;
  // The latest times at which all ends by `horizon`, and uses the windows that it uses at `times`.
  std::vector<double> latest(const std::vector<double>& times, double horizon) const;

  const std::vector<Link>& links() const { return links_; }
  bool is_of_plan(Point point) const { return step_of(point) < lengths_.size(); }
  bool is_literal(Point point) const { return point >= first_literal_; }

 private:
  class Linker;

  // A condition on an atom that no step of the plan changes. Any of its windows will do.
  struct WindowNeed {
    Point point;
    Item item;
    bool truth;
    bool is_over_all;
  };
  struct Window {
    double first, last;  // times for the need's point
  };

  void keep_times_that_matter(Span<Footprint> steps, Span<Event> order);
  std::optional<Window> first_window(const WindowNeed& need, double from) const;

  const TimedFootprints& footprints_;
  Deadline& deadline_;
  const std::vector<Length> lengths_;
  const Point first_literal_;
  std::vector<double> floors_;  // by point. Those that are not of the plan stay there.
  std::vector<Link> links_;     // nearly in the order of time
  std::vector<WindowNeed> window_needs_;
  std::vector<std::pair<Point, double>> ceilings_;  // past which a point has no slack
};

}  // namespace sofai
