// A best-first width search for tasks whose difficulty lies in their numbers. It takes novel states
// first, as Panino does (see numeric_novelty.h). From such a state it can also repeat the last
// step, or a loop of steps that ends there, many times in one move.
//
// Two open lists take turns. One is greedy. The other draws at random among the most novel states,
// since an estimate is often blind to what must be done first, such as laying in supplies.
#pragma once

#include "heuristics/heuristic.h"
#include "numeric/fact_hasher.h"
#include "numeric/numeric_novelty.h"
#include "numeric/repetition.h"
#include "search/search.h"
#include "search/search_space.h"
#include "support/random.h"

namespace sofai {

class NumericSearch : public Search {
 public:
  // Among which states novelty is measured. Those of one partition also meet as many goals.
  enum class Partition {
    kByEstimate,  // those with about the same estimate
    kByFacts,     // those with the same facts. The least gain then makes a state novel
  };

  struct Settings {
    HeuristicFactory heuristic;  // which must not depend on the path
    Partition partition;
    // The greedy list adds the steps so far to the estimate, with this weight.
    double step_weight = 0;
    // The search gives up after this much work without a new best estimate, and twice as much
    // again as it took to get that far.
    double patience = Deadline::kNever;
    double cost_weight = 0;  // as `step_weight`, for the cost so far
    // Paths that cost this much or more are dropped. Running out of states then proves nothing.
    double cost_bound = std::numeric_limits<double>::infinity();
    std::uint64_t seed = 0;  // any but 0 also shuffles the successors
  };

  NumericSearch(Scratch& scratch, Settings settings);

  Outcome step() override;
  Path path() const override { return tree_.path_to(found_); }

 private:
  // A move that has been evaluated. Its state is stored only once it is visited.
  struct Candidate {
    Edge edge;
    std::uint32_t novelty;  // 0 for a goal state
    float estimate;
  };

  struct Entry {
    // The lowest is on top, and the latest among equals.
    bool operator<(const Entry& other) const {
      return std::tie(rank, key, other.candidate) > std::tie(other.rank, other.key, candidate);
    }

    std::uint32_t rank;
    float key;
    std::uint32_t candidate;
  };

  struct Visit {
    std::uint64_t facts;  // their hash
    std::uint32_t steps;  // from the start
    float estimate;
  };

  Outcome visit(const Candidate& candidate, double cost);
  void add_single_steps(StateId id);
  void repeat_last_move(StateId id);
  void repeat_loops(StateId id);
  void repeat_loop(StateId id);
  bool add_repetition(StateId id, std::uint32_t most_rounds);
  std::optional<Candidate> evaluate_successor(double cost);
  void push(const Candidate& candidate, double cost);
  std::uint64_t partition_of(const GroundState& state, double estimate) const;
  std::uint32_t steps_after(const Edge& edge) const;
  OperatorId last_operator_to(StateId id);

  Scratch& scratch_;
  Deadline& deadline_;
  const Settings settings_;
  const std::unique_ptr<Heuristic> heuristic_;
  const FactHasher facts_;
  NumericNovelty novelty_;
  Repeater repeater_;
  SearchSpace tree_;
  Buffer<Visit, StateId> visits_;
  Rows<Run> loops_;               // by jump: what it repeats
  Buffer<std::uint32_t> rounds_;  // by jump: how often
  Buffer<Candidate> candidates_;
  Heap<Entry> greedy_list_, random_list_;
  bool is_greedy_turn_ = false;
  Random random_;
  Buffer<OperatorId> applicable_;
  std::vector<Run> loop_;
  GroundState state_, successor_;
  double best_estimate_ = Heuristic::kDeadEnd;
  std::int64_t start_of_work_, last_progress_;  // in ticks
  StateId found_ = kNone;
};

}  // namespace sofai
