// The comparisons that switch rates on and off, at an instant at which some are on their
// boundaries. Each is taken to be on the side to which it moves. That depends on the rates, so the
// caller builds the flow again until the two agree.
//
// Where the rates on both sides lead back to a boundary, the state slides along it. Each side then
// gets the share of the time that keeps the state there (Filippov, "Differential Equations with
// Discontinuous Righthand Sides", 1988; Utkin, "Sliding Modes in Control and Optimization", 1992).
#pragma once

#include "sim/flow.h"

namespace sofai {

// When a rate acts: on one side of a sliding mode's boundary, or else all the time.
struct Gate {
  std::uint32_t mode = kNone;
  int side = 0;  // 1 above the boundary, and -1 below it
};

// It belongs to one thread. The members are in the order in which a try calls them.
class Switches {
 public:
  explicit Switches(Flow& flow) : flow_(flow) {}

  void begin_instant();
  void begin_try();

  // `key` stands for the ground comparison in all tries.
  void add_comparison(std::uint64_t key, Flow::Node difference) {
    comparisons_.push_back({key, difference});
  }
  std::size_t comparison_count() const { return comparisons_.size(); }
  // For a comparison on its boundary: the sign that its difference is taken to have.
  int side_of(std::uint64_t key) const;

  // When a condition holds within `outer`, or nothing if it never does. Its comparisons are those
  // from `first` on, and `holds` judges it by `side_of`.
  template <class Holds>
  std::optional<Gate> gate_of(std::size_t first, Gate outer, const Holds& holds) {
    if (!modes_.empty()) return gate_while_sliding(first, outer, holds);
    return holds() ? std::optional(outer) : std::nullopt;
  }
  void add_rate(const Update& update, const Binding& binding, Gate gate);

  // Gives the gated rates their shares of the time. If a mode has no definite share, it ends that
  // mode and returns false, and the try must begin again.
  bool share_time(Deadline& deadline);
  // For each mode, the share of the time above its boundary. It slides while that is from 0 to 1.
  const std::vector<Flow::Node>& shares() const { return shares_; }

  // Corrects the sides by the expanded flow. If any was wrong, it returns a fluent of that one.
  std::optional<Atom> revise();

 private:
  // The gradient of a difference, scaled so that its first entry is 1.
  using Normal = std::vector<std::pair<Atom, double>>;

  struct Comparison {
    std::uint64_t key;
    Flow::Node difference;
  };
  // What the tries so far have shown of a comparison that is on its boundary.
  struct Switch {
    int side = 0;  // while it slides, the sign of its difference above the mode's boundary
    int reversals = 0;
    int conflicts = 0;  // how often its mode has been ended for lack of a definite share
    std::uint32_t mode = kNone;
    bool was_out_of_range = false;  // the share of its mode
  };
  // A sliding mode. All comparisons with its normal share its boundary.
  struct Mode {
    Normal normal;
    int conflicts;  // of the comparison that started it
    int side = 0;   // that `gate_of` is trying
  };
  struct GatedRate {
    Flow::Node fluent, amount;
    std::uint32_t mode;
  };
  // A linear equation in the shares: a factor for each, and then a constant. They sum to 0.
  using Equation = std::vector<Flow::Node>;

  const Switch* switch_of(std::uint64_t key) const;
  Switch& find_or_add_switch(std::uint64_t key);
  std::uint32_t mode_of(const Comparison& comparison) const;
  Atom fluent_of(std::uint32_t mode) const { return modes_[mode].normal[0].first; }
  std::vector<std::uint32_t> modes_from(std::size_t first, Gate outer) const;
  std::optional<Gate> gate_while_sliding(std::size_t first, Gate outer,
                                         const std::function<bool()>& holds);
  std::uint32_t with_fewest_conflicts(const std::vector<std::uint32_t>& modes) const;

  std::vector<Flow::Gradient> gradients_of_modes();
  std::vector<std::uint32_t> modes_acting_on(std::uint32_t mode,
                                             const Flow::Gradient& gradient) const;
  Equation equation_for(const Flow::Gradient& gradient);
  std::uint32_t solve(std::vector<Equation>& equations, Deadline& deadline);
  void eliminate(std::uint32_t mode, std::vector<Equation>& equations, Deadline& deadline);
  void hold_exactly(const Flow::Gradient& gradient);

  bool is_free_on_boundary(const Comparison& comparison) const;
  bool turn(const Comparison& comparison);
  bool join_mode(const Comparison& comparison, bool may_start_one);
  std::optional<Atom> end_modes_out_of_range();
  void release(std::uint32_t mode, int side, bool is_out_of_range = false);

  Flow& flow_;
  std::vector<Switch> switches_;
  FlatMap<std::uint32_t> places_;  // in `switches_`, by key
  std::vector<Mode> modes_;
  bool needs_other_modes_ = false;  // the latest mode without a pivot had no other acting on it

  // Of the present try.
  std::vector<Comparison> comparisons_;
  std::vector<GatedRate> gated_rates_;
  std::vector<Flow::Node> shares_;
  std::optional<Gate> to_release_;  // since a rate depends on this mode and on another
};

}  // namespace sofai
