// The way in to the checker: syntax trees go in, and a checked program comes out. checker.hpp explains how it works.
#pragma once

#include <functional>
#include <memory>

#include "frontend/program/program.hpp"
#include "machine/settings.hpp"
#include "support/arena.hpp"
#include "support/diagnostics.hpp"

namespace poly8::sema {

class CheckerServices;
class Evaluator;
class Generics;

// All of these must outlive the checked program, which goes on checking the library as lowering reaches it.
struct CheckInputs {
    ast::Program& syntax;  // a library sub's body is parsed into it when it is first needed
    const Sources& sources;
    const Machine& machine;
    Settings& settings;  // gets what the program's directives say
    Arena& arena;
    Diagnostics& diagnostics;
};

struct CheckOptions {
    bool needsStart = true;     // a missing `main.start` is an error
    bool wholeLibrary = false;  // every imported library module is checked too, as the library's own tests want

    Evaluator* evaluator = nullptr;  // runs the calls in constants; it must be given, and outlive the checked program
};

// The checker and whoever handles generics call each other, so the latter is made once the checker exists.
using MakeGenerics = std::function<std::unique_ptr<Generics>(CheckerServices)>;

// Checks all of the user's code, whether it is used or not. The result is never null, but must not be lowered if there
// are errors.
std::unique_ptr<Program> checkUserCode(const CheckInputs& inputs, CheckOptions options,
                                       const MakeGenerics& makeGenerics);

}  // namespace poly8::sema
