// Schedules a temporal task that is a shop or a project (see shop/recognition.h). With any other
// task it ends at once.
#pragma once

#include "workers/worker.h"

namespace sofai {

void schedule_shop(Worker& worker);

}  // namespace sofai
