#include "pddl/bans.h"

#include "pddl/analysis.h"

namespace sofai {

void ban_step(ActionId action, Span<ObjectId> arguments, Task& task) {
  Action& banned = task.actions[action];
  assert(arguments.size() == banned.parameters.size());
  Condition is_another;
  is_another.kind = Condition::kOr;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    Condition& differs = is_another.parts.emplace_back();
    differs.kind = Condition::kSame;
    differs.negated = true;
    differs.atom.terms = {{true, banned.parameters[index].slot}, {false, arguments[index]}};
  }
  banned.precondition.push_back(arguments.size() == 1 ? is_another.parts[0] : is_another);
  find_features(task);
}

}  // namespace sofai
