// A step looks the opcode up in the table of machine/isa, which gives its mnemonic, its addressing mode and its base
// cycles. The mode alone then gives the operand's address, and the mnemonic alone says what to do there. The cycles
// that depend on the data are added on the way: for crossing a page, for a taken branch, and for the 65C02's decimal
// mode.
#include "simulator/cpu6502.hpp"

namespace poly8::simulator {

using isa::Mnemonic;
using isa::Mode;

namespace {

// The bits of the status register. The break bit and the unused one exist only in a copy that is pushed.
constexpr uint8_t kCarryBit = 0x01;
constexpr uint8_t kZeroBit = 0x02;
constexpr uint8_t kInterruptsOffBit = 0x04;
constexpr uint8_t kDecimalBit = 0x08;
constexpr uint8_t kBreakBit = 0x10;
constexpr uint8_t kUnusedBit = 0x20;
constexpr uint8_t kOverflowBit = 0x40;
constexpr uint8_t kNegativeBit = 0x80;

constexpr uint8_t kSignBit = 0x80;
constexpr int kInterruptCycles = 7;

// What a 65C02 makes of the 65816's rep and sep, by which programs tell the two apart: it skips two bytes.
constexpr uint8_t kRepOpcode = 0xc2;
constexpr uint8_t kSepOpcode = 0xe2;
constexpr isa::Opcode kSkip{.mnemonic = Mnemonic::Nop, .mode = Mode::Immediate, .cycles = 2};

}  // namespace

Cpu6502::Cpu6502(Cpu model, bool hasDecimalMode) : isCmos(model == Cpu::Wdc65C02), hasDecimalMode(hasDecimalMode) {
    for (size_t byte = 0; byte < opcodes.size(); ++byte) opcodes[byte] = &isa::decode(model, byte);
    if (isCmos) {
        opcodes[kRepOpcode] = &kSkip;
        opcodes[kSepOpcode] = &kSkip;
    }
}

void Cpu6502::attach(Device& device, uint8_t firstPage, uint8_t lastPage) {
    for (size_t page = firstPage; page <= lastPage; ++page) devices[page] = &device;
}

void Cpu6502::write(uint16_t at, uint8_t value) {
    if (devices[at >> 8] != nullptr)
        devices[at >> 8]->write(at, value);
    else
        memory[at] = value;
}

// The high byte goes first, so that the word lies in memory with its low byte first, like any other.
void Cpu6502::pushWord(uint16_t value) {
    push(value >> 8);
    push(value);
}

uint16_t Cpu6502::pullWord() {
    const uint8_t low = pull();
    return low | pull() << 8;
}

uint8_t Cpu6502::test(uint8_t value) {
    negative = (value & kSignBit) != 0;
    zero = value == 0;
    return value;
}

uint8_t Cpu6502::status() const {
    return negative * kNegativeBit | overflow * kOverflowBit | kUnusedBit | kBreakBit | decimal * kDecimalBit |
           interruptsOff * kInterruptsOffBit | zero * kZeroBit | carry * kCarryBit;
}

void Cpu6502::setStatus(uint8_t flags) {
    negative = (flags & kNegativeBit) != 0;
    overflow = (flags & kOverflowBit) != 0;
    decimal = (flags & kDecimalBit) != 0;
    interruptsOff = (flags & kInterruptsOffBit) != 0;
    zero = (flags & kZeroBit) != 0;
    carry = (flags & kCarryBit) != 0;
}

void Cpu6502::interrupt(uint16_t vector, Cause cause) {
    // An IRQ and a brk share their handler, which tells them apart by the break bit on the stack.
    pushWord(pc);
    push(cause == Cause::Brk ? status() : status() & ~kBreakBit);

    // The NMOS chip enters the handler with the decimal flag as it was.
    interruptsOff = true;
    if (isCmos) decimal = false;
    if (cause == Cause::Line) cycles += kInterruptCycles;  // a brk has been charged as an instruction
    pc = word(vector);
}

bool Cpu6502::irq() {
    if (interruptsOff) return false;
    interrupt(kIrqVector, Cause::Line);
    return true;
}

void Cpu6502::nmi() { interrupt(kNmiVector, Cause::Line); }

// Moves the PC past the operand's bytes, except for a branch's distance, which `branch` reads. An immediate operand has
// an address too: its place in the code.
uint16_t Cpu6502::operandAddress(const isa::Opcode& opcode) {
    // Addresses in zero page have 8 bits. So an index wraps within that page, and so does a pointer at $ff.
    const auto pointer = [&](uint8_t at) -> uint16_t { return memory[at] | memory[uint8_t(at + 1)] << 8; };

    // The CPU adds an index to the low byte, and needs another cycle if that carries.
    const auto indexed = [&](uint16_t base, uint8_t index) -> uint16_t {
        const bool crossesPage = (base & 0xff) + index > 0xff;
        cycles += opcode.pagePenalty && crossesPage ? 1 : 0;
        return base + index;
    };
    const auto absolute = [&] {
        pc += 2;
        return word(pc - 2);
    };

    switch (opcode.mode) {
        case Mode::Implied:
        case Mode::Accumulator:
        case Mode::Relative: return 0;
        case Mode::Immediate: return pc++;
        case Mode::ZeroPage:
        case Mode::ZeroPageRelative: return memory[pc++];
        case Mode::ZeroPageX: return uint8_t(memory[pc++] + x);
        case Mode::ZeroPageY: return uint8_t(memory[pc++] + y);
        case Mode::Absolute: return absolute();
        case Mode::AbsoluteX: return indexed(absolute(), x);
        case Mode::AbsoluteY: return indexed(absolute(), y);
        case Mode::IndirectX: return pointer(memory[pc++] + x);
        case Mode::IndirectY: return indexed(pointer(memory[pc++]), y);
        case Mode::ZeroPageIndirect: return pointer(memory[pc++]);
        case Mode::AbsoluteIndirectX: return word(absolute() + x);
        case Mode::Indirect: break;
    }

    // The NMOS chip has a flaw here: `jmp ($12ff)` takes the high byte from $1200, not from $1300.
    const uint16_t at = absolute();
    if (isCmos) return word(at);
    return memory[at] | memory[(at & 0xff00) | uint8_t(at + 1)] << 8;
}

// The distance counts from the next instruction. Taking the branch costs a cycle, or two if it leaves that one's page.
void Cpu6502::branch(bool taken) {
    const auto distance = static_cast<int8_t>(memory[pc++]);
    if (!taken) return;

    const uint16_t target = pc + distance;
    const bool crossesPage = target >> 8 != pc >> 8;
    cycles += crossesPage ? 2 : 1;
    pc = target;
}

// Adc. In decimal mode each half of a byte is a digit, and adding 6 to a digit above 9 makes it wrap and carry. The
// NMOS chip sets its flags at different stages of that correction, so the order of the steps matters. This and
// `subtract` follow Bruce Clark's "Decimal Mode" tutorial, appendix A, invalid digits included.
void Cpu6502::add(uint8_t value) {
    const bool isDecimal = decimal && hasDecimalMode;

    // Z comes from the binary sum.
    int sum = a + value + carry;
    zero = uint8_t(sum) == 0;

    if (isDecimal) {
        int low = (a & 0x0f) + (value & 0x0f) + carry;
        if (low > 9) low = ((low + 6) & 0x0f) + 0x10;
        sum = (a & 0xf0) + (value & 0xf0) + low;
    }

    // N and V come from the sum with only its low digit corrected. A sum overflows if its operands have the same sign,
    // and it has the other.
    negative = (sum & kSignBit) != 0;
    overflow = (~(a ^ value) & (a ^ sum) & kSignBit) != 0;

    if (isDecimal && sum >= 0xa0) sum += 0x60;
    carry = sum > 0xff;
    a = sum;

    // The 65C02 spends a cycle on setting N and Z from the real result.
    if (isDecimal && isCmos) {
        test(a);
        ++cycles;
    }
}

// Sbc. The carry is the opposite of a borrow, both coming in and going out.
void Cpu6502::subtract(uint8_t value) {
    const int borrow = carry ? 0 : 1;
    int difference = a - value - borrow;

    // The flags come from the binary difference, even in decimal mode. It overflows if the operands have different
    // signs, and it has not the sign of the first.
    overflow = ((a ^ value) & (a ^ difference) & kSignBit) != 0;
    carry = difference >= 0;
    test(difference);

    // A digit that has borrowed got 16 where it should get 10, so 6 is taken off. The two chips do that in different
    // orders, which shows only with invalid digits.
    if (decimal && hasDecimalMode) {
        int low = (a & 0x0f) - (value & 0x0f) - borrow;
        if (isCmos) {
            if (difference < 0) difference -= 0x60;
            if (low < 0) difference -= 6;

            // As in `add`, it spends a cycle on setting N and Z from the real result.
            test(difference);
            ++cycles;
        } else {
            if (low < 0) low = ((low - 6) & 0x0f) - 0x10;
            difference = (a & 0xf0) - (value & 0xf0) + low;
            if (difference < 0) difference -= 0x60;
        }
    }
    a = difference;
}

// Unlike sbc, a comparison takes no borrow in, ignores decimal mode, and leaves V alone.
void Cpu6502::compare(uint8_t left, uint8_t right) {
    carry = left >= right;
    test(left - right);
}

// The result of a read-modify-write instruction. `bit` is the mask of rmb and smb.
uint8_t Cpu6502::modified(Mnemonic mnemonic, uint8_t value, uint8_t bit) {
    // A shift moves a bit out into the carry. A rotation also moves the old carry in at the other end.
    const int carryIn = (mnemonic == Mnemonic::Rol || mnemonic == Mnemonic::Ror) && carry;
    switch (mnemonic) {
        case Mnemonic::Asl:
        case Mnemonic::Rol: carry = (value & kSignBit) != 0; return test(value << 1 | carryIn);
        case Mnemonic::Lsr:
        case Mnemonic::Ror: carry = (value & 1) != 0; return test(value >> 1 | carryIn << 7);
        case Mnemonic::Inc: return test(value + 1);
        case Mnemonic::Dec: return test(value - 1);

        // These clear or set the bits that A has. Z tells whether all of them were clear before.
        case Mnemonic::Trb: zero = (value & a) == 0; return value & ~a;
        case Mnemonic::Tsb: zero = (value & a) == 0; return value | a;

        case Mnemonic::Rmb: return value & ~bit;
        default: return value | bit;  // smb
    }
}

bool Cpu6502::step() {
    const isa::Opcode& opcode = next();
    if (opcode.mnemonic == Mnemonic::Invalid || opcode.mnemonic == Mnemonic::Stp) return false;

    // Rmb, smb, bbr and bbs have a bit's number in bits 4 to 6 of their opcode. The others do not use this.
    const uint8_t bit = 1 << (memory[pc] >> 4 & 7);
    ++pc;
    cycles += opcode.cycles;
    const uint16_t at = operandAddress(opcode);

    // clang-format off
    switch (opcode.mnemonic) {
        using enum Mnemonic;
        case Lda: a = test(read(at)); break;
        case Ldx: x = test(read(at)); break;
        case Ldy: y = test(read(at)); break;
        case Sta: write(at, a); break;
        case Stx: write(at, x); break;
        case Sty: write(at, y); break;
        case Stz: write(at, 0); break;

        case Adc: add(read(at)); break;
        case Sbc: subtract(read(at)); break;
        case And: a = test(a & read(at)); break;
        case Ora: a = test(a | read(at)); break;
        case Eor: a = test(a ^ read(at)); break;
        case Cmp: compare(a, read(at)); break;
        case Cpx: compare(x, read(at)); break;
        case Cpy: compare(y, read(at)); break;
        case Bit: {
            // N and V are copies of the operand's two top bits, except in the 65C02's immediate form.
            const uint8_t value = read(at);
            zero = (value & a) == 0;
            if (opcode.mode == Mode::Immediate) break;
            negative = (value & kNegativeBit) != 0;
            overflow = (value & kOverflowBit) != 0;
            break;
        }

        case Asl: case Lsr: case Rol: case Ror: case Inc: case Dec: case Trb: case Tsb: case Rmb: case Smb:
            if (opcode.mode == Mode::Accumulator) a = modified(opcode.mnemonic, a, bit);
            else write(at, modified(opcode.mnemonic, read(at), bit));
            break;

        case Inx: test(++x); break;
        case Iny: test(++y); break;
        case Dex: test(--x); break;
        case Dey: test(--y); break;
        case Tax: x = test(a); break;
        case Tay: y = test(a); break;
        case Txa: a = test(x); break;
        case Tya: a = test(y); break;
        case Tsx: x = test(s); break;
        case Txs: s = x; break;  // the only transfer that sets no flags

        case Pha: push(a); break;
        case Phx: push(x); break;
        case Phy: push(y); break;
        case Php: push(status()); break;
        case Pla: a = test(pull()); break;
        case Plx: x = test(pull()); break;
        case Ply: y = test(pull()); break;
        case Plp: setStatus(pull()); break;

        case Clc: carry = false; break;
        case Sec: carry = true; break;
        case Cld: decimal = false; break;
        case Sed: decimal = true; break;
        case Cli: interruptsOff = false; break;
        case Sei: interruptsOff = true; break;
        case Clv: overflow = false; break;

        case Bcc: branch(!carry); break;
        case Bcs: branch(carry); break;
        case Bne: branch(!zero); break;
        case Beq: branch(zero); break;
        case Bpl: branch(!negative); break;
        case Bmi: branch(negative); break;
        case Bvc: branch(!overflow); break;
        case Bvs: branch(overflow); break;
        case Bra: branch(true); break;
        case Bbr: branch((read(at) & bit) == 0); break;
        case Bbs: branch((read(at) & bit) != 0); break;

        // A jsr pushes the address of its own last byte, and rts makes up for that. An interrupt pushes the exact address
        // to go on at. A brk skips the byte after it.
        case Jmp: pc = at; break;
        case Jsr: pushWord(pc - 1); pc = at; break;
        case Rts: pc = pullWord() + 1; break;
        case Rti: setStatus(pull()); pc = pullWord(); break;
        case Brk: ++pc; interrupt(kIrqVector, Cause::Brk); break;

        // A wai goes on at once, as if its interrupt had come. The last two were refused above.
        case Nop: case Wai: case Stp: case Invalid: break;
    }
    // clang-format on
    return true;
}

}  // namespace poly8::simulator
