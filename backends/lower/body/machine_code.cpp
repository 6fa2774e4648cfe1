// The border between compiled code and machine code: inline assembly in an ordinary sub, and calls of asmsubs.
//
// Such code may read what Prog8's own code generator would have left in the 6502's registers: the sub's arguments, the
// value just assigned, the results of the call before, and the flags. Our code generator leaves nothing predictable. So
// what the assembly does read is passed to an empty inline asmsub in front of it, whose parameters are those registers:
//
//     count = limit + 1           %2 = add %1, 1
//     %asm {{  sta $0400  }}      store [main.count] %2
//                                 call registers_1 %2        declared as (ubyte @A), with no instructions
//                                 asm 0
//
// In the other direction, the flags that the machine code may write are defined by it. The others stay as the
// statements before it defined them.
//
// Terms: an *asmsub* is a sub written in assembly, which an inline one pastes at each call; an *extsub* is a routine at
// a fixed address; a Plain sub is a compiled one. The library may also write an asmsub in Prog8 (isCompiledAsmsub). The
// flags are values in the IR, each with a *definition* at the statement that sets it (flags/status_flags.hpp).
// isa::Resources is a bit set of the 6502's registers and flags.
//
// Only the previous statement's values, and the flags defined in the current basic block, are passed.
// docs/assembly.md promises assembly no more.
#include <algorithm>

#include "backends/lower/abi/registers.hpp"
#include "backends/lower/body/body.hpp"
#include "backends/lower/statement_queries.hpp"
#include "machine/isa/mos6502.hpp"

