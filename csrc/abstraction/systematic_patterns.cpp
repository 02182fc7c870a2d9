#include "abstraction/systematic_patterns.h"

namespace sofai {
namespace {

// One projection may take this part of a pass.
constexpr double kProjectionPart = 0.3;
constexpr std::uint32_t kMostSamplesAsked = 64;

}  // namespace

PatternSelector::PatternSelector(const SasTask& task, Deadline& deadline)
    : task_(task),
      deadline_(deadline),
      projector_(task, deadline),
      saturator_(deadline),
      neighbours_(deadline),
      patterns_(deadline) {
  find_causal_graph();
  for (const FiniteFact& fact : task.goal) patterns_.insert({&fact.variable, 1});
}

void PatternSelector::find_causal_graph() {
  std::vector<bool> is_goal(task_.variables.size());
  for (const FiniteFact& fact : task_.goal) is_goal[fact.variable] = true;
  std::vector<FiniteId> listed_for(task_.variables.size(), kNone), row;
  for (const FiniteId variable : task_.variables.ids()) {
    row.clear();
    listed_for[variable] = variable;
    const auto list = [&](Span<FiniteFact> facts, bool only_goals) {
      deadline_.tick(1 + facts.size());
      for (const FiniteFact& fact : facts) {
        if (only_goals && !is_goal[fact.variable]) continue;
        if (std::exchange(listed_for[fact.variable], variable) == variable) continue;
        row.push_back(fact.variable);
      }
    };
    for (const SasTask::Mention& changer : task_.changers[variable]) {
      list(task_.preconditions[changer.op], /*only_goals=*/false);
      list(task_.effects[changer.op], /*only_goals=*/true);
    }
    for (const SasTask::Mention& reader : task_.readers[variable]) {
      list(task_.effects[reader.op], /*only_goals=*/true);
    }
    std::sort(row.begin(), row.end());
    neighbours_.push_back(row);
  }
}

// Lists more patterns as they are needed.
bool PatternSelector::has_pattern(std::uint32_t index) {
  while (index >= patterns_.size() && extended_ < patterns_.size()) {
    const VariablePattern pattern = patterns_[extended_++];
    add_extensions({pattern.begin(), pattern.end()});
  }
  is_taken_.resize(patterns_.size());
  return index < patterns_.size();
}

void PatternSelector::add_extensions(std::vector<FiniteId> pattern) {
  std::vector<FiniteId> larger;
  for (const FiniteId member : pattern) {
    for (const FiniteId variable : neighbours_[member]) {
      deadline_.tick(24);
      if (VariablePattern(pattern).has(variable)) continue;
      larger = pattern;
      larger.insert(std::upper_bound(larger.begin(), larger.end(), variable), variable);
      patterns_.insert(larger);
    }
  }
}

bool PatternSelector::has_costs_left(VariablePattern pattern, const OperatorCosts& costs) const {
  for (const FiniteId variable : pattern) {
    deadline_.tick(4 + task_.changers[variable].size() / 4);
    for (const SasTask::Mention& changer : task_.changers[variable]) {
      if (costs[changer.op] > 0) return true;
    }
  }
  return false;
}

void PatternSelector::select(OperatorCosts costs, const SampleStates& samples, double work,
                             std::vector<SharedAbstraction>& out) {
  const double end = deadline_.ticks() + work;
  std::vector<bool> is_dead_end(std::min(samples.size(), kMostSamplesAsked));
  for (std::uint32_t index = 0; deadline_.ticks() < end && has_pattern(index); ++index) {
    deadline_.tick();
    if (is_taken_[index] || !has_costs_left(patterns_[index], costs)) continue;
    const SharedAbstraction projection =
        projector_.project(patterns_[index], kProjectionPart * work);
    if (!projection) continue;
    const GoalDistances distances = saturator_.goal_distances(*projection, costs);
    bool is_useful = false;
    deadline_.tick(2 * is_dead_end.size());
    for (std::size_t sample = 0; sample < is_dead_end.size(); ++sample) {
      if (is_dead_end[sample]) continue;
      const WholeCost estimate = distances[(*projection->function)(samples[sample])];
      is_useful |= estimate > 0;
      is_dead_end[sample] = estimate == kNoWayToGoal;
    }
    if (!is_useful) continue;
    saturator_.subtract(*projection, distances, costs);
    is_taken_[index] = true;
    out.push_back(projection);
  }
}

}  // namespace sofai
