// A 68000 with 16 MB of memory. It runs the instructions that machine/isa decodes, and counts their cycles with no wait
// states. A division is charged its longest time, as the manual gives it.
//
// It is made to find mistakes, so it stops with a Fault where the real CPU would crash or run on in nonsense. It has no
// user mode and no tracing.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "machine/isa/m68k_instruction.hpp"
#include "machine/machine.hpp"
#include "simulator/alu68000.hpp"
#include "simulator/interrupt_source.hpp"
#include "support/constant_data.hpp"

namespace poly8::simulator {

class Cpu68000 {
public:
    static constexpr uint32_t kMemoryBytes = 1 << 24;

    // What answers from $ff000000 up, where QEMU's board has its devices. Only whole longs are passed on.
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

    // Sorted by address. A store to one is a Fault, so load the program first.
    std::vector<ConstantData> constants;

    // A real 68000 has 24 address lines. QEMU's has all 32.
    uint32_t addressMask = UINT32_MAX;

    // From now on only the machine's own memories answer, and its ROM cannot be written, so load the program first. The
    // description must outlive the CPU.
    void keepTo(const Machine& described);

    // The following four throw Fault.

    // Runs one instruction, and gives it. The reference is good until the next step.
    const m68k::Instruction& step();
    // Call it before each step. An interrupt waits while it is masked, or its autovector is 0.
    void takeInterrupts(InterruptSource& source);
    uint32_t load(uint32_t address, m68k::Size size);
    void store(uint32_t address, m68k::Size size, uint32_t value);

private:
    static constexpr uint32_t kLongestInstruction = 10;  // in bytes

    // An entry of the cache of decoded instructions.
    struct Decoded {
        uint32_t address = 1;  // odd, so that an unused entry matches no instruction
        uint32_t length = 0;
        std::array<uint8_t, kLongestInstruction> bytes{};  // to notice that the code has been changed
        m68k::Instruction instruction;
        m68k::Cycles time;
    };

    // An operand whose address has been worked out.
    struct Location {
        m68k::Mode mode;
        uint32_t where;  // a register's number, an address, or an immediate's value
    };

    enum class Transfer : uint8_t { Load, Store };

    uint32_t decodeAddress(uint32_t address, Transfer transfer) const;
    const Decoded& fetch();

    Location locate(const m68k::Operand& operand, m68k::Size size);
    uint32_t read(Location location, m68k::Size size);
    uint32_t read(const m68k::Operand& operand, m68k::Size size) { return read(locate(operand, size), size); }
    void write(Location location, m68k::Size size, uint32_t value);
    void push(m68k::Size size, uint32_t value);
    uint32_t pop(m68k::Size size);

    void raise(uint32_t vector, const char* description);
    void takeInterrupt(InterruptSource& source, InterruptLine line, uint32_t level);

    void execute(const m68k::Instruction& instruction, m68k::Cycles time);
    void move(const m68k::Instruction& instruction);
    void transferControl(const m68k::Instruction& instruction, m68k::Cycles time);
    void decrementAndBranch(const m68k::Instruction& instruction);
    void checkBounds(const m68k::Instruction& instruction);
    void compute(const m68k::Instruction& instruction);
    void multiply(const m68k::Instruction& instruction);
    void divide(const m68k::Instruction& instruction);
    void moveMultiple(const m68k::Instruction& instruction);
    void movePeripheral(const m68k::Instruction& instruction);

    Devices& devices;
    const Machine* machine = nullptr;  // null if all of the memory is RAM
    std::unique_ptr<uint8_t, decltype(&std::free)> memory;
    std::vector<Decoded> cache;

    // The status register without the flags. After a reset the CPU is in supervisor mode, with all interrupts masked.
    uint32_t systemBits = 0x2700;
    Alu68000 alu;
    uint32_t userStack = 0;  // only kept, for `move usp`
};

}  // namespace poly8::simulator
