#include "pddl/type_slips.h"

#include <map>

#include "support/bits.h"

namespace sofai {
namespace {

// Finds the arguments that can never have the type which their predicate or function declares. An
// argument of a wider type is no slip, since some of its objects fit.
class ArgumentChecker {
 public:
  ArgumentChecker(const Task& task, ObjectId typed_objects, Deadline& deadline)
      : task_(task), typed_objects_(typed_objects), deadline_(deadline) {}

  void check(const Use& use) {
    deadline_.tick(1 + use.pattern.terms.size());
    if (use.role == Use::kEquated || findings.size() == kMostFindingsOfAKind) return;
    for (std::size_t index = 0; index < use.pattern.terms.size(); ++index) {
      if (!fits(use, index, index)) return report(use, index);
    }
  }

  std::vector<Finding> findings;

 private:
  // Whether the argument `index` could stand at `position`.
  bool fits(const Use& use, std::size_t index, std::size_t position) {
    const Term term = use.pattern.terms[index];
    const TypeId declared = task_.symbols[use.pattern.symbol].types[position];
    if (!term.is_variable) {
      return term.index >= typed_objects_ || task_.types[declared].has(term.index);
    }
    const TypeId type = use.scope[term.index]->type;
    if (type == declared || type == kObjectType || declared == kObjectType) return true;
    const std::vector<ObjectId>& objects = task_.types[type].objects;
    if (!objects.empty() && task_.types[declared].has(objects.front())) return true;
    const auto [known, is_new] = overlaps_.try_emplace({type, declared});
    if (is_new) known->second = share_an_object(type, declared) || share_a_subtype(type, declared);
    return known->second;
  }

  bool share_an_object(TypeId one, TypeId other) const {
    const std::vector<ObjectId>& objects = task_.types[one].objects;
    deadline_.tick(objects.size());
    const auto is_shared = [&](ObjectId object) { return task_.types[other].has(object); };
    return std::any_of(objects.begin(), objects.end(), is_shared);
  }

  bool share_a_subtype(TypeId one, TypeId other) {
    const std::vector<bool> below_one = subtypes_of(one);
    const std::vector<bool> below_other = subtypes_of(other);
    for (const TypeId type : task_.type_ids()) {
      if (below_one[type] && below_other[type]) return true;
    }
    return false;
  }

  // With the type itself. An (either ...) that lists `object` has every type below it.
  std::vector<bool> subtypes_of(TypeId top) {
    if (children_.empty()) {
      children_.resize(task_.types.size());
      for (const TypeId type : task_.type_ids()) {
        children_[kObjectType].push_back(type);
        for (const TypeId parent : task_.types[type].parents) children_[parent].push_back(type);
      }
    }
    deadline_.tick(task_.types.size());
    std::vector<bool> is_below(task_.types.size());
    for (std::vector<TypeId> pending{top}; !pending.empty();) {
      const TypeId type = pending.back();
      pending.pop_back();
      if (is_below[type]) continue;
      is_below[type] = true;
      deadline_.tick(children_[type].size());
      pending.insert(pending.end(), children_[type].begin(), children_[type].end());
    }
    return is_below;
  }

  void report(const Use& use, std::size_t index) {
    const Symbol& symbol = task_.symbols[use.pattern.symbol];
    const Term term = use.pattern.terms[index];
    const std::string atom = written(task_, use.pattern, use.scope);
    std::string message = "in " + atom + ", ";
    if (term.is_variable) {
      const Variable& variable = *use.scope[term.index];
      message += variable.name + " is of type " + task_.type_names[variable.type] + " and";
    } else {
      message += quoted(task_.object_names[term.index]);
    }
    message += " can never be of type " + task_.type_names[symbol.types[index]] + ", which " +
               quoted(symbol.name) + " is declared to take there";
    for (std::size_t other = 0; other < symbol.types.size(); ++other) {
      if (other == index || !fits(use, index, other) || !fits(use, other, index)) continue;
      message += "; are the arguments swapped?";
      break;
    }
    const Place place = place_of(task_, use.owner, atom);
    const bool is_repeat = std::any_of(findings.begin(), findings.end(), [&](const Finding& known) {
      return known.message == message && known.place.section == place.section &&
             known.place.action == place.action;
    });
    if (!is_repeat) findings.push_back({place, message});
  }

  const Task& task_;
  const ObjectId typed_objects_;
  Deadline& deadline_;
  std::map<std::pair<TypeId, TypeId>, bool> overlaps_;
  std::vector<std::vector<TypeId>> children_;
};

// Declaring an object twice is how some problems label it, as Miconic's does a passenger who is
// both `vip` and `going_up`. Only quantifiers range over such labels. So two types clash only if
// each lets the object be a parameter or an argument where the other does not.
class DoubleTypeFinder {
 public:
  DoubleTypeFinder(const Task& task, Deadline& deadline)
      : task_(task), deadline_(deadline), words_(task.types[kObjectType].members.size()) {}

