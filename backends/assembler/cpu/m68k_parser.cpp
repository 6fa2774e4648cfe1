// Reads one 68000 instruction in Motorola syntax. As in other assemblers `add`, `cmp`, `move` and their kin stand for
// whichever variant fits the operands, and the size is a word unless it is given.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "backends/assembler/cpu/m68k_instruction.hpp"
#include "support/text.hpp"

namespace poly8::assembler {
namespace {

using m68k::Condition;
using m68k::Mnemonic;
using m68k::Mode;
using m68k::Size;

struct Operation {
    Mnemonic mnemonic;
    Condition condition = Condition::T;
};

const std::map<std::string, Operation, std::less<>>& operations() {
    static const auto table = [] {
        std::map<std::string, Operation, std::less<>> made;
        for (size_t number = 0; number < m68k::kMnemonicCount; ++number) {
            const auto mnemonic = static_cast<Mnemonic>(number);
            for (int condition = mnemonic == Mnemonic::Bcc ? 2 : 0; condition < 16; ++condition) {
                const Operation operation{mnemonic, static_cast<Condition>(condition)};
                made.emplace(spelling(mnemonic, operation.condition), operation);
            }
        }
        for (const std::string prefix : {"b", "db", "s"}) {
            made.emplace(prefix + "hs", made.at(prefix + "cc"));
            made.emplace(prefix + "lo", made.at(prefix + "cs"));
        }
        made.emplace("dbf", made.at("dbra"));
        return made;
    }();
    return table;
}

bool isOfLaterProcessor(std::string_view name) {
    static constexpr std::string_view kNames[] = {
        "bfchg", "bfclr", "bfexts", "bfextu", "bfffo", "bfins", "bfset", "bftst", "bkpt", "cas",   "cas2",
        "chk2",  "cmp2",  "divsl",  "divul",  "extb",  "fabs",  "fadd",  "fcmp",  "fdiv", "fmove", "fmovem",
        "fmul",  "fneg",  "fsqrt",  "fsub",   "ftst",  "movec", "moves", "rtd",   "unpk"};
    return std::ranges::find(kNames, name) != std::end(kNames);
}

std::string registerName(std::string_view text) {
    text = trim(text);
    if (text.starts_with('%')) text.remove_prefix(1);
    return text.size() <= 3 ? lowercase(text) : std::string();
}

std::optional<uint8_t> registerNumber(std::string_view text) {
    const std::string name = registerName(text);
    if (name == "sp") return m68k::kStackPointer;
    if (name.size() != 2 || (name[0] != 'd' && name[0] != 'a') || name[1] < '0' || name[1] > '7') return std::nullopt;
    return static_cast<uint8_t>((name[0] == 'a' ? m68k::kA0 : 0) + name[1] - '0');
}

// Takes ".w" or ".l" off the end of the text.
Size takeSize(std::string_view& text) {
    if (text.size() < 3) return Size::None;
    const std::string suffix = lowercase(text.substr(text.size() - 2));
    if (suffix != ".w" && suffix != ".l") return Size::None;
    text.remove_suffix(2);
    return suffix == ".w" ? Size::Word : Size::Long;
}

std::optional<int32_t> registerList(std::string_view text) {
    int32_t set = 0;
    for (const std::string_view piece : split(text, '/')) {
        const size_t dash = piece.find('-');
        const auto first = registerNumber(piece.substr(0, dash));
        const auto last = dash == std::string_view::npos ? first : registerNumber(piece.substr(dash + 1));
        if (!first || !last) return std::nullopt;
        if (*last < *first) throw AssemblyError{"a range of registers must go upwards, from d0 to a7", piece};
        set |= (2 << *last) - (1 << *first);
    }
    return set;
}

uint8_t indexRegister(std::string_view text) {
    if (text.find('*') != std::string_view::npos)
        throw AssemblyError{"the 68000 cannot scale an index; that needs a 68020", text};
    const Size size = takeSize(text);
    const auto number = registerNumber(text);
    if (!number) throw AssemblyError{"expected an index register, such as d0.w", text};
    return static_cast<uint8_t>(*number | (size == Size::Long ? kLongIndex : 0));
}

// The position of the bracket that the text's last one closes.
size_t lastOpening(std::string_view text) {
    int depth = 0;
    for (size_t at = text.size(); at-- > 0;) {
        if (text[at] == ')') ++depth;
        if (text[at] == '(' && --depth == 0) return at;
    }
    return std::string_view::npos;
}

// 4(a0,d0.w) or (4,a0,d0.w), and their shorter forms. Null if the brackets only belong to an expression.
std::optional<Operand> bracketed(std::string_view text, const Evaluate& evaluate) {
    const bool increments = text.ends_with(")+");
    const std::string_view body = increments ? text.substr(0, text.size() - 1) : text;
    const size_t opening = body.ends_with(')') ? lastOpening(body) : std::string_view::npos;
    if (opening == std::string_view::npos) return std::nullopt;
    std::string_view offset = trim(body.substr(0, opening));
    auto parts = splitOperands(body.substr(opening + 1, body.size() - opening - 2));
    const auto isBase = [](std::string_view part) { return registerNumber(part) || registerName(part) == "pc"; };
    if (offset.empty() && parts.size() > 1 && !isBase(parts[0])) {
        offset = parts[0];
        parts.erase(parts.begin());
    }
    if (parts.empty() || !isBase(parts[0])) return std::nullopt;
    const auto base = registerNumber(parts[0]);
    if (base && *base < m68k::kA0) throw AssemblyError{"expected an address register or pc", parts[0]};
    if (parts.size() > 2) throw AssemblyError{"an address has one base and one index at most", parts[2]};
    const bool plain = base && parts.size() == 1;
    if (increments && !(plain && offset.empty())) throw AssemblyError{"only (a0)+ to (a7)+ can increment", text};
    if (plain && offset.empty()) return m68kOperand(increments ? Mode::PostIncrement : Mode::Indirect, *base);
    if (plain && offset == "-") return m68kOperand(Mode::PreDecrement, *base);
    takeSize(offset);
    const Expression displacement = offset.empty() ? number(0) : evaluate(offset);
    if (parts.size() == 1)
        return m68kOperand(base ? Mode::Displacement : Mode::PcDisplacement, base.value_or(0), displacement);
    return m68kOperand(base ? Mode::Indexed : Mode::PcIndexed, base.value_or(0), displacement, indexRegister(parts[1]));
}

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
    if (const auto operand = bracketed(text, evaluate)) return *operand;
    const Size size = takeSize(text);
    const Mode mode = size == Size::None ? kAnyAddress : size == Size::Word ? Mode::AbsoluteWord : Mode::AbsoluteLong;
    return m68kOperand(mode, 0, evaluate(text));
}

Mode modeOf(const Operand& operand) { return static_cast<Mode>(operand.mode); }

Mnemonic variantFor(Mnemonic mnemonic, Mode from, Mode to) {
    using enum Mnemonic;
    const bool address = to == Mode::AddressRegister;
    const bool immediate = from == Mode::Immediate;
    switch (mnemonic) {
        case Add: return address ? Adda : immediate ? Addi : Add;
        case Sub: return address ? Suba : immediate ? Subi : Sub;
        case Cmp: return address ? Cmpa : immediate ? Cmpi : to == Mode::PostIncrement ? Cmpm : Cmp;
        case And: return immediate ? Andi : And;
        case Or: return immediate ? Ori : Or;
        case Eor: return immediate ? Eori : Eor;
        case Move: return address && from != Mode::Usp ? Movea : Move;
        default: return mnemonic;
    }
}

// Gives operands the modes that their spelling leaves open.
void settleModes(Mnemonic mnemonic, std::array<Operand, 2>& operands) {
    using enum Mnemonic;
    for (Operand& operand : operands) {
        const Mode mode = modeOf(operand);
        if (mode == kAnyAddress && (mnemonic == Bcc || mnemonic == Bra || mnemonic == Bsr || mnemonic == Dbcc))
            operand.mode = static_cast<uint8_t>(Mode::Target);
        if (mnemonic == Movem && mode <= Mode::AddressRegister)
            operand = m68kOperand(Mode::RegisterList, 0, number(1 << operand.base));
        if (mnemonic == Movep && mode == Mode::Indirect) operand.mode = static_cast<uint8_t>(Mode::Displacement);
    }
    if (mnemonic == Exg && modeOf(operands[0]) == Mode::AddressRegister && modeOf(operands[1]) == Mode::DataRegister)
        std::swap(operands[0], operands[1]);
    const bool shifts = mnemonic == Asl || mnemonic == Asr || mnemonic == Lsl || mnemonic == Lsr ||
                        (mnemonic >= Rol && mnemonic <= Roxr);
    if (shifts && modeOf(operands[0]) == Mode::DataRegister && modeOf(operands[1]) == Mode::None)
        operands = {m68kOperand(Mode::Immediate, 0, number(1)), operands[0]};
}

Size sizeNamed(std::string_view word, size_t dot) {
    const std::string suffix = lowercase(word.substr(dot + 1));
    if (suffix == "b" || suffix == "s") return Size::Byte;
    if (suffix == "w") return Size::Word;
    if (suffix == "l") return Size::Long;
    throw AssemblyError{"a size must be .b, .w or .l", word.substr(dot)};
}

void settleSize(Instruction& instruction, std::string_view word, std::string_view operands) {
    const auto works = [&instruction](Size size) {
        instruction.width = static_cast<uint8_t>(size);
        return m68k::exists(concrete(instruction));
    };
    const size_t dot = word.find('.');
    if (dot != std::string_view::npos && works(sizeNamed(word, dot))) return;
    const bool branches = modeOf(instruction.operands[0]) == Mode::Target;
    if (!((branches && works(Size::None)) || works(Size::Word) || works(Size::Long) || works(Size::Byte) ||
          works(Size::None))) {
        throw AssemblyError{
            fmt::format(fmt::runtime(operands.empty() ? "'{}' needs operands"
                                                      : "the 68000's '{}' does not take these operands"),
                        word),
            operands.empty() ? word : operands};
    }
    if (dot != std::string_view::npos)
        throw AssemblyError{fmt::format("the 68000 has no '{}' with these operands", word), word};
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
    const std::string name = lowercase(word.substr(0, word.find('.')));
    return operations().contains(name) || isOfLaterProcessor(name);
}

Instruction parseM68k(std::string_view word, std::string_view operands, const Evaluate& evaluate) {
    const auto found = operations().find(lowercase(word.substr(0, word.find('.'))));
    if (found == operations().end())
        throw AssemblyError{fmt::format("'{}' is not an instruction of the plain 68000", word), word};
    const auto [written, condition] = found->second;
    const auto pieces = splitOperands(operands);
    if (pieces.size() > 2) throw AssemblyError{"an instruction has two operands at most", pieces[2]};
    Instruction instruction = m68000(written);
    instruction.condition = static_cast<uint8_t>(condition);
    for (size_t at = 0; at < pieces.size(); ++at) instruction.operands[at] = parseOperand(pieces[at], evaluate);
    settleModes(written, instruction.operands);
    const auto& [first, second] = instruction.operands;
    instruction.operation = static_cast<uint8_t>(variantFor(written, modeOf(first), modeOf(second)));
    settleSize(instruction, word, operands);
    if (written != Mnemonic::Movep) instruction.flags |= kMayDropZero;
    if (written == Mnemonic::Add || written == Mnemonic::Sub || written == Mnemonic::Move)
        instruction.flags |= kMayBeQuick;
    return instruction;
}

}  // namespace poly8::assembler
