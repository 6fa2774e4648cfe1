#include "simulator/cpu6502.hpp"

namespace poly8::simulator {

using isa::Mnemonic;
using isa::Mode;

namespace {

constexpr uint16_t kNmiVector = 0xfffa;
constexpr uint16_t kIrqVector = 0xfffe;
constexpr uint8_t kBreakFlag = 0x10;
constexpr int kInterruptCycles = 7;
// What a 65C02 makes of the 65816's rep and sep, by which programs tell the two apart.
constexpr isa::Opcode kSkip{.mnemonic = Mnemonic::Nop, .mode = Mode::Immediate, .cycles = 2};

}  // namespace

Cpu6502::Cpu6502(Cpu model, bool hasDecimalMode) : isCmos(model == Cpu::Wdc65C02), hasDecimalMode(hasDecimalMode) {
    for (size_t byte = 0; byte < opcodes.size(); ++byte) opcodes[byte] = &isa::decode(model, byte);
    if (isCmos) opcodes[0xc2] = opcodes[0xe2] = &kSkip;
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

void Cpu6502::pushWord(uint16_t value) {
    push(value >> 8);
    push(value);
}

uint16_t Cpu6502::pullWord() {
    const uint8_t low = pull();
    return low | pull() << 8;
}

uint8_t Cpu6502::test(uint8_t value) {
    negative = value >= 0x80;
    zero = value == 0;
    return value;
}

uint8_t Cpu6502::status() const {
    return negative << 7 | overflow << 6 | 0x20 | kBreakFlag | decimal << 3 | interruptsOff << 2 | zero << 1 | carry;
}

void Cpu6502::setStatus(uint8_t flags) {
    negative = (flags & 0x80) != 0;
    overflow = (flags & 0x40) != 0;
    decimal = (flags & 8) != 0;
    interruptsOff = (flags & 4) != 0;
    zero = (flags & 2) != 0;
    carry = (flags & 1) != 0;
}

void Cpu6502::interrupt(uint16_t vector, bool isBreak) {
    pushWord(pc);
    push(isBreak ? status() : status() & ~kBreakFlag);
    interruptsOff = true;
    if (isCmos) decimal = false;
    if (!isBreak) cycles += kInterruptCycles;
    pc = word(vector);
}

bool Cpu6502::irq() {
    if (interruptsOff) return false;
    interrupt(kIrqVector, false);
    return true;
}

void Cpu6502::nmi() { interrupt(kNmiVector, false); }

uint16_t Cpu6502::operandAddress(const isa::Opcode& opcode) {
    const auto pointer = [&](uint8_t at) -> uint16_t { return memory[at] | memory[uint8_t(at + 1)] << 8; };
    const auto indexed = [&](uint16_t base, uint8_t index) -> uint16_t {
        cycles += opcode.pagePenalty && (base & 0xff) + index > 0xff;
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
    // The NMOS chip takes the high byte from the same page.
    const uint16_t at = absolute();
    return isCmos ? word(at) : memory[at] | memory[(at & 0xff00) | uint8_t(at + 1)] << 8;
}

void Cpu6502::branch(bool taken) {
    const auto distance = static_cast<int8_t>(memory[pc++]);
    if (!taken) return;
    const uint16_t target = pc + distance;
    cycles += (target ^ pc) > 0xff ? 2 : 1;
    pc = target;
}

// Decimal mode follows Bruce Clark's "Decimal Mode" tutorial, appendix A, invalid digits included.
void Cpu6502::add(uint8_t value) {
    int sum = a + value + carry;
    zero = uint8_t(sum) == 0;
    const bool isDecimal = decimal && hasDecimalMode;
    if (isDecimal) {
        int low = (a & 15) + (value & 15) + carry;
        if (low > 9) low = ((low + 6) & 15) + 16;
        sum = (a & 0xf0) + (value & 0xf0) + low;
    }
    negative = (sum & 0x80) != 0;
    overflow = (~(a ^ value) & (a ^ sum) & 0x80) != 0;
    if (isDecimal && sum >= 0xa0) sum += 0x60;
    carry = sum > 0xff;
    a = sum;
    if (!isDecimal || !isCmos) return;
    test(a);
    ++cycles;
}

void Cpu6502::subtract(uint8_t value) {
    const int borrow = carry ? 0 : 1;
    int difference = a - value - borrow;
    const int low = (a & 15) - (value & 15) - borrow;
    overflow = ((a ^ value) & (a ^ difference) & 0x80) != 0;
    carry = difference >= 0;
    test(difference);
    if (decimal && hasDecimalMode && isCmos) {
        difference = test(difference - (difference < 0 ? 0x60 : 0) - (low < 0 ? 6 : 0));
        ++cycles;
    } else if (decimal && hasDecimalMode) {
        difference = (a & 0xf0) - (value & 0xf0) + (low < 0 ? ((low - 6) & 15) - 16 : low);
        if (difference < 0) difference -= 0x60;
    }
    a = difference;
}

void Cpu6502::compare(uint8_t left, uint8_t right) {
    carry = left >= right;
    test(left - right);
}

uint8_t Cpu6502::modified(Mnemonic mnemonic, uint8_t value, uint8_t bit) {
    const int carryIn = (mnemonic == Mnemonic::Rol || mnemonic == Mnemonic::Ror) && carry;
    switch (mnemonic) {
        case Mnemonic::Asl:
        case Mnemonic::Rol: carry = value >= 0x80; return test(value << 1 | carryIn);
        case Mnemonic::Lsr:
        case Mnemonic::Ror: carry = (value & 1) != 0; return test(value >> 1 | carryIn << 7);
        case Mnemonic::Inc: return test(value + 1);
        case Mnemonic::Dec: return test(value - 1);
        case Mnemonic::Trb: zero = (value & a) == 0; return value & ~a;
        case Mnemonic::Tsb: zero = (value & a) == 0; return value | a;
        case Mnemonic::Rmb: return value & ~bit;
        default: return value | bit;
    }
}

bool Cpu6502::step() {
    const isa::Opcode& opcode = next();
    if (opcode.mnemonic == Mnemonic::Invalid || opcode.mnemonic == Mnemonic::Stp) return false;
    const uint8_t bit = 1 << (memory[pc++] >> 4 & 7);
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
            const uint8_t value = read(at);
            zero = (value & a) == 0;
            if (opcode.mode == Mode::Immediate) break;
            negative = (value & 0x80) != 0;
            overflow = (value & 0x40) != 0;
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
        case Txs: s = x; break;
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
        case Jmp: pc = at; break;
        case Jsr: pushWord(pc - 1); pc = at; break;
        case Rts: pc = pullWord() + 1; break;
        case Rti: setStatus(pull()); pc = pullWord(); break;
        case Brk: ++pc; interrupt(kIrqVector, true); break;
        case Nop: case Wai: case Stp: case Invalid: break;
    }
    // clang-format on
    return true;
}

}  // namespace poly8::simulator
