// An interrupt handler may run code that the interrupted program is in the middle of. A guard keeps the two apart: it
// saves that code's working storage when the handler starts, and puts it back when the handler ends.
//
// The optimizer places the calls and lists the variables. A code generator adds its own temporaries, and then has
// link::writeGuard write the routines.
#pragma once

#include <cstdint>
#include <vector>

#include "backends/ir/function.hpp"

namespace poly8::ir {

struct Guard {
    struct Bytes {
        SymbolId symbol = SymbolId::None;  // None for a fixed address
        uint32_t offset = 0;
        uint32_t size = 0;
        SymbolId onlyIf = SymbolId::None;  // a byte: they are saved only while it is not 0
    };

    // `isShared`: code that the handler can interrupt uses them too.
    void add(const Bytes& bytes, bool isShared) {
        if (isShared && !interruptsOnlyItself)
            saved.push_back(bytes);
        else if (mayRestart)
            savedIfNested.push_back(bytes);
    }

    // Asmsubs that change no register or flag. There is one for each signature, so that a handler's arguments and
    // results can pass through them and never wait in memory.
    std::vector<FunctionId> savers;
    std::vector<FunctionId> restorers;

    std::vector<FunctionId> functions;  // all that can run between the two
    std::vector<Bytes> saved;
    std::vector<Bytes> savedIfNested;  // the handler's own, which matter only if it has interrupted itself

    // With more than one level, the routines count how often the guard is active, and keep a copy for each time.
    // Restoring then does nothing if nothing was saved.
    uint32_t levels = 1;
    bool mayRestart = false;
    bool interruptsOnlyItself = false;  // a library's entries share one such guard
    bool clearsDecimalMode = false;
};

}  // namespace poly8::ir
