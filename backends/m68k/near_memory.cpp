#include "backends/m68k/near_memory.hpp"

#include <algorithm>

#include "machine/reserved_memory.hpp"

namespace poly8::m68k {
namespace {

constexpr uint32_t kNearBytes = 0x8000;
constexpr uint32_t kMargin = 256;         // kept free at both ends, for displacements
constexpr uint32_t kRoomForFrames = 512;  // frames that do not fit get long addresses
constexpr uint32_t kLeastStack = 1024;    // in a ROM's RAM; other variables may not reach into it
constexpr uint32_t kMostAlignment = 4;

bool isMovable(const ir::Module& module, const ir::Symbol& symbol) {
    const Placement placement = symbol.is(ir::Slab) ? module.settings.slabs : module.settings.variables;
    const bool isStored = !symbol.initial.empty() || !symbol.relocations.empty();
    return !symbol.removed && symbol.kind == ir::SymbolKind::Variable && symbol.alignment <= kMostAlignment &&
           placement == Placement::AfterProgram && !(isStored && module.settings.romable);
}

// By ir::SymbolId: data whose place among its neighbours matters.
std::vector<bool> findOrdered(const ir::Module& module) {
    std::vector<bool> ordered(module.symbols.size());
    for (const ir::Unit& unit : module.units) {
        const auto isLandmark = [&](const ir::Item& item) {
            return item.kind != ir::Item::Kind::Symbol || module[item.symbol].kind == ir::SymbolKind::Label;
        };
        if (!unit.address && std::ranges::none_of(unit.items, isLandmark)) continue;
        for (const ir::Item& item : unit.items)
            if (item.kind == ir::Item::Kind::Symbol) ordered[index(item.symbol)] = !module[item.symbol].initial.empty();
    }
    return ordered;
}

AddressRanges freeStretches(const ir::Module& module, AddressRange memory) {
    return Obstacles(memory, reservedMemory(module.machine, module.settings, Contents::Variables)).gapsIn(memory);
}

}  // namespace

NearMemory::NearMemory(const ir::Module& source) : module(source) {
    const Machine& machine = module.machine;
    if (machine.rom) {
        // The stack runs down from the variables, so the top must be RAM.
        const AddressRanges free = freeStretches(module, *machine.ram);
        const auto highest =
            std::find_if(free.rbegin(), free.rend(), [](AddressRange each) { return each.size() > 2 * kLeastStack; });
        const AddressRange top = highest != free.rend() ? *highest : *machine.ram;
        last = top.last;
        const uint32_t lowest = std::max(top.first + (top.first == machine.ram->first ? 0 : kLeastStack), -kNearBytes);
        if (lowest < last && last - lowest >= 2 * kMargin) room = last - lowest + 1 - 2 * kMargin;
    } else if (machine.lowRam && module.settings.outputType == OutputType::Elf) {
        // Of a 68000's formats only ELF can load data there without also loading all that lies between.
        first = machine.lowRam->first;
        const uint32_t end = std::min({module.settings.loadAddress, machine.lowRam->last + 1, kNearBytes - kMargin});
        for (const AddressRange& stretch : first < end ? freeStretches(module, {first, end - 1}) : AddressRanges{}) {
            if (stretch.size() <= room) continue;
            first = (stretch.first + kMostAlignment - 1) & ~(kMostAlignment - 1);
            room = stretch.size() - std::min(stretch.size(), first - stretch.first);
        }
    }
    const std::vector<bool> ordered = findOrdered(module);
    std::vector<ir::SymbolId> candidates;
    for (size_t number = 0; number < module.symbols.size(); ++number)
        if (!ordered[number]) candidates.push_back(static_cast<ir::SymbolId>(number));
    choose(std::move(candidates), room - std::min(room, kRoomForFrames));
}

void NearMemory::choose(std::vector<ir::SymbolId> candidates, uint32_t limit) {
    chosen.resize(module.symbols.size());
    std::ranges::stable_sort(candidates, {}, [&](ir::SymbolId id) { return module[id].size; });
    for (const ir::SymbolId id : candidates) {
        const ir::Symbol& symbol = module[id];
        const uint64_t most = uint64_t{symbol.size} + symbol.alignment - 1;
        if (!isMovable(module, symbol) || used + most > limit) continue;
        used += static_cast<uint32_t>(most);
        chosen[index(id)] = true;
    }
}

bool NearMemory::reaches(ir::SymbolId symbol, int32_t offset) const {
    constexpr int64_t kSlack = kMargin / 2;
    return index(symbol) < chosen.size() && chosen[index(symbol)] && offset > -kSlack &&
           offset < module[symbol].size + kSlack;
}

void NearMemory::close(link::Builder& builder) {
    std::vector<ir::SymbolId> added;
    for (size_t number = chosen.size(); number < module.symbols.size(); ++number)
        added.push_back(static_cast<ir::SymbolId>(number));
    choose(std::move(added), room);
    for (size_t number = 0; number < chosen.size(); ++number) {
        if (!chosen[number]) continue;
        const auto id = static_cast<size_t>(builder.symbol(static_cast<ir::SymbolId>(number)));
        assembled.resize(std::max(assembled.size(), id + 1));
        assembled[id] = true;
    }
}

uint32_t NearMemory::start() const {
    if (!module.machine.rom) return first;
    return (last + 1 - used - (used == 0 ? 0 : kMargin)) & ~(kMostAlignment - 1);
}

void NearMemory::place(assembler::Program& program) const {
    assembler::Segment data{.name = "near_data", .start = start()};
    assembler::Segment variables{.name = "near_bss", .follows = program.segments.size(), .stored = false};
    if (module.machine.rom)
        variables.region =
            std::ranges::find(program.regions, "RAM", &assembler::Region::name) - program.regions.begin();
    const auto stays = [&](const assembler::Chunk& chunk) {
        const auto id = static_cast<size_t>(chunk.owner);
        return id >= assembled.size() || !assembled[id];
    };
    for (assembler::Segment& segment : program.segments) {
        const auto moved = std::ranges::stable_partition(segment.chunks, stays);
        if (moved.empty()) continue;
        assembler::Segment& home = segment.stored ? data : variables;

        std::ranges::move(moved, std::back_inserter(home.chunks));
        segment.chunks.erase(moved.begin(), moved.end());
    }
    if (data.chunks.empty()) {
        variables.follows.reset();
        variables.start = start();
    } else {
        program.segments.push_back(std::move(data));
    }
    if (module.machine.rom)
        program.segments.push_back({.name = "stack",
                                    .start = start() - kLeastStack,
                                    .stored = false,
                                    .region = variables.region,
                                    .chunks = {{.items = {{assembler::Reserve{kLeastStack}, {}}}}}});
    if (!variables.chunks.empty()) program.segments.push_back(std::move(variables));
}

}  // namespace poly8::m68k
