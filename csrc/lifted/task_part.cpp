#include "lifted/task_part.h"

#include "search/elimination.h"
#include "search/plan_neighbourhood.h"
#include "support/sort.h"

namespace sofai::lifted {
namespace {

// A plan is shortened for this part of the work that it took to find.
constexpr double kShorteningShare = 0.25;

// By action: whether it changes anything that the goal, or another such action, reads.
std::vector<bool> actions_that_goals_need(const Task& task, Deadline& deadline) {
  std::vector<bool> is_read(task.symbols.size()), is_needed(task.actions.size());
  bool has_grown = false;
  const auto read = [&](SymbolId symbol) {
    has_grown |= !is_read[symbol];
    is_read[symbol] = true;
  };
  const auto read_expression = [&](const Expression& whole) {
    each_expression(whole, [&](const Expression& part) {
      if (part.kind == Expression::kFunction) read(part.function.symbol);
    });
  };
  const auto read_conditions = [&](const std::vector<Condition>& conditions) {
    each_condition(conditions, [&](const Condition& condition) {
      deadline.tick();
      if (condition.kind == Condition::kAtom) read(condition.atom.symbol);
      for (const Expression& side : condition.sides) read_expression(side);
    });
  };
  for (read_conditions(task.goals); std::exchange(has_grown, false);) {
    for (const Rule& rule : task.rules) {
      if (is_read[rule.head.symbol]) read_conditions(rule.body);
    }
    for (const ActionId id : task.action_ids()) {
      if (is_needed[id]) continue;
      const Action& action = task.actions[id];
      bool is_useful = false;
      each_effect(action.effect, [&](const Effect& effect) {
        deadline.tick(4);
        for (const Pattern& atom : effect.adds) is_useful |= is_read[atom.symbol];
        for (const Pattern& atom : effect.deletes) is_useful |= is_read[atom.symbol];
        for (const Update& update : effect.updates) is_useful |= is_read[update.function.symbol];
      });
      if (!is_useful) continue;
      is_needed[id] = true;
      read_conditions(action.precondition);
      each_effect(action.effect, [&](const Effect& effect) {
        read_conditions(effect.conditions);
        for (const Update& update : effect.updates) read_expression(update.amount);
      });
    }
  }
  return is_needed;
}

}  // namespace

TaskPart::TaskPart(const Task& whole, std::shared_ptr<MemoryBudget> memory, Deadline& deadline,
                   std::size_t& expansions)
    : whole_(whole),
      memory_(std::move(memory)),
      deadline_(deadline),
      expansions_(expansions),
      part_(whole),
      narrowest_types_(whole.object_names.size(), kObjectType) {
  deadline.tick(whole.static_facts.size() + whole.initial.facts.size());
  for (const TypeId id : whole.type_ids()) {
    const std::vector<ObjectId>& objects = whole.types[id].objects;
    deadline.tick(objects.size());
    for (const ObjectId object : objects) {
      TypeId& narrowest = narrowest_types_[object];
      if (objects.size() < whole.types[narrowest].objects.size()) narrowest = id;
    }
  }
  part_.types.insert(part_.types.end(), whole.types.begin(), whole.types.end());
  const std::vector<bool> is_needed = actions_that_goals_need(whole, deadline);
  for (const ActionId id : whole.action_ids()) {
    Action& action = part_.actions[id];
    for (Variable& parameter : action.parameters) {
      parameter.type = TypeId(whole.types.size() + parameter.type);
    }
    if (is_needed[id]) continue;
    // An empty disjunction never holds.
    action = {};
    action.precondition.emplace_back().kind = Condition::kOr;
  }
}

void TaskPart::begin(const Condition& goal) {
  has_object_.assign(whole_.object_names.size(), false);
  const auto add = [&](const Pattern& pattern) {
    for (const Term term : pattern.terms) {
      if (!term.is_variable) has_object_[term.index] = true;
    }
  };
  const Span<Condition> goals(&goal, 1);
  each_condition(goals, [&](const Condition& condition) {
    add(condition.atom);
    for (const Expression& side : condition.sides) {
      each_expression(side, [&](const Expression& part) { add(part.function); });
    }
  });
}

void TaskPart::add_objects_of(const Plan& steps) {
  deadline_.tick(4 * steps.size());
  for (std::size_t step = 0; step < steps.size(); ++step) {
    for (const ObjectId object : steps.arguments(step)) has_object_[object] = true;
  }
}

bool TaskPart::widen(const State& state) {
  if (std::find(has_object_.begin(), has_object_.end(), false) == has_object_.end()) return false;
  const std::vector<std::uint32_t> links = count_links(state);
  std::vector<std::vector<ObjectId>> outside(whole_.types.size());
  std::vector<std::size_t> inside(whole_.types.size());
  for (ObjectId object = 0; object < has_object_.size(); ++object) {
    const TypeId type = narrowest_types_[object];
    inside[type] += has_object_[object];
    if (!has_object_[object]) outside[type].push_back(object);
  }
  for (const TypeId type : whole_.type_ids()) {
    std::vector<ObjectId>& objects = outside[type];
    sort_within(objects, deadline_, [&](ObjectId a, ObjectId b) {
      return std::pair(links[b], a) < std::pair(links[a], b);
    });
    objects.resize(std::min(objects.size(), 1 + inside[type] / 2));
    for (const ObjectId object : objects) has_object_[object] = true;
  }
  return true;
}

// By object outside the part: the facts whose other arguments are all inside.
std::vector<std::uint32_t> TaskPart::count_links(const State& state) const {
  std::vector<std::uint32_t> links(has_object_.size());
  for (const Symbol& symbol : whole_.symbols) {
    if (symbol.positions.size() < 2) continue;
    const bool is_static = symbol.source == Source::kStatic;
    for (const Atom atom : atoms_of(symbol, is_static ? whole_.static_facts : state.facts)) {
      deadline_.tick(symbol.positions.size());
      std::size_t strangers = 0;
      ObjectId stranger = 0;
      for (std::size_t place = 0; place < symbol.positions.size(); ++place) {
        if (has_object_[symbol.argument(atom, place)]) continue;
        stranger = symbol.argument(atom, place);
        ++strangers;
      }
      links[stranger] += strangers == 1;
    }
  }
  return links;
}

void TaskPart::restrict_types() {
  for (const TypeId id : whole_.type_ids()) {
    Type& type = part_.types[whole_.types.size() + id];
    deadline_.tick(4 + whole_.types[id].objects.size());
    type.objects.clear();
    std::fill(type.members.begin(), type.members.end(), 0);
    for (const ObjectId object : whole_.types[id].objects) {
      if (!has_object_[object]) continue;
      type.objects.push_back(object);
      set_bit(type.members.data(), object);
    }
  }
}

TaskPart::Result TaskPart::solve(const State& start, Span<std::uint32_t> goals,
                                 const BestFirstSearch::Settings& settings, double work) {
  deadline_.tick(2 * start.facts.size() + 32 * goals.size());
  restrict_types();
  part_.initial = start;
  part_.initial_set.clear();
  for (const Atom fact : start.facts) part_.initial_set.insert(fact);
  part_.goals.clear();
  for (const std::uint32_t goal : goals) part_.goals.push_back(whole_.goals[goal]);

  const std::int64_t began = deadline_.ticks();
  const std::shared_ptr<TaskModel> model = TaskModel::of(part_, memory_);
  try {
    Deadline portion = deadline_.portion_of_work(work);
    if (!model->ground(portion)) return {Result::kNoPlan};
  } catch (const OutOfTime&) {
    return {Result::kOutOfWork};
  }
  Scratch scratch(*model, settings.seed, deadline_, expansions_);
  BestFirstSearch search(scratch, settings, scratch.initial_state(), scratch.task.goal);
  for (sofai::Search::Outcome outcome; (outcome = search.step()) != sofai::Search::kFound;) {
    if (outcome != sofai::Search::kSearching) return {Result::kNoPlan};
    if (deadline_.ticks() > began + work) return {Result::kOutOfWork};
  }
  const double shortening = kShorteningShare * (deadline_.ticks() - began);
  Path path = eliminate_actions(scratch, search.path(), shortening);
  path = take_shortcuts(scratch, std::move(path), shortening);
  return {Result::kFound, scratch.task.plan_of(path)};
}

}  // namespace sofai::lifted
