// The 68000 as the assembler sees it. An instruction whose form is open is tried in each form, shortest first.
#include "backends/assembler/cpu/m68k_instruction.hpp"

namespace poly8::assembler {
namespace {

using m68k::Condition;
using m68k::Mnemonic;
using m68k::Mode;
using m68k::Size;

Mode modeOf(const Operand& operand) { return static_cast<Mode>(operand.mode); }
Mnemonic mnemonicOf(const Instruction& instruction) { return static_cast<Mnemonic>(instruction.operation); }
Size sizeOf(const Instruction& instruction) { return static_cast<Size>(instruction.width); }
bool isLiteral(const Operand& operand) { return operand.expression.symbol == SymbolId::None; }
bool isPcRelative(Mode mode) { return mode == Mode::PcDisplacement || mode == Mode::PcIndexed; }
bool fitsWord(int32_t value) { return value == static_cast<int16_t>(value); }

bool hasOpenSize(const Instruction& instruction) {
    return sizeOf(instruction) == Size::None && (modeOf(instruction.operands[0]) == Mode::Target ||
                                                 modeOf(instruction.operands[1]) == Mode::AddressRegister);
}

Instruction withSize(Instruction instruction, Size size) {
    instruction.width = static_cast<uint8_t>(size);
    return instruction;
}

class Encoder {
public:
    Encoder(const std::array<OperandValue, 2>& given, uint32_t where, uint32_t minimum, std::vector<Encoded>& output)
        : address(where), minimumSize(minimum), result(output) {
        for (size_t at = 0; at < 2; ++at) {
            // An unknown address is likeliest near.
            values[at] = static_cast<int32_t>(given[at].known ? given[at].value : 0);
            known[at] = given[at].known;
            tooLarge |= given[at].known && (given[at].value < INT32_MIN || given[at].value > UINT32_MAX);
        }
    }

    void run(const Instruction& instruction) {
        if (modeOf(instruction.operands[0]) == Mode::Target) return branch(instruction);
        if (mnemonicOf(instruction) == Mnemonic::Dbcc) return countedBranch(instruction);
        if (!offer(shortest(instruction))) result.push_back(encoded(padded(instruction), address));
    }

private:
    Encoded encoded(const Instruction& instruction, uint32_t at) const {
        m68k::Instruction form = concrete(instruction, values[0], values[1]);
        // A plain number before (pc) is the displacement itself.
        const auto firstExtension = static_cast<int32_t>(at + 2);
        if (isPcRelative(form.first.mode) && isLiteral(instruction.operands[0]))
            form.first.value += firstExtension + (form.mnemonic == Mnemonic::Movem ? 2 : 0);
        if (isPcRelative(form.second.mode) && isLiteral(instruction.operands[1]))
            form.second.value += firstExtension + (form.first.mode == Mode::Immediate ? 2 : 0);
        if (instruction.operands[0].expression.symbol == SymbolId::Here && at != address)
            form.first.value = static_cast<int32_t>(at) + instruction.operands[0].expression.addend;
        const m68k::Encoding encoding = m68k::encode(form, at);
        Encoded made{.instruction = instruction, .size = static_cast<uint8_t>(2 * encoding.count)};
        for (size_t word = 0; word < encoding.count; ++word) {
            made.bytes[2 * word] = static_cast<uint8_t>(encoding.words[word] >> 8);
            made.bytes[2 * word + 1] = static_cast<uint8_t>(encoding.words[word]);
        }
        if (encoding.fault != nullptr) made.fault = encoding.fault;
        if (accessesOddAddress(form)) made.fault = "the 68000 cannot access a word or long at an odd address";
        if (tooLarge) made.fault = "the value does not fit 32 bits";
        if ((at & 1) != 0) made.fault = "an instruction cannot be at an odd address; put 'even' before it";
        return made;
    }

    static bool accessesOddAddress(const m68k::Instruction& form) {
        if (form.size == Size::Byte || form.mnemonic == Mnemonic::Lea || form.mnemonic == Mnemonic::Pea) return false;
        const auto isOdd = [](const m68k::Operand& operand) {
            return operand.mode >= Mode::AbsoluteWord && operand.mode <= Mode::PcDisplacement &&
                   (operand.value & 1) != 0;
        };
        return isOdd(form.first) || isOdd(form.second);
    }

    // Takes the form if it is long enough. A fault does not matter, as no longer form would mend it.
    bool offer(const Instruction& instruction) {
        Encoded made = encoded(instruction, address);
        if (made.size < minimumSize) return false;
        result.push_back(std::move(made));
        return true;
    }

