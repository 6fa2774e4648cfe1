// A switch goes through its operand a byte at a time, from the top. Each byte is dispatched by a chain of comparisons,
// a binary search or a jump table. Cold code takes whichever is shortest, and hot code whichever is fastest.
//
// A block is *hot* if it is estimated to run often, and the program is compiled for speed. The Values 0 to 255 are
// those literals, so a case's number can be passed as an operand. builder.branchCompare() takes the targets for less,
// equal and greater, in that order. Cases are sorted by value throughout.
#include "backends/mos6502/split/splitter.hpp"

namespace poly8::mos6502 {
namespace {

// Sizes in bytes. A case of a chain is cmp #k / beq. A table has an address for each value in its span, and its
// overhead is cmp / bcs for the span, two of lda table,x / pha, and rts.
constexpr size_t kBytesPerComparison = 4;
constexpr size_t kBytesPerEntry = 2;
constexpr size_t kTableOverhead = 13;

// Heuristics for hot code, in cases. Up to this many are compared one by one; more are first halved by a comparison.
constexpr size_t kLongestHotChain = 4;
// From this many on a table is faster, and it is taken if at least one entry in kMostEntriesPerCase is a case.
constexpr size_t kFewestHotTableCases = 6;
constexpr size_t kMostEntriesPerCase = 4;

// A table that would start at 1 or 2 starts at 0: the spare entries cost about what the subtraction does, and no time.
constexpr uint32_t kMostPadding = 2;
// In entries. With the padding, a doubled index still fits a byte. A wider span is searched or compared.
constexpr size_t kWidestTable = 125;

}  // namespace

// sec / sbc #first / cmp #count / bcs otherwise / asl / and then the jump, which finish/layout.cpp writes.
void Splitter::jumpThroughTable(Value value, std::span<const Case> cases, BlockId otherwise) {
    const uint32_t first = cases.front().value <= kMostPadding ? 0 : cases.front().value;
    const uint32_t count = cases.back().value - first + 1;

    // A value below the first wraps round to a large one, so one comparison checks both ends.
    Value index = builder.subtract({value}, {first})[0];
    const BlockId inRange = builder.addBlock();
    builder.branchCompare(index, count - 1, inRange, inRange, otherwise);
    builder.enter(inRange);

    std::vector<BlockId> targets(count, otherwise);
    for (const Case& each : cases) targets[each.value - first] = each.target;

    // The Stack form has one table of low bytes and one of high bytes. The others have a table of words.
    if (routine.tableForm != TableForm::Stack) index = builder.shiftLeft({index}, 1)[0];
    builder.terminate({.code = Code::JumpTable, .a = index}, targets);
}

void Splitter::switchOnByte(Value value, std::span<const Case> cases, BlockId otherwise) {
    if (cases.empty()) return builder.jump(otherwise);

    const size_t span = cases.back().value - cases.front().value + 1;
    const bool tableIsFaster = cases.size() >= kFewestHotTableCases && span <= kMostEntriesPerCase * cases.size();
    const bool tableIsShorter = kBytesPerEntry * span + kTableOverhead < kBytesPerComparison * cases.size();
    if ((isHot() ? tableIsFaster : tableIsShorter) && span <= kWidestTable)
        return jumpThroughTable(value, cases, otherwise);

    // A search compares with the middle case, and one cmp tells three ways. A chain compares with the first, and both
    // "below" and "above" go on to the rest, so that a single beq does it.
    const bool searches = isHot() && cases.size() > kLongestHotChain;
    const size_t pivot = searches ? cases.size() / 2 : 0;
    const BlockId above = builder.addBlock();
    const BlockId below = searches ? builder.addBlock() : above;
    builder.branchCompare(value, cases[pivot].value, below, cases[pivot].target, above);

    if (searches) {
        builder.enter(below);
        switchOnByte(value, cases.first(pivot), otherwise);
    }
    builder.enter(above);
    switchOnByte(value, cases.subspan(pivot + 1), otherwise);
}

// The cases are sorted, so those with the same top byte stand together. That byte picks their group, and each group is
// a switch on the bytes below.
void Splitter::switchOn(Bytes bytes, const std::vector<Case>& cases, BlockId otherwise) {
    if (bytes.size() == 1) return switchOnByte(bytes[0], cases, otherwise);

    const Value top = bytes.back();
    bytes.pop_back();
    const size_t shift = 8 * bytes.size();

    std::vector<Case> topCases;
    std::vector<std::vector<Case>> groups;
    for (const Case& each : cases) {
        if (topCases.empty() || topCases.back().value != each.value >> shift) {
            topCases.push_back({each.value >> shift, builder.addBlock()});
            groups.emplace_back();
        }
        groups.back().push_back({each.value & ((1U << shift) - 1), each.target});
    }

    switchOnByte(top, topCases, otherwise);
    for (size_t i = 0; i < topCases.size(); ++i) {
        builder.enter(topCases[i].target);
        switchOn(bytes, groups[i], otherwise);
    }
}

// The first target is the default, and each other belongs to the operand of the same number.
void Splitter::splitSwitch(const ir::Instruction& instruction, const std::vector<BlockId>& targets) {
    const BlockId otherwise = targets[0];
    std::vector<Case> cases;
    for (size_t i = 1; i < targets.size(); ++i)
        cases.push_back({static_cast<uint32_t>(function.constantOf(instruction.operands[i])), targets[i]});

    // Of equal values the first counts, hence the stable sort. A case that goes to the default needs no test.
    std::ranges::stable_sort(cases, {}, &Case::value);
    cases.erase(std::ranges::unique(cases, {}, &Case::value).begin(), cases.end());
    std::erase_if(cases, [&](const Case& each) { return each.target == otherwise; });

    switchOn(refinedBytesOf(instruction.operands[0]), cases, otherwise);
}

}  // namespace poly8::mos6502
