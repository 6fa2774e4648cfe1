// A generic's whole signature is read as one Sub pattern, and matched with the shape. Nothing converts or adapts.
#include "specializer/sub_shapes.hpp"

#include <algorithm>

namespace poly8::specializer {

std::optional<Bindings> inferFromShape(const Signature& signature, const SubShape& shape) {
    // The shape says nothing of an array's length.
    if (std::ranges::any_of(signature.parameters, &Pattern::hasLength)) return std::nullopt;

    Pattern whole{.kind = Pattern::Kind::Sub, .parts = signature.parameters};
    whole.parts.insert(whole.parts.end(), signature.results.begin(), signature.results.end());
    for (size_t i = 0; i < signature.parameters.size(); i++) whole.passings.push_back(signature.passing(i));

    Bindings bindings(signature.variableCount());
    if (!match(whole, shape, bindings)) return std::nullopt;

    for (size_t variable = 0; variable < bindings.size(); variable++) {
        std::optional<size_t> source = variable;
        while (source && bindings[*source].type == nullptr) source = signature.defaults[*source];
        if (!source) return std::nullopt;
        bindings[variable] = bindings[*source];
    }
    return bindings;
}

void reportWrongSub(CheckerServices& checker, const sema::SubArgument& argument, const std::string& wanted) {
    const std::string fact = argument.shape ? " is a " + spell(*argument.shape) + ", but this parameter takes exactly "
                                            : " cannot be given the types that this parameter takes, ";
    checker.report()
        .error(argument.span,
               checker.report().excerpt(argument.span) + fact + wanted + "; name a sub of that type, which may call it")
        .note(argument.symbol->span, "it is declared here");
}

}  // namespace poly8::specializer
