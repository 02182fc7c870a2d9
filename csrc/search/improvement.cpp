#include "search/improvement.h"

#include "search/elimination.h"
#include "search/neighbourhood.h"
#include "search/resequencing.h"
#include "search/restarts.h"
#include "search/windows.h"

namespace sofai {
namespace {

// The improver that saves most for its work gets this many shares more.
constexpr double kBonus = 4;
// An improver's record fades over this part of all the work so far.
constexpr double kMemory = 0.05;
// Mutexes prune the searches here too, once they cost only a small part of the work.
constexpr double kMutexPatience = 8;
// The improvers' shares of the work, while none of them saves anything.
constexpr double kEliminationShare = 0.5, kAgendaShare = 1, kNeighbourhoodShare = 1;
constexpr double kSmallWindowShare = 1, kLargeWindowShare = 1, kRestartShare = 1;
constexpr double kPortfolioShare = 1, kProofShare = 0.5, kResequencingShare = 3;
// One estimate of LM-cut costs many evaluations of the relaxation, so A* starts this many later.
constexpr double kProofDelay = 30;
// A greedy agenda often halves the cost of a first plan, so those run alone at first, each for this
// part of the work of that plan.
constexpr double kGreedyHeadStart = 0.5, kGreedyShare = 0.25;
// Small windows are searched with care, and large ones greedily.
constexpr double kSmallWindow = 12, kSmallWindowWeight = 1.5, kSmallWindowEffort = 10;
constexpr double kLargeWindow = 40, kLargeWindowWeight = 5, kLargeWindowEffort = 3;

// Runs action elimination once on each plan that the others have found.
class Elimination : public Improver {
 public:
  explicit Elimination(SearchContext& context) : context_(context) {}

  bool work_on(Incumbent& incumbent) override {
    if (seen_version_ == incumbent.version) {
      context_.resources.deadline.tick(kTurn);  // passes its turn
      return true;
    }
    const double began = context_.work();
    incumbent.offer(eliminate_actions(context_, incumbent.path, work_));
    if (context_.work() - began < work_) {
      seen_version_ = incumbent.version;
    } else {
      work_ *= 2;
    }
    return true;
  }

 private:
  SearchContext& context_;
  std::uint32_t seen_version_ = 0;
  double work_ = 25 * kTurn;
};

}  // namespace

Improvement::Improvement(SearchContext& context, Portfolio& portfolio)
    : context_(context), mutex_work_(kMutexPatience * Mutexes::estimated_work(context.task)) {
  const auto add = [&](std::unique_ptr<Improver> improver, double share) {
    members_.push_back({std::move(improver), share});
  };
  for (const auto order : {GoalAgenda::Order::kCostToBegin, GoalAgenda::Order::kWholeCost}) {
    add(std::make_unique<GreedyAgenda>(context, order), kGreedyShare);
    members_.back().position = -kGreedyHeadStart * context.work() / kGreedyShare;
  }
  add(std::make_unique<Elimination>(context), kEliminationShare);
  add(std::make_unique<AgendaRestarts>(context), kAgendaShare);
  add(std::make_unique<Resequencing>(context), kResequencingShare);
  add(std::make_unique<NeighbourhoodSearch>(context), kNeighbourhoodShare);
  const WindowReplanning::Settings small{kSmallWindow, kSmallWindowWeight, kSmallWindowEffort, 1};
  const WindowReplanning::Settings large{kLargeWindow, kLargeWindowWeight, kLargeWindowEffort, 2};
  add(std::make_unique<WindowReplanning>(context, small), kSmallWindowShare);
  add(std::make_unique<WindowReplanning>(context, large), kLargeWindowShare);
  add(std::make_unique<WeightedRestarts>(context), kRestartShare);
  add(std::make_unique<OtherFirstPlans>(context, portfolio), kPortfolioShare);
  add(std::make_unique<OptimalityProof>(context), kProofShare);
  members_.back().position = kProofDelay * context.relaxation.conditions.item_count();
}

bool Improvement::work_on(Incumbent& incumbent) {
  if (members_.empty()) return false;
  if (work_ > mutex_work_) {
    mutex_work_ = std::numeric_limits<double>::infinity();
    context_.find_mutexes();
  }
  const auto is_behind = [](const Member& a, const Member& b) { return a.position < b.position; };
  const auto member = std::min_element(members_.begin(), members_.end(), is_behind);
  const double work_before = context_.work();
  const double cost_before = incumbent.cost;
  bool can_go_on;
  try {
    can_go_on = member->improver->work_on(incumbent);
  } catch (const std::bad_alloc&) {
    can_go_on = false;
  }
  const double work = 1 + context_.work() - work_before;
  if (!can_go_on) {
    members_.erase(member);
    return true;
  }
  work_ += work;
  const double fading = std::exp(-work / (kMemory * work_));
  member->recent_work = fading * member->recent_work + work;
  member->recent_saving *= fading;
  if (std::isfinite(cost_before)) member->recent_saving += cost_before - incumbent.cost;
  member->position += work / weight_of(*member);
  return true;
}

double Improvement::weight_of(const Member& member) const {
  const auto rate_of = [](const Member& each) { return each.recent_saving / each.recent_work; };
  double best_rate = 0;
  for (const Member& other : members_) best_rate = std::max(best_rate, rate_of(other));
  return member.share + (best_rate > 0 ? kBonus * rate_of(member) / best_rate : 0);
}

}  // namespace sofai
