// The assembler: gives every item of a Program its address and its bytes, and checks that the result fits the machine.
//
// It sees the whole program at once, so there are no object files and no relocation. The result keeps a Line for every
// item, from which backends/formats writes images and listings, and in which backends/stack follows the code.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backends/assembler/program.hpp"
#include "support/diagnostics.hpp"

namespace poly8::assembler {

// The kinds of Item that are left once inline assembly has been run.
enum class LineKind : uint8_t { Label, Instruction, Datum, Bytes, Reserve, Align };

// One item in its final form. Macros, loops and conditions have been expanded, and far branches rewritten.
struct Line {
    LineKind kind = LineKind::Bytes;
    bool handWritten = false;  // it comes from inline assembly
    uint32_t address = 0;      // at which it runs
    uint32_t offset = 0;       // in its segment
    uint32_t size = 0;
    Span span;
    const Chunk* chunk = nullptr;
    Expression value;         // a Label's symbol, a Datum's value, or an Align's boundary
    Instruction instruction;  // of an Instruction
};

// One unbroken run of addresses. A Segment of the program becomes several if it steps over reserved memory, or if its
// assembly has `* = address` or `.dsection`.
struct PlacedSegment {
    std::string name;
    uint32_t start = 0;  // the address at which it runs
    uint32_t size = 0;
    uint32_t storedAt = 0;         // differs from `start` for data that is copied to RAM
    bool stored = true;            // its bytes are in the image; otherwise it only reserves room
    std::optional<size_t> region;  // as in Segment
    std::string bytes;             // empty unless it is stored
    std::vector<Line> lines;
    bool isChosen = false;  // the programmer gave it its address: a block's, or `* = address`

    // A range cannot be empty, so these need a size above zero.
    AddressRange runRange() const { return {start, start + size - 1}; }
    AddressRange storedRange() const { return {storedAt, storedAt + size - 1}; }
};

// Lines point into `program`, so this can be moved but not copied.
struct Assembled {
    Assembled() = default;
    Assembled(Assembled&&) = default;
    Assembled& operator=(Assembled&&) = default;

    Program program;                             // with the symbols that inline assembly defined
    std::vector<std::optional<int64_t>> values;  // of each symbol that is a number
    std::vector<PlacedSegment> segments;         // those of the program, then those that `* = address` or a gap began

    std::optional<int64_t> value(SymbolId symbol) const { return values[static_cast<size_t>(symbol)]; }
    int64_t value(const Expression& expression, uint32_t here) const;  // a symbol without a value counts as zero
    uint32_t entry() const;                                            // the address where the machine starts running
    std::string qualifiedName(SymbolId symbol) const;                  // "main.start.count"
    std::optional<uint32_t> addressOf(std::string_view qualified) const;  // slow: it looks at every symbol

    // The program's segment that an element of `segments` is the first run of. Null for a later run or a section.
    const Segment* givenSegment(const PlacedSegment& segment) const;
};

// The segments that have bytes in the image, by the address where those lie.
std::vector<const PlacedSegment*> storedSegments(const Assembled& assembled);

// Null, with errors recorded, if the assembly is faulty or the program does not fit its machine. `*onlyMisplaced` is
// set in the second case, in which a caller may still succeed with smaller code or another layout.
std::optional<Assembled> assemble(Program program, const Sources& sources, Diagnostics& diagnostics,
                                  const FileReader& files = {}, bool* onlyMisplaced = nullptr);

}  // namespace poly8::assembler
