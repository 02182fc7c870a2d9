#include "abstraction/lookup_tables.h"

#include <map>

namespace sofai {

LookupTables::LookupTables(const std::vector<CostPartitioning>& partitionings,
                           const std::vector<CostPartitioning::Term>& refutations,
                           Deadline& deadline)
    : width_(std::max<std::size_t>(1, (partitionings.size() + kLanes - 1) / kLanes)),
      rows_(deadline) {
  assert(partitionings.size() <= kMostPartitionings);
  std::map<const Abstraction*, std::size_t> first_rows;
  const auto rows_of = [&](const CostPartitioning::Term& term) {
    const auto& [abstraction, distances] = term;
    deadline.tick(32 + 2 * distances.size());
    const auto [entry, is_new] = first_rows.try_emplace(abstraction.get(), rows_.size());
    const std::size_t first = entry->second;
    if (!is_new) return first;
    abstractions_.push_back(abstraction);
    tables_.push_back({abstraction->function.get(), first});
    work_ += abstraction->function->work() + (width_ + 2) / 3;
    rows_.resize(first + width_ * distances.size(), Lanes{});
    for (std::size_t state = 0; state < distances.size(); ++state) {
      if (distances[state] == kNoWayToGoal) rows_[first + width_ * state][0] = kDeadEnd;
    }
    return first;
  };
  for (const CostPartitioning::Term& term : refutations) rows_of(term);
  for (std::size_t lane = 0; lane < partitionings.size(); ++lane) {
    for (const CostPartitioning::Term& term : partitionings[lane].terms) {
      const std::size_t first = rows_of(term) + lane / kLanes;
      for (std::size_t state = 0; state < term.distances.size(); ++state) {
        const WholeCost distance = term.distances[state];
        if (distance != kNoWayToGoal) rows_[first + width_ * state][lane % kLanes] = distance;
      }
    }
  }
}

std::uint32_t LookupTables::estimate(FiniteState state) const {
  Lanes sums[kMostPartitionings / kLanes] = {};
  for (const auto& [function, first_row] : tables_) {
    const Lanes* row = &rows_[first_row + width_ * (*function)(state)];
    if (row[0][0] == kDeadEnd) return kDeadEnd;
    for (std::size_t index = 0; index < width_; ++index) sums[index] += row[index];
  }
  std::uint32_t highest = 0;
  for (std::size_t lane = 0; lane < kLanes * width_; ++lane) {
    highest = std::max(highest, sums[lane / kLanes][lane % kLanes]);
  }
  return std::min(highest, kDeadEnd - 1);
}

}  // namespace sofai
