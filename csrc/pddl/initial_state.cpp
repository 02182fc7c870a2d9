#include "pddl/initial_state.h"

#include "pddl/object_fluents.h"
#include "pddl/unsupported.h"
#include "support/sort.h"

namespace sofai {

// A problem that sets more undeclared functions than this is for another domain.
constexpr std::size_t kMostStrayFunctions = 8;

InitialStateBuilder::InitialStateBuilder(Task& task, Deadline& deadline)
    : task_(task), deadline_(deadline) {
  task.initial.facts.clear();
  task.initial.values.clear();
  task.tallies.clear();
  task.static_facts.clear();
  task.static_values.clear();
  task.static_value_map.clear();
}

void InitialStateBuilder::add_fact(SymbolId id, const ObjectId* arguments) {
  deadline_.tick(4);
  const Symbol& symbol = task_.symbols[id];
  const Atom atom = symbol.atom(arguments);
  if (symbol.source == Source::kStatic) {
    task_.static_facts.push_back(atom);
    task_.static_set.insert(atom);
  } else {
    task_.initial.facts.push_back(atom);
    task_.initial_set.insert(atom);
  }
}

bool InitialStateBuilder::has_fact(SymbolId id, const ObjectId* arguments) const {
  const Symbol& symbol = task_.symbols[id];
  const FactSet& facts = symbol.source == Source::kStatic ? task_.static_set : task_.initial_set;
  return facts.contains(symbol.atom(arguments));
}

bool InitialStateBuilder::add_value(SymbolId id, const ObjectId* arguments, double value) {
  deadline_.tick(8);
  const Symbol& symbol = task_.symbols[id];
  const Atom atom = symbol.atom(arguments);
  const bool is_static = symbol.source == Source::kStaticValue;
  FlatMap<double>& known = is_static ? task_.static_value_map : fluent_values_;
  if (const double* earlier = known.find(atom)) return *earlier == value;
  known[atom] = value;
  if (is_static) {
    task_.static_values.emplace_back(atom, value);
  } else if (symbol.is_tally) {
    task_.tallies.emplace_back(atom, value);
  } else {
    task_.initial.values.emplace_back(atom, value);
  }
  return true;
}

void InitialStateBuilder::finish() {
  for (const SymbolId id : task_.symbol_ids()) {
    Symbol& symbol = task_.symbols[id];
    if (!symbol.is_function() || !symbol.types.empty()) continue;
    if (symbol.name == "total-cost" || symbol.role == Symbol::kViolations) {
      add_value(id, nullptr, 0);  // it starts at 0 unless it was given a value
    } else if (!fluent_values_.find(symbol.base)) {
      symbol.is_tally = false;  // states must show whether it has been given a value yet
    }
  }
  sort_unique(task_.static_facts, deadline_);
  sort_unique(task_.initial.facts, deadline_);
  sort_within(task_.static_values, deadline_);
  sort_within(task_.initial.values, deadline_);
}

std::string wrong_type_message(const Task& task, const Symbol& symbol, std::size_t index,
                               ObjectId object) {
  const bool is_value = symbol.role == Symbol::kObjectFluent && index + 1 == symbol.types.size();
  return quoted(task.object_names[object]) + " is not of type " +
         task.type_names[symbol.types[index]] + ", which " + quoted(symbol.name) +
         (is_value ? " is declared to have as its value" : " is declared to take there");
}

// This is the parser's hottest loop, so it asks only once whether to go on after errors.
void InitReader::read(Node::Range items) {
  if (!declarations_.log.recovers()) return read_items(items);
  for (Node::Iterator item = items.first; item != items.last; ++item) {
    formulas_.attempt([&] { read_items({item, ++Node::Iterator(item)}); });
  }
}

void InitReader::read_items(Node::Range items) {
  for (const Node item : items) {
    deadline_.tick(8);
    item.expect_list("a fact");
    const std::string_view head = item.head();
    const bool may_be_timed = head == "at" && item.size() == 3 && item[2].is_list();
    double number;
    if (head == "and") {
      read(item.after(1));
    } else if (head == "not") {
      item.expect_operands(1);
      item[1].expect_list("a fact");
      negated_facts_.push_back({item, read_ground(item[1], false), 0});
    } else if (head == "=") {
      read_value(item);
    } else if (may_be_timed && parse_number(item[1].word(), number)) {
      read_timed_literal(item, number);
    } else if (may_be_timed && item[1].word().find(':') != std::string_view::npos) {
      item[1].fail("a time is a plain number, such as the minutes since the start");
    } else {
      facts_.push_back(read_ground(item, false));
    }
  }
}

void InitReader::read_timed_literal(Node item, double time) {
  if (time < 0) item[1].fail("the time of a timed literal cannot be below 0");
  const Node literal = item[2];
  const std::string_view head = literal.head();
  const bool is_update = literal.size() == 3 && literal[1].is_list();
  if (is_update && (head == "increase" || head == "decrease")) {
    literal.refuse("timed increases and decreases (write the new value with =)");
  }
  const bool is_assignment = head == "=" || (is_update && head == "assign");
  if (is_assignment && literal.size() == 3 && formulas_.is_object_term(literal[1])) {
    const Pattern fluent = formulas_.ground_object_fluent(literal[1]);
    return add_timed_value(task_, time, fluent, object_value(literal[2], fluent), deadline_);
  }
  Effect effect;
  if (is_assignment) {
    literal.expect_operands(2);
    Update assignment{Update::kAssign, formulas_.ground_target(literal[1], true), {}};
    if (!parse_number(literal[2].word(), assignment.amount.number)) {
      literal[2].fail("expected a number, found " + literal[2].shown());
    }
    effect.updates.push_back(std::move(assignment));
  } else if (head == "not") {
    literal.expect_operands(1);
    effect.deletes.push_back(formulas_.ground_target(literal[1], false));
  } else {
    effect.adds.push_back(formulas_.ground_target(literal, false));
  }
  task_.timed_literals.push_back({time, std::move(effect)});
}

void InitReader::read_value(Node item) {
  item.expect_operands(2);
  const Node function = item[1];
  if (formulas_.is_object_term(function)) return read_object_value(item);
  formulas_.allow_total_cost(function);
  const Node name = function.is_list() ? function[0] : function;
  const bool counts_violations = formulas_.counts_violations(function);
  if (!counts_violations && is_stray_function(name)) {
    if (stray_functions_.find(name.word()) != kNone) return;
    stray_functions_.add(name.word());
    task_.warnings.push_back(name.where() + ": the domain declares no function " + name.shown() +
                             ", so its value is ignored");
    return;
  }
  const std::size_t start = words_.size();
  if (counts_violations) {  // so far, in a task that has moved on
    words_.push_back(formulas_.violations(function, function[1].word()).symbol);
  } else {
    read_ground(function, true);
  }
  double number;
  if (!parse_number(item[2].word(), number)) {
    item[2].fail("expected a number, found " + item[2].shown());
  }
  values_.push_back({item, start, number});
}

void InitReader::read_object_value(Node item) {
  const Pattern fluent = formulas_.ground_object_fluent(item[1]);
  if (object_value(item[2], fluent) == kNone) return;
  Symbol& symbol = task_.symbols[fluent.symbol];
  facts_.push_back(words_.size());
  object_values_.push_back({item, words_.size(), 0});
  words_.push_back(fluent.symbol);
  std::size_t index = 0;
  for (const Node argument : item[1].after(1)) append_argument(argument, symbol, index++);
  append_argument(item[2], symbol, index);
}

// It is kNone for `undefined`.
ObjectId InitReader::object_value(Node node, const Pattern& fluent) {
  if (formulas_.is_undefined(node)) return kNone;
  const Symbol& symbol = task_.symbols[fluent.symbol];
  const ObjectId value = declarations_.object(node);
  if (!task_.types[symbol.types.back()].has(value)) {
    node.fail(wrong_type_message(task_, symbol, fluent.terms.size(), value));
  }
  return value;
}

void InitReader::refuse_second_values() const {
  for (auto entry = object_values_.rbegin(); entry != object_values_.rend(); ++entry) {
    deadline_.tick(16);
    const Symbol& symbol = task_.symbols[words_[entry->start]];
    const auto& facts = symbol.source == Source::kStatic ? task_.static_facts : task_.initial.facts;
    const ObjectId* arguments = arguments_at(entry->start);
    if (values_among(facts, symbol, {arguments, arguments + symbol.types.size() - 1}).size() > 1) {
      entry->place.fail("this function already has another value in :init");
    }
  }
}

// Some published problems set functions that their domain never had. Nothing can read those, so
// they do no harm. A name near that of a declared function is a slip, and stays an error.
bool InitReader::is_stray_function(Node name) const {
  if (declarations_.find_symbol(name.word(), true) != kNone) return false;
  if (stray_functions_.find(name.word()) != kNone) return true;
  if (stray_functions_.size() == kMostStrayFunctions) return false;
  const bool starts_with_letter = !name.is_list() && name.word()[0] >= 'a' && name.word()[0] <= 'z';
  if (!starts_with_letter || task_.object_names.find(name.word()) != kNone) return false;
  Names functions;
  for (const Symbol& symbol : task_.symbols) {
    if (symbol.name == name.word()) return false;  // a predicate
    if (symbol.is_function() || symbol.role == Symbol::kObjectFluent) functions.add(symbol.name);
  }
  return functions.nearest(name.word()).empty();
}

// Appends the symbol and its arguments to `words_`, and returns where they start.
std::size_t InitReader::read_ground(Node node, bool function) {
  const std::size_t start = words_.size();
  const Node name = node.is_list() ? node[0] : node;
  const SymbolId known = declarations_.find_symbol(name.word(), function);
  if (known == kNone) refuse_if_unsupported_in_init(node);
  words_.push_back(known == kNone ? declarations_.symbol(name, function) : known);
  Symbol& symbol = task_.symbols[words_.back()];
  if (symbol.source == Source::kDerived) {
    node.fail("the derived predicate " + quoted(symbol.name) + " cannot be set in :init");
  }
  if (!symbol.types.empty()) node.expect_list("a function");
  if (node.is_list()) node.expect_operands(symbol.types.size());
  std::size_t index = 0;
  declarations_.log.attempt_all(node.after(1),
                                [&](Node item) { append_argument(item, symbol, index++); });
  return start;
}

void InitReader::append_argument(Node item, Symbol& symbol, std::size_t index) {
  const ObjectId object = declarations_.object(item);
  if (!warned_of_type_ && !task_.types[symbol.types[index]].has(object)) {
    task_.warnings.push_back(item.where() + ": " +
                             wrong_type_message(task_, symbol, index, object));
    warned_of_type_ = true;
  }
  symbol.positions[index].include(object);
  words_.push_back(object);
}

void InitReader::refuse(const Entry& entry, const char* cause) {
  declarations_.log.attempt([&] { entry.place.fail(cause); });
}

void InitReader::store() {
  InitialStateBuilder builder(task_, deadline_);
  for (const std::size_t start : facts_)
    builder.add_fact(SymbolId(words_[start]), arguments_at(start));
  for (const Entry& entry : negated_facts_) {
    if (builder.has_fact(SymbolId(words_[entry.start]), arguments_at(entry.start))) {
      refuse(entry, "this fact is listed in :init as both true and false");
    }
  }
  for (const Entry& entry : values_) {
    if (!builder.add_value(SymbolId(words_[entry.start]), arguments_at(entry.start), entry.value)) {
      refuse(entry, "this function already has another value in :init");
    }
  }
  builder.finish();
  refuse_second_values();
  const auto is_earlier = [](const TimedLiteral& a, const TimedLiteral& b) {
    return a.time < b.time;
  };
  std::stable_sort(task_.timed_literals.begin(), task_.timed_literals.end(), is_earlier);
}

}  // namespace sofai
