// Finds the functions that run at most once in the life of the program. When such a function starts, the variables that
// only it uses still have their initial values, and after it ends nobody reads them. So even globals can become its
// values.
#pragma once

#include <vector>

#include "backends/analysis/program/call_graph.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

// By index(FunctionId). It errs towards false.
std::vector<bool> findFunctionsRunOnce(const Module& module, const CallGraph& graph);

}  // namespace poly8::opt
