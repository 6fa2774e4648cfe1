// Replaces each read of a status flag with that flag's value, computed at the statements that may have set it last.
// status_flags.hpp says why flags are values. So far each read is a placeholder Load, and each definition only a note.
//
//     total += price              %2 = add %0, %1
//     if_cs ...                   %3 = ult %2, %0            the carry: the sum has wrapped if it is below an operand
//                                 branch %3 -> ...
//
// How the value gets from its definition to its read depends on what lies between them:
//
//     nothing                     it is used directly
//     a block's end, or assembly  each reaching definition stores it in a variable of the sub, which the read loads
//     the return from a sub       it is a hidden result, added to the callee's signature
//     the entry to a sub          the carry is a hidden parameter, added likewise
//     machine code that sets it   a Flag instruction takes it from the CPU
//
// A hidden result or parameter is itself a read of the flag, in another function. So the reads are a work list.
//
// That list comes to an end, since a function gets at most one hidden result for each flag, and one hidden parameter.
//
// Terms: a *definition* is a statement that sets flags; FlagDefinition has its kind and the values that it computed. It
// is *explicit* if that is its only purpose, as for `cmp` and sys.set_carry. A function is Pinned if it holds assembly
// or is entered or left by a jump, and Escapes if its address is taken. sys.irqsafe_set_irqd and sys.irqsafe_clear_irqd
// save and restore the flags, as `php` and `plp` do.
//
// A definition's `after` is the instruction that it follows, and `previous` has the definitions that were current
// there. An Insertion is a Builder that adds code in the middle of a block, which is whole again once it is destroyed.
//
// Three questions go to flag_flow.hpp. `definitionsReaching` gives the last definition on each path to a point.
// `leavesFlags` says whether callers may read a sub's flags, and `takesCarry` whether a sub starts with its caller's
// carry.
#include <algorithm>
#include <utility>

#include "backends/ir/edit.hpp"
#include "backends/lower/flags/flag_flow.hpp"
#include "backends/lower/insertion.hpp"
#include "backends/lower/passes.hpp"

namespace poly8::lower {
namespace {

using Kind = FlagDefinition::Kind;

// ---- The flags of arithmetic

ValueId isNegative(ir::Builder& builder, ValueId value) {
    return builder.binary(Op::SLt, value, builder.constant(builder.typeOf(value), 0));
}

// The last bit that a shift by a constant drops.
ValueId droppedBit(ir::Builder& builder, const FlagDefinition& shift) {
    const Type type = builder.typeOf(shift.left);
    const uint64_t count = builder.function.constantOf(shift.right);
    const bool goesLeft = shift.kind == Kind::ShiftLeft;

    // That is the sign bit, which a comparison tests without a mask.
    if (goesLeft && count == 1) return isNegative(builder, shift.left);

    const uint64_t bit = uint64_t{1} << (goesLeft ? ir::bitsOf(type) - count : count - 1);
    const ValueId masked = builder.binary(Op::And, shift.left, builder.constant(type, bit));
    return builder.binary(Op::Ne, masked, builder.constant(type, 0));
}

// A sum overflows when its sign differs from both operands':              ((a ^ sum) & (b ^ sum)) < 0
// A difference does when the operands' signs differ and its own is not a's:  ((a ^ difference) & (b ^ a)) < 0
ValueId overflow(ir::Builder& builder, const FlagDefinition& sum) {
    const ValueId differsFromLeft = builder.binary(Op::Xor, sum.left, sum.result);
    const ValueId differsFromRight = builder.binary(Op::Xor, sum.right, sum.kind == Kind::Add ? sum.result : sum.left);
    return isNegative(builder, builder.binary(Op::And, differsFromLeft, differsFromRight));
}

// For every kind of definition but Call and Restored. A Value defines only zero and negative, a sum only carry and
// overflow, and a shift only the carry. For Given, the default, `result` is the flag itself.
ValueId computeFlag(ir::Builder& builder, const FlagDefinition& definition, StatusFlag flag) {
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
            return builder.binary(Op::ULe, definition.right, definition.left);  // no borrow
        case Kind::ShiftLeft:
        case Kind::ShiftRight: return droppedBit(builder, definition);
        default: return result;
    }
}

class FlagResolver {
public:
    explicit FlagResolver(Lowering& shared) : lowering(shared), module(shared.module) {}

