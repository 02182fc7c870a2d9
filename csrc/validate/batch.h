#pragma once

#include "validate/validator.h"

namespace sofai {

// Validates each text on `threads` threads, this one included. Only this one polls `deadline`.
std::vector<Verdict> check_all(const Task& task, const std::vector<std::string_view>& texts,
                               std::size_t threads, double tolerance, Deadline& deadline);

}  // namespace sofai
