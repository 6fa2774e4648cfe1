// The two ways in which an evaluation ends early. Both are thrown, and interpreter.cpp catches them.
#pragma once

#include <string>
#include <utility>

#include "frontend/program/evaluator.hpp"

namespace poly8::evaluator {

// The code does what it may not, or fails a check. The interpreter adds the trace.
struct Stop {
    sema::Failure failure;
};

[[noreturn]] inline void stop(std::string reason, sema::Failure::Kind kind = sema::Failure::Kind::Other) {
    throw Stop{{.kind = kind, .reason = std::move(reason)}};
}

// The code cannot run in this sandbox, and must start again in a new one that has lowered all of it.
struct NeedsWholeProgram {};

}  // namespace poly8::evaluator
