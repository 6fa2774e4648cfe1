// The InstructionSet of the 68000: the choice of each instruction's form, its cycles and its effects. The bit patterns
// themselves come from machine/isa.
//
// An instruction may leave its form open: an address of mode kAnyAddress may be short, long or PC-relative, a branch
// without a size may have any reach, and the flags kMayBeQuick, kMayDropZero and kMayBePcRelative each allow one
// shorter form. It gets the shortest form that holds its operands' values in this pass, unless the emitter asks for a
// minimum size so that the passes end. A "literal" is an operand whose expression names no symbol.
#include "backends/assembler/cpu/m68k_instruction.hpp"

namespace poly8::assembler {
namespace {

using m68k::Condition;
using m68k::Mnemonic;
using m68k::Mode;
using m68k::Size;

// Sizes in bytes. An instruction is an operation word and then the extension words of its operands.
constexpr int32_t kWordSize = 2;
constexpr int32_t kShortBranchSize = 2;
constexpr int32_t kWordBranchSize = 4;  // also that of dbra
constexpr int32_t kLongJumpSize = 6;

// How far from an instruction's start `label(pc)` is used. The displacement has 16 bits but counts from an extension
// word, so 16 bytes, more than any instruction has, are kept as a margin. A label beyond it gets a long address.
constexpr int64_t kPcRelativeReach = 0x7ff0;

// addq and subq hold 1 to this in their operation word.
constexpr int32_t kLargestQuickValue = 8;

Mode modeOf(const Operand& operand) { return static_cast<Mode>(operand.mode); }
Mnemonic mnemonicOf(const Instruction& instruction) { return static_cast<Mnemonic>(instruction.operation); }
Size sizeOf(const Instruction& instruction) { return static_cast<Size>(instruction.width); }
void setMode(Operand& operand, Mode mode) { operand.mode = static_cast<uint8_t>(mode); }

bool isLiteral(const Operand& operand) { return operand.expression.symbol == SymbolId::None; }
bool fitsByte(int32_t value) { return value == static_cast<int8_t>(value); }
bool fitsWord(int32_t value) { return value == static_cast<int16_t>(value); }

// The operand's value is the very address that it reaches, with no register added.
bool hasFixedAddress(Mode mode) {
    return mode == Mode::AbsoluteWord || mode == Mode::AbsoluteLong || mode == Mode::PcDisplacement;
}

// lea and pea work out an address, but do not access it.
bool onlyComputesAddress(Mnemonic mnemonic) { return mnemonic == Mnemonic::Lea || mnemonic == Mnemonic::Pea; }

// Size::None leaves the size open on a branch, and on an instruction whose destination is an address register. On any
// other, such as rts, it means that there is no size.
bool hasOpenSize(const Instruction& instruction) {
    return sizeOf(instruction) == Size::None && (modeOf(instruction.operands[0]) == Mode::Target ||
                                                 modeOf(instruction.operands[1]) == Mode::AddressRegister);
}

Instruction withSize(Instruction instruction, Size size) {
    instruction.width = static_cast<uint8_t>(size);
    return instruction;
}

// The CPU would stop with an address error.
bool accessesOddAddress(const m68k::Instruction& form) {
    if (form.size == Size::Byte || onlyComputesAddress(form.mnemonic)) return false;
    const auto isOdd = [](const m68k::Operand& operand) {
        return hasFixedAddress(operand.mode) && (operand.value & 1) != 0;
    };
    return isOdd(form.first) || isOdd(form.second);
}

// These keep a small immediate in the operation word, which saves its extension words:
//
//     addi.w #4,d0  ->  addq.w #4,d0         suba.l #8,a0  ->  subq.l #8,a0         move.l #-1,d0  ->  moveq #-1,d0
//
// Only a literal is taken, since a symbol's value may still change. moveq sets all 32 bits, so it replaces only move.l.
Mnemonic quickMnemonic(const Instruction& instruction, int32_t value) {
    using enum Mnemonic;
    const Mnemonic mnemonic = mnemonicOf(instruction);
    const auto& [source, destination] = instruction.operands;
    if (modeOf(source) != Mode::Immediate || !isLiteral(source)) return mnemonic;

    const bool isSmall = value >= 1 && value <= kLargestQuickValue;
    if (isSmall && (mnemonic == Addi || mnemonic == Adda)) return Addq;
    if (isSmall && (mnemonic == Subi || mnemonic == Suba)) return Subq;

    const bool fillsRegister = sizeOf(instruction) == Size::Long && modeOf(destination) == Mode::DataRegister;
    return mnemonic == Move && fillsRegister && fitsByte(value) ? Moveq : mnemonic;
}

// Encodes one instruction, with the values that its operands have in this pass.
class Encoder {
public:
    Encoder(const std::array<OperandValue, 2>& given, uint32_t where, uint32_t minimum, std::vector<Encoded>& output)
        : address(where), minimumSize(minimum), result(output) {
        for (size_t at = 0; at < 2; ++at) {
            // An unknown value counts as zero, so that forms start short and grow. A known one may be meant as signed
            // or as unsigned.
            values[at] = static_cast<int32_t>(given[at].known ? given[at].value : 0);
            known[at] = given[at].known;
            tooLarge |= given[at].known && (given[at].value < INT32_MIN || given[at].value > UINT32_MAX);
        }
    }

