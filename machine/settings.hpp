// The choices that hold for one whole program: from the command line, and from its directives.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "machine/machine.hpp"

namespace poly8 {

// -O0, -O2, -Os and -O1. The driver turns the last into attempts at the other two, so no stage sees it.
enum class Optimization : uint8_t { None, Speed, Size, Thrifty };

// Limits on what the optimizer pays for speed. The defaults are those of -O2, and -O1 tries tighter ones.
struct Allowance {
    int bytes = INT32_MAX;  // for all copies of code, and likewise for any one large table or helper
    float price = 1;        // a byte must save this many times the usual cycles

    // Whether bytes may go to speed even in code that is not known to run often.
    bool isGenerous() const { return price == 1; }
};

// Whose routines compute with floats: the library's own, or those of the machine's BASIC ROM.
enum class FloatChoice : uint8_t { Own, Rom, RomIfPossible };

// Where variables or memory slabs without initial values go.
enum class Placement : uint8_t { AfterProgram, GoldenRam, HighRam, FixedAddress };

// Addresses that are not free for the program's code and variables.
struct Reservation {
    enum class Kind : uint8_t {
        Device,
        NoRam,      // ROM, or nothing at all
        System,     // zero page, the stack, the system's variables, the screen
        Registers,  // cx16.r0 to r15
        Library,    // what a module of the library takes at a fixed address, such as a bitmap
        Mapped,     // a memory-mapped variable
        Numbered,   // what the program writes or calls at an address that it gives as a number
        OpenEnded,  // the same where only the start is known: the range is as far as it may reach
    };

    Kind kind = Kind::Device;
    AddressRange range;
    std::string name;  // for messages: "the I/O chips"
    Span span;         // where the program asks for it, if it does
};

struct Settings {
    // From the command line.
    Optimization optimization = Optimization::Speed;
    Allowance allowance;
    bool checks = false;             // bounds, null pointers and division by zero stop the program
    bool asserts = false;            // assert and assert_eq are compiled
    bool verify = false;             // the IR is verified after every pass
    bool warnImplicitCasts = false;  // each silent widening gets a warning
    FloatChoice floats = FloatChoice::Own;
    Placement variables = Placement::AfterProgram;
    Placement slabs = Placement::AfterProgram;
    uint32_t variablesAddress = 0;  // for FixedAddress
    uint32_t highRamBank = 1;

    // From directives, or else from the machine.
    OutputType outputType = OutputType::Prg;
    Launcher launcher = Launcher::Basic;
    uint32_t loadAddress = 0;
    uint32_t memtop = 0;
    ZeroPageMode zeroPageMode = ZeroPageMode::KernalSafe;
    bool choosesZeroPageMode = false;  // it has a %zeropage directive
    AddressRanges zeroPageReserved;
    AddressRanges zeroPageAllowed;  // empty allows all
    bool noSysinit = false;
    bool romable = false;              // code never modifies itself, and writable data is copied to RAM at start-up
    bool horizontalMirroring = false;  // of a NES cartridge's name tables

    // From what the program turns out to use.
    std::vector<Reservation> reserved;  // besides the machine's own: see reserved_memory.hpp
    bool keepsBasic = false;            // it calls the BASIC ROM, which must therefore stay visible
    bool romFloats = false;             // its floats are the ROM's: see docs/floats.md
};

inline Settings defaultSettings(const Machine& machine) {
    return {.outputType = machine.outputType,
            .launcher = machine.launcher,
            .loadAddress = machine.loadAddress,
            .memtop = machine.memtop,
            .romable = machine.rom.has_value()};
}

}  // namespace poly8
