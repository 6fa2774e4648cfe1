// Turns the types of a generic's header into patterns, and patterns back into types.
//
// A type is taken apart here as far as its names, so that `^^ubyte` and `^^T` have the same form and can be unified.
// Each name that is no type variable is resolved by the checker, under its usual rules.
//
// A "pattern" is a type that may have variables in it. An "overload" is a signature without a body, and a "case" is its
// body for one type. "Faulty" means that an error has been reported.
#include "specializer/signature.hpp"

#include <algorithm>
#include <unordered_set>

#include "specializer/mentions.hpp"

namespace poly8::specializer {
namespace {

using Kind = Pattern::Kind;
using sema::inQuotes;

// The most type variables of one generic; more are an error. Variables are found by linear search, and each argument of
// a call gets a list of them all, so this keeps the work proportional to the program.
constexpr size_t kMostVariables = 64;

// In one type of a signature; more are an error. Each `^^` is a level of the pattern, and all walks over it recurse.
constexpr uint32_t kMostPointerLevels = 64;

// What brackets mean after a type without variables. `T[] values` is always an array parameter: the caller's array,
// with its length.
enum class PlainBrackets : uint8_t {
    Pointer,  // `ubyte[] values` is a ^^ubyte, as everywhere in Prog8
    Array,    // it is an array parameter too, so that `case show(ubyte[] values)` differs from a case for `str`
};

Pattern wrapped(Kind kind, Pattern part) {
    Pattern whole{.kind = kind};
    whole.parts.push_back(std::move(part));
    return whole;
}

// After an error, the faulty part of the result is the error type.
class PatternReader {
public:
    PatternReader(CheckerServices& owner, std::span<const ast::Identifier> listed)
        : checker(owner), variables(listed) {}

    Pattern read(const ast::TypeName& written, PlainBrackets plainBrackets) {
        Pattern element = readElement(written);
        if (written.dimensions.empty()) return element;

        // The cloner has marked a `T[]` whose T belonged to an enclosing generic, and is a concrete type by now.
        const bool isArray = hasVariables(element) || written.isArrayParameter || plainBrackets == PlainBrackets::Array;
        if (!isArray) return wrapped(Kind::Pointer, std::move(element));

        const bool hasEmptyBrackets = written.dimensions.size() == 1 && written.dimensions[0] == nullptr;
        if (!hasEmptyBrackets)
            return refuse(written.span, "an array parameter takes any length, so its brackets stay empty");
        return wrapped(Kind::Array, std::move(element));
    }

private:
    Pattern faulty() const { return {.type = checker.types().error()}; }

    Pattern refuse(Span span, std::string message) {
        checker.report().error(span, std::move(message));
        return faulty();
    }

    // The type without its brackets.
    Pattern readElement(const ast::TypeName& written) {
        if (written.pointerDepth > kMostPointerLevels)
            return refuse(written.span,
                          "a generic's pointers may have at most " + sema::counted(kMostPointerLevels, "level"));

        Pattern pattern = readBase(written);
        for (uint32_t i = 0; i < written.pointerDepth; i++) pattern = wrapped(Kind::Pointer, std::move(pattern));
        return pattern;
    }

    // The type without its brackets and its `^^`.
    Pattern readBase(const ast::TypeName& written) {
        // A `str` parameter is a ^^ubyte, and must have that form to be seen to overlap `^^T`.
        if (written.base == ast::BaseType::Str) return wrapped(Kind::Pointer, {.type = checker.types().ubyte()});

        // A variable hides any outer name, so it is looked for first.
        if (const std::optional<size_t> variable = findVariable(written)) {
            if (written.arguments.empty()) return {.kind = Kind::Variable, .variable = *variable};
            return refuse(written.span,
                          "the type variable " + inQuotes(variables[*variable].text) + " takes no type arguments");
        }
        if (!written.arguments.empty()) return readInstance(written);

        ast::TypeName base = written;
        base.pointerDepth = 0;
        return {.type = checker.elementType(base)};
    }

    std::optional<size_t> findVariable(const ast::TypeName& written) const {
        if (written.name.size() != 1) return std::nullopt;
        const auto found = std::ranges::find(variables, written.name[0].text, &ast::Identifier::text);
        if (found == variables.end()) return std::nullopt;
        return found - variables.begin();
    }

