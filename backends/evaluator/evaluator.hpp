// Runs subs at compile time, for the checker (frontend/program/evaluator.hpp).
//
// It has no rules of the language of its own. Code is lowered as for run time, with checks and assertions on, and the
// IR is interpreted, so every result is the one that the machine would give.
//
//     sandbox.hpp        lowers each sub when it is first called, into a module of its own
//     code.hpp           a function in the form that the interpreter runs
//     interpreter.hpp    runs it, and counts the steps
//     memory.hpp         the variables, and which of them compile-time code may touch
//     addresses.hpp      addresses, which have no numbers yet
//     floats.hpp         arithmetic in each machine's format
//     stand_ins.hpp      the few library routines that are assembly, or services of the VM
#pragma once

#include <memory>

#include "frontend/program/evaluator.hpp"
#include "machine/machine.hpp"
#include "machine/settings.hpp"

namespace poly8::evaluator {

// The arguments must outlive the result. It costs nothing until it is first asked.
std::unique_ptr<sema::Evaluator> makeEvaluator(Sources& sources, const Machine& machine, const Settings& settings);

}  // namespace poly8::evaluator
