// Connects each read of a status flag with the statements that may have set it last. Within a block the flag is a
// value; across blocks it goes through a variable of the sub; across a call it is a hidden result of the callee,
// and the carry may be a hidden parameter too.
#include <algorithm>
#include <utility>

#include "backends/ir/edit.hpp"
#include "backends/lower/passes.hpp"
#include "backends/lower/refusals/flag_gaps.hpp"

namespace poly8::lower {
namespace {

using Kind = FlagDefinition::Kind;

ValueId isNegative(ir::Builder& builder, ValueId value) {
    return builder.binary(Op::SLt, value, builder.constant(builder.typeOf(value), 0));
}

ValueId droppedBit(ir::Builder& builder, const FlagDefinition& shift) {
    const Type type = builder.typeOf(shift.left);
    const uint64_t count = builder.function.constantOf(shift.right);
    if (shift.kind == Kind::ShiftLeft && count == 1) return isNegative(builder, shift.left);
    const uint64_t bit = uint64_t{1} << (shift.kind == Kind::ShiftLeft ? ir::bitsOf(type) - count : count - 1);
    const ValueId masked = builder.binary(Op::And, shift.left, builder.constant(type, bit));
    return builder.binary(Op::Ne, masked, builder.constant(type, 0));
}

// A sum overflows when its sign differs from both operands'; a difference when the operands' signs differ and its
// own is not the first one's.
ValueId overflow(ir::Builder& builder, const FlagDefinition& sum) {
    const ValueId changed = builder.binary(Op::Xor, sum.left, sum.result);
    const ValueId other = builder.binary(Op::Xor, sum.right, sum.kind == Kind::Add ? sum.result : sum.left);
    return isNegative(builder, builder.binary(Op::And, changed, other));
}

ValueId compute(ir::Builder& builder, const FlagDefinition& definition, StatusFlag flag) {
    const ValueId result = definition.result;
    switch (definition.kind) {
        case Kind::Value:
            if (flag == StatusFlag::Negative) return isNegative(builder, result);
            return builder.binary(Op::Eq, result, builder.constant(builder.typeOf(result), 0));
        case Kind::Add:
            if (flag == StatusFlag::Overflow) return overflow(builder, definition);
            return builder.binary(Op::ULt, result, definition.left);
        case Kind::Subtract:
            if (flag == StatusFlag::Overflow) return overflow(builder, definition);
            return builder.binary(Op::ULe, definition.right, definition.left);
        case Kind::ShiftLeft:
        case Kind::ShiftRight: return droppedBit(builder, definition);
        default: return result;
    }
}

class Resolver {
public:
    explicit Resolver(Lowering& shared) : lowering(shared), module(shared.module) {}

    void run() {
        for (const FunctionId id : module.functionIds()) {
            for (const FlagRead& read : lowering.routine(id).flags.reads) waiting.emplace_back(id, read);
            if (module[id].is(ir::Escapes) && returnsCarry(lowering, id)) passCarryToUnknownCallers(id);
        }
        for (size_t next = 0; next < waiting.size(); ++next) {
            const auto [id, read] = waiting[next];
            if (module[id][read.placeholder].block != BlockId::None) resolve(id, read);
        }
        for (auto& [id, state] : states) {
            ir::replaceUses(module[id], state.replacements);
            ir::sweep(module[id]);
        }
    }

private:
    struct CallSite {
        FunctionId caller;
        ValueId call;
        std::optional<uint32_t> carry;  // none for a call that lowering made up
    };

    struct State {
        std::array<SymbolId, kStatusFlags> homes{SymbolId::None, SymbolId::None, SymbolId::None, SymbolId::None};
        std::map<std::pair<uint32_t, StatusFlag>, ValueId> computed;
        std::set<std::pair<uint32_t, StatusFlag>> stored;
        std::vector<ValueId> replacements;
    };

    ValueId readLater(FunctionId id, ir::Builder& builder, StatusFlag flag, uint32_t definition) {
        const ValueId placeholder = builder.load(Type::I8, {});
        waiting.emplace_back(id, FlagRead{flag, placeholder, definition});
        return placeholder;
    }

    ValueId readAtEnd(FunctionId id, ir::Builder& builder, StatusFlag flag) {
        return readLater(id, builder, flag, lowering.routine(id).flags.last(builder.block, flag));
    }

