// A model of the Commander X16's RAM banks and of VERA, as a program sees them. It makes no picture.
#pragma once

#include <array>
#include <vector>

#include "simulator/cpu6502.hpp"

namespace poly8::test {

class X16Model final : public simulator::Device {
public:
    explicit X16Model(simulator::Cpu6502& cpu);

    uint8_t read(uint16_t address) override;
    void write(uint16_t address, uint8_t value) override;

    // Moves the beam on, and enters the handler at CINV as the KERNAL does.
    void step();

    std::vector<uint8_t> audio;  // all that was written to the PCM buffer

private:
    struct Port {
        uint32_t address = 0;
        uint8_t stepBits = 0;
    };

    uint8_t readData(Port& port);
    void writeData(Port& port, uint8_t value);
    void selectBank(uint8_t bank);
    uint8_t& composer(uint16_t address);

    simulator::Cpu6502& cpu;
    std::vector<uint8_t> video = std::vector<uint8_t>(0x20000);
    std::vector<uint8_t> banks = std::vector<uint8_t>(size_t{256} * 0x2000);
    std::array<Port, 2> ports;
    std::array<uint8_t, 256> composerRegisters{};  // four for each value of DCSEL
    uint8_t control = 0;
    uint8_t enabled = 1;
    uint8_t pending = 0;
    uint8_t cacheIndex = 0;
    uint16_t interruptLine = 0;
    uint16_t line = 0;
};

}  // namespace poly8::test
