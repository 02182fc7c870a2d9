#include "pddl/unsupported.h"

#include <algorithm>

namespace sofai {
namespace {

struct Extension {
  const char* name;
  std::vector<std::string_view> words;
};

const std::vector<Extension>& extensions() {
  static const std::vector<Extension> kExtensions = {
      {"hierarchical tasks",
       {":hierarchy", ":task", ":method", ":durative-method", ":htn", ":tasks", ":subtasks",
        ":ordered-tasks", ":ordered-subtasks", ":ordering", ":expansion", ":only-in-expansions"}},
      {"non-deterministic effects", {"oneof"}},
      {"probabilistic effects", {"probabilistic"}},
      {"rewards and horizons (probabilistic planning)", {":goal-reward", ":horizon", ":discount"}},
      {"sensing actions (contingent planning)",
       {":observe", ":observation", ":sense", ":sensor", ":sensing-action", "observe", "observes"}},
      {"unknown facts (conformant and contingent planning)", {"unknown", ":hidden"}},
      {"agents and private names (multi-agent planning)", {":agent", ":private"}},
      {"PDDL 1.2 axioms (write :derived)", {":axiom"}},
      {"PDDL 1.2 local variables (use :parameters)", {":vars"}},
      {"PDDL 1.2 timeless facts (list them in :init)", {":timeless"}},
      {"PDDL 1.2 safety constraints", {":safety"}},
      {"PDDL 1.2 situations (use :init)", {":situation"}},
      {"PDDL 1.2 domain variables (use :functions)", {":domain-variables"}},
      {"domains that extend others", {":extends"}},
  };
  return kExtensions;
}

// An atom has only words in it.
bool has_list_inside(Node node) {
  for (const Node item : node) {
    if (item.is_list()) return true;
  }
  return false;
}

}  // namespace

void refuse_if_unsupported(Node node) {
  const std::string_view word = node.is_list() ? node.head() : node.word();
  const bool is_keyword = word.substr(0, 1) == ":";
  if (!is_keyword && !has_list_inside(node)) return;
  for (const auto& [name, words] : extensions()) {
    if (std::find(words.begin(), words.end(), word) != words.end()) node.refuse(name);
  }
}

void refuse_if_unsupported_in_init(Node node) {
  const std::string_view head = node.head();
  const bool is_uncertain =
      head == "oneof" || head == "or" || head == "unknown" || head == "probabilistic";
  if (is_uncertain && has_list_inside(node)) {
    node.refuse("uncertain initial states (conformant, contingent and probabilistic planning)");
  }
  refuse_if_unsupported(node);
}

}  // namespace sofai
