#include "sim/join.h"

#include <limits>

#include "support/sort.h"

namespace sofai {
namespace {

// Scanning this many rows, which fill two cache lines, is as quick as a binary search.
constexpr std::size_t kShortScan = 16;
// Sorting the rows costs about as much as this many scans, so it waits until they have been made.
constexpr std::size_t kVisitsBeforeIndexing = 8;

// The expected number of facts that match one binding of the bound variables. In grounding, facts
// pile up: a robot that starts in one place ends up in all.
double fan_out(const Task& task, const Pattern& pattern, const std::vector<bool>& bound,
               bool facts_pile_up) {
  const Symbol& symbol = task.symbols[pattern.symbol];
  const bool fixed = symbol.source == Source::kStatic;
  double rows = atoms_of(symbol, fixed ? task.static_facts : task.initial.facts).size();
  if (!fixed) rows += 1;
  const auto is_bound = [&](Term term) { return !term.is_variable || bound[term.index]; };
  const bool is_apart = std::none_of(pattern.terms.begin(), pattern.terms.end(), is_bound);
  for (std::size_t index = 0; index < pattern.terms.size(); ++index) {
    const double objects =
        1 + std::min<double>(symbol.positions[index].high - symbol.positions[index].low,
                             task.types[symbol.types[index]].objects.size());
    if (is_bound(pattern.terms[index])) rows /= objects;
    if (facts_pile_up && is_apart && !fixed) rows = std::max(rows, objects);
  }
  return rows;
}

bool is_ready(const Condition& condition, const std::vector<bool>& bound) {
  bool ready = true;
  each_slot(condition, [&](std::uint32_t slot) { ready &= slot >= bound.size() || bound[slot]; });
  return ready;
}

}  // namespace

// Orders the stages greedily: the atom with the fewest expected matches comes next, and every other
// conjunct is tested as soon as its variables are bound.
Join::Join(const Task& task, const Action& action, Deadline& deadline, const Condition* seed) {
  std::vector<bool> bound(action.parameters.size());
  std::vector<const Condition*> open;
  for (const Condition& condition : action.precondition) {
    if (&condition != seed) open.push_back(&condition);
  }
  if (seed) {
    add_stage(task, action, seed->atom, bound);
    stages_.back().is_seed = true;
  }
  while (true) {
    deadline.tick(16 * (1 + open.size()));
    const auto waits = [&](const Condition* condition) { return !is_ready(*condition, bound); };
    const auto ready = std::stable_partition(open.begin(), open.end(), waits);
    auto& tests = stages_.empty() ? opening_tests_ : stages_.back().tests;
    tests.assign(ready, open.end());
    // Literals are cheap, so they are tested first.
    std::stable_partition(tests.begin(), tests.end(),
                          [](const Condition* test) { return test->kind <= Condition::kSame; });
    open.erase(ready, open.end());

    auto best = open.end();
    double least = std::numeric_limits<double>::infinity();
    for (auto next = open.begin(); next != open.end(); ++next) {
      if (!is_joinable(**next)) continue;
      if (const double rows = fan_out(task, (*next)->atom, bound, seed != nullptr); rows < least) {
        least = rows;
        best = next;
      }
    }
    if (best != open.end()) {
      add_stage(task, action, (*best)->atom, bound);
      stages_.back().facts_pile_up = seed != nullptr;
      open.erase(best);
      continue;
    }
    const std::uint32_t slot = std::find(bound.begin(), bound.end(), false) - bound.begin();
    if (slot == bound.size()) return;
    // No atom binds this parameter, so it runs over its type.
    stages_.emplace_back().outputs = {{0, slot, &task.types[action.parameters[slot].type], false}};
    bound[slot] = true;
  }
}

void Join::add_stage(const Task& task, const Action& action, const Pattern& pattern,
                     std::vector<bool>& bound) {
  Stage& stage = stages_.emplace_back();
  stage.symbol = &task.symbols[pattern.symbol];
  const std::vector<bool> given = bound;
  for (std::uint32_t index = 0; index < pattern.terms.size(); ++index) {
    const Term term = pattern.terms[index];
    if (!term.is_variable || given[term.index]) {
      stage.inputs.emplace_back(index, term);
      stage.key_mask |= stage.symbol->positions[index].mask << stage.symbol->positions[index].shift;
      stage.key_is_prefix &= stage.outputs.empty();
    } else {
      const Type* type = &task.types[action.parameters[term.index].type];
      stage.outputs.push_back({index, term.index, type, bound[term.index]});
      bound[term.index] = true;
    }
  }
  if (stage.symbol->source == Source::kStatic)
    stage.rows = atoms_of(*stage.symbol, task.static_facts);
  stage.is_sorted = stage.key_is_prefix;
}

// Where facts pile up, only the new ones need sorting.
void Join::Stage::update_index(Deadline& deadline) {
  const auto by_key = [&](Atom a, Atom b) { return std::pair(key(a), a) < std::pair(key(b), b); };
  std::vector<Atom> fresh;
  fresh.reserve(rows.size() - indexed.size());
  std::set_difference(rows.begin(), rows.end(), indexed.begin(), indexed.end(),
                      std::back_inserter(fresh));
  sort_within(fresh, deadline, by_key);
  deadline.tick(indexed.size());
  if (indexed.empty()) {
    index = std::move(fresh);
  } else {
    const auto first_fresh = index.insert(index.end(), fresh.begin(), fresh.end());
    std::inplace_merge(index.begin(), first_fresh, index.end(), by_key);
  }
  if (facts_pile_up) indexed.assign(rows.begin(), rows.end());
}

// A range that holds every row with this key.
Span<Atom> Join::Stage::candidates(Atom wanted, Deadline& deadline) {
  if (rows.size() <= kShortScan || key_mask == 0) return rows;
  if (!is_sorted) {
    if (++visits < kVisitsBeforeIndexing) return rows;
    update_index(deadline);
    rows = index;
    is_sorted = true;
  }
  const Atom* first =
      std::partition_point(rows.begin(), rows.end(), [&](Atom row) { return key(row) < wanted; });
  const Atom* last = first;
  while (last != rows.end() && key(*last) == wanted) ++last;
  return {first, static_cast<std::size_t>(last - first)};
}

}  // namespace sofai
