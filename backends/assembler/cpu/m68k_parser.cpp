// Reads one 68000 instruction in Motorola syntax, such as `move.l 4(a0,d1.w),-(sp)`, in three steps:
//
// 1. Each operand gets its mode from its own spelling. Expressions are left to the caller's `evaluate`.
// 2. The mnemonic and the modes are fitted to each other. As in other assemblers, `add`, `cmp`, `move` and their kin
//    stand for whichever variant takes the operands.
// 3. The size is checked, or chosen if none is written. This also finds out whether the CPU has such an instruction.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "backends/assembler/cpu/m68k_instruction.hpp"
#include "backends/assembler/language/scanning.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

using m68k::Condition;
using m68k::Mnemonic;
using m68k::Mode;
using m68k::Size;

// ---- Mnemonics

// What a word such as `dbne` stands for.
struct Opcode {
    Mnemonic mnemonic;
    Condition condition = Condition::T;
};
using OpcodesByName = std::map<std::string, Opcode, std::less<>>;

OpcodesByName makeOpcodes() {
    constexpr int kConditionCount = 16;
    OpcodesByName table;
    for (size_t number = 0; number < m68k::kMnemonicCount; ++number) {
        // A mnemonic without a condition is spelled alike each time, and the first entry, with T, stays.
        for (int code = 0; code < kConditionCount; ++code) {
            const Opcode opcode{static_cast<Mnemonic>(number), static_cast<Condition>(code)};

            // There is no `bt` or `bf`: their encodings are those of bra and bsr.
            const bool isConstant = opcode.condition == Condition::T || opcode.condition == Condition::F;
            if (opcode.mnemonic == Mnemonic::Bcc && isConstant) continue;
            table.emplace(spelling(opcode.mnemonic, opcode.condition), opcode);
        }
    }

    // "Higher or same" and "lower" are other names for the two states of the carry.
    for (const std::string prefix : {"b", "db", "s"}) {
        table.emplace(prefix + "hs", table.at(prefix + "cc"));
        table.emplace(prefix + "lo", table.at(prefix + "cs"));
    }
    table.emplace("dbf", table.at("dbra"));
    return table;
}

const OpcodesByName& opcodes() {
    static const OpcodesByName table = makeOpcodes();
    return table;
}

// Instructions of the 68010, the 68020 and the FPU. They are known only so that the error can say what is wrong.
bool isOfLaterProcessor(std::string_view name) {
    static constexpr std::string_view kNames[] = {
        "bfchg", "bfclr", "bfexts", "bfextu", "bfffo", "bfins", "bfset", "bftst", "bkpt", "cas",   "cas2",
        "chk2",  "cmp2",  "divsl",  "divul",  "extb",  "fabs",  "fadd",  "fcmp",  "fdiv", "fmove", "fmovem",
        "fmul",  "fneg",  "fsqrt",  "fsub",   "ftst",  "movec", "moves", "rtd",   "unpk"};
    return std::ranges::find(kNames, name) != std::end(kNames);
}

// "MOVE.W" gives "move".
std::string bareMnemonic(std::string_view word) { return lowercase(word.substr(0, word.find('.'))); }

// ---- Registers

// In lower case, and without the `%` that GNU as puts before it. Empty if the text is too long to be a register.
std::string registerName(std::string_view text) {
    constexpr size_t kLongestName = 3;  // ccr and usp
    text = trim(text);
    if (text.starts_with('%')) text.remove_prefix(1);
    return text.size() <= kLongestName ? lowercase(text) : std::string();
}

// 0 to 7 for d0 to d7, and 8 to 15 for a0 to a7.
std::optional<uint8_t> registerNumber(std::string_view text) {
    const std::string name = registerName(text);
    if (name == "sp") return m68k::kStackPointer;
    if (name.size() != 2 || name[1] < '0' || name[1] > '7') return std::nullopt;

    const auto digit = static_cast<uint8_t>(name[1] - '0');
    if (name[0] == 'd') return digit;
    if (name[0] == 'a') return static_cast<uint8_t>(m68k::kA0 + digit);
    return std::nullopt;
}

// `d0-d3/a2` as a set with bit N for register N. Null if the text is something else, such as `size/2`.
std::optional<int32_t> registerList(std::string_view text) {
    int32_t set = 0;
    for (const std::string_view piece : split(text, '/')) {
        const size_t dash = piece.find('-');
        const auto first = registerNumber(piece.substr(0, dash));
        const auto last = dash == std::string_view::npos ? first : registerNumber(piece.substr(dash + 1));
        if (!first || !last) return std::nullopt;

        if (*last < *first) throw AssemblyError{"a range of registers must go upwards, from d0 to a7", piece};
        for (int number = *first; number <= *last; ++number) set |= 1 << number;
    }
    return set;
}

