// Each transfer is a Store of a constant, or of the Load just before it:
//
//     fac1 = fac1      nothing
//     fac1 = x         MOVFM(&x), or nothing if FAC1 *mirrors* x: it was loaded from there, or stored there
//     fac2 = x         CONUPK(&x)
//     x = fac1         MOVMF(&x)
//     x = y            a loop over the five bytes, which is smaller and quicker than a trip through FAC1
//
// A constant is read from a variable that holds it. The mirror is followed into blocks that have one predecessor.
#include "backends/mos6502/floats/rom_float_moves.hpp"

#include <algorithm>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/analysis/function/loops.hpp"
#include "backends/analysis/function/uses.hpp"
#include "backends/ir/edit.hpp"
#include "backends/ir/reorder.hpp"
#include "backends/opt/rewrite/blocks.hpp"
#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::mos6502::prepare {
namespace {

class MoveSelector {
public:
    MoveSelector(FloatModel& rom, Function& function)
        : rom(rom), module(rom.module()), function(function), counts(useCounts(function)) {}

    void run() {
        const Dominators dominators(function);
        const Loops loops(function, dominators);
        std::vector<std::optional<FloatPlace>> mirrorAtEnd(function.blocks.size());

        // Blocks that only a label or assembly leads to come too. Lowering and the optimizer number blocks such that a
        // sole predecessor mostly comes first; if it does not, nothing is known of it.
        std::vector<BlockId> order = function.blockIds();
        for (const BlockId block : order) {
            const Block& own = function[block];
            const bool hasOneEntry = own.predecessors.size() == 1 && own.label == SymbolId::None;
            mirror = hasOneEntry ? mirrorAtEnd[index(own.predecessors[0])] : std::nullopt;
            prefersSpeed = rom.context.policy.mayGrow || loops.loopOf(block) != LoopId::None;

            ValueId previous = ValueId::None;
            for (const ValueId id : std::vector(own.code)) visit(id, std::exchange(previous, id));
            mirrorAtEnd[index(block)] = mirror;
        }
        sweep(function);
        if (copies.empty()) return;

        // From the last, so that each split moves little code. A pinned function's blocks must keep their order.
        std::map<BlockId, std::vector<BlockId>> following;
        for (auto copy = copies.rbegin(); copy != copies.rend(); ++copy) {
            std::vector<BlockId>& added = following[function[copy->store].block];
            const BlockId loop = addLoop(*copy);
            added.insert(added.begin(), {loop, function[loop].successors[1]});
        }
        for (const BlockId block : std::exchange(order, {})) {
            order.push_back(block);
            order.insert(order.end(), following[block].begin(), following[block].end());
        }
        sweep(function);
        reorderBlocks(function, order);
    }

private:
    struct Copy {
        ValueId store;
        std::optional<Instruction> source;  // a Load; null to fill with zeros
    };

    void visit(ValueId id, ValueId previous) {
        if (function[id].op == Op::Store && accessType(function, function[id]) == Type::Float) {
            const ValueId value = function[id].operands[kStored];
            const bool isOwnLoad = value == previous && function[value].op == Op::Load && counts[index(value)] == 1;
            if (isOwnLoad || function.isConstant(value)) return transfer(id);
        }

        for (size_t at = 0; at < function[id].operands.size(); ++at) {
            if (!rom.takesAddress(function[id], at)) continue;
            const ValueId address = addressOf(takeSource(function[id].operands[at]), id);
            function[id].operands[at] = address;
        }
        noteEffects(id);
    }

    void noteEffects(ValueId id) {
        if (!mirror || !has(function[id].op, WritesMemory | Calls)) return;
        for (const FloatPlace place : {rom.fac1, *mirror}) {
            const Instruction load = loadFloat(function, place);
            if (rom.mayChange(function, function[id], load)) mirror.reset();
        }
    }

    // Removes the load, and gives a copy of it. For a constant it makes one up.
    Instruction takeSource(ValueId value) {
        if (function.isConstant(value)) return loadFloat(function, rom.constants[function.constantOf(value)]);
        markRemoved(function, value);
        return function[value];
    }

