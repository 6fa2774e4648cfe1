// Where in the program the checker is working. Declarations are resolved on demand, so in the middle of one sub's
// expression the checker may turn to a declaration in another block, and then come back. The context therefore changes
// only through a ScopedContext, which restores the old one.
#pragma once

#include <cstdint>
#include <utility>

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

struct Context {
    Symbol* subject = nullptr;   // whose declaration or body is being checked
    Scope* scope = nullptr;      // where the search for a name starts
    bool inLoop = false;         // `break` and `continue` are allowed
    bool inDefer = false;        // labels, `goto`, `return` and `defer` are not
    bool needsConstant = false;  // calls are run at once, as in `const N = square(20)`
    uint32_t unrollCopies = 0;   // the product of the enclosing `unroll` counts; 0 outside any

    // A declaration's types and values are looked up where it stands, and a body or the members inside the scope.
    static Context ofDeclaration(Symbol& symbol) { return {.subject = &symbol, .scope = symbol.parent}; }
    static Context inside(Scope& scope) { return {.subject = &scope, .scope = &scope}; }

    Context forConstant() const {
        Context inner = *this;
        inner.needsConstant = true;
        return inner;
    }

    Context forLoopBody() const {
        Context inner = *this;
        inner.inLoop = true;
        return inner;
    }

    // `unroll` is no loop. A `break` in it would look as if it ended the unroll, so it may not leave an outer loop.
    Context forUnrollBody(uint32_t copies) const {
        Context inner = *this;
        inner.inLoop = false;
        inner.unrollCopies = copies;
        return inner;
    }

    // Deferred code runs when the sub is left, and any loop around the `defer` is over by then.
    Context forDeferredCode() const {
        Context inner = *this;
        inner.inLoop = false;
        inner.inDefer = true;
        return inner;
    }
};

// Replaces a context for as long as it lives. Checker::enter makes one.
class [[nodiscard]] ScopedContext {
public:
    ScopedContext(Context& replaced, Context inner) : current(replaced), outer(std::exchange(replaced, inner)) {}
    ScopedContext(const ScopedContext&) = delete;
    ScopedContext& operator=(const ScopedContext&) = delete;
    ~ScopedContext() { current = outer; }

private:
    Context& current;
    Context outer;
};

}  // namespace poly8::sema
