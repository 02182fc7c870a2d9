#include "datalog/splitting.h"

#include <map>

namespace sofai::datalog {
namespace {

using Variables = std::vector<std::uint32_t>;  // sorted

bool mentions(const Variables& variables, std::uint32_t variable) {
  return std::binary_search(variables.begin(), variables.end(), variable);
}

Variables variables_of(const Literal& literal) {
  Variables variables;
  for (const Term term : literal.terms) {
    if (term.is_variable) variables.push_back(term.index);
  }
  std::sort(variables.begin(), variables.end());
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  return variables;
}

// A literal of the body, or an intermediate result.
struct Table {
  Variables variables;
  double rows;  // expected, when all that can be derived has been
};

// Chooses the joins for one clause. Tables are numbered as they come, with the body's first.
class JoinOrder {
 public:
  struct Step {
    std::uint32_t left, right;  // the second is kNone for a projection
  };

  JoinOrder(const Program& program, const Clause& clause, Deadline& deadline)
      : clause_(clause), deadline_(deadline), uses_(clause.ranges.size()) {
    for (const std::uint32_t variable : variables_of(clause.head)) uses_[variable] = kInHead;
    for (const Literal& literal : clause.body) {
      Table table{variables_of(literal), 0};
      table.rows = bindings_of(table.variables);
      table.rows = std::min(table.rows, program.relations[literal.relation].rows);
      add(std::move(table));
    }
    for (std::uint32_t variable = cheapest_variable(); variable != kNone;
         variable = cheapest_variable()) {
      const Variables bucket = tables_with(variable);
      bucket.size() == 1 ? join(bucket[0], kNone) : join_all(bucket);
    }
    join_all(open_);
    if (steps.empty()) join(0, kNone);
  }

  std::vector<Table> tables;
  std::vector<Step> steps;  // the last makes the head

 private:
  static constexpr int kInHead = 1 << 20;

  double bindings_of(const Variables& variables) const {
    double count = 1;
    for (const std::uint32_t variable : variables) {
      count *= std::max<double>(1, clause_.ranges[variable]->objects.size());
    }
    return count;
  }

  // All of its variables stay.
  Table product(const Table& left, const Table& right) const {
    deadline_.tick(16);
    Table both;
    std::set_union(left.variables.begin(), left.variables.end(), right.variables.begin(),
                   right.variables.end(), std::back_inserter(both.variables));
    const double left_density = left.rows / bindings_of(left.variables);
    const double right_density = right.rows / bindings_of(right.variables);
    both.rows = left_density * right_density * bindings_of(both.variables);
    return both;
  }

  Variables tables_with(std::uint32_t variable) const {
    deadline_.tick(2 * open_.size());
    Variables bucket;
    for (const std::uint32_t table : open_) {
      if (mentions(tables[table].variables, variable)) bucket.push_back(table);
    }
    return bucket;
  }

  // The one whose tables have the smallest join. kNone if only the head's are left.
  std::uint32_t cheapest_variable() const {
    std::pair<double, std::uint32_t> best(Deadline::kNever, kNone);
    for (std::uint32_t variable = 0; variable < uses_.size(); ++variable) {
      if (uses_[variable] == 0 || uses_[variable] >= kInHead) continue;
      if (uses_[variable] == 1) return variable;
      Table all{{}, 1};
      for (const std::uint32_t table : tables_with(variable)) all = product(all, tables[table]);
      best = std::min(best, {all.rows, variable});
    }
    return best.second;
  }

  // The smallest table goes first, with the partner that gives the fewest rows.
  void join_all(Variables bucket) {
    const auto take_least = [&](const auto& rows_of) {
      const auto is_less = [&](std::uint32_t a, std::uint32_t b) {
        return rows_of(a) < rows_of(b);
      };
      const auto least = std::min_element(bucket.begin(), bucket.end(), is_less);
      const std::uint32_t table = *least;
      bucket.erase(least);
      return table;
    };
    while (bucket.size() > 1) {
      const std::uint32_t left = take_least([&](std::uint32_t id) { return tables[id].rows; });
      join(left,
           take_least([&](std::uint32_t id) { return product(tables[left], tables[id]).rows; }));
      bucket.push_back(tables.size() - 1);
    }
  }

  // The result keeps the variables that the head or another table has.
  void join(std::uint32_t left, std::uint32_t right) {
    Table result = right == kNone ? tables[left] : product(tables[left], tables[right]);
    close(left);
    if (right != kNone) close(right);
    const auto is_done = [&](std::uint32_t variable) { return uses_[variable] == 0; };
    Variables& kept = result.variables;
    kept.erase(std::remove_if(kept.begin(), kept.end(), is_done), kept.end());
    result.rows = std::min(result.rows, bindings_of(kept));
    add(std::move(result));
    steps.push_back({left, right});
  }

  void add(Table table) {
    for (const std::uint32_t variable : table.variables) ++uses_[variable];
    open_.push_back(tables.size());
    tables.push_back(std::move(table));
  }

