#include "dispatch/roster.h"

namespace sofai::dispatch {
namespace {

// Orders that need one key step more often than this are undoing each other. A batch may be needed
// this often by each order.
constexpr std::uint32_t kMostUsesOfAKey = 2;
// An open choice compares this many key steps, and tries the best few.
constexpr std::size_t kKeysCompared = 5, kKeysTried = 2;
constexpr double kChanceOfAnyKey = 0.1;

}  // namespace

Roster::Roster(const StepTable& table, Random& random, Deadline& deadline)
    : table(table),
      orders(table, deadline),
      setups(table, deadline),
      sketch(table, Execution::kSketch, deadline),
      outlook(table, orders, setups, sketch, deadline),
      outlasts_errands(table.task.item_count()),
      means_(table, setups, outlook, sketch, deadline),
      random_(random),
      deadline_(deadline),
      first_moves_{0},
      uses_(table.size()) {}

void Roster::truncate(std::size_t count) {
  for (; errands_.size() > count; errands_.pop_back()) {
    if (errands_.back().key != kNone) --uses_[errands_.back().key];
  }
  first_moves_.resize(count + 1);
  sketch.undo_to(first_moves_.back());
}

bool Roster::add(Errand errand) {
  assert(sketch.size() == first_moves_.back());
  if (errand.key != kNone && !orders.is_quota(errand.goal)) {
    const std::uint32_t users = table.facts[errand.key].is_batch ? orders.size() : 1;
    if (uses_[errand.key] == users * kMostUsesOfAKey) return false;
  }
  if (!(errand.moves && replay(errand)) && !plan(errand)) return false;
  sketch.each_changed_item(first_moves_.back(), [&](ItemId item) {
    // A plan that is under way begins by giving back what is in use, such as a lift.
    const TimedTask& task = table.task;
    const bool is_given_back = task.lifted.origin > 0 && item < task.atom_count() &&
                               sketch.value_of(item) != 0 && !task.initial_state.has(FactId(item));
    if (!is_given_back) outlasts_errands[item] = true;
  });
  if (sketch.size() > 0) errand.timing = sketch.timing(sketch.size() - 1);
  if (errand.key != kNone) ++uses_[errand.key];
  errands_.push_back(std::move(errand));
  first_moves_.push_back(sketch.size());
  return true;
}

bool Roster::replay(const Errand& errand) {
  const auto applies = [&](const Move& move) { return setups.append(move, sketch); };
  if (std::all_of(errand.moves->begin(), errand.moves->end(), applies)) {
    if (errand.key != kNone || is_met(errand.goal)) return true;
  }
  sketch.undo_to(first_moves_.back());
  return false;
}

// Other orders' key steps are the last resort.
bool Roster::plan(Errand& errand) {
  const auto attempt = [&] {
    if (errand.key == kNone) return means_.bring_about(orders.fact_of(errand.goal), errand.care);
    return means_.take_step(errand.key, errand.care);
  };
  bool has_succeeded = attempt();
  if (!has_succeeded && errand.key == kNone) {
    outlook.allows_keys = true;
    has_succeeded = attempt();
    outlook.allows_keys = false;
  }
  if (!has_succeeded) return false;
  const auto moves = std::make_shared<std::vector<Move>>();
  for (std::size_t index = first_moves_.back(); index < sketch.size(); ++index) {
    Move move = sketch.move(index);
    move.not_before = 0;
    if (move.step == errand.key || !setups.is_setup(move.step)) moves->push_back(move);
  }
  errand.moves = moves;
  return true;
}

bool Roster::choose_and_add(const Errand& open) {
  orders.list_next_keys(open.goal, sketch, keys_);
  rank_keys(open.like);
  for (std::size_t index = 0; index < std::min(keys_.size(), kKeysTried); ++index) {
    Errand errand = open;
    errand.key = keys_[index];
    if (add(std::move(errand))) return true;
  }
  return false;
}

void Roster::rank_keys(TimedStepId like) {
  random_.shuffle(keys_.data(), keys_.data() + keys_.size());
  if (keys_.size() < 2 || random_.fraction() < kChanceOfAnyKey) return;
  if (like != kNone) {
    const auto differs = [&](TimedStepId key) { return !interact(key, like); };
    if (!std::all_of(keys_.begin(), keys_.end(), differs)) {
      keys_.erase(std::remove_if(keys_.begin(), keys_.end(), differs), keys_.end());
    }
  }
  keys_.resize(std::min(keys_.size(), kKeysCompared));
  if (keys_.size() < 2) return;
  outlook.explore_for(keys_);
  const auto is_better = [&](TimedStepId a, TimedStepId b) {
    return outlook.of_step(a).rank() < outlook.of_step(b).rank();
  };
  std::stable_sort(keys_.begin(), keys_.end(), is_better);
}

bool Roster::interact(TimedStepId one, TimedStepId other) const {
  if (one == kNone || other == kNone) return false;
  deadline_.tick(4 + table.touches[one].size() * table.touches[other].size() / 2);
  for (const Touch& mine : table.touches[one]) {
    for (const Touch& theirs : table.touches[other]) {
      if (mine.item == theirs.item && (mine.kind != theirs.kind || mine.kind == Touch::kWrite))
        return true;
    }
  }
  return false;
}

}  // namespace sofai::dispatch
