// An admissible heuristic from pattern databases and Cartesian abstractions, under several
// saturated cost partitionings. It starts at 0, and grows a little at a time where the search needs
// it (after Seipp, "Online Saturated Cost Partitioning for Classical Planning", ICAPS 2021).
#pragma once

#include "abstraction/lookup_tables.h"
#include "abstraction/subtasks.h"
#include "abstraction/systematic_patterns.h"
#include "heuristics/heuristic.h"

namespace sofai {

class AbstractionHeuristic {
 public:
  // `scratch` must prune with the mutexes.
  AbstractionHeuristic(Scratch& scratch, const FiniteVariables& variables);

  // Whether any goal is of a kind that abstractions see.
  bool sees_goal() const { return !task_.goal.empty(); }

  double evaluate(FiniteState state) const;

  // Makes more abstractions and partitionings for about `work` ticks, and keeps those that serve
  // the samples best. Returns by what part that has raised their estimates.
  double strengthen(const SampleStates& samples, double work);

  // It rises whenever the estimates change.
  std::uint32_t version() const { return version_; }

 private:
  void add_systematic_projections(const SampleStates& samples, double work);
  void add_refined_projections(const SampleStates& samples, double work);
  void add_cartesian_abstractions(const SampleStates& samples, double work);
  std::optional<Subtask> subtask_for(FiniteFact fact);
  SampleStates refute_dead_ends(const CostPartitioner& partitioner, const SampleStates& samples);

  void drop_unused_abstractions(double spare_size);
  SampleStates open_samples(const SampleStates& samples) const;

  Deadline& deadline_;
  const SasTask task_;
  PatternSelector patterns_;
  std::vector<FiniteFact> subgoals_;  // the goals and the landmarks
  Random random_;
  std::vector<SharedAbstraction> abstractions_;
  std::vector<CostPartitioning> partitionings_;  // the most useful first
  std::vector<CostPartitioning::Term> refutations_;
  std::unique_ptr<const LookupTables> tables_;
  std::uint32_t version_ = 0;
};

}  // namespace sofai
