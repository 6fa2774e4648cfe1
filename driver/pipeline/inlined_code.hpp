// Where listings, profiles and traces say that inlined code comes from.
#pragma once

#include <map>

#include "backends/ir/module.hpp"

namespace poly8::driver {

using InlinedFiles = std::map<FileId, ir::InlineSiteId>;

// Gives library code that was inlined into the program's own the position of the program's call.
void attributeLibraryCodeToCallers(ir::Module& module, const Sources& sources);

// Carries each instruction's chain of inlined calls through a code generator and the assembler, which know only
// spans: the code of each inlined call gets a view of its file, with an id of its own.
InlinedFiles markInlinedCode(ir::Module& module, Sources& sources);

}  // namespace poly8::driver
