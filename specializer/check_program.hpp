// The way in to the checker and the specializer: syntax trees go in, and a checked program without generics comes out.
// The checker knows the specializer only as an interface, so the two are joined here.
#pragma once

#include <memory>

#include "frontend/sema/check.hpp"

namespace poly8::specializer {

using sema::CheckOptions;

// Applies the program's directives to `settings`. The result is never null, refers to all the arguments, and must not
// be lowered if there are errors.
std::unique_ptr<sema::Program> checkProgram(ast::Program& syntax, const Sources& sources, const Machine& machine,
                                            Settings& settings, Arena& arena, Diagnostics& diagnostics,
                                            CheckOptions options = {});

}  // namespace poly8::specializer