    // Each call with its last definition of the carry in its block. Indirect calls are listed under None.
    void findCalls() {
        for (const FunctionId id : module.functionIds()) {
            std::map<ValueId, uint32_t> carries;
            for (const FlagDefinition& definition : lowering.routine(id).flags.definitions)
                if (definition.kind == Kind::Call)
                    carries.emplace(definition.result, definition.earlier[index(StatusFlag::Carry)]);

            for (const ir::Block& block : module[id].blocks)
                for (const ValueId value : block.code) {
                    const ir::Instruction& call = module[id][value];
                    if (call.op != Op::Call && call.op != Op::CallIndirect) continue;
                    const auto found = carries.find(value);
                    calls[call.symbol].push_back(
                        {id, value, found == carries.end() ? std::nullopt : std::optional(found->second)});
                }
        }
    }

    void passCarry(const CallSite& site) {
        ir::Function& caller = module[site.caller];
        ValueId value = caller.constant(Type::I8, 0);
        if (site.carry) {
            Insertion before(module, caller, caller[site.call].block, positionOf(caller, site.call));
            value = readLater(site.caller, before, StatusFlag::Carry, *site.carry);
        }
        caller[site.call].operands.push_back(value);
    }

    void passCarryToIndirectCalls() {
        for (const CallSite& site : std::exchange(calls[SymbolId::None], {})) {
            ir::Signature signature = module.signatureOf(module[site.caller][site.call]);
            if (std::ranges::count(signature.parameters, ir::Location::Carry, &ir::Slot::location) != 0) continue;
            signature.parameters.push_back({Type::I8, ir::Location::Carry});
            module[site.caller][site.call].immediate = std::ssize(module.signatures);
            module.signatures.push_back(std::move(signature));
            passCarry(site);
        }
    }

    ValueId atEntry(FunctionId id, StatusFlag flag) {
        ir::Function& function = module[id];
        if (flag != StatusFlag::Carry || !takesCarry(lowering, id)) return function.constant(Type::I8, 0);

        if (calls.empty()) findCalls();
        for (const CallSite& site : calls[function.symbol]) passCarry(site);
        if (function.is(ir::Escapes)) passCarryToIndirectCalls();

        lowering.routine(id).flags.hasCarryParameter = true;
        function.signature.parameters.push_back({Type::I8});
        Insertion entry(module, function, BlockId::Entry, positionAfter(function, BlockId::Entry, ValueId::None));
        return entry.param(function.signature.parameters.size() - 1);
    }

    ValueId restored(FunctionId id, const FlagDefinition& definition, StatusFlag flag) {
        ir::Function& function = module[id];
        const FlagDefinition& save = lowering.routine(id).flags.definitions[definition.saved];
        if (function[save.after].block == BlockId::None) return function.constant(Type::I8, 0);

        const SymbolId home = lowering.madeVariable(std::string("saved_") + kFlagNames[index(flag)], 1, id);
        {
            Insertion before(module, function, save.block, positionOf(function, save.after));
            before.store({.symbol = home}, readLater(id, before, flag, save.earlier[index(flag)]));
        }
        return Insertion(module, function, definition.block,
                         positionAfter(function, definition.block, definition.after))
            .load(Type::I8, {.symbol = home});
    }

    // The VM has no flags, so there an indirect call finds the carry in a variable.
    SymbolId virtualCarry() {
        if (carry == SymbolId::None) carry = lowering.madeVariable("carry", 1);
        return carry;
    }

    void passCarryToUnknownCallers(FunctionId id) {
        if (!lowering.onVm()) {
            hiddenResult(id, StatusFlag::Carry);
            return;
        }
        for (const BlockId block : returningBlocks(module[id])) {
            Insertion exit(module, module[id], block, module[id][block].code.size() - 1);
            exit.store({.symbol = virtualCarry()}, readAtEnd(id, exit, StatusFlag::Carry));
        }
    }

    // Gives the number of the result.
    int64_t hiddenResult(FunctionId id, StatusFlag flag) {
        ir::Function& function = module[id];
        std::vector<StatusFlag>& hidden = lowering.routine(id).flags.hiddenResults;
        if (std::ranges::find(hidden, flag) == hidden.end()) {
            hidden.push_back(flag);
            function.signature.results.push_back({Type::I8});
            for (const BlockId block : returningBlocks(module[id])) {
                const ValueId terminator = function.terminator(block);
                Insertion exit(module, function, block, function[block].code.size() - 1);
                const ValueId value = readAtEnd(id, exit, flag);
                function[terminator].operands.push_back(value);
            }
        }
        return std::ssize(function.signature.results) - (hidden.end() - std::ranges::find(hidden, flag));
    }

