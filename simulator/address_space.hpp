// What lies at each address of a simulated 6502 machine. It carries out the accesses that are not to plain RAM, and
// refuses those that cannot do what the program means: a store to ROM, an access where nothing answers, or a read of
// the program's own data while a ROM hides it.
//
// The C64 has RAM at every address. Its CPU, the 6510, has an I/O port at $01, whose low three bits choose whether ROMs
// and the devices are mapped over parts of that RAM. Each thing that can be mapped in is a "layer" here, and its range
// of addresses is its "window". RAM under a layer that is shown is "covered".
//
// The CPU's `memory` always holds what the CPU sees, so that it can fetch from there directly. The hidden bytes are
// kept here, and change places with those in `memory` when the port is written.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "machine/machine.hpp"
#include "simulator/cpu6502.hpp"
#include "support/constant_data.hpp"

namespace poly8::simulator {

// What the KERNAL leaves in a 6510's port and in its direction register, the byte before it: BASIC, the devices and the
// KERNAL are all mapped in.
constexpr uint8_t kPortAtStart = 0x37;
constexpr uint8_t kPortDirectionsAtStart = 0x2f;

struct MemoryMap {
    Machine machine;                      // with no ramRegions, all that is nothing else is RAM
    std::optional<AddressRange> rom;      // the part of the machine's `rom` that the image fills
    AddressRanges stored;                 // the program's code and data
    AddressRanges reserved;               // its variables
    std::vector<ConstantData> constants;  // sorted by address
};

// Thrown for an access that the machine would not carry out as the program means it.
struct AccessFault {
    std::string message;
};

class AddressSpace {
public:
    // The CPU comes with the program in its memory.
    AddressSpace(Cpu6502& processor, const MemoryMap& described);

    // If so, the CPU may access this page of 256 bytes without asking.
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
    enum class Kind : uint8_t {
        Ram,
        Mirror,  // another address of some RAM
        Device,  // not modelled: it keeps what is written, as RAM does
        Rom,
        Missing,     // nothing answers
        CoveredRam,  // a read sees a ROM, and a store goes to the RAM under it
    };

    // What a 6510's port can map over RAM.
    enum class Layer : uint8_t { CartridgeLow, CartridgeHigh, Basic, Devices, Characters, Kernal };

    struct Window {
        Layer layer;
        AddressRange range;
        std::vector<uint8_t> bytes;  // while it is hidden
        bool isShown = false;
    };

    static bool isCartridge(Layer layer) { return layer == Layer::CartridgeLow || layer == Layer::CartridgeHigh; }
    static const char* nameOf(Layer layer);

    void fill(AddressRange range, Kind kind);
    void addWindows();
    void applyPort();
    void show(Window& window);
    void hide(Window& window);
    bool isShown(Layer layer) const;
    const Window& windowAt(uint16_t address) const;
    std::string describeCover(uint16_t address) const;
    bool isProgramsRom(uint16_t address) const;
    uint8_t readCovered(uint16_t address);
    void writeCovered(uint16_t address, uint8_t value);
    void checkFetchOutsideRam(uint16_t address);

    Cpu6502& cpu;
    const MemoryMap& map;
    std::vector<Kind> kinds;  // by address

    // The rest matters only on a machine with a 6510's port.
    std::vector<Window> windows;
    std::vector<uint8_t> coveredRam;      // by address
    std::bitset<0x10000> isProgramsRam;   // it has loaded, reserved or stored something there
    std::optional<uint16_t> lastRomRead;  // to recognize a loop that copies a ROM to the RAM under it
};

}  // namespace poly8::simulator
