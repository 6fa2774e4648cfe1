// Copies from one function into another: a whole function, or a single constant.
#pragma once

#include <string_view>

#include "backends/opt/names.hpp"

namespace poly8::opt {

// A copy of a function, named NAME__SUFFIX1, NAME__SUFFIX2 and so on, in the same unit as the original. It uses the
// same variables, and nothing calls it yet.
FunctionId cloneFunction(Module& module, FunctionId original, std::string_view suffix);

// Constants and addresses are interned per function. This gives `function` its own value for another's Const or
// Address.
ValueId importConstant(Function& function, const Instruction& floating);

}  // namespace poly8::opt
