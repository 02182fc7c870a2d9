#include "dispatch/sequences.h"

namespace sofai::dispatch {
namespace {

// By sequence. Those that have not been taken yet, with the next one last.
using MovesLeft = std::vector<std::vector<Move>>;

// Returns the sequence of each move that it has appended.
std::optional<std::vector<std::size_t>> run_side_by_side(const StepTable& table, MovesLeft left,
                                                         Execution& execution, Deadline& deadline) {
  std::vector<std::size_t> owners;
  while (true) {
    std::optional<std::pair<double, std::size_t>> first;
    for (std::size_t sequence = 0; sequence < left.size(); ++sequence) {
      deadline.tick(8);
      if (left[sequence].empty()) continue;
      const TimedStepId step = left[sequence].back().step;
      const auto holds = [&](const Need& need) { return execution.may_hold(need.fact); };
      const bool is_ready = std::all_of(table.needs[step].begin(), table.needs[step].end(), holds);
      const double free = execution.wait_for_room(step, execution.earliest_start(step),
                                                  table.facts[step].typical_duration);
      const double start = execution.next_window(step, free);
      const std::pair own(is_ready ? start : Deadline::kNever, sequence);
      if (!first || own < *first) first = own;
    }
    if (!first) return owners;
    std::vector<Move>& moves = left[first->second];
    if (execution.append(moves.back())) {
      owners.push_back(first->second);
    } else if (!table.facts[moves.back().step].is_refill()) {
      return std::nullopt;
    }
    moves.pop_back();
  }
}

}  // namespace

std::optional<TimedPlan> schedule_sequences(const StepTable& table, Span<Sequence> sequences,
                                            Deadline& deadline) {
  MovesLeft left;
  for (const Sequence& sequence : sequences) {
    std::vector<Move>& moves = left.emplace_back();
    for (auto step = sequence.rbegin(); step != sequence.rend(); ++step) moves.push_back({*step});
  }
  if (table.has_refills) {
    Execution sketch(table, Execution::kSketch, deadline);
    const auto owners = run_side_by_side(table, left, sketch, deadline);
    if (!owners) return std::nullopt;
    std::vector<Move> moves;
    for (std::size_t index = 0; index < sketch.size(); ++index) moves.push_back(sketch.move(index));
    sketch.trim_refills(moves);
    left.assign(sequences.size(), {});
    for (std::size_t index = moves.size(); index-- > 0;)
      left[(*owners)[index]].push_back(moves[index]);
  }
  Execution exact(table, Execution::kExact, deadline);
  if (!run_side_by_side(table, std::move(left), exact, deadline)) return std::nullopt;
  return exact.plan();
}

}  // namespace sofai::dispatch
