// The 6502 adds Y to a pointer for free, in `lda (p),y`, whereas stepping a pointer is a 16-bit increment. So a loop
// that walks through memory a byte at a time keeps its pointers still, and steps one byte index for them all:
//
//     for i in 0 .. n-1 { p[i] = q[i] }    ->    y = 0;  do { p[y] = q[y] } while (++y != n)
//
// A loop that may make more than 256 trips becomes two. The inner one runs until the index wraps, and the outer one
// moves the pointers on by a page. The page byte and the index together count from -n up to 0, so the short page comes
// first and neither loop needs a comparison. For n = 1000, -n is $fc18:
//
//     y = $18;  page = $fc;  p -= $18;  q -= $18
//     do { do { p[y] = q[y] } while (++y != 0);  p += 256;  q += 256 } while (++page != 0)
//
// Every trip makes the same accesses in the same order as before, so no test of dependences is needed. A word counter
// that rises by one is treated like a pointer, and is rebuilt from its start and the index wherever it is still needed.
//
// In the IR an address is symbol + immediate + base + index. A value's *stride* is the constant by which it moves on
// each trip, and Strides proves it. A *walking* access is one whose address has the stride 1. The loops are canonical:
// each has one preheader and one latch.
//
// strides.exit() is the loop's test of a counter, if the number of trips can be computed before the loop. Other exits
// may end it sooner, and stay as they are. redirectAccess() gives an access a new base, index and offset, and no
// symbol.
#include "backends/mos6502/prepare/index_by_bytes.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "backends/analysis/function/uses.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/loops/strides.hpp"
#include "backends/opt/rewrite/blocks.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::mos6502::prepare {
namespace {

// The page byte and the index count this far together.
constexpr uint64_t kMostTrips = kPageSize * kPageSize;

// Each pointer takes two bytes of zero page and code to set it up. A loop that needs more is left alone.
constexpr size_t kMostPointers = 6;

// How often the walking accesses must run per trip, all together, to pay for setting up their pointers. It is below a
// half so that one access under an `if` is enough.
constexpr double kLeastAccessesPerTrip = 0.4;

// Rebuilding a word counter takes an addition, which costs more than its increment did. So one that is needed more
// often than this per trip keeps its own steps. It is above a half so that one use under an `if` does not keep it.
constexpr double kMostCounterUsesPerTrip = 0.6;

// How many sums are looked through between a counter and an access, as in p + (i + 1).
constexpr int kDeepestSum = 2;

struct AddressKey {
    SymbolId symbol;
    ValueId base;
    ValueId index;
    int64_t offset;

    auto operator<=>(const AddressKey&) const = default;
};

// In both, `origin` is the value where the byte index is 0: value = origin + index.
struct Pointer {
    std::vector<ValueId> accesses;
    ValueId origin = ValueId::None;
};
struct WordCounter {
    ValueId phi;
    ValueId origin = ValueId::None;
};

// The work on one loop, in three steps that are each done for all loops before the next.
class ByteIndexer {
public:
    ByteIndexer(const Context& context, Function& function, const CanonicalLoops& canonical, const Loop& loop)
        : function(function),
          canonical(canonical),
          loop(loop),
          latch(CanonicalLoops::latch(loop)),
          strides(context.module, function, canonical, loop) {}

    // Changes nothing. True if the loop is to be rewritten.
    bool plan() {
        // There is only one Y, so only an innermost loop gets it. The index steps and is tested at the end of the trip,
        // so the old test, which gives the number of trips, must be there too.
        if (!loop.innermost || !strides.exit() || strides.exit()->block != latch) return false;
        if (strides.mostTrips() > kMostTrips) return false;
        isPaged = strides.mostTrips() > kPageSize;

        double accessesPerTrip = 0;
        for (const BlockId block : loop.blocks)
            for (const ValueId id : function[block].code) {
                const Instruction& access = function[id];
                if (!isAccess(access) || isByteIndexedAlready(access) || strides.ofAddress(id) != 1) continue;

                // `(p),y` has no offset, so only accesses with the very same address share a pointer.
                const AddressKey key{access.symbol, access.operands[kBase], access.operands[kIndex], access.immediate};
                pointers[key].accesses.push_back(id);
                accessesPerTrip += canonical.runsPerTrip(loop, block);
            }

        for (size_t at = 0, count = phiCount(function, loop.header); at < count; ++at) {
            const ValueId phi = function[loop.header].code[at];
            if (function[phi].type == Type::I16 && strides.of(phi) == 1) counters.push_back({phi});
        }
        return accessesPerTrip >= kLeastAccessesPerTrip && pointers.size() <= kMostPointers;
    }