    void run(const Instruction& instruction) {
        if (modeOf(instruction.operands[0]) == Mode::Target) return branch(instruction);
        if (mnemonicOf(instruction) == Mnemonic::Dbcc) return countedBranch(instruction);
        if (!tryEmit(shortest(instruction))) emit(lengthened(instruction), address);
    }

private:
    // ---- Bytes, for an instruction whose form has been chosen

    Encoded encoded(const Instruction& instruction, uint32_t at) const {
        const m68k::Instruction form = withValues(instruction, at);
        const m68k::Encoding encoding = m68k::encode(form, at);

        Encoded made{.instruction = instruction, .size = static_cast<uint8_t>(kWordSize * encoding.count)};
        for (size_t word = 0; word < encoding.count; ++word) {
            made.bytes[2 * word] = static_cast<uint8_t>(encoding.words[word] >> 8);
            made.bytes[2 * word + 1] = static_cast<uint8_t>(encoding.words[word]);
        }

        // There is room for one fault. Each of these can be the cause of those above it, so it replaces them.
        if (encoding.fault != nullptr) made.fault = encoding.fault;
        if (accessesOddAddress(form)) made.fault = "the 68000 cannot access a word or long at an odd address";
        if (tooLarge) made.fault = "the value does not fit 32 bits";
        if ((at & 1) != 0) made.fault = "an instruction cannot be at an odd address; put 'even' before it";
        return made;
    }

    // The instruction as m68k::encode wants it, in which a PC-relative operand has the address that it reaches.
    m68k::Instruction withValues(const Instruction& instruction, uint32_t at) const {
        m68k::Instruction form = concrete(instruction, values[0], values[1]);
        const auto& [first, second] = instruction.operands;

        // `table(pc)` names that address, but `4(pc)` gives the displacement, which counts from the operand's own
        // extension word. That comes after the register mask of movem, and after the bit number of `btst #1,4(pc)`.
        const auto firstExtension = static_cast<int32_t>(at + kWordSize);
        if (isRelativeToPc(form.first.mode) && isLiteral(first))
            form.first.value += firstExtension + (form.mnemonic == Mnemonic::Movem ? kWordSize : 0);
        if (isRelativeToPc(form.second.mode) && isLiteral(second))
            form.second.value += firstExtension + (form.first.mode == Mode::Immediate ? kWordSize : 0);

        // In the later instructions of a far branch, `*` is their own address, as it is when they are printed.
        if (first.expression.symbol == SymbolId::Here && at != address)
            form.first.value = static_cast<int32_t>(at) + first.expression.addend;
        return form;
    }

    void emit(const Instruction& instruction, uint32_t at) { result.push_back(encoded(instruction, at)); }

    // Emits the form unless it is below the minimum size. A fault does not matter, as no longer form would cure it.
    bool tryEmit(const Instruction& instruction) {
        Encoded made = encoded(instruction, address);
        if (made.size < minimumSize) return false;
        result.push_back(std::move(made));
        return true;
    }

    // ---- The forms of instructions other than branches

