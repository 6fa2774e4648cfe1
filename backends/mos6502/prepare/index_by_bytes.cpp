// The 6502 adds a byte to a pointer for free, so a loop that walks through memory keeps its pointers still and steps
// one byte. If the loop may be longer than a byte can count, it becomes two: the inner one runs until the byte wraps,
// and the outer one moves the pointers on by a page. The byte starts so that the last page is a full one.
#include "backends/mos6502/prepare/index_by_bytes.hpp"

#include <algorithm>
#include <map>

#include "backends/analysis/function/uses.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/loops/strides.hpp"
#include "backends/opt/rewrite/blocks.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::mos6502::prepare {
namespace {

constexpr size_t kMostPointers = 6;
constexpr double kLeastShare = 0.4;  // of the loop's trips on which the accesses must run

class Indexer {
public:
    Indexer(const Context& context, Function& function, const CanonicalLoops& shaped, const Loop& loop)
        : function(function), shaped(shaped), loop(loop), strides(context.module, function, shaped, loop) {}

    bool plan() {
        if (!loop.innermost || !strides.exit() || strides.exit()->block != CanonicalLoops::latch(loop) ||
            strides.mostTrips() > 0x10000)
            return false;
        double share = 0;
        for (const BlockId block : loop.blocks)
            for (const ValueId id : function[block].code) {
                const Instruction& access = function[id];
                if (!isAccess(access) || isByteIndexed(access) || strides.ofAddress(id) != 1) continue;
                groups[{access.symbol, access.operands[kBase], access.operands[kIndex], access.immediate}].push_back(
                    id);
                share += shaped.runsOf(block) / shaped.runsOf(loop.header);
            }
        for (size_t at = 0, count = phiCount(function, loop.header); at < count; ++at)
            if (const ValueId phi = function[loop.header].code[at];
                function[phi].type == Type::I16 && strides.of(phi) == 1)
                counters.push_back(phi);
        isPaged = strides.mostTrips() > 0x100;
        return share >= kLeastShare && groups.size() <= kMostPointers;
    }

    // Everything that needs the analyses, which other loops still use.
    void prepare(const Uses& uses) {
        std::erase_if(counters, [&](ValueId phi) { return shareOfOtherUses(phi, uses) > 0.6; });
        trips = strides.trips(isPaged ? Type::I16 : Type::I8);
        firstByte = function.constant(Type::I8, 0);
        if (isPaged) {
            trips = strides.beforeLoop().binary(Op::Sub, function.constant(Type::I16, 0), trips);
            firstByte = strides.beforeLoop().resize(trips, Type::I8);
        }
        for (const auto& [address, accesses] : groups) starts.push_back(strides.firstAddress(accesses[0]));
        for (const ValueId phi : counters) starts.push_back(strides.first(phi));
        Inserter inserter = strides.beforeLoop();
        for (ValueId& start : starts) start = inserter.binary(Op::Sub, start, inserter.resize(firstByte, Type::I16));
    }

    void apply(Replacements& replacements) {
        const BlockId latch = CanonicalLoops::latch(loop);
        ValueId next = ValueId::None;
        const ValueId byte = strides.addCounter(firstByte, 1, Inserter::atEnd(function, latch), &next);
        branchUnless(latch, next, isPaged ? function.constant(Type::I8, 0) : trips, loop.header);
        if (isPaged) addOuterLoop(byte);
        size_t number = 0;
        for (const auto& [address, accesses] : groups) {
            for (const ValueId id : accesses) redirectAccess(function, id, starts[number], byte, 0);
            ++number;
        }
        for (const ValueId phi : counters) {
            Inserter inserter = Inserter::atStart(function, loop.header);
            const ValueId sum = inserter.binary(Op::Add, starts[number++], inserter.resize(byte, Type::I16));
            rewritten.emplace_back(phi, sum);
        }
        for (const auto& [phi, sum] : rewritten) replacements.replace(phi, sum);
    }

private:
    bool isByteIndexed(const Instruction& access) const {
        return shaped.isInvariant(loop, access.operands[kBase]) && function[access.operands[kIndex]].type == Type::I8;
    }

