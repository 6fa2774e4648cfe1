// Dispatches on the kind of an expression, and checks those that need no file of their own: numbers, casts and
// if-expressions.
//
// Terms:
// - A *place* is an expression that can be assigned to.
// - `convert` is the implicit conversion, which may refuse; `converts` asks whether it would succeed; `coerce` converts
//   with no check.
// - `canMakeValues` charges work to the limit on a program's size, and `canGoDeeper` tests that on the checker's
//   recursion; past a limit each reports an error and gives false.
// - `finalize` tells an open value the type that its receiver expects, and gives the real node. `decay` turns an array
//   into its address.
#include "frontend/sema/expressions/expressions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/array_literals.hpp"
#include "frontend/sema/constants/struct_literals.hpp"
#include "frontend/sema/constants/text.hpp"
#include "frontend/sema/declarations/type_names.hpp"
#include "frontend/sema/declarations/type_rules.hpp"
#include "frontend/sema/expressions/calls.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/indexing.hpp"
#include "frontend/sema/expressions/operand_types.hpp"
#include "frontend/sema/expressions/operators.hpp"
#include "frontend/sema/expressions/places.hpp"

namespace poly8::sema {
namespace {

// Whether a hexadecimal or binary number is written with more digits than a byte has, as `$00ff` is.
bool isWrittenWide(std::string_view spelling) {
    // The first character is the `$` or the `%`.
    const auto digits = std::ssize(spelling) - 1 - std::ranges::count(spelling, '_');
    return digits > (spelling.starts_with('$') ? 2 : 8);
}

// A number has the smallest type that holds it, and is unsigned if it can be.
const Expression* checkInteger(Checker& checker, const ast::Expression& literal, const Type* wanted) {
    const Types& types = checker.types;
    const bool isBitPattern = literal.text.starts_with('$') || literal.text.starts_with('%');

    // A decimal number that needs all 32 bits gives its value to a float, and its bits to a long, as in
    // `hash = 2166136261`. Inside a calculation it would be negative without looking so.
    if (!isBitPattern && literal.integer > INT32_MAX && wanted != types.longInteger()) {
        if (wanted == types.real())
            return checker.nodes().real(static_cast<double>(literal.integer), literal.span, Literal::Plain);
        return checker.fail(literal.span, fmt::format("'{}' is too large for a long; write ${:08x} for the negative "
                                                      "long with these bits, or {}.0 for a float",
                                                      literal.text, literal.integer, literal.text));
    }

    // `wrap` reads the 32 bits as a long, and `literal` gives the smallest type for that value. But `$ffffffff` is the
    // long -1, and must not shrink to the byte -1.
    Expression* made = checker.nodes().literal(wrap(literal.integer, *types.longInteger()), literal.span);
    if (made->integer < 0) made->type = types.longInteger();

    // Leading zeros ask for a word, though never for a long. A Wide literal keeps that width beside a byte: with
    // `ubyte n`, `n * $0002` is calculated in a uword.
    if (isBitPattern && isWrittenWide(literal.text)) {
        made->literal = Literal::Wide;
        if (made->type->scalarSize == 1) made->type = types.uword();
    }
    return made;
}

// A cast expects nothing of its operand: `factorial(6) as uword` calculates in bytes. Only a typed pointer is passed
// down, so that `[1, 2] as ^^Point` is a struct instance.
const Expression* checkCast(Checker& checker, const ast::Expression& written) {
    const Type* type = scalarType(checker, *written.types[0], "the type of a cast");
    const Expression* operand = checkValue(checker, *written.operands[0], type->is(TypeKind::Pointer) ? type : nullptr);

    // A split array that is cast to an integer says which bytes are meant, as `&<words` does.
    if (operand->type->isSplit() && type->isInteger())
        operand = addressOfPlace(checker, operand, Operator::LsbAddress, operand->span);
    return cast(checker, operand, type, written.span);
}

// `p^^`, which dereferences a typed pointer. With `^^Node nodes`, `nodes[i]` is the struct already. But Prog8 spells it
// `nodes[i]^^` as a target, so in that form the `^^` does nothing.
const Expression* checkDereference(Checker& checker, const ast::Expression& written) {
    const Expression* operand = checkValue(checker, *written.operands[0]);
    const bool isIndexed = written.operands[0]->kind == ast::ExpressionKind::Index;
    if (isIndexed && operand->type->is(TypeKind::Struct)) return operand;
    return dereference(checker, operand, written.span);
}

// `^^Enemy : ["grum", 400]`, where the `^^` may be left out.
const Expression* checkTypedList(Checker& checker, const ast::Expression& written) {
    const Type* type = elementType(checker, *written.types[0]);
    if (type->is(TypeKind::Struct)) type = checker.types.pointerTo(type);

    if (type->isError()) return checker.nodes().poison(written.span);
    if (!type->isPointerToStruct())
        return checker.fail(written.types[0]->span, name(*type) + " is not a pointer to a struct");
    return checkStructLiteral(checker, written, type);
}

// The type of `if c then one else other`, or null if the branches have none in common.
const Type* commonBranchType(Checker& checker, const Expression* one, const Expression* other) {
    if (one->type == other->type) return one->type;

    // Numbers meet as the operands of `+` do. But two constants are not combined, so the type must hold each as it is:
    // `if c then 200 else -1` is a word.
    if (one->type->isNumber() && other->type->isNumber()) {
        if (!one->is(ExpressionKind::Integer) || !other->is(ExpressionKind::Integer))
            return commonType(checker.types, one, other);
        return smallestType(checker.types, std::min(one->integer, other->integer),
                            std::max(one->integer, other->integer),
                            std::max(one->type->scalarSize, other->type->scalarSize));
    }

    // `if c then node else 0`
    if (one->type->isAnyPointer() && converts(checker, other, one->type)) return one->type;
    if (other->type->isAnyPointer() && converts(checker, one, other->type)) return other->type;
    return nullptr;
}

const Expression* makeIf(Checker& checker, const Expression* condition, const Expressions& branches, Span span) {
    NodeFactory& nodes = checker.nodes();
    const Expression* one = decay(checker, branches[0]);
    const Expression* other = decay(checker, branches[1]);
    if (condition->isError() || one->isError() || other->isError()) return nodes.poison(span);

    const Type* type = commonBranchType(checker, one, other);
    if (type == nullptr || !type->isScalar())
        return checker.fail(span, "the values of this if-expression, " + name(*one->type) + " and " +
                                      name(*other->type) + ", have no common type");
    one = coerce(checker, one, type);
    other = coerce(checker, other, type);
    if (!condition->isConstant()) return nodes.node(ExpressionKind::If, type, span, {condition, one, other});

    // if true then a else b  ->  a. The conversion changes no value. It keeps the result from being a place, so that
    // the program cannot assign to it or take its address, as it could not with a run-time condition.
    const Expression* chosen = condition->integer != 0 ? one : other;
    return chosen->isConstant() ? chosen : nodes.conversion(chosen, type, span);
}

const Expression* checkIf(Checker& checker, const ast::Expression& written, const Type* wanted) {
    const Expression* condition = checkCondition(checker, *written.operands[0]);
    Expressions branches = {checkOpenValue(checker, *written.operands[1], wanted),
                            checkOpenValue(checker, *written.operands[2], wanted)};

    // Unlike operands, the branches are never combined. So an open one takes the receiver's type even if the other
    // branch is narrower: `uword w = if c then factorial(6) else n`.
    if (wanted != nullptr)
        for (const Expression*& branch : branches) branch = finalize(checker, branch, {wanted});

    const auto combine = [&checker, &written, condition](const Expressions& finalized) {
        return makeIf(checker, condition, finalized, written.span);
    };
    return combineOrLeaveOpen(checker, branches, written.span, combine);
}

// A call inside an expression must have exactly one result.
const Expression* checkCallAsValue(Checker& checker, const ast::Expression& written) {
    const Expression* call = checkOpenCall(checker, written);

    // Void is the type of a call with no result, or with several.
    if (!call->type->is(TypeKind::Void)) return call;

    // It is finalized only to count its results for the message.
    call = finalize(checker, call, {});
    if (call->isError()) return call;

    const size_t count = resultsOf(checker, *call).size();
    const std::string callee = checker.report().excerpt(written.operands[0]->span);
    if (count == 0) return checker.fail(written.span, callee + " returns no value");
    return checker.fail(written.span, callee + " returns " + counted(count, "value") +
                                          ", so it cannot be used as one; assign them, with 'void' for any not wanted");
}

const Expression* checkFlagTest(Checker& checker, const ast::Expression& written) {
    Expression* test = checker.nodes().node(ExpressionKind::FlagTest, checker.types.boolean(), written.span);
    test->flag = written.flag;
    return test;
}

const Expression* checkByKind(Checker& checker, const ast::Expression& written, const Type* wanted) {
    using enum ast::ExpressionKind;
    const Span span = written.span;
    switch (written.kind) {
        case Error: return checker.nodes().poison(span);

        case Integer: return checkInteger(checker, written, wanted);
        case Float: return checker.nodes().real(written.real, span, Literal::Plain);
        case Boolean: return checker.nodes().boolean(written.integer != 0, span);
        case Character:
        case String: return checkTextLiteral(checker, written);
        case Range:
        case RangeDown:
        case Array: return checkArrayLiteral(checker, written, wanted);
        case StructLiteral: return checkTypedList(checker, written);

        case Name:
        case Member: return checkName(checker, written);
        case Dereference: return checkDereference(checker, written);
        case Index: return checkIndex(checker, written);
        case Memory: return memoryAt(checker, checkValue(checker, *written.operands[0]), checker.types.ubyte(), span);

        case Prefix: return checkPrefix(checker, written, wanted);
        case Binary:
            // `[0] * 8` is parsed as a product.
            return isArrayLiteral(written) ? checkArrayLiteral(checker, written, wanted)
                                           : checkBinary(checker, written);
        case Cast: return checkCast(checker, written);
        case Call: return checkCallAsValue(checker, written);
        case If: return checkIf(checker, written, wanted);
        case FlagTest: return checkFlagTest(checker, written);

        // The few places that allow these two look for them before they get here.
        case Type: return checker.fail(span, checker.report().excerpt(span) + " is a type, not a value");
        case Void: return checker.fail(span, "'void' only skips a result of a call");
    }
    return checker.nodes().poison(span);
}

}  // namespace

const Expression* checkValue(Checker& checker, const ast::Expression& written, const Type* wanted) {
    const Expression* value = checkOpenValue(checker, written, wanted);
    return isOpen(value) ? finalize(checker, value, {wanted}) : value;
}

// Every expression passes through here, so this is where the checker's limits are enforced.
const Expression* checkOpenValue(Checker& checker, const ast::Expression& written, const Type* wanted) {
    if (!checker.canGoDeeper(written.span) || !checker.canMakeValues(1, written.span))
        return checker.nodes().poison(written.span);

    const ScopedDepth deeper = checker.goDeeper();
    return checkByKind(checker, written, wanted);
}

const Expression* checkArgument(Checker& checker, const ast::Expression& written, const Type* wanted) {
    // A number converts to a pointer, so `txt.print('a')` would take the character's code for the address of a text.
    if (wanted == checker.types.text() && written.kind == ast::ExpressionKind::Character)
        return checker.fail(written.span, "a string is needed here, not a character; write it in double quotes");

    // Programs keep addresses in integers too. Where nothing is wanted, a sub's name can mean nothing but its address.
    const bool mayWantAddress = wanted == nullptr || wanted->isAnyPointer() ||
                                wanted == checker.types.addressInteger() || wanted == checker.types.longInteger();
    if (mayWantAddress && checker.names().namesCode(written))
        return checker.nodes().symbolAddress(checker.names().findSymbol(pathOf(written)), written.span);
    return checkValue(checker, written, wanted);
}

const Expression* checkConverted(Checker& checker, const ast::Expression& written, const Type* type) {
    return convert(checker, checkValue(checker, written, type), type);
}

const Expression* checkCondition(Checker& checker, const ast::Expression& written) {
    return toCondition(checker, checkValue(checker, written));
}

const Expression* toCondition(Checker& checker, const Expression* value) {
    if (value->isError() || value->type->is(TypeKind::Bool)) return value;

    const bool isComparable = value->type->isNumber() || value->type->isAnyPointer();
    return checker.fail(value->span, "a condition must be a bool, not " + name(*value->type) +
                                         (isComparable ? "; compare it, as in '!= 0'" : ""));
}

}  // namespace poly8::sema
