// A task keeps no positions, since nearly every run would pay for them in vain. A finding describes
// its place, which is looked up in the text only when it is reported.
#pragma once

#include "pddl/sections.h"
#include "pddl/uses.h"

namespace sofai {

struct Place {
  bool is_in_problem() const;

  // A keyword, such as ":action". The constraints of the domain are ":constraints of the domain".
  std::string section;
  std::string action;  // its name, if the section is an action, a process or an event
  std::string target;  // a word or an atom there, as it is written; if empty, the section itself
  bool is_last_match = false;
};

struct Finding {
  Place place;
  std::string message;
};

// A file with one slip often has the same slip many times. Only this many of a kind are reported.
constexpr std::size_t kMostFindingsOfAKind = 10;

// An atom as it is written, with its variables.
std::string written(const Task& task, const Pattern& pattern, const Scope& scope);
Place place_of(const Task& task, Owner owner, std::string target = "");
// "the action 'move'", "the goal" and so on.
std::string name_of(const Task& task, Owner owner);

// Without a match it is the section, or else the whole definition.
Node locate(const Sections& file, const Place& place);

}  // namespace sofai