// ---- Operands

// Takes ".w" or ".l" off the end of the text, if something stands before it.
Size takeSize(std::string_view& text) {
    constexpr size_t kSuffixLength = 2;
    if (text.size() <= kSuffixLength) return Size::None;
    const std::string suffix = lowercase(text.substr(text.size() - kSuffixLength));
    if (suffix != ".w" && suffix != ".l") return Size::None;

    text.remove_suffix(kSuffixLength);
    return suffix == ".w" ? Size::Word : Size::Long;
}

// `d1.l`, `d1.w`, or `d1`, which is also a word.
uint8_t indexRegister(std::string_view text) {
    if (text.find('*') != std::string_view::npos)
        throw AssemblyError{"the 68000 cannot scale an index; that needs a 68020", text};

    const Size size = takeSize(text);
    const auto number = registerNumber(text);
    if (!number) throw AssemblyError{"expected an index register, such as d0.w", text};
    return static_cast<uint8_t>(*number | (size == Size::Long ? kLongIndex : 0));
}

// Where the parenthesis opens that the text ends with, or npos. Others may come before it, as in `(2*3)(a0)`.
size_t lastOpening(std::string_view text) {
    if (!text.ends_with(')')) return std::string_view::npos;
    int depth = 0;
    for (size_t at = text.size(); at-- > 0;) {
        if (text[at] == ')') ++depth;
        if (text[at] == '(' && --depth == 0) return at;
    }
    return std::string_view::npos;
}

// An operand with a base register, cut into its parts: `offset(base,index)`, and perhaps a `+` after it.
struct BasedOperand {
    std::string_view offset;      // may be empty, or the `-` of `-(a0)`
    std::optional<uint8_t> base;  // null for pc
    std::optional<std::string_view> index;
    bool increments = false;
};

// Null if the text has no parentheses with a register, though it may have some that group an expression.
std::optional<BasedOperand> cutBasedOperand(std::string_view text) {
    BasedOperand operand{.increments = text.ends_with(")+")};
    if (operand.increments) text.remove_suffix(1);
    const size_t opening = lastOpening(text);
    if (opening == std::string_view::npos) return std::nullopt;

    operand.offset = trim(text.substr(0, opening));
    std::vector<std::string_view> parts = splitOperands(text.substr(opening + 1, text.size() - opening - 2));
    const auto isBase = [](std::string_view part) { return registerNumber(part) || registerName(part) == "pc"; };

    // Motorola's newer notation has the offset inside: `(4,a0)` is `4(a0)`.
    if (operand.offset.empty() && parts.size() > 1 && !isBase(parts[0])) {
        operand.offset = parts[0];
        parts.erase(parts.begin());
    }
    if (parts.empty() || !isBase(parts[0])) return std::nullopt;

    operand.base = registerNumber(parts[0]);
    if (operand.base && *operand.base < m68k::kA0) throw AssemblyError{"expected an address register or pc", parts[0]};
    if (parts.size() > 2) throw AssemblyError{"an address has one base and one index at most", parts[2]};
    if (parts.size() == 2) operand.index = parts[1];
    return operand;
}

// `text` is the whole operand, for an error to point at.
Operand parseBasedOperand(const BasedOperand& parts, std::string_view text, const Evaluate& evaluate) {
    // (a0), (a0)+ and -(a0)
    if (parts.base && !parts.index && parts.offset.empty())
        return m68kOperand(parts.increments ? Mode::PostIncrement : Mode::Indirect, *parts.base);
    if (parts.increments) throw AssemblyError{"only (a0)+ to (a7)+ can increment", text};
    if (parts.base && !parts.index && parts.offset == "-") return m68kOperand(Mode::PreDecrement, *parts.base);

    // The mode fixes the size of a displacement, so the `.w` of `4.w(a0)` says nothing.
    std::string_view offset = parts.offset;
    takeSize(offset);
    const Expression displacement = offset.empty() ? number(0) : evaluate(offset);

    // 4(a0) and table(pc), and the same with an index
    const uint8_t base = parts.base.value_or(0);
    if (!parts.index) return m68kOperand(parts.base ? Mode::Displacement : Mode::PcDisplacement, base, displacement);
    return m68kOperand(parts.base ? Mode::Indexed : Mode::PcIndexed, base, displacement, indexRegister(*parts.index));
}

