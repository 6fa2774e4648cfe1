// Lowers calls, under the abstract convention: arguments are the Call's operands, and each result is a Result.
//
//     total = add(1, add(2, 3))       %0 = call main.add 2, 3
//                                     %1 = result 0 %0
//                                     %2 = call main.add 1, %1
//                                     %3 = result 0 %2
//
// All the arguments are evaluated before any is passed, so a nested call never overwrites one, even where
// abi/conventions.cpp later passes them in the callee's static variables.
//
// Terms: an *asmsub* is a sub written in assembly, and an *extsub* a routine at a fixed address; both declare their
// registers. A Plain sub is an ordinary, compiled one. To *reach* a sub is to queue it for lowering, and to *pin* one
// is to forbid inlining it and keep its variables in memory. The status flags are values in the IR, which each call
// defines anew (flag_definitions.cpp).
#include <algorithm>

#include "backends/lower/abi/far_calls.hpp"
#include "backends/lower/body/body.hpp"
#include "backends/lower/flags/decimal_mode.hpp"
#include "backends/lower/rom_floats/rom_routines.hpp"
#include "backends/lower/statement_queries.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

using ir::Location;

bool isExit(const sema::Symbol& callee) {
    return std::ranges::any_of(library::kExitSubs, [&](const char* name) { return isLibraryMember(callee, name); });
}

// Where `call(address)` expects the word that the code at the address returns.
Location wordResultLocation(const Lowering& lowering) {
    if (lowering.onVm()) return Location::Any;
    return lowering.machine.is6502() ? Location::AY : Location::D0;
}

}  // namespace

// ---- Calls of subs

// The operands of a call or of a builtin, from left to right.
Body::Values Body::arguments(const Expression& expression) {
    // A parameter that the source cannot name stands for the place of a ref.
    const sema::Sub* callee = calledSub(expression);
    if (callee != nullptr && callee->original != nullptr) {
        for (size_t at = 0; at < expression.operands.size(); ++at) {
            const size_t number = expression.isReversed ? expression.operands.size() - 1 - at : at;
            if (!callee->byName.contains(callee->parameters[number]->name))
                addressesForRefs.insert(expression.operands[at]);
        }
    }
    Data data = dataInOrder(expression.operands);

    // An overloaded `a > b` calls the sub for `b < a`, but `a` is still evaluated first.
    if (expression.isReversed) std::ranges::reverse(data);
    if (callee != nullptr) return passArguments(*callee, std::move(data));

    Values passed;
    for (const Datum& each : data) appendScalars(each, passed);
    return passed;
}

// An array is passed as two values: its address and its length.
Body::Datum Body::arrayArgument(const Expression& expression) {
    const Array whole = array(expression);
    lowering.alignment.noteValue(expression);

    const bool isFromStart = whole.first == ValueId::None;
    const ValueId start = addressOf(isFromStart ? whole.start : element(whole, constant(Type::I8, 0)).place);
    return {.type = expression.type, .parts = {{.value = start}, {.value = resizeUnsigned(whole.length, Type::I16)}}};
}

Body::Values Body::lowerCall(const Expression& expression) {
    // On the 68000, a pointer that machine code returns may be odd.
    lowering.alignment.noteCall(expression);
    Values passed = arguments(expression);
    limitCounts(expression, passed);

    // sys.exit is a way out of this sub too, so its `defer`s run first. The arguments wait in memory, since no SSA
    // value may be live across a label or assembly in the deferred code. Whether it has either is not looked at,
    // since a needless store and load cost nothing that matters on the way out of the program.
    if (!defers.empty() && isExit(*expression.symbol)) runDefersHolding(passed, Storage::Memory);
    return callSymbol(*expression.symbol, std::move(passed));
}

