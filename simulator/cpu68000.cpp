#include "simulator/cpu68000.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "machine/reserved_memory.hpp"

namespace poly8::simulator {
namespace {

using m68k::Instruction;
using m68k::kStackPointer;
using m68k::Mnemonic;
using m68k::Mode;
using m68k::Size;
using enum Mnemonic;

constexpr size_t kCacheEntries = 4096;
constexpr uint32_t kLongestInstruction = 10;
constexpr uint32_t kFirstDevice = 0xff000000;
constexpr uint32_t kAutovectors = 24;  // level 1 has the next vector
constexpr uint32_t kInterruptMask = 0x0700;
constexpr uint32_t kInterruptCycles = 44;

uint32_t signOf(Size size) { return 1U << (8 * bytesOf(size) - 1); }
uint32_t maskOf(Size size) { return 2 * signOf(size) - 1; }
int32_t extended(uint32_t value, Size size) {
    return static_cast<int32_t>(((value & maskOf(size)) ^ signOf(size)) - signOf(size));
}

}  // namespace

// calloc leaves the pages that a program never touches unmapped.
Cpu68000::Cpu68000(Devices& attached)
    : devices(attached),
      memory(static_cast<uint8_t*>(std::calloc(kMemoryBytes, 1)), &std::free),
      cache(kCacheEntries) {}

void Cpu68000::keepTo(const Machine& described) {
    const auto isWhole = [](AddressRange range) { return range.contains(0) && range.contains(kMemoryBytes - 1); };
    const bool isAllRam = described.ramRegions.empty() || std::ranges::any_of(described.ramRegions, isWhole);
    if (described.rom || !isAllRam) machine = &described;
}

// Gives the address in `memory`, or that of a device.
uint32_t Cpu68000::decodeAddress(uint32_t address, bool isStore) const {
    const uint32_t seen = address & addressMask;
    if (machine == nullptr || seen >= kFirstDevice || contains(machine->ioRegions, seen)) return seen;

    // A description may give RAM the short addresses at the top, of which the CPU drops the upper byte.
    const uint32_t cell = machine->unmirrored(seen);
    const bool isRam = contains(machine->ramRegions, cell) || contains(machine->ramRegions, cell | ~addressMask) ||
                       cell - (machine->virtualRegisters & addressMask) < kVirtualRegisterBytes;
    if (isRam) return cell & addressMask;

    const bool isRom = (machine->rom && machine->rom->contains(seen)) || contains(machine->systemRom, seen);
    if (isRom && isStore) throw Fault{fmt::format("store to ${:x}, which is ROM", seen)};
    if (isRom) return seen;
    throw Fault{fmt::format("{} ${:x}, where this machine has no memory and no device",
                            isStore ? "store to" : "read of", seen)};
}

uint32_t Cpu68000::load(uint32_t address, Size size) {
    address = decodeAddress(address, false);
    if (size != Size::Byte && address % 2 != 0)
        throw Fault{fmt::format("address error: reading a word at the odd address ${:x}", address)};
    if (address >= kFirstDevice && size == Size::Long) return devices.read(address);
    if (address > kMemoryBytes - bytesOf(size))
        throw Fault{fmt::format("bus error: reading at ${:x}, where nothing answers", address)};
    uint32_t value = 0;
    for (uint32_t at = 0; at < bytesOf(size); ++at) value = value << 8 | memory.get()[address + at];
    return value;
}

void Cpu68000::store(uint32_t address, Size size, uint32_t value) {
    address = decodeAddress(address, true);
    if (size != Size::Byte && address % 2 != 0)
        throw Fault{fmt::format("address error: writing a word at the odd address ${:x}", address)};
    if (address >= kFirstDevice && size == Size::Long) return devices.write(address, value);
    if (address > kMemoryBytes - bytesOf(size))
        throw Fault{fmt::format("bus error: writing at ${:x}, where nothing answers", address)};
    for (uint32_t at = bytesOf(size); at-- > 0; value >>= 8) memory.get()[address + at] = static_cast<uint8_t>(value);
}

const Cpu68000::Decoded& Cpu68000::fetch() {
    if (pc % 2 != 0 || pc > kMemoryBytes - kLongestInstruction)
        throw Fault{fmt::format("a jump to ${:x}, where no code can be", pc)};
    Decoded& entry = cache[pc / 2 % kCacheEntries];
    const uint8_t* bytes = memory.get() + pc;
    if (entry.address == pc && std::memcmp(entry.bytes.data(), bytes, entry.length) == 0) return entry;
    std::array<uint16_t, kLongestInstruction / 2> words{};
    for (uint32_t at = 0; at < words.size(); ++at) words[at] = static_cast<uint16_t>(load(pc + 2 * at, Size::Word));
    if (words == decltype(words){} && !zeroInstructions.contains(pc))
        throw Fault{fmt::format("a jump to ${:x}, where there is no code", pc)};
    const Instruction instruction = m68k::decode(words, pc).value_or(Instruction{.mnemonic = Illegal});
    entry = {pc, m68k::length(instruction), {}, instruction, m68k::cycles(instruction)};
    std::memcpy(entry.bytes.data(), bytes, entry.length);
    return entry;
}

const Instruction& Cpu68000::step() {
    const Decoded& decoded = fetch();
    pc += decoded.length;
    cycles += decoded.time.least;
    try {
        execute(decoded.instruction, decoded.time);
    } catch (const Fault&) {
        pc = decoded.address;
        throw;
    }
    return decoded.instruction;
}

Cpu68000::Location Cpu68000::locate(const m68k::Operand& operand, Size size) {
    uint32_t& base = registers[operand.base];
    const uint32_t stride = size == Size::Byte && operand.base == kStackPointer ? 2 : bytesOf(size);
    const auto value = static_cast<uint32_t>(operand.value);
    const auto index = [&] {
        return static_cast<uint32_t>(extended(registers[operand.index], operand.longIndex ? Size::Long : Size::Word));
    };
    switch (operand.mode) {
        case Mode::DataRegister:
        case Mode::AddressRegister: return {operand.mode, operand.base};
        case Mode::Indirect:
        case Mode::Displacement: return {operand.mode, base + value};
        case Mode::PostIncrement: return {operand.mode, (base += stride) - stride};
        case Mode::PreDecrement: return {operand.mode, base -= stride};
        case Mode::Indexed: return {operand.mode, base + value + index()};
        case Mode::PcIndexed: return {operand.mode, value + index()};
        default: return {operand.mode, value};
    }
}

uint32_t Cpu68000::read(Location location, Size size) {
    if (location.mode <= Mode::AddressRegister) return registers[location.where] & maskOf(size);
    if (isMemory(location.mode)) return load(location.where, size);
    if (location.mode == Mode::Usp) return userStack;
    if (location.mode != Mode::Ccr && location.mode != Mode::Sr) return location.where & maskOf(size);
    return (system | (extend ? 16 : 0) | (negative ? 8 : 0) | (zero ? 4 : 0) | (overflow ? 2 : 0) | (carry ? 1 : 0)) &
           maskOf(size);
}

void Cpu68000::write(Location location, Size size, uint32_t value) {
    if (location.mode == Mode::DataRegister) {
        registers[location.where] = (registers[location.where] & ~maskOf(size)) | (value & maskOf(size));
    } else if (location.mode == Mode::AddressRegister) {
        registers[location.where] = static_cast<uint32_t>(extended(value, size));
    } else if (isMemory(location.mode)) {
        store(location.where, size, value);
    } else if (location.mode == Mode::Usp) {
        userStack = value;
    } else {
        if (location.mode == Mode::Sr && (value & 0x2000) == 0) throw Fault{"the simulator has no user mode"};
        if (location.mode == Mode::Sr) system = value & 0xa700;
        extend = (value & 16) != 0;
        negative = (value & 8) != 0;
        zero = (value & 4) != 0;
        overflow = (value & 2) != 0;
        carry = (value & 1) != 0;
    }
}

void Cpu68000::push(Size size, uint32_t value) { store(registers[kStackPointer] -= bytesOf(size), size, value); }
uint32_t Cpu68000::pop(Size size) { return load((registers[kStackPointer] += bytesOf(size)) - bytesOf(size), size); }

uint32_t Cpu68000::test(Size size, uint32_t value) {
    negative = (value & signOf(size)) != 0;
    zero = (value & maskOf(size)) == 0;
    overflow = carry = false;
    return value & maskOf(size);
}

bool Cpu68000::holds(m68k::Condition condition) const {
    const std::array<bool, 8> truths{true,
                                     !carry && !zero,
                                     !carry,
                                     !zero,
                                     !overflow,
                                     !negative,
                                     negative == overflow,
                                     !zero && negative == overflow};
    return truths[static_cast<size_t>(condition) / 2] == (static_cast<size_t>(condition) % 2 == 0);
}

void Cpu68000::raise(uint32_t vector, const char* description) {
    const uint32_t handler = load(4 * vector, Size::Long);
    if (handler == 0) throw Fault{description};
    push(Size::Long, pc);
    push(Size::Word, read(Location{Mode::Sr, 0}, Size::Word));
    pc = handler;
}

void Cpu68000::takeInterrupts(InterruptSource& source) {
    source.advanceTo(cycles, registers[kStackPointer]);
    for (const auto& [line, level] : {std::pair{InterruptLine::Nmi, 6U}, std::pair{InterruptLine::Irq, 4U}}) {
        if (!source.isAsking(line) || level << 8 <= (system & kInterruptMask)) continue;
        if (load(4 * (kAutovectors + level), Size::Long) == 0) continue;

        source.take(line, registers[kStackPointer]);
        raise(kAutovectors + level, "an interrupt with no handler");
        system = (system & ~kInterruptMask) | level << 8;
        cycles += kInterruptCycles;
    }
}

void Cpu68000::execute(const Instruction& instruction, m68k::Cycles time) {
    const auto& [mnemonic, size, condition, first, second] = instruction;
    switch (mnemonic) {
        case Move:
        case Movea:
        case Moveq: {
            const uint32_t value = read(first, size);
            write(locate(second, size), size, value);
            if (first.mode < Mode::Ccr && second.mode < Mode::Ccr && mnemonic != Movea) test(size, value);
            return;
        }
        case Lea: registers[second.base] = locate(first, size).where; return;
        case Pea: return push(Size::Long, locate(first, size).where);
        case Exg: return std::swap(registers[first.base], registers[second.base]);
        case Swap: registers[first.base] = test(Size::Long, std::rotl(registers[first.base], 16)); return;
        case Clr: return write(locate(first, size), size, test(size, 0));
        case Scc:
            if (holds(condition)) cycles += time.most - time.least;
            return write(locate(first, size), size, holds(condition) ? 0xff : 0);
        case Link:
            push(Size::Long, registers[first.base]);
            registers[first.base] = registers[kStackPointer];
            registers[kStackPointer] += static_cast<uint32_t>(second.value);
            return;
        case Unlk:
            registers[kStackPointer] = registers[first.base];
            registers[first.base] = pop(Size::Long);
            return;
        case Muls:
        case Mulu: return multiply(instruction);
        case Divs:
        case Divu: cycles += time.most - time.least; return divide(instruction);
        case Movem: return moveMultiple(instruction);
        case Movep: return movePeripheral(instruction);
        case Nop:
        case Reset: return;
        case Stop: throw Fault{"stop waits for an interrupt, and the simulator has none"};
        case Bcc:
        case Bra:
        case Bsr:
        case Chk:
        case Dbcc:
        case Illegal:
        case Jmp:
        case Jsr:
        case Rte:
        case Rtr:
        case Rts:
        case Trap:
        case Trapv: return transferControl(instruction, time);
        default: return change(instruction);
    }
}

void Cpu68000::transferControl(const Instruction& instruction, m68k::Cycles time) {
    const auto& [mnemonic, size, condition, first, second] = instruction;
    switch (mnemonic) {
        case Bcc:
            if (holds(condition) == (size == Size::Byte)) cycles += time.most - time.least;
            if (holds(condition)) pc = static_cast<uint32_t>(first.value);
            return;
        case Dbcc:
            if (holds(condition)) {
                cycles += 2;
                return;
            }
            write({Mode::DataRegister, first.base}, Size::Word, registers[first.base] - 1);
            if (read(first, Size::Word) == 0xffff)
                cycles += 4;
            else
                pc = static_cast<uint32_t>(second.value);
            return;
        case Rte:
        case Rtr: write({mnemonic == Rte ? Mode::Sr : Mode::Ccr, 0}, Size::Word, pop(Size::Word)); [[fallthrough]];
        case Rts: pc = pop(Size::Long); return;
        case Illegal: pc -= 2; return raise(4, "an illegal instruction");
        case Trap: return raise(32 + static_cast<uint32_t>(first.value), "a trap with no handler");
        case Trapv: return overflow ? raise(7, "trapv found an overflow") : void();
        case Chk: {
            const int32_t bound = extended(read(first, size), size);
            const int32_t value = extended(read(second, size), size);
            negative = value < 0;
            return value < 0 || value > bound ? raise(6, "chk found a value out of bounds") : void();
        }
        default: {
            const uint32_t target = locate(first, Size::Long).where;
            if (mnemonic == Bsr || mnemonic == Jsr) push(Size::Long, pc);
            pc = target;
        }
    }
}

// An instruction that reads its last operand, and mostly writes it back.
void Cpu68000::change(const Instruction& instruction) {
    const bool isBinary = instruction.second.mode != Mode::None;
    const Mnemonic mnemonic = instruction.mnemonic;
    Size size = instruction.size;
    uint32_t source = isBinary ? read(instruction.first, size) : 1;
    const Location target = locate(isBinary ? instruction.second : instruction.first, size);
    if (target.mode == Mode::AddressRegister) {
        source = static_cast<uint32_t>(extended(source, std::exchange(size, Size::Long)));
        if (mnemonic != Cmpa) {
            registers[target.where] += mnemonic == Adda || mnemonic == Addq ? source : -source;
            return;
        }
    }
    const bool isShift = mnemonic == Asl || mnemonic == Asr || mnemonic == Lsl || mnemonic == Lsr ||
                         (mnemonic >= Rol && mnemonic <= Roxr);
    if (instruction.first.mode == Mode::DataRegister && isBinary) {
        if (isShift) cycles += uint64_t{2} * (source % 64);
        if ((mnemonic == Bchg || mnemonic == Bclr || mnemonic == Bset) && size == Size::Long && source % 32 >= 16)
            cycles += 2;
    }
    const uint32_t value = read(target, size);
    const uint32_t result =
        isShift ? shift(mnemonic, size, source % 64, value) : operate(mnemonic, size, source, value);
    if (isBinary ? m68k::accessOfSecond(mnemonic).writes : mnemonic != Tst) write(target, size, result);
}

uint32_t Cpu68000::operate(Mnemonic mnemonic, Size size, uint32_t source, uint32_t target) {
    switch (mnemonic) {
        case Add:
        case Addi:
        case Addq:
        case Addx: return add(size, source, target, false, mnemonic == Addx);
        case Sub:
        case Subi:
        case Subq:
        case Subx: return add(size, source, target, true, mnemonic == Subx);
        case Neg:
        case Negx: return add(size, target, 0, true, mnemonic == Negx);
        case Cmp:
        case Cmpa:
        case Cmpi:
        case Cmpm: {
            const bool kept = extend;
            add(size, source, target, true, false);
            extend = kept;
            return target;
        }
        case Abcd:
        case Sbcd: return addDecimal(source, target, mnemonic == Sbcd);
        case Nbcd: return addDecimal(target, 0, true);
        case And:
        case Andi: return test(size, target & source);
        case Or:
        case Ori: return test(size, target | source);
        case Eor:
        case Eori: return test(size, target ^ source);
        case Not: return test(size, ~target);
        case Ext:
            return test(size, static_cast<uint32_t>(extended(target, size == Size::Long ? Size::Word : Size::Byte)));
        case Tas: return test(size, target) | 0x80;
        case Tst: return test(size, target);
        default: {
            const uint32_t bit = 1U << source % (8 * bytesOf(size));
            zero = (target & bit) == 0;
            return mnemonic == Bset ? target | bit : mnemonic == Bclr ? target & ~bit : target ^ bit;
        }
    }
}

// The forms that take the extend flag in only ever clear the zero flag.
uint32_t Cpu68000::add(Size size, uint32_t source, uint32_t target, bool subtracts, bool extends) {
    const int64_t sign = subtracts ? -1 : 1;
    const int64_t borrowed = extends && extend ? 1 : 0;
    const int64_t sum = target + sign * (source + borrowed);
    const bool mayBeZero = zero || !extends;
    const uint32_t result = test(size, static_cast<uint32_t>(sum));
    zero &= mayBeZero;
    overflow = extended(target, size) + sign * (extended(source, size) + borrowed) != extended(result, size);
    extend = carry = sum != result;
    return result;
}

uint32_t Cpu68000::addDecimal(uint32_t source, uint32_t target, bool subtracts) {
    const auto number = [](uint32_t digits) { return static_cast<int>(digits / 16 * 10 + digits % 16); };
    const int sum = number(target) + (subtracts ? -1 : 1) * (number(source) + (extend ? 1 : 0));
    const auto digits = static_cast<uint32_t>((sum + 200) % 100);
    extend = carry = sum < 0 || sum > 99;
    zero &= digits == 0;
    return digits / 10 * 16 + digits % 10;
}

uint32_t Cpu68000::shift(Mnemonic mnemonic, Size size, uint32_t count, uint32_t value) {
    const bool goesLeft = mnemonic == Asl || mnemonic == Lsl || mnemonic == Rol || mnemonic == Roxl;
    const bool rotates = mnemonic == Rol || mnemonic == Ror;
    const bool throughExtend = mnemonic == Roxl || mnemonic == Roxr;
    bool out = throughExtend && extend;
    bool changedSign = false;
    for (; count > 0; --count) {
        const bool top = (value & signOf(size)) != 0;
        out = goesLeft ? top : (value & 1) != 0;
        const bool fill = rotates ? out : throughExtend ? extend : mnemonic == Asr && top;
        value = (goesLeft ? value << 1 | (fill ? 1 : 0) : value >> 1 | (fill ? signOf(size) : 0)) & maskOf(size);
        changedSign |= top != ((value & signOf(size)) != 0);
        if (!rotates) extend = out;
    }
    test(size, value);
    overflow = mnemonic == Asl && changedSign;
    carry = out;
    return value;
}

void Cpu68000::multiply(const Instruction& instruction) {
    const uint32_t source = read(instruction.first, Size::Word);
    uint32_t& target = registers[instruction.second.base];
    const bool isSigned = instruction.mnemonic == Muls;
    if (instruction.first.mode != Mode::Immediate)
        cycles += 2 * static_cast<uint64_t>(std::popcount(isSigned ? (source ^ source << 1) & 0xffff : source));
    target =
        test(Size::Long, isSigned ? static_cast<uint32_t>(extended(source, Size::Word) * extended(target, Size::Word))
                                  : source * (target & 0xffff));
}

void Cpu68000::divide(const Instruction& instruction) {
    const bool isSigned = instruction.mnemonic == Divs;
    const uint32_t source = read(instruction.first, Size::Word);
    if (source == 0) return raise(5, "division by zero");
    uint32_t& target = registers[instruction.second.base];
    const int64_t dividend = isSigned ? int64_t{extended(target, Size::Long)} : target;
    const int64_t divisor = isSigned ? int64_t{extended(source, Size::Word)} : source;
    const int64_t quotient = dividend / divisor;
    carry = false;
    overflow = isSigned ? quotient != static_cast<int16_t>(quotient) : quotient > 0xffff;
    if (!overflow)
        target = static_cast<uint32_t>(dividend % divisor) << 16 | test(Size::Word, static_cast<uint32_t>(quotient));
}

void Cpu68000::moveMultiple(const Instruction& instruction) {
    const bool stores = instruction.first.mode == Mode::RegisterList;
    const m68k::Operand& place = stores ? instruction.second : instruction.first;
    const auto set = static_cast<uint16_t>((stores ? instruction.first : instruction.second).value);
    const Size size = instruction.size;
    const uint32_t total = static_cast<uint32_t>(std::popcount(set)) * bytesOf(size);
    const bool steps = place.mode == Mode::PreDecrement || place.mode == Mode::PostIncrement;
    const uint32_t start = steps ? registers[place.base] - (stores ? total : 0) : locate(place, size).where;
    uint32_t address = start;
    for (size_t number = 0; number < registers.size(); ++number) {
        if ((set >> number & 1) == 0) continue;
        if (stores)
            store(address, size, registers[number]);
        else
            registers[number] = static_cast<uint32_t>(extended(load(address, size), size));
        address += bytesOf(size);
    }
    if (steps) registers[place.base] = stores ? start : address;
}

void Cpu68000::movePeripheral(const Instruction& instruction) {
    const bool stores = instruction.first.mode == Mode::DataRegister;
    uint32_t address = locate(stores ? instruction.second : instruction.first, Size::Byte).where;
    uint32_t value = 0;
    for (uint32_t byte = bytesOf(instruction.size); byte-- > 0; address += 2) {
        if (stores)
            store(address, Size::Byte, registers[instruction.first.base] >> 8 * byte);
        else
            value = value << 8 | load(address, Size::Byte);
    }
    if (!stores) write({Mode::DataRegister, instruction.second.base}, instruction.size, value);
}

}  // namespace poly8::simulator
