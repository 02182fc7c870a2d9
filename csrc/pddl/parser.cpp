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
#include "pddl/unbalanced.h"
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

struct ActionParts {
  std::optional<Node> parameters, condition, effect, duration;
  bool is_whole;  // no part was lost to an error
};

class Parser {
 public:
  Parser(Task& task, Deadline& deadline)
      : task_(task),
        deadline_(deadline),
        declarations_(task, deadline),
        formulas_(task, declarations_, deadline),
        constraints_(task, declarations_, formulas_),
        initial_(task, declarations_, formulas_, deadline) {}

  ErrorLog& log() { return declarations_.log; }

  void read(const Sections& domain, const Sections& problem) {
    read_sections(domain, problem);
    // What is left needs a whole task, so its errors might only follow from those so far.
    if (!log().has_failures()) complete(domain, problem);
  }

 private:
  template <class Read>
  void read_each(const std::vector<Node>& sections, Read read) {
    for (const Node section : sections) formulas_.attempt([&] { read(section); });
  }

  void read_sections(const Sections& domain, const Sections& problem) {
    using Reading = Declarations::Reading;
    const Reading in_domain = is_stand_in(problem) ? Reading::kLoneDomain : Reading::kDomain;
    formulas_.attempt([&] { read_names(domain, problem); });
    declarations_.start(in_domain);
    read_each(domain.all(":types"), [&](Node each) { declarations_.read_types(each); });
    read_each(domain.all(":constants"), [&](Node each) { declarations_.read_constants(each); });
    for (const Node section : domain.all(":predicates")) declarations_.read_symbols(section, false);
    for (const Node section : domain.all(":functions")) declarations_.read_symbols(section, true);
    declarations_.start(Reading::kProblem);
    read_each(problem.all(":objects"), [&](Node each) { declarations_.read_objects(each); });
    declarations_.start(in_domain);
    read_rules(domain.all(":derived"));
    read_each(domain.actions(), [&](Node each) { read_action(each); });
    read_each(domain.all(":process"), [&](Node each) { read_process_or_event(each); });
    read_each(domain.all(":event"), [&](Node each) { read_process_or_event(each); });
    formulas_.has_lost_parameters = false;
    read_constraints(domain, Constraint::kDomain);
    declarations_.start(Reading::kProblem);
    formulas_.attempt([&] { read_goal(problem); });
    read_constraints(problem, Constraint::kProblem);
    formulas_.attempt([&] { read_metrics(problem.all(":metric")); });
    declarations_.close_types();
    if (!log().has_failures()) formulas_.attempt([&] { holds_.finish(task_, deadline_); });
    for (const Node section : problem.all(":init")) initial_.read(section.after(1));
    formulas_.attempt([&] {
      const auto clock = problem.only(":clock");
      if (clock && !log().has_failures()) read_clock(*clock, declarations_, formulas_, task_);
    });
  }

