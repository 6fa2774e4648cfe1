// Which addresses a program's code and variables must keep off, and which memories they fill.
//
// A reservation comes from the machine's description (devices, ROM, the screen) or from the program (a memory-mapped
// variable, a store to a numeric address). The layout goes around reservations where it can, and refuses the program
// where it cannot. Start-up code skips them when it clears the variables. docs/memory.md has the rules for users.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "machine/settings.hpp"

namespace poly8 {

// cx16.r0 to r15, of two bytes each.
constexpr uint32_t kVirtualRegisterBytes = 32;

// A 6502's first two pages.
constexpr AddressRange kZeroPage{0x0000, 0x00ff};
constexpr AddressRange kStackPage{0x0100, 0x01ff};

inline uint32_t highestAddress(const Machine& machine) { return machine.pointerSize == 2 ? UINT16_MAX : UINT32_MAX; }

// What is being placed. It matters because the image's bytes may lie in ROM, and variables may not.
enum class Contents : uint8_t { Image, Variables };

// What the machine reserves, and then what the program does. The ranges may overlap.
std::vector<Reservation> reservedMemory(const Machine& machine, const Settings& settings, Contents contents);

// Bounds the reservations of the kind OpenEnded, once it is known which ranges the blocks with an address of their own
// fill. One that starts inside such a block is only a way to reach that block, and is dropped. Any other stops short of
// the next block.
void boundOpenEndedRanges(std::vector<Reservation>& reservations, const AddressRanges& fixedBlocks);

// For messages: "the stack ($0100-$01ff)".
std::string describe(const Reservation& reservation);

// Ranges for an allocator to step over, merged so that they are in rising order and none touches the next.
class Obstacles {
public:
    Obstacles() = default;

    // Those of the reservations and of `others` that reach into `memory`. They are not clipped to it.
    Obstacles(AddressRange memory, const std::vector<Reservation>& reservations, AddressRanges others = {});

    // `address` if `size` bytes there meet no obstacle, or else the first multiple of `alignment` above it where they
    // do not. The caller checks that the result is still inside its memory, which is why it has 64 bits.
    uint64_t firstFit(uint64_t address, uint64_t size, uint32_t alignment = 1) const;

    // What they leave free of the memory that they were made for.
    AddressRanges gapsIn(AddressRange memory) const;

    const AddressRanges& ranges() const { return merged; }

private:
    AddressRanges merged;
};

// The memory that holds the image. Reservations may lie inside it.
AddressRange imageMemory(const Machine& machine, const Settings& settings);

// The memory for variables with that placement. If the machine lacks it, the one for AfterProgram.
AddressRange variablesMemory(const Machine& machine, const Settings& settings, Placement placement);

// The reservations that lie among the variables, which start-up code must leave as they are when it clears those.
Obstacles amongVariables(const Machine& machine, const Settings& settings);

}  // namespace poly8
