// What 6502 instructions do to the stack, and the idioms of several instructions that act as one.
#include <optional>

#include "backends/assembler/cpu/mos6502.hpp"
#include "backends/stack/graph.hpp"

namespace poly8::stack {
namespace {

using assembler::Line;
using isa::Mnemonic;
using isa::Mode;
using enum Mnemonic;

constexpr int32_t kReturnAddress = 2;
constexpr size_t kLongestIdiom = 32;  // in instructions: how far back the start of one is sought

class Decoder {
public:
    Decoder(const assembler::Assembled& whole, std::span<const Line* const> all) : assembled(whole), lines(all) {}

    std::vector<Step> run() {
        steps.reserve(lines.size());
        for (size_t at = 0; at < lines.size(); ++at) {
            steps.push_back(decode(at));
            if (mnemonic(at) == Rts) findTableJump(at);
            if (mnemonic(at) == Txs) findAdjustment(at);
            if (steps[at].action == Action::Branches) findCountedLoop(at);
        }
        return std::move(steps);
    }

private:
    Mnemonic mnemonic(size_t at) const { return assembler::mnemonicOf(lines[at]->instruction); }
    Mode mode(size_t at) const { return assembler::modeOf(lines[at]->instruction); }

    uint32_t operand(size_t at, size_t which = 0) const {
        const Line& line = *lines[at];
        return static_cast<uint32_t>(assembled.value(line.instruction.operands[which].expression, line.address));
    }

    Step decode(size_t at) const {
        const assembler::Instruction& instruction = lines[at]->instruction;
        const isa::Effects effects = isa::effects(mnemonic(at), mode(at));
        Step step{.line = lines[at], .reads = effects.reads, .writes = effects.writes};
        if (mode(at) == Mode::Immediate) step.named = instruction.operands[0].expression.symbol;

        if (mode(at) == Mode::Relative || mode(at) == Mode::ZeroPageRelative) {
            const bool always = mnemonic(at) == Bra || (instruction.flags & assembler::kAlwaysTaken) != 0;
            step.action = always ? Action::Jumps : Action::Branches;
            step.target = operand(at, mode(at) == Mode::Relative ? 0 : 1);
        }
        // clang-format off
        switch (mnemonic(at)) {
            case Pha: case Php: case Phx: case Phy: step.pushed = 1; break;
            case Pla: case Plp: case Plx: case Ply: step.pushed = -1; break;
            case Brk: case Stp: step.action = Action::Stops; break;
            case Rts: step.action = Action::Returns; break;
            case Rti: step.action = Action::EndsInterrupt; break;
            case Txs: step.action = Action::SetsStack; break;
            case Jsr: step.action = Action::Calls; step.pushed = kReturnAddress; step.target = operand(at); break;
            case Jmp: aimJump(at, step); break;
            default: break;
        }
        // clang-format on
        return step;
    }

    void aimJump(size_t at, Step& step) const {
        constexpr uint32_t kFirstVector = 0xfffa;
        step.action = Action::Jumps;
        step.target = operand(at);

        // The system's own vectors lead out of the program, as a jump to their address would.
        if (mode(at) == Mode::Absolute || (step.target >= kFirstVector && !assembled.program.machine.vectors)) return;
        step.aim = namesGeneratedTable(at) ? Aim::Table : Aim::Pointer;
    }

    bool namesGeneratedTable(size_t at) const {
        const assembler::SymbolId symbol = lines[at]->instruction.operands[0].expression.symbol;
        return !lines[at]->handWritten && symbol < assembler::SymbolId::Here &&
               assembled.program[symbol].kind == assembler::SymbolKind::Local;
    }

    // lda table,x / pha / rts
    void findTableJump(size_t at) {
        if (at < 2 || mnemonic(at - 1) != Pha || mnemonic(at - 2) != Lda) return;
        if (mode(at - 2) != Mode::AbsoluteX && mode(at - 2) != Mode::AbsoluteY) return;
        if (!lines[at]->handWritten && !namesGeneratedTable(at - 2)) return;

        Step& step = steps[at];
        step.action = Action::Jumps;
        step.aim = namesGeneratedTable(at - 2) ? Aim::Table : Aim::Pointer;
        step.target = operand(at - 2);
        step.pushed = -kReturnAddress;
    }

