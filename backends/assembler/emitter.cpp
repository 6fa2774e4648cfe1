// Every pass emits the whole program afresh, so the last one leaves the result. A segment that goes around reserved
// memory does so by groups of chunks, each of which moves on to where its size in the pass before would fit.
#include "backends/assembler/emitter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace poly8::assembler {
namespace {

// After this many passes no instruction may shrink, which ends any flipping between a short and a long form.
constexpr uint32_t kFreePasses = 6;
constexpr size_t kMaxFaults = 200;  // more are dropped
constexpr size_t kMaxLines = 1000000;
constexpr size_t kMaxStoredBytes = size_t{64} << 20;
constexpr int64_t kAddressLimit = UINT32_MAX;

}  // namespace

AddressRanges chosenRanges(const std::vector<PlacedSegment>& segments) {
    AddressRanges ranges;
    for (const PlacedSegment& segment : segments)
        if (segment.isChosen && segment.size != 0) ranges.push_back({segment.start, segment.start + segment.size - 1});
    return ranges;
}

Emitter::Emitter(const Program& assembling, SymbolTable& table)
    : segments(assembling.segments.size()),
      program(assembling),
      symbols(table),
      ends(assembling.segments.size()),
      reservedForImage(reservedMemory(program.machine, program.settings, Contents::Image)),
      reservedForVariables(reservedMemory(program.machine, program.settings, Contents::Variables)) {
    if (const auto found = std::ranges::find(program.symbols, kUnderBasic, &Symbol::name);
        found != program.symbols.end())
        underBasic = static_cast<SymbolId>(found - program.symbols.begin());
    for (size_t index = 0; index < segments.size(); ++index) {
        const Segment& segment = program.segments[index];
        // Until it is reached, a segment is taken to lie where the one before it starts: not in zero page, at least.
        const uint32_t start = segment.follows ? segments[*segment.follows].start : segment.start.value_or(0);
        segments[index] = {.name = segment.name,
                           .start = start,
                           .stored = segment.stored,
                           .region = segment.region,
                           .isChosen = segment.isChosen};
    }
}

void Emitter::beginPass() {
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
    if (underBasic != SymbolId::None) symbols.defineLabel(underBasic, isUnderBasic ? 1 : 0, kNoSegment);
}

void Emitter::endPass() {
    std::vector<std::pair<uint32_t, uint32_t>> extents;
    for (size_t index = 0; index < segments.size(); ++index) {
        PlacedSegment& segment = segments[index];
        if (index >= program.segments.size()) segment.storedAt = segment.start;
        extents.emplace_back(segment.start, segment.size);
    }
    if (std::exchange(previousExtents, extents) != extents) symbols.markChanged();
    for (auto& [name, section] : sections) {
        if (section.segment == kNoSegment) continue;
        section.size = segments[section.segment].size;
        if (!section.placed)
            fault(section.firstUse,
                  fmt::format("there is no section '{}': use BSS or BSS_NOCLEAR, or place it with .dsection", name));
    }
    passesWithSameCount = instructionCount == instructionSizes.size() ? passesWithSameCount + 1 : 0;
    instructionSizes.resize(instructionCount);
    chosenBefore = chosenRanges(segments);
    noteUnderBasic();
}

void Emitter::noteUnderBasic() {
    if (!program.machine.basicRom || program.settings.keepsBasic) return;
    const AddressRange basic = *program.machine.basicRom;
    const auto holdsBytes = [&](const PlacedSegment& segment) {
        return segment.size != 0 && basic.overlaps({segment.start, segment.start + segment.size - 1});
    };
    const auto isVariable = [&](const Reservation& each) {
        return each.kind == Reservation::Kind::Mapped && basic.overlaps(each.range);
    };

    // The answer changes the code's size, so after the free passes a yes is final.
    const bool isUnder = std::ranges::any_of(segments, holdsBytes) ||
                         std::ranges::any_of(program.settings.reserved, isVariable) ||
                         (isUnderBasic && passCount > kFreePasses);
    if (std::exchange(isUnderBasic, isUnder) != isUnder) symbols.markChanged();
}

