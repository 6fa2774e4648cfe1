// The simulated 68000, but for its arithmetic, which is in alu68000.cpp. Its behaviour is that of the Programmer's
// Reference Manual.
//
// A step fetches an instruction, already decoded if it has run before, advances the PC past it, and executes it. The
// step charges the instruction's least time (m68k::cycles); whatever depends on the data is added where that is known.
// Operands are handled in two stages. `locate` works out the address, which may step a register, and `read` and `write`
// then use it. So `addq #1,(a0)+` reads and writes one place, and steps a0 once.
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

// The cache is direct-mapped by word address, so it holds any 8 KB of code. A miss only costs a decoding.
constexpr size_t kCacheEntries = 4096;

constexpr uint32_t kFirstDevice = 0xff000000;

// The numbers of the exception vectors. Vector N is the long at the address 4 * N.
constexpr uint32_t kIllegalInstructionVector = 4;
constexpr uint32_t kZeroDivideVector = 5;
constexpr uint32_t kChkVector = 6;
constexpr uint32_t kTrapvVector = 7;
constexpr uint32_t kAutovectors = 24;  // plus the interrupt's level, 1 to 7
constexpr uint32_t kTrapVectors = 32;  // plus the trap's number, 0 to 15

// The upper byte of the status register. An interrupt is taken only if its level is above the mask.
constexpr uint32_t kTraceBit = 0x8000;
constexpr uint32_t kSupervisorBit = 0x2000;
constexpr uint32_t kInterruptMask = 0x0700;
constexpr uint32_t kInterruptMaskShift = 8;

// The levels of an InterruptSource's two lines. They are those of the Mega Drive's two video interrupts.
constexpr uint32_t kIrqLevel = 4;
constexpr uint32_t kNmiLevel = 6;
constexpr uint32_t kInterruptCycles = 44;  // from the interrupted instruction's end to the handler's start

bool isShiftOrRotation(Mnemonic mnemonic) {
    switch (mnemonic) {
        case Asl:
        case Asr:
        case Lsl:
        case Lsr:
        case Rol:
        case Ror:
        case Roxl:
        case Roxr: return true;
        default: return false;
    }
}

bool changesBit(Mnemonic mnemonic) { return mnemonic == Bchg || mnemonic == Bclr || mnemonic == Bset; }
bool isSpecialRegister(Mode mode) { return isStatusRegister(mode) || mode == Mode::Usp; }

// What is left to charge when an instruction turns out to take its longest time.
uint32_t slowCaseCycles(m68k::Cycles time) { return time.most - time.least; }

}  // namespace

// calloc leaves the pages that a program never touches unmapped.
Cpu68000::Cpu68000(Devices& attached)
    : devices(attached),
      memory(static_cast<uint8_t*>(std::calloc(kMemoryBytes, 1)), &std::free),
      cache(kCacheEntries) {}

// ---- Memory

// A machine that is all RAM needs no checks, and leaving `machine` null spares each access a search of its ranges.
void Cpu68000::keepTo(const Machine& described) {
    const auto isWhole = [](AddressRange range) { return range.contains(0) && range.contains(kMemoryBytes - 1); };
    const bool isAllRam = described.ramRegions.empty() || std::ranges::any_of(described.ramRegions, isWhole);
    if (described.rom || !isAllRam) machine = &described;
}

// Does the work of the board's address decoder. Gives the address in `memory`, or that of a device. The registers of a
// device that lies below 16 MB are not modelled, and act as memory.
uint32_t Cpu68000::decodeAddress(uint32_t address, Transfer transfer) const {
    const uint32_t onBus = address & addressMask;
    if (machine == nullptr || onBus >= kFirstDevice || contains(machine->ioRegions, onBus)) return onBus;

    // A description may list RAM by the short addresses at the top, such as $ffff8000, of which the CPU drops the upper
    // byte. The virtual registers are RAM too, though the ranges that are free for a program need not include them.
    const uint32_t cell = machine->unmirrored(onBus);
    const bool isRam = contains(machine->ramRegions, cell) || contains(machine->ramRegions, cell | ~addressMask) ||
                       cell - (machine->virtualRegisters & addressMask) < kVirtualRegisterBytes;
    if (isRam) return cell & addressMask;

    const bool isStore = transfer == Transfer::Store;
    const bool isRom = (machine->rom && machine->rom->contains(onBus)) || contains(machine->systemRom, onBus);
    if (isRom && isStore) throw Fault{fmt::format("store to ${:x}, which is ROM", onBus)};
    if (isRom) return onBus;
    throw Fault{fmt::format("{} ${:x}, where this machine has no memory and no device",
                            isStore ? "store to" : "read of", onBus)};
}

