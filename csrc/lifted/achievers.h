// The effects that can make an atom true or false, found by unification.
#pragma once

#include "sim/join.h"

namespace sofai::lifted {

class Achievers {
 public:
  struct Achiever {
    ActionId action;
    const Pattern* effect;
    Slots bound;           // the parameters that the effect mentions
    std::uint32_t number;  // among all achievers
  };

  // It knows only the effects that have no condition.
  explicit Achievers(const Task& task);

  std::uint32_t count() const { return count_; }

  // Calls `visit` on each achiever that fits, with its parameters bound, until that returns true.
  template <class Visit>
  bool each(Atom atom, bool truth, Binding& binding, Deadline& deadline, const Visit& visit) const {
    for (const Achiever& achiever : by_literal_[2 * task_.symbol_of(atom) + truth]) {
      deadline.tick(4);
      if (unify(achiever, atom, binding) && visit(achiever)) return true;
    }
    return false;
  }

 private:
  bool unify(const Achiever& achiever, Atom atom, Binding& binding) const;

  const Task& task_;
  std::vector<std::vector<Achiever>> by_literal_;  // by symbol and truth
  std::uint32_t count_ = 0;
};

}  // namespace sofai::lifted