// Almost any text could be an expression, so that is tried last, and a label cannot be called `d0` or `sr`.
Operand parseOperand(std::string_view text, const Evaluate& evaluate) {
    if (text.empty()) throw AssemblyError{"an operand is missing", text};
    if (text.front() == '#') return m68kOperand(Mode::Immediate, 0, evaluate(trim(text.substr(1))));

    if (const auto number = registerNumber(text))
        return m68kOperand(*number < m68k::kA0 ? Mode::DataRegister : Mode::AddressRegister, *number);
    const std::string name = registerName(text);
    if (name == "ccr") return m68kOperand(Mode::Ccr);
    if (name == "sr") return m68kOperand(Mode::Sr);
    if (name == "usp") return m68kOperand(Mode::Usp);

    if (const auto set = registerList(text)) return m68kOperand(Mode::RegisterList, 0, number(*set));
    if (const auto parts = cutBasedOperand(text)) return parseBasedOperand(*parts, text, evaluate);

    // `$400.w` and `$400.l` fix the width of an address, and `$400` leaves it to the encoder.
    const Size size = takeSize(text);
    if (size == Size::None) return m68kOperand(kAnyAddress, 0, evaluate(text));
    return m68kOperand(size == Size::Word ? Mode::AbsoluteWord : Mode::AbsoluteLong, 0, evaluate(text));
}

// ---- Fitting the mnemonic and the operands to each other

Mode modeOf(const Operand& operand) { return static_cast<Mode>(operand.mode); }

bool isBranch(Mnemonic mnemonic) {
    using enum Mnemonic;
    return mnemonic == Bcc || mnemonic == Bra || mnemonic == Bsr || mnemonic == Dbcc;
}

bool isShiftOrRotation(Mnemonic mnemonic) {
    using enum Mnemonic;
    constexpr std::array kShifts{Asl, Asr, Lsl, Lsr, Rol, Ror, Roxl, Roxr};
    return std::ranges::find(kShifts, mnemonic) != kShifts.end();
}

// Rewrites the operands that mean something else after this mnemonic, or are short for something.
void normalizeOperands(Mnemonic mnemonic, std::array<Operand, 2>& operands) {
    for (Operand& operand : operands) {
        // In `bne loop` the address is a target, and no operand in memory.
        const Mode mode = modeOf(operand);
        if (mode == kAnyAddress && isBranch(mnemonic)) operand.mode = static_cast<uint8_t>(Mode::Target);

        // `movem.l d0,-(sp)` has a list of one register.
        const bool isRegister = mode == Mode::DataRegister || mode == Mode::AddressRegister;
        if (mnemonic == Mnemonic::Movem && isRegister)
            operand = m68kOperand(Mode::RegisterList, 0, number(1 << operand.base));

        // movep.w d0,(a0)  ->  movep.w d0,0(a0), which is its only mode.
        if (mnemonic == Mnemonic::Movep && mode == Mode::Indirect)
            operand.mode = static_cast<uint8_t>(Mode::Displacement);
    }

    // exg a0,d0  ->  exg d0,a0, which is the only order that has an encoding.
    const Mode first = modeOf(operands[0]);
    const Mode second = modeOf(operands[1]);
    if (mnemonic == Mnemonic::Exg && first == Mode::AddressRegister && second == Mode::DataRegister)
        std::swap(operands[0], operands[1]);

    // lsl d0  ->  lsl #1,d0
    if (isShiftOrRotation(mnemonic) && first == Mode::DataRegister && second == Mode::None)
        operands = {m68kOperand(Mode::Immediate, 0, number(1)), operands[0]};
}

// add d0,a0  ->  adda d0,a0         add #100,d0  ->  addi #100,d0         cmp (a0)+,(a1)+  ->  cmpm (a0)+,(a1)+
//
// The address register is tested first, since adda takes an immediate, but addi takes no address register.
Mnemonic variantFor(Mnemonic mnemonic, Mode from, Mode to) {
    using enum Mnemonic;
    if (to == Mode::AddressRegister) {
        if (mnemonic == Add) return Adda;
        if (mnemonic == Sub) return Suba;
        if (mnemonic == Cmp) return Cmpa;
        if (mnemonic == Move && from != Mode::Usp) return Movea;  // `move usp,a0` is an instruction of its own
    }

    if (from == Mode::Immediate) {
        if (mnemonic == Add) return Addi;
        if (mnemonic == Sub) return Subi;
        if (mnemonic == Cmp) return Cmpi;
        if (mnemonic == And) return Andi;
        if (mnemonic == Or) return Ori;
        if (mnemonic == Eor) return Eori;
    }
    return mnemonic == Cmp && to == Mode::PostIncrement ? Cmpm : mnemonic;
}

