// Reads one instruction of the 6502 or 65C02 in 64tass's syntax. The shape of the operand alone gives the mode:
//
//     asl   asl a   lda #1   lda table   lda table,x   lda (pointer),y   lda (pointer,x)   jmp (vector)
//
// Expressions are left to the caller's `evaluate`. Whether an address lies in zero page, and whether the instruction
// has the mode at all, is decided when it is encoded.
#include <fmt/core.h>

#include <algorithm>

#include "backends/assembler/cpu/mos6502_syntax.hpp"
#include "backends/assembler/language/scanning.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

using isa::Mnemonic;
using isa::Mode;

constexpr size_t kMnemonicLength = 3;

struct Alias {
    std::string_view name;
    Mnemonic mnemonic;
};

// 64tass's other names. Those with a `g` are its branches of any distance, which all branches are here.
// clang-format off
constexpr Alias kAliases[] = {
    {"bge", Mnemonic::Bcs}, {"blt", Mnemonic::Bcc}, {"ina", Mnemonic::Inc}, {"dea", Mnemonic::Dec},
    {"shl", Mnemonic::Asl}, {"shr", Mnemonic::Lsr}, {"clr", Mnemonic::Stz}, {"cpa", Mnemonic::Cmp},
    {"gcc", Mnemonic::Bcc}, {"gcs", Mnemonic::Bcs}, {"geq", Mnemonic::Beq}, {"gne", Mnemonic::Bne},
    {"gmi", Mnemonic::Bmi}, {"gpl", Mnemonic::Bpl}, {"gvc", Mnemonic::Bvc}, {"gvs", Mnemonic::Bvs},
    {"gge", Mnemonic::Bcs}, {"glt", Mnemonic::Bcc}, {"gra", Mnemonic::Bra},
};
// clang-format on

// The register after the operand's last comma.
enum class Index : uint8_t { None, X, Y };

// As in `rmb3`.
bool endsInBitNumber(std::string_view word) {
    return word.size() == kMnemonicLength + 1 && word.back() >= '0' && word.back() <= '7';
}

Mnemonic findMnemonic(std::string_view word) {
    if (endsInBitNumber(word)) {
        const Mnemonic mnemonic = isa::findMnemonic(word.substr(0, kMnemonicLength));
        return hasBitNumber(mnemonic) ? mnemonic : Mnemonic::Invalid;
    }

    const Mnemonic mnemonic = isa::findMnemonic(word);
    if (mnemonic != Mnemonic::Invalid || word.size() != kMnemonicLength) return mnemonic;

    const auto* alias = std::ranges::find(kAliases, lowercase(word), &Alias::name);
    return alias == std::end(kAliases) ? Mnemonic::Invalid : alias->mnemonic;
}

bool isRegister(std::string_view text, char name) { return text.size() == 1 && isLetter(text[0], name); }

// `rmb 3,flags` and `bbs 3,flags,target`, or with the bit in the mnemonic: `rmb3 flags`.
Instruction parseBitInstruction(Mnemonic mnemonic, std::string_view word, std::string_view operands,
                                const Evaluate& evaluate) {
    std::vector<std::string_view> pieces = splitOperands(operands);
    if (endsInBitNumber(word)) pieces.insert(pieces.begin(), word.substr(kMnemonicLength));

    const bool branches = hasForm(mnemonic, Mode::ZeroPageRelative);
    if (pieces.size() != (branches ? 3 : 2))
        throw AssemblyError{fmt::format("expected '{} bit,address{}'", isa::name(mnemonic), branches ? ",target" : "")};

    Instruction instruction =
        mos6502(mnemonic, branches ? Mode::ZeroPageRelative : Mode::ZeroPage, evaluate(pieces[1]));
    if (branches) instruction.operands[1].expression = evaluate(pieces[2]);

    // The bit is part of the opcode, so its value is needed at once. A name would stay symbolic, but `(name)|0` cannot.
    const Expression bit = evaluate(fmt::format("({})|0", pieces[0]));
    if (bit.addend < 0 || bit.addend > 7) throw AssemblyError{"a bit number is 0 to 7", pieces[0]};
    instruction.condition = static_cast<uint8_t>(bit.addend);
    return instruction;
}

