// A state and its goal as a graph. There is a token for each object and one for the whole state,
// with no names and no positions. Stored models depend on every detail of it.
//
// The graph is kept from one state to the next, and only the facts that differ are redrawn.
#pragma once

#include "policy/shape.h"
#include "policy/token_set.h"

namespace sofai {

// The facts of one predicate in one role. Unary and nullary ones are token features; those of a
// higher arity give a relation for each ordered pair of their positions.
struct Channel {
  enum Role : std::uint32_t { kTrue, kGoalReached, kGoalOpen, kUnwanted, kRoles };

  std::uint32_t predicate;  // its place in the Shape
  std::uint32_t role;
};

// What a model sees.
struct Layout {
  // Throws std::invalid_argument for numbers that no model has. They come from a file, and they
  // set the sizes of buffers.
  Layout(std::vector<Channel> channels, std::uint32_t layers, std::uint32_t counts,
         bool takes_advice, bool looks_ahead, bool sees_chains);

  std::vector<Channel> channels;
  std::uint32_t layers;
  std::uint32_t counts;  // a token's neighbours in each relation are counted up to this
  bool takes_advice;     // whether it also sees numbers and Advice, as no model of version 1 does
  bool looks_ahead;      // whether that comes from a width-1 lookahead, and not from relaxed plans
  bool sees_chains;  // whether a token shows the open goals at any distance along a chain of facts
};

// The channels that a task can fill.
std::vector<Channel> channels_of(const Task& task, const Shape& shape);

class Graph {
 public:
  // A token's neighbours in one relation. There may be none, and a neighbour may come twice.
  struct Neighbours {
    std::uint32_t relation;
    std::vector<Token> tokens;
  };

  // The graph of the initial state. `task` must outlive it.
  Graph(const Task& task, const Shape& shape, const Layout& layout, Deadline& deadline);

  // Becomes the graph of `state`. `focus` holds the arguments of the step that led there. The
  // deadline is charged at the end, so it never leaves the graph half drawn.
  void update(const State& state, Span<ObjectId> focus);
  // Marks the objects that the open goals name which no channel shows, such as comparisons.
  void show_other_goals(Span<ObjectId> objects);
  // From now on, the graph shows only the first open goal, or again all of them.
  void show_one_open_goal(bool only_one);

  // A token's features, a bit each.
  Span<std::uint64_t> bits(Token token) const { return {&bits_[token * words_], words_}; }
  // The same as numbers, 0 or 1.
  void write_features(Token token, float* output) const;
  // In order of relation. Each edge has a reverse, so these tokens have `token` as a neighbour too.
  const std::vector<Neighbours>& neighbours(Token token) const { return neighbours_[token]; }

  std::uint32_t tokens() const { return neighbours_.size(); }
  Token state_token() const { return tokens() - 1; }
  std::uint32_t features() const { return features_; }
  std::uint32_t relations() const { return relations_; }

  // The tokens whose features or edges have changed. The reader takes them out.
  TokenSet changed;
  std::vector<double> scales;  // those of policy/scales.h, if the layout takes advice

 private:
  // Where the facts of one predicate go.
  struct Places {
    std::vector<std::uint32_t> positions;  // in canonical order
    // By role: its feature, or its first relation.
    std::array<std::uint32_t, Channel::kRoles> first{kNone, kNone, kNone, kNone};
  };
  // A fluent atom that the goal names, perhaps several times.
  struct Goal {
    Atom atom;
    SymbolId symbol;
    std::uint32_t times_wanted = 0, times_unwanted = 0;
    std::uint32_t times_shown_open = 0;
    bool is_true = false;
  };

  // A binary predicate of the goal whose facts can form chains, as (on a b) and (on b c) do.
  struct Chain {
    std::uint32_t first_true, first_open;  // relations
    std::uint32_t first_feature;
  };

  void number_channels(const Shape& shape, const Layout& layout);
  void number_functions(const Shape& shape);
  void number_chains(const Shape& shape);
  void draw_chains();
  void spread(std::uint32_t open, std::uint32_t along, std::uint32_t feature);
  Span<Token> neighbours_in(Token token, std::uint32_t relation) const;
  void draw_values(const std::vector<Value>& values, bool are_present);
  void draw_static_facts();
  void collect_goals();
  void turn(Atom fact, bool is_true);
  void show_open(Goal& goal, std::uint32_t times);
  void show_open_goals();
  void mark(SymbolId id, Atom atom, Channel::Role role, bool is_present);
  void set_edge(Token from, std::uint32_t relation, Token to, bool is_present);
  void set_feature(Token token, std::uint32_t feature, bool value);

  const Task& task_;
  Deadline& deadline_;
  std::uint32_t counts_;
  std::uint32_t features_ = 0, relations_ = 0;
  std::uint32_t first_count_ = 0;            // the first feature that counts neighbours
  std::size_t words_ = 0;                    // of one token's bits
  std::vector<Places> places_;               // by symbol
  std::vector<std::uint32_t> first_levels_;  // by function: its first feature, or kNone
  std::uint32_t other_goal_feature_ = kNone;
  std::vector<Chain> chains_;
  std::vector<Goal> goals_;
  FlatMap<std::uint32_t> goal_indexes_;  // by atom
  bool shows_one_open_goal_ = false;

  std::vector<Atom> facts_;  // those that are drawn
  std::vector<Value> values_;
  std::vector<ObjectId> focus_, in_other_goals_;
  std::vector<std::uint64_t> bits_;
  std::vector<std::vector<Neighbours>> neighbours_;  // by token
  std::int64_t uncharged_ = 0;                       // work that the deadline has not been told of
};

}  // namespace sofai
