#include "machine/reserved_memory.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace poly8 {
namespace {

using Kind = Reservation::Kind;

constexpr AddressRange kZeroPage{0x0000, 0x00ff};

// Where the description names neither RAM nor anything else.
AddressRanges emptyAddresses(const Machine& machine) {
    if (machine.ramRegions.empty()) return {};
    AddressRanges named = machine.ramRegions;
    for (const AddressRanges* more : {&machine.ioRegions, &machine.systemRom})
        named.insert(named.end(), more->begin(), more->end());
    if (machine.rom) named.push_back(*machine.rom);

    const AddressRange all{0, highestAddress(machine)};
    return Obstacles(all, {}, named).gapsIn(all);
}

std::vector<Reservation> reservedByMachine(const Machine& machine) {
    std::vector<Reservation> all;
    const auto add = [&](Kind kind, const AddressRanges& ranges, const char* name) {
        for (const AddressRange& range : ranges) all.push_back({kind, range, name});
    };
    add(Kind::Device, machine.ioRegions, "the I/O registers");
    if (machine.consolePort && !contains(machine.ioRegions, *machine.consolePort))
        add(Kind::Device, {{*machine.consolePort, *machine.consolePort}}, "the console port");
    add(Kind::NoRam, machine.systemRom, "the system's ROM");
    if (machine.rom) add(Kind::NoRam, {*machine.rom}, "the ROM");
    add(Kind::NoRam, emptyAddresses(machine), "addresses with no RAM");
    if (machine.is6502()) add(Kind::System, {kZeroPage}, "zero page");
    if (machine.is6502()) add(Kind::System, {kStackPage}, "the stack");
    add(Kind::System, machine.systemRam, "the system's own memory");
    add(Kind::System, machine.screen, "the screen");
    return all;
}

// A program may say that it does not run in the machine as it is switched on.
bool isWaived(const Reservation& reservation, const Machine& machine, const Settings& settings, Contents contents) {
    if (machine.rom) return contents == Contents::Image && reservation.kind != Kind::Device;
    const bool holdsStart = reservation.range.contains(settings.loadAddress);

    // Without the system's start-up nothing clears the screen, and a file may load across the vectors to start itself.
    if (reservation.kind == Kind::System && settings.noSysinit)
        return contents == Contents::Image ? settings.loadAddress <= reservation.range.last : holdsStart;

    // Whoever loads a raw file or a library at a ROM's address has put that ROM aside, or is replacing it.
    const bool hasOwnLoader = settings.outputType == OutputType::Raw || settings.outputType == OutputType::Library;
    return reservation.kind == Kind::NoRam && holdsStart && hasOwnLoader &&
           (contents == Contents::Image || !settings.romable);
}

// From `first` up to %memtop, or else as far as there is memory.
AddressRange memoryFrom(uint32_t first, const Machine& machine, const Settings& settings, Contents contents) {
    AddressRange memory{first, first < settings.memtop ? settings.memtop - 1 : highestAddress(machine)};
    std::vector<Reservation> absent = reservedMemory(machine, settings, contents);
    std::erase_if(absent,
                  [](const Reservation& each) { return each.kind != Kind::Device && each.kind != Kind::NoRam; });

    const Obstacles obstacles(memory, absent);
    if (obstacles.ranges().empty()) return memory;
    const AddressRange& top = obstacles.ranges().back();
    if (top.last >= memory.last && top.first > first) memory.last = top.first - 1;
    return memory;
}

}  // namespace

std::vector<Reservation> reservedMemory(const Machine& machine, const Settings& settings, Contents contents) {
    std::vector<Reservation> all = reservedByMachine(machine);
    all.insert(all.end(), settings.reserved.begin(), settings.reserved.end());
    std::erase_if(all, [&](const Reservation& each) { return isWaived(each, machine, settings, contents); });
    return all;
}

void settleOpenEnds(std::vector<Reservation>& reservations, const AddressRanges& chosen) {
    std::erase_if(reservations, [&](const Reservation& each) {
        return each.kind == Kind::OpenEnded && contains(chosen, each.range.first);
    });
    for (Reservation& each : reservations)
        for (const AddressRange& block : chosen)
            if (each.kind == Kind::OpenEnded && each.range.contains(block.first)) each.range.last = block.first - 1;
}

std::string describe(const Reservation& reservation) {
    const auto [first, last] = reservation.range;
    if (reservation.kind == Kind::OpenEnded) return fmt::format("{} (from ${:04x} on)", reservation.name, first);
    if (first == last) return fmt::format("{} (${:04x})", reservation.name, first);
    return fmt::format("{} (${:04x}-${:04x})", reservation.name, first, last);
}

Obstacles::Obstacles(AddressRange memory, const std::vector<Reservation>& reservations, AddressRanges others) {
    for (const Reservation& each : reservations) others.push_back(each.range);
    std::ranges::sort(others, {}, &AddressRange::first);
    for (const AddressRange& range : others) {
        if (!range.overlaps(memory)) continue;
        if (!merged.empty() && range.first <= uint64_t{merged.back().last} + 1)
            merged.back().last = std::max(merged.back().last, range.last);
        else
            merged.push_back(range);
    }
}

uint64_t Obstacles::firstFit(uint64_t address, uint64_t size, uint32_t alignment) const {
    auto next = std::ranges::partition_point(merged, [&](AddressRange range) { return range.last < address; });
    for (; size != 0 && next != merged.end() && next->first < address + size; ++next)
        address = (uint64_t{next->last} + alignment) / alignment * alignment;
    return address;
}

AddressRanges Obstacles::gapsIn(AddressRange memory) const {
    AddressRanges gaps;
    uint64_t next = memory.first;
    for (const AddressRange& range : merged) {
        if (next < range.first) gaps.push_back({static_cast<uint32_t>(next), range.first - 1});
        next = uint64_t{range.last} + 1;
    }
    if (next <= memory.last) gaps.push_back({static_cast<uint32_t>(next), memory.last});
    return gaps;
}

AddressRange imageMemory(const Machine& machine, const Settings& settings) {
    if (machine.rom) return {settings.loadAddress, machine.rom->last};
    return memoryFrom(settings.loadAddress, machine, settings, Contents::Image);
}

AddressRange variablesMemory(const Machine& machine, const Settings& settings, Placement placement) {
    if (placement == Placement::GoldenRam && machine.goldenRam) return *machine.goldenRam;
    if (placement == Placement::HighRam && machine.highRam) return *machine.highRam;
    if (placement == Placement::FixedAddress)
        return memoryFrom(machine.unmirrored(settings.variablesAddress), machine, settings, Contents::Variables);
    if (machine.ram) return {machine.ram->first, std::min(machine.ram->last, settings.memtop - 1)};
    return imageMemory(machine, settings);
}

Obstacles amongVariables(const Machine& machine, const Settings& settings) {
    // Only the layout knows where an open-ended range ends, and the program has yet to fill it.
    std::vector<Reservation> reserved = reservedMemory(machine, settings, Contents::Variables);
    std::erase_if(reserved, [](const Reservation& each) { return each.kind == Kind::OpenEnded; });
    return {variablesMemory(machine, settings, settings.variables), reserved};
}

}  // namespace poly8
