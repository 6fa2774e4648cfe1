#include "driver/pipeline/test_selector.hpp"

#include <algorithm>
#include <numeric>

#include "backends/ir/builder.hpp"
#include "support/internal_error.hpp"

namespace poly8::driver {
namespace {

constexpr const char* kEntry = "prog8_run_test";
constexpr const char* kSelector = "prog8_test_number";

}  // namespace

void addTestSelector(ir::Module& module) {
    const ir::SymbolId selector =
        module.add(ir::Symbol{.name = kSelector,
                              .assemblyName = kSelector,
                              .traits = ir::Exposed | ir::Volatile | ir::Keep | ir::NotZeroPage,
                              .size = 2,
                              .alignment = module.machine.wordAlignment(),
                              .initial = {0xff, 0xff}});
    module.entry = module.addFunction({.name = kEntry, .assemblyName = kEntry}, {});
    ir::Builder builder(module, module[module.entry]);
    std::vector<std::pair<uint64_t, ir::BlockId>> cases;
    for (size_t test = 0; test < module.tests.size(); ++test) cases.emplace_back(test, builder.function.addBlock());
    const ir::BlockId end = builder.function.addBlock();
    builder.switchOn(builder.load(ir::Type::I16, {.symbol = selector}), cases, end);
    for (const auto& [test, block] : cases) {
        builder.block = block;
        builder.call(module.tests[test].function, {});
        builder.jump(end);
    }
    builder.block = end;
    builder.emit(ir::Op::Return, ir::Type::Void);
}

void selectTest(assembler::Assembled& assembled, size_t test) {
    const auto address = assembled.addressOf(kSelector);
    const size_t low = assembled.program.machine.bigEndian() ? 1 : 0;
    for (assembler::PlacedSegment& segment : assembled.segments) {
        if (!address || *address < segment.start || *address - segment.start >= segment.bytes.size()) continue;
        segment.bytes[*address - segment.start + low] = static_cast<char>(test);
        segment.bytes[*address - segment.start + 1 - low] = static_cast<char>(test >> 8);
        return;
    }
    internalError("the image has no test selector");
}

uint64_t cyclesOutsideSelector(const assembler::Assembled& assembled, std::span<const uint64_t> counts) {
    uint64_t cycles = std::accumulate(counts.begin(), counts.end(), uint64_t{0});
    const auto entry = assembled.addressOf(kEntry);
    for (const assembler::PlacedSegment& segment : assembled.segments) {
        auto line = std::ranges::upper_bound(segment.lines, entry.value(), {}, &assembler::Line::address);
        if (line == segment.lines.begin() || line == segment.lines.end() || (--line)->address != entry) continue;
        for (const assembler::Chunk* chunk = line->chunk; line != segment.lines.end() && line->chunk == chunk; ++line)
            if (line->kind == assembler::LineKind::Instruction) cycles -= counts[line->address];
    }
    return cycles;
}

}  // namespace poly8::driver
