// Replans one window of the deordered plan at a time (after Siddiqui and Haslum, "Continuing Plan
// Quality Optimisation", JAIR 2015). The window's goal is what the rest of the plan needs.
#pragma once

#include "heuristics/heuristic.h"
#include "workers/worker.h"

namespace sofai {

// Each window gets a short run of weighted A*.
struct WindowSettings {
  HeuristicFactory heuristic;
  double largest_window;  // in steps, at first
  double weight;          // of the heuristic
  double effort;          // steps of search for each step in the window, at first
};

Worker::Body replan_windows(WindowSettings settings);

}  // namespace sofai
