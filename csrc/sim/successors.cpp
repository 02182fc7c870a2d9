#include "sim/successors.h"

#include <new>

namespace sofai {
namespace {

// A list of this many steps takes about 1 GiB. docs/validation.md states the limit.
constexpr std::size_t kMostApplicable = std::size_t{1} << 25;

}  // namespace

Successors::Successors(const Task& task, Deadline& deadline)
    : costs(task), task_(task), deadline_(&deadline), matcher_(task, deadline) {
  for (const Action& action : task.actions) joins_.push_back(matcher_.join_for(Query::of(action)));
}

void Successors::set_deadline(Deadline& deadline) {
  deadline_ = &deadline;
  matcher_.set_deadline(deadline);
}

void Successors::enter(const State& state) {
  state_ = &state;
  matcher_.load(state);
}

const Plan& Successors::applicable(const char* allowed) {
  applicable_.truncate(0);
  each_applicable(allowed, [&](ActionId action, Span<ObjectId> arguments) {
    if (applicable_.size() == kMostApplicable) throw std::bad_alloc();
    applicable_.add(action, arguments.begin(), arguments.size());
  });
  return applicable_;
}

bool Successors::is_applicable(const Plan& actions, std::size_t index) {
  const Action& action = actions.bind(task_, index, binding_);
  return matcher_.holds(action.precondition, binding_) &&
         matcher_.world.predict(action, binding_, change_);
}

double Successors::apply(const Plan& actions, std::size_t index, State& next) {
  matcher_.world.predict(actions.bind(task_, index, binding_), binding_, change_);
  deadline_->tick(4 + state_->facts.size() / 4 + state_->values.size());
  advance(task_, *state_, change_, next);
  return costs.of(matcher_.world, change_);
}

}  // namespace sofai
