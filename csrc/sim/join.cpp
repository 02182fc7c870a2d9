#include "sim/join.h"

#include <limits>

namespace sofai {
namespace {

// A variable runs over its type if that has this many times fewer objects than the best atom has
// facts. So the one robot is bound before the positions of all things are scanned.
constexpr double kSmallType = 8;
// From this many expected facts on, a stage is worth saving by a semi-join or a second index.
constexpr double kManyFacts = 2;

}  // namespace

// Orders the stages greedily: the atom with the fewest expected matches comes next, and every other
// part is tested as soon as its variables are bound.
class JoinPlanner {
 public:
  JoinPlanner(const Task& task, const Query& query, FactIndex& index, Join& join)
      : task_(task), query_(query), index_(index), join_(join) {
    for (const Variable& variable : query.variables) unbound_.set(variable.slot);
    unbound_ &= ~query.given;
    for (const Condition& condition : query.parts) {
      if (&condition == query.seed) continue;
      Part& part = parts_.emplace_back(Part{&condition, {}, is_joinable(condition, query.truth)});
      each_slot(condition, [&](std::uint32_t slot) { part.slots.set(slot); });
      if (part.is_joinable) part.facts = count_facts(condition.atom.symbol);
    }
  }

  void plan(Deadline& deadline) {
    if (query_.seed) add_stage({{match_of(*query_.seed)}});
    for (add_ready_tests(); unbound_.any(); add_ready_tests()) {
      deadline.tick(16 * (1 + parts_.size()));
      add_next_stage();
    }
  }

 private:
  struct Part {
    const Condition* condition;
    Slots slots;
    bool is_joinable;
    double facts = 0;        // of its predicate, in the initial state
    Slots probed_with = {};  // the variables that were unbound at its last semi-join
  };

  double count_facts(SymbolId id) const {
    const Symbol& symbol = task_.symbols[id];
    if (symbol.source == Source::kStatic) return atoms_of(symbol, task_.static_facts).size();
    return 1 + atoms_of(symbol, task_.initial.facts).size();
  }

  bool is_bound(Term term) const { return !term.is_variable || !unbound_[term.index]; }

  const Variable& variable_in(std::uint32_t slot) const {
    const auto has_slot = [&](const Variable& variable) { return variable.slot == slot; };
    return *std::find_if(query_.variables.begin(), query_.variables.end(), has_slot);
  }

  // The expected number of facts that match one binding of the bound variables. In grounding, facts
  // pile up: a robot that starts in one place ends up in all.
  double fan_out(const Part& part) const {
    const Pattern& pattern = part.condition->atom;
    const Symbol& symbol = task_.symbols[pattern.symbol];
    const auto bound = [&](Term term) { return is_bound(term); };
    const bool piles_up = query_.seed && symbol.source != Source::kStatic &&
                          std::none_of(pattern.terms.begin(), pattern.terms.end(), bound);
    double rows = part.facts;
    for (std::size_t index = 0; index < pattern.terms.size(); ++index) {
      const double objects =
          1 + std::min<double>(symbol.positions[index].high - symbol.positions[index].low,
                               task_.types[symbol.types[index]].objects.size());
      if (is_bound(pattern.terms[index])) rows /= objects;
      if (piles_up) rows = std::max(rows, objects);
    }
    return rows;
  }

  // The unbound variables that are no witnesses, and those that atoms link with them.
  Slots variables_that_matter() const {
    Slots matter = unbound_ & ~query_.witnesses;
    if (matter == unbound_) return matter;
    for (Slots before; before != matter;) {
      before = matter;
      for (const Part& part : parts_) {
        if (part.is_joinable && (part.slots & matter).any()) matter |= part.slots & unbound_;
      }
    }
    return matter;
  }

