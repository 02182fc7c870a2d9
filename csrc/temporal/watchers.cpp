#include "temporal/watchers.h"

#include "pddl/uses.h"
#include "sim/world.h"
#include "support/sort.h"

namespace sofai {

Watchers::Watchers(const Task& task, Deadline& deadline) : task_(task), deadline_(deadline) {
  if (!task.needs_compiling()) return;
  Reads reads(task, deadline, /*skips_settled=*/true);
  Binding binding{};
  for (const Constraint& constraint : task.constraints) {
    for (const Modality& part : constraint.parts) {
      if (part.kind == Modality::kAtEnd) continue;
      std::vector<Variable> variables = constraint.variables;
      variables.insert(variables.end(), part.variables.begin(), part.variables.end());
      std::vector<Condition> conditions = part.first;
      conditions.insert(conditions.end(), part.second.begin(), part.second.end());
      const auto always = [](const Condition&) { return true; };
      scan(task, deadline, variables, {}, binding, always, [&] {
        add(part, conditions, binding, reads);
        return false;
      });
    }
  }
  if (task.processes.empty() && task.events.empty()) return;
  is_read_.resize(task.symbols.size());
  is_changed_.resize(task.symbols.size());
  each_use(task, [&](const Use& use) {
    if (use.owner.kind != Owner::kProcess && use.owner.kind != Owner::kEvent) return;
    if (use.role == Use::kEquated) return;
    is_read_[use.pattern.symbol] = true;
    if (use.role != Use::kTested && use.role != Use::kRead) is_changed_[use.pattern.symbol] = true;
  });
}

// The conjuncts of `always`, and the instances of a quantifier there, each stand alone.
void Watchers::add(const Modality& part, Span<Condition> conditions, Binding& binding,
                   Reads& reads) {
  const bool can_split = part.kind == Modality::kAlways;
  if (can_split && conditions.size() > 1) {
    for (const Condition& conjunct : conditions) add(part, {&conjunct, 1}, binding, reads);
    return;
  }
  const auto add_what_is_read = [&](Span<Condition> parts) {
    reads.clear();
    for (const Condition& condition : parts) reads.add(condition, binding);
    const bool is_deadline = part.kind == Modality::kWithin;
    Watcher& watcher = watchers_.emplace_back(
        Watcher{{}, is_deadline ? part.until : Deadline::kNever, part.is_timed() && !is_deadline});
    for (const Reads::Read& read : reads.found) watcher.atoms.push_back(read.atom);
    sort_unique(watcher.atoms, deadline_);
    for (const Atom atom : watcher.atoms) numbers_.emplace(atom, watchers_.size() - 1);
    deadline_.tick(16 + 16 * watcher.atoms.size());
  };
  if (!can_split || conditions.size() == 0 || conditions[0].kind != Condition::kForall) {
    return add_what_is_read(conditions);
  }
  const Condition& all = conditions[0];
  const auto may_fail = [&](const Condition& each) {
    return fixed_truth(task_, each, binding) != true;
  };
  scan(task_, deadline_, all.variables, all.parts, binding, may_fail, [&] {
    add_what_is_read(all.parts);
    return false;
  });
}

}  // namespace sofai
