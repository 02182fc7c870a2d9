#include "pddl/parser.h"

#include "pddl/analysis.h"
#include "pddl/clashing_literals.h"
#include "pddl/clock.h"
#include "pddl/constraint_reader.h"
#include "pddl/held_fluents.h"
#include "pddl/initial_state.h"
#include "pddl/numbering.h"
#include "pddl/sections.h"
#include "pddl/slips.h"
#include "pddl/tables.h"
#include "pddl/timed_reader.h"
#include "pddl/undeclared_types.h"
#include "pddl/unsupported.h"

namespace sofai {
namespace {

// The head (p ?a ?a) has a slot for each position, and the body says that they hold one object.
void equate_repeated_variables(Rule& rule) {
  for (const Variable& later : rule.parameters) {
    const auto has_its_name = [&](const Variable& other) { return other.name == later.name; };
    const auto first = std::find_if(rule.parameters.begin(), rule.parameters.end(), has_its_name);
    if (first->slot == later.slot) continue;
    Condition same;
    same.kind = Condition::kSame;
    same.atom.terms = {{true, first->slot}, {true, later.slot}};
    rule.body.insert(rule.body.begin(), std::move(same));
  }
}

// A document notes what it passed over as words at its top level.
void warn_of_skipped_text(const Document& document, Task& task) {
  for (const Node item : document.top()) {
    if (item.is_list()) continue;
    const char* cause = item.word() == ","
                            ? ": PDDL has no commas, so this one and any others are read as spaces"
                            : ": the text after the end of (define ...) is ignored";
    task.warnings.push_back(item.where() + cause);
  }
}

// A problem with nothing in it only stands in for one, so that a domain can be read alone.
bool is_stand_in(const Sections& problem) {
  for (const char* keyword : {":objects", ":init", ":goal"}) {
    for (const Node section : problem.all(keyword)) {
      for (const Node item : section.after(1)) {
        if (item.head() != "and" || item.size() > 1) return false;
      }
    }
  }
  return true;
}

class Parser {
 public:
  Parser(Task& task, Deadline& deadline)
      : task_(task),
        deadline_(deadline),
        declarations_(task, deadline),
        formulas_(task, declarations_, deadline),
        constraints_(task, declarations_, formulas_),
        initial_(task, declarations_, formulas_, deadline) {}

  void read(const Sections& domain, const Sections& problem) {
    using Reading = Declarations::Reading;
    const Reading in_domain = is_stand_in(problem) ? Reading::kLoneDomain : Reading::kDomain;
    read_names(domain, problem);
    declarations_.start(in_domain);
    for (const Node section : domain.all(":types")) declarations_.read_types(section);
    for (const Node section : domain.all(":constants")) declarations_.read_constants(section);
    for (const Node section : domain.all(":predicates")) declarations_.read_symbols(section, false);
    for (const Node section : domain.all(":functions")) declarations_.read_symbols(section, true);
    declarations_.start(Reading::kProblem);
    for (const Node section : problem.all(":objects")) declarations_.read_objects(section);
    declarations_.start(in_domain);
    for (const Node section : domain.all(":derived")) declare_derived(section);
    for (const Node section : domain.all(":derived")) read_rule(section);
    for (const Node section : domain.actions()) read_action(section);
    for (const Node section : domain.all(":process")) read_process_or_event(section);
    for (const Node section : domain.all(":event")) read_process_or_event(section);
    read_constraints(domain, Constraint::kDomain);
    declarations_.start(Reading::kProblem);
    read_goal(problem);
    read_constraints(problem, Constraint::kProblem);
    read_metrics(problem.all(":metric"));
    declarations_.close_types();
    holds_.finish(task_, deadline_);
    for (const Node section : problem.all(":init")) initial_.read(section.after(1));
    if (const auto clock = problem.only(":clock"))
      read_clock(*clock, declarations_, formulas_, task_);

    stratify(task_, declarations_, deadline_);
    find_tallies(task_);
    assign_atom_numbers();
    initial_.store();
    refuse_changing_tables();
    fill_tables(task_, deadline_);
    judge_undeclared_types(task_, declarations_, deadline_);
    drop_repeated_goals(task_, deadline_);
    find_features(task_);
    warn_of_slips(domain, problem);
  }

