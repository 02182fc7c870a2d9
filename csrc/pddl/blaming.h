// Errors of the editor that name the item at fault, as the user gave it.
#pragma once

#include "pddl/editor.h"
#include "pddl/syntax.h"

namespace sofai {

inline std::string as_given(std::string_view text) { return quoted(text); }

inline std::string as_given(const NamedAtom& atom) {
  std::string text;
  for (const std::string& word : atom) text += (text.empty() ? "" : " ") + word;
  return quoted("(" + text + ")");
}

// Runs `work`, and starts the message of any fault with the item that has it.
template <class Item, class Work>
auto blaming(const Item& item, Work work) {
  try {
    return work();
  } catch (const EditError& error) {
    throw EditError("in " + as_given(item) + ": " + error.what());
  } catch (const ParseError& error) {
    throw EditError("in " + as_given(item) + ": " + error.what());
  }
}

}  // namespace sofai