    ValueId afterCall(ir::Function& function, ValueId call, StatusFlag flag) {
        const ValueId unset = function.constant(Type::I8, 0);
        const BlockId block = function[call].block;
        const bool isDirect = function[call].op == Op::Call;
        if (isDirect && module.callee(function[call]).kind == ir::FunctionKind::Code) {
            const FunctionId callee = module[function[call].symbol].function;
            if (!leavesFlags(lowering, callee)) return unset;
            const int64_t number = hiddenResult(callee, flag);
            return Insertion(module, function, block, positionOf(function, call) + 1)
                .emit(Op::Result, Type::I8, {call}, number);
        }
        if (!lowering.onVm())
            return Insertion(module, function, block, positionOf(function, call) + 1)
                .emit(Op::Flag, Type::I8, {call}, index(locationOf(flag)));
        if (isDirect || flag != StatusFlag::Carry) return unset;
        return Insertion(module, function, block, positionAfter(function, block, call))
            .load(Type::I8, {.symbol = virtualCarry()});
    }

    ValueId valueOf(FunctionId id, uint32_t number, StatusFlag flag) {
        if (const auto found = states[id].computed.find({number, flag}); found != states[id].computed.end())
            return found->second;
        ir::Function& function = module[id];
        const FlagDefinition definition = lowering.routine(id).flags.definitions[number];
        ValueId value = ValueId::None;
        if (definition.kind == Kind::Call) {
            value = afterCall(function, definition.result, flag);
        } else if (definition.kind == Kind::Restored) {
            value = restored(id, definition, flag);
        } else {
            Insertion after(module, function, definition.block,
                            positionAfter(function, definition.block, definition.after));
            if (definition.after != ValueId::None) after.span = function[definition.after].span;
            value = compute(after, definition, flag);
        }
        return states[id].computed[{number, flag}] = value;
    }

    // The store follows at once, since no value may be live across assembly.
    void storeForLater(FunctionId id, uint32_t number, StatusFlag flag, SymbolId home) {
        if (!states[id].stored.emplace(number, flag).second) return;
        ir::Function& function = module[id];
        if (number == kNoDefinition) {
            const ValueId value = atEntry(id, flag);
            Insertion entry(module, function, BlockId::Entry, positionAfter(function, BlockId::Entry, ValueId::None));
            entry.store({.symbol = home}, value);
            return;
        }

        const ValueId value = valueOf(id, number, flag);
        const FlagDefinition& definition = lowering.routine(id).flags.definitions[number];
        size_t position = positionAfter(function, definition.block, definition.after);
        if (function[value].block == definition.block)
            position = std::max(position, positionAfter(function, definition.block, value));
        Insertion(module, function, definition.block, position).store({.symbol = home}, value);
    }

    bool crossesAssembly(FunctionId id, const FlagRead& read) const {
        const ir::Function& function = module[id];
        if (!function.is(ir::Pinned)) return false;
        const FlagDefinition& definition = lowering.routine(id).flags.definitions[read.definition];
        const std::vector<ValueId>& code = function[definition.block].code;
        for (size_t at = positionOf(function, read.placeholder); at-- > 0 && code[at] != definition.after;)
            if (function[code[at]].op == Op::Asm) return true;
        return false;
    }

    void resolve(FunctionId id, const FlagRead& read) {
        ir::Function& function = module[id];
        State& state = states[id];
        if (read.definition != kNoDefinition && !crossesAssembly(id, read)) {
            const ValueId value = valueOf(id, read.definition, read.flag);
            state.replacements.resize(function.values.size(), ValueId::None);
            state.replacements[index(read.placeholder)] = value;
            ir::markRemoved(function, read.placeholder);
            return;
        }

        SymbolId& home = state.homes[index(read.flag)];
        if (home == SymbolId::None) home = lowering.madeVariable(kFlagNames[index(read.flag)], 1, id);
        function[read.placeholder].symbol = home;
        function[read.placeholder].flags = ir::Plain;
        const std::set<uint32_t> definitions =
            read.definition != kNoDefinition
                ? std::set{read.definition}
                : reachingDefinitions(lowering, id, function[read.placeholder].block, read.flag);
        for (const uint32_t number : definitions) storeForLater(id, number, read.flag, home);
    }

    Lowering& lowering;
    ir::Module& module;
    std::vector<std::pair<FunctionId, FlagRead>> waiting;
    std::map<FunctionId, State> states;
    std::map<SymbolId, std::vector<CallSite>> calls;  // by callee
    SymbolId carry = SymbolId::None;
};

}  // namespace

void resolveFlags(Lowering& lowering) {
    refuseUndefinedFlags(lowering);
    Resolver(lowering).run();
}

}  // namespace poly8::lower
