// A sub with results must give them on every path. Yet Prog8 programs often end one with a choice that has no `else`,
// and mean that one of its cases always matches:
//
//     sub cost(ubyte kind) -> ubyte {
//         when kind {
//             0 -> return 10
//             1 -> return 25
//         }                           ; gets:  else -> { assert(false)  return 0 }
//     }
//
// So a checked run stops if none matches, and a build without assertions returns zeros.
#pragma once

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// Adds that `else` to each `when` and `on` in the checked body after which the sub would end.
void completeLastChoice(Checker& checker, Sub& sub);

}  // namespace poly8::sema
