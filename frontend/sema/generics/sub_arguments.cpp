// Finds what the argument of a sub parameter names. Whether it has the right types is for the specializer to say.
#include "frontend/sema/generics/sub_arguments.hpp"

#include "frontend/sema/checker.hpp"

namespace poly8::sema {

bool isSubParameter(const ast::Expression& written) {
    if (written.kind != ast::ExpressionKind::Type) return false;
    return written.types[0]->base == ast::BaseType::Sub && written.types[0]->substitute != 0;
}

SubShape shapeOf(const Sub& sub) {
    SubShape shape;
    for (const Variable* parameter : sub.parameters) shape.parameters.push_back(parameter->type);
    for (const ast::Parameter& parameter : sub.syntax->as<ast::Sub>().parameters)
        shape.passings.push_back(parameter.type->passing);
    for (const SubResult& result : sub.results) shape.results.push_back(result.type);
    return shape;
}

std::optional<SubArgument> checkSubArgument(Checker& checker, const ast::Expression& written) {
    if (isSubParameter(written)) {
        SubArgument passedOn = checker.generics().boundSub(written.types[0]->substitute);
        passedOn.span = written.span;
        return passedOn;
    }

    const auto refuse = [&](const std::string& why) {
        checker.report().error(written.span, checker.report().excerpt(written.span) + why);
        return std::nullopt;
    };
    const ast::Path path = pathOf(written);
    if (path.empty()) return refuse(" is no sub; a sub parameter takes just the name of one, without '&' or '()'");

    const Found found = checker.names().findCallee(path);
    if (found.failed()) return std::nullopt;
    if (found.symbol == nullptr)
        return refuse(" is a builtin function, which a sub parameter cannot take; name a sub that calls it");

    Symbol& symbol = *found.symbol;
    const bool canBeCalled = symbol.is(SymbolKind::Sub) || isGenericCallee(symbol);
    if (found.partsUsed != path.size() || !canBeCalled)
        return refuse(" is no sub; a sub parameter takes the name of a sub, a generic or an overload");
    if (symbol.resolution != Progress::Done) return refuse(" cannot be passed in its own declaration");

    SubArgument argument{.symbol = &symbol, .span = written.span};
    if (symbol.is(SymbolKind::Sub)) argument.shape = shapeOf(symbol.as<Sub>());
    return argument;
}

}  // namespace poly8::sema
