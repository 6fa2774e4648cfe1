// A constant's value is an ordinary checked expression that has folded. What the declaration adds is how tightly the
// value is tied to its type: with `ubyte n = 200`, `n * TWO` is 400 for `const uword TWO = 2`, but wraps to 144 for
// `const TWO = 2`.
//
// Terms:
// - A *literal* is a constant whose type the program did not choose, so it can take that of its neighbour. `Literal` is
//   Plain for `2`, Wide for `$0002` (at least a word), Untyped for a `const` without a type (always the smallest type
//   for its value), and No for all else.
// - `hasEitherSign` marks a result such as `w & 15`, which may be assigned without a cast to both the signed and the
//   unsigned type of its width.
// - `isDeclaredLong` marks a use of a `const long`, which calculates in the smallest type for its value; `asDeclared`
//   makes it a long again.
// - A *poisoned* expression has the error type: its mistake has been reported, and must cause no second message.
// - In the context `forConstant`, calls are run at once.
#include "frontend/sema/declarations/constants.hpp"

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/declarations/enums.hpp"
#include "frontend/sema/declarations/type_rules.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/variables/variables.hpp"

namespace poly8::sema {
namespace {

// The value has the declared type as its own, whatever it was calculated from.
const Expression* withDeclaredType(Checker& checker, const Expression* value, const Type* type) {
    Expression* typed = withOwnType(checker, staticValue(checker, convert(checker, value, type)));
    typed->readOnlyAs = nullptr;
    return typed;
}

// A number becomes an Untyped literal. Anything else, such as a bool or an address, keeps the type that it has.
const Expression* withoutDeclaredType(Checker& checker, const Expression* value) {
    if (!value->isConstant() || !value->type->isNumber()) return value;

    NodeFactory& nodes = checker.nodes();
    Expression* untyped = value->type->isInteger() ? nodes.literal(value->integer, value->span) : nodes.copy(value);
    untyped->literal = Literal::Untyped;
    // `const CLEAR = ~MASK` stays a pattern of bits.
    untyped->hasEitherSign = value->hasEitherSign;
    untyped->isAlsoUlong = value->isAlsoUlong;
    return untyped;
}

const Expression* valueOfConst(Checker& checker, Constant& constant) {
    const ScopedContext folding = checker.enter(checker.context().forConstant());
    if (declaresData(checker, constant)) return constantData(checker, constant);

    const auto& declaration = constant.syntax->as<ast::Variables>();
    const Type* type = declaration.type != nullptr ? scalarType(checker, *declaration.type, "a const") : nullptr;

    const ast::Expression* initial = checker.declaredValues().ofName(declaration, constant);
    if (declaration.values.empty())
        checker.report().error(constant.span, "the const " + inQuotes(constant.name) + " needs a value");

    // `initial` is also null if the numbers of names and values differ, which has been reported.
    if (initial == nullptr || (type != nullptr && type->isError())) return checker.nodes().poison(constant.span);

    // Only a scalar can be tested for being static at once. An array becomes one by its conversion, as in
    // `const pointer P = table`, and is tested after that.
    const Expression* value = checkValue(checker, *initial, type);
    if (value->type->isScalar()) value = staticValue(checker, value);
    if (type != nullptr) return withDeclaredType(checker, value, type);
    if (value->isError()) return value;
    return value->type->isScalar() ? withoutDeclaredType(checker, value) : constantData(checker, constant);
}

}  // namespace

void resolveConstant(Checker& checker, Constant& constant) {
    if (constant.syntax->kind == ast::StatementKind::Enum)
        resolveMembers(checker, constant.syntax->as<ast::Enum>(), *constant.parent);
    else
        constant.value = valueOfConst(checker, constant);
}

std::string enumMemberName(const ast::Enum& declared, const ast::Enum::Member& member) {
    return std::string(declared.name.text) + "::" + std::string(member.name.text);
}

}  // namespace poly8::sema
