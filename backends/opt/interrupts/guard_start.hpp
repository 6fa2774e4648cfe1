// Shrink-wrapping for an interrupt handler's guard: finds how late the shared storage may be saved.
//
// Saving can take hundreds of cycles, and a raster handler must act at once. Often only a rare path needs it:
//
//     sub raster() {
//         c64.EXTCOL = 2                  ; this must not wait
//         if game_over {
//                                         ; <- the save point
//             show(conv.str_uw(score))
//         }
//     }
#pragma once

#include "backends/opt/interrupts/analysis/threads.hpp"

namespace poly8::opt {

// The instruction of the handler's function before which to save. It runs at most once, and comes before every use of
// what the guard saves. None if there is no such use. The function must not be Pinned, and the guard must not have to
// save the function's own temporaries.
ValueId findLatestSavePoint(const CodeGraph& graph, const HandlerRun& handler, const Guard& guard);

}  // namespace poly8::opt
