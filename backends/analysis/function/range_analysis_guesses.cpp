// The optimistic part of the range analysis, which proves ranges by induction. It guesses a range for each wide phi of
// a loop's header, and computes the other values from the guesses. If every edge then brings each phi a value inside
// its guess, the guesses are true: they hold on the first trip, and each trip keeps them.
//
//     uword low = 0, high = 200
//     while low < high { middle = (low + high) / 2;  if ... { low = middle + 1 } else { high = middle } }
//
// The pessimistic passes cannot bound `low` without a bound for `high`, nor the reverse. Guessing that both stay within
// what enters the loop lets each bound the other.
//
// The aim is to narrow words to bytes, so only guesses that fit a byte are tried. A phi gets two. The first is from 0
// up to the greatest value that enters the loop in any of its guessed phis: 0 to 200 above. The second is the whole
// byte. The narrower goes first because it leaves room: `middle + 1` fits a byte only if `middle` stays below 255.
//
// both() intersects two ranges, compute() works out a value's range from its operands' present ones, and ofPhi() unites
// what a phi's edges bring. FailedGuesses has an entry for each phi that is a candidate, and counts its guesses that
// have failed.
#include <algorithm>

#include "backends/analysis/function/range_analysis.hpp"

namespace poly8::analysis {
namespace {

constexpr int kGuessesPerPhi = 2;
constexpr int64_t kLargestByte = 255;

// Each round is a pass over the function. A failed guess may have propped up others, which then fail in the next round.
// If one still fails in the last, no guess is used. The limit only bounds compile time.
constexpr int kMostRounds = 6;

}  // namespace

// The union of what a header's phi gets from outside its loop.
Range Ranges::onLoopEntry(ValueId phi) const {
    const Instruction& merge = function[phi];
    std::optional<Range> range;
    for (size_t edge = 0; edge < merge.operands.size(); ++edge) {
        const BlockId from = function[merge.block].predecessors[edge];
        const bool isBackEdge = dominators.dominates(merge.block, from);
        if (isBackEdge) continue;

        const Range incoming = onEdge(merge.operands[edge], from, merge.block);
        range = range ? either(*range, incoming) : incoming;
    }
    return *range;  // a header always has an edge from outside its loop
}

// Narrows each of the header's phis that has a guess left to that guess, and appends it to `guessed`.
void Ranges::guessInHeader(BlockId header, const FailedGuesses& failures, std::vector<ValueId>& guessed) {
    // The phis share one bound, since they often take values from each other.
    const size_t first = guessed.size();
    int64_t greatestOnEntry = 0;
    for (const ValueId id : function[header].code) {
        if (function[id].op != Op::Phi) break;
        const auto failed = failures.find(id);
        if (failed == failures.end() || failed->second == kGuessesPerPhi) continue;

        const Range onEntry = onLoopEntry(id);
        if (!onEntry.fitsUnsigned(Type::I8)) continue;
        greatestOnEntry = std::max(greatestOnEntry, onEntry.max);
        guessed.push_back(id);
    }

    for (size_t next = first; next < guessed.size(); ++next) {
        const ValueId phi = guessed[next];
        const int64_t bound = failures.at(phi) == 0 ? greatestOnEntry : kLargestByte;
        Range& range = ranges[index(phi)];
        range = both(range, Range::between(range.type, 0, bound));
    }
}

// One pass that makes the guesses and narrows all other values by them. Returns the phis that it guessed. An inner
// loop's guesses are made on the way, so they can build on those of the loops around it.
std::vector<ValueId> Ranges::propagateGuesses(const FailedGuesses& failures, const Loops& loops) {
    std::vector<ValueId> guessed;
    for (const BlockId block : dominators.order()) {
        const bool isHeader = loops.isHeader(block);
        if (isHeader) guessInHeader(block, failures, guessed);
        if (guessed.empty()) continue;  // nothing has changed before the first guess

        for (const ValueId id : function[block].code) {
            // A header's phis keep their guesses. guessBytes() checks those against the edges once the pass is over.
            const bool isLoopCarried = isHeader && function[id].op == Op::Phi;
            if (isInteger(function[id].type) && !isLoopCarried)
                ranges[index(id)] = both(ranges[index(id)], compute(id));
        }
    }
    return guessed;
}

void Ranges::guessBytes(const Loops& loops) {
    // The candidates are the loops' phis that are not yet known to fit a byte.
    FailedGuesses failures;
    for (const Loop& loop : loops.all()) {
        for (const ValueId id : function[loop.header].code) {
            const bool isIntegerPhi = function[id].op == Op::Phi && isInteger(function[id].type);
            if (isIntegerPhi && !of(id).fitsUnsigned(Type::I8)) failures[id] = 0;
        }
    }
    if (failures.empty()) return;

    const std::vector<Range> proven = ranges;
    for (int round = 0; round < kMostRounds; ++round) {
        // A guess starts at 0, so only its upper bound can fail. All else that the phi's range says was proved before.
        bool allHold = true;
        for (const ValueId phi : propagateGuesses(failures, loops)) {
            if (ofPhi(phi).max <= ranges[index(phi)].max) continue;
            ++failures[phi];
            allHold = false;
        }
        if (allHold) return;

        // Any range may rest on the guess that failed.
        ranges = proven;
    }
}

}  // namespace poly8::analysis
