// A model's advice for a search: how it ranks a state's steps, and where it would go from there.
#pragma once

#include "policy/ranker.h"

namespace sofai {

// It belongs to one thread. Its calls throw OutOfTime, and it can be used again after that. A call
// is cheapest when its state is near the one before.
class Guide {
 public:
  struct Ranking {
    Plan steps;                 // the best first
    std::vector<Score> scores;  // by step
  };
  struct Walk {
    Plan steps;
    std::size_t best_length;  // of the first prefix that meets the most goals
    bool solved;
  };

  // The model must be the one for the task's domain. All three arguments must outlive the guide.
  // It takes no advice, since a search has relaxed plans of its own.
  Guide(const Task& task, const Model& model, Deadline& deadline)
      : ranker_(task, Shape(task, deadline), model, deadline) {}

  // The best few applicable steps. It leaves out those that change nothing, and those that differ
  // from another only in interchangeable objects. `focus` holds the arguments of the step that led
  // to `state`, if there was one. The result is valid until the next call.
  const Ranking& rank(const State& state, Span<ObjectId> focus);
  // Greedy decoding from `state`. It ends at a goal, after `most_steps`, or when it is lost.
  Walk roll_out(const State& state, Span<ObjectId> focus, std::size_t most_steps);

  std::size_t passes() const { return ranker_.passes(); }

 private:
  Ranker ranker_;
  Ranking ranking_;
};

}  // namespace sofai
