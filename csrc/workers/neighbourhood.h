// Searches an ever larger neighbourhood of the best plan for a cheaper one.
#pragma once

#include "workers/worker.h"

namespace sofai {

void search_neighbourhood(Worker& worker);

}  // namespace sofai
