// How the objects of a task are alike, and how its initial facts link them.
#pragma once

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

// By object: a hash of its types and its static unary facts, which do the work of types in an
// untyped domain. It means the same in all problems of a domain.
std::vector<std::uint64_t> object_kinds(const Task& task, Deadline& deadline);

std::vector<ObjectId> arguments_of(const Task& task, Atom atom);

// A set of a task's objects. It always has those that the domain or the metric names.
class ObjectSet {
 public:
  explicit ObjectSet(const Task& task);

  void add(ObjectId object) {
    if (!std::exchange(is_member_[object], true)) members_.push_back(object);
  }
  void add(Span<ObjectId> objects) {
    for (const ObjectId object : objects) add(object);
  }
  bool has(ObjectId object) const { return is_member_[object]; }
  std::size_t count_new(Span<ObjectId> objects) const {
    return std::count_if(objects.begin(), objects.end(), [&](ObjectId each) { return !has(each); });
  }
  const std::vector<ObjectId>& members() const { return members_; }

 private:
  std::vector<char> is_member_;
  std::vector<ObjectId> members_;
};

class ObjectIndex {
 public:
  ObjectIndex(const Task& task, Deadline& deadline);

  // The initial facts, static or not, that name an object together with another.
  const std::vector<Atom>& links(ObjectId object) const { return links_[object]; }

  // An object depends on a fact if no object has two facts of that predicate in that place, as a
  // truck has one place.
  void each_dependency(ObjectId object, const std::function<void(Atom)>& visit) const;
  // Adds what the members depend on, and so on, until the set has `most` members.
  void add_dependencies(ObjectSet& objects, bool are_static_too, std::size_t most) const;

  const std::vector<std::uint64_t> kinds;      // by object
  std::vector<std::vector<ObjectId>> of_kind;  // the objects of each kind

 private:
  const Task& task_;
  std::vector<std::vector<Atom>> links_;
  std::vector<std::vector<bool>> is_functional_;  // [symbol, place]
};

}  // namespace sofai
