// Live range splitting. A value that is spilled because it lives long, or across many calls, may still deserve a
// register inside one loop. So each spilled register is replaced there by a new one, called a piece:
//
//                                        move.w slot,p       in the preheader
//     loop: add.w a,x       ->     loop: add.w a,p           4 cycles, where `add.w a,slot` takes 16
//           bne loop                     bne loop
//                                        move.w p,slot       on each way out, if the loop writes x and x is still live
//
// The piece has the same spill place as the whole range. If the next round spills it too, those two moves go from a
// place to itself and are dropped, so the attempt costs nothing. It is then split again, one loop further in.
//
// A spill place is the slot in the frame, or the constant, that stands for a spilled register. A mention is one use or
// definition of a register in a step. A preheader is the only block outside a loop that leads into it; a loop without
// one is never split at. `splitDepths` has the depth of the loop that a piece was made for, and 0 for any other
// register.
#include <algorithm>
#include <map>

#include "backends/m68k/allocate/allocation.hpp"
#include "backends/m68k/form/mentions.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

struct PieceKey {
    uint32_t loop;
    Register whole;

    auto operator<=>(const PieceKey&) const = default;
};

struct Piece {
    Register number = kNoRegister;
    bool isWritten = false;
};

// By loop: the blocks just outside it that it branches to. Selection has made sure that nothing else reaches them.
std::vector<std::vector<uint32_t>> findExits(const Routine& routine) {
    std::vector<std::vector<uint32_t>> exits(routine.loops.size());
    for (const Block& block : routine.blocks) {
        for (const uint32_t next : block.successors) {
            // One edge may leave several loops.
            for (uint32_t loop = block.loop; loop != kNone && !routine.contains(loop, next);
                 loop = routine.loops[loop].parent)
                if (std::ranges::find(exits[loop], next) == exits[loop].end()) exits[loop].push_back(next);
        }
    }
    return exits;
}

class Splitter {
public:
    explicit Splitter(Allocation& allocation) : allocation(allocation), routine(allocation.routine) {}

    void run() {
        for (uint32_t block = 0; block < routine.blocks.size(); ++block)
            for (Step& step : routine.blocks[block].steps) usePieces(step, block);

        const auto exits = findExits(routine);
        for (const auto& [key, piece] : pieces) {
            loadBefore(key.loop, key.whole, piece.number);

            // If the loop only reads the piece, the spill place is still right. So it always is for a constant.
            if (!piece.isWritten) continue;

            for (const uint32_t exit : exits[key.loop])
                if (isLiveInto(key.whole, exit)) storeAt(exit, key.whole, piece.number);
        }
    }

private:
    bool isLiveInto(Register number, uint32_t block) const {
        return std::ranges::binary_search(allocation.graph.liveIn[block], number);
    }

    // The outermost loop around the block at which the register can be split, and has not been yet. A range that is not
    // live into the header starts inside the loop, so its piece would be the same range again. kNone if there is no
    // such loop.
    uint32_t loopToSplitAt(Register number, uint32_t block) const {
        uint32_t outermost = kNone;
        for (uint32_t each = routine.blocks[block].loop; each != kNone; each = routine.loops[each].parent) {
            const Loop& loop = routine.loops[each];
            if (loop.depth <= allocation.splitDepths[number]) break;
            if (loop.preheader != kNone && isLiveInto(number, loop.header)) outermost = each;
        }
        return outermost;
    }

    void usePieces(Step& step, uint32_t block) {
        for (const Mention& mention : mentionsOf(step)) {
            const Register whole = mention.number;
            const uint32_t loop = allocation.isSpilled(whole) ? loopToSplitAt(whole, block) : kNone;
            if (loop == kNone) continue;

            Piece& piece = pieces[{loop, whole}];
            if (piece.number == kNoRegister)
                piece.number = allocation.addRegister(Constraint::None, allocation.widths[whole],
                                                      allocation.spillPlaces[whole], routine.loops[loop].depth);
            piece.isWritten |= mention.written != Size::None;
            rename(step, [&](Register number) { return number == whole ? piece.number : number; });
        }
    }

    void loadBefore(uint32_t loop, Register whole, Register piece) {
        // An address can only be loaded whole, however little of it is used.
        const Place& spillPlace = allocation.spillPlaces[whole];
        const Size size = spillPlace.isAddressConstant() ? Size::Long : sizeOfBytes(allocation.widths[whole]);

        std::vector<Step>& steps = routine.blocks[routine.loops[loop].preheader].steps;
        steps.insert(
            steps.end() - 1,
            {.mnemonic = Move, .size = size, .source = spillPlace, .target = in(piece), .span = steps.back().span});
    }

    void storeAt(uint32_t exit, Register whole, Register piece) {
        std::vector<Step>& steps = routine.blocks[exit].steps;
        steps.insert(steps.begin(), {.mnemonic = Move,
                                     .size = sizeOfBytes(allocation.widths[whole]),
                                     .source = in(piece),
                                     .target = allocation.spillPlaces[whole],
                                     .span = steps.front().span});
    }

    Allocation& allocation;
    Routine& routine;
    std::map<PieceKey, Piece> pieces;
};

}  // namespace

void splitAroundLoops(Allocation& allocation) { Splitter(allocation).run(); }

}  // namespace poly8::m68k
