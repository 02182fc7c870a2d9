// The maximum over several cost partitionings. The estimates of one abstract state lie side by
// side, so each abstraction is looked up once, and all the sums are made together.
#pragma once

#include "abstraction/cost_partitioning.h"

namespace sofai {

class LookupTables {
 public:
  static constexpr std::size_t kMostPartitionings = 32;
  static constexpr std::uint32_t kDeadEnd = kNone;

  // `refutations` serve only to recognise dead ends.
  LookupTables(const std::vector<CostPartitioning>& partitionings,
               const std::vector<CostPartitioning::Term>& refutations, Deadline& deadline);

  std::uint32_t estimate(FiniteState state) const;
  // Of an estimate, in ticks.
  std::uint32_t work() const { return work_; }
  const std::vector<SharedAbstraction>& abstractions() const { return abstractions_; }

 private:
  // A sum that overflows only comes out lower.
  using Lanes = std::uint32_t __attribute__((vector_size(16)));
  static constexpr std::size_t kLanes = sizeof(Lanes) / sizeof(std::uint32_t);

  struct Table {
    const AbstractionFunction* function;
    std::size_t first_row;
  };

  std::size_t width_;  // of a row, in Lanes
  std::vector<SharedAbstraction> abstractions_;
  std::vector<Table> tables_;
  Buffer<Lanes> rows_;  // a dead end has kDeadEnd in its first lane
  std::uint32_t work_ = 4;
};

}  // namespace sofai