    Instruction shortest(Instruction instruction) const {
        // adda.l #100,a0  ->  adda.w #100,a0. The CPU extends the sign of a word for an address register.
        if (hasOpenSize(instruction))
            instruction = withSize(instruction, fitsWord(values[0]) ? Size::Word : Size::Long);
        if ((instruction.flags & kMayBeQuick) != 0)
            instruction.operation = static_cast<uint8_t>(quickMnemonic(instruction, values[0]));

        for (size_t at = 0; at < 2; ++at) {
            // 0(a0)  ->  (a0)
            Operand& operand = instruction.operands[at];
            const bool addsZero = modeOf(operand) == Mode::Displacement && isLiteral(operand) && values[at] == 0;
            if (addsZero && (instruction.flags & kMayDropZero) != 0) setMode(operand, Mode::Indirect);

            if (modeOf(operand) == kAnyAddress) setMode(operand, shortestAddress(instruction, at));
        }
        return instruction;
    }

    // `$400.w` and `label(pc)` take one extension word, and `$ff0000.l` takes two. The CPU extends the sign of a short
    // address, so that reaches the first and the last 32 KB.
    Mode shortestAddress(Instruction instruction, size_t at) const {
        if (fitsWord(values[at])) return Mode::AbsoluteWord;

        // A literal before (pc) would be read as a displacement.
        Operand& operand = instruction.operands[at];
        if ((instruction.flags & kMayBePcRelative) == 0 || isLiteral(operand)) return Mode::AbsoluteLong;

        const int64_t distance = int64_t{static_cast<uint32_t>(values[at])} - address;
        if (distance < -kPcRelativeReach || distance > kPcRelativeReach) return Mode::AbsoluteLong;

        // Not every operand may be PC-relative: one that is written never is.
        setMode(operand, Mode::PcDisplacement);
        return m68k::exists(concrete(instruction)) ? Mode::PcDisplacement : Mode::AbsoluteLong;
    }

    // For an instruction whose shortest form is below the minimum size. It gives up the short forms that flags allow,
    // and then makes its addresses long one by one until it is large enough.
    Instruction lengthened(Instruction instruction) const {
        instruction.flags = 0;
        if (hasOpenSize(instruction)) return withSize(instruction, Size::Long);

        for (Operand& operand : instruction.operands) {
            if (encoded(shortest(instruction), address).size >= minimumSize) break;
            if (modeOf(operand) == kAnyAddress) setMode(operand, Mode::AbsoluteLong);
        }
        return shortest(instruction);
    }

    // ---- Branches

    // A branch's displacement counts from the end of its operation word.
    int32_t displacementTo(int32_t target) const {
        return static_cast<int32_t>(static_cast<uint32_t>(target) - address - kWordSize);
    }

    // A branch of open size is short, or has a word for its displacement. Beyond 32 KB:
    //
    //     bra far  ->  jmp far         bsr far  ->  jsr far         bne far  ->  beq.s *+8
    //                                                                            jmp   far
    void branch(const Instruction& instruction) {
        // A target that is not known yet is taken to be just ahead, where every form reaches it.
        if (!known[0]) values[0] = static_cast<int32_t>(address + kWordBranchSize);
        if (!hasOpenSize(instruction)) return emit(instruction, address);

        // A short branch cannot go to the next instruction: a zero in its place says that a word follows.
        const int32_t displacement = displacementTo(values[0]);
        if (displacement != 0 && fitsByte(displacement) && tryEmit(withSize(instruction, Size::Byte))) return;
        if (fitsWord(displacement) && tryEmit(withSize(instruction, Size::Word))) return;

        const Expression& target = instruction.operands[0].expression;
        if (mnemonicOf(instruction) == Mnemonic::Bcc) {
            emitSkipOverJump(Mnemonic::Bcc, opposite(static_cast<Condition>(instruction.condition)), address);
            emitJump(Mnemonic::Jmp, target, address + kShortBranchSize);
        } else {
            emitJump(mnemonicOf(instruction) == Mnemonic::Bsr ? Mnemonic::Jsr : Mnemonic::Jmp, target, address);
        }
    }

