// The memory map of a program:
//
//   image:      head, start-up, the blocks in order, other code and data, blocks with an address, tail
//   variables:  data copied from a ROM, cleared variables, uncleared ones, slabs
//
// The variables follow the image, unless that is a ROM or the settings put them elsewhere. Both go around
// reserved memory, and the image around the blocks with an address: the assembler may leave a gap before any chunk
// that need not stay adjacent to the one before it.
#include "backends/link/arranger.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "machine/reserved_memory.hpp"
#include "stdlib/names.hpp"
#include "support/internal_error.hpp"

namespace poly8::link {
namespace {

using assembler::Align;
using assembler::Chunk;
using assembler::Label;
using assembler::Segment;
using assembler::SymbolId;
using Chunks = std::vector<Chunk>;

// Larger variables go last, so that on a 68000 the small ones stay within reach of short addresses.
constexpr uint32_t kSmallVariable = 64;

// A launcher that has this much room before `main` also takes the subs that run beside the BASIC ROM.
constexpr uint32_t kRoomForBankSwitchers = 256;

bool hasData(const ir::Symbol& symbol) { return !symbol.initial.empty() || !symbol.relocations.empty(); }

bool isZero(const ir::Symbol& symbol) {
    return symbol.relocations.empty() && std::ranges::count(symbol.initial, 0) == std::ssize(symbol.initial);
}

bool hasJumpTable(const ir::Unit& unit) {
    return std::ranges::count(unit.items, ir::Item::Kind::Jump, &ir::Item::kind) != 0;
}

}  // namespace

class Arranger {
public:
    Arranger(Builder& building, Frame parts)
        : builder(building),
          module(building.input),
          machine(module.machine),
          settings(module.settings),
          program(building.output),
          frame(std::move(parts)),
          placed(module.symbols.size()) {}

    void run() {
        program.entry = builder.linkerSymbol(library::kEntryPointLabel);
        findCallers();
        addImage();
        addVariables();
        if (!frame.tail.empty())
            add({.name = "vectors", .start = frame.tailAddress, .chunks = {Chunk{.items = std::move(frame.tail)}}});
    }

private:
    // Where the next segment of a memory goes.
    struct Cursor {
        size_t region = 0;
        std::optional<size_t> last;
        std::optional<size_t> lastBlock;  // the highest block with an address, if the next segment must follow it too
    };

    // Only a specialization's heading lists them.
    void findCallers() {
        for (const ir::Function& function : module.functions) {
            if (function.removed) continue;
            for (const ir::Instruction& call : function.values)
                if (call.op == ir::Op::Call && call.block != ir::BlockId::None &&
                    !module[call.symbol].description.empty())
                    callers[call.symbol].insert(module[call.inlinedAt == ir::InlineSiteId::None
                                                           ? function.symbol
                                                           : module.inlineSites[ir::index(call.inlinedAt)].callee]
                                                    .name);
        }
    }

    size_t add(Segment segment) {
        program.segments.push_back(std::move(segment));
        return program.segments.size() - 1;
    }

    Cursor addRegion(std::string name, AddressRange range, bool readOnly = false) {
        program.regions.push_back({std::move(name), range, readOnly});
        return {program.regions.size() - 1};
    }

    void append(Cursor& cursor, Segment segment) {
        segment.region = cursor.region;
        segment.follows = cursor.last;
        segment.alsoFollows = std::exchange(cursor.lastBlock, std::nullopt);
        segment.goesAround = true;
        if (!cursor.last) segment.start = program.regions[cursor.region].range.first;
        cursor.last = add(std::move(segment));
    }

    Chunk marker(const std::string& name, uint32_t alignment = 1) {
        return {.items = {{Align{std::max(alignment, machine.wordAlignment())}}, {Label{builder.linkerSymbol(name)}}}};
    }

