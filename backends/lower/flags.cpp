// Connects each read of a status flag with the statements that may have set it last. Within a block the flag is a
// value; across blocks it goes through a variable of the sub; across a call it is a hidden result of the callee.
#include <algorithm>

#include "backends/ir/edit.hpp"
#include "backends/lower/passes.hpp"

namespace poly8::lower {
namespace {

using Kind = FlagDefinition::Kind;

constexpr std::array<const char*, kStatusFlags> kNames{"carry", "zero", "negative", "overflow"};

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
            if (module[id].is(ir::Escapes) && returnsCarry(id)) passCarryToUnknownCallers(id);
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
    struct State {
        std::array<SymbolId, kStatusFlags> homes{SymbolId::None, SymbolId::None, SymbolId::None, SymbolId::None};
        std::map<std::pair<uint32_t, StatusFlag>, ValueId> computed;
        std::set<std::pair<uint32_t, StatusFlag>> stored;
        std::vector<ValueId> replacements;
    };

    // The last definitions on all paths to the start of a block; kNoDefinition for a path that has none.
    std::set<uint32_t> reaching(FunctionId id, BlockId start, StatusFlag flag) const {
        std::set<uint32_t> found;
        std::set<BlockId> seen;
        for (std::vector<BlockId> pending{start}; !pending.empty();) {
            const BlockId block = pending.back();
            pending.pop_back();
            if (block == BlockId::Entry) found.insert(kNoDefinition);
            for (const BlockId previous : module[id][block].predecessors) {
                const uint32_t definition = lowering.routine(id).flags.last(previous, flag);
                if (definition != kNoDefinition)
                    found.insert(definition);
                else if (seen.insert(previous).second)
                    pending.push_back(previous);
            }
        }
        return found;
    }

    std::vector<BlockId> returningBlocks(FunctionId id) const {
        std::vector<BlockId> blocks = module[id].blockIds();
        std::erase_if(blocks, [&](BlockId block) { return module[id][module[id].terminator(block)].op != Op::Return; });
        return blocks;
    }

    bool returnsCarry(FunctionId id) const {
        const FlagRecord& record = lowering.routine(id).flags;
        if (std::ranges::none_of(record.definitions, &FlagDefinition::isDeliberate)) return false;
        for (const BlockId block : returningBlocks(id)) {
            const uint32_t last = record.last(block, StatusFlag::Carry);
            for (const uint32_t each : last == kNoDefinition ? reaching(id, block, StatusFlag::Carry) : std::set{last})
                if (each != kNoDefinition && record.definitions[each].isDeliberate) return true;
        }
        return false;
    }

    ValueId readAtEnd(FunctionId id, ir::Builder& builder, StatusFlag flag) {
        const ValueId placeholder = builder.load(Type::I8, {});
        waiting.emplace_back(id, FlagRead{flag, placeholder, lowering.routine(id).flags.last(builder.block, flag)});
        return placeholder;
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
        for (const BlockId block : returningBlocks(id)) {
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
            for (const BlockId block : returningBlocks(id)) {
                const ValueId terminator = function.terminator(block);
                Insertion exit(module, function, block, function[block].code.size() - 1);
                const ValueId value = readAtEnd(id, exit, flag);
                function[terminator].operands.push_back(value);
            }
        }
        return std::ssize(function.signature.results) - (hidden.end() - std::ranges::find(hidden, flag));
    }

    // A library sub leaves no flags but those that it means to.
    bool leavesFlags(FunctionId id) const {
        return !module[id].is(ir::FromLibrary) || module[id].is(ir::Pinned) || returnsCarry(id);
    }

    ValueId afterCall(ir::Function& function, ValueId call, StatusFlag flag) {
        const ValueId unset = function.constant(Type::I8, 0);
        const BlockId block = function[call].block;
        const bool isDirect = function[call].op == Op::Call;
        if (isDirect && module.callee(function[call]).kind == ir::FunctionKind::Code) {
            const FunctionId callee = module[function[call].symbol].function;
            if (!leavesFlags(callee)) return unset;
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
        } else {
            Insertion after(module, function, definition.block,
                            positionAfter(function, definition.block, definition.after));
            if (definition.after != ValueId::None) after.span = function[definition.after].span;
            value = compute(after, definition, flag);
        }
        return states[id].computed[{number, flag}] = value;
    }

    void storeForLaterBlocks(FunctionId id, uint32_t number, StatusFlag flag, SymbolId home) {
        if (!states[id].stored.emplace(number, flag).second) return;
        ir::Function& function = module[id];
        if (number == kNoDefinition) {
            Insertion entry(module, function, BlockId::Entry, positionAfter(function, BlockId::Entry, ValueId::None));
            entry.store({.symbol = home}, function.constant(Type::I8, 0));
            return;
        }
        const ValueId value = valueOf(id, number, flag);
        const BlockId block = lowering.routine(id).flags.definitions[number].block;
        Insertion(module, function, block, function[block].code.size() - 1).store({.symbol = home}, value);
    }

    void resolve(FunctionId id, const FlagRead& read) {
        ir::Function& function = module[id];
        State& state = states[id];
        if (read.definition != kNoDefinition) {
            const ValueId value = valueOf(id, read.definition, read.flag);
            state.replacements.resize(function.values.size(), ValueId::None);
            state.replacements[index(read.placeholder)] = value;
            ir::markRemoved(function, read.placeholder);
            return;
        }
        const std::string name = kNames[index(read.flag)];
        SymbolId& home = state.homes[index(read.flag)];
        if (home == SymbolId::None) home = lowering.madeVariable(name, 1, id);
        function[read.placeholder].symbol = home;
        function[read.placeholder].flags = ir::Plain;
        const std::set<uint32_t> definitions = reaching(id, function[read.placeholder].block, read.flag);
        for (const uint32_t number : definitions) storeForLaterBlocks(id, number, read.flag, home);
        const Span span = function[read.placeholder].span;
        if (read.warns && definitions == std::set{kNoDefinition} && warned.emplace(span.file, span.begin).second)
            lowering.diagnostics.warning(span,
                                         "no statement before this sets the " + name + " flag, so it reads as clear");
    }

    Lowering& lowering;
    ir::Module& module;
    std::vector<std::pair<FunctionId, FlagRead>> waiting;
    std::map<FunctionId, State> states;
    std::set<std::pair<FileId, uint32_t>> warned;
    SymbolId carry = SymbolId::None;
};

}  // namespace

void resolveFlags(Lowering& lowering) { Resolver(lowering).run(); }

}  // namespace poly8::lower
