#include "finite/mutex_groups.h"

#include <queue>

namespace sofai {
namespace {

using FactSet = std::vector<Word>;

class GroupFinder {
 public:
  GroupFinder(const GroundTask& task, const Mutexes& mutexes, Deadline& deadline)
      : task_(task),
        mutexes_(mutexes),
        deadline_(deadline),
        words_(words_for(task.facts.size())),
        possible_(words_),
        trades_(deadline),
        group_of_(deadline, task.facts.size(), kNone) {}

  std::vector<MutexGroup> run() {
    MutexGroup impossible;
    for (const FactId fact : task_.facts.ids()) {
      if (!task_.facts[fact].is_set_by_effects()) continue;
      if (mutexes_.are_mutex(fact, fact)) {
        impossible.push_back(fact);
      } else {
        set_bit(possible_.data(), fact);
      }
    }
    find_trades();
    choose_largest(overlapping_groups());
    while (drop_uncertain_deletes()) continue;
    groups_.push_back(std::move(impossible));
    const auto is_single = [](const MutexGroup& group) { return group.size() < 2; };
    groups_.erase(std::remove_if(groups_.begin(), groups_.end(), is_single), groups_.end());
    return std::move(groups_);
  }

 private:
  void find_trades() {
    trades_.group(task_.facts.size(), deadline_, [&](auto put) {
      for (const OperatorId op : task_.operators()) {
        if (mutexes_.is_forbidden(op)) continue;
        const EffectId effect = task_.first_effect(op);
        for (const FactId deleted : task_.deletes[effect]) {
          deadline_.tick(1 + task_.adds[effect].size());
          for (const FactId added : task_.adds[effect]) {
            if (!mutexes_.are_mutex(added, deleted)) continue;
            put(added, deleted);
            put(deleted, added);
          }
        }
      }
    });
  }

  // Each possible fact is in at least one.
  std::vector<MutexGroup> overlapping_groups() {
    std::vector<MutexGroup> groups;
    FactSet covered(words_);
    each_bit<FactId>(possible_.data(), words_, [&](FactId seed) {
      if (has_bit(covered.data(), seed)) return;
      groups.push_back(grow_from(seed));
      for (const FactId fact : groups.back()) set_bit(covered.data(), fact);
    });
    return groups;
  }

  MutexGroup grow_from(FactId seed) {
    MutexGroup group;
    FactSet candidates = possible_, traded(words_);
    for (FactId next = seed; next != kNone; next = best_candidate(candidates, traded)) {
      deadline_.tick(words_ + trades_[next].size());
      group.push_back(next);
      const Word* compatible = mutexes_.compatible_with(next);
      for (std::size_t word = 0; word < words_; ++word) candidates[word] &= ~compatible[word];
      for (const FactId fact : trades_[next]) set_bit(traded.data(), fact);
    }
    std::sort(group.begin(), group.end());
    return group;
  }

  // Among those that are traded for a member, the one that rules out the fewest others.
  FactId best_candidate(const FactSet& candidates, const FactSet& traded) {
    FactId best = kNone;
    std::uint32_t least_loss = kNone;
    for (std::size_t index = 0; index < words_ && least_loss > 1; ++index) {
      each_bit_of_word<FactId>(candidates[index] & traded[index], index, [&](FactId fact) {
        deadline_.tick(words_);
        const Word* compatible = mutexes_.compatible_with(fact);
        std::uint32_t loss = 0;
        for (std::size_t word = 0; word < words_; ++word) {
          if (const Word lost = candidates[word] & compatible[word]) loss += count_bits(lost);
        }
        if (loss < least_loss) std::tie(best, least_loss) = std::pair(fact, loss);
      });
    }
    return best;
  }

  void choose_largest(std::vector<MutexGroup> groups) {
    std::priority_queue<std::pair<std::size_t, std::ptrdiff_t>> queue;  // the first among equals
    for (std::size_t index = 0; index < groups.size(); ++index) {
      queue.emplace(groups[index].size(), -index);
    }
    while (!queue.empty() && queue.top().first > 1) {
      const auto [size, rank] = queue.top();
      queue.pop();
      deadline_.tick(16 + size);
      MutexGroup& group = groups[-rank];
      const auto is_taken = [&](FactId fact) { return group_of_[fact] != kNone; };
      group.erase(std::remove_if(group.begin(), group.end(), is_taken), group.end());
      if (group.size() < size) {
        queue.emplace(group.size(), rank);
        continue;
      }
      for (const FactId fact : group) group_of_[fact] = groups_.size();
      groups_.push_back(std::move(group));
    }
  }

  // Takes each fact out of its group that an operator deletes whether or not it holds. True if
  // there was one.
  bool drop_uncertain_deletes() {
    bool has_dropped = false;
    for (const OperatorId op : task_.operators()) {
      if (mutexes_.is_forbidden(op)) continue;
      for (const FactId fact : task_.deletes[task_.first_effect(op)]) {
        if (group_of_[fact] == kNone || is_certain_delete(op, fact)) continue;
        MutexGroup& group = groups_[group_of_[fact]];
        group.erase(std::find(group.begin(), group.end(), fact));
        group_of_[fact] = kNone;
        has_dropped = true;
      }
    }
    return has_dropped;
  }

  bool is_certain_delete(OperatorId op, FactId deleted) const {
    const Span<FactId> precondition = task_.preconditions[op];
    const Span<FactId> adds = task_.adds[task_.first_effect(op)];
    const Span<FactId> deletes = task_.deletes[task_.first_effect(op)];
    deadline_.tick(precondition.size() + adds.size());
    const auto is_in_group = [&](FactId fact) { return group_of_[fact] == group_of_[deleted]; };
    if (precondition.has(deleted) || std::any_of(adds.begin(), adds.end(), is_in_group))
      return true;
    if (mutexes_.is_mutex_with_any(deleted, precondition)) return true;
    const auto survives = [&](FactId fact) {
      deadline_.tick(deletes.size() + precondition.size());
      return !deletes.has(fact) && !mutexes_.is_mutex_with_any(fact, precondition);
    };
    const MutexGroup& group = groups_[group_of_[deleted]];
    return std::none_of(group.begin(), group.end(), survives);
  }

  const GroundTask& task_;
  const Mutexes& mutexes_;
  Deadline& deadline_;
  const std::size_t words_;
  FactSet possible_;
  Rows<FactId, FactId> trades_;  // the facts that an operator adds in place of one, or the reverse
  std::vector<MutexGroup> groups_;
  Buffer<std::uint32_t, FactId> group_of_;
};

}  // namespace

std::vector<MutexGroup> disjoint_mutex_groups(const GroundTask& task, const Mutexes& mutexes,
                                              Deadline& deadline) {
  return GroupFinder(task, mutexes, deadline).run();
}

}  // namespace sofai
