// Reads a main module and all that it imports.
#pragma once

#include <string>
#include <vector>

#include "frontend/syntax/ast.hpp"
#include "machine/machine.hpp"
#include "support/arena.hpp"
#include "support/diagnostics.hpp"

namespace poly8::syntax {

constexpr size_t kMaxModules = 1000;

struct ImportOptions {
    std::vector<std::string> sourceFolders;
    std::vector<std::string> implicitModules{"syslib", "prog8_lib"};  // imported unasked, if the machine has them
};

// An import is looked for in `sourceFolders`, beside the importing file, in the working folder, in the machine's own
// library folder, and last in the built-in library. The program lives in `arena`.
ast::Program loadProgram(FileId main, const ImportOptions& options, const Machine& machine, Sources& sources,
                         Arena& arena, Diagnostics& diagnostics);

}  // namespace poly8::syntax
