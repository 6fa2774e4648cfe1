// The 6502 and 65C02 for the assembler: 64tass's operand syntax, the choice of zero page and of far branches.
#include "backends/assembler/cpu/mos6502.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/assembler/language/statement.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

using isa::Mnemonic;
using isa::Mode;

struct Alias {
    std::string_view name;
    Mnemonic mnemonic;
};

// Every branch reaches any distance here, so 64tass's g forms are the ordinary ones.
// clang-format off
constexpr Alias kAliases[] = {
    {"bge", Mnemonic::Bcs}, {"blt", Mnemonic::Bcc}, {"ina", Mnemonic::Inc}, {"dea", Mnemonic::Dec},
    {"shl", Mnemonic::Asl}, {"shr", Mnemonic::Lsr}, {"clr", Mnemonic::Stz}, {"cpa", Mnemonic::Cmp},
    {"gcc", Mnemonic::Bcc}, {"gcs", Mnemonic::Bcs}, {"geq", Mnemonic::Beq}, {"gne", Mnemonic::Bne},
    {"gmi", Mnemonic::Bmi}, {"gpl", Mnemonic::Bpl}, {"gvc", Mnemonic::Bvc}, {"gvs", Mnemonic::Bvs},
    {"gge", Mnemonic::Bcs}, {"glt", Mnemonic::Bcc}, {"gra", Mnemonic::Bra},
};
// clang-format on

bool hasBitNumber(Mnemonic mnemonic) { return mnemonic >= Mnemonic::Rmb && mnemonic != Mnemonic::Invalid; }

// Takes `rmb3` too.
Mnemonic findMnemonic(std::string_view word) {
    if (word.size() == 4 && word[3] >= '0' && word[3] <= '7') {
        const Mnemonic mnemonic = isa::findMnemonic(word.substr(0, 3));
        return hasBitNumber(mnemonic) ? mnemonic : Mnemonic::Invalid;
    }
    const Mnemonic mnemonic = isa::findMnemonic(word);
    if (mnemonic != Mnemonic::Invalid || word.size() != 3) return mnemonic;
    const auto* alias = std::ranges::find(kAliases, lowercase(word), &Alias::name);
    return alias == std::end(kAliases) ? Mnemonic::Invalid : alias->mnemonic;
}

bool exists(Mnemonic mnemonic, Mode mode) { return isa::encode(Cpu::Wdc65C02, mnemonic, mode).has_value(); }

bool isRegister(std::string_view text, char name) { return text.size() == 1 && (text[0] | ' ') == name; }

bool isZeroPage(Mode mode) { return mode >= Mode::ZeroPage && mode <= Mode::ZeroPageY; }
bool isAbsolute(Mode mode) { return mode >= Mode::Absolute && mode <= Mode::AbsoluteY; }

// Absolute,X for ZeroPage,X and so on, and back.
Mode otherWidth(Mode mode) {
    constexpr int kStep = static_cast<int>(Mode::Absolute) - static_cast<int>(Mode::ZeroPage);
    return static_cast<Mode>(static_cast<int>(mode) + (isZeroPage(mode) ? kStep : -kStep));
}

Instruction parseBitInstruction(Mnemonic mnemonic, std::string_view word, std::string_view operands,
                                const Evaluate& evaluate) {
    std::vector<std::string_view> pieces = splitOperands(operands);
    if (word.size() == 4) pieces.insert(pieces.begin(), word.substr(3));
    const bool branches = exists(mnemonic, Mode::ZeroPageRelative);
    if (pieces.size() != (branches ? 3 : 2))
        throw AssemblyError{fmt::format("expected '{} bit,address{}'", isa::name(mnemonic), branches ? ",target" : "")};
    Instruction instruction =
        mos6502(mnemonic, branches ? Mode::ZeroPageRelative : Mode::ZeroPage, evaluate(pieces[1]));
    if (branches) instruction.operands[1].expression = evaluate(pieces[2]);
    const Expression bit = evaluate(fmt::format("({})|0", pieces[0]));  // a number, even if it is written as a name
    if (bit.addend < 0 || bit.addend > 7) throw AssemblyError{"a bit number is 0 to 7", pieces[0]};
    instruction.condition = static_cast<uint8_t>(bit.addend);
    return instruction;
}

