#include "pddl/printer.h"

#include <charconv>

#include "pddl/clock.h"
#include "pddl/object_fluents.h"
#include "pddl/patterns.h"
#include "pddl/tables.h"

namespace sofai {
namespace {

void append_word(std::string& text, const std::string& word) {
  text += ' ';
  text += word;
}

// `items` holds formulas with a space before each. A `single` one needs no junction around it.
std::string wrap(const char* word, const std::string& items, bool single) {
  return single ? items.substr(1) : "(" + std::string(word) + items + ")";
}

std::string for_all(const std::string& variables, const std::string& body) {
  return variables.empty() ? body : "(forall (" + variables + ") " + body + ")";
}

std::string is_undefined_text(const std::string& term) {
  return "(= " + term + " " + std::string(kUndefinedWord) + ")";
}

}  // namespace

std::string number_text(double number) {
  char digits[400];  // without an exponent, a double takes up to 327 characters
  char* const end = std::to_chars(digits, std::end(digits), number, std::chars_format::fixed).ptr;
  return {digits, end};
}

void Printer::bind(const Binding& binding, std::size_t count) {
  slots_.resize(count);
  for (std::size_t slot = 0; slot < count; ++slot) slots_[slot] = object(binding[slot]);
}

std::string Printer::object(ObjectId object) const {
  return plain_ ? "o" + std::to_string(object) : task_.object_names[object];
}

std::string Printer::symbol(SymbolId id) const {
  const Symbol& symbol = task_.symbols[id];
  if (!plain_ || (symbol.is_function() && symbol.name == "total-cost")) return symbol.name;
  return (symbol.is_function() ? "f" : "p") + std::to_string(id);
}

std::string Printer::type(TypeId type) const {
  if (!plain_) return task_.type_names[type];
  return "t" + std::to_string(is_guarded[type] ? kObjectType : type);
}

bool Printer::shows_value_of(SymbolId symbol) const {
  return !plain_ && task_.symbols[symbol].role == Symbol::kObjectFluent;
}

std::string Printer::atom(Atom atom) const {
  const SymbolId id = task_.symbol_of(atom);
  if (shows_value_of(id) || is_table(task_.symbols[id])) return text(ground_pattern(task_, atom));
  std::string text = "(" + symbol(id);
  for (std::size_t index = 0; index < task_.symbols[id].types.size(); ++index) {
    append_word(text, object(task_.symbols[id].argument(atom, index)));
  }
  return text += ')';
}

std::string Printer::step(ActionId action, const ObjectId* arguments) const {
  std::string text = "(" + (plain_ ? "a" + std::to_string(action) : task_.action_names[action]);
  for (std::size_t index = 0; index < task_.actions[action].parameters.size(); ++index) {
    append_word(text, object(arguments[index]));
  }
  return text += ')';
}

std::string Printer::text(const Pattern& pattern) const {
  if (shows_value_of(pattern.symbol) &&
      pattern.terms.size() == task_.symbols[pattern.symbol].types.size()) {
    return "(= " + text(without_value(pattern)) + " " + term(pattern.terms.back()) + ")";
  }
  if (!plain_ && is_table(task_.symbols[pattern.symbol])) {
    std::vector<std::string> arguments;
    for (const Term each : pattern.terms) arguments.push_back(term(each));
    return table_text(task_.symbols[pattern.symbol], arguments);
  }
  std::string text = "(" + symbol(pattern.symbol);
  for (const Term each : pattern.terms) append_word(text, term(each));
  return text += ')';
}

std::string Printer::text(const TimedLiteral& literal) const {
  const Effect& effect = literal.effect;
  const Pattern& atom = pattern_of(literal);
  std::string change = text(atom);
  if (!effect.updates.empty()) {
    change = "(= " + change + " " + text(effect.updates[0].amount) + ")";
  } else if (!effect.deletes.empty()) {
    change = shows_value_of(atom.symbol) ? is_undefined_text(text(without_value(atom)))
                                         : "(not " + change + ")";
  }
  return "(at " + number_text(literal.time) + " " + change + ")";
}

std::string Printer::text(const Expression& expression) const {
  if (expression.kind == Expression::kNumber) return number_text(expression.number);
  if (expression.kind == Expression::kFunction) return text(expression.function);
  if (expression.kind == Expression::kDuration) return Expression::kWords[expression.kind];
  const std::string open = std::string("(") + Expression::kWords[expression.kind];
  if (expression.operands.empty()) return open + ")";
  std::string result;  // PDDL 2.1 has binary operators only
  for (std::size_t index = 1; index < expression.operands.size(); ++index) result += open + " ";
  result += text(expression.operands[0]);
  for (std::size_t index = 1; index < expression.operands.size(); ++index) {
    result += " " + text(expression.operands[index]) + ")";
  }
  return result;
}

std::string Printer::text(const Condition& condition) {
  std::string literal;
  switch (condition.kind) {
    case Condition::kAtom:
      literal = text(condition.atom);
      break;
    case Condition::kSame:
      literal = "(= " + term(condition.atom.terms[0]) + " " + term(condition.atom.terms[1]) + ")";
      break;
    case Condition::kCompare:
      literal = std::string("(") + Condition::kRelations[condition.relation] + " " +
                text(condition.sides[0]) + " " + text(condition.sides[1]) + ")";
      break;
    case Condition::kAnd:
    case Condition::kOr:
      return junction(Condition::kWords[condition.kind], condition.parts);
    default: {
      // The condition of an outer `when` may use the slots of an inner `forall`.
      std::vector<std::string> outer = slots_;
      literal = quantified(condition);
      slots_ = std::move(outer);
      return literal;
    }
  }
  return condition.negated ? "(not " + literal + ")" : literal;
}

// Each variable has a part that gives it its value. One more part, if there is one, is the literal.
std::string Printer::with_terms(const Condition& condition) {
  const std::size_t count = condition.variables.size();
  for (std::size_t index = 0; index < count; ++index) {
    std::string term = text(without_value(condition.parts[index].atom));
    slots_.resize(condition.variables[index].slot);
    slots_.push_back(std::move(term));
  }
  if (condition.parts.size() > count) return text(condition.parts.back());
  const std::string is_undefined = is_undefined_text(slots_.back());
  return condition.kind == Condition::kForall ? is_undefined : "(not " + is_undefined + ")";
}

std::string Printer::quantified(const Condition& condition) {
  if (!plain_ && condition.is_agreement) {
    return "its assignments to " + quoted(symbol(condition.atom.symbol)) + " to agree";
  }
  if (!plain_ && is_literal_with_terms(task_, condition)) return with_terms(condition);
  const bool exists = condition.kind == Condition::kExists;
  const std::string variables = declare(condition.variables);
  const std::string guard = guards(condition.variables, !exists);
  const std::string body = wrap(exists ? "and" : "or", guard + joined(condition.parts),
                                guard.empty() && condition.parts.size() == 1);
  if (condition.variables.empty()) return body;
  return std::string("(") + Condition::kWords[condition.kind] + " (" + variables + ") " + body +
         ")";
}

std::vector<std::string> Printer::parts(const Effect& effect) {
  std::vector<std::string> texts;
  for (const Pattern& add : effect.adds) texts.push_back(text(add));
  for (const Pattern& gone : effect.deletes) texts.push_back("(not " + text(gone) + ")");
  for (const Update& update : effect.updates) {
    texts.push_back(std::string("(") + Update::kWords[update.kind] + " " + text(update.function) +
                    " " + text(update.amount) + ")");
  }
  for (const Effect& inner : effect.nested) texts.push_back(text(inner));
  return texts;
}

std::string Printer::text(const Effect& effect) {
  const std::string variables = declare(effect.variables);
  const std::string conditions = guards(effect.variables) + joined(effect.conditions);
  std::string result = "(and";
  for (const std::string& part : parts(effect)) append_word(result, part);
  result += ")";
  if (!conditions.empty()) result = "(when (and" + conditions + ") " + result + ")";
  return for_all(variables, result);
}

std::string Printer::conjunction(const std::vector<Condition>& parts) {
  return wrap("and", joined(parts), parts.size() == 1);
}

std::string Printer::text(const Modality& modality) {
  const std::string variables = declare(modality.variables);
  std::string result = std::string("(") + Modality::kWords[modality.kind];
  if (modality.has_from()) append_word(result, number_text(modality.from));
  if (modality.has_until()) append_word(result, number_text(modality.until));
  append_word(result, conjunction(modality.first));
  if (modality.has_second()) append_word(result, conjunction(modality.second));
  return for_all(variables, result + ")");
}

std::string Printer::instance(const Constraint& constraint) {
  std::string parts;
  for (const Modality& part : constraint.parts) {
    append_word(parts,
                constraint.section == Constraint::kGoal ? conjunction(part.first) : text(part));
  }
  const std::string body = wrap("and", parts, constraint.parts.size() == 1);
  if (constraint.is_hard()) return body;
  return "(preference " + preference_name(task_.symbols[constraint.violations->symbol]) + " " +
         body + ")";
}

std::string Printer::text(const Constraint& constraint) {
  const std::string variables = declare(constraint.variables);
  return for_all(variables, instance(constraint));
}

std::string Printer::joined(const std::vector<Condition>& parts) {
  std::string result;
  for (const Condition& part : parts) append_word(result, text(part));
  return result;
}

std::string Printer::junction(const char* word, const std::vector<Condition>& parts) {
  return wrap(word, joined(parts), false);
}

std::string Printer::declare(const std::vector<Variable>& variables) {
  std::string result;
  for (const Variable& variable : variables) {
    slots_.resize(variable.slot + 1);
    slots_[variable.slot] = plain_ ? "?v" + std::to_string(variable.slot) : variable.name;
    result += (result.empty() ? "" : " ") + slots_[variable.slot];
    if (plain_ || task_.types.size() > 1) result += " - " + type(variable.type);
  }
  return result;
}

std::string Printer::guards(const std::vector<Variable>& variables, bool negated) const {
  std::string result;
  for (const Variable& variable : variables) {
    if (!plain_ || !is_guarded[variable.type]) continue;
    const std::string atom =
        "(g" + std::to_string(variable.type) + " " + slots_[variable.slot] + ")";
    result += negated ? " (not " + atom + ")" : " " + atom;
  }
  return result;
}

}  // namespace sofai
