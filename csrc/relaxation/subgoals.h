// Numeric conditions as subgoals, which an effect achieves by repeating (Scala, Haslum, Thiébaux
// and Ramírez, "Subgoaling Techniques for Satisficing and Optimal Numeric Planning", JAIR 2020).
#pragma once

#include "ground/ground_task.h"

namespace sofai {

// A quantity, its surplus, that must rise to 0.
struct Subgoal {
  enum Kind {
    kComparison,  // a fact of the task
    kGain,        // that an effect whose amount varies moves a comparison the right way
    kSupply,      // more of a variable that operators use up, such as a battery's charge
  };

  Kind kind;
  NodeId node;
  bool is_strict;
  LinearForm surplus;
};

// That an effect can raise a subgoal's surplus.
struct Achiever {
  std::uint32_t subgoal;
  NodeId needs;  // a kGain subgoal, or kNone
  double gain;   // each time; kUndefined if it depends on the state
};

class Subgoals {
 public:
  Subgoals(const GroundTask& task, Deadline& deadline);

  std::uint32_t size() const { return subgoals_.size(); }
  const Subgoal& operator[](std::uint32_t index) const { return subgoals_[index]; }
  std::uint32_t node_count() const { return node_count_; }  // with the facts
  const std::vector<std::uint32_t>& supplies() const { return supplies_; }
  const std::vector<std::uint32_t>& gains() const { return gains_; }

  // Every subgoal that an effect can ever bring nearer.
  void find_achievers(EffectId effect, Buffer<Achiever>& out);

  double surplus(std::uint32_t subgoal, const Values& values, Deadline& deadline) const;

 private:
  std::uint32_t add(Subgoal subgoal);
  void add_supplies();
  void add_gains(EffectId effect);
  void find_affected(EffectId effect);
  std::optional<LinearForm> linear_gain(const Subgoal& subgoal, EffectId effect) const;
  bool assigns_too_little(const Subgoal& subgoal, EffectId effect) const;
  Span<std::uint64_t> key_of(const LinearForm& gain);

  const GroundTask& task_;
  const Numbers& numbers_;
  Deadline& deadline_;  // of the building
  std::uint32_t node_count_;
  std::vector<Subgoal> subgoals_;
  std::vector<std::uint32_t> supplies_, gains_;
  std::vector<std::vector<std::uint32_t>> readers_;  // by variable: subgoals
  Interner<std::uint64_t> gain_keys_;                // numbered as `gains_`

  std::vector<std::uint32_t> affected_;
  std::vector<std::uint64_t> key_;
};

}  // namespace sofai
