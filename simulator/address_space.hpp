// What lies at each address of a simulated 6502 machine, and what the real one would not do there.
//
// The CPU's `memory` always holds what the CPU sees. Where a 6510's port maps a ROM or the devices over RAM, the
// hidden bytes are kept here, and change places with those in `memory` when the port is written.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "machine/machine.hpp"
#include "simulator/cpu6502.hpp"

namespace poly8::simulator {

struct MemoryMap {
    Machine machine;                  // with no ramRegions, all that is nothing else is RAM
    std::optional<AddressRange> rom;  // the part of the machine's `rom` that the image fills
    AddressRanges stored;             // the program's code and data
    AddressRanges reserved;           // its variables
};

// Thrown for an access that the machine would not carry out as the program means it.
struct AccessFault {
    std::string message;
};

class AddressSpace {
public:
    // The CPU comes with the program in its memory.
    AddressSpace(Cpu6502& processor, const MemoryMap& described);

    bool isPlainRam(uint8_t page) const;
    bool showsDevices() const { return isShown(Layer::Devices); }
    bool showsKernal() const { return isShown(Layer::Kernal); }

    // These throw AccessFault.
    uint8_t read(uint16_t address);
    void write(uint16_t address, uint8_t value);
    void checkFetch(uint16_t address) {
        if (kinds[address] != Kind::Ram) checkFetchOutsideRam(address);
    }

    // Leaves the RAM in the CPU's memory, for whoever looks at it after the run.
    void uncoverRam();

private:
    enum class Kind : uint8_t { Ram, Mirror, Device, Rom, Missing, CoveredRam };

    // What a 6510's port can map over RAM.
    enum class Layer : uint8_t { CartridgeLow, CartridgeHigh, Basic, Devices, Characters, Kernal };

    struct Window {
        Layer layer;
        AddressRange range;
        std::vector<uint8_t> bytes;  // while it is hidden
        bool isShown = false;
    };

    void fill(AddressRange range, Kind kind);
    void addWindows();
    void applyPort();
    void show(Window& window, bool isWanted);
    bool isShown(Layer layer) const;
    const Window& windowAt(uint16_t address) const;
    std::string covering(uint16_t address) const;
    uint8_t readCovered(uint16_t address);
    void writeCovered(uint16_t address, uint8_t value);
    void checkFetchOutsideRam(uint16_t address);

    Cpu6502& cpu;
    const MemoryMap& map;
    std::vector<Kind> kinds;  // by address
    std::vector<Window> windows;
    std::vector<uint8_t> coveredRam;     // by address
    std::bitset<0x10000> isProgramsRam;  // it has loaded, reserved or stored something there
    std::optional<uint16_t> lastRomRead;
};

}  // namespace poly8::simulator
