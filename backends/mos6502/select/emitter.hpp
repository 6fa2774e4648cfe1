// A model of the CPU's registers that moves through instructions. It counts their cycles and bytes, and writes them
// down if it is given a place to. The search runs it without output, once for each alternative in each state. The
// winning path is then run again with output, so the code that is written is the code that was priced.
//
// Every live Variable is in a register, at its home, or both. Spilling is lazy: a Variable is stored only when its last
// register is needed or its home is read. One that never needs memory is never stored, and gets no home. A Variable is
// a virtual register of one byte, and its *home* is the byte of memory that holds it while no register does.
#pragma once

#include "backends/mos6502/forms/machine_code.hpp"

namespace poly8::mos6502 {

// What the registers and flags hold between two operations.
struct CpuState {
    Registers held = kNoRegisters;
    Value inFlags = kNone;  // the value that N and Z describe
    uint8_t dirty = 0;      // the registers that hold a Variable which is not at its home
    CarryFlag carry = CarryFlag::Unknown;

    bool operator==(const CpuState&) const = default;
    bool holds(Value value) const { return held[A] == value || held[X] == value || held[Y] == value; }
    bool isDirty(Register which) const { return (dirty & bitOf(which)) != 0; }

    void setDirty(Register which, Value value) {
        held[which] = value;
        dirty |= bitOf(which);
    }
    void drop(Register which) {
        held[which] = kNone;
        dirty &= ~bitOf(which);
    }
};

// The cycles of the instructions that take more than the least, which is 2.
constexpr int kPushCycles = 3;
constexpr int kPullCycles = 4;

// The methods are small and run in the search's innermost loop, so the commonest are in this header.
class Emitter {
public:
    // `dyingValues` marks, by Value, those that are of no use after the current operation. Where that operation assigns
    // a Variable, it is the old value that dies. Code on an edge belongs to no operation, and needs no such marks.
    Emitter(const Routine& source, const CpuState& start, const uint8_t* dyingValues = nullptr, Lines* lines = nullptr)
        : routine(source), state(start), dying(dyingValues), output(lines) {}

    const Routine& routine;
    CpuState state;
    int cycles = 0;
    int bytes = 0;
    Span span;

    bool isDying(Value value) const { return dying[value] != 0; }

    // These make one instruction, and leave it to the caller to bring the state up to date.
    void implied(Mnemonic mnemonic, int time = 2) {
        cycles += time;
        bytes += 1;
        if (output != nullptr) write({.mnemonic = mnemonic});
    }
    void onAccumulator(Mnemonic mnemonic);
    void skipNextIf(Mnemonic branch);  // counted as taken
    // The operand must have been made addressable. `index` is the register for an `address,index`.
    void operate(Mnemonic mnemonic, Value operand, Register index = X);
    void write(Line line);  // counts nothing

    // These make whatever instructions it takes, which may be none, and keep the state true.
    void evict(Register which);      // frees the register, storing its value if no other register has that
    void ensureAtHome(Value value);  // stores it if it is dirty
    void makeAddressable(Value operand, Register index);
    void load(Register which, Value value, Register index = X);
    void loadAll(const Registers& wanted);  // kNone for a register that does not matter
    void transfer(Register from, Register to);
    void setFlagsBy(Register which);
    void setCarry(CarryFlag wanted);
    void convertTo(const CpuState& target);  // the code for an edge between two blocks

    // The operand has been read. If it, or its index, is dying, it need not be stored when its register is taken. That
    // does not hold for what the operation still needs: for `unreadOperand`, or for the address of `result`.
    void finishReading(Value operand, Value unreadOperand = kNone, Value result = kNone);

    // One of these two ends every operation. With no dead values in them, equal states compare equal.
    void forgetDying();
    // The register, which must have been evicted, has the result, and N and Z are set by it. A Memory result is stored
    // at once. The flags are then forgotten, since loading its index may change them.
    void defineResult(Register which, Value result, Register index = X);

private:
    void writeBack(Register which);
    void storeAtHome(Register which, Value value);
    bool tryTransfer(Register to, Value value);
    bool mentions(Value operand, Value value) const;

    const uint8_t* dying;
    Lines* output;
};

// Makes the Variable's home the line's operand, or the Variable itself if it has no home yet.
void setOperandToHome(const Routine& routine, Value variable, Line& line);

}  // namespace poly8::mos6502
