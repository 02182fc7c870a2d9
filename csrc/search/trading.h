// Trades preferences against each other and against the cost of the steps, by large neighbourhood
// search (Shaw, CP 1998). The main move keeps the beginning of the plan, changes which preferences
// may be given up, and plans the rest again.
#pragma once

#include "search/best_first.h"
#include "search/waivers.h"

namespace sofai {

class Trading {
 public:
  Trading(Scratch& scratch, const Path& plan, std::uint64_t seed);

  // Tries to meet each preference that the plan gives up, the dearest first, by further steps at
  // its end. It stops after about `work` ticks.
  void meet_more(double work);

  // Makes one random move. The plan may get a little worse.
  void move();

  void restart_from(const Path& plan);
  const Path& path() const { return plan_.path; }
  double cost() const { return plan_.cost; }

 private:
  using Completed = Waivers::Completed;

  // Each kind gets a fixed share of the work.
  enum Move { kExtend, kReplan, kEdit, kMoves };

  // What a search for the rest of the plan may give up.
  struct Terms {
    std::size_t kept;                 // steps of the plan
    std::vector<OperatorId> wanted;   // these waivers are forbidden
    std::vector<OperatorId> granted;  // and these are free
    bool allows_others = false;       // at their cost
    std::size_t random_steps = 0;     // to begin with
  };

  std::vector<OperatorId> given_up() const;
  Terms terms_for_extending();
  Terms random_terms();
  OperatorId choose(const std::vector<OperatorId>& waivers);
  std::optional<Completed> replan(const Terms& terms);
  std::optional<Completed> edited();
  OperatorId random_step(const GroundState& state);
  GroundState state_after(Span<OperatorId> steps);
  std::optional<Completed> tidied(const Path& path);

  Scratch& scratch_;
  Waivers waivers_;
  Random random_;
  Buffer<OperatorId> applicable_;
  Completed plan_;
  std::array<double, kMoves> work_{};
  bool steps_are_free_ = true;
  double typical_penalty_ = 0;
  std::size_t failures_ = 0;  // since the plan last got cheaper
  double best_cost_;
};

}  // namespace sofai
