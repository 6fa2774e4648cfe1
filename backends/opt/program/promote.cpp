// Decides which variables become SSA values. rewrite/slots.cpp then places the phis.
//
// In Prog8 even a local is static: it keeps its value from one call to the next, and a recursive call overwrites it. So
// the usual test of mem2reg, that the address is not taken, is not enough. A variable qualifies if
// - one function has all its accesses, at constant offsets, and no pointer, assembly or interrupt handler can reach it;
// - no load can see what an earlier call of that function has left in it. That is so if a store always comes first, or
//   if the function runs only once, in which case globals qualify too;
// - its value is not needed across a call that may re-enter the function.
// A Reentrant function's Automatic variables are exempt from the last two, since each call has its own.
//
// The test is made for each *slot*, which is the accesses of one type at one offset. So a small array or struct is
// split into scalars, some of which may stay in memory.
//
// Terms. Reentrant marks a function whose recursive calls must each have their own Automatic variables, which are its
// scalar parameters and locals. Assembly or other subs depend on the insides of a Pinned function, so its variables
// stay in memory. In a VariableUse, `hidden` means that a pointer, assembly or an interrupt may reach the variable,
// `shared` that several functions access it, `indexed` that some offset is not constant, and `loaded` that anything
// reads it. An access's `immediate` is its offset. concat(low, high) joins two halves, and High gives the upper one.
#include "backends/opt/program/promote.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "backends/analysis/program/effects.hpp"
#include "backends/analysis/program/variables.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/program/main_loop_state.hpp"
#include "backends/opt/program/run_once.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/rewrite/replacements.hpp"
#include "backends/opt/rewrite/slots.hpp"

namespace poly8::opt {
namespace {

// A variable with more slots stays in memory. So many values would hardly fit the registers, and each access is
// compared with all the slots found before it.
constexpr size_t kMostSlots = 8;

// The part of `whole` that has the type and starts at `byte`, counted from the least significant.
ValueId extractPart(Function& function, Inserter& inserter, ValueId whole, Type type, int64_t byte) {
    if (byte != 0) whole = inserter.binary(Op::LShr, whole, function.constant(Type::I8, 8 * byte));
    return inserter.resize(whole, type);
}

// `whole` with `part` in place of the bytes from `byte` on, counted from the least significant.
ValueId replacePart(Function& function, Inserter& inserter, ValueId whole, ValueId part, int64_t byte) {
    const Type type = function[whole].type;
    const Type partType = function[part].type;
    const int64_t shift = 8 * byte;

    // A half is joined with the other half, which on the 6502 takes no instruction at all.
    const bool isHalf = 2 * bitsOf(partType) == bitsOf(type) && shift % bitsOf(partType) == 0;
    if (isHalf && byte == 0) return inserter.add(Op::Concat, type, {part, inserter.add(Op::High, partType, {whole})});
    if (isHalf) return inserter.add(Op::Concat, type, {inserter.add(Op::Trunc, partType, {whole}), part});

    // whole & ~(mask << shift) | part << shift
    const ValueId kept = inserter.binary(Op::And, whole, function.constant(type, ~(maskOf(partType) << shift)));
    const ValueId extended = inserter.resize(part, type);
    const ValueId shifted = inserter.binary(Op::Shl, extended, function.constant(Type::I8, shift));
    return inserter.binary(Op::Or, kept, shifted);
}

class Promoter {
public:
    Promoter(Module& module, const CallGraph& graph, FunctionId id, bool runsOnce)
        : module(module), graph(graph), id(id), function(module[id]), runsOnce(runsOnce) {}

    bool run(const std::vector<VariableUse>& uses) {
        collectAccesses(uses);

        // Widening adds and removes accesses, so the lists are made again.
        if (widenPartialAccesses()) collectAccesses(uses);
        if (accessesByVariable.empty()) return false;

        SlotLiveness liveness(module, graph, id);
        std::vector<MemorySlot> promoted;
        for (const auto& [variable, accesses] : accessesByVariable)
            for (MemorySlot& slot : divideIntoSlots(variable, accesses))
                if (isPrivateToCall(variable) ||
                    (!roundsWhenStored(variable, slot) && seesOnlyThisCall(liveness.of(slot))))
                    promoted.push_back(std::move(slot));
        if (promoted.empty()) return false;

        promoteSlots(function, Dominators(function), promoted);
        return true;
    }

private:
    // The language demands this promotion, even at -O0: in memory, the variable would be shared by recursive calls.
    bool isPrivateToCall(SymbolId variable) const {
        return function.is(Reentrant) && module[variable].is(Automatic) && module[variable].owner == id;
    }

