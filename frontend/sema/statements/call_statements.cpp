// Most calls become an Evaluate, but `poke` becomes an assignment.
#include "frontend/sema/statements/call_statements.hpp"

#include "frontend/sema/builtins/builtins.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/expressions/calls.hpp"
#include "frontend/sema/statements/assignments.hpp"

namespace poly8::sema {
namespace {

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
    } else {
        appendEvaluation(checker, call, span, code);
    }
}

}  // namespace poly8::sema
