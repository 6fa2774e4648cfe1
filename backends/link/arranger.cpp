// The linker script of a 6502 or 68000 program: what lies in which memory, and in what order. docs/memory.md says what
// users see of it.
//
//   image:      head, start-up code, the blocks in order, other code and data, blocks with an address, tail
//   variables:  data copied from a ROM, cleared variables, uncleared ones, slabs
//
// The head is a launcher or a ROM's header, the tail a ROM's vectors, and a slab is the storage of a memory() call. The
// variables follow the image, unless that is a ROM or the settings put them elsewhere.
//
// No address is chosen here, since the sizes of code are known only to the assembler. It gets *regions*, which are the
// machine's memories, and *segments*, each of which starts at an address or follows another. A segment is a list of
// *chunks*, such as one sub or one variable. To go around reserved memory and the blocks with an address, the assembler
// may leave a gap before any chunk that is not kept adjacent to the one before it.
//
// Terms. The "frame" is the code and data that the CPU's generator puts around the program: head, start-up code and
// tail. It has nothing to do with a stack frame. A "unit" is a Prog8 block. A "library" here is a program that is built
// for another to load and call. `maker` gives out each sub and variable once, so asking for one again adds nothing, and
// `remainingVariables` lists only those that have no place yet.
#include "backends/link/arranger.hpp"

#include <algorithm>
#include <utility>

#include "backends/link/chunks.hpp"
#include "machine/reserved_memory.hpp"
#include "stdlib/names.hpp"

namespace poly8::link {
namespace {

using assembler::Chunk;
using assembler::Segment;
using assembler::SymbolId;
using Units = std::vector<const ir::Unit*>;  // Prog8 blocks

// In bytes: an allowance for a launcher with the bank switchers after it. With less room than this below a `main` that
// has an address, they stay with the other code.
constexpr uint32_t kRoomForBankSwitchers = 256;

bool isAllZeros(const ir::Symbol& variable) {
    return variable.relocations.empty() && std::ranges::count(variable.initial, 0) == std::ssize(variable.initial);
}

bool hasJumpTable(const ir::Unit& unit) {
    return std::ranges::count(unit.items, ir::Item::Kind::Jump, &ir::Item::kind) != 0;
}

// Where the next segment of a region goes. The numbers are indexes of the program's regions and segments.
struct RegionEnd {
    size_t region = 0;
    std::optional<size_t> lastSegment;
    std::optional<size_t> lastFixedBlock;  // the highest block with an address, if the next segment must follow it too
};

class Arranger {
public:
    Arranger(Builder& builder, Frame parts)
        : builder(builder),
          module(builder.module()),
          machine(module.machine),
          settings(module.settings),
          isLibrary(settings.outputType == OutputType::Library),
          program(builder.program()),
          frame(std::move(parts)),
          maker(builder, frame) {}

    void run() {
        program.entry = builder.linkerSymbol(library::kEntryPointLabel);

        // Once it is given out, no block adds it.
        if (Chunks dropped; frame.unusedExit != ir::SymbolId::None) maker.addFunction(frame.unusedExit, dropped);
        addImage();
        addVariables();
        if (!frame.tail.empty())
            add({.name = "vectors", .start = frame.tailAddress, .chunks = {Chunk{.items = std::move(frame.tail)}}});
    }

private:
    // ---- Regions and segments

    RegionEnd addRegion(assembler::Region region) {
        program.regions.push_back(std::move(region));
        return {.region = program.regions.size() - 1};
    }

    size_t add(Segment segment) {
        program.segments.push_back(std::move(segment));
        return program.segments.size() - 1;
    }

    // Adds a segment that has no address of its own, after all that is in the region so far.
    void append(RegionEnd& end, Segment segment) {
        segment.region = end.region;
        segment.follows = end.lastSegment;
        segment.alsoFollows = std::exchange(end.lastFixedBlock, std::nullopt);

        // It may leave gaps for reserved memory and for the blocks with an address.
        segment.goesAround = true;
        if (!end.lastSegment) segment.start = program.regions[end.region].range.first;
        end.lastSegment = add(std::move(segment));
    }

    // Likewise, for a segment that takes memory but has no bytes in the file.
    void appendUnstored(RegionEnd& end, std::string name, Chunks chunks = {}) {
        append(end, {.name = std::move(name), .stored = false, .chunks = std::move(chunks)});
    }