    Instruction shortest(Instruction instruction) const {
        if (hasOpenSize(instruction))
            instruction = withSize(instruction, fitsWord(values[0]) ? Size::Word : Size::Long);
        if ((instruction.flags & kMayBeQuick) != 0) makeQuick(instruction);
        for (size_t at = 0; at < 2; ++at) {
            Operand& operand = instruction.operands[at];
            if (modeOf(operand) == Mode::Displacement && (instruction.flags & kMayDropZero) != 0 &&
                isLiteral(operand) && values[at] == 0)
                operand.mode = static_cast<uint8_t>(Mode::Indirect);
            if (modeOf(operand) != kAnyAddress) continue;
            operand.mode = static_cast<uint8_t>(Mode::PcDisplacement);
            const bool relative = (instruction.flags & kMayBePcRelative) != 0 && !isLiteral(operand) &&
                                  isNear(values[at]) && m68k::exists(concrete(instruction));
            if (fitsWord(values[at]) || !relative)
                operand.mode = static_cast<uint8_t>(fitsWord(values[at]) ? Mode::AbsoluteWord : Mode::AbsoluteLong);
        }
        return instruction;
    }

    // The next longer form that is as long as the instruction was before.
    Instruction padded(Instruction instruction) const {
        instruction.flags = 0;
        if (hasOpenSize(instruction)) return withSize(instruction, Size::Long);
        for (size_t at = 0; at < 2 && encoded(shortest(instruction), address).size < minimumSize; ++at) {
            if (modeOf(instruction.operands[at]) == kAnyAddress)
                instruction.operands[at].mode = static_cast<uint8_t>(Mode::AbsoluteLong);
        }
        return shortest(instruction);
    }

    bool isNear(int32_t target) const {
        const int64_t distance = int64_t{static_cast<uint32_t>(target)} - address;
        return distance >= -0x7ff0 && distance <= 0x7ff0;
    }

    void makeQuick(Instruction& instruction) const {
        using enum Mnemonic;
        if (modeOf(instruction.operands[0]) != Mode::Immediate || !isLiteral(instruction.operands[0])) return;
        const Mnemonic mnemonic = mnemonicOf(instruction);
        const int32_t value = values[0];
        Mnemonic quick = mnemonic;
        if (value >= 1 && value <= 8) {
            if (mnemonic == Addi || mnemonic == Adda) quick = Addq;
            if (mnemonic == Subi || mnemonic == Suba) quick = Subq;
        }
        if (mnemonic == Move && sizeOf(instruction) == Size::Long && value == static_cast<int8_t>(value) &&
            modeOf(instruction.operands[1]) == Mode::DataRegister)
            quick = Moveq;
        instruction.operation = static_cast<uint8_t>(quick);
    }

    int64_t distance(size_t operand) const {
        return static_cast<int32_t>(static_cast<uint32_t>(values[operand]) - address - 2);
    }

    void jump(Mnemonic mnemonic, const Operand& target, uint32_t at) {
        result.push_back(
            encoded(m68000(mnemonic, Size::None, m68kOperand(Mode::AbsoluteLong, 0, target.expression)), at));
    }

    void branch(const Instruction& instruction) {
        if (!known[0]) values[0] = static_cast<int32_t>(address + 4);
        if (!hasOpenSize(instruction)) return result.push_back(encoded(instruction, address));
        const int64_t reach = distance(0);
        if (reach != 0 && reach == static_cast<int8_t>(reach) && offer(withSize(instruction, Size::Byte))) return;
        if (reach == static_cast<int16_t>(reach) && offer(withSize(instruction, Size::Word))) return;
        const Operand target = instruction.operands[0];
        if (mnemonicOf(instruction) != Mnemonic::Bcc)
            return jump(mnemonicOf(instruction) == Mnemonic::Bsr ? Mnemonic::Jsr : Mnemonic::Jmp, target, address);
        skipJump(Mnemonic::Bcc, opposite(static_cast<Condition>(instruction.condition)), address);
        jump(Mnemonic::Jmp, target, address + 2);
    }

    void skipJump(Mnemonic mnemonic, Condition condition, uint32_t at) {
        const int32_t target = values[0];
        values[0] = static_cast<int32_t>(at + 8);
        const Operand beyond = m68kOperand(Mode::Target, 0, assembler::address(SymbolId::Here, 8));
        result.push_back(encoded(m68000(mnemonic, Size::Byte, beyond, m68kOperand(Mode::None), condition), at));
        values[0] = target;
    }