    void addImage() {
        AddressRange memory = imageMemory(machine, settings);
        if (!frame.tail.empty()) memory.last = frame.tailAddress - 1;
        image = addRegion(machine.rom ? "ROM" : "RAM", memory, machine.rom.has_value());
        std::vector<const ir::Unit*> units;
        for (const ir::Unit& unit : module.units) units.push_back(&unit);
        // A library's jump table comes straight after its head.
        const bool isLibrary = settings.outputType == OutputType::Library;
        std::ranges::stable_sort(units, {}, [&](const ir::Unit* unit) {
            return std::pair(unit->address, isLibrary && !hasJumpTable(*unit));
        });

        // Only its vectors lead to a ROM that has no head, so it may begin anywhere.
        const bool mayMove = frame.head.empty() && !frame.tail.empty();
        Chunks code{marker(library::kProgramStartLabel), {.items = std::move(frame.head)}};
        const auto main = std::ranges::find_if(units, [&](auto* unit) { return leadsTheProgram(*unit); });
        if (main != units.end()) {
            addLauncherAndMain(**main, std::exchange(code, {}));
            units.erase(main);
        }
        if (!isLibrary) code.push_back({.items = std::move(frame.startup)});
        join(code, mayMove ? 1 : 0);
        if (!isLibrary) addEntry(code);

        std::vector<Segment> fixed;
        for (const ir::Unit* unit : units) {
            const size_t first = code.size();
            if (unit->address)
                fixed.push_back(segmentOf(*unit));
            else
                addUnit(*unit, code);
            if (isLibrary && unit == units.front() && hasJumpTable(*unit)) join(code, first);
        }
        if (isLibrary) {
            code.push_back({.items = std::move(frame.startup)});
            addEntry(code);
        }
        addTheRest(code);
        append(image, {.name = "code", .chunks = std::move(code)});
        codeSegment = *image.last;

        for (Segment& segment : fixed) {
            const bool isFollowed = segment.region && !segment.chunks.empty();
            const size_t added = add(std::move(segment));
            if (isFollowed) image.lastBlock = added;
        }
    }

    // Allows no gap before the chunks from `first` on.
    static void join(Chunks& chunks, size_t first) {
        for (size_t at = first; at < chunks.size(); ++at) chunks[at].staysAdjacent = true;
    }

    Segment segmentOf(const ir::Unit& unit) {
        Segment segment{.name = "block " + program[builder.scope(unit.scope)].shownName,
                        .start = unit.address,
                        .span = unit.span,
                        .isChosen = true};
        if (program.regions[image.region].range.contains(unit.address.value_or(0))) segment.region = image.region;
        addUnit(unit, segment.chunks);
        return segment;
    }

    void addLauncherAndMain(const ir::Unit& main, Chunks launcher) {
        if (settings.outputType != OutputType::Library) {
            if (machine.basicRom) launcher.push_back({.items = frame.firstSteps});
            launcher.push_back({.items = {{frame.jump(program.entry)}}});
            if (main.address >= settings.loadAddress + kRoomForBankSwitchers) addBankSwitchers(launcher);
        }
        join(launcher, 0);
        append(image, {.name = "launcher", .chunks = std::move(launcher)});
        Segment segment = segmentOf(main);
        segment.region = image.region;
        image.last = add(std::move(segment));
    }

    // These come as early as they can, since a large program reaches under the BASIC ROM.
    void addBankSwitchers(Chunks& chunks) {
        const size_t first = chunks.size();
        for (const ir::FunctionId id : module.functionIds())
            if (module[id].is(ir::FromLibrary) &&
                std::ranges::count(machine.bankSwitchers, module[module[id].symbol].name) != 0)
                addFunction(module[id].symbol, chunks);
        for (size_t at = first; at < chunks.size(); ++at) chunks[at].runsBesideBasic = true;
    }

    void addEntry(Chunks& chunks) {
        if (!frame.runsIntoEntry) addBankSwitchers(chunks);
        const size_t first = chunks.size();
        if (module.entry != ir::FunctionId::None) addFunction(module[module.entry].symbol, chunks);
        if (frame.runsIntoEntry) join(chunks, first);
        if (settings.outputType != OutputType::Library) addBankSwitchers(chunks);
    }

