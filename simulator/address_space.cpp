// A table gives the Kind of each of the 65,536 addresses. It is filled from the machine's description, and on a C64 it
// changes whenever the port maps a layer in or out (address_space.hpp has the terms).
//
// Reading a ROM and storing to the RAM under it are both legal, and programs do them on purpose. So an access to
// covered RAM is a fault only where it shows that the program has lost sight of its own bytes, which are tracked for
// that.
#include "simulator/address_space.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "machine/reserved_memory.hpp"

namespace poly8::simulator {
namespace {

constexpr uint32_t kAddresses = 0x10000;
constexpr uint32_t kPage = 0x100;

// The bits of a 6510's port, by Commodore's names. applyPort says what they select.
constexpr uint8_t kLoRam = 1;
constexpr uint8_t kHiRam = 2;
constexpr uint8_t kCharEn = 4;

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

    // The virtual registers are RAM, though the ranges that are free for a program need not include them.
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

// ---- The 6510's port

void AddressSpace::addWindows() {
    // No layer lies below the low window. What the image stores in a cartridge is in that ROM, not in the RAM.
    for (uint32_t address = kLowWindow.first; address < kAddresses; ++address) {
        const bool isInCartridge = map.rom && map.rom->contains(address);
        isProgramsRam[address] = (contains(map.stored, address) && !isInCartridge) || contains(map.reserved, address);
    }

    // Every layer starts hidden. A cartridge's bytes were loaded into the CPU's memory, and are taken out of it. The
    // simulator does not have the system's ROMs, so they hold zeros. A cartridge of 16 KB takes BASIC's place.
    const auto add = [&](Layer layer, AddressRange range) {
        Window& window = windows.emplace_back(Window{layer, range, std::vector<uint8_t>(range.size())});
        if (isCartridge(layer)) std::swap_ranges(window.bytes.begin(), window.bytes.end(), &cpu.memory[range.first]);
        fill(range, Kind::Ram);
    };
    if (map.rom) add(Layer::CartridgeLow, kLowWindow);
    add(map.rom && map.rom->overlaps(kHighWindow) ? Layer::CartridgeHigh : Layer::Basic, kHighWindow);
    add(Layer::Devices, kDeviceWindow);
    add(Layer::Characters, kDeviceWindow);
    add(Layer::Kernal, kKernalWindow);

    coveredRam.resize(kAddresses);
    cpu.memory[*map.machine.processorPort - 1] = kPortDirectionsAtStart;
    cpu.memory[*map.machine.processorPort] = kPortAtStart;
    applyPort();
}

// Shows the layers that the port selects, as the C64's address decoder does, and hides the others.
void AddressSpace::applyPort() {
    // A 0 in the direction register makes a line an input, which is pulled up to 1.
    const uint16_t port = *map.machine.processorPort;
    const uint8_t lines = cpu.memory[port] | ~cpu.memory[port - 1];
    const bool loRam = (lines & kLoRam) != 0;
    const bool hiRam = (lines & kHiRam) != 0;
    const bool charEn = (lines & kCharEn) != 0;

    // With both LORAM and HIRAM low, all 64 KB are RAM, whatever CHAREN says.
    const auto isSelected = [&](Layer layer) {
        switch (layer) {
            case Layer::CartridgeLow:
            case Layer::Basic: return loRam && hiRam;
            case Layer::CartridgeHigh:
            case Layer::Kernal: return hiRam;
            case Layer::Devices: return (loRam || hiRam) && charEn;
            case Layer::Characters: break;
        }
        return (loRam || hiRam) && !charEn;
    };

    // The devices and the character ROM share a window, so one must leave before the other comes.
    for (Window& window : windows)
        if (!isSelected(window.layer)) hide(window);
    for (Window& window : windows)
        if (isSelected(window.layer)) show(window);
}

void AddressSpace::show(Window& window) {
    if (window.isShown) return;
    window.isShown = true;

    const uint32_t first = window.range.first;
    std::copy_n(&cpu.memory[first], window.range.size(), &coveredRam[first]);
    std::ranges::copy(window.bytes, &cpu.memory[first]);

    // Unlike a ROM, the devices take stores themselves, and none gets through to the RAM.
    std::fill_n(&kinds[first], window.range.size(), window.layer == Layer::Devices ? Kind::Device : Kind::CoveredRam);
}

void AddressSpace::hide(Window& window) {
    if (!window.isShown) return;
    window.isShown = false;

    const uint32_t first = window.range.first;
    std::copy_n(&cpu.memory[first], window.range.size(), window.bytes.data());
    std::copy_n(&coveredRam[first], window.range.size(), &cpu.memory[first]);
    std::fill_n(&kinds[first], window.range.size(), Kind::Ram);
}

void AddressSpace::uncoverRam() {
    for (Window& window : windows) hide(window);
}

// Without a port, everything is always there.
bool AddressSpace::isShown(Layer layer) const {
    const auto window = std::ranges::find(windows, layer, &Window::layer);
    return window == windows.end() || window->isShown;
}

// The answer must hold for the whole run, so a page in a window is never plain, even while it shows RAM.
bool AddressSpace::isPlainRam(uint8_t page) const {
    const AddressRange range{page * kPage, (page + 1U) * kPage - 1};
    if (std::ranges::any_of(windows, [&](const Window& window) { return window.range.overlaps(range); })) return false;
    if (constantAt(map.constants, range.first, kPage) != nullptr) return false;
    return std::count(&kinds[range.first], &kinds[range.last] + 1, Kind::Ram) == kPage;
}

// The address must be covered.
const AddressSpace::Window& AddressSpace::windowAt(uint16_t address) const {
    return *std::ranges::find_if(
        windows, [&](const Window& window) { return window.isShown && window.range.contains(address); });
}

const char* AddressSpace::nameOf(Layer layer) {
    switch (layer) {
        case Layer::CartridgeLow:
        case Layer::CartridgeHigh: return "the cartridge";
        case Layer::Basic: return "BASIC's ROM";
        case Layer::Devices: return "the devices";
        case Layer::Characters: return "the character ROM";
        case Layer::Kernal: break;
    }
    return "the KERNAL's ROM";
}

// The end of a message about a covered address.
std::string AddressSpace::describeCover(uint16_t address) const {
    const uint16_t port = *map.machine.processorPort;
    return fmt::format("under {}, which ${:02x} = ${:02x} has mapped in", nameOf(windowAt(address).layer), port,
                       cpu.memory[port]);
}

// Whether what covers this address is a byte of the program's own cartridge.
bool AddressSpace::isProgramsRom(uint16_t address) const {
    return isCartridge(windowAt(address).layer) && contains(map.stored, address);
}

// ---- Accesses

uint8_t AddressSpace::read(uint16_t address) {
    switch (kinds[address]) {
        case Kind::Mirror: return cpu.memory[map.machine.unmirrored(address)];
        case Kind::Missing:
            throw AccessFault{fmt::format("read of ${:04x}, where this machine has no memory and no device", address)};
        case Kind::CoveredRam: return readCovered(address);
        default: return cpu.memory[address];
    }
}

// A program may well read a ROM. But where it has put something of its own underneath, it most likely means that.
uint8_t AddressSpace::readCovered(uint16_t address) {
    if (isProgramsRam[address] && !isProgramsRom(address)) {
        // A font is commonly copied from the character ROM to the RAM under it, so there only the image's bytes count.
        const bool mayWantFont = windowAt(address).layer == Layer::Characters && !contains(map.stored, address);
        if (!mayWantFont)
            throw AccessFault{
                fmt::format("read of ${:04x}: the program's byte there lies {}", address, describeCover(address))};
    }

    lastRomRead = address;
    return cpu.memory[address];
}

void AddressSpace::write(uint16_t address, uint8_t value) {
    // Where the devices or the RAM under a cartridge take the store, it does not reach the data.
    const bool isHidden =
        kinds[address] == Kind::Device || (map.rom && map.rom->contains(address) && kinds[address] == Kind::Ram);
    if (const ConstantData* data = isHidden ? nullptr : constantAt(map.constants, address))
        throw AccessFault{describeStoreTo(data)};

    switch (kinds[address]) {
        case Kind::Mirror: cpu.memory[map.machine.unmirrored(address)] = value; return;
        case Kind::Rom: throw AccessFault{fmt::format("store to ${:04x}, which is ROM", address)};
        case Kind::Missing:
            throw AccessFault{fmt::format("store to ${:04x}, where this machine has no memory and no device", address)};
        case Kind::CoveredRam: return writeCovered(address, value);
        case Kind::Ram: isProgramsRam[address] = true; break;
        case Kind::Device: break;
    }

    // The port and its direction register are the first two addresses. A description lists them among its devices, so
    // that stores to them come here.
    cpu.memory[address] = value;
    if (map.machine.processorPort && address <= *map.machine.processorPort) applyPort();
}

// The store goes to the RAM underneath.
void AddressSpace::writeCovered(uint16_t address, uint8_t value) {
    // A program that tries to change its own cartridge would read the old value back.
    const bool isSameAsRom = value == cpu.memory[address];
    if (isProgramsRom(address) && !isSameAsRom)
        throw AccessFault{fmt::format("store to ${:04x}, which is ROM", address)};
    coveredRam[address] = value;

    // A byte that was just copied from the ROM above it reads the same either way, so a later read is no mistake.
    const bool copiesRom = isSameAsRom && lastRomRead == address;
    if (!copiesRom) isProgramsRam[address] = true;
}

void AddressSpace::checkFetchOutsideRam(uint16_t address) {
    // The CPU fetches straight from its memory, so an instruction in a mirror is first copied to that address.
    constexpr uint16_t kLongestInstruction = 3;
    const Kind kind = kinds[address];
    if (kind == Kind::Mirror)
        for (uint16_t at = address; at != address + kLongestInstruction && kinds[at] == Kind::Mirror; ++at)
            cpu.memory[at] = read(at);

    const bool isUnderDevices = kind == Kind::Device && !windows.empty() && kDeviceWindow.contains(address);
    const bool isCovered = kind == Kind::CoveredRam || isUnderDevices;
    if (!isCovered || !isProgramsRam[address]) return;

    // The program has bytes of its own under the layer, yet may mean to run what is on top. That is so for its own
    // cartridge. It is also so for the KERNAL, which is commonly called while graphics lie under it, unless the image
    // itself has put something there.
    const bool callsKernal = windowAt(address).layer == Layer::Kernal && !contains(map.stored, address);
    if (isProgramsRom(address) || callsKernal) return;
    throw AccessFault{fmt::format("the code at ${:04x} cannot run: it lies {}", address, describeCover(address))};
}

}  // namespace poly8::simulator
