#include "policy/graph.h"

#include <stdexcept>

#include "policy/difference.h"
#include "policy/scales.h"
#include "support/sort.h"

namespace sofai {
namespace {

enum Feature : std::uint32_t { kIsState, kInFocus, kFirstType };

// These are far above any real model's numbers, and keep a feature's number from overflowing.
constexpr std::uint32_t kMostRelations = 1 << 20;
constexpr std::size_t kMostChannels = 1 << 20;
constexpr std::uint32_t kMostCounts = 16;
// A number has a feature for each of these shares of its scale that it is above.
constexpr double kLevels[] = {0, 0.2, 0.4, 0.6, 0.8, 0.999};

bool has_goal(const Task& task, SymbolId symbol, bool negated) {
  return std::any_of(task.goals.begin(), task.goals.end(), [&](const Condition& goal) {
    return goal.kind == Condition::kAtom && goal.atom.symbol == symbol && goal.negated == negated;
  });
}

}  // namespace

Layout::Layout(std::vector<Channel> channels, std::uint32_t layers, std::uint32_t counts,
               bool takes_advice, bool looks_ahead, bool sees_chains)
    : channels(std::move(channels)),
      layers(layers),
      counts(counts),
      takes_advice(takes_advice),
      looks_ahead(looks_ahead),
      sees_chains(sees_chains) {
  if (counts > kMostCounts || this->channels.size() > kMostChannels) {
    throw std::invalid_argument("the layout is too large");
  }
}

std::vector<Channel> channels_of(const Task& task, const Shape& shape) {
  std::vector<Channel> channels;
  for (std::uint32_t index = 0; index < shape.predicates.size(); ++index) {
    const SymbolId symbol(shape.predicates[index].id);
    channels.push_back({index, Channel::kTrue});
    if (has_goal(task, symbol, /*negated=*/false)) {
      channels.push_back({index, Channel::kGoalReached});
      channels.push_back({index, Channel::kGoalOpen});
    }
    if (has_goal(task, symbol, /*negated=*/true)) channels.push_back({index, Channel::kUnwanted});
  }
  return channels;
}

Graph::Graph(const Task& task, const Shape& shape, const Layout& layout, Deadline& deadline)
    : changed(task.object_names.size() + 1),
      task_(task),
      deadline_(deadline),
      counts_(layout.counts),
      places_(task.symbols.size()),
      neighbours_(task.object_names.size() + 1) {
  number_channels(shape, layout);
  if (layout.takes_advice) number_functions(shape);
  if (layout.sees_chains) number_chains(shape);
  words_ = (features_ + 63) / 64;
  bits_.resize(tokens() * words_);

  set_feature(state_token(), kIsState, true);
  std::uint32_t feature = kFirstType;
  for (const TypeId type : shape.types) {
    deadline.tick(task.types[type].objects.size());
    for (const ObjectId object : task.types[type].objects) set_feature(object, feature, true);
    ++feature;
  }
  for (const ObjectId constant : shape.constants) set_feature(constant, feature++, true);
  draw_static_facts();
  collect_goals();
  for (const Atom fact : task.initial.facts) {
    turn(fact, true);
    deadline.tick(std::exchange(uncharged_, 0));
  }
  facts_ = task.initial.facts;
  show_open_goals();
}

// A token's features are, in order: whether it is the state's token, whether it is in focus, its
// types, which constant it is, its unary channels (the nullary ones for the state's token), and its
// counts of neighbours.
void Graph::number_channels(const Shape& shape, const Layout& layout) {
  features_ = kFirstType + shape.types.size() + shape.constants.size();
  for (const Channel channel : layout.channels) {
    if (channel.predicate >= shape.predicates.size() || channel.role >= Channel::kRoles) {
      throw std::length_error("the model's channels do not fit the domain");
    }
    const Shape::Part& predicate = shape.predicates[channel.predicate];
    const std::uint32_t arity = predicate.arguments.size();
    Places& places = places_[predicate.id];
    places.positions = predicate.arguments;
    if (arity < 2) {
      places.first[channel.role] = features_++;
    } else {
      places.first[channel.role] = relations_;
      relations_ += arity * (arity - 1);
    }
    if (relations_ > kMostRelations) throw std::length_error("the model has too many relations");
  }
  relations_ = std::max(relations_, 1u);
  first_count_ = features_;
  features_ += relations_ * counts_;
}

// The features go on with the levels of each function of at most one argument, and with the mark
// of `show_other_goals`.
void Graph::number_functions(const Shape& shape) {
  scales = scales_of(task_, deadline_);
  first_levels_.assign(task_.symbols.size(), kNone);
  for (const SymbolId function : shape.functions) {
    if (task_.symbols[function].positions.size() > 1) continue;
    first_levels_[function] = features_;
    features_ += std::size(kLevels);
  }
  other_goal_feature_ = features_++;
}

// The last features are four for each binary predicate of the goal: by the place that an object has
// in an open goal, and by the direction in which true facts lead from there to this token. So a
// block shows that one far below it is out of place, which no number of layers could tell it.
void Graph::number_chains(const Shape& shape) {
  for (const Shape::Part& predicate : shape.predicates) {
    const auto& first = places_[predicate.id].first;
    const bool is_shown = first[Channel::kTrue] != kNone && first[Channel::kGoalOpen] != kNone;
    if (predicate.arguments.size() != 2 || !is_shown) continue;
    const std::vector<TypeId>& types = task_.symbols[predicate.id].types;
    const std::vector<ObjectId>& objects = task_.types[types[0]].objects;
    const auto fits_both = [&](ObjectId object) { return task_.types[types[1]].has(object); };
    if (std::any_of(objects.begin(), objects.end(), fits_both))
      chains_.push_back({first[Channel::kTrue], first[Channel::kGoalOpen], features_});
    features_ += 4;
  }
}

void Graph::draw_chains() {
  for (const Chain& chain : chains_) {
    for (const std::uint32_t place : {0, 1}) {
      for (const std::uint32_t direction : {0, 1}) {
        spread(chain.first_open + place, chain.first_true + direction,
               chain.first_feature + 2 * place + direction);
      }
    }
  }
}

// Gives the feature to just those tokens to which one or more edges of the relation `along` lead
// from a token that has an edge of the relation `open`.
void Graph::spread(std::uint32_t open, std::uint32_t along, std::uint32_t feature) {
  std::vector<Token> queue;
  for (Token token = 0; token < tokens(); ++token) {
    if (!neighbours_in(token, open).empty()) queue.push_back(token);
  }
  std::vector<bool> is_reached(tokens());
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const Token neighbour : neighbours_in(queue[next], along)) {
      if (!is_reached[neighbour]) queue.push_back(neighbour);
      is_reached[neighbour] = true;
    }
  }
  for (Token token = 0; token < tokens(); ++token) {
    const bool has_it = bits(token)[feature / 64] >> feature % 64 & 1;
    if (has_it != is_reached[token]) set_feature(token, feature, !has_it);
  }
  uncharged_ += 2 * (tokens() + queue.size());
}

