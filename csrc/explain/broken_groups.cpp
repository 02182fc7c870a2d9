#include "explain/fact_groups.h"
#include "explain/survey.h"
#include "explain/wording.h"
#include "pddl/patterns.h"
#include "pddl/printer.h"
#include "pddl/type_slips.h"
#include "support/sort.h"

namespace sofai {
namespace {

// Which of some facts share an instance of a group.
class Occupancy {
 public:
  Occupancy(const Task& task, const FactGroup& group, Span<Atom> sorted, Deadline& deadline) {
    std::vector<std::pair<std::uint64_t, Atom>> by_instance;
    for (const FactGroup::Member& member : group.members) {
      const Symbol& symbol = task.symbols[member.symbol];
      for (const Atom fact : atoms_of(symbol, sorted)) {
        deadline.tick(4);
        std::uint64_t instance = 0;
        for (const std::size_t at : member.positions) {
          instance = mix(instance, symbol.argument(fact, at) + 1);
        }
        by_instance.emplace_back(instance, fact);
      }
    }
    sort_within(by_instance, deadline);
    for (std::size_t first = 0, end = 0; first < by_instance.size(); first = end) {
      while (end < by_instance.size() && by_instance[end].first == by_instance[first].first) ++end;
      std::vector<Atom>& facts = end == first + 1 ? alone : crowds.emplace_back();
      for (std::size_t at = first; at < end; ++at) facts.push_back(by_instance[at].second);
    }
  }

  std::vector<Atom> alone;                // the only ones of their instances
  std::vector<std::vector<Atom>> crowds;  // the facts of each instance that has several
};

std::vector<Atom> goal_facts(const Task& task, Deadline& deadline) {
  std::vector<Atom> facts;
  for (const Condition& goal : task.goals) {
    if (is_positive_atom(goal)) facts.push_back(goal.atom.base);
  }
  sort_unique(facts, deadline);
  return facts;
}

class BreachFinder {
 public:
  BreachFinder(const Task& task, Deadline& deadline, Survey& survey)
      : task_(task),
        deadline_(deadline),
        survey_(survey),
        groups_(find_fact_groups(task, deadline)),
        is_deleted_(task.symbols.size()) {
    each_use(task, [&](const Use& use) {
      if (use.role == Use::kDeleted) is_deleted_[use.pattern.symbol] = true;
    });
    for (const FactGroup& group : groups_) {
      at_start_.emplace_back(task, group, task.initial.facts, deadline);
    }
  }

  void run() {
    const std::vector<Atom> goals = goal_facts(task_, deadline_);
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      const FactGroup& group = groups_[index];
      const Occupancy& at_start = at_start_[index];
      const bool goals_share = !Occupancy(task_, group, goals, deadline_).crowds.empty();
      if (group.leaks.empty()) {
        report_crowds(group, at_start);
        survey_.goals_are_in_doubt |= goals_share && at_start.crowds.empty();
      } else if (!goals_share && is_mostly_kept(at_start) && !is_needed_twice(group)) {
        for (const FactGroup::Move& leak : group.leaks) report_leak(group, leak);
      }
    }
  }

 private:
  // A domain that is checked alone has no state to go by.
  bool is_mostly_kept(const Occupancy& at_start) const {
    return task_.goals.empty() || at_start.alone.size() > 4 * at_start.crowds.size();
  }

  // A trade between the two predicates of a leak shows that they are meant to exclude each other.
  static const FactGroup::Move* trade_like(const FactGroup& group, const FactGroup::Move& leak) {
    const SymbolId needed = leak.needed->symbol, added = leak.added->symbol;
    for (const FactGroup::Move& trade : group.trades) {
      const SymbolId lost = trade.needed->symbol, gained = trade.added->symbol;
      if ((lost == needed && gained == added) || (lost == added && gained == needed)) return &trade;
    }
    return nullptr;
  }

  // Whether an action that needs one fact of a predicate and adds another looks like a move. It
  // may also pass a mark on to a further object, or copy a property to one of another kind.
  bool looks_like_a_move(const FactGroup& group, const FactGroup::Move& leak) const {
    const Action& action = task_.actions[leak.action];
    const SymbolId symbol = leak.added->symbol;
    if (is_deleted_[symbol] && group.trades.empty()) return false;  // as on a stack
    for (const Condition& condition : action.precondition) {
      const bool is_of_it = condition.kind == Condition::kAtom && condition.atom.symbol == symbol;
      if (is_of_it && condition.negated) return false;
    }
    for (const FactGroup& finer : groups_) {
      const bool is_finer = finer.parameter_count() > group.parameter_count();
      if (is_finer && finer.leaks.empty() && finer.member_for(symbol)) return false;
    }
    for (std::size_t at = 0; at < leak.added->terms.size(); ++at) {
      const Term from = leak.needed->terms[at], to = leak.added->terms[at];
      if (!from.is_variable || !to.is_variable) continue;
      if (!are_related(action.parameters[from.index].type, action.parameters[to.index].type)) {
        return false;
      }
    }
    return true;
  }

  bool are_related(TypeId one, TypeId other) const {
    return one == other || one == kObjectType || other == kObjectType ||
           supertypes_of(task_, one, deadline_)[other] ||
           supertypes_of(task_, other, deadline_)[one];
  }