    void run() {
        for (const FunctionId id : module.functionIds()) {
            for (const FlagRead& read : recordOf(id).reads) pending.push_back({id, read});

            // A sub that escapes has callers that the IR does not show, so no read tells whether they want its carry.
            // It is returned to them if the sub set it on purpose, with `cmp`, sys.set_carry or sys.clear_carry.
            if (module[id].is(ir::Escapes) && returnsExplicitCarry(lowering, id)) returnCarryToUnknownCallers(id);
        }

        // Resolving one read may add others, so the list is walked by position, and each entry is copied.
        for (size_t next = 0; next < pending.size(); ++next) {
            const auto [id, read] = pending[next];
            const bool isDeadCode = module[id][read.placeholder].block == BlockId::None;
            if (!isDeadCode) resolve(id, read);
        }

        for (auto& [id, state] : states) {
            ir::replaceUses(module[id], state.replacements);
            ir::sweep(module[id]);
        }
    }

private:
    struct PendingRead {
        FunctionId function;
        FlagRead read;
    };

    struct CallSite {
        FunctionId caller;
        ValueId call;
        // The carry's last definition before the call in its block. Null for a call that is not in the source.
        std::optional<DefinitionId> carry;
    };

    // What has been done in one function, so that nothing is done twice.
    struct FunctionState {
        // By flag: the variable that carries it between blocks.
        std::array<SymbolId, kStatusFlags> variables{SymbolId::None, SymbolId::None, SymbolId::None, SymbolId::None};
        std::map<std::pair<DefinitionId, StatusFlag>, ValueId> computed;
        std::set<std::pair<DefinitionId, StatusFlag>> stored;
        std::vector<ValueId> replacements;  // by placeholder
    };

    FlagRecord& recordOf(FunctionId id) { return lowering.routine(id).flags; }

    // What a flag reads as where nothing defines it. A branch on it has been refused, but `rol` may still read it.
    static ValueId undefinedFlag(ir::Function& function) { return function.constant(Type::I8, 0); }

    // ---- Reads

    // Adds a read at the builder's place. `definition` is the last one before that in its block.
    ValueId addRead(FunctionId id, ir::Builder& builder, StatusFlag flag, DefinitionId definition) {
        const ValueId placeholder = builder.load(Type::I8, {});
        pending.push_back({id, FlagRead{flag, placeholder, definition}});
        return placeholder;
    }

    ValueId addReadAtBlockEnd(FunctionId id, ir::Builder& builder, StatusFlag flag) {
        return addRead(id, builder, flag, recordOf(id).last(builder.block, flag));
    }

    // For a read whose definition is in its own block. No value may be live across an Asm instruction, since assembly
    // may define labels and jump to them.
    bool crossesAssembly(FunctionId id, const FlagRead& read) {
        const ir::Function& function = module[id];
        if (!function.is(ir::Pinned)) return false;  // so it has no assembly

        const FlagDefinition& definition = recordOf(id).definitions[read.definition];
        const std::vector<ValueId>& code = function[definition.block].code;

        // Walks back from the read to the definition.
        for (size_t at = positionOf(function, read.placeholder); at > 0 && code[at - 1] != definition.after; --at)
            if (function[code[at - 1]].op == Op::Asm) return true;
        return false;
    }

    void resolve(FunctionId id, const FlagRead& read) {
        ir::Function& function = module[id];
        FunctionState& state = states[id];
        if (read.definition != kNoDefinition && !crossesAssembly(id, read)) {
            const ValueId value = valueOf(id, read.definition, read.flag);
            state.replacements.resize(function.values.size(), ValueId::None);
            state.replacements[index(read.placeholder)] = value;
            ir::markRemoved(function, read.placeholder);
            return;
        }

        // The placeholder becomes a real load, which Plain lets the optimizer move or drop. The optimizer makes phis of
        // the variable where it may.
        SymbolId& variable = state.variables[index(read.flag)];
        if (variable == SymbolId::None) variable = lowering.syntheticVariable(nameOf(read.flag), 1, id);
        function[read.placeholder].symbol = variable;
        function[read.placeholder].flags = ir::Plain;

        const BlockId block = function[read.placeholder].block;
        for (const DefinitionId each : definitionsReaching(lowering, id, block, read.definition, read.flag))
            storeAtDefinition(id, each, read.flag, variable);
    }

    // ---- Definitions

