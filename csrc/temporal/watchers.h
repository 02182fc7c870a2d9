// What a task's constraints, processes and events watch. The order or the time of a step that
// changes such an atom can matter, although no other step's condition shows it.
#pragma once

#include <map>

#include "temporal/reads.h"

namespace sofai {

class Watchers {
 public:
  // One instance of a constraint.
  struct Watcher {
    std::vector<Atom> atoms;  // that it reads
    double due;               // of `within`, and otherwise never
    bool names_times;         // in any other way
  };

  Watchers(const Task& task, Deadline& deadline);

  template <class Visit>
  void each_watcher_of(Atom atom, const Visit& visit) const {
    const auto [first, last] = numbers_.equal_range(atom);
    for (auto entry = first; entry != last; ++entry) visit(watchers_[entry->second]);
  }

  // Whether a process or an event reads it, and whether one changes it.
  bool is_read_by_itself(Atom atom) const { return is_among(is_read_, atom); }
  bool changes_by_itself(Atom atom) const { return is_among(is_changed_, atom); }

 private:
  void add(const Modality& part, Span<Condition> conditions, Binding& binding, Reads& reads);
  bool is_among(const std::vector<bool>& symbols, Atom atom) const {
    return !symbols.empty() && symbols[task_.symbol_of(atom)];
  }

  const Task& task_;
  Deadline& deadline_;
  std::vector<Watcher> watchers_;
  std::multimap<Atom, std::uint32_t> numbers_;
  std::vector<bool> is_read_, is_changed_;  // by symbol, if there are processes or events
};

}  // namespace sofai
