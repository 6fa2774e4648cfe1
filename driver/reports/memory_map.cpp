#include "driver/reports/memory_map.hpp"

#include <algorithm>

#include "machine/reserved_memory.hpp"

namespace poly8::driver {
namespace {

std::vector<MemoryPiece> piecesOf(const vm::Program& program) {
    std::vector<MemoryPiece> pieces;
    for (const vm::Variable& variable : program.variables) {
        const auto next = std::ranges::upper_bound(program.data, variable.address, {}, &vm::Segment::address);
        const bool stored = next != program.data.begin() && variable.address - next[-1].address < next[-1].bytes.size();
        pieces.push_back({variable.name, variable.address, variable.size, stored ? Content::Data : Content::Variables});
    }
    return pieces;
}

std::vector<MemoryPiece> piecesOf(const assembler::Assembled& assembled) {
    std::vector<MemoryPiece> pieces;
    for (const assembler::PlacedSegment& segment : assembled.segments) {
        if (segment.stored && segment.storedAt != segment.start)
            pieces.push_back({"first values of " + segment.name, segment.storedAt, segment.size, Content::Data});
        const assembler::Line* previous = nullptr;
        for (const assembler::Line& line : segment.lines) {
            if (line.size == 0 || line.kind == assembler::LineKind::Align) continue;
            if (previous == nullptr || previous->chunk != line.chunk) {
                const bool hasOwner = line.chunk != nullptr && line.chunk->owner != assembler::SymbolId::None;
                pieces.push_back({hasOwner ? assembled.qualifiedName(line.chunk->owner) : segment.name, line.address, 0,
                                  segment.stored ? Content::Data : Content::Variables});
            }
            pieces.back().size = line.address + line.size - pieces.back().start;
            if (line.kind == assembler::LineKind::Instruction) pieces.back().content = Content::Code;
            previous = &line;
        }
    }
    return pieces;
}

// These are in no segment.
void addZeroPageVariables(const ir::Module& module, std::vector<MemoryPiece>& pieces) {
    for (const ir::Symbol& symbol : module.symbols)
        if (!symbol.removed && symbol.zeroPageAddress)
            pieces.push_back({symbol.name, *symbol.zeroPageAddress, symbol.size});
}

}  // namespace

uint32_t MemoryArea::used() const {
    uint32_t total = 0;
    uint32_t covered = range.first;
    for (const MemoryPiece& piece : pieces) {
        const uint32_t end = std::max(covered, piece.start + piece.size);
        total += end - std::max(covered, piece.start);
        covered = end;
    }
    return total;
}

std::vector<MemoryArea> mapMemory(const Compilation& compilation) {
    std::vector<MemoryArea> areas;
    if (compilation.machine.is6502()) areas.push_back({"zero page", kZeroPage});
    if (compilation.assembled)
        for (const assembler::Region& region : compilation.assembled->program.regions)
            areas.push_back({region.name, region.range});
    else
        areas.push_back({"RAM", {0, compilation.bytecode->memorySize - 1}});

    std::vector<MemoryPiece> pieces =
        compilation.assembled ? piecesOf(*compilation.assembled) : piecesOf(*compilation.bytecode);
    addZeroPageVariables(compilation.lowered.module, pieces);
    std::erase_if(pieces, [](const MemoryPiece& piece) { return piece.size == 0; });
    std::ranges::sort(pieces, {}, [](const MemoryPiece& piece) { return std::tie(piece.start, piece.name); });
    MemoryArea elsewhere{"elsewhere"};
    for (MemoryPiece& piece : pieces) {
        const auto area =
            std::ranges::find_if(areas, [&](const MemoryArea& each) { return each.range.contains(piece.start); });
        (area == areas.end() ? elsewhere : *area).pieces.push_back(std::move(piece));
    }
    if (!elsewhere.pieces.empty()) {
        elsewhere.range = {elsewhere.pieces.front().start,
                           elsewhere.pieces.back().start + elsewhere.pieces.back().size - 1};
        areas.push_back(std::move(elsewhere));
    }
    std::erase_if(areas, [](const MemoryArea& area) { return area.pieces.empty(); });
    return areas;
}

}  // namespace poly8::driver
