// Finds the variables that only ever hold one address. With `ubyte[4] row` and `uword p = &row`, lowering can then
// refuse `sys.memset(p, 8, 0)` just as it refuses `sys.memset(row, 8, 0)`.
//
// The result is in two fields of Variable: `startAddress`, and `isAssigned`, which says that it may not last.
#pragma once

#include <vector>

#include "frontend/program/symbols.hpp"
#include "frontend/sema/names/mentioned_names.hpp"

namespace poly8::sema {

class StartAddresses {
public:
    // For the statement that gives a scalar its declared value.
    void noteInitializer(const Statement& initializer);

    // For the first assignment to `variable` that the checker meets, which has just marked it as assigned.
    void noteFirstAssignment(Variable& variable, const Statement& assignment);

    // Once all of the user's code has been checked.
    void markThoseThatMayChange(const MentionedNames& mentions);

private:
    void noteAddress(const Statement& initializer);

    std::vector<Variable*> holders;      // those with a `startAddress`
    std::vector<Variable*> initialized;  // those with an `onlyValue`
};

}  // namespace poly8::sema
