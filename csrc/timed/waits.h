// A step's end may wait for work that its own start sets off, as when a limit on the time for some
// work runs until that work is done. Such a step cannot be taken whole.
#pragma once

#include "timed/timed_task.h"

namespace sofai {

class WaitFinder {
 public:
  WaitFinder(const TimedTask& task, Deadline& deadline) : task_(task), deadline_(deadline) {}

  // The atoms that a step's end needs, and that rest on what its start adds.
  std::vector<FactId> awaited_by(TimedStepId step);

 private:
  bool rests_on(FactId atom, Span<FactId> sources);
  void list_adders();

  const TimedTask& task_;
  Deadline& deadline_;
  // By atom, from their first use.
  std::vector<TimedStepId> adders_;    // one step that adds it, or kNone
  std::vector<std::uint32_t> visits_;  // the last walk that came by
  std::uint32_t walks_ = 0;
};

}  // namespace sofai
