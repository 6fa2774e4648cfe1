// Any bytes as inline assembly: summed up as for the optimizer, and then assembled. The first byte picks the CPU.
#include "backends/assembler/assembler.hpp"
#include "backends/assembler/language/summary.hpp"
#include "support/host/files.hpp"

using namespace poly8;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    if (size == 0) return 0;
    constexpr Cpu kCpus[] = {Cpu::Mos6502, Cpu::Wdc65C02, Cpu::M68000};
    const Cpu cpu = kCpus[data[0] % std::size(kCpus)];
    const std::string text = normalizeText({reinterpret_cast<const char*>(data + 1), size - 1});
    Sources sources;
    Diagnostics diagnostics;
    const Span span{sources.add("fuzz.p8", text), 0, static_cast<uint32_t>(text.size())};
    assembler::summarize(text, span, cpu, sources);

    assembler::Program program{.machine = {.cpu = cpu, .pointerSize = cpu == Cpu::M68000 ? 4U : 2U}};
    program.regions.push_back({"RAM", {0x800, 0xcfff}});
    const assembler::Chunk chunk{.items = {{assembler::InlineAssembly{text}, span}}};
    program.segments.push_back({.name = "code", .start = 0x800, .region = 0, .chunks = {chunk}});
    program.segments.push_back({.name = "BSS", .follows = 0, .stored = false, .region = 0});
    assembler::assemble(std::move(program), sources, diagnostics);
    for (const Diagnostic& diagnostic : diagnostics.all()) render(diagnostic, sources);
    return 0;
}
