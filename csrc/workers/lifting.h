// Workers that find a first plan without the ground form of the whole task.
#pragma once

#include "search/best_first.h"
#include "workers/worker.h"

namespace sofai {

// The complete search, with relaxed plans, with nothing but novelty, and with a learnt model.
void search_lifted(Worker& worker);
void search_lifted_by_width(Worker& worker);
void search_lifted_by_policy(Worker& worker);

// One goal at a time. `settings` are for the search in a part of the task.
Worker::Body ground_parts(BestFirstSearch::Settings settings);

}  // namespace sofai
