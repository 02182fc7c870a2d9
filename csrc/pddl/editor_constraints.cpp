// The part of TaskEditor that is about constraints and preferences.
#include "pddl/blaming.h"
#include "pddl/editor.h"
#include "pddl/fragments.h"
#include "pddl/patterns.h"

namespace sofai {
namespace {

template <class Visit>
void each_pattern(Task& task, Visit visit) {
  each_pattern_of_domain(task, visit);
  for (Rule& rule : task.rules) visit(rule.head);
  for (Condition& goal : task.goals) each_pattern_of_condition(goal, visit);
  for (Constraint& constraint : task.constraints) {
    if (constraint.section != Constraint::kDomain) each_pattern_of_constraint(constraint, visit);
  }
  if (task.step_count) visit(*task.step_count);
  if (task.metric) each_pattern_of_expression(task.metric->expression, visit);
  for (TimedLiteral& literal : task.timed_literals) visit(pattern_of(literal));
  for (PriorUse& use : task.prior_uses) visit(use.atom);
}

}  // namespace

void TaskEditor::set_constraints(const std::vector<std::string>& texts) {
  drop_constraints_of(Constraint::kProblem);
  if (texts.empty()) return;
  needs_new_numbers_ = true;
  FragmentReader reader(task_, deadline_);
  for (const std::string& text : texts) blaming(text, [&] { reader.read_constraints(text); });
  refuse_wrong_arguments();
}

void TaskEditor::drop_constraints_of(Constraint::Section section) {
  std::vector<Constraint>& all = task_.constraints;
  const auto is_there = [&](const Constraint& each) { return each.section == section; };
  const auto first_dropped = std::remove_if(all.begin(), all.end(), is_there);
  needs_new_numbers_ |= first_dropped != all.end();
  all.erase(first_dropped, all.end());
}

// The marks and the counters of constraints that are gone would otherwise pile up in a task that is
// changed again and again.
void TaskEditor::drop_unused_marks() {
  std::vector<bool> is_kept;
  for (const Symbol& symbol : task_.symbols) {
    is_kept.push_back(symbol.role != Symbol::kMark && symbol.role != Symbol::kViolations);
  }
  if (std::find(is_kept.begin(), is_kept.end(), false) == is_kept.end()) return;
  each_pattern(task_, [&](const Pattern& pattern) { is_kept[pattern.symbol] = true; });
  std::vector<SymbolId> new_ids;
  std::vector<Symbol> symbols;
  for (const SymbolId id : task_.symbol_ids()) {
    new_ids.push_back(is_kept[id] ? SymbolId(symbols.size()) : kNone);
    if (is_kept[id]) symbols.push_back(std::move(task_.symbols[id]));
  }
  task_.symbols = std::move(symbols);
  each_pattern(task_, [&](Pattern& pattern) { pattern.symbol = new_ids[pattern.symbol]; });
  for (AtomList* list : {&facts_, &values_}) {
    for (AtomList::Entry entry : std::exchange(list->entries, {})) {
      entry.symbol = new_ids[entry.symbol];
      if (entry.symbol != kNone) list->entries.push_back(entry);
    }
  }
}

}  // namespace sofai
