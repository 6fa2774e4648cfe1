// An error about room says by how much, and what takes the most of it.
#include "backends/assembler/layout_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "backends/assembler/instruction_set.hpp"
#include "backends/assembler/reservation_check.hpp"

namespace poly8::assembler {
namespace {

constexpr size_t kLargestShown = 8;
constexpr size_t kCopiesShown = 3;

std::string chunkName(const Assembled& assembled, const Chunk* chunk) {
    return chunk->owner == SymbolId::None ? "padding and start-up" : assembled.qualifiedName(chunk->owner);
}

void noteLargest(const Assembled& assembled, const std::vector<const PlacedSegment*>& segments,
                 Diagnostic& diagnostic) {
    std::map<SymbolId, std::pair<uint64_t, const Chunk*>> sizes;
    for (const PlacedSegment* segment : segments) {
        for (const Line& line : segment->lines) {
            auto& [size, chunk] = sizes[line.chunk->owner];
            size += line.size;
            chunk = line.chunk;
        }
    }
    std::vector<std::pair<uint64_t, std::string>> largest;
    for (const auto& [owner, entry] : sizes)
        if (entry.first != 0) largest.emplace_back(entry.first, chunkName(assembled, entry.second));
    std::ranges::sort(largest, std::greater());
    largest.resize(std::min(largest.size(), kLargestShown));
    std::string text = "the largest parts are";
    for (const auto& [size, name] : largest) text += fmt::format("\n  {:>7} bytes  {}", size, name);
    diagnostic.note({}, text);
}

// The largest thing that the program itself declares: the last one to be placed is no more to blame than any other.
const Line* largestLine(const std::vector<const PlacedSegment*>& segments, const Sources& sources) {
    const auto isOwn = [&](Span span) { return span.valid() && !sources.file(span.file).isLibrary; };
    std::map<const Chunk*, uint64_t> sizes;
    for (const PlacedSegment* segment : segments)
        for (const Line& line : segment->lines) sizes[line.chunk] += line.size;

    const auto rank = [&](const Line& line) {
        return std::tuple(isOwn(line.span), line.span.valid(), sizes[line.chunk], line.size);
    };
    const Line* largest = nullptr;
    for (const PlacedSegment* segment : segments)
        for (const Line& line : segment->lines)
            if (largest == nullptr || rank(line) > rank(*largest)) largest = &line;
    return largest;
}

// Data that could have stayed in ROM is the first thing to look at when RAM runs out.
void noteCopies(const Assembled& assembled, const std::vector<const PlacedSegment*>& segments, Diagnostic& diagnostic) {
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

void noteReserved(const Assembled& assembled, const Region& region, Diagnostic& diagnostic) {
    std::vector<Reservation> inside = reservedIn(assembled, region.readOnly ? Contents::Image : Contents::Variables);
    std::erase_if(inside, [&](const Reservation& each) { return !each.range.overlaps(region.range); });
    std::ranges::stable_sort(inside, std::greater(), [](const Reservation& each) { return each.range.size(); });
    inside.resize(std::min(inside.size(), kLargestShown));
    for (const Reservation& each : inside)
        diagnostic.note(each.span, fmt::format("that counts {}, which the program has to go around", describe(each)));
    if (std::ranges::count(inside, Reservation::Kind::OpenEnded, &Reservation::kind) != 0)
        diagnostic.note({},
                        "to say where such memory ends, declare a memory-mapped array there, or use memory() instead");
}

// The room below a block with an address may be meant for the hardware, so the variables do not move into it unasked.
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
    std::vector<const PlacedSegment*> inside;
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
    const Line* largest = largestLine(inside, sources);
    Diagnostic& error = diagnostics.error(largest == nullptr ? Span{} : largest->span, message);
    noteLargest(assembled, inside, error);
    noteReserved(assembled, region, error);
    noteLastBlock(assembled.program, index, error);
    if (!region.readOnly) noteCopies(assembled, inside, error);
}

struct Extent {
    uint64_t first;
    uint64_t end;
    const PlacedSegment* segment;
};

Span firstSpan(const Assembled& assembled, const PlacedSegment& segment) {
    const auto index = static_cast<size_t>(&segment - assembled.segments.data());
    if (index < assembled.program.segments.size()) return assembled.program.segments[index].span;
    const auto written = std::ranges::find_if(segment.lines, &Span::valid, &Line::span);
    return written == segment.lines.end() ? Span{} : written->span;
}

std::string describe(const Extent& extent) {
    return fmt::format("{} (${:04x}-${:04x}, {} bytes)", extent.segment->name, extent.first, extent.end - 1,
                       extent.end - extent.first);
}

void checkOverlaps(const Assembled& assembled, Diagnostics& diagnostics) {
    const Machine& machine = assembled.program.machine;
    const size_t errors = diagnostics.errorCount();
    std::vector<Extent> extents;
    for (const PlacedSegment& segment : assembled.segments) {
        if (segment.size == 0) continue;
        extents.push_back({segment.start, uint64_t{segment.start} + segment.size, &segment});
        const Extent stored{segment.storedAt, uint64_t{segment.storedAt} + segment.size, &segment};
        if (segment.storedAt != segment.start) extents.push_back(stored);
        if (machine.is6502() && stored.end > 0x10000)
            diagnostics.error(firstSpan(assembled, segment), describe(stored) + " goes beyond the end of memory");
        else if (machine.rom && segment.stored &&
                 (stored.first < machine.rom->first || stored.end - 1 > machine.rom->last))
            diagnostics
                .error(firstSpan(assembled, segment),
                       fmt::format("{} is outside the ROM (${:04x}-${:04x})", describe(stored), machine.rom->first,
                                   machine.rom->last))
                .note({}, "give it an address in the ROM; for a place in RAM, declare memory-mapped variables");
    }
    if (diagnostics.errorCount() != errors) return;

    std::ranges::sort(extents, {}, [](const Extent& extent) { return std::pair(extent.first, extent.segment); });
    for (size_t index = 1; index < extents.size(); ++index) {
        const Extent& lower = extents[index - 1];
        const Extent& upper = extents[index];
        if (upper.first >= lower.end) continue;
        const Span upperSpan = firstSpan(assembled, *upper.segment);
        Diagnostic& error =
            diagnostics.error(upperSpan.valid() ? upperSpan : firstSpan(assembled, *lower.segment),
                              fmt::format("{} overlaps {} by {} bytes", describe(upper), describe(lower),
                                          std::min(lower.end, upper.end) - upper.first));
        noteLargest(assembled, {lower.segment}, error);
        if (upper.segment->isChosen || lower.segment->isChosen)
            error.note({}, "choose an address that leaves room for both");
    }
}

bool isInRom(const Assembled& assembled, uint32_t address) {
    const Program& program = assembled.program;
    if (contains(program.machine.ioRegions, address) || program.machine.consolePort == address) return false;
    if (program.machine.rom) return program.machine.rom->contains(address);
    return std::ranges::any_of(assembled.segments, [&](const PlacedSegment& segment) {
        return segment.stored && address >= segment.storedAt && address - segment.storedAt < segment.size;
    });
}

}  // namespace

std::optional<AddressRange> extentIn(const Assembled& assembled, const PlacedSegment& segment, size_t region) {
    if (segment.size == 0) return std::nullopt;
    const std::vector<Segment>& given = assembled.program.segments;
    const auto index = static_cast<size_t>(&segment - assembled.segments.data());
    if (segment.region == region) return AddressRange{segment.start, segment.start + segment.size - 1};
    const std::optional<size_t> after = index < given.size() ? given[index].storedAfter : std::nullopt;
    if (after && given[*after].region == region)
        return AddressRange{segment.storedAt, segment.storedAt + segment.size - 1};
    return std::nullopt;
}

void checkLayout(const Assembled& assembled, const Sources& sources, Diagnostics& diagnostics) {
    const size_t errors = diagnostics.errorCount();
    const Machine& machine = assembled.program.machine;
    const Settings& settings = assembled.program.settings;
    const auto asksFor = [&](Placement place) { return settings.variables == place || settings.slabs == place; };
    if (asksFor(Placement::GoldenRam) && !machine.goldenRam) diagnostics.error({}, machine.name + " has no golden RAM");
    if (asksFor(Placement::HighRam) && !machine.highRam) diagnostics.error({}, machine.name + " has no high RAM");

    // Each of these would only echo a fault found before it.
    const auto isSound = [&] { return diagnostics.errorCount() == errors; };
    checkChosenAddresses(assembled, sources, diagnostics);
    for (size_t index = 0; index < assembled.program.regions.size() && isSound(); ++index)
        checkRegion(assembled, index, sources, diagnostics);
    if (isSound()) checkOverlaps(assembled, diagnostics);
    if (isSound()) checkReservations(assembled, sources, diagnostics);
}

void checkStores(const Assembled& assembled, Diagnostics& diagnostics) {
    if (!assembled.program.settings.romable) return;
    const InstructionSet& cpu = instructionSet(assembled.program.machine.cpu);
    Span reported;
    for (const PlacedSegment& segment : assembled.segments) {
        for (const Line& line : segment.lines) {
            const int operand =
                line.kind == LineKind::Instruction && line.handWritten ? cpu.effects(line.instruction).storesTo : -1;
            if (operand < 0 || (line.span.valid() && line.span == reported)) continue;
            const Expression& target = line.instruction.operands[operand].expression;
            const auto address = static_cast<uint32_t>(assembled.value(target, line.address));
            // With an index, `table-1,x` reaches the table whatever lies before it.
            const bool named = target.symbol < SymbolId::Here && target.addend < 0 && target.minus == SymbolId::None;
            if (!isInRom(assembled, named ? address - target.addend : address)) continue;
            const std::string name =
                target.symbol < SymbolId::Here ? assembled.qualifiedName(target.symbol) + " at " : "";
            diagnostics.error(line.span, fmt::format("this stores to {}${:04x}, which is in ROM", name, address))
                .note({}, "use a Prog8 variable, or reserve room in '.section BSS'");
            reported = line.span;
        }
    }
}

}  // namespace poly8::assembler
