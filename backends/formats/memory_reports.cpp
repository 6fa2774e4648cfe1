// Usage is the sum of the segments that lie in each of the program's regions. Data that is copied from ROM to RAM lies
// in both, and counts in both.
#include "backends/formats/memory_reports.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/assembler/layout_check.hpp"
#include "backends/formats/places.hpp"

namespace poly8::formats {
namespace {

// The share is rounded up, so that a memory with anything in it never shows as empty.
std::string fullness(std::string_view name, uint64_t used, uint64_t available) {
    const uint64_t percent = available == 0 ? 0 : (100 * used + available - 1) / available;
    return fmt::format("  {:<10} {:>7} of {} bytes ({}%)", name, used, available, percent);
}

std::string regionUsage(const Assembled& assembled, size_t index) {
    const assembler::Region& region = assembled.program.regions[index];
    uint64_t stored = 0;
    uint64_t variables = 0;
    uint32_t last = region.range.first;
    for (const PlacedSegment& segment : assembled.segments) {
        const std::optional<AddressRange> extent = assembler::extentIn(assembled, segment, index);
        if (!extent) continue;
        if (segment.stored)
            stored += segment.size;
        else
            variables += segment.size;
        last = std::max(last, extent->last);
    }

    std::string line = fullness(region.name, stored + variables, uint64_t{region.range.last} - region.range.first + 1);
    if (stored + variables != 0) line += fmt::format(", ${:04x}-${:04x}", region.range.first, last);

    // The first region holds the image. In any other, stored bytes are only the first values of variables.
    if (stored != 0 && variables != 0 && index == 0)
        line += fmt::format(": {} of code and data, {} of variables", stored, variables);
    return line + '\n';
}

}  // namespace

std::string usageReport(const Assembled& assembled) {
    const assembler::Program& program = assembled.program;
    std::string report;
    for (size_t index = 0; index < program.regions.size(); ++index) report += regionUsage(assembled, index);
    if (program.machine.is6502())
        report += fullness("zero page", program.zeroPageUsed, program.zeroPageAvailable) + '\n';
    return report;
}

std::string variableReport(const Assembled& assembled) {
    std::string report;
    for (const Place& place : namedPlaces(assembled))
        if (place.symbol->kind == SymbolKind::Variable)
            report += fmt::format("${:04x} {:6}  {}\n", place.address, place.symbol->size, place.name);
    return report;
}

std::string copyReport(const Assembled& assembled, const Sources& sources) {
    std::string report;
    for (const auto& [id, why] : assembled.program.whyInRam) {
        const Position position = sources.position(why.span);
        report += fmt::format("{}:{}:{}: note: '{}' is in RAM because {}\n", sources.file(why.span.file).name,
                              position.line, position.column, assembled.qualifiedName(id), why.message);
    }
    return report;
}

}  // namespace poly8::formats
