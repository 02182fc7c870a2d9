#include "reply/line.h"

#include "reply/cues.h"
#include "reply/text.h"

namespace sofai::reply {
namespace {

constexpr Characters kBlanks = " ";
// Markdown, quotes and brackets, which may stand before a step and after one.
constexpr Characters kOpeners = " *_`\"'[{|>$";
constexpr Characters kClosers = " *`\"']}|$_.,)\\";
constexpr Characters kEmphasis = " *`\"";
constexpr Characters kNumerals = "0123456789";
constexpr Characters kDecimal = "0123456789.";

// "1.", "1)", "(1)", "0.001:", "Step 1:" or a table's "1 |".
bool take_number(std::string_view& text, Line& line) {
  static const Words kCounted("step action phase part stage");
  static constexpr Characters kEnds = ":.)]|";
  std::string_view rest = text;
  take(rest, "(");
  const std::string_view word = take_letters(rest);
  skip(rest, kBlanks);
  if (!is_digit(peek(rest)) || (!word.empty() && !kCounted.has(word))) return false;
  const char* const digits = rest.data();
  skip(rest, kNumerals);
  if (peek(rest) == '.' && is_digit(peek(rest, 1))) {
    rest.remove_prefix(1);
    skip(rest, kNumerals);
  }
  const std::string_view number(digits, rest.data() - digits);
  skip(rest, kEmphasis);
  const char end = peek(rest);
  const bool is_title = !word.empty() && (rest.empty() || end == '-');
  if ((!kEnds.has(end) && !is_title) || !parse_number(number, line.number)) return false;
  line.label = end == ':' && word.empty() ? Line::kTimeStamp : Line::kNumber;
  text = rest.substr(rest.empty() ? 0 : 1);
  return true;
}

// Removes the heading's or the list's marks, and the number.
void take_label(std::string_view& text, Line& line) {
  static constexpr Characters kHashes = "# ";
  static constexpr Characters kBullets = "-*+";
  if (peek(text) == '#') {
    line.is_heading = true;
    skip(text, kHashes);
  }
  if (kBullets.has(peek(text)) && (peek(text, 1) == ' ' || text.substr(0, 2) == "-(")) {
    line.label = Line::kBullet;
    text.remove_prefix(1);
  } else if (take(text, "\xE2\x80\xA2")) {
    line.label = Line::kBullet;
  }
  skip(text, kBlanks);
  line.is_heading |= take(text, "**");
  skip(text, kOpeners);
  if (take_number(text, line)) skip(text, kOpeners);
  while (take(text, "\\boxed{") || take(text, "\\text{")) continue;
}

// Removes the "(:plan" or "(:step1" of a list around steps.
bool take_wrapper(std::string_view& text) {
  static const Words kWrappers("plan define and");
  static constexpr Characters kWordEnds = " ()";
  std::string_view rest = text;
  if (!take(rest, "(")) return false;
  const std::string_view word = take_until(rest, kWordEnds);
  skip(rest, kBlanks);
  const bool opens_list = rest.empty() || rest[0] == '(';
  if (!opens_list || !(word.empty() || word[0] == ':' || kWrappers.has(word))) return false;
  text = rest;
  return true;
}

// Removes all that may stand between two steps on one line.
void skip_connectors(std::string_view& text) {
  static const Words kJoining("and then next finally lastly do followed by after that");
  static constexpr Characters kMarks = " ,.*_`\"')";
  static constexpr Characters kDuration = "0123456789. ";
  take(text, ";");  // straight after a step it separates, and after a space it starts a comment
  while (!text.empty()) {
    skip(text, kMarks);
    std::string_view rest = text;
    Line ignored;
    if (take(rest, "[")) {
      skip(rest, kDuration);
      if (!take(rest, "]")) return;
    } else if (!take(rest, "->") && !take(rest, "=>") && !take(rest, "\xE2\x86\x92") &&
               !take(rest, "\\n") && !take_number(rest, ignored) && !take_wrapper(rest)) {
      if (!kJoining.has(take_letters(rest)) || (peek(rest) != ' ' && peek(rest) != ',')) return;
    }
    text = rest;
  }
}

// A step that starts with "(" and does not end as one should takes the rest of the line.
std::optional<Step> take_malformed(StepReader& reader, std::string_view& text, Line& line) {
  if (peek(text) != '(') return std::nullopt;
  const bool names_action = reader.starts_with_action(text.substr(1));
  line.is_unclosed = text.find(')') == text.npos;
  if (!names_action && !line.is_unclosed) return std::nullopt;
  Step step{std::string(text), names_action ? Step::kAction : Step::kUnknown};
  text.remove_prefix(text.size());
  return step;
}

// A step without parentheses in a list of steps that have them: "(a x), b y, (c z)".
std::optional<Step> take_bare_item(StepReader& reader, std::string_view& text) {
  std::string_view rest = text;
  std::optional<Step> step = reader.take_bare(rest);
  if (!step || step->kind == Step::kFormula || rest.substr(0, 3) != ", (") return std::nullopt;
  text = rest;
  return step;
}

// The "0.5:" at the end of the words before a step. "Step 2:" is no time.
double stamp_at_end(std::string_view before) {
  skip_back(before, kEmphasis);
  if (before.empty() || before.back() != ':') return kUndefined;
  before.remove_suffix(1);
  skip_back(before, kEmphasis);
  const std::string_view with_number = before;
  skip_back(before, kDecimal);
  const std::string_view number = with_number.substr(before.size());
  skip_back(before, kBlanks);
  double time;
  const bool follows_word = !before.empty() && is_letter(before.back());
  return !follows_word && parse_number(number, time) ? time : kUndefined;
}

// The "[5]", or LPG's "[D:5; C:0.1]", at the start of the words after a step.
double duration_at_start(std::string_view after) {
  skip(after, kEmphasis);
  if (!take(after, "[")) return kUndefined;
  const bool has_cost = take(after, "D:");
  skip(after, kBlanks);
  const std::string_view with_number = after;
  skip(after, kDecimal);
  const std::string_view number = with_number.substr(0, with_number.size() - after.size());
  skip(after, kBlanks);
  double duration;
  const bool is_whole = peek(after) == (has_cost ? ';' : ']');
  return is_whole && parse_number(number, duration) ? duration : kUndefined;
}

// Removes the steps at the start of the text. Of doubtful ones at their end, a lone one is taken
// for a remark, as in "(pick-up a) (the hand is full)".
void take_steps(StepReader& reader, std::string_view& text, Line& line) {
  const bool may_be_bare = peek(text) != '(';
  std::string_view rest = text;
  std::size_t kept = 0;
  while (!rest.empty()) {
    const std::string_view before = line.text.substr(0, rest.data() - line.text.data());
    std::optional<Step> step = reader.take_enclosed(rest);
    if (!step) step = take_malformed(reader, rest, line);
    if (!step && may_be_bare) step = reader.take_call(rest);
    if (!step && may_be_bare) step = reader.take_bare(rest);
    if (!step && peek(text) == ',') step = take_bare_item(reader, rest);
    if (!step) break;
    if (reader.wants_times()) {
      step->start = stamp_at_end(before);
      step->duration = duration_at_start(rest);
    }
    const bool is_listed = kept >= 2 || peek(text) == ',' || line.is_unclosed;
    const bool may_be_step = step->kind == Step::kUnknown ||
                             reader.starts_with_action(std::string_view(step->text).substr(1));
    const bool keeps = kept == 0 || step->is_sure() || (may_be_step && is_listed);
    line.steps.push_back(std::move(*step));
    if (keeps) {
      kept = line.steps.size();
      text = rest;
    }
    skip_connectors(rest);
  }
  line.steps.resize(kept);
}

bool has_sure_step(const Line& line) {
  for (const Step& step : line.steps) {
    if (step.is_sure()) return true;
  }
  return false;
}

// Reads steps and what follows them. False if they are only the start of a sentence.
bool read_steps(StepReader& reader, std::string_view text, Line& line) {
  static constexpr Characters kSentenceMarks = " ,*`\"'";
  line.steps.clear();
  take_steps(reader, text, line);
  std::string_view sentence = text;
  skip(sentence, kSentenceMarks);
  skip(text, kClosers);
  const bool is_duration =
      peek(text) == '[' && (is_digit(peek(text, 1)) || text.substr(1, 2) == "D:");
  line.has_remark = !text.empty() && text[0] != ';' && !is_duration;
  return !is_letter(peek(sentence)) && !is_digit(peek(sentence));
}

bool leads_to_steps(std::string_view words) {
  static const Words kVerbs("is be are");
  static constexpr Characters kPointers = ":->|=";
  if (kPointers.has(words.back()) || words.back() & 0x80) return true;  // the last: a dash or arrow
  return kVerbs.has(words.substr(words.rfind(' ') + 1));
}

// Steps at the end of a line that starts with words, as in "The plan is: (a x) (b y)".
bool read_steps_after_words(StepReader& reader, Line& line) {
  std::string_view rest = line.words;
  std::size_t start = rest.npos;
  for (std::size_t at = 0; start == rest.npos && (at = line.words.find('(', at)) != rest.npos;
       ++at) {
    rest = line.words.substr(at);
    const std::optional<Step> step = reader.take_enclosed(rest);
    if (step && step->kind == Step::kAction) start = at;
  }
  const std::size_t colon = line.words.find(':');
  if (colon < start) {
    rest = line.words.substr(colon + 1);
    skip(rest, kOpeners);
    while (take_wrapper(rest)) continue;
    line.lead_in = line.words.substr(0, colon + 1);
    // A bare step with more words after it may be a sentence's start: "Goal: stack a, as before".
    const bool is_enclosed = peek(rest) == '(';
    if (read_steps(reader, rest, line) && has_sure_step(line) &&
        (is_enclosed || !line.has_remark)) {
      return true;
    }
  }
  if (start == rest.npos) return false;
  line.lead_in = line.words.substr(0, start);
  while (line.lead_in.size() > 1 && kOpeners.has(line.lead_in.back()) &&
         line.lead_in.back() != '|' && line.lead_in.back() != '>') {
    line.lead_in.remove_suffix(1);
  }
  if (line.lead_in.empty()) return false;
  if (line.label == Line::kUnlabelled && !leads_to_steps(line.lead_in)) return false;
  return read_steps(reader, line.words.substr(start), line);
}

// Whether words that are not surely steps could be one, were they next to others.
bool is_step_like(StepReader& reader, const Line& line) {
  const std::string_view words = line.words;
  if (line.ends_with_colon()) return false;
  if (words[0] == '(') {
    const bool is_sentence = starts_like_a_sentence(words.substr(1)) || words.back() == '.';
    return !line.steps.empty() && !is_sentence;
  }
  const bool is_all_names = !line.steps.empty() && !line.has_remark;
  if (!is_all_names && !reader.starts_with_action(words)) return false;
  const bool is_sentence = starts_like_a_sentence(words) || words.back() == '.';
  return !is_sentence || line.label != Line::kUnlabelled;
}

Line::Kind read_content(StepReader& reader, std::string_view text, Line& line) {
  static constexpr Characters kNoContent = " *`\"'[]{}()|$_.,:\\-=";
  while (take_wrapper(text)) continue;
  skip_back(text, kEmphasis);
  line.words = text;
  const bool stands_alone = read_steps(reader, text, line);
  if (has_sure_step(line)) {
    const bool is_list_item = line.label != Line::kUnlabelled && text[0] == '(';
    line.is_sentence = is_list_item && !stands_alone;
    if (stands_alone || is_list_item) return Line::kSteps;
  }

  std::string_view content = text;
  skip(content, kNoContent);
  if (content.empty() || content[0] == ';' || text.substr(0, 6) == "(plan ") return Line::kFiller;
  if (is_closing(text)) return Line::kEnd;
  if (Line with_lead_in = line; read_steps_after_words(reader, with_lead_in)) {
    line = std::move(with_lead_in);
    return Line::kSteps;
  }
  const Line::Kind kind = is_step_like(reader, line) ? Line::kStepLike : Line::kProse;
  if (line.has_remark && text[0] != '(') line.steps.clear();  // they were a sentence's first words
  return kind;
}

}  // namespace

Line read_line(StepReader& reader, std::string_view text) {
  Line line;
  line.text = text;
  const std::size_t size = text.size();
  skip(text, kBlanks);
  line.indent = size - text.size();
  if (text.empty()) {
    line.kind = Line::kBlank;
  } else if (text[0] == kStartMark || text[0] == kEndMark) {
    line.kind = text[0] == kStartMark ? Line::kStart : Line::kEnd;
  } else if ((text.substr(0, 3) == "```" || text.substr(0, 3) == "~~~") &&
             text.find('(') == text.npos) {
    line.kind = Line::kFence;
  } else {
    if (take(text, "```")) take_letters(text);  // steps on the line of a fence
    take_label(text, line);
    line.kind = read_content(reader, text, line);
    if (line.kind == Line::kFiller && line.is_numbered()) line.kind = Line::kProse;  // "Step 2:"
  }
  return line;
}

}  // namespace sofai::reply
