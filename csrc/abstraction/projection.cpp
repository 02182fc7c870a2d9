#include "abstraction/projection.h"

namespace sofai {
namespace {

// It stands for all that hold a mutex, and has no way to the goal.
constexpr AbstractId kImpossible(0);
constexpr double kWorkPerArc = 12, kMostArcsOfAProjection = 8e6;
constexpr double kMostRanks = 1 << 22, kMostLabelCodes = 4e9;

class PatternFunction : public AbstractionFunction {
 public:
  PatternFunction(VariablePattern pattern, const std::vector<std::uint32_t>& strides,
                  std::vector<AbstractId> states)
      : states_(std::move(states)) {
    for (std::size_t place = 0; place < pattern.size(); ++place) {
      digits_.emplace_back(pattern[place], strides[place]);
    }
  }

  AbstractId operator()(FiniteState state) const override {
    std::uint32_t rank = 0;
    for (const auto& [variable, stride] : digits_) rank += stride * state[variable];
    return states_[rank];
  }

  std::uint32_t work() const override { return 1 + digits_.size() / 3; }

 private:
  std::vector<std::pair<FiniteId, std::uint32_t>> digits_;
  std::vector<AbstractId> states_;  // by rank
};

}  // namespace

Projector::Projector(const SasTask& task, Deadline& deadline)
    : task_(task),
      deadline_(deadline),
      label_of_(deadline, task.operator_count(), {}),
      relevant_(deadline),
      label_numbers_(deadline),
      transitions_(deadline),
      sources_(deadline),
      targets_(deadline) {}

SharedAbstraction Projector::project(VariablePattern pattern, double work) {
  const double most_arcs = std::min(work / kWorkPerArc, kMostArcsOfAProjection);
  deadline_.tick(400);
  pattern_ = pattern;
  strides_ = digit_strides_ = {1};
  for (const FiniteId variable : pattern) {
    const double size = task_.variables.domain_size(variable);
    if (strides_.back() * size > std::min(kMostRanks, 4 * most_arcs)) return nullptr;
    if (digit_strides_.back() * (size + 1) > kMostLabelCodes) return nullptr;
    strides_.push_back(strides_.back() * size);
    digit_strides_.push_back(digit_strides_.back() * (size + 1));
  }
  const auto abstraction = std::make_shared<Abstraction>(deadline_);
  find_labels(*abstraction);
  if (count_arcs() > most_arcs) return nullptr;
  const std::uint32_t size = number_states(abstraction->goals);
  transitions_.clear();
  for (std::uint32_t label = 0; label < labels_.size(); ++label) {
    add_transitions(label, *abstraction);
  }
  abstraction->arcs.group(size, deadline_, [&](auto put) {
    for (const Transition& transition : transitions_) put(transition.target, transition.arc);
  });
  abstraction->function = std::make_unique<PatternFunction>(pattern, strides_, std::move(states_));
  return abstraction;
}

void Projector::find_labels(Abstraction& abstraction) {
  relevant_.clear();
  for (std::size_t place = 0; place < pattern_.size(); ++place) {
    deadline_.tick(task_.changers[pattern_[place]].size());
    for (const auto [op, needs, sets] : task_.changers[pattern_[place]]) {
      Label& label = label_of_[op];
      if (label.sets == 0) relevant_.push_back(op);
      label.sets += digit_strides_[place] * (sets + 1);
      if (needs != kNone) label.needs += digit_strides_[place] * (needs + 1);
    }
  }
  for (std::size_t place = 0; place < pattern_.size(); ++place) {
    deadline_.tick(task_.readers[pattern_[place]].size() / 2);
    for (const SasTask::Mention& reader : task_.readers[pattern_[place]]) {
      Label& label = label_of_[reader.op];
      if (label.sets != 0) label.needs += digit_strides_[place] * (reader.needs + 1);
    }
  }
  labels_.clear();
  label_numbers_.clear();
  FlatMap<std::uint32_t> counts;  // by label: how many there were once it had been added
  for (const SasOperatorId op : relevant_) {
    deadline_.tick();
    const Label label = std::exchange(label_of_[op], {});
    std::uint32_t& count = counts[std::uint64_t{label.needs} << 32 | label.sets];
    if (count == 0) {
      labels_.push_back(label);
      count = labels_.size();
    }
    label_numbers_.push_back(count - 1);
  }
  abstraction.labels.group(labels_.size(), deadline_, [&](auto put) {
    for (const std::size_t index : relevant_.ids()) put(label_numbers_[index], relevant_[index]);
  });
  abstraction.may_loop.resize(labels_.size());
}

// kNone for a digit of 0.
FiniteValue Projector::digit_value(std::uint32_t digits, std::size_t place) const {
  return digits % digit_strides_[place + 1] / digit_strides_[place] - 1;
}

double Projector::count_arcs() const {
  double total = 0;
  for (const Label& label : labels_) {
    deadline_.tick(12 + 2 * pattern_.size());
    double sources = 1;
    for (std::size_t place = 0; place < pattern_.size(); ++place) {
      if (digit_value(label.needs, place) == kNone) sources *= task_.values(pattern_[place]).size();
    }
    total += sources;
  }
  return total;
}

// Returns how many there are.
std::uint32_t Projector::number_states(std::vector<AbstractId>& goals) {
  deadline_.tick(strides_.back() / 4);
  states_.assign(strides_.back(), kImpossible);
  std::uint32_t count = kImpossible + 1;
  std::vector<FiniteFact> facts;
  const auto extend = [&](const auto& self, std::uint32_t rank, bool is_goal) -> void {
    if (facts.size() == pattern_.size()) {
      states_[rank] = AbstractId(count++);
      if (is_goal) goals.push_back(states_[rank]);
      return;
    }
    const FiniteId variable = pattern_[facts.size()];
    for (const FiniteValue value : task_.values(variable)) {
      deadline_.tick(3 + 2 * facts.size());
      const auto clashes = [&](FiniteFact fact) {
        return task_.are_mutex(fact, {variable, value});
      };
      if (std::any_of(facts.begin(), facts.end(), clashes)) continue;
      const std::uint32_t next_rank = rank + value * strides_[facts.size()];
      facts.push_back({variable, value});
      self(self, next_rank, is_goal && task_.suits_goal({variable, value}));
      facts.pop_back();
    }
  };
  extend(extend, 0, true);
  return count;
}

void Projector::add_transitions(std::uint32_t label, Abstraction& abstraction) {
  sources_.clear();
  targets_.clear();
  sources_.push_back(0);
  targets_.push_back(0);
  std::uint32_t source_offset = 0, target_offset = 0;
  for (std::size_t place = 0; place < pattern_.size(); ++place) {
    const FiniteValue needs = digit_value(labels_[label].needs, place);
    const FiniteValue sets = digit_value(labels_[label].sets, place);
    const auto target_step = [&](FiniteValue value) {
      return strides_[place] * (sets == kNone ? value : sets);
    };
    if (needs != kNone) {
      source_offset += strides_[place] * needs;
      target_offset += target_step(needs);
      continue;
    }
    // The ranks so far stand for the first value, and each further one gets a copy of them.
    const FiniteValue first = *task_.values(pattern_[place]).begin();
    const std::uint32_t count = sources_.size();
    source_offset += strides_[place] * first;
    target_offset += target_step(first);
    for (const FiniteValue value : task_.values(pattern_[place])) {
      for (std::uint32_t index = 0; index < count && value != first; ++index) {
        sources_.push_back(sources_[index] + strides_[place] * (value - first));
        targets_.push_back(targets_[index] + target_step(value) - target_step(first));
      }
    }
  }
  deadline_.tick(4 * pattern_.size() + 2 * sources_.size());
  for (const std::size_t index : sources_.ids()) {
    const AbstractId source = states_[source_offset + sources_[index]];
    const AbstractId target = states_[target_offset + targets_[index]];
    if (source == kImpossible || target == kImpossible) continue;
    if (source == target) {
      abstraction.may_loop[label] = true;
    } else {
      transitions_.push_back({target, {source, label}});
    }
  }
}

}  // namespace sofai
