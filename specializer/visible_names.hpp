// A scoped symbol table for the cloner: the names that a generic declares, as they are seen from the place that the
// walk has come to. The checker's scopes cannot serve, because they are built only from the finished copy. The table is
// needed because an inner declaration hides a type variable, as it hides any other name:
//
//     sub outer(T value) generic(T) {
//         sub inner(ubyte T) { T++ }       ; this T is the parameter, and must not be replaced
//     }
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "specializer/pattern.hpp"

namespace poly8::specializer {

// What the cloner puts in place of a name: the type or the constant of a variable, or the argument of a sub parameter.
struct Replacement {
    Binding binding;
    uint32_t subNumber = 0;  // from 1, for Generics::boundSub
};

class VisibleNames {
public:
    // With no bindings, the variables have no types yet, and only hide outer names.
    void addTypeVariables(std::span<const ast::Identifier> variables, const Bindings& bindings);

    // The sub's parameters, and all that its body declares for the whole sub. `subNumbers` has one for each sub
    // parameter, or is empty if those stay.
    void addDeclarations(const ast::Sub& sub, std::span<const uint32_t> subNumbers);

    // A name that is known only in a part of the sub: a `ref`, or the variable of a comprehension.
    void hide(std::string_view name) { add(name, {}); }

    // A scope is left by forgetting what was added since the mark that was taken on entering it.
    size_t mark() const { return order.size(); }
    void forgetSince(size_t mark);

    bool declares(std::string_view name) const { return find(name) != nullptr; }
    bool isGeneric(std::string_view name) const;  // whether it is a nested sub with type variables of its own

    // Nothing unless the name is a bound variable or sub parameter, or an alias of one.
    std::optional<Replacement> replacementFor(std::string_view name) const;

    // The variables that one declaration among these statements, and no other, hides.
    std::vector<std::pair<std::string_view, Replacement>> hiddenBy(const ast::Statements& statements) const;
    void reveal(std::string_view name, const Replacement& replacement) { add(name, {.replacement = replacement}); }

    // Whether the innermost sub declares the name more than once.
    bool isDeclaredTwice(std::string_view name, size_t scopeStart) const;

private:
    struct Meaning {
        std::optional<Replacement> replacement;
        bool isGeneric = false;
        bool isEnum = false;
        size_t position = 0;  // in `order`, which tells the scope that it belongs to
    };

    const Meaning* find(std::string_view name) const;
    void add(std::string_view name, Meaning meaning);
    void addStatement(const ast::Statement& statement, std::vector<const ast::Alias*>& aliases);
    void followAliases(const std::vector<const ast::Alias*>& aliases, size_t scopeStart);

    std::unordered_map<std::string_view, std::vector<Meaning>> meanings;  // the innermost last
    std::vector<std::string_view> order;                                  // each visible declaration, as it was added
    bool hasHiddenVariable = false;
};

}  // namespace poly8::specializer
