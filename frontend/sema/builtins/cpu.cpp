// The rules for the functions that reach the CPU's stack and registers, or call an address. All have fixed types, and
// none is ever folded. The operands are listed in braces, which C++ evaluates from left to right.
//
// Terms. `call.rowType()` is the type in the function's row of the table. `bitsArgument` converts an argument, and
// takes either sign of the type's width.
#include "frontend/sema/builtins/rules.hpp"
#include "frontend/sema/declarations/type_rules.hpp"

namespace poly8::sema::rules {

// `push(byte)`, `pushw(word)` and so on. Nothing checks that a `pop` has the type of its `push`.
const Expression* push(const BuiltinCall& call) {
    return call.make(call.types().none(), {call.bitsArgument(0, call.rowType())});
}

const Expression* pop(const BuiltinCall& call) {
    requireFloats(call.checker, call.rowType(), call.span);
    return call.make(call.rowType(), {});
}

// `rsave()` and `rrestore()`.
const Expression* saveOrRestoreRegisters(const BuiltinCall& call) { return call.make(call.types().none(), {}); }

// `call(address)`. This and the next two give the uword that the routine leaves, which on a 6502 is in A and Y.
const Expression* callAddress(const BuiltinCall& call) {
    return call.make(call.types().uword(), {call.addressArgument(0)});
}

// `callfar(bank, address, word)`
const Expression* callFar(const BuiltinCall& call) {
    const Types& types = call.types();
    return call.make(types.uword(), {call.bitsArgument(0, types.ubyte()), call.addressArgument(1),
                                     call.bitsArgument(2, types.uword())});
}

// `callfar2(bank, address, a, x, y, carry)`
const Expression* callFarWithRegisters(const BuiltinCall& call) {
    const Types& types = call.types();
    const auto byte = [&](size_t index) { return call.bitsArgument(index, types.ubyte()); };
    return call.make(types.uword(), {byte(0), call.addressArgument(1), byte(2), byte(3), byte(4),
                                     call.bitsArgument(5, types.boolean())});
}

}  // namespace poly8::sema::rules
