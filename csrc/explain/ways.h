// The ways in which a fact could come about, and the one that comes nearest to being possible.
#pragma once

#include "relaxation/reachability.h"

namespace sofai {

// One effect of an action with all that it needs, one rule, or the body of an `exists`.
struct Way {
  enum Kind { kAdds, kDeletes, kUpdates, kDerives, kHolds };

  Kind kind = kHolds;
  ActionId action = kNone;
  std::vector<const Variable*> variables;
  std::vector<const Condition*> conditions;
  std::vector<const Effect*> effects;  // its own, and those that it is nested in
  const Pattern* result = nullptr;
  const Update* update = nullptr;  // of kUpdates
};

// A way with all its variables bound, and what keeps it from happening.
struct Attempt {
  const Way* way;
  Binding binding;
  // The conditions that can never hold: those that nothing could bring about, and the others.
  std::vector<const Condition*> hopeless, blocked;
  const Update* undefined_update;
};

class Ways {
 public:
  explicit Ways(Reachability& reachability);

  // The ways whose result can be `atom`.
  std::vector<const Way*> to(SymbolId symbol, Atom atom, Way::Kind kind) const;
  // Whether no action and no rule could change a condition, even if all of them applied.
  bool is_hopeless(const Condition& condition, const Binding& binding) const;

  // The attempts with the fewest hopeless conditions, and among those the fewest blocked ones.
  // There are none if a variable has no objects. `binding` holds the variables from outside the
  // way.
  std::vector<Attempt> nearest(const std::vector<const Way*>& ways, std::optional<Atom> result,
                               const Binding& binding = {});
  // An attempt that lacks one hopeless condition and nothing else.
  std::optional<Attempt> missing_link(const std::vector<const Way*>& ways, Atom result);

 private:
  class Search;

  void add_ways(const Effect& effect, Way way);
  bool can_yield(const Way& way, Atom atom, Binding& binding) const;

  Reachability& reachability_;
  const Task& task_;
  std::vector<std::vector<Way>> by_symbol_;
};

// The way that needs an action's precondition, and yields nothing.
Way way_of_applying(const Task& task, ActionId action);
Way way_of_holding(const Condition& exists);

}  // namespace sofai
