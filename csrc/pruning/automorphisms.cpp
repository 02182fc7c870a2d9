#include "pruning/automorphisms.h"

#include <numeric>

#include "support/sort.h"

namespace sofai {
namespace {

// A partition of the vertices. Cells are numbered in a way that an automorphism does not change.
struct Cells {
  bool is_alone(std::uint32_t vertex) const { return sizes[of[vertex]] == 1; }

  std::vector<std::uint32_t> of, sizes;
};

class AutomorphismSearch {
 public:
  using Accept = std::function<bool(const PointPermutation&)>;

  AutomorphismSearch(const ColouredGraph& graph, double work, Deadline& deadline,
                     const Accept& accept)
      : graph_(graph),
        end_(deadline.ticks() + work),
        deadline_(deadline),
        accept_(accept),
        signatures_(graph.colours.begin(), graph.colours.end()) {}

  // Fixes one point after another, once it has found where the point can be mapped.
  void run() {
    Cells cells = coarsest_cells();
    for (std::uint32_t point = 0; point < graph_.points && has_time(); ++point) {
      if (cells.is_alone(point)) continue;
      Cells fixed = individualised(cells, point);
      connect_cell(cells, point, fixed);
      cells = std::move(fixed);
      const auto moves_point = [&](const PointPermutation& image) { return image[point] != point; };
      stabiliser_.erase(std::remove_if(stabiliser_.begin(), stabiliser_.end(), moves_point),
                        stabiliser_.end());
    }
  }

 private:
  struct Touched {
    bool operator<(const Touched& other) const {
      return std::pair(cell, signature) < std::pair(other.cell, other.signature);
    }

    std::uint32_t cell, vertex;
    std::uint64_t signature;
  };

  bool has_time() const { return deadline_.ticks() < end_; }

  Cells coarsest_cells() {
    const std::uint32_t count = graph_.colours.size();
    Cells cells{std::vector<std::uint32_t>(count), {count}};
    for (std::uint32_t vertex = 0; vertex < count; ++vertex) touched_.push_back({0, vertex, 0});
    split_touched(cells);
    moved_.resize(count);
    std::iota(moved_.begin(), moved_.end(), 0);
    refine(cells);
    return cells;
  }

  Cells individualised(Cells cells, std::uint32_t vertex) {
    deadline_.tick(cells.of.size() / 8);
    --cells.sizes[cells.of[vertex]];
    cells.of[vertex] = cells.sizes.size();
    cells.sizes.push_back(1);
    moved_ = {vertex};
    refine(cells);
    return cells;
  }

  // Splits cells by their neighbours among the vertices that have moved to new cells.
  void refine(Cells& cells) {
    while (!moved_.empty()) {
      for (const std::uint32_t vertex : moved_) {
        deadline_.tick(1 + 2 * graph_.neighbours[vertex].size());
        for (const auto [other, label] : graph_.neighbours[vertex]) {
          if (cells.is_alone(other)) continue;
          if (signatures_[other] == 0) touched_.push_back({cells.of[other], other, 0});
          signatures_[other] += scramble(cells.of[vertex], label) >> 24 | 1;
        }
      }
      split_touched(cells);
    }
  }

  void split_touched(Cells& cells) {
    for (Touched& each : touched_) each.signature = std::exchange(signatures_[each.vertex], 0);
    sort_within(touched_, deadline_);
    moved_.clear();
    for (auto first = touched_.begin(), end = first; first != touched_.end(); first = end) {
      end = std::find_if(first, touched_.end(), [&](const Touched& each) { return *first < each; });
      const auto count = static_cast<std::uint32_t>(end - first);
      deadline_.tick(4 * count);
      if (count == cells.sizes[first->cell]) continue;
      cells.sizes[first->cell] -= count;
      for (auto each = first; each != end; ++each) {
        cells.of[each->vertex] = cells.sizes.size();
        moved_.push_back(each->vertex);
      }
      cells.sizes.push_back(count);
    }
    touched_.clear();
  }

  // Maps each point of a cell to the next one, unless what it has found does so already. For
  // objects that can swap places, that gives the swaps of neighbours, which sort any state.
  void connect_cell(const Cells& cells, std::uint32_t first, Cells previous) {
    std::vector<bool> orbit = orbit_of(first);
    for (std::uint32_t point = first + 1; point < graph_.points && has_time(); ++point) {
      if (cells.of[point] != cells.of[first] || orbit[point]) continue;
      Cells next = individualised(cells, point);
      if (!match(previous, next)) continue;
      previous = std::move(next);
      orbit = orbit_of(first);
    }
  }

  std::vector<bool> orbit_of(std::uint32_t start) const {
    std::vector<bool> orbit(graph_.points);
    std::vector<std::uint32_t> pending = {start};
    deadline_.tick(graph_.points);
    while (!pending.empty()) {
      deadline_.tick(2 * stabiliser_.size());
      const std::uint32_t point = pending.back();
      pending.pop_back();
      if (orbit[point]) continue;
      orbit[point] = true;
      for (const PointPermutation& image : stabiliser_) pending.push_back(image[point]);
    }
    return orbit;
  }

  // Looks for an automorphism that takes each cell on the left to the same one on the right.
  bool match(Cells left, Cells right) {
    while (left.sizes == right.sizes && has_time()) {
      deadline_.tick(4 * graph_.points);
      std::uint32_t from = 0;
      const auto differs = [&](std::uint32_t point) { return left.of[point] != right.of[point]; };
      while (from < graph_.points && (left.is_alone(from) || !differs(from))) ++from;
      if (from == graph_.points) return try_permutation(left, right);
      std::uint32_t to = 0;
      while (to < graph_.points && (right.of[to] != left.of[from] || !differs(to))) ++to;
      if (to == graph_.points) return false;
      left = individualised(std::move(left), from);
      right = individualised(std::move(right), to);
    }
    return false;
  }

  // The points that share a cell stay where they are.
  bool try_permutation(const Cells& left, const Cells& right) {
    std::vector<std::uint32_t> member(right.sizes.size(), kNone);
    for (std::uint32_t point = 0; point < graph_.points; ++point) member[right.of[point]] = point;
    PointPermutation image(graph_.points);
    for (std::uint32_t point = 0; point < graph_.points; ++point) {
      image[point] = left.is_alone(point) ? member[left.of[point]] : point;
      if (image[point] == kNone) return false;
    }
    if (!accept_(image)) return false;
    stabiliser_.push_back(std::move(image));
    return true;
  }

  const ColouredGraph& graph_;
  const double end_;
  Deadline& deadline_;
  const Accept& accept_;
  std::vector<std::uint64_t> signatures_;  // by vertex: 0 unless it is touched
  std::vector<Touched> touched_;
  std::vector<std::uint32_t> moved_;
  std::vector<PointPermutation> stabiliser_;  // those found that move no fixed point
};

}  // namespace

void find_automorphisms(const ColouredGraph& graph, double work, Deadline& deadline,
                        const std::function<bool(const PointPermutation&)>& accept) {
  AutomorphismSearch(graph, work, deadline, accept).run();
}

}  // namespace sofai
