// Register allocation, in rounds: colour, then mend the steps that the colours do not suit, until all do.
//
// A register that gets no colour is replaced by its constant or by a place in the frame, and gets another chance in
// each loop that uses it. Frames are static: that is as fast as the stack, needs no setting up, and leaves the stack
// to programs that push across calls. What a call would clobber, or a recursive call overwrite, is pushed around it.
#include <algorithm>
#include <map>

#include "backends/m68k/allocate/colouring.hpp"
#include "backends/m68k/passes.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

constexpr int kFreeRounds = 4;  // later ones neither split ranges nor put a value in a class that misfits it
constexpr int kMostRounds = 64;

class Allocator {
public:
    Allocator(Routine& code, const std::function<Place(uint32_t)>& inFrame)
        : routine(code),
          reserve(inFrame),
          origins(findConstants(code)),
          needs(code.registerCount, Need::Any),
          depths(code.registerCount),
          widths(code.registerCount) {}

    void run() {
        for (int round = 0;; ++round) {
            ensure(round < kMostRounds, "68000 register allocation does not end");
            if (round == kFreeRounds) std::ranges::replace(needs, Need::Any, Need::Fitting);
            graph = findInterference(routine);
            // A stand-in in memory keeps the width that it was made for.
            for (Register number = kFirstVirtual; number < routine.registerCount; ++number) {
                if (graph.nodes[number].width != 0 && origins[number].isMemory())
                    graph.nodes[number].width = widths[number];
                widths[number] = graph.nodes[number].width;
            }
            colours = colour(routine, graph, findPreferences(routine, graph, origins), needs);
            const bool spilled = giveStandIns();
            if (spilled && round < kFreeRounds) splitAtLoops();
            if (!mendSteps() && !spilled) break;
        }
        finish();
    }

private:
    bool isSpilled(Register number) const {
        return isVirtual(number) && number < colours.size() && colours[number] == kNoRegister;
    }

    Register addRegister(Need need, uint8_t width, const Place& origin = {}, uint32_t depth = 0) {
        origins.push_back(origin);
        needs.push_back(need);
        depths.push_back(depth);
        widths.push_back(width);
        return routine.newRegister();
    }

    bool giveStandIns() {
        bool any = false;
        for (Register number = kFirstVirtual; number < routine.registerCount; ++number) {
            if (widths[number] == 0 || !isSpilled(number)) continue;
            ensure(needs[number] != Need::Register, "the 68000 has too few registers for one instruction");
            any = true;
            if (origins[number].kind != Kind::None) continue;
            widths[number] = std::max<uint8_t>(widths[number], 2);
            origins[number] = reserve(widths[number]);
            const auto save = [&](Transfer& transfer) {
                if (transfer.reenters && transfer.maySave)
                    transfer.saved.push_back({origins[number], sizeOfBytes(widths[number])});
            };
            if (graph.nodes[number].isCrowdedOut)
                std::ranges::for_each(routine.transfers, save);
            else
                for (const auto& [transfer, block] : graph.nodes[number].calls) save(routine.transfers[transfer]);
        }
        for (auto* ports : {&routine.parameters, &routine.results}) {
            for (Port& port : *ports) {
                if (!port.place.isRegister() || !isSpilled(port.place.base)) continue;
                const uint32_t width = widths[port.place.base];
                ensure(width == 0 || width >= bytesOf(port.size), "a 68000 port is wider than its place in the frame");
                port.place = width == 0 ? Place{} : standIn(port.place.base, port.size);
            }
        }
        return any;
    }

    Place standIn(Register number, Size size) const { return partOf(origins[number], widths[number], size); }

    // The outermost loop around the block in which the register has not yet had a chance of its own.
    uint32_t loopToTry(Register number, uint32_t block) const {
        uint32_t found = kNone;
        for (uint32_t loop = routine.blocks[block].loop; loop != kNone && routine.loops[loop].depth > depths[number];
             loop = routine.loops[loop].parent)
            if (routine.loops[loop].preheader != kNone && isLiveInto(number, routine.loops[loop].header)) found = loop;
        return found;
    }

    bool isLiveInto(Register number, uint32_t block) const {
        return std::ranges::binary_search(graph.liveIn[block], number);
    }

    struct Piece {
        Register number = kNoRegister;
        bool written = false;
    };

