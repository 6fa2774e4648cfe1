// What 6502 instructions do to the stack and to the flow of control, for the analysis of the stack's depth.
//
// Most can be decoded alone. But the 6502 cannot add to its stack pointer, jump through an indexed table or push a
// block of bytes, so programs use idioms for those, which would be misread one instruction at a time. Each idiom is
// recognized at its last instruction, by looking back, and that instruction's node is corrected to stand for it.
//
// Looking back goes by address and does not see labels, so an idiom is assumed to be entered only at its start. A jump
// into the middle of one, or to a counted loop with another value in its counter, is measured as if it were not there.
#include <optional>

#include "backends/assembler/cpu/mos6502.hpp"
#include "backends/stack/decode.hpp"

namespace poly8::stack {
namespace {

using assembler::Line;
using isa::Mnemonic;
using isa::Mode;
using enum Mnemonic;

constexpr int32_t kReturnAddressBytes = 2;
constexpr uint32_t kFirstCpuVector = 0xfffa;  // NMI, reset and IRQ

// In instructions: how far back the start of an idiom is sought, which keeps decoding linear. A longer one is not
// recognized, and its instructions count as they do alone.
constexpr size_t kLongestIdiom = 32;

// A loop on a byte counter that has not ended after this many trips has met a value twice, and never ends.
constexpr int32_t kMostTrips = 256;

// An index register, with the instructions that count in it.
struct Counter {
    isa::Resources resource;
    Mnemonic decrement;
    Mnemonic increment;
    Mnemonic compare;
};
constexpr Counter kCounters[] = {{isa::kX, Dex, Inx, Cpx}, {isa::kY, Dey, Iny, Cpy}};

// The flags as an instruction on a counter leaves them.
struct CounterFlags {
    int difference = 0;          // the counter less what it was compared with; after a step, the counter itself
    bool includesCarry = false;  // a comparison sets the carry, but a step leaves it unknown
};

// Null if these flags do not decide the branch. `beq` is left out, since no counted loop repeats on it.
std::optional<bool> isTaken(Mnemonic branch, CounterFlags flags) {
    if (branch == Bne) return flags.difference != 0;
    if (branch == Bpl) return (flags.difference & 0x80) == 0;
    if (branch == Bmi) return (flags.difference & 0x80) != 0;
    if (branch == Bcc && flags.includesCarry) return flags.difference < 0;
    if (branch == Bcs && flags.includesCarry) return flags.difference >= 0;
    return std::nullopt;
}

// Throughout, an instruction is given by its index, which is the same in `lines` and in `nodes`.
class Decoder {
public:
    Decoder(const assembler::Assembled& assembled, std::span<const Line* const> lines)
        : assembled(assembled), lines(lines) {}

    std::vector<Node> run() {
        nodes.reserve(lines.size());
        for (size_t at = 0; at < lines.size(); ++at) {
            nodes.push_back(decodeAlone(at));
            if (mnemonic(at) == Rts) matchTableJump(at);
            if (mnemonic(at) == Txs) matchStackAdjustment(at);
            if (nodes[at].action == Action::Branches) matchCountedLoop(at);
        }
        return std::move(nodes);
    }

private:
    Mnemonic mnemonic(size_t at) const { return assembler::mnemonicOf(lines[at]->instruction); }
    Mode mode(size_t at) const { return assembler::modeOf(lines[at]->instruction); }

    uint32_t operand(size_t at, size_t which = 0) const {
        const Line& line = *lines[at];
        return static_cast<uint32_t>(assembled.value(line.instruction.operands[which].expression, line.address));
    }

