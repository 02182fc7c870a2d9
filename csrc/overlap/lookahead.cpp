#include "overlap/lookahead.h"

#include "overlap/successors.h"

namespace sofai::overlap {
namespace {

// Whether one move takes away what another needs to start.
bool spoils(const SnapModel& model, const SnapMove& move, const SnapMove& other) {
  if (!other.begins_step() || &move == &other) return false;
  const TimedTask& task = model.task;
  const auto breaks = [&](OperatorId op, AtomLiteral need) {
    return op != kNone && (ways_of(model.sure_uses[op], need.atom) & need.breakers());
  };
  for (const FactId fact : model.start_needs[other.step()]) {
    const std::optional<AtomLiteral> need = model.literal(fact);
    if (!need) continue;
    if (move.kind == SnapMove::kWait) {
      if (move.subject == need->atom) return true;
      continue;
    }
    const auto [start, end] = task.steps[move.step()];
    if (breaks(end, *need)) return true;
    if (breaks(start, *need) && (end == kNone || !model.may_make(end, *need))) return true;
  }
  return false;
}

}  // namespace

// Ends come last, so that whatever fits into a running step is put there.
void look_ahead(SnapPlan& plan, std::vector<SnapMove> moves, Splitting splitting,
                Deadline& deadline) {
  std::vector<std::size_t> ready;
  const auto take_one = [&](const auto& is_suitable) {
    for (std::size_t& index : ready) {
      if (index == kNone || !is_suitable(moves[index])) continue;
      if (make_move(plan, moves[index], splitting)) {
        moves.erase(moves.begin() + index);
        return true;
      }
      index = kNone;
    }
    return false;
  };
  const auto is_no_end = [](const SnapMove& move) { return move.kind != SnapMove::kEnd; };
  const auto is_harmless = [&](const SnapMove& move) {
    deadline.tick(12 * ready.size());
    return is_no_end(move) && std::none_of(ready.begin(), ready.end(), [&](std::size_t other) {
             return other != kNone && spoils(plan.model, move, moves[other]);
           });
  };
  const auto is_end = [](const SnapMove& move) { return move.kind == SnapMove::kEnd; };
  do {
    deadline.tick(4 * moves.size());
    ready.clear();
    for (std::size_t index = 0; index < moves.size(); ++index) {
      if (may_apply(plan, moves[index])) ready.push_back(index);
    }
  } while (take_one(is_harmless) || take_one(is_no_end) || take_one(is_end));
}

}  // namespace sofai::overlap
