#include "specializer/signature.hpp"

#include <algorithm>
#include <unordered_set>

#include "specializer/cloner.hpp"

namespace poly8::specializer {
namespace {

using Kind = Pattern::Kind;
using sema::inQuotes;

constexpr size_t kMostVariables = 64;
constexpr uint32_t kMostPointerLevels = 64;

Pattern wrapped(Kind kind, Pattern part) {
    Pattern whole{.kind = kind};
    whole.parts.push_back(std::move(part));
    return whole;
}

class PatternReader {
public:
    PatternReader(CheckerServices& owner, std::span<const ast::Identifier> listed)
        : checker(owner), variables(listed) {}

    // Prog8 passes `ubyte[] values` as a pointer, and so does a generic, unless `arraysAreWhole`.
    Pattern read(const ast::TypeName& written, bool arraysAreWhole) {
        Pattern element = readElement(written);
        if (written.dimensions.empty()) return element;
        const bool isWhole = arraysAreWhole || written.isArrayParameter || hasVariables(element);
        if (!isWhole) return wrapped(Kind::Pointer, std::move(element));
        if (written.dimensions.size() > 1 || written.dimensions[0] != nullptr)
            return refuse(written.span, "an array parameter takes any length, so its brackets stay empty");
        return wrapped(Kind::Array, std::move(element));
    }

private:
    Pattern faulty() const { return {.type = checker.types().error()}; }

    Pattern refuse(Span span, std::string message) {
        checker.report().error(span, std::move(message));
        return faulty();
    }

    Pattern readElement(const ast::TypeName& written) {
        if (written.pointerDepth > kMostPointerLevels)
            return refuse(written.span,
                          "a generic's pointers may have at most " + sema::counted(kMostPointerLevels, "level"));
        Pattern pattern = readBase(written);
        for (uint32_t i = 0; i < written.pointerDepth; i++) pattern = wrapped(Kind::Pointer, std::move(pattern));
        return pattern;
    }

    Pattern readBase(const ast::TypeName& written) {
        if (written.base == ast::BaseType::Str) return wrapped(Kind::Pointer, {.type = checker.types().ubyte()});
        if (written.name.size() == 1) {
            const auto variable = std::ranges::find(variables, written.name[0].text, &ast::Identifier::text);
            if (variable != variables.end() && !written.arguments.empty())
                return refuse(written.span,
                              "the type variable " + inQuotes(variable->text) + " takes no type arguments");
            if (variable != variables.end())
                return {.kind = Kind::Variable, .variable = static_cast<size_t>(variable - variables.begin())};
        }
        if (!written.arguments.empty()) return readInstance(written);
        ast::TypeName base = written;
        base.pointerDepth = 0;
        return {.type = checker.elementType(base)};
    }

    Pattern readInstance(const ast::TypeName& written) {
        Pattern instance{.kind = Kind::Instance, .genericStruct = checker.findGenericStruct(written)};
        if (instance.genericStruct == nullptr) return faulty();
        for (const ast::TypeName* argument : written.arguments) instance.parts.push_back(readElement(*argument));
        return instance;
    }

