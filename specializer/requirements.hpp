// Checks `requires(...)` at a call. `requires(show(T))` says that the overload `show` must have a case for T. Without
// it a missing case is still found, but only inside the specialization; with it the error is on the caller's line.
#pragma once

#include <set>
#include <utility>
#include <vector>

#include "specializer/cases.hpp"
#include "specializer/chains.hpp"

namespace poly8::specializer {

// Both functions report at `call` what is missing, unless a faulty declaration may be the cause.
class Requirements {
public:
    Requirements(CheckerServices& owner, Cases& known) : checker(owner), cases(known) {}

    // Whether all that the signature requires holds, with these types for its variables.
    bool areMet(const Signature& signature, const Bindings& bindings, Span call);

    // The overload's case for the type, if there is one and its own requirements are met.
    Choice chooseCase(const sema::Symbol& overload, const Type* type, Span call);

private:
    // "This overload has a usable case for this type."
    using Goal = std::pair<const sema::Symbol*, const Type*>;

    bool checkLimits(Span call);
    void report(Span call, std::string message);

    CheckerServices& checker;
    Cases& cases;
    std::set<Goal> holding;  // those that are proved, or assumed while they are being proved

    // The requirements that are being checked, the outermost first, and the growth of the types along them.
    std::vector<const Note*> chain;
    Growth growth;
};

}  // namespace poly8::specializer
