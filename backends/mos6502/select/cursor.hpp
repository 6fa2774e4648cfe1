// A model of the CPU that moves through instructions, counting their cost and, if asked, writing them down.
//
// Every live Variable is in a register, at its home, or both. It is stored only when its last register is needed
// or its home is read, so one that never needs memory is never stored.
#pragma once

#include "backends/mos6502/machine_code.hpp"

namespace poly8::mos6502 {

struct State {
    Registers held = kNoRegisters;
    Value flagged = kNone;  // the value that N and Z describe
    uint8_t dirty = 0;      // the registers that hold a Variable which is not at its home
    Carry carry = Carry::Unknown;

    bool operator==(const State&) const = default;
    bool holds(Value value) const { return held[A] == value || held[X] == value || held[Y] == value; }
    bool isDirty(Register which) const { return (dirty & bitOf(which)) != 0; }
    void drop(Register which) {
        held[which] = kNone;
        dirty &= ~bitOf(which);
    }
};

class Cursor {
public:
    // `fleeting` marks, by value, those that are of no use after the current operation.
    Cursor(const Routine& source, const State& start, const uint8_t* fleetingValues = nullptr, Lines* lines = nullptr)
        : routine(source), state(start), fleeting(fleetingValues), output(lines) {}

    const Routine& routine;
    State state;
    int cycles = 0;
    int bytes = 0;
    Span span;

    bool isFleeting(Value value) const { return fleeting[value] != 0; }

    // These write one instruction and change no state.
    void implied(Mnemonic mnemonic, int time = 2) {
        cycles += time;
        bytes += 1;
        if (output != nullptr) write({.mnemonic = mnemonic});
    }
    void accumulator(Mnemonic mnemonic);
    void skip(Mnemonic branch, uint8_t lines);
    void operate(Mnemonic mnemonic, Value operand, Register index = X);
    void write(Line line);

    void save(Register which);
    void evict(Register which);
    void toMemory(Value value);
    void prepare(Value operand, Register index);  // so that operate() can name it
    void load(Register which, Value value, Register index = X);
    void transfer(Register from, Register to);
    void test(Register which);
    void setCarry(Carry wanted);

    // A fleeting operand that has been read need not be stored, unless the two others still name it.
    void retire(Value operand, Value still = kNone, Value also = kNone);
    void settle();  // forgets the fleeting values
    void define(Register which, Value result, Register index = X);

    void loadAll(const Registers& wanted);
    void reach(const State& target);

private:
    void storeHome(Register which, Value value);
    bool names(Value operand, Value value) const;

    const uint8_t* fleeting;
    Lines* output;
};

void nameHome(const Routine& routine, Value variable, Line& line);  // as the line's operand

inline constexpr std::array kLoads{Mnemonic::Lda, Mnemonic::Ldx, Mnemonic::Ldy};
constexpr std::array kStores{Mnemonic::Sta, Mnemonic::Stx, Mnemonic::Sty};
constexpr std::array kCompares{Mnemonic::Cmp, Mnemonic::Cpx, Mnemonic::Cpy};
constexpr std::array kIncrements{Mnemonic::Inc, Mnemonic::Inx, Mnemonic::Iny};
constexpr std::array kDecrements{Mnemonic::Dec, Mnemonic::Dex, Mnemonic::Dey};

}  // namespace poly8::mos6502
