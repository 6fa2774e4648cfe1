// Notes which status flags each statement defines, and where the program reads one.
//
// Prog8 programs branch on the flags that an earlier statement left: `total += price` and then `if_cs`. The rules are
// those of the 6502 code that Prog8 would generate, and docs/language.md has their table. Almost no definition is
// ever read, so none emits code: it only records the values from which its flags could be computed. A read emits a
// placeholder, which flags/resolve_flags.cpp replaces once all the definitions are known.
//
// Terms: a result declared `@Pc`, `@Pz`, `@Pn` or `@Pv` is one that machine code returns in that flag. Previous is the
// target's old value in `a += b`. status_flags.hpp lists the kinds of definition, and what each records.
#include <algorithm>

#include "backends/lower/abi/registers.hpp"
#include "backends/lower/body/body.hpp"
#include "backends/lower/statement_queries.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;
using Kind = FlagDefinition::Kind;

// After `ok = read_byte()`, with a result such as `bool @Pc`, the program may go on to test the flags as the callee
// left them. So that assignment defines none.
bool returnsFlag(const sema::Expression& expression) {
    const sema::Sub* callee = calledSub(expression);
    return callee != nullptr && std::ranges::any_of(callee->results, namesStatusFlag, &sema::SubResult::registerName);
}

// `if_cc` asks for the carry, inverted.
struct FlagCondition {
    StatusFlag flag = StatusFlag::Carry;
    bool isInverted = false;
};

FlagCondition conditionOf(sema::Flag condition) {
    switch (condition) {
        case sema::Flag::CarrySet: return {.flag = StatusFlag::Carry};
        case sema::Flag::CarryClear: return {.flag = StatusFlag::Carry, .isInverted = true};
        case sema::Flag::OverflowSet: return {.flag = StatusFlag::Overflow};
        case sema::Flag::OverflowClear: return {.flag = StatusFlag::Overflow, .isInverted = true};
        case sema::Flag::Zero: return {.flag = StatusFlag::Zero};
        case sema::Flag::NotZero: return {.flag = StatusFlag::Zero, .isInverted = true};
        case sema::Flag::Negative: return {.flag = StatusFlag::Negative};
        case sema::Flag::Positive: break;
    }
    return {.flag = StatusFlag::Negative, .isInverted = true};
}

}  // namespace

// ---- Definitions

// Makes the definition the latest for these flags, at the current end of the current block. `after` is the instruction
// behind which a flag's computation would be inserted. `previous` keeps the definitions that it replaces, from which a
// callee takes its carry and a restore its flags.
void Body::defineFlags(FlagDefinition definition, std::span<const StatusFlag> flags) {
    FlagRecord& record = routine.flags;
    definition.block = block;
    if (!function[block].code.empty()) definition.after = function[block].code.back();

    // The table grows by doubling, as blocks are added.
    if (index(block) >= record.lastInBlock.size())
        record.lastInBlock.resize(2 * size_t{index(block)} + 1, kNoDefinitions);
    DefinitionByFlag& latest = record.lastInBlock[index(block)];
    definition.previous = latest;
    for (const StatusFlag flag : flags) latest[index(flag)] = record.definitions.size();
    record.definitions.push_back(definition);
}

void Body::defineFlags(const FlagDefinition& definition, std::initializer_list<StatusFlag> flags) {
    defineFlags(definition, std::span(flags));
}

// A 6502 sets these two from every value that it loads or computes. A float passes through no register.
void Body::defineZeroAndNegative(ValueId value) {
    if (!isFloat(value)) defineFlags({Kind::Value, value}, {StatusFlag::Zero, StatusFlag::Negative});
}

