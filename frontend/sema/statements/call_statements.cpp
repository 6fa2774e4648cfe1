// Most calls become an Evaluate. Two builtin functions do not: `poke` becomes an assignment, and an assertion in a
// build without assertions leaves only the side effects of its arguments, so that the image does what the tested
// program did.
//
//     assert(pop_item() > 0 and n < 9)   ->   evaluate `pop_item() > 0 and n < 9`
//     assert(n < 9)                      ->   nothing
//
// Terms. A *memory-mapped* variable, `&ubyte border = $d020`, names an address and has no storage of its own. An
// Indirect is an access through an address. `pokemon` stores a byte and gives the old one.
#include "frontend/sema/statements/call_statements.hpp"

#include <algorithm>

#include "frontend/sema/builtins/builtins.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/expressions/calls.hpp"
#include "frontend/sema/statements/assignments.hpp"

namespace poly8::sema {
namespace {

// A read of a device may clear a flag, or move on to the next byte. Memory behind a typed pointer is taken to be plain
// data; that is an assumption, and a device that is read through one inside an assertion is not read without it. Taking
// a mapped variable's address counts as a read, which only keeps more than is needed.
bool mayReadDevice(const Expression& value) {
    if (value.is(ExpressionKind::Variable)) return value.symbol->as<Variable>().role == Variable::Role::Mapped;
    return value.is(ExpressionKind::Indirect) && !value.operands[0]->type->is(TypeKind::Pointer);
}

// Only the builtin functions that give a value are listed, since no other can be part of an argument.
bool builtinHasEffects(Builtin builtin) {
    switch (builtin) {
        case Builtin::Pop:
        case Builtin::Pokemon:
        case Builtin::Call:
        case Builtin::CallFar:
        case Builtin::CallFar2: return true;
        default: return false;
    }
}

bool hasEffects(const Expression* value) {
    if (value->is(ExpressionKind::Call) || mayReadDevice(*value)) return true;
    if (value->is(ExpressionKind::Builtin) && builtinHasEffects(value->builtin)) return true;
    return std::ranges::any_of(value->operands, hasEffects);
}

bool isAssertion(const Expression& call) {
    return call.is(ExpressionKind::Builtin) &&
           (call.builtin == Builtin::Assert || call.builtin == Builtin::AssertEqual);
}

void appendEvaluation(Checker& checker, const Expression* expression, Span span, Statements& code) {
    auto& statement = checker.nodes().newStatement<Evaluate>(span);
    statement.expression = expression;
    code.push_back(&statement);
}

}  // namespace

void checkCallStatement(Checker& checker, const ast::CallStatement& written, Statements& code) {
    const Expression* call = checkCall(checker, *written.call);
    if (call->isError()) return;

    if (!written.isVoid && !resultsOf(checker, *call).empty())
        checker.report().warning(written.span, "the result of " +
                                                   checker.report().excerpt(written.call->operands[0]->span) +
                                                   " is not used; write 'void' before the call to say so");
    appendCall(checker, call, written.span, code);
}

void appendCall(Checker& checker, const Expression* call, Span span, Statements& code) {
    // The checked `poke` has two operands: the memory that it writes, and the value.
    if (isPoke(*call)) {
        code.push_back(makeAssignment(checker, call->operands[0], call->operands[1], span));
    } else if (isAssertion(*call) && !checker.settings().asserts) {
        // An argument is kept whole, since `and`, `or` and `if` decide which of its calls are made.
        for (const Expression* argument : call->operands)
            if (hasEffects(argument)) appendEvaluation(checker, argument, span, code);
    } else {
        appendEvaluation(checker, call, span, code);
    }
}

}  // namespace poly8::sema
