#include "validate/batch.h"

#include <atomic>
#include <future>

namespace sofai {

// More threads than any processor has would only use up memory.
constexpr std::size_t kMostThreads = 256;
// Threads take plans in chunks, so that they seldom meet at the counter. Several chunks for each
// thread, none of them large, let all finish at about the same time.
constexpr std::size_t kChunksPerThread = 8, kLargestChunk = 64;
// How often the calling thread looks for Ctrl-C while it waits for the others.
constexpr std::chrono::milliseconds kWaitInterval(5);

std::vector<Verdict> check_all(const Task& task, const std::vector<std::string_view>& texts,
                               std::size_t threads, double tolerance, Deadline& deadline) {
  threads = std::max<std::size_t>(1, std::min({threads, texts.size(), kMostThreads}));
  const std::size_t chunk =
      std::clamp<std::size_t>(texts.size() / (kChunksPerThread * threads), 1, kLargestChunk);
  std::vector<Verdict> verdicts(texts.size());
  std::atomic<std::size_t> next{0};
  std::atomic<bool> abandoned{false};
  const auto work = [&](Deadline& own) {
    Validator validator(task, own);
    while (!abandoned) {
      const std::size_t first = next.fetch_add(chunk);
      if (first >= texts.size()) return;
      for (std::size_t index = first; index < std::min(first + chunk, texts.size()); ++index) {
        verdicts[index] = validator.check(texts[index], own, tolerance);
      }
    }
  };
  std::vector<std::future<void>> workers;  // their destructors wait
  try {
    while (workers.size() + 1 < threads) {
      workers.push_back(std::async(std::launch::async, [&, seconds = deadline.left()] {
        Deadline own(seconds, [&] {
          if (abandoned) throw OutOfTime();
        });
        work(own);
      }));
    }
    work(deadline);
    for (std::future<void>& worker : workers) {
      while (worker.wait_for(kWaitInterval) != std::future_status::ready) {
        deadline.check();
      }
      worker.get();
    }
  } catch (...) {
    abandoned = true;
    throw;
  }
  return verdicts;
}

}  // namespace sofai
