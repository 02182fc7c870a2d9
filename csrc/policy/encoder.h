// A state and its moves as the network sees them: coloured tokens, and kinds of moves.
#pragma once

#include "policy/adviser.h"
#include "policy/colouring.h"
#include "policy/twins.h"
#include "sim/successors.h"

namespace sofai {

// The input tensors of the model's ONNX graph and of training. They have one row for each colour.
struct Encoding {
  // The rows that one layer writes, in terms of the rows that it reads.
  struct Level {
    std::vector<std::int32_t> selves;   // [row]: its own row before
    std::vector<std::int32_t> sources;  // [edge]: the neighbour's row before
    std::vector<std::int32_t> targets;  // [edge, 2]: the row, and the relation
  };

  std::vector<float> tokens;  // [row, feature]
  std::vector<Level> levels;
  std::vector<std::int32_t> arguments;  // [kind of move, parameter]: rows of the last level
  std::vector<float> traits;            // [kind of move, trait]: its schema, then Encoder::Trait
};

class Encoder {
 public:
  struct Sizes {
    std::size_t features, relations, parameters, traits;
  };

  // `given` must outlive the encoder. Advice uses its `task_model` if there is one.
  Encoder(const Task& given, const Shape& shape, const Layout& layout, Deadline& deadline,
          std::shared_ptr<TaskModel> task_model = nullptr);

  // Whether moves come with Advice from now on. They cannot if the layout takes none, or the task
  // is too large. The first call that asks for relaxed plans grounds the task.
  bool set_advised(AdviceDemand demand);
  // Whether advice is on, and shows that no plan goes on from this state.
  bool is_dead_end(const State& state) { return is_advised_ && adviser_->is_dead_end(state); }
  bool is_advised() const { return is_advised_; }
  // Whether the hints are jumps of a lookahead.
  bool offers_jumps() const { return is_advised_ && looks_ahead_; }
  // The most steps that any advice so far has foreseen for the next goal.
  double longest_way() const { return longest_way_; }

  // The applicable actions that change the state, with few from each set of twins. `successors`
  // must have entered `state`. `focus` holds the arguments of the step that led there.
  // The applicable actions `leading` come first in any case.
  const Plan& find_moves(const State& state, Span<ObjectId> focus, const Plan& leading = {});
  // Colours that state's tokens, and sorts those moves into kinds. Moves that the model cannot tell
  // apart are of one kind. A move with several hints is of one kind for each.
  void classify();
  // As `classify`, and writes the result as tensors.
  const Encoding& encode();
  void show_one_open_goal(bool only_one) { graph_.show_one_open_goal(only_one); }

  // What `classify` found.
  const Graph& graph() const { return graph_; }
  const Colouring& colouring() const { return colouring_; }
  std::size_t kinds() const { return kind_colours_.size() / sizes.parameters; }
  Span<std::uint32_t> kinds_of(std::size_t move) const {
    return {&kinds_[first_kinds_[move]], first_kinds_[move + 1] - first_kinds_[move]};
  }
  // The last colours of a kind's arguments, and then of its hint's objects. The state's token
  // stands in for those that it lacks.
  const std::uint32_t* colours_of(std::size_t kind) const {
    return &kind_colours_[kind * sizes.parameters];
  }
  // For each of a move's kinds: its hint, or null.
  const Hint* const* hints_of(std::size_t move) const { return &hints_[first_kinds_[move]]; }
  const float* traits_of(std::size_t kind) const { return &encoding_.traits[kind * sizes.traits]; }

 private:
  std::unique_ptr<const Task> plain_task_;

 public:
  const Task& task;  // the given one, with a stand-in for a goal that is not plain
  Successors successors;
  Sizes sizes{};

 private:
  enum Trait { kWinsGoal, kLosesGoal, kCostInState, kCostInSchema, kBasicTraits };
  // These follow if the layout takes advice. Then come a hint's, its milestone, and
  // `Outcome::turned_goals`.
  enum NumberTrait {
    kUse,        // of the scarcest number that the move lowers
    kLeft,       // of that number
    kReserve,    // what would be left of it at a refill, if the move had to be undone first
    kIsShort,    // whether that is below 0
    kGain,       // of the number that it raises most
    kIsAdvised,  // 1 by relaxed plans, and -1 by a lookahead
    kNumberTraits,
  };
  // What a move does.
  struct Outcome {
    bool changes_state = false, wins_goal = false, loses_goal = false;
    std::uint64_t turned_goals = 0;  // two bits for each predicate: a goal won, and a goal lost
    double cost = 0;
    std::array<float, kNumberTraits> numbers{};
  };

  void number_goal_predicates(const Shape& shape, const Layout& layout);
  Outcome outcome_of(const Plan& actions, std::size_t index);
  void add_change_of_numbers(Outcome& outcome);
  void add_change_of_other_goals(Outcome& outcome);
  void look_at_other_goals();
  void add_missing_hints();
  const std::vector<Hint>* hints_for(std::size_t move) const;
  void classify_moves();
  void classify_by_hints(std::size_t move, std::uint64_t signature, const std::vector<Hint>& hints);
  void put_in_kind(std::size_t move, std::uint64_t signature, const Hint* hint);
  void compare_costs();
  void add_kind(std::size_t move, const Hint* hint);
  std::uint32_t last_colour(ObjectId object) const;

  Deadline& deadline_;
  Graph graph_;
  Colouring colouring_;
  std::optional<Twins> twins_;
  std::vector<Shape::Part> schemas_;  // by action: its place in the Shape, and parameter order
  const bool has_numbers_, has_costs_, looks_ahead_;
  std::size_t action_parameters_ = 1;
  std::vector<const Condition*> other_goals_;  // those that are no basic literals
  std::vector<bool> is_other_goal_met_;
  std::vector<std::uint32_t>
      goal_predicates_;  // by symbol: its number among those of goals, or kNone
  std::size_t goal_predicate_count_ = 0;
  std::unique_ptr<Adviser> adviser_;
  bool is_advised_ = false;
  const Advice* advice_ = nullptr;  // for the state whose moves were found last
  double longest_way_ = 0;
  FlatMap<char> wanted_;  // by goal atom: whether it should be true

  const State* state_ = nullptr;
  std::vector<ObjectId> focus_;
  Plan moves_;
  std::vector<Outcome> outcomes_;                   // by move
  std::vector<std::uint32_t> kinds_, first_kinds_;  // the second by move: its place in the first
  std::vector<const Hint*> hints_;                  // beside `kinds_`
  std::vector<std::uint64_t> purposes_;             // of the hints of one move
  std::vector<std::uint32_t> kind_colours_;         // [kind, parameter]
  FlatMap<std::uint32_t> kind_numbers_;             // by signature: a kind's number plus 1
  Encoding encoding_;

  double mean_cost_ = 0;
  std::vector<double> least_costs_;  // by action
  Change change_;
  Binding binding_{};
};

}  // namespace sofai
