#include "overlap/snap_search.h"

#include "overlap/lookahead.h"
#include "overlap/stretching.h"
#include "overlap/successors.h"

namespace sofai::overlap {
namespace {

// After each progress, the preferred moves get the work of about this many more expansions.
constexpr int kBoost = 200;
// Until there is a plan, the shortest sequences get this many times less work than other queues.
constexpr int kFallbackRarity = 4;

}  // namespace

SnapSearch::SnapSearch(const SnapModel& model, Splitting splitting, VisitedPlans::Detail detail,
                       Deadline& deadline)
    : plan(model, deadline),
      model_(model),
      splitting_(splitting),
      deadline_(deadline),
      planner_(model, splitting, deadline),
      visited_(model, detail, deadline),
      tree_(deadline),
      candidates_(deadline),
      queues_{Heap<Entry>(deadline), Heap<Entry>(deadline), Heap<Entry>(deadline)} {
  enqueue({kNone, /*is_jump=*/true, /*is_taken=*/false, {}, -Deadline::kNever}, 0, true);
}

SnapSearch::Outcome SnapSearch::step() {
  const std::int64_t began = deadline_.ticks();
  const std::uint32_t record_distance = least_distance_;
  const std::optional<Candidate> candidate = next_candidate();
  if (!candidate) return kExhausted;
  go_to(candidate->parent);
  const bool is_made = candidate->is_jump || make_move(plan, candidate->move, splitting_);
  const Outcome outcome = is_made && visited_.insert(plan) ? expand() : kSearching;
  const std::int64_t work = deadline_.ticks() - began;
  const bool is_fallback = queue_ == kCheapest && bound == Deadline::kNever;
  work_[queue_] += is_fallback ? kFallbackRarity * work : work;
  if (least_distance_ < record_distance) work_[kPreferred] -= kBoost * work;
  return outcome;
}

std::optional<SnapSearch::Candidate> SnapSearch::next_candidate() {
  while (!queues_[kNearest].empty()) {
    deadline_.tick(40);
    queue_ = kNearest;
    for (const Queue queue : {kPreferred, kCheapest}) {
      if (!queues_[queue].empty() && work_[queue] <= work_[queue_]) queue_ = queue;
    }
    Candidate& candidate = candidates_[queues_[queue_].pop().candidate];
    if (std::exchange(candidate.is_taken, true) || !is_cheaper(candidate.least_cost, bound))
      continue;
    return candidate;
  }
  return std::nullopt;
}

void SnapSearch::go_to(std::uint32_t branch) {
  path_.clear();
  for (; branch != kNone; branch = tree_[branch].parent) path_.push_back(branch);
  std::reverse(path_.begin(), path_.end());
  deadline_.tick(3 * path_.size());
  moves_.clear();
  for (const std::uint32_t each : path_) moves_.push_back(tree_[each].move);
  [[maybe_unused]] const bool is_replayed = plan.assign(moves_);
  assert(is_replayed);
}

// Stretching may have changed any move, so the plan leaves the tree where it first differs.
std::uint32_t SnapSearch::record() {
  const std::vector<SnapMove>& moves = plan.moves();
  deadline_.tick(2 * moves.size());
  std::size_t shared = 0;
  while (shared < std::min(path_.size(), moves.size()) &&
         tree_[path_[shared]].move == moves[shared]) {
    ++shared;
  }
  path_.resize(shared);
  for (std::size_t index = shared; index < moves.size(); ++index) {
    tree_.push_back({path_.empty() ? kNone : path_.back(), moves[index]});
    path_.push_back(tree_.size() - 1);
  }
  return path_.empty() ? kNone : path_.back();
}

SnapSearch::Outcome SnapSearch::expand() {
  if (!planner_.evaluate(plan)) return kSearching;
  double least_cost = plan.cost(planner_.least_makespan());
  if (!model_.has_monotone_cost || std::isnan(least_cost)) least_cost = -Deadline::kNever;
  if (!is_cheaper(least_cost, bound)) return kSearching;
  const std::uint32_t distance = planner_.distance();
  least_distance_ = std::min(least_distance_, distance);
  const std::uint32_t branch = record();
  const std::vector<SnapMove>& relaxed = planner_.moves();
  moves_.clear();
  list_moves(plan, splitting_, deadline_, moves_);
  for (const SnapMove& move : moves_) {
    deadline_.tick(relaxed.size() / 2);
    const bool is_preferred = std::find(relaxed.begin(), relaxed.end(), move) != relaxed.end();
    enqueue({branch, /*is_jump=*/false, /*is_taken=*/false, move, least_cost}, distance,
            is_preferred);
  }
  if (finish()) return kFound;
  if (plan.is_open() || relaxed.size() < 2) return kSearching;

  go_to(branch);
  const std::size_t length = plan.moves().size();
  look_ahead(plan, relaxed, splitting_, deadline_);
  if (plan.moves().size() > length + 1) {
    enqueue({record(), /*is_jump=*/true, /*is_taken=*/false, {}, least_cost}, distance - 1, true);
  }
  return kSearching;
}

void SnapSearch::enqueue(const Candidate& candidate, std::uint32_t distance, bool is_preferred) {
  deadline_.tick(24);
  const std::uint32_t id = candidates_.size();
  candidates_.push_back(candidate);
  const float steps = distance, cost = candidate.least_cost, length = steps + path_.size();
  if (is_preferred) queues_[kPreferred].push({steps, cost, id});
  queues_[kNearest].push({steps, cost, id});
  const bool has_bound = bound != Deadline::kNever && model_.has_monotone_cost;
  queues_[kCheapest].push(has_bound ? Entry{cost, length, id} : Entry{length, cost, id});
}

// A plan whose metric is undefined counts only as the first.
bool SnapSearch::finish() {
  if (!plan.running().empty() || !push_with_stretching(plan, {SnapMove::kFinish})) return false;
  return bound == Deadline::kNever || is_cheaper(plan.cost(plan.makespan()), bound);
}

}  // namespace sofai::overlap
