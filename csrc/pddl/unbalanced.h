// Parentheses that do not match spoil the tree of a whole file. Every section starts with "(:",
// though, so each can be counted by itself, and those that do match can still be read.
#pragma once

#include "pddl/error_log.h"
#include "pddl/parser.h"

namespace sofai {

// Logs each section whose parentheses do not match, and returns the text with blanks in its place.
// All else keeps its line and column.
std::string without_unbalanced_sections(const Text& text, ErrorLog& log, Deadline& deadline);

}  // namespace sofai