    // The flag's value, computed straight after its definition.
    ValueId valueOf(FunctionId id, DefinitionId number, StatusFlag flag) {
        auto& computed = states[id].computed;
        if (const auto found = computed.find({number, flag}); found != computed.end()) return found->second;

        ir::Function& function = module[id];
        const FlagDefinition& definition = recordOf(id).definitions[number];
        ValueId value = ValueId::None;
        if (definition.kind == Kind::Call) {
            value = valueAfterCall(function, definition.result, flag);
        } else if (definition.kind == Kind::Restored) {
            value = restoredValue(id, definition, flag);
        } else {
            // The instructions belong to the defining statement's source line, and not to the next one's.
            Insertion after = Insertion::after(module, function, definition.block, definition.after);
            if (definition.after != ValueId::None) after.span = function[definition.after].span;
            value = computeFlag(after, definition, flag);
        }

        computed[{number, flag}] = value;
        return value;
    }

    // kNoDefinition stands for the function's entry.
    void storeAtDefinition(FunctionId id, DefinitionId number, StatusFlag flag, SymbolId variable) {
        if (!states[id].stored.emplace(number, flag).second) return;

        ir::Function& function = module[id];
        if (number == kNoDefinition) {
            const ValueId value = valueAtEntry(id, flag);
            Insertion::atEntry(module, function).store({.symbol = variable}, value);
            return;
        }

        // The store follows at once, since assembly may come next. That is after the definition's own place, and after
        // the instructions that valueOf has added there.
        const ValueId value = valueOf(id, number, flag);
        const FlagDefinition& definition = recordOf(id).definitions[number];
        size_t position = positionAfter(function, definition.block, definition.after);
        if (function[value].block == definition.block)
            position = std::max(position, positionAfter(function, definition.block, value));
        Insertion(module, function, definition.block, position).store({.symbol = variable}, value);
    }

    // At sys.irqsafe_clear_irqd: the flag is read before the matching sys.irqsafe_set_irqd, and waits in a variable.
    ValueId restoredValue(FunctionId id, const FlagDefinition& restore, StatusFlag flag) {
        ir::Function& function = module[id];
        const FlagDefinition& save = recordOf(id).definitions[restore.saved];

        // `save.after` is the call of sys.irqsafe_set_irqd itself.
        const bool isSaveDeadCode = function[save.after].block == BlockId::None;
        if (isSaveDeadCode) return undefinedFlag(function);

        const SymbolId variable = lowering.syntheticVariable(std::string("saved_") + nameOf(flag), 1, id);
        {
            Insertion before(module, function, save.block, positionOf(function, save.after));
            before.store({.symbol = variable}, addRead(id, before, flag, save.previous[index(flag)]));
        }
        return Insertion::after(module, function, restore.block, restore.after).load(Type::I8, {.symbol = variable});
    }

    // ---- Out of a callee

    // `call` is a Call, a CallIndirect or an Asm.
    ValueId valueAfterCall(ir::Function& function, ValueId call, StatusFlag flag) {
        const ValueId undefined = undefinedFlag(function);
        const BlockId block = function[call].block;
        const bool isDirect = function[call].op == Op::Call;

        // A Result or a Flag takes the call as its operand, and must follow it at once.
        const auto emitOnCall = [&](Op op, int64_t immediate) {
            return Insertion(module, function, block, positionOf(function, call) + 1)
                .emit(op, Type::I8, {call}, immediate);
        };

        if (isDirect && module.callee(function[call]).kind == ir::FunctionKind::Code) {
            const FunctionId callee = module[function[call].symbol].function;

            // Most of the library's subs promise nothing about the flags.
            if (!leavesFlags(lowering, callee)) return undefined;
            return emitOnCall(Op::Result, hiddenResult(callee, flag));
        }
        if (!lowering.onVm()) return emitOnCall(Op::Flag, index(locationOf(flag)));

        // The VM has no flags. Its services, which are all that a direct call can still be here, define none. An
        // indirect call defines only the carry, which returnCarryToUnknownCallers leaves in a variable.
        if (isDirect || flag != StatusFlag::Carry) return undefined;
        return Insertion::after(module, function, block, call).load(Type::I8, {.symbol = vmCarryVariable()});
    }

    // Makes the function return the flag, unless it does already. Gives the number of that result.
    int64_t hiddenResult(FunctionId id, StatusFlag flag) {
        ir::Function& function = module[id];
        std::vector<StatusFlag>& hidden = recordOf(id).hiddenResults;
        if (std::ranges::find(hidden, flag) == hidden.end()) {
            hidden.push_back(flag);
            function.signature.results.push_back({Type::I8});
            for (const BlockId block : returningBlocks(function)) {
                const ValueId terminator = function.terminator(block);
                Insertion exit = Insertion::beforeTerminator(module, function, block);
                const ValueId value = addReadAtBlockEnd(id, exit, flag);
                function[terminator].operands.push_back(value);
            }
        }

        // The hidden results follow the declared ones, in the order in which they were first asked for.
        const int64_t declaredResults = std::ssize(function.signature.results) - std::ssize(hidden);
        return declaredResults + (std::ranges::find(hidden, flag) - hidden.begin());
    }

