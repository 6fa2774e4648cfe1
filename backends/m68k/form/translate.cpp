// Picks the special form of an instruction that the operands allow, such as moveq or addq, and then asks the
// assembler's table of the 68000's instructions whether that form exists with those addressing modes.
//
// A step is one two-address instruction, `target = target OP source`, and a Place is one of its operands; a step with
// one operand has only a target. Its mnemonic is general: Add stands for add, addi, addq, adda and lea. Movea, Adda,
// Suba and Lea have the trait MakesAddress: their target must be an address register. A Move has `keepsUpper` if the
// bytes of its target register above its size belong to the value, and must survive.
#include "backends/m68k/form/translate.hpp"

#include <cstdlib>

namespace poly8::m68k {
namespace {

using enum Mnemonic;
using assembler::m68kOperand;
using Translation = std::optional<assembler::Instruction>;

// The prices of the steps that end a block. A branch is taken to be short, and to be taken.
constexpr Price kBranch{.cycles = 10, .bytes = 2};
constexpr Price kDbra{.cycles = 10, .bytes = 4};
constexpr Price kReturn{.cycles = 16, .bytes = 2};
constexpr Price kTableJump{.cycles = 28, .bytes = 8};  // the indexed move and the indexed jmp, without the table

// The instruction table judges modes only. The class of the base and the range of the displacement are checked here.
bool isAddressable(const Place& place) {
    if (!place.isThroughRegister()) return true;

    const bool displacementFits = place.kind == Kind::Indexed ? fitsByte(place.value) : fitsWord(place.value);
    return isAddressRegister(place.base) && displacementFits;
}

assembler::Operand operandOf(const Place& place) {
    const auto base = static_cast<uint8_t>(place.base);
    const assembler::Expression value{place.symbol, place.value};

    switch (place.kind) {
        case Kind::None: return m68kOperand(Mode::None);
        case Kind::Register:
            return m68kOperand(isDataRegister(base) ? Mode::DataRegister : Mode::AddressRegister, base);
        case Kind::Immediate: return m68kOperand(Mode::Immediate, 0, value);
        case Kind::Ccr: return m68kOperand(Mode::Ccr);
        case Kind::List: return m68kOperand(Mode::RegisterList, 0, value);
        // The assembler chooses between a short and a long address, once it knows the symbol's value.
        case Kind::Absolute: return m68kOperand(assembler::kAnyAddress, 0, value);
        case Kind::Indirect:
            return m68kOperand(value == assembler::number(0) ? Mode::Indirect : Mode::Displacement, base, value);
        case Kind::PostIncrement: return m68kOperand(Mode::PostIncrement, base);
        case Kind::PreDecrement: return m68kOperand(Mode::PreDecrement, base);
        case Kind::Indexed:
            return m68kOperand(Mode::Indexed, base, value,
                               static_cast<uint8_t>(place.index | (place.longIndex ? assembler::kLongIndex : 0)));
    }
    return {};
}

// Null if the 68000 does not have the instruction.
Translation make(Mnemonic mnemonic, Size size, const Place& first, const Place& second = {},
                 Condition condition = Condition::T) {
    const assembler::Instruction made =
        assembler::m68000(mnemonic, size, operandOf(first), operandOf(second), condition);
    return exists(assembler::concrete(made)) ? Translation(made) : std::nullopt;
}

// movea.l #1000,a0  ->  movea.w #1000,a0, and likewise adda and cmpa: the CPU sign-extends the word, which saves 2
// bytes and 4 cycles. Size::None leaves the choice to the assembler, which knows a symbol's value.
Size sizeForAddressRegister(const Step& step) {
    if (step.source.kind != Kind::Immediate || step.size != Size::Long) return step.size;
    if (step.source.hasSymbol()) return Size::None;
    return fitsWord(step.source.value) ? Size::Word : Size::Long;
}

Translation translateMove(const Step& step) {
    const Place& source = step.source;
    const Place& target = step.target;

    // The plain 68000 has no `move ccr,x`, but the flags are the low byte of the status register. No Place stands for
    // that register, so make() cannot check this form. Its only maker is saves.cpp, whose target is a word in memory,
    // which is legal.
    if (source.kind == Kind::Ccr) return assembler::m68000(Move, Size::Word, m68kOperand(Mode::Sr), operandOf(target));

    if (target.inAddressRegister()) {
        // Every write to an address register changes all of it. Only a Move says by itself whether that matters. For a
        // word sum it depends on the value in the register, so the allocator refuses those (legal_form.cpp).
        if (step.keepsUpper) return std::nullopt;
        // move.l #0,a0  ->  suba.l a0,a0: 2 bytes for 4.
        if (source.isNumber(0)) return make(Suba, Size::Long, target, target);
        // move.l #table,a0  ->  lea table,a0, which the assembler can make relative to the program counter.
        if (source.isAddressConstant()) return make(Lea, Size::Long, absolute(source.symbol, source.value), target);
        return make(Movea, sizeForAddressRegister(step), source, target);
    }

    // move.l #5,d0  ->  moveq #5,d0: 4 cycles and 2 bytes for 12 and 6.
    if (source.isNumber() && target.isRegister() && step.size == Size::Long && fitsByte(source.value))
        return make(Moveq, Size::Long, source, target);

    // move.w #0,x  ->  clr.w x saves the immediate. But clr reads before it writes, which a device would notice.
    if (source.isNumber(0) && target.kind != Kind::Ccr && !step.isVolatile()) return make(Clr, step.size, target);
    return make(Move, step.size, source, target);
}

// Add, Sub, Adda and Suba.
Translation translateAddition(const Step& step) {
    const bool adds = step.mnemonic == Add || step.mnemonic == Adda;
    const bool toAddress = step.target.inAddressRegister();
    if (hasTrait(step.mnemonic, MakesAddress) && !toAddress) return std::nullopt;

    if (step.source.isNumber()) {
        const int64_t amount = adds ? int64_t{step.source.value} : -int64_t{step.source.value};

        // add.w #-2,d0  ->  subq.w #2,d0: 4 cycles and 2 bytes for 8 and 4. The two leave opposite carries, but a sum
        // is trusted only for Z and N. The one exception is a loop's `sub #1; bcc` (combine.cpp), which stays a
        // subtraction here.
        if (amount != 0 && std::abs(amount) <= kLargestQuick)
            return make(amount > 0 ? Addq : Subq, step.size, number(std::abs(amount)), step.target);
        // add.l #100,a0  ->  lea 100(a0),a0: 8 cycles, where adda.w takes 12.
        if (toAddress && step.size != Size::Byte && fitsWord(amount))
            return make(Lea, Size::Long, at(step.target.base, static_cast<int32_t>(amount)), step.target);
    }

    if (toAddress) return make(adds ? Adda : Suba, sizeForAddressRegister(step), step.source, step.target);
    if (step.source.kind == Kind::Immediate) return make(adds ? Addi : Subi, step.size, step.source, step.target);
    return make(step.mnemonic, step.size, step.source, step.target);
}

Translation translateComparison(const Step& step) {
    // cmpa always compares all 32 bits, and the upper word of a shorter value is undefined.
    if (step.target.inAddressRegister()) {
        if (step.size != Size::Long) return std::nullopt;
        return make(Cmpa, sizeForAddressRegister(step), step.source, step.target);
    }

    if (step.source.isNumber(0)) return make(Tst, step.size, step.target);
    return make(step.source.kind == Kind::Immediate ? Cmpi : Cmp, step.size, step.source, step.target);
}

Translation translateShift(const Step& step) {
    // QEMU 7.2 loses the sign when it shifts a word in memory, and going through a register costs little more.
    if (step.mnemonic == Asr && step.target.isMemory()) return std::nullopt;

    // Memory can be shifted by one place only, and that form has no count.
    if (step.target.isMemory() && step.source.isNumber(1)) return make(step.mnemonic, step.size, step.target);

    const bool isImmediate = step.source.kind == Kind::Immediate;
    if (isImmediate && (step.source.value < 1 || step.source.value > kLargestQuick)) return std::nullopt;
    return make(step.mnemonic, step.size, step.source, step.target);
}

Translation translateByMnemonic(const Step& step) {
    const bool isImmediate = step.source.kind == Kind::Immediate;

    switch (step.mnemonic) {
        case Move: return translateMove(step);
        case Add:
        case Adda:
        case Sub:
        case Suba: return translateAddition(step);
        case Cmp: return translateComparison(step);
        case And: return make(isImmediate ? Andi : And, step.size, step.source, step.target);
        case Or: return make(isImmediate ? Ori : Or, step.size, step.source, step.target);
        case Eor: return make(isImmediate ? Eori : Eor, step.size, step.source, step.target);
        case Asr:
        case Lsl:
        case Lsr:
        case Rol:
        case Ror: return translateShift(step);

        // The size of these steps says how much of the operand matters. The instructions have a size of their own.
        case Btst: return make(Btst, step.target.isRegister() ? Size::Long : step.size, step.source, step.target);
        case Swap: return make(Swap, Size::Word, step.target);
        case Jmp:
        case Jsr: return make(step.mnemonic, Size::None, step.target);

        default:
            if (step.source.kind == Kind::None) return make(step.mnemonic, step.size, step.target, {}, step.condition);
            return make(step.mnemonic, step.size, step.source, step.target);
    }
}

// Most variables are put where a short address reaches them (near_memory.hpp), so any symbol is taken to be there.
void assumeShortAddress(Operand& operand, const Place& place) {
    const bool mayBeShort = place.hasSymbol() || fitsWord(place.value);
    if (operand.mode == Mode::AbsoluteLong && mayBeShort) operand.mode = Mode::AbsoluteWord;
}

}  // namespace

std::optional<assembler::Instruction> translate(const Step& step) {
    if (!isAddressable(step.source) || !isAddressable(step.target)) return std::nullopt;
    if (!step.source.isNumber()) return translateByMnemonic(step);

    // As a word, $ffff is -1, and must be recognized as such to become subq.
    Step normalized = step;
    normalized.source.value = signExtended(step.source.value, step.size);
    return translateByMnemonic(normalized);
}

std::optional<Price> priceOf(const Step& step) {
    if (step.mnemonic == Dbcc) return kDbra;
    if (step.jumpsThroughTable()) {
        const bool hasDataIndex = step.target.isRegister() && isDataRegister(step.target.base);
        return hasDataIndex ? std::optional(kTableJump) : std::nullopt;
    }

    // Without a target there remain Rts, Bra and Bcc, and two steps whose price is only a stand-in: a dead end, which
    // is not written out, and pasted assembly, of unknown length. No pass copies or shares assembly.
    if (step.target.kind == Kind::None) return step.mnemonic == Rts ? kReturn : kBranch;

    const Translation made = translate(step);
    if (!made) return std::nullopt;

    // An instruction may leave its address widths and its size for the assembler to choose, once symbols have values.
    // `width` is the Size that was asked for, which is None in that case. `concrete` takes the widest form of each, but
    // the likelier one is the narrow form. A jump's None means that it has no size at all.
    Instruction form =
        assembler::concrete(*made, made->operands[0].expression.addend, made->operands[1].expression.addend);
    assumeShortAddress(form.first, step.source.kind != Kind::None ? step.source : step.target);
    assumeShortAddress(form.second, step.target);
    const bool isUnsized = form.mnemonic == Jsr || form.mnemonic == Jmp;
    if (!isUnsized && made->width == static_cast<uint8_t>(Size::None)) form.size = Size::Word;

    // Times that depend on data are taken at their worst. A shift by a register is the exception: its worst is 63
    // places, far from any real count, so it is priced as a shift by 0. With a constant count the two times are equal,
    // and rotations are only ever selected with a constant count.
    const Cycles time = cycles(form);
    const bool shifts = form.mnemonic == Asr || form.mnemonic == Lsl || form.mnemonic == Lsr;
    return Price{shifts ? time.least : time.most, length(form)};
}

Step withSampleRegisters(Step step) {
    // A direct source and a direct target differ, so that a copy is not mistaken for a move of a register onto itself.
    // All bases share one address register, since a price does not depend on which one it is.
    constexpr Register kSampleTarget = 1;
    constexpr Register kSampleSource = 2;
    constexpr Register kSampleIndex = 3;
    constexpr Register kSampleAddress = kA0 + 1;

    const auto fill = [](Place& place, Register ifDirect) {
        if (isVirtual(place.base)) place.base = place.isMemory() ? kSampleAddress : ifDirect;
        if (isVirtual(place.index)) place.index = kSampleIndex;
    };
    fill(step.source, kSampleSource);
    fill(step.target, hasTrait(step.mnemonic, MakesAddress) ? kSampleAddress : kSampleTarget);
    return step;
}

}  // namespace poly8::m68k
