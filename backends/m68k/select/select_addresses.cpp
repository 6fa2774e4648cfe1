// The part of instruction selection that picks addressing modes.
//
// The address of a load or store in the IR is symbol + offset + base + zext(index). What is constant of that is called
// the fixed part here, and each of the other two a term. The 68000 offers, with the cycles that each adds for a word:
//
//     fixed              8, or 12 if the address does not fit a signed word
//     d16(An)            8, or 4 without a displacement
//     d8(An,Rn.w or .l)  10; a word index is sign-extended
//
// An address is near if it fits a signed word. An access is plain if it reaches only memory that no device or interrupt
// handler uses; any other gets a volatile operand, which later passes neither drop nor repeat. A Term's `number` is the
// register that holds it: all of that if `isLong`, and otherwise its low word, sign-extended. A temporary is a new
// virtual register, made by one step.
//
// An Indirect place is d16(An), and an Indexed one d8(An,Rn). Movea is `movea.w`, which sign-extends a word into an
// address register. "Belongs in an address register" is only a guess, which picks the form of a sum: the allocator
// chooses the class, and adds moves where a base has the wrong one.
#include <algorithm>
#include <utility>

#include "backends/analysis/program/effects.hpp"
#include "backends/m68k/select/extension.hpp"
#include "backends/m68k/select/selector.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;
using ir::Op;

// Moving an index to an address register takes 4 cycles, and saves 2 on each access. Up to this many do not repay it.
constexpr uint32_t kMostUsesLeftIndexed = 2;

}  // namespace

// Marks the values that belong in address registers: the bases of accesses, sums with a symbol's address, and what
// those are computed from through phis and the left operands of sums and differences.
void Selector::findPointers() {
    const auto isAddress = [&](ValueId id) { return function[id].op == Op::Address; };
    std::vector<ValueId> pending;
    for (const ir::BlockId block : function.blockIds()) {
        for (const ValueId id : function[block].code) {
            const ir::Instruction& instruction = function[id];
            if (analysis::isAccess(instruction)) pending.push_back(instruction.operands[ir::kBase]);
            if (instruction.op == Op::Add && std::ranges::any_of(instruction.operands, isAddress))
                pending.push_back(id);
        }
    }

    while (!pending.empty()) {
        const ValueId id = pending.back();
        pending.pop_back();
        if (pointers[index(id)]) continue;
        pointers[index(id)] = true;

        const ir::Instruction& instruction = function[id];
        if (instruction.op == Op::Phi)
            pending.insert(pending.end(), instruction.operands.begin(), instruction.operands.end());
        if (instruction.op == Op::Add || instruction.op == Op::Sub) pending.push_back(instruction.operands[0]);
    }
}

// Like temporary(), but the rest of the block gets the same register for the same step. That is right because the
// source's register holds one SSA value, which does not change. The source is not Indexed: the key has no room for an
// index.
Register Selector::sharedTemporary(Mnemonic mnemonic, Size size, const Place& source) {
    const auto [entry, isNew] =
        sharedTemporaries.try_emplace({mnemonic, size, source.kind, source.base, source.symbol, source.value});
    if (isNew) entry->second = temporary(mnemonic, size, source);
    return entry->second;
}

// The CPU sign-extends a word at no cost, in an index as in adda. So a long that is such an extension is never made. A
// zero extension is one too, if the value is below $8000.
Selector::Term Selector::termOf(ValueId wide) {
    const Op op = function[wide].op;
    const bool isSignedWord = op == Op::SExt || (op == Op::ZExt && rangeOf(wide).fitsSigned(ir::Type::I16));
    return {.number = isSignedWord ? asWord(wide) : inRegister(wide), .isLong = !isSignedWord, .value = wide};
}