  void add_next_stage() {
    Slots wanted = variables_that_matter();
    if (wanted.none()) wanted = unbound_;
    const Part* best = nullptr;
    double least = std::numeric_limits<double>::infinity();
    for (const Part& part : parts_) {
      if (!part.is_joinable || (part.slots & wanted).none()) continue;
      if (const double rows = fan_out(part); rows < least) {
        least = rows;
        best = &part;
      }
    }
    if (least >= kManyFacts) add_probes(best);
    for (const Variable& variable : query_.variables) {
      if (!wanted[variable.slot]) continue;
      const Type& type = task_.types[variable.type];
      if (!best || (best->slots[variable.slot] && kSmallType * type.objects.size() < least)) {
        return add_stage({{}, &variable, &type});
      }
    }
    add_stage_for(*best, /*has_rivals=*/least >= kManyFacts);
  }

  // Its rivals are the other atoms that lack only the same one variable.
  void add_stage_for(const Part& best, bool has_rivals) {
    const Slots outputs = best.slots & unbound_;
    const Condition* const first = best.condition;
    has_rivals &= outputs.count() == 1;
    std::vector<Join::Match> matches;
    std::vector<Part> others;
    for (const Part& part : parts_) {
      const bool is_rival = has_rivals && part.is_joinable && (part.slots & unbound_) == outputs;
      if (part.condition == first || is_rival) {
        matches.push_back(match_of(*part.condition));
      } else {
        others.push_back(part);
      }
    }
    parts_ = std::move(others);
    add_stage({std::move(matches)});
  }

  void add_stage(Join::Stage stage) {
    const Slots before = unbound_;
    if (stage.variable) unbound_.reset(stage.variable->slot);
    for (const Join::Match& match : stage.matches) {
      for (const Join::Output& output : match.outputs) unbound_.reset(output.slot);
      const bool may_lack_facts = match.symbol->source == Source::kFluent && !match.is_seed;
      if (may_lack_facts) join_.fluent_symbols_.push_back(match.lookup.symbol);
    }
    join_.stages_.push_back(std::move(stage));
    if ((before & ~unbound_ & ~query_.witnesses).any()) {
      join_.first_witness_stage_ = join_.stages_.size();
    }
  }

  // For the atoms that the stages so far have bound in part, and that the next one leaves aside.
  void add_probes(const Part* next) {
    if (join_.stages_.empty()) return;
    for (Part& part : parts_) {
      const Slots open = part.slots & unbound_;
      if (!part.is_joinable || open == part.slots || open == part.probed_with) continue;
      if (next && (open & ~next->slots).none()) continue;
      part.probed_with = open;
      join_.stages_.back().probes.push_back(match_of(*part.condition));
    }
  }

  void add_ready_tests() {
    auto& tests = join_.stages_.empty() ? join_.opening_tests_ : join_.stages_.back().tests;
    const auto is_ready = [&](const Part& part) { return (part.slots & unbound_).none(); };
    // Literals are cheap, so they are tested first.
    for (const bool is_literal : {true, false}) {
      for (const Part& part : parts_) {
        if (!is_ready(part) || (part.condition->kind <= Condition::kSame) != is_literal) continue;
        tests.push_back(part.condition);
      }
    }
    parts_.erase(std::remove_if(parts_.begin(), parts_.end(), is_ready), parts_.end());
  }

  Join::Match match_of(const Condition& part) const {
    const Pattern& pattern = part.atom;
    Join::Match match{&part, &task_.symbols[pattern.symbol], {}, {}, {}, &part == query_.seed};
    std::vector<bool> is_given;
    Slots seen;
    for (std::uint32_t position = 0; position < pattern.terms.size(); ++position) {
      const Term term = pattern.terms[position];
      is_given.push_back(is_bound(term));
      if (is_bound(term)) {
        match.inputs.emplace_back(position, term);
      } else {
        const Type* type = &task_.types[variable_in(term.index).type];
        match.outputs.push_back({position, term.index, type, seen[term.index]});
        seen.set(term.index);
      }
    }
    match.lookup = index_.lookup(pattern.symbol, is_given);
    return match;
  }

  const Task& task_;
  const Query& query_;
  FactIndex& index_;
  Join& join_;
  Slots unbound_;
  std::vector<Part> parts_;  // that have no place yet
};

Join::Join(const Task& task, const Query& query, FactIndex& index, Deadline& deadline)
    : truth_(query.truth) {
  deadline.tick(16 * (1 + query.parts.size()));
  JoinPlanner(task, query, index, *this).plan(deadline);
}

}  // namespace sofai
