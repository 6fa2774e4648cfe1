// The InstructionSet of the 6502 and 65C02: encoding, cycles and effects, on top of the opcode tables in machine/isa.
//
// Encoding makes the two choices that depend on addresses. An operand below $100 gets the zero page form, which is a
// byte shorter, and a branch that cannot reach its target becomes a jump.
//
// The program is assembled in passes, so an operand may not be known yet. `minimumSize` is the size that an instruction
// must keep once the emitter lets sizes only grow, so that the passes end. kKeepMode forbids the choice of a width, and
// kAlwaysTaken marks a branch whose flag the generator knows. A bit instruction has its bit's number in `condition`.
#include <fmt/core.h>

#include "backends/assembler/cpu/mos6502_syntax.hpp"

namespace poly8::assembler {
namespace {

using isa::Mnemonic;
using isa::Mode;

// In bytes: an opcode and a full address, as in `lda $1234` or `jmp $1234`.
constexpr uint8_t kAbsoluteSize = 3;

// The bit number of rmb, smb, bbr and bbs goes in the upper half of the opcode.
constexpr int kBitNumberShift = 4;

bool isBranchMode(Mode mode) { return mode == Mode::Relative || mode == Mode::ZeroPageRelative; }

bool hasZeroPagePointer(Mode mode) {
    return mode == Mode::IndirectX || mode == Mode::IndirectY || mode == Mode::ZeroPageIndirect;
}

bool hasPointer(Mode mode) {
    return hasZeroPagePointer(mode) || mode == Mode::Indirect || mode == Mode::AbsoluteIndirectX;
}

bool isAlwaysTaken(const Instruction& branch) {
    return mnemonicOf(branch) == Mnemonic::Bra || (branch.flags & kAlwaysTaken) != 0;
}

// The largest operand: of one byte or of two. The last byte of bbr and bbs is not part of it.
int64_t largestOperand(Mode mode) {
    return isa::instructionSize(mode) == kAbsoluteSize && mode != Mode::ZeroPageRelative ? 0xffff : 0xff;
}

// `lda #-1` means `lda #$ff`. `lda -1,x` is valid too, since the sum with the index wraps around at 64 KB.
int64_t smallestOperand(Mode mode) {
    if (mode == Mode::Immediate) return INT8_MIN;
    if (mode == Mode::AbsoluteX || mode == Mode::AbsoluteY) return -0xffff;
    return 0;
}

// Chooses between the zero page and the absolute form of an instruction that leaves that open.
Mode chooseWidth(const Instruction& instruction, OperandValue operand, uint32_t minimumSize) {
    const Mode mode = modeOf(instruction);
    const bool hasWidths = isZeroPageMode(mode) || isAbsoluteMode(mode);
    if (!hasWidths || (instruction.flags & kKeepMode) != 0) return mode;

    // Some instructions have one form only: `lda $12,y` is always absolute, and `stx $12,y` never is.
    const Mode narrow = zeroPageForm(mode);
    const Mode wide = absoluteForm(mode);
    if (!hasForm(mnemonicOf(instruction), narrow)) return wide;

    // An address that is not known yet is more likely outside zero page.
    const bool fits = operand.known && operand.value >= 0 && operand.value <= 0xff && minimumSize < kAbsoluteSize;
    return fits || !hasForm(mnemonicOf(instruction), wide) ? narrow : wide;
}

// Why the CPU has no opcode for this instruction.
std::string explainMissingForm(Mnemonic mnemonic, Mode mode) {
    if (hasForm(mnemonic, mode)) return fmt::format("this form of '{}' needs a 65C02", isa::name(mnemonic));
    if (mode == Mode::Implied) return fmt::format("'{}' needs an operand", isa::name(mnemonic));
    if (hasForm(mnemonic, Mode::Implied)) return fmt::format("'{}' takes no operand", isa::name(mnemonic));
    return fmt::format("'{}' does not have this addressing mode", isa::name(mnemonic));
}

std::string explainOutOfRange(Mode mode, int64_t value) {
    if (mode == Mode::Immediate) return fmt::format("{} does not fit in a byte", value);
    if (largestOperand(mode) > 0xff) return fmt::format("{} is not an address", value);
    return fmt::format("this operand has to be in zero page, but it is at ${:04x}", value);
}

Flow flowOf(Mnemonic mnemonic, Mode mode) {
    switch (mnemonic) {
        case Mnemonic::Jmp:
        case Mnemonic::Bra: return Flow::Jumps;
        case Mnemonic::Jsr:
        case Mnemonic::Brk: return Flow::Calls;  // brk calls the interrupt handler, which may return
        case Mnemonic::Rts:
        case Mnemonic::Rti: return Flow::Returns;
        default: return isBranchMode(mode) ? Flow::Branches : Flow::Continues;
    }
}

class Mos6502 final : public InstructionSet {
public:
    explicit Mos6502(Cpu model) : cpu(model) {}

