// These answers come before inference, so they go by the signature and by the arguments that are checked so far.
#include "specializer/adapting_arguments.hpp"

#include <algorithm>

namespace poly8::specializer {
namespace {

using Kind = Pattern::Kind;
using sema::Expression;
using sema::ExpressionKind;

// What the arguments that are checked, and have types of their own, say of the variables. Conflicts are left to
// `infer`.
Bindings bindingsSoFar(const Signature& signature, const sema::GenericCall& call) {
    Bindings bindings = call.typeArguments;
    bindings.resize(signature.variableCount());

    for (size_t i = 0; i < signature.parameters.size(); i++) {
        const Pattern& parameter = signature.parameters[i];
        if (const std::optional<SubShape>& shape = call.subs[i].shape) match(parameter, *shape, bindings);

        const Expression* argument = call.arguments[i];
        if (argument == nullptr || isOpen(argument) || isLiteral(*argument) || argument->memberOf != nullptr) continue;
        if (parameter.is(Kind::Pointer) && argument->is(ExpressionKind::AddressOf)) argument = argument->operands[0];

        const bool showsPointee = argument != call.arguments[i] || argument->type->isAnyArray();
        if (parameter.is(Kind::Pointer) && showsPointee)
            match(parameter.parts[0], argument->type->isAnyArray() ? argument->type->element : argument->type,
                  bindings);
        else
            match(parameter, argument->type, bindings);
    }
    return bindings;
}

}  // namespace

bool isLiteral(const Expression& value) { return value.isConstant() && value.literal != sema::Literal::No; }

bool isList(const Expression& argument) {
    if (!argument.is(ExpressionKind::Variable)) return false;
    const auto& variable = argument.symbol->as<sema::Variable>();
    return variable.role == sema::Variable::Role::ArrayLiteral && !variable.isConstant;
}

bool infersFromList(const Signature& signature, size_t parameter) {
    // For `T value` and `T[] values`, a list is an array, and says what its elements are.
    const Pattern& pattern = signature.parameters[parameter];
    const Pattern& element = pattern.is(Kind::Array) ? pattern.parts[0] : pattern;
    if (!pattern.is(Kind::Pointer)) return hasVariables(element) && !element.is(Kind::Instance);

    // For `^^Pair<A, B>` it is the struct's fields. For `^^T` it may be those too, if another parameter makes T a
    // struct, so it is taken for an array only where nothing else could give T.
    const Pattern& target = pattern.parts[0];
    if (!target.is(Kind::Variable)) return false;
    const auto mentionsTarget = [&](const Pattern& other) { return mentions(other, target.variable); };
    return std::ranges::count_if(signature.parameters, mentionsTarget) == 1;
}

bool expectsDeclaredType(const Signature& signature, const sema::GenericCall& call, size_t parameter) {
    const Pattern& whole = signature.parameters[parameter];
    const Pattern& pattern = whole.is(Kind::Array) ? whole.parts[0] : whole;
    const Bindings bindings = bindingsSoFar(signature, call);
    for (size_t variable = 0; variable < bindings.size(); variable++)
        if (bindings[variable].type == nullptr && mentions(pattern, variable)) return false;
    if (pattern.is(Kind::Instance)) return true;

    const Type* type = pattern.is(Kind::Variable) ? bindings[pattern.variable].type : pattern.type;
    if (type == nullptr) return false;
    if (type->isAnyArray()) type = type->element;
    return type->is(TypeKind::Struct) || type->is(TypeKind::Distinct) || type->is(TypeKind::Enum);
}

}  // namespace poly8::specializer
