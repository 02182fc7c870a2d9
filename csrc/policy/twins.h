// Twins are objects that can swap places without changing the state or the goal. Actions that
// differ only in twins are equally good, so a few of each kind can stand for thousands.
//
// The classes of twins are kept from one state to the next. Only the objects in facts that differ
// move to another class.
#pragma once

#include <unordered_map>

#include "pddl/task.h"
#include "policy/token_set.h"
#include "support/deadline.h"

namespace sofai {

class Twins {
 public:
  // The task's goals must be literals, and its states have no numbers. `constants` are the objects
  // that the domain names.
  Twins(const Task& task, Span<ObjectId> constants, Deadline& deadline);

  // By object: whether it is among the first of its twins, of which there are as many as one action
  // can take. Objects in `apart` have no twins. Valid until the next call.
  const std::vector<char>& representatives(const State& state, Span<ObjectId> apart);

 private:
  void count_places();
  void sign_atom(Atom atom, std::uint64_t role, bool is_present);
  void sign(ObjectId object, std::uint64_t hash, bool is_present);
  void reclassify(ObjectId object);
  void choose_among(const std::vector<ObjectId>& twins);

  const Task& task_;
  Deadline& deadline_;
  std::vector<std::uint32_t> places_;  // by object: the most parameters of an action that take it

  std::vector<Atom> facts_;  // those that are signed
  std::vector<ObjectId> apart_;
  std::vector<std::uint64_t> signatures_;                  // by object
  std::vector<std::optional<std::uint64_t>> filed_under_;  // by object: the signature of its class
  TokenSet changed_;                                       // the objects for which those may differ
  std::unordered_map<std::uint64_t, std::vector<ObjectId>> classes_;  // each in ascending order
  std::vector<char> is_representative_;
};

}  // namespace sofai
