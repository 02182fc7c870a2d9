#include "finite/packing.h"

namespace sofai {

FinitePacking::FinitePacking(const GroundTask& task, const FiniteVariables& variables,
                             Deadline& deadline)
    : fields_(deadline), codes_(deadline, task.facts.size(), {}) {
  std::uint32_t shift = 0;
  for (const FiniteId variable : variables.ids()) {
    deadline.tick(4 * variables.domain_size(variable));
    std::uint32_t width = 1;
    while (Word{1} << width < variables.domain_size(variable)) ++width;
    if (shift + width > 64) {
      ++words_;
      shift = 0;
    }
    const Field field{std::uint32_t(words_ - 1), shift, FiniteValue((Word{1} << width) - 1)};
    fields_.push_back(field);
    for (const FactId fact : variables.facts(variable)) {
      codes_[fact] = {Word{field.mask} << shift, Word{variables[fact].value} << shift, field.word};
    }
    shift += width;
  }
}

bool FinitePacking::pack(const GroundState& state, Word* packed) const {
  std::fill_n(packed, words_, 0);
  bool is_consistent = true;
  state.each_fact([&](FactId fact) { is_consistent &= add(fact, packed); });
  return is_consistent;
}

}  // namespace sofai
