// Finds, reads and parses a main module and all that it imports, each module once.
#pragma once

#include <string>
#include <vector>

#include "frontend/syntax/ast.hpp"
#include "frontend/syntax/outer_conditions.hpp"
#include "machine/machine.hpp"
#include "support/arena.hpp"
#include "support/diagnostics.hpp"

namespace poly8::syntax {

// One more is an error. Imports are followed by recursion, so this bounds the stack too.
constexpr size_t kMaxModules = 1000;

struct ImportOptions {
    std::vector<std::string> sourceFolders;

    // Imported without an %import, after the system and runtime modules, which every program gets. One that the machine
    // lacks is left out.
    std::vector<std::string> implicitModules;

    Decide decide;  // for each `%if` outside a sub
};

// An import is looked for in `sourceFolders`, beside the importing file, in the working folder, in the machine's own
// library folder, and last in the built-in library. The program lives in `arena`.
ast::Program loadProgram(FileId main, const ImportOptions& options, const Machine& machine, Sources& sources,
                         Arena& arena, Diagnostics& diagnostics);

}  // namespace poly8::syntax
