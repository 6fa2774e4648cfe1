// Counts that tags tie to addresses: see counts.cpp. Body::limitCounts does the same for a call.
#pragma once

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// How large a count may be: count * bytesPerCount + extraBytes must fit in the storage.
struct CountLimit {
    const sema::Extent* extent = nullptr;
    int64_t bytesPerCount = 1;
    int64_t extraBytes = 0;
    int64_t room = 0;                          // the bytes of the storage,
    const sema::Expression* slice = nullptr;   // unless it is this array parameter
    const sema::Variable* variable = nullptr;  // that it lies in, if that is known

    int64_t highestCount() const { return (room - extraBytes) / bytesPerCount; }
};

// Of a struct instance that has initial values.
void checkCounts(Lowering& lowering, const sema::Variable& instance);

}  // namespace poly8::lower