    // An empty chunk that defines a linker symbol. On the 68000 it is even, so that start-up code can work by words.
    Chunk marker(const std::string& name, uint32_t alignment = 1) {
        return {.items = {{assembler::Align{std::max(alignment, machine.wordAlignment())}},
                          {assembler::Label{builder.linkerSymbol(name)}}}};
    }

    // ---- The image

    void addImage() {
        AddressRange memory = imageMemory(machine, settings);
        if (!frame.tail.empty()) memory.last = frame.tailAddress - 1;
        image = addRegion({.name = machine.rom ? "ROM" : "RAM", .range = memory, .readOnly = machine.rom.has_value()});

        // The machine looks for the head at the image's first address. A ROM without one is entered only through its
        // vectors, so it may begin with a gap: the first chunk is then left out of those that are kept adjacent.
        const bool mayBeginWithGap = frame.head.empty() && !frame.tail.empty();
        Chunks code{marker(library::kProgramStartLabel), {.items = std::move(frame.head)}};

        // If `main` has an address, the head stays behind in a segment of its own, and all other code follows `main`.
        Units units = unitsInOrder();
        const auto main = std::ranges::find_if(units, [&](const ir::Unit* unit) { return isMainWithAddress(*unit); });
        if (main != units.end()) {
            addLauncherAndMain(std::exchange(code, {}), **main);
            units.erase(main);
        }

        // A launcher runs into the start-up code. A library's head is a jump to it instead, which is the first row of
        // the library's jump table, so there the start-up code comes after the blocks.
        if (!isLibrary) code.push_back({.items = std::move(frame.startup)});
        if (frame.adjacentExit != ir::SymbolId::None) maker.addFunction(frame.adjacentExit, code);
        keepAdjacent(code, mayBeginWithGap ? 1 : 0);
        if (!isLibrary) addEntrySub(code);

        std::vector<Segment> fixedBlocks = addBlocks(units, code);
        if (isLibrary) {
            code.push_back({.items = std::move(frame.startup)});
            addEntrySub(code);
        }

        addWhatNoBlockLists(code);
        append(image, {.name = "code", .chunks = std::move(code)});
        codeSegment = *image.lastSegment;

        // Variables that follow the image must come after the highest of these too, since the file reaches up to it.
        for (Segment& segment : fixedBlocks) {
            const bool extendsImage = segment.region && !segment.chunks.empty();
            const size_t added = add(std::move(segment));
            if (extendsImage) image.lastFixedBlock = added;
        }
    }

    // The blocks without an address in the order of the source, and then the others from the lowest up. In a library
    // the block with the %jmptable is first, because callers find its rows at fixed offsets from the start.
    Units unitsInOrder() const {
        Units units;
        for (const ir::Unit& unit : module.units) units.push_back(&unit);
        std::ranges::stable_sort(units, {}, [&](const ir::Unit* unit) {
            const bool followsJumpTable = isLibrary && !hasJumpTable(*unit);

            // A missing address sorts before every address, and false before true.
            return std::pair(unit->address, followsJumpTable);
        });
        return units;
    }

    // Adds the blocks without an address to `code`, and gives a segment for each of the others.
    std::vector<Segment> addBlocks(const Units& units, Chunks& code) {
        std::vector<Segment> fixedBlocks;
        for (const ir::Unit* unit : units) {
            if (unit->address) {
                fixedBlocks.push_back(segmentOfFixedBlock(*unit));
                continue;
            }

            const size_t first = code.size();
            maker.addBlock(*unit, code);

            // The rows of a library's jump table go on from the jump in its head, so no gap may come between them.
            const bool continuesHead = isLibrary && unit == units.front() && hasJumpTable(*unit);
            if (continuesHead) keepAdjacent(code, first);
        }
        return fixedBlocks;
    }

    // The address may lie outside the image's memory, and the segment then belongs to no region.
    Segment segmentOfFixedBlock(const ir::Unit& unit) {
        Segment segment{.name = "block " + nameOf(unit), .start = unit.address, .span = unit.span, .isChosen = true};
        if (program.regions[image.region].range.contains(unit.address.value_or(0))) segment.region = image.region;
        maker.addBlock(unit, segment.chunks);
        return segment;
    }