  void complete(const Sections& domain, const Sections& problem) {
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

  void read_rules(const std::vector<Node>& sections) {
    std::vector<Node> declared;
    for (const Node section : sections) {
      if (formulas_.attempt([&] { declare_derived(section); })) {
        declared.push_back(section);
      } else if (section.size() > 1) {
        log().doubt(section[1].head());
      }
    }
    read_each(declared, [&](Node each) { read_rule(each); });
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
    if (const std::size_t known = task_.action_names.size(); task_.action_names.add(name) < known) {
      log().attempt([&] { section[1].fail("the action " + quoted(name) + " is declared twice"); });
    }
    Action& action = task_.actions.emplace_back();
    action.is_durative = section.head() == ":durative-action";
    const ActionParts parts = action_parts(section, action.is_durative);
    enter_parameters(parts, action);
    formulas_.guards().open(action);
    if (action.is_durative) {
      if (!parts.duration && parts.is_whole) {
        log().attempt(
            [&] { section[1].fail("the durative action " + quoted(name) + " has no :duration"); });
      }
      TimedReader(formulas_).read(parts.duration, parts.condition, parts.effect, action);
    } else {
      if (parts.condition) formulas_.attempt([&] { read_precondition(*parts.condition, action); });
      if (parts.effect) formulas_.read_effect(*parts.effect, action.effect);
    }
    close(action);
  }

  void enter_parameters(const ActionParts& parts, Action& action) {
    formulas_.has_lost_parameters = !parts.is_whole;
    if (!parts.parameters) return;
    formulas_.has_lost_parameters = !formulas_.attempt([&] {
      parts.parameters->expect_list("parameters");
      action.parameters = formulas_.enter(parts.parameters->after(0), *parts.parameters);
    });
  }

  void close(Action& action) {
    const std::vector<ObjectAssignment> assignments = formulas_.guards().close();
    if (!log().has_failures()) holds_.note(action, assignments, deadline_);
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
    const ActionParts parts = action_parts(section, false);
    enter_parameters(parts, read);
    formulas_.guards().open(read);
    if (parts.condition) {
      formulas_.attempt([&] { read.precondition = formulas_.conjuncts(*parts.condition); });
    }
    if (parts.effect && is_process) formulas_.read_continuous_effect(*parts.effect, read.effect);
    if (parts.effect && !is_process) formulas_.read_effect(*parts.effect, read.effect);
    close(read);
  }

  void read_constraints(const Sections& file, Constraint::Section origin) {
    for (const Node section : file.all(":constraints")) {
      for (const Node item : section.after(1)) {
        formulas_.attempt([&] { constraints_.read_constraints(item, origin); });
      }
    }
  }

  ActionParts action_parts(Node section, bool is_durative) {
    static const Names kPlainKeys = keywords({":parameters", ":precondition", ":effect"});
    static const Names kDurativeKeys =
        keywords({":parameters", ":condition", ":effect", ":duration"});
    const Names& keys = is_durative ? kDurativeKeys : kPlainKeys;
    std::array<std::optional<Node>, 4> parts;
    std::uint32_t key = kNone;                // the keyword that waits for its value
    bool is_whole = true, is_astray = false;  // it is astray from an error to the next keyword
    for (const Node item : section.after(2)) {
      if (key != kNone && item.word().substr(0, 1) != ":") {
        parts[key] = item;
        key = kNone;
        continue;
      }
      if (is_astray && item.word().substr(0, 1) != ":") continue;
      key = keys.find(item.word());
      is_astray = !log().attempt([&] {
        if (key == kNone) refuse_part(item, keys, is_durative);
        if (parts[key]) item.fail("a second " + keys[key] + " in one action");
      });
      is_whole &= !is_astray;
    }
    return {parts[0], parts[1], parts[2], parts[3], is_whole};
  }

  [[noreturn]] static void refuse_part(Node item, const Names& keys, bool is_durative) {
    refuse_if_unsupported(item);
    const std::string middle = is_durative ? ":duration, :condition" : ":precondition";
    item.fail("expected :parameters, " + middle + " or :effect, found " + item.shown() +
              (item.is_list() ? "; put several parts inside (and ...)" : keys.hint(item.word())));
  }

  void read_goal(const Sections& problem) {
    const auto section = problem.only(":goal");
    if (!section) {
      log().excuse_if_doubted(":goal");
      problem.definition().fail("the problem has no :goal section");
    }
    if (section->size() > 2) {
      log().attempt([&] { (*section)[2].fail("put several goals inside (and ...)"); });
    }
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

// A file's sections, as far as they can be made out.
class SalvagedFile {
 public:
  SalvagedFile(const Text& text, std::string_view kind, ErrorLog& log, Deadline& deadline) {
    try {
      document_.emplace(text.file, text.content, deadline);
    } catch (const ParseError&) {
      mended_ = without_unbalanced_sections(text, log, deadline);
      if (!log.attempt([&] { document_.emplace(text.file, mended_, deadline); })) return;
    }
    log.attempt([&] { sections.emplace(*document_, kind, log); });
  }

  std::optional<Sections> sections;

 private:
  std::string mended_;
  std::optional<Document> document_;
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

std::vector<ParseError> find_errors(const Text& domain, const Text& problem, Deadline& deadline) {
  Task task;
  Parser parser(task, deadline);
  ErrorLog& log = parser.log() = ErrorLog(/*recovers=*/true);
  try {
    const SalvagedFile first(domain, "domain", log, deadline);
    const SalvagedFile second(problem, "problem", log, deadline);
    const Document no_problem("", "(define (problem none) (:goal (and)))", deadline);
    const Sections stand_in(no_problem, "problem");
    if (first.sections) {
      log.attempt([&] { parser.read(*first.sections, second.sections.value_or(stand_in)); });
    }
  } catch (const TooManyErrors&) {
  }
  return log.errors();
}

}  // namespace sofai
