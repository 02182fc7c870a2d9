#include "pddl/formula_reader.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "pddl/patterns.h"
#include "pddl/unsupported.h"

namespace sofai {
namespace {

// The place of `word` among `words`, or -1.
template <std::size_t N>
int index_in(const char* const (&words)[N], std::string_view word) {
  const auto found = std::find(words, words + N, word);
  return word.empty() || found == words + N ? -1 : static_cast<int>(found - words);
}

void reject_moment(Node node) {
  if (const std::optional<Moment> moment = moment_of(node)) {
    node.fail(quoted(words_for(*moment)) + " belongs in a :durative-action, and cannot be nested");
  }
}

}  // namespace

std::optional<Moment> moment_of(Node node) {
  const std::string_view head = node.head();
  if ((head != "at" && head != "over") || node.size() != 3 || !node[2].is_list())
    return std::nullopt;
  const std::string_view word = node[1].word();
  if (head == "at" && word == "start") return Moment::kStart;
  if (head == "at" && word == "end") return Moment::kEnd;
  if (head == "over" && word == "all") return Moment::kOverAll;
  return std::nullopt;
}

std::optional<Modality::Kind> modality_of(Node node) {
  if (moment_of(node) == Moment::kEnd) return Modality::kAtEnd;
  const int kind = index_in(Modality::kWords, node.head());
  if (kind < 0 || !node[node.size() - 1].is_list()) return std::nullopt;
  return static_cast<Modality::Kind>(kind);
}

bool mentions_time_passing(Node node) {
  if (!node.is_list()) return node.word() == "#t";
  for (const Node item : node) {
    if (mentions_time_passing(item)) return true;
  }
  return false;
}

void absorb(std::vector<Condition>& parts, Condition::Kind kind, Condition part) {
  if (part.kind == kind) {
    std::move(part.parts.begin(), part.parts.end(), std::back_inserter(parts));
  } else {
    parts.push_back(std::move(part));
  }
}

void sort_by_level(std::vector<Condition>& parts, const std::vector<Variable>& variables) {
  if (variables.empty()) return;
  const std::uint32_t first = variables.front().slot, last = variables.back().slot;
  for (Condition& part : parts) {
    each_slot(part, [&](std::uint32_t slot) {
      if (slot >= first && slot <= last) part.level = std::max<int>(part.level, slot - first + 1);
    });
  }
  std::stable_sort(parts.begin(), parts.end(),
                   [](const Condition& a, const Condition& b) { return a.level < b.level; });
}

void SlotShift::move(std::uint32_t& slot) const {
  if (slot >= first) slot += by;
  if (slot >= kMaxVariables) place.fail("over the limit of " + counted(kMaxVariables, "variable"));
}

void SlotShift::move(Term& term) const {
  if (term.is_variable) move(term.index);
}

void SlotShift::move(std::vector<Condition>& conditions) const {
  each_condition(conditions, [&](Condition& condition) {
    for (Variable& variable : condition.variables) move(variable.slot);
  });
  for (Condition& condition : conditions) {
    each_pattern_of_condition(condition, [&](Pattern& pattern) {
      for (Term& term : pattern.terms) move(term);
    });
  }
}

bool FormulaReader::attempt_and_restore(const std::function<void()>& read) {
  const auto state = [&] {
    return std::tie(scope_, lookups_, on_preference_, outer_variables_, is_in_duration_,
                    is_continuous_, allows_duration);
  };
  const auto before = std::apply([](auto... parts) { return std::tuple(parts...); }, state());
  const std::size_t depth = guards_.depth();
  if (declarations_.log.attempt(read)) return true;
  state() = before;
  guards_.leave_to(depth);
  return false;
}

std::vector<Variable> FormulaReader::enter(Node::Range list, Node place) {
  std::vector<Variable> variables = declarations_.read_variables(list, scope_.size());
  for (auto variable = variables.begin(); variable != variables.end(); ++variable) {
    const auto same = [&](const Variable& other) { return other.name == variable->name; };
    if (std::any_of(variables.begin(), variable, same)) {
      place.fail("the variable " + quoted(variable->name) + " is listed twice");
    }
    scope_.push_back(*variable);
  }
  return variables;
}

std::vector<Variable> FormulaReader::enter_head(Node head) {
  std::vector<Variable> variables = declarations_.read_variables(head.after(1), scope_.size());
  scope_.insert(scope_.end(), variables.begin(), variables.end());
  return variables;
}

std::vector<Variable> FormulaReader::enter_quantifier(Node node) {
  node.expect_operands(2);
  node[1].expect_list("variables");
  return enter(node[1].after(0), node[1]);
}

void FormulaReader::leave(const std::vector<Variable>& variables) {
  scope_.resize(scope_.size() - variables.size());
}

Term FormulaReader::term(Node node) {
  if (is_object_term(node)) return object_term(node);
  if (node.word().substr(0, 1) != "?") return {false, declarations_.object(node)};
  for (auto variable = scope_.rbegin(); variable != scope_.rend(); ++variable) {
    if (variable->name == node.word()) return {true, variable->slot};
  }
  if (has_lost_parameters) throw AlreadyLogged();
  Names known;
  for (const Variable& variable : scope_) known.add(variable.name);
  std::string hint = known.hint(node.word());
  const std::string with_type = std::string(node.word()) + "-";
  for (const Variable& variable : scope_) {
    if (variable.name.compare(0, with_type.size(), with_type) != 0) continue;
    hint = "; if " + quoted(variable.name) + " gives its type, put spaces around the '-'";
  }
  node.fail("undeclared variable " + node.shown() + hint);
}

bool FormulaReader::is_term(Node node) const {
  if (node.is_list() || is_duration(node)) return false;
  if (task_.object_names.find(node.word()) != kNone) return true;
  double number;
  return !parse_number(node.word(), number) &&
         declarations_.find_symbol(node.word(), true) == kNone;
}

// A domain may name a predicate like a keyword: (assign ?worker ?job).
bool FormulaReader::is_atom(Node node) const {
  if (node.head() == "=" || declarations_.find_symbol(node.head(), false) == kNone) return false;
  for (const Node item : node) {
    if (item.is_list() && (!is_object_term(item) || node.head() == "assign")) return false;
  }
  return true;
}

void FormulaReader::allow_total_cost(Node node) {
  if ((node.is_list() ? node.head() : node.word()) == "total-cost" && node.size() <= 1) {
    declarations_.add_symbol(node, "total-cost", {}, true);
  }
}

bool FormulaReader::counts_violations(Node node) const {
  return node.head() == "is-violated" && node.size() == 2 &&
         declarations_.find_symbol("is-violated", true) == kNone;
}

Pattern FormulaReader::violations(Node place, std::string_view name) {
  Pattern counter;
  counter.symbol =
      declarations_.add_symbol(place, std::string(kViolationsPrefix) + std::string(name), {}, true);
  task_.symbols[counter.symbol].source = Source::kFluentValue;
  task_.symbols[counter.symbol].role = Symbol::kViolations;
  return counter;
}

Effect FormulaReader::counting_violations(Node preference, std::string_view name, Node body,
                                          std::vector<Variable> variables) {
  Condition is_met;
  is_met.parts = conjuncts(body);
  if (is_met.parts.size() == 1) is_met = Condition(is_met.parts[0]);
  Effect effect;
  effect.variables = std::move(variables);
  absorb(effect.conditions, Condition::kAnd, negation(std::move(is_met)));
  sort_by_level(effect.conditions, effect.variables);
  effect.updates.push_back(
      {Update::kIncrease, violations(preference, name), {Expression::kNumber, 1, {}, {}}});
  return effect;
}

// Reads (is-violated NAME). Some published metrics name preferences that their problem lacks.
Pattern FormulaReader::counter(Node node) {
  node.expect_operands(1);
  const std::string_view name = Declarations::checked_name(node[1], "a preference");
  if (declarations_.find_symbol(std::string(kViolationsPrefix) + std::string(name), true) ==
      kNone) {
    Names known;
    for (const Symbol& symbol : task_.symbols) {
      if (symbol.role == Symbol::kViolations) known.add(preference_name(symbol));
    }
    const std::string message = "there is no preference " + quoted(name);
    if (declarations_.is_reading_fragment()) node[1].fail(message + known.hint(name));
    task_.warnings.push_back(node[1].where() + ": " + message + ", so it is never violated" +
                             known.hint(name));
  }
  return violations(node, name);
}

Pattern FormulaReader::pattern(Node node, bool function) {
  deadline_.tick(32);
  if (function) {
    allow_total_cost(node);
  } else {
    node.expect_list("an atom");
  }
  const Node name = node.is_list() ? node[0] : node;
  if (declarations_.find_symbol(name.word(), function) == kNone || !is_atom(node)) {
    refuse_if_unsupported(node);
    if (!function) reject_moment(node);
    if (!function && modality_of(node)) {
      node.fail(quoted(node.head()) + " belongs in (:constraints ...), and cannot be nested");
    }
  }
  Pattern pattern;
  pattern.symbol = declarations_.symbol(name, function);
  read_arguments(node, task_.symbols[pattern.symbol].types.size(), pattern);
  return pattern;
}

void FormulaReader::read_arguments(Node node, std::size_t arity, Pattern& pattern) {
  if (node.is_list()) {
    node.expect_operands(arity);
  } else if (arity > 0) {
    node.fail(node.shown() + " takes " + counted(arity, "argument") + ", not 0");
  }
  pattern.terms.reserve(arity);
  declarations_.log.attempt_all(node.after(1),
                                [&](Node item) { pattern.terms.push_back(term(item)); });
}

Expression FormulaReader::expression(Node node, bool in_metric) {
  Expression result;
  if (parse_number(node.word(), result.number)) return result;
  if (node.word() == "#t") {
    node.fail(
        "#t belongs in a process, or in a durative action's effect outside 'at start' and "
        "'at end', as in (decrease (fuel) (* #t 2))");
  }
  if (is_duration(node)) {
    result.kind = Expression::kDuration;
    return result;
  }
  if (node.word().substr(0, 1) == "?") node.fail("expected a number, found " + node.shown());
  const std::string_view name = node.is_list() ? node.head() : node.word();
  const int kind = index_in(Expression::kWords, name);
  if (kind == Expression::kTotalTime && in_metric &&
      declarations_.find_symbol(name, true) == kNone) {
    result.kind = Expression::kTotalTime;
  } else if (kind > Expression::kTotalTime && node.is_list()) {
    result.kind = static_cast<Expression::Kind>(kind);
    if (result.kind == Expression::kSubtract && node.size() == 2) {
      result.operands.emplace_back();  // (- x) is (- 0 x)
    } else if (node.size() < 3 || name == "-" || name == "/") {
      node.expect_operands(2);
    }
    declarations_.log.attempt_all(
        node.after(1), [&](Node item) { result.operands.push_back(expression(item, in_metric)); });
  } else if (node.head() == "is-violated" && declarations_.find_symbol(name, true) == kNone) {
    if (!in_metric) node.fail("'is-violated' belongs in the :metric");
    result.kind = Expression::kFunction;
    result.function = counter(node);
  } else {
    result.kind = Expression::kFunction;
    result.function = pattern(node, true);
    if (!lookups_.empty() && (in_metric || is_in_duration_)) {
      result.function = table_for(result.function, node);
    }
  }
  return result;
}

// What an amount that is a multiple of #t comes to in one unit of time.
Expression FormulaReader::rate(Node node) {
  if (node.word() == "#t") return {Expression::kNumber, 1, {}, {}};
  const std::string_view head = node.head();
  std::size_t moving = 0;  // of the operands
  for (const Node item : node.after(1)) moving += mentions_time_passing(item);
  const bool is_sum = (head == "+" || head == "-") && moving > 0 && moving + 1 == node.size();
  const bool is_multiple = moving == 1 && node.size() > 2 &&
                           (head == "*" || (head == "/" && mentions_time_passing(node[1])));
  if (!is_sum && !is_multiple) {
    node.fail("a continuous effect changes a function by (* #t RATE), found " + node.shown());
  }
  Expression result{static_cast<Expression::Kind>(index_in(Expression::kWords, head)), 0, {}, {}};
  if (head == "-" && node.size() == 2) result.operands.emplace_back();
  for (const Node item : node.after(1)) {
    if (head == "*" && item.word() == "#t") continue;
    result.operands.push_back(mentions_time_passing(item) ? rate(item) : expression(item));
  }
  return result.operands.size() == 1 ? Expression(result.operands[0]) : result;
}

std::vector<Condition> FormulaReader::conjuncts(Node node, OnPreference on_preference) {
  std::swap(on_preference, on_preference_);
  const std::size_t outer = std::exchange(outer_variables_, scope_.size());
  Condition whole = condition(node, false);
  outer_variables_ = outer;
  std::swap(on_preference, on_preference_);
  if (whole.kind == Condition::kAnd) return std::move(whole.parts);
  std::vector<Condition> parts;
  parts.push_back(std::move(whole));
  return parts;
}

Condition FormulaReader::condition(Node node, bool negated) {
  node.expect_list("a condition");
  const std::string_view head = node.head();
  if (!is_atom(node)) {
    if (head == "not") {
      node.expect_operands(1);
      return condition(node[1], !negated);
    }
    if (head == "and" || head == "or" || head == "imply" || node.size() == 0) {
      return junction(node, negated);
    }
    if (head == "exists" || head == "forall") return quantifier(node, negated);
    if (head == "preference") return preference(node, negated);
    if (head == "when") node.fail("'when' belongs in effects; a condition uses 'imply'");
  }
  Condition result = literal(node, negated);
  if (!lookups_.empty()) result = with_lookups(std::move(result));
  return result;
}

Condition FormulaReader::literal(Node node, bool negated) {
  if (index_in(Condition::kRelations, node.head()) >= 0 && !is_atom(node)) {
    node.expect_operands(2);
    const bool is_of_objects =
        node.head() == "=" && (is_object_term(node[1]) || is_object_term(node[2]));
    return is_of_objects ? object_equality(node, negated) : comparison(node, negated);
  }
  Condition result;
  result.kind = Condition::kAtom;
  result.negated = negated;
  result.atom = pattern(node, false);
  return result;
}

// In its place there stays a condition that always holds.
Condition FormulaReader::preference(Node node, bool negated) {
  if (!on_preference_ || negated) {
    node.fail(
        "a preference belongs in a goal, a precondition or (:constraints ...), and inside "
        "nothing but 'and' and 'forall'");
  }
  ++preferences_met_;
  OnPreference(on_preference_).operator()(node, {scope_.begin() + outer_variables_, scope_.end()});
  return {};
}

Condition FormulaReader::junction(Node node, bool negated) {
  const bool implies = node.head() == "imply";
  if (implies) node.expect_operands(2);
  Condition result;
  const bool written_as_or = implies || node.head() == "or";
  result.kind = written_as_or != negated ? Condition::kOr : Condition::kAnd;  // De Morgan's laws
  result.parts.reserve(node.size());
  bool flip = implies;  // (imply a b) is (or (not a) b)
  OnPreference held_back;
  if (result.kind == Condition::kOr) std::swap(held_back, on_preference_);
  for (const Node item : node.after(1)) {
    attempt([&] { absorb(result.parts, result.kind, condition(item, negated != flip)); });
    flip = false;
  }
  if (held_back) std::swap(held_back, on_preference_);
  if (result.parts.size() == 1) return std::move(result.parts[0]);
  return result;
}

Condition FormulaReader::quantifier(Node node, bool negated) {
  const bool exists = (node.head() == "exists") != negated;
  Condition result;
  result.kind = exists ? Condition::kExists : Condition::kForall;
  result.variables = enter_quantifier(node);
  OnPreference held_back;
  if (exists) std::swap(held_back, on_preference_);
  const std::size_t preferences = preferences_met_;
  Condition body = condition(node[2], negated);
  if (held_back) std::swap(held_back, on_preference_);
  leave(result.variables);
  const bool has_only_preferences =
      preferences_met_ > preferences && body.kind == Condition::kAnd && body.parts.empty();
  if (has_only_preferences) return body;
  absorb(result.parts, exists ? Condition::kAnd : Condition::kOr, std::move(body));
  sort_by_level(result.parts, result.variables);
  return result;
}

Condition FormulaReader::comparison(Node node, bool negated) {
  Condition result;
  result.negated = negated;
  if (node.head() == "=" && is_term(node[1]) && is_term(node[2])) {
    result.kind = Condition::kSame;
    result.atom.terms = {term(node[1]), term(node[2])};
  } else {
    result.kind = Condition::kCompare;
    result.relation =
        static_cast<Condition::Relation>(index_in(Condition::kRelations, node.head()));
    declarations_.log.attempt_all(node.after(1),
                                  [&](Node side) { result.sides.push_back(expression(side)); });
  }
  return result;
}

Pattern FormulaReader::target(Node node, bool function) {
  Pattern result = pattern(node, function);
  Symbol& symbol = task_.symbols[result.symbol];
  if (symbol.source == Source::kDerived) {
    node.fail("an effect cannot change the derived predicate " + quoted(symbol.name));
  }
  symbol.source = function ? Source::kFluentValue : Source::kFluent;
  return result;
}

Pattern FormulaReader::ground_target(Node node, bool function) {
  Pattern result = target(node, function);
  refuse_lookups(node);
  return result;
}

Condition FormulaReader::duration_constraint(Node node, Moment moment) {
  Effect then;
  then.moment = moment;
  guards_.enter(then);
  is_in_duration_ = true;
  Condition result = comparison(node, false);
  is_in_duration_ = false;
  guards_.leave();
  result.moment = moment;
  return result;
}

void FormulaReader::read_effect(Node node, Effect& effect) {
  guards_.enter(effect);
  read_part(node, effect);
  guards_.leave();
}

void FormulaReader::read_part(Node node, Effect& effect) {
  node.expect_list("an effect");
  const std::string_view head = is_atom(node) ? "atom" : node.head();
  if (head == "and" || node.size() == 0) {
    for (const Node item : node.after(1)) attempt([&] { read_part(item, effect); });
  } else if (head == "when" || head == "forall") {
    read_nested_effect(node, effect.nested.emplace_back());
  } else if (is_continuous_ && head != "increase" && head != "decrease") {
    node.fail("a continuous effect is an increase or a decrease, found " + node.shown());
  } else if (head == "assign" && node.size() == 3 && is_object_term(node[1])) {
    read_object_assignment(node, effect);
  } else {
    read_change(node, head, effect);
  }
}

// An add, a delete or the update of a number.
void FormulaReader::read_change(Node node, std::string_view head, Effect& effect) {
  const auto append = [&](auto list, auto change) {
    Effect& inner = enter_lookups(effect, node);
    (inner.*list).push_back(std::move(change));
    leave_lookups(inner, effect);
  };
  if (head == "not") {
    node.expect_operands(1);
    append(&Effect::deletes, target(node[1], false));
  } else if (const int kind = index_in(Update::kWords, head); kind >= 0) {
    node.expect_operands(2);
    append(&Effect::updates, Update{static_cast<Update::Kind>(kind), target(node[1], true),
                                    is_continuous_ ? rate(node[2]) : expression(node[2])});
  } else if (head == "=" && node.size() == 3 && is_object_term(node[1])) {
    node.fail("an effect sets an object fluent with 'assign', not with '='");
  } else if (index_in(Condition::kWords, head) >= 0 || head == "imply") {
    node.fail(quoted(head) + " belongs in conditions, not in effects");
  } else {
    append(&Effect::adds, target(node, false));
  }
}

void FormulaReader::read_continuous_effect(Node node, Effect& effect) {
  is_continuous_ = true;
  read_effect(node, effect);
  is_continuous_ = false;
}

void FormulaReader::read_nested_effect(Node node, Effect& effect) {
  if (node.head() == "forall") {
    effect.variables = enter_quantifier(node);
    node = node[2];
  }
  if (node.head() == "when" && !is_atom(node)) {
    node.expect_operands(2);
    attempt([&] { effect.conditions = conjuncts(node[1]); });
    sort_by_level(effect.conditions, effect.variables);
    node = node[2];
  }
  read_effect(node, effect);
  leave(effect.variables);
}

}  // namespace sofai