    // tsx / dex / dex / txs, and tsx / txa / sec / sbc #20 / tax / txs
    void findAdjustment(size_t end) {
        int32_t pushed = 0;
        for (size_t at = end; at-- > 0 && end - at < kLongestIdiom;) {
            const bool isImmediate = mode(at) == Mode::Immediate;
            if (mnemonic(at) == Dex) {
                ++pushed;
            } else if (mnemonic(at) == Inx) {
                --pushed;
            } else if (isImmediate && (mnemonic(at) == Sbc || mnemonic(at) == Adc)) {
                pushed += static_cast<uint8_t>(operand(at)) * (mnemonic(at) == Sbc ? 1 : -1);
            } else if (mnemonic(at) == Tsx) {
                steps[end].action = Action::Continues;
                steps[end].pushed = pushed;
                return;
            } else if (mnemonic(at) != Txa && mnemonic(at) != Tax && mnemonic(at) != Sec && mnemonic(at) != Clc) {
                return;
            }
        }
    }

    // ldx #7 / - lda table,x / pha / dex / bpl -. The branch then stands for the pushes of all trips but the first.
    void findCountedLoop(size_t end) {
        int32_t pushed = 0;
        size_t head = end;
        while (lines[head]->address > steps[end].target) {
            if (head == 0 || end - head == kLongestIdiom || steps[head - 1].action != Action::Continues) return;
            pushed += steps[--head].pushed;
        }
        if (pushed == 0 || lines[head]->address != steps[end].target) return;

        for (const isa::Resources counter : {isa::kX, isa::kY})
            if (const std::optional<int32_t> trips = countTrips(head, end, counter)) {
                steps[end].action = Action::Continues;
                steps[end].pushed = (*trips - 1) * pushed;
                return;
            }
    }

    std::optional<uint8_t> constantBefore(size_t head, isa::Resources counter) const {
        for (size_t at = head; at-- > 0 && head - at < kLongestIdiom && steps[at].action == Action::Continues;) {
            if ((steps[at].writes & counter) == 0) continue;
            if (mode(at) != Mode::Immediate) break;
            return operand(at);
        }
        return std::nullopt;
    }

    // Runs the loop on its counter alone. Null unless that decides the branch.
    std::optional<int32_t> countTrips(size_t head, size_t end, isa::Resources counter) const {
        constexpr int32_t kMostTrips = 256;
        const std::optional<uint8_t> first = constantBefore(head, counter);
        if (!first) return std::nullopt;

        const bool inX = counter == isa::kX;
        uint8_t value = *first;
        for (int32_t trips = 1; trips <= kMostTrips; ++trips) {
            constexpr int kUnknown = 256;
            int difference = kUnknown;  // between the counter and what it was last compared with
            bool setsCarry = false;
            for (size_t at = head; at < end; ++at) {
                if (mnemonic(at) == (inX ? Dex : Dey)) {
                    difference = --value;
                } else if (mnemonic(at) == (inX ? Inx : Iny)) {
                    difference = ++value;
                } else if (mnemonic(at) == (inX ? Cpx : Cpy) && mode(at) == Mode::Immediate) {
                    difference = value - static_cast<uint8_t>(operand(at));
                } else if ((steps[at].writes & counter) != 0) {
                    return std::nullopt;
                } else if ((steps[at].writes & isa::kFlags) != 0) {
                    difference = kUnknown;
                }
                if ((steps[at].writes & isa::kFlags) != 0) setsCarry = (steps[at].writes & isa::kCarry) != 0;
            }

            const std::optional<bool> repeats =
                difference != kUnknown ? isTaken(mnemonic(end), difference, setsCarry) : std::nullopt;
            if (!repeats) return std::nullopt;
            if (!*repeats) return trips;
        }
        return std::nullopt;
    }

    static std::optional<bool> isTaken(Mnemonic branch, int difference, bool setsCarry) {
        if (branch == Bne) return difference != 0;
        if (branch == Bpl) return (difference & 0x80) == 0;
        if (branch == Bmi) return (difference & 0x80) != 0;
        if (branch == Bcc && setsCarry) return difference < 0;
        if (branch == Bcs && setsCarry) return difference >= 0;
        return std::nullopt;
    }

    const assembler::Assembled& assembled;
    std::span<const Line* const> lines;
    std::vector<Step> steps;
};

}  // namespace

std::vector<Step> decode6502(const assembler::Assembled& assembled, std::span<const Line* const> lines) {
    return Decoder(assembled, lines).run();
}

}  // namespace poly8::stack
