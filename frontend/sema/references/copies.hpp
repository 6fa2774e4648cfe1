// A sub with `ref` parameters is made concrete for each list of shapes (shapes.hpp) that it is called with:
//
//     sub fall(ref Actor actor)       fall(actors[i])  ->  fall__actors(i), where `actor` is actors[actor__index]
//                                     fall(p^^)        ->  fall__ref(p),    where `actor` is actor__address^^
//
// So is one with an array parameter whose argument an address and a length cannot describe. This comes after the
// specializer has made the types concrete, so a copy has its original's syntax, and differs only in what the
// parameters' names stand for. Its body is checked later, from a queue.
#pragma once

#include <optional>
#include <vector>

#include "frontend/sema/references/shapes.hpp"
#include "support/diagnostics.hpp"

namespace poly8::sema {

// What one parameter stands for in a copy.
struct ParameterBinding {
    std::optional<Shape> shape;          // none if it is passed as in the original
    const Symbol* readOnlyAs = nullptr;  // of an array parameter: what forbids stores to its argument
};

using ParameterBindings = std::vector<ParameterBinding>;

// The copy's parameters are the operands of the shapes, with the other parameters in their places among them. Null,
// with an error at `call`, past the limit on the size of all copies.
Sub* copyFor(Checker& checker, Sub& original, const ParameterBindings& bindings, Span call);

// For a copy that an address could spare: whether it exists, or is worth its bytes. If so, it counts as made.
bool affordsCopy(Checker& checker, const Sub& original, const ParameterBindings& bindings);

// Checks the next copy in the queue. False if there is none.
bool checkNextCopy(Checker& checker);

// If `subject` is part of a copy, adds a note for each call that led there. Returns the subject of the outermost call.
const Symbol* explainCopies(Checker& checker, Diagnostic& diagnostic, const Symbol* subject);

}  // namespace poly8::sema