// (address), (address,x) or (address),y. Null if the parentheses only group an expression.
std::optional<Instruction> parseIndirect(Mnemonic mnemonic, std::string_view first, char index,
                                         const Evaluate& evaluate) {
    if (!first.starts_with('(') || closingBracket(first) != first.size() - 1 || index == 'x') return std::nullopt;
    if (exists(mnemonic, Mode::Relative)) return std::nullopt;
    const std::vector<std::string_view> inside = splitOperands(first.substr(1, first.size() - 2));
    const bool jumps = mnemonic == Mnemonic::Jmp;
    if (inside.size() == 2 && isRegister(inside[1], 'x') && index == '\0')
        return mos6502(mnemonic, jumps ? Mode::AbsoluteIndirectX : Mode::IndirectX, evaluate(inside[0]));
    if (inside.size() != 1) throw AssemblyError{"expected (address), (address,x) or (address),y", first};
    return mos6502(mnemonic,
                   index == 'y' ? Mode::IndirectY
                   : jumps      ? Mode::Indirect
                                : Mode::ZeroPageIndirect,
                   evaluate(inside[0]));
}

Instruction parseAddress(Mnemonic mnemonic, std::string_view operands, const Evaluate& evaluate) {
    const std::vector<std::string_view> pieces = splitOperands(operands);
    if (pieces.size() > 2 || (pieces.size() == 2 && !isRegister(pieces[1], 'x') && !isRegister(pieces[1], 'y')))
        throw AssemblyError{"expected the index register x or y", pieces.back()};
    const char index = pieces.size() == 2 ? static_cast<char>(pieces[1][0] | ' ') : '\0';
    std::string_view first = pieces[0];
    if (const auto indirect = parseIndirect(mnemonic, first, index, evaluate)) return *indirect;
    Mode mode = index == 'x' ? Mode::AbsoluteX : index == 'y' ? Mode::AbsoluteY : Mode::Absolute;
    if (index == '\0' && exists(mnemonic, Mode::Relative)) mode = Mode::Relative;
    const bool forced = (first.starts_with("@w") || first.starts_with("@b")) && mode != Mode::Relative;
    if (forced && first[1] == 'b') mode = otherWidth(mode);
    if (forced) first.remove_prefix(2);
    return mos6502(mnemonic, mode, evaluate(first), forced ? kKeepMode : 0);
}

class Mos6502 final : public InstructionSet {
public:
    explicit Mos6502(Cpu model) : cpu(model) {}

    bool isMnemonic(std::string_view word) const override { return findMnemonic(word) != Mnemonic::Invalid; }

    Instruction parse(std::string_view word, std::string_view operands, const Evaluate& evaluate) const override {
        const Mnemonic mnemonic = findMnemonic(word);
        if (hasBitNumber(mnemonic)) return parseBitInstruction(mnemonic, word, operands, evaluate);
        if ((operands.empty() || isRegister(operands, 'a')) && exists(mnemonic, Mode::Accumulator))
            return mos6502(mnemonic, Mode::Accumulator);
        if (operands.empty()) return mos6502(mnemonic);
        if (operands.starts_with('#')) return mos6502(mnemonic, Mode::Immediate, evaluate(operands.substr(1)));
        Instruction instruction = parseAddress(mnemonic, operands, evaluate);
        if (mnemonic == Mnemonic::Bra && (word[0] | ' ') == 'g' && cpu == Cpu::Mos6502)
            return mos6502(Mnemonic::Jmp, Mode::Absolute, instruction.operands[0].expression);
        return instruction;
    }

    void encode(const Instruction& instruction, const std::array<OperandValue, 2>& values, uint32_t address,
                uint32_t minimumSize, std::vector<Encoded>& result) const override {
        const Mode mode = modeOf(instruction);
        if (mode == Mode::Relative || mode == Mode::ZeroPageRelative) {
            encodeBranch(instruction, values, address, minimumSize, result);
            return;
        }
        Instruction chosen = instruction;
        if ((isZeroPage(mode) || isAbsolute(mode)) && (instruction.flags & kKeepMode) == 0) {
            const Mode narrow = isZeroPage(mode) ? mode : otherWidth(mode);
            const bool fits = values[0].known && values[0].value >= 0 && values[0].value < 256 && minimumSize < 3;
            const Mnemonic mnemonic = mnemonicOf(instruction);
            const bool useNarrow = exists(mnemonic, narrow) && (fits || !exists(mnemonic, otherWidth(narrow)));
            chosen.operands[0].mode = static_cast<uint8_t>(useNarrow ? narrow : otherWidth(narrow));
        }
        result.push_back(encodeExactly(chosen, values[0].value));
    }

