// The section (:clock ...) of a problem, which only sofai reads. It says when the initial state
// holds, and what is going on then:
//
//   (:clock 12
//    (running 5 (drive r0 w1 w2) 24)
//    (taken (release r1))
//    (adds 12 (free r1)))
//
// A running step has its start and its duration, and may end in (due (EFFECT OBJECT ...) ...). A
// step that is `taken` began and ended at the time of the clock. Any other item is a prior use.
#pragma once

#include "pddl/formula_reader.h"

namespace sofai {

// It must follow :init.
void read_clock(Node section, Declarations& declarations, FormulaReader& formulas, Task& task);
// Empty for a task that needs none.
std::string clock_section(const Task& task);

std::string text_of(const Task& task, const RunningStep& step);
// Why the task cannot have this step, or nothing.
std::optional<std::string> objection_to(const RunningStep& step, const Task& task);
// The same for the time of its first timed literal.
std::optional<std::string> objection_to_literals(const Task& task);

// The compiled pattern of one atom.
Pattern ground_pattern(const Task& task, Atom atom);

}  // namespace sofai
