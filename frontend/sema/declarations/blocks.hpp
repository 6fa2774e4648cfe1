// Blocks, the outermost scopes. Several modules may write a block of one name, if all but one say `%option merge`. Each
// written block is then a part of the one Block symbol:
//
//     txt {                       ; in the user's module, adding to the library's block
//         %option merge
//         sub shout() { ... }
//     }
#pragma once

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// Makes a Block for each name in any module, with its parts, options and address, but none of its members yet.
void declareBlocks(Checker& checker);

// Fills `block.items`, unless that has been done, and reports whatever does not belong directly in a block.
void checkBlockItems(Checker& checker, Block& block);

}  // namespace poly8::sema
