// `lda table,x` takes 4 cycles, or 5 if the sum crosses into the next page of 256 bytes. An array that is aligned to
// its size, rounded up to a power of two, lies within one page, and never pays that cycle. Stores always take 5.
//
// Alignment wastes RAM, so only the arrays that are read most get it, and only those without initial data, whose
// padding takes no room in the image.
#include "backends/mos6502/prepare/align_arrays.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "backends/analysis/function/loops.hpp"
#include "backends/analysis/program/effects.hpp"

namespace poly8::mos6502::prepare {
namespace {

// In bytes. A smaller array seldom straddles two pages. The largest that a byte can index is a split array of 256
// words.
constexpr uint32_t kSmallestAligned = 32;
constexpr uint32_t kLargestAligned = 2 * kPageSize;

// The RAM that all the padding may take, in the worst case. An array that would exceed it stays unaligned.
constexpr uint32_t kMostPadding = 3 * kPageSize;

// Start-up code clears the padding along with the variables, at some 10 cycles a byte. It takes about this many indexed
// loads to win back a page of that.
constexpr double kLeastLoads = 2500;

struct ArrayUse {
    SymbolId array;
    double loads;  // indexed ones, estimated for one run of the program
};

// The most read first.
std::vector<ArrayUse> rankArrays(const Module& module, const std::vector<double>& calls) {
    std::map<SymbolId, double> loads;
    for (const FunctionId id : module.functionIds()) {
        const Function& function = module[id];
        if (function.kind != FunctionKind::Code) continue;

        const Dominators dominators(function);
        const std::vector<double> runs = blockFrequencies(function, dominators, Loops(function, dominators));
        for (const BlockId block : dominators.order())
            for (const ValueId value : function[block].code) {
                const Instruction& load = function[value];

                // A load at a constant address, which is *direct*, crosses no page.
                if (load.op == Op::Load && load.symbol != SymbolId::None && !isDirect(function, load))
                    loads[load.symbol] += calls[index(id)] * runs[index(block)];
            }
    }

    // A stable sort leaves ties in the order of their symbols, which is the same on every run.
    std::vector<ArrayUse> ranked;
    for (const auto& [array, count] : loads) ranked.push_back({array, count});
    std::ranges::stable_sort(ranked, std::greater{}, &ArrayUse::loads);
    return ranked;
}

bool canAlign(const Symbol& array) {
    if (array.kind != SymbolKind::Variable || !array.initial.empty()) return false;

    // The program has said itself where these go. A Slab is raw storage from memory(), which is asked for with its
    // alignment.
    const bool isPlacedByProgram = array.is(Slab | PreferZeroPage | RequireZeroPage) || array.alignment != 1;
    return !isPlacedByProgram && array.size >= kSmallestAligned && array.size <= kLargestAligned;
}

}  // namespace

void alignArrays(Module& module, const std::vector<double>& calls) {
    // A cartridge's RAM, and an area that is set apart for variables, may be too small to waste any.
    if (module.settings.romable || module.settings.variables != Placement::AfterProgram) return;

    // Code gains more from a byte than padding does, so that gets only a part of a tight allowance.
    const uint32_t mostPadding = std::min<uint32_t>(kMostPadding, module.settings.allowance.bytes / 4);

    uint32_t padding = 0;
    for (const ArrayUse& use : rankArrays(module, calls)) {
        Symbol& array = module[use.array];
        if (use.loads < kLeastLoads || !canAlign(array)) continue;

        // A split array of words is two arrays of bytes in a row. One of more than a page is aligned to a page, which
        // keeps both halves whole only if it has 256 elements.
        const uint32_t alignment = std::bit_ceil(std::min(array.size, kPageSize));
        if (padding + alignment > mostPadding) continue;
        padding += alignment;
        array.alignment = alignment;
    }
}

}  // namespace poly8::mos6502::prepare
