// From a step with real registers to the shortest 68000 instruction that does it.
#include "backends/m68k/routine.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;
using assembler::m68kOperand;
using Translation = std::optional<assembler::Instruction>;

bool inAddressRegister(const Place& place) { return place.isRegister() && isAddressRegister(place.base); }

bool isAddressable(const Place& place) {
    if (!place.isMemory() || place.kind == Kind::Absolute) return true;
    return isAddressRegister(place.base) &&
           (place.kind == Kind::Indexed ? fitsByte(place.value) : fitsWord(place.value));
}

assembler::Operand operandOf(const Place& place) {
    const auto base = static_cast<uint8_t>(place.base);
    const assembler::Expression value{place.symbol, place.value};
    switch (place.kind) {
        case Kind::None: return m68kOperand(Mode::None);
        case Kind::Register: return m68kOperand(base < kA0 ? Mode::DataRegister : Mode::AddressRegister, base);
        case Kind::Immediate: return m68kOperand(Mode::Immediate, 0, value);
        case Kind::Ccr: return m68kOperand(Mode::Ccr);
        case Kind::List: return m68kOperand(Mode::RegisterList, 0, value);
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

Translation make(Mnemonic mnemonic, Size size, const Place& first, const Place& second = {},
                 Condition condition = Condition::T) {
    const assembler::Instruction made =
        assembler::m68000(mnemonic, size, operandOf(first), operandOf(second), condition);
    return exists(assembler::concrete(made)) ? Translation(made) : std::nullopt;
}

// An immediate for an address register may be a word, which the CPU extends. The assembler decides for a symbol.
Size sizeForAddress(const Step& step) {
    if (step.source.kind != Kind::Immediate || step.size != Size::Long) return step.size;
    return !step.source.isNumber() ? Size::None : fitsWord(step.source.value) ? Size::Word : Size::Long;
}

Translation move(const Step& step) {
    const auto& [source, target] = std::tie(step.source, step.target);
    if (source.kind == Kind::Ccr) return assembler::m68000(Move, Size::Word, m68kOperand(Mode::Sr), operandOf(target));
    if (inAddressRegister(target)) {
        if (step.keepsUpper) return std::nullopt;
        if (source.isNumber(0)) return make(Suba, Size::Long, target, target);
        if (source.kind == Kind::Immediate && !source.isNumber())
            return make(Lea, Size::Long, absolute(source.symbol, source.value), target);
        return make(Movea, sizeForAddress(step), source, target);
    }
    if (source.isNumber() && target.isRegister() && step.size == Size::Long && fitsByte(source.value))
        return make(Moveq, Size::Long, source, target);
    // clr reads before it writes, which a device would notice.
    if (source.isNumber(0) && target.kind != Kind::Ccr && !step.isVolatile()) return make(Clr, step.size, target);
    return make(Move, step.size, source, target);
}

Translation addition(const Step& step) {
    const bool adds = step.mnemonic == Add || step.mnemonic == Adda;
    const bool toAddress = inAddressRegister(step.target);
    if ((step.mnemonic == Adda || step.mnemonic == Suba) && !toAddress) return std::nullopt;
    if (step.source.isNumber()) {
        const int64_t amount = adds ? int64_t{step.source.value} : -int64_t{step.source.value};
        if (amount != 0 && amount >= -8 && amount <= 8)
            return make(amount > 0 ? Addq : Subq, step.size, number(std::abs(amount)), step.target);
        if (toAddress && step.size != Size::Byte && amount == static_cast<int16_t>(amount))
            return make(Lea, Size::Long, at(step.target.base, static_cast<int32_t>(amount)), step.target);
    }
    if (toAddress) return make(adds ? Adda : Suba, sizeForAddress(step), step.source, step.target);
    if (step.source.kind == Kind::Immediate) return make(adds ? Addi : Subi, step.size, step.source, step.target);
    return make(step.mnemonic, step.size, step.source, step.target);
}

Translation comparison(const Step& step) {
    if (inAddressRegister(step.target))
        return step.size == Size::Long ? make(Cmpa, sizeForAddress(step), step.source, step.target) : std::nullopt;
    if (step.source.isNumber(0)) return make(Tst, step.size, step.target);
    return make(step.source.kind == Kind::Immediate ? Cmpi : Cmp, step.size, step.source, step.target);
}

Translation general(const Step& step) {
    const bool immediate = step.source.kind == Kind::Immediate;
    switch (step.mnemonic) {
        case Move: return move(step);
        case Add:
        case Adda:
        case Sub:
        case Suba: return addition(step);
        case Cmp: return comparison(step);
        case And: return make(immediate ? Andi : And, step.size, step.source, step.target);
        case Or: return make(immediate ? Ori : Or, step.size, step.source, step.target);
        case Eor: return make(immediate ? Eori : Eor, step.size, step.source, step.target);
        case Asr:
            // QEMU 7.2 loses the sign of a word in memory, and a register costs little more.
            if (step.target.isMemory()) return std::nullopt;
            [[fallthrough]];
        case Lsl:
        case Lsr:
        case Rol:
        case Ror:
            if (step.target.isMemory() && step.source.isNumber(1)) return make(step.mnemonic, step.size, step.target);
            if (immediate && (step.source.value < 1 || step.source.value > 8)) return std::nullopt;
            return make(step.mnemonic, step.size, step.source, step.target);
        case Btst: return make(Btst, step.target.isRegister() ? Size::Long : step.size, step.source, step.target);
        case Swap: return make(Swap, Size::Word, step.target);
        case Jmp:
        case Jsr: return make(step.mnemonic, Size::None, step.target);
        default:
            if (step.source.kind == Kind::None) return make(step.mnemonic, step.size, step.target, {}, step.condition);
            return make(step.mnemonic, step.size, step.source, step.target);
    }
}

}  // namespace

std::optional<assembler::Instruction> translate(const Step& step) {
    if (!isAddressable(step.source) || !isAddressable(step.target)) return std::nullopt;
    if (!step.source.isNumber()) return general(step);
    Step normal = step;
    normal.source.value = signExtended(step.source.value, step.size);
    return general(normal);
}

std::optional<Price> priceOf(const Step& step) {
    if (step.mnemonic == Dbcc) return Price{10, 4};
    if (step.mnemonic == Jmp && step.transfer == kNone)
        return step.target.isRegister() && step.target.base < kA0 ? std::optional(Price{28, 8}) : std::nullopt;
    if (step.target.kind == Kind::None) return Price{step.mnemonic == Rts ? 16U : 10U, 2};
    const Translation made = translate(step);
    if (!made) return std::nullopt;
    Instruction form =
        assembler::concrete(*made, made->operands[0].expression.addend, made->operands[1].expression.addend);
    for (Operand* operand : {&form.first, &form.second})
        if (operand->mode == Mode::AbsoluteLong &&
            (operand == &form.first && step.source.kind != Kind::None ? step.source : step.target).mayBeShort())
            operand->mode = Mode::AbsoluteWord;
    if (form.mnemonic != Jsr && form.mnemonic != Jmp && made->width == static_cast<uint8_t>(Size::None))
        form.size = Size::Word;
    const Cycles time = cycles(form);
    const bool shifts = form.mnemonic == Asr || form.mnemonic == Lsl || form.mnemonic == Lsr;
    return Price{shifts ? time.least : time.most, length(form)};
}

}  // namespace poly8::m68k
