// Why a condition can never hold: the chain of steps and needs back to what nothing brings about.
#pragma once

#include "explain/ways.h"

namespace sofai {

// One sentence for each link, and one for the end. Of the many chains, it is a shortest one through
// the steps that come nearest to being possible.
std::vector<std::string> chain_from_goal(Reachability& reachability, std::size_t goal);

std::string step_of(const Task& task, const Attempt& attempt);
// What an attempt lacks first, such as "(open vault)" or "a value for (fuel t1)".
std::string first_lack(Reachability& reachability, const Attempt& attempt);

// Null if only an update keeps the attempt from applying.
const Condition* first_unmet(const Attempt& attempt);

}  // namespace sofai
