// Three ways to compare a pattern, by how much of the other side is known. Against a type or a fixed pattern, only its
// own variables get values, so one walk over both does it. Against a pattern whose variables are free too, it takes
// unification (Robinson, "A Machine-Oriented Logic Based on the Resolution Principle", 1965).
#include "specializer/pattern.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace poly8::specializer {
namespace {

using Kind = Pattern::Kind;

// Whether the two agree in all but their parts. Not for variables.
bool haveSameConstructor(const Pattern& one, const Pattern& other) {
    if (one.is(Kind::Constant)) return other.is(Kind::Constant) && one.value == other.value;
    return one.kind == other.kind && one.type == other.type && one.genericStruct == other.genericStruct &&
           one.formula == other.formula && passAlike(one.passings, other.passings) &&
           one.parts.size() == other.parts.size();
}

// Each pattern numbers its variables from 0, so the side is what keeps one's `T` apart from the other's.
enum class Side : uint8_t { Left, Right };

struct Variable {
    Side side;
    size_t number;

    auto operator<=>(const Variable&) const = default;
};

// A part of one of the two patterns being unified.
struct Term {
    const Pattern* pattern;
    Side side;

    auto operator<=>(const Term&) const = default;
    bool isVariable() const { return pattern->is(Kind::Variable); }
    Variable variable() const { return {side, pattern->variable}; }
    size_t partCount() const { return pattern->parts.size(); }
    Term part(size_t index) const { return {&pattern->parts[index], side}; }
};

// Finds out whether the variables can be given values that make two terms equal.
//
// A value may have variables of its own, and is never written out: with A = Pair<B, B>, B = Pair<C, C> and so on, A
// would be exponentially large. For the same reason both walks remember the terms that they have seen.
class Unifier {
public:
    bool unify(Term one, Term other) {
        one = resolve(one);
        other = resolve(other);

        // A pair that comes up again has succeeded, since any failure ends the whole unification.
        const bool isNew = unified.emplace(one, other).second;
        if (!isNew) return true;

        if (other.isVariable()) return bind(other.variable(), one);
        if (one.isVariable()) return bind(one.variable(), other);

        if (!haveSameConstructor(*one.pattern, *other.pattern)) return false;
        for (size_t i = 0; i < one.partCount(); i++)
            if (!unify(one.part(i), other.part(i))) return false;
        return true;
    }

private:
    // Replaces a variable by its value, until the term is a free variable or is no variable at all.
    Term resolve(Term term) const {
        while (term.isVariable() && values.contains(term.variable())) term = values.at(term.variable());
        return term;
    }

    bool bind(Variable variable, Term value) {
        // A variable equals itself. Binding it to itself would make `resolve` loop.
        if (value.isVariable() && value.variable() == variable) return true;

        // The occurs check: no finite type T equals `^^T`, so `Pair<T, T>` does not overlap `Pair<U, ^^U>`.
        std::set<Term> seen;
        if (occursIn(value, variable, seen)) return false;

        values.emplace(variable, value);
        return true;
    }

    bool occursIn(Term term, Variable variable, std::set<Term>& seen) const {
        term = resolve(term);
        if (term.isVariable()) return term.variable() == variable;

        const bool isNew = seen.insert(term).second;
        if (!isNew) return false;
        for (size_t i = 0; i < term.partCount(); i++)
            if (occursIn(term.part(i), variable, seen)) return true;
        return false;
    }

    std::map<Variable, Term> values;
    std::set<std::pair<Term, Term>> unified;
};

// A variable's first place binds it, and any other must agree, as in `Pair<T, T>`.
bool matchArgument(const Pattern& pattern, const Binding& argument, Bindings& bindings) {
    if (pattern.is(Kind::Variable)) {
        Binding& bound = bindings[pattern.variable];
        if (bound.type == nullptr) bound = argument;
        return agree(bound, argument);
    }
    if (!argument.value) return match(pattern, argument.type, bindings);
    return pattern.is(Kind::Formula) || (pattern.is(Kind::Constant) && pattern.value == *argument.value);
}

// `Pair<A, B>` matches only an instance of that very generic struct, argument by argument.
bool matchInstance(const Pattern& pattern, const Type* type, Bindings& bindings) {
    if (!type->is(TypeKind::Struct)) return false;
    const auto& instance = type->symbol->as<sema::Struct>();
    if (instance.generic != pattern.genericStruct) return false;

    for (size_t i = 0; i < pattern.parts.size(); i++)
        if (!matchArgument(pattern.parts[i], instance.typeArguments[i], bindings)) return false;
    return true;
}

// `sub(ref word, ubyte) -> bool`, from the spellings of the parameters and then the results.
std::string spellSub(const std::vector<ast::Passing>& passings, const std::vector<std::string>& parts) {
    std::string text = "sub(";
    for (size_t i = 0; i < passings.size(); i++) {
        if (i != 0) text += ", ";
        if (passings[i] != ast::Passing::Value) text += passings[i] == ast::Passing::Reference ? "ref " : "const ref ";
        text += parts[i];
    }
    text += ")";
    for (size_t i = passings.size(); i < parts.size(); i++) text += (i == passings.size() ? " -> " : ", ") + parts[i];
    return text;
}

}  // namespace

