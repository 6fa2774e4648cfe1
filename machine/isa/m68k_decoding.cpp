// Turns words back into a 68000 instruction, by trying every form (m68k_forms.hpp) at every size.
//
// Matching the fixed bits is not enough, because the 68000 reuses the modes that one instruction cannot have as the
// opcodes of another: `swap d0` has the bits that `pea d0` would have. So the operands are decoded too, and the form
// counts only if it accepts them. The search is linear; the simulator caches its results.
#include <bit>

#include "machine/isa/m68k_forms.hpp"
#include "machine/isa/m68k_instruction.hpp"

namespace poly8::m68k {
namespace {

using namespace encoding;

// In an index word. The 68020 has its scale and its "full format" there, and the 68000 has no use for them.
constexpr unsigned kLaterCpuIndexBits = 0x700;

// The bits of the opcode word that a field takes.
unsigned opcodeBitsOf(Field field) {
    switch (field) {
        case Field::Address: return 0x003f;
        case Field::MoveDestination: return 0x0fc0;
        case Field::Low: return 0x0007;
        case Field::High:
        case Field::Quick: return 0x0e00;
        case Field::SignedByte:
        case Field::ShortBranch: return 0x00ff;
        case Field::Vector: return 0x000f;
        default: return 0;
    }
}

// One attempt to read the words as one form.
class Decoder {
public:
    Decoder(std::span<const uint16_t> text, uint32_t where) : words(text), origin(where) {}

    std::optional<Instruction> run(const Form& form, Size size) {
        result = {.mnemonic = form.mnemonic, .size = size};
        if (hasCondition(form.mnemonic)) result.condition = static_cast<Condition>(words[0] >> kConditionShift & 15);

        // The word with movem's registers comes first, even if they are its second operand.
        if (form.second.field == Field::List) {
            result.second = readOperand(form.second);
            result.first = readOperand(form.first);
        } else {
            result.first = readOperand(form.first);
            result.second = readOperand(form.second);
        }

        // The order of a stored list's bits depends on the destination, which is known only now.
        if (form.first.field == Field::List)
            result.first.value = listBits(result, static_cast<uint16_t>(result.first.value));

        if (!valid || formOf(result) != &form) return std::nullopt;
        return result;
    }

private:
    uint32_t readWord() {
        valid &= position < words.size();
        return valid ? words[position++] : 0;
    }
    int32_t readSignedWord() { return static_cast<int16_t>(readWord()); }

    // What a displacement in the next word, or a short branch's, is counted from.
    int32_t nextAddress() const { return static_cast<int32_t>(origin + 2 * position); }

    int32_t readNumber(Size size) {
        if (size == Size::Byte) return static_cast<int8_t>(readWord());
        if (size != Size::Long) return readSignedWord();

        const uint32_t high = readWord();
        return static_cast<int32_t>(high << 16 | readWord());
    }

    void readIndex(Operand& operand) {
        const uint32_t word = readWord();
        valid &= (word & kLaterCpuIndexBits) == 0;
        operand.index = static_cast<uint8_t>(word >> kIndexRegisterShift);
        operand.longIndex = (word & kLongIndexBit) != 0;
        operand.value += static_cast<int8_t>(word);
    }

    Operand readEffectiveAddress(unsigned modeBits, unsigned registerBits) {
        Operand operand;
        if (modeBits == kModeWithoutRegister) {
            valid &= registerBits < kModesWithoutRegister;
            operand.mode = static_cast<Mode>(kModeWithoutRegister + registerBits);
        } else {
            operand.mode = static_cast<Mode>(modeBits);
            operand.base = static_cast<uint8_t>(operand.mode == Mode::DataRegister ? registerBits : kA0 + registerBits);
        }

        // An Operand holds the address that a PC-relative mode reaches, so its displacement is added to the PC.
        if (isRelativeToPc(operand.mode)) operand.value = nextAddress();
        switch (operand.mode) {
            case Mode::Displacement:
            case Mode::PcDisplacement:
            case Mode::AbsoluteWord: operand.value += readSignedWord(); break;
            case Mode::Indexed:
            case Mode::PcIndexed: readIndex(operand); break;
            case Mode::AbsoluteLong: operand.value = readNumber(Size::Long); break;
            case Mode::Immediate: operand.value = readNumber(result.size); break;
            default: break;
        }
        return operand;
    }

    Operand readOperand(Slot slot) {
        const unsigned opcode = words[0];
        const int32_t branchBase = nextAddress();

        // Unless its field is an effective address, a slot has only one mode.
        const auto onlyMode = static_cast<Mode>(std::countr_zero(slot.modes));
        const auto withValue = [onlyMode](int32_t value) { return Operand{.mode = onlyMode, .value = value}; };

        switch (slot.field) {
            case Field::Implied: return withValue(0);
            case Field::Address: return readEffectiveAddress(opcode >> 3 & 7, opcode & 7);
            case Field::MoveDestination: return readEffectiveAddress(opcode >> 6 & 7, opcode >> 9 & 7);
            case Field::Low: return readEffectiveAddress(static_cast<unsigned>(onlyMode), opcode & 7);
            case Field::High: return readEffectiveAddress(static_cast<unsigned>(onlyMode), opcode >> 9 & 7);
            case Field::Quick: {
                const auto bits = static_cast<int32_t>(opcode >> 9 & 7);
                return withValue(bits == 0 ? 8 : bits);
            }
            case Field::SignedByte: return withValue(static_cast<int8_t>(opcode));
            case Field::Vector: return withValue(static_cast<int32_t>(opcode & 15));
            case Field::Number: return withValue(readNumber(result.size));
            case Field::BitNumber: return withValue(static_cast<uint8_t>(readWord()));
            case Field::Word: return withValue(readSignedWord());
            case Field::ShortBranch:
                // A displacement of 0 marks the form with an extension word, and an odd one could reach no code.
                valid &= (opcode & 0xff) != 0 && (opcode & 1) == 0;
                return withValue(branchBase + static_cast<int8_t>(opcode));
            case Field::WordBranch: return withValue(branchBase + readSignedWord());
            case Field::List: return withValue(static_cast<int32_t>(readWord()));
        }
        return {};
    }

    std::span<const uint16_t> words;
    uint32_t origin;        // the address of the opcode word
    uint32_t position = 1;  // of the next extension word
    bool valid = true;      // false once the words have run out, or a field holds what no 68000 instruction has
    Instruction result;
};

}  // namespace

std::optional<Instruction> decode(std::span<const uint16_t> words, uint32_t address) {
    if (words.empty()) return std::nullopt;

    for (const Form& form : allForms()) {
        const unsigned conditionBits = hasCondition(form.mnemonic) ? 15U << kConditionShift : 0U;
        const unsigned variableBits = opcodeBitsOf(form.first.field) | opcodeBitsOf(form.second.field) | conditionBits;
        for (const Size size : {Size::Byte, Size::Word, Size::Long, Size::None}) {
            if (!form.sizes.allows(size) || (words[0] & ~variableBits) != sizedOpcode(form, size)) continue;
            if (auto instruction = Decoder(words, address).run(form, size)) return instruction;
        }
    }
    return std::nullopt;
}

}  // namespace poly8::m68k
