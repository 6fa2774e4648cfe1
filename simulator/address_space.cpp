#include "simulator/address_space.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "machine/reserved_memory.hpp"

namespace poly8::simulator {
namespace {

constexpr uint32_t kAddresses = 0x10000;
constexpr uint32_t kPage = 0x100;

// The bits of a 6510's port, and what the KERNAL leaves in it and in its direction register, the byte before it.
constexpr uint8_t kLoRam = 1;
constexpr uint8_t kHiRam = 2;
constexpr uint8_t kCharEn = 4;
constexpr uint8_t kPortAtStart = 0x37;
constexpr uint8_t kDirectionsAtStart = 0x2f;

// The windows of the C64's address decoder.
constexpr AddressRange kLowWindow{0x8000, 0x9fff};
constexpr AddressRange kHighWindow{0xa000, 0xbfff};
constexpr AddressRange kDeviceWindow{0xd000, 0xdfff};
constexpr AddressRange kKernalWindow{0xe000, 0xffff};

}  // namespace

AddressSpace::AddressSpace(Cpu6502& processor, const MemoryMap& described)
    : cpu(processor), map(described), kinds(kAddresses, map.machine.ramRegions.empty() ? Kind::Ram : Kind::Missing) {
    const Machine& machine = map.machine;

    // Each of these takes precedence over those before it. RAM under the system's ROM can be switched in by a chip
    // that is not modelled, unless that is a 6510's port.
    for (const AddressRange range : machine.systemRom) fill(range, Kind::Rom);
    for (const AddressRange range : machine.ramMirrors) fill(range, Kind::Mirror);
    for (const AddressRange range : machine.ramRegions) fill(range, Kind::Ram);
    if (map.rom && !machine.processorPort) fill(*map.rom, Kind::Rom);
    if (kinds[machine.virtualRegisters % kAddresses] == Kind::Missing)
        fill({machine.virtualRegisters, machine.virtualRegisters + kVirtualRegisterBytes - 1}, Kind::Ram);
    for (const AddressRange range : machine.ioRegions) fill(range, Kind::Device);
    if (machine.consolePort) kinds[*machine.consolePort] = Kind::Device;
    if (machine.processorPort) addWindows();
}

void AddressSpace::fill(AddressRange range, Kind kind) {
    for (uint32_t address = range.first; address <= range.last && address < kAddresses; ++address)
        kinds[address] = kind;
}

void AddressSpace::addWindows() {
    for (uint32_t address = kLowWindow.first; address < kAddresses; ++address) {
        const bool isInCartridge = map.rom && map.rom->contains(address);
        isProgramsRam[address] = (contains(map.stored, address) && !isInCartridge) || contains(map.reserved, address);
    }

    // A cartridge's bytes have been loaded where its RAM is. The system's ROMs are not here, so they hold zeros.
    const auto add = [&](Layer layer, AddressRange range) {
        Window& window = windows.emplace_back(Window{layer, range, std::vector<uint8_t>(range.size())});
        if (layer <= Layer::CartridgeHigh)
            std::swap_ranges(window.bytes.begin(), window.bytes.end(), &cpu.memory[range.first]);
        fill(range, Kind::Ram);
    };
    if (map.rom) add(Layer::CartridgeLow, kLowWindow);
    add(map.rom && map.rom->overlaps(kHighWindow) ? Layer::CartridgeHigh : Layer::Basic, kHighWindow);
    add(Layer::Devices, kDeviceWindow);
    add(Layer::Characters, kDeviceWindow);
    add(Layer::Kernal, kKernalWindow);

    coveredRam.resize(kAddresses);
    cpu.memory[*map.machine.processorPort - 1] = kDirectionsAtStart;
    cpu.memory[*map.machine.processorPort] = kPortAtStart;
    applyPort();
}

void AddressSpace::applyPort() {
    // A line that is an input is pulled up.
    const uint16_t port = *map.machine.processorPort;
    const uint8_t lines = cpu.memory[port] | ~cpu.memory[port - 1];
    const uint8_t roms = lines & (kLoRam | kHiRam);
    const auto isWanted = [&](Layer layer) {
        switch (layer) {
            case Layer::CartridgeLow:
            case Layer::Basic: return roms == (kLoRam | kHiRam);
            case Layer::CartridgeHigh:
            case Layer::Kernal: return (roms & kHiRam) != 0;
            case Layer::Devices: return roms != 0 && (lines & kCharEn) != 0;
            case Layer::Characters: break;
        }
        return roms != 0 && (lines & kCharEn) == 0;
    };

    // Two layers share a window, so one leaves before the other comes.
    for (const bool wanted : {false, true})
        for (Window& window : windows)
            if (isWanted(window.layer) == wanted) show(window, wanted);
}

void AddressSpace::show(Window& window, bool isWanted) {
    if (window.isShown == isWanted) return;
    window.isShown = isWanted;

    uint8_t* seen = &cpu.memory[window.range.first];
    uint8_t* ram = &coveredRam[window.range.first];
    std::copy_n(seen, window.range.size(), isWanted ? ram : window.bytes.data());
    std::copy_n(isWanted ? window.bytes.data() : ram, window.range.size(), seen);
    const Kind kind = window.layer == Layer::Devices ? Kind::Device : Kind::CoveredRam;
    std::fill_n(&kinds[window.range.first], window.range.size(), isWanted ? kind : Kind::Ram);
}

void AddressSpace::uncoverRam() {
    for (Window& window : windows) show(window, false);
}

// Without a port, everything is always there.
bool AddressSpace::isShown(Layer layer) const {
    const auto window = std::ranges::find(windows, layer, &Window::layer);
    return window == windows.end() || window->isShown;
}

bool AddressSpace::isPlainRam(uint8_t page) const {
    const AddressRange range{page * kPage, (page + 1U) * kPage - 1};
    if (std::ranges::any_of(windows, [&](const Window& window) { return window.range.overlaps(range); })) return false;
    return std::count(&kinds[range.first], &kinds[range.last] + 1, Kind::Ram) == kPage;
}

const AddressSpace::Window& AddressSpace::windowAt(uint16_t address) const {
    return *std::ranges::find_if(
        windows, [&](const Window& window) { return window.isShown && window.range.contains(address); });
}

std::string AddressSpace::covering(uint16_t address) const {
    constexpr std::array kNames{"the cartridge", "the cartridge",     "BASIC's ROM",
                                "the devices",   "the character ROM", "the KERNAL's ROM"};
    const uint16_t port = *map.machine.processorPort;
    return fmt::format("under {}, which ${:02x} = ${:02x} has mapped in",
                       kNames[static_cast<size_t>(windowAt(address).layer)], port, cpu.memory[port]);
}

uint8_t AddressSpace::read(uint16_t address) {
    switch (kinds[address]) {
        case Kind::Mirror: return cpu.memory[map.machine.unmirrored(address)];
        case Kind::Missing:
            throw AccessFault{fmt::format("read of ${:04x}, where this machine has no memory and no device", address)};
        case Kind::CoveredRam: return readCovered(address);
        default: return cpu.memory[address];
    }
}

// A program may well read a ROM. But where it has put something of its own underneath, it means that.
uint8_t AddressSpace::readCovered(uint16_t address) {
    const Layer layer = windowAt(address).layer;
    const bool isOwnRom = layer <= Layer::CartridgeHigh && contains(map.stored, address);

    // Graphics are commonly copied from the character ROM to the RAM under it.
    if (isProgramsRam[address] && !isOwnRom && (layer != Layer::Characters || contains(map.stored, address)))
        throw AccessFault{fmt::format("read of ${:04x}: the program's byte there lies {}", address, covering(address))};
    lastRomRead = address;
    return cpu.memory[address];
}

void AddressSpace::write(uint16_t address, uint8_t value) {
    switch (kinds[address]) {
        case Kind::Mirror: cpu.memory[map.machine.unmirrored(address)] = value; return;
        case Kind::Rom: throw AccessFault{fmt::format("store to ${:04x}, which is ROM", address)};
        case Kind::Missing:
            throw AccessFault{fmt::format("store to ${:04x}, where this machine has no memory and no device", address)};
        case Kind::CoveredRam: return writeCovered(address, value);
        case Kind::Ram: isProgramsRam[address] = true; break;
        case Kind::Device: break;
    }

    cpu.memory[address] = value;
    if (map.machine.processorPort && address <= *map.machine.processorPort) applyPort();
}

// The store goes to the RAM underneath. That is a mistake where it aims at the program's own bytes in a cartridge.
void AddressSpace::writeCovered(uint16_t address, uint8_t value) {
    const bool copiesRom = value == cpu.memory[address] && lastRomRead == address;
    const bool isOwnRom = windowAt(address).layer <= Layer::CartridgeHigh && contains(map.stored, address);
    if (isOwnRom && value != cpu.memory[address])
        throw AccessFault{fmt::format("store to ${:04x}, which is ROM", address)};

    coveredRam[address] = value;
    if (!copiesRom) isProgramsRam[address] = true;
}

void AddressSpace::checkFetchOutsideRam(uint16_t address) {
    constexpr uint16_t kLongestInstruction = 3;
    const Kind kind = kinds[address];
    if (kind == Kind::Mirror)
        for (uint16_t at = address; at != address + kLongestInstruction && kinds[at] == Kind::Mirror; ++at)
            cpu.memory[at] = read(at);

    const bool isCovered =
        kind == Kind::CoveredRam || (kind == Kind::Device && !windows.empty() && kDeviceWindow.contains(address));
    if (!isCovered || !isProgramsRam[address]) return;

    // The KERNAL is called all the while that graphics lie under it, so only the image counts as code there.
    const Layer layer = windowAt(address).layer;
    if (contains(map.stored, address) ? layer > Layer::CartridgeHigh : layer != Layer::Kernal)
        throw AccessFault{fmt::format("the code at ${:04x} cannot run: it lies {}", address, covering(address))};
}

}  // namespace poly8::simulator