// Whether parentheses mean a pointer. They only group an expression in `lda (1+2)*3`, where they end early, and in
// `lda (1+2),x` and `bne (next)`, where no mode with a pointer is written so.
bool isIndirect(Mnemonic mnemonic, std::string_view operand, Index index) {
    const bool isEnclosed = operand.starts_with('(') && closingBracket(operand) == operand.size() - 1;
    return isEnclosed && index != Index::X && !hasForm(mnemonic, Mode::Relative);
}

// (address), (address,x) or (address),y. The pointer of a jmp may lie anywhere, and any other lies in zero page.
Instruction parseIndirect(Mnemonic mnemonic, std::string_view operand, Index index, const Evaluate& evaluate) {
    const std::vector<std::string_view> inside = splitOperands(operand.substr(1, operand.size() - 2));
    const bool jumps = mnemonic == Mnemonic::Jmp;
    if (inside.size() == 2 && isRegister(inside[1], 'x') && index == Index::None)
        return mos6502(mnemonic, jumps ? Mode::AbsoluteIndirectX : Mode::IndirectX, evaluate(inside[0]));

    if (inside.size() != 1) throw AssemblyError{"expected (address), (address,x) or (address),y", operand};
    if (index == Index::Y) return mos6502(mnemonic, Mode::IndirectY, evaluate(inside[0]));
    return mos6502(mnemonic, jumps ? Mode::Indirect : Mode::ZeroPageIndirect, evaluate(inside[0]));
}

// `address`, `address,x` or `address,y`.
Instruction parseDirect(Mnemonic mnemonic, std::string_view operand, Index index, const Evaluate& evaluate) {
    if (index == Index::None && hasForm(mnemonic, Mode::Relative))
        return mos6502(mnemonic, Mode::Relative, evaluate(operand));

    Mode mode = Mode::Absolute;
    if (index == Index::X) mode = Mode::AbsoluteX;
    if (index == Index::Y) mode = Mode::AbsoluteY;

    // `lda @w $12` insists on an address of two bytes, and `lda @b name` on one.
    if (operand.starts_with("@w")) return mos6502(mnemonic, mode, evaluate(operand.substr(2)), kKeepMode);
    if (operand.starts_with("@b")) return mos6502(mnemonic, zeroPageForm(mode), evaluate(operand.substr(2)), kKeepMode);
    return mos6502(mnemonic, mode, evaluate(operand));
}

Index indexOf(const std::vector<std::string_view>& pieces) {
    if (pieces.size() == 1) return Index::None;
    if (pieces.size() == 2 && isRegister(pieces[1], 'x')) return Index::X;
    if (pieces.size() == 2 && isRegister(pieces[1], 'y')) return Index::Y;
    throw AssemblyError{"expected the index register x or y", pieces.back()};
}

Instruction parseAddress(Mnemonic mnemonic, std::string_view operands, const Evaluate& evaluate) {
    const std::vector<std::string_view> pieces = splitOperands(operands);
    const Index index = indexOf(pieces);
    if (isIndirect(mnemonic, pieces[0], index)) return parseIndirect(mnemonic, pieces[0], index, evaluate);
    return parseDirect(mnemonic, pieces[0], index, evaluate);
}

}  // namespace

bool is6502Mnemonic(std::string_view word) { return findMnemonic(word) != Mnemonic::Invalid; }

Instruction parse6502(Cpu cpu, std::string_view word, std::string_view operands, const Evaluate& evaluate) {
    const Mnemonic mnemonic = findMnemonic(word);
    if (hasBitNumber(mnemonic)) return parseBitInstruction(mnemonic, word, operands, evaluate);

    // `asl` and `asl a` work on the accumulator, but in `lda a` the `a` is a label.
    if ((operands.empty() || isRegister(operands, 'a')) && hasForm(mnemonic, Mode::Accumulator))
        return mos6502(mnemonic, Mode::Accumulator);
    if (operands.empty()) return mos6502(mnemonic);
    if (operands.starts_with('#')) return mos6502(mnemonic, Mode::Immediate, evaluate(operands.substr(1)));

    // gra target  ->  jmp target, on the CPU that has no `bra`. A `bra` that is written as such stays an error there.
    const Instruction instruction = parseAddress(mnemonic, operands, evaluate);
    if (mnemonic == Mnemonic::Bra && isLetter(word[0], 'g') && cpu == Cpu::Mos6502)
        return mos6502(Mnemonic::Jmp, Mode::Absolute, instruction.operands[0].expression);
    return instruction;
}

}  // namespace poly8::assembler
