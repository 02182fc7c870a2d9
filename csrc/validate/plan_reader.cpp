#include "validate/plan_reader.h"

#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>

namespace sofai {
namespace {

constexpr double kNoTime = std::numeric_limits<double>::quiet_NaN();
constexpr std::string_view kBullet = "\xE2\x80\xA2";
// No action has this many arguments, so a longer run of words is prose and is not read to its end.
constexpr std::size_t kMostWords = 2 * kMaxVariables;

// An ASCII name character in lower case, or 0.
constexpr std::array<unsigned char, 256> kFolded = [] {
  std::array<unsigned char, 256> folded{};
  for (int c = '!'; c <= '~'; ++c) folded[c] = lower(static_cast<char>(c));
  for (const unsigned char c : {'(', ')', ';', ',', '`', '['}) folded[c] = 0;
  return folded;
}();

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_alphanumeric(char c) {
  return is_digit(c) || (lower(c) >= 'a' && lower(c) <= 'z') || c & 0x80;
}
bool ends_line(char c) { return c == '\n' || c == '\r'; }

const char* skip_decimal(const char* at) {
  while (is_digit(*at) || *at == '.' || *at == ' ') ++at;
  return at;
}

// Markdown breaks a line with one backslash at its end, and LaTeX with two.
bool is_line_break_mark(const char* at) {
  if (*at != '\\') return false;
  at += at[1] == '\\' ? 2 : 1;
  while (*at == ' ' || *at == '\t') ++at;
  return *at == 0 || *at == ';' || ends_line(*at);
}

// Reads a name, hashing it on the way, and moves `at` past it.
inline std::uint32_t find_name(const Names& names, const char*& at) {
  const char* const start = at;
  const char* next = start;
  std::uint64_t hash = 0;
  for (unsigned char c; (c = kFolded[static_cast<unsigned char>(*next)]); ++next) {
    hash = Names::extend(hash, c);
  }
  at = next;
  return names.find({start, static_cast<std::size_t>(next - start)}, hash);
}

}  // namespace

void PlanReader::read(std::string_view text, Deadline& deadline) {
  open(text);
  while (read_on(deadline)) continue;
}

void PlanReader::open(std::string_view text) {
  if (text.size() > kMaxTextBytes) {
    throw std::length_error("the plan is over the limit of " + std::to_string(kMaxTextBytes >> 20) +
                            " MiB");
  }
  begin_ = at_ = text.data();
  end_ = begin_ + text.size();
  label_ = nullptr;
  time_ = kNoTime;
  in_order_ = true;
  has_end_mark_ = false;
  plan_.truncate(0);
  origins_.clear();
  flaw_.reset();
  words_.clear();
}

bool PlanReader::read_on(Deadline& deadline) {
  const std::size_t known = origins_.size();
  while (at_ < end_ && !flaw_) {
    deadline.tick(4);
    const bool moved_on = *at_ == '(' ? read_tidy_step() : skip_decoration();
    if (!moved_on) read_any_step();
    // With time stamps, a later step of the text may come first.
    if (origins_.size() > known && std::isnan(origins_[0].timing.start)) return true;
  }
  if (label_ && !flaw_) reject(label_);
  if (!in_order_) {
    order_by_time();
    in_order_ = true;
  }
  return origins_.size() > known;
}

// The usual form, "(name a b)", in one pass. Anything else is left for read_any_step.
inline bool PlanReader::read_tidy_step() {
  const char* at = at_ + 1;
  const ActionId action(find_name(task_.action_names, at));
  if (action == kNone) return false;
  ObjectId* argument = arguments_.data();
  for (const Variable& parameter : task_.actions[action].parameters) {
    if (*at++ != ' ') return false;
    const ObjectId object = find_name(task_.object_names, at);
    if (object == kNone || !task_.types[parameter.type].has(object)) return false;
    *argument++ = object;
  }
  if (*at++ != ')') return false;
  accept(action, at_);
  at_ = at + (*at == '\n');
  return true;
}

inline void PlanReader::accept(ActionId action, const char* start) {
  if (!origins_.empty() && time_ < origins_.back().timing.start) in_order_ = false;
  plan_.add(action, arguments_.data(), task_.actions[action].parameters.size());
  origins_.push_back({start, {time_, kNoTime}});
  label_ = nullptr;
  time_ = kNoTime;
}

void PlanReader::read_any_step() {
  const char* const start = at_;
  words_.clear();
  bool bare = *at_ != '(';
  if (bare) {
    words_.push_back(read_word());
    if (std::none_of(start, at_, is_alphanumeric) && task_.action_names.find(words_[0]) == kNone) {
      return reject(start);
    }
    // "a(x, y)", as against "a (b x)", which is two steps or else prose.
    const char* const after = at_;
    skip_blanks();
    const ActionId action = task_.action_names.find(words_[0]);
    bare = *at_ != '(' ||
           (at_ != after && (action == kNone || task_.actions[action].parameters.empty()));
    if (bare) at_ = after;
  }
  if (bare) {
    read_bare_words();
  } else if (!read_enclosed_words() || words_.empty()) {
    return reject(start);
  }
  resolve({start, static_cast<std::size_t>(at_ - start)}, bare);
  if (flaw_ && flaw_->kind == Flaw::kNotAStep) reject(start);
}

// From "(" to ")". False if something other than words and commas comes first.
bool PlanReader::read_enclosed_words() {
  ++at_;
  while (words_.size() <= kMostWords) {
    skip_blanks(true);
    if (*at_ == ')') {
      ++at_;
      return true;
    }
    if (*at_ == ',') {
      ++at_;
      continue;
    }
    words_.push_back(read_word());
    if (words_.back().empty()) return false;
  }
  return false;
}

// The arguments of a step without parentheses, up to the end of the line or the next step.
void PlanReader::read_bare_words() {
  const ActionId action = task_.action_names.find(words_[0]);
  const std::size_t arity = action == kNone ? 0 : task_.actions[action].parameters.size();
  while (words_.size() <= kMostWords) {
    const char* const before = at_;
    skip_blanks();
    const bool comma = *at_ == ',' && words_.size() <= arity;  // "stack a, b"
    if (comma) ++at_;
    skip_blanks();
    const std::string_view word = read_word();
    const bool is_object = task_.object_names.find(word) != kNone;
    const bool is_label = !word.empty() && is_digit(word[0]) && words_.size() > arity &&
                          (word.back() == ':' || word.back() == '.');
    if (word.empty() || (!is_object && (comma || is_label))) {
      at_ = before;
      break;
    }
    words_.push_back(word);
  }
  std::string_view& last = words_.back();
  const Names& names = words_.size() == 1 ? task_.action_names : task_.object_names;
  if (last.size() > 1 && last.back() == '.' && names.find(last) == kNone) last.remove_suffix(1);
}

void PlanReader::resolve(std::string_view text, bool bare) {
  const ActionId action = task_.action_names.find(words_[0]);
  const std::size_t count = words_.size() - 1;
  if (action == kNone) {
    const auto is_object = [&](auto word) { return task_.object_names.find(word) != kNone; };
    // Bare words were meant as a step if objects follow, or if a lone one is near an action's name.
    const bool prose =
        bare && (count == 0 ? task_.action_names.nearest(words_[0]).empty()
                            : !std::all_of(words_.begin() + 1, words_.end(), is_object));
    flaw_ = {prose ? Flaw::kNotAStep : Flaw::kUnknownAction, text, words_[0]};
    return;
  }
  const std::vector<Variable>& parameters = task_.actions[action].parameters;
  if (count != parameters.size()) {
    flaw_ = {Flaw::kWrongCount, text, words_[0], action, count};
    return;
  }
  for (std::size_t index = 0; index < count; ++index) {
    const ObjectId object = task_.object_names.find(words_[index + 1]);
    arguments_[index] = object;
    if (object != kNone && task_.types[parameters[index].type].has(object)) continue;
    const auto kind = object == kNone ? Flaw::kUnknownObject : Flaw::kWrongType;
    flaw_ = {kind, text, words_[index + 1], action, index};
    return;
  }
  accept(action, text.data());
}

void PlanReader::reject(const char* start) {
  const char* stop = std::find_if(start, end_, ends_line);
  const std::string_view word = words_.empty() || words_[0].data() < start ? "" : words_[0];
  flaw_ = {Flaw::kNotAStep, {start, static_cast<std::size_t>(stop - start)}, word};
}

bool PlanReader::has_all_stamps() const {
  const auto untimed = [](const Origin& origin) { return std::isnan(origin.timing.start); };
  return std::none_of(origins_.begin(), origins_.end(), untimed);
}

bool PlanReader::has_simultaneous_steps(Tolerance tolerance) const {
  const auto coincide = [&](const Origin& one, const Origin& next) {
    return tolerance.is_simultaneous(one.timing.start, next.timing.start);
  };
  return has_all_stamps() &&
         std::adjacent_find(origins_.begin(), origins_.end(), coincide) != origins_.end();
}

// Time stamps, where every step has one, give the order. Equal ones keep the order of the text.
void PlanReader::order_by_time() {
  if (!has_all_stamps()) return;
  std::vector<std::size_t> order(origins_.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) {
    return origins_[a].timing.start < origins_[b].timing.start;
  });
  Plan plan;
  std::vector<Origin> origins;
  for (const std::size_t step : order) {
    plan.add(plan_, step);
    origins.push_back(origins_[step]);
  }
  plan_ = std::move(plan);
  origins_ = std::move(origins);
}

