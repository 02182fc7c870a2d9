#include "hybrid/local_search.h"

#include "temporal/durations.h"

namespace sofai::hybrid {
namespace {

// A change is first judged with its waits tuned to this share of their lengths.
constexpr double kCoarse = 1.0 / 64;
// After a change, about this many waits are tuned.
constexpr double kWaitsTuned = 3;
// A script may be accepted if it costs up to this share more than the best.
constexpr double kLargestSetback = 0.05;
constexpr std::size_t kStepsBeforeReturning = 300;  // to the best script

// The steps of a pattern search: powers of two times the grid, from about `span` down.
template <class Try>
void each_step_size(double span, double finest_share, const Try& try_size) {
  constexpr int kMostRepeats = 3;
  double size = kTimeGrid;
  while (2 * size <= span) size *= 2;
  for (; size >= std::max(kTimeGrid, finest_share * span); size /= 2) {
    for (int repeats = 0; repeats < kMostRepeats && try_size(size); ++repeats) continue;
  }
}

double on_grid(double span) { return std::max(0.0, up_to_grid(span - kTimeGrid / 2)); }

// The cues after it keep their times.
void remove_cue(Script& script, std::size_t place) {
  if (place + 1 < script.size()) script[place + 1].wait += script[place].wait;
  script.erase(script.begin() + place);
}

}  // namespace

LocalSearch::LocalSearch(Simulator& simulator, ScriptRunner& runner, Random& random, Report report)
    : simulator_(simulator),
      runner_(runner),
      random_(random),
      report_(std::move(report)),
      is_sooner_better_(minimizes_makespan(simulator.task)) {}

bool LocalSearch::start_from(Script script) {
  const std::optional<Score> score = runner_.run(script);
  if (!score) return false;
  Candidate candidate{std::move(script), *score};
  if (!has_script()) accept(candidate);
  polish(candidate);
  accept(std::move(candidate));
  return true;
}

void LocalSearch::step() {
  if (++steps_since_best_ % kStepsBeforeReturning == 0) current_ = {best_, best_score_};
  runner_.keep_states_of(current_.script);
  Script script = current_.script;
  do {
    mutate(script);
  } while (random_.below(2) == 0);
  const std::optional<Score> score = runner_.run(script);
  if (!score || script == current_.script) return;

  Candidate candidate{std::move(script), *score};
  tune_all(candidate, kCoarse);
  const double setback = kLargestSetback * std::pow(random_.fraction(), 4);
  const double highest = best_score_.cost + setback * std::abs(best_score_.cost);
  const bool is_padded = candidate.score.length > best_score_.length + 4;
  if (is_cheaper(candidate.score.cost, best_score_.cost)) {
    polish(candidate);
  } else if (!(candidate.score < current_.score) && (candidate.score.cost > highest || is_padded)) {
    return;
  }
  accept(std::move(candidate));
}

void LocalSearch::accept(Candidate candidate) {
  current_ = std::move(candidate);
  if (has_script() && !(current_.score < best_score_)) return;
  best_ = current_.script;
  best_score_ = current_.score;
  steps_since_best_ = 0;
  report_(best_, best_score_);
}

bool LocalSearch::try_to_improve(Candidate& candidate, Script changed) {
  runner_.keep_states_of(candidate.script);
  const std::optional<Score> score = runner_.run(changed);
  if (!score || !(*score < candidate.score)) return false;
  candidate = {std::move(changed), *score};
  return true;
}

void LocalSearch::polish(Candidate& candidate) {
  Script hasty = candidate.script;
  for (Cue& cue : hasty) cue.wait = 0;
  try_to_improve(candidate, std::move(hasty));
  drop_needless_cues(candidate);
  bring_cues_forward(candidate);
  do {
    tune_all(candidate, 0);
  } while (drop_needless_cues(candidate));
}

// Each is dropped with the later ones that need it (Nakhost and Müller, ICAPS 2010).
bool LocalSearch::drop_needless_cues(Candidate& candidate) {
  bool has_dropped = false;
  for (std::size_t place = candidate.script.size(); place-- > 0;) {
    if (place >= candidate.script.size()) continue;
    Script shorter = candidate.script;
    remove_cue(shorter, place);
    has_dropped |= try_to_improve(candidate, std::move(shorter));
  }
  return has_dropped;
}

// Each is tried in the first few earlier places where its move fits.
void LocalSearch::bring_cues_forward(Candidate& candidate) {
  constexpr int kMostTries = 3;
  for (std::size_t place = 1; place < candidate.script.size(); ++place) {
    const Move move = candidate.script[place].move;
    int tries = 0;
    for (std::size_t earlier = 0; earlier < place && tries < kMostTries; ++earlier) {
      runner_.keep_states_of(candidate.script);
      if (!runner_.fits_before(earlier, move)) continue;
      ++tries;
      Script script = candidate.script;
      remove_cue(script, place);
      script.insert(script.begin() + earlier, {move});
      if (try_to_improve(candidate, std::move(script))) break;
    }
  }
}

// With a `finest_share` of 0, all waits are tuned, and down to the grid.
void LocalSearch::tune_all(Candidate& candidate, double finest_share) {
  const auto has_span = [](const Cue& cue) { return cue.wait > 0 || cue.move.duration > 0; };
  const Script& script = candidate.script;
  const double chance = kWaitsTuned / (1 + std::count_if(script.begin(), script.end(), has_span));
  for (std::size_t place = 0; place < script.size(); ++place) {
    if (!has_span(script[place]) || (finest_share > 0 && random_.fraction() > chance)) continue;
    tune(candidate, place, finest_share);
    tune_duration(candidate, place, finest_share);
  }
}

// The later cues move with this one, or else the next one that waits keeps its time.
void LocalSearch::tune(Candidate& candidate, std::size_t place, double finest_share) {
  const auto shift = [&](double change, bool keeps_later_times) {
    if (place >= candidate.script.size()) return false;
    Script script = candidate.script;
    const double wait = on_grid(script[place].wait + change);
    const double gained = std::exchange(script[place].wait, wait) - wait;
    if (gained == 0) return false;
    if (keeps_later_times) {
      const auto waits = [](const Cue& cue) { return cue.wait > 0; };
      const auto next = std::find_if(script.begin() + place + 1, script.end(), waits);
      if (next == script.end()) return false;
      next->wait = std::max(0.0, without_rounding_error(next->wait + gained));
    }
    return try_to_improve(candidate, std::move(script));
  };
  const double wait = candidate.script[place].wait;
  if (wait == 0 || shift(-wait, false) || shift(-wait, true)) return;
  each_step_size(wait, finest_share, [&](double size) {
    if (shift(-size, false) || shift(-size, true)) return true;
    return !is_sooner_better_ && (shift(size, false) || shift(size, true));
  });
}

void LocalSearch::tune_duration(Candidate& candidate, std::size_t place, double finest_share) {
  const auto change_by = [&](double change) {
    if (place >= candidate.script.size()) return false;
    Script script = candidate.script;
    double& duration = script[place].move.duration;
    if (duration == 0 || on_grid(duration + change) == 0) return false;
    duration = on_grid(duration + change);
    return try_to_improve(candidate, std::move(script));
  };
  if (place >= candidate.script.size() || candidate.script[place].move.duration == 0) return;
  each_step_size(candidate.script[place].move.duration, finest_share,
                 [&](double size) { return change_by(-size) || change_by(size); });
}

// A span near this one, or of any order of magnitude below it.
double LocalSearch::random_span(double span) {
  const double power = random_.below(3) == 0 ? -8 * random_.fraction() : 2 * random_.fraction() - 1;
  return on_grid(span * std::exp2(power * random_.fraction()));
}

void LocalSearch::mutate(Script& script) {
  if (simulator_.step_count() == 0) return;
  const auto any_place = [&] { return script.begin() + random_.below(script.size() + 1); };
  const auto any_start = [&] { return Move{random_.below(simulator_.step_count())}; };
  if (script.empty()) return script.push_back({any_start()});
  const std::size_t place = random_.below(script.size());
  const Cue chosen = script[place];
  double longest_wait = 1;
  for (const Cue& cue : script) longest_wait = std::max(longest_wait, cue.wait);

  enum Kind { kDrop, kMove, kRepeat, kRepeatTwo, kInsert, kReplace, kWait, kStretch, kKinds };
  switch (random_.below(kKinds)) {
    case kDrop:
      remove_cue(script, place);
      break;
    case kMove:
      remove_cue(script, place);
      script.insert(any_place(), {chosen.move});
      break;
    case kRepeatTwo: {
      const std::size_t other = random_.below(script.size());
      const Move move = script[other].move;
      script.insert(script.begin() + std::max(place, other) + 1,
                    {other > place ? move : chosen.move});
      script.insert(script.begin() + std::min(place, other) + 1,
                    {other > place ? chosen.move : move});
      break;
    }
    case kRepeat:
      script.insert(random_.below(2) ? script.begin() + place + 1 : any_place(), {chosen.move});
      break;
    case kInsert: {
      const auto where = any_place();
      double wait = 0;
      if (where != script.end()) wait = on_grid(where->wait * random_.fraction());
      if (where != script.end()) where->wait = without_rounding_error(where->wait - wait);
      script.insert(where, {any_start(), std::max(wait, 0.0)});
      break;
    }
    case kReplace: {
      const Move move = any_start();
      for (Cue& cue : script) {
        if (&cue >= &script[place] && cue.move.step == chosen.move.step) cue.move.step = move.step;
      }
      break;
    }
    case kWait:
      script[place].wait = random_span(chosen.wait > 0 ? chosen.wait : longest_wait);
      break;
    default:
      for (Cue& cue : script) {
        if (random_.below(2) == 0) continue;
        if (cue.wait > 0) cue.wait = random_span(cue.wait);
        if (cue.move.duration > 0) cue.move.duration = random_span(cue.move.duration);
      }
  }
}

}  // namespace sofai::hybrid