    std::string print(const Instruction& instruction, std::string_view bytes, Syntax syntax,
                      const std::function<std::string(const Expression&)>& spell) const override {
        std::string text(isa::name(mnemonicOf(instruction)));
        const Mode mode = modeOf(instruction);
        if (mode == Mode::Implied) return text;
        if (mode == Mode::Accumulator) return text + "  a";
        const bool ca65 = syntax == Syntax::Ca65;
        if (hasBitNumber(mnemonicOf(instruction)))
            text += ca65 ? fmt::format("{} ", instruction.condition) : fmt::format("  {},", instruction.condition);
        else
            text += "  ";
        const std::string operand = spell(instruction.operands[0].expression);
        const bool looksNarrow = isAbsolute(mode) && bytes[2] == 0 && exists(mnemonicOf(instruction), otherWidth(mode));
        if (looksNarrow) text += ca65 ? "a:" : "@w ";
        // ca65 takes a sum with any symbol beyond zero page in it for a wide address.
        if (ca65 && isZeroPage(mode) && !hasBitNumber(mnemonicOf(instruction)) &&
            (instruction.operands[0].expression.addend < 0 ||
             instruction.operands[0].expression.minus != SymbolId::None))
            text += "z:";
        switch (mode) {
            case Mode::Immediate: return text + "#" + operand;
            case Mode::ZeroPageX:
            case Mode::AbsoluteX: return text + operand + ",x";
            case Mode::ZeroPageY:
            case Mode::AbsoluteY: return text + operand + ",y";
            case Mode::IndirectX:
            case Mode::AbsoluteIndirectX: return text + "(" + operand + ",x)";
            case Mode::IndirectY: return text + "(" + operand + "),y";
            case Mode::ZeroPageIndirect:
            case Mode::Indirect: return text + "(" + operand + ")";
            case Mode::ZeroPageRelative: return text + operand + "," + spell(instruction.operands[1].expression);
            default: return text + operand;
        }
    }

    Timing timing(const Instruction& instruction, std::string_view bytes, uint32_t address) const override {
        const auto first = static_cast<uint8_t>(bytes[0]);
        const bool isOwn = isa::decode(cpu, first).mnemonic != Mnemonic::Invalid;
        const isa::Opcode& opcode = isa::decode(isOwn ? cpu : Cpu::Wdc65C02, first);
        if (opcode.mode == Mode::Relative || opcode.mode == Mode::ZeroPageRelative) {
            const auto next = static_cast<uint32_t>(address + bytes.size());
            const bool crosses = ((next + static_cast<int8_t>(bytes.back())) ^ next) > 0xff;
            const uint32_t taken = opcode.cycles + (crosses ? 2 : 1);
            const bool always = opcode.mnemonic == Mnemonic::Bra || (instruction.flags & kAlwaysTaken) != 0;
            return {always ? taken : opcode.cycles, taken, crosses};
        }
        const bool mayCross = opcode.pagePenalty && (opcode.mode == Mode::IndirectY || bytes[1] != 0);
        return {opcode.cycles, opcode.cycles + (mayCross ? 1U : 0U)};
    }

    InstructionEffects effects(const Instruction& instruction) const override {
        const Mnemonic mnemonic = mnemonicOf(instruction);
        const Mode mode = modeOf(instruction);
        const isa::Effects resources = isa::effects(mnemonic, mode);
        InstructionEffects result{.reads = resources.reads, .writes = resources.writes};
        result.indirect = mode >= Mode::IndirectX && mode <= Mode::AbsoluteIndirectX;
        result.zeroPageOnly = (mode >= Mode::IndirectX && mode <= Mode::ZeroPageIndirect) || hasBitNumber(mnemonic);
        if (result.indirect || (resources.reads & isa::kMemory) != 0) result.loadsFrom = 0;
        if (!result.indirect && (resources.writes & isa::kMemory) != 0) result.storesTo = 0;
        if (mode == Mode::Relative || mode == Mode::ZeroPageRelative) result.flow = Flow::Branches;
        if (mnemonic == Mnemonic::Jmp || mnemonic == Mnemonic::Bra) result.flow = Flow::Jumps;
        if (mnemonic == Mnemonic::Jsr || mnemonic == Mnemonic::Brk) result.flow = Flow::Calls;
        if (mnemonic == Mnemonic::Rts || mnemonic == Mnemonic::Rti) result.flow = Flow::Returns;
        return result;
    }

private:
    static std::string missingForm(Mnemonic mnemonic, Mode mode) {
        if (exists(mnemonic, mode)) return fmt::format("this form of '{}' needs a 65C02", isa::name(mnemonic));
        if (mode == Mode::Implied) return fmt::format("'{}' needs an operand", isa::name(mnemonic));
        if (exists(mnemonic, Mode::Implied)) return fmt::format("'{}' takes no operand", isa::name(mnemonic));
        return fmt::format("'{}' does not have this addressing mode", isa::name(mnemonic));
    }

