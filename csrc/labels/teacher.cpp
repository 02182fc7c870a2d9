#include "labels/teacher.h"

#include <cmath>

#include "sim/walk.h"

namespace sofai {
namespace {

// The chance that a walk prefers a move on the objects of its last one. The decoder prefers those
// too, so most examples should look like its states, but not all.
constexpr double kKeepFocus = 0.7;
// How many later steps of a plan are tried in place of one step. Each try replays the rest of the
// plan, so without a bound a long plan would take cubic time.
constexpr std::size_t kLookAhead = 200;
// States that were seen before or offer no choice give no example. In a tiny state space that is
// most of them, so walks stop after this many steps for each example that is wanted.
constexpr std::size_t kStepsPerExample = 3;

Span<ObjectId> focus_before(const Plan& plan, std::size_t step) {
  return step == 0 ? Span<ObjectId>() : plan.arguments(step - 1);
}

bool overlap(Span<ObjectId> some, Span<ObjectId> others) {
  return std::find_first_of(some.begin(), some.end(), others.begin(), others.end()) != some.end();
}

// Takes a move's label into that of its kind: with a `weight` as a running mean, and else as a
// maximum.
void merge(Label own, float weight, Label& shared) {
  if (weight > 0) {
    shared.optimal += weight * (own.optimal - shared.optimal);
    shared.fatal += weight * (own.fatal - shared.fatal);
  } else {
    shared.optimal = std::max(shared.optimal, own.optimal);
    shared.fatal = std::max(shared.fatal, own.fatal);
  }
  if (own.lasting != Label::kUnknown && shared.lasting != 0) shared.lasting = own.lasting;
}

// The plan with `step` moved to the earlier `place`.
Plan brought_forward(const Plan& plan, std::size_t step, std::size_t place) {
  Plan result = plan;
  result.truncate(place);
  result.add(plan, step);
  for (std::size_t other = place; other < plan.size(); ++other) {
    if (other != step) result.add(plan, other);
  }
  return result;
}

}  // namespace

// Also fills in `next_`. `successors_` must have entered `state`, and is left there.
std::vector<Label> Teacher::exact_labels(const State& state, const Plan& moves, StateSpace& space) {
  std::vector<Label> labels(moves.size());
  std::vector<std::size_t> best;
  next_.resize(moves.size());
  const double here = space.cost_to_goal(state);
  for (std::size_t index = 0; index < moves.size(); ++index) {
    const double cost = successors_.apply(moves, index, next_[index]);
    const double there = space.cost_to_goal(next_[index]);
    labels[index].fatal = std::isinf(there);
    labels[index].optimal = is_optimal(here, cost, there);
    if (labels[index].optimal) best.push_back(index);
  }
  State after;
  for (const std::size_t first : best) {
    successors_.enter(next_[first]);
    const double there = space.cost_to_goal(next_[first]);
    for (const std::size_t second : best) {
      if (second == first || labels[second].lasting == 0) continue;
      if (!successors_.is_applicable(moves, second)) continue;
      const double cost = successors_.apply(moves, second, after);
      labels[second].lasting = is_optimal(there, cost, space.cost_to_goal(after));
    }
  }
  successors_.enter(state);
  return labels;
}

void Teacher::keep_exact(const State& state, Span<ObjectId> focus, const Plan& moves,
                         const std::vector<Label>& labels, StateSpace& space) {
  const double here = space.cost_to_goal(state);
  const auto label_jump = [&](const Landing& landing) {
    const double there = space.cost_to_goal(landing.state);
    Label label;
    label.optimal = is_optimal(here, landing.effort, there);
    label.fatal = std::isinf(there);
    return label;
  };
  keep(state, focus, moves, labels, label_jump, /*exact=*/true);
}

// `successors_` must have entered `state`, and is left there.
Teacher::Landing Teacher::landing_of(const State& state, const Plan& moves, std::size_t move,
                                     const Plan& route) {
  Landing landing{{}, 1 + route.size(), 0};
  landing.effort = effort(successors_.apply(moves, move, landing.state));
  State next;
  for (std::size_t step = 0; step < route.size(); ++step) {
    successors_.enter(landing.state);
    landing.effort += effort(successors_.apply(route, step, next));
    std::swap(landing.state, next);
  }
  successors_.enter(state);
  return landing;
}

// A jump is good if it lands in one of the plan's later states, and takes no more steps. `state` is
// the one before the step `first`. `successors_` is left there.
Teacher::JumpLabeller Teacher::along_plan(const State& state, const Plan& plan, std::size_t first) {
  FlatMap<std::size_t> steps_to;  // by the hash of a state
  if (encoder_.offers_jumps()) {
    State reached = state, next;
    for (std::size_t step = first; step < std::min(plan.size(), first + kLookAhead); ++step) {
      successors_.enter(reached);
      successors_.apply(plan, step, next);
      std::swap(reached, next);
      steps_to[key_of(hash_of(reached))] = step + 1 - first;
    }
    successors_.enter(state);
  }
  return [steps_to = std::move(steps_to)](const Landing& landing) {
    const std::size_t* steps = steps_to.find(key_of(hash_of(landing.state)));
    Label label;
    label.optimal = steps && landing.steps <= *steps;
    return label;
  };
}

// Makes an example of the state whose moves were found last, if it is new and offers a choice.
// Moves that look alike to the model are one kind and share a label. That is the mean of `exact`
// labels. Other labels know only of a few moves, so one of those decides for its whole kind.
void Teacher::keep(const State& state, Span<ObjectId> focus, const Plan& moves,
                   const std::vector<Label>& labels, const JumpLabeller& label_jump, bool exact) {
  std::uint64_t key = hash_of(state);
  for (const ObjectId object : focus) key = mix(key, object + 1);
  if (labels.size() < 2 || !seen_.insert(key).second) return;
  Example example{encoder_.encode(), {}};
  std::vector<float> members(encoder_.kinds());
  example.labels.resize(members.size());
  for (std::size_t move = 0; move < labels.size(); ++move) {
    const Span<std::uint32_t> kinds = encoder_.kinds_of(move);
    std::vector<Label> by_kind(kinds.size(), labels[move]);
    if (encoder_.offers_jumps() && labels[move].fatal == 0) {
      // The move alone comes first. It is no good where a jump would have saved passes.
      for (std::size_t index = 1; index < kinds.size(); ++index) {
        const Plan& route = encoder_.hints_of(move)[index]->route;
        by_kind[index] = label_jump(landing_of(state, moves, move, route));
        if (by_kind[index].optimal > 0) by_kind[0].optimal = 0;
      }
    }
    for (std::size_t index = 0; index < kinds.size(); ++index) {
      merge(by_kind[index], exact ? 1 / ++members[kinds[index]] : 0, example.labels[kinds[index]]);
    }
  }
  for (Label& label : example.labels) label.fatal = std::min(label.fatal, 1 - label.optimal);
  const auto is_good = [](const Label& label) { return label.optimal > 0; };
  if (members.size() > 1 && std::any_of(example.labels.begin(), example.labels.end(), is_good))
    examples.push_back(std::move(example));
}

void Teacher::label_walks(StateSpace& space, std::size_t count, double noise, double scatter) {
  const State& initial = encoder_.task.initial;
  State state = initial;
  std::vector<ObjectId> focus;
  std::vector<std::size_t> choices, focused;
  const std::size_t enough = examples.size() + count;
  if (scatter == 1) space.unpack(StateId(random_() % space.size()), state);
  for (std::size_t steps = 0; examples.size() < enough && steps < kStepsPerExample * count;
       ++steps) {
    if (const double cost = space.cost_to_goal(state); cost == 0 || std::isinf(cost)) {
      state = initial;
      focus.clear();
      if (chance(scatter)) space.unpack(StateId(random_() % space.size()), state);
      continue;
    }
    successors_.enter(state);
    const Plan& moves = encoder_.find_moves(state, focus);
    const std::vector<Label> labels = exact_labels(state, moves, space);
    keep_exact(state, focus, moves, labels, space);
    const bool stray = chance(noise);
    choices.clear();
    focused.clear();
    for (std::size_t index = 0; index < labels.size(); ++index) {
      const bool allowed = stray ? labels[index].fatal != 1 : labels[index].optimal != 0;
      if (!allowed) continue;
      choices.push_back(index);
      if (overlap(moves.arguments(index), focus)) focused.push_back(index);
    }
    if (!focused.empty() && chance(kKeepFocus)) choices = focused;
    if (choices.empty()) return;
    const std::size_t choice = choices[random_() % choices.size()];
    focus.assign(moves.arguments(choice).begin(), moves.arguments(choice).end());
    state = next_[choice];
  }
}

void Teacher::label_mistakes(StateSpace& space, const Plan& walk, std::size_t count) {
  State state = encoder_.task.initial, after;
  const std::size_t enough = examples.size() + count;
  for (std::size_t step = 0; step < walk.size() && examples.size() < enough; ++step) {
    const double here = space.cost_to_goal(state);
    if (std::isinf(here)) return;
    successors_.enter(state);
    const double cost = successors_.apply(walk, step, after);
    if (!is_optimal(here, cost, space.cost_to_goal(after))) {
      const Span<ObjectId> focus = focus_before(walk, step);
      const Plan& moves = encoder_.find_moves(state, focus);
      keep_exact(state, focus, moves, exact_labels(state, moves, space), space);
    }
    std::swap(state, after);
  }
}

void Teacher::label_dead_end(const Plan& walk, const Plan& detour) {
  if (walk.size() == 0 || detour.size() < walk.size()) {
    throw std::invalid_argument("the detour must have a step in place of the walk's last");
  }
  const std::size_t last = walk.size() - 1;
  Plan shared = walk;
  shared.truncate(last);
  const State state = state_after(successors_, encoder_.task.initial, shared);
  successors_.enter(state);
  Plan known;  // these come first among the moves
  known.add(detour, last);
  known.add(walk, last);
  const Span<ObjectId> focus = focus_before(walk, last);
  const Plan& moves = encoder_.find_moves(state, focus, known);
  std::vector<Label> labels(moves.size());
  labels[0].optimal = 1;
  labels[1].fatal = 1;
  keep(state, focus, moves, labels, along_plan(state, detour, last), /*exact=*/false);
}

void Teacher::label_plan(Plan plan, std::size_t first, std::size_t count, Deadline& deadline) {
  const Task& task = encoder_.task;
  State state = task.initial, after;
  World trial(task, deadline);
  Binding binding{};
  Change change;
  const auto can_come_now = [&](std::size_t later, std::size_t now) {
    if (!successors_.is_applicable(plan, later)) return false;
    trial = successors_.world();
    const auto take = [&](std::size_t step) {
      return trial.take(plan.bind(task, step, binding), binding, change);
    };
    take(later);
    for (std::size_t step = now; step < plan.size(); ++step) {
      if (step != later && !take(step)) return false;
    }
    return trial.satisfied_goals() == task.goals.size();
  };
  const double share = static_cast<double>(count) / std::max<std::size_t>(1, plan.size() - first);
  for (std::size_t step = 0; step < plan.size(); ++step) {
    successors_.enter(state);
    if (step >= first) {
      const Span<ObjectId> focus = focus_before(plan, step);
      Plan good;
      std::size_t chosen = kNone;
      for (std::size_t later = step; later < std::min(plan.size(), step + kLookAhead); ++later) {
        if (later > step && !can_come_now(later, step)) continue;
        good.add(plan, later);
        if (chosen == kNone && overlap(plan.arguments(later), focus)) chosen = later;
      }
      if (chance(share)) {
        const Plan& moves = encoder_.find_moves(state, focus, good);
        std::vector<Label> labels(moves.size());
        for (std::size_t index = 0; index < good.size(); ++index) labels[index].optimal = 1;
        keep(state, focus, moves, labels, along_plan(state, plan, step), /*exact=*/false);
      }
      // Go on with a good move that keeps the focus, as the decoder would.
      if (chosen != kNone && chosen != step) plan = brought_forward(plan, chosen, step);
    }
    successors_.apply(plan, step, after);
    std::swap(state, after);
  }
}

}  // namespace sofai
