#include "ground/packed_states.h"

#include "support/varint.h"

namespace sofai {
namespace {

// A gap takes about a byte, but longer to read than a bit. Gaps are used where they save over half.
constexpr std::size_t kFactsPerTrueFact = 24;
constexpr std::size_t kWordsAlwaysWorthStoring = 8;

}  // namespace

PackedStates::PackedStates(const GroundTask& task, bool keeps_metric, Deadline& deadline)
    : initial_values_(task.numbers->initial_values),
      deadline_(deadline),
      words_(words_for(task.facts.size())),
      stores_gaps_(words_ > kWordsAlwaysWorthStoring &&
                   task.facts.size() >
                       kFactsPerTrueFact * (task.initial_facts.size() + task.goal.size())),
      variables_(task.numbers->state_variables),
      packed_(deadline),
      scratch_(deadline) {
  if (keeps_metric) {
    const std::vector<VariableId>& more = task.numbers->metric_variables;
    variables_.insert(variables_.end(), more.begin(), more.end());
  }
  // No gap takes more bytes than the facts that it spans.
  scratch_.resize(64 * words_ + sizeof(double) * variables_.size());
}

Span<std::uint8_t> PackedStates::pack(const GroundState& state) {
  assert(state.bits.size() == words_);
  std::uint8_t* out = scratch_.begin();
  for (const VariableId variable : variables_) {
    std::memcpy(out, &state.values[variable], sizeof(double));
    out += sizeof(double);
  }
  if (stores_gaps_) {
    FactId last(0);
    state.each_fact([&](FactId fact) { put_varint(out, fact - std::exchange(last, fact)); });
  } else {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(state.bits.data());
    out = std::copy_n(bytes, sizeof(Word) * words_, out);
  }
  const std::size_t size = out - scratch_.begin();
  deadline_.tick(40 + words_ + (stores_gaps_ ? size : size / 8));
  return {scratch_.begin(), size};
}

void PackedStates::unpack(StateId id, GroundState& state) const {
  const Span<std::uint8_t> bytes = packed_[id];
  deadline_.tick(16 + words_ / 4 + (stores_gaps_ ? bytes.size() : initial_values_.size()));
  const std::uint8_t* in = bytes.begin();
  state.values = initial_values_;
  for (const VariableId variable : variables_) {
    std::memcpy(&state.values[variable], in, sizeof(double));
    in += sizeof(double);
  }
  state.bits.assign(words_, 0);
  if (!stores_gaps_) {
    std::copy(in, bytes.end(), reinterpret_cast<std::uint8_t*>(state.bits.data()));
    return;
  }
  for (std::uint32_t number = 0; in != bytes.end();) {
    number += take_varint(in);
    state.add(FactId(number));
  }
}

}  // namespace sofai
