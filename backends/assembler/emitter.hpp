// Where bytes go in one pass: the segments, the current address, and the lines that record each item.
#pragma once

#include <map>

#include "backends/assembler/assembler.hpp"
#include "backends/assembler/symbol_table.hpp"
#include "machine/reserved_memory.hpp"

namespace poly8::assembler {

// What the pass got wrong. Only the last pass's faults are real: an earlier one may not have known a value yet.
struct Fault {
    Diagnostic diagnostic;
    bool followsOthers = false;  // reported only if nothing else is
};

// A constant for the library: 1 if code, data or variables lie under the machine's BASIC ROM.
constexpr std::string_view kUnderBasic = "PROG8_UNDER_BASIC";

// What the segments fill whose addresses the programmer chose.
AddressRanges chosenRanges(const std::vector<PlacedSegment>& segments);

class Emitter {
public:
    // A position to come back to after `.section` or `.virtual`.
    struct Position {
        size_t segment = kNoSegment;  // none inside a struct or `.virtual`
        int64_t address = 0;
    };

    Emitter(const Program& assembling, SymbolTable& table);

    void beginPass();
    void endPass();
    void beginSegment(size_t index);
    void beginChunk(const Chunk& next);
    void endSegment(size_t index);

    Position position;
    Span span;  // of the item being emitted
    const Chunk* chunk = nullptr;
    bool handWritten = false;
    std::vector<Note> expansions;  // the macro calls and includes that led here, outermost first

    void label(SymbolId symbol);
    void instruction(const Instruction& instruction, Cpu cpu);
    void datum(Expression expression, OperandValue value, uint32_t size);
    void datum(const Datum& datum);
    void bytes(std::string_view content);
    void reserve(int64_t size);
    void align(int64_t boundary);

    void moveTo(int64_t address);  // `* = address`
    Position section(std::string_view name);
    void placeSection(std::string_view name);

    void fault(Span where, std::string message, Severity severity = Severity::Error, bool followsOthers = false);

    std::vector<PlacedSegment> segments;
    std::vector<Fault> faults;

private:
    // A section that `.dsection` places. Until it does, it is where it was in the pass before.
    struct Section {
        size_t segment = kNoSegment;
        uint32_t start = 0;
        uint32_t size = 0;
        bool stored = true;
        std::optional<size_t> region;
        bool placed = false;
        Span firstUse;
    };

    // Chunks that no gap may part, while they are being emitted.
    struct Group {
        size_t segment = kNoSegment;
        uint32_t offset = 0;
    };

    Obstacles obstaclesFor(size_t index, Contents contents) const;
    void endGroup();
    void beginRun(uint32_t address, bool isChosen);
    void noteUnderBasic();
    Line* append(LineKind kind, std::string_view content, int64_t size);
    Section& namedSection(std::string_view name);
    OperandValue valueOf(const Expression& expression);

    const Program& program;
    SymbolTable& symbols;
    std::vector<uint32_t> ends;  // of the program's segments, after any `* =` in them
    std::vector<std::pair<uint32_t, uint32_t>> previousExtents;
    std::vector<Reservation> reservedForImage;
    std::vector<Reservation> reservedForVariables;
    AddressRanges chosenBefore;  // in the pass before
    Obstacles obstacles;         // of the segment that is being emitted
    Group group;
    std::vector<uint32_t> groupSizes;  // by their order, in the pass before
    size_t groupCount = 0;
    uint32_t passCount = 0;
    SymbolId underBasic = SymbolId::None;  // tells start-up code the next field
    bool isUnderBasic = false;             // something lay under the BASIC ROM in the pass before
    std::map<std::string, Section, std::less<>> sections;
    std::vector<Encoded> encoded;
    std::vector<uint8_t> instructionSizes;  // by their order, in the pass before
    size_t instructionCount = 0;
    uint32_t passesWithSameCount = 0;
    uint32_t copiedSize = 0;  // of the segment that runs straight after its stored bytes
    size_t lineCount = 0;
    size_t storedBytes = 0;
};

}  // namespace poly8::assembler
