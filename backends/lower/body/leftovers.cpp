// Assembly in an ordinary sub may read what Prog8's own code generator would have left in the 6502's registers: the
// sub's arguments, the value just assigned, the results of the call before, the flags. Those that it does read are
// passed to an empty inline asmsub in front of it, which puts them there at every optimization level. The flags that it
// does not write stay as the statements before it defined them.
#include <algorithm>

#include "backends/lower/body/body.hpp"
#include "machine/isa/mos6502.hpp"

namespace poly8::lower {
namespace {

using ir::Location;
using Kind = FlagDefinition::Kind;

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

bool runsMachineCode(const sema::Statement* node) {
    if (node == nullptr) return false;
    if (node->kind == sema::StatementKind::Assembly || node->kind == sema::StatementKind::Goto) return true;
    if (node->kind != sema::StatementKind::Evaluate) return false;
    const sema::Expression& call = *node->as<sema::Evaluate>().expression;
    if (call.is(sema::ExpressionKind::Builtin)) return call.builtin == sema::Builtin::Call;
    return call.is(sema::ExpressionKind::Call) &&
           (!call.symbol->is(sema::SymbolKind::Sub) || call.symbol->as<sema::Sub>().form != sema::Sub::Form::Plain);
}

std::vector<Location> argumentRegisters(const std::vector<ir::Slot>& parameters) {
    if (parameters.size() == 1 && parameters[0].type <= Type::I16) return {firstRegister(parameters[0].type)};
    if (parameters.size() == 2 && parameters[0].type == Type::I8 && parameters[1].type == Type::I8)
        return {Location::A, Location::Y};
    return {};
}

// Real assembly leaves its own registers, and nothing comes between it and the next.
void Body::leaveInRegisters(const Expression& source, const Values& given) {
    const bool callsSub = source.is(sema::ExpressionKind::Call) && source.symbol->is(sema::SymbolKind::Sub);
    if (callsSub && source.symbol->as<sema::Sub>().form != sema::Sub::Form::Plain) {
        auto& sub = source.symbol->as<sema::Sub>();
        if (!lowering.routine(lowering.declare(sub)).isPortable) return;
        for (size_t at = 0; at < given.size(); ++at)
            leftovers.emplace_back(locationNamed(sub.results[at].registerName), given[at]);
    } else if (!given.empty() && typeOf(given[0]) <= Type::I16) {
        leftovers.emplace_back(firstRegister(typeOf(given[0])), given[0]);
    }
}

void Body::passLeftovers(const Leftovers& left, uint32_t wanted) {
    const bool isAfterComparison = followsComparison();
    if (lowering.onVm() || (!lowering.machine.is6502() && !isAfterComparison)) return;

    ir::Signature signature;
    Values passed;
    std::string name = "registers";
    const auto pass = [&](Location location, ValueId held) {
        signature.parameters.push_back({typeOf(held), location});
        passed.push_back(held);
        name += "_" + std::to_string(index(location));
    };
    for (const auto& [location, held] : left)
        if ((resourcesOf(location) & wanted) != 0) pass(location, held);

    // Setting a flag takes a register, and those that machine code has just left must last.
    const uint32_t carry = routine.flags.last(block, StatusFlag::Carry);
    const bool followsMachineCode = left.empty() && carry != kNoDefinition && !setsFlagsInProg8(StatusFlag::Carry);

    // A `cmp` has no other purpose, so all its flags are passed, also for the code that this runs on into.
    for (const StatusFlag flag : kAllFlags) {
        const bool isWanted = isAfterComparison || (wanted & kFlagResources[index(flag)]) != 0;
        if (!isWanted || followsMachineCode || !setsFlagsInProg8(flag)) continue;
        const bool isBorrow = flag == StatusFlag::Carry && !lowering.machine.is6502();
        pass(locationOf(flag), isBorrow ? invert(readFlag(flag, false)) : readFlag(flag, false));
    }
    if (!passed.empty()) call(lowering.pastedAssembly(name, "", signature), passed);
}

// Whether the flag was last defined in this block, by a statement or by a call of compiled code.
bool Body::setsFlagsInProg8(StatusFlag flag) const {
    const uint32_t last = routine.flags.last(block, flag);
    if (last == kNoDefinition) return false;
    const FlagDefinition& definition = routine.flags.definitions[last];
    if (definition.kind == Kind::Restored) return false;
    if (definition.kind != Kind::Call) return true;
    const ir::Instruction& source = function[definition.result];
    return source.op == Op::Call && module.callee(source).kind == ir::FunctionKind::Code;
}

bool Body::followsComparison() const {
    if (routine.flags.definitions.empty()) return false;
    const FlagDefinition& last = routine.flags.definitions.back();
    return last.kind == Kind::Subtract && last.isDeliberate && last.block == block;
}

// Code that can be entered at a label, or that goes elsewhere, may come with any flags.
CodeEffects Body::effectsOf(const assembler::Summary& summary) const {
    if (!lowering.machine.is6502()) return {};
    if (summary.unknownEffects || summary.hasLabels) return {.readsFirst = summary.readsFirst};
    return {summary.readsFirst, summary.writes};
}

CodeEffects Body::effectsOf(sema::Sub& sub) {
    if (sub.form != sema::Sub::Form::Assembly || (sub.isLibrary && !sub.isInline)) return {};
    std::optional<CodeEffects>& known = lowering.routine(lowering.declare(sub)).flags.effects;
    if (known) return *known;

    known.emplace();
    if (!lowering.program.check(sub) || sub.body.size() != 1 || sub.body[0]->kind != sema::StatementKind::Assembly)
        return *known;
    const assembler::Summary summary = lowering.summarize(sub.body[0]->as<sema::Assembly>().text);
    known = effectsOf(summary);
    if (summary.fallsThrough != sub.isInline) known->writes = UINT32_MAX;
    return *known;
}

void Body::defineFlagsAfter(ValueId code, CodeEffects effects) {
    // More machine code gets the CPU as this leaves it.
    const bool leavesRegisters = function[code].op == Op::Asm || (effects.writes & (isa::kA | isa::kX | isa::kY)) != 0;
    if (leavesRegisters && runsMachineCode(following)) effects.writes = UINT32_MAX;

    const FlagDefinition definition{Kind::Call, code};
    const auto writes = [&](isa::Resources flag) { return (effects.writes & flag) != 0; };
    if (std::ranges::all_of(kFlagResources, writes))
        return defineFlags(definition,
                           {StatusFlag::Carry, StatusFlag::Zero, StatusFlag::Negative, StatusFlag::Overflow});
    for (const StatusFlag flag : kAllFlags)
        if (writes(kFlagResources[index(flag)])) defineFlags(definition, {flag});
}

// The library's subs for this do the same to the flags on every machine. Gives whether the call was one of them.
bool Body::masksInterrupts(const sema::Sub& sub) {
    if (isLibraryMember(sub, "sys", "irqsafe_set_irqd")) {
        savedFlags.push_back(routine.flags.definitions.size());
        defineFlags({}, {});
        return true;
    }

    // One save may have a restore on each way out, so the outermost is never forgotten.
    if (isLibraryMember(sub, "sys", "irqsafe_clear_irqd") && !savedFlags.empty()) {
        defineFlags({.kind = Kind::Restored, .saved = savedFlags.back()},
                    {StatusFlag::Carry, StatusFlag::Zero, StatusFlag::Negative, StatusFlag::Overflow});
        if (savedFlags.size() > 1) savedFlags.pop_back();
        return true;
    }
    return isLibraryMember(sub, "sys", "set_irqd") || isLibraryMember(sub, "sys", "clear_irqd");
}

}  // namespace poly8::lower
