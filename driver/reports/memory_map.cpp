// The program is first cut into pieces, one for each sub and variable, and each piece is then given to the memory that
// holds its first byte.
#include "driver/reports/memory_map.hpp"

#include <algorithm>

#include "machine/reserved_memory.hpp"

namespace poly8::driver {
namespace {

// Whether the file has a first value for the address. The VM's memory is zeros elsewhere.
bool isStored(const vm::Program& program, uint32_t address) {
    const auto after = std::ranges::upper_bound(program.data, address, {}, &vm::Segment::address);
    if (after == program.data.begin()) return false;
    const vm::Segment& segment = *std::prev(after);
    return address - segment.address < segment.bytes.size();
}

// The VM's code is not in its memory, so there are only variables.
std::vector<MemoryPiece> piecesOf(const vm::Program& program) {
    std::vector<MemoryPiece> pieces;
    for (const vm::Variable& variable : program.variables)
        pieces.push_back({variable.name, variable.address, variable.size,
                          isStored(program, variable.address) ? Content::Data : Content::Variables});
    return pieces;
}

// A chunk is the lines of one sub or variable, and becomes one piece.
void addChunks(const assembler::PlacedSegment& segment, const assembler::Assembled& assembled,
               std::vector<MemoryPiece>& pieces) {
    const assembler::Line* previous = nullptr;
    for (const assembler::Line& line : segment.lines) {
        // Padding shows as a gap.
        if (line.size == 0 || line.kind == assembler::LineKind::Align) continue;

        if (previous == nullptr || previous->chunk != line.chunk) {
            const bool hasOwner = line.chunk != nullptr && line.chunk->owner != assembler::SymbolId::None;
            pieces.push_back({.name = hasOwner ? assembled.qualifiedName(line.chunk->owner) : segment.name,
                              .start = line.address,
                              .content = segment.stored ? Content::Data : Content::Variables});
        }

        // A piece with any instruction counts as code, tables and all.
        MemoryPiece& piece = pieces.back();
        piece.size = line.address + line.size - piece.start;
        if (line.kind == assembler::LineKind::Instruction) piece.content = Content::Code;
        previous = &line;
    }
}

std::vector<MemoryPiece> piecesOf(const assembler::Assembled& assembled) {
    std::vector<MemoryPiece> pieces;
    for (const assembler::PlacedSegment& segment : assembled.segments) {
        // Data that start-up code copies takes room in the ROM as well as where it runs.
        if (segment.stored && segment.storedAt != segment.start)
            pieces.push_back({"first values of " + segment.name, segment.storedAt, segment.size, Content::Data});
        addChunks(segment, assembled, pieces);
    }
    return pieces;
}

// Sorted by address, and none empty.
std::vector<MemoryPiece> allPieces(const Compilation& compilation) {
    std::vector<MemoryPiece> pieces =
        compilation.assembled ? piecesOf(*compilation.assembled) : piecesOf(*compilation.bytecode);

    // The code generator hands out zero page itself, so those variables are in no segment.
    for (const ir::Symbol& symbol : compilation.lowered.module.symbols)
        if (!symbol.removed && symbol.zeroPageAddress)
            pieces.push_back({symbol.name, *symbol.zeroPageAddress, symbol.size});

    std::erase_if(pieces, [](const MemoryPiece& piece) { return piece.size == 0; });
    std::ranges::sort(pieces, {}, [](const MemoryPiece& piece) { return std::tie(piece.start, piece.name); });
    return pieces;
}

std::vector<MemoryArea> emptyAreas(const Compilation& compilation) {
    if (compilation.bytecode) return {{"RAM", {0, compilation.bytecode->memorySize - 1}}};

    std::vector<MemoryArea> areas;
    if (compilation.machine.is6502()) areas.push_back({"zero page", kZeroPage});
    for (const assembler::Region& region : compilation.assembled->program.regions)
        areas.push_back({region.name, region.range});
    return areas;
}

}  // namespace

uint32_t MemoryArea::used() const {
    // The pieces are in order, so all that counts of each is what lies beyond those before it.
    uint32_t total = 0;
    uint32_t countedUpTo = range.first;
    for (const MemoryPiece& piece : pieces) {
        const uint32_t end = std::max(countedUpTo, piece.start + piece.size);
        total += end - std::max(countedUpTo, piece.start);
        countedUpTo = end;
    }
    return total;
}

std::vector<MemoryArea> mapMemory(const Compilation& compilation) {
    std::vector<MemoryArea> areas = emptyAreas(compilation);

    // A block with an address of its own may lie outside all of the machine's memories.
    MemoryArea elsewhere{"elsewhere"};
    for (MemoryPiece& piece : allPieces(compilation)) {
        const auto found =
            std::ranges::find_if(areas, [&](const MemoryArea& each) { return each.range.contains(piece.start); });
        MemoryArea& area = found == areas.end() ? elsewhere : *found;
        area.pieces.push_back(std::move(piece));
    }
    if (!elsewhere.pieces.empty()) {
        const MemoryPiece& last = elsewhere.pieces.back();
        elsewhere.range = {elsewhere.pieces.front().start, last.start + last.size - 1};
        areas.push_back(std::move(elsewhere));
    }

    std::erase_if(areas, [](const MemoryArea& area) { return area.pieces.empty(); });
    return areas;
}

}  // namespace poly8::driver
