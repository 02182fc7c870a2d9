// Labelled states for training.
#pragma once

#include <deque>
#include <random>

#include "policy/encoder.h"

namespace sofai {

// For one kind of move, the shares of its moves that are optimal, that are lasting, and that lead
// to a dead end. A lasting move stays optimal after every other optimal move that leaves it
// applicable. The first two are the model's outputs.
struct Label {
  static constexpr float kUnknown = -1;

  float optimal = 0, lasting = kUnknown, fatal = 0;
};

struct Example {
  std::size_t bytes() const;

  Encoding encoding;
  std::vector<Label> labels;
};

// The latest examples that fit in `capacity` bytes.
class Examples {
 public:
  explicit Examples(std::size_t capacity) : capacity_(capacity) {}

  void add(Example example);
  std::size_t size() const { return examples_.size(); }
  const Example& operator[](std::size_t index) const { return examples_[index]; }
  // Whether any example so far had a move into a dead end.
  bool has_dead_ends() const { return has_dead_ends_; }

 private:
  std::deque<Example> examples_;
  std::size_t capacity_, bytes_ = 0;
  bool has_dead_ends_ = false;
};

}  // namespace sofai