  std::vector<Finding> run() {
    find_narrowest_types();
    std::vector<Word> seen(words_), seen_twice(words_);
    for (const TypeId type : task_.type_ids()) {
      deadline_.tick(words_);
      for (std::size_t word = 0; word < words_; ++word) {
        seen_twice[word] |= seen[word] & row(type)[word];
        seen[word] |= row(type)[word];
      }
    }
    for (const auto [object, type] : task_.object_declarations) {
      // (either ...) asks for several types in so many words.
      if (!task_.types[type].alternatives.empty()) clear_bit(seen_twice.data(), object);
    }
    each_bit(seen_twice.data(), words_, [&](ObjectId object) {
      if (findings_.size() < kMostFindingsOfAKind) check(object);
    });
    return std::move(findings_);
  }

 private:
  Word* row(TypeId type) { return &narrowest_[type * words_]; }

  void find_narrowest_types() {
    narrowest_.resize(task_.types.size() * words_);
    for (const TypeId id : task_.declared_type_ids()) {
      const Type& type = task_.types[id];
      deadline_.tick(words_);
      if (type.alternatives.empty()) std::copy_n(type.members.begin(), words_, row(id));
    }
    for (const Type& type : task_.types) {
      for (const TypeId parent : type.parents) {
        deadline_.tick(words_);
        for (std::size_t word = 0; word < words_; ++word) row(parent)[word] &= ~type.members[word];
      }
    }
  }

  void check(ObjectId object) {
    std::vector<TypeId> types;
    deadline_.tick(task_.types.size());
    for (const TypeId type : task_.type_ids()) {
      if (!has_bit(row(type), object)) continue;
      for (const TypeId earlier : types) {
        if (clash(earlier, type)) return report(object, earlier, type);
      }
      types.push_back(type);
    }
  }

  bool clash(TypeId one, TypeId other) {
    const auto [known, is_new] = clashes_.try_emplace({one, other});
    if (!is_new) return known->second;
    const std::vector<bool> above_one = supertypes_of(task_, one, deadline_);
    const std::vector<bool> above_other = supertypes_of(task_, other, deadline_);
    bool one_has_a_part = false;
    bool other_has_a_part = false;
    const auto note_part = [&](TypeId type) {
      deadline_.tick();
      one_has_a_part |= above_one[type] && !above_other[type];
      other_has_a_part |= above_other[type] && !above_one[type];
    };
    for (const Symbol& symbol : task_.symbols) {
      for (const TypeId type : symbol.types) note_part(type);
    }
    for (const Action& action : task_.actions) {
      for (const Variable& parameter : action.parameters) note_part(parameter.type);
    }
    known->second = one_has_a_part && other_has_a_part;
    return known->second;
  }

  void report(ObjectId object, TypeId one, TypeId other) {
    const std::vector<ObjectDeclaration>& declared = task_.object_declarations;
    const auto is_its = [&](const ObjectDeclaration& each) { return each.object == object; };
    const bool is_in_problem = std::any_of(declared.begin(), declared.end(), is_its);
    const std::string& name = task_.object_names[object];
    Place place{is_in_problem ? ":objects" : ":constants", "", name};
    place.is_last_match = true;
    findings_.push_back(
        {place, quoted(name) + " is declared both as " + task_.type_names[one] + " and as " +
                    task_.type_names[other] +
                    ", so it is one object of both types (letter case is ignored)"});
  }

  const Task& task_;
  Deadline& deadline_;
  const std::size_t words_;
  std::vector<Word> narrowest_;  // a row for each type: its objects that are in no subtype
  std::map<std::pair<TypeId, TypeId>, bool> clashes_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> find_wrong_arguments(const Task& task, ObjectId typed_objects,
                                          Deadline& deadline) {
  if (task.types.size() == 1) return {};
  ArgumentChecker checker(task, typed_objects, deadline);
  each_use(task, [&](const Use& use) { checker.check(use); });
  return std::move(checker.findings);
}

std::vector<Finding> find_wrong_arguments_in_goals(const Task& task, Deadline& deadline) {
  ArgumentChecker checker(task, task.object_names.size(), deadline);
  each_use(task, [&](const Use& use) {
    if (use.owner.kind == Owner::kGoal || use.owner.kind == Owner::kConstraint) checker.check(use);
  });
  return std::move(checker.findings);
}

std::vector<Finding> find_names_with_two_types(const Task& task, Deadline& deadline) {
  if (task.types.size() == 1) return {};
  return DoubleTypeFinder(task, deadline).run();
}

std::vector<bool> supertypes_of(const Task& task, TypeId type, Deadline& deadline) {
  std::vector<bool> is_above(task.types.size());
  for (std::vector<TypeId> pending{type}; !pending.empty();) {
    const TypeId next = pending.back();
    pending.pop_back();
    if (is_above[next]) continue;
    is_above[next] = true;
    const std::vector<TypeId>& parents = task.types[next].parents;
    deadline.tick(1 + parents.size());
    pending.insert(pending.end(), parents.begin(), parents.end());
  }
  return is_above;
}

}  // namespace sofai
