// The ways to check an argument that several of the builtin functions share.
//
// Terms. A *literal* is a constant whose type the program did not choose, so it can take that of its neighbour;
// `Literal::No` marks all else. `convert` is the implicit conversion, which may refuse; `converts` asks whether it
// would succeed; `coerce` converts with no check.
#include "frontend/sema/builtins/builtin_call.hpp"

#include "frontend/program/numbers.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"

namespace poly8::sema {

std::string BuiltinCall::role() const { return "an argument of " + inQuotes(row.name); }

const Expression* BuiltinCall::argument(size_t index) const { return checkValue(checker, *written[index]); }

Expressions BuiltinCall::openArguments() const { return checkAlike(checker, written); }

Expressions BuiltinCall::adaptedArguments() const { return finalizeTogether(checker, openArguments()); }

const Expression* BuiltinCall::widenedArgument(uint32_t size) const {
    return widened(checkOpenValue(checker, *written[0]), size);
}

// The function asks only for a width, so the value keeps the sign that its literals need.
const Expression* BuiltinCall::widened(const Expression* value, uint32_t size) const {
    if (!isOpen(value)) return value;
    // `lowest` is the least value that the type must hold.
    const bool isSigned = value->open->constraint.lowest < 0;
    return finalize(checker, value, {types().integer(size, isSigned)});
}

const Expression* BuiltinCall::bitsArgument(size_t index, const Type* type) const {
    // Only a type that is wider than a byte can widen an open value, or take a sub's address: `pushw(handler)`.
    const Expression* value = type->scalarSize > 1 ? checkArgument(checker, *written[index], type) : argument(index);
    value = plainInteger(checker, value);

    const bool differsOnlyInSign =
        value->type->isInteger() && type->isInteger() && value->type->scalarSize == type->scalarSize;
    return differsOnlyInSign ? coerce(checker, value, type) : convert(checker, value, type);
}

const Expression* BuiltinCall::addressArgument(size_t index) const {
    return toAddress(checker, checkArgument(checker, *written[index], types().address()));
}

const Expression* BuiltinCall::make(const Type* type, Expressions operands) const {
    return nodes().builtin(row.builtin, type, span, std::move(operands));
}

const Expression* BuiltinCall::folded(int64_t value, const Type* type, const Expression* from) const {
    Expression* made = nodes().integer(value, type, span);
    made->literal = from->literal == Literal::No ? Literal::No : Literal::Plain;
    made->isAlsoUlong = from->isAlsoUlong && value == from->integer;
    return made;
}

const Expression* BuiltinCall::folded(int64_t value, const Expression* from) const {
    return folded(value, smallestType(types(), value, value), from);
}

}  // namespace poly8::sema
