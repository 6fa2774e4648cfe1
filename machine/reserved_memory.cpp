// The machine's reservations are listed from its description, the program's are appended, and then those are dropped
// that the program has shown not to apply: see `isWaived`.
#include "machine/reserved_memory.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace poly8 {
namespace {

using Kind = Reservation::Kind;

// Where the description names neither RAM nor anything else.
AddressRanges emptyAddresses(const Machine& machine) {
    // A description that does not list its RAM, as Prog8's do not, may have some anywhere.
    if (machine.ramRegions.empty()) return {};

    AddressRanges named = machine.ramRegions;
    for (const AddressRanges* more : {&machine.ioRegions, &machine.systemRom})
        named.insert(named.end(), more->begin(), more->end());
    if (machine.rom) named.push_back(*machine.rom);

    const AddressRange all{0, highestAddress(machine)};
    return Obstacles(all, {}, named).gapsIn(all);
}

// An error names the first reservation that it meets, so the more specific come first.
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

    if (machine.is6502()) {
        add(Kind::System, {kZeroPage}, "zero page");
        add(Kind::System, {kStackPage}, "the stack");
    }
    add(Kind::System, machine.systemRam, "the system's own memory");
    add(Kind::System, machine.screen, "the screen");
    return all;
}

// Whether `contents` may lie on the reservation after all. The description shows the machine as it is switched on, and
// a program's directives can say that it runs in another state.
bool isWaived(const Reservation& reservation, const Machine& machine, const Settings& settings, Contents contents) {
    // A ROM's image is confined to the ROM anyway, where only a device can be in its way.
    if (machine.rom) return contents == Contents::Image && reservation.kind != Kind::Device;

    const bool holdsLoadAddress = reservation.range.contains(settings.loadAddress);

    // Without the system's start-up nothing clears the screen, and a file may load across the vectors to start itself.
    // So the image may cover any of the system's memory from its load address up. Variables follow it only into the
    // area that the program has chosen to be loaded in.
    if (reservation.kind == Kind::System && settings.noSysinit)
        return contents == Contents::Image ? settings.loadAddress <= reservation.range.last : holdsLoadAddress;

    // Whoever loads a raw file or a library at a ROM's address has banked that ROM out, or is replacing it. A romable
    // program may be doing the latter, so its variables cannot count on RAM there.
    const bool hasOwnLoader = settings.outputType == OutputType::Raw || settings.outputType == OutputType::Library;
    const bool isLoadedOverRom = reservation.kind == Kind::NoRam && holdsLoadAddress && hasOwnLoader;
    return isLoadedOverRom && (contents == Contents::Image || !settings.romable);
}

// From `first` up to %memtop. If `first` lies beyond that, then as far as there is memory.
AddressRange memoryFrom(uint32_t first, const Machine& machine, const Settings& settings, Contents contents) {
    AddressRange memory{first, first < settings.memtop ? settings.memtop - 1 : highestAddress(machine)};

    std::vector<Reservation> notRam = reservedMemory(machine, settings, contents);
    std::erase_if(notRam,
                  [](const Reservation& each) { return each.kind != Kind::Device && each.kind != Kind::NoRam; });
    const Obstacles obstacles(memory, notRam);
    if (obstacles.ranges().empty()) return memory;

    // The layout steps over an obstacle in the middle. One at the top has nothing beyond it, so the memory ends there.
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

void boundOpenEndedRanges(std::vector<Reservation>& reservations, const AddressRanges& fixedBlocks) {
    std::erase_if(reservations, [&](const Reservation& each) {
        return each.kind == Kind::OpenEnded && contains(fixedBlocks, each.range.first);
    });

    for (Reservation& each : reservations)
        for (const AddressRange& block : fixedBlocks)
            if (each.kind == Kind::OpenEnded && each.range.contains(block.first)) each.range.last = block.first - 1;
}

std::string describe(const Reservation& reservation) {
    const auto [first, last] = reservation.range;
    if (reservation.kind == Kind::OpenEnded) return fmt::format("{} (from ${:04x} on)", reservation.name, first);
    if (first == last) return fmt::format("{} (${:04x})", reservation.name, first);
    return fmt::format("{} (${:04x}-${:04x})", reservation.name, first, last);
}

Obstacles::Obstacles(AddressRange memory, const std::vector<Reservation>& reservations, AddressRanges others) {
    AddressRanges all = std::move(others);
    for (const Reservation& each : reservations) all.push_back(each.range);
    std::ranges::sort(all, {}, &AddressRange::first);

    for (const AddressRange& range : all) {
        if (!range.overlaps(memory)) continue;
        const bool touchesPrevious = !merged.empty() && range.first <= uint64_t{merged.back().last} + 1;
        if (touchesPrevious)
            merged.back().last = std::max(merged.back().last, range.last);
        else
            merged.push_back(range);
    }
}

uint64_t Obstacles::firstFit(uint64_t address, uint64_t size, uint32_t alignment) const {
    if (size == 0) return address;

    // Each obstacle that starts before the bytes end pushes them to the first aligned address behind it.
    auto next = std::ranges::partition_point(merged, [&](AddressRange range) { return range.last < address; });
    for (; next != merged.end() && next->first < address + size; ++next)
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

    // A ROM's variables have RAM to themselves. Those of a loaded program follow it in the same memory.
    if (machine.ram) return {machine.ram->first, std::min(machine.ram->last, settings.memtop - 1)};
    return imageMemory(machine, settings);
}

Obstacles amongVariables(const Machine& machine, const Settings& settings) {
    // Only the layout knows where an open-ended range ends. Clearing one does no harm: the program has yet to fill it.
    std::vector<Reservation> reserved = reservedMemory(machine, settings, Contents::Variables);
    std::erase_if(reserved, [](const Reservation& each) { return each.kind == Kind::OpenEnded; });
    return {variablesMemory(machine, settings, settings.variables), reserved};
}

}  // namespace poly8
