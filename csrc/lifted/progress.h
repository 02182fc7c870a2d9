#pragma once

#include <cstdint>
#include <functional>

namespace sofai::lifted {

// What a planner tells its worker while it runs.
struct Progress {
  std::size_t& expansions;
  std::uint32_t& fewest_open_goals;
  // It is told whether the planner is heading straight for the goal.
  std::function<void(bool is_on_course)> on_course;
};

}  // namespace sofai::lifted
