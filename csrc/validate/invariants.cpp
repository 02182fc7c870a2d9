#include "validate/invariants.h"

#include "temporal/durations.h"

namespace sofai {
namespace {

// Listing what an invariant reads costs about as much as this many tests of it.
constexpr std::uint32_t kTestsBeforeWatching = 16;

}  // namespace

void Invariants::reset(Deadline& deadline) {
  deadline_ = &deadline;
  polled_.clear();
  objects_.clear();
  watched_.clear();
  numbers_.clear();
  readers_.clear();
  due_.clear();
}

void Invariants::add(const Holder& holder, const std::vector<Condition>& conditions,
                     const Binding& binding, std::size_t bound) {
  deadline_->tick(conditions.size());
  const std::size_t known = polled_.size();
  for (const Condition& condition : conditions) {
    if (condition.moment != Moment::kOverAll) continue;
    polled_.push_back({holder, &condition, objects_.size(), bound});
  }
  if (polled_.size() == known) return;
  objects_.insert(objects_.end(), binding.begin(), binding.begin() + bound);
}

void Invariants::note(const Change& change) {
  if (readers_.empty()) return;
  for (const Atom atom : change.adds) {
    if (!world_.has(atom)) wake_readers_of(atom);
  }
  for (const Atom atom : change.deletes) {
    if (world_.has(atom)) wake_readers_of(atom);
  }
  for (const auto& [fluent, value] : change.values) {
    if (world_.value(fluent) != value) wake_readers_of(fluent);
  }
}

const std::vector<Invariants::Holder>& Invariants::broken(double now) {
  now_ = now;
  broken_.clear();
  test_watched();
  test_polled();
  return broken_;
}

void Invariants::test_watched() {
  for (const std::uint32_t number : due_) {
    Watched& watched = watched_[number];
    watched.is_due = false;
    const auto& [condition, objects, duration] = *watched.instance;
    if (watched.until <= now_ || holds(*condition, objects, duration)) continue;
    watched.until = now_;
    for (const Holder& holder : watched.holders) {
      if (holder.timing.end() > now_) broken_.push_back(holder);
    }
  }
  due_.clear();
}

void Invariants::test_polled() {
  std::size_t kept = 0;
  for (Polled& invariant : polled_) {
    const Timing& timing = invariant.holder.timing;
    if (timing.end() <= now_) continue;
    const Span<ObjectId> objects(objects_.data() + invariant.first_object, invariant.bound);
    if (!holds(*invariant.condition, objects, timing.duration)) {
      broken_.push_back(invariant.holder);
    } else if (++invariant.tests == kTestsBeforeWatching) {
      watch(invariant);
    } else {
      polled_[kept++] = invariant;
    }
  }
  polled_.resize(kept);
}

// The invariant has just been tested, so `binding_` is its own.
void Invariants::watch(const Polled& invariant) {
  deadline_->tick(64);
  const Condition& condition = *invariant.condition;
  std::vector<ObjectId> objects(invariant.bound);
  each_slot(condition, [&](std::uint32_t slot) {
    if (slot < objects.size()) objects[slot] = binding_[slot];
  });
  const double duration = reads_duration(condition) ? invariant.holder.timing.duration : 0;
  const auto [entry, is_new] = numbers_.try_emplace({&condition, std::move(objects), duration});
  std::uint32_t& number = entry->second;
  if (is_new || watched_[number].until <= now_) {
    number = watched_.size();
    watched_.push_back({&entry->first, {}});
    Reads reads(task_, *deadline_, /*skips_settled=*/true);
    reads.add(condition, binding_);
    for (const Reads::Read& read : reads.found) {
      deadline_->tick(16);
      std::vector<std::uint32_t>& readers = readers_[read.atom];
      if (readers.empty() || readers.back() != number) readers.push_back(number);
    }
  }
  Watched& watched = watched_[number];
  watched.holders.push_back(invariant.holder);
  watched.until = std::max(watched.until, invariant.holder.timing.end());
}

void Invariants::wake_readers_of(Atom atom) {
  const auto entry = readers_.find(atom);
  if (entry == readers_.end()) return;
  std::vector<std::uint32_t>& readers = entry->second;
  deadline_->tick(8 + readers.size());
  const auto is_over = [&](std::uint32_t number) { return watched_[number].until <= now_; };
  readers.erase(std::remove_if(readers.begin(), readers.end(), is_over), readers.end());
  for (const std::uint32_t number : readers) {
    if (!std::exchange(watched_[number].is_due, true)) due_.push_back(number);
  }
}

bool Invariants::holds(const Condition& condition, Span<ObjectId> objects, double duration) {
  deadline_->tick(4);
  std::copy(objects.begin(), objects.end(), binding_.begin());
  world_.duration = duration;
  return world_.holds(condition, binding_);
}

}  // namespace sofai
