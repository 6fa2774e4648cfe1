// The entry is built as IR, so that both code generators compile it like any other function. The selector and the entry
// are found again in the assembled program by their names.
#include "driver/pipeline/test_selector.hpp"

#include <algorithm>
#include <numeric>

#include "backends/ir/builder.hpp"
#include "support/internal_error.hpp"

namespace poly8::driver {
namespace {

constexpr const char* kEntry = "prog8_run_test";
constexpr const char* kSelector = "prog8_test_number";

// No code writes the word, so the traits keep it from being folded into its first value. That value is not zero, and
// the word not in zero page, because only then does it have bytes in the image for `selectTest` to change.
ir::Symbol selectorVariable(const Machine& machine) {
    return {.name = kSelector,
            .assemblyName = kSelector,
            .traits = ir::Exposed | ir::Volatile | ir::Keep | ir::NotZeroPage,
            .size = 2,
            .alignment = machine.wordAlignment(),
            .initial = {0xff, 0xff}};
}

}  // namespace

void addTestSelector(ir::Module& module) {
    const ir::SymbolId selector = module.add(selectorVariable(module.machine));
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
    const std::optional<uint32_t> address = assembled.addressOf(kSelector);
    ensure(address.has_value(), "the program has no test selector");
    const bool isBigEndian = assembled.program.machine.bigEndian();

    // In a ROM the word runs in RAM, and this changes the bytes that start-up code copies there.
    for (assembler::PlacedSegment& segment : assembled.segments) {
        if (*address < segment.start || *address - segment.start >= segment.bytes.size()) continue;
        char* word = &segment.bytes[*address - segment.start];
        word[isBigEndian ? 1 : 0] = static_cast<char>(test);
        word[isBigEndian ? 0 : 1] = static_cast<char>(test >> 8);
        return;
    }
    internalError("the image has no test selector");
}

uint64_t cyclesOutsideSelector(const assembler::Assembled& assembled, std::span<const uint64_t> counts) {
    uint64_t cycles = std::accumulate(counts.begin(), counts.end(), uint64_t{0});

    const uint32_t entry = assembled.addressOf(kEntry).value();
    for (const assembler::PlacedSegment& segment : assembled.segments) {
        // Labels share the entry's address. The last line there is its first instruction, and more lines follow.
        const auto after = std::ranges::upper_bound(segment.lines, entry, {}, &assembler::Line::address);
        if (after == segment.lines.begin() || after == segment.lines.end()) continue;
        const auto first = std::prev(after);
        if (first->address != entry) continue;

        // A function is one chunk.
        for (auto line = first; line != segment.lines.end() && line->chunk == first->chunk; ++line)
            if (line->kind == assembler::LineKind::Instruction) cycles -= counts[line->address];
    }
    return cycles;
}

}  // namespace poly8::driver
