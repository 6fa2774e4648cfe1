// Writes the run-time tests of the stack, and inserts them into the program before it is assembled again.
//
// A guard's place is a node of the graph, which is an instruction of the *assembled* program. It must go into the items
// that the assembler was *given*, and nothing points from the one to the other. So they are matched by counting within
// each sub. The assembler makes several instructions of a branch that has to go far, so branches and jumps are left
// out of the count, and no guard can stand before one. All other generated instructions correspond one to one.
#include <algorithm>
#include <utility>

#include "backends/assembler/cpu/m68k_instruction.hpp"
#include "backends/assembler/cpu/mos6502.hpp"
#include "backends/stack/guards.hpp"
#include "machine/reserved_memory.hpp"

namespace poly8::stack {
namespace {

using assembler::Expression;
using assembler::Instruction;
using assembler::SymbolId;

isa::Mnemonic comparisonOf(Registers place) {
    if (place == isa::kA) return isa::Mnemonic::Cmp;
    return place == isa::kX ? isa::Mnemonic::Cpx : isa::Mnemonic::Cpy;
}

//   cmp  #limit
//   bcs  overflow
//
// This stands just before a call, and a compiled sub takes nothing in the flags, so there is nothing to preserve.
std::vector<Instruction> argumentGuardOf6502(const Guard::Argument& argument, Expression overflow) {
    return {assembler::mos6502(comparisonOf(argument.place), isa::Mode::Immediate, assembler::number(argument.limit)),
            assembler::mos6502(isa::Mnemonic::Bcs, isa::Mode::Relative, overflow)};
}

//   php               if flags are live
//   pha               if both X and A are live
//   txa               if X is live
//   tsx
//   cpx  #least
//   bcc  overflow
//   tax
//   pla
//   plp
//
// What it pushes is on the stack during the test, which errs on the safe side by up to two bytes.
std::vector<Instruction> stackGuardOf6502(const Guard& guard, uint32_t lowestAddress, Expression overflow) {
    using assembler::mos6502;
    using enum isa::Mnemonic;

    // The stack pointer is the offset in page 1 of the first free byte, so the last of n more goes to S - n + 1.
    const int32_t lowestOffset = static_cast<int32_t>(lowestAddress) - static_cast<int32_t>(kStackPage.first);
    const int32_t least = std::clamp(lowestOffset + guard.neededBytes - 1, 0, UINT8_MAX);
    std::vector code{mos6502(Tsx), mos6502(Cpx, isa::Mode::Immediate, assembler::number(least)),
                     mos6502(Bcc, isa::Mode::Relative, overflow)};

    // From the inside out. The flags are outermost, because the transfers and `pla` change them.
    const auto wrapIfPreserved = [&](Registers what, isa::Mnemonic save, isa::Mnemonic restore) {
        if ((guard.preserved & what) == 0) return;
        code.insert(code.begin(), mos6502(save));
        code.push_back(mos6502(restore));
    };

    // In `preserved`, kCarry stands for all the flags, and kA is set only together with kX.
    wrapIfPreserved(isa::kX, Txa, Tax);
    wrapIfPreserved(isa::kA, Pha, Pla);
    wrapIfPreserved(isa::kCarry, Php, Plp);
    return code;
}

//   move.w  sr,-(sp)        if flags are live
//   cmpa    #least,sp
//   bcs     overflow
//   move.w  (sp)+,ccr
std::vector<Instruction> stackGuardOf68000(const Guard& guard, uint32_t lowestAddress, Expression overflow) {
    using assembler::m68000;
    using assembler::m68kOperand;
    using m68k::kStackPointer;
    using m68k::Mode;
    using m68k::Size;
    using enum m68k::Mnemonic;

    // The stack pointer is the address of the last byte in use. The assembler chooses the sizes.
    const Expression least = assembler::number(static_cast<int32_t>(lowestAddress + guard.neededBytes));
    std::vector code{
        m68000(Cmpa, Size::None, m68kOperand(Mode::Immediate, 0, least),
               m68kOperand(Mode::AddressRegister, kStackPointer)),
        m68000(Bcc, Size::None, m68kOperand(Mode::Target, 0, overflow), m68kOperand(Mode::None), m68k::Condition::Cs)};
    if (guard.preserved == 0) return code;

    code.insert(code.begin(),
                m68000(Move, Size::Word, m68kOperand(Mode::Sr), m68kOperand(Mode::PreDecrement, kStackPointer)));
    code.push_back(m68000(Move, Size::Word, m68kOperand(Mode::PostIncrement, kStackPointer), m68kOperand(Mode::Ccr)));
    return code;
}

class GuardInserter {
public:
    GuardInserter(const Guards& guards, uint32_t lowestAddress, SymbolId overflowRoutine, assembler::Program& program)
        : guards(guards),
          lowestAddress(lowestAddress),
          overflowRoutine(overflowRoutine),
          program(program),
          cpu(program.machine.cpu) {}

