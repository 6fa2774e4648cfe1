// The way in to the checker and the specializer: syntax trees go in, and a concrete program comes out.
#pragma once

#include <memory>

#include "frontend/program/program.hpp"
#include "machine/settings.hpp"
#include "support/arena.hpp"
#include "support/diagnostics.hpp"

namespace poly8::specializer {

struct CheckOptions {
    bool needsStart = true;     // a missing `main.start` is an error
    bool wholeLibrary = false;  // every imported library module is checked too, as the library's own tests want
};

// Applies the program's directives to `settings`. The result is never null, refers to all the arguments, and must not
// be lowered if there are errors.
std::unique_ptr<sema::Program> checkProgram(ast::Program& syntax, const Sources& sources, const Machine& machine,
                                            Settings& settings, Arena& arena, Diagnostics& diagnostics,
                                            CheckOptions options = {});

}  // namespace poly8::specializer
