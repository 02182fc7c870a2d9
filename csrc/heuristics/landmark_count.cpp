#include "heuristics/landmark_count.h"

namespace sofai {
namespace {

class LandmarkCount : public Heuristic {
 public:
  LandmarkCount(const Landmarks& landmarks, const GroundTask& task, Deadline& deadline);

  double evaluate(const GroundState& state, StateId id, StateId parent) override;
  // An operator that adds a missing goal, or a landmark that has not been reached.
  bool prefers(OperatorId op) const override;

 private:
  const Landmarks& landmarks_;
  const GroundTask& task_;
  Deadline& deadline_;
  Buffer<Word> reached_;  // a set of landmarks for each state
  Buffer<Word> holding_, wanted_;
  StateId current_ = kNone;
};

LandmarkCount::LandmarkCount(const Landmarks& landmarks, const GroundTask& task, Deadline& deadline)
    : landmarks_(landmarks),
      task_(task),
      deadline_(deadline),
      reached_(deadline),
      holding_(deadline),
      wanted_(deadline) {}

double LandmarkCount::evaluate(const GroundState& state, StateId id, StateId parent) {
  const std::size_t words = landmarks_.words;
  deadline_.tick(16 + state.bits.size() + 2 * landmarks_.size());
  current_ = id;
  if (reached_.size() < (id + 1) * words) reached_.resize((id + 1) * words, 0);
  Word* reached = reached_.begin() + id * words;
  if (parent != kNone) std::copy_n(reached_.begin() + parent * words, words, reached);

  holding_.assign(words, 0);
  for (std::size_t index = 0; index < state.bits.size(); ++index) {
    each_bit_of_word<FactId>(state.bits[index] & landmarks_.is_landmark[index], index,
                             [&](FactId fact) {
                               const LandmarkId landmark = landmarks_.landmark_of[fact];
                               set_bit(holding_.begin(), landmark);
                               if (has_bit(reached, landmark)) return;
                               // A lookahead jumps over states, but it must have passed the
                               // landmarks that come earlier.
                               const Word* earlier = landmarks_.earlier(landmark);
                               for (std::size_t word = 0; word < words; ++word)
                                 reached[word] |= earlier[word];
                             });
  }

  wanted_.assign(landmarks_.goals);
  for (const LandmarkId landmark : landmarks_.ids()) {
    if (has_bit(reached, landmark)) continue;
    set_bit(wanted_.begin(), landmark);
    for (const LandmarkId before : landmarks_.prerequisites[landmark]) {
      set_bit(wanted_.begin(), before);
    }
  }
  double count = 0;
  for (std::size_t word = 0; word < words; ++word) {
    wanted_[word] &= ~holding_[word];
    count += count_bits(wanted_[word]);
  }
  return count;
}

bool LandmarkCount::prefers(OperatorId op) const {
  assert(current_ != kNone);
  const Word* reached = reached_.begin() + current_ * landmarks_.words;
  for (const FactId fact : task_.adds[task_.first_effect(op)]) {
    const LandmarkId landmark = landmarks_.landmark_of[fact];
    if (landmark == kNone || !has_bit(wanted_.begin(), landmark)) continue;
    if (!has_bit(reached, landmark) || has_bit(landmarks_.goals.begin(), landmark)) return true;
  }
  return false;
}

}  // namespace

HeuristicFactory landmark_count() {
  return [](Scratch& scratch, [[maybe_unused]] Span<FactId> goal) {
    assert(
        std::equal(goal.begin(), goal.end(), scratch.task.goal.begin(), scratch.task.goal.end()));
    const Landmarks& landmarks = scratch.model.landmarks(scratch.deadline);
    return std::make_unique<LandmarkCount>(landmarks, scratch.task, scratch.deadline);
  };
}

}  // namespace sofai
