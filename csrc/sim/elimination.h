// Action elimination (Nakhost and Müller, ICAPS 2010): drops a step and those that then fail,
// wherever what is left is no worse.
#pragma once

#include <cstddef>
#include <vector>

namespace sofai {

// `replay` holds the plan, in a lifted or a ground task, and two states. One is before the step
// that is being looked at, and the other is that of a trial without this step. It has:
//
//   size()              the number of steps to look at, which is 0 once the time for that is over
//   begin_trial(step)   starts from before `step`; false if the trial is sure to fail
//   try_step(step)      takes a later step in the trial if it applies, and says whether it did
//   can_lose(step)      after a step has failed: false if the trial is now sure to fail
//   adopt(step, kept)   if the trial has ended no worse, makes it the plan and returns true
//   pass(step)          moves on past a step that stays
template <class Replay>
void eliminate_actions_in(Replay& replay) {
  std::vector<std::size_t> kept;  // the later steps that still apply in a trial
  const auto try_to_drop = [&](std::size_t dropped, std::size_t size) {
    if (!replay.begin_trial(dropped)) return false;
    kept.clear();
    for (std::size_t step = dropped + 1; step < size; ++step) {
      if (replay.try_step(step)) {
        kept.push_back(step);
      } else if (!replay.can_lose(step)) {
        return false;
      }
    }
    return replay.adopt(dropped, kept);
  };
  for (std::size_t step = 0, size; step < (size = replay.size());) {
    if (!try_to_drop(step, size)) replay.pass(step++);
  }
}

}  // namespace sofai
