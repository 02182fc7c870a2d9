// Automorphisms of a coloured graph, by individualisation and refinement (McKay and Piperno,
// "Practical Graph Isomorphism, II", 2014). It tries a permutation as soon as one suggests itself,
// which finds those that move little (Darga, Sakallah and Markov, DAC 2008). It never backtracks,
// so it may miss some.
#pragma once

#include <functional>
#include <vector>

#include "ground/storage.h"

namespace sofai {

struct ColouredGraph {
  struct Neighbour {
    std::uint32_t vertex, label;
  };

  explicit ColouredGraph(Deadline& deadline) : colours(deadline), neighbours(deadline) {}

  Buffer<std::uint64_t> colours;
  Rows<Neighbour> neighbours;  // each edge is listed at both of its ends
  // The first vertices. Their images decide those of the others.
  std::uint32_t points = 0;
};

// The image of each point.
using PointPermutation = std::vector<std::uint32_t>;

// Hands likely automorphisms to `accept`, which must check them and say which are. It ends after
// about `work` ticks.
void find_automorphisms(const ColouredGraph& graph, double work, Deadline& deadline,
                        const std::function<bool(const PointPermutation&)>& accept);

}  // namespace sofai
