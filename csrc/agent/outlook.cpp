#include "agent/outlook.h"

#include <algorithm>
#include <cassert>
#include <limits>

namespace sofai::agent {
namespace {

// Among many solvers, a turn counts as longer by this share of the time, or ever shorter ones win.
constexpr double kOverhead = 0.03;

// The part of a span between two times, if it has one.
std::optional<TimeSpan> part_between(TimeSpan span, double from, double until) {
  if (span.start >= from && span.end <= until) return span;
  const double start = std::max(span.start, from), end = std::min(span.end, until);
  if (end <= start) return std::nullopt;
  const double share = (end - start) / (span.end - span.start);
  return TimeSpan{start, end, share * span.success, share * span.failure};
}

}  // namespace

Outlook::Outlook(const std::vector<TimeSpan>& spans, const Terms& terms) {
  assert(std::is_sorted(terms.stalled.begin(), terms.stalled.end()));
  const double saved = terms.resumes ? terms.tried : 0;
  double running = 1, seconds = 0, now = saved, value_before = -terms.fee;
  for (const TimeSpan& whole : spans) {
    const std::optional<TimeSpan> span = part_between(whole, terms.tried, terms.left + saved);
    if (!span) continue;
    const double width = span->end - span->start;
    const auto stalled =
        terms.stalled.end() -
        std::upper_bound(terms.stalled.begin(), terms.stalled.end(), span->start + width / 2);
    const double success = span->success / (1 + stalled);
    const double ending = running * (success + span->failure);
    seconds += running * (span->end - now) - ending * width / 2;
    chance_ += running * success;
    const double worth = chance_ - terms.price * seconds - terms.fee;
    const double length = span->end - saved;
    turns_.push_back({length, worth, seconds, running * span->failure, running - ending});
    if (const double best = value(); worth > best) {
      corners_.push_back({length - width * (worth - best) / (worth - value_before), best});
      corners_.push_back({length, worth});
    }
    running -= ending;
    now = span->end;
    value_before = worth;
  }
}

double Outlook::within(double seconds) const {
  const auto is_later = [&](const Corner& corner) { return corner.seconds > seconds; };
  const auto next = std::find_if(corners_.begin() + 1, corners_.end(), is_later);
  if (next == corners_.end()) return value();
  const Corner& last = next[-1];
  const double share = (seconds - last.seconds) / (next->seconds - last.seconds);
  return last.value + share * (next->value - last.value);
}

double Outlook::rate() const {
  double best = 0;
  for (const Turn& turn : turns_) {
    if (turn.expected_seconds > 0) best = std::max(best, turn.value / turn.expected_seconds);
  }
  return best;
}

PlannedTurn Outlook::plan(const Outlook* fallback, double left, std::optional<double> rival) const {
  PlannedTurn best{left, 0, -std::numeric_limits<double>::infinity()};
  if (turns_.empty()) return best;
  const double overhead = kOverhead * std::min(left, turns_.back().length);
  double after_failures = 0;
  for (const Turn& turn : turns_) {
    const double rest = fallback && left > turn.length ? fallback->within(left - turn.length) : 0;
    after_failures += turn.failed * rest;
    const double worth = turn.value + after_failures + turn.running * rest;
    const double score = rival ? (worth - *rival) / (turn.expected_seconds + overhead) : worth;
    if (score >= best.score) best = {turn.length, worth, score};
  }
  return best;
}

}  // namespace sofai::agent
