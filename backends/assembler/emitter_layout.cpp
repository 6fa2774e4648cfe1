// Decides, in each pass, where segments, chunks and sections start.
//
// Segments follow each other in order. One that `goesAround` steps over obstacles, which are reserved memory and the
// segments that the programmer has placed. It does so by first fit, a group of chunks at a time, where a group is a
// chunk and those that must stay adjacent to it. With a bitmap at $2000-$3f3f:
//
//     $0801  main, draw     a first run of the segment "code"
//     $1f80  (unused)       `sort` takes $100 bytes, so it does not fit here
//     $3f40  sort, print    a second run, which is a PlacedSegment of its own
//
// A group's size is not known until it has been emitted, so its size in the pass before is used. Whenever such a guess
// turns out wrong, symbols.markChanged() asks for another pass. Nothing is refused here for lack of room:
// layout_check.cpp judges the final layout.
//
// Terms. A "region" is one of the machine's memories. A "chunk" is one sub or variable. A segment is `stored` if its
// bytes are in the file, and `isChosen` if the programmer gave its address. A "copied" segment is stored in the image,
// and start-up code copies it to where it runs. In the first kFreePasses passes, the "free" ones, every guess is made
// afresh. After them sizes may only grow, which ends any oscillation.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "backends/assembler/emitter.hpp"

