// The instructions that read and step a counter of one byte, by which an interrupt handler and the code that it
// interrupts learn of each other. A byte is read or written in one instruction on every CPU.
//
// The accesses are not Plain, so later passes keep each of them, and keep their order among other such accesses.
#pragma once

#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::opt {

// A Load that is not yet in any block.
inline Instruction loadOfCounter(const Module& module, Function& function, SymbolId counter) {
    const ValueId noBase = function.constant(module.pointerType(), 0);
    const ValueId noIndex = function.constant(Type::I8, 0);
    return {.op = Op::Load, .type = Type::I8, .symbol = counter, .operands = {noBase, noIndex}};
}

// Inserts  counter += step.
inline void stepCounter(const Module& module, Function& function, Inserter inserter, SymbolId counter, int64_t step) {
    const Instruction load = loadOfCounter(module, function, counter);
    const ValueId sum = inserter.plus(inserter.add(load), step);
    inserter.add({.op = Op::Store, .symbol = counter, .operands = {load.operands[kBase], load.operands[kIndex], sum}});
}

}  // namespace poly8::opt
