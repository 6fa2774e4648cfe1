// The part of instruction selection that makes a switch. A few cases are a chain of comparisons. More go through a jump
// table if their values are dense enough. Otherwise they are halved, as in a binary search, and each half is treated
// in the same way. For size they are not halved, because a chain is shorter than a tree.
//
// In the IR, a switch's first operand is the value and its first successor the default; operand i is the constant that
// picks successor i. edgeTo() gives the block to branch to for a successor, which may be one that makes the copies for
// its phis. `t` in the examples is a new virtual register.
#include <algorithm>

#include "backends/m68k/select/selector.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

// In cases. A link of a chain takes 12 to 16 cycles, and a table with its range check about 55, which is what the last
// of four cases takes.
constexpr size_t kLongestChain = 4;

// The share of a block's runs that is guessed to go on past each comparison.
constexpr double kShareGoingOn = 0.8;

// A table's index is scaled within a signed word, by 2 for a table of distances and by 6 for one of jumps
// (write_code.cpp). Larger tables are halved, or become chains.
constexpr uint32_t kMostEntries = 4096;

// If the lowest case is no more than this, the table starts at 0. Its few further entries replace a subtraction.
constexpr uint32_t kMostLeadingGaps = 2;

// For speed: a table may have this many entries for each case.
constexpr size_t kMostEntriesPerCase = 4;

// For size: a table must be no longer than the chain.
constexpr uint32_t kBytesPerEntry = 2;
constexpr uint32_t kBytesOfDispatch = 20;  // widening, range check and jump, roughly
constexpr size_t kBytesPerLink = 4;        // subq and beq

}  // namespace

void Selector::selectSwitch(const ir::Instruction& instruction) {
    const std::vector<ir::BlockId>& successors = function[irBlock].successors;

    // A case that leads to the default needs no test.
    std::vector<Case> cases;
    for (size_t at = 1; at < instruction.operands.size(); ++at)
        if (successors[at] != successors[0])
            cases.push_back(
                {static_cast<uint32_t>(function.constantOf(instruction.operands[at])), edgeTo(successors[at])});

    std::ranges::stable_sort(cases, {}, &Case::value);
    selectCases(instruction.operands[0], cases, edgeTo(successors[0]));
}

// Ends the current block with a branch to `target`, and goes on in a new block.
void Selector::branchOff(Condition condition, uint32_t target) {
    const uint32_t next = addBlock(routine.blocks[current].frequency * kShareGoingOn, routine.blocks[current].loop);
    branchTo(condition, target, next);
    current = next;
}

// The cases are in ascending order, as unsigned numbers.
void Selector::selectCases(ValueId value, std::span<const Case> cases, uint32_t otherwise) {
    const bool areMany = cases.size() > kLongestChain;
    if (areMany && selectTable(value, cases, otherwise)) return;

    const Register subject = inRegister(value);
    if (!areMany || forSize()) return selectChain(subject, size(value), cases, otherwise);

    //        cmp #middle,x; bcc upper; (the lower half)
    // upper: (the upper half)
    const size_t half = cases.size() / 2;
    const uint32_t upper = addBlock(routine.blocks[current].frequency / 2, routine.blocks[current].loop);
    emit(Cmp, size(value), number(cases[half].value), in(subject));
    branchOff(Condition::Cc, upper);
    selectCases(value, cases.first(half), otherwise);
    current = upper;
    selectCases(value, cases.subspan(half), otherwise);
}

// If the cases lie close together, a copy is counted down from one to the next:
//
//     cmp #3,x; beq a; cmp #5,x; beq b; ...     ->     move x,t; subq #3,t; beq a; subq #2,t; beq b; ...
//
// A subq takes 4 cycles and 2 bytes less than a cmpi, so the copy has paid for itself from the third case on. Each subq
// is followed by a comparison with 0 here, as every branch must be, and reuse.cpp drops those. Close together means
// that the cases span no more than subq's 8 plus their number. That is a rough test: a gap that is too wide for subq
// gets a subi, and saves nothing.
void Selector::selectChain(Register subject, Size size, std::span<const Case> cases, uint32_t otherwise) {
    const bool countsDown =
        cases.size() > 2 && cases.back().value - cases.front().value <= kLargestQuick + cases.size();
    const Place rest = in(countsDown ? temporary(Move, size, in(subject)) : subject);

    uint32_t subtracted = 0;
    for (const Case& each : cases) {
        if (countsDown && each.value != subtracted) {
            emit(Sub, size, number(each.value - subtracted), rest);
            subtracted = each.value;
        }
        emit(Cmp, size, number(each.value - subtracted), rest);
        branchOff(Condition::Eq, each.block);
    }
    jumpTo(otherwise);
}

// move x,t; sub #first,t; cmp #last,t; bhi otherwise; jmp t
//
// False, with nothing emitted, if the cases are too sparse.
bool Selector::selectTable(ValueId value, std::span<const Case> cases, uint32_t otherwise) {
    const uint32_t first = cases.front().value <= kMostLeadingGaps ? 0 : cases.front().value;
    const uint32_t lastEntry = cases.back().value - first;
    if (lastEntry >= kMostEntries) return false;

    const bool isDenseEnough = forSize() ? kBytesPerEntry * lastEntry + kBytesOfDispatch <= kBytesPerLink * cases.size()
                                         : lastEntry <= kMostEntriesPerCase * cases.size();
    if (!isDenseEnough) return false;

    // The position is a copy because the jump destroys it, and at least a word because the CPU indexes by nothing less.
    // A long's low word will do, once it is known to lie in the table.
    const Size wide = std::max(size(value), Size::Word);
    const Register position = routine.newRegister();
    copy(value, position, wide);
    if (first != 0) emit(Sub, wide, number(first), in(position));

    // A value below the first case has wrapped to a large one, so one unsigned comparison checks both ends. It is left
    // out if range analysis shows that the value is always inside.
    const analysis::Range range = rangeOf(value);
    if (range.min < first || range.max > cases.back().value) {
        emit(Cmp, wide, number(lastEntry), in(position));
        branchOff(Condition::Hi, otherwise);
    }

    // Backwards, so that of two cases with one value the earlier wins, as it does in a chain.
    std::vector<uint32_t> targets(lastEntry + 1, otherwise);
    for (auto each = cases.rbegin(); each != cases.rend(); ++each) targets[each->value - first] = each->block;
    emit(Jmp, Size::Word, position);
    routine.blocks[current].successors = std::move(targets);
    return true;
}

}  // namespace poly8::m68k
