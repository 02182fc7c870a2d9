#pragma once

#include "ground/storage.h"
#include "pddl/task.h"

namespace sofai {

// Numbers states, and packs each as the gaps between its atoms: about a byte a fact.
class StateRegistry {
 public:
  explicit StateRegistry(Deadline& deadline) : packed_(deadline) {}

  std::pair<StateId, bool> insert(const State& state) { return packed_.insert(pack(state)); }
  StateId find(const State& state) { return packed_.find(pack(state)); }  // or kNone
  void unpack(StateId id, State& state) const;
  std::uint32_t size() const { return packed_.size(); }

 private:
  Span<std::uint8_t> pack(const State& state);

  Interner<std::uint8_t, StateId> packed_;
  std::vector<std::uint8_t> scratch_;
};

}  // namespace sofai
