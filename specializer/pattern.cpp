#include "specializer/pattern.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace poly8::specializer {
namespace {

using Kind = Pattern::Kind;

bool haveOneHead(const Pattern& one, const Pattern& other) {
    return one.kind == other.kind && one.type == other.type && one.genericStruct == other.genericStruct &&
           one.parts.size() == other.parts.size();
}

// A part of one of the two patterns being unified.
struct Term {
    const Pattern* pattern;
    int side;

    auto operator<=>(const Term&) const = default;
    Term part(size_t index) const { return {&pattern->parts[index], side}; }
    std::pair<int, size_t> variable() const { return {side, pattern->variable}; }
};

// Terms that were seen are remembered, because shared variables can make the unfolded terms exponentially large.
class Unifier {
public:
    bool unify(Term one, Term other) {
        one = follow(one);
        other = follow(other);
        if (!unified.emplace(one, other).second) return true;
        if (other.pattern->is(Kind::Variable)) std::swap(one, other);
        if (one.pattern->is(Kind::Variable)) return bind(one, other);
        if (!haveOneHead(*one.pattern, *other.pattern)) return false;
        for (size_t i = 0; i < one.pattern->parts.size(); i++)
            if (!unify(one.part(i), other.part(i))) return false;
        return true;
    }

private:
    Term follow(Term term) const {
        while (term.pattern->is(Kind::Variable) && bound.contains(term.variable())) term = bound.at(term.variable());
        return term;
    }

    bool bind(Term variable, Term value) {
        if (value.pattern->is(Kind::Variable) && value.variable() == variable.variable()) return true;
        std::set<Term> seen;
        if (occurs(variable, value, seen)) return false;
        bound.emplace(variable.variable(), value);
        return true;
    }

    bool occurs(Term variable, Term term, std::set<Term>& seen) const {
        term = follow(term);
        if (term.pattern->is(Kind::Variable)) return term.variable() == variable.variable();
        if (!seen.insert(term).second) return false;
        for (size_t i = 0; i < term.pattern->parts.size(); i++)
            if (occurs(variable, term.part(i), seen)) return true;
        return false;
    }

    std::map<std::pair<int, size_t>, Term> bound;
    std::set<std::pair<Term, Term>> unified;
};

}  // namespace

bool hasVariables(const Pattern& pattern) {
    return pattern.is(Kind::Variable) || std::ranges::any_of(pattern.parts, hasVariables);
}

bool mentions(const Pattern& pattern, size_t variable) {
    if (pattern.is(Kind::Variable)) return pattern.variable == variable;
    return std::ranges::any_of(pattern.parts, [&](const Pattern& part) { return mentions(part, variable); });
}

bool isFaulty(const Pattern& pattern) {
    return pattern.is(Kind::Concrete) ? pattern.type->isError() : std::ranges::any_of(pattern.parts, isFaulty);
}

bool match(const Pattern& pattern, const Type* type, Bindings& bindings) {
    switch (pattern.kind) {
        case Kind::Concrete: return pattern.type == type;
        case Kind::Variable: {
            const Type*& bound = bindings[pattern.variable];
            if (bound == nullptr) bound = type;
            return bound == type;
        }
        case Kind::Pointer: return type->is(TypeKind::Pointer) && match(pattern.parts[0], type->element, bindings);
        case Kind::Array: return type->isAnyArray() && match(pattern.parts[0], type->element, bindings);
        case Kind::Instance: {
            if (!type->is(TypeKind::Struct)) return false;
            const auto& instance = type->symbol->as<sema::Struct>();
            if (instance.generic != pattern.genericStruct) return false;
            for (size_t i = 0; i < pattern.parts.size(); i++)
                if (!match(pattern.parts[i], instance.typeArguments[i], bindings)) return false;
            return true;
        }
    }
    return false;
}

bool fillsShape(const Pattern& shape, const Pattern& special, const Pattern*& filling) {
    if (shape.is(Kind::Variable)) {
        if (filling == nullptr) filling = &special;
        return *filling == special;
    }
    if (!haveOneHead(shape, special)) return false;
    for (size_t i = 0; i < shape.parts.size(); i++)
        if (!fillsShape(shape.parts[i], special.parts[i], filling)) return false;
    return true;
}

bool overlap(const Pattern& one, const Pattern& other) { return Unifier().unify({&one, 0}, {&other, 1}); }

}  // namespace poly8::specializer
