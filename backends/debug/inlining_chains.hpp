// Where listings, profiles and call traces say that inlined code comes from.
//
// An IR instruction has a span, the place where it was written, and `inlinedAt`, the innermost of the calls that were
// inlined to bring it into its function. Each such call is an ir::InlineSite, which has the callee, the call's span and
// the site that the call itself was inlined at. That list is the instruction's inlining chain. Both functions here run
// after the optimizer and before a code generator.
#pragma once

#include "backends/ir/module.hpp"

namespace poly8::debug {

// Gives library code that was inlined into the user's own the position of the user's call, so that a listing or a
// profile shows `txt.print("hi")` and not the lines of textio.p8. The calls inside the library leave the chain.
void attributeLibraryCodeToCallers(ir::Module& module, const Sources& sources);

// Copies each instruction's `inlinedAt` into its span. The code generators for real CPUs and the assembler hand spans
// on without looking at them, so the chain arrives at the assembled lines, where code_map.hpp reads it.
void attachChainsToSpans(ir::Module& module);

}  // namespace poly8::debug
