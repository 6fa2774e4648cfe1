// Finds a window of free near memory, and fills it with variables, the smallest first. That gives the most variables a
// short address, and scalars, which are used most, before arrays. The linker lays out all variables as usual, and the
// chosen ones are then moved from its segments into new ones.
//
// Near memory is the lowest and the highest 32 KB, which a one-word address reaches. A frame is a function's static
// memory for spilled values, and comes into being while code is generated. A slab is raw storage from memory().
// Placement::AfterProgram is the default place for variables. A unit is one Prog8 block, as the list of what it holds.
// `romable` means that the image cannot be written when it runs.
#include "backends/m68k/near_memory.hpp"

#include <algorithm>

#include "machine/reserved_memory.hpp"

namespace poly8::m68k {
namespace {

constexpr uint32_t kNearBytes = 0x8000;
constexpr uint32_t kStartOfHighNear = -kNearBytes;  // $ffff8000

// In bytes. Variables keep this far from the ends of near memory, because an operand may lie outside its variable:
// `table[i - 1]` has the displacement table-1. Half of it is for such offsets, and half for a displacement added later.
constexpr uint32_t kMargin = 256;

// In bytes: what the program's own variables leave free for frames. Frames that do not fit get long addresses.
constexpr uint32_t kRoomForFrames = 512;

// In bytes: what is kept for the stack in a ROM's RAM. A program whose other variables reach into it is refused.
constexpr uint32_t kLeastStack = 1024;

// The window's start is aligned to this. A variable that wants more stays where the linker puts it.
constexpr uint32_t kMostAlignment = 4;

bool isMovable(const ir::Module& module, const ir::Symbol& symbol) {
    if (symbol.removed || symbol.kind != ir::SymbolKind::Variable || symbol.alignment > kMostAlignment) return false;

    // Any other placement is one that the user has asked for.
    const Placement placement = symbol.is(ir::Slab) ? module.settings.slabs : module.settings.variables;
    if (placement != Placement::AfterProgram) return false;

    // In a ROM, initial data stays in the image, or in the one stretch that start-up code copies.
    const bool hasInitialData = !symbol.initial.empty() || !symbol.relocations.empty();
    return !(hasInitialData && module.settings.romable);
}

// By ir::SymbolId: the initial data whose place among its neighbours matters. That is so in a Prog8 block that has an
// address, or holds labels, assembly or raw bytes, since a program may build tables of those.
std::vector<bool> findOrdered(const ir::Module& module) {
    const auto isLandmark = [&](const ir::Item& item) {
        return item.kind != ir::Item::Kind::Symbol || module[item.symbol].kind == ir::SymbolKind::Label;
    };

    std::vector<bool> ordered(module.symbols.size());
    for (const ir::Unit& unit : module.units) {
        if (!unit.address && std::ranges::none_of(unit.items, isLandmark)) continue;
        for (const ir::Item& item : unit.items)
            if (item.kind == ir::Item::Kind::Symbol) ordered[index(item.symbol)] = !module[item.symbol].initial.empty();
    }
    return ordered;
}

// In ascending order.
AddressRanges freeStretches(const ir::Module& module, AddressRange memory) {
    return Obstacles(memory, reservedMemory(module.machine, module.settings, Contents::Variables)).gapsIn(memory);
}

}  // namespace

NearMemory::NearMemory(const ir::Module& module) : module(module) {
    // Of a 68000's formats, only ELF can load data into low RAM without also loading all that lies between.
    if (module.machine.rom)
        findWindowAtTopOfRam();
    else if (module.machine.lowRam && module.settings.outputType == OutputType::Elf)
        findWindowBelowProgram();

    const std::vector<bool> ordered = findOrdered(module);
    std::vector<ir::SymbolId> candidates;
    for (size_t number = 0; number < module.symbols.size(); ++number)
        if (!ordered[number]) candidates.push_back(static_cast<ir::SymbolId>(number));
    choose(std::move(candidates), room - std::min(room, kRoomForFrames));
}

void NearMemory::findWindowAtTopOfRam() {
    // The stack runs down from the window, so both need one free stretch: the highest that is more than twice the
    // stack's least room. This sets the stack's top even if the RAM is nowhere near the top of the address space, and
    // the window is empty.
    const AddressRange ram = *module.machine.ram;
    AddressRange top = ram;
    for (const AddressRange& stretch : freeStretches(module, ram))
        if (stretch.size() > 2 * kLeastStack) top = stretch;
    last = top.last;

    // Above something reserved, the stack's room is taken off here. At the start of RAM it competes with the other
    // variables, and the linker judges that.
    const uint32_t stackRoom = top.first == ram.first ? 0 : kLeastStack;
    const uint32_t lowest = std::max(top.first + stackRoom, kStartOfHighNear);
    if (lowest < last && last - lowest >= 2 * kMargin) room = last - lowest + 1 - 2 * kMargin;
}

// The largest free stretch of low RAM.
void NearMemory::findWindowBelowProgram() {
    const AddressRange lowRam = *module.machine.lowRam;

    // A program may be loaded into the low RAM itself, and the window must end below it.
    const uint32_t end = std::min({module.settings.loadAddress, lowRam.last + 1, kNearBytes - kMargin});
    first = lowRam.first;
    if (first >= end) return;

    for (const AddressRange& stretch : freeStretches(module, {lowRam.first, end - 1})) {
        if (stretch.size() <= room) continue;

        first = (stretch.first + kMostAlignment - 1) & ~(kMostAlignment - 1);
        room = stretch.size() - std::min(stretch.size(), first - stretch.first);
    }
}

// `limit` is for all chosen variables together, in bytes.
void NearMemory::choose(std::vector<ir::SymbolId> candidates, uint32_t limit) {
    chosen.resize(module.symbols.size());
    std::ranges::stable_sort(candidates, {}, [&](ir::SymbolId id) { return module[id].size; });

    for (const ir::SymbolId id : candidates) {
        // The linker decides their order, so each is taken to need the most padding that it can.
        const ir::Symbol& symbol = module[id];
        const uint64_t mostBytes = uint64_t{symbol.size} + symbol.alignment - 1;
        if (!isMovable(module, symbol) || used + mostBytes > limit) continue;

        used += static_cast<uint32_t>(mostBytes);
        chosen[index(id)] = true;
    }
}

bool NearMemory::reaches(ir::SymbolId symbol, int32_t offset) const {
    // A frame is newer than `chosen`. It does not count as near while code is generated, though close() may make it so.
    if (index(symbol) >= chosen.size() || !chosen[index(symbol)]) return false;

    constexpr int64_t kFurthestOutside = kMargin / 2;
    return offset > -kFurthestOutside && offset < module[symbol].size + kFurthestOutside;
}

void NearMemory::close(link::Builder& builder) {
    std::vector<ir::SymbolId> added;
    for (size_t number = chosen.size(); number < module.symbols.size(); ++number)
        added.push_back(static_cast<ir::SymbolId>(number));
    choose(std::move(added), room);

    // Only the builder knows the assembler's symbol for each, and place() runs after it has finished.
    for (size_t number = 0; number < chosen.size(); ++number) {
        if (!chosen[number]) continue;

        const auto id = static_cast<size_t>(builder.symbol(static_cast<ir::SymbolId>(number)));
        chosenForAssembler.resize(std::max(chosenForAssembler.size(), id + 1));
        chosenForAssembler[id] = true;
    }
}

uint32_t NearMemory::start() const {
    if (!module.machine.rom) return first;

    // In a ROM's RAM the variables end a margin below the top. With none chosen, the stack gets that room too.
    const uint32_t taken = used == 0 ? 0 : used + kMargin;
    return (last + 1 - taken) & ~(kMostAlignment - 1);
}

void NearMemory::place(assembler::Program& program) const {
    // Those with initial values are in the image, and the others follow them.
    assembler::Segment data{.name = "near_data", .start = start()};
    assembler::Segment variables{.name = "near_bss", .stored = false};
    if (module.machine.rom)
        variables.region =
            std::ranges::find(program.regions, "RAM", &assembler::Region::name) - program.regions.begin();

    const auto stays = [&](const assembler::Chunk& chunk) {
        const auto id = static_cast<size_t>(chunk.owner);
        return id >= chosenForAssembler.size() || !chosenForAssembler[id];
    };
    for (assembler::Segment& segment : program.segments) {
        const auto moved = std::ranges::stable_partition(segment.chunks, stays);
        std::ranges::move(moved, std::back_inserter(segment.stored ? data.chunks : variables.chunks));
        segment.chunks.erase(moved.begin(), moved.end());
    }

    if (data.chunks.empty()) {
        variables.start = start();
    } else {
        variables.follows = program.segments.size();
        program.segments.push_back(std::move(data));
    }

    // As a segment, the stack's least room is protected by the assembler's check for overlaps.
    if (module.machine.rom)
        program.segments.push_back({.name = "stack",
                                    .start = start() - kLeastStack,
                                    .stored = false,
                                    .region = variables.region,
                                    .chunks = {{.items = {{assembler::Reserve{kLeastStack}, {}}}}}});
    if (!variables.chunks.empty()) program.segments.push_back(std::move(variables));
}

}  // namespace poly8::m68k
