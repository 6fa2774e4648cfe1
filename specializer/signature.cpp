// Reads a generic's header into patterns, part by part, and turns patterns back into types.
//
// A "pattern" is a type that may have variables in it. An "overload" is a signature without a body, and a "case" is its
// body for one type. "Faulty" means that an error has been reported.
#include "specializer/signature.hpp"

#include <algorithm>
#include <unordered_set>

#include "frontend/program/numbers.hpp"
#include "specializer/cloner.hpp"
#include "specializer/mentions.hpp"

namespace poly8::specializer {
namespace {

using Kind = Pattern::Kind;
using sema::inQuotes;

// The most type variables of one generic; more are an error. Variables are found by linear search, and each argument of
// a call gets a list of them all, so this keeps the work proportional to the program.
constexpr size_t kMostVariables = 64;

bool canBeConstant(const Type& type) { return type.isInteger() || type.is(TypeKind::Bool); }

// The list in `generic(...)`. False after an error.
bool checkVariables(CheckerServices& checker, std::span<const ast::Identifier> variables) {
    if (variables.size() > kMostVariables) {
        checker.report().error(variables[kMostVariables].span,
                               "a generic may have at most " + sema::counted(kMostVariables, "type variable"));
        return false;
    }

    std::unordered_set<std::string_view> seen;
    for (const ast::Identifier& variable : variables) {
        const bool isNew = seen.insert(variable.text).second;
        if (isNew) continue;
        checker.report().error(variable.span, "the type variable " + inQuotes(variable.text) + " is listed twice");
        return false;
    }
    return true;
}

// Nothing after an error.
std::optional<ValueTypes> readValueTypes(CheckerServices& checker, Variables variables) {
    if (!checkVariables(checker, variables.names)) return std::nullopt;

    ValueTypes types(variables.names.size());
    for (size_t variable = 0; variable < types.size(); variable++) {
        if (!variables.isConstant(variable)) continue;
        const ast::TypeName& written = *variables.valueTypes[variable];
        Pattern type = PatternReader(checker, variables).read(written, PlainBrackets::Pointer);
        if (isFaulty(type)) return std::nullopt;

        const bool isAllowed =
            type.is(Kind::Concrete) ? canBeConstant(*type.type) : type.is(Kind::Variable) && type.variable < variable;
        if (!isAllowed) {
            checker.report().error(written.span, "the constant " + inQuotes(variables.names[variable].text) +
                                                     " needs an integer type or bool, not " +
                                                     checker.report().excerpt(written.span) +
                                                     "; pass any other value as a parameter");
            return std::nullopt;
        }
        types[variable] = std::move(type);
    }
    return types;
}

// Each of the next four fills one list of the signature, and marks the signature if it finds an error.

void readParameters(CheckerServices& checker, PatternReader& reader, Signature& signature) {
    // A generic sub follows Prog8. Overloads and cases are not Prog8's, and need a way to name one array type.
    const bool isSub = signature.syntax->subKind == ast::SubKind::Plain;
    for (const ast::Parameter& parameter : signature.syntax->parameters) {
        // A case is chosen by a type, and that of an array parameter has no length.
        const ast::TypeName& written = *parameter.type;
        Pattern type = isSub || written.base == ast::BaseType::Sub
                           ? reader.readParameter(written, PlainBrackets::Pointer)
                           : reader.read(written, PlainBrackets::Array);
        if (type.is(Kind::Sub) && (!parameter.tags.empty() || !parameter.extents.empty())) {
            checker.report().error(parameter.name.span, "a sub parameter has no storage, so it takes no tags");
            signature.isFaulty = true;
        }
        if (isFaulty(type)) signature.isFaulty = true;
        signature.parameters.push_back(std::move(type));
    }
}

void readResults(CheckerServices& checker, PatternReader& reader, Signature& signature) {
    for (const ast::Parameter& result : signature.syntax->results) {
        Pattern type = reader.read(*result.type, PlainBrackets::Pointer);
        if (type.is(Kind::Array))
            checker.report().error(result.type->span, "an array cannot be returned; return a pointer or an index");

        if (type.is(Kind::Array) || isFaulty(type)) signature.isFaulty = true;
        signature.results.push_back(std::move(type));
    }
}

// `requires(show(ubyte[]))` names a case, so its type is read as a case's parameter is.
void readRequirements(CheckerServices& checker, PatternReader& reader, Signature& signature) {
    for (const ast::Requirement& written : signature.syntax->requirements) {
        sema::Symbol* overload = checker.findSymbol(written.overload);
        Pattern type = reader.read(*written.type, PlainBrackets::Array);

        const bool isOverload = overload != nullptr && overload->is(sema::SymbolKind::Overload);
        if (overload != nullptr && !isOverload)
            checker.report().error(written.span, "'requires' lists overloads, but " + inQuotes(overload->name) +
                                                     " is " + describe(*overload));

        if (!isOverload || isFaulty(type)) signature.isFaulty = true;
        signature.requirements.push_back({overload, std::move(type), written.span});
    }
}

// `generic(T, R = T)`. It needs the parameters, and stops at the first error.
void readDefaults(CheckerServices& checker, Signature& signature) {
    const ast::Sub& syntax = *signature.syntax;
    const auto refuse = [&](const ast::Identifier& where, const std::string& why) {
        checker.report().error(where.span, inQuotes(where.text) + why);
        signature.isFaulty = true;
    };

    signature.defaults.resize(signature.variableCount());
    for (size_t variable = 0; variable < signature.variableCount(); variable++) {
        const ast::Identifier& written = syntax.defaults[variable];
        if (written.text.empty()) continue;

        const auto source = std::ranges::find(syntax.typeVariables, written.text, &ast::Identifier::text);
        if (source == syntax.typeVariables.end())
            return refuse(written, " cannot be a default; only another variable of this generic(...) can");
        const size_t sourceVariable = source - syntax.typeVariables.begin();
        if (signature.valueTypes[variable].has_value() != signature.valueTypes[sourceVariable].has_value())
            return refuse(written, " cannot be this default, since one is a type and the other a constant");

        // An argument would bind the variable, and leave the default nothing to do.
        const auto mentionsIt = [&](const Pattern& parameter) { return mentions(parameter, variable); };
        if (std::ranges::any_of(signature.parameters, mentionsIt))
            return refuse(syntax.typeVariables[variable],
                          " gets its type from a parameter, so it cannot have a default");
        signature.defaults[variable] = sourceVariable;

        // `generic(A = B, B = A)`. The earlier defaults have no cycle, so this walk either ends or comes back here.
        std::optional<size_t> reached = signature.defaults[variable];
        while (reached && reached != variable) reached = signature.defaults[*reached];
        if (reached) return refuse(syntax.typeVariables[variable], " would be its own default");
    }
}

}  // namespace

bool Signature::isGeneric() const {
    const auto isSub = [](const Pattern& parameter) { return parameter.is(Kind::Sub); };
    return variableCount() != 0 || std::ranges::any_of(parameters, isSub);
}

Signature readSignature(CheckerServices& checker, const ast::Sub& syntax) {
    // Resolving a name may have another generic's signature read, and so on, which the checker's limit must stop.
    Signature signature{.syntax = &syntax};
    std::optional<ValueTypes> valueTypes =
        checker.canGoDeeper(syntax.name.span) ? readValueTypes(checker, Variables::of(syntax)) : std::nullopt;
    if (!valueTypes) {
        signature.isFaulty = true;
        return signature;
    }
    signature.valueTypes = std::move(*valueTypes);

    // Each part is read even if an earlier one had an error, so that all are reported at once.
    PatternReader reader(checker, Variables::of(syntax));
    readParameters(checker, reader, signature);
    readResults(checker, reader, signature);
    readRequirements(checker, reader, signature);
    readDefaults(checker, signature);

    // A generic's body is checked only once it is specialized, so checkMentions looks for unknown type names in it at
    // once. A case without variables does not need that: it is checked whole, whether or not it is called.
    if (signature.isGeneric() && !checkMentions(checker, syntax)) signature.isFaulty = true;
    return signature;
}

std::optional<ValueTypes> readGenericStruct(CheckerServices& checker, const ast::Struct& syntax) {
    std::optional<ValueTypes> valueTypes = readValueTypes(checker, Variables::of(syntax));
    return valueTypes && checkMentions(checker, syntax) ? valueTypes : std::nullopt;
}

bool fitConstants(CheckerServices& checker, std::span<const ast::Identifier> variables, const ValueTypes& valueTypes,
                  Bindings& bindings, Span span) {
    for (size_t variable = 0; variable < valueTypes.size(); variable++) {
        const std::optional<Pattern>& declared = valueTypes[variable];
        if (!declared) continue;
        const Type* type = substitute(checker, *declared, bindings, span);

        // A `$ffffffff` comes as a negative ulong, and so fits both a long and a ulong.
        Binding& constant = bindings[variable];
        const int64_t given = constant.value.value_or(0);
        const int64_t value = constant.type == type ? wrap(given, *type) : given;

        const bool isOfKind = canBeConstant(*type) && constant.type->is(TypeKind::Bool) == type->is(TypeKind::Bool);
        if (!isOfKind || (type->isInteger() && !sema::fits(value, *type))) {
            const std::string why = canBeConstant(*type) ? ", and " + spell(constant) + " does not fit in that"
                                                         : ", but a generic's constant is an integer or a bool";
            Diagnostic& error =
                checker.report().error(span, inQuotes(variables[variable].text) + " has type " + name(*type) + why);
            error.note(variables[variable].span, "it is declared here");

            // In `if N > 0  f<(N - 1)>()`, the call is specialized even where N is 0.
            const sema::Symbol* user = checker.subject();
            if (isOfKind && user != nullptr && user->is(sema::SymbolKind::Sub) &&
                user->as<sema::Sub>().isSpecialization)
                error.note(span, "a plain 'if' needs both its branches; end a recursion with '%if'");
            return false;
        }
        constant = {.type = type, .value = value};
    }
    return true;
}

const Type* substitute(CheckerServices& checker, const Pattern& pattern, const Bindings& bindings, Span span) {
    if (pattern.is(Kind::Concrete)) return pattern.type;
    if (pattern.is(Kind::Variable)) return bindings[pattern.variable].type;

    Bindings parts;
    for (const Pattern& each : pattern.parts) {
        const std::optional<Binding> part = substituteArgument(checker, each, bindings, span);
        if (!part) return checker.types().error();

        // A variable may stand for an array, but then `^^T`, `T[]` and `Node<T>` cannot exist.
        if (part->type->isAnyArray()) {
            checker.report().error(span, "a part of a type cannot have the array type " + name(*part->type));
            return checker.types().error();
        }
        parts.push_back(*part);
    }

    if (pattern.is(Kind::Pointer)) return checker.types().pointerTo(parts[0].type);
    if (pattern.is(Kind::Instance)) return checker.instantiate(*pattern.genericStruct, parts, span);
    return checker.types().slice(parts[0].type);
}

std::optional<Binding> substituteArgument(CheckerServices& checker, const Pattern& pattern, const Bindings& bindings,
                                          Span span) {
    if (pattern.is(Kind::Variable)) return bindings[pattern.variable];
    if (pattern.is(Kind::Constant)) return Binding{.type = pattern.type, .value = pattern.value};
    if (pattern.is(Kind::Formula))
        return checker.constantIn(pattern.formula->scope, *clone(*pattern.formula, bindings, checker.arena()));

    const Type* type = substitute(checker, pattern, bindings, span);
    if (type->isError()) return std::nullopt;
    return Binding{.type = type};
}

std::optional<SubShape> substituteShape(CheckerServices& checker, const Pattern& pattern, const Bindings& bindings,
                                        Span span) {
    SubShape shape{.passings = pattern.passings};
    for (const Pattern& part : pattern.parts) {
        const Type* type = substitute(checker, part, bindings, span);
        if (type->isError()) return std::nullopt;
        (shape.parameters.size() < shape.passings.size() ? shape.parameters : shape.results).push_back(type);
    }
    return shape;
}

std::string describeBindings(std::span<const ast::Identifier> variables, const Bindings& bindings) {
    std::string text;
    for (size_t i = 0; i < variables.size(); i++)
        text.append(i == 0 ? "" : ", ").append(variables[i].text).append(" = ").append(spell(bindings[i]));
    return text;
}

}  // namespace poly8::specializer
