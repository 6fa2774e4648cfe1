// A 68000 that runs the instructions that backends/isa decodes, and counts their cycles with no wait states. A division
// is charged its longest time, as the manual gives it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "machine/isa/m68k_instruction.hpp"
#include "machine/machine.hpp"
#include "simulator/interrupt_source.hpp"

namespace poly8::simulator {

class Cpu68000 {
public:
    static constexpr uint32_t kMemoryBytes = 1 << 24;

    // Everything above the memory. Only whole longs are passed on.
    class Devices {
    public:
        virtual ~Devices() = default;
        virtual uint32_t read(uint32_t address) = 0;
        virtual void write(uint32_t address, uint32_t value) = 0;
    };

    // An exception that has no handler, or that the 68000 cannot go on from. `pc` is then that of its instruction.
    struct Fault {
        std::string message;
    };

    explicit Cpu68000(Devices& attached);

    std::array<uint32_t, 16> registers{};  // d0 to a7
    uint32_t pc = 0;
    uint64_t cycles = 0;
    // Where the program has `ori.b #0,d0`, which is all zeros. Anywhere else, zeros are taken for cleared memory.
    std::set<uint32_t> zeroInstructions;

    // A real 68000 has 24 address lines. QEMU's has all 32.
    uint32_t addressMask = UINT32_MAX;

    // From now on only the machine's own memories answer, and its ROM cannot be written. It must outlive the CPU.
    void keepTo(const Machine& described);

    // These throw Fault.
    const m68k::Instruction& step();
    // Call it before each step. An interrupt waits while it is masked, or its autovector is 0.
    void takeInterrupts(InterruptSource& source);
    uint32_t load(uint32_t address, m68k::Size size);
    void store(uint32_t address, m68k::Size size, uint32_t value);

private:
    struct Decoded {
        uint32_t address = 1;
        uint32_t length = 0;
        std::array<uint8_t, 10> bytes{};
        m68k::Instruction instruction;
        m68k::Cycles time;
    };

    // An operand whose address has been worked out.
    struct Location {
        m68k::Mode mode;
        uint32_t where;  // a register's number, an address, or an immediate's value
    };

    uint32_t decodeAddress(uint32_t address, bool isStore) const;
    const Decoded& fetch();
    void execute(const m68k::Instruction& instruction, m68k::Cycles time);
    void transferControl(const m68k::Instruction& instruction, m68k::Cycles time);
    void change(const m68k::Instruction& instruction);
    uint32_t operate(m68k::Mnemonic mnemonic, m68k::Size size, uint32_t source, uint32_t target);
    uint32_t add(m68k::Size size, uint32_t source, uint32_t target, bool subtracts, bool extends);
    uint32_t addDecimal(uint32_t source, uint32_t target, bool subtracts);
    uint32_t shift(m68k::Mnemonic mnemonic, m68k::Size size, uint32_t count, uint32_t value);
    void multiply(const m68k::Instruction& instruction);
    void divide(const m68k::Instruction& instruction);
    void moveMultiple(const m68k::Instruction& instruction);
    void movePeripheral(const m68k::Instruction& instruction);
    void raise(uint32_t vector, const char* description);

    Location locate(const m68k::Operand& operand, m68k::Size size);
    uint32_t read(Location location, m68k::Size size);
    uint32_t read(const m68k::Operand& operand, m68k::Size size) { return read(locate(operand, size), size); }
    void write(Location location, m68k::Size size, uint32_t value);
    void push(m68k::Size size, uint32_t value);
    uint32_t pop(m68k::Size size);
    uint32_t test(m68k::Size size, uint32_t value);
    bool holds(m68k::Condition condition) const;

    Devices& devices;
    const Machine* machine = nullptr;  // null if all of the memory is RAM
    std::unique_ptr<uint8_t, decltype(&std::free)> memory;
    std::vector<Decoded> cache;
    uint32_t system = 0x2700;  // the upper byte of the status register; the CPU stays in supervisor mode
    uint32_t userStack = 0;
    bool extend = false;
    bool negative = false;
    bool zero = false;
    bool overflow = false;
    bool carry = false;
};

}  // namespace poly8::simulator