bool hasVariables(const Pattern& pattern) {
    return pattern.is(Kind::Variable) || pattern.is(Kind::Formula) || std::ranges::any_of(pattern.parts, hasVariables);
}

bool hasFormula(const Pattern& pattern) {
    return pattern.is(Kind::Formula) || std::ranges::any_of(pattern.parts, hasFormula);
}

bool mentions(const Pattern& pattern, size_t variable) {
    if (pattern.is(Kind::Variable)) return pattern.variable == variable;
    return std::ranges::any_of(pattern.parts, [&](const Pattern& part) { return mentions(part, variable); });
}

bool isFaulty(const Pattern& pattern) {
    return pattern.is(Kind::Concrete) ? pattern.type->isError() : std::ranges::any_of(pattern.parts, isFaulty);
}

// Types are interned, so equal ones have one address. No conversion is ever considered.
bool match(const Pattern& pattern, const Type* type, Bindings& bindings) {
    switch (pattern.kind) {
        case Kind::Concrete: return pattern.type == type;
        case Kind::Variable: return matchArgument(pattern, {.type = type}, bindings);
        case Kind::Pointer: return type->is(TypeKind::Pointer) && match(pattern.parts[0], type->element, bindings);
        case Kind::Array: return type->isAnyArray() && match(pattern.parts[0], type->element, bindings);
        case Kind::Instance: return matchInstance(pattern, type, bindings);
        case Kind::Constant:
        case Kind::Formula:
        case Kind::Sub: break;
    }
    return false;
}

bool passAlike(std::span<const ast::Passing> one, std::span<const ast::Passing> other) {
    const auto isRef = [](ast::Passing passing) { return passing == ast::Passing::Reference; };
    return std::ranges::equal(one, other, {}, isRef, isRef);
}

bool match(const Pattern& pattern, const SubShape& shape, Bindings& bindings) {
    const size_t count = shape.parameters.size();
    if (!passAlike(pattern.passings, shape.passings) || pattern.parts.size() != count + shape.results.size())
        return false;

    for (size_t i = 0; i < pattern.parts.size(); i++)
        if (!match(pattern.parts[i], i < count ? shape.parameters[i] : shape.results[i - count], bindings))
            return false;
    return true;
}

bool agree(const Binding& one, const Binding& other) {
    if (!one.value || !other.value) return one == other;
    return one.value == other.value && one.type->is(TypeKind::Bool) == other.type->is(TypeKind::Bool);
}

bool matchPattern(const Pattern& general, const Pattern& special, const Pattern*& binding) {
    if (general.is(Kind::Variable)) {
        if (binding == nullptr) binding = &special;
        return *binding == special;
    }

    if (!haveSameConstructor(general, special)) return false;
    for (size_t i = 0; i < general.parts.size(); i++)
        if (!matchPattern(general.parts[i], special.parts[i], binding)) return false;
    return true;
}

bool overlap(std::span<const Pattern> one, std::span<const Pattern> other) {
    Unifier unifier;
    return std::ranges::equal(one, other, [&](const Pattern& left, const Pattern& right) {
        return unifier.unify({&left, Side::Left}, {&right, Side::Right});
    });
}

std::string spell(const Binding& binding) {
    if (binding.sub != nullptr) return std::string(binding.sub->syntax->as<ast::Sub>().name.text);
    return binding.value ? spellValue(binding, /*isLabel=*/false) : name(*binding.type);
}

std::string spell(const SubShape& shape) {
    std::vector<std::string> parts;
    for (const auto* types : {&shape.parameters, &shape.results})
        for (const Type* type : *types) parts.push_back(name(*type));
    return spellSub(shape.passings, parts);
}

std::string spell(const Pattern& pattern, std::span<const ast::Identifier> variables, const Bindings& known) {
    std::vector<std::string> parts;
    parts.reserve(pattern.parts.size());
    for (const Pattern& part : pattern.parts) parts.push_back(spell(part, variables, known));

    switch (pattern.kind) {
        case Kind::Concrete: return name(*pattern.type);
        case Kind::Constant: return spell(Binding{.type = pattern.type, .value = pattern.value});
        case Kind::Variable:
            if (pattern.variable < known.size() && known[pattern.variable].type != nullptr)
                return spell(known[pattern.variable]);
            return std::string(variables[pattern.variable].text);
        case Kind::Formula: return "(...)";
        case Kind::Array: return parts[0] + "[" + (pattern.hasLength() ? parts[1] : "") + "]";
        case Kind::Sub: return spellSub(pattern.passings, parts);

        // `str` is read as `^^ubyte`, and is the likelier spelling of it, except behind another `^^`.
        case Kind::Pointer:
            if (parts[0] == "ubyte") return "str";
            return "^^" + (parts[0] == "str" ? "^^ubyte" : parts[0]);
        case Kind::Instance: break;
    }

    std::string arguments;
    for (const std::string& part : parts) arguments += (arguments.empty() ? "" : ", ") + part;
    return std::string(pattern.genericStruct->name) + "<" + arguments + ">";
}

}  // namespace poly8::specializer
