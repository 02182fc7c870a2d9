#include "training/backpropagation.h"

#include <cmath>

#include "training/loss.h"

namespace sofai {
namespace {

// A kind of move whose scores have a smaller gradient is left out of the backward pass.
constexpr float kNegligible = 1e-5;

void add_to(float* __restrict total, const float* __restrict term, std::size_t size) {
  for (std::size_t index = 0; index < size; ++index) total[index] += term[index];
}

void raise_to(float* __restrict highest, const float* __restrict values, std::size_t size) {
  for (std::size_t index = 0; index < size; ++index)
    highest[index] = std::max(highest[index], values[index]);
}

// The gradient of relu, where `output` is its result.
void mask_by(float* __restrict gradient, const float* __restrict output, std::size_t size) {
  for (std::size_t index = 0; index < size; ++index)
    gradient[index] = output[index] > 0 ? gradient[index] : 0;
}

// The gradient of a maximum, for one of the rows that it was taken over.
void add_where_highest(float* __restrict total, const float* __restrict gradient,
                       const float* values, const float* highest, std::size_t size) {
  for (std::size_t index = 0; index < size; ++index) {
    const float share = gradient[index];
    total[index] += values[index] == highest[index] ? share : 0.0f;
  }
}

bool is_zero(const float* values, std::size_t size) {
  int count = 0;
  for (std::size_t index = 0; index < size; ++index) count += values[index] != 0;
  return count == 0;
}

void transpose(Matrix& matrix, std::size_t first_row, std::size_t rows, Matrix& transposed) {
  if (transposed.rows() == 0) transposed = Matrix(matrix.columns(), rows);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < matrix.columns(); ++column) {
      transposed.at(column, row) = matrix.at(first_row + row, column);
    }
  }
}

void transpose(Matrix& matrix, Matrix& transposed) {
  transpose(matrix, 0, matrix.rows(), transposed);
}

}  // namespace

Backpropagation::Backpropagation(Network& network, Network& gradient, const Encoder::Sizes& sizes,
                                 const Kernel& kernel)
    : network_(network),
      gradient_(gradient),
      sizes_(sizes),
      kernel_(kernel),
      levels_(network.outlets.size()),
      arguments_(sizes.parameters),
      zeros_(std::max({network.width, network.hidden, network.outlets[0].emit.weights.columns()})),
      means_(network.width, 1.0f / network.width) {
  for (Level& level : levels_) {
    level.groups.resize(sizes.relations);
    level.messages.resize(sizes.relations);
  }
}

void Backpropagation::transpose_weights() {
  const std::size_t width = network_.width;
  for (std::size_t index = 0; index < levels_.size(); ++index) {
    Level& level = levels_[index];
    Network::Outlet& outlet = network_.outlets[index];
    transpose(outlet.emit.weights, level.emit);
    transpose(outlet.spread.weights, level.spread);
    if (index == network_.layers.size()) break;
    Network::Layer& layer = network_.layers[index];
    transpose(layer.contract.weights, level.contract);
    transpose(layer.expand, 0, width, level.own);
    for (std::size_t relation = 0; relation < sizes_.relations; ++relation) {
      transpose(layer.expand, width + relation * outlet.message, outlet.message,
                level.messages[relation]);
    }
  }
  for (std::size_t parameter = 0; parameter < sizes_.parameters; ++parameter) {
    transpose(network_.join, parameter * width, width, arguments_[parameter]);
  }
  transpose(network_.narrow.weights, narrow_);
}

