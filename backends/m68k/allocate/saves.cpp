// Pushes what the allocator listed for each call, and pops it again. Where flags go into or come out of the call,
// only movem is used, which leaves them alone.
#include <algorithm>
#include <bit>

#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

// The moves that push, in order.
std::vector<Step> pushesFor(const Routine& routine, const Transfer& transfer, bool keepsFlags) {
    std::vector<Step> pushes;
    std::vector<Port> registers;
    RegisterSet set = 0;
    for (const Port& port : transfer.saved) {
        if (!port.place.isRegister()) {
            pushes.push_back({Move, port.size, port.place, kPush});
        } else if ((set & setOf(port.place.base)) == 0) {
            set |= setOf(port.place.base);
            registers.push_back(port);
        } else {
            // Two values share the register, one the lower part of the other.
            Port& first = *std::ranges::find(registers, port.place, &Port::place);
            first.size = std::max(first.size, port.size);
        }
    }
    const bool anyLong = std::ranges::count(registers, Size::Long, &Port::size) != 0;
    const bool allLong = std::ranges::count(registers, Size::Word, &Port::size) == 0;
    const size_t least = keepsFlags ? 1 : routine.costs.favourSize() ? 3 : anyLong && !allLong ? kFirstVirtual : 6;
    if (registers.size() >= least) {
        pushes.push_back({Movem, anyLong ? Size::Long : Size::Word, {.kind = Kind::List, .value = set}, kPush});
    } else {
        for (const Port& port : registers) pushes.push_back({Move, port.size, port.place, kPush});
    }
    return pushes;
}

void addAround(const Routine& routine, const Step& call, const std::function<Place(uint32_t)>& reserve,
               std::vector<Step>& steps) {
    const Transfer& transfer = routine.transfers[call.transfer];
    const bool keepsFlags = ((transfer.reads | transfer.gives) & kFlags) != 0;
    const std::vector<Step> pushes = pushesFor(routine, transfer, keepsFlags);
    const bool savesFlags = keepsFlags && !pushes.empty() && pushes[0].mnemonic == Move;
    const Place flags = savesFlags ? reserve(2) : Place{};
    const auto add = [&](Step step) {
        step.span = call.span;
        steps.push_back(step);
    };
    if (savesFlags) add({Move, Size::Word, {.kind = Kind::Ccr}, flags});
    for (const Step& push : pushes) add(push);
    if (savesFlags) add({Move, Size::Word, flags, {.kind = Kind::Ccr}});
    add(call);
    if (savesFlags) add({Move, Size::Word, {.kind = Kind::Ccr}, flags});
    for (auto push = pushes.rbegin(); push != pushes.rend(); ++push)
        add({push->mnemonic, push->size, kPop, push->source});
    if (savesFlags) add({Move, Size::Word, flags, {.kind = Kind::Ccr}});
}

}  // namespace

void saveAroundCalls(Routine& routine, const std::function<Place(uint32_t)>& reserve) {
    for (Block& block : routine.blocks) {
        std::vector<Step> steps;
        for (const Step& step : block.steps) {
            if (step.mnemonic == Jsr)
                addAround(routine, step, reserve, steps);
            else
                steps.push_back(step);
        }
        block.steps = std::move(steps);
    }
}

}  // namespace poly8::m68k
