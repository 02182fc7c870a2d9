// Groups of facts of which the actions keep at most one true, such as the places of one truck.
// They are found from the actions as written, by guessing, checking and repairing (Helmert,
// "Concise Finite-Domain Representations for PDDL Planning Tasks", AIJ 2009).
//
// Different parameters are taken to be different objects, so a group is a hint and never a proof.
#pragma once

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

// It has one instance for each choice of objects for its parameters.
struct FactGroup {
  struct Member {
    SymbolId symbol;
    // The argument that holds each of the group's parameters. At most one other is left over.
    std::vector<std::size_t> positions;
  };

  // An action that needs one fact of an instance, and adds another.
  struct Move {
    ActionId action;
    const Pattern* needed;
    const Pattern* added;
  };

  std::size_t parameter_count() const { return members[0].positions.size(); }
  const Member* member_for(SymbolId symbol) const;  // or null
  bool has_in_one_instance(const Pattern& one, const Pattern& other) const;

  std::vector<Member> members;
  std::vector<Move> trades;  // which delete the fact that they need
  std::vector<Move> leaks;   // which do not, and are all that keeps the group from holding
};

// Each group has a trade or a leak.
std::vector<FactGroup> find_fact_groups(const Task& task, Deadline& deadline);

}  // namespace sofai
