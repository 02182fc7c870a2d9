#include "ground/mutexes.h"

namespace sofai {
namespace {

// Later rounds seldom find more.
constexpr int kMostRounds = 3;
// Passes over the operators in all rounds together, as is usual on the IPC's tasks.
constexpr double kUsualPasses = 15;
constexpr std::size_t kWordsPerTick = 4;

}  // namespace

double Mutexes::estimated_work(const GroundTask& task) {
  const double facts = task.facts.size();
  const double mentions = task.preconditions.item_count() + 2.0 * task.adds.item_count();
  return kUsualPasses * mentions * (1 + facts / 64 / kWordsPerTick) + 2 * facts * facts;
}

Mutexes::Mutexes(const GroundTask& task, const GroundState& start, Span<FactId> goal,
                 Deadline& deadline)
    : task_(task),
      deadline_(deadline),
      words_(words_for(task.facts.size())),
      allowed_(deadline, words_ * task.facts.size(), ~Word{0}),
      reached_(deadline),
      reached_facts_(deadline),
      companions_(deadline, words_, 0),
      limits_(deadline, words_, 0),
      unconstrained_(deadline, words_, 0),
      is_forbidden_(deadline, task.operator_count(), false),
      is_used_(deadline),
      after_(deadline),
      changed_(deadline) {
  for (const FactId fact : task.facts.ids()) {
    if (!task.facts[fact].is_set_by_effects()) set_bit(unconstrained_.begin(), fact);
  }
  for (int round = 0; round < kMostRounds; ++round) {
    reach_forwards(start);
    if (!reach_backwards(goal)) break;
    finds_dead_ends_ = true;
  }
  Table(deadline).swap(reached_);
}

bool Mutexes::is_dead_end(const GroundState& state, Deadline& deadline) const {
  Word clashes = 0;
  state.each_fact([&](FactId fact) {
    deadline.tick(1 + words_ / kWordsPerTick);
    const Word* allowed = row(allowed_, fact);
    for (std::size_t word = 0; word < words_; ++word) clashes |= state.bits[word] & ~allowed[word];
  });
  return clashes != 0;
}

bool Mutexes::reach_forwards(const GroundState& start) {
  start_from(start.bits.data());
  return reach([&](OperatorId op) { progress(op); });
}

// A goal state can hold whatever is allowed beside all the goals.
bool Mutexes::reach_backwards(Span<FactId> goal) {
  if (!find_companions(allowed_, goal, limits_.begin())) limits_.assign(words_, 0);
  for (const FactId fact : Ids<FactId>(64 * words_)) {
    if (fact >= task_.facts.size() || are_mutex(fact, fact)) clear_bit(limits_.begin(), fact);
  }
  start_from(limits_.begin());
  return reach([&](OperatorId op) { regress(OperatorId(task_.operator_count() - 1 - op)); });
}

void Mutexes::start_from(const Word* facts) {
  reached_.assign(allowed_.size(), 0);
  reached_facts_.assign(unconstrained_);
  for (std::size_t word = 0; word < words_; ++word) reached_facts_[word] |= facts[word];
  for (const FactId fact : task_.facts.ids()) {
    deadline_.tick(words_);
    for (std::size_t word = 0; word < words_; ++word) {
      Word pairs = unconstrained_[word];
      if (has_bit(reached_facts_.begin(), fact)) pairs |= reached_facts_[word];
      if (has_bit(unconstrained_.begin(), fact)) pairs = ~Word{0};
      row(reached_, fact)[word] = pairs & row(allowed_, fact)[word];
    }
  }
}

// Runs `step` on every operator until nothing more is reached. True if anything was ruled out.
template <class Step>
bool Mutexes::reach(const Step& step) {
  is_used_.assign(task_.operator_count(), false);
  do {
    has_grown_ = false;
    for (const OperatorId op : task_.operators()) step(op);
  } while (has_grown_);
  bool has_ruled_out = false;
  for (const OperatorId op : task_.operators()) {
    if (is_used_[op] || is_forbidden(op)) continue;
    is_forbidden_[op] = true;
    has_ruled_out = true;
  }
  deadline_.tick(allowed_.size() / kWordsPerTick);
  has_ruled_out |= !std::equal(allowed_.begin(), allowed_.end(), reached_.begin());
  allowed_.swap(reached_);
  return has_ruled_out;
}

// What an operator adds is paired with all that can stand beside its precondition and survive it.
// A conditional effect counts as one that may or may not happen.
void Mutexes::progress(OperatorId op) {
  if (is_forbidden(op)) return;
  Word* companions = companions_.begin();
  if (!find_companions(reached_, task_.preconditions[op], companions)) return;
  is_used_[op] = true;
  for (std::size_t word = 0; word < words_; ++word) companions[word] &= reached_facts_[word];
  for (const FactId fact : task_.deletes[task_.first_effect(op)]) clear_bit(companions, fact);
  for (const EffectId effect : task_.effects_of(op)) {
    for (const FactId fact : task_.adds[effect]) set_bit(companions, fact);
  }
  for (const EffectId effect : task_.effects_of(op)) {
    for (const FactId fact : task_.adds[effect]) add_pairs(fact, companions);
  }
}

// The mirror image. Before an operator, a fact that it changes may hold, and so may any other that
// can stand beside what is sure to hold after it. Both must be allowed beside its precondition.
void Mutexes::regress(OperatorId op) {
  if (is_forbidden(op)) return;
  const Span<FactId> precondition = task_.preconditions[op];
  changed_.clear();
  after_.clear();
  for (const EffectId effect : task_.effects_of(op)) {
    changed_.append(task_.deletes[effect]);
  }
  deadline_.tick(changed_.size() * (1 + precondition.size()));
  for (const FactId fact : precondition) {
    if (!Span<FactId>(changed_).has(fact)) after_.push_back(fact);
  }
  for (const FactId fact : task_.adds[task_.first_effect(op)]) {
    if (!Span<FactId>(changed_).has(fact)) after_.push_back(fact);
  }
  Word* companions = companions_.begin();
  if (!find_companions(reached_, after_, companions)) return;
  if (!find_companions(allowed_, precondition, limits_.begin())) return;
  is_used_[op] = true;
  for (const EffectId effect : task_.effects_of(op)) {
    changed_.append(task_.adds[effect]);
  }
  for (std::size_t word = 0; word < words_; ++word) companions[word] &= reached_facts_[word];
  for (const FactId fact : changed_) set_bit(companions, fact);
  for (std::size_t word = 0; word < words_; ++word) companions[word] &= limits_[word];
  for (const FactId fact : changed_) {
    if (has_bit(companions, fact)) add_pairs(fact, companions);
  }
}

// Finds what `table` pairs with all of `facts`. False if it does not pair them with each other.
bool Mutexes::find_companions(const Table& table, Span<FactId> facts, Word* companions) const {
  deadline_.tick(2 + facts.size());
  for (const FactId fact : facts) {
    if (!has_bit(row(table, fact), fact)) return false;
  }
  deadline_.tick((1 + facts.size()) * words_ / kWordsPerTick);
  std::fill_n(companions, words_, ~Word{0});
  for (const FactId fact : facts) {
    const Word* pairs = row(table, fact);
    for (std::size_t word = 0; word < words_; ++word) companions[word] &= pairs[word];
  }
  const auto is_paired = [&](FactId fact) { return has_bit(companions, fact); };
  return std::all_of(facts.begin(), facts.end(), is_paired);
}

void Mutexes::add_pairs(FactId fact, const Word* companions) {
  deadline_.tick(1 + words_ / 2);
  Word* pairs = row(reached_, fact);
  const Word* allowed = row(allowed_, fact);
  for (std::size_t word = 0; word < words_; ++word) {
    const Word fresh = companions[word] & allowed[word] & ~pairs[word];
    if (fresh == 0) continue;
    has_grown_ = true;
    pairs[word] |= fresh;
    each_bit_of_word<FactId>(fresh, word, [&](FactId other) {
      deadline_.tick();
      set_bit(row(reached_, other), fact);
    });
  }
  if (has_bit(pairs, fact)) set_bit(reached_facts_.begin(), fact);
}

}  // namespace sofai