    // Each spilled register gets a new one inside a loop, loaded before the loop and stored on the ways out.
    void splitAtLoops() {
        std::map<std::pair<uint32_t, Register>, Piece> pieces;
        for (uint32_t block = 0; block < routine.blocks.size(); ++block) {
            for (Step& step : routine.blocks[block].steps) {
                for (const Mention& mention : mentionsOf(step)) {
                    const Register whole = mention.number;
                    const uint32_t loop = isSpilled(whole) ? loopToTry(whole, block) : kNone;
                    if (loop == kNone) continue;
                    Piece& piece = pieces[{loop, whole}];
                    if (piece.number == kNoRegister)
                        piece.number =
                            addRegister(Need::Any, widths[whole], Place(origins[whole]), routine.loops[loop].depth);
                    piece.written |= mention.written != Size::None;
                    rename(step, [&](Register number) { return number == whole ? piece.number : number; });
                }
            }
        }
        const auto exits = findExits();
        for (const auto& [key, piece] : pieces) {
            const auto [loop, whole] = key;
            const Size size = sizeOfBytes(widths[whole]);
            const bool isAddress = origins[whole].isAddress();
            std::vector<Step>& before = routine.blocks[routine.loops[loop].preheader].steps;
            before.insert(before.end() - 1, {.mnemonic = Move,
                                             .size = isAddress ? Size::Long : size,
                                             .source = origins[whole],
                                             .target = in(piece.number),
                                             .span = before.back().span});
            if (!piece.written) continue;
            for (const uint32_t exit : exits[loop]) {
                std::vector<Step>& after = routine.blocks[exit].steps;
                if (isLiveInto(whole, exit))
                    after.insert(after.begin(), {.mnemonic = Move,
                                                 .size = size,
                                                 .source = in(piece.number),
                                                 .target = origins[whole],
                                                 .span = after.front().span});
            }
        }
    }

    // Selection gives each way out of a loop a block that nothing else reaches.
    std::vector<std::vector<uint32_t>> findExits() const {
        std::vector<std::vector<uint32_t>> exits(routine.loops.size());
        for (const Block& block : routine.blocks)
            for (const uint32_t next : block.successors)
                for (uint32_t loop = block.loop; loop != kNone && !routine.contains(loop, next);
                     loop = routine.loops[loop].parent)
                    if (std::ranges::find(exits[loop], next) == exits[loop].end()) exits[loop].push_back(next);
        return exits;
    }

    // With real registers, if the 68000 can do it. Registers newer than the colouring are put where they suit.
    std::optional<Step> coloured(Step step) const {
        const uint32_t width = step.target.isRegister() ? widths[step.target.base] : 0;
        rename(step, [&](Register number) { return number < colours.size() ? colours[number] : number; });
        return settle(idealised(step), width);
    }

    bool mendSteps() {
        const Register before = routine.registerCount;
        for (Block& block : routine.blocks) {
            std::vector<Step> mended;
            for (const Step& step : block.steps) mend(step, mended);
            block.steps = std::move(mended);
        }
        return routine.registerCount != before;
    }

    Place placeOf(Register number, Size size) const { return isSpilled(number) ? standIn(number, size) : in(number); }

    // Makes the step use a new register in place of this one.
    void detour(Step& step, Register number, std::vector<Step>& out, std::vector<Step>& after) {
        const bool isAddress = origins[number].isAddress();
        Size read = Size::None;
        Size written = Size::None;
        const auto widen = [](Size& size, Size other) {
            size = other == Size::None || (size != Size::None && size > other) ? size : other;
        };
        for (const Mention& mention : mentionsOf(step)) {
            if (mention.number != number || mention.inAddress) continue;
            widen(read, mention.read);
            widen(written, mention.written);
            // In a register the move back is of the whole value.
            if (mention.written != Size::None && !mention.replaces && !isSpilled(number))
                read = written = sizeOfBytes(widths[number]);
        }
        if (isAddress) read = Size::Long;
        const Register temporary = addRegister(Need::Register, widths[number]);
        if (read != Size::None)
            out.push_back({.mnemonic = Move,
                           .size = read,
                           .source = placeOf(number, read),
                           .target = in(temporary),
                           .span = step.span});
        if (written != Size::None && step.mnemonic != Jmp)
            after.push_back({.mnemonic = Move,
                             .size = written,
                             .source = in(temporary),
                             .target = placeOf(number, written),
                             .span = step.span});
        for (Place* place : {&step.source, &step.target})
            if (place->is(number)) place->base = temporary;
    }

    Register reload(Register number, Size size, Mnemonic move, Span span, std::vector<Step>& out) {
        const Register temporary = addRegister(Need::Register, static_cast<uint8_t>(bytesOf(size)));
        mend({.mnemonic = move, .size = size, .source = in(number), .target = in(temporary), .span = span}, out);
        return temporary;
    }

