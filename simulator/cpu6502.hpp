// An NMOS 6502 or a 65C02 with 64 KB of RAM, exact in its results and in each instruction's cycles. It does not
// repeat the real chips' extra bus accesses. It knows no machine: simulator.hpp and the tests' models attach devices
// to it, and read and set its registers between steps.
#pragma once

#include <array>
#include <cstdint>

#include "machine/isa/mos6502.hpp"

namespace poly8::simulator {

// What answers at the addresses that are not RAM.
class Device {
public:
    virtual ~Device() = default;
    virtual uint8_t read(uint16_t address) = 0;
    virtual void write(uint16_t address, uint8_t value) = 0;
};

class Cpu6502 {
public:
    // Where the CPU finds the addresses of its three handlers. A brk uses the IRQ's.
    static constexpr uint16_t kNmiVector = 0xfffa;
    static constexpr uint16_t kResetVector = 0xfffc;
    static constexpr uint16_t kIrqVector = 0xfffe;

    // The NES's CPU has the decimal flag, but its arithmetic ignores it.
    explicit Cpu6502(Cpu model, bool hasDecimalMode = true);

    std::array<uint8_t, 0x10000> memory{};
    uint8_t a = 0, x = 0, y = 0;
    uint8_t s = 0xf6;  // the stack's first free byte; a few are in use, as when BASIC starts a program
    uint16_t pc = 0;
    bool negative = false, overflow = false, decimal = false, interruptsOff = false, zero = false, carry = false;
    uint64_t cycles = 0;

    // The device gets every access to an operand in these pages of 256 bytes. Instructions, pointers and the stack
    // always come straight from `memory`.
    void attach(Device& device, uint8_t firstPage, uint8_t lastPage);
    bool hasDevice(uint8_t page) const { return devices[page] != nullptr; }

    const isa::Opcode& next() const { return *opcodes[memory[pc]]; }
    bool step();  // false, and nothing done, at an undocumented opcode or stp
    bool irq();   // false if interrupts are off
    void nmi();

    // The stack is page 1, and grows downwards.
    void push(uint8_t value) { memory[0x100 + s--] = value; }
    uint8_t pull() { return memory[0x100 + ++s]; }
    void pushWord(uint16_t value);
    uint16_t pullWord();

    uint16_t word(uint16_t address) const { return memory[address] | memory[uint16_t(address + 1)] << 8; }
    uint8_t test(uint8_t value);  // sets the N and Z flags from it, and gives it back
    uint8_t status() const;       // the flags as php pushes them
    void setStatus(uint8_t flags);

private:
    enum class Cause : uint8_t { Line, Brk };  // of an interrupt

    uint8_t read(uint16_t at) { return devices[at >> 8] != nullptr ? devices[at >> 8]->read(at) : memory[at]; }
    void write(uint16_t at, uint8_t value);
    uint16_t operandAddress(const isa::Opcode& opcode);
    uint8_t modified(isa::Mnemonic mnemonic, uint8_t value, uint8_t bit);
    void branch(bool taken);
    void add(uint8_t value);
    void subtract(uint8_t value);
    void compare(uint8_t left, uint8_t right);
    void interrupt(uint16_t vector, Cause cause);

    bool isCmos;  // it is a 65C02
    bool hasDecimalMode;
    std::array<const isa::Opcode*, 256> opcodes{};  // by the opcode's byte
    std::array<Device*, 256> devices{};             // by page; null for RAM
};

}  // namespace poly8::simulator