  // An action that needs two facts of one instance shows that they are meant to hold together.
  bool is_needed_twice(const FactGroup& group) const {
    for (const Action& action : task_.actions) {
      std::vector<const Pattern*> earlier;
      for (const Condition& condition : action.precondition) {
        deadline_.tick(1 + earlier.size());
        if (!is_positive_atom(condition) || !group.member_for(condition.atom.symbol)) continue;
        for (const Pattern* other : earlier) {
          const bool is_other = !are_written_alike(*other, condition.atom);
          if (is_other && group.has_in_one_instance(*other, condition.atom)) return true;
        }
        earlier.push_back(&condition.atom);
      }
    }
    return false;
  }

  // Whether each instance has a fact that is the only one of its predicate, as an empty hand is.
  bool has_a_single_fact(const FactGroup& group) const {
    return std::any_of(group.members.begin(), group.members.end(), [&](const auto& member) {
      return task_.symbols[member.symbol].types.size() == member.positions.size();
    });
  }

  // Whether it reads like the state of one thing, such as a place or a hand, and not like a stock.
  bool describes_one_thing(const FactGroup& group) const {
    const auto is_a_move = [](const FactGroup::Move& trade) {
      return trade.needed->symbol == trade.added->symbol;
    };
    return has_a_single_fact(group) ||
           std::any_of(group.trades.begin(), group.trades.end(), is_a_move);
  }

  void report_leak(const FactGroup& group, const FactGroup::Move& leak) {
    const FactGroup::Move* trade = trade_like(group, leak);
    const bool has_one_predicate = leak.needed->symbol == leak.added->symbol;
    if (has_one_predicate ? !looks_like_a_move(group, leak) : !trade) return;
    if (!has_one_predicate && group.parameter_count() == 0 && !has_a_single_fact(group)) return;
    const Owner owner{Owner::kAction, leak.action};
    const Scope scope = scope_of(task_.actions[leak.action]);
    const std::string needed = written(task_, *leak.needed, scope);
    const std::string added = written(task_, *leak.added, scope);
    if (!is_new(name_of(task_, owner) + needed, leaks_reported_)) return;
    std::string message = name_of(task_, owner) + " needs " + needed + " and adds " + added;
    if (!is_deleted_[leak.needed->symbol]) {
      message += ", and nothing ever deletes " + quoted(task_.symbols[leak.needed->symbol].name);
    } else if (trade) {
      message += ", but unlike " + quoted(task_.action_names[trade->action]) + " it keeps both";
    } else {
      message += ", so both hold afterwards";
    }
    message += "; is (not " + needed + ") missing from its effect?";
    survey_.domain_notes.push_back({place_of(task_, owner, added), message});
    survey_.goals_are_in_doubt = true;
  }

  // Many groups only keep a count, such as that of the free cells. So two facts are a slip only
  // where one is the rule, and where no finer group gives each of them an instance of its own.
  void report_crowds(const FactGroup& group, const Occupancy& at_start) {
    const std::size_t most =
        std::max<std::size_t>(describes_one_thing(group), at_start.alone.size());
    if (at_start.crowds.empty() || at_start.crowds.size() > most || is_needed_twice(group)) return;
    const auto is_large = [](const std::vector<Atom>& crowd) { return crowd.size() > 2; };
    if (std::any_of(at_start.crowds.begin(), at_start.crowds.end(), is_large)) return;
    for (const std::vector<Atom>& crowd : at_start.crowds) {
      if (is_alone_in_a_finer_group(crowd[0], group) && is_alone_in_a_finer_group(crowd[1], group))
        continue;
      const Printer printer(task_);
      const std::string second = printer.atom(crowd[1]);
      const std::string both = printer.atom(crowd[0]) + " and " + second;
      if (!is_new(both, crowds_reported_)) continue;
      survey_.notes.push_back(
          {{":init", "", second},
           ":init has both " + both +
               ", though the actions only ever trade one such fact for another, as " +
               quoted(task_.action_names[group.trades[0].action]) + " does"});
      survey_.goals_are_in_doubt = true;
    }
  }

  bool is_alone_in_a_finer_group(Atom fact, const FactGroup& coarse) const {
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      if (groups_[index].parameter_count() <= coarse.parameter_count()) continue;
      const std::vector<Atom>& alone = at_start_[index].alone;
      deadline_.tick(alone.size());
      if (std::find(alone.begin(), alone.end(), fact) != alone.end()) return true;
    }
    return false;
  }

  static bool is_new(const std::string& finding, std::set<std::string>& reported) {
    return reported.size() < kMostFindingsOfAKind && reported.insert(finding).second;
  }

  const Task& task_;
  Deadline& deadline_;
  Survey& survey_;
  const std::vector<FactGroup> groups_;
  std::vector<Occupancy> at_start_;  // by group
  std::vector<bool> is_deleted_;     // by symbol
  std::set<std::string> leaks_reported_, crowds_reported_;
};

}  // namespace

void find_broken_groups(const Task& task, Deadline& deadline, Survey& survey) {
  BreachFinder(task, deadline, survey).run();
}

}  // namespace sofai
