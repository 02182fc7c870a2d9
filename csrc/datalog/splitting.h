// Splits clauses into rules of one or two literals, by eliminating one variable at a time (Dechter,
// "Bucket elimination", AIJ 1999). An action with n⁶ ground steps may so need only n² instances of
// rules. An inequality holds only in the rules that have both of its sides.
#pragma once

#include "datalog/program.h"

namespace sofai::datalog {

// How a clause's literal is derived from its body. The terms are the clause's own.
struct Derivation {
  Literal literal;
  std::vector<Derivation> parts = {};  // none for a literal of the body
};

struct SplitProgram {
  // It adds the relations for intermediate results to the program. Equal ones are shared.
  SplitProgram(Program& program, Deadline& deadline);

  std::vector<Clause> rules;
  std::vector<std::uint32_t> clauses;   // by rule: the clause that it completes, or kNone
  std::vector<Derivation> derivations;  // by clause: that of its head
};

}  // namespace sofai::datalog