    Node decodeAlone(size_t at) const {
        const assembler::Instruction& instruction = lines[at]->instruction;
        const isa::Effects effects = isa::effects(mnemonic(at), mode(at));
        Node node{.line = lines[at], .reads = effects.reads, .writes = effects.writes};

        // lda #<handler
        // Code whose address is used as a value becomes a possible target of every jump through a pointer.
        if (mode(at) == Mode::Immediate) node.addressTaken = instruction.operands[0].expression.symbol;

        // The generator uses a conditional branch as a short jump where it knows the flags, and marks it so. The
        // 65C02's `bbr0 flags,target` has its target second.
        if (mode(at) == Mode::Relative || mode(at) == Mode::ZeroPageRelative) {
            const bool isAlwaysTaken = mnemonic(at) == Bra || (instruction.flags & assembler::kAlwaysTaken) != 0;
            node.action = isAlwaysTaken ? Action::Jumps : Action::Branches;
            node.target = operand(at, mode(at) == Mode::Relative ? 0 : 1);
        }

        // clang-format off
        switch (mnemonic(at)) {
            case Pha: case Php: case Phx: case Phy: node.pushed = 1; break;
            case Pla: case Plp: case Plx: case Ply: node.pushed = -1; break;
            case Brk: case Stp: node.action = Action::Stops; break;
            case Rts: node.action = Action::Returns; break;
            case Rti: node.action = Action::EndsInterrupt; break;
            case Txs: node.action = Action::SetsStack; break;
            case Jsr:
                node.action = Action::Calls;
                node.pushed = kReturnAddressBytes;
                node.target = operand(at);
                break;
            case Jmp:
                node.action = Action::Jumps;
                node.target = operand(at);
                node.targetKind = targetKindOfJump(at);
                break;
            default: break;
        }
        // clang-format on
        return node;
    }

    TargetKind targetKindOfJump(size_t at) const {
        if (mode(at) == Mode::Absolute) return TargetKind::Address;

        // `jmp ($fffc)` leads into the system's ROM, unless the program supplies the CPU's vectors itself. As a jump to
        // an address at which the program has no code, it is taken to leave the program, which is the right effect.
        const bool usesSystemVector = operand(at) >= kFirstCpuVector && !assembled.program.machine.vectors;
        if (usesSystemVector) return TargetKind::Address;

        // jmp (table,x), or else jmp (pointer)
        return namesGeneratedTable(at) ? TargetKind::Table : TargetKind::Pointer;
    }

    // Only the tables that the generator makes, under a local label, are known to hold all the possible targets and
    // never to change. Anything else is treated as a pointer.
    bool namesGeneratedTable(size_t at) const {
        const assembler::SymbolId symbol = lines[at]->instruction.operands[0].expression.symbol;
        return !lines[at]->handWritten && isSymbol(symbol) &&
               assembled.program[symbol].kind == assembler::SymbolKind::Local;
    }

    //     lda  high,x
    //     pha
    //     lda  low,x
    //     pha
    //     rts            a jump through the table, which pops the two bytes again, and not a return
    //
    // The last three instructions are enough to tell.
    void matchTableJump(size_t rts) {
        if (rts < 2) return;
        const size_t load = rts - 2;
        const bool pushesLoadedByte = mnemonic(load) == Lda && mnemonic(load + 1) == Pha;
        const bool isIndexed = mode(load) == Mode::AbsoluteX || mode(load) == Mode::AbsoluteY;
        if (!pushesLoadedByte || !isIndexed) return;

        // In generated code the same three may be a `push(array[i])` at the end of a sub.
        const bool isGeneratedTable = namesGeneratedTable(load);
        if (!lines[rts]->handWritten && !isGeneratedTable) return;

        Node& node = nodes[rts];
        node.action = Action::Jumps;
        node.targetKind = isGeneratedTable ? TargetKind::Table : TargetKind::Pointer;
        node.target = operand(load);
        node.pushed = -kReturnAddressBytes;
    }

    //     tsx            tsx
    //     dex            txa
    //     dex            sec
    //     txs            sbc  #20
    //                    tax
    //                    txs
    //
    // These move the stack pointer by a constant, so the `txs` is a push of 2 or of 20 bytes, and not a new stack.
    // With `inx` or `adc` it is a pop. The carry is trusted to be prepared as usual.
    void matchStackAdjustment(size_t txs) {
        int32_t pushed = 0;
        for (size_t at = txs; at-- > 0 && txs - at < kLongestIdiom;) {
            switch (mnemonic(at)) {
                case Dex: ++pushed; break;
                case Inx: --pushed; break;
                case Sbc:
                case Adc: {
                    if (mode(at) != Mode::Immediate) return;
                    const int32_t amount = static_cast<uint8_t>(operand(at));
                    pushed += mnemonic(at) == Sbc ? amount : -amount;
                    break;
                }
                case Txa:
                case Tax:
                case Sec:
                case Clc: break;
                case Tsx:
                    nodes[txs].action = Action::Continues;
                    nodes[txs].pushed = pushed;
                    return;
                default: return;
            }
        }
    }

