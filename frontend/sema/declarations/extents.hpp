// Reads the tags by which a parameter or a field says how much memory must lie at its address:
//
//     sub init(^^T items @capacity(size), uword size)
//
// Lowering compares them with the arguments, once it knows the whole program. docs/storage.md has the rules.
#pragma once

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// These fill `extents`. The parameters or the fields must have their types.
void readExtents(Checker& checker, Sub& sub);
void readExtents(Checker& checker, Struct& declared);

}  // namespace poly8::sema