// Variables need not go around chosen segments, since they follow them all.
Obstacles Emitter::obstaclesFor(size_t index, Contents contents) const {
    const std::optional<size_t> region = program.segments[index].region;
    if (!program.segments[index].goesAround || !region) return {};
    const AddressRange memory = program.regions[*region].range;
    std::vector<Reservation> reserved = contents == Contents::Image ? reservedForImage : reservedForVariables;
    boundOpenEndedRanges(reserved, chosenBefore);
    if (contents == Contents::Variables) return {memory, reserved};

    AddressRanges chosen;
    for (size_t other = 0; other < program.segments.size() && other < previousExtents.size(); ++other)
        if (const auto [start, size] = previousExtents[other]; program.segments[other].isChosen && size != 0)
            chosen.push_back({start, start + size - 1});
    return {memory, reserved, std::move(chosen)};
}

void Emitter::beginSegment(size_t index) {
    const Segment& given = program.segments[index];
    const uint32_t alignment = program.machine.wordAlignment();
    const auto after = [&](size_t other) { return (ends[other] + alignment - 1) / alignment * alignment; };
    const auto fit = [&](const Obstacles& among, uint32_t address, uint32_t size) {
        return static_cast<uint32_t>(std::min<uint64_t>(among.firstFit(address, size, alignment), kAddressLimit));
    };
    PlacedSegment& segment = segments[index];
    const bool isCopied = given.storedAfter.has_value();
    obstacles = obstaclesFor(index, given.stored && !isCopied ? Contents::Image : Contents::Variables);
    segment.start = given.follows ? after(*given.follows) : given.start.value_or(0);
    if (given.alsoFollows) segment.start = std::max(segment.start, after(*given.alsoFollows));

    if (isCopied) {
        // Never less than before, so that padding which depends on the start cannot make the passes swing.
        if (index < previousExtents.size()) copiedSize = std::max(copiedSize, previousExtents[index].second);
        const bool followsItsBytes = given.region == program.segments[*given.storedAfter].region;
        segment.storedAt = fit(obstaclesFor(*given.storedAfter, Contents::Image),
                               followsItsBytes ? segment.start : after(*given.storedAfter), copiedSize);
        if (followsItsBytes) segment.start = segment.storedAt + copiedSize;
        segment.start = fit(obstacles, segment.start, copiedSize);
        obstacles = {};  // start-up copies it in one piece
    } else {
        // Only `.section` has filled it so far.
        segment.storedAt = segment.start = fit(obstacles, segment.start, segment.size);
    }
    if (given.storedAt != SymbolId::None) symbols.defineLabel(given.storedAt, segment.storedAt, kNoSegment);
    position = {index, int64_t{segment.start} + segment.size};
}

void Emitter::beginChunk(const Chunk& next) {
    chunk = &next;
    if (next.staysAdjacent) return;
    endGroup();
    if (groupCount == groupSizes.size()) groupSizes.push_back(0);
    if (position.segment == kNoSegment) return;

    const auto here = static_cast<uint64_t>(position.address);
    const uint64_t fitting = obstacles.firstFit(here, groupSizes[groupCount], program.machine.wordAlignment());
    if (fitting != here && fitting <= kAddressLimit) beginRun(static_cast<uint32_t>(fitting), false);
    group = {position.segment, segments[position.segment].size};
}

// After the free passes no group may shrink, which ends any flipping between the two sides of an obstacle.
void Emitter::endGroup() {
    const Group ended = std::exchange(group, {});
    if (ended.segment == kNoSegment) return;
    uint32_t& known = groupSizes[groupCount++];
    const uint32_t size = std::max(segments[ended.segment].size - ended.offset, passCount > kFreePasses ? known : 0);
    if (std::exchange(known, size) != size) symbols.markChanged();
}

