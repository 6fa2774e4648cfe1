// Patterns: types with variables in them, as a generic's signature writes them. Under `generic(K, V)`:
//
//     ^^Pair<K, ubyte>    is    Pointer(Instance Pair(Variable 0, Concrete ubyte))
//
// A constant may stand where a type argument does: `Queue<T, 8>`. Patterns never leave the specializer, so the
// checker's own types are always concrete.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "frontend/sema/generics.hpp"

namespace poly8::specializer {

using sema::Binding;
using sema::SubShape;
using sema::Type;
using sema::TypeKind;

// The type or the constant of each variable, by its place in generic(...). `type` is null while it has none.
using Bindings = std::vector<Binding>;

// A constant that a signature calculates from its variables, such as the second argument of `Queue<T, (N + 1)>`.
struct Formula {
    const ast::Expression* expression = nullptr;
    std::span<const ast::Identifier> variables;
    sema::Scope* scope = nullptr;  // of its other names
};

struct Pattern {
    enum class Kind : uint8_t {
        Concrete,  // `type`
        Constant,  // `value`
        Variable,  // number `variable`, which may be either of those
        Formula,   // `formula`. It matches any constant and binds nothing, so it is tested after inference
        Pointer,   // ^^parts[0]
        Array,     // parts[0][], split or not; of any length, unless there is a parts[1] that gives it
        Instance,  // `genericStruct`<parts>
        Sub,       // a part for each of `passings`, and then one for the result if there is any
    };

    Kind kind = Kind::Concrete;
    const Type* type = nullptr;  // also of a Constant
    int64_t value = 0;
    size_t variable = 0;
    const Formula* formula = nullptr;
    sema::Symbol* genericStruct = nullptr;
    std::vector<ast::Passing> passings;
    std::vector<Pattern> parts;

    bool hasLength() const { return kind == Kind::Array && parts.size() > 1; }
    bool is(Kind which) const { return kind == which; }
    bool operator==(const Pattern&) const = default;
};

bool hasVariables(const Pattern& pattern);  // also in a formula
bool hasFormula(const Pattern& pattern);
bool mentions(const Pattern& pattern, size_t variable);
bool isFaulty(const Pattern& pattern);  // whether a part is the error type, so that an error has been reported

// Extends `bindings` so that the pattern is the type: `^^T` and `^^word` give T = word. False, with `bindings` in any
// state, if none would do.
bool match(const Pattern& pattern, const Type* type, Bindings& bindings);

// Whether subs that take their parameters in these ways can stand for each other. A `const ref` takes all that a plain
// parameter does, so only `ref` must agree.
bool passAlike(std::span<const ast::Passing> one, std::span<const ast::Passing> other);

// As `match` above, for a Sub pattern.
bool match(const Pattern& pattern, const SubShape& shape, Bindings& bindings);

// Constants are compared by value alone, since one gets its type from the entry that it is given for.
bool agree(const Binding& one, const Binding& other);

// The same against a pattern, whose own variables are taken as fixed: `^^T` and `^^Node<U>` give T = `Node<U>`.
// `general` has at most one variable, and `binding` is what that stands for: null until it is met, and then a part of
// `special`.
bool matchPattern(const Pattern& general, const Pattern& special, const Pattern*& binding);

// Whether some types match both lists, as `Pair<ubyte, word>` matches `Pair<T, word>` and `Pair<ubyte, T>`. Each list
// has its own variables.
bool overlap(std::span<const Pattern> one, std::span<const Pattern> other);

// As a program would write them. A variable is shown by what it stands for if `known` has that, and otherwise by name.
std::string spell(const Binding& binding);
std::string spell(const SubShape& shape);
std::string spell(const Pattern& pattern, std::span<const ast::Identifier> variables, const Bindings& known = {});

}  // namespace poly8::specializer