    // How often a trip needs the counter for anything but the rewritten addresses and the exit's test.
    double shareOfOtherUses(ValueId value, const Uses& uses, int depth = 2) {
        double share = 0;
        for (const ValueId user : uses.of(value)) {
            const Instruction& instruction = function[user];
            if (!shaped.loops.contains(loop, instruction.block) ||
                (instruction.op == Op::Phi && instruction.block == loop.header))
                continue;
            if (user == function[function.terminator(CanonicalLoops::latch(loop))].operands[0]) continue;
            if (isAccess(instruction) && strides.ofAddress(user) == 1 &&
                (instruction.op == Op::Load || instruction.operands[kStored] != value))
                continue;
            if (instruction.op == Op::Add && depth > 0 && strides.of(user) == 1)
                share += shareOfOtherUses(user, uses, depth - 1);
            else
                share += shaped.runsOf(instruction.block) / shaped.runsOf(loop.header);
        }
        return share;
    }

    void branchUnless(BlockId block, ValueId value, ValueId limit, BlockId target) {
        const ValueId test = Inserter::atEnd(function, block).add(Op::Ne, Type::I8, {value, limit});
        function[function.terminator(block)].op = Op::Branch;
        function[function.terminator(block)].operands = {test};
        std::vector<BlockId>& targets = function[block].successors;
        if (targets[0] != target) std::swap(targets[0], targets[1]);
    }

    void addOuterLoop(ValueId byte) {
        const BlockId preheader = shaped.preheader(loop);
        const BlockId latch = CanonicalLoops::latch(loop);
        const BlockId turn = splitEdge(function, latch, function[latch].successors[1]);
        setSuccessors(function, turn, {loop.header, function[turn].successors[0]});
        for (size_t at = 0, count = phiCount(function, loop.header); at < count; ++at) {
            const ValueId phi = function[loop.header].code[at];
            const ValueId carried = phi == byte ? function.constant(Type::I8, 0) : incoming(function, phi, latch);
            function[phi].operands.back() = carried;
        }
        const BlockId outer = splitPredecessors(function, loop.header, {preheader, turn});
        const auto count = [&](ValueId start, int64_t step) {
            const ValueId phi = addPhi(function, outer, function[start].type);
            const ValueId next = Inserter::atEnd(function, turn).plus(phi, step);
            function[phi].operands[predecessorIndex(function, outer, preheader)] = start;
            function[phi].operands[predecessorIndex(function, outer, turn)] = next;
            return std::pair(phi, next);
        };
        for (ValueId& start : starts) start = count(start, 0x100).first;
        const ValueId page = count(Inserter::atEnd(function, preheader).add(Op::High, Type::I8, {trips}), 1).second;
        branchUnless(turn, page, function.constant(Type::I8, 0), outer);
    }

    Function& function;
    const CanonicalLoops& shaped;
    const Loop& loop;
    Strides strides;
    std::map<std::tuple<SymbolId, ValueId, ValueId, int64_t>, std::vector<ValueId>> groups;  // accesses, by address
    std::vector<ValueId> counters;  // words that rise by one, and are seldom needed as such
    std::vector<ValueId> starts;    // of the groups and then the counters, when the byte is 0
    std::vector<std::pair<ValueId, ValueId>> rewritten;
    ValueId trips = ValueId::None;  // negated, if it is paged
    ValueId firstByte = ValueId::None;
    bool isPaged = false;
};

}  // namespace

bool indexByBytes(const Context& context, Function& function, const CanonicalLoops& shaped) {
    std::vector<Indexer> chosen;
    for (const Loop& loop : shaped.loops.all())
        if (Indexer indexer(context, function, shaped, loop); indexer.plan()) chosen.push_back(std::move(indexer));
    if (chosen.empty()) return false;
    const Uses uses(function);
    for (Indexer& indexer : chosen) indexer.prepare(uses);
    Replacements replacements(function);
    for (Indexer& indexer : chosen) indexer.apply(replacements);
    replacements.apply();
    return true;
}

}  // namespace poly8::mos6502::prepare