Span<Token> Graph::neighbours_in(Token token, std::uint32_t relation) const {
  for (const Neighbours& group : neighbours_[token]) {
    if (group.relation == relation) return group.tokens;
  }
  return {};
}

void Graph::draw_values(const std::vector<Value>& values, bool are_present) {
  uncharged_ += 8 * values.size();
  for (const auto& [fluent, value] : values) {
    const SymbolId id = task_.symbol_of(fluent);
    if (first_levels_[id] == kNone) continue;
    const Symbol& function = task_.symbols[id];
    const Token token = function.positions.empty() ? state_token() : function.argument(fluent, 0);
    for (std::size_t level = 0; level < std::size(kLevels); ++level) {
      set_feature(token, first_levels_[id] + level,
                  are_present && value > kLevels[level] * scales[id]);
    }
  }
}

void Graph::show_other_goals(Span<ObjectId> objects) {
  if (other_goal_feature_ == kNone) return;
  for (const ObjectId object : in_other_goals_) set_feature(object, other_goal_feature_, false);
  in_other_goals_.assign(objects.begin(), objects.end());
  for (const ObjectId object : in_other_goals_) set_feature(object, other_goal_feature_, true);
}

void Graph::draw_static_facts() {
  for (const SymbolId id : task_.symbol_ids()) {
    if (task_.symbols[id].source != Source::kStatic) continue;
    for (const Atom fact : atoms_of(task_.symbols[id], task_.static_facts)) {
      mark(id, fact, Channel::kTrue, true);
      deadline_.tick(std::exchange(uncharged_, 0));
    }
  }
  set_edge(state_token(), 0, state_token(), true);  // so that no tensor is empty

  // Static facts of three or more arguments can repeat an edge, which then counts once.
  const auto is_wide = [](const Places& places) { return places.positions.size() > 2; };
  if (std::none_of(places_.begin(), places_.end(), is_wide)) return;
  for (Token token = 0; token < tokens(); ++token) {
    for (Neighbours& group : neighbours_[token]) {
      deadline_.tick(group.tokens.size());
      sort_unique(group.tokens, deadline_);
      for (std::size_t count = group.tokens.size(); count < counts_; ++count) {
        set_feature(token, first_count_ + group.relation * counts_ + count, false);
      }
    }
  }
}

void Graph::collect_goals() {
  for (const Condition& condition : task_.goals) {
    deadline_.tick(4);
    if (condition.atom.source != Source::kFluent) continue;
    const Atom atom = condition.atom.base;
    if (!goal_indexes_.find(atom)) {
      goal_indexes_[atom] = goals_.size();
      goals_.push_back({atom, condition.atom.symbol});
    }
    Goal& goal = goals_[goal_indexes_[atom]];
    ++(condition.negated ? goal.times_unwanted : goal.times_wanted);
  }
}