// The data bus is 16 bits wide, so a word or a long must lie at an even address. Memory is big-endian.
uint32_t Cpu68000::load(uint32_t address, Size size) {
    address = decodeAddress(address, Transfer::Load);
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
    if (const ConstantData* data = constantAt(constants, address & addressMask, bytesOf(size)))
        throw Fault{describeStoreTo(data)};

    address = decodeAddress(address, Transfer::Store);
    if (size != Size::Byte && address % 2 != 0)
        throw Fault{fmt::format("address error: writing a word at the odd address ${:x}", address)};
    if (address >= kFirstDevice && size == Size::Long) return devices.write(address, value);
    if (address > kMemoryBytes - bytesOf(size))
        throw Fault{fmt::format("bus error: writing at ${:x}, where nothing answers", address)};

    for (uint32_t at = bytesOf(size); at-- > 0; value >>= 8) memory.get()[address + at] = static_cast<uint8_t>(value);
}

// ---- Fetching

const Cpu68000::Decoded& Cpu68000::fetch() {
    if (pc % 2 != 0 || pc > kMemoryBytes - kLongestInstruction)
        throw Fault{fmt::format("a jump to ${:x}, where no code can be", pc)};

    // Comparing the bytes keeps code that modifies itself right, with no work in `store`.
    Decoded& entry = cache[pc / 2 % kCacheEntries];
    const uint8_t* bytes = memory.get() + pc;
    if (entry.address == pc && std::memcmp(entry.bytes.data(), bytes, entry.length) == 0) return entry;

    // The length is known only after decoding, so as many words are read as any instruction has.
    using Words = std::array<uint16_t, kLongestInstruction / 2>;
    Words words{};
    for (uint32_t at = 0; at < words.size(); ++at) words[at] = static_cast<uint16_t>(load(pc + 2 * at, Size::Word));

    // Zeros are a valid instruction, so a real CPU would slide through cleared memory and crash far from the cause.
    if (words == Words{} && !zeroInstructions.contains(pc))
        throw Fault{fmt::format("a jump to ${:x}, where there is no code", pc)};

    const Instruction instruction = m68k::decode(words, pc).value_or(Instruction{.mnemonic = Illegal});
    entry = {.address = pc,
             .length = m68k::length(instruction),
             .instruction = instruction,
             .time = m68k::cycles(instruction)};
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

// ---- Operands

// Call it once for each operand, the source first, because it does the step of (a0)+ and -(a0).
Cpu68000::Location Cpu68000::locate(const m68k::Operand& operand, Size size) {
    uint32_t& base = registers[operand.base];
    const auto value = static_cast<uint32_t>(operand.value);
    const auto index = [&] {
        const Size width = operand.longIndex ? Size::Long : Size::Word;
        return static_cast<uint32_t>(signExtended(registers[operand.index], width));
    };

    // A byte steps the stack pointer by 2, to keep it even.
    const uint32_t stride = size == Size::Byte && operand.base == kStackPointer ? 2 : bytesOf(size);
    switch (operand.mode) {
        case Mode::DataRegister:
        case Mode::AddressRegister: return {operand.mode, operand.base};
        case Mode::Indirect:
        case Mode::Displacement: return {operand.mode, base + value};
        case Mode::PostIncrement: return {operand.mode, std::exchange(base, base + stride)};
        case Mode::PreDecrement: base -= stride; return {operand.mode, base};
        case Mode::Indexed: return {operand.mode, base + value + index()};

        // The decoder has already added the PC to the value of a PC-relative operand or a branch's target.
        case Mode::PcIndexed: return {operand.mode, value + index()};
        default: return {operand.mode, value};
    }
}

// The result is zero-extended from the size.
uint32_t Cpu68000::read(Location location, Size size) {
    if (isRegisterDirect(location.mode)) return registers[location.where] & maskOf(size);
    if (isMemory(location.mode)) return load(location.where, size);
    if (location.mode == Mode::Usp) return userStack;
    if (isStatusRegister(location.mode)) return (systemBits | alu.ccr()) & maskOf(size);
    return location.where & maskOf(size);  // an immediate
}

void Cpu68000::write(Location location, Size size, uint32_t value) {
    if (location.mode == Mode::DataRegister) {
        // A data register keeps its bits above the size.
        registers[location.where] = (registers[location.where] & ~maskOf(size)) | (value & maskOf(size));
    } else if (location.mode == Mode::AddressRegister) {
        // An address register is always written whole.
        registers[location.where] = static_cast<uint32_t>(signExtended(value, size));
    } else if (isMemory(location.mode)) {
        store(location.where, size, value);
    } else if (location.mode == Mode::Usp) {
        userStack = value;
    } else if (location.mode == Mode::Sr) {
        if ((value & kSupervisorBit) == 0) throw Fault{"the simulator has no user mode"};
        systemBits = value & (kTraceBit | kSupervisorBit | kInterruptMask);  // the others always read as 0
        alu.setCcr(value);
    } else {
        alu.setCcr(value);
    }
}

void Cpu68000::push(Size size, uint32_t value) {
    registers[kStackPointer] -= bytesOf(size);
    store(registers[kStackPointer], size, value);
}

uint32_t Cpu68000::pop(Size size) {
    const uint32_t top = registers[kStackPointer];
    registers[kStackPointer] += bytesOf(size);
    return load(top, size);
}

// ---- Exceptions

// Pushes the frame that rte pops, and goes to the vector's handler. If the program has not set one, the run stops with
// the description. It charges no cycles, so a failed chk or trapv costs less here than on the real CPU.
void Cpu68000::raise(uint32_t vector, const char* description) {
    const uint32_t handler = load(4 * vector, Size::Long);
    if (handler == 0) throw Fault{description};

    push(Size::Long, pc);
    push(Size::Word, systemBits | alu.ccr());
    pc = handler;
}

// The higher level goes first. Taking it raises the mask, so the lower one then waits.
void Cpu68000::takeInterrupts(InterruptSource& source) {
    source.advanceTo(cycles, registers[kStackPointer]);
    takeInterrupt(source, InterruptLine::Nmi, kNmiLevel);
    takeInterrupt(source, InterruptLine::Irq, kIrqLevel);
}

void Cpu68000::takeInterrupt(InterruptSource& source, InterruptLine line, uint32_t level) {
    const uint32_t maskForLevel = level << kInterruptMaskShift;
    const bool isMasked = maskForLevel <= (systemBits & kInterruptMask);
    if (!source.isAsking(line) || isMasked) return;

    // These interrupts come at random, so one may come before the program has set its handler.
    if (load(4 * (kAutovectors + level), Size::Long) == 0) return;

    // The mask is raised after the old status has been pushed, so that rte lowers it again.
    source.take(line, registers[kStackPointer]);
    raise(kAutovectors + level, "an interrupt with no handler");
    systemBits = (systemBits & ~kInterruptMask) | maskForLevel;
    cycles += kInterruptCycles;
}

// ---- Instructions. The PC is already past the instruction, and its least time has been charged.

void Cpu68000::execute(const Instruction& instruction, m68k::Cycles time) {
    const auto& [mnemonic, size, condition, first, second] = instruction;
    switch (mnemonic) {
        case Move:
        case Movea:
        case Moveq: return move(instruction);
        case Movem: return moveMultiple(instruction);
        case Movep: return movePeripheral(instruction);
        case Lea: registers[second.base] = locate(first, size).where; return;
        case Pea: return push(Size::Long, locate(first, size).where);
        case Exg: return std::swap(registers[first.base], registers[second.base]);
        case Swap: registers[first.base] = alu.test(Size::Long, std::rotl(registers[first.base], 16)); return;
        case Clr: return write(locate(first, size), size, alu.test(size, 0));
        case Scc: {
            const bool holds = alu.holds(condition);
            if (holds) cycles += slowCaseCycles(time);
            return write(locate(first, size), size, holds ? 0xff : 0);
        }

        // These open and close a stack frame, with the register as its frame pointer. Link's number is minus the
        // frame's size.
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
        case Divu: cycles += slowCaseCycles(time); return divide(instruction);

        // Reset signals the devices, and does nothing to the CPU.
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
        default: return compute(instruction);
    }
}

void Cpu68000::move(const Instruction& instruction) {
    const Size size = instruction.size;
    const uint32_t value = read(instruction.first, size);
    write(locate(instruction.second, size), size, value);

    // The flags tell of the value, except after a move to an address register, or to or from ccr, sr or usp.
    const bool isSpecial = isSpecialRegister(instruction.first.mode) || isSpecialRegister(instruction.second.mode);
    if (!isSpecial && instruction.mnemonic != Movea) alu.test(size, value);
}

void Cpu68000::transferControl(const Instruction& instruction, m68k::Cycles time) {
    const auto& [mnemonic, size, condition, first, second] = instruction;
    switch (mnemonic) {
        case Bcc: {
            // A taken branch costs 10. One that is not taken costs 8 if it is short, but 12 if it has a word to skip.
            const bool isTaken = alu.holds(condition);
            const bool isSlowCase = size == Size::Byte ? isTaken : !isTaken;
            if (isSlowCase) cycles += slowCaseCycles(time);
            if (isTaken) pc = static_cast<uint32_t>(first.value);
            return;
        }
        case Dbcc: return decrementAndBranch(instruction);

        // Rte restores the whole status register before it returns, and rtr only the flags.
        case Rte:
        case Rtr: write({mnemonic == Rte ? Mode::Sr : Mode::Ccr, 0}, Size::Word, pop(Size::Word)); [[fallthrough]];
        case Rts: pc = pop(Size::Long); return;

        case Illegal:
            pc -= 2;  // this exception pushes the instruction's own address, and the others push the next one's
            return raise(kIllegalInstructionVector, "an illegal instruction");
        case Trap: return raise(kTrapVectors + static_cast<uint32_t>(first.value), "a trap with no handler");
        case Trapv:
            if (alu.overflow) raise(kTrapvVector, "trapv found an overflow");
            return;
        case Chk: return checkBounds(instruction);

        // Bra, bsr, jmp and jsr. The target is worked out before the push, since it may be relative to the stack.
        default: {
            const uint32_t target = locate(first, Size::Long).where;
            if (mnemonic == Bsr || mnemonic == Jsr) push(Size::Long, pc);
            pc = target;
        }
    }
}

// Dbcc ends its loop if the condition holds, or else if the register's low word counts down to -1. Going round again
// takes the 10 cycles that have been charged, and the two ways out take 12 and 14.
void Cpu68000::decrementAndBranch(const Instruction& instruction) {
    if (alu.holds(instruction.condition)) {
        cycles += 2;
        return;
    }

    const uint8_t counter = instruction.first.base;
    const uint32_t count = (registers[counter] - 1) & 0xffff;
    write({Mode::DataRegister, counter}, Size::Word, count);
    if (count == 0xffff)
        cycles += 4;
    else
        pc = static_cast<uint32_t>(instruction.second.value);
}

// Chk takes an exception unless 0 <= value <= bound. N tells the handler which end was passed.
void Cpu68000::checkBounds(const Instruction& instruction) {
    const Size size = instruction.size;
    const int32_t bound = signExtended(read(instruction.first, size), size);
    const int32_t value = signExtended(read(instruction.second, size), size);
    alu.negative = value < 0;
    if (value < 0 || value > bound) raise(kChkVector, "chk found a value out of bounds");
}

// An instruction that passes its last operand, the target, through the ALU, and mostly writes the result back there.
void Cpu68000::compute(const Instruction& instruction) {
    const Mnemonic mnemonic = instruction.mnemonic;
    const bool hasSource = instruction.second.mode != Mode::None;
    Size size = instruction.size;

    // Without a source, a shift goes by one bit. No other such instruction looks at it.
    uint32_t source = hasSource ? read(instruction.first, size) : 1;
    const Location target = locate(hasSource ? instruction.second : instruction.first, size);

    // An address register takes part whole, so a word is sign-extended. Adding to it or subtracting changes no flag.
    if (target.mode == Mode::AddressRegister) {
        source = static_cast<uint32_t>(signExtended(source, size));
        size = Size::Long;
        if (mnemonic != Cmpa) {
            const bool adds = mnemonic == Adda || mnemonic == Addq;
            registers[target.where] += adds ? source : -source;
            return;
        }
    }

    // A count or a bit's number in a register affects the time, which m68k::cycles could not know. A shift takes 2
    // cycles for each bit, and changing a bit in a register's upper word takes 2 more than in its lower one.
    const bool shifts = isShiftOrRotation(mnemonic);
    const uint32_t shiftCount = source % 64;
    if (hasSource && instruction.first.mode == Mode::DataRegister) {
        if (shifts) cycles += uint64_t{2} * shiftCount;
        if (changesBit(mnemonic) && size == Size::Long && source % 32 >= 16) cycles += 2;
    }

    // For `andi #1,ccr` and its like, the write replaces the flags that the ALU has just set.
    const uint32_t value = read(target, size);
    const uint32_t result =
        shifts ? alu.shift(mnemonic, size, shiftCount, value) : alu.operate(mnemonic, size, source, value);
    const bool writesBack = hasSource ? m68k::accessOfSecond(mnemonic).writes : mnemonic != Tst;
    if (writesBack) write(target, size, result);
}

void Cpu68000::multiply(const Instruction& instruction) {
    const uint32_t source = read(instruction.first, Size::Word);

    // Mulu takes 2 cycles for each one in the source, and muls for each bit that differs from the one below it. For an
    // immediate, m68k::cycles has counted them.
    if (instruction.first.mode != Mode::Immediate) {
        const uint32_t slowSteps = instruction.mnemonic == Muls ? (source ^ source << 1) & 0xffff : source;
        cycles += 2 * static_cast<uint64_t>(std::popcount(slowSteps));
    }

    uint32_t& target = registers[instruction.second.base];
    target = alu.multiply(instruction.mnemonic, source, target);
}

void Cpu68000::divide(const Instruction& instruction) {
    const uint32_t source = read(instruction.first, Size::Word);
    if (source == 0) return raise(kZeroDivideVector, "division by zero");

    // A quotient that is too large sets V and leaves the register as it was.
    uint32_t& target = registers[instruction.second.base];
    target = alu.divide(instruction.mnemonic, source, target).value_or(target);
}

// Whatever the mode, the registers lie in memory in ascending order, from d0 to a7. So a store to -(a0) can be done
// upwards like the others, from the address where it will end.
void Cpu68000::moveMultiple(const Instruction& instruction) {
    const bool stores = instruction.first.mode == Mode::RegisterList;
    const m68k::Operand& list = stores ? instruction.first : instruction.second;
    const m68k::Operand& place = stores ? instruction.second : instruction.first;
    const auto set = static_cast<m68k::RegisterSet>(list.value);
    const Size size = instruction.size;

    // `locate` would step the base register by one operand, instead of by all.
    const bool steps = stepsBaseRegister(place.mode);
    uint32_t lowest = steps ? registers[place.base] : locate(place, size).where;
    if (place.mode == Mode::PreDecrement) lowest -= static_cast<uint32_t>(std::popcount(set)) * bytesOf(size);

    // Unlike any other move, a word that is loaded is sign-extended even into a data register.
    uint32_t address = lowest;
    for (size_t number = 0; number < registers.size(); ++number) {
        if ((set >> number & 1) == 0) continue;
        if (stores)
            store(address, size, registers[number]);
        else
            registers[number] = static_cast<uint32_t>(signExtended(load(address, size), size));
        address += bytesOf(size);
    }

    // The step comes last. So a base register that is in the list is stored with its first value, and is not loaded.
    if (steps) registers[place.base] = stores ? lowest : address;
}

// Movep moves a register's bytes, the highest first, to or from every second address. That is where the registers of an
// 8-bit device lie on the 16-bit bus.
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
