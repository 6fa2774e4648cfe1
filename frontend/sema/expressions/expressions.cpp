// Dispatches on the kind of an expression, and checks those that need no file of their own: numbers and casts.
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
#include "frontend/sema/expressions/if_expressions.hpp"
#include "frontend/sema/expressions/indexing.hpp"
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

    // A decimal number that needs all 32 bits is a ulong. It also gives its bits to a long, as in `hash = 2166136261`.
    if (!isBitPattern && literal.integer > INT32_MAX && wanted != types.longInteger()) {
        if (wanted == types.real())
            return checker.nodes().real(static_cast<double>(literal.integer), literal.span, Literal::Plain);
        return checker.nodes().literal(literal.integer, literal.span);
    }

    // `wrap` reads the 32 bits as a long, and `literal` gives the smallest type for that value. But `$ffffffff` is the
    // long -1, and must not shrink to the byte -1.
    Expression* made = checker.nodes().literal(wrap(literal.integer, *types.longInteger()), literal.span);
    made->isAlsoUlong = made->integer < 0;
    if (made->isAlsoUlong) made->type = types.longInteger();

    // Leading zeros ask for a word, though never for a long. A Wide literal keeps that width beside a byte: with
    // `ubyte n`, `n * $0002` is calculated in a uword.
    if (isBitPattern && isWrittenWide(literal.text)) {
        made->literal = Literal::Wide;
        if (made->type->scalarSize == 1) made->type = types.uword();
    }
    return made;
}

// A cast expects nothing of its operand: `factorial(6) as uword` calculates in bytes. Only a typed pointer or a struct
// is passed down, so that `[1, 2] as ^^Point` is a struct instance.
const Expression* checkCast(Checker& checker, const ast::Expression& written) {
    const Type* type = valueType(checker, *written.types[0], "the type of a cast");
    const bool takesList = type->is(TypeKind::Pointer) || type->is(TypeKind::Struct);
    const Expression* operand = checkValue(checker, *written.operands[0], takesList ? type : nullptr);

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

// `^^Enemy : ["grum", 400]`, where the `^^` may be left out. Without it, and where that very struct is wanted, the list
// is a value of the struct and no pointer.
const Expression* checkTypedList(Checker& checker, const ast::Expression& written, const Type* wanted) {
    const Type* type = elementType(checker, *written.types[0]);
    if (type->is(TypeKind::Struct) && type == wanted) return checkStructValue(checker, written, wanted);
    if (type->is(TypeKind::Struct)) type = checker.types.pointerTo(type);

    if (type->isError()) return checker.nodes().poison(written.span);
    if (!type->isPointerToStruct())
        return checker.fail(written.types[0]->span, name(*type) + " is not a pointer to a struct");
    return checkStructLiteral(checker, written, type);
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
        case Comprehension:
        case Array: return checkArrayLiteral(checker, written, wanted);
        case StructLiteral: return checkTypedList(checker, written, wanted);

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
        case If: return checkIfExpression(checker, written, wanted);
        case FlagTest: return checkFlagTest(checker, written);

        // The few places that allow these two look for them before they get here.
        case Type: return refuseTypeAsValue(checker, written);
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

Expressions checkAlike(Checker& checker, std::span<ast::Expression* const> written, const Type* wanted) {
    Expressions values(written.size());
    const Type* wantedOfLists = wanted;
    for (size_t i = 0; i < written.size(); i++) {
        if (isListOrChoiceOfLists(*written[i])) continue;
        values[i] = checkOpenValue(checker, *written[i], wanted);
        if (values[i]->type->is(TypeKind::Struct)) wantedOfLists = values[i]->type;
    }

    for (size_t i = 0; i < written.size(); i++)
        if (values[i] == nullptr) values[i] = checkOpenValue(checker, *written[i], wantedOfLists);
    return values;
}

bool isListOrChoiceOfLists(const ast::Expression& written) {
    using enum ast::ExpressionKind;
    if (written.kind != If) return written.kind == Array || written.kind == Comprehension;
    return isListOrChoiceOfLists(*written.operands[1]) && isListOrChoiceOfLists(*written.operands[2]);
}

const Expression* checkArgument(Checker& checker, const ast::Expression& written, const Type* wanted) {
    // A number converts to a pointer, so `txt.print('a')` would take the character's code for the address of a text.
    if (wanted == checker.types.text() && written.kind == ast::ExpressionKind::Character)
        return checker.fail(written.span, "a string is needed here, not a character; write it in double quotes");

    // Programs keep addresses in integers too. Where nothing is wanted, a sub's name can mean nothing but its address.
    const bool mayWantAddress = wanted == nullptr || wanted->isAnyPointer() ||
                                wanted == checker.types.addressInteger() ||
                                (wanted->isInteger() && wanted->scalarSize == 4);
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

    const bool isComparable = value->type->isNumber() || value->type->isAnyPointer() || value->type->is(TypeKind::Enum);
    return checker.fail(value->span, "a condition must be a bool, not " + name(*value->type) +
                                         (isComparable ? "; compare it, as in '!= 0'" : ""));
}

}  // namespace poly8::sema
