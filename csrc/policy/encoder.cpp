#include "policy/encoder.h"

#include <cstring>

#include "model/task_model.h"
#include "pddl/patterns.h"
#include "policy/plain_goals.h"
#include "policy/scales.h"
#include "policy/width_lookahead.h"

namespace sofai {
namespace {

// With so few objects, looking for twins costs more than the moves that it saves.
constexpr std::size_t kFewObjects = 24;
constexpr std::size_t kMostGoalPredicates = 32;  // that get traits of their own

// The rows of one level: one for each colour, in the order of the colours' first tokens.
struct OutputRows {
  OutputRows(const Partition& partition, std::uint32_t tokens)
      : partition(&partition), by_colour(partition.colour_limit(), kNone) {
    for (Token token = 0; token < tokens; ++token) {
      std::uint32_t& row = by_colour[partition.colour_of(token)];
      if (row != kNone) continue;
      row = members.size();
      members.push_back(token);
    }
  }

  std::uint32_t of(Token token) const { return by_colour[partition->colour_of(token)]; }

  const Partition* partition;
  std::vector<std::uint32_t> by_colour;
  std::vector<Token> members;  // by row: one of its tokens
};

void write_features(const Graph& graph, const OutputRows& rows, std::vector<float>& features) {
  features.resize(rows.members.size() * graph.features());
  for (std::size_t row = 0; row < rows.members.size(); ++row) {
    graph.write_features(rows.members[row], &features[row * graph.features()]);
  }
}

void write_level(const Graph& graph, const OutputRows& before, const OutputRows& rows,
                 Encoding::Level& level, Deadline& deadline) {
  level.selves.clear();
  level.sources.clear();
  level.targets.clear();
  // By row before: the last group of neighbours that had it. A maximum needs each row only once.
  std::vector<const Graph::Neighbours*> last_group(before.members.size());
  for (const Token token : rows.members) {
    for (const Graph::Neighbours& group : graph.neighbours(token)) {
      deadline.tick(2 + group.tokens.size());
      for (const Token neighbour : group.tokens) {
        const std::uint32_t source = before.of(neighbour);
        if (std::exchange(last_group[source], &group) == &group) continue;
        level.sources.push_back(source);
        level.targets.push_back(level.selves.size());
        level.targets.push_back(group.relation);
      }
    }
    level.selves.push_back(before.of(token));
  }
}

template <std::size_t kCount>
std::uint64_t with_traits(std::uint64_t signature, const std::array<float, kCount>& traits) {
  for (const float trait : traits) {
    std::uint32_t bits;
    std::memcpy(&bits, &trait, sizeof bits);
    signature = scramble(signature, bits);
  }
  return signature;
}

}  // namespace

Encoder::Encoder(const Task& given, const Shape& shape, const Layout& layout, Deadline& deadline,
                 std::shared_ptr<TaskModel> task_model)
    : plain_task_(with_plain_goals(given, deadline)),
      task(plain_task_ ? *plain_task_ : given),
      successors(task, deadline),
      deadline_(deadline),
      graph_(task, shape, layout, deadline),
      colouring_(graph_, layout.layers, deadline),
      schemas_(task.actions.size()),
      has_numbers_(task.features.count("numeric-fluents") > 0),
      has_costs_(!successors.costs.are_all_one()),
      looks_ahead_(layout.looks_ahead) {
  for (std::uint32_t index = 0; index < shape.actions.size(); ++index) {
    const Shape::Part& action = shape.actions[index];
    schemas_[action.id] = {index, action.arguments};
    action_parameters_ = std::max(action_parameters_, action.arguments.size());
  }
  sizes = {graph_.features(), graph_.relations(), action_parameters_,
           task.actions.size() + kBasicTraits};
  if (layout.takes_advice) {
    sizes.parameters += std::tuple_size_v<decltype(Hint::objects)>;
    number_goal_predicates(shape, layout);
    sizes.traits += kNumberTraits + Hint::kTraits + task.actions.size() + 2 * goal_predicate_count_;
    if (!task_model || plain_task_) {
      const auto unlimited = [] {
        return std::make_shared<MemoryBudget>(MemoryBudget::kUnlimited);
      };
      task_model = TaskModel::of(task, task_model ? task_model->memory : unlimited());
    }
    adviser_ = looks_ahead_
                   ? width_lookahead(task, shape, deadline)
                   : Adviser::for_task(std::move(task_model), shape, graph_.scales, deadline);
  }
  for (const Condition& goal : task.goals) {
    deadline.tick(4);
    if (is_basic_literal(goal)) {
      wanted_[goal.atom.base] = !goal.negated;
    } else {
      other_goals_.push_back(&goal);
    }
  }
  const bool can_find_twins = !has_numbers_ && other_goals_.empty();
  if (can_find_twins && task.object_names.size() > kFewObjects)
    twins_.emplace(task, shape.constants, deadline);
}

void Encoder::number_goal_predicates(const Shape& shape, const Layout& layout) {
  goal_predicates_.assign(task.symbols.size(), kNone);
  for (const Channel channel : layout.channels) {
    std::uint32_t& number = goal_predicates_[shape.predicates[channel.predicate].id];
    const bool has_room = goal_predicate_count_ < kMostGoalPredicates;
    if (channel.role != Channel::kTrue && number == kNone && has_room)
      number = goal_predicate_count_++;
  }
}

bool Encoder::set_advised(AdviceDemand demand) {
  is_advised_ = demand != AdviceDemand::kNone && adviser_ && adviser_->prepare(demand);
  return is_advised_;
}

const Plan& Encoder::find_moves(const State& state, Span<ObjectId> focus, const Plan& leading) {
  state_ = &state;
  focus_.assign(focus.begin(), focus.end());
  advice_ = is_advised_ ? &adviser_->advise(state) : nullptr;
  if (!other_goals_.empty()) look_at_other_goals();
  const char* allowed = twins_ ? twins_->representatives(state, focus).data() : nullptr;
  const Plan& actions = successors.applicable(allowed);
  moves_ = leading;
  outcomes_.clear();
  for (std::size_t index = 0; index < leading.size(); ++index) {
    outcomes_.push_back(outcome_of(leading, index));
  }
  if (advice_ && advice_->is_dead_end) return moves_;
  for (std::size_t index = 0; index < actions.size(); ++index) {
    const Outcome outcome = outcome_of(actions, index);
    if (!outcome.changes_state) continue;
    moves_.add(actions, index);
    outcomes_.push_back(outcome);
  }
  if (advice_) longest_way_ = std::max(longest_way_, advice_->steps_to_nearest_goal);
  if (advice_ && twins_) add_missing_hints();
  return moves_;
}

void Encoder::look_at_other_goals() {
  std::vector<ObjectId> objects;
  is_other_goal_met_.clear();
  for (const Condition* goal : other_goals_) {
    deadline_.tick(8);
    is_other_goal_met_.push_back(successors.world().holds(*goal, binding_));
    if (is_other_goal_met_.back()) continue;
    each_pattern_of_condition(*goal, [&](const Pattern& pattern) {
      for (const Term term : pattern.terms) {
        if (!term.is_variable) objects.push_back(term.index);
      }
    });
  }
  graph_.show_other_goals(objects);
}

// A relaxed plan may name a twin that does not represent its class.
void Encoder::add_missing_hints() {
  const Plan& steps = advice_->steps;
  std::vector<bool> is_among_moves(steps.size());
  for (std::size_t move = 0; move < moves_.size(); ++move) {
    if (const std::vector<Hint>* hints = hints_for(move))
      is_among_moves[hints - advice_->hints.data()] = true;
  }
  for (std::size_t step = 0; step < steps.size(); ++step) {
    if (is_among_moves[step] || !successors.is_applicable(steps, step)) continue;
    moves_.add(steps, step);
    outcomes_.push_back(outcome_of(steps, step));
  }
}

const std::vector<Hint>* Encoder::hints_for(std::size_t move) const {
  if (!advice_) return nullptr;
  const std::uint32_t* step =
      advice_->step_numbers.find(Advice::key_for(moves_.action(move), moves_.arguments(move)));
  return step ? &advice_->hints[*step] : nullptr;
}

Encoder::Outcome Encoder::outcome_of(const Plan& actions, std::size_t index) {
  World& world = successors.world();
  deadline_.tick(8);
  world.predict(actions.bind(task, index, binding_), binding_, change_);
  Outcome outcome;
  const auto turn = [&](Atom atom, bool becomes_true) {
    outcome.changes_state = true;
    const char* wanted = wanted_.find(atom);
    if (!wanted) return;
    if (*wanted == becomes_true) {
      outcome.wins_goal = true;
    } else {
      outcome.loses_goal = true;
    }
    const std::uint32_t number =
        goal_predicates_.empty() ? kNone : goal_predicates_[task.symbol_of(atom)];
    if (number != kNone)
      outcome.turned_goals |= std::uint64_t{1} << (2 * number + (*wanted != becomes_true));
  };
  const std::vector<Atom>& adds = change_.adds;
  for (const Atom atom : adds) {
    if (!world.has(atom)) turn(atom, true);
  }
  for (const Atom atom : change_.deletes) {
    deadline_.tick(1 + adds.size() / 8);
    const bool is_added_back = std::find(adds.begin(), adds.end(), atom) != adds.end();
    if (world.has(atom) && !is_added_back) turn(atom, false);
  }
  outcome.cost = successors.costs.of(world, change_);
  if (has_numbers_) add_change_of_numbers(outcome);
  if (!other_goals_.empty()) add_change_of_other_goals(outcome);
  return outcome;
}

void Encoder::add_change_of_numbers(Outcome& outcome) {
  double scarcest = std::numeric_limits<double>::infinity();
  for (const auto& [fluent, after] : change_.values) {
    const SymbolId function = task.symbol_of(fluent);
    const double use = successors.world().value(fluent) - after;
    if (task.symbols[function].is_tally || use == 0) continue;
    outcome.changes_state = true;
    if (graph_.scales.empty()) continue;
    const double scale = graph_.scales[function];
    outcome.numbers[kGain] = std::max(outcome.numbers[kGain], squashed(-use / scale));
    if (!(use > 0) || after / scale >= scarcest) continue;
    scarcest = after / scale;
    const double* reserve = advice_ ? advice_->reserves.find(fluent) : nullptr;
    outcome.numbers[kUse] = squashed(use / scale);
    outcome.numbers[kLeft] = squashed(scarcest);
    outcome.numbers[kReserve] = reserve ? squashed((*reserve - 2 * use) / scale) : 0;
    outcome.numbers[kIsShort] = outcome.numbers[kReserve] < 0;
  }
}

void Encoder::add_change_of_other_goals(Outcome& outcome) {
  deadline_.tick(16 + state_->facts.size() / 8 + state_->values.size() + 4 * other_goals_.size());
  World after = successors.world();
  after.commit(change_);
  for (std::size_t index = 0; index < other_goals_.size(); ++index) {
    const bool is_met = after.holds(*other_goals_[index], binding_);
    outcome.wins_goal |= is_met && !is_other_goal_met_[index];
    outcome.loses_goal |= !is_met && is_other_goal_met_[index];
  }
}

void Encoder::classify() {
  graph_.update(*state_, focus_);
  colouring_.update();
  classify_moves();
}

const Encoding& Encoder::encode() {
  classify();
  OutputRows rows(colouring_[0], graph_.tokens());
  write_features(graph_, rows, encoding_.tokens);
  encoding_.levels.resize(colouring_.layers());
  for (std::size_t layer = 0; layer < colouring_.layers(); ++layer) {
    deadline_.tick(graph_.tokens());
    OutputRows next(colouring_[layer + 1], graph_.tokens());
    write_level(graph_, rows, next, encoding_.levels[layer], deadline_);
    rows = std::move(next);
  }
  encoding_.arguments.clear();
  for (const std::uint32_t colour : kind_colours_) {
    encoding_.arguments.push_back(rows.by_colour[colour]);
  }
  return encoding_;
}

void Encoder::classify_moves() {
  if (has_costs_) compare_costs();
  kind_numbers_.clear();
  kinds_.clear();
  first_kinds_.assign(1, 0);
  kind_colours_.clear();
  hints_.clear();
  encoding_.traits.clear();
  const Partition& colours = colouring_.last();
  for (std::size_t move = 0; move < moves_.size(); ++move) {
    deadline_.tick(8);
    const Outcome& outcome = outcomes_[move];
    std::uint64_t signature = 4 * moves_.action(move) + 2 * outcome.wins_goal + outcome.loses_goal;
    if (outcome.turned_goals) signature = scramble(signature, outcome.turned_goals);
    if (has_costs_) signature = scramble(signature, std::hash<double>()(outcome.cost));
    if (has_numbers_) signature = with_traits(signature, outcome.numbers);
    for (const ObjectId object : moves_.arguments(move)) {
      signature = scramble(signature, colours.colour_of(object));
    }
    if (const std::vector<Hint>* hints = hints_for(move)) {
      classify_by_hints(move, signature, *hints);
    } else {
      put_in_kind(move, signature, nullptr);
    }
    first_kinds_.push_back(kinds_.size());
  }
}

// Of hints whose purposes look alike, the one with the nearest milestone stands for all.
void Encoder::classify_by_hints(std::size_t move, std::uint64_t signature,
                                const std::vector<Hint>& hints) {
  deadline_.tick(hints.size() * (8 + hints.size() / 2));
  purposes_.clear();
  for (const Hint& hint : hints) {
    std::uint64_t purpose = scramble(
        hint.milestone, 2 * hint.traits[Hint::kIsForSupply] + hint.traits[Hint::kIsMilestoneReady]);
    for (const ObjectId object : hint.objects) purpose = scramble(purpose, last_colour(object));
    purposes_.push_back(purpose);
  }
  for (std::size_t index = 0; index < hints.size(); ++index) {
    bool is_nearest = true;
    for (std::size_t other = 0; other < hints.size(); ++other) {
      is_nearest &=
          purposes_[other] != purposes_[index] ||
          std::pair(hints[index].distance, index) <= std::pair(hints[other].distance, other);
    }
    if (!is_nearest) continue;
    put_in_kind(move, with_traits(scramble(signature, purposes_[index]), hints[index].traits),
                &hints[index]);
  }
}

inline void Encoder::put_in_kind(std::size_t move, std::uint64_t signature, const Hint* hint) {
  std::uint32_t& number = kind_numbers_[key_of(signature)];
  if (number == 0) {
    number = kind_numbers_.size();
    add_kind(move, hint);
  }
  kinds_.push_back(number - 1);
  hints_.push_back(hint);
}

void Encoder::compare_costs() {
  mean_cost_ = 0;
  least_costs_.assign(task.actions.size(), std::numeric_limits<double>::infinity());
  for (std::size_t move = 0; move < moves_.size(); ++move) {
    double& least = least_costs_[moves_.action(move)];
    least = std::min(least, outcomes_[move].cost);
    mean_cost_ += outcomes_[move].cost / moves_.size();
  }
}

void Encoder::add_kind(std::size_t move, const Hint* hint) {
  const Shape::Part& schema = schemas_[moves_.action(move)];
  const Span<ObjectId> objects = moves_.arguments(move);
  for (std::size_t place = 0; place < action_parameters_; ++place) {
    kind_colours_.push_back(
        last_colour(place < objects.size() ? objects[schema.arguments[place]] : kNone));
  }
  for (std::size_t place = 0; place < sizes.parameters - action_parameters_; ++place) {
    kind_colours_.push_back(last_colour(hint ? hint->objects[place] : kNone));
  }

  const std::size_t first = encoding_.traits.size();
  encoding_.traits.resize(first + sizes.traits);
  encoding_.traits[first + schema.id] = 1;
  float* const traits = &encoding_.traits[first + schemas_.size()];
  const Outcome& outcome = outcomes_[move];
  traits[kWinsGoal] = outcome.wins_goal;
  traits[kLosesGoal] = outcome.loses_goal;
  if (mean_cost_ > 0) {
    const double cost = outcome.cost;
    traits[kCostInState] = (cost - mean_cost_) / (cost + mean_cost_);
    if (cost > 0) traits[kCostInSchema] = 1 - least_costs_[moves_.action(move)] / cost;
  }
  if (graph_.scales.empty()) return;

  float* const hint_traits =
      std::copy(outcome.numbers.begin(), outcome.numbers.end(), traits + kBasicTraits);
  traits[kBasicTraits + kIsAdvised] = !advice_ ? 0 : looks_ahead_ ? -1 : 1;
  float* const milestones = hint_traits + Hint::kTraits;
  float* const turned_goals = milestones + schemas_.size();
  for (std::size_t bit = 0; bit < 2 * goal_predicate_count_; ++bit)
    turned_goals[bit] = outcome.turned_goals >> bit & 1;
  if (!hint) return;
  std::copy(hint->traits.begin(), hint->traits.end(), hint_traits);
  milestones[schemas_[hint->milestone].id] = 1;
}

std::uint32_t Encoder::last_colour(ObjectId object) const {
  return colouring_.last().colour_of(object == kNone ? graph_.state_token() : object);
}

}  // namespace sofai
