// An interrupt handler may run code that the interrupted program is in the middle of. A guard keeps the two apart: it
// saves that code's working storage when the handler starts, and puts it back when the handler ends.
//
// The optimizer places the calls and lists the variables. A code generator adds its own temporaries, and then has
// emit::writeGuard write the routines.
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

    enum class Nesting : uint8_t {
        Never,       // the handler cannot start again before it has ended
        Possible,    // it can, so the saved copies form a small stack
        OnlyNested,  // likewise, but the outermost call has interrupted nothing of ours: a library's entries
    };

    // Asmsubs that change no register or flag. There is one for each signature, so that a handler's arguments and
    // results can pass through them and never wait in memory.
    std::vector<FunctionId> savers;
    std::vector<FunctionId> restorers;

    std::vector<FunctionId> functions;  // all that can run between the two
    std::vector<Bytes> saved;
    Nesting nesting = Nesting::Never;
    bool savesScratchBytes = false;  // the 6502's, where nothing on the way to the handler has
    bool clearsDecimalMode = false;
};

}  // namespace poly8::ir
