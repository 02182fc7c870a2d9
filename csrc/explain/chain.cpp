#include "explain/chain.h"

#include <deque>
#include <map>

#include "explain/wording.h"
#include "pddl/printer.h"
#include "pddl/uses.h"
#include "relaxation/optimistic.h"
#include "sim/world.h"

namespace sofai {
namespace {

// The search back from a goal looks at this many needs, which takes some milliseconds.
constexpr std::size_t kMostNeeds = 200;

std::string range_text(Interval range) {
  if (range.is_empty()) return "has no value";
  if (range.low == range.high) return "is always " + number_text(range.low);
  if (std::isinf(range.low) && std::isinf(range.high)) return "";
  if (std::isinf(range.low)) return "is at most " + number_text(range.high);
  if (std::isinf(range.high)) return "is at least " + number_text(range.low);
  return "is from " + number_text(range.low) + " to " + number_text(range.high);
}

bool may_move(const Update& update, bool upwards) {
  if (!is_additive(update.kind)) return true;
  return (update.kind == Update::kIncrease) == upwards;
}

// The number of slots that have objects in an attempt.
std::size_t slots_of(const Way& way) {
  return way.variables.empty() ? 0 : way.variables.back()->slot + 1;
}

class ChainFinder {
 public:
  explicit ChainFinder(Reachability& reachability)
      : reachability_(reachability), task_(reachability.task), ways_(reachability) {}

  // A breadth-first search, for a need at which the trail ends.
  std::vector<std::string> run(const Condition& goal) {
    add_need(goal, {}, 0);
    std::size_t first_end = kNone;
    for (std::size_t id = 0; id < std::min(needs_.size(), kMostNeeds); ++id) {
      expand(id);
      if (!needs_[id].links.empty()) continue;
      if (is_wholly_lacking(needs_[id])) return chain_to(id);
      if (first_end == kNone) first_end = id;
    }
    return first_end == kNone ? circle() : chain_to(first_end);
  }

 private:
  struct Link {
    std::string sentence;
    std::size_t need;
  };

  // A condition that can never hold, or without one, a value that is never there.
  struct Need {
    std::string text;
    const Condition* condition;
    Binding binding;
    std::size_t bound;  // the slots that have objects
    std::size_t parent = kNone;
    std::string sentence = {};  // that leads here from the parent
    std::vector<Link> links = {};
  };

  std::size_t add_need(Need need) {
    const auto [known, is_new] = ids_.try_emplace(need.text, needs_.size());
    if (is_new) needs_.push_back(std::move(need));
    return known->second;
  }

  std::size_t add_need(const Condition& condition, const Binding& binding, std::size_t bound) {
    return add_need({shown(task_, condition, binding, bound), &condition, binding, bound});
  }

  // `opening` is the sentence up to the name of the need.
  void link(std::size_t from, const std::string& opening, std::size_t to) {
    reachability_.deadline.tick(256);
    const std::string sentence = opening + needs_[to].text + ".";
    needs_[from].links.push_back({sentence, to});
    if (to == 0 || to == from || needs_[to].parent != kNone) return;
    needs_[to].parent = from;
    needs_[to].sentence = sentence;
  }

  void expand(std::size_t id) {
    const Condition* condition = needs_[id].condition;
    if (!condition || condition->kind == Condition::kSame) return;
    if (condition->kind == Condition::kAtom) {
      const Atom atom = condition->atom.ground(needs_[id].binding);
      for (const Attempt& attempt : ways_.nearest(ways_to(needs_[id]), atom)) {
        link_attempt(id, opening_for(needs_[id], attempt), attempt);
      }
    } else if (condition->kind == Condition::kCompare) {
      expand_comparison(id);
    } else {
      expand_formula(id);
    }
  }

  std::vector<const Way*> ways_to(const Need& literal) const {
    const Pattern& atom = literal.condition->atom;
    Way::Kind kind = literal.condition->negated ? Way::kDeletes : Way::kAdds;
    if (atom.source == Source::kDerived) kind = Way::kDerives;
    return ways_.to(atom.symbol, atom.ground(literal.binding), kind);
  }

  std::string opening_for(const Need& need, const Attempt& attempt) const {
    if (attempt.way->action == kNone) return need.text + " would be derived from ";
    return need.text + " would come from " + step_of(task_, attempt) + ", which needs ";
  }

  // A hopeless condition explains the attempt alone.
  void link_attempt(std::size_t id, const std::string& opening, const Attempt& attempt) {
    const std::size_t bound = slots_of(*attempt.way);
    if (!attempt.hopeless.empty()) {
      return link(id, opening, add_need(*attempt.hopeless[0], attempt.binding, bound));
    }
    for (const Condition* condition : attempt.blocked) {
      link(id, opening, add_need(*condition, attempt.binding, bound));
    }
    if (attempt.blocked.empty() && attempt.undefined_update) {
      link(id, opening, add_need({first_lack(reachability_, attempt), nullptr, {}, 0}));
    }
  }