    // Adds the code before the loop. It changes no edge, so the analyses still hold for the other loops.
    void computeOrigins(const Uses& uses) {
        std::erase_if(counters, [&](const WordCounter& counter) {
            return otherUsesPerTrip(counter.phi, uses, kDeepestSum) > kMostCounterUsesPerTrip;
        });

        // A count of 256 is 0 as a byte, and one of 65536 as a word. Both come out right, since the test follows the
        // step.
        const ValueId trips = strides.tripCount(isPaged ? Type::I16 : Type::I8);
        firstIndex = function.constant(Type::I8, 0);
        if (isPaged) {
            negatedTrips = strides.beforeLoop().binary(Op::Sub, function.constant(Type::I16, 0), trips);
            firstIndex = strides.beforeLoop().resize(negatedTrips, Type::I8);
            indexLimit = function.constant(Type::I8, 0);
        } else {
            indexLimit = trips;
        }

        // origin = the value on the first trip - the first index
        for (auto& [key, pointer] : pointers) pointer.origin = strides.addressOnFirstTrip(pointer.accesses[0]);
        for (WordCounter& counter : counters) counter.origin = strides.onFirstTrip(counter.phi);
        Inserter beforeLoop = strides.beforeLoop();
        forEachOrigin([&](ValueId& origin) {
            origin = beforeLoop.binary(Op::Sub, origin, beforeLoop.resize(firstIndex, Type::I16));
        });
    }

    void rewrite(Replacements& replacements) {
        const Strides::Counter byteIndex = strides.addCounter(firstIndex, 1, Inserter::atEnd(function, latch));
        repeatUnlessEqual(latch, byteIndex.next, indexLimit, loop.header);
        if (isPaged) addLoopOverPages(byteIndex.phi);

        for (const auto& [key, pointer] : pointers)
            for (const ValueId id : pointer.accesses) redirectAccess(function, id, pointer.origin, byteIndex.phi, 0);

        // Where nothing else uses the counter, this sum is dead. Otherwise it is sunk to its users later.
        for (const WordCounter& counter : counters) {
            Inserter inserter = Inserter::atStart(function, loop.header);
            const ValueId sum = inserter.binary(Op::Add, counter.origin, inserter.resize(byteIndex.phi, Type::I16));
            replacements.replace(counter.phi, sum);
        }
    }

private:
    template <typename Action>
    void forEachOrigin(Action action) {
        for (auto& [key, pointer] : pointers) action(pointer.origin);
        for (WordCounter& counter : counters) action(counter.origin);
    }

    // `table,x`, or `(p),y` with a pointer that stays still.
    bool isByteIndexedAlready(const Instruction& access) const {
        return canonical.isInvariant(loop, access.operands[kBase]) &&
               function[access.operands[kIndex]].type == Type::I8;
    }

    // How often a trip would still need the value after the rewrite.
    double otherUsesPerTrip(ValueId value, const Uses& uses, int depth) {
        const ValueId exitTest = function[function.terminator(latch)].operands[0];
        double count = 0;
        for (const ValueId user : uses.of(value)) {
            // A use after the loop happens only once, so it does not count. `isCarried` is the value going round to the
            // next trip. The counter's own phi and the exit test go away.
            const Instruction& instruction = function[user];
            const bool isCarried = instruction.op == Op::Phi && instruction.block == loop.header;
            if (!canonical.loops.contains(loop, instruction.block) || isCarried || user == exitTest) continue;

            // A use in an address that is rewritten goes away too, unless the value is also what is stored.
            const bool isRewritten = isAccess(instruction) && strides.ofAddress(user) == 1;
            if (isRewritten && (instruction.op == Op::Load || instruction.operands[kStored] != value)) continue;

            // A sum that walks along with it, such as i + 1, is needed only as often as its own users need it.
            if (instruction.op == Op::Add && depth > 0 && strides.of(user) == 1)
                count += otherUsesPerTrip(user, uses, depth - 1);
            else
                count += canonical.runsPerTrip(loop, instruction.block);
        }
        return count;
    }