    void transfer(ValueId store) {
        const Instruction target = function[store];
        const bool goesToAccumulator = target.symbol == rom.fac1.symbol || target.symbol == rom.fac2.symbol;

        // Five stores of one register are quicker than any loop.
        if (!goesToAccumulator && function.isConstant(target.operands[kStored], 0)) {
            if (!prefersSpeed && isDirect(function, target)) copies.push_back({store, std::nullopt});
            return noteEffects(store);
        }

        const Instruction source = takeSource(target.operands[kStored]);
        const std::optional<FloatPlace> from = floatPlaceOf(module, function, source);
        const bool isInFac1 = from && (from == rom.fac1 || from == mirror);

        if (target.symbol == rom.fac2.symbol) return replaceByCall(store, rom.loadFac2, source);
        if (target.symbol == rom.fac1.symbol) {
            if (isInFac1) return markRemoved(function, store);
            mirror = from;
            return replaceByCall(store, rom.loadFac1, source);
        }
        if (isInFac1) {
            mirror = floatPlaceOf(module, function, target);
            return replaceByCall(store, rom.storeFac1, target);
        }

        copies.push_back({store, source});
        noteEffects(store);
    }

    void replaceByCall(ValueId store, SymbolId mover, const Instruction& access) {
        const ValueId address = addressOf(access, store);
        Inserter::before(function, store).add({.op = Op::Call, .symbol = mover, .operands = {address}});
        markRemoved(function, store);
    }

    // The access must be no reference into the function, to which this adds.
    ValueId addressOf(const Instruction& access, ValueId user) {
        const Type pointer = module.pointerType();
        ValueId sum = access.symbol == SymbolId::None ? function.constant(pointer, access.immediate)
                                                      : function.address(pointer, access.symbol, access.immediate);
        if (isDirect(function, access)) return sum;

        Inserter inserter = Inserter::before(function, user);
        for (const size_t part : {kBase, kIndex}) {
            if (function.isConstant(access.operands[part], 0)) continue;
            const ValueId term = inserter.resize(access.operands[part], pointer);
            sum = function.isConstant(sum, 0) ? term : inserter.binary(Op::Add, term, sum);
        }
        return sum;
    }

    // The access to one byte of the float, which lacks its index.
    Instruction byteAccess(Instruction access, ValueId user) {
        if (!isDirect(function, access)) {
            const ValueId address = addressOf(access, user);
            access.symbol = SymbolId::None;
            access.immediate = 0;
            access.operands[kBase] = address;
        }
        if (access.op == Op::Load) access.type = Type::I8;
        return access;
    }

    // for at in 4 downto 0:  target[at] = source[at]
    //
    // Gives the loop's block, whose second successor has the code after the store.
    BlockId addLoop(const Copy& copy) {
        std::optional<Instruction> load =
            copy.source ? std::optional(byteAccess(*copy.source, copy.store)) : std::nullopt;
        Instruction store = byteAccess(function[copy.store], copy.store);

        const BlockId before = function[copy.store].block;
        const std::vector<ValueId>& code = function[before].code;
        const BlockId loop =
            splitBlock(function, before, static_cast<size_t>(std::ranges::find(code, copy.store) - code.begin()));
        const BlockId after = splitBlock(function, loop, 1);
        setSuccessors(function, loop, {loop, after});

        const ValueId zero = function.constant(Type::I8, 0);
        const ValueId at = addPhi(function, loop, Type::I8);
        Inserter inserter = Inserter::atEnd(function, loop);
        if (load) load->operands[kIndex] = at;
        store.operands[kIndex] = at;
        store.operands[kStored] = load ? inserter.add(*load) : zero;
        inserter.add(std::move(store));
        markRemoved(function, copy.store);

        const ValueId next = inserter.plus(at, -1);
        const ValueId goesOn = inserter.add(Op::SLe, Type::I8, {zero, next});
        const ValueId last = function.constant(Type::I8, module.sizeOf(Type::Float) - 1);
        function[at].operands[predecessorIndex(function, loop, before)] = last;
        function[at].operands[predecessorIndex(function, loop, loop)] = next;

        Instruction& branch = function[function.terminator(loop)];
        branch.op = Op::Branch;
        branch.operands = {goesOn};
        return loop;
    }

    FloatModel& rom;
    Module& module;
    Function& function;
    const std::vector<uint32_t> counts;  // of each value's uses
    std::vector<Copy> copies;            // that are to become loops, in the order of the code
    std::optional<FloatPlace> mirror;
    bool prefersSpeed = false;  // in the current block
};

}  // namespace

void selectRomFloatMoves(FloatModel& rom, Function& function) { MoveSelector(rom, function).run(); }

}  // namespace poly8::mos6502::prepare
