// Library routines that only calculate, but have no IR to interpret: the 6502's assembly, and the VM's services. Each
// has a function here that gives the same result.
#pragma once

#include <functional>
#include <span>

#include "backends/evaluator/floats.hpp"
#include "backends/evaluator/memory.hpp"

namespace poly8::evaluator {

// Gives the routine's result, if it has one.
using StandIn = std::function<Value(std::span<const Value> arguments)>;

// Empty if the sub has none.
StandIn findStandIn(const sema::Sub& sub, const Machine& machine, Memory& memory, Floats& floats);

}  // namespace poly8::evaluator
