// Judges the final layout: each memory holds what was put into it, no segments overlap, and nothing stores to ROM.
//
// The checks themselves are short. Most of this file builds the notes, because a user whose program does not fit needs
// to know by how much, what takes the room, and what could be moved.
//
// Terms. A "region" is one of the machine's memories, a "segment" a run of adjacent addresses, and a "chunk" one sub or
// variable in it. A segment is `stored` if its bytes are in the file, and `isChosen` if the programmer gave its
// address. A "copied" one is stored in the image and runs in RAM, so it takes room in both.
#include "backends/assembler/layout_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "backends/assembler/instruction_set.hpp"
#include "backends/assembler/reservation_check.hpp"

namespace poly8::assembler {
namespace {

using Segments = std::vector<const PlacedSegment*>;

// How many entries a message lists, so that it fits on a screen. The smaller ones are left out.
constexpr size_t kLargestShown = 8;
constexpr size_t kCopiesShown = 3;

constexpr uint64_t k6502MemoryBytes = 0x10000;

// ---- The program is too large

// Lists the subs and variables that take the most room in the segments.
void noteLargest(const Assembled& assembled, const Segments& segments, Diagnostic& diagnostic) {
    std::map<SymbolId, uint64_t> sizeByOwner;
    for (const PlacedSegment* segment : segments)
        for (const Line& line : segment->lines) sizeByOwner[line.chunk->owner] += line.size;

    struct Share {
        uint64_t size;
        std::string name;
    };
    std::vector<Share> shares;
    for (const auto& [owner, size] : sizeByOwner) {
        if (size == 0) continue;
        shares.push_back({size, owner == SymbolId::None ? "padding and start-up" : assembled.qualifiedName(owner)});
    }
    std::ranges::sort(shares, std::greater(), [](const Share& share) { return std::tie(share.size, share.name); });
    shares.resize(std::min(shares.size(), kLargestShown));

    std::string text = "the largest parts are";
    for (const auto& [size, name] : shares) text += fmt::format("\n  {:>7} bytes  {}", size, name);
    diagnostic.note({}, text);
}

// Where the error points. The thing that crosses the end of memory is no more to blame than any other, so this is the
// largest line of the largest chunk, and in the user's own code if there is any.
Span spanToBlame(const Segments& segments, const Sources& sources) {
    std::map<const Chunk*, uint64_t> chunkSizes;
    for (const PlacedSegment* segment : segments)
        for (const Line& line : segment->lines) chunkSizes[line.chunk] += line.size;

    const auto rank = [&](const Line& line) {
        return std::tuple(sources.isUsers(line.span), line.span.valid(), chunkSizes[line.chunk], line.size);
    };
    const Line* largest = nullptr;
    for (const PlacedSegment* segment : segments)
        for (const Line& line : segment->lines)
            if (largest == nullptr || rank(line) > rank(*largest)) largest = &line;
    return largest == nullptr ? Span{} : largest->span;
}

// Data that could have stayed in ROM is the first thing to look at when RAM runs out.
void noteCopies(const Assembled& assembled, const Segments& segments, Diagnostic& diagnostic) {
    std::vector<SymbolId> copied;
    for (const PlacedSegment* segment : segments)
        for (const Line& line : segment->lines)
            if (line.kind == LineKind::Label && assembled.program.whyInRam.contains(line.value.symbol))
                copied.push_back(line.value.symbol);
    std::ranges::stable_sort(copied, std::greater(), [&](SymbolId id) { return assembled.program[id].size; });
    copied.resize(std::min(copied.size(), kCopiesShown));

    for (const SymbolId id : copied) {
        const Note& why = assembled.program.whyInRam.at(id);
        diagnostic.note(why.span, fmt::format("'{}' is in RAM because {}", assembled.qualifiedName(id), why.message));
    }
}

// The size in the error includes the reserved memory that the layout stepped over, which would otherwise puzzle.
void noteReserved(const Assembled& assembled, const Region& region, Diagnostic& diagnostic) {
    std::vector<Reservation> inside = reservedIn(assembled, region.readOnly ? Contents::Image : Contents::Variables);
    std::erase_if(inside, [&](const Reservation& each) { return !each.range.overlaps(region.range); });
    std::ranges::stable_sort(inside, std::greater(), [](const Reservation& each) { return each.range.size(); });
    inside.resize(std::min(inside.size(), kLargestShown));

    for (const Reservation& each : inside)
        diagnostic.note(each.span, fmt::format("that counts {}, which the program has to go around", describe(each)));

    // Where only a start is known, the compiler has had to assume the worst about the end.
    if (std::ranges::count(inside, Reservation::Kind::OpenEnded, &Reservation::kind) != 0)
        diagnostic.note({},
                        "to say where such memory ends, declare a memory-mapped array there, or use memory() instead");
}

// Variables follow the highest block with an address, because the room below it may be meant for the hardware. So a
// high block can make a small program too large.
void noteLastBlock(const Program& program, size_t region, Diagnostic& diagnostic) {
    for (const Segment& segment : program.segments) {
        if (segment.region != region || !segment.alsoFollows) continue;
        const Segment& block = program.segments[*segment.alsoFollows];
        diagnostic.note(block.span, fmt::format("the variables follow {}, at ${:04x}; give it a lower address, or put "
                                                "them below it with --varsaddress",
                                                block.name, block.start.value_or(0)));
    }
}

void checkRegion(const Assembled& assembled, size_t index, const Sources& sources, Diagnostics& diagnostics) {
    const Region& region = assembled.program.regions[index];

    // The end has 64 bits, as a segment that is too large may wrap around the address space.
    Segments inside;
    uint64_t end = 0;
    for (const PlacedSegment& segment : assembled.segments) {
        const std::optional<AddressRange> extent = extentIn(assembled, segment, index);
        if (!extent) continue;
        inside.push_back(&segment);
        end = std::max(end, uint64_t{extent->first} + segment.size);
    }
    if (end <= uint64_t{region.range.last} + 1) return;

    const std::string message = fmt::format(
        "the program is too large: it needs {} bytes of {}, which has {} (${:04x}-${:04x}); that is {} too many",
        end - region.range.first, region.name, region.range.size(), region.range.first, region.range.last,
        end - region.range.last - 1);
    Diagnostic& error = diagnostics.error(spanToBlame(inside, sources), message);
    noteLargest(assembled, inside, error);
    noteReserved(assembled, region, error);
    noteLastBlock(assembled.program, index, error);
    if (!region.readOnly) noteCopies(assembled, inside, error);
}

// ---- Segments that lie outside memory, or on each other

// The addresses [first, end) that a segment takes, either where it runs or where it is stored.
struct Extent {
    uint64_t first;
    uint64_t end;
    const PlacedSegment* segment;
};

Extent extentAt(uint32_t first, const PlacedSegment& segment) {
    return {first, uint64_t{first} + segment.size, &segment};
}

std::string describe(const Extent& extent) {
    return fmt::format("{} (${:04x}-${:04x}, {} bytes)", extent.segment->name, extent.first, extent.end - 1,
                       extent.end - extent.first);
}

// The block that a segment stands for, or the first line of a run that `* = address` began.
Span spanOf(const Assembled& assembled, const PlacedSegment& segment) {
    if (const Segment* given = assembled.givenSegment(segment)) return given->span;
    const auto written = std::ranges::find_if(segment.lines, &Span::valid, &Line::span);
    return written == segment.lines.end() ? Span{} : written->span;
}

// A segment that the programmer has placed outside every region escapes checkRegion(), but it must still exist.
void checkAddressSpace(const Assembled& assembled, Diagnostics& diagnostics) {
    const Machine& machine = assembled.program.machine;
    for (const PlacedSegment& segment : assembled.segments) {
        if (segment.size == 0) continue;
        const Extent stored = extentAt(segment.storedAt, segment);

        if (machine.is6502() && stored.end > k6502MemoryBytes) {
            diagnostics.error(spanOf(assembled, segment), describe(stored) + " goes beyond the end of memory");
            continue;
        }

        // Nothing loads a cartridge's bytes anywhere: they exist only in its ROM.
        if (!machine.rom || !segment.stored) continue;
        const AddressRange rom = *machine.rom;
        if (stored.first >= rom.first && stored.end - 1 <= rom.last) continue;
        const std::string message =
            fmt::format("{} is outside the ROM (${:04x}-${:04x})", describe(stored), rom.first, rom.last);
        diagnostics.error(spanOf(assembled, segment), message)
            .note({}, "give it an address in the ROM; for a place in RAM, declare memory-mapped variables");
    }
}

void checkOverlaps(const Assembled& assembled, Diagnostics& diagnostics) {
    std::vector<Extent> extents;
    for (const PlacedSegment& segment : assembled.segments) {
        if (segment.size == 0) continue;
        extents.push_back(extentAt(segment.start, segment));
        if (segment.storedAt != segment.start) extents.push_back(extentAt(segment.storedAt, segment));
    }

    // In the order of their starts, if any two overlap then two neighbours do. Ties go by the order of the segments.
    std::ranges::sort(extents, {}, [](const Extent& extent) { return std::pair(extent.first, extent.segment); });
    for (size_t index = 1; index < extents.size(); ++index) {
        const Extent& lower = extents[index - 1];
        const Extent& upper = extents[index];
        if (upper.first >= lower.end) continue;

        const Span upperSpan = spanOf(assembled, *upper.segment);
        Diagnostic& error =
            diagnostics.error(upperSpan.valid() ? upperSpan : spanOf(assembled, *lower.segment),
                              fmt::format("{} overlaps {} by {} bytes", describe(upper), describe(lower),
                                          std::min(lower.end, upper.end) - upper.first));
        noteLargest(assembled, {lower.segment}, error);
        if (upper.segment->isChosen || lower.segment->isChosen)
            error.note({}, "choose an address that leaves room for both");
    }
}

// ---- Stores to ROM

bool isInRom(const Assembled& assembled, uint32_t address) {
    // A device may take writes at addresses that read as ROM, as a cartridge's bank register does.
    const Machine& machine = assembled.program.machine;
    if (contains(machine.ioRegions, address) || machine.consolePort == address) return false;
    if (machine.rom) return machine.rom->contains(address);

    // Under `%option romable` on a machine that loads into RAM, the image stands for the ROM.
    return std::ranges::any_of(assembled.segments, [&](const PlacedSegment& segment) {
        return segment.stored && address >= segment.storedAt && address - segment.storedAt < segment.size;
    });
}

// True if the line stores to ROM, which it has then reported. Only the address in the operand is judged, so a store
// through a pointer, or one that an index carries into ROM, is not found.
bool checkStore(const Assembled& assembled, const Line& line, Diagnostics& diagnostics) {
    const int operand = instructionSet(assembled.program.machine.cpu).effects(line.instruction).storesTo;
    if (operand < 0) return false;
    const Expression& target = line.instruction.operands[operand].expression;
    const auto address = static_cast<uint32_t>(assembled.value(target, line.address));

    // `sta table-1,x` is meant to reach the table, whatever lies before that.
    const bool isBeforeSymbol = isRealSymbol(target.symbol) && target.addend < 0 && target.minus == SymbolId::None;
    if (!isInRom(assembled, isBeforeSymbol ? address - target.addend : address)) return false;

    const std::string name = isRealSymbol(target.symbol) ? assembled.qualifiedName(target.symbol) + " at " : "";
    diagnostics.error(line.span, fmt::format("this stores to {}${:04x}, which is in ROM", name, address))
        .note({}, "use a Prog8 variable, or reserve room in '.section BSS'");
    return true;
}

}  // namespace

std::optional<AddressRange> extentIn(const Assembled& assembled, const PlacedSegment& segment, size_t region) {
    if (segment.size == 0) return std::nullopt;
    if (segment.region == region) return segment.runRange();

    // A copied segment also takes room in the region of the segment that it is stored after.
    const Segment* given = assembled.givenSegment(segment);
    if (given != nullptr && given->storedAfter && assembled.program.segments[*given->storedAfter].region == region)
        return segment.storedRange();
    return std::nullopt;
}

void checkLayout(const Assembled& assembled, const Sources& sources, Diagnostics& diagnostics) {
    const size_t errorsBefore = diagnostics.errorCount();
    const auto isSound = [&] { return diagnostics.errorCount() == errorsBefore; };

    // First come the places that the programmer asked for and cannot have.
    const Machine& machine = assembled.program.machine;
    const Settings& settings = assembled.program.settings;
    const auto asksFor = [&](Placement place) { return settings.variables == place || settings.slabs == place; };
    if (asksFor(Placement::GoldenRam) && !machine.goldenRam) diagnostics.error({}, machine.name + " has no golden RAM");
    if (asksFor(Placement::HighRam) && !machine.highRam) diagnostics.error({}, machine.name + " has no high RAM");
    checkChosenAddresses(assembled, sources, diagnostics);

    // Each check would repeat a failure of those before it in less helpful words: a program that is too large also
    // runs into whatever lies after its memory.
    for (size_t index = 0; index < assembled.program.regions.size() && isSound(); ++index)
        checkRegion(assembled, index, sources, diagnostics);
    if (isSound()) checkAddressSpace(assembled, diagnostics);
    if (isSound()) checkOverlaps(assembled, diagnostics);
    if (isSound()) checkReservations(assembled, sources, diagnostics);
}

void checkStores(const Assembled& assembled, Diagnostics& diagnostics) {
    if (!assembled.program.settings.romable) return;

    Span lastReported;
    for (const PlacedSegment& segment : assembled.segments) {
        for (const Line& line : segment.lines) {
            // Stores that are written in Prog8 are checked before code is generated.
            if (line.kind != LineKind::Instruction || !line.handWritten) continue;

            // A `.rept` makes many lines of one statement, which needs only one error.
            if (line.span.valid() && line.span == lastReported) continue;
            if (checkStore(assembled, line, diagnostics)) lastReported = line.span;
        }
    }
}

}  // namespace poly8::assembler
