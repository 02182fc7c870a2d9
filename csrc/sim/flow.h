// A system of differential equations, solved by Taylor series with automatic differentiation
// (Moore, "Interval Analysis", 1966; Jorba and Zou, Experimental Mathematics, 2005). Where the
// solution is a polynomial, one expansion is exact for all time.
#pragma once

#include <map>

#include "sim/polynomial.h"
#include "sim/world.h"

namespace sofai {

// By symbol: whether a continuous effect or a process changes it.
std::vector<bool> continuous_symbols(const Task& task);

// Its formulas are compiled into a tape of nodes. It belongs to one thread.
class Flow {
 public:
  using Node = std::uint32_t;
  using Gradient = std::map<Node, Node>;  // by a fluent's node: the partial derivative
  static constexpr Node kZero = kNone;    // it takes no place on the tape

  Flow(const Task& task, World& world) : is_continuous(continuous_symbols(task)), world_(world) {}

  void clear();
  // The amount of an increase or a decrease is added to the rate of its fluent.
  void add_rate(const Update& update, const Binding& binding);
  // The first side of a comparison minus its second.
  Node add_difference(const Condition& comparison, const Binding& binding);

  // Formulas from nodes, for rates that the task does not spell out. These take and give kZero.
  Node sum(Node left, Node right);
  Node product(Node left, Node right);
  Node quotient(Node left, Node right);
  Node negative(Node node);
  Node add_excess(Node node, double bound);  // a difference, as of a comparison
  // The fluent of an increase or a decrease, and its amount with the sign.
  std::pair<Node, Node> add_term(const Update& update, const Binding& binding);
  Node rate(Node fluent) const { return tape_[fluent].left; }
  void set_rate(Node fluent, Node rate);
  double value(Node node) const { return node == kZero ? 0 : tape_[node].number; }  // at present
  Gradient gradient_of(Node node, double factor);
  // The present values of the partial derivatives that are not 0, sorted by fluent.
  std::vector<std::pair<Atom, double>> slopes_of(Node node);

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
    double number = 0;  // its value at present
    int degree = -1;    // above kMaxDegree if it is no polynomial of such a degree
  };

  Node compile(const Expression& expression, const Binding& binding);
  Node compile_operation(const Expression& expression, const Binding& binding);
  Node add(Expression::Kind kind, Node left, Node right, double number);
  Node number(double value);
  Node variable(Atom fluent);
  Node operation(Expression::Kind kind, Node left, Node right);
  Node combine(Expression::Kind kind, Node left, Node right);
  void add_gradient(Node node, Node factor, Gradient& gradient);
  Atom fluent_at(Node node) const;
  void expand_lines();
  void expand_series();
  int find_degree(Node node);
  double coefficient(Node node, int power) const;
  double reach_of(Node node) const;
  bool is_number(Node node) const { return tape_[node].kind == Expression::kNumber; }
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