  // Where one side is a plain fluent, the chain goes on to a step that would move it the right way.
  void expand_comparison(std::size_t id) {
    const Need& need = needs_[id];
    const std::vector<Expression>& sides = need.condition->sides;
    for (const std::size_t side : {0, 1}) {
      if (sides[side].kind != Expression::kFunction) continue;
      const Interval own = reachability_.range(sides[side], need.binding);
      const Interval other = reachability_.range(sides[1 - side], need.binding);
      if (other.is_empty() || (own.low == other.high && own.high == other.low)) continue;
      const Atom fluent = sides[side].function.ground(need.binding);
      for (const Way* way : ways_.to(sides[side].function.symbol, fluent, Way::kUpdates)) {
        const bool helps = own.is_empty() ? way->update->kind == Update::kAssign
                                          : may_move(*way->update, own.high <= other.low);
        if (!helps) continue;
        const std::vector<Attempt> attempts = ways_.nearest({way}, fluent);
        if (attempts.empty()) continue;
        std::string step = step_of(task_, attempts[0]);
        step[0] = std::toupper(step[0]);  // it opens a sentence
        const std::string opening =
            why_comparison_fails(need) + " " + step + " would change that, but it needs ";
        link_attempt(id, opening, attempts[0]);
      }
    }
  }

  void expand_formula(std::size_t id) {
    const Condition& formula = *needs_[id].condition;
    const std::string opening = needs_[id].text + " fails for want of ";
    const std::size_t bound =
        formula.variables.empty() ? needs_[id].bound : formula.variables.back().slot + 1;
    Binding binding = needs_[id].binding;
    if (formula.kind == Condition::kExists) {
      const Way way = way_of_holding(formula);
      const std::vector<Attempt> attempts = ways_.nearest({&way}, std::nullopt, binding);
      if (attempts.empty() || !first_unmet(attempts[0])) return;
      return link(id, opening, add_need(*first_unmet(attempts[0]), attempts[0].binding, bound));
    }
    const auto fails = [&](const Condition& part) {
      return !reachability_.may_hold(part, binding);
    };
    if (formula.kind == Condition::kForall) {
      scan(task_, reachability_.deadline, formula.variables, formula.parts, binding, fails,
           [] { return true; });
    }
    // In (imply (static ...) (fluent ...)), the second part is the one that was meant to hold.
    for (const bool takes_hopeless : {false, true}) {
      for (const Condition& part : formula.parts) {
        if (!fails(part) || ways_.is_hopeless(part, binding) != takes_hopeless) continue;
        link(id, opening, add_need(part, binding, bound));
      }
      if (!needs_[id].links.empty()) return;
    }
  }

  // Whether no fact of its predicate is ever true, which is seldom meant.
  bool is_wholly_lacking(const Need& need) const {
    if (!need.condition) return true;
    return is_positive_atom(*need.condition) &&
           !reachability_.has_facts(need.condition->atom.symbol);
  }

  std::vector<std::string> chain_to(std::size_t end) const {
    std::vector<std::string> sentences;
    for (std::size_t id = end; id != 0; id = needs_[id].parent) {
      sentences.insert(sentences.begin(), needs_[id].sentence);
    }
    leave_out_middle(sentences);
    sentences.push_back(ending(needs_[end]));
    return sentences;
  }

  // Every need that was looked at leads to another, so following them comes back to one of them.
  std::vector<std::string> circle() {
    std::vector<std::string> sentences;
    std::vector<std::size_t> trail;
    const auto is_on_trail = [&](std::size_t id) {
      return std::find(trail.begin(), trail.end(), id) != trail.end();
    };
    std::size_t id = 0;
    while (!is_on_trail(id) && !needs_[id].links.empty()) {
      trail.push_back(id);
      const std::vector<Link>& links = needs_[id].links;
      const auto closes = [&](const Link& each) { return is_on_trail(each.need); };
      auto next = std::find_if(links.begin(), links.end(), closes);
      if (next == links.end()) next = links.begin();
      sentences.push_back(next->sentence);
      id = next->need;
    }
    leave_out_middle(sentences);
    if (!is_on_trail(id)) {
      sentences.push_back(needs_[id].text + " cannot be reached either.");
      return sentences;
    }
    sentences.push_back("That is a circle, and :init does not start it.");
    add_missing_link(trail, sentences);
    return sentences;
  }

  void add_missing_link(const std::vector<std::size_t>& trail,
                        std::vector<std::string>& sentences) {
    for (auto id = trail.rbegin(); id != trail.rend(); ++id) {
      const Need& need = needs_[*id];
      if (need.condition->kind != Condition::kAtom) continue;
      const Atom atom = need.condition->atom.ground(need.binding);
      const std::optional<Attempt> attempt = ways_.missing_link(ways_to(need), atom);
      if (!attempt) continue;
      const Need& lack =
          needs_[add_need(*attempt->hopeless[0], attempt->binding, slots_of(*attempt->way))];
      sentences.push_back("Or else " + opening_for(need, *attempt) + lack.text + ".");
      sentences.push_back(ending(lack));
      return;
    }
  }

