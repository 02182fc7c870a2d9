// Numbers with object fluents as arguments, in a duration or in the metric.
//
// No quantifier can stand there. So (dist (pickup ?j) ?to) becomes a static function of ?j and ?to,
// which is called a table. Its name is its definition, "(dist (pickup ?0) ?1)". That serves only
// while nothing in the definition can change.
#pragma once

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

inline bool is_table(const Symbol& symbol) { return symbol.name[0] == '('; }

// The definition, with these arguments.
std::string table_text(const Symbol& table, const std::vector<std::string>& arguments);

bool is_read_by(const Symbol& table, const Symbol& symbol);

// A table, and a symbol in its definition that can change.
struct ChangingTable {
  SymbolId table, part;
};
std::optional<ChangingTable> find_changing_table(const Task& task);

// Works out the values of all tables anew. None may be changing.
void fill_tables(Task& task, Deadline& deadline);

}  // namespace sofai
