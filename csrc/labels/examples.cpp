#include "labels/examples.h"

namespace sofai {

std::size_t Example::bytes() const {
  std::size_t words = encoding.tokens.size() + encoding.arguments.size() + encoding.traits.size();
  constexpr std::size_t kWordsPerLevel = 32;  // its three vectors, and their heap blocks' headers
  for (const Encoding::Level& level : encoding.levels) {
    words += kWordsPerLevel + level.selves.size() + level.sources.size() + level.targets.size();
  }
  return 4 * words + sizeof(Label) * labels.size();
}

void Examples::add(Example example) {
  for (const Label label : example.labels) has_dead_ends_ |= label.fatal > 0;
  bytes_ += example.bytes();
  examples_.push_back(std::move(example));
  while (bytes_ > capacity_ && examples_.size() > 1) {
    bytes_ -= examples_.front().bytes();
    examples_.pop_front();
  }
}

}  // namespace sofai
