#include "ground/simplification.h"

namespace sofai {
namespace {

class Simplifier {
 public:
  Simplifier(GroundTask& whole, Deadline& deadline)
      : whole_(whole),
        deadline_(deadline),
        facts_(deadline, whole.facts.size(), {}),
        effects_(deadline, whole.costs.size(), {}),
        is_possible_axiom_(deadline, whole.heads.size(), false),
        pending_(deadline),
        condition_(deadline),
        adds_(deadline),
        deletes_(deadline) {}

  std::unique_ptr<GroundTask> run() {
    find_possible();
    if (!are_possible(whole_.goal)) return nullptr;
    find_relevant();
    auto out = std::make_unique<GroundTask>(deadline_);
    copy_facts(*out);
    for (const OperatorId op : whole_.operators()) {
      if (effects_[whole_.first_effect(op)].is_relevant) copy_operator(op, *out);
    }
    for (std::uint32_t axiom = 0; axiom < whole_.heads.size(); ++axiom) {
      const FactId head = facts_[whole_.heads[axiom]].new_id;
      if (head == kNone || !is_possible_axiom_[axiom]) continue;
      out->heads.push_back(head);
      out->bodies.push_back(renumbered(whole_.bodies[axiom]));
    }
    out->goal.assign(renumbered(whole_.goal));
    out->strata.swap(whole_.strata);
    out->numbers = std::move(whole_.numbers);
    return out;
  }

 private:
  struct FactStatus {
    bool is_initial = false, can_be_true = false, can_be_false = true, is_relevant = false;
    FactId new_id = kNone;
  };
  struct EffectStatus {
    OperatorId op = kNone;  // once the effect is known to be possible
    bool is_relevant = false;
  };

  bool is_possible(FactId id) const {
    const Fact& fact = whole_.facts[id];
    if (fact.kind == Fact::kNegatedFluent) return facts_[fact.negated()].can_be_false;
    return facts_[id].can_be_true || fact.kind == Fact::kComparison || fact.is_negation();
  }

  bool are_possible(Span<FactId> facts) const {
    deadline_.tick(1 + facts.size());
    return std::all_of(facts.begin(), facts.end(), [&](FactId id) { return is_possible(id); });
  }

  bool is_constant(FactId id) const {
    const Fact& fact = whole_.facts[id];
    if (fact.kind == Fact::kComparison) return false;
    const FactStatus& status = facts_[fact.is_negation() ? fact.negated() : id];
    return !status.can_be_true || !status.can_be_false;
  }

  // Grounding found the operators in an order of reachability, so a few passes are enough.
  void find_possible() {
    for (const FactId fact : whole_.initial_facts) facts_[fact] = {true, true, false};
    for (bool has_grown = true; has_grown;) {
      has_grown = false;
      for (const OperatorId op : whole_.operators()) has_grown |= try_operator(op);
      // An axiom is found before those that its body needs, so these go backwards.
      for (std::uint32_t axiom = whole_.heads.size(); axiom-- > 0;) {
        if (is_possible_axiom_[axiom] || !are_possible(whole_.bodies[axiom])) continue;
        is_possible_axiom_[axiom] = true;
        has_grown |= !std::exchange(facts_[whole_.heads[axiom]].can_be_true, true);
      }
    }
  }

  // Whether anything new became possible.
  bool try_operator(OperatorId op) {
    const EffectId first = whole_.first_effect(op);
    if (effects_[first].op == kNone && !are_possible(whole_.preconditions[op])) return false;
    bool has_grown = false;
    for (const EffectId effect : whole_.effects_of(op)) {
      deadline_.tick();
      if (effects_[effect].op != kNone || !are_possible(whole_.conditions[effect])) continue;
      effects_[effect].op = op;
      for (const FactId fact : whole_.adds[effect]) {
        has_grown |= !std::exchange(facts_[fact].can_be_true, true);
      }
      for (const FactId fact : whole_.deletes[effect]) {
        const bool is_news = !std::exchange(facts_[fact].can_be_false, true);
        has_grown |= is_news && whole_.facts[fact].negation != kNone;
      }
    }
    return has_grown;
  }

  // Adding a fact that the precondition asks for does nothing, unless another effect deletes it.
  bool is_idle_add(FactId fact, OperatorId op) const {
    const Span<FactId> needed = whole_.preconditions[op];
    return !whole_.has_conditional_effects(op) &&
           std::binary_search(needed.begin(), needed.end(), fact);
  }