double Backpropagation::add(const Example& example, bool is_exact) {
  const Encoding& encoding = example.encoding;
  const std::size_t layers = network_.layers.size();
  const auto token = [&](std::size_t row) { return &encoding.tokens[row * sizes_.features]; };
  Level& first = levels_[0];
  first.x.reset(encoding.tokens.size() / sizes_.features, network_.width);
  for (std::size_t row = 0; row < first.x.rows; ++row)
    products_.push_back({token(row), first.x[row], first.x[row]});
  multiply(network_.embed.whole());
  for (std::size_t level = 0; level < layers; ++level) {
    forward_outlet(level);
    forward_layer(level, encoding.levels[level]);
  }
  forward_outlet(layers);
  forward_head(encoding);

  const double loss = loss_of(scores_, example.labels, is_exact, d_scores_);

  for (Level& level : levels_) {
    level.d_x.reset(level.x.rows, level.x.width);
    level.d_emitted.reset(level.emitted.rows, level.emitted.width);
    level.d_share.reset(1, network_.hidden);
  }
  backward_head(encoding);
  backward_outlet(layers);
  for (std::size_t level = layers; level-- > 0;) {
    backward_layer(level, encoding.levels[level]);
    backward_outlet(level);
  }
  for (std::size_t row = 0; row < first.x.rows; ++row) {
    if (!is_zero(first.d_x[row], network_.width)) outers_.push_back({token(row), first.d_x[row]});
  }
  add_outer(gradient_.embed, 0, sizes_.features);
  return loss;
}

void Backpropagation::forward_outlet(std::size_t index) {
  Level& level = levels_[index];
  const Network::Outlet& outlet = network_.outlets[index];
  level.emitted.reset(level.x.rows, outlet.emit.weights.columns());
  for (std::size_t row = 0; row < level.x.rows; ++row) {
    products_.push_back({level.x[row], outlet.emit.bias.data(), level.emitted[row]});
  }
  multiply(outlet.emit.weights.whole(), Activation::kRelu);

  level.summary.reset(1, outlet.spread.weights.rows());
  for (std::size_t row = 0; row < level.x.rows; ++row) {
    raise_to(level.summary[0], level.emitted[row] + outlet.offer_offset(), level.summary.width);
  }
  level.share.reset(1, network_.hidden);
  products_.push_back({level.summary[0], outlet.spread.bias.data(), level.share[0]});
  multiply(outlet.spread.weights.whole());
}

void Backpropagation::forward_layer(std::size_t index, const Encoding::Level& edges) {
  Level& level = levels_[index];
  const Network::Layer& layer = network_.layers[index];
  const std::size_t width = network_.width, message = network_.outlets[index].message;
  const std::size_t rows = edges.selves.size();
  gather_messages(index, edges);
  level.hidden.reset(rows, network_.hidden);
  for (std::size_t relation = 0; relation < sizes_.relations; ++relation) {
    for (const Group& group : level.groups[relation]) {
      products_.push_back({group.strongest, level.hidden[group.row], level.hidden[group.row]});
    }
    multiply(layer.expand.slice(width + relation * message, message));
  }
  for (std::size_t row = 0; row < rows; ++row) {
    add_to(level.hidden[row], level.share[0], network_.hidden);
    products_.push_back({level.x[edges.selves[row]], level.hidden[row], level.hidden[row]});
  }
  multiply(layer.expand.slice(0, width), Activation::kRelu);

  level.normalized.reset(rows, width);
  for (std::size_t row = 0; row < rows; ++row) {
    products_.push_back({level.hidden[row], layer.contract.bias.data(), level.normalized[row]});
  }
  multiply(layer.contract.weights.whole());
  normalize(index, edges);
}

// The edges of one row and relation are consecutive.
void Backpropagation::gather_messages(std::size_t index, const Encoding::Level& edges) {
  Level& level = levels_[index];
  for (std::vector<Group>& groups : level.groups) groups.clear();
  std::size_t crowded = 0;  // groups with several neighbours
  for (std::uint32_t edge = 0; edge < edges.sources.size(); ++edge) {
    const std::uint32_t row = edges.targets[2 * edge];
    std::vector<Group>& groups = level.groups[edges.targets[2 * edge + 1]];
    if (groups.empty() || groups.back().row != row) {
      groups.push_back({row, edge, edge, level.emitted[edges.sources[edge]]});
    }
    crowded += ++groups.back().end_edge - groups.back().first_edge == 2;
  }
  level.inbox.reset(crowded, network_.outlets[index].message);
  for (std::vector<Group>& groups : level.groups) {
    for (Group& group : groups) {
      if (group.end_edge - group.first_edge == 1) continue;
      float* strongest = level.inbox[--crowded];
      for (std::uint32_t edge = group.first_edge; edge < group.end_edge; ++edge) {
        raise_to(strongest, level.emitted[edges.sources[edge]], level.inbox.width);
      }
      group.strongest = strongest;
    }
  }
}

