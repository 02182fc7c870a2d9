#include "explain/timing.h"

#include "explain/wording.h"
#include "overlap/deadlines.h"
#include "pddl/printer.h"

namespace sofai {
namespace {

using overlap::Delay;

class TimedWording {
 public:
  explicit TimedWording(const overlap::SnapModel& model) : model_(model), task_(model.task) {}

  std::string step(TimedStepId id) const {
    Plan plan;
    task_.add_to(plan, id);
    return steps_shown(task_.lifted, plan);
  }

  std::string item(ItemId id) const {
    const bool is_atom = id < task_.atom_count();
    const Printer printer(task_.lifted);
    if (is_atom) return printer.atom(task_.ground.atoms[FactId(id)]);
    return printer.atom(task_.numbers().fluents[id - task_.atom_count()]);
  }

  // Empty for any other fact.
  std::string literal(FactId fact) const {
    const std::optional<overlap::AtomLiteral> literal = model_.literal(fact);
    if (!literal) return "";
    return literal->truth ? item(literal->atom) : "(not " + item(literal->atom) + ")";
  }

  std::string delay(const Delay& delay) const {
    switch (delay.kind) {
      case Delay::kTimedLiteral:
        return literal(delay.fact) + " comes only at " + time(delay.time);
      case Delay::kTravel:
        return "Getting from " + literal(delay.fact) + " to " + literal(delay.destination) +
               " takes at least " + length(delay.time);
      default:
        return step(delay.step) + (delay.kind == Delay::kStart ? " cannot start" : " cannot end") +
               " before " + time(delay.time);
    }
  }

  // A window may close too early, or be too short.
  std::string miss(const overlap::MissedDeadline& missed) const {
    const std::string window = literal(missed.window);
    const std::string closing = "holds only until " + time(missed.closes) + ".";
    if (missed.window == missed.goal && missed.chain.empty()) {
      return "A goal must hold after all timed literals, and this one " + closing;
    }
    if (missed.chain.empty()) return "It needs " + window + ", which " + closing;
    Delay last = missed.chain.back();
    if (last.time + missed.length <= missed.closes) {
      return delay(last) + ", and needs " + window + " for " + length(missed.length) +
             ", which is longer than any window from then on.";
    }
    if (missed.length > 0) last = {Delay::kEnd, last.time + missed.length, last.step};
    return delay(last) + ", but it needs " + window + ", which " + closing;
  }

 private:
  static std::string length(double span) { return number_text(without_rounding_error(span)); }
  std::string time(double time) const { return length(task_.lifted.origin + time); }

  const overlap::SnapModel& model_;
  const TimedTask& task_;
};

// Returns what `explain` says of the task's model, or nothing if the task has none.
template <class Explain>
auto with_snap_model(const Task& temporal, Deadline& deadline, const Explain& explain) {
  using Result = std::invoke_result_t<Explain, const overlap::SnapModel&>;
  const std::unique_ptr<const TimedTask> task = ground_timed(temporal, deadline);
  if (!task) return Result();
  return explain(overlap::SnapModel(*task, Structure(*task, deadline), deadline));
}

}  // namespace

std::optional<LateGoal> find_late_goal(const Task& temporal, Deadline& deadline) {
  if (temporal.timed_literals.empty()) return std::nullopt;
  return with_snap_model(
      temporal, deadline, [&](const overlap::SnapModel& model) -> std::optional<LateGoal> {
        const std::optional<overlap::MissedDeadline> missed = find_missed_deadline(model, deadline);
        if (!missed) return std::nullopt;
        const TimedWording wording(model);
        std::vector<std::string> sentences;
        for (std::size_t link = 0; link + 1 < missed->chain.size(); ++link) {
          sentences.push_back(wording.delay(missed->chain[link]) + ".");
        }
        leave_out_middle(sentences);
        sentences.push_back(wording.miss(*missed));
        return LateGoal{wording.literal(missed->goal), std::move(sentences)};
      });
}

std::vector<std::string> why_not_plannable(const Task& temporal, Deadline& deadline) {
  return with_snap_model(
      temporal, deadline, [&](const overlap::SnapModel& model) -> std::vector<std::string> {
        const std::optional<TimedStepId> step = find_needed_unusable_step(model, deadline);
        if (!step) return {};
        const TimedWording wording(model);
        return {"The goal needs a step such as " + wording.step(*step) +
                    ", which has the duration 0, but whose start and end clash over " +
                    wording.item(model.item_of_own_clash(*step)) + ".",
                "No duration for it is valid both at the tolerance 0.001 and at VAL's 0.01.",
                "Give it a duration of 0.001 or more, or make it a plain :action."};
      });
}

}  // namespace sofai