    void mendAddress(Place& place, Span span, std::vector<Step>& out) {
        const Size indexSize = place.longIndex ? Size::Long : Size::Word;
        if (isSpilled(place.base) && origins[place.base].kind == Kind::Immediate) {
            const Place fixed = atConstant(place, origins[place.base]);
            if (place.kind == Kind::Indirect && place.symbol == assembler::SymbolId::None) {
                place = fixed;
                return;
            }
            if (place.kind == Kind::Indexed && origins[place.base].isNear) {
                const Register base = reload(place.index, indexSize, place.longIndex ? Move : Movea, span, out);
                place = {.kind = Kind::Indirect,
                         .isVolatile = place.isVolatile,
                         .base = base,
                         .symbol = fixed.symbol,
                         .value = fixed.value};
                return;
            }
        }
        if (isSpilled(place.index)) place.index = reload(place.index, indexSize, Move, span, out);
        if (isVirtual(place.base) && place.base < colours.size() && !isAddressRegister(colours[place.base]))
            place.base = reload(place.base, Size::Long, Move, span, out);
    }

    Step withStandIns(Step step) const {
        for (Place* place : {&step.source, &step.target})
            if (place->isRegister()) *place = placeOf(place->base, step.size);
        return step;
    }

    bool isNeedless(const Step& step) const {
        if (step.mnemonic != Move || step.isVolatile() || !(isSpilled(step.source.base) || isSpilled(step.target.base)))
            return false;
        const Step plain = withStandIns(step);
        return plain.target.kind == Kind::Immediate ||
               (plain.target.kind == Kind::Absolute && plain.source == plain.target);
    }

    void mend(Step step, std::vector<Step>& out) {
        if (isNeedless(step)) return;
        std::vector<Step> after;
        for (Place* place : {&step.source, &step.target})
            if (place->isMemory()) mendAddress(*place, step.span, out);
        if (!coloured(withStandIns(step))) mendOperands(step, out, after);
        out.push_back(withStandIns(step));
        out.insert(out.end(), after.begin(), after.end());
    }

    // Puts the source, the target or both in new registers.
    void mendOperands(Step& step, std::vector<Step>& out, std::vector<Step>& after) {
        const bool hasSource = step.source.kind != Kind::None;
        Step tried = step;
        if (hasSource) tried.source = in(0);
        const bool sourceSuffices = hasSource && step.source != step.target && coloured(withStandIns(tried));
        if (!sourceSuffices && step.target.isRegister() && isVirtual(step.target.base))
            detour(step, step.target.base, out, after);
        if (coloured(withStandIns(step))) return;
        ensure(hasSource, "a 68000 step cannot be mended", step.span);
        if (step.source.isRegister() && isVirtual(step.source.base)) return detour(step, step.source.base, out, after);
        const Register temporary = addRegister(Need::Register, static_cast<uint8_t>(bytesOf(step.size)));
        out.push_back(
            {.mnemonic = Move, .size = step.size, .source = step.source, .target = in(temporary), .span = step.span});
        step.source = in(temporary);
    }

    void finish() {
        for (Register number = kFirstVirtual; number < routine.registerCount; ++number) {
            for (const auto& [crossed, block] : graph.nodes[number].calls) {
                Transfer& transfer = routine.transfers[crossed];
                if ((transfer.clobbers & setOf(colours[number])) != 0)
                    transfer.saved.push_back({in(colours[number]), widths[number] > 2 ? Size::Long : Size::Word});
            }
        }
        for (Block& block : routine.blocks) {
            std::vector<Step> steps;
            for (const Step& step : block.steps) {
                const std::optional<Step> real = coloured(step);
                ensure(real.has_value(), "a 68000 step has no instruction", step.span);
                if (!real->isCopy() || real->source != real->target) steps.push_back(*real);
            }
            block.steps = std::move(steps);
        }
        for (auto* ports : {&routine.parameters, &routine.results})
            for (Port& port : *ports) rename(port.place, [&](Register number) { return colours[number]; });
    }

    Routine& routine;
    const std::function<Place(uint32_t)>& reserve;
    Interference graph;
    // All by Register.
    std::vector<Register> colours;
    std::vector<Place> origins;
    std::vector<Need> needs;
    std::vector<uint32_t> depths;  // of the loop that it was split for
    std::vector<uint8_t> widths;
};

}  // namespace

void allocateRegisters(Routine& routine, const std::function<Place(uint32_t)>& reserve) {
    Allocator(routine, reserve).run();
}

}  // namespace poly8::m68k
