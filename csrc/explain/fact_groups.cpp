#include "explain/fact_groups.h"

#include <numeric>
#include <unordered_set>

#include "pddl/patterns.h"
#include "pddl/uses.h"

namespace sofai {
namespace {

// Domains that people write need a few dozen. A generated one can have thousands.
constexpr std::size_t kMostCandidates = 400;
constexpr std::size_t kMostMembers = 6;

using Patterns = std::vector<const Pattern*>;

bool has_alike(const Patterns& patterns, const Pattern& wanted) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const Pattern* each) { return are_written_alike(*each, wanted); });
}

// What an action has done once it has ended.
struct NetEffect {
  Patterns gained;    // added, and not needed
  Patterns given_up;  // needed and deleted
  Patterns kept;      // needed and not deleted
};

NetEffect net_effect_of(const Action& action, Deadline& deadline) {
  Patterns needs, adds, deletes, deletes_at_end;
  for (const Condition& condition : action.precondition) {
    if (is_positive_atom(condition)) needs.push_back(&condition.atom);
  }
  for (const Effect& effect : timed_effects(action)) {
    for (const Pattern& pattern : effect.deletes) {
      deletes.push_back(&pattern);
      if (effect.moment == Moment::kEnd) deletes_at_end.push_back(&pattern);
    }
  }
  for (const Effect& effect : timed_effects(action)) {
    for (const Pattern& pattern : effect.adds) {
      deadline.tick(deletes_at_end.size());
      const bool lasts = effect.moment == Moment::kEnd || !has_alike(deletes_at_end, pattern);
      if (lasts) adds.push_back(&pattern);
    }
  }
  NetEffect net;
  for (const Pattern* add : adds) {
    deadline.tick(needs.size() + adds.size());
    if (!has_alike(needs, *add) && !has_alike(net.gained, *add)) net.gained.push_back(add);
  }
  for (const Pattern* need : needs) {
    deadline.tick(deletes.size() + adds.size());
    const bool is_lost = has_alike(deletes, *need) && !has_alike(adds, *need);
    (is_lost ? net.given_up : net.kept).push_back(need);
  }
  return net;
}

// The predicates that only the unconditional effects of actions change.
std::vector<bool> plain_predicates(const Task& task) {
  std::vector<bool> is_plain;
  for (const Symbol& symbol : task.symbols) {
    is_plain.push_back(symbol.source == Source::kFluent && symbol.role == Symbol::kDeclared);
  }
  const auto rule_out = [&](const Effect& effect) {
    for (const Pattern& pattern : effect.adds) is_plain[pattern.symbol] = false;
    for (const Pattern& pattern : effect.deletes) is_plain[pattern.symbol] = false;
  };
  for (const Action& action : task.actions) {
    for (const Effect& effect : timed_effects(action)) {
      if (!is_unconditional(effect)) rule_out(effect);
      for (const Effect& inner : effect.nested) each_effect(inner, rule_out);
    }
  }
  for (const Action& event : task.events) each_effect(event.effect, rule_out);
  for (const TimedLiteral& literal : task.timed_literals) rule_out(literal.effect);
  return is_plain;
}

std::uint64_t digest_of(const FactGroup::Member& member) {
  std::uint64_t digest = scramble(member.symbol, 0);
  for (const std::size_t position : member.positions) digest = scramble(digest, position + 1);
  return digest;
}

class GroupFinder {
 public:
  GroupFinder(const Task& task, Deadline& deadline)
      : task_(task),
        deadline_(deadline),
        is_plain_(plain_predicates(task)),
        gains_(task.symbols.size()) {
    for (const ActionId id : task.action_ids()) {
      effects_.push_back(net_effect_of(task.actions[id], deadline));
      for (const Pattern* add : effects_.back().gained) gains_[add->symbol].emplace_back(id, add);
    }
  }

  std::vector<FactGroup> run() {
    for (const SymbolId id : task_.symbol_ids()) {
      if (is_plain_[id] && !gains_[id].empty()) guess_groups_of(id);
    }
    std::vector<FactGroup> groups;
    for (std::size_t next = 0; next < candidates_.size(); ++next) {
      FactGroup group{std::move(candidates_[next]), {}, {}};
      if (accounts_for_every_add(group)) groups.push_back(std::move(group));
    }
    return groups;
  }

