// Turns a 68000 instruction into its words, and gives the names of its parts. The instruction's form (m68k_forms.hpp)
// has the fixed bits of the opcode word, and says in which field each operand goes.
//
// A value that does not fit its field is the user's mistake, and may be a passing one while the assembler's addresses
// are still changing. So it is noted in Encoding::fault, and the instruction keeps its length.
#include <algorithm>

#include "machine/isa/m68k_forms.hpp"
#include "machine/isa/m68k_instruction.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

using namespace encoding;

class Encoder {
public:
    Encoder(const Instruction& what, uint32_t where) : instruction(what), origin(where) {}

    Encoding run(const Form& form) {
        append(sizedOpcode(form, instruction.size));
        if (hasCondition(form.mnemonic)) setInOpcode(static_cast<unsigned>(instruction.condition) << kConditionShift);

        // The word with movem's registers comes first, even if they are its second operand.
        if (form.second.field == Field::List) {
            putOperand(instruction.second, form.second.field);
            putOperand(instruction.first, form.first.field);
        } else {
            putOperand(instruction.first, form.first.field);
            putOperand(instruction.second, form.second.field);
        }
        return result;
    }

private:
    void append(uint32_t word) { result.words[result.count++] = static_cast<uint16_t>(word); }
    void setInOpcode(uint32_t bits) { result.words[0] |= static_cast<uint16_t>(bits); }

    // Gives the value's bits, and notes the fault if it is out of range.
    uint32_t checked(int32_t value, int32_t least, int32_t most, const char* fault) {
        if (value < least || value > most) result.fault = fault;
        return static_cast<uint32_t>(value);
    }

    // The CPU counts from the word that holds the displacement, which is the one to be appended next. A short branch
    // also counts from there, though its displacement is in the opcode word.
    int32_t distanceTo(int32_t target) const {
        return static_cast<int32_t>(static_cast<uint32_t>(target) - origin - 2 * result.count);
    }

    // A number may be signed or unsigned. A byte takes a whole word, of which the CPU ignores the upper half.
    void putNumber(int32_t value, Size size) {
        if (size == Size::Long) append(static_cast<uint32_t>(value) >> 16);
        if (size == Size::Word) checked(value, -0x8000, 0xffff, "the value does not fit a word");
        if (size == Size::Byte) checked(value, -0x80, 0xff, "the value does not fit a byte");
        append(static_cast<uint32_t>(value));
    }

    void putDisplacement(int32_t value) {
        append(checked(value, -0x8000, 0x7fff, "the displacement does not fit a word"));
    }

    void putIndex(const Operand& operand, int32_t displacement) {
        const uint32_t bits = checked(displacement, -128, 127, "the displacement beside an index must be -128 to 127");
        const unsigned width = operand.longIndex ? kLongIndexBit : 0U;
        append(static_cast<unsigned>(operand.index) << kIndexRegisterShift | width | (bits & 0xff));
    }

    // The extension words of an effective address, if its mode has any.
    void putExtension(const Operand& operand) {
        switch (operand.mode) {
            case Mode::Displacement: return putDisplacement(operand.value);
            case Mode::PcDisplacement: return putDisplacement(distanceTo(operand.value));
            case Mode::Indexed: return putIndex(operand, operand.value);
            case Mode::PcIndexed: return putIndex(operand, distanceTo(operand.value));
            case Mode::AbsoluteWord:  // the CPU extends its sign
                return append(checked(operand.value, -0x8000, 0x7fff, "a short address must be within 32 KB of zero"));
            case Mode::AbsoluteLong: return putNumber(operand.value, Size::Long);
            case Mode::Immediate: return putNumber(operand.value, instruction.size);
            default: return;
        }
    }

    void putBranch(int32_t target, Field field) {
        const int32_t distance = distanceTo(target);
        if (field == Field::ShortBranch) {
            // A displacement of 0 in the opcode word would announce an extension word.
            if (distance == 0) result.fault = "a short branch cannot go to the next instruction";
            setInOpcode(checked(distance, -128, 127, "the target is too far for a short branch") & 0xff);
        } else {
            append(checked(distance, -0x8000, 0x7fff, "the target is too far for a branch"));
        }
        if ((target & 1) != 0) result.fault = "the target is at an odd address";
    }

    void putOperand(const Operand& operand, Field field) {
        // The two halves of an effective address. The mode says whether the register is a data or an address register,
        // so 3 bits of its number are enough.
        const auto modeNumber = static_cast<unsigned>(operand.mode);
        const unsigned modeBits = std::min(modeNumber, kModeWithoutRegister);
        const unsigned registerBits =
            modeNumber < kModeWithoutRegister ? operand.base & 7U : modeNumber - kModeWithoutRegister;

        const int32_t value = operand.value;
        switch (field) {
            case Field::Implied: return;
            case Field::Address: setInOpcode(modeBits << 3 | registerBits); return putExtension(operand);
            case Field::MoveDestination: setInOpcode(registerBits << 9 | modeBits << 6); return putExtension(operand);
            case Field::Low:
                setInOpcode(registerBits);
                return putExtension(operand);  // only movep has one: its displacement
            case Field::High: return setInOpcode(registerBits << 9);
            case Field::Quick: return setInOpcode((checked(value, 1, 8, "the value must be 1 to 8") & 7) << 9);
            case Field::SignedByte:
                return setInOpcode(checked(value, -128, 127, "the value must be -128 to 127") & 0xff);
            case Field::Vector: return setInOpcode(checked(value, 0, 15, "a trap's number must be 0 to 15") & 15);
            case Field::Number: return putNumber(value, instruction.size);
            case Field::BitNumber: return append(checked(value, 0, 255, "a bit's number must be 0 to 255"));
            case Field::Word: return putNumber(value, Size::Word);
            case Field::ShortBranch:
            case Field::WordBranch: return putBranch(value, field);
            case Field::List: return append(listBits(instruction, static_cast<uint16_t>(value)));
        }
    }

    const Instruction& instruction;
    uint32_t origin;  // the address of the opcode word
    Encoding result;
};

}  // namespace

std::string_view name(Condition condition) {
    static constexpr std::string_view kNames[] = {"t",  "f",  "hi", "ls", "cc", "cs", "ne", "eq",
                                                  "vc", "vs", "pl", "mi", "ge", "lt", "gt", "le"};
    return kNames[static_cast<size_t>(condition)];
}

std::string_view name(Mnemonic mnemonic) {
#define POLY8_M68K_NAME(name) #name,
    static constexpr std::string_view kNames[] = {POLY8_M68K_MNEMONICS(POLY8_M68K_NAME)};
    return kNames[static_cast<size_t>(mnemonic)];
}

bool exists(const Instruction& instruction) { return formOf(instruction) != nullptr; }

uint32_t length(const Instruction& instruction) { return 2U * encode(instruction, 0).count; }

Encoding encode(const Instruction& instruction, uint32_t address) {
    const Form* form = formOf(instruction);
    if (form == nullptr) internalError(std::string("the 68000 has no such form of ") += name(instruction.mnemonic));
    return Encoder(instruction, address).run(*form);
}

}  // namespace poly8::m68k
