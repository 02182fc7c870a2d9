// Repeats a step, or a loop of steps, many times in one move. Patty does so for single steps
// (Cardellini, Giunchiglia and Maratea, AAAI 2024).
#pragma once

#include "model/scratch.h"

namespace sofai {

inline std::size_t ticks_to_copy(const GroundState& state) {
  return 8 + state.bits.size() + state.values.size() / 4;
}

// One operator, several times in a row.
struct Run {
  OperatorId op;
  std::uint32_t count;
  // In place of `count` times, it is taken as often as it can be without making the loop's next run
  // fail. A truck is then loaded until it is full, and a sled keeps what it needs to get back.
  bool is_elastic;
};

struct Repetition {
  Span<OperatorId> path;  // valid until the next one is made
  std::uint32_t rounds = 0;
  double cost = 0;
};

class Repeater {
 public:
  explicit Repeater(Scratch& scratch) : scratch_(scratch), path_(scratch.deadline) {}

  // Moves a state through whole rounds of a loop. It stops after the round in which a comparison
  // comes to hold, and before one that fails or changes nothing.
  Repetition repeat(Span<Run> loop, std::uint32_t most_rounds, GroundState& state);

 private:
  std::optional<double> take_round(Span<Run> loop, GroundState& state);
  std::uint32_t elastic_count(const Run& run, OperatorId next, const GroundState& state);
  bool is_applicable(OperatorId op, const GroundState& state) const;
  bool has_gained_a_fact(const GroundState& state) const;
  bool has_changed_a_number(const GroundState& state) const;

  Scratch& scratch_;
  Buffer<OperatorId> path_;
  GroundState before_round_, trial_;
};

}  // namespace sofai
