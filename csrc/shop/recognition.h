// Reads a timed task as a scheduling problem, by how its steps use its atoms and numbers.
#pragma once

#include <optional>

#include "shop/shop.h"
#include "timed/structure.h"

namespace sofai::shop {

// Nothing if the task is of another kind. The shop may lack some of the task's plans, so it proves
// nothing about the task.
std::optional<Shop> recognise_shop(const TimedTask& task, const Structure& structure,
                                   Deadline& deadline);

}  // namespace sofai::shop