// Calls a sub or a label.
Body::Values Body::callSymbol(sema::Symbol& symbol, Values passed) {
    if (symbol.is(sema::SymbolKind::Label))
        return callAddress(address(lowering.label(symbol)), {}, {}, ResultUse::Dropped);

    auto& sub = symbol.as<sema::Sub>();
    if (sema::Sub* substitute = romSubstituteFor(lowering, sub)) return callSymbol(*substitute, std::move(passed));
    if (std::optional<Values> results = intrinsic(sub)) return *results;
    const FunctionId callee = lowering.reach(sub);

    // `on ... call` and `goto` give no arguments, even to a sub that has parameters. But a Call in the IR must have
    // them all. For a sub without parameters this adds nothing.
    if (passed.empty()) passed = currentParameters(sub);

    // An extsub in another bank gets its trampoline as an extra operand, which applyConventions calls in its place.
    if (sub.bank != nullptr || sub.bankSelector != nullptr) passed.push_back(farCallTo(sub));

    // A task is suspended and resumed by its return address, so the sub that yields must keep its own frame.
    if (module[callee].is(ir::SwitchesTasks)) pin();

    // A program's asmsub with no parameters is as good as assembly that stands here, and may read the flags, so
    // loadCpuState puts into the CPU those that it reads before writing them. One with parameters cannot count on them,
    // since loading its arguments changes them.
    const CodeEffects effects = effectsOf(sub);
    if (passed.empty() && sub.form == sema::Sub::Form::Assembly && !sub.isLibrary) loadCpuState({}, effects.readsFirst);

    ValueId instruction = ValueId::None;
    Values results = call(callee, std::move(passed), &instruction);

    // The call defines the flags that it may write, unless it is one of the subs that mask interrupts, which have rules
    // of their own. A result such as `bool @Pc` then overrides that for its flag.
    if (!followInterruptMasking(sub)) defineFlagsAfter(instruction, effects);
    defineReturnedFlags(sub, results);
    return results;
}

// Arguments that leave a sub's parameters as they are, which is what a call that passes nothing does in Prog8. A
// parameter that is no variable has nothing to keep, and gets 0.
Body::Values Body::currentParameters(const sema::Sub& sub) {
    Values current;
    for (const sema::Variable* parameter : sub.parameters) {
        if (isAggregate(*parameter->type)) {
            const Datum own{.type = parameter->type, .memory = Access{.place = placeOf(lowering.variable(*parameter))}};
            if (!lowering.shapes.isLarge(*own.type)) appendScalars(own, current);
            continue;
        }
        const bool isVariable = sub.form == sema::Sub::Form::Plain && parameter->type->isScalar();
        for (const Type type : lowering.passedAs(*parameter->type))
            current.push_back(isVariable ? load(type, placeOf(lowering.variable(*parameter))) : constant(type, 0));
    }
    return current;
}

// A call that the source does not show, for an operation of the language. Unlike callSymbol, it defines no flags. If
// the routine is missing, an error has been recorded and the result is a dummy.
ValueId Body::callHelper(std::string_view qualifiedName, Values passed, Type result) {
    const FunctionId helper = lowering.reachHelper(qualifiedName, span);
    if (helper == FunctionId::None) return result == Type::Void ? ValueId::None : constant(result, 0);

    const Values results = call(helper, std::move(passed));
    return results.empty() ? ValueId::None : results[0];
}

// ---- Intrinsics: library subs that act on state which exists only in the compiler, such as the flags as values

// Null if the sub is an ordinary one.
std::optional<Body::Values> Body::intrinsic(sema::Sub& sub) {
    if (!sub.isLibrary) return std::nullopt;
    const auto is = [&](std::string_view name) { return isLibraryMember(sub, name); };

    // flags/decimal_mode.cpp finds the switches by these stores.
    if (is(library::kSetDecimalMode) || is(library::kClearDecimalMode)) {
        routine.switchesDecimalMode = true;
        const SymbolId mode = decimalModeVariable(lowering);
        store({.symbol = mode}, constant(Type::I8, is(library::kSetDecimalMode) ? 1 : 0));
        return Values{};
    }

    // sys.progstart and sys.progend are labels that the layout defines.
    if (is(library::kProgramStart) || is(library::kProgramEnd)) {
        const char* label = is(library::kProgramEnd) ? library::kProgramEndLabel : library::kProgramStartLabel;
        return Values{resizeUnsigned(address(lowering.linkerSymbol(label)), lowering.typeOf(*sub.results[0].type))};
    }

    if (is(library::kSetCarry) || is(library::kClearCarry)) {
        setCarry(sub, is(library::kSetCarry));
        return Values{};
    }

    if (is(library::kReadFlags)) return Values{readStatusRegister(sub)};
    return std::nullopt;
}

