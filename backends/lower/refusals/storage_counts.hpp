// Holds a count to the storage that it describes. A tag such as `@capacity(count)`, on a parameter or a field, ties an
// address to a count; the checked tree calls such a tag an *extent*. docs/storage.md describes them.
#pragma once

#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// How large a count may be: count * bytesPerCount + extraBytes must fit in the storage.
struct CountLimit {
    const sema::Extent* extent = nullptr;
    int64_t bytesPerCount = 1;
    int64_t extraBytes = 0;

    // The storage has `room` bytes, unless it is the array parameter `slice`, whose length is known only at run time.
    int64_t room = 0;
    const sema::Expression* slice = nullptr;
    const sema::Variable* variable = nullptr;  // for messages: the one that the storage lies in, if that is known

    int64_t highestCount() const { return (room - extraBytes) / bytesPerCount; }
};

// Refuses the arguments that are known not to suit the callee's tags. Gives the limits that are left for run time,
// which Body::limitCounts enforces.
std::vector<CountLimit> checkCallCounts(Lowering& lowering, const sema::Sub& callee,
                                        const sema::Expressions& arguments);

// The same for the items of a Compound, but not for the lists among them.
void checkListCounts(Lowering& lowering, const sema::Expression& list);

// The same for the initial values of a struct instance, which are all constants.
void checkInstanceCounts(Lowering& lowering, const sema::Variable& instance);

}  // namespace poly8::lower
