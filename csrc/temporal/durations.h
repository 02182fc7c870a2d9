// The duration that the planner gives a step, and formulas with it in place of ?duration.
#pragma once

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

// Steps start at multiples of this, which plans show with three decimals.
constexpr double kTimeGrid = 0.001;
// Happenings that interfere are this far apart. VAL takes times within a tenth of its tolerance as
// simultaneous, which is 0.001 by default.
constexpr double kSeparation = 0.002;
// The shortest step whose start and end are two happenings at VAL's default tolerance.
constexpr double kShortestApart = 0.0011;
// It stands in for the upper bound of a duration that has none.
constexpr double kVeryLong = 1e6;

double up_to_grid(double time);
// A product such as 3 * 0.1 as people would write it.
double on_grid_if_near(double duration);

// For a step whose end interferes with its start. One of 0.001 is drawn out, by less than any
// default tolerance. One of 0 cannot be: it would be too long for one tolerance, or too short for
// the other.
bool can_be_drawn_out(double duration);
double drawn_out(double duration);

// A step's duration is the tightest of some bounds.
struct PlannedDuration {
  std::vector<Expression> bounds;  // at least one
  bool are_upper = false;
  std::vector<Expression> lower_bounds = {};  // beside upper ones
};

// What a step gets that has no upper bound, and whose effects help more the longer it takes.
enum class OpenDurations { kShortest, kVeryLong };

// It is what an equality fixes. Otherwise it is the longest allowed if effects other than costs
// grow with it, as in charging, and else the shortest. It is 0 for an action that is not durative.
PlannedDuration planned_duration(const Task& task, const Action& action, OpenDurations open);

// Whether the planned duration meets this constraint by its very choice.
bool is_met_by_choice(const Condition& condition);

// Whether a plan's value depends on its makespan.
bool counts_time(const Task& task);

// Calls `visit` on each expression in a formula that is not part of another expression.
template <class C, class Visit>
void each_side(C& conditions, Visit&& visit) {
  each_condition(conditions, [&](auto& condition) {
    for (auto& side : condition.sides) visit(side);
  });
}

template <class E, class Visit>
void each_side_and_amount(E& effect, Visit&& visit) {
  each_effect(effect, [&](auto& inner) {
    each_side(inner.conditions, visit);
    for (auto& update : inner.updates) visit(update.amount);
  });
}

// Puts `replacement` in place of each part of this kind.
void substitute(Expression& expression, Expression::Kind kind, const Expression& replacement,
                Deadline& deadline);
void substitute_duration(Action& action, const Expression& duration, Deadline& deadline);

bool contains(const Expression& expression, Expression::Kind kind);
bool reads_duration(const Condition& condition);

}  // namespace sofai
