// Which addresses a program's code and variables must keep off, and which memories they fill. The layout goes around
// what is reserved where it can, and refuses the program where it cannot.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "machine/settings.hpp"

namespace poly8 {

constexpr uint32_t kVirtualRegisterBytes = 32;
constexpr AddressRange kStackPage{0x0100, 0x01ff};  // a 6502's

inline uint32_t highestAddress(const Machine& machine) { return machine.pointerSize == 2 ? UINT16_MAX : UINT32_MAX; }

// The image's bytes may lie in ROM, and variables may not.
enum class Contents : uint8_t { Image, Variables };

// What the machine reserves, and then what the program does. The ranges may overlap.
std::vector<Reservation> reservedMemory(const Machine& machine, const Settings& settings, Contents contents);

// An open-ended range stops short of the next block with an address, and one that starts inside such a block is a view
// of it. `chosen` has the ranges that those blocks fill.
void settleOpenEnds(std::vector<Reservation>& reservations, const AddressRanges& chosen);

// "the stack ($0100-$01ff)"
std::string describe(const Reservation& reservation);

// Ranges to step over: in rising order, and none touches the next.
class Obstacles {
public:
    Obstacles() = default;
    // Those of the reservations and of `others` that reach into `memory`.
    Obstacles(AddressRange memory, const std::vector<Reservation>& reservations, AddressRanges others = {});

    // The first address from `address` on, in steps of `alignment`, at which `size` bytes meet no obstacle.
    uint64_t firstFit(uint64_t address, uint64_t size, uint32_t alignment = 1) const;

    // What they leave free of the memory that they were made for.
    AddressRanges gapsIn(AddressRange memory) const;

    const AddressRanges& ranges() const { return merged; }

private:
    AddressRanges merged;
};

// The memory that holds the image, and the one for a placement of variables. One that the machine lacks gives the
// ordinary one.
AddressRange imageMemory(const Machine& machine, const Settings& settings);
AddressRange variablesMemory(const Machine& machine, const Settings& settings, Placement placement);

// What lies between the variables that start-up code clears, and must be left as it is.
Obstacles amongVariables(const Machine& machine, const Settings& settings);

}  // namespace poly8
