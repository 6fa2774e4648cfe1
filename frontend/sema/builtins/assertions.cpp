// The rules for `assert(condition)` and `assert_eq(actual, expected)`. They are checked in every build, and dropped
// later if it has no assertions: see statements/call_statements.cpp.
//
// Terms. `convert` is the implicit conversion, which may refuse; `converts` asks whether it would succeed; `coerce`
// converts with no check. `adaptedArguments` checks the arguments so that a generic call among them takes the other's
// type, as beside `==`.
#include "frontend/sema/builtins/rules.hpp"
#include "frontend/sema/cases/operator_cases.hpp"
#include "frontend/sema/expressions/binary_operations.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"

namespace poly8::sema::rules {
namespace {

// A type that holds both of two constants that `==` has accepted. A first one that is no number is a bool, an address
// or of a distinct type, and its type serves for both.
const Type* typeForConstants(const Types& types, const Expression& actual, const Expression& expected) {
    if (actual.is(ExpressionKind::Real) || expected.is(ExpressionKind::Real)) return types.real();
    if (actual.type->is(TypeKind::Ulong) || expected.type->is(TypeKind::Ulong)) return types.ulong();
    return actual.type->isInteger() || actual.type->is(TypeKind::Enum) ? types.longInteger() : actual.type;
}

// A list beside a struct gives that struct's fields, so the other argument is checked first.
Expressions comparedValues(const BuiltinCall& call) {
    const size_t list = isArrayLiteral(*call.written[0]) ? 0 : 1;
    if (!isArrayLiteral(*call.written[list])) return call.adaptedArguments();

    Expressions values(2, call.argument(1 - list));
    const bool isStruct = values[0]->type->is(TypeKind::Struct);
    values[list] = checkValue(call.checker, *call.written[list], isStruct ? values[0]->type : nullptr);
    return values;
}

}  // namespace

const Expression* assertTrue(const BuiltinCall& call) {
    return call.make(call.types().none(), {checkCondition(call.checker, *call.written[0])});
}

// `assert_eq` accepts what `==` does, so that operator is applied. But the node keeps the two values apart, because a
// failure reports both.
const Expression* assertEqual(const BuiltinCall& call) {
    Checker& checker = call.checker;
    const Type* none = call.types().none();
    const Expressions operands = comparedValues(call);
    const Expression* actual = operands[0];
    const Expression* expected = operands[1];

    // On arrays other than strings, `==` would compare the addresses, which no test means.
    const bool comparesText = actual->type->isString || expected->type->isString;
    const bool comparesArrays = actual->type->isAnyArray() && expected->type->isAnyArray() && !comparesText;
    const bool comparesStructs = actual->type->is(TypeKind::Struct) || expected->type->is(TypeKind::Struct);
    const bool hasList = isArrayLiteral(*call.written[0]) || isArrayLiteral(*call.written[1]);
    if (comparesArrays || (hasList && !comparesStructs))
        return checker.fail(call.span, "'assert_eq' cannot compare arrays; compare their elements in a loop");

    const Expression* equal = applyBinary(checker, Operator::Equal, actual, expected, call.span);
    if (equal->isError()) return equal;

    // A failure can report only scalars, so for texts and structs this is a plain `assert(a == b)`. So it is where a
    // case of `==` decides.
    const bool takesLiteral =
        actual->type != expected->type && (takesCases(*actual->type) || takesCases(*expected->type));
    const bool callsCase = equal->isConstant() ? takesLiteral : !equal->is(ExpressionKind::Binary);
    if (comparesText || comparesStructs || callsCase)
        return call.nodes().builtin(Builtin::Assert, none, call.span, {equal});

    // The comparison has converted its operands to one type, unless it has folded.
    if (equal->is(ExpressionKind::Binary)) return call.make(none, equal->operands);
    const Type* type = typeForConstants(call.types(), *actual, *expected);
    return call.make(none, {coerce(checker, actual, type), coerce(checker, expected, type)});
}

}  // namespace poly8::sema::rules
