// The ROM's routines take a float in the accumulator FAC1, in FAC2 or by its address, and leave their result in FAC1.
// Compiled subs do the same with their last float argument and their first float result. Three steps get there:
//
//   this file              makes variables of the accumulators, so that every transfer is a load and a store
//   rom_float_spills.cpp   puts each load next to its user, and spills the values that would not last until then
//   rom_float_moves.cpp    turns each such pair into a call of the ROM, a copying loop, or nothing
//
//     %0 = call multiply %x, %y        fac1 = x;  multiply(y);  %0 = fac1        MOVFM(&x);  multiply(&y)
//     %1 = call sin %0           ->    fac1 = %0;  sin();  %1 = fac1       ->    sin()
//     z = %1                           z = %1                                    MOVMF(&z)
#include "backends/mos6502/floats/rom_floats.hpp"

#include <algorithm>

#include "backends/ir/edit.hpp"
#include "backends/mos6502/floats/float_passing.hpp"
#include "backends/mos6502/floats/rom_float_moves.hpp"
#include "backends/mos6502/floats/rom_float_spills.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::mos6502::prepare {
namespace {

bool isAccumulator(const Slot& slot) { return slot.location == Location::Fac1 || slot.location == Location::Fac2; }

// Gives FAC1 to the function's first float result and its last float parameter, and variables to the other parameters.
void chooseConvention(Module& module, const CallGraph& graph, FunctionId id) {
    Function& function = module[id];
    if (function.kind != FunctionKind::Code || function.is(Pinned) || !canChangeSignature(module, graph, id)) return;

    std::vector<Slot>& results = function.signature.results;
    if (const auto first = std::ranges::find(results, Slot{Type::Float}); first != results.end())
        first->location = Location::Fac1;

    std::vector<Slot>& parameters = function.signature.parameters;
    const auto last = std::find(parameters.rbegin(), parameters.rend(), Slot{Type::Float});
    if (last == parameters.rend()) return;
    last->location = Location::Fac1;
    if (!graph.isRecursive(id) && !function.is(Reentrant)) FloatPassing(module, graph, id).passArguments();
}

// Rewrites one function's transfers. The signatures stay as they are until all functions are done.
class AccumulatorExposer {
public:
    AccumulatorExposer(const FloatModel& rom, Function& function)
        : rom(rom), function(function), replacements(function) {}

    void run() {
        for (const BlockId block : function.blockIds()) {
            exposePhi(block);
            for (const ValueId id : std::vector(function[block].code)) {
                const Op op = function[id].op;
                if (op == Op::Param) receive(id, function.signature.parameters, Inserter::atStart(function, block));
                if (op == Op::Return) send(id, function.signature.results, 0);
                if (op == Op::Call || op == Op::CallIndirect)
                    send(id, rom.module().signatureOf(function[id]).parameters, op == Op::Call ? 0 : 1);
                if (op == Op::Result) {
                    const ValueId call = function[id].operands[0];
                    receive(id, rom.module().signatureOf(function[call]).results, Inserter::after(function, call));
                }
            }
        }
        replacements.apply();
    }

private:
    // The arms of `if c then a else b`, or an inlined sub's returns, each leave their value in FAC1. If there are
    // several float phis, they stay values.
    void exposePhi(BlockId block) {
        std::vector<ValueId> phis = function[block].code;
        std::erase_if(phis, [&](ValueId id) { return function[id].op != Op::Phi || function[id].type != Type::Float; });
        if (phis.size() != 1) return;

        for (const BlockId from : std::vector(function[block].predecessors)) {
            const ValueId value = incoming(function, phis[0], from);
            const BlockId edge = function[from].successors.size() == 1 ? from : splitEdge(function, from, block);
            Inserter::atEnd(function, edge).add(storeFloat(function, rom.fac1, value));
        }
        replacements.replace(phis[0], Inserter::atStart(function, block).add(loadFloat(function, rom.fac1)));
    }

    // For a Param or a Result. One that stays gets its number among the slots that stay.
    void receive(ValueId id, const std::vector<Slot>& slots, Inserter inserter) {
        const auto slot = slots.begin() + function[id].immediate;
        if (isAccumulator(*slot))
            replacements.replace(id, inserter.add(loadFloat(function, rom.fac1)));
        else
            function[id].immediate -= std::count_if(slots.begin(), slot, isAccumulator);
    }

    // For a call or a Return, whose operands from `first` on go to the slots. FAC1 is loaded first, since the routine
    // that loads FAC2 compares their signs.
    void send(ValueId id, const std::vector<Slot>& slots, size_t first) {
        if (std::ranges::none_of(slots, isAccumulator)) return;

        const std::vector<ValueId> operands = function[id].operands;
        Inserter inserter = Inserter::before(function, id);
        for (const Location location : {Location::Fac1, Location::Fac2})
            for (size_t at = 0; at < slots.size(); ++at)
                if (slots[at].location == location)
                    inserter.add(
                        storeFloat(function, location == Location::Fac1 ? rom.fac1 : rom.fac2, operands[first + at]));

        function[id].operands.resize(first);
        for (size_t at = 0; at < slots.size(); ++at)
            if (!isAccumulator(slots[at])) function[id].operands.push_back(operands[first + at]);
    }

    const FloatModel& rom;
    Function& function;
    Replacements replacements;
};

template <typename Action>
void forEachSignature(Module& module, Action action) {
    for (Function& function : module.functions) action(function.signature);
    for (Signature& signature : module.signatures) action(signature);
}

}  // namespace

void moveRomFloats(Context context, const CallGraph& graph) {
    Module& module = context.module;
    const Effects effects(module, graph);
    context.effects = &effects;
    FloatModel rom(context, graph);

    for (const FunctionId id : graph.calleesFirst()) chooseConvention(module, graph, id);

    std::vector<FunctionId> compiled = module.functionIds();
    std::erase_if(compiled, [&](FunctionId id) { return module[id].kind != FunctionKind::Code; });
    for (const FunctionId id : compiled) AccumulatorExposer(rom, module[id]).run();
    forEachSignature(module, [](Signature& signature) {
        std::erase_if(signature.parameters, isAccumulator);
        std::erase_if(signature.results, isAccumulator);
    });

    for (const FunctionId id : compiled) {
        spillRomFloats(rom, id);
        selectRomFloatMoves(rom, module[id]);
    }

    // The routines now get addresses, and read what lies there.
    forEachSignature(module, [&](Signature& signature) {
        std::ranges::replace(signature.parameters, kFloatByAddress,
                             Slot{module.pointerType(), kFloatByAddress.location});
    });
    for (Function& function : module.functions) function.traits &= ~OnlyComputes;
    for (const SymbolId mover : {rom.loadFac1, rom.storeFac1, rom.loadFac2}) module[mover].traits &= ~Keep;
}

}  // namespace poly8::mos6502::prepare
