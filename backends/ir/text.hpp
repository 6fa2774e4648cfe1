// The IR as text, which can be read back, so that a pass or a code generator is tested alone.
//
//     variable main.table size 4 exposed = 01 02 03 04
//     fixed border size 1 at 53280 volatile
//     external chrout(i8@A) at 65490
//     function main.sum(i8) -> (i16) entry {
//     b0:
//         %0 = param i8 0
//         jump -> b1
//     b1:
//         %1 = phi i16 b0 i16:0, b1 %4
//         %2 = load i8 [main.table+1, i16:0, %0] plain
//         %3 = zext i16 %2
//         %4 = add i16 %1, %3
//         %5 = call chrout %2
//         store [-, &main.table+2, i8:0] i8:7
//         %6 = ult i8 %4, i16:1000
//         branch %6 -> b1, b2
//     b2:
//         return %4
//     }
//
// Symbols come first, one to a line. An instruction is its operation, its type unless that is void, and its operands.
// A Load or Store gives its address as [SYMBOL+OFFSET, BASE, INDEX], and a terminator its successors after `->`.
// A constant is TYPE:VALUE, an address &SYMBOL+OFFSET, and `-` is no symbol. Values and blocks may have any names.
// Param, Result, Flag, Asm, CallIndirect and Trap give their immediate before their operands. `;` starts a comment.
#pragma once

#include <string>
#include <string_view>

#include "backends/ir/module.hpp"

namespace poly8::ir {

// Values are numbered in order of appearance, so the text does not depend on what was removed.
std::string print(const Module& module);
std::string print(const Module& module, const Function& function);

// Units, assembly and source positions are not read. Only tests write this text, so a fault in it throws
// InternalError and is no diagnostic.
Module read(std::string_view text, const Machine& machine);

}  // namespace poly8::ir
