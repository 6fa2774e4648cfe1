// A scoped symbol table for the cloner: the names that a generic declares, as they are seen from the place that the
// walk has come to. The checker's scopes cannot serve, because they are built only from the finished copy. The table is
// needed because an inner declaration hides a type variable, as it hides any other name:
//
//     sub outer(T value) generic(T) {
//         sub inner(ubyte T) { T++ }       ; this T is the parameter, and must not be replaced
//     }
#pragma once

#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "specializer/pattern.hpp"

namespace poly8::specializer {

class VisibleNames {
public:
    // With no bindings, the variables have no types yet, and only hide outer names.
    void addTypeVariables(std::span<const ast::Identifier> variables, const Bindings& bindings);

    // The sub's parameters, and all that its body declares.
    void addDeclarations(const ast::Sub& sub);

    // A scope is left by forgetting what was added since the mark that was taken on entering it.
    size_t mark() const { return order.size(); }
    void forgetSince(size_t mark);

    bool declares(std::string_view name) const { return find(name) != nullptr; }
    bool isGeneric(std::string_view name) const;      // whether it is a nested sub with type variables of its own
    const Type* typeOf(std::string_view name) const;  // null unless it is a bound type variable, or an alias of one

private:
    struct Meaning {
        const Type* type = nullptr;
        bool isGeneric = false;
        size_t position = 0;  // in `order`, which tells the scope that it belongs to
    };

    const Meaning* find(std::string_view name) const;
    void add(std::string_view name, Meaning meaning);
    void addStatement(const ast::Statement& statement, std::vector<const ast::Alias*>& aliases);
    bool isDeclaredTwice(std::string_view name, size_t scopeStart) const;
    void followAliases(const std::vector<const ast::Alias*>& aliases, size_t scopeStart);

    std::unordered_map<std::string_view, std::vector<Meaning>> meanings;  // the innermost last
    std::vector<std::string_view> order;                                  // each visible declaration, as it was added
};

}  // namespace poly8::specializer
