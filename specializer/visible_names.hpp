// The names that a generic declares, as they are seen from the place that the cloner has come to. An inner declaration
// hides a type variable, as it hides any other name.
#pragma once

#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "specializer/pattern.hpp"

namespace poly8::specializer {

class VisibleNames {
public:
    // With no bindings, the variables have no types yet.
    void addTypeVariables(std::span<const ast::Identifier> variables, const Bindings& bindings);
    void addDeclarations(const ast::Sub& sub);  // its parameters, and all that its body declares

    size_t mark() const { return order.size(); }
    void forgetSince(size_t mark);

    bool declares(std::string_view name) const { return find(name) != nullptr; }
    bool isGeneric(std::string_view name) const;
    const Type* typeOf(std::string_view name) const;  // null unless it is a bound type variable, or an alias of one

private:
    struct Meaning {
        const Type* type = nullptr;
        bool isGeneric = false;
        size_t position = 0;  // in `order`
    };

    const Meaning* find(std::string_view name) const;
    void add(std::string_view name, Meaning meaning);
    void addStatement(const ast::Statement& statement, std::vector<const ast::Alias*>& aliases);
    void followAliases(const std::vector<const ast::Alias*>& aliases, size_t scopeStart);

    std::unordered_map<std::string_view, std::vector<Meaning>> meanings;  // the innermost last
    std::vector<std::string_view> order;
};

}  // namespace poly8::specializer
