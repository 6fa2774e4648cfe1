// Any bytes as a main module, through the parser, the checker, the specializer and lowering. A user's mistake must end
// as a diagnostic that can be printed: an internal error is an uncaught exception here, and so a finding.
#include "backends/evaluator/evaluator.hpp"
#include "backends/lower/lower.hpp"
#include "frontend/sema/conditions/outside_subs.hpp"
#include "frontend/syntax/loader.hpp"
#include "specializer/check_program.hpp"
#include "support/host/files.hpp"

using namespace poly8;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    const std::string text = normalizeText({reinterpret_cast<const char*>(data), size});
    Sources sources;
    Diagnostics diagnostics;
    Arena arena;
    const Machine machine =
        builtInMachine(text.find("%asm") == std::string::npos ? "virtual" : "c64", sources, diagnostics).value();
    Settings settings = defaultSettings(machine);
    settings.checks = settings.asserts = machine.cpu == Cpu::Vm;
    settings.verify = true;
    ast::Program syntax;
    const auto decide = [&](const ast::Expression& condition) {
        return sema::decideOutsideSubs(condition, {syntax, sources, machine, settings, arena, diagnostics});
    };
    syntax =
        syntax::loadProgram(sources.add("fuzz.p8", text), {.decide = decide}, machine, sources, arena, diagnostics);
    if (!diagnostics.hasErrors()) {
        const auto runsCode = evaluator::makeEvaluator(sources, machine, settings);
        const auto checked = specializer::checkProgram(syntax, sources, machine, settings, arena, diagnostics,
                                                       {.evaluator = runsCode.get()});
        if (!diagnostics.hasErrors()) lower::lowerProgram(*checked, sources, machine, settings, diagnostics);
    }
    for (const Diagnostic& diagnostic : diagnostics.all()) render(diagnostic, sources);
    return 0;
}
