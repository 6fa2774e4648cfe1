// What can be known of a generic before it has types: its signature as patterns, and whether its type names exist.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frontend/sema/services.hpp"
#include "specializer/pattern.hpp"

namespace poly8::specializer {

using sema::CheckerServices;

struct Requirement {
    sema::Symbol* overload = nullptr;
    Pattern type;
    Span span;
};

struct Signature {
    const ast::Sub* syntax = nullptr;
    std::vector<Pattern> parameters;
    std::vector<Pattern> results;
    std::vector<Requirement> requirements;
    std::vector<std::optional<size_t>> defaults;  // by variable; they form no cycle
    bool isFaulty = false;

    size_t variableCount() const { return syntax->typeVariables.size(); }
};

// These look names up where the checker stands, and report what is wrong.
Signature readSignature(CheckerServices& checker, const ast::Sub& syntax);  // of a generic sub, an overload or a case
bool checkGenericStruct(CheckerServices& checker, const ast::Struct& syntax);

// The error type, with an error at `span`, if no such type can exist.
const Type* substitute(CheckerServices& checker, const Pattern& pattern, const Bindings& bindings, Span span);

// `T = ubyte, U = word`
std::string describeBindings(std::span<const ast::Identifier> variables, const Bindings& bindings);

}  // namespace poly8::specializer
