// What an assertion leaves in a build that drops its test: whatever its arguments do besides giving a value, so that
// the image does what the tested program did.
#include <algorithm>

#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

// A read of a device may clear a flag, or move on to the next byte.
bool mayReadDevice(const Expression& value) {
    if (value.is(ExpressionKind::Variable)) return value.symbol->as<Variable>().role == Variable::Role::Mapped;
    return value.is(ExpressionKind::Indirect) && !value.operands[0]->type->is(TypeKind::Pointer);
}

bool hasEffects(const Expression* value) {
    if (value->is(ExpressionKind::Call) || mayReadDevice(*value)) return true;
    if (value->is(ExpressionKind::Builtin)) {
        switch (value->builtin) {
            case Builtin::Pop:
            case Builtin::Pokemon:
            case Builtin::Call:
            case Builtin::CallFar:
            case Builtin::CallFar2: return true;
            default: break;
        }
    }
    return std::ranges::any_of(value->operands, hasEffects);
}

}  // namespace

// An argument is kept whole, since `and`, `or` and `if` decide which of its calls are made.
void Checker::keepEffects(const Expression& assertion, Span span, Statements& code) {
    for (const Expression* argument : assertion.operands) {
        if (!hasEffects(argument)) continue;
        auto& statement = newStatement<Evaluate>(span);
        statement.expression = argument;
        code.push_back(&statement);
    }
}

}  // namespace poly8::sema