    // What no unit lists.
    void addTheRest(Chunks& chunks) {
        for (const SymbolId routine : builder.routines)
            if (builder.codeOf(routine) != nullptr) addBody(routine, chunks);
        for (const ir::FunctionId function : module.functionIds()) addFunction(module[function].symbol, chunks);
        for (const ir::SymbolId id : take([&](const ir::Symbol& symbol) { return staysInImage(symbol); }))
            chunks.push_back(data(id));
    }

    // If `main` has an address, all that has none follows it, and only the head stays at the load address.
    bool leadsTheProgram(const ir::Unit& unit) const {
        return unit.address > settings.loadAddress && program[builder.scope(unit.scope)].shownName == "main";
    }

    // Whether code starts at the item, or at the first one after it that is no label.
    bool leadsToCode(const ir::Unit& unit, size_t at) const {
        for (; at < unit.items.size(); ++at) {
            const ir::Item& item = unit.items[at];
            if (item.kind != ir::Item::Kind::Symbol) return item.kind != ir::Item::Kind::Bytes;
            if (module[item.symbol].kind != ir::SymbolKind::Label) return false;
        }
        return false;
    }

    void addUnit(const ir::Unit& unit, Chunks& chunks) {
        const SymbolId block = builder.scope(unit.scope);
        const size_t first = chunks.size();
        std::optional<size_t> open;  // the chunk that holds the current run of labels, data and assembly
        const auto addItem = [&](assembler::Item item) {
            if (open != chunks.size() - 1 || chunks.empty()) chunks.push_back({block});
            open = chunks.size() - 1;
            chunks.back().items.push_back(std::move(item));
        };
        for (size_t at = 0; at < unit.items.size(); ++at) {
            const ir::Item& item = unit.items[at];
            if (machine.wordAlignment() > 1 && leadsToCode(unit, at)) addItem({Align{machine.wordAlignment()}});
            switch (item.kind) {
                case ir::Item::Kind::Assembly: addItem(builder.assembly(item.assembly)); break;
                case ir::Item::Kind::Bytes:
                    addItem({assembler::Bytes{{item.bytes.begin(), item.bytes.end()}}, item.span});
                    break;
                case ir::Item::Kind::Align: addItem({Align{item.alignment}, item.span}); break;
                case ir::Item::Kind::Jump: addItem({frame.jump(builder.symbol(item.symbol)), item.span}); break;
                case ir::Item::Kind::Symbol: {
                    const ir::Symbol& symbol = module[item.symbol];
                    if (symbol.removed) break;
                    if (symbol.kind == ir::SymbolKind::Function) addFunction(item.symbol, chunks);
                    if (symbol.kind == ir::SymbolKind::Label) addItem({Label{builder.symbol(item.symbol)}, item.span});
                    if (needsRoom(item.symbol)) addListedData(unit, item.symbol, chunks);
                }
            }
        }
        if (!canBeParted(unit)) join(chunks, first + 1);
    }

    // Assembly may run into what follows it or branch to it, and labels measure what lies between them.
    bool canBeParted(const ir::Unit& unit) const {
        return std::ranges::all_of(unit.items, [&](const ir::Item& item) {
            if (item.kind != ir::Item::Kind::Symbol) return false;
            const ir::Symbol& symbol = module[item.symbol];
            if (symbol.removed || symbol.kind == ir::SymbolKind::Variable) return true;
            return symbol.kind == ir::SymbolKind::Function && module[symbol.function].kind == ir::FunctionKind::Code &&
                   !module[symbol.function].is(ir::Pinned);
        });
    }

    // Where the source gives the place of data that start-up copies to RAM, its first values lie there as well.
    void addListedData(const ir::Unit& unit, ir::SymbolId id, Chunks& chunks) {
        const ir::Symbol& symbol = module[id];
        if (staysInImage(symbol)) {
            chunks.push_back(data(id));
        } else if (hasData(symbol) && (symbol.staysInPlace || (unit.address && symbol.is(ir::Keep)))) {
            Chunk& chunk = chunks.emplace_back(Chunk{builder.scope(unit.scope)});
            if (symbol.alignment > 1) chunk.items.push_back({Align{symbol.alignment}, symbol.span});
            addFirstValues(symbol, chunk);
        }
    }

