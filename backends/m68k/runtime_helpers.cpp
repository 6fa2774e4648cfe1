// The multiplications and divisions that take more than a few instructions, as assembly that is added to a program when
// its code first calls them. They use no memory but the stack, so an interrupt handler can share them.
//
// The CPU has only 16 x 16 -> 32 bit multiplication, and 32 / 16 bit division. divu and divs leave the quotient in the
// low word and the remainder in the high word. They trap on a zero divisor, and if the quotient does not fit a word
// they set V and change nothing. In the IR no division traps, and an unsigned one by zero gives all ones. A signed
// division by zero, and any remainder by zero, may give any value.
//
// Every helper takes its left operand in d0 and its right one in d1. A product or a 32-bit quotient comes back in d0,
// and the remainder of the latter in d1. A 16-bit division takes a long and a word, and leaves d0 as the instruction
// does.
#include "backends/m68k/linkage.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

// With d0 = a:b and d1 = c:d as pairs of words, the low 32 bits of the product are b*d + ((a*d + c*b) << 16).
constexpr const char* kMultiply32 = R"(
    move.l  d0,d2
    move.l  d1,d3
    swap    d2
    swap    d3
    mulu    d1,d2
    mulu    d0,d3
    mulu    d1,d0
    add.w   d3,d2
    swap    d0
    add.w   d2,d0
    swap    d0
    rts
)";

// The caller has zero-extended the dividend, so the quotient always fits.
constexpr const char* kDivideUnsigned16 = R"(
    tst.w   d1
    beq     .zero
    divu    d1,d0
    rts
.zero:
    moveq   #-1,d0
    rts
)";

// Only -32768 / -1 overflows. The unchanged low word is then the right quotient, and the remainder must be cleared.
constexpr const char* kDivideSigned16 = R"(
    tst.w   d1
    beq     .done
    divs    d1,d0
    bvc     .done
    and.l   #$ffff,d0
.done:
    rts
)";

// A divisor of one word takes long division in two digits of 16 bits. The first divu, which is skipped if the high word
// is zero, leaves its remainder in the high word of d2, just where the second needs it. d1's high word is zero there,
// so a word move completes the remainder.
//
// With a larger divisor (.large) the quotient fits a word, so 16 rounds of shift and subtract find it. d1:d0 starts as
// the dividend shifted left by 16, d1 becomes the remainder, and the quotient's bits enter d0 from the right.
constexpr const char* kDivideUnsigned32 = R"(
    cmp.l   #$ffff,d1
    bhi     .large
    tst.w   d1
    beq     .zero
    move.l  d0,d2
    clr.w   d2
    swap    d2
    beq     .low
    divu    d1,d2
.low:
    swap    d0
    move.w  d2,d0
    swap    d0
    move.w  d0,d2
    divu    d1,d2
    move.w  d2,d0
    swap    d2
    move.w  d2,d1
    rts
.zero:
    moveq   #-1,d0
    rts
.large:
    move.l  d1,a0
    move.l  d0,d1
    clr.w   d1
    swap    d1
    swap    d0
    clr.w   d0
    moveq   #15,d2
.bit:
    add.l   d0,d0
    addx.l  d1,d1
    cmp.l   a0,d1
    bcs     .next
    sub.l   a0,d1
    addq.w  #1,d0
.next:
    dbra    d2,.bit
    rts
)";

// Divides the magnitudes, by running on into a copy of the unsigned routine. A negative dividend negates both results,
// and a negative divisor only the quotient.
constexpr const char* kDivideSigned32 = R"(
    tst.l   d0
    bpl     .by_either
    neg.l   d0
    bsr     .by_either
    neg.l   d0
    neg.l   d1
    rts
.by_negative:
    neg.l   d1
    bsr     .unsigned
    neg.l   d0
    rts
.by_either:
    tst.l   d1
    bmi     .by_negative
.unsigned:
)";

struct Source {
    const char* name;
    RegisterSet clobbers;
    const char* text;
    const char* runsInto = "";  // more text, which follows it
};

Source sourceOf(Helper helper) {
    constexpr RegisterSet kD0 = setOf(0);
    constexpr RegisterSet kD0ToD2 = kD0 | setOf(1) | setOf(2);

    switch (helper) {
        case Helper::Multiply32: return {"multiply_32", kD0ToD2 | setOf(3), kMultiply32};
        case Helper::DivideUnsigned16: return {"divide_unsigned_16", kD0, kDivideUnsigned16};
        case Helper::DivideSigned16: return {"divide_signed_16", kD0, kDivideSigned16};
        case Helper::DivideUnsigned32: return {"divide_unsigned_32", kD0ToD2 | setOf(kA0), kDivideUnsigned32};
        case Helper::DivideSigned32:
            return {"divide_signed_32", kD0ToD2 | setOf(kA0), kDivideSigned32, kDivideUnsigned32};
    }
    internalError("the 68000 has no such helper");
}

}  // namespace

RegisterSet Linkage::clobbersOf(Helper helper) { return sourceOf(helper).clobbers; }

assembler::SymbolId Linkage::symbolOf(Helper helper) {
    if (const auto found = helpers.find(helper); found != helpers.end()) return found->second;

    const Source source = sourceOf(helper);
    const assembler::SymbolId symbol = builder.addRoutine(source.name);
    builder.setCode(symbol, {{assembler::InlineAssembly{std::string(source.text) + source.runsInto, symbol}, {}}});
    helpers.emplace(helper, symbol);
    return symbol;
}

}  // namespace poly8::m68k