// Adds each row's own vector to its update, and makes the next level's row of that.
void Backpropagation::normalize(std::size_t index, const Encoding::Level& edges) {
  Level& level = levels_[index];
  const Network::Layer& layer = network_.layers[index];
  const std::size_t width = network_.width;
  Table& next = levels_[index + 1].x;
  next.reset(edges.selves.size(), width);
  level.inverse_deviations.resize(next.rows);
  for (std::size_t row = 0; row < next.rows; ++row) {
    float* values = level.normalized[row];
    add_to(values, level.x[edges.selves[row]], width);
    const float mean = kernel_.dot(values, means_.data(), width);
    for (std::size_t column = 0; column < width; ++column) values[column] -= mean;
    const float inverse = 1 / std::sqrt(kernel_.dot(values, values, width) / width + layer.epsilon);
    level.inverse_deviations[row] = inverse;
    for (std::size_t column = 0; column < width; ++column) values[column] *= inverse;
    float* output = next[row];
    for (std::size_t column = 0; column < width; ++column) {
      output[column] = values[column] * layer.gain[column] + layer.shift[column];
    }
  }
}

// Many kinds of moves share an argument, so its share of their hidden rows is worked out once.
void Backpropagation::forward_head(const Encoding& encoding) {
  Level& last = levels_.back();
  const std::size_t width = network_.width, parameters = sizes_.parameters;
  const std::size_t kinds = encoding.arguments.size() / parameters;
  hidden_.reset(kinds, network_.hidden);
  for (std::size_t parameter = 0; parameter < parameters; ++parameter) {
    scratch_.reset(last.x.rows, network_.hidden);
    is_active_.assign(last.x.rows, false);
    for (std::size_t kind = 0; kind < kinds; ++kind) {
      const std::size_t row = encoding.arguments[kind * parameters + parameter];
      if (!std::exchange(is_active_[row], true))
        products_.push_back({last.x[row], scratch_[row], scratch_[row]});
    }
    multiply(network_.join.slice(parameter * width, width));
    for (std::size_t kind = 0; kind < kinds; ++kind) {
      add_to(hidden_[kind], scratch_[encoding.arguments[kind * parameters + parameter]],
             network_.hidden);
    }
  }
  for (std::size_t kind = 0; kind < kinds; ++kind) {
    add_to(hidden_[kind], last.share[0], network_.hidden);
    products_.push_back({&encoding.traits[kind * sizes_.traits], hidden_[kind], hidden_[kind]});
  }
  multiply(network_.join.slice(parameters * width, sizes_.traits), Activation::kRelu);

  narrowed_.reset(kinds, width);
  for (std::size_t kind = 0; kind < kinds; ++kind) {
    products_.push_back({hidden_[kind], network_.narrow.bias.data(), narrowed_[kind]});
  }
  multiply(network_.narrow.weights.whole(), Activation::kRelu);
  scores_.clear();
  for (std::size_t kind = 0; kind < kinds; ++kind) {
    const float optimal = kernel_.dot(narrowed_[kind], network_.optimal_weights.data(), width);
    const float lasting = kernel_.dot(narrowed_[kind], network_.lasting_weights.data(), width);
    scores_.push_back({optimal + network_.optimal_bias, lasting + network_.lasting_bias});
  }
}