    std::string nameOf(const ir::Unit& unit) const {
        const SymbolId block = builder.scope(unit.scope);
        return program[block].shownName;
    }

    // Only an address above the load address leaves room for a launcher below it. Any other `main` is an ordinary block
    // with an address.
    bool isMainWithAddress(const ir::Unit& unit) const {
        return unit.address && *unit.address > settings.loadAddress && nameOf(unit) == "main";
    }

    // `main $4000 { ... }` moves the whole program up, which is how a program keeps low memory free for graphics:
    //
    //   $0801   the head, and a jump to the start-up code
    //   $4000   main, the start-up code, and all the rest
    void addLauncherAndMain(Chunks launcher, const ir::Unit& main) {
        // A library's head is that jump already.
        if (!isLibrary) {
            // The start-up code may lie under the BASIC ROM, which must then be switched off before the jump.
            // `firstSteps` is the part of the start-up code that does so.
            if (machine.basicRom) launcher.push_back({.items = frame.firstSteps});
            launcher.push_back({.items = {{frame.jump(program.entry)}}});
            if (main.address >= settings.loadAddress + kRoomForBankSwitchers) addBankSwitchers(launcher);
        }
        keepAdjacent(launcher, 0);
        append(image, {.name = "launcher", .chunks = std::move(launcher)});

        Segment segment = segmentOfFixedBlock(main);
        segment.region = image.region;
        image.lastSegment = add(std::move(segment));
    }

    // The bank switchers are the library's subs that run while the BASIC ROM is visible, such as those that turn it off
    // and on. A large program reaches under that ROM, where they could not run, so they come as early as they can.
    // Calling this again adds nothing.
    void addBankSwitchers(Chunks& chunks) {
        const size_t first = chunks.size();
        for (const ir::FunctionId id : module.functionIds()) {
            if (!module[id].is(ir::FromLibrary)) continue;
            const ir::SymbolId sub = module[id].symbol;
            if (std::ranges::count(machine.bankSwitchers, module[sub].name) != 0) maker.addFunction(sub, chunks);
        }

        // The assembler then refuses a layout that puts one under the ROM all the same.
        for (size_t at = first; at < chunks.size(); ++at) chunks[at].runsBesideBasic = true;
    }

    // The sub with which the program begins follows the start-up code. Everything may have been inlined into it, so the
    // bank switchers go before it where they can, which is unless the start-up code runs into it.
    void addEntrySub(Chunks& chunks) {
        if (!frame.runsIntoEntry) addBankSwitchers(chunks);

        const size_t first = chunks.size();
        if (module.entry != ir::FunctionId::None) maker.addFunction(module[module.entry].symbol, chunks);
        if (frame.runsIntoEntry) keepAdjacent(chunks, first);

        // If they could not come before the entry sub, they come right after it, except in a library.
        if (!isLibrary) addBankSwitchers(chunks);
    }

    // The generator's helpers, and the subs and data that the compiler made, such as string literals.
    void addWhatNoBlockLists(Chunks& chunks) {
        for (const SymbolId routine : builder.addedRoutines())
            if (builder.codeOf(routine) != nullptr) maker.addCode(routine, chunks);
        for (const ir::FunctionId function : module.functionIds()) maker.addFunction(module[function].symbol, chunks);

        const auto livesInImage = [&](const ir::Symbol& variable) { return maker.livesInImage(variable); };
        for (const ir::SymbolId id : maker.remainingVariables(livesInImage)) chunks.push_back(maker.withValues(id));
    }

    // ---- The variables

    // The region for a placement is made when it is first asked for.
    RegionEnd& regionFor(Placement placement) {
        // If the machine has no such memory, the layout goes on as usual, and the assembler reports it.
        const bool isMissing = (placement == Placement::GoldenRam && !machine.goldenRam) ||
                               (placement == Placement::HighRam && !machine.highRam);
        if (isMissing) placement = Placement::AfterProgram;

        if (!variableRegions.contains(placement)) variableRegions[placement] = makeRegionFor(placement);
        return variableRegions[placement];
    }

