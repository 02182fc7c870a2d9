// The part of a diagnosis that speaks of continuous change and events.
#pragma once

#include "validate/diagnosis.h"

namespace sofai {

// A time or a value that comes from integration, without the digits that mean nothing.
double rounded_for_reading(double number);

std::string text_of(const Task& task, const Occurrence& occurrence);

// The event that last changed what these conditions read, or else a value of theirs that is moving.
// It is empty if there is neither. The validator's binding must be that of the conditions.
std::string what_changed(Validator& validator, const std::vector<Condition>& unmet,
                         Deadline& deadline);

// The validator's fault must be of the kind kDynamics.
void explain_dynamics(const Validator& validator, Diagnosis& out);

}  // namespace sofai
