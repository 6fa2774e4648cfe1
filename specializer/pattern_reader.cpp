// A type is taken apart here as far as its names, so that `^^ubyte` and `^^T` have the same form and can be unified.
// Each name that is no variable is resolved by the checker, under its usual rules.
#include "specializer/pattern_reader.hpp"

#include <algorithm>

namespace poly8::specializer {
namespace {

using Kind = Pattern::Kind;
using sema::inQuotes;

// In one type of a signature; more are an error. Each `^^` is a level of the pattern, and all walks over it recurse.
constexpr uint32_t kMostPointerLevels = 64;

Pattern wrapped(Kind kind, Pattern part) {
    Pattern whole{.kind = kind};
    whole.parts.push_back(std::move(part));
    return whole;
}

}  // namespace

std::optional<size_t> Variables::find(std::string_view name) const {
    const auto found = std::ranges::find(names, name, &ast::Identifier::text);
    if (found == names.end()) return std::nullopt;
    return found - names.begin();
}

Pattern PatternReader::refuse(Span span, std::string message) {
    checker.report().error(span, std::move(message));
    return faulty();
}

Pattern PatternReader::readParameter(const ast::TypeName& written, PlainBrackets plainBrackets) {
    return written.base == ast::BaseType::Sub ? readSub(written) : readArray(written, plainBrackets);
}

Pattern PatternReader::read(const ast::TypeName& written, PlainBrackets plainBrackets) {
    Pattern pattern = readArray(written, plainBrackets);
    if (!pattern.hasLength()) return pattern;
    return refuse(written.span,
                  "only a generic sub's own parameter can give an array's length; leave the brackets empty");
}

// `sub(ref T, ubyte) -> bool`. Its types mean what they would in the signature of a generic sub.
Pattern PatternReader::readSub(const ast::TypeName& written) {
    if (written.passing != ast::Passing::Value || written.pointerDepth != 0 || !written.dimensions.empty())
        return refuse(written.span, "a sub parameter is no value, so it takes no 'ref', '^^' or brackets");

    Pattern sub{.kind = Kind::Sub};
    for (const ast::TypeName* parameter : written.arguments) {
        sub.passings.push_back(parameter->passing);
        if (parameter->base == ast::BaseType::Sub)
            return refuse(parameter->span, "the sub for a sub parameter cannot take a sub itself; pass both subs");
        sub.parts.push_back(read(*parameter, PlainBrackets::Pointer));
    }
    if (written.result == nullptr) return sub;

    sub.parts.push_back(read(*written.result, PlainBrackets::Pointer));
    if (sub.parts.back().is(Kind::Array) || written.result->passing != ast::Passing::Value)
        return refuse(written.result->span, "an array or a 'ref' cannot be returned; return a pointer or an index");
    return sub;
}

// The whole type, which need not have brackets.
Pattern PatternReader::readArray(const ast::TypeName& written, PlainBrackets plainBrackets) {
    Pattern element = readElement(written);
    if (written.dimensions.empty()) return element;
    if (written.passing != ast::Passing::Value)
        return refuse(written.span, "a ref cannot name a whole array; leave it out, since T[] refers to the caller's");

    // The cloner has marked a `T[]` whose T belonged to an enclosing generic, and is a concrete type by now.
    const ast::Expression* length = written.dimensions[0];
    const bool isArray = hasVariables(element) || namesVariable(length, /*onlyConstants=*/true) ||
                         written.isArrayParameter || plainBrackets == PlainBrackets::Array;
    if (!isArray) return wrapped(Kind::Pointer, std::move(element));
    if (written.dimensions.size() > 1)
        return refuse(written.span, "an array parameter has one pair of brackets, and takes all rows as one");

    Pattern array = wrapped(Kind::Array, std::move(element));
    if (length != nullptr) array.parts.push_back(readConstant(*length));
    return array;
}

// The type without its brackets.
Pattern PatternReader::readElement(const ast::TypeName& written) {
    if (written.pointerDepth > kMostPointerLevels)
        return refuse(written.span,
                      "a generic's pointers may have at most " + sema::counted(kMostPointerLevels, "level"));

    Pattern pattern = readBase(written);
    for (uint32_t i = 0; i < written.pointerDepth; i++) pattern = wrapped(Kind::Pointer, std::move(pattern));
    return pattern;
}

// The type without its brackets and its `^^`.
Pattern PatternReader::readBase(const ast::TypeName& written) {
    // A `str` parameter is a ^^ubyte, and must have that form to be seen to overlap `^^T`.
    if (written.base == ast::BaseType::Str) return wrapped(Kind::Pointer, {.type = checker.types().ubyte()});

    // A variable hides any outer name, so it is looked for first.
    if (const auto variable = written.name.size() == 1 ? variables.find(written.name[0].text) : std::nullopt) {
        const std::string shown = inQuotes(written.name[0].text);
        if (variables.isConstant(*variable)) return refuse(written.span, shown + " is a constant, not a type");
        if (written.arguments.empty()) return {.kind = Kind::Variable, .variable = *variable};
        return refuse(written.span, "the type variable " + shown + " takes no type arguments");
    }
    if (written.base == ast::BaseType::Named && !written.arguments.empty()) return readInstance(written);

    ast::TypeName base = written;
    base.pointerDepth = 0;
    return {.type = checker.elementType(base)};
}

// `Pair<T, word>`. Even `Pair<ubyte, word>` stays in parts, so that it can be unified with that.
Pattern PatternReader::readInstance(const ast::TypeName& written) {
    Pattern instance{.kind = Kind::Instance, .genericStruct = checker.findGenericStruct(written)};
    if (instance.genericStruct == nullptr) return faulty();

    const Variables entries = Variables::of(instance.genericStruct->syntax->as<ast::Struct>());
    for (size_t i = 0; i < written.arguments.size(); i++) {
        const ast::TypeName& argument = *written.arguments[i];
        if (entries.isConstant(i)) {
            const ast::Expression* value = checker.valueArgument(argument, entries.names[i].text);
            instance.parts.push_back(value != nullptr ? readConstant(*value) : faulty());
        } else {
            if (!argument.dimensions.empty()) return refuse(argument.span, "a type argument cannot be an array");
            instance.parts.push_back(readElement(argument));
        }
    }
    return instance;
}

// `N`, `8` or `(N + 1)`.
Pattern PatternReader::readConstant(const ast::Expression& written) {
    if (const auto variable = written.kind == ast::ExpressionKind::Name ? variables.find(written.text) : std::nullopt) {
        if (variables.isConstant(*variable)) return {.kind = Kind::Variable, .variable = *variable};
        return refuse(written.span, inQuotes(written.text) +
                                        " is a type variable, but a constant is needed here; list " +
                                        "it with a type, as in generic(ubyte " + std::string(written.text) + ")");
    }

    if (namesVariable(&written, /*onlyConstants=*/false)) {
        const Formula formula{&written, variables.names, checker.scope()};
        return {.kind = Kind::Formula, .formula = checker.arena().make<Formula>(formula)};
    }

    const std::optional<Binding> constant = checker.constantIn(checker.scope(), written);
    if (!constant || !constant->value) return faulty();

    // Equal constants must be equal patterns, whatever integer type each has.
    const Type* type = constant->type->is(TypeKind::Bool) ? constant->type : checker.types().longInteger();
    return {.kind = Kind::Constant, .type = type, .value = wrap(*constant->value, *constant->type)};
}

bool PatternReader::namesVariable(const ast::Expression* written, bool onlyConstants) const {
    if (written == nullptr) return false;
    if (written->kind == ast::ExpressionKind::Name) {
        const std::optional<size_t> variable = variables.find(written->text);
        return variable && (!onlyConstants || variables.isConstant(*variable));
    }
    return std::ranges::any_of(written->operands, [&](auto* each) { return namesVariable(each, onlyConstants); }) ||
           std::ranges::any_of(written->types, [&](auto* each) { return namesVariable(*each, onlyConstants); });
}

bool PatternReader::namesVariable(const ast::TypeName& written, bool onlyConstants) const {
    if (const auto variable = written.name.size() == 1 ? variables.find(written.name[0].text) : std::nullopt)
        return !onlyConstants || variables.isConstant(*variable);
    return namesVariable(written.value, onlyConstants) ||
           std::ranges::any_of(written.arguments, [&](auto* each) { return namesVariable(*each, onlyConstants); });
}

}  // namespace poly8::specializer