 private:
  void warn_of_slips(const Sections& domain, const Sections& problem) {
    const auto warn = [&](const Finding& slip) {
      const Node node = locate(slip.place.is_in_problem() ? problem : domain, slip.place);
      task_.warnings.push_back(node.where() + ": " + slip.message);
    };
    const ObjectId typed_objects = declarations_.typed_object_count();
    for (const Finding& slip : find_slips_in_formulas(task_, typed_objects, deadline_)) {
      warn(slip);
      if (!slip.place.is_in_problem()) task_.domain_slips.push_back(task_.warnings.back());
    }
    for (const Finding& slip : find_gaps_in_init(task_, deadline_)) warn(slip);
    for (const Finding& slip : find_clashing_literals(task_, deadline_)) warn(slip);
  }

  void read_names(const Sections& domain, const Sections& problem) {
    task_.domain_name = domain.name();
    task_.problem_name = problem.name();
    const auto section = problem.only(":domain");
    if (section && (*section)[1].word() != domain.name()) {
      task_.warnings.push_back((*section)[1].where() + ": the problem is for the domain " +
                               (*section)[1].shown() + ", but this one is " +
                               quoted(domain.name()));
    }
  }

  void declare_derived(Node section) {
    section.expect_operands(2);
    const Node head = section[1];
    head.expect_list("a predicate");
    std::vector<TypeId> types;
    for (const Variable& each : declarations_.read_variables(head.after(1), 0)) {
      types.push_back(each.type);
    }
    const std::string_view name = Declarations::checked_name(head[0], "a predicate");
    task_.symbols[declarations_.add_symbol(head, name, types, false)].source = Source::kDerived;
  }

  void read_rule(Node section) {
    Rule rule;
    rule.head.symbol = declarations_.symbol(section[1][0], false);
    rule.parameters = formulas_.enter_head(section[1]);
    for (const Variable& each : rule.parameters) rule.head.terms.push_back({true, each.slot});
    rule.body = formulas_.conjuncts(section[2]);
    equate_repeated_variables(rule);
    formulas_.leave(rule.parameters);
    task_.symbols[rule.head.symbol].rules.push_back(task_.rules.size());
    task_.rules.push_back(std::move(rule));
  }

  void read_action(Node section) {
    const std::string_view name = Declarations::checked_name(section[1], "an action");
    if (task_.action_names.add(name) < task_.actions.size()) {
      section[1].fail("the action " + quoted(name) + " is declared twice");
    }
    Action& action = task_.actions.emplace_back();
    action.is_durative = section.head() == ":durative-action";
    const auto [parameters, condition, effect, duration] =
        action_parts(section, action.is_durative);
    if (parameters) {
      parameters->expect_list("parameters");
      action.parameters = formulas_.enter(parameters->after(0), *parameters);
    }
    formulas_.guards().open(action);
    if (action.is_durative) {
      if (!duration) section[1].fail("the durative action " + quoted(name) + " has no :duration");
      TimedReader(formulas_).read(*duration, condition, effect, action);
    } else {
      if (condition) read_precondition(*condition, action);
      if (effect) formulas_.read_effect(*effect, action.effect);
    }
    holds_.note(action, formulas_.guards().close(), deadline_);
    formulas_.leave(action.parameters);
  }

  void read_precondition(Node node, Action& action) {
    action.precondition =
        formulas_.conjuncts(node, [&](Node preference, std::vector<Variable> variables) {
          const PreferenceNode written(preference);
          action.effect.nested.push_back(formulas_.counting_violations(
              preference, written.name, written.body, std::move(variables)));
        });
  }

  void read_process_or_event(Node section) {
    const bool is_process = section.head() == ":process";
    NamedAction& read = (is_process ? task_.processes : task_.events).emplace_back();
    read.name = Declarations::checked_name(section[1], is_process ? "a process" : "an event");
    const auto [parameters, condition, effect, duration] = action_parts(section, false);
    if (parameters) {
      parameters->expect_list("parameters");
      read.parameters = formulas_.enter(parameters->after(0), *parameters);
    }
    formulas_.guards().open(read);
    if (condition) read.precondition = formulas_.conjuncts(*condition);
    if (effect && is_process) formulas_.read_continuous_effect(*effect, read.effect);
    if (effect && !is_process) formulas_.read_effect(*effect, read.effect);
    holds_.note(read, formulas_.guards().close(), deadline_);
    formulas_.leave(read.parameters);
  }