    // Makes the block, which has two successors, go to `target` while value != limit.
    void repeatUnlessEqual(BlockId block, ValueId value, ValueId limit, BlockId target) {
        const ValueId test = Inserter::atEnd(function, block).add(Op::Ne, Type::I8, {value, limit});
        function[function.terminator(block)].op = Op::Branch;
        function[function.terminator(block)].operands = {test};

        std::vector<BlockId>& targets = function[block].successors;
        if (targets[0] != target) std::swap(targets[0], targets[1]);
    }

    // preheader -> outerHeader -> (the loop) -> outerLatch -> outerHeader or the old exit
    void addLoopOverPages(ValueId byteIndex) {
        // repeatUnlessEqual() has made the way out the latch's second successor. The outer latch stands on that edge,
        // and first goes back to the loop's own header. Along that edge the index restarts at 0, and the other phis
        // carry on as they would from the latch.
        const BlockId preheader = canonical.preheader(loop);
        const BlockId exit = function[latch].successors[1];
        const BlockId outerLatch = splitEdge(function, latch, exit);
        setSuccessors(function, outerLatch, {loop.header, exit});
        for (size_t at = 0, count = phiCount(function, loop.header); at < count; ++at) {
            const ValueId phi = function[loop.header].code[at];
            const ValueId carried = phi == byteIndex ? function.constant(Type::I8, 0) : incoming(function, phi, latch);

            // The new edge is the header's last predecessor.
            function[phi].operands.back() = carried;
        }

        // Gathering that edge and the entry in one block gives the outer header, with phis for those values.
        const BlockId outerHeader = splitPredecessors(function, loop.header, {preheader, outerLatch});
        const auto addOuterCounter = [&](ValueId start, int64_t step) {
            const ValueId phi = addPhi(function, outerHeader, function[start].type);
            const ValueId next = Inserter::atEnd(function, outerLatch).plus(phi, step);
            function[phi].operands[predecessorIndex(function, outerHeader, preheader)] = start;
            function[phi].operands[predecessorIndex(function, outerHeader, outerLatch)] = next;
            return Strides::Counter{phi, next};
        };

        forEachOrigin([&](ValueId& origin) { origin = addOuterCounter(origin, kPageSize).phi; });
        const ValueId firstPage = Inserter::atEnd(function, preheader).add(Op::High, Type::I8, {negatedTrips});
        const ValueId nextPage = addOuterCounter(firstPage, 1).next;
        repeatUnlessEqual(outerLatch, nextPage, function.constant(Type::I8, 0), outerHeader);
    }

    Function& function;
    const CanonicalLoops& canonical;
    const Loop& loop;
    BlockId latch;
    Strides strides;

    // From plan().
    std::map<AddressKey, Pointer> pointers;
    std::vector<WordCounter> counters;
    bool isPaged = false;  // it may make more trips than a byte can count

    // From computeOrigins().
    ValueId firstIndex = ValueId::None;
    ValueId indexLimit = ValueId::None;    // at which the loop, or the inner loop, ends
    ValueId negatedTrips = ValueId::None;  // only if it is paged
};

}  // namespace

bool indexByBytes(const Context& context, Function& function, const CanonicalLoops& canonical) {
    std::vector<ByteIndexer> chosen;
    for (const Loop& loop : canonical.loops.all()) {
        ByteIndexer indexer(context, function, canonical, loop);
        if (indexer.plan()) chosen.push_back(std::move(indexer));
    }
    if (chosen.empty()) return false;

    const Uses uses(function);
    for (ByteIndexer& indexer : chosen) indexer.computeOrigins(uses);

    // From here on the analyses are out of date.
    Replacements replacements(function);
    for (ByteIndexer& indexer : chosen) indexer.rewrite(replacements);
    replacements.apply();
    return true;
}

}  // namespace poly8::mos6502::prepare
