// Locals and temporaries are static, so an interrupt handler that runs a sub which the interrupted program is in the
// middle of would overwrite them. A guard prevents that. It is a pair of routines: one saves that working storage when
// the handler starts, and the other puts it back when the handler ends.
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
        SymbolId symbol = SymbolId::None;  // None if `offset` is a fixed address
        uint32_t offset = 0;
        uint32_t size = 0;
        SymbolId onlyIf = SymbolId::None;  // a byte variable: they are saved only while it is not 0
    };

    // Notes storage that the handler uses. `isShared` says that code which the handler can interrupt uses it too.
    // Storage that is the handler's alone needs saving only when the handler interrupts itself.
    void add(const Bytes& bytes, bool isShared) {
        if (isShared && !interruptsOnlyItself)
            saved.push_back(bytes);
        else if (mayRestart)
            savedIfNested.push_back(bytes);
    }

    // The routines, as asmsubs that change no register or flag. There is one for each signature, so that a handler's
    // arguments and results can pass through them in registers, and never wait in memory that is not yet saved.
    std::vector<FunctionId> savers;
    std::vector<FunctionId> restorers;

    std::vector<FunctionId> functions;  // all that can run between saving and restoring
    std::vector<Bytes> saved;           // each time
    std::vector<Bytes> savedIfNested;   // only if the guard is active already

    // How many times the guard can be active at once. With more than one level, the routines count, and keep a copy
    // for each level. Restoring then does nothing if nothing was saved.
    uint32_t levels = 1;
    bool mayRestart = false;  // the handler may be entered again before it has ended
    // The guard of the entries of a program that is built as a library: no compiled code runs outside them.
    bool interruptsOnlyItself = false;
    // The handler may interrupt a 6502 in decimal mode, which compiled code does not expect.
    bool clearsDecimalMode = false;
};

}  // namespace poly8::ir
