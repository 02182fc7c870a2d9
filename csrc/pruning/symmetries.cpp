#include "pruning/symmetries.h"

#include <array>
#include <numeric>

namespace sofai {
namespace {

std::array<Span<FactId>, 3> parts_of(const GroundTask& task, OperatorId op) {
  const EffectId effect = task.first_effect(op);
  return {task.preconditions[op], task.adds[effect], task.deletes[effect]};
}

// Calls `visit` on each fact that no symmetry may move.
template <class Visit>
void each_fixed_fact(const GroundTask& task, const Mutexes& mutexes, Visit visit) {
  const auto visit_all = [&](Span<FactId> facts) {
    std::for_each(facts.begin(), facts.end(), visit);
  };
  for (const FactId fact : task.facts.ids()) {
    if (!task.facts[fact].is_set_by_effects() || mutexes.are_mutex(fact, fact)) visit(fact);
  }
  for (const std::size_t axiom : task.bodies.ids()) visit_all(task.bodies[axiom]);
  for (const OperatorId op : task.operators()) {
    if (task.is_strips(op)) continue;
    visit_all(task.preconditions[op]);
    for (const EffectId effect : task.effects_of(op)) {
      visit_all(task.conditions[effect]);
      visit_all(task.adds[effect]);
      visit_all(task.deletes[effect]);
    }
  }
}

}  // namespace

Symmetries::Symmetries(const GroundTask& task, const Mutexes& mutexes, double work,
                       Deadline& deadline)
    : task_(task),
      mutexes_(mutexes),
      deadline_(deadline),
      signatures_(deadline),
      operators_(deadline),
      generators_(deadline),
      movers_(deadline),
      twins_(deadline),
      signature_(deadline),
      queue_(deadline),
      is_queued_(deadline),
      flipped_(deadline),
      is_listed_(deadline, task.operator_count(), false),
      keeps_state_(deadline) {
  PointPermutation identity(task.facts.size());
  std::iota(identity.begin(), identity.end(), 0);
  for (const OperatorId op : task.operators()) {
    if (mutexes.is_forbidden(op) || !task.is_strips(op)) continue;
    if (signatures_.insert(signature_of(op, identity)).second) operators_.push_back(op);
  }
  const ColouredGraph graph = make_graph();
  Buffer<Twin> twins(deadline);
  find_automorphisms(graph, work, deadline, [&](const PointPermutation& image) {
    const std::size_t known = twins.size();
    if (!is_symmetry(graph, image, twins)) {
      twins.resize(known);
      return false;
    }
    add_generator(image);
    return true;
  });
  movers_.group(task.facts.size(), deadline, [&](auto put) {
    for (const std::size_t generator : generators_.ids()) {
      for (const Move& move : generators_[generator]) put(move.to, generator);
    }
  });
  twins_.group(task.operator_count(), deadline, [&](auto put) {
    for (const Twin& twin : twins) put(twin.op, twin);
  });
  is_queued_.assign(generator_count(), false);
  // With room in these, a lack of memory cannot stop `canonicalise` halfway.
  queue_.resize(generator_count());
  queue_.clear();
  flipped_.resize(task.facts.size());
}

// A vertex for each fact, and then one for each operator.
ColouredGraph Symmetries::make_graph() const {
  enum Colour { kFact, kGoal, kFixedFact, kOperator };
  ColouredGraph graph(deadline_);
  graph.points = task_.facts.size();
  for (const FactId fact : task_.facts.ids()) {
    deadline_.tick(words_for(graph.points));
    std::uint32_t companions = 0;
    each_bit(mutexes_.compatible_with(fact), words_for(graph.points), [&](auto) { ++companions; });
    graph.colours.push_back(scramble(kFact, companions));
  }
  for (const FactId fact : task_.goal) graph.colours[fact] = scramble(kGoal, graph.colours[fact]);
  each_fixed_fact(task_, mutexes_, [&](FactId fact) {
    deadline_.tick();
    graph.colours[fact] = scramble(kFixedFact, fact);
  });
  for (const OperatorId op : operators_) {
    graph.colours.push_back(scramble(kOperator, bits_of(task_.least_cost(op))));
  }
  graph.neighbours.group(graph.colours.size(), deadline_, [&](auto put) {
    std::uint32_t vertex = graph.points;
    for (const OperatorId op : operators_) {
      std::uint32_t label = 0;
      for (const Span<FactId> part : parts_of(task_, op)) {
        for (const FactId fact : part) {
          put(fact, {vertex, label});
          put(vertex, {fact, label});
        }
        ++label;
      }
      ++vertex;
    }
  });
  return graph;
}

// All that decides what the image of an operator does.
Span<std::uint32_t> Symmetries::signature_of(OperatorId op, const PointPermutation& image) {
  const std::uint64_t cost = bits_of(task_.least_cost(op));
  signature_.clear();
  signature_.push_back(cost >> 32);
  signature_.push_back(cost);
  for (const Span<FactId> part : parts_of(task_, op)) {
    const std::size_t first = signature_.size();
    for (const FactId fact : part) signature_.push_back(image[fact]);
    sort_unique_from(signature_, first);
    signature_.push_back(kNone);
  }
  deadline_.tick(16 + 3 * signature_.size());
  return signature_;
}

OperatorId Symmetries::image_of(OperatorId op, const PointPermutation& image) {
  if (!task_.is_strips(op)) return op;
  const std::uint32_t signature = signatures_.find(signature_of(op, image));
  return signature == kNone ? kNone : operators_[signature];
}

// It also adds the twins that the permutation would make as the next generator.
bool Symmetries::is_symmetry(const ColouredGraph& graph, const PointPermutation& image,
                             Buffer<Twin>& twins) {
  std::vector<bool> is_checked(operators_.size());
  for (const FactId fact : task_.facts.ids()) {
    if (image[fact] == fact) continue;
    if (graph.colours[image[fact]] != graph.colours[fact]) return false;
    deadline_.tick(task_.facts.size() + graph.neighbours[fact].size());
    for (const FactId other : task_.facts.ids()) {
      const bool are_mutex = mutexes_.are_mutex(FactId(image[fact]), FactId(image[other]));
      if (are_mutex != mutexes_.are_mutex(fact, other)) return false;
    }
    for (const ColouredGraph::Neighbour& neighbour : graph.neighbours[fact]) {
      const std::uint32_t signature = neighbour.vertex - graph.points;
      if (is_checked[signature]) continue;
      is_checked[signature] = true;
      const OperatorId op = operators_[signature], other = image_of(op, image);
      if (other == kNone) return false;
      if (other < op) twins.push_back({op, other, generator_count()});
    }
  }
  return true;
}

// It stores the inverse, which is a symmetry too.
void Symmetries::add_generator(const PointPermutation& image) {
  std::vector<Move> moves;
  for (const FactId fact : task_.facts.ids()) {
    if (image[fact] != fact) moves.push_back({fact, FactId(image[fact])});
  }
  generators_.push_back(moves);
}

bool Symmetries::canonicalise(GroundState& state, Ids<EffectId> effects,
                              PointPermutation* origins) {
  for (const EffectId effect : effects) {
    for (const FactId fact : task_.adds[effect]) queue_movers(fact);
    for (const FactId fact : task_.deletes[effect]) queue_movers(fact);
  }
  bool has_changed = false;
  while (!queue_.empty()) {
    const std::uint32_t generator = queue_.pop_back();
    is_queued_[generator] = false;
    const Span<Move> moves = generators_[generator];
    const Move* change = first_change(moves, state);
    if (!change || state.has(change->to)) continue;
    apply(moves, state);
    has_changed = true;
    if (!origins) continue;
    const PointPermutation before = *origins;
    for (const Move& move : moves) (*origins)[move.to] = before[move.from];
  }
  return has_changed;
}

void Symmetries::prune(const GroundState& state, Buffer<OperatorId>& applicable) {
  keeps_state_.assign(generator_count(), std::nullopt);
  const auto is_usable = [&](const Twin& twin) {
    deadline_.tick();
    if (!is_listed_[twin.earlier]) return false;
    std::optional<bool>& keeps_state = keeps_state_[twin.generator];
    if (!keeps_state) keeps_state = !first_change(generators_[twin.generator], state);
    return *keeps_state;
  };
  for (const OperatorId op : applicable) is_listed_[op] = true;
  const OperatorId* end = std::partition(applicable.begin(), applicable.end(), [&](OperatorId op) {
    return std::none_of(twins_[op].begin(), twins_[op].end(), is_usable);
  });
  for (const OperatorId op : applicable) is_listed_[op] = false;
  applicable.resize(end - applicable.begin());
}

void Symmetries::queue_movers(FactId fact) {
  for (const std::uint32_t generator : movers_[fact]) {
    if (!std::exchange(is_queued_[generator], true)) queue_.push_back(generator);
  }
}

// Null if the moves leave the state as it is.
const Symmetries::Move* Symmetries::first_change(Span<Move> moves, const GroundState& state) const {
  const Move* first = std::find_if(moves.begin(), moves.end(), [&](const Move& move) {
    return state.has(move.to) != state.has(move.from);
  });
  deadline_.tick(4 + (first - moves.begin()) / 2);
  return first == moves.end() ? nullptr : first;
}

void Symmetries::apply(Span<Move> moves, GroundState& state) {
  deadline_.tick(8 + moves.size());
  flipped_.clear();
  for (const Move& move : moves) {
    if (state.has(move.to) != state.has(move.from)) flipped_.push_back(move.to);
  }
  for (const FactId fact : flipped_) {
    state.flip(fact);
    queue_movers(fact);
  }
}

}  // namespace sofai