  // Works back from the goal. An effect matters if it changes a fact that does, or any number.
  void find_relevant() {
    Rows<EffectId, FactId> changers(deadline_);
    changers.group(facts_.size(), deadline_, [&](auto put) {
      for (const EffectId effect : effects_.ids()) {
        const OperatorId op = effects_[effect].op;
        if (op == kNone) continue;
        for (const FactId fact : whole_.adds[effect]) {
          if (!is_idle_add(fact, op)) put(fact, effect);
        }
        for (const FactId fact : whole_.deletes[effect]) put(fact, effect);
      }
    });
    Rows<std::uint32_t, FactId> derivers(deadline_);
    derivers.group(facts_.size(), deadline_, [&](auto put) {
      for (std::uint32_t axiom = 0; axiom < whole_.heads.size(); ++axiom) {
        if (is_possible_axiom_[axiom]) put(whole_.heads[axiom], axiom);
      }
    });
    mark_facts(whole_.goal);
    for (const EffectId effect : effects_.ids()) {
      if (!whole_.updates[effect].empty()) mark_effect(effect);
    }
    while (!pending_.empty()) {
      const FactId id = pending_.pop_back();
      const Fact& fact = whole_.facts[id];
      if (fact.is_negation()) {
        const FactId negated = fact.negated();
        mark_facts({&negated, 1});
      }
      for (const EffectId effect : changers[id]) mark_effect(effect);
      for (const std::uint32_t axiom : derivers[id]) mark_facts(whole_.bodies[axiom]);
    }
  }

  void mark_facts(Span<FactId> facts) {
    deadline_.tick(1 + facts.size());
    for (const FactId fact : facts) {
      if (facts_[fact].is_relevant || is_constant(fact)) continue;
      facts_[fact].is_relevant = true;
      pending_.push_back(fact);
    }
  }

  void mark_effect(EffectId effect) {
    const OperatorId op = effects_[effect].op;
    if (op == kNone || std::exchange(effects_[effect].is_relevant, true)) return;
    mark_facts(whole_.conditions[effect]);
    const EffectId first = whole_.first_effect(op);
    if (effect != first) return mark_effect(first);
    mark_facts(whole_.preconditions[op]);
    for (const EffectId other : whole_.effects_of(op)) {
      if (other != first && whole_.costs[other] > 0) mark_effect(other);
    }
  }

  void copy_facts(GroundTask& out) {
    for (const FactId id : facts_.ids()) {
      deadline_.tick(2);
      if (!facts_[id].is_relevant) continue;
      const FactId new_id = out.facts.next_id();
      facts_[id].new_id = new_id;
      Fact fact = whole_.facts[id];
      fact.negation = kNone;
      bool is_initial = facts_[id].is_initial;
      if (fact.is_negation()) {
        assert(fact.negated() < id);
        is_initial = fact.kind == Fact::kNegatedFluent && !facts_[fact.negated()].is_initial;
        fact.subject = facts_[fact.negated()].new_id;
        out.facts[fact.negated()].negation = new_id;
      }
      out.facts.push_back(fact);
      if (fact.kind == Fact::kFluent) out.atoms.push_back(whole_.atoms[id]);
      if (is_initial) out.initial_facts.push_back(new_id);
    }
  }

  void copy_operator(OperatorId op, GroundTask& out) {
    for (const EffectId effect : whole_.effects_of(op)) {
      if (!effects_[effect].is_relevant) continue;
      adds_.clear();
      deletes_.clear();
      const auto copy = [&](FactId fact, Buffer<FactId>& same, Buffer<FactId>& opposite) {
        deadline_.tick(2);
        const FactId id = facts_[fact].new_id;
        if (id == kNone) return;
        same.push_back(id);
        if (out.facts[id].negation != kNone) opposite.push_back(out.facts[id].negation);
      };
      for (const FactId fact : whole_.adds[effect]) {
        if (!is_idle_add(fact, op)) copy(fact, adds_, deletes_);
      }
      for (const FactId fact : whole_.deletes[effect]) copy(fact, deletes_, adds_);
      out.add_effect(renumbered(whole_.conditions[effect]), adds_, deletes_, whole_.updates[effect],
                     whole_.costs[effect]);
    }
    out.add_operator(whole_.steps[op], renumbered(whole_.preconditions[op]));
  }

  // A possible condition without the facts that always hold. Valid until the next call.
  Span<FactId> renumbered(Span<FactId> condition) {
    deadline_.tick(4 + condition.size());
    condition_.clear();
    for (const FactId fact : condition) {
      if (facts_[fact].new_id != kNone) condition_.push_back(facts_[fact].new_id);
    }
    return condition_;
  }

  GroundTask& whole_;
  Deadline& deadline_;
  Buffer<FactStatus, FactId> facts_;
  Buffer<EffectStatus, EffectId> effects_;
  Buffer<bool> is_possible_axiom_;
  Buffer<FactId> pending_, condition_, adds_, deletes_;
};

}  // namespace

std::unique_ptr<GroundTask> simplify(GroundTask& whole, Deadline& deadline) {
  return Simplifier(whole, deadline).run();
}

}  // namespace sofai
