// The order of the peephole pass's steps, and the simplest of them: removing instructions whose results are dead.
//
// A *pinned* routine is one that has assembly, or labels that other code may jump to.
#include "backends/mos6502/finish/peephole.hpp"

#include "backends/mos6502/forms/line_liveness.hpp"

namespace poly8::mos6502 {
namespace {

// Removes, for example, a load whose only use value numbering has just removed. Memory and the stack are not tracked,
// so writing them counts as an effect. A volatile instruction, such as a read of a device, stays too.
void removeDeadInstructions(Lines& lines) {
    constexpr isa::Resources kAlwaysLive = isa::kMemory | isa::kStack;
    const std::vector<isa::Resources> after = liveAfter(lines);

    // Within a straight run liveness is followed anew, so that removing one instruction frees those that fed it.
    isa::Resources live = 0;
    for (size_t at = lines.size(); at-- > 0;) {
        Line& line = lines[at];
        const bool isInstruction = line.role == Role::Instruction;
        if (!isInstruction || isBranch(line) || endsFlow(line)) live = after[at];

        // Branches and jumps write nothing, and must stay.
        const isa::Effects effects = effectsOf(line);
        const bool writesOnlyDead = effects.writes != 0 && (effects.writes & (live | kAlwaysLive)) == 0;
        if (isInstruction && writesOnlyDead && !line.isVolatile)
            line.role = Role::Removed;
        else
            live = (live & ~effects.writes) | effects.reads;
    }
    eraseRemoved(lines);
}

}  // namespace

void runPeephole(const ir::Module& module, const Routine& routine, Lines& lines) {
    // What a pinned routine leaves in the registers may be meant for assembly that it calls or returns to. Line::passes
    // is what liveness takes the other side to read.
    if (routine.isPinned)
        for (Line& line : lines)
            if ((line.is(Mnemonic::Jsr) || endsFlow(line)) && !isLocalJump(line)) line.passes = kRegistersAndFlags;

    // Jumps come first, because each label that goes lets more be known across it. Removing instructions then empties
    // some blocks, so both steps have more to do a second time.
    simplifyJumps(lines);
    numberValues(module, routine, lines, Jumps::Keep);
    removeDeadInstructions(lines);
    simplifyJumps(lines);
    numberValues(module, routine, lines, Jumps::MakeBranches);
}

}  // namespace poly8::mos6502
