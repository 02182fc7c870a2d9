#include "sim/flow.h"

namespace sofai {
namespace {

constexpr int kNoPolynomial = kMaxDegree + 1;
// A series is used over this share of its radius of convergence. Its error is then about the share
// to the power of kMaxDegree + 1, which is 2e-14.
constexpr double kShareOfRadius = 0.155;
// A fluent whose series reaches less far than this is about to become infinite.
constexpr double kLeastReach = 1e-12;
// A comparison that divides by a number which passes through zero is taken across in such steps.
constexpr double kStepAtPole = 1e-7;

}  // namespace

std::vector<bool> continuous_symbols(const Task& task) {
  std::vector<bool> is_continuous(task.symbols.size());
  const auto note = [&](const Effect& effect) {
    for (const Update& update : effect.updates) is_continuous[update.function.symbol] = true;
  };
  for (const Action& process : task.processes) each_effect(process.effect, note);
  for (const Action& action : task.actions) {
    for (const Effect& effect : timed_effects(action)) {
      if (effect.moment == Moment::kOverAll) each_effect(effect, note);
    }
  }
  return is_continuous;
}

void Flow::clear() {
  tape_.clear();
  variables_.clear();
  nodes_.clear();
  is_linear_ = true;
}

inline Flow::Node Flow::add(Expression::Kind kind, Node left, Node right, double number) {
  Entry& entry = tape_.emplace_back();
  entry.kind = kind;
  entry.left = left;
  entry.right = right;
  entry.number = number;
  return tape_.size() - 1;
}

inline Flow::Node Flow::number(double value) {
  return add(Expression::kNumber, kNone, kNone, value);
}

inline Flow::Node Flow::variable(Atom fluent) {
  if (const Node* known = nodes_.find(fluent)) return *known;
  variables_.emplace_back(fluent, tape_.size());
  return nodes_[fluent] = add(Expression::kFunction, kNone, kNone, world_.value(fluent));
}

inline Flow::Node Flow::combine(Expression::Kind kind, Node left, Node right) {
  const double value = updated(update_for(kind), tape_[left].number, tape_[right].number);
  if (is_number(left) && is_number(right)) return number(value);
  if (kind == Expression::kMultiply || kind == Expression::kDivide) is_linear_ = false;
  return add(kind, left, right, value);
}

// Where both are numbers, the result takes the place of `left`, which nothing else may read.
inline Flow::Node Flow::operation(Expression::Kind kind, Node left, Node right) {
  if (!is_number(left) || !is_number(right)) return combine(kind, left, right);
  tape_[left].number = updated(update_for(kind), tape_[left].number, tape_[right].number);
  if (right + 1 == tape_.size()) tape_.pop_back();
  return left;
}

inline Flow::Node Flow::compile(const Expression& expression, const Binding& binding) {
  if (expression.kind == Expression::kNumber) return number(expression.number);
  if (!expression.operands.empty()) return compile_operation(expression, binding);
  if (expression.kind == Expression::kFunction && is_continuous[expression.function.symbol]) {
    return variable(expression.function.ground(binding));
  }
  return number(world_.value(expression, binding));
}

Flow::Node Flow::compile_operation(const Expression& expression, const Binding& binding) {
  Node result = compile(expression.operands[0], binding);
  for (std::size_t index = 1; index < expression.operands.size(); ++index) {
    result = operation(expression.kind, result, compile(expression.operands[index], binding));
  }
  return result;
}

void Flow::add_rate(const Update& update, const Binding& binding) {
  const Node fluent = variable(update.function.ground(binding));
  const Node before = tape_[fluent].left == kNone ? number(0) : tape_[fluent].left;
  const Node amount = compile(update.amount, binding);
  const bool rises = update.kind == Update::kIncrease;
  const Node rate = operation(rises ? Expression::kAdd : Expression::kSubtract, before, amount);
  set_rate(fluent, rate);
}

void Flow::set_rate(Node fluent, Node rate) {
  tape_[fluent].left = rate;
  is_linear_ &= rate == kZero || is_number(rate);
}

Flow::Node Flow::add_difference(const Condition& comparison, const Binding& binding) {
  const Node left = compile(comparison.sides[0], binding);
  const Node right = compile(comparison.sides[1], binding);
  return add(Expression::kSubtract, left, right, value(left) - value(right));
}

Flow::Node Flow::add_excess(Node node, double bound) {
  const Node left = node == kZero ? number(0) : node;
  return add(Expression::kSubtract, left, number(bound), value(left) - bound);
}

std::pair<Flow::Node, Flow::Node> Flow::add_term(const Update& update, const Binding& binding) {
  const Node fluent = variable(update.function.ground(binding));
  const Node amount = compile(update.amount, binding);
  return {fluent, update.kind == Update::kIncrease ? amount : negative(amount)};
}

// The result is a new node even where `left` is kZero, since `add_rate` may overwrite a number.
Flow::Node Flow::sum(Node left, Node right) {
  if (right == kZero) return left;
  return combine(Expression::kAdd, left == kZero ? number(0) : left, right);
}

Flow::Node Flow::product(Node left, Node right) {
  return left == kZero || right == kZero ? kZero : combine(Expression::kMultiply, left, right);
}

Flow::Node Flow::quotient(Node left, Node right) {
  return left == kZero ? kZero : combine(Expression::kDivide, left, right);
}

Flow::Node Flow::negative(Node node) {
  return node == kZero ? kZero : combine(Expression::kSubtract, number(0), node);
}

Flow::Gradient Flow::gradient_of(Node node, double factor) {
  Gradient gradient;
  add_gradient(node, number(factor), gradient);
  return gradient;
}

// The chain rule, from the top of a formula down.
void Flow::add_gradient(Node node, Node factor, Gradient& gradient) {
  const Entry entry = tape_[node];
  if (entry.kind == Expression::kNumber) return;
  if (entry.kind == Expression::kFunction) {
    Node& slope = gradient.try_emplace(node, kZero).first->second;
    slope = sum(slope, factor);
  } else if (entry.kind == Expression::kMultiply) {
    add_gradient(entry.left, product(factor, entry.right), gradient);
    add_gradient(entry.right, product(factor, entry.left), gradient);
  } else if (entry.kind == Expression::kDivide) {
    const Node scaled = quotient(factor, entry.right);
    add_gradient(entry.left, scaled, gradient);
    add_gradient(entry.right, negative(product(scaled, node)), gradient);
  } else {
    add_gradient(entry.left, factor, gradient);
    add_gradient(entry.right, entry.kind == Expression::kAdd ? factor : negative(factor), gradient);
  }
}

std::vector<std::pair<Atom, double>> Flow::slopes_of(Node node) {
  std::vector<std::pair<Atom, double>> slopes;
  for (const auto& [fluent, slope] : gradient_of(node, 1)) {
    if (value(slope) != 0) slopes.emplace_back(fluent_at(fluent), value(slope));
  }
  std::sort(slopes.begin(), slopes.end());
  return slopes;
}

Atom Flow::fluent_at(Node node) const {
  const auto is_it = [&](const auto& variable) { return variable.second == node; };
  return std::find_if(variables_.begin(), variables_.end(), is_it)->first;
}

// A fluent that its own rate depends on is met again while it still counts as no polynomial.
int Flow::find_degree(Node node) {
  Entry& entry = tape_[node];
  if (entry.degree >= 0) return entry.degree;
  if (entry.left == kNone) return entry.degree = 0;
  if (entry.kind == Expression::kFunction) {
    entry.degree = kNoPolynomial;
    return entry.degree = std::min(find_degree(entry.left) + 1, kNoPolynomial);
  }
  const int left = find_degree(entry.left), right = find_degree(entry.right);
  int degree = std::max(left, right);
  if (entry.kind == Expression::kMultiply) degree = std::min(left + right, kNoPolynomial);
  if (entry.kind == Expression::kDivide && right > 0) degree = kNoPolynomial;
  return entry.degree = degree;
}

std::optional<Atom> Flow::expand(Deadline& deadline) {
  for (const auto& [fluent, node] : variables_) {
    if (tape_[node].left == kNone || !std::isnan(tape_[node].number)) continue;
    tape_[node].number = 0;
    world_.set_value(fluent, 0);
  }
  is_linear_ ? expand_lines() : expand_series();
  deadline.tick(tape_.size() * (order_ + 1) * 2);
  for (const auto& [fluent, node] : variables_) {
    if (tape_[node].left == kNone) continue;
    if (!std::isfinite(row(node)[1])) return fluent;
    if (!is_exact_ && !(reach_of(node) >= kLeastReach)) return fluent;
  }
  return std::nullopt;
}

// Constant rates, and only sums of fluents, are the commonest case, and take a single pass.
void Flow::expand_lines() {
  is_exact_ = true;
  order_ = 1;
  if (coefficients_.size() < 2 * tape_.size()) coefficients_.resize(2 * tape_.size());
  double* own = coefficients_.data();
  for (Entry& entry : tape_) {
    if (entry.right == kNone) {
      own[0] = entry.number;
      own[1] = entry.left == kNone ? 0 : tape_[entry.left].number;
    } else {
      const double sign = entry.kind == Expression::kAdd ? 1 : -1;
      own[0] = row(entry.left)[0] + sign * row(entry.right)[0];
      own[1] = row(entry.left)[1] + sign * row(entry.right)[1];
    }
    entry.degree = own[1] != 0;
    own += 2;
  }
}

void Flow::expand_series() {
  int degree = 0;
  for (Node node = 0; node < tape_.size(); ++node) degree = std::max(degree, find_degree(node));
  is_exact_ = degree < kNoPolynomial;
  order_ = std::min(degree, kMaxDegree);
  const std::size_t size = tape_.size() * (order_ + 1);
  if (coefficients_.size() < size) coefficients_.resize(size);
  for (int power = 0; power <= order_; ++power) {
    for (Node node = 0; node < tape_.size(); ++node) {
      const bool is_zero = power > tape_[node].degree;
      coefficients_[node * (order_ + 1) + power] = is_zero ? 0 : coefficient(node, power);
    }
  }
}

// It needs the lower coefficients of all nodes, and this one of the operands.
inline double Flow::coefficient(Node node, int power) const {
  const Entry& entry = tape_[node];
  if (entry.right == kNone) return power == 0 ? entry.number : row(entry.left)[power - 1] / power;
  const double *left = row(entry.left), *right = row(entry.right);
  if (entry.kind == Expression::kAdd) return left[power] + right[power];
  if (entry.kind == Expression::kSubtract) return left[power] - right[power];
  const int last = std::min(power, tape_[entry.right].degree);
  double sum = 0;
  if (entry.kind == Expression::kMultiply) {
    const int first = std::max(0, power - tape_[entry.left].degree);
    for (int part = first; part <= last; ++part) sum += right[part] * left[power - part];
    return sum;
  }
  for (int part = 1; part <= last; ++part) sum += right[part] * row(node)[power - part];
  return updated(Update::kScaleDown, left[power] - sum, right[0]);
}

bool Flow::is_at_rest() const {
  return std::none_of(variables_.begin(), variables_.end(), [&](const auto& variable) {
    return direction_of(series(variable.second)) != 0;
  });
}

double Flow::reach() const {
  double reach = Deadline::kNever;
  if (is_exact_) return reach;
  for (const auto& [fluent, node] : variables_) reach = std::min(reach, reach_of(node));
  for (Node node = 0; node < tape_.size(); ++node) {
    const Entry& entry = tape_[node];
    if (entry.kind != Expression::kDivide && entry.kind != Expression::kMultiply) continue;
    if (std::isfinite(row(node)[0])) {
      reach = std::min(reach, std::max(kStepAtPole, reach_of(node)));
    } else if (row(entry.right)[0] == 0 && direction_of(series(entry.right)) != 0) {
      reach = std::min(reach, kStepAtPole);
    }
  }
  return reach;
}

// The radius is estimated from the upper half of the coefficients, since some of them may be 0.
double Flow::reach_of(Node node) const {
  double radius = Deadline::kNever;
  if (tape_[node].degree < kNoPolynomial) return radius;
  const double scale = std::max(1.0, std::abs(row(node)[0]));
  int estimates = 0;
  for (int power = kMaxDegree; power >= kMaxDegree / 2 && estimates < 2; --power) {
    const double size = std::abs(row(node)[power]);
    if (!std::isfinite(size)) return 0;
    if (size == 0) continue;
    radius = std::min(radius, std::pow(scale / size, 1.0 / power));
    ++estimates;
  }
  return kShareOfRadius * radius;
}

std::optional<Atom> Flow::moving_fluent_in(Node node) const {
  const Entry& entry = tape_[node];
  if (entry.degree == 0) return std::nullopt;
  if (entry.kind == Expression::kFunction) return fluent_at(node);
  const std::optional<Atom> left = moving_fluent_in(entry.left);
  return left ? left : moving_fluent_in(entry.right);
}

double Flow::rate_of(Atom fluent) const {
  const Node* node = nodes_.find(fluent);
  return node && tape_[*node].left != kNone ? series(tape_[*node].left).at(span_) : 0;
}

void Flow::values_after(double span, std::vector<Value>& values) {
  span_ = span;
  values.clear();
  for (const auto& [fluent, node] : variables_) {
    if (tape_[node].left != kNone) values.emplace_back(fluent, series(node).at(span) + 0.0);
  }
}

}  // namespace sofai
