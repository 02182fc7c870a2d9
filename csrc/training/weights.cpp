#include "training/weights.h"

#include <cmath>

namespace sofai {
namespace {

constexpr float kNormEpsilon = 1e-5;
// Tokens and traits are mostly zeros, so their weights start larger than the usual spread, which
// assumes that every input is in use.
constexpr float kTokenSpread = 0.7, kTraitSpread = 0.85;

Linear linear(std::size_t inputs, std::size_t outputs) {
  return {Matrix(inputs, outputs), Floats(round_up(outputs, kPanelColumns))};
}

float usual_spread(std::size_t inputs) { return 1 / std::sqrt(static_cast<float>(inputs)); }

class WeightList {
 public:
  void add(std::string name, Matrix& matrix, std::size_t first_row, std::size_t rows,
           float spread) {
    const auto at = [&matrix, first_row](std::size_t row, std::size_t column) -> float& {
      return matrix.at(first_row + row, column);
    };
    all.push_back({std::move(name), rows, matrix.columns(), at, 0, spread});
  }

  void add(std::string name, float* values, std::size_t size, float centre, float spread) {
    const auto at = [values](std::size_t, std::size_t column) -> float& { return values[column]; };
    all.push_back({std::move(name), 0, size, at, centre, spread});
  }

  void add(const std::string& name, Linear& linear, std::size_t first_column, std::size_t columns) {
    const float spread = usual_spread(linear.weights.rows());
    const auto at = [&linear, first_column](std::size_t row, std::size_t column) -> float& {
      return linear.weights.at(row, first_column + column);
    };
    all.push_back({name, linear.weights.rows(), columns, at, 0, spread});
    add(name + ".bias", &linear.bias[first_column], columns, 0, spread);
  }

  std::vector<Weights> all;
};

}  // namespace

Network empty_network(const Architecture& architecture, const Encoder::Sizes& sizes) {
  const auto [layers, width, hidden, summary, message] = architecture;
  if (width % kPanelColumns != 0 || hidden % kPanelColumns != 0) {
    throw std::invalid_argument("a network's widths must be multiples of 32");
  }
  Network network;
  network.width = width;
  network.hidden = hidden;
  network.embed = Matrix(sizes.features, width);
  for (std::size_t level = 0; level <= layers; ++level) {
    Network::Outlet& outlet = network.outlets.emplace_back();
    outlet.message = level < layers ? message : 0;
    outlet.emit = linear(width, outlet.offer_offset() + summary);
    outlet.spread = linear(summary, hidden);
  }
  const Matrix expand(width + sizes.relations * message, hidden);
  network.layers.assign(
      layers, {expand, linear(hidden, width), Floats(width), Floats(width), kNormEpsilon});
  network.join = Matrix(sizes.parameters * width + sizes.traits, hidden);
  network.narrow = linear(hidden, width);
  network.optimal_weights = network.lasting_weights = Floats(width);
  return network;
}

std::vector<Weights> weights_of(Network& network, const Encoder::Sizes& sizes) {
  const std::size_t width = network.width;
  WeightList list;
  list.add("embed", network.embed, 0, sizes.features, kTokenSpread);
  for (std::size_t level = 0; level < network.outlets.size(); ++level) {
    const std::string number = std::to_string(level);
    Network::Outlet& outlet = network.outlets[level];
    list.add("offer" + number, outlet.emit, outlet.offer_offset(), outlet.spread.weights.rows());
    list.add("spread" + number, outlet.spread, 0, network.hidden);
    if (level == network.layers.size()) break;
    Network::Layer& layer = network.layers[level];
    list.add("send" + number, outlet.emit, 0, outlet.message);
    list.add("expand" + number, layer.expand, 0, layer.expand.rows(),
             usual_spread(layer.expand.rows()));
    list.add("contract" + number, layer.contract, 0, width);
    list.add("gain" + number, layer.gain.data(), width, 1, 0);
    list.add("shift" + number, layer.shift.data(), width, 0, 0);
  }
  const std::size_t argument_rows = sizes.parameters * width;
  list.add("arguments", network.join, 0, argument_rows, usual_spread(network.join.rows()));
  list.add("traits", network.join, argument_rows, sizes.traits, kTraitSpread);
  list.add("narrow", network.narrow, 0, width);
  const auto score = [&network](std::size_t row, std::size_t column) -> float& {
    return column == 0 ? network.optimal_weights[row] : network.lasting_weights[row];
  };
  const auto score_bias = [&network](std::size_t, std::size_t column) -> float& {
    return column == 0 ? network.optimal_bias : network.lasting_bias;
  };
  list.all.push_back({"score", width, 2, score, 0, usual_spread(width)});
  list.all.push_back({"score.bias", 0, 2, score_bias, 0, usual_spread(width)});
  return std::move(list.all);
}

std::vector<WeightRun> runs_of(Network& network) {
  std::vector<WeightRun> runs = {{&network.optimal_bias, 1}, {&network.lasting_bias, 1}};
  const auto add = [&](std::initializer_list<Floats*> blocks) {
    for (Floats* block : blocks) runs.push_back({block->data(), block->size()});
  };
  add({&network.embed.values(), &network.join.values(), &network.narrow.weights.values(),
       &network.narrow.bias, &network.optimal_weights, &network.lasting_weights});
  for (Network::Outlet& outlet : network.outlets) {
    add({&outlet.emit.weights.values(), &outlet.emit.bias, &outlet.spread.weights.values(),
         &outlet.spread.bias});
  }
  for (Network::Layer& layer : network.layers) {
    add({&layer.expand.values(), &layer.contract.weights.values(), &layer.contract.bias,
         &layer.gain, &layer.shift});
  }
  return runs;
}

}  // namespace sofai
