// The output side of the assembler: the current address, the segments, and a Line for each item that is put into them.
//
// Every pass emits the whole program afresh, so the last one leaves the result. What a pass cannot know yet, such as
// the size of the code that it is about to place, it takes from the pass before; if that turns out wrong, it tells the
// symbol table that another pass is needed.
//
// emitter.cpp turns items into bytes. emitter_layout.cpp decides where segments, chunks and sections start.
#pragma once

#include <map>

#include "backends/assembler/assembler.hpp"
#include "backends/assembler/symbol_table.hpp"
#include "machine/reserved_memory.hpp"

namespace poly8::assembler {

enum class FaultKind : uint8_t {
    Error,
    Warning,
    // Often only the effect of another error, such as an operand out of range in a program that is too large. It is
    // reported only if there is no other.
    FollowOnError,
};

// A message that is held back until the passes end. Only the last pass's faults are real, since an earlier one may not
// have known a value yet.
struct Fault {
    FaultKind kind = FaultKind::Error;
    Span span;
    std::string message;
    std::vector<Note> notes;
};

// A constant that the assembler defines for the library: 1 if code, data or variables lie under the machine's BASIC
// ROM, which must then be banked out.
constexpr std::string_view kUnderBasic = "PROG8_UNDER_BASIC";

// The addresses of the segments that the programmer has placed: a block with an address, or `* = address`.
AddressRanges chosenRanges(const std::vector<PlacedSegment>& segments);

class Emitter {
public:
    // Where the next item goes. Without a segment, as in a struct or `.virtual`, items advance the address and so give
    // values to labels, but leave no bytes.
    struct Position {
        size_t segment = kNoSegment;
        int64_t address = 0;
    };

    Emitter(const Program& assembling, SymbolTable& table);

    // A pass announces each segment of the program in order, and each chunk before its items.
    void beginPass();
    void beginSegment(size_t index);
    void beginChunk(const Chunk& next);
    void endSegment(size_t index);
    void endPass();

    // Each of these puts one item at `position`, and advances it. They throw AssemblyError and LimitReached.
    void label(SymbolId symbol);
    void instruction(const Instruction& instruction, Cpu cpu);
    void datum(Expression expression, int64_t value, uint32_t size);  // `expression` is how listings show `value`
    void datum(const Datum& datum);
    void bytes(std::string_view content);
    void reserve(int64_t size);
    void align(int64_t boundary);

    void moveTo(int64_t address);              // `* = address`
    Position section(std::string_view name);   // where `.section name` goes on: after what the section has so far
    void placeSection(std::string_view name);  // `.dsection name`

    void fault(Span where, std::string message, FaultKind kind = FaultKind::Error);

    // The caller sets these to describe the items that it emits.
    Position position;
    Span span;
    bool handWritten = false;      // they come from inline assembly
    std::vector<Note> expansions;  // the macro calls and includes that led here, outermost first

    // The output of this pass so far.
    std::vector<PlacedSegment> segments;
    std::vector<Fault> faults;

private:
    // For this many passes every choice is made afresh, so that a wrong first guess costs no bytes. After them sizes
    // may only grow, which ends any oscillation between two layouts. The number is a margin, not a measured optimum: a
    // smaller one risks a few wasted bytes, and a larger one only delays the programs that oscillate.
    static constexpr uint32_t kFreePasses = 6;

    static constexpr int64_t kAddressLimit = UINT32_MAX;

    // A section of the programmer's own. `.section` may fill it before `.dsection` places it, and the reverse, so its
    // start and size are carried over from the pass before.
    struct Section {
        size_t segment = kNoSegment;  // in this pass, once it has been named
        uint32_t start = 0;
        uint32_t size = 0;
        bool stored = true;
        std::optional<size_t> region;
        bool placed = false;  // in this pass
        Span firstUse;
    };

    // A group is a chunk together with the `staysAdjacent` chunks after it. No gap may part it.
    struct GroupStart {
        size_t segment = kNoSegment;
        uint32_t offset = 0;
    };

    struct Extent {
        uint32_t start = 0;
        uint32_t size = 0;
        bool operator==(const Extent&) const = default;
    };

    // Why a segment goes on at another address.
    enum class Placed : uint8_t { ByLayout, ByProgrammer };

    // emitter.cpp
    Line* append(LineKind kind, std::string_view content, int64_t size);
    OperandValue valueOf(const Expression& expression);

    // emitter_layout.cpp
    void recordExtents();
    void recordSections();
    void recordUnderBasic();
    Obstacles obstaclesFor(size_t index, Contents contents) const;
    uint32_t addressAfter(size_t index) const;
    uint32_t firstFit(const Obstacles& among, uint32_t address, uint32_t size) const;
    void placeCopiedSegment(size_t index, size_t storedAfter);
    void endGroup();
    void beginRun(uint32_t address, Placed placed);
    Section& namedSection(std::string_view name);

    const Program& program;
    SymbolTable& symbols;
    const Chunk* chunk = nullptr;
    uint32_t passCount = 0;

    // Placing segments.
    std::vector<uint32_t> segmentEnds;    // of the program's segments, with the runs that continue them
    std::vector<Extent> previousExtents;  // of `segments`, in the pass before
    AddressRanges previousChosenRanges;
    std::vector<Reservation> reservedForImage;
    std::vector<Reservation> reservedForVariables;
    uint32_t copiedSize = 0;  // the largest size that the copied segment has had
    std::map<std::string, Section, std::less<>> sections;

    // Placing groups.
    Obstacles obstacles;  // for the segment that is being emitted
    GroupStart openGroup;
    std::vector<uint32_t> groupSizes;  // by their order, in the pass before
    size_t groupCount = 0;

    // The constant kUnderBasic, if the program has it, and its value as the pass before found it.
    SymbolId underBasicSymbol = SymbolId::None;
    bool isUnderBasic = false;

    // Sizing instructions. They are matched with those of the pass before by their order.
    std::vector<uint8_t> instructionSizes;
    size_t instructionCount = 0;
    uint32_t passesWithSameCount = 0;  // in a row, with as many instructions as the one before
    std::vector<Encoded> encoded;      // a buffer, kept to save an allocation for each instruction

    // Counted against limits.
    size_t lineCount = 0;
    size_t storedBytes = 0;
};

}  // namespace poly8::assembler
