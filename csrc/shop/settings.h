// Finds the settings of a task. Whatever activities need that is no resource, window or precedence
// belongs to one. The steps outside all activities that change it are its setups, and all that they
// read belongs to it too. Its values are the states of those atoms and numbers that steps can
// reach, so it does not matter how they are written.
#pragma once

#include "shop/needs.h"
#include "shop/shop.h"

namespace sofai::shop {

struct SettingAnalysis {
  std::vector<std::uint32_t> value_counts;  // by setting
  std::vector<std::vector<Use>> uses;       // by step
  std::vector<TimedStepId> setups;          // each uses one setting
};

// `is_open(step, need)` tells whether a need is left to the settings.
SettingAnalysis find_settings(const NeedIndex& needs, const std::vector<bool>& is_in_activity,
                              const std::function<bool(TimedStepId, const Need&)>& is_open,
                              Deadline& deadline);

// Fills in each setting's changeovers and routes from the shop's setups.
void find_routes(Shop& shop, Deadline& deadline);

}  // namespace sofai::shop