// ---- Sizes

// `suffix` begins with the dot. A short branch is written `.s` or `.b`.
Size sizeNamed(std::string_view suffix) {
    const std::string letter = lowercase(suffix.substr(1));
    if (letter == "b" || letter == "s") return Size::Byte;
    if (letter == "w") return Size::Word;
    if (letter == "l") return Size::Long;
    throw AssemblyError{"a size must be .b, .w or .l", suffix};
}

bool existsInSize(Instruction instruction, Size size) {
    instruction.width = static_cast<uint8_t>(size);
    return m68k::exists(concrete(instruction));
}

// The size when none is written: open for a branch, a word where there is a choice, and otherwise the only one that
// there is, as with `lea`. Null if the instruction exists in no size.
std::optional<Size> defaultSize(const Instruction& instruction) {
    if (modeOf(instruction.operands[0]) == Mode::Target && existsInSize(instruction, Size::None)) return Size::None;
    for (const Size size : {Size::Word, Size::Long, Size::Byte, Size::None})
        if (existsInSize(instruction, size)) return size;
    return std::nullopt;
}

Size chooseSize(const Instruction& instruction, std::string_view word, std::string_view operands) {
    const size_t dot = word.find('.');
    const bool hasSuffix = dot != std::string_view::npos;
    if (hasSuffix) {
        const Size written = sizeNamed(word.substr(dot));
        if (existsInSize(instruction, written)) return written;
    }

    // If no size would do, the operands are at fault. If another would, the suffix is.
    const std::optional<Size> size = defaultSize(instruction);
    if (!size && operands.empty()) throw AssemblyError{fmt::format("'{}' needs operands", word), word};
    if (!size) throw AssemblyError{fmt::format("the 68000's '{}' does not take these operands", word), operands};
    if (hasSuffix) throw AssemblyError{fmt::format("the 68000 has no '{}' with these operands", word), word};
    return *size;
}

}  // namespace

std::string spelling(Mnemonic mnemonic, Condition condition) {
    const std::string_view test = m68k::name(condition);
    switch (mnemonic) {
        case Mnemonic::Bcc: return fmt::format("b{}", test);
        case Mnemonic::Dbcc: return fmt::format("db{}", condition == Condition::F ? "ra" : test);
        case Mnemonic::Scc: return fmt::format("s{}", test);
        default: return lowercase(m68k::name(mnemonic));
    }
}

bool isM68kMnemonic(std::string_view word) {
    const std::string name = bareMnemonic(word);
    return opcodes().contains(name) || isOfLaterProcessor(name);
}

Instruction parseM68k(std::string_view word, std::string_view operands, const Evaluate& evaluate) {
    const auto found = opcodes().find(bareMnemonic(word));
    if (found == opcodes().end())
        throw AssemblyError{fmt::format("'{}' is not an instruction of the plain 68000", word), word};
    const auto [written, condition] = found->second;
    Instruction instruction = m68000(written);
    instruction.condition = static_cast<uint8_t>(condition);

    const std::vector<std::string_view> pieces = splitOperands(operands);
    if (pieces.size() > 2) throw AssemblyError{"an instruction has two operands at most", pieces[2]};
    for (size_t at = 0; at < pieces.size(); ++at) instruction.operands[at] = parseOperand(pieces[at], evaluate);

    normalizeOperands(written, instruction.operands);
    const auto& [first, second] = instruction.operands;
    instruction.operation = static_cast<uint8_t>(variantFor(written, modeOf(first), modeOf(second)));
    instruction.width = static_cast<uint8_t>(chooseSize(instruction, word, operands));

    // The encoder may shorten `0(a0)`, but for movep, which has no other mode. It may make `add #1,d0` an addq, but
    // whoever writes `addi #1,d0` gets just that.
    if (written != Mnemonic::Movep) instruction.flags |= kMayDropZero;
    if (written == Mnemonic::Add || written == Mnemonic::Sub || written == Mnemonic::Move)
        instruction.flags |= kMayBeQuick;
    return instruction;
}

}  // namespace poly8::assembler