// `result` is the value of `source`, which has just been assigned.
void Body::defineAssignedFlags(const Expression& source, ValueId result) {
    if (isFloat(result) || returnsFlag(source)) return;
    defineZeroAndNegative(result);

    // Only the outermost operator of the source sets the carry: in `x = (a + b) & c` none does. Its result is an
    // instruction with two operands, unless a library call computes it. Any other instruction with two, such as the phi
    // of an `and`, matches neither case below.
    if (!source.is(ExpressionKind::Binary) || function[result].operands.size() != 2) return;
    const Op op = function[result].op;
    const ValueId left = function[result].operands[0];
    const ValueId right = function[result].operands[1];

    if (op == Op::Add || op == Op::Sub) {
        // Prog8 steps by 1 in place with inc and dec, which leave the carry and the overflow alone.
        const bool isIncrement = source.operands[0]->is(ExpressionKind::Previous) && function.isConstant(right, 1);
        if (isIncrement) return;
        defineFlags({op == Op::Add ? Kind::Add : Kind::Subtract, result, left, right},
                    {StatusFlag::Carry, StatusFlag::Overflow});
    } else if (op == Op::Shl || op == Op::LShr || op == Op::AShr) {
        // The carry is the last bit that leaves the value, so there must be a known one: the count is a constant from 1
        // to the value's width. After any other shift the earlier carry stands.
        if (!function.isConstant(right)) return;
        const uint64_t count = function.constantOf(right);
        if (count == 0 || count > ir::bitsOf(typeOf(left))) return;
        defineFlags({op == Op::Shl ? Kind::ShiftLeft : Kind::ShiftRight, result, left, right}, {StatusFlag::Carry});
    }
}

// `a = b = e` sets the flags from its one value. Several results leave them as the callee did.
void Body::defineUnpackedFlags(const Expression& source, const Data& unpacked) {
    const bool isOneScalar = unpacked.size() == 1 && unpacked[0].value != ValueId::None;
    if (isOneScalar && !returnsFlag(source)) defineZeroAndNegative(unpacked[0].value);
}

// A result that is declared in a flag is that flag, also where the callee is compiled and returns it as a value.
void Body::defineReturnedFlags(const sema::Sub& callee, const Values& results) {
    if (callee.form == sema::Sub::Form::Plain) return;
    for (size_t at = 0; at < results.size(); ++at)
        for (const StatusFlag flag : kAllFlags)
            if (locationNamed(callee.results[at].registerName) == locationOf(flag))
                defineFlags({Kind::Given, results[at]}, {flag});
}

// The library's subs that mask interrupts are written differently for each machine, but must do the same to the flags
// on all: nothing, except that irqsafe_clear_irqd brings back those that irqsafe_set_irqd saved, as `plp` after `php`
// does. Gives whether the callee is one of them, and so has been dealt with.
bool Body::followInterruptMasking(const sema::Sub& callee) {
    if (isLibraryMember(callee, library::kSaveAndDisableInterrupts)) {
        // A definition of no flag marks the place, and remembers the definitions that were current there.
        savedFlags.push_back(routine.flags.definitions.size());
        defineFlags({}, {});
        return true;
    }

    if (isLibraryMember(callee, library::kRestoreInterrupts) && !savedFlags.empty()) {
        defineFlags({.kind = Kind::Restored, .saved = savedFlags.back()}, kAllFlags);

        // Saves and restores are paired in source order, which is a heuristic. One save may have a restore on each way
        // out, so the outermost is never forgotten. A restore with no save before it in this sub is treated as an
        // ordinary call.
        if (savedFlags.size() > 1) savedFlags.pop_back();
        return true;
    }
    return isLibraryMember(callee, library::kDisableInterrupts) || isLibraryMember(callee, library::kEnableInterrupts);
}

// ---- Reads

// The placeholder is a Load, because it often becomes one: of the variable that carries the flag between blocks.
ValueId Body::readFlag(StatusFlag flag) {
    const ValueId placeholder = load(Type::I8, {});
    routine.flags.reads.push_back({flag, placeholder, routine.flags.last(block, flag)});
    return placeholder;
}

ValueId Body::testFlag(sema::Flag condition) {
    const auto [flag, isInverted] = conditionOf(condition);
    const ValueId isSet = readFlag(flag);

    // refusals/undefined_flags.cpp reports a branch on a flag that nothing has defined, but lets `rol` read one.
    routine.flags.reads.back().isBranch = true;
    return isInverted ? invert(isSet) : isSet;
}

}  // namespace poly8::lower