 private:
  using Members = std::vector<FactGroup::Member>;

  // One with each argument left over, and one with none.
  void guess_groups_of(SymbolId symbol) {
    const std::size_t arity = task_.symbols[symbol].types.size();
    for (std::size_t left_over = 0; left_over <= arity; ++left_over) {
      std::vector<std::size_t> positions(arity);
      std::iota(positions.begin(), positions.end(), 0);
      if (left_over < arity) positions.erase(positions.begin() + left_over);
      propose({}, {symbol, std::move(positions)});
    }
  }

  // The group of these members and one more, unless it has been proposed before.
  void propose(const Members& others, FactGroup::Member member) {
    if (candidates_.size() == kMostCandidates || others.size() == kMostMembers) return;
    std::uint64_t digest = digest_of(member);
    for (const FactGroup::Member& other : others) digest += digest_of(other);
    deadline_.tick(16);
    if (!proposed_.insert(digest).second) return;
    Members& members = candidates_.emplace_back();
    members.reserve(others.size() + 1);
    members.insert(members.end(), others.begin(), others.end());
    members.push_back(std::move(member));
  }

  // Lists the group's trades and leaks. If an add is neither, larger groups are proposed.
  bool accounts_for_every_add(FactGroup& group) {
    for (const FactGroup::Member& member : group.members) {
      for (const auto& [action, added] : gains_[member.symbol]) {
        const NetEffect& effect = effects_[action];
        if (partner_among(effect.gained, group, *added)) return false;
        if (const Pattern* lost = partner_among(effect.given_up, group, *added)) {
          group.trades.push_back({action, lost, added});
        } else if (const Pattern* kept = partner_among(effect.kept, group, *added)) {
          group.leaks.push_back({action, kept, added});
        } else {
          for (const Pattern* other : effect.given_up) propose_with(group, *added, *other);
          return false;
        }
      }
    }
    return true;
  }

  // Another fact of the same instance, or null.
  const Pattern* partner_among(const Patterns& patterns, const FactGroup& group,
                               const Pattern& added) {
    deadline_.tick(1 + patterns.size());
    for (const Pattern* other : patterns) {
      if (other != &added && group.has_in_one_instance(added, *other)) return other;
    }
    return nullptr;
  }

  // The group with a further member, by which `lost` would make up for `added`.
  void propose_with(const FactGroup& group, const Pattern& added, const Pattern& lost) {
    if (!is_plain_[lost.symbol] || group.member_for(lost.symbol)) return;
    if (lost.terms.size() > group.parameter_count() + 1) return;
    FactGroup::Member member{lost.symbol, {}};
    for (const std::size_t position : group.member_for(added.symbol)->positions) {
      const auto found = std::find(lost.terms.begin(), lost.terms.end(), added.terms[position]);
      if (found == lost.terms.end()) return;
      member.positions.push_back(found - lost.terms.begin());
    }
    propose(group.members, std::move(member));
  }

  const Task& task_;
  Deadline& deadline_;
  const std::vector<bool> is_plain_;                                     // by symbol
  std::vector<std::vector<std::pair<ActionId, const Pattern*>>> gains_;  // by symbol
  std::vector<NetEffect> effects_;                                       // by action
  std::vector<Members> candidates_;
  std::unordered_set<std::uint64_t> proposed_;  // their digests
};

}  // namespace

const FactGroup::Member* FactGroup::member_for(SymbolId symbol) const {
  for (const Member& member : members) {
    if (member.symbol == symbol) return &member;
  }
  return nullptr;
}

bool FactGroup::has_in_one_instance(const Pattern& one, const Pattern& other) const {
  const Member* first = member_for(one.symbol);
  const Member* second = member_for(other.symbol);
  if (!first || !second) return false;
  return std::equal(first->positions.begin(), first->positions.end(), second->positions.begin(),
                    [&](std::size_t a, std::size_t b) { return one.terms[a] == other.terms[b]; });
}

std::vector<FactGroup> find_fact_groups(const Task& task, Deadline& deadline) {
  return GroupFinder(task, deadline).run();
}

}  // namespace sofai
