// Finds the registers that can be rematerialized, and forms the operands that replace a spilled one.
//
// A spill place is the slot in the frame, or the constant, that stands for a spilled register. A port is where a
// parameter or a result is passed: a register, memory or a flag. A mention is one use or definition of a register in a
// step, and it `kills` the register if it replaces the whole value.
#include "backends/m68k/allocate/spill_places.hpp"

#include "backends/m68k/form/mentions.hpp"

namespace poly8::m68k {

std::vector<Place> findConstants(const Routine& routine) {
    // A port is never a constant: the other side of the call needs it in a real place.
    std::vector<bool> defined(routine.registerCount);
    forEachPort(routine, [&](const Port& port) {
        if (port.place.isRegister()) defined[port.place.base] = true;
    });

    // A first definition may make a constant, and any further one takes that back.
    std::vector<Place> constants(routine.registerCount);
    for (const Block& block : routine.blocks) {
        for (const Step& step : block.steps) {
            for (const Mention& mention : mentionsOf(step)) {
                if (mention.written == Size::None) continue;

                const bool loadsConstant =
                    step.mnemonic == Mnemonic::Move && mention.kills && step.source.kind == Kind::Immediate;
                constants[mention.number] = loadsConstant && !defined[mention.number] ? step.source : Place{};
                defined[mention.number] = true;
            }
        }
    }
    return constants;
}

Place partOf(Place spillPlace, uint32_t width, Size size) {
    // The 68000 is big-endian, so the low bytes are the last.
    if (spillPlace.isMemory()) spillPlace.value += static_cast<int32_t>(width - bytesOf(size));

    // No operand can say "the low word of this address". Only movem takes a List, so this makes the step illegal, and
    // the allocator then loads the whole address into a register.
    if (spillPlace.isAddressConstant() && size != Size::Long) spillPlace.kind = Kind::List;
    return spillPlace;
}

Place atConstantBase(const Place& access, const Place& constant) {
    return {.kind = Kind::Absolute,
            .isVolatile = access.isVolatile,
            .symbol = constant.symbol,
            .value = static_cast<int32_t>(int64_t{constant.value} + access.value)};
}

}  // namespace poly8::m68k