    void addBody(SymbolId owner, Chunks& chunks) {
        Chunk& chunk = chunks.emplace_back(std::move(builder.bodies[owner]));
        chunk.items.insert(chunk.items.begin(), {Label{owner}, program[owner].span});
        if (machine.wordAlignment() > 1) chunk.items.insert(chunk.items.begin(), {Align{machine.wordAlignment()}});
    }

    void addFunction(ir::SymbolId id, Chunks& chunks) {
        const ir::Function& function = module[module[id].function];
        const bool isPasted = function.kind == ir::FunctionKind::InlineAssembly;
        if (placed[index(id)] || function.removed || function.kind == ir::FunctionKind::External ||
            (isPasted && !function.is(ir::Escapes)))
            return;
        placed[index(id)] = true;
        const SymbolId owner = builder.symbol(id);
        if (builder.codeOf(owner) == nullptr) {
            ensure(function.kind != ir::FunctionKind::Code, "a sub was given no code", module[id].span);
            assembler::Code code;
            for (const ir::AssemblyId piece : function.assembly) code.push_back(builder.assembly(piece));
            if (isPasted) code.push_back({assembler::InlineAssembly{" rts"}});
            builder.setCode(owner, std::move(code));
        }
        addBody(owner, chunks);
        if (module[id].description.empty()) return;
        std::string names;
        for (const std::string& name : callers[id]) names += (names.empty() ? "called by " : ", ") + name;
        std::vector<std::string>& heading = chunks.back().heading;
        if (!names.empty()) heading.insert(heading.begin(), names);
        heading.insert(heading.begin(), module[id].description);
    }

    bool needsRoom(ir::SymbolId id) const {
        const ir::Symbol& symbol = module[id];
        return symbol.kind == ir::SymbolKind::Variable && !symbol.removed && !symbol.zeroPageAddress &&
               !placed[index(id)];
    }

    bool staysInImage(const ir::Symbol& symbol) const {
        return hasData(symbol) && (!settings.romable || symbol.is(ir::ReadOnly));
    }

    // The variables that still need room. The most aligned come first, so that padding does not depend on the start.
    template <typename Predicate>
    std::vector<ir::SymbolId> take(Predicate wanted) {
        std::vector<ir::SymbolId> ids;
        for (size_t at = 0; at < module.symbols.size(); ++at)
            if (const auto id = static_cast<ir::SymbolId>(at); needsRoom(id) && wanted(module[id])) ids.push_back(id);
        std::ranges::stable_sort(ids, {}, [&](ir::SymbolId id) {
            const ir::Symbol& symbol = module[id];
            const uint32_t alignment = symbol.alignment > machine.wordAlignment() ? symbol.alignment : 0;
            return std::tuple(~alignment, !machine.is6502() && symbol.size > kSmallVariable, ~symbol.alignment);
        });
        return ids;
    }

    Chunk labelled(ir::SymbolId id) {
        const ir::Symbol& symbol = module[id];
        placed[index(id)] = true;
        Chunk chunk{builder.symbol(id)};
        if (symbol.alignment > 1) chunk.items.push_back({Align{symbol.alignment}, symbol.span});
        chunk.items.push_back({Label{chunk.owner}, symbol.span});
        return chunk;
    }

    Chunk data(ir::SymbolId id) {
        Chunk chunk = labelled(id);
        addFirstValues(module[id], chunk);
        return chunk;
    }

    void addFirstValues(const ir::Symbol& symbol, Chunk& chunk) {
        std::string bytes(symbol.initial.begin(), symbol.initial.end());
        bytes.resize(symbol.size);
        std::vector<ir::Relocation> relocations = symbol.relocations;
        std::ranges::sort(relocations, {}, &ir::Relocation::offset);
        uint32_t done = 0;
        const auto addBytesUpTo = [&](uint32_t end) {
            if (end > done) chunk.items.push_back({assembler::Bytes{bytes.substr(done, end - done)}, symbol.span});
        };
        for (const ir::Relocation& each : relocations) {
            addBytesUpTo(each.offset);
            const auto size = static_cast<uint8_t>(each.part == ir::AddressPart::Whole ? machine.pointerSize : 1);
            const assembler::Expression value{builder.symbol(each.symbol), each.addend,
                                              static_cast<assembler::Part>(each.part)};
            chunk.items.push_back({assembler::Datum{value, size}, symbol.span});
            done = each.offset + size;
        }
        addBytesUpTo(symbol.size);
    }

