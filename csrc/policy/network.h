// The weights of a compact Plansformer. training/backpropagation.h defines the network.
#pragma once

#include <optional>

#include "policy/matrix.h"
#include "policy/onnx_file.h"

namespace sofai {

struct Linear {
  Matrix weights;
  Floats bias;  // as long as the matrix has columns
};

// It never changes, so threads can share it.
struct Network {
  // What the tokens of one level give to the next layer, or to the head.
  struct Outlet {
    // Where the offer starts among the outputs of `emit`.
    std::size_t offer_offset() const { return round_up(message, kWidestVector); }

    std::size_t message = 0;  // the size of a token's message to its neighbours
    Linear emit;              // a token's message, then its offer to the summary
    Linear spread;            // from the summary, the highest offers, to the hidden units
  };
  struct Layer {
    Matrix expand;  // its rows: a token's own vector, then its messages by relation
    Linear contract;
    Floats gain, shift;
    float epsilon;
  };

  std::size_t width = 0, hidden = 0;  // multiples of kPanelColumns
  Matrix embed;
  std::vector<Layer> layers;
  std::vector<Outlet> outlets;  // one more than there are layers
  Matrix join;                  // its rows: a move's arguments, then its traits
  Linear narrow;
  Floats optimal_weights, lasting_weights;
  float optimal_bias = 0, lasting_bias = 0;
};

// The network in a file, if its graph is exactly one that sofai/planning/training/_export.py writes
// and the kernel takes its sizes. Any other file is left to ONNX Runtime.
std::optional<Network> read_network(const OnnxFile& file);

}  // namespace sofai
