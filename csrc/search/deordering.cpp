#include "search/deordering.h"

namespace sofai {
namespace {

// Calls read(item) and then write(item) on what an operator touches. Variables follow the facts.
template <class Read, class Write>
void each_access(const GroundTask& task, OperatorId op, const Read& read, const Write& write) {
  const Numbers& numbers = *task.numbers;
  const auto read_variable = [&](VariableId variable) { read(task.facts.size() + variable); };
  const auto read_all = [&](Span<FactId> facts) {
    for (const FactId id : facts) {
      const Fact& fact = task.facts[id];
      if (fact.kind == Fact::kComparison) {
        numbers.each_variable(numbers.comparisons[fact.comparison()], read_variable);
      } else {
        read(id);
      }
    }
  };
  read_all(task.preconditions[op]);
  for (const EffectId effect : task.effects_of(op)) {
    read_all(task.conditions[effect]);
    for (const GroundUpdate& update : task.updates[effect]) {
      numbers.each_variable(update.amount, read_variable);
    }
  }
  for (const EffectId effect : task.effects_of(op)) {
    for (const FactId fact : task.adds[effect]) write(fact);
    for (const FactId fact : task.deletes[effect]) write(fact);
    for (const GroundUpdate& update : task.updates[effect]) {
      write(task.facts.size() + update.variable);
    }
  }
}

}  // namespace

Deordering::Deordering(Scratch& scratch, const Path& plan)
    : deadline_(scratch.deadline),
      plan_(plan),
      earlier_(scratch.deadline),
      later_(scratch.deadline) {
  // For each fact or variable, a list of the steps that read it, back to the last that wrote it.
  struct Access {
    std::uint32_t step, previous;
  };
  const GroundTask& task = scratch.task;
  const std::size_t items = task.facts.size() + task.numbers->initial_values.size();
  Buffer<std::uint32_t> writers(scratch.deadline, items, kNone);
  Buffer<std::uint32_t> last_reads(scratch.deadline, items, kNone);
  Buffer<Access> reads(scratch.deadline);
  Buffer<std::uint32_t> row(scratch.deadline);
  for (std::uint32_t step = 0; step < plan.size(); ++step) {
    row.clear();
    const auto follow = [&](std::uint32_t other) {
      deadline_.tick(4);
      if (other != kNone && other != step) row.push_back(other);
    };
    const auto read = [&](std::size_t item) {
      follow(writers[item]);
      reads.push_back({step, last_reads[item]});
      last_reads[item] = reads.size() - 1;
    };
    const auto write = [&](std::size_t item) {
      follow(std::exchange(writers[item], step));
      std::uint32_t access = std::exchange(last_reads[item], kNone);
      for (; access != kNone; access = reads[access].previous) follow(reads[access].step);
    };
    each_access(task, plan[step], read, write);
    sort_unique_from(row);
    earlier_.push_back(row);
  }
  later_.group(plan.size(), deadline_, [&](auto put) {
    for (std::uint32_t step = 0; step < plan.size(); ++step) {
      for (const std::uint32_t other : earlier_[step]) put(other, step);
    }
  });
}

// Grows a group along the orderings from one or two random steps. Two let robots trade jobs.
std::vector<bool> Deordering::choose_steps(std::size_t size, Random& random) const {
  std::vector<bool> is_chosen(plan_.size());
  std::vector<std::uint32_t> frontier = {random.below(plan_.size())};
  if (random.below(2) == 0) frontier.push_back(random.below(plan_.size()));
  while (size > 0 && !frontier.empty()) {
    std::swap(frontier[random.below(frontier.size())], frontier.back());
    const std::uint32_t step = frontier.back();
    frontier.pop_back();
    if (is_chosen[step]) continue;
    is_chosen[step] = true;
    --size;
    // The nearest on each side: a far one would pull all the steps between into the window.
    if (!earlier_[step].empty()) frontier.push_back(*(earlier_[step].end() - 1));
    if (!later_[step].empty()) frontier.push_back(later_[step][0]);
  }
  return is_chosen;
}

// The window is the chosen steps and all that must lie between them.
Window Deordering::gather(std::size_t size, Random& random) {
  deadline_.tick(4 * plan_.size() + earlier_.item_count());
  std::vector<bool> follows = choose_steps(size, random);
  std::vector<bool> precedes = follows;
  for (std::size_t step = 0; step < plan_.size(); ++step) {
    for (const std::uint32_t other : earlier_[step])
      follows[step] = follows[step] || follows[other];
  }
  for (std::size_t step = plan_.size(); step-- > 0;) {
    for (const std::uint32_t other : later_[step])
      precedes[step] = precedes[step] || precedes[other];
  }
  // Unrelated steps go all before the window or all after it, at random.
  const bool postpones = random.below(2) == 0;
  Path before, inside, after;
  for (std::size_t step = 0; step < plan_.size(); ++step) {
    if (follows[step] && precedes[step]) {
      inside.push_back(plan_[step]);
    } else if (follows[step] || (postpones && !precedes[step])) {
      after.push_back(plan_[step]);
    } else {
      before.push_back(plan_[step]);
    }
  }
  Window window{before, before.size(), before.size() + inside.size()};
  window.path.insert(window.path.end(), inside.begin(), inside.end());
  window.path.insert(window.path.end(), after.begin(), after.end());
  return window;
}

}  // namespace sofai
