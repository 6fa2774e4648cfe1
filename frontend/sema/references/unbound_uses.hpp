// Refuses the ways to use a local ref that is not bound, or a loop's ref after its loop: a jump past the declaration,
// a nested sub that is called from elsewhere, and a `defer` in the loop. Each would store to a wild place.
#pragma once

#include <map>
#include <vector>

#include "frontend/program/symbols.hpp"
#include "frontend/sema/context.hpp"
#include "frontend/sema/reporter.hpp"

namespace poly8::sema {

class UnboundUses {
public:
    // `list` holds the declaration.
    void noteReference(const Variable& reference, Span extent, const ast::Statements& list);
    void noteDeferredLoop(const Variable& reference);  // the whole loop is deferred code

    // Of any symbol. Only refs, and the labels and nested subs of a sub that has one, are kept.
    void noteUse(const Symbol& symbol, Span span, const Context& context);

    // Once every use has been seen.
    void refuse(Reporter& report) const;

    struct Use {
        const Symbol* symbol = nullptr;
        Span span;
        bool isDeferred = false;
        bool isInNestedSub = false;
    };

    struct Reference {
        const Variable* variable = nullptr;
        Span extent;
        const ast::Statements* list = nullptr;
        bool isDeferredLoop = false;
        std::vector<Use> uses;
    };

private:
    // Both by id.
    std::map<uint32_t, Reference> references;
    std::map<uint32_t, std::vector<Use>> usesOfCode;  // by the sub that holds the labels and the nested subs
};

}  // namespace poly8::sema
