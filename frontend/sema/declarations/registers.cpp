// Numbered registers are parsed from their names, and the others are listed. The bits of `Register::units` are:
//
//     0-15    R0 to R15
//     16-19   the status flags
//     20-     the CPU's own: A, X, Y, FAC1 and FAC2 on a 6502; D0-D7, A0-A6 and FP0-FP7, in groups of eight, on a 68000
//
// The two CPUs share their bits. Only the VM accepts the names of both, and there a signature that mixes them, such as
// @A with @D0, is refused as overlapping.
#include "frontend/sema/declarations/registers.hpp"

#include <algorithm>
#include <charconv>
#include <span>
#include <string>

namespace poly8::sema {
namespace {

using Holds = Register::Holds;

constexpr int kVirtualRegisterCount = 16;

constexpr uint64_t virtualUnit(int number) { return uint64_t{1} << number; }
constexpr uint64_t flagUnit(int number) { return uint64_t{1} << (16 + number); }
constexpr uint64_t cpuUnit(int number) { return uint64_t{1} << (20 + number); }

struct NamedRegister {
    std::string_view name;
    Register described;
};

constexpr NamedRegister kFlags[] = {
    {"Pc", {Holds::Flag, flagUnit(0)}},
    {"Pz", {Holds::Flag, flagUnit(1)}},
    {"Pn", {Holds::Flag, flagUnit(2)}},
    {"Pv", {Holds::Flag, flagUnit(3)}},
};

constexpr uint64_t kUnitA = cpuUnit(0);
constexpr uint64_t kUnitX = cpuUnit(1);
constexpr uint64_t kUnitY = cpuUnit(2);

constexpr NamedRegister k6502Registers[] = {
    {"A", {Holds::Byte, kUnitA}},
    {"X", {Holds::Byte, kUnitX}},
    {"Y", {Holds::Byte, kUnitY}},
    {"AX", {Holds::UpToWord, kUnitA | kUnitX}},
    {"AY", {Holds::UpToWord, kUnitA | kUnitY}},
    {"XY", {Holds::UpToWord, kUnitX | kUnitY}},
    {"FAC1", {Holds::Float, cpuUnit(3)}},
    {"FAC2", {Holds::Float, cpuUnit(4)}},
};

// Registers that are named by a prefix and a number from 0.
struct RegisterFile {
    std::string_view prefix;
    int count;
    Holds holds;
    int firstUnit;
};

constexpr RegisterFile k68000Files[] = {
    {"D", 8, Holds::UpToLong, 0},
    {"A", 7, Holds::UpToLong, 8},  // A7 is the stack pointer
    {"FP", 8, Holds::Float, 16},
};

std::optional<Register> findListed(std::span<const NamedRegister> list, std::string_view name) {
    const auto found = std::ranges::find(list, name, &NamedRegister::name);
    if (found == list.end()) return std::nullopt;
    return found->described;
}

// The 3 of "D3", if it is below `count`.
std::optional<int> numberAfter(std::string_view prefix, std::string_view name, int count) {
    if (!name.starts_with(prefix)) return std::nullopt;

    int number = 0;
    const char* const endOfName = name.data() + name.size();
    const auto [end, fault] = std::from_chars(name.data() + prefix.size(), endOfName, number);
    if (fault != std::errc() || end != endOfName || number >= count) return std::nullopt;
    return number;
}

}  // namespace

bool Register::canHold(const Type& type, const Machine& machine) const {
    if (!type.isScalar()) return false;

    const bool isFloat = type.base()->is(TypeKind::Float);
    switch (holds) {
        case Holds::Flag: return type.is(TypeKind::Bool) || type.is(TypeKind::Ubyte);
        case Holds::Byte: return type.scalarSize == 1;

        // The VM's addresses may have 32 bits, and `str text @AY` must still compile there.
        case Holds::UpToWord: return type.scalarSize <= 2 || (type.isAnyPointer() && machine.cpu == Cpu::Vm);

        case Holds::Long: return type.scalarSize == 4 && !isFloat;
        case Holds::UpToLong: return type.scalarSize <= 4;  // which includes the 68000's floats
        case Holds::Float: return isFloat;
    }
    return false;
}

std::optional<Register> findVirtualRegister(std::string_view name) {
    if (const auto number = numberAfter("R", name, kVirtualRegisterCount))
        return Register{Holds::UpToWord, virtualUnit(*number)};

    // A long takes an even register and the next: R0R1, R2R3 and so on.
    for (int even = 0; even < kVirtualRegisterCount; even += 2)
        if (name == "R" + std::to_string(even) + "R" + std::to_string(even + 1))
            return Register{Holds::Long, virtualUnit(even) | virtualUnit(even + 1)};
    return std::nullopt;
}

std::optional<Register> find68000Register(std::string_view name) {
    for (const RegisterFile& file : k68000Files)
        if (const auto number = numberAfter(file.prefix, name, file.count))
            return Register{file.holds, cpuUnit(file.firstUnit + *number)};
    return std::nullopt;
}

// The VM stands in for either CPU, so it accepts the names of both.
std::optional<Register> findRegister(std::string_view name, const Machine& machine) {
    if (const auto flag = findListed(kFlags, name)) return flag;
    if (const auto inMemory = findVirtualRegister(name)) return inMemory;

    if (machine.cpu != Cpu::M68000)
        if (const auto of6502 = findListed(k6502Registers, name)) return of6502;
    return machine.is6502() ? std::nullopt : find68000Register(name);
}

}  // namespace poly8::sema
