// Objects that can swap places without changing a state of the search or the task (Fox and Long,
// IJCAI 1999). Of the steps that differ only in such objects, one stands for all.
#pragma once

#include "hybrid/simulator.h"

namespace sofai::hybrid {

class Symmetry {
 public:
  Symmetry(const Task& task, Deadline& deadline);

  void enter(const Snapshot& snapshot);
  // False if it has been asked about a symmetric step since `enter`.
  bool is_first_of_its_kind(ActionId action, Span<ObjectId> arguments);

 private:
  void sign(Atom atom, std::uint64_t value);
  void sign(std::uint64_t relation, Span<ObjectId> objects);

  const Task& task_;
  Deadline& deadline_;
  // By object: a hash of all that is said of it. Those with the same one are symmetric.
  std::vector<std::uint64_t> static_signatures_, signatures_;
  std::vector<ObjectId> objects_;
  FlatMap<char> kinds_;
};

}  // namespace sofai::hybrid