std::size_t PlanReader::line_of(std::size_t step) const {
  const char* start = step < origins_.size() ? origins_[step].start : flaw_->text.data();
  std::size_t line = 1;
  for (const char* at = begin_; at < start; ++at)
    line += *at == '\n' || (*at == '\r' && at[1] != '\n');
  return line;
}

// Skips one thing that may stand between steps. False if there is none.
bool PlanReader::skip_decoration() {
  const char* const start = at_;
  skip_blanks(true);
  if (at_ != start) return true;
  const bool spaced = static_cast<unsigned char>(at_[1]) <= ' ' || is_line_break_mark(at_ + 1);
  if (*at_ == '`' || (*at_ == '~' && at_[1] == '~' && at_[2] == '~')) {
    skip_fence();
    return true;
  }
  if (*at_ == '[') return skip_duration();
  if (*at_ == '@') return skip_end_mark();
  const bool is_full_stop = *at_ == '.' && spaced && at_ > begin_ && at_[-1] == ')';
  const bool is_list_mark =
      (*at_ == '-' || *at_ == '*' || *at_ == '+') && (spaced || at_[1] == '(');
  if (*at_ == ',' || is_full_stop || is_list_mark) {
    ++at_;
    return true;
  }
  if (std::string_view(at_, end_ - at_).substr(0, kBullet.size()) == kBullet) {
    at_ += kBullet.size();
    return true;
  }
  return !label_ && skip_label();
}

