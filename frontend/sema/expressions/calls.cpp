// The callee is found before any argument is checked, since a list such as `[1, 2]` takes its type from the parameter.
//
// Terms:
// - An *open* value is one such as the generic call `factorial(6)`, whose integer type is still to be chosen by its
//   *receiver*, the place that takes it; `finalize` tells it that type and gives the real node.
// - A *poisoned* expression has the error type: its mistake has been reported, and must cause no second message.
// - A *generic* callee is a generic sub or an overload, either of which needs its types to be inferred.
#include "frontend/sema/expressions/calls.hpp"

#include "frontend/sema/builtins/builtins.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/evaluation.hpp"
#include "frontend/sema/expressions/comparisons_in_lists.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/expressions/generic_calls.hpp"
#include "frontend/sema/generics/sub_arguments.hpp"
#include "frontend/sema/references/arguments.hpp"
#include "frontend/sema/references/slices.hpp"

namespace poly8::sema {
namespace {

// False after an error.
bool requireArity(Checker& checker, const Symbol& callee, size_t wanted, size_t given, Span span) {
    if (wanted == given) return true;
    checker.report()
        .error(span, inQuotes(callee.name) + " takes " + counted(wanted, "argument") + ", not " + std::to_string(given))
        .note(callee.span, "it is declared here");
    return false;
}

// The call is faulty, but its arguments are still checked, so that their own errors are found in the same run. The
// error type is expected of each, which keeps a list from complaining that it has no type.
const Expression* abandonCall(Checker& checker, const ast::Expressions& arguments, Span span) {
    for (const ast::Expression* argument : arguments) {
        allowSlice(checker, *argument);
        checkValue(checker, *argument, checker.types.error());
    }
    return checker.nodes().poison(span);
}

const Expression* callSub(Checker& checker, Sub& sub, const ast::Expressions& written, Span span) {
    // Its signature is not complete yet, as in `sub f(pointer p @holds(f(0)))`. A call in its body is fine.
    if (sub.resolution != Progress::Done)
        return checker.fail(span, inQuotes(sub.name) + " cannot be called in its own declaration");
    if (!requireArity(checker, sub, sub.parameters.size(), written.size(), span))
        return abandonCall(checker, written, span);

    Expressions arguments;
    for (size_t i = 0; i < written.size(); i++)
        arguments.push_back(checkArgument(checker, *written[i], sub.parameters[i]->type));
    return makeCall(checker, sub, std::move(arguments), span);
}

// A label can be called like a sub without parameters or results.
const Expression* callLabel(Checker& checker, Symbol& label, size_t argumentCount, Span span) {
    if (!requireArity(checker, label, 0, argumentCount, span)) return checker.nodes().poison(span);

    Expression* call = checker.nodes().node(ExpressionKind::Call, checker.types.none(), span);
    call->symbol = &label;
    return call;
}

const Expression* callGeneric(Checker& checker, Symbol& generic, const ast::Expression& written,
                              const ast::Expressions& arguments) {
    const size_t parameterCount = generic.syntax->as<ast::Sub>().parameters.size();
    if (!requireArity(checker, generic, parameterCount, arguments.size(), written.span))
        return abandonCall(checker, arguments, written.span);
    return checkGenericCall(checker, generic, written, arguments);
}

}  // namespace

const Expression* checkCall(Checker& checker, const ast::Expression& written, const Receivers& receivers) {
    return finalize(checker, checkOpenCall(checker, written), receivers);
}

const Expression* checkOpenCall(Checker& checker, const ast::Expression& written) {
    const Span span = written.span;
    const ast::Expression& callee = *written.operands[0];
    // `listItems` restores comparisons such as `a < b, c > (d)`, which the parser has taken for one generic call.
    const ast::Expressions arguments = listItems(checker, std::span(written.operands).subspan(1));

    if (isSliceCall(checker, written)) return checkSlice(checker, written, arguments);
    if (const Expression* start = checkStartOfSlice(checker, written)) return start;

    // The language has no values of a sub's type, so a callee is always a name, or what the specializer made of one.
    if (isSubParameter(callee)) return checkSubParameterCall(checker, written, arguments);
    const ast::Path path = pathOf(callee);
    if (path.empty())
        return checker.fail(
            callee.span, checker.report().excerpt(callee.span) + " cannot be called; call(address) calls an address");
    const Found found = checker.names().findCallee(path);
    if (found.failed()) return abandonCall(checker, arguments, span);

    // `partsUsed` is how many parts of a dotted name the symbol accounts for; the rest are fields. So this is null for
    // `enemy.move`, and also for a builtin function, which has no symbol.
    Symbol* symbol = found.partsUsed == path.size() ? found.symbol : nullptr;
    if (symbol != nullptr)
        for (const ast::Expression* argument : arguments) allowSlice(checker, *argument);
    if (symbol != nullptr && isGenericCallee(*symbol)) return callGeneric(checker, *symbol, written, arguments);
    if (!written.types.empty())
        return checker.fail(span, inQuotes(dotted(path)) + " is not a generic sub, so it takes no type arguments");
    if (found.symbol == nullptr) return checkBuiltinCall(checker, found.builtin, written, arguments);

    if (symbol == nullptr) {
        checker.names().findSymbol(path);  // for its error about the parts that are left over
        return abandonCall(checker, arguments, span);
    }
    if (symbol->is(SymbolKind::Sub)) return callSub(checker, symbol->as<Sub>(), arguments, span);
    if (symbol->is(SymbolKind::Label)) return callLabel(checker, *symbol, arguments.size(), span);

    checker.report().error(callee.span,
                           inQuotes(dotted(path)) + " is " + describe(*symbol) + ", which cannot be called");
    return abandonCall(checker, arguments, span);
}

const Expression* makeCall(Checker& checker, Sub& named, Expressions arguments, Span span) {
    BoundCall bound = bindArguments(checker, named, arguments, span);
    if (bound.callee == nullptr) return checker.nodes().poison(span);
    Sub& sub = *bound.callee;
    arguments = std::move(bound.operands);

    // A call with no result or with several has the type Void. resultsOf gives their types.
    const Type* type = sub.results.size() == 1 ? sub.results[0].type : checker.types.none();
    Expression* call = checker.nodes().node(ExpressionKind::Call, type, span, std::move(arguments));
    call->symbol = &sub;

    // Where the language needs a constant, the call is run at once. Elsewhere it is the optimizer's to fold.
    return checker.context().needsConstant ? evaluateIfKnown(checker, call) : call;
}

std::vector<const Type*> resultsOf(const Checker& checker, const Expression& expression) {
    if (!expression.type->is(TypeKind::Void)) return {expression.type};

    std::vector<const Type*> results;
    if (expression.is(ExpressionKind::Builtin)) {
        // These are the only builtin functions with several results.
        if (expression.builtin == Builtin::DivMod) results.assign(2, expression.operands[0]->type);
        if (expression.builtin == Builtin::Lmh) results.assign(3, checker.types.ubyte());
    } else if (expression.is(ExpressionKind::Call) && expression.symbol->is(SymbolKind::Sub)) {
        for (const SubResult& each : expression.symbol->as<Sub>().results) results.push_back(each.type);
    }
    return results;
}

}  // namespace poly8::sema
