#include "search/trading.h"

#include "heuristics/ff.h"
#include "search/elimination.h"

namespace sofai {
namespace {

// A search takes this many steps, and more as moves keep failing.
constexpr double kLeastSearchSteps = 30, kSearchStepsPerFailure = 0.05;
// A move that costs this part of a typical penalty more is taken one time in e.
constexpr double kTemperature = 0.25;
// By kind of move. The work of a move that gains is not counted.
constexpr double kShares[] = {1, 4, 2};
// Dropping needless steps gets about 0.3 ms.
constexpr double kTidyingWork = 100'000;

bool is_among(OperatorId op, const std::vector<OperatorId>& ops) {
  return std::find(ops.begin(), ops.end(), op) != ops.end();
}

}  // namespace

Trading::Trading(Scratch& scratch, const Path& plan, std::uint64_t seed)
    : scratch_(scratch), waivers_(scratch), random_(seed), applicable_(scratch.deadline) {
  const GroundTask& task = scratch.task;
  steps_are_free_ = !task.numbers->has_final_cost;
  for (const OperatorId op : task.operators()) {
    steps_are_free_ &= waivers_.is_waiver(op) || task.least_cost(op) == 0;
  }
  for (const OperatorId op : waivers_.all()) {
    typical_penalty_ += task.least_cost(op) / waivers_.all().size();
  }
  restart_from(plan);
}

void Trading::restart_from(const Path& plan) {
  plan_ = waivers_.complete(plan).value_or(Completed{plan, *scratch_.cost_of_plan(plan)});
  best_cost_ = plan_.cost;
}

std::vector<OperatorId> Trading::given_up() const {
  std::vector<OperatorId> found;
  for (const OperatorId op : plan_.path) {
    if (waivers_.is_waiver(op)) found.push_back(op);
  }
  return found;
}

void Trading::meet_more(double work) {
  const double end = scratch_.work() + work;
  const auto take = [&](const Terms& terms) {
    std::optional<Completed> found = replan(terms);
    if (found && is_cheaper(found->cost, plan_.cost)) plan_ = std::move(*found);
  };
  take({0, {}, {}, /*allows_others=*/true});
  std::vector<OperatorId> open = given_up();
  std::stable_sort(open.begin(), open.end(), [&](OperatorId a, OperatorId b) {
    return scratch_.task.least_cost(a) > scratch_.task.least_cost(b);
  });
  for (const OperatorId wanted : open) {
    if (scratch_.work() > end) break;
    if (is_among(wanted, plan_.path)) take({plan_.path.size(), {wanted}, given_up()});
  }
  best_cost_ = plan_.cost;
}

void Trading::move() {
  const double began = scratch_.work();
  scratch_.deadline.tick(64 + plan_.path.size() + waivers_.all().size());
  const auto kind = std::min_element(work_.begin(), work_.end()) - work_.begin();
  std::optional<Completed> found =
      kind == kEdit ? edited() : replan(kind == kExtend ? terms_for_extending() : random_terms());
  const bool has_gained = found && is_cheaper(found->cost, best_cost_);
  if (!has_gained) work_[kind] += (scratch_.work() - began) / kShares[kind];
  failures_ += kind == kReplan;
  if (!found) return;
  const double allowed = -kTemperature * typical_penalty_ * std::log(1 - random_.fraction());
  if (found->cost > plan_.cost + allowed) return;
  if (kind == kEdit && found->cost >= plan_.cost && found->path.size() > plan_.path.size()) return;
  plan_ = std::move(*found);
  if (!is_cheaper(plan_.cost, best_cost_)) return;
  best_cost_ = plan_.cost;
  failures_ = 0;
}

// The dearer of two at random.
OperatorId Trading::choose(const std::vector<OperatorId>& waivers) {
  const OperatorId one = waivers[random_.below(waivers.size())];
  const OperatorId other = waivers[random_.below(waivers.size())];
  return scratch_.task.least_cost(one) >= scratch_.task.least_cost(other) ? one : other;
}

Trading::Terms Trading::terms_for_extending() {
  Terms terms{plan_.path.size(), {}, given_up()};
  if (!terms.granted.empty()) terms.wanted = {choose(terms.granted)};
  return terms;
}

Trading::Terms Trading::random_terms() {
  const std::vector<OperatorId> open = given_up();
  const std::size_t length = plan_.path.size();
  Terms terms{random_.below(4) == 0 ? 0 : random_.below(length + 1), {}, {}};
  while (!open.empty() && random_.below(terms.wanted.empty() ? 8 : 2) > 0) {
    terms.wanted.push_back(choose(open));
  }
  if (random_.below(8) == 0) {  // many of the goals at once, which a detour may serve together
    const double part = 0.2 + random_.fraction();
    for (auto op = plan_.path.rbegin(); op != plan_.path.rend() && waivers_.is_waiver(*op); ++op) {
      if (random_.fraction() < part) terms.wanted.push_back(*op);
    }
  }
  terms.allows_others = random_.below(2) == 0;
  if (!terms.allows_others || random_.below(2) == 0) terms.granted = open;
  while (!waivers_.all().empty() && random_.below(3) == 0) {
    terms.granted.push_back(waivers_.all()[random_.below(waivers_.all().size())]);
  }
  if (random_.below(3) == 0) terms.random_steps = 1 + random_.below(3);
  return terms;
}

std::optional<Trading::Completed> Trading::replan(const Terms& terms) {
  Transitions& transitions = scratch_.transitions;
  const auto is_waiver = [&](OperatorId op) { return waivers_.is_waiver(op); };
  const auto is_wanted = [&](OperatorId op) { return is_among(op, terms.wanted); };
  Path path(plan_.path.begin(), plan_.path.begin() + terms.kept);
  path.erase(std::find_if(path.begin(), path.end(), is_wanted), path.end());
  while (!path.empty() && is_waiver(path.back())) path.pop_back();
  GroundState state = state_after(path);

  for (const OperatorId op : terms.granted) {
    if (!is_wanted(op)) waivers_.grant(op, state);
  }
  for (const OperatorId op : terms.allows_others ? terms.wanted : waivers_.all()) {
    waivers_.forbid(op, state);
  }
  transitions.complete(state);
  for (std::size_t count = 0; count < terms.random_steps; ++count) {
    const OperatorId op = random_step(state);
    if (op != kNone && transitions.apply(op, state)) path.push_back(op);
  }

  BestFirstSearch::Settings settings{{ff_with_lookahead(Weighting::kCosts, Weighting::kCosts)}};
  settings.seed = 1 + random_.below(kNone - 1);
  if (!steps_are_free_ || terms.allows_others) settings.weight = 1 + random_.below(4);
  BestFirstSearch search(scratch_, settings, state, scratch_.task.goal);
  const double steps = kLeastSearchSteps + terms.wanted.size() + kSearchStepsPerFailure * failures_;
  Search::Outcome outcome = Search::kSearching;
  for (double step = 0; step < steps && outcome == Search::kSearching; ++step)
    outcome = search.step();
  if (outcome != Search::kFound) return std::nullopt;
  const Path rest = search.path();
  path.insert(path.end(), rest.begin(), rest.end());
  return tidied(path);
}

// Drops a step, moves it, or puts in another. The steps that then no longer apply go too.
std::optional<Trading::Completed> Trading::edited() {
  Path path = plan_.path;
  const auto is_waiver = [&](OperatorId op) { return waivers_.is_waiver(op); };
  const std::size_t place = random_.below(path.size() + 1);
  enum Edit { kDrop, kMove, kInsert, kReplace, kEdits };
  const std::uint32_t edit = random_.below(kEdits);
  const OperatorId other = edit >= kInsert ? random_step(state_after({path.data(), place})) : kNone;
  if (edit != kInsert) {
    if (place == path.size() || is_waiver(path[place])) return std::nullopt;
    path.erase(path.begin() + place);
  }
  if (edit == kMove) path.insert(path.begin() + random_.below(path.size() + 1), plan_.path[place]);
  if (other != kNone) path.insert(path.begin() + place, other);
  return edit == kDrop ? tidied(path) : waivers_.complete(path);
}

// One that applies and is no waiver, or kNone.
OperatorId Trading::random_step(const GroundState& state) {
  scratch_.transitions.applicable(state, applicable_);
  const auto is_waiver = [&](OperatorId op) { return waivers_.is_waiver(op); };
  const std::size_t count =
      std::remove_if(applicable_.begin(), applicable_.end(), is_waiver) - applicable_.begin();
  return count == 0 ? kNone : applicable_[random_.below(count)];
}

GroundState Trading::state_after(Span<OperatorId> steps) {
  GroundState state = scratch_.initial_state();
  for (const OperatorId op : steps) scratch_.transitions.apply(op, state);
  return state;
}

std::optional<Trading::Completed> Trading::tidied(const Path& path) {
  std::optional<Completed> plan = waivers_.complete(path);
  if (!plan || steps_are_free_) return plan;
  return waivers_.complete(eliminate_actions(scratch_, plan->path, kTidyingWork));
}

}  // namespace sofai