    // `Pair<T, word>`. Even `Pair<ubyte, word>` stays in parts, so that it can be unified with that.
    Pattern readInstance(const ast::TypeName& written) {
        Pattern instance{.kind = Kind::Instance, .genericStruct = checker.findGenericStruct(written)};
        if (instance.genericStruct == nullptr) return faulty();

        for (const ast::TypeName* argument : written.arguments) instance.parts.push_back(readElement(*argument));
        return instance;
    }

    CheckerServices& checker;
    std::span<const ast::Identifier> variables;
};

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

// Each of the next four fills one list of the signature, and marks the signature if it finds an error.

void readParameters(PatternReader& reader, Signature& signature) {
    // A generic sub follows Prog8. Overloads and cases are not Prog8's, and need a way to name one array type.
    const bool isSub = signature.syntax->subKind == ast::SubKind::Plain;
    for (const ast::Parameter& parameter : signature.syntax->parameters) {
        Pattern type = reader.read(*parameter.type, isSub ? PlainBrackets::Pointer : PlainBrackets::Array);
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

        // An argument would bind the variable, and leave the default nothing to do.
        const auto mentionsIt = [&](const Pattern& parameter) { return mentions(parameter, variable); };
        if (std::ranges::any_of(signature.parameters, mentionsIt))
            return refuse(syntax.typeVariables[variable],
                          " gets its type from a parameter, so it cannot have a default");
        signature.defaults[variable] = source - syntax.typeVariables.begin();

        // `generic(A = B, B = A)`. The earlier defaults have no cycle, so this walk either ends or comes back here.
        std::optional<size_t> reached = signature.defaults[variable];
        while (reached && reached != variable) reached = signature.defaults[*reached];
        if (reached) return refuse(syntax.typeVariables[variable], " would be its own default");
    }
}

}  // namespace

Signature readSignature(CheckerServices& checker, const ast::Sub& syntax) {
    // Resolving a name may have another generic's signature read, and so on, which the checker's limit must stop.
    Signature signature{.syntax = &syntax};
    if (!checker.canGoDeeper(syntax.name.span) || !checkVariables(checker, syntax.typeVariables)) {
        signature.isFaulty = true;
        return signature;
    }

    // Each part is read even if an earlier one had an error, so that all are reported at once.
    PatternReader reader(checker, syntax.typeVariables);
    readParameters(reader, signature);
    readResults(checker, reader, signature);
    readRequirements(checker, reader, signature);
    readDefaults(checker, signature);

    // A generic's body is checked only once it is specialized, so checkMentions looks for unknown type names in it at
    // once. A case without variables does not need that: it is checked whole, whether or not it is called.
    if (!syntax.typeVariables.empty() && !checkMentions(checker, syntax)) signature.isFaulty = true;
    return signature;
}

bool checkGenericStruct(CheckerServices& checker, const ast::Struct& syntax) {
    return checkVariables(checker, syntax.typeVariables) && checkMentions(checker, syntax);
}

const Type* substitute(CheckerServices& checker, const Pattern& pattern, const Bindings& bindings, Span span) {
    if (pattern.is(Kind::Concrete)) return pattern.type;
    if (pattern.is(Kind::Variable)) return bindings[pattern.variable];

    Bindings parts;
    for (const Pattern& part : pattern.parts) {
        const Type* type = substitute(checker, part, bindings, span);
        if (type->isError()) return checker.types().error();

        // A variable may stand for an array, but then `^^T`, `T[]` and `Node<T>` cannot exist. The checker is asked for
        // a scalar only so that it reports this in its own words.
        if (type->isAnyArray()) {
            checker.requireScalar(type, span, "a part of a type");
            return checker.types().error();
        }
        parts.push_back(type);
    }

    if (pattern.is(Kind::Pointer)) return checker.types().pointerTo(parts[0]);
    if (pattern.is(Kind::Instance)) return checker.instantiate(*pattern.genericStruct, parts, span);

    // A struct may be pointed to, or be a type argument, but it cannot be the element of an array parameter.
    if (!checker.requireScalar(parts[0], span, "an element")) return checker.types().error();
    return checker.types().slice(parts[0]);
}

std::string describeBindings(std::span<const ast::Identifier> variables, const Bindings& bindings) {
    std::string text;
    for (size_t i = 0; i < variables.size(); i++)
        text.append(i == 0 ? "" : ", ").append(variables[i].text).append(" = ").append(name(*bindings[i]));
    return text;
}

}  // namespace poly8::specializer