    CheckerServices& checker;
    std::span<const ast::Identifier> variables;
};

bool checkVariables(CheckerServices& checker, std::span<const ast::Identifier> variables) {
    if (variables.size() > kMostVariables) {
        checker.report().error(variables[kMostVariables].span,
                               "a generic may have at most " + sema::counted(kMostVariables, "type variable"));
        return false;
    }
    std::unordered_set<std::string_view> seen;
    for (const ast::Identifier& variable : variables) {
        if (seen.insert(variable.text).second) continue;
        checker.report().error(variable.span, "the type variable " + inQuotes(variable.text) + " is listed twice");
        return false;
    }
    return true;
}

// A generic may never be specialized, so this is the only look that its body is sure to get.
bool checkMentions(CheckerServices& checker, const ast::Statement& generic) {
    if (checker.inLibrary(generic.span)) return true;
    const Mentions mentions = mentionsIn(generic, checker.arena());
    for (const std::string_view word : mentions.words) checker.mentionName(word);
    for (const Span assembly : mentions.assembly) checker.mentionNamesIn(assembly);

    std::vector<const ast::TypeName*> types = mentions.types;
    for (const SupposedCall& call : mentions.supposedCalls) {
        const sema::Symbol* callee = checker.peek(call.callee);
        if (callee != nullptr && (callee->is(sema::SymbolKind::GenericSub) || callee->is(sema::SymbolKind::Overload)))
            types.insert(types.end(), call.types.begin(), call.types.end());
    }

    // A full name that leads through a generic stands for something in a specialization, and there is none yet.
    const auto leadsThroughGeneric = [&](const ast::Path& path) {
        for (size_t length = 2; length < path.size(); length++)
            if (const sema::Symbol* part = checker.peek(std::span(path).first(length)))
                if (part->is(sema::SymbolKind::GenericSub)) return true;
        return false;
    };
    bool isSound = true;
    for (const ast::TypeName* type : types)
        if (!leadsThroughGeneric(type->name)) isSound &= checker.findTypeSymbol(*type) != nullptr;
    return isSound;
}

// False after an error.
bool readDefaults(CheckerServices& checker, Signature& signature) {
    const ast::Sub& syntax = *signature.syntax;
    const auto refuse = [&](const ast::Identifier& where, const std::string& why) {
        checker.report().error(where.span, inQuotes(where.text) + why);
        return false;
    };

    signature.defaults.resize(signature.variableCount());
    for (size_t variable = 0; variable < signature.variableCount(); variable++) {
        const ast::Identifier& written = syntax.defaults[variable];
        if (written.text.empty()) continue;
        const auto source = std::ranges::find(syntax.typeVariables, written.text, &ast::Identifier::text);
        if (source == syntax.typeVariables.end())
            return refuse(written, " cannot be a default; only another variable of this generic(...) can");
        if (std::ranges::any_of(signature.parameters, [&](const Pattern& each) { return mentions(each, variable); }))
            return refuse(syntax.typeVariables[variable],
                          " gets its type from a parameter, so it cannot have a default");

        std::optional<size_t> step = source - syntax.typeVariables.begin();
        signature.defaults[variable] = step;
        while (step && step != variable) step = signature.defaults[*step];
        if (step) return refuse(syntax.typeVariables[variable], " would be its own default");
    }
    return true;
}

void readRequirements(CheckerServices& checker, PatternReader& reader, Signature& signature) {
    for (const ast::Requirement& written : signature.syntax->requirements) {
        sema::Symbol* overload = checker.findSymbol(written.overload);
        Pattern type = reader.read(*written.type, true);
        const bool isOverload = overload != nullptr && overload->is(sema::SymbolKind::Overload);
        if (overload != nullptr && !isOverload)
            checker.report().error(written.span, "'requires' lists overloads, but " + inQuotes(overload->name) +
                                                     " is " + describe(*overload));
        signature.isFaulty |= !isOverload || isFaulty(type);
        signature.requirements.push_back({overload, std::move(type), written.span});
    }
}

}  // namespace

Signature readSignature(CheckerServices& checker, const ast::Sub& syntax) {
    Signature signature{
        .syntax = &syntax,
        .isFaulty = !checker.canGoDeeper(syntax.name.span) || !checkVariables(checker, syntax.typeVariables)};
    if (signature.isFaulty) return signature;
    PatternReader reader(checker, syntax.typeVariables);
    const bool arraysAreWhole = syntax.subKind != ast::SubKind::Plain;
    for (const ast::Parameter& parameter : syntax.parameters)
        signature.parameters.push_back(reader.read(*parameter.type, arraysAreWhole));
    for (const ast::Parameter& result : syntax.results) {
        signature.results.push_back(reader.read(*result.type, false));
        if (!signature.results.back().is(Kind::Array)) continue;
        checker.report().error(result.type->span, "an array cannot be returned; return a pointer or an index");
        signature.isFaulty = true;
    }
    readRequirements(checker, reader, signature);
    signature.isFaulty |= !readDefaults(checker, signature);
    signature.isFaulty |=
        std::ranges::any_of(signature.parameters, isFaulty) || std::ranges::any_of(signature.results, isFaulty);
    if (!syntax.typeVariables.empty()) signature.isFaulty |= !checkMentions(checker, syntax);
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
        if (type->isAnyArray()) checker.requireScalar(type, span, "a part of a type");
        if (type->isAnyArray() || type->isError()) return checker.types().error();
        parts.push_back(type);
    }
    if (pattern.is(Kind::Pointer)) return checker.types().pointerTo(parts[0]);
    if (pattern.is(Kind::Instance)) return checker.instantiate(*pattern.genericStruct, parts, span);
    return checker.requireScalar(parts[0], span, "an element") ? checker.types().slice(parts[0], false)
                                                               : checker.types().error();
}

std::string describeBindings(std::span<const ast::Identifier> variables, const Bindings& bindings) {
    std::string text;
    for (size_t i = 0; i < variables.size(); i++)
        text.append(i == 0 ? "" : ", ").append(variables[i].text).append(" = ").append(name(*bindings[i]));
    return text;
}

}  // namespace poly8::specializer