// fixed + term, in one of two ways:
//
//     movea.w i,t;       table(t)       if the fixed part fits a word
//     move.l #table,t;   (t,i.w)
//
// Outside loops the first is shorter and quicker. In a loop the load of the table's address is hoisted, but the move of
// the index cannot be, so the second wins unless several accesses share that move.
Place Selector::addTerm(Place fixed, Term term) {
    // A symbol's value is not known yet, so `isNear` is the promise that it will fit.
    const bool fitsDisplacement = fixed.hasSymbol() ? fixed.isNear : fitsWord(fixed.value);
    // A value that is a long in the IR needs no move, since it can live in an address register. A word that has been
    // widened cannot: its zeros come from steps that take only a data register.
    const bool isPointer = term.isLong && function[term.value].type == ir::Type::I32;

    // hoist_constants.cpp moves the load before the loop only for speed, and never in a pinned routine (one that
    // assembly may jump into). `indexUses` counts the accesses of this block that have the same term.
    const bool wouldBeHoisted = routine.blocks[current].loop != kNone && !forSize() && !routine.pinned;
    const bool prefersIndex =
        fixed.hasSymbol() && wouldBeHoisted && !isPointer && indexUses[term.value] <= kMostUsesLeftIndexed;

    if (fitsDisplacement && !prefersIndex) {
        fixed.kind = Kind::Indirect;
        if (isPointer)
            fixed.base = term.number;
        else if (term.isLong)
            fixed.base = sharedTemporary(Move, Size::Long, in(term.number));
        else
            fixed.base = sharedTemporary(Movea, Size::Word, in(term.number));
        return fixed;
    }

    // A small offset goes into the displacement, so that table[i] and table[i+1] share the register.
    int32_t displacement = 0;
    if (fixed.hasSymbol() && fitsByte(fixed.value)) displacement = std::exchange(fixed.value, 0);
    return {.kind = Kind::Indexed,
            .longIndex = term.isLong,
            .base = sharedTemporary(Move, Size::Long, immediate(fixed)),
            .index = term.number,
            .value = displacement};
}

// fixed + first + second:
//
//     4(first,second)                       if the fixed part is a small number
//     lea table(first),t;  (t,second)
Place Selector::addTerms(const Place& fixed, Term first, Term second) {
    // Only the index may be a word.
    if (!first.isLong) std::swap(first, second);
    Place place{.kind = Kind::Indexed, .longIndex = second.isLong, .index = second.number};

    if (first.isLong && !fixed.hasSymbol() && fitsByte(fixed.value)) {
        place.base = first.number;
        place.value = fixed.value;
        return place;
    }

    // The fixed part is too large for d8(An,Rn), or both terms are words. The first term then joins the fixed part in a
    // new base.
    const Place sum = addTerm(fixed, first);

    // sharedTemporary() cannot take an Indexed source.
    place.base = sum.kind == Kind::Indirect ? sharedTemporary(Lea, Size::Long, sum) : temporary(Lea, Size::Long, sum);
    return place;
}

// Emits what the address needs, and gives the memory operand.
Place Selector::addressOf(const ir::Instruction& access) {
    int64_t offset = access.immediate;
    std::vector<Term> terms;
    for (const ValueId part : {access.operands[ir::kBase], access.operands[ir::kIndex]}) {
        if (function.isConstant(part)) {
            offset += function[part].immediate;
        } else if (size(part) == Size::Long) {
            terms.push_back(termOf(part));
        } else {
            // The IR's index is unsigned, and the CPU's is signed. One that may reach $8000 must be made a long.
            const bool isShort = size(part) == Size::Byte || isShortIndex(module, ranges, access, part);
            const Register number = zeroExtended(part, isShort ? Size::Word : Size::Long);
            terms.push_back({.number = number, .isLong = !isShort, .value = part});
        }
    }

    Place place = linkage.address(access.symbol, offset);
    if (terms.size() == 1) place = addTerm(place, terms[0]);
    if (terms.size() == 2) place = addTerms(place, terms[0], terms[1]);
    place.isVolatile = !analysis::isPlain(access);
    return place;
}

}  // namespace poly8::m68k