void Body::setCarry(sema::Sub& sub, bool carry) {
    // The library's `sec` or `clc` is needed only if machine code follows, which looks at the CPU's own flag. Where the
    // library writes the sub in Prog8, as for the VM, there is no such instruction.
    if (sub.form == sema::Sub::Form::Assembly && isMachineCodeNext()) call(lowering.reach(sub), {});
    defineFlags({.result = constant(Type::I8, carry ? 1 : 0), .isExplicit = true}, {StatusFlag::Carry});
}

// sys.read_flags gives the 6502's status register, NV-BDIZC, on every machine. The four flags that statements define
// are assembled from their values.
ValueId Body::readStatusRegister(sema::Sub& sub) {
    constexpr std::array<uint8_t, kStatusFlags> kBitNumbers{0, 1, 7, 6};  // by StatusFlag: C, Z, N and V
    constexpr uint8_t kOtherBits = 0b0011'1100;

    // The other bits, such as the interrupt mask, can only come from a real 6502.
    ValueId status = constant(Type::I8, 0);
    if (lowering.machine.is6502()) {
        const ValueId real = call(lowering.reach(sub), {})[0];
        status = binary(Op::And, real, constant(Type::I8, kOtherBits));
    }

    for (const StatusFlag flag : kAllFlags) {
        const ValueId isSet = readFlag(flag);
        const ValueId bit = binary(Op::Shl, isSet, constant(Type::I8, kBitNumbers[index(flag)]));
        status = binary(Op::Or, status, bit);
    }
    return status;
}

// ---- Calls of addresses

// A result is declared only if it is used, since the code at the address need not give one.
Body::Values Body::callAddress(ValueId target, ir::Signature signature, Values passed, ResultUse use) {
    if (use == ResultUse::Used) signature.results = {{Type::I16, wordResultLocation(lowering)}};

    ValueId instruction = ValueId::None;
    Values results =
        callIndirect(resizeUnsigned(target, module.pointerType()), signature, std::move(passed), &instruction);

    // Nothing is known of the code, so it defines every flag.
    defineFlagsAfter(instruction, {});
    return results;
}

// For `extsub @bank ...`: sets the bank in the extsub's trampoline, and gives the address to call. The trampoline is a
// few bytes of code in RAM that switch banks and call the extsub (abi/far_calls.cpp). The bank is a constant, a
// variable, or the result of a sub, its *selector*.
ValueId Body::farCallTo(sema::Sub& sub) {
    // All the calls of one extsub share a trampoline. A constant bank is a part of its initial data.
    const bool isBankConstant = sub.bank != nullptr && sub.bank->is(sema::ExpressionKind::Integer);
    std::optional<FarCall>& far = lowering.routine(lowering.declare(sub)).farCall;
    if (!far) far = makeFarCall(lowering, sub.address, isBankConstant ? sub.bank->integer : 0, span);
    if (!far) return constant(module.pointerType(), 0);  // there was an error

    if (sub.bankSelector != nullptr) {
        // The selector is told which extsub is being called, by its number among all that have a selector.
        const std::vector<sema::Sub*> all = extsubsWithSelectors(lowering.program);
        const ValueId number = constant(Type::I8, std::ranges::find(all, &sub) - all.begin());
        store(far->bank, callSymbol(*sub.bankSelector, {number}).at(0));
    } else if (!isBankConstant) {
        store(far->bank, value(*sub.bank));
    }
    return address(far->code);
}

// callfar(bank, address, word) and callfar2(bank, address, a, x, y, carry). Each call has a trampoline of its own.
Body::Values Body::callFar(const Values& operands, ResultUse use) {
    const std::optional<FarCall> far = makeFarCall(lowering, 0, 0, span);
    if (!far) return {constant(Type::I16, 0)};  // there was an error
    store(far->bank, operands[0]);
    store(far->address, operands[1]);

    const Values passed(operands.begin() + 2, operands.end());
    ir::Signature signature;

    // After the bank and the address, `callfar` has one operand and `callfar2` four.
    if (passed.size() == 1)
        signature.parameters = {{Type::I16, Location::AY}};
    else
        signature.parameters = {
            {Type::I8, Location::A}, {Type::I8, Location::X}, {Type::I8, Location::Y}, {Type::I8, Location::Carry}};
    return callAddress(address(far->code), signature, passed, use);
}

}  // namespace poly8::lower