    // dbra d0,far  ->  dbra d0,*+6; bra.s *+8; jmp far
    void countedBranch(Instruction instruction) {
        if (!known[1]) values[1] = static_cast<int32_t>(address);
        if (distance(1) == static_cast<int16_t>(distance(1)) && offer(instruction)) return;
        const Operand target = instruction.operands[1];
        values = {values[1], static_cast<int32_t>(address + 6)};
        instruction.operands[1].expression = assembler::address(SymbolId::Here, 6);
        result.push_back(encoded(instruction, address));
        skipJump(Mnemonic::Bra, Condition::T, address + 4);
        jump(Mnemonic::Jmp, target, address + 6);
    }

    std::array<int32_t, 2> values{};
    std::array<bool, 2> known{};
    bool tooLarge = false;
    uint32_t address;
    uint32_t minimumSize;
    std::vector<Encoded>& result;
};

Flow flowOf(const m68k::Instruction& form, const m68k::Effects& effects) {
    if (effects.calls) return Flow::Calls;
    if (form.mnemonic == Mnemonic::Bcc || form.mnemonic == Mnemonic::Dbcc) return Flow::Branches;
    if (form.mnemonic == Mnemonic::Bra || form.mnemonic == Mnemonic::Jmp) return Flow::Jumps;
    return effects.fallsThrough ? Flow::Continues : Flow::Returns;
}

class M68000 final : public InstructionSet {
public:
    bool isMnemonic(std::string_view word) const override { return isM68kMnemonic(word); }

    Instruction parse(std::string_view mnemonic, std::string_view operands, const Evaluate& evaluate) const override {
        return parseM68k(mnemonic, operands, evaluate);
    }

    void encode(const Instruction& instruction, const std::array<OperandValue, 2>& values, uint32_t address,
                uint32_t minimumSize, std::vector<Encoded>& result) const override {
        Encoder(values, address, minimumSize, result).run(instruction);
    }

    std::string print(const Instruction& instruction, std::string_view bytes, Syntax syntax,
                      const std::function<std::string(const Expression&)>& spell) const override {
        return printM68k(instruction, bytes, syntax, spell);
    }

    Timing timing(const Instruction& instruction, std::string_view bytes, uint32_t address) const override {
        std::vector<uint16_t> words;
        for (size_t at = 0; at + 1 < bytes.size(); at += 2)
            words.push_back(
                static_cast<uint16_t>(static_cast<uint8_t>(bytes[at]) << 8 | static_cast<uint8_t>(bytes[at + 1])));
        const m68k::Cycles cycles = m68k::cycles(m68k::decode(words, address).value_or(concrete(instruction)));
        return {.least = cycles.least, .most = cycles.most};
    }

    InstructionEffects effects(const Instruction& instruction) const override {
        const auto& [first, second] = instruction.operands;
        const m68k::Instruction form = concrete(instruction, first.expression.addend, second.expression.addend);
        const m68k::Effects effects = m68k::effects(form);
        InstructionEffects summary{.reads = effects.reads, .writes = effects.writes, .flow = flowOf(form, effects)};
        const std::array<m68k::Access, 2> accesses{m68k::accessOfFirst(form.mnemonic, form.second.mode != Mode::None),
                                                   m68k::accessOfSecond(form.mnemonic)};
        for (int at = 0; at < 2; ++at) {
            const Mode mode = (at == 0 ? form.first : form.second).mode;
            if (!m68k::isMemory(mode) || form.mnemonic == Mnemonic::Lea || form.mnemonic == Mnemonic::Pea) continue;
            summary.indirect |= mode <= Mode::Indexed || mode == Mode::PcIndexed;
            if (mode <= Mode::Indexed) continue;
            if (accesses[static_cast<size_t>(at)].reads) summary.loadsFrom = at;
            if (accesses[static_cast<size_t>(at)].writes) summary.storesTo = at;
        }
        return summary;
    }
};

}  // namespace

m68k::Instruction concrete(const Instruction& instruction, int32_t first, int32_t second) {
    const auto operand = [](const Operand& given, int32_t value) {
        return m68k::Operand{.mode = modeOf(given) == kAnyAddress ? Mode::AbsoluteLong : modeOf(given),
                             .base = given.base,
                             .index = static_cast<uint8_t>(given.index & 15),
                             .longIndex = (given.index & kLongIndex) != 0,
                             .value = value};
    };
    const Size widest = modeOf(instruction.operands[0]) == Mode::Target ? Size::Word : Size::Long;
    return {.mnemonic = mnemonicOf(instruction),
            .size = hasOpenSize(instruction) ? widest : sizeOf(instruction),
            .condition = static_cast<Condition>(instruction.condition),
            .first = operand(instruction.operands[0], first),
            .second = operand(instruction.operands[1], second)};
}

const InstructionSet& m68000InstructionSet() {
    static const M68000 set;
    return set;
}

}  // namespace poly8::assembler