void Graph::update(const State& state, Span<ObjectId> focus) {
  for (const ObjectId object : focus_) set_feature(object, kInFocus, false);
  focus_.assign(focus.begin(), focus.end());
  for (const ObjectId object : focus_) set_feature(object, kInFocus, true);

  each_difference(facts_, state.facts, [&](Atom fact, bool is_true) { turn(fact, is_true); });
  facts_ = state.facts;
  if (!first_levels_.empty() && state.values != values_) {
    draw_values(values_, false);
    values_ = state.values;
    draw_values(values_, true);
  }
  if (shows_one_open_goal_) show_open_goals();
  draw_chains();
  deadline_.tick(facts_.size() / 4 + std::exchange(uncharged_, 0));
}

void Graph::show_one_open_goal(bool only_one) {
  if (shows_one_open_goal_ == only_one) return;
  shows_one_open_goal_ = only_one;
  show_open_goals();
}

void Graph::write_features(Token token, float* output) const {
  const Span<std::uint64_t> words = bits(token);
  for (std::size_t feature = 0; feature < features_; ++feature) {
    output[feature] = words[feature / 64] >> feature % 64 & 1;
  }
}

// Draws a fluent atom that has become true or false, in each role that it has.
void Graph::turn(Atom fact, bool is_true) {
  const SymbolId symbol = task_.symbol_of(fact);
  mark(symbol, fact, Channel::kTrue, is_true);
  const std::uint32_t* index = goal_indexes_.find(fact);
  if (!index) return;
  Goal& goal = goals_[*index];
  goal.is_true = is_true;
  for (std::uint32_t time = 0; time < goal.times_wanted; ++time) {
    mark(symbol, fact, Channel::kGoalReached, is_true);
  }
  for (std::uint32_t time = 0; time < goal.times_unwanted; ++time) {
    mark(symbol, fact, Channel::kUnwanted, is_true);
  }
  if (!shows_one_open_goal_) show_open(goal, is_true ? 0 : goal.times_wanted);
}

void Graph::show_open_goals() {
  bool has_shown_one = false;
  for (Goal& goal : goals_) {
    std::uint32_t times = goal.is_true ? 0 : goal.times_wanted;
    if (shows_one_open_goal_ && times > 0) {
      times = has_shown_one ? 0 : 1;
      has_shown_one = true;
    }
    show_open(goal, times);
  }
  uncharged_ += goals_.size();
}

void Graph::show_open(Goal& goal, std::uint32_t times) {
  if (goal.times_shown_open == times) return;
  // All marks go first, because a feature is a bit and not a count.
  for (; goal.times_shown_open > 0; --goal.times_shown_open) {
    mark(goal.symbol, goal.atom, Channel::kGoalOpen, false);
  }
  for (; goal.times_shown_open < times; ++goal.times_shown_open) {
    mark(goal.symbol, goal.atom, Channel::kGoalOpen, true);
  }
}

// Adds or removes the feature or the edges that show an atom in one role.
void Graph::mark(SymbolId id, Atom atom, Channel::Role role, bool is_present) {
  const Symbol& symbol = task_.symbols[id];
  const std::vector<std::uint32_t>& positions = places_[id].positions;
  std::uint32_t channel = places_[id].first[role];
  uncharged_ += 1 + 2 * positions.size() * positions.size();
  if (channel == kNone) return;
  if (positions.size() < 2) {
    const Token token = positions.empty() ? state_token() : symbol.argument(atom, 0);
    set_feature(token, channel, is_present);
    return;
  }
  for (const std::uint32_t from : positions) {
    for (const std::uint32_t to : positions) {
      if (from == to) continue;
      set_edge(symbol.argument(atom, from), channel++, symbol.argument(atom, to), is_present);
    }
  }
}

void Graph::set_edge(Token from, std::uint32_t relation, Token to, bool is_present) {
  std::vector<Neighbours>& groups = neighbours_[from];
  auto group = std::find_if(groups.begin(), groups.end(),
                            [&](const Neighbours& each) { return each.relation >= relation; });
  if (group == groups.end() || group->relation != relation) {
    group = groups.insert(group, Neighbours{relation, {}});
  }

  std::vector<Token>& others = group->tokens;
  if (is_present) {
    others.push_back(to);
  } else {
    *std::find(others.begin(), others.end(), to) = others.back();
    others.pop_back();
  }
  changed.insert(from);
  // Feature n of a relation says that there are more than n neighbours in it.
  const std::size_t without = is_present ? others.size() - 1 : others.size();
  if (without < counts_) set_feature(from, first_count_ + relation * counts_ + without, is_present);
}

void Graph::set_feature(Token token, std::uint32_t feature, bool value) {
  std::uint64_t& word = bits_[token * words_ + feature / 64];
  const std::uint64_t bit = std::uint64_t{1} << feature % 64;
  word = value ? word | bit : word & ~bit;
  changed.insert(token);
}

}  // namespace sofai
