// The network's pass over one labelled state, forwards and backwards.
//
//   x = embed(tokens)
//   each layer:  summary = spread(max over all rows of relu(offer(x)))
//                inbox   = by relation, max over the neighbours of relu(send(x))
//                x       = norm(x + contract(relu(summary + expand(x, inbox))))
//   the head:    scores  = score(relu(narrow(relu(summary + join(x of the arguments, traits)))))
//
// A maximum passes its gradient only to the rows that won, so the backward pass skips most rows of
// a large state.
#pragma once

#include "labels/examples.h"
#include "policy/kernel.h"
#include "policy/network.h"
#include "policy/scorer.h"

namespace sofai {

class Backpropagation {
 public:
  // Both networks have one architecture, and must outlive it.
  Backpropagation(Network& network, Network& gradient, const Encoder::Sizes& sizes,
                  const Kernel& kernel);

  // Call it whenever the weights have changed.
  void transpose_weights();
  // Adds the gradient of the example's loss to `gradient`, and returns that loss.
  double add(const Example& example, bool is_exact);

 private:
  // Rows of one width, which start as zeros.
  struct Table {
    void reset(std::size_t new_rows, std::size_t new_width) {
      rows = new_rows;
      width = new_width;
      values.assign(rows * width, 0);
    }
    float* operator[](std::size_t row) { return values.data() + row * width; }

    std::size_t rows = 0, width = 0;
    Floats values;
  };
  // The neighbours of one row in one relation, as a range of the level's edges.
  struct Group {
    std::uint32_t row, first_edge, end_edge;
    const float* strongest;  // message
  };
  // What is known of the rows of one level. A name with `d_` is the gradient of the one without.
  struct Level {
    Table x, d_x, emitted, d_emitted;
    Table summary, share, d_share;  // one row each; the share is what `spread` makes of the summary
    // Of the layer that reads this level:
    std::vector<std::vector<Group>> groups;  // by relation
    Table inbox, hidden, normalized;
    std::vector<float> inverse_deviations;
    // The transposed weights of the outlet and of that layer:
    Matrix emit, spread, contract, own;
    std::vector<Matrix> messages;  // by relation
  };

  void forward_outlet(std::size_t level);
  void forward_layer(std::size_t level, const Encoding::Level& edges);
  void gather_messages(std::size_t level, const Encoding::Level& edges);
  void normalize(std::size_t level, const Encoding::Level& edges);
  void forward_head(const Encoding& encoding);

  void backward_head(const Encoding& encoding);
  void backward_arguments(const Encoding& encoding);
  void backward_layer(std::size_t level, const Encoding::Level& edges);
  void backward_norm(std::size_t level, std::size_t row);
  void backward_messages(std::size_t level, const Encoding::Level& edges);
  void backward_outlet(std::size_t level);

  // These two use up the rows that were queued for them.
  void multiply(const MatrixView& matrix, Activation activation = Activation::kIdentity);
  void add_outer(Matrix& gradient, std::size_t first_row, std::size_t rows);
  void add_outer(Linear& gradient);

  Network& network_;
  Network& gradient_;
  const Encoder::Sizes sizes_;
  const Kernel& kernel_;
  std::vector<Level> levels_;
  std::vector<Matrix> arguments_;  // transposed, by parameter
  Matrix narrow_;                  // transposed

  Table hidden_, d_hidden_, narrowed_, d_narrowed_, scratch_;
  std::vector<Score> scores_, d_scores_;
  std::vector<std::uint32_t> active_;  // the rows or kinds that have a gradient
  std::vector<char> is_active_;
  std::vector<Product> products_;
  std::vector<Outer> outers_;
  Floats zeros_;
  Floats means_;  // its product with a row is that row's mean
};

}  // namespace sofai
