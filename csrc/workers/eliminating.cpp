#include "workers/eliminating.h"

#include "search/elimination.h"

namespace sofai {

// A run that is cut short starts again from the best solution by then, with twice the work.
void eliminate_from_each_solution(Worker& worker) {
  double work = 1e6;
  for (std::uint32_t seen_version = 0;;) {
    const std::shared_ptr<const Solution> best = worker.wait_for_solution(seen_version);
    const double began = worker.deadline.ticks();
    const Path shorter = eliminate_actions(worker.scratch(), best->path, work);
    if (worker.deadline.ticks() - began < work) {
      seen_version = best->version;
    } else {
      work *= 2;
    }
    if (shorter != best->path) worker.offer(shorter);
  }
}

}  // namespace sofai
