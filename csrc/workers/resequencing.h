// Does a plan's jobs in another order, by local search with threshold accepting (Dueck and Scheuer,
// 1990). Its moves are those of vehicle routing: to relocate a run of jobs, or to reverse one.
//
// A job ends with a step that brings about something new, such as a parcel in a truck. Steps that
// only change where something is lead up to it, and are planned anew where they no longer apply.
#pragma once

#include "workers/worker.h"

namespace sofai {

void resequence(Worker& worker);

}  // namespace sofai
