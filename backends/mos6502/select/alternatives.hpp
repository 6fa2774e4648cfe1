// The ways in which the 6502 can do each operation.
#pragma once

#include "backends/mos6502/select/cursor.hpp"

namespace poly8::mos6502 {

enum class Form : uint8_t {
    Plain,        // the operation's usual instruction, on `where`
    StoreAtOnce,  // a Copy that goes straight to the result's home, and leaves the source in its register
    StoreZero,    // stz
    Step,         // inx, dey and so on
    InPlace,      // on memory
    Negated,      // a - b as ~b + a
};

struct Alternative {
    Form form = Form::Plain;
    Register where = A;
    bool swapped = false;  // b is loaded, and a is the operand
    Register firstIndex = X;
    Register secondIndex = X;
    Register park = A;  // first moves A's value to this register
};

// One of them applies in every state.
void listAlternatives(const Routine& routine, const Op& op, std::vector<Alternative>& list);

// False, with the cursor spoilt, if the alternative is of no use in the cursor's state.
bool apply(Cursor& cursor, const Op& op, const Alternative& way);

}  // namespace poly8::mos6502