    Encoded encodeExactly(const Instruction& instruction, int64_t value) const {
        const Mode mode = modeOf(instruction);
        const std::optional<uint8_t> opcode = isa::encode(cpu, mnemonicOf(instruction), mode);
        Encoded encoded{instruction, static_cast<uint8_t>(isa::instructionSize(mode))};
        encoded.bytes = {static_cast<uint8_t>(opcode.value_or(0) + (instruction.condition * 16)),
                         static_cast<uint8_t>(value), static_cast<uint8_t>(value >> 8)};
        const bool wide = encoded.size == 3 && mode != Mode::ZeroPageRelative;
        const bool indexed = mode == Mode::AbsoluteX || mode == Mode::AbsoluteY;
        const int64_t least = mode == Mode::Immediate ? -128 : indexed ? -0xffff : 0;
        if (!opcode)
            encoded.fault = missingForm(mnemonicOf(instruction), mode);
        else if (mode == Mode::Relative)
            return encoded;
        else if (value < least || value > (wide ? 0xffff : 0xff))
            encoded.fault = mode == Mode::Immediate ? fmt::format("{} does not fit in a byte", value)
                            : wide ? fmt::format("{} is not an address", value)
                                   : fmt::format("this operand has to be in zero page, but it is at ${:04x}", value);
        else if (mode == Mode::Indirect && cpu == Cpu::Mos6502 && (value & 0xff) == 0xff)
            encoded.fault = fmt::format("a 6502 cannot jump through ${:04x}: the pointer lies across two pages", value);
        // Other assemblers do not all take negative operands.
        Expression& expression = encoded.instruction.operands[0].expression;
        if (value < 0) expression = number(static_cast<int32_t>(value & (wide ? 0xffff : 0xff)));
        return encoded;
    }

    // bne far  ->  beq *+5, jmp far
    void encodeBranch(const Instruction& instruction, const std::array<OperandValue, 2>& values, uint32_t from,
                      uint32_t minimumSize, std::vector<Encoded>& result) const {
        const size_t which = modeOf(instruction) == Mode::Relative ? 0 : 1;
        Encoded branch = encodeExactly(instruction, which == 0 ? 0 : values[0].value);
        const int64_t offset = values[which].known ? values[which].value - from - branch.size : 0;
        if (!branch.fault.empty() || (offset >= -128 && offset <= 127 && minimumSize <= branch.size)) {
            branch.bytes[branch.size - 1] = static_cast<uint8_t>(offset);
            result.push_back(std::move(branch));
            return;
        }
        if (mnemonicOf(instruction) != Mnemonic::Bra && (instruction.flags & kAlwaysTaken) == 0) {
            Instruction skip = instruction;
            skip.operation = static_cast<uint8_t>(isa::oppositeBranch(mnemonicOf(instruction)));
            skip.operands[which].expression = address(SymbolId::Here, branch.size + 3);
            result.push_back(encodeExactly(skip, which == 0 ? 0 : values[0].value));
            result.back().bytes[branch.size - 1] = 3;
        }
        Expression target = instruction.operands[which].expression;
        if (target.symbol == SymbolId::Here) target = number(static_cast<int32_t>(values[which].value));
        result.push_back(encodeExactly(mos6502(Mnemonic::Jmp, Mode::Absolute, target), values[which].value));
    }

    Cpu cpu;
};

}  // namespace

const InstructionSet& instructionSet(Cpu cpu) {
    static const Mos6502 nmos(Cpu::Mos6502);
    static const Mos6502 cmos(Cpu::Wdc65C02);
    if (cpu == Cpu::M68000) return m68000InstructionSet();
    return cpu == Cpu::Wdc65C02 ? cmos : nmos;
}

}  // namespace poly8::assembler
