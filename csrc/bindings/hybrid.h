#pragma once

#include "bindings/common.h"

namespace sofai {

void bind_hybrid(py::module_& module);

}  // namespace sofai
