// A system of differential equations, solved by Taylor series with automatic differentiation
// (Moore, "Interval Analysis", 1966; Jorba and Zou, Experimental Mathematics, 2005). Where the
// solution is a polynomial, one expansion is exact for all time.
#pragma once

#include "sim/polynomial.h"
#include "sim/world.h"

namespace sofai {

// By symbol: whether a continuous effect or a process changes it.
std::vector<bool> continuous_symbols(const Task& task);

// Its formulas are compiled into a tape of nodes. It belongs to one thread.
class Flow {
 public:
  using Node = std::uint32_t;

  Flow(const Task& task, World& world) : is_continuous(continuous_symbols(task)), world_(world) {}

  void clear();
  // The amount of an increase or a decrease is added to the rate of its fluent.
  void add_rate(const Update& update, const Binding& binding);
  // The first side of a comparison minus its second.
  Node add_difference(const Condition& comparison, const Binding& binding);

  // Expands all nodes around the world's state. A fluent that has a rate and no value starts from
  // 0. It returns a fluent whose rate is undefined or grows without bound, if there is one.
  std::optional<Atom> expand(Deadline& deadline);

  // These refer to the latest expansion.
  bool is_at_rest() const;
  double reach() const;  // how long it stays accurate
  Polynomial series(Node node) const {
    Polynomial series;
    const double* own = row(node);
    series.degree = std::min(tape_[node].degree, order_);
    while (series.degree > 0 && own[series.degree] == 0) --series.degree;
    for (int power = 0; power <= series.degree; ++power) series.coefficients[power] = own[power];
    return series;
  }
  double tolerance_of(Node difference) const {
    return tolerance_between(row(tape_[difference].left)[0], row(tape_[difference].right)[0]);
  }
  std::optional<Atom> moving_fluent_in(Node node) const;
  double rate_of(Atom fluent) const;  // where `values_after` was last asked for
  void values_after(double span, std::vector<Value>& values);  // of those that move

  const std::vector<bool> is_continuous;

 private:
  // A number, a fluent whose rate is `left`, or an operation on `left` and `right`.
  struct Entry {
    Expression::Kind kind = Expression::kNumber;
    Node left = kNone, right = kNone;
    double number = 0;
    int degree = -1;  // above kMaxDegree if it is no polynomial of such a degree
  };

  Node compile(const Expression& expression, const Binding& binding);
  Node compile_operation(const Expression& expression, const Binding& binding);
  Node add(Expression::Kind kind, Node left, Node right, double number);
  Node number(double value);
  Node variable(Atom fluent);
  Node operation(Expression::Kind kind, Node left, Node right);
  void expand_lines();
  void expand_series();
  int find_degree(Node node);
  double coefficient(Node node, int power) const;
  double reach_of(Node node) const;
  const double* row(Node node) const { return &coefficients_[node * (order_ + 1)]; }

  World& world_;
  std::vector<Entry> tape_;
  std::vector<std::pair<Atom, Node>> variables_;
  FlatMap<Node> nodes_;  // of the variables
  double span_ = 0;      // of `values_after`
  int order_ = 0;
  bool is_linear_ = true, is_exact_ = true;
  std::vector<double> coefficients_;  // a row for each node
};

}  // namespace sofai