namespace poly8::lower {
namespace {

using ir::Location;
using sema::StatementKind;
using Kind = FlagDefinition::Kind;

// By StatusFlag.
constexpr std::array<isa::Resources, kStatusFlags> kFlagResources{isa::kCarry, isa::kZero, isa::kNegative,
                                                                  isa::kOverflow};

isa::Resources resourcesOf(Location location) {
    switch (location) {
        case Location::A: return isa::kA;
        case Location::X: return isa::kX;
        case Location::Y: return isa::kY;
        case Location::AX: return isa::kA | isa::kX;
        case Location::AY: return isa::kA | isa::kY;
        case Location::XY: return isa::kX | isa::kY;
        default: return 0;
    }
}

}  // namespace

void Body::lowerAssembly(const sema::Statement& node, const RegisterValues& inRegisters) {
    assembler::Summary summary;
    const std::optional<ir::AssemblyId> piece = lowering.assemblyOf(node, scope, &summary);
    if (!piece) return;

    // Assembly may name any of the sub's variables and labels, so the sub is never inlined and keeps them in memory.
    pin();
    loadCpuState(inRegisters, summary.readsFirst);

    // A piece that does not run on ends in a return or a jump, and the jump's target may return for this sub. Either
    // way the sub can be left without passing a Return instruction. The passes that put code at a sub's exits, such as
    // the pops of a reentrant sub, must know that they cannot reach this exit.
    routine.returnsInAssembly |= summary.returns || !summary.fallsThrough;
    const ValueId instruction = emit(Op::Asm, Type::Void, {}, index(*piece));
    defineFlagsAfter(instruction, effectsOf(summary));
}

// ---- Into machine code

// Notes where Prog8 would have left `results`, the value of `source`, in case the next statement is assembly.
void Body::noteRegisterValues(const Expression& source, const Values& results) {
    sema::Sub* callee = calledSub(source);
    if (callee == nullptr || callee->form == sema::Sub::Form::Plain) {
        if (!results.empty() && fitsRegisters(typeOf(results[0])))
            registerValues.push_back({firstRegister(typeOf(results[0])), results[0]});
        return;
    }

    // An asmsub or an extsub really leaves its results in the declared registers, so nothing need be passed. One that
    // is written in Prog8 is compiled like any sub, and its results must be moved there.
    if (!lowering.routine(lowering.declare(*callee)).isCompiledAsmsub) return;
    for (size_t at = 0; at < results.size(); ++at)
        registerValues.push_back({locationNamed(callee->results[at].registerName), results[at]});
}

// Puts values and flags into the CPU for the machine code that follows. `wanted` is the isa::Resources that this reads
// before it writes them.
void Body::loadCpuState(const RegisterValues& inRegisters, uint32_t wanted) {
    // Assembly for the 68000 can rely on nothing but the flags of a `cmp`.
    const bool isAfterComparison = followsComparison();
    if (lowering.onVm() || (!lowering.machine.is6502() && !isAfterComparison)) return;

    // There is one asmsub for each combination of locations, which its name spells out.
    ir::Signature signature;
    Values passed;
    std::string name = "registers";
    const auto pass = [&](Location location, ValueId held) {
        signature.parameters.push_back({typeOf(held), location});
        passed.push_back(held);
        name += "_" + std::to_string(index(location));
    };
    for (const auto& [location, held] : inRegisters)
        if ((resourcesOf(location) & wanted) != 0) pass(location, held);

    // Setting a flag takes a register. So no flag is set straight after other machine code, whose registers must last:
    //
    //     %asm {{  lda #1  }}
    //     %asm {{  sta $0400  }}          nothing may come between the two
    //
    // That case is recognized by the statement before having left no value, and by the carry being machine code's.
    // defineFlagsAfter ensures the latter whenever more machine code follows.
    const bool hasCarry = routine.flags.last(block, StatusFlag::Carry) != kNoDefinition;
    const bool followsMachineCode = inRegisters.empty() && hasCarry && !isDefinedByCompiledCode(StatusFlag::Carry);

    for (const StatusFlag flag : kAllFlags) {
        // A `cmp` has no other purpose, so all its flags are passed, also for the code that this piece runs on into.
        const bool isWanted = isAfterComparison || (wanted & kFlagResources[index(flag)]) != 0;
        if (!isWanted || followsMachineCode || !isDefinedByCompiledCode(flag)) continue;

        // Our carry has the 6502's meaning, "no borrow". The 68000's own is the opposite.
        const bool isBorrow = flag == StatusFlag::Carry && !lowering.machine.is6502();
        const ValueId isSet = readFlag(flag);
        pass(locationOf(flag), isBorrow ? invert(isSet) : isSet);
    }

    if (!passed.empty()) call(lowering.syntheticAsmsub(name, "", signature), passed);
}

// Whether the flag was last defined in this block, by a statement or by a call of a compiled sub. It then exists only
// as a value. One that machine code or `plp` left is in the CPU already.
bool Body::isDefinedByCompiledCode(StatusFlag flag) const {
    const DefinitionId last = routine.flags.last(block, flag);
    if (last == kNoDefinition) return false;

    const FlagDefinition& definition = routine.flags.definitions[last];
    if (definition.kind == Kind::Restored) return false;

    // A definition of the kind Call has the call or the assembly as its `result`; all others come from statements.
    if (definition.kind != Kind::Call) return true;
    const ir::Instruction& source = function[definition.result];
    return source.op == Op::Call && module.callee(source).kind == ir::FunctionKind::Code;
}

// Whether the last statement that defined any flag is a `cmp` in this block.
bool Body::followsComparison() const {
    if (routine.flags.definitions.empty()) return false;
    const FlagDefinition& last = routine.flags.definitions.back();
    return last.kind == Kind::Subtract && last.isExplicit && last.block == block;
}

// ---- Out of machine code

// Whether the next statement runs code that may read the CPU's own registers and flags: assembly, a jump, or a call of
// an address, a label, an asmsub or an extsub.
bool Body::isMachineCodeNext() const {
    if (nextStatement == nullptr) return false;
    if (nextStatement->kind == StatementKind::Assembly || nextStatement->kind == StatementKind::Goto) return true;
    if (nextStatement->kind != StatementKind::Evaluate) return false;

    const Expression& next = *nextStatement->as<sema::Evaluate>().expression;
    if (next.is(sema::ExpressionKind::Builtin)) return next.builtin == sema::Builtin::Call;
    if (!next.is(sema::ExpressionKind::Call)) return false;
    const sema::Sub* callee = calledSub(next);
    return callee == nullptr || callee->form != sema::Sub::Form::Plain;
}

// CodeEffects are the registers and flags that code reads before it writes them, and those that it may write. The
// default is the safe one: nothing is passed in, and every flag is the machine code's afterwards. It always serves for
// the 68000, whose assembly is not analysed for this.
CodeEffects Body::effectsOf(const assembler::Summary& summary) const {
    if (!lowering.machine.is6502()) return {};

    // Code that can be entered at a label, or that goes elsewhere, may arrive at its end with any flags.
    if (summary.unknownEffects || summary.hasLabels) return {.readsFirst = summary.readsFirst};
    return {summary.readsFirst, summary.writes};
}

// Programs rely on what their own asmsubs, and the library's inline ones, leave alone. What the library's other asmsubs
// do to the flags is no part of their interface.
CodeEffects Body::effectsOf(sema::Sub& sub) {
    if (sub.form != sema::Sub::Form::Assembly || (sub.isLibrary && !sub.isInline)) return {};
    std::optional<CodeEffects>& cached = lowering.routine(lowering.declare(sub)).effects;
    if (cached) return *cached;

    // It starts as the safe default, which stays for a faulty sub and for one of several pieces, whose summaries are
    // not combined.
    cached.emplace();
    if (!lowering.program.check(sub)) return *cached;
    const bool isOnePiece = sub.body.size() == 1 && sub.body[0]->kind == StatementKind::Assembly;
    if (!isOnePiece) return *cached;

    // The text shows all that runs only if it ends as its kind should. An inline asmsub should run on into its caller's
    // code, and any other should end in a return or a jump.
    const assembler::Summary summary = lowering.summarize(sub.body[0]->as<sema::Assembly>().text);
    cached = effectsOf(summary);
    if (summary.fallsThrough != sub.isInline) cached->writes = CodeEffects::kEverything;
    return *cached;
}

// `code` is an Asm instruction or a call of any kind.
void Body::defineFlagsAfter(ValueId code, CodeEffects effects) {
    // More machine code must find the registers exactly as this leaves them. Counting every flag as written leaves
    // loadCpuState no flag of compiled code to set, so it puts nothing between the two. A call that writes no register
    // leaves nothing to protect, and then the earlier flags are still passed on.
    const bool leavesRegisters = function[code].op == Op::Asm || (effects.writes & (isa::kA | isa::kX | isa::kY)) != 0;
    if (leavesRegisters && isMachineCodeNext()) effects.writes = CodeEffects::kEverything;

    // The usual case takes one definition and not four.
    const FlagDefinition definition{Kind::Call, code};
    const auto writes = [&](isa::Resources flag) { return (effects.writes & flag) != 0; };
    if (std::ranges::all_of(kFlagResources, writes)) return defineFlags(definition, kAllFlags);

    for (const StatusFlag flag : kAllFlags)
        if (writes(kFlagResources[index(flag)])) defineFlags(definition, {flag});
}

}  // namespace poly8::lower