    bool isMnemonic(std::string_view word) const override { return is6502Mnemonic(word); }

    Instruction parse(std::string_view word, std::string_view operands, const Evaluate& evaluate) const override {
        return parse6502(cpu, word, operands, evaluate);
    }

    std::string print(const Instruction& instruction, std::string_view bytes, Syntax syntax,
                      const std::function<std::string(const Expression&)>& spell) const override {
        return print6502(instruction, bytes, syntax, spell);
    }

    void encode(const Instruction& instruction, const std::array<OperandValue, 2>& values, uint32_t address,
                uint32_t minimumSize, std::vector<Encoded>& result) const override {
        if (isBranchMode(modeOf(instruction))) return encodeBranch(instruction, values, address, minimumSize, result);

        Instruction chosen = instruction;
        chosen.operands[0].mode = static_cast<uint8_t>(chooseWidth(instruction, values[0], minimumSize));
        result.push_back(encodeExactly(chosen, values[0].value));
    }

    Timing timing(const Instruction& instruction, std::string_view bytes, uint32_t address) const override {
        // After `.cpu "65c02"`, a program for the 6502 may hold opcodes that its own table lacks.
        const auto firstByte = static_cast<uint8_t>(bytes[0]);
        const bool isOwn = isa::decode(cpu, firstByte).mnemonic != Mnemonic::Invalid;
        const isa::Opcode& opcode = isa::decode(isOwn ? cpu : Cpu::Wdc65C02, firstByte);

        // A branch takes a cycle more if it is taken, and another if it leaves the page of the next instruction.
        if (isBranchMode(opcode.mode)) {
            const auto next = static_cast<uint32_t>(address + bytes.size());
            const uint32_t target = next + static_cast<int8_t>(bytes.back());
            const bool crosses = (target >> 8) != (next >> 8);
            const uint32_t taken = opcode.cycles + (crosses ? 2 : 1);
            return {.least = isAlwaysTaken(instruction) ? taken : opcode.cycles, .most = taken, .crossesPage = crosses};
        }

        // An index that carries into the next page may cost a cycle. It cannot from the start of one: `lda $1200,x`.
        const bool mayCross = opcode.pagePenalty && (opcode.mode == Mode::IndirectY || bytes[1] != 0);
        return {.least = opcode.cycles, .most = opcode.cycles + (mayCross ? 1U : 0U)};
    }