    SymbolId vmCarryVariable() {
        if (vmCarry == SymbolId::None) vmCarry = lowering.syntheticVariable("carry", 1);
        return vmCarry;
    }

    // On a real CPU, applyConventions puts an escaping function's hidden result in the CPU's flag. On the VM an
    // indirect call finds it in one global variable.
    void returnCarryToUnknownCallers(FunctionId id) {
        if (!lowering.onVm()) {
            hiddenResult(id, StatusFlag::Carry);
            return;
        }
        for (const BlockId block : returningBlocks(module[id])) {
            Insertion exit = Insertion::beforeTerminator(module, module[id], block);
            const SymbolId variable = vmCarryVariable();
            exit.store({.symbol = variable}, addReadAtBlockEnd(id, exit, StatusFlag::Carry));
        }
    }

    // ---- Into a callee

    // Gives the function its carry parameter, and every call of it the argument. storeAtDefinition asks only once. The
    // other flags are undefined on entry, since passing the arguments changes them.
    ValueId valueAtEntry(FunctionId id, StatusFlag flag) {
        ir::Function& function = module[id];
        if (flag != StatusFlag::Carry || !takesCarry(lowering, id)) return undefinedFlag(function);

        if (callSites.empty()) findCallSites();
        for (const CallSite& site : callSites[function.symbol]) passCarry(site);
        if (function.is(ir::Escapes)) passCarryToIndirectCalls();

        recordOf(id).hasCarryParameter = true;
        function.signature.parameters.push_back({Type::I8});
        return Insertion::atEntry(module, function).param(function.signature.parameters.size() - 1);
    }

    void findCallSites() {
        for (const FunctionId id : module.functionIds()) {
            // Each call in the source defines flags, and so has recorded the definitions before it.
            std::map<ValueId, DefinitionId> carryBefore;
            for (const FlagDefinition& definition : recordOf(id).definitions)
                if (definition.kind == Kind::Call)
                    carryBefore.emplace(definition.result, definition.previous[index(StatusFlag::Carry)]);

            for (const ir::Block& block : module[id].blocks) {
                for (const ValueId value : block.code) {
                    const ir::Instruction& call = module[id][value];
                    if (call.op != Op::Call && call.op != Op::CallIndirect) continue;

                    CallSite site{id, value, std::nullopt};
                    if (const auto found = carryBefore.find(value); found != carryBefore.end())
                        site.carry = found->second;
                    callSites[call.symbol].push_back(site);
                }
            }
        }
    }

    void passCarry(const CallSite& site) {
        ir::Function& caller = module[site.caller];

        // A call that the source does not show, such as that of a test by its entry function, has no carry to give, but
        // must fit the signature.
        ValueId value = undefinedFlag(caller);
        if (site.carry) {
            Insertion before = Insertion::before(module, caller, site.call);
            value = addRead(site.caller, before, StatusFlag::Carry, *site.carry);
        }
        caller[site.call].operands.push_back(value);
    }

    // Any indirect call may lead to the escaping sub, so each sets the CPU's carry. They are taken off the list, since
    // once is enough. `callfar2` passes a carry of its own.
    void passCarryToIndirectCalls() {
        for (const CallSite& site : std::exchange(callSites[SymbolId::None], {})) {
            ir::Signature signature = module.signatureOf(module[site.caller][site.call]);
            if (std::ranges::count(signature.parameters, ir::Location::Carry, &ir::Slot::location) != 0) continue;

            signature.parameters.push_back({Type::I8, ir::Location::Carry});
            module[site.caller][site.call].immediate = std::ssize(module.signatures);
            module.signatures.push_back(std::move(signature));
            passCarry(site);
        }
    }

    Lowering& lowering;
    ir::Module& module;
    std::vector<PendingRead> pending;
    std::map<FunctionId, FunctionState> states;

    // By callee, with the indirect calls under None, which is the symbol that those have. Found on demand.
    std::map<SymbolId, std::vector<CallSite>> callSites;
    SymbolId vmCarry = SymbolId::None;
};

}  // namespace

void resolveFlags(Lowering& lowering) { FlagResolver(lowering).run(); }

}  // namespace poly8::lower
