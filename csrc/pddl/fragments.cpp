#include "pddl/fragments.h"

#include <iterator>

namespace sofai {
namespace {

// The words of an atom in the form that sofai itself prints, which needs no parser. Otherwise none.
std::vector<std::string> words_of_tidy_atom(std::string_view text) {
  if (text.size() < 3 || text.front() != '(' || text.back() != ')') return {};
  std::vector<std::string> words;
  words.reserve(1 + std::count(text.begin(), text.end(), ' '));
  std::size_t start = 1;
  for (std::size_t at = 1; at < text.size(); ++at) {
    const char c = text[at];
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_') continue;
    if (c == '-' && at > start) continue;
    if (at == start || (c != ' ' && at + 1 < text.size())) return {};
    words.emplace_back(text.substr(start, at - start));
    start = at + 1;
  }
  return words;
}

}  // namespace

std::vector<std::string> read_atom(std::string_view text, Deadline& deadline) {
  deadline.tick(8);
  std::vector<std::string> words = words_of_tidy_atom(text);
  if (!words.empty()) return words;
  std::string without_commas(text);
  std::replace(without_commas.begin(), without_commas.end(), ',', ' ');
  const Document document("", without_commas, deadline);
  const Node top = document.top();
  Node rest = top;
  if (top.size() == 1 && top[0].is_list()) {
    rest = top[0];
  } else if (top.size() == 2 && !top[0].is_list() && top[1].is_list()) {
    words.emplace_back(top[0].word());
    rest = top[1];
  }
  for (const Node item : rest) {
    if (!item.is_list()) {
      words.emplace_back(item.word());
    } else if (rest.head() == "=") {
      item.fail("a function's value belongs in `values`");
    } else if (rest.head() == "not") {
      item.fail("a fact is false unless it is listed, and `remove` makes it false");
    } else if (double time; rest.head() == "at" && parse_number(rest[1].word(), time)) {
      item.fail("a timed literal belongs in `timed`");
    } else {
      item.fail("expected one name and its arguments, such as (at r0 w1)");
    }
  }
  return words;
}

NamedChange read_change(std::string_view text, Deadline& deadline) {
  const Document document("", text, deadline);
  const Node top = document.top();
  if (top.size() != 1 || (top[0].head() != "not" && top[0].head() != "=")) {
    return {read_atom(text, deadline), NamedChange::kAdd};
  }
  const Node item = top[0];
  const bool is_value = item.head() == "=";
  item.expect_operands(is_value ? 2 : 1);
  NamedChange change{{}, is_value ? NamedChange::kAssign : NamedChange::kDelete};
  if (!item[1].is_list()) change.atom.emplace_back(item[1].word());
  for (const Node word : item[1]) change.atom.emplace_back(word.word());
  if (is_value && !parse_number(item[2].word(), change.value)) {
    if (item[2].is_list()) item[2].fail("expected a number, found " + item[2].shown());
    change.kind = NamedChange::kAssignObject;
    change.object = item[2].word();
  }
  return change;
}

FragmentReader::FragmentReader(Task& task, Deadline& deadline)
    : task_(task),
      deadline_(deadline),
      declarations_(declared_, deadline),
      formulas_(declared_, declarations_, deadline),
      constraints_(declared_, declarations_, formulas_) {
  declared_.type_names = task.type_names;
  declared_.types = task.types;
  declared_.object_names = task.object_names;
  const Node nowhere(nullptr, 0);  // only a symbol that is declared twice needs its place
  for (const Symbol& symbol : task.symbols) {
    const SymbolId id =
        symbol.role == Symbol::kObjectFluent
            ? declarations_.add_object_fluent(nowhere, symbol.name, symbol.types)
            : declarations_.add_symbol(nowhere, symbol.name, symbol.types, symbol.is_function());
    declared_.symbols[id].role = symbol.role;
  }
}

std::vector<Condition> FragmentReader::goals(std::string_view text) {
  const Document document("", text, deadline_);
  std::vector<Condition> all;
  for (const Node item : document.top()) {
    std::vector<Condition> parts = constraints_.read_goal(item);
    std::move(parts.begin(), parts.end(), std::back_inserter(all));
  }
  pass_on_new_declarations();
  return all;
}

void FragmentReader::read_constraints(std::string_view text) {
  const Document document("", text, deadline_);
  for (const Node item : document.top()) constraints_.read_constraints(item, Constraint::kProblem);
  pass_on_new_declarations();
}

Metric FragmentReader::metric(std::string_view text) {
  const Document document("", text, deadline_);
  const Node top = document.top();
  const bool is_section = top.size() == 1 && top[0].is_list() && top[0].head() == ":metric";
  const Node list = is_section ? top[0] : top;
  const std::size_t first = is_section ? 1 : 0;
  const std::string_view direction = list.size() == first + 2 ? list[first].word() : "";
  if (direction != "minimize" && direction != "maximize") {
    top.fail("expected minimize or maximize and then one expression, as in minimize (total-cost)");
  }
  Metric result{direction == "minimize", formulas_.expression(list[first + 1], true)};
  pass_on_new_declarations();
  return result;
}

// A formula can declare (total-cost) and (either ...) types just by using them, and a constraint
// declares its marks.
void FragmentReader::pass_on_new_declarations() {
  for (Constraint& each : std::exchange(declared_.constraints, {})) {
    task_.constraints.push_back(std::move(each));
  }
  if (declared_.step_count) task_.step_count = declared_.step_count;
  for (const SymbolId id : Ids<SymbolId>(task_.symbols.size(), declared_.symbols.size())) {
    task_.symbols.push_back(declared_.symbols[id]);
  }
  for (const TypeId id : Ids<TypeId>(task_.types.size(), declared_.types.size()))
    pass_on_either_type(id);
}

void FragmentReader::pass_on_either_type(TypeId id) {
  Type type = declared_.types[id];
  type.members.resize(task_.types[kObjectType].members.size());
  for (const ObjectId object : task_.types[kObjectType].objects) {
    deadline_.tick(type.alternatives.size());
    const auto has_object = [&](TypeId each) { return task_.types[each].has(object); };
    if (std::any_of(type.alternatives.begin(), type.alternatives.end(), has_object)) {
      add_member(type, object);
    }
  }
  for (const TypeId each : type.alternatives) task_.types[each].parents.push_back(id);
  task_.type_names.add(declared_.type_names[id]);
  task_.types.push_back(std::move(type));
}

}  // namespace sofai
