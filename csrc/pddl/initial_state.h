#pragma once

#include "pddl/formula_reader.h"

namespace sofai {

// Fills in the initial state and the static facts and values of a task whose atoms have just been
// numbered. Whatever the task held there before is dropped.
class InitialStateBuilder {
 public:
  InitialStateBuilder(Task& task, Deadline& deadline);

  void add_fact(SymbolId symbol, const ObjectId* arguments);
  bool has_fact(SymbolId symbol, const ObjectId* arguments) const;
  // A function keeps the first value that it is given. The result is false if this one differs.
  bool add_value(SymbolId symbol, const ObjectId* arguments, double value);
  void finish();

 private:
  Task& task_;
  Deadline& deadline_;
  FlatMap<double> fluent_values_;
};

// Says that `object` does not have the type that the symbol takes as its argument `index`.
std::string wrong_type_message(const Task& task, const Symbol& symbol, std::size_t index,
                               ObjectId object);

// Reads :init in two steps, because atoms are numbered only when the whole task is known.
class InitReader {
 public:
  InitReader(Task& task, Declarations& declarations, FormulaReader& formulas, Deadline& deadline)
      : task_(task), declarations_(declarations), formulas_(formulas), deadline_(deadline) {}

  void read(Node::Range items);
  void store();  // after the atoms are numbered

  std::size_t size() const { return facts_.size(); }

 private:
  struct Entry {
    Node place;
    std::size_t start;  // in `words_`: the symbol, then its arguments
    double value;
  };

  void read_items(Node::Range items);
  void read_timed_literal(Node item, double time);
  void read_value(Node item);
  void read_object_value(Node item);
  ObjectId object_value(Node node, const Pattern& fluent);
  void refuse(const Entry& entry, const char* cause);
  void refuse_second_values() const;
  bool is_stray_function(Node name) const;
  std::size_t read_ground(Node node, bool function);
  void append_argument(Node item, Symbol& symbol, std::size_t index);
  const ObjectId* arguments_at(std::size_t start) const { return words_.data() + start + 1; }

  Task& task_;
  Declarations& declarations_;
  FormulaReader& formulas_;
  Deadline& deadline_;
  std::vector<std::uint32_t> words_;
  std::vector<std::uint32_t> facts_;  // their starts in `words_`
  std::vector<Entry> negated_facts_, values_, object_values_;
  bool warned_of_type_ = false;
  Names stray_functions_;
};

}  // namespace sofai