// ENHSP and Kairos close a plan with "12.5: @PlanEND". It says nothing new unless the plan waits
// past its last step, which is refused.
bool PlanReader::skip_end_mark() {
  if (std::string_view(at_, end_ - at_).substr(0, kEndMark.size()) != kEndMark) return false;
  if (std::exchange(has_end_mark_, true)) return false;
  double end = task_.time;
  for (const Origin& origin : origins_) {
    const auto [start, duration] = origin.timing;
    end = std::max(end, std::isnan(duration) ? start : start + duration);
  }
  if (task_.is_temporal && time_ > end + kDefaultTolerance) return false;
  at_ += kEndMark.size();
  label_ = nullptr;
  time_ = kNoTime;
  return true;
}

// "0:", "0.001:", "1.", "1)", "step 0:" or "Step 1."
bool PlanReader::skip_label() {
  const char* at = at_;
  const bool worded =
      end_ - at > 4 && std::equal(at, at + 4, "step", [](char a, char b) { return lower(a) == b; });
  if (worded) {
    at += 4;
    while (*at == ' ' || *at == '\t') ++at;
  }
  const char* const digits = at;
  while (is_digit(*at)) ++at;
  if (at == digits) return false;
  if (*at == '.' && is_digit(at[1])) {
    ++at;
    while (is_digit(*at)) ++at;
  }
  const std::string_view number(digits, at - digits);
  while (*at == ' ' || *at == '\t') ++at;
  if (*at != ':' && *at != '.' && *at != ')') return false;
  if (worded && *at != ':' && task_.action_names.find("step") != kNone) return false;
  if (*at == ':' && !worded && !parse_number(number, time_)) return false;
  label_ = at_;
  at_ = at + 1;
  return true;
}

// "[1]" after a step. LPG prints "[D:1; C:0.1]", and writes "[1])" to its files.
bool PlanReader::skip_duration() {
  const bool has_cost = at_[1] == 'D' && at_[2] == ':';
  const char* const digits = at_ + (has_cost ? 3 : 1);
  const char* at = skip_decimal(digits);
  std::string_view number(digits, at - digits);
  if (has_cost && std::string_view(at, end_ - at).substr(0, 4) == "; C:") at = skip_decimal(at + 4);
  if (*at != ']' || plan_.size() == 0 || std::none_of(number.begin(), number.end(), is_digit)) {
    return false;
  }
  if (task_.is_temporal) {
    number.remove_prefix(number.find_first_not_of(' '));
    number.remove_suffix(number.size() - 1 - number.find_last_not_of(' '));
    double& duration = origins_.back().timing.duration;
    if (label_ || !std::isnan(duration) || !parse_number(number, duration)) return false;
    at += at[1] == ')';
  }
  at_ = at + 1;
  return true;
}

// Backticks, and the name of a language after three or more of them.
void PlanReader::skip_fence() {
  const char* const start = at_;
  while (*at_ == *start) ++at_;
  const char* const after = at_;
  if (after - start < 3) return;
  skip_blanks();
  const std::string_view word = read_word();
  skip_blanks();
  if ((at_ < end_ && !ends_line(*at_)) || task_.action_names.find(word) != kNone) at_ = after;
}

void PlanReader::skip_blanks(bool also_lines) {
  while (at_ < end_) {
    const unsigned char c = *at_;
    if (c == ';' && also_lines) {
      at_ = std::find_if(at_, end_, ends_line);
    } else if (c >= 0x80) {
      const std::size_t space = unicode_space({at_, static_cast<std::size_t>(end_ - at_)});
      if (space == 0) return;
      at_ += space;
    } else if (c != 0 && c <= ' ' && (also_lines || !ends_line(*at_))) {
      ++at_;
    } else if (is_line_break_mark(at_)) {
      ++at_;
    } else {
      return;
    }
  }
}

std::string_view PlanReader::read_word() {
  const char* const start = at_;
  for (; *at_ != 0; ++at_) {
    const unsigned char c = *at_;
    if ((c < 0x7F && !kFolded[c]) || is_line_break_mark(at_)) break;
    if (c >= 0x7F && unicode_space({at_, static_cast<std::size_t>(end_ - at_)}) > 0) break;
  }
  return {start, static_cast<std::size_t>(at_ - start)};
}

}  // namespace sofai