    InstructionEffects effects(const Instruction& instruction) const override {
        const Mnemonic mnemonic = mnemonicOf(instruction);
        const Mode mode = modeOf(instruction);
        const isa::Effects resources = isa::effects(mnemonic, mode);
        InstructionEffects result{.reads = resources.reads,
                                  .writes = resources.writes,
                                  .flow = flowOf(mnemonic, mode),
                                  .indirect = hasPointer(mode),
                                  .zeroPageOnly = hasZeroPagePointer(mode) || hasBitNumber(mnemonic)};

        // `sta (pointer),y` reads the address that it names, and writes somewhere else.
        if (result.indirect || (resources.reads & isa::kMemory) != 0) result.loadsFrom = 0;
        if (!result.indirect && (resources.writes & isa::kMemory) != 0) result.storesTo = 0;
        return result;
    }

private:
    // Encodes the instruction in just the mode that it has. The caller fills in a branch's offset.
    Encoded encodeExactly(const Instruction& instruction, int64_t value) const {
        const Mode mode = modeOf(instruction);
        const std::optional<uint8_t> opcode = isa::encode(cpu, mnemonicOf(instruction), mode);
        Encoded encoded{instruction, static_cast<uint8_t>(isa::instructionSize(mode))};
        encoded.bytes = {static_cast<uint8_t>(opcode.value_or(0) + (instruction.condition << kBitNumberShift)),
                         static_cast<uint8_t>(value), static_cast<uint8_t>(value >> 8)};

        // The NMOS 6502 has a flaw: `jmp ($12ff)` takes the high byte from $1200.
        const int64_t largest = largestOperand(mode);
        if (!opcode)
            encoded.fault = explainMissingForm(mnemonicOf(instruction), mode);
        else if (value < smallestOperand(mode) || value > largest)
            encoded.fault = explainOutOfRange(mode, value);
        else if (mode == Mode::Indirect && cpu == Cpu::Mos6502 && (value & 0xff) == 0xff)
            encoded.fault = fmt::format("a 6502 cannot jump through ${:04x}: the pointer lies across two pages", value);

        // The instruction may be printed for another assembler, and not all of them take a negative operand.
        if (value < 0) encoded.instruction.operands[0].expression = number(static_cast<int32_t>(value & largest));
        return encoded;
    }

    // A branch reaches -128 to 127 bytes from the next instruction. Beyond that:
    //
    //     bne far  ->  beq *+5         bra far  ->  jmp far
    //                  jmp far
    void encodeBranch(const Instruction& instruction, const std::array<OperandValue, 2>& values, uint32_t from,
                      uint32_t minimumSize, std::vector<Encoded>& result) const {
        // In `bbs 3,flags,target` the target comes after the address of the byte to test.
        const bool testsBit = modeOf(instruction) == Mode::ZeroPageRelative;
        const size_t targetOperand = testsBit ? 1 : 0;
        const int64_t testedAddress = testsBit ? values[0].value : 0;
        const OperandValue target = values[targetOperand];

        // A target that is not known yet is taken to be near. A faulty branch stays as written, to be reported.
        Encoded branch = encodeExactly(instruction, testedAddress);
        const size_t offsetByte = branch.size - 1;
        const int64_t offset = target.known ? target.value - from - branch.size : 0;
        const bool staysShort = offset >= INT8_MIN && offset <= INT8_MAX && minimumSize <= branch.size;
        if (staysShort || !branch.fault.empty()) {
            branch.bytes[offsetByte] = static_cast<uint8_t>(offset);
            result.push_back(std::move(branch));
            return;
        }

        if (!isAlwaysTaken(instruction)) {
            Instruction skip = instruction;
            skip.operation = static_cast<uint8_t>(isa::oppositeBranch(mnemonicOf(instruction)));
            skip.operands[targetOperand].expression = address(SymbolId::Here, branch.size + kAbsoluteSize);
            result.push_back(encodeExactly(skip, testedAddress));
            result.back().bytes[offsetByte] = kAbsoluteSize;
        }

        // The `*` of `bne *+200` would mean another address in the jmp, so that gets the number.
        Expression destination = instruction.operands[targetOperand].expression;
        if (destination.symbol == SymbolId::Here) destination = number(static_cast<int32_t>(target.value));
        result.push_back(encodeExactly(mos6502(Mnemonic::Jmp, Mode::Absolute, destination), target.value));
    }

    Cpu cpu;
};

}  // namespace

const InstructionSet& mos6502InstructionSet(Cpu cpu) {
    static const Mos6502 nmos(Cpu::Mos6502);
    static const Mos6502 cmos(Cpu::Wdc65C02);
    return cpu == Cpu::Wdc65C02 ? cmos : nmos;
}

}  // namespace poly8::assembler