namespace poly8::assembler {

AddressRanges chosenRanges(const std::vector<PlacedSegment>& segments) {
    AddressRanges ranges;
    for (const PlacedSegment& segment : segments)
        if (segment.isChosen && segment.size != 0) ranges.push_back(segment.runRange());
    return ranges;
}

Emitter::Emitter(const Program& assembling, SymbolTable& table)
    : segments(assembling.segments.size()),
      program(assembling),
      symbols(table),
      segmentEnds(assembling.segments.size()),
      reservedForImage(reservedMemory(program.machine, program.settings, Contents::Image)),
      reservedForVariables(reservedMemory(program.machine, program.settings, Contents::Variables)) {
    const auto found = std::ranges::find(program.symbols, kUnderBasic, &Symbol::name);
    if (found != program.symbols.end()) underBasicSymbol = static_cast<SymbolId>(found - program.symbols.begin());

    // `.section BSS` defines labels in a segment before the first pass has reached it. Until then it is taken to start
    // where its predecessor does, so that those labels at least do not look like zero page.
    for (size_t index = 0; index < segments.size(); ++index) {
        const Segment& segment = program.segments[index];
        const uint32_t start = segment.follows ? segments[*segment.follows].start : segment.start.value_or(0);
        segments[index] = {.name = segment.name,
                           .start = start,
                           .stored = segment.stored,
                           .region = segment.region,
                           .isChosen = segment.isChosen};
    }
}

// ---- Passes

void Emitter::beginPass() {
    // The program's own segments keep their starts, for `.section`. Further runs and sections are made anew.
    segments.resize(program.segments.size());
    for (PlacedSegment& segment : segments) {
        segment.size = 0;
        segment.bytes.clear();
        segment.lines.clear();
    }
    for (auto& [name, section] : sections) {
        section.segment = kNoSegment;
        section.placed = false;
    }

    faults.clear();
    instructionCount = lineCount = storedBytes = groupCount = 0;
    ++passCount;

    if (underBasicSymbol != SymbolId::None) symbols.defineLabel(underBasicSymbol, isUnderBasic ? 1 : 0, kNoSegment);
}

// Records what the next pass will take as its guesses.
void Emitter::endPass() {
    recordExtents();
    recordSections();
    recordUnderBasic();

    passesWithSameCount = instructionCount == instructionSizes.size() ? passesWithSameCount + 1 : 0;
    instructionSizes.resize(instructionCount);
}

void Emitter::recordExtents() {
    std::vector<Extent> extents;
    for (size_t index = 0; index < segments.size(); ++index) {
        // Only a segment of the program's own can be stored elsewhere than it runs.
        PlacedSegment& segment = segments[index];
        if (index >= program.segments.size()) segment.storedAt = segment.start;
        extents.push_back({segment.start, segment.size});
    }

    if (extents != previousExtents) symbols.markChanged();
    previousExtents = std::move(extents);
    previousChosenRanges = chosenRanges(segments);
}

void Emitter::recordSections() {
    for (auto& [name, section] : sections) {
        if (section.segment == kNoSegment) continue;
        section.size = segments[section.segment].size;
        if (!section.placed)
            fault(section.firstUse,
                  fmt::format("there is no section '{}': use BSS or BSS_NOCLEAR, or place it with .dsection", name));
    }
}

// Works out the constant kUnderBasic for the next pass. It tells the library's assembly whether anything lies under the
// BASIC ROM, which must then be banked out.
void Emitter::recordUnderBasic() {
    if (!program.machine.basicRom || program.settings.keepsBasic) return;
    const AddressRange basic = *program.machine.basicRom;
    const auto isSegmentUnder = [&](const PlacedSegment& segment) {
        return segment.size != 0 && basic.overlaps(segment.runRange());
    };
    const auto isMappedVariableUnder = [&](const Reservation& each) {
        return each.kind == Reservation::Kind::Mapped && basic.overlaps(each.range);
    };

    // The library's code depends on the answer, and the answer on the size of the code. So that the two cannot
    // oscillate, a yes is final after the free passes.
    const bool isFinal = isUnderBasic && passCount > kFreePasses;
    const bool isUnder = isFinal || std::ranges::any_of(segments, isSegmentUnder) ||
                         std::ranges::any_of(program.settings.reserved, isMappedVariableUnder);

    if (isUnder != isUnderBasic) symbols.markChanged();
    isUnderBasic = isUnder;
}

// ---- Segments

Obstacles Emitter::obstaclesFor(size_t index, Contents contents) const {
    const std::optional<size_t> region = program.segments[index].region;
    if (!program.segments[index].goesAround || !region) return {};

    const AddressRange memory = program.regions[*region].range;
    std::vector<Reservation> reserved = contents == Contents::Image ? reservedForImage : reservedForVariables;
    boundOpenEndedRanges(reserved, previousChosenRanges);

    // Variables need not step over the blocks that have an address, since they follow them all.
    if (contents == Contents::Variables) return {memory, reserved};

    AddressRanges blocks;
    for (size_t other = 0; other < program.segments.size() && other < previousExtents.size(); ++other) {
        const auto [start, size] = previousExtents[other];
        if (program.segments[other].isChosen && size != 0) blocks.push_back({start, start + size - 1});
    }
    return {memory, reserved, std::move(blocks)};
}

// Where a segment may start that follows this one. On a 68000 that is an even address.
uint32_t Emitter::addressAfter(size_t index) const {
    const uint32_t alignment = program.machine.wordAlignment();
    return (segmentEnds[index] + alignment - 1) / alignment * alignment;
}

uint32_t Emitter::firstFit(const Obstacles& among, uint32_t address, uint32_t size) const {
    const uint64_t fitting = among.firstFit(address, size, program.machine.wordAlignment());
    return static_cast<uint32_t>(std::min<uint64_t>(fitting, kAddressLimit));
}

void Emitter::beginSegment(size_t index) {
    const Segment& given = program.segments[index];
    PlacedSegment& segment = segments[index];

    // A copied segment runs in RAM, so it has the obstacles of variables although it is stored.
    const bool runsInImage = given.stored && !given.storedAfter;
    obstacles = obstaclesFor(index, runsInImage ? Contents::Image : Contents::Variables);

    segment.start = given.follows ? addressAfter(*given.follows) : given.start.value_or(0);
    if (given.alsoFollows) segment.start = std::max(segment.start, addressAfter(*given.alsoFollows));

    if (given.storedAfter) {
        placeCopiedSegment(index, *given.storedAfter);
    } else {
        // What it holds already has come from `.section`, and must lie in one piece.
        segment.start = firstFit(obstacles, segment.start, segment.size);
        segment.storedAt = segment.start;
    }

    if (given.storedAt != SymbolId::None) symbols.defineLabel(given.storedAt, segment.storedAt, kNoSegment);
    position = {index, int64_t{segment.start} + segment.size};
}

// Finds two places for the segment that start-up code copies: one for its bytes in the image, and one where it runs.
void Emitter::placeCopiedSegment(size_t index, size_t storedAfter) {
    PlacedSegment& segment = segments[index];

    // Its size depends on its start, through alignment, and its start on its size. Taking the largest size so far keeps
    // the two from oscillating.
    if (index < previousExtents.size()) copiedSize = std::max(copiedSize, previousExtents[index].size);

    // If the image is itself in RAM, the copy goes directly after the stored bytes.
    const bool followsItsBytes = program.segments[index].region == program.segments[storedAfter].region;
    const uint32_t earliest = followsItsBytes ? segment.start : addressAfter(storedAfter);
    segment.storedAt = firstFit(obstaclesFor(storedAfter, Contents::Image), earliest, copiedSize);
    if (followsItsBytes) segment.start = segment.storedAt + copiedSize;

    // It is copied in one piece, so it steps over obstacles as a whole, and its groups do not.
    segment.start = firstFit(obstacles, segment.start, copiedSize);
    obstacles = {};
}

void Emitter::endSegment(size_t index) {
    endGroup();

    // The last run usually ends highest, but `* = address` may have gone back below the first.
    const PlacedSegment& first = segments[index];
    const PlacedSegment& last = segments[position.segment];
    segmentEnds[index] = std::max(last.start + last.size, first.start + first.size);
}

// Continues the current segment at another address, in a new PlacedSegment.
void Emitter::beginRun(uint32_t address, Placed placed) {
    const PlacedSegment& previous = segments[position.segment];
    const bool isChosen = placed == Placed::ByProgrammer;

    // The programmer may leave the region on purpose. If the layout has left it, the program is too large, and the run
    // must keep the region for the check to see that.
    std::optional<size_t> region = previous.region;
    if (region && isChosen && !program.regions[*region].range.contains(address)) region.reset();

    segments.push_back(
        {.name = previous.name, .start = address, .stored = previous.stored, .region = region, .isChosen = isChosen});
    position = {segments.size() - 1, address};
}

void Emitter::moveTo(int64_t address) {
    if (address < 0 || address > (program.machine.is6502() ? 0xffff : kAddressLimit))
        throw AssemblyError{fmt::format("{} is not an address", address)};

    position.address = address;
    if (position.segment != kNoSegment) beginRun(static_cast<uint32_t>(address), Placed::ByProgrammer);
}

// ---- Groups of chunks

void Emitter::beginChunk(const Chunk& next) {
    chunk = &next;
    if (next.staysAdjacent) return;

    // A new group begins. In the first pass its size is taken as zero.
    endGroup();
    if (groupCount == groupSizes.size()) groupSizes.push_back(0);
    if (position.segment == kNoSegment) return;

    const auto here = static_cast<uint64_t>(position.address);
    const uint64_t fitting = obstacles.firstFit(here, groupSizes[groupCount], program.machine.wordAlignment());

    // A group that fits nowhere in the address space stays here, for the checks of the layout to refuse.
    if (fitting != here && fitting <= kAddressLimit) beginRun(static_cast<uint32_t>(fitting), Placed::ByLayout);
    openGroup = {position.segment, segments[position.segment].size};
}

void Emitter::endGroup() {
    const GroupStart ended = std::exchange(openGroup, {});
    if (ended.segment == kNoSegment) return;

    // A group may be too large before an obstacle, yet small enough once it lies after it, where its padding and its
    // branches differ. After the free passes its recorded size only grows, so that it stays on the far side.
    uint32_t& recorded = groupSizes[groupCount++];
    uint32_t size = segments[ended.segment].size - ended.offset;
    if (passCount > kFreePasses) size = std::max(size, recorded);

    if (size != recorded) symbols.markChanged();
    recorded = size;
}

// ---- Sections

// The programmer's section of that name, which gets a PlacedSegment at its first mention in each pass.
Emitter::Section& Emitter::namedSection(std::string_view name) {
    Section& section = sections.try_emplace(std::string(name), Section{.firstUse = span}).first->second;
    if (section.segment == kNoSegment) {
        section.segment = segments.size();
        segments.push_back(
            {.name = std::string(name), .start = section.start, .stored = section.stored, .region = section.region});
    }
    return section;
}

Emitter::Position Emitter::section(std::string_view name) {
    // BSS and its kin are segments of the program that have no chunks, and exist only to be filled in this way.
    const auto given = std::ranges::find(program.segments, name, &Segment::name);
    const bool isBuiltIn = given != program.segments.end() && given->chunks.empty();

    const size_t index = isBuiltIn ? given - program.segments.begin() : namedSection(name).segment;
    return {index, int64_t{segments[index].start} + segments[index].size};
}

// `.dsection tables` makes a hole in the current segment for all that `.section tables` holds anywhere in the program.
void Emitter::placeSection(std::string_view name) {
    if (position.segment == kNoSegment) throw AssemblyError{"a section cannot be placed in a struct or in .virtual"};
    Section& section = namedSection(name);
    if (section.placed) throw AssemblyError{fmt::format("the section '{}' is placed twice", name)};

    // The section is like the segment around it. Whether it is stored can only take effect in the next pass, since
    // this one may have filled it already.
    const PlacedSegment& around = segments[position.segment];
    if (section.stored != around.stored) symbols.markChanged();
    section.placed = true;
    section.start = static_cast<uint32_t>(position.address);
    section.region = around.region;
    section.stored = around.stored;

    PlacedSegment& segment = segments[section.segment];
    segment.start = section.start;
    segment.region = section.region;
    segment.isChosen = around.isChosen;

    // The segment around it goes on after the hole, and keeps its region even if the hole reaches beyond that.
    const int64_t end = position.address + section.size;
    beginRun(static_cast<uint32_t>(end), segment.isChosen ? Placed::ByProgrammer : Placed::ByLayout);
    segments.back().region = section.region;
}

}  // namespace poly8::assembler
