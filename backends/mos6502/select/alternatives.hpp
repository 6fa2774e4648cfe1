// The ways in which the 6502 can do each operation. alternatives.cpp lists them, whatever the registers hold, and
// emit_operation.cpp makes the instructions for one of them in a given state. The search tries them all.
#pragma once

#include "backends/mos6502/select/emitter.hpp"

namespace poly8::mos6502 {

enum class Form : uint8_t {
    Plain,           // the operation's usual instruction, on the register `where`
    StoreAtOnce,     // a Copy that goes straight to the result's home, and leaves the source in its register
    StoreZero,       // stz
    StepRegister,    // inx, dey and so on
    InMemory,        // inc, dec or a shift of the operand's own memory
    AddComplement,   // a - b as ~b + a, for a b that is in A already
    BitInstruction,  // bit, which tests a sign without a register
};

struct Alternative {
    Form form = Form::Plain;
    Register where = A;
    bool isSwapped = false;  // b is loaded, and a is the instruction's operand
    // For an `address,index`: the index register of the operand that is loaded, and of the other one or of a store.
    Register firstIndex = X;
    Register secondIndex = X;
    // For an IncrementWord or a DecrementWord: the register in which each byte is changed. A stands for its memory.
    Register lowByte = A;
    Register highByte = A;
    // X or Y: a tax or a tay comes first, so that A's value need not be stored. The search adds this to the others.
    Register moveATo = A;
};

// At least one of them applies in every state.
void listAlternatives(const Routine& routine, const Op& op, std::vector<Alternative>& list);

// False if the alternative is of no use in the emitter's state. The emitter must then be thrown away.
bool emitOperation(Emitter& emitter, const Op& op, const Alternative& way);

// The rest is what those two must agree on.

// Memory that needs an index register, which a pointer does too.
inline bool isIndexed(const Routine& routine, Value value) {
    return routine.isMemory(value) && !routine.access(value).isAbsolute();
}

// x + carry, or x - borrow: the top byte of a longer sum, which a branch over an inc or a dec can do.
inline bool addsOnlyCarry(const Op& op) {
    return op.code == Code::Add && op.carryOut == kNone && op.result != kNone && !isLiteral(op.carryIn) &&
           (op.b == 0 || op.b == 255);
}

// How many increments do an Add, or decrements if negative. 0 if they cannot, since they take and give no carry.
inline int stepCount(const Op& op) {
    if (addsOnlyCarry(op)) return op.b == 0 ? 1 : -1;
    if (op.code != Code::Add || op.carryOut != kNone || op.result == kNone) return 0;
    return isLiteral(op.b) && isLiteral(op.carryIn) ? static_cast<int8_t>(op.b + op.carryIn) : 0;
}

// A Subtract with no borrow in, of which only the carry is wanted: a cmp, a cpx or a cpy.
inline bool isComparison(const Op& op) { return op.code == Code::Subtract && op.result == kNone && op.carryIn == 1; }

}  // namespace poly8::mos6502