    RegionEnd makeRegionFor(Placement placement) {
        const AddressRange memory = variablesMemory(machine, settings, placement);
        switch (placement) {
            case Placement::GoldenRam: return addRegion({"golden RAM", memory});
            case Placement::HighRam: return addRegion({"high RAM", memory});
            case Placement::FixedAddress: return addRegion({"variable RAM", memory});
            case Placement::AfterProgram: break;
        }

        // A machine that describes no RAM of its own loads the image into RAM, and the variables go on from its end.
        return machine.ram ? addRegion({"RAM", memory}) : image;
    }

    // Each step takes some of the variables that are left, so the order of the steps matters. The empty segments BSS,
    // BSS_NOCLEAR and BSS_SLABS are for what a program's assembly adds by `.section`.
    void addVariables() {
        RegionEnd& afterProgram = regionFor(Placement::AfterProgram);
        RegionEnd& variables = regionFor(settings.variables);
        addCopiedData(variables);
        addClearedVariables(variables);

        // BSS lies before this marker, so that start-up code clears it too.
        Chunks uncleared{marker("prog8_bss_end")};
        addRoomFor(maker.remainingVariables([](const ir::Symbol& each) { return !each.is(ir::Slab); }), uncleared);
        appendUnstored(variables, "uncleared", std::move(uncleared));
        appendUnstored(variables, "BSS_NOCLEAR");

        // Nothing can follow a ROM, so there the slabs go where the variables do.
        const bool slabsFollowVariables = settings.slabs == Placement::AfterProgram && settings.romable;
        RegionEnd& slabRegion = slabsFollowVariables ? variables : regionFor(settings.slabs);
        Chunks slabs;
        addRoomFor(maker.remainingVariables([](const ir::Symbol&) { return true; }), slabs);
        appendUnstored(slabRegion, "slabs", std::move(slabs));
        appendUnstored(slabRegion, "BSS_SLABS");

        // This is sys.progend(), where a program may start a heap.
        appendUnstored(afterProgram, "end", {marker(library::kProgramEndLabel)});
    }

    // The writable data of a ROM. Its addresses are in RAM, but its bytes are stored after the code, at
    // prog8_data_source, and start-up code copies them. In other programs all data is in the image, and this is empty.
    void addCopiedData(RegionEnd& variables) {
        Chunks chunks{marker("prog8_data_start")};
        const auto needsCopying = [](const ir::Symbol& variable) { return !isAllZeros(variable); };
        for (const ir::SymbolId id : maker.remainingVariables(needsCopying)) {
            chunks.push_back(maker.withValues(id));

            // If the RAM runs out, the error can then say why this could not stay in the ROM.
            if (module[id].whyWritable.span.valid()) program.whyInRam[builder.symbol(id)] = module[id].whyWritable;
        }
        chunks.push_back(marker("prog8_data_end"));

        Segment segment{
            .name = "data", .storedAt = builder.linkerSymbol("prog8_data_source"), .chunks = std::move(chunks)};
        if (settings.romable) segment.storedAfter = codeSegment;
        append(variables, std::move(segment));
    }

    // Initial values that are still left are all zeros, and so they are cleared, whatever the variable's traits say.
    void addClearedVariables(RegionEnd& variables) {
        const std::vector<ir::SymbolId> ids = maker.remainingVariables(
            [](const ir::Symbol& variable) { return needsClearing(variable) || !variable.initial.empty(); });

        // The marker is aligned as the first variable is, so that the padding before that need not be cleared.
        Chunks chunks{marker("prog8_bss_start", ids.empty() ? 1 : module[ids.front()].alignment)};
        addRoomFor(ids, chunks);
        appendUnstored(variables, "variables", std::move(chunks));
        appendUnstored(variables, "BSS");
    }

    void addRoomFor(const std::vector<ir::SymbolId>& ids, Chunks& chunks) {
        for (const ir::SymbolId id : ids) chunks.push_back(maker.withRoom(id));
    }

    Builder& builder;
    const ir::Module& module;
    const Machine& machine;
    const Settings& settings;
    const bool isLibrary;  // the program is built as a library, for another to load and call
    assembler::Program& program;
    Frame frame;
    ChunkMaker maker;
    RegionEnd image;
    size_t codeSegment = 0;
    std::map<Placement, RegionEnd> variableRegions;
};

}  // namespace

void arrange(Builder& builder, Frame frame) { Arranger(builder, std::move(frame)).run(); }

}  // namespace poly8::link