    //     ldx  #7
    // -   lda  table,x
    //     pha
    //     dex
    //     bpl  -
    //
    // As a cycle that pushes, this would have no bound. But it pushes exactly 8 bytes, so it is treated as straight
    // code: the body counts for the first trip, and the branch for the pushes of all the others. Pops are alike.
    void matchCountedLoop(size_t branch) {
        // The body must be straight code, from the branch's target on.
        const uint32_t target = nodes[branch].target;
        int32_t pushedByTrip = 0;
        size_t head = branch;
        while (lines[head]->address > target) {
            if (head == 0 || branch - head == kLongestIdiom) return;
            --head;
            if (nodes[head].action != Action::Continues) return;
            pushedByTrip += nodes[head].pushed;
        }

        // A loop that leaves the stack alone needs no count. That also rejects a forward branch, whose body is empty
        // here.
        if (pushedByTrip == 0 || lines[head]->address != target) return;

        for (const Counter& counter : kCounters) {
            const std::optional<int32_t> trips = countTrips(head, branch, counter);
            if (!trips) continue;

            nodes[branch].action = Action::Continues;
            nodes[branch].pushed = (*trips - 1) * pushedByTrip;
            return;
        }
    }

    // The constant that the straight code before the loop leaves in the counter, by `ldx #n` or `ldy #n`.
    std::optional<uint8_t> initialValue(size_t head, const Counter& counter) const {
        for (size_t at = head; at-- > 0 && head - at < kLongestIdiom;) {
            if (nodes[at].action != Action::Continues) return std::nullopt;
            if ((nodes[at].writes & counter.resource) == 0) continue;
            if (mode(at) != Mode::Immediate) return std::nullopt;
            return operand(at);
        }
        return std::nullopt;
    }

    // Runs the loop on its counter alone, which handles every direction, step and final test in one way. Null unless
    // the counter decides the branch.
    std::optional<int32_t> countTrips(size_t head, size_t branch, const Counter& counter) const {
        std::optional<uint8_t> value = initialValue(head, counter);
        if (!value) return std::nullopt;

        for (int32_t trips = 1; trips <= kMostTrips; ++trips) {
            const std::optional<CounterFlags> flags = runBody(head, branch, counter, *value);
            if (!flags) return std::nullopt;

            const std::optional<bool> repeats = isTaken(mnemonic(branch), *flags);
            if (!repeats) return std::nullopt;
            if (!*repeats) return trips;
        }
        return std::nullopt;
    }

    // Steps `value` through one trip, and gives the flags at the branch. Null if they do not come from the counter, or
    // if the body changes the counter in another way than by steps.
    std::optional<CounterFlags> runBody(size_t head, size_t branch, const Counter& counter, uint8_t& value) const {
        std::optional<CounterFlags> flags;
        for (size_t at = head; at < branch; ++at) {
            if (mnemonic(at) == counter.decrement) {
                --value;
                flags = CounterFlags{.difference = value};
            } else if (mnemonic(at) == counter.increment) {
                ++value;
                flags = CounterFlags{.difference = value};
            } else if (mnemonic(at) == counter.compare && mode(at) == Mode::Immediate) {
                flags = CounterFlags{.difference = value - static_cast<uint8_t>(operand(at)), .includesCarry = true};
            } else if ((nodes[at].writes & counter.resource) != 0) {
                return std::nullopt;
            } else if ((nodes[at].writes & isa::kFlags) != 0) {
                flags.reset();
            }
        }
        return flags;
    }

    const assembler::Assembled& assembled;
    std::span<const Line* const> lines;
    std::vector<Node> nodes;
};

}  // namespace

std::vector<Node> decode6502(const assembler::Assembled& assembled, std::span<const Line* const> lines) {
    return Decoder(assembled, lines).run();
}

}  // namespace poly8::stack