void Emitter::endSegment(size_t index) {
    endGroup();
    const PlacedSegment& last = segments[position.segment];
    ends[index] = std::max(last.start + last.size, segments[index].start + segments[index].size);
}

void Emitter::fault(Span where, std::string message, Severity severity, bool followsOthers) {
    const auto isAlike = [&](const Fault& other) {
        return other.followsOthers == followsOthers && other.diagnostic.severity == severity;
    };
    if (faults.size() >= kMaxFaults && std::ranges::any_of(faults, isAlike)) return;
    constexpr size_t kMaxNotes = 4;
    std::vector<Note> notes(expansions.rbegin(), expansions.rend());
    if (notes.size() > kMaxNotes) notes.erase(notes.begin() + kMaxNotes - 1, notes.end() - 1);
    faults.push_back({{severity, where, std::move(message), std::move(notes)}, followsOthers});
}

// `content` is empty for zeros.
Line* Emitter::append(LineKind kind, std::string_view content, int64_t size) {
    if (size < 0) throw AssemblyError{fmt::format("a size cannot be negative, but this is {}", size)};
    if (size > kAddressLimit - position.address)
        throw AssemblyError{fmt::format("there is no room for {} bytes", size)};
    const auto address = static_cast<uint32_t>(position.address);
    position.address += size;
    if (position.segment == kNoSegment) return nullptr;
    PlacedSegment& segment = segments[position.segment];
    if (++lineCount > kMaxLines)
        throw LimitReached{fmt::format("a program may have at most {} lines of assembly", kMaxLines)};
    if (segment.stored) {
        storedBytes += size;
        if (storedBytes > kMaxStoredBytes)
            throw LimitReached{fmt::format("a program may have at most {} MB", kMaxStoredBytes >> 20)};
        segment.bytes += content;
        segment.bytes.resize(segment.size + size);
    } else if (kind == LineKind::Instruction || content.find_first_not_of('\0') != std::string_view::npos) {
        fault(span,
              fmt::format("the section {} is not stored in the program, so it can only reserve room", segment.name));
    }
    if (!segment.stored && kind != LineKind::Label && kind != LineKind::Align) kind = LineKind::Reserve;
    segment.lines.push_back({kind, handWritten, address, segment.size, static_cast<uint32_t>(size), span, chunk});
    segment.size += static_cast<uint32_t>(size);
    return &segment.lines.back();
}

OperandValue Emitter::valueOf(const Expression& expression) {
    const OperandValue value = symbols.valueOf(expression, position.address);
    if (value.known || handWritten) return value;
    const SymbolId missing = symbols.valueOf(expression.symbol).known ? expression.minus : expression.symbol;
    // The first pass comes here for every forward reference, so the message stays cheap.
    if (faults.size() < kMaxFaults)
        fault(span, "'" + program[missing].shownName + "' was never given an address", Severity::Error, true);
    return value;
}

void Emitter::label(SymbolId symbol) {
    symbols.defineLabel(symbol, position.address, position.segment);
    if (Line* line = append(LineKind::Label, {}, 0)) line->value = address(symbol);
}

void Emitter::instruction(const Instruction& instruction, Cpu cpu) {
    const size_t ordinal = instructionCount++;
    const bool repeated = ordinal < instructionSizes.size();
    const int64_t start = position.address;
    encoded.clear();
    instructionSet(cpu).encode(
        instruction, {valueOf(instruction.operands[0].expression), valueOf(instruction.operands[1].expression)},
        static_cast<uint32_t>(start), repeated && passesWithSameCount >= kFreePasses ? instructionSizes[ordinal] : 0,
        encoded);
    for (Encoded& each : encoded) {
        if (!each.fault.empty()) fault(span, std::move(each.fault), Severity::Error, true);
        const std::string_view content(reinterpret_cast<const char*>(each.bytes.data()), each.size);
        if (Line* line = append(LineKind::Instruction, content, each.size)) line->instruction = each.instruction;
    }
    if (!repeated) {
        instructionSizes.resize(ordinal + 1);
        passesWithSameCount = 0;
    }
    instructionSizes[ordinal] = static_cast<uint8_t>(position.address - start);
}

