// The multiplications and divisions that take more than a few instructions. They use registers only, so an interrupt
// handler can share them.
#include "backends/m68k/linkage.hpp"

namespace poly8::m68k {
namespace {

struct Source {
    const char* name;
    RegisterSet clobbers;
    const char* text;
    const char* ending = "";
};

// A divisor of one word takes two divu. With a larger one the quotient fits a word, and is found bit by bit.
constexpr const char* kDivideUnsigned = R"(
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

constexpr Source kSources[] = {
    {"multiply_32", 0x000f, R"(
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
)"},
    {"divide_unsigned_16", 0x0001, R"(
    tst.w   d1
    beq     .zero
    divu    d1,d0
    rts
.zero:
    moveq   #-1,d0
    rts
)"},
    // Only -32768 / -1 overflows, which leaves the quotient right and the remainder to be cleared.
    {"divide_signed_16", 0x0001, R"(
    tst.w   d1
    beq     .done
    divs    d1,d0
    bvc     .done
    and.l   #$ffff,d0
.done:
    rts
)"},
    {"divide_unsigned_32", 0x0107, kDivideUnsigned},
    {"divide_signed_32", 0x0107, R"(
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
)",
     kDivideUnsigned},
};

}  // namespace

RegisterSet Linkage::clobbersOf(Helper helper) { return kSources[ir::index(helper)].clobbers; }

assembler::SymbolId Linkage::symbolOf(Helper helper) {
    const auto [entry, isNew] = helpers.try_emplace(helper);
    if (isNew) {
        const Source& source = kSources[ir::index(helper)];
        entry->second = builder.addRoutine(source.name);
        builder.setCode(entry->second,
                        {{assembler::InlineAssembly{std::string(source.text) + source.ending, entry->second}, {}}});
    }
    return entry->second;
}

}  // namespace poly8::m68k
