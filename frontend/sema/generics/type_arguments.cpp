// An argument is read as a constant where its entry has a type, as `ubyte N` has, and otherwise as a type.
#include "frontend/sema/generics/type_arguments.hpp"

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/declarations/type_names.hpp"
#include "frontend/sema/expressions/expressions.hpp"

namespace poly8::sema {
namespace {

// The name of the generic's entry at `position`, if that is a constant. An argument too many is read as what it looks
// like, so that the error is about their number.
template <typename Declaration>
std::optional<std::string_view> constantEntry(const Declaration& generic, size_t position,
                                              const ast::TypeName& written) {
    if (position >= generic.valueTypes.size())
        return written.base == ast::BaseType::Value ? std::optional<std::string_view>("") : std::nullopt;
    if (generic.valueTypes[position] == nullptr) return std::nullopt;
    return generic.typeVariables[position].text;
}

std::optional<Binding> checkTypeArgument(Checker& checker, const Symbol& generic, size_t position,
                                         const ast::TypeName& written) {
    const std::optional<std::string_view> entry =
        generic.is(SymbolKind::GenericStruct) ? constantEntry(generic.syntax->as<ast::Struct>(), position, written)
                                              : constantEntry(generic.syntax->as<ast::Sub>(), position, written);
    if (entry) {
        const ast::Expression* value = valueArgument(checker, written, *entry);
        return value != nullptr ? constantArgument(checker, *value) : std::nullopt;
    }

    const Type* type = written.dimensions.empty()
                           ? elementType(checker, written)
                           : checker.failType(written.span, "a type argument cannot be an array");
    if (type->isError()) return std::nullopt;
    return Binding{.type = type};
}

}  // namespace

std::optional<std::vector<Binding>> checkTypeArguments(Checker& checker, const Symbol& generic,
                                                       std::span<ast::TypeName* const> written) {
    // All are checked, so that each gets its error.
    std::vector<Binding> bindings;
    for (size_t i = 0; i < written.size(); i++)
        if (const std::optional<Binding> binding = checkTypeArgument(checker, generic, i, *written[i]))
            bindings.push_back(*binding);

    if (bindings.size() != written.size()) return std::nullopt;
    return bindings;
}

bool couldBeValue(const ast::TypeName* type) {
    const bool isNameOrValue = type->base == ast::BaseType::Named || type->base == ast::BaseType::Value;
    return isNameOrValue && type->pointerDepth == 0 && type->arguments.empty();
}

ast::Expression* asValue(Checker& checker, const ast::TypeName& type) {
    using Kind = ast::ExpressionKind;
    const auto make = [&](ast::Expression node) { return checker.arena().make<ast::Expression>(std::move(node)); };

    ast::Expression* value = type.value;
    for (const ast::Identifier& part : type.name) {
        if (value == nullptr)
            value = make({.kind = Kind::Name, .span = part.span, .text = part.text});
        else
            value = make(
                {.kind = Kind::Member, .span = join(value->span, part.span), .text = part.text, .operands = {value}});
    }

    // Empty brackets have no index, and are dropped.
    for (ast::Expression* index : type.dimensions)
        if (index != nullptr) value = make({.kind = Kind::Index, .span = type.span, .operands = {value, index}});
    return value;
}

const ast::Expression* valueArgument(Checker& checker, const ast::TypeName& written, std::string_view entry) {
    if (couldBeValue(&written)) return asValue(checker, written);

    checker.report().error(written.span, inQuotes(entry) + " is a constant, but " +
                                             checker.report().excerpt(written.span) +
                                             " is a type; give a literal, a name or an expression in parentheses");
    return nullptr;
}

std::optional<Binding> constantArgument(Checker& checker, const ast::Expression& written) {
    const ScopedContext folding = checker.enter(checker.context().forConstant());
    const Expression* value = checkValue(checker, written);
    if (value->isError()) return std::nullopt;

    const Type* type = value->type->is(TypeKind::Enum) ? value->type->base() : value->type;
    const std::optional<int64_t> known = knownValue(*value);
    if (!known || !(type->isInteger() || type->is(TypeKind::Bool))) {
        checker.report().error(written.span, "a generic takes an integer or bool constant here, but " +
                                                 checker.report().excerpt(written.span) +
                                                 (known ? " has type " + name(*type) : " is none"));
        return std::nullopt;
    }

    // `$ffffffff` is the long -1, but fits a ulong too. It keeps that value, and gets this type as a sign of it.
    const bool fitsBothLongs = written.kind == ast::ExpressionKind::Integer && *known < 0;
    return Binding{.type = fitsBothLongs ? checker.types.ulong() : type, .value = known};
}

}  // namespace poly8::sema
