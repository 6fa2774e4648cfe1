// A stand-in for the float routines of the BASIC ROMs of the C64, the PET and the X16, at their documented addresses.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "simulator/cpu6502.hpp"

namespace poly8::test {

// It keeps FAC1 and FAC2 in zero page as the ROM does, with the rounding byte, and computes with the host's doubles. So
// it shows what is computed from what, and where a value is rounded, but not the ROM's last digits.
class BasicModel {
public:
    BasicModel(simulator::Cpu6502& cpu, const std::string& target);

    // If the CPU has arrived at a routine, runs it and returns to its caller.
    void step();

    std::vector<std::string> calls;  // the routines' names

private:
    double first() const;
    void setFirst(double value);
    double second() const;
    double stored(uint16_t address) const;
    void round();
    void copyToSecond();
    void loadSecond(uint16_t address);
    void store(uint16_t address);
    uint32_t mantissa() const;
    void setMantissa(uint32_t bits);
    void format();

    bool move(const std::string& name);
    bool calculate(std::string name);
    void convert(const std::string& name);

    simulator::Cpu6502& cpu;
    const bool isX16;
    std::map<uint16_t, std::string> entries;
    uint8_t* fac1;
    uint8_t* fac2;
    uint8_t* roundingByte;
};

}  // namespace poly8::test
