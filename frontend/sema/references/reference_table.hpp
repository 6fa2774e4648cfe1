// What the checker remembers about refs and slices across the whole program.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "frontend/sema/references/shapes.hpp"
#include "frontend/sema/references/unbound_uses.hpp"
#include "frontend/sema/warnings/lost_stores.hpp"
#include "support/diagnostics.hpp"

namespace poly8::sema {

// How a local ref, or the variable of a `for ref`, gets its place.
struct LocalBinding {
    Statements code;  // sets the hidden variables

    // Of a loop. Either it steps `position` through `array`, or it gives each value to `copy`.
    const Expression* array = nullptr;
    const Expression* position = nullptr;
    const Expression* copy = nullptr;
};

// The call that first asked for a copy of a sub.
struct CopyOrigin {
    const Symbol* caller = nullptr;
    Note note;
};

struct ReferenceTable {
    std::unordered_map<const Variable*, LocalBinding> locals;

    // The hidden variables that hold a `const ref`'s own copy of a value, which nothing can change.
    std::unordered_set<const Symbol*> copiedValues;

    UnboundUses unboundUses;
    LostStores lostStores;  // where a loop should have had a ref

    std::unordered_set<const Expression*> valueArguments;  // see asValue

    // ---- Copies of subs: see copies.hpp

    std::map<std::pair<uint32_t, std::string>, Sub*> copies;  // by the original's id and the keys of the shapes
    std::unordered_map<const Sub*, size_t> optionalCopies;    // by original: how many an address could have spared
    std::unordered_map<const Symbol*, CopyOrigin> origins;
    std::deque<Sub*> unchecked;
    size_t copiedStatements = 0;

    // ---- Slices: see slices.hpp

    std::unordered_set<const ast::Expression*> allowedSlices;
    std::unordered_set<const Expression*> writtenSlices;

    // How often each made-up name was asked for in each scope.
    std::map<std::pair<const Scope*, std::string>, size_t> nameCounts;
};

// `wanted`, or else that with a number, so that no member of the scope and no earlier result has the name.
std::string_view uniqueName(Checker& checker, Scope& scope, const std::string& wanted);

// A variable of the current scope that the program cannot name. `stem` is for listings.
const Expression* hiddenVariable(Checker& checker, const std::string& stem, const Type* type, Span span);

// What a listing calls the variable for an operand of the ref `name`: `actor_index`.
std::string stemForOperand(std::string_view name, const Shape& shape, size_t operand);

}  // namespace poly8::sema
