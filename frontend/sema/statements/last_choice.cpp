// The search follows the last statement of the body, and of each branch of that statement in turn. It does not ask
// whether the other paths return: lowering reports those that do not.
#include "frontend/sema/statements/last_choice.hpp"

#include <algorithm>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/runnable_bodies.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/statements/call_statements.hpp"

namespace poly8::sema {
namespace {

// assert(false), and then a `return` with a zero for each result.
Statements codeForNoMatch(Checker& checker, const Sub& sub, Span span) {
    NodeFactory& nodes = checker.nodes();
    Statements code;
    const Expression* never = nodes.integer(0, checker.types.boolean(), span);
    appendCall(checker, nodes.builtin(Builtin::Assert, checker.types.none(), span, {never}), span, code);

    auto& exit = nodes.newStatement<Return>(span);
    for (const SubResult& result : sub.results) {
        const bool isStruct = result.type->is(TypeKind::Struct);
        exit.values.push_back(isStruct ? nodes.node(ExpressionKind::Compound, result.type, span)
                                       : coerce(checker, nodes.literal(0, span), result.type));
    }
    code.push_back(&exit);
    return code;
}

void completeEndOf(Checker& checker, const Sub& sub, const Statements& body);

// The tree holds its statements as const. The cast is safe because this `else` belongs to the body that is being
// checked, which nothing else has seen. A written `else` that is empty, or is so in a build without assertions, is
// completed too.
void completeElse(Checker& checker, const Sub& sub, const Statements& otherwise, Span choice) {
    if (!std::ranges::all_of(otherwise, [](const Statement* each) { return isAssertion(*each); }))
        return completeEndOf(checker, sub, otherwise);

    for (const Statement* added : codeForNoMatch(checker, sub, choice))
        const_cast<Statements&>(otherwise).push_back(added);
}

void completeEndOf(Checker& checker, const Sub& sub, const Statements& body) {
    if (body.empty()) return;

    const Statement& last = *body.back();
    switch (last.kind) {
        // The choices of an `on` are jumps or calls, so it has no other bodies to follow.
        case StatementKind::On: completeElse(checker, sub, last.as<On>().otherwise, last.span); break;
        case StatementKind::When:
            completeElse(checker, sub, last.as<When>().otherwise, last.span);
            for (const When::Choice& choice : last.as<When>().choices) completeEndOf(checker, sub, choice.body);
            break;
        case StatementKind::If:
            // An `if` gets no `else` itself, since it does not claim to list all cases.
            completeEndOf(checker, sub, last.as<If>().body);
            completeEndOf(checker, sub, last.as<If>().otherwise);
            break;
        default: break;
    }
}

}  // namespace

void completeLastChoice(Checker& checker, Sub& sub) { completeEndOf(checker, sub, sub.body); }

}  // namespace poly8::sema