void Emitter::datum(Expression expression, OperandValue value, uint32_t size) {
    const int64_t limit = int64_t{1} << (size * 8);
    if (value.value >= limit || value.value < -limit / 2)
        fault(span, fmt::format("{} does not fit in {} bits", value.value, size * 8), Severity::Error, true);
    std::string content;
    for (uint32_t index = 0; index < size; ++index) content += static_cast<char>(value.value >> (index * 8));
    if (program.machine.bigEndian()) std::ranges::reverse(content);
    // Other 6502 assemblers do not take negative data.
    const bool symbolic = expression.symbol != SymbolId::None && (value.value >= 0 || !program.machine.is6502());
    if (!symbolic) expression = number(static_cast<int32_t>(value.value & (limit - 1)));
    if (Line* line = append(LineKind::Datum, content, size)) line->value = expression;
}

void Emitter::datum(const Datum& datum) { this->datum(datum.value, valueOf(datum.value), datum.size); }

void Emitter::bytes(std::string_view content) {
    if (!content.empty()) append(LineKind::Bytes, content, static_cast<int64_t>(content.size()));
}

void Emitter::reserve(int64_t size) {
    if (size != 0) append(LineKind::Reserve, {}, size);
}

void Emitter::align(int64_t boundary) {
    if (boundary < 1 || boundary > INT32_MAX) throw AssemblyError{fmt::format("cannot align to {} bytes", boundary)};
    const int64_t padding = (boundary - (position.address % boundary)) % boundary;
    if (padding == 0) return;
    if (Line* line = append(LineKind::Align, {}, padding)) line->value = number(static_cast<int32_t>(boundary));
}

void Emitter::moveTo(int64_t address) {
    if (address < 0 || address > (program.machine.is6502() ? 0xffff : kAddressLimit))
        throw AssemblyError{fmt::format("{} is not an address", address)};
    position.address = address;
    if (position.segment != kNoSegment) beginRun(static_cast<uint32_t>(address), true);
}

// Goes on with the current segment at another address. Only the programmer may take it out of its region.
void Emitter::beginRun(uint32_t address, bool isChosen) {
    const PlacedSegment& left = segments[position.segment];
    const bool staysInRegion = left.region && (!isChosen || program.regions[*left.region].range.contains(address));
    segments.push_back({.name = left.name,
                        .start = address,
                        .stored = left.stored,
                        .region = staysInRegion ? left.region : std::nullopt,
                        .isChosen = isChosen});
    position = {segments.size() - 1, address};
}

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
    const auto given = std::ranges::find(program.segments, name, &Segment::name);
    const bool isGiven = given != program.segments.end() && given->chunks.empty();
    const size_t index = isGiven ? given - program.segments.begin() : namedSection(name).segment;
    return {index, int64_t{segments[index].start} + segments[index].size};
}

void Emitter::placeSection(std::string_view name) {
    if (position.segment == kNoSegment) throw AssemblyError{"a section cannot be placed in a struct or in .virtual"};
    Section& section = namedSection(name);
    if (std::exchange(section.placed, true)) throw AssemblyError{fmt::format("the section '{}' is placed twice", name)};
    PlacedSegment& segment = segments[section.segment];
    segment.start = section.start = static_cast<uint32_t>(position.address);
    segment.region = section.region = segments[position.segment].region;
    if (std::exchange(section.stored, segments[position.segment].stored) != section.stored) symbols.markChanged();
    const int64_t end = position.address + section.size;
    segment.isChosen = segments[position.segment].isChosen;
    beginRun(static_cast<uint32_t>(end), segment.isChosen);
    segments.back().region = section.region;
}

}  // namespace poly8::assembler