  void read_constraints(const Sections& file, Constraint::Section origin) {
    for (const Node section : file.all(":constraints")) {
      for (const Node item : section.after(1)) constraints_.read_constraints(item, origin);
    }
  }

  static std::array<std::optional<Node>, 4> action_parts(Node section, bool is_durative) {
    static const Names kPlainKeys = keywords({":parameters", ":precondition", ":effect"});
    static const Names kDurativeKeys =
        keywords({":parameters", ":condition", ":effect", ":duration"});
    const Names& keys = is_durative ? kDurativeKeys : kPlainKeys;
    std::array<std::optional<Node>, 4> parts;
    std::uint32_t key = kNone;  // the keyword that waits for its value
    for (const Node item : section.after(2)) {
      if (key != kNone && item.word().substr(0, 1) != ":") {
        parts[key] = item;
        key = kNone;
        continue;
      }
      key = keys.find(item.word());
      if (key == kNone) {
        refuse_if_unsupported(item);
        const std::string middle = is_durative ? ":duration, :condition" : ":precondition";
        item.fail(
            "expected :parameters, " + middle + " or :effect, found " + item.shown() +
            (item.is_list() ? "; put several parts inside (and ...)" : keys.hint(item.word())));
      }
      if (parts[key]) item.fail("a second " + keys[key] + " in one action");
    }
    return parts;
  }

  void read_goal(const Sections& problem) {
    const auto section = problem.only(":goal");
    if (!section) problem.definition().fail("the problem has no :goal section");
    if (section->size() > 2) (*section)[2].fail("put several goals inside (and ...)");
    task_.goals = constraints_.read_goal((*section)[1]);
  }

  void read_metrics(const std::vector<Node>& sections) {
    if (!sections.empty()) read_metric(sections[0]);
    if (sections.size() > 1) {
      task_.warnings.push_back(sections[1].where() + ": only the first :metric counts");
    }
  }

  void read_metric(Node section) {
    section.expect_operands(2);
    const std::string_view direction = section[1].word();
    if (direction != "minimize" && direction != "maximize") {
      section[1].fail("expected minimize or maximize, found " + section[1].shown());
    }
    task_.metric = Metric{direction == "minimize", formulas_.expression(section[2], true)};
  }

  void refuse_changing_tables() const {
    const std::optional<ChangingTable> changing = find_changing_table(task_);
    if (!changing) return;
    declarations_.place(changing->table)
        .fail(
            "a duration or a metric with an object fluent as an argument cannot read " +
            quoted(task_.symbols[changing->part].name) +
            ", which changes; in an action, add a parameter for the argument and a condition such "
            "as (at start (= (loc ?t) ?from))");
  }

  void assign_atom_numbers() {
    try {
      number_atoms(task_, initial_.size(), deadline_);
    } catch (const TooManyAtoms& error) {
      declarations_.place(error.symbol).fail(error.what());
    }
  }

  Task& task_;
  Deadline& deadline_;
  Declarations declarations_;
  FormulaReader formulas_;
  ConstraintReader constraints_;
  InitReader initial_;
  HoldFinder holds_;
};

}  // namespace

Task parse_task(const Text& domain, const Text& problem, Deadline& deadline) {
  const Document domain_document(domain.file, domain.content, deadline);
  const Sections domain_sections(domain_document, "domain");
  const Document problem_document(problem.file, problem.content, deadline);
  Task task;
  task.domain_digest = domain_document.digest();
  warn_of_skipped_text(domain_document, task);
  warn_of_skipped_text(problem_document, task);
  Parser(task, deadline).read(domain_sections, Sections(problem_document, "problem"));
  return allowing_for_broken_holds(std::move(task), deadline);
}

}  // namespace sofai