    // dbra and its kin have no opposite, so a far one branches to the jump, and its other path goes around that:
    //
    //     dbra d0,far  ->  dbra  d0,*+6
    //                      bra.s *+8
    //                      jmp   far
    void countedBranch(Instruction instruction) {
        if (!known[1]) values[1] = static_cast<int32_t>(address);
        if (fitsWord(displacementTo(values[1])) && tryEmit(instruction)) return;

        // The far target moves to the first value, where the jmp reads it. The dbra has its register in that place.
        constexpr int32_t kJumpOffset = kWordBranchSize + kShortBranchSize;
        const Expression target = instruction.operands[1].expression;
        values = {values[1], static_cast<int32_t>(address + kJumpOffset)};
        instruction.operands[1].expression = assembler::address(SymbolId::Here, kJumpOffset);

        emit(instruction, address);
        emitSkipOverJump(Mnemonic::Bra, Condition::T, address + kWordBranchSize);
        emitJump(Mnemonic::Jmp, target, address + kJumpOffset);
    }

    // The target's value is in values[0].
    void emitJump(Mnemonic mnemonic, Expression target, uint32_t at) {
        // In `bne *+40000` the `*` is the branch's address, but in the jmp it would be the jmp's.
        if (target.symbol == SymbolId::Here && at != address) target.addend -= static_cast<int32_t>(at - address);
        emit(m68000(mnemonic, Size::None, m68kOperand(Mode::AbsoluteLong, 0, target)), at);
    }

    // A short branch over the jmp that follows it. It borrows values[0], which that jmp still needs.
    void emitSkipOverJump(Mnemonic mnemonic, Condition condition, uint32_t at) {
        constexpr int32_t kSkipped = kShortBranchSize + kLongJumpSize;
        const Operand beyond = m68kOperand(Mode::Target, 0, assembler::address(SymbolId::Here, kSkipped));

        const int32_t farTarget = values[0];
        values[0] = static_cast<int32_t>(at + kSkipped);
        emit(m68000(mnemonic, Size::Byte, beyond, m68kOperand(Mode::None), condition), at);
        values[0] = farTarget;
    }

    std::array<int32_t, 2> values{};  // of the two operands
    std::array<bool, 2> known{};
    bool tooLarge = false;  // a value has more than 32 bits
    uint32_t address;       // of the instruction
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
        // Cycles can depend on values, such as a shift's count, and only the bytes have those.
        std::vector<uint16_t> words;
        for (size_t at = 0; at + 1 < bytes.size(); at += 2)
            words.push_back(
                static_cast<uint16_t>(static_cast<uint8_t>(bytes[at]) << 8 | static_cast<uint8_t>(bytes[at + 1])));

        const m68k::Cycles cycles = m68k::cycles(m68k::decode(words, address).value_or(concrete(instruction)));
        return {.least = cycles.least, .most = cycles.most};
    }

    InstructionEffects effects(const Instruction& instruction) const override {
        // The only value that matters here is the register list of movem, which is always a plain number.
        const auto& [first, second] = instruction.operands;
        const m68k::Instruction form = concrete(instruction, first.expression.addend, second.expression.addend);
        const m68k::Effects effects = m68k::effects(form);
        InstructionEffects summary{.reads = effects.reads, .writes = effects.writes, .flow = flowOf(form, effects)};

        const std::array<Mode, 2> modes{form.first.mode, form.second.mode};
        const std::array<m68k::Access, 2> accesses{m68k::accessOfFirst(form.mnemonic, form.second.mode != Mode::None),
                                                   m68k::accessOfSecond(form.mnemonic)};
        for (size_t at = 0; at < 2; ++at) {
            if (!m68k::isMemory(modes[at]) || onlyComputesAddress(form.mnemonic)) continue;
            summary.indirect |= !hasFixedAddress(modes[at]);

            // In `table(pc,d0.w)` the expression names the memory that is reached, but in `4(a0)` it is only an offset.
            const bool namesAddress = hasFixedAddress(modes[at]) || modes[at] == Mode::PcIndexed;
            if (namesAddress && accesses[at].reads) summary.loadsFrom = static_cast<int>(at);
            if (namesAddress && accesses[at].writes) summary.storesTo = static_cast<int>(at);
        }
        return summary;
    }
};

}  // namespace

m68k::Instruction concrete(const Instruction& instruction, int32_t first, int32_t second) {
    const auto operand = [](const Operand& given, int32_t value) {
        return m68k::Operand{.mode = modeOf(given) == kAnyAddress ? Mode::AbsoluteLong : modeOf(given),
                             .base = given.base,
                             .index = static_cast<uint8_t>(given.index % kLongIndex),
                             .longIndex = (given.index & kLongIndex) != 0,
                             .value = value};
    };

    // The 68000 has no branch with a long displacement.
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