    std::vector<SymbolId> run(const Graph& graph) {
        const std::map<SymbolId, std::vector<NodeId>> nodesBySub = countedNodesOfGuardedSubs(graph);
        for (assembler::Segment& segment : program.segments)
            for (assembler::Chunk& chunk : segment.chunks) {
                // A chunk holds the items of one sub, its owner. Start-up code has no owner and lies in several chunks,
                // so counting would not work there, and it gets no guards.
                const auto sub = nodesBySub.find(chunk.owner);
                if (sub != nodesBySub.end() && chunk.owner != SymbolId::None) insertInto(chunk, sub->second);
            }
        return std::move(halts);
    }

private:
    // For each sub that gets a guard, its generated instructions other than branches and jumps, in order.
    std::map<SymbolId, std::vector<NodeId>> countedNodesOfGuardedSubs(const Graph& graph) const {
        std::map<SymbolId, std::vector<NodeId>> nodesBySub;
        for (const auto& [node, guard] : guards) nodesBySub.try_emplace(graph.lineOf(node).chunk->owner);

        for (NodeId node = 0; node < graph.instructionCount; ++node) {
            const assembler::Line& line = graph.lineOf(node);
            const auto sub = nodesBySub.find(line.chunk->owner);
            if (sub == nodesBySub.end() || line.handWritten || isBranchOrJump(line.instruction, cpu)) continue;
            sub->second.push_back(node);
        }
        return nodesBySub;
    }

    // A guard goes after any labels of its instruction, so that every way to the instruction passes it.
    void insertInto(assembler::Chunk& chunk, const std::vector<NodeId>& nodes) {
        size_t count = 0;
        for (assembler::Item& item : std::exchange(chunk.items, {})) {
            const auto* instruction = std::get_if<Instruction>(&item.content);
            if (instruction != nullptr && !isBranchOrJump(*instruction, cpu)) {
                const auto guard = guards.find(nodes[count]);
                ++count;
                if (guard != guards.end()) append(guard->second, item.span, chunk);
            }
            chunk.items.push_back(std::move(item));
        }
    }

    // The guard takes the source position of its instruction, which the simulator then reports for an overflow.
    void append(const Guard& guard, Span span, assembler::Chunk& chunk) {
        // Without an overflow routine the guard's branch goes to itself: `halt: bcc halt`.
        const bool haltsInPlace = overflowRoutine == SymbolId::None;
        SymbolId target = overflowRoutine;
        if (haltsInPlace) {
            target = program.add({.scope = chunk.owner, .kind = assembler::SymbolKind::Local});
            halts.push_back(target);
        }

        for (const Instruction& each : codeOf(guard, assembler::address(target))) {
            if (haltsInPlace && isBranchOrJump(each, cpu)) chunk.items.emplace_back(assembler::Label{target}, span);
            chunk.items.push_back({each, span});
        }
    }

    std::vector<Instruction> codeOf(const Guard& guard, Expression overflow) const {
        if (!program.machine.is6502()) return stackGuardOf68000(guard, lowestAddress, overflow);
        if (guard.argument) return argumentGuardOf6502(*guard.argument, overflow);
        return stackGuardOf6502(guard, lowestAddress, overflow);
    }

    const Guards& guards;
    uint32_t lowestAddress;
    SymbolId overflowRoutine;
    assembler::Program& program;
    Cpu cpu;
    std::vector<SymbolId> halts;
};

}  // namespace

bool isBranchOrJump(const Instruction& instruction, Cpu cpu) {
    const assembler::Flow flow = assembler::instructionSet(cpu).effects(instruction).flow;
    return flow == assembler::Flow::Branches || flow == assembler::Flow::Jumps;
}

std::vector<SymbolId> insertGuards(const Guards& guards, const Graph& graph, uint32_t lowestAddress,
                                   SymbolId overflowRoutine, assembler::Program& program) {
    return GuardInserter(guards, lowestAddress, overflowRoutine, program).run(graph);
}

}  // namespace poly8::stack
