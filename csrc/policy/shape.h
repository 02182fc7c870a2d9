// A domain's structure with its names and its order of declaration taken out. Two domains that
// differ only in those get the same fingerprint, and their parts are listed in matching order.
// Stored models depend on both, so neither may change without a new model format version.
#pragma once

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

struct Shape {
  struct Part {
    std::uint32_t id;                      // a symbol or an action
    std::vector<std::uint32_t> arguments;  // its positions or parameters, in canonical order
  };

  Shape(const Task& task, Deadline& deadline);

  std::uint64_t fingerprint = 0;
  // Only what actions and rules mention.
  std::vector<Part> predicates, actions;
  std::vector<SymbolId> functions;
  std::vector<TypeId> types;
  std::vector<ObjectId> constants;
};

}  // namespace sofai
