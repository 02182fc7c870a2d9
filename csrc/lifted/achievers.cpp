#include "lifted/achievers.h"

namespace sofai::lifted {

Achievers::Achievers(const Task& task) : task_(task), by_literal_(2 * task.symbols.size()) {
  for (const ActionId action : task.action_ids()) {
    const auto add = [&](const Pattern& atom, bool truth) {
      Slots bound;
      for (const Term term : atom.terms) {
        if (term.is_variable) bound.set(term.index);
      }
      by_literal_[2 * atom.symbol + truth].push_back({action, &atom, bound, count_++});
    };
    const Effect& effect = task.actions[action].effect;
    for (const Pattern& atom : effect.adds) add(atom, true);
    for (const Pattern& atom : effect.deletes) add(atom, false);
  }
}

bool Achievers::unify(const Achiever& achiever, Atom atom, Binding& binding) const {
  const Pattern& effect = *achiever.effect;
  const std::vector<Variable>& parameters = task_.actions[achiever.action].parameters;
  for (std::size_t place = 0; place < effect.terms.size(); ++place) {
    const Term term = effect.terms[place];
    if (!term.is_variable) continue;
    binding[term.index] = task_.symbols[effect.symbol].argument(atom, place);
    if (!task_.types[parameters[term.index].type].has(binding[term.index])) return false;
  }
  return effect.ground(binding) == atom;
}

}  // namespace sofai::lifted
