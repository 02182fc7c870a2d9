// A new network, and its weights under the names by which the exporter knows them.
#pragma once

#include <functional>
#include <string>

#include "policy/encoder.h"
#include "policy/network.h"

namespace sofai {

struct Architecture {
  std::size_t layers;
  std::size_t width, hidden;  // multiples of kPanelColumns
  std::size_t summary, message;
};

// A matrix with a row for each input, or with no rows a vector.
struct Weights {
  std::string name;
  std::size_t rows, columns;
  std::function<float&(std::size_t row, std::size_t column)> at;
  float centre, spread;  // a new network's values lie evenly within `spread` of `centre`
};

// All its weights are 0. Throws std::invalid_argument for sizes that the kernel does not take.
Network empty_network(const Architecture& architecture, const Encoder::Sizes& sizes);
std::vector<Weights> weights_of(Network& network, const Encoder::Sizes& sizes);

// Consecutive weights, which may include the zeros that fill a panel.
struct WeightRun {
  float* first;
  std::size_t size;
};
std::vector<WeightRun> runs_of(Network& network);

}  // namespace sofai
