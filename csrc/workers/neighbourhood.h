// Plan neighbourhood graph search (Nakhost and Müller, ICAPS 2010): expands some states around each
// state of the plan, and takes the cheapest path through all that it has seen. The graph is kept
// from plan to plan, so it can also join the best parts of different plans.
#pragma once

#include "workers/worker.h"

namespace sofai {

void search_neighbourhood(Worker& worker);

}  // namespace sofai
