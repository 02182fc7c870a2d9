#pragma once

#include "search/context.h"

namespace sofai {

// The best plan so far.
class Incumbent {
 public:
  // `announce` is called for each better plan, and for the first.
  Incumbent(SearchContext& context, std::function<void(const Incumbent&)> announce)
      : context_(context), announce_(std::move(announce)) {}

  // Keeps a path if it is a plan, and is cheaper, or as cheap and shorter.
  bool offer(Path candidate) {
    const std::optional<double> offered = context_.cost_of_plan(candidate);
    if (!offered) return false;
    if (witness) witness(candidate);
    if (exists() && !is_cheaper(*offered, cost)) {
      if (*offered > cost || candidate.size() >= path.size()) return false;
    }
    path = std::move(candidate);
    cost = *offered;
    ++version;
    announce_(*this);
    return true;
  }

  bool exists() const { return version > 0; }

  Path path;
  double cost = std::numeric_limits<double>::infinity();
  std::uint32_t version = 0;
  double lower_bound = -std::numeric_limits<double>::infinity();
  bool is_optimal = false;
  std::function<void(const Path&)> witness;  // it sees each plan that is offered, better or not

 private:
  SearchContext& context_;
  std::function<void(const Incumbent&)> announce_;
};

// A way to find cheaper plans, a piece of work at a time.
class Improver {
 public:
  virtual ~Improver() = default;
  // False once it has nothing more to try.
  virtual bool work_on(Incumbent& incumbent) = 0;

 protected:
  // The ticks that a search runs for before others get a turn: about 0.1 ms.
  static constexpr double kTurn = 40'000;
};

}  // namespace sofai
