// Prog8's `-dumpsymbols`: an outline of a program and of the library modules that it imports.
#pragma once

#include <string>

#include "frontend/syntax/ast.hpp"

namespace poly8::driver {

// What each block of each module declares for others to use, in the source's own words and without bodies or data.
std::string dumpSymbols(const ast::Program& program, const Sources& sources);

}  // namespace poly8::driver
