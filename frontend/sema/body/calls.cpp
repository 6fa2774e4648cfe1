// Finds what a call calls. Once the callee is known, the arguments convert to its parameters.
#include <algorithm>

#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

bool hasArity(Checker& checker, const Symbol& callee, size_t wanted, size_t given, Span span) {
    if (wanted == given) return true;
    checker
        .error(span, inQuotes(callee.name) + " takes " + counted(wanted, "argument") + ", not " + std::to_string(given))
        .note(callee.span, "it is declared here");
    return false;
}

// For their own errors, and so that their names count as used.
const Expression* skipArguments(Checker& checker, const ast::Expressions& arguments, Span span) {
    for (const ast::Expression* argument : arguments) checker.value(*argument, checker.types.error());
    return checker.faulty(span);
}

const Expression* callSub(Checker& checker, Sub& sub, const ast::Expressions& written, Span span) {
    if (sub.resolution != Progress::Done)
        return checker.fail(span, inQuotes(sub.name) + " cannot be called in its own declaration");
    if (!hasArity(checker, sub, sub.parameters.size(), written.size(), span))
        return skipArguments(checker, written, span);
    Expressions arguments;
    for (size_t i = 0; i < written.size(); i++) arguments.push_back(checker.item(*written[i], sub.parameters[i]->type));
    return checker.call(sub, std::move(arguments), span);
}

const Expression* callLabel(Checker& checker, Symbol& label, size_t argumentCount, Span span) {
    if (!hasArity(checker, label, 0, argumentCount, span)) return checker.faulty(span);
    Expression* made = checker.node(ExpressionKind::Call, checker.types.none(), span);
    made->symbol = &label;
    return made;
}

}  // namespace

const Expression* Checker::checkCall(const ast::Expression& written, const Receivers& receivers) {
    return settle(openCall(written), receivers);
}

const Expression* Checker::openCall(const ast::Expression& written) {
    const ast::Expression& callee = *written.operands[0];
    const ast::Expressions arguments = listItems(std::span(written.operands).subspan(1));
    const ast::Path path = pathOf(callee);
    if (path.empty())
        return fail(callee.span, excerpt(callee.span) + " cannot be called; call(address) calls an address");
    const Found found = findCallee(path);
    if (found.failed()) return skipArguments(*this, arguments, written.span);
    Symbol* symbol = found.symbol;
    if (symbol != nullptr && found.partsUsed == path.size() &&
        (symbol->is(SymbolKind::GenericSub) || symbol->is(SymbolKind::Overload))) {
        const size_t count = symbol->syntax->as<ast::Sub>().parameters.size();
        return hasArity(*this, *symbol, count, arguments.size(), written.span)
                   ? callGeneric(*symbol, written, arguments)
                   : skipArguments(*this, arguments, written.span);
    }
    if (!written.types.empty())
        return fail(written.span, inQuotes(dotted(path)) + " is not a generic sub, so it takes no type arguments");
    if (symbol == nullptr) return checkBuiltin(found.builtin, written, arguments);
    if (found.partsUsed < path.size()) {
        findSymbol(path);
    } else if (symbol->is(SymbolKind::Sub)) {
        return callSub(*this, symbol->as<Sub>(), arguments, written.span);
    } else if (symbol->is(SymbolKind::Label)) {
        return callLabel(*this, *symbol, arguments.size(), written.span);
    } else {
        error(callee.span,
              inQuotes(dotted(path)) + " is " + std::string(describe(*symbol)) + ", which cannot be called");
    }
    return skipArguments(*this, arguments, written.span);
}

const Expression* Checker::call(Sub& sub, Expressions arguments, Span span) {
    for (size_t i = 0; i < arguments.size(); i++) arguments[i] = convert(arguments[i], sub.parameters[i]->type);
    const Type* type = sub.results.size() == 1 ? sub.results[0].type : types.none();
    if (std::ranges::any_of(arguments, &Expression::isError)) return faulty(span);
    if (context.needsConstant) {
        if (const Expression* known = foldLibraryCall(sub, arguments, span)) return known;
    }
    Expression* made = node(ExpressionKind::Call, type, span, std::move(arguments));
    made->symbol = &sub;
    return made;
}

std::vector<const Type*> Checker::resultsOf(const Expression& expression) const {
    if (!expression.type->is(TypeKind::Void)) return {expression.type};
    std::vector<const Type*> results;
    if (expression.is(ExpressionKind::Builtin)) {
        if (expression.builtin == Builtin::DivMod) results.assign(2, expression.operands[0]->type);
        if (expression.builtin == Builtin::Lmh) results.assign(3, types.ubyte());
    } else if (expression.is(ExpressionKind::Call) && expression.symbol->is(SymbolKind::Sub)) {
        for (const SubResult& each : expression.symbol->as<Sub>().results) results.push_back(each.type);
    }
    return results;
}

}  // namespace poly8::sema
