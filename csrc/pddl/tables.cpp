#include "pddl/tables.h"

#include "pddl/object_fluents.h"
#include "pddl/syntax.h"

namespace sofai {
namespace {

// An argument of the table, an object, or a function of further terms.
struct Definition {
  Term term{false, kNone};
  const Symbol* function = nullptr;
  std::vector<Definition> arguments;
};

Definition read_definition(const Task& task, Node node) {
  Definition definition;
  if (!node.is_list()) {
    const std::string word(node.word());
    definition.term.is_variable = word[0] == '?';
    definition.term.index =
        word[0] == '?' ? std::stoul(word.substr(1)) : task.object_names.find(word);
    return definition;
  }
  for (const Symbol& symbol : task.symbols) {
    const bool has_values = symbol.is_function() || symbol.role == Symbol::kObjectFluent;
    if (has_values && symbol.name == node.head()) definition.function = &symbol;
  }
  for (const Node item : node.after(1)) definition.arguments.push_back(read_definition(task, item));
  return definition;
}

class TableFiller {
 public:
  TableFiller(const Task& task, const Symbol& table, Deadline& deadline)
      : task_(task),
        table_(table),
        deadline_(deadline),
        definition_(read_definition(task, Document("", table.name, deadline).top()[0])) {}

  // Appends the values for all ways to bind the arguments from `index` on.
  void append_values(std::vector<Value>& values, std::size_t index = 0) {
    if (index < table_.positions.size()) {
      const Symbol::Position& position = table_.positions[index];
      for (binding_[index] = position.low; binding_[index] <= position.high; ++binding_[index]) {
        append_values(values, index + 1);
      }
    } else if (const double* value = number()) {
      values.emplace_back(table_.atom(binding_.data()), *value);
    }
  }

 private:
  const double* number() const {
    const auto arguments = arguments_of(definition_);
    if (!arguments) return nullptr;
    return task_.static_value_map.find(definition_.function->atom(arguments->data()));
  }

  // It is kNone if the term is undefined.
  ObjectId object(const Definition& term) const {
    if (!term.function) return term.term.in(binding_);
    const auto arguments = arguments_of(term);
    if (!arguments) return kNone;
    const Span<Atom> values = values_among(task_.static_facts, *term.function, *arguments);
    return values.empty() ? kNone : term.function->argument(values[0], arguments->size());
  }

  // Nothing if the function cannot have a value for them.
  std::optional<std::vector<ObjectId>> arguments_of(const Definition& call) const {
    deadline_.tick(16);
    std::vector<ObjectId> objects;
    for (const Definition& argument : call.arguments) {
      const Symbol::Position& position = call.function->positions[objects.size()];
      objects.push_back(object(argument));
      if (objects.back() < position.low || objects.back() > position.high) return std::nullopt;
    }
    return objects;
  }

  const Task& task_;
  const Symbol& table_;
  Deadline& deadline_;
  const Definition definition_;
  Binding binding_{};
};

}  // namespace

std::string table_text(const Symbol& table, const std::vector<std::string>& arguments) {
  const std::string& name = table.name;
  std::string text;
  std::size_t copied = 0;
  for (std::size_t at = name.find(" ?"); at != name.npos; at = name.find(" ?", copied)) {
    text += name.substr(copied, at + 1 - copied);
    copied = name.find_first_of(" )", at + 1);
    text += arguments[std::stoul(name.substr(at + 2, copied - at - 2))];
  }
  return text + name.substr(copied);
}

bool is_read_by(const Symbol& table, const Symbol& symbol) {
  if (!symbol.is_function() && symbol.role != Symbol::kObjectFluent) return false;
  const auto has = [&](const char* end) {
    return table.name.find("(" + symbol.name + end) != std::string::npos;
  };
  return has(" ") || has(")");
}

std::optional<ChangingTable> find_changing_table(const Task& task) {
  for (const SymbolId table : task.symbol_ids()) {
    if (!is_table(task.symbols[table])) continue;
    for (const SymbolId id : task.symbol_ids()) {
      const Symbol& symbol = task.symbols[id];
      const bool changes =
          symbol.source == Source::kFluent || symbol.source == Source::kFluentValue;
      if (changes && is_read_by(task.symbols[table], symbol)) return ChangingTable{table, id};
    }
  }
  return std::nullopt;
}

void fill_tables(Task& task, Deadline& deadline) {
  if (std::none_of(task.symbols.begin(), task.symbols.end(), is_table)) return;
  std::vector<Value> values;
  for (const Value& value : task.static_values) {
    deadline.tick(4);
    if (!is_table(task.symbols[task.symbol_of(value.first)])) values.push_back(value);
  }
  for (const Symbol& symbol : task.symbols) {
    if (is_table(symbol)) TableFiller(task, symbol, deadline).append_values(values);
  }
  std::sort(values.begin(), values.end());
  task.static_value_map.clear();
  for (const auto& [atom, value] : values) task.static_value_map[atom] = value;
  task.static_values = std::move(values);
}

}  // namespace sofai
