// One specialization may ask for another, and one requirement may lead to another. Such a chain need not end:
//
//     sub grow(T value) generic(T) { grow(&&value) }       ; T = ubyte, then ^^ubyte, then ^^^^ubyte, ...
//
// Here are the limits that stop it, and the notes that show a chain in an error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "specializer/pattern.hpp"
#include "support/diagnostics.hpp"

namespace poly8::specializer {

// Reaching one of these is an error. Each bounds what the others do not: the first two the length of an endless chain,
// the third a tree of short chains that branches at every step, and the last the memory for many copies of a large
// generic. docs/limits.md lists them for users.
constexpr size_t kDeepestGrowth = 64;            // in Growth::steps
constexpr size_t kMostValueSteps = 1024;         // in Growth::valueSteps
constexpr size_t kMostSpecializations = 10'000;  // in a program, subs and structs together
constexpr size_t kMostClonedNodes = 1'000'000;   // syntax nodes in a program's specializations, as cloner.hpp counts

// How far a chain has gone in making new types. Its plain length would be the wrong measure, since a program may well
// have hundreds of generics that each call the next with the same type.
//
// A program declares finitely many types, so an endless chain must keep composing new ones: pointers, arrays and
// instances of generic structs. Types are numbered in the order of their making, so it meets ever higher numbers.
//
// Or it keeps finding new constants or subs. That is no sign of a mistake, as `power<(N - 1)>` shows, so such a chain
// may be much longer.
struct Growth {
    uint32_t newestType = 0;  // the highest number of a composed type in the chain so far
    size_t steps = 0;         // how many links have raised it
    size_t valueSteps = 0;    // how many links have a constant or a sub

    // The growth of the chain with one more link, which uses `bindings`.
    Growth after(const Bindings& bindings) const;
};

// Adds a note for each link, the innermost first. A long chain is cut in the middle.
void addChain(Diagnostic& diagnostic, const std::vector<const Note*>& chain);

}  // namespace poly8::specializer
