// Calls. All arguments are evaluated before any is passed, so a nested call never overwrites one.
#include <algorithm>

#include "backends/lower/body/body.hpp"
#include "backends/lower/body/decimal_mode.hpp"
#include "backends/lower/passes.hpp"

namespace poly8::lower {
namespace {

using ir::Location;
using Kind = FlagDefinition::Kind;

bool endsProgram(const sema::Symbol& sub) {
    return isLibraryMember(sub, "sys", "exit") || isLibraryMember(sub, "sys", "exit2") ||
           isLibraryMember(sub, "sys", "exit3");
}

}  // namespace

Body::Values Body::arguments(const Expression& expression) {
    Values passed;
    for (const Expression* operand : expression.operands) {
        if (!operand->type->is(sema::TypeKind::Slice)) {
            passed.push_back(value(*operand));
            continue;
        }
        const Array whole = array(*operand);
        lowering.alignment.noteValue(*operand);
        passed.push_back(addressOf(whole.start));
        passed.push_back(resize(whole.length, Type::I16, false));
    }
    if (expression.isReversed) std::ranges::reverse(passed);
    return passed;
}

Body::Values Body::lowerCall(const Expression& expression) {
    if (!function.is(ir::FromLibrary)) lowering.alignment.noteCall(expression);
    Values passed = arguments(expression);
    limitCounts(expression, passed);
    if (endsProgram(*expression.symbol) && !defers.empty()) {
        std::vector<Kept> kept;
        for (const ValueId each : passed) kept.push_back(keep(each, true));
        runDefers();
        for (size_t at = 0; at < kept.size(); ++at) passed[at] = fetch(kept[at]);
    }
    return callSymbol(*expression.symbol, std::move(passed));
}

Body::Values Body::callSymbol(sema::Symbol& symbol, Values passed) {
    if (symbol.is(sema::SymbolKind::Label)) return callAddress(address(lowering.label(symbol)), {}, {}, false);
    auto& sub = symbol.as<sema::Sub>();
    if (std::optional<Values> given = intrinsic(sub)) return *given;
    const FunctionId callee = lowering.reach(sub);
    // `on ... call` passes nothing, so the parameters keep their values.
    if (passed.empty())
        for (const sema::Variable* parameter : sub.parameters)
            for (const Type type : lowering.carriedAs(*parameter->type))
                passed.push_back(sub.form == sema::Sub::Form::Plain && parameter->type->isScalar()
                                     ? load(type, placeOf(lowering.variable(*parameter)))
                                     : constant(type, 0));
    // applyConventions calls the extra operand in the extsub's place.
    if (sub.bank != nullptr || sub.bankSelector != nullptr) passed.push_back(farCallTo(sub));
    if (module[callee].is(ir::SwitchesTasks)) pin();

    // An asmsub with no parameters is as good as assembly that stands here.
    const CodeEffects effects = effectsOf(sub);
    if (passed.empty() && sub.form == sema::Sub::Form::Assembly && !sub.isLibrary)
        passLeftovers({}, effects.readsFirst);

    ValueId instruction = ValueId::None;
    Values given = call(callee, std::move(passed), &instruction);
    if (!masksInterrupts(sub)) defineFlagsAfter(instruction, effects);
    for (size_t at = 0; at < given.size(); ++at)
        for (const StatusFlag flag : kAllFlags)
            if (locationNamed(sub.results[at].registerName) == locationOf(flag))
                defineFlags({Kind::Given, given[at]}, {flag});
    return given;
}

std::optional<Body::Values> Body::intrinsic(sema::Sub& sub) {
    if (isLibraryMember(sub, "bcd", "setbcd") || isLibraryMember(sub, "bcd", "clearbcd")) {
        routine.flags.switchesMode = true;
        store({.symbol = decimalModeVariable(lowering)}, constant(Type::I8, sub.name == "setbcd" ? 1 : 0));
        return Values{};
    }
    if (!isLibraryMember(sub, "sys", sub.name)) return {};
    if (sub.name == "progstart" || sub.name == "progend") {
        const SymbolId symbol =
            lowering.linkerSymbol(sub.name == "progend" ? "prog8_program_end" : "prog8_program_start");
        return Values{resize(address(symbol), lowering.typeOf(*sub.results[0].type), false)};
    }
    if (sub.name == "set_carry" || sub.name == "clear_carry") {
        if (sub.form == sema::Sub::Form::Assembly && runsMachineCode(following)) call(lowering.reach(sub), {});
        defineFlags({.result = constant(Type::I8, sub.name == "set_carry" ? 1 : 0), .isDeliberate = true},
                    {StatusFlag::Carry});
        return Values{};
    }
    if (sub.name != "read_flags") return {};
    constexpr std::array<uint8_t, kStatusFlags> kBits{0, 1, 7, 6};
    constexpr uint8_t kOtherBits = 0x3c;
    ValueId status = constant(Type::I8, 0);
    if (lowering.machine.is6502()) status = binary(Op::And, call(lowering.reach(sub), {})[0], like(status, kOtherBits));
    for (const StatusFlag flag : kAllFlags)
        status = binary(Op::Or, status, binary(Op::Shl, readFlag(flag, false), like(status, kBits[index(flag)])));
    return Values{status};
}

ValueId Body::farCallTo(sema::Sub& sub) {
    const bool isConstant = sub.bank != nullptr && sub.bank->is(sema::ExpressionKind::Integer);
    Routine& callee = lowering.routine(lowering.declare(sub));
    if (!callee.farCall) callee.farCall = makeFarCall(lowering, sub.address, isConstant ? sub.bank->integer : 0, span);
    if (!callee.farCall) return constant(module.pointerType(), 0);
    if (sub.bankSelector != nullptr) {
        const std::vector<sema::Sub*> all = selectorCalls(lowering.program);
        const ValueId number = constant(Type::I8, std::ranges::find(all, &sub) - all.begin());
        store(callee.farCall->bank, callSymbol(*sub.bankSelector, {number}).at(0));
    } else if (!isConstant) {
        store(callee.farCall->bank, value(*sub.bank));
    }
    return address(callee.farCall->code);
}

Body::Values Body::callAddress(ValueId target, ir::Signature signature, Values passed, bool isUsed) {
    const Location word = lowering.onVm() ? Location::Any : lowering.machine.is6502() ? Location::AY : Location::D0;
    if (isUsed) signature.results = {{Type::I16, word}};
    ValueId instruction = ValueId::None;
    Values given =
        callIndirect(resize(target, module.pointerType(), false), signature, std::move(passed), &instruction);
    defineFlagsAfter(instruction, {});
    return given;
}

// callfar(bank, address, word) and callfar2(bank, address, a, x, y, carry)
Body::Values Body::callFar(const Values& operands, bool isUsed) {
    const std::optional<FarCall> far = makeFarCall(lowering, 0, 0, span);
    if (!far) return {constant(Type::I16, 0)};
    store(far->bank, operands[0]);
    store(far->address, operands[1]);
    const Values passed(operands.begin() + 2, operands.end());
    ir::Signature signature{{{Type::I16, Location::AY}}};
    if (passed.size() > 1)
        signature.parameters = {
            {Type::I8, Location::A}, {Type::I8, Location::X}, {Type::I8, Location::Y}, {Type::I8, Location::Carry}};
    return callAddress(address(far->code), signature, passed, isUsed);
}

ValueId Body::callHelper(std::string_view library, std::string_view name, Values passed, Type result) {
    const FunctionId helper = lowering.helper(library, name, span);
    if (helper == FunctionId::None) return result == Type::Void ? ValueId::None : constant(result, 0);
    const Values given = call(helper, std::move(passed));
    return given.empty() ? ValueId::None : given[0];
}

}  // namespace poly8::lower
