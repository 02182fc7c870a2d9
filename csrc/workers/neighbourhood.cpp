#include "workers/neighbourhood.h"

#include "search/plan_neighbourhood.h"

namespace sofai {

// The neighbourhood grows only while the plan stays the same.
void search_neighbourhood(Worker& worker) {
  NeighbourhoodSearch search(worker.scratch());
  std::size_t expansions_per_state = 1;
  for (std::uint32_t seen_version = 0;;) {
    const std::shared_ptr<const Solution> best = worker.solution();
    if (std::exchange(seen_version, best->version) == best->version) {
      if (search.has_seen_every_state()) return;
      expansions_per_state *= 2;
    }
    search.expand_around(best->path, expansions_per_state);
    worker.offer(search.cheapest_path());
  }
}

}  // namespace sofai
