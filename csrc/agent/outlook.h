// The expected value of a solver's turn: its chance of an answer, less what its time and money
// cost. All values are in answers, so 1 is a sure answer at no cost.
#pragma once

#include <optional>
#include <vector>

namespace sofai::agent {

// The chances that a solver which is running at `start` succeeds, or fails, by `end`.
struct TimeSpan {
  double start, end, success, failure;
};

// A turn of `length` seconds, and its `value` with that of the turn after it.
struct PlannedTurn {
  double length, value, score;
};

// What one solver is expected to bring, for each length of turn.
class Outlook {
 public:
  struct Terms {
    double left;   // the longest turn
    double price;  // of a second
    double fee;    // for a call
    double tried;  // the time for which it has run in vain
    bool resumes;  // whether it need not repeat that
    // The times for which other solvers have run in vain, in ascending order. They show that this
    // problem is harder than its like, so the chance within a time is divided by one more than the
    // number that have failed in as much.
    std::vector<double> stalled;
  };

  Outlook(const std::vector<TimeSpan>& spans, const Terms& terms);

  // That it succeeds in the longest turn.
  double chance() const { return chance_; }
  // Of its best turn, if no other solver is left.
  double value() const { return corners_.back().value; }
  // The same, if it has only this long.
  double within(double seconds) const;
  // The most chance a second that any turn gives (Gittins, 1979). Time must have no price.
  double rate() const;

  // Its best turn, where `fallback`, if there is one, gets the time after it.
  //
  // Among many solvers, the time that a turn leaves is of use to more than the fallback. Then the
  // score is what a turn adds to the `rival` value for its time (Streeter and Golovin, 2008).
  // Otherwise it is the value.
  PlannedTurn plan(const Outlook* fallback, double left, std::optional<double> rival) const;

 private:
  // A turn that lasts to the end of a span.
  struct Turn {
    double length, value, expected_seconds;
    double failed;   // the chance that the solver fails within that span
    double running;  // and that it is still running after it
  };
  struct Corner {
    double seconds, value;
  };

  std::vector<Turn> turns_;
  std::vector<Corner> corners_{{0, 0}};  // of a line that gives the best value within each time
  double chance_ = 0;
};

}  // namespace sofai::agent