void Backpropagation::backward_head(const Encoding& encoding) {
  const std::size_t width = network_.width;
  d_narrowed_.reset(narrowed_.rows, width);
  d_hidden_.reset(hidden_.rows, network_.hidden);
  active_.clear();
  for (std::uint32_t kind = 0; kind < scores_.size(); ++kind) {
    const auto [d_optimal, d_lasting] = d_scores_[kind];
    if (std::abs(d_optimal) + std::abs(d_lasting) < kNegligible) continue;
    active_.push_back(kind);
    gradient_.optimal_bias += d_optimal;
    gradient_.lasting_bias += d_lasting;
    const float* narrowed = narrowed_[kind];
    float* d_narrowed = d_narrowed_[kind];
    for (std::size_t column = 0; column < width; ++column) {
      gradient_.optimal_weights[column] += d_optimal * narrowed[column];
      gradient_.lasting_weights[column] += d_lasting * narrowed[column];
    }
    for (std::size_t column = 0; column < width; ++column) {
      d_narrowed[column] = d_optimal * network_.optimal_weights[column] +
                           d_lasting * network_.lasting_weights[column];
    }
    mask_by(d_narrowed, narrowed, width);
    outers_.push_back({hidden_[kind], d_narrowed});
    products_.push_back({d_narrowed, d_hidden_[kind], d_hidden_[kind]});
  }
  add_outer(gradient_.narrow);
  multiply(narrow_.whole());

  for (const std::uint32_t kind : active_) {
    mask_by(d_hidden_[kind], hidden_[kind], network_.hidden);
    add_to(levels_.back().d_share[0], d_hidden_[kind], network_.hidden);
    outers_.push_back({&encoding.traits[kind * sizes_.traits], d_hidden_[kind]});
  }
  add_outer(gradient_.join, sizes_.parameters * width, sizes_.traits);
  backward_arguments(encoding);
}

void Backpropagation::backward_arguments(const Encoding& encoding) {
  Level& last = levels_.back();
  for (std::size_t parameter = 0; parameter < sizes_.parameters; ++parameter) {
    scratch_.reset(last.x.rows, network_.hidden);
    is_active_.assign(last.x.rows, false);
    for (const std::uint32_t kind : active_) {
      const std::size_t row = encoding.arguments[kind * sizes_.parameters + parameter];
      add_to(scratch_[row], d_hidden_[kind], network_.hidden);
      if (std::exchange(is_active_[row], true)) continue;
      outers_.push_back({last.x[row], scratch_[row]});
      products_.push_back({scratch_[row], last.d_x[row], last.d_x[row]});
    }
    add_outer(gradient_.join, parameter * network_.width, network_.width);
    multiply(arguments_[parameter].whole());
  }
}

void Backpropagation::backward_layer(std::size_t index, const Encoding::Level& edges) {
  Level& level = levels_[index];
  Network::Layer& gradient = gradient_.layers[index];
  Table& d_next = levels_[index + 1].d_x;
  d_hidden_.reset(d_next.rows, network_.hidden);
  is_active_.assign(d_next.rows, false);
  active_.clear();
  for (std::uint32_t row = 0; row < d_next.rows; ++row) {
    if (is_zero(d_next[row], network_.width)) continue;
    active_.push_back(row);
    is_active_[row] = true;
    backward_norm(index, row);
    outers_.push_back({level.hidden[row], d_next[row]});
    products_.push_back({d_next[row], d_hidden_[row], d_hidden_[row]});
  }
  add_outer(gradient.contract);
  multiply(level.contract.whole());

  // Several rows can stem from one, so each first collects its own part.
  for (const std::uint32_t row : active_) {
    mask_by(d_hidden_[row], level.hidden[row], network_.hidden);
    add_to(level.d_share[0], d_hidden_[row], network_.hidden);
    outers_.push_back({level.x[edges.selves[row]], d_hidden_[row]});
    products_.push_back({d_hidden_[row], d_next[row], d_next[row]});
  }
  add_outer(gradient.expand, 0, network_.width);
  multiply(level.own.whole());
  for (const std::uint32_t row : active_)
    add_to(level.d_x[edges.selves[row]], d_next[row], network_.width);
  backward_messages(index, edges);
}

