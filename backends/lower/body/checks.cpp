// Run-time checks and assertions. They are plain branches, so the optimizer removes those that cannot fail. The VM
// stops by itself, with a trace; on a real CPU the library prints the place and ends the program.
#include <filesystem>

#include <algorithm>

#include "backends/lower/body/body.hpp"

namespace poly8::lower {

void Body::require(ValueId holds, ir::TrapKind kind, const Values& reported) {
    const BlockId passed = function.addBlock();
    const BlockId failed = function.addBlock();
    branch(holds, passed, failed);
    block = failed;
    Values shown;
    for (const ValueId each : reported)
        shown.push_back(typeOf(each) == Type::Float ? each : resize(each, Type::I32, false));
    if (lowering.onVm()) {
        emit(Op::Trap, Type::Void, shown, ir::index(kind));
    } else {
        const Sources& sources = lowering.sources;
        if (kind == ir::TrapKind::AssertEqFloat) shown.clear();
        shown.resize(2, constant(Type::I32, 0));

        // Without its folder, so that the image does not depend on how the path was typed.
        const std::string file = std::filesystem::path(sources.file(span.file).name).filename().string();
        callHelper("prog8_check", "fail",
                   {constant(Type::I8, ir::index(kind)), address(lowering.text(file)),
                    constant(Type::I32, sources.position(span).line), shown[0], shown[1]},
                   Type::Void);
        emit(Op::Unreachable, Type::Void);
    }
    start(passed);
}

void Body::checkBounds(ValueId position, const Array& whole) {
    const Type type = typeOf(position);
    ValueId holds = ValueId::None;
    if (function.isConstant(whole.length)) {
        const uint64_t limit = function.constantOf(whole.length) + (whole.type->isString ? 1 : 0);
        if (limit > ir::maskOf(type) || (function.isConstant(position) && function.constantOf(position) < limit))
            return;
        holds = binary(Op::ULt, position, constant(type, limit));
    } else {
        const Type wide = std::max(type, Type::I16);
        const ValueId widened = resize(position, wide, false);
        holds = binary(Op::ULt, widened, resize(whole.length, wide, false));
    }
    require(holds, ir::TrapKind::Bounds, {position, whole.length});
}

void Body::checkDivisor(ValueId divisor) {
    if (!checks() || (function.isConstant(divisor) && !function.isConstant(divisor, 0))) return;
    const ValueId zero = like(divisor, 0);
    require(typeOf(divisor) == Type::Float ? invert(equal(divisor, zero)) : binary(Op::Ne, divisor, zero),
            ir::TrapKind::DivisionByZero);
}

void Body::assertEqual(const Expression& expression, const Values& operands) {
    const sema::Type& type = *expression.operands[0]->type->base();
    const ValueId holds = equal(operands[0], operands[1]);
    if (type.is(sema::TypeKind::Float)) return require(holds, ir::TrapKind::AssertEqFloat, operands);
    require(holds, type.is(sema::TypeKind::Bool) ? ir::TrapKind::AssertEqBool : ir::TrapKind::AssertEq,
            {resize(operands[0], Type::I32, type.isSigned), resize(operands[1], Type::I32, type.isSigned)});
}

}  // namespace poly8::lower