    // A result of the ROM's float routines has more bits than a variable holds.
    bool roundsWhenStored(SymbolId variable, const MemorySlot& slot) const {
        return module.settings.romFloats && function[slot.initial].type == Type::Float &&
               !module[variable].is(Unrounded);
    }

    // `liveOnEntry` says that some load may come before any store. In a function that runs once, that load sees the
    // initial value, which the slot knows. `call` is a call that may re-enter the function while the slot is live, if
    // there is one. The inner run would overwrite the static variable, but not an SSA value.
    bool seesOnlyThisCall(const SlotLiveness::Answer& liveness) const {
        const bool seesRecursiveCall = liveness.call != ValueId::None;
        const bool seesEarlierCall = liveness.liveOnEntry && !runsOnce;
        return !seesRecursiveCall && !seesEarlierCall;
    }

    // Of the variables that only this function can reach, and only at constant offsets. They come in the order of the
    // code.
    void collectAccesses(const std::vector<VariableUse>& uses) {
        accessesByVariable.clear();
        for (const Block& block : function.blocks)
            for (const ValueId value : block.code) {
                const Instruction& access = function[value];
                if (!isAccess(access) || access.symbol == SymbolId::None) continue;

                const VariableUse& use = uses[index(access.symbol)];
                if (!use.hidden && !use.shared && !use.indexed) accessesByVariable[access.symbol].push_back(value);
            }
    }

    // Empty if the variable must stay in memory as a whole.
    std::vector<MemorySlot> divideIntoSlots(SymbolId variable, const std::vector<ValueId>& accesses) {
        std::vector<MemorySlot> slots;
        for (const ValueId access : accesses) {
            const int64_t offset = function[access].immediate;
            const Type type = accessType(function, function[access]);
            const auto overlapping = std::ranges::find_if(slots, [&](const MemorySlot& slot) {
                return mayAlias(module, function, function[slot.accesses[0]], function[access]);
            });

            if (overlapping == slots.end()) {
                // There is no initial value for bytes outside the variable, or for half of an address.
                const ValueId initial = initialValue(module, function, variable, offset, type);
                if (initial == ValueId::None || slots.size() == kMostSlots) return {};
                slots.push_back({.accesses = {access}, .initial = initial});
                continue;
            }

            // One value cannot stand for accesses that overlap only in part.
            const bool hasSameOffset = function[overlapping->accesses[0]].immediate == offset;
            if (!hasSameOffset || function[overlapping->initial].type != type) return {};
            overlapping->accesses.push_back(access);
        }
        return slots;
    }

    // Where a word or long is accessed both whole and in parts, each access is made whole, so that they form one slot:
    //
    //     setmsb(x, b)    ->      x = mkword(b, lsb(x))
    bool widenPartialAccesses() {
        Replacements replacements(function);
        bool changed = false;
        for (const auto& [variable, accesses] : accessesByVariable) {
            if (!isWorthWidening(variable, accesses)) continue;
            for (const ValueId access : accesses)
                if (sizeOfAccess(access) != module[variable].size) widen(access, replacements);
            changed = true;
        }
        replacements.apply();
        return changed;
    }

    int64_t sizeOfAccess(ValueId access) const { return module.sizeOf(accessType(function, function[access])); }