  void close(std::uint32_t table) {
    for (const std::uint32_t variable : tables[table].variables) --uses_[variable];
    open_.erase(std::find(open_.begin(), open_.end(), table));
  }

  const Clause& clause_;
  Deadline& deadline_;
  std::vector<int> uses_;  // by variable: the open tables that have it
  Variables open_;         // the tables that have not been joined yet
};

// One step of a clause as a rule, whose variables are numbered as its body first mentions them.
class RuleWriter {
 public:
  RuleWriter(const Clause& clause, const std::vector<Derivation>& parts) {
    for (const Derivation& part : parts) {
      for (const Term term : part.literal.terms) {
        if (has(term)) continue;
        variables.push_back(term.index);
        rule.ranges.push_back(clause.ranges[term.index]);
      }
      rule.body.push_back(renamed(part.literal));
    }
    for (const auto& [first, second] : clause.unequal) {
      if (has(first) && has(second)) rule.unequal.emplace_back(renamed(first), renamed(second));
    }
  }

  Literal renamed(Literal literal) const {
    for (Term& term : literal.terms) term = renamed(term);
    return literal;
  }

  Clause rule;
  std::vector<std::uint32_t> variables;  // by their new numbers

 private:
  std::uint32_t number_of(Term term) const {
    return std::find(variables.begin(), variables.end(), term.index) - variables.begin();
  }
  bool has(Term term) const { return !term.is_variable || number_of(term) < variables.size(); }
  Term renamed(Term term) const { return term.is_variable ? Term{true, number_of(term)} : term; }
};

// Equal for rules that differ only in the relation of their head.
std::vector<std::uintptr_t> signature_of(const Clause& rule) {
  std::vector<std::uintptr_t> signature{rule.head.terms.size(), rule.body.size(),
                                        rule.unequal.size()};
  const auto add = [&](Term term) { signature.push_back(2 * term.index + term.is_variable); };
  for (const Term term : rule.head.terms) add(term);
  for (const Literal& literal : rule.body) {
    signature.push_back(literal.relation);
    for (const Term term : literal.terms) add(term);
  }
  for (const auto& [first, second] : rule.unequal) {
    add(first);
    add(second);
  }
  for (const Type* range : rule.ranges)
    signature.push_back(reinterpret_cast<std::uintptr_t>(range));
  return signature;
}

class Splitter {
 public:
  Splitter(Program& program, SplitProgram& split, Deadline& deadline)
      : program_(program), split_(split), deadline_(deadline) {}

  Derivation split(std::uint32_t number) {
    const Clause& clause = program_.clauses[number];
    const JoinOrder order(program_, clause, deadline_);
    std::vector<Derivation> derivations;  // by table
    for (const Literal& literal : clause.body) derivations.push_back({literal});
    for (const JoinOrder::Step& step : order.steps) {
      deadline_.tick(256 + 4 * clause.unequal.size());
      std::vector<Derivation> parts;
      parts.push_back(std::move(derivations[step.left]));
      if (step.right != kNone) parts.push_back(std::move(derivations[step.right]));
      RuleWriter writer(clause, parts);
      Literal head = clause.head;
      if (&step == &order.steps.back()) {
        writer.rule.head = writer.renamed(head);
        writer.rule.action = clause.action;
        writer.rule.weight = clause.weight;
        add(writer.rule, number);
      } else {
        head = intermediate_result(writer, order.tables[derivations.size()].variables);
      }
      derivations.push_back({std::move(head), std::move(parts)});
    }
    return std::move(derivations.back());
  }

 private:
  Literal intermediate_result(RuleWriter& writer, const Variables& kept) {
    Literal head{kNone, {}};
    for (const std::uint32_t variable : writer.variables) {
      if (mentions(kept, variable)) head.terms.push_back({true, variable});
    }
    Clause& rule = writer.rule;
    rule.head = writer.renamed(head);
    const auto [known, is_new] = relations_.try_emplace(signature_of(rule));
    if (is_new) {
      const auto is_static = [&](const Literal& part) {
        return program_.relations[part.relation].is_static;
      };
      known->second =
          program_.add_relation({std::all_of(rule.body.begin(), rule.body.end(), is_static)});
      rule.head.relation = known->second;
      add(rule, kNone);
    }
    head.relation = known->second;
    return head;
  }

  void add(const Clause& rule, std::uint32_t clause) {
    split_.rules.push_back(rule);
    split_.clauses.push_back(clause);
  }

  Program& program_;
  SplitProgram& split_;
  Deadline& deadline_;
  std::map<std::vector<std::uintptr_t>, RelationId> relations_;  // by the signature of their rule
};

}  // namespace

SplitProgram::SplitProgram(Program& program, Deadline& deadline) {
  Splitter splitter(program, *this, deadline);
  for (std::uint32_t clause = 0; clause < program.clauses.size(); ++clause) {
    derivations.push_back(splitter.split(clause));
  }
}

}  // namespace sofai::datalog