// Turns the gradient of a row of the next level into that of the sum which was normalised.
void Backpropagation::backward_norm(std::size_t index, std::size_t row) {
  const std::size_t width = network_.width;
  Network::Layer& gradient = gradient_.layers[index];
  const float* normalized = levels_[index].normalized[row];
  float* d_row = levels_[index + 1].d_x[row];
  add_to(gradient.shift.data(), d_row, width);
  for (std::size_t column = 0; column < width; ++column)
    gradient.gain[column] += d_row[column] * normalized[column];
  for (std::size_t column = 0; column < width; ++column)
    d_row[column] *= network_.layers[index].gain[column];
  const float mean = kernel_.dot(d_row, means_.data(), width);
  const float alignment = kernel_.dot(d_row, normalized, width) / width;
  const float inverse = levels_[index].inverse_deviations[row];
  for (std::size_t column = 0; column < width; ++column) {
    d_row[column] = inverse * (d_row[column] - mean - normalized[column] * alignment);
  }
}

void Backpropagation::backward_messages(std::size_t index, const Encoding::Level& edges) {
  Level& level = levels_[index];
  const std::size_t message = network_.outlets[index].message;
  scratch_.reset(d_hidden_.rows, round_up(message, kPanelColumns));
  for (std::size_t relation = 0; relation < sizes_.relations; ++relation) {
    for (const Group& group : level.groups[relation]) {
      if (!is_active_[group.row]) continue;
      outers_.push_back({group.strongest, d_hidden_[group.row]});
      products_.push_back({d_hidden_[group.row], zeros_.data(), scratch_[group.row]});
    }
    add_outer(gradient_.layers[index].expand, network_.width + relation * message, message);
    multiply(level.messages[relation].whole());
    for (const Group& group : level.groups[relation]) {
      if (!is_active_[group.row]) continue;
      for (std::uint32_t edge = group.first_edge; edge < group.end_edge; ++edge) {
        const std::size_t source = edges.sources[edge];
        add_where_highest(level.d_emitted[source], scratch_[group.row], level.emitted[source],
                          group.strongest, message);
      }
    }
  }
}

void Backpropagation::backward_outlet(std::size_t index) {
  Level& level = levels_[index];
  Network::Outlet& gradient = gradient_.outlets[index];
  scratch_.reset(1, level.spread.columns());
  outers_.push_back({level.summary[0], level.d_share[0]});
  products_.push_back({level.d_share[0], scratch_[0], scratch_[0]});
  add_outer(gradient.spread);
  multiply(level.spread.whole());

  const std::size_t offset = gradient.offer_offset();
  for (std::size_t row = 0; row < level.x.rows; ++row) {
    float* d_emitted = level.d_emitted[row];
    add_where_highest(d_emitted + offset, scratch_[0], level.emitted[row] + offset,
                      level.summary[0], level.summary.width);
    mask_by(d_emitted, level.emitted[row], level.emitted.width);
    if (is_zero(d_emitted, level.emitted.width)) continue;
    outers_.push_back({level.x[row], d_emitted});
    products_.push_back({d_emitted, level.d_x[row], level.d_x[row]});
  }
  add_outer(gradient.emit);
  multiply(level.emit.whole());
}

void Backpropagation::multiply(const MatrixView& matrix, Activation activation) {
  if (!products_.empty()) kernel_.multiply(matrix, products_, activation);
  products_.clear();
}

void Backpropagation::add_outer(Matrix& gradient, std::size_t first_row, std::size_t rows) {
  if (!outers_.empty()) kernel_.add_outer(gradient.writable(first_row, rows), outers_);
  outers_.clear();
}

void Backpropagation::add_outer(Linear& gradient) {
  for (const Outer& term : outers_)
    add_to(gradient.bias.data(), term.gradient, gradient.bias.size());
  add_outer(gradient.weights, 0, gradient.weights.rows());
}

}  // namespace sofai