    void reserve(const std::vector<ir::SymbolId>& ids, Chunks& chunks) {
        for (const ir::SymbolId id : ids)
            chunks.emplace_back(labelled(id)).items.push_back({assembler::Reserve{module[id].size}, module[id].span});
    }

    // A memory that the machine lacks is reported by the assembler.
    Cursor& cursorFor(Placement placement) {
        if (const auto found = memories.find(placement); found != memories.end()) return found->second;
        const AddressRange memory = variablesMemory(machine, settings, placement);
        if (placement == Placement::GoldenRam && machine.goldenRam)
            return memories[placement] = addRegion("golden RAM", memory);
        if (placement == Placement::HighRam && machine.highRam)
            return memories[placement] = addRegion("high RAM", memory);
        if (placement == Placement::FixedAddress) return memories[placement] = addRegion("variable RAM", memory);
        if (placement != Placement::AfterProgram) return cursorFor(Placement::AfterProgram);
        return memories[placement] = machine.ram ? addRegion("RAM", memory) : image;
    }

    void addVariables() {
        Cursor& ordinary = cursorFor(Placement::AfterProgram);
        Cursor& variables = cursorFor(settings.variables);
        const auto addRoom = [&](Cursor& cursor, std::string name, Chunks chunks = {}) {
            append(cursor, {.name = std::move(name), .stored = false, .chunks = std::move(chunks)});
        };

        Chunks copied{marker("prog8_data_start")};
        for (const ir::SymbolId id : take([](const ir::Symbol& symbol) { return !isZero(symbol); })) {
            copied.push_back(data(id));
            if (module[id].whyWritable.span.valid()) program.whyInRam[builder.symbol(id)] = module[id].whyWritable;
        }
        copied.push_back(marker("prog8_data_end"));
        Segment segment{
            .name = "data", .storedAt = builder.linkerSymbol("prog8_data_source"), .chunks = std::move(copied)};
        if (settings.romable) segment.storedAfter = codeSegment;
        append(variables, std::move(segment));

        const std::vector<ir::SymbolId> ids =
            take([](const ir::Symbol& symbol) { return needsClearing(symbol) || !symbol.initial.empty(); });
        Chunks cleared{marker("prog8_bss_start", ids.empty() ? 1 : module[ids.front()].alignment)};
        reserve(ids, cleared);
        addRoom(variables, "variables", std::move(cleared));
        addRoom(variables, "BSS");
        Chunks uncleared{marker("prog8_bss_end")};
        reserve(take([](const ir::Symbol& symbol) { return !symbol.is(ir::Slab); }), uncleared);
        addRoom(variables, "uncleared", std::move(uncleared));
        addRoom(variables, "BSS_NOCLEAR");

        // Nothing can follow a ROM, so there slabs go where the variables do.
        Cursor& slabs =
            settings.slabs == Placement::AfterProgram && settings.romable ? variables : cursorFor(settings.slabs);
        Chunks blocks;
        reserve(take([](const ir::Symbol&) { return true; }), blocks);
        addRoom(slabs, "slabs", std::move(blocks));
        addRoom(slabs, "BSS_SLABS");
        addRoom(ordinary, "end", {marker(library::kProgramEndLabel)});
    }

    Builder& builder;
    const ir::Module& module;
    const Machine& machine;
    const Settings& settings;
    assembler::Program& program;
    Frame frame;
    std::vector<bool> placed;  // by ir::SymbolId
    std::map<ir::SymbolId, std::set<std::string>> callers;
    Cursor image;
    size_t codeSegment = 0;
    std::map<Placement, Cursor> memories;
};

void arrange(Builder& builder, Frame frame) { Arranger(builder, std::move(frame)).run(); }

}  // namespace poly8::link
