// What one line of a reply is, as far as the line alone can tell.
#pragma once

#include "reply/step.h"

namespace sofai::reply {

struct Line {
  enum Kind : std::uint8_t {
    kBlank,
    kFiller,  // a comment, or a wrapper such as "(:plan"
    kFence,
    kStart,  // a marker before a plan
    kEnd,    // and one after it
    kSteps,
    kStepLike,  // a step if it stands next to others
    kProse,
  };
  enum Label : std::uint8_t { kUnlabelled, kBullet, kNumber, kTimeStamp };

  bool is_numbered() const { return label >= kNumber; }
  bool is_annotated() const { return !lead_in.empty() || has_remark; }
  bool ends_with_colon() const { return !words.empty() && words.back() == ':'; }

  Kind kind = kProse;
  Label label = kUnlabelled;
  bool is_heading = false;   // in Markdown, with # or in bold
  bool has_remark = false;   // words follow the steps
  bool is_sentence = false;  // they go on without a mark: "(a x) is not possible"
  bool is_unclosed = false;  // the last step lacks its ")"
  bool after_blank = false;  // a blank line comes before it
  std::uint32_t indent = 0;
  double number = 0;
  std::string_view text;     // the whole line
  std::string_view words;    // all after the label
  std::string_view lead_in;  // the words before the steps
  std::vector<Step> steps;
};

// `text` is a line of a cleaned reply, without its end.
Line read_line(StepReader& reader, std::string_view text);

}  // namespace sofai::reply