  std::string ending(const Need& need) const {
    if (!need.condition) return "Neither :init nor any step gives " + need.text + ".";
    if (need.condition->kind == Condition::kCompare) return why_comparison_fails(need);
    if (need.condition->kind == Condition::kAtom) return why_literal_fails(need);
    for (const Variable& variable : need.condition->variables) {
      if (!task_.types[variable.type].objects.empty()) continue;
      return need.text + " can never hold: " + no_objects_for(variable);
    }
    return need.text + " can never hold.";
  }

  std::string no_objects_for(const Variable& variable) const {
    return "the problem has no object of type " + task_.type_names[variable.type] + ".";
  }

  std::string why_literal_fails(const Need& need) const {
    const Pattern& pattern = need.condition->atom;
    const Atom atom = pattern.ground(need.binding);
    const std::string fact = Printer(task_).atom(atom);
    for (const Way* way : ways_to(need)) {
      for (const Variable* variable : way->variables) {
        if (way->action == kNone || !task_.types[variable->type].objects.empty()) continue;
        return need.text + " would come from " + action_shown(task_, way->action) + ", but " +
               no_objects_for(*variable);
      }
    }
    if (pattern.source == Source::kDerived) return "No rule derives " + fact + ".";
    if (need.condition->negated) return fact + " is in :init, and no action makes it false.";
    return fact + " is not in :init, and no action makes it true." + hint_of_reverse(pattern, atom);
  }

  std::string hint_of_reverse(const Pattern& pattern, Atom atom) const {
    const Symbol& symbol = task_.symbols[pattern.symbol];
    if (symbol.types.size() != 2) return "";
    const bool is_static = symbol.source == Source::kStatic;
    for (const Atom fact : atoms_of(symbol, is_static ? task_.static_facts : task_.initial.facts)) {
      if (symbol.argument(fact, 0) != symbol.argument(atom, 1)) continue;
      if (symbol.argument(fact, 1) != symbol.argument(atom, 0)) continue;
      return " Only its reverse, " + Printer(task_).atom(fact) + ", is there.";
    }
    return "";
  }

  std::string why_comparison_fails(const Need& need) const {
    std::vector<std::string> ranges;
    for (const Expression& side : need.condition->sides) {
      each_expression(side, [&](const Expression& inner) {
        if (inner.kind != Expression::kFunction) return;
        const std::string range = range_text(reachability_.range(inner, need.binding));
        if (range.empty()) return;
        const Atom fluent = inner.function.ground(need.binding);
        const std::string text = Printer(task_).atom(fluent) + " " + range;
        if (std::find(ranges.begin(), ranges.end(), text) == ranges.end()) ranges.push_back(text);
      });
    }
    const std::string grounds = ranges.empty() ? "." : ": " + listed(ranges) + ".";
    if (const auto duration = tested_duration(*need.condition))
      return why_duration_fails(*duration, need.binding, grounds);
    return need.text + " can never hold" + grounds;
  }

  std::string why_duration_fails(const WrittenDuration& duration, const Binding& binding,
                                 const std::string& grounds) const {
    for (const Expression* bound : {&duration.bound, duration.lower}) {
      if (!bound) continue;
      if (const Pattern* fluent = reachability_.undefined_fluent(*bound, binding)) {
        const std::string name = Printer(task_).atom(fluent->ground(binding));
        return "That duration reads " + name + ", which has no value.";
      }
      if (reachability_.range(*bound, binding).is_empty())
        return "That duration divides by 0" + grounds;
    }
    const Interval range = reachability_.range(duration.bound, binding);
    const bool is_exact = duration.relation == Condition::kEqual && range.low == range.high;
    std::string text = (is_exact ? "" : "at most ") + number_text(range.high);
    if (duration.lower) {
      text += " and at least " + number_text(reachability_.range(*duration.lower, binding).low);
    }
    return "That duration would be " + text + grounds;
  }

  Reachability& reachability_;
  const Task& task_;
  Ways ways_;
  std::deque<Need> needs_;  // the goal comes first; references to them stay valid
  std::map<std::string, std::size_t> ids_;
};

}  // namespace

std::vector<std::string> chain_from_goal(Reachability& reachability, std::size_t goal) {
  return ChainFinder(reachability).run(reachability.task.goals[goal]);
}

std::string step_of(const Task& task, const Attempt& attempt) {
  return step_shown(task, attempt.way->action, attempt.binding.data());
}

const Condition* first_unmet(const Attempt& attempt) {
  if (!attempt.hopeless.empty()) return attempt.hopeless[0];
  return attempt.blocked.empty() ? nullptr : attempt.blocked[0];
}

std::string first_lack(Reachability& reachability, const Attempt& attempt) {
  const Task& task = reachability.task;
  if (const Condition* unmet = first_unmet(attempt)) {
    return shown(task, *unmet, attempt.binding, slots_of(*attempt.way));
  }
  const Update& update = *attempt.undefined_update;
  if (const Pattern* fluent = reachability.undefined_fluent(update, attempt.binding)) {
    return "a value for " + Printer(task).atom(fluent->ground(attempt.binding));
  }
  const std::string target = Printer(task).atom(update.function.ground(attempt.binding));
  return "a divisor other than 0 for " + target;
}

}  // namespace sofai
