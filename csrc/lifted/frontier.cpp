#include "lifted/frontier.h"

namespace sofai::lifted {
namespace {

constexpr int kTurnsForProgress = 1000;  // as in LAMA

}  // namespace

Frontier::Frontier(const Task& task, Deadline& deadline)
    : task_(task), deadline_(deadline), moves_(deadline), steps_(deadline) {
  for (int queue = 0; queue <= kByNovelty; ++queue) queues_.push_back({Heap<Entry>(deadline)});
}

MoveNumber Frontier::add(NodeNumber parent, const Plan& steps) {
  row_.clear();
  for (std::size_t step = 0; step < steps.size(); ++step) {
    row_.push_back(steps.action(step));
    row_.insert(row_.end(), steps.arguments(step).begin(), steps.arguments(step).end());
  }
  steps_.push_back(row_);
  moves_.push_back({parent, false});
  return moves_.size() - 1;
}

Plan Frontier::steps_of(MoveNumber move) const {
  const Span<std::uint32_t> row = steps_[move];
  deadline_.tick(16 + row.size());
  Plan steps;
  for (const std::uint32_t* next = row.begin(); next != row.end();) {
    const StepRow step(next, 1 + task_.actions[*next].parameters.size());
    steps.add(step);
    next = step.end();
  }
  return steps;
}

std::optional<MoveNumber> Frontier::pop() {
  while (true) {
    deadline_.tick(32);
    Waiting* next = nullptr;
    for (Waiting& queue : queues_) {
      if (!queue.entries.empty() && (!next || queue.turns < next->turns)) next = &queue;
    }
    if (!next) return std::nullopt;
    const MoveNumber move = next->entries.pop().move;
    if (std::exchange(moves_[move].is_taken, true)) continue;
    ++next->turns;
    return move;
  }
}

void Frontier::reward_progress() {
  for (const Queue queue : {kJumps, kPreferredByEstimate, kPreferredByNovelty}) {
    queues_[queue].turns -= kTurnsForProgress;
  }
}

}  // namespace sofai::lifted