    bool isWorthWidening(SymbolId variable, const std::vector<ValueId>& accesses) const {
        const int64_t size = module[variable].size;
        if (size != module.sizeOf(Type::I16) && size != module.sizeOf(Type::I32)) return false;

        // If the variable stays in memory after all, the wider accesses are slower. That is rare for a sub's own
        // scalar, and for any variable of a function that runs once.
        if (!module[variable].is(Automatic) && !runsOnce) return false;

        // Accesses of one size can be slots as they are.
        const auto hasSizeOfFirst = [&](ValueId access) { return sizeOfAccess(access) == sizeOfAccess(accesses[0]); };
        if (std::ranges::all_of(accesses, hasSizeOfFirst)) return false;

        // Shifts and masks can stand only for integer parts that lie inside the variable.
        return std::ranges::all_of(accesses, [&](ValueId access) {
            const int64_t offset = function[access].immediate;
            const bool staysInside = offset >= 0 && offset + sizeOfAccess(access) <= size;
            return staysInside && isInteger(accessType(function, function[access]));
        });
    }

    // part = load    ->   whole = load;  part = extract from whole
    // store part     ->   whole = load;  store whole with the part replaced
    void widen(ValueId access, Replacements& replacements) {
        const Symbol& variable = module[function[access].symbol];
        const int64_t offset = function[access].immediate;

        // `byte` counts from the least significant. The new accesses are Plain (not volatile), since nothing else can
        // reach the variable, and Aligned if its address is even, which lets a 68000 move a word at once.
        const int64_t byte = module.machine.bigEndian() ? variable.size - sizeOfAccess(access) - offset : offset;
        const uint8_t flags = variable.alignment % 2 == 0 ? Plain | Aligned : Plain;

        // The load keeps the access's symbol, base and index. It drops a Store's value, which is the operand kStored
        // and the last, and any range that was recorded for the part: the largest `extent` means none.
        Instruction load = function[access];
        load.op = Op::Load;
        load.type = integerOfSize(variable.size);
        load.immediate = 0;
        load.flags = flags;
        load.extent = UINT32_MAX;
        load.operands.resize(kStored);
        Inserter inserter = Inserter::before(function, access);
        const ValueId whole = inserter.add(load);

        if (function[access].op == Op::Load)
            return replacements.replace(access, extractPart(function, inserter, whole, function[access].type, byte));

        const ValueId merged = replacePart(function, inserter, whole, function[access].operands[kStored], byte);
        Instruction& store = function[access];
        store.operands[kStored] = merged;
        store.immediate = 0;
        store.flags = flags;
    }

    Module& module;
    const CallGraph& graph;
    const FunctionId id;
    Function& function;
    const bool runsOnce;
    std::map<SymbolId, std::vector<ValueId>> accessesByVariable;
};

// Unlike promotion, this also serves a variable that many functions store to, or that is indexed.
bool removeStoresToUnreadVariables(Function& function, const std::vector<VariableUse>& uses) {
    bool changed = false;
    for (const Block& block : function.blocks)
        for (const ValueId id : block.code) {
            const Instruction& store = function[id];
            if (store.op != Op::Store || store.symbol == SymbolId::None) continue;

            const VariableUse& use = uses[index(store.symbol)];
            if (use.hidden || use.loaded) continue;
            markRemoved(function, id);
            changed = true;
        }

    if (changed) sweep(function);
    return changed;
}

}  // namespace

ChangedFunctions promoteVariables(Module& module, const CallGraph& graph, const std::vector<bool>& chosen) {
    std::vector<VariableUse> uses = surveyVariables(module);
    const std::vector<bool> runsOnce = findFunctionsRunOnce(module, graph);

    // A global that a game's main loop carries from frame to frame keeps its own address, so that a debugger can show
    // it. It is treated as if another function used it.
    const std::vector<bool> isMainLoopState = findMainLoopState(module, graph, runsOnce);
    for (size_t symbol = 0; symbol < uses.size(); ++symbol)
        if (isMainLoopState[symbol]) uses[symbol].shared = true;

    ChangedFunctions changed;
    for (const FunctionId id : module.functionIds()) {
        Function& function = module[id];

        // An empty `chosen` stands for all functions.
        const bool isChosen = chosen.empty() || chosen[index(id)];
        if (function.kind != FunctionKind::Code || function.is(Pinned) || !isChosen) continue;

        const bool removedStores = removeStoresToUnreadVariables(function, uses);
        const bool promoted = Promoter(module, graph, id, runsOnce[index(id)]).run(uses);
        if (removedStores || promoted) changed.push_back(id);
    }
    return changed;
}

}  // namespace poly8::opt
