// Which steps of a plan must keep their order, so that related steps can be moved together.
#pragma once

#include "model/scratch.h"
#include "support/random.h"

namespace sofai {

// Steps [first, last) of a path.
struct Window {
  Path path;
  std::size_t first, last;
};

// Two steps keep their order if one changes a fact or a variable that the other reads or changes.
// What a derived fact rests on is not traced, so a new order must still be checked.
class Deordering {
 public:
  Deordering(Scratch& scratch, const Path& plan);

  // Reorders the plan so that a random group of about `size` related steps is consecutive.
  Window gather(std::size_t size, Random& random);

 private:
  std::vector<bool> choose_steps(std::size_t size, Random& random) const;

  Deadline& deadline_;
  const Path plan_;
  Rows<std::uint32_t> earlier_, later_;  // by step: those that it directly follows or precedes
};

}  // namespace sofai
