#include "backends/m68k/generate.hpp"

#include <fmt/format.h>

#include "backends/m68k/finish/startup.hpp"
#include "backends/m68k/lanes.hpp"
#include "backends/m68k/passes.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

std::string describe(const char* title, const std::vector<Port>& ports) {
    std::vector<std::string> names;
    for (const Port& port : ports) {
        const Place& place = port.place;
        names.push_back(place.isRegister()
                            ? fmt::format("{}{}", isDataRegister(place.base) ? 'd' : 'a', place.base % kA0)
                        : place.isMemory()        ? "memory"
                        : place.kind == Kind::Ccr ? "a flag"
                                                  : "unused");
    }
    return fmt::format("{}: {}", title, fmt::join(names, ", "));
}

void polish(Routine& routine) {
    for (int round = 0; round < 2; ++round) {
        combineSteps(routine);
        reuseValues(routine);
        combineSteps(routine);
        simplifyBranches(routine);
    }
}

void compile(Linkage& linkage, ir::FunctionId id) {
    ir::Module& module = linkage.module;
    ir::Function& function = module[id];
    noteProgress(module[function.symbol].span);
    const Optimization level = module.settings.optimization;
    const bool optimizes = level != Optimization::None && !function.is(ir::Pinned);
    if (optimizes) rewriteLoops(module, function);
    splitOddAccesses(module, function);
    expandOperations(module, function);
    orderOperands(function);

    Routine routine = selectSteps(linkage, id);
    if (optimizes) hoistConstants(routine);
    removeUnusedSteps(routine);
    coalesceCopies(routine);
    const auto reserve = [&](uint32_t bytes) { return linkage.reserve(id, bytes); };
    allocateRegisters(routine, reserve);
    saveAroundCalls(routine, reserve);
    simplifyBranches(routine);
    if (level != Optimization::None) polish(routine);
    if (optimizes) {
        (level == Optimization::Speed ? tightenLoops : mergeTails)(routine);
        simplifyBranches(routine);
        combineSteps(routine);
    }

    Convention& convention = linkage.convention(id);
    if (!convention.isSettled) {
        convention.parameters = routine.parameters;
        convention.results = routine.results;
    }
    if (!routine.pinned && !linkage.graph.isRecursive(id)) convention.clobbers = clobbersOf(routine);
    for (const Transfer& transfer : routine.transfers) convention.usesStack |= !transfer.maySave;
    std::vector<std::string> heading;
    if (!convention.parameters.empty()) heading.push_back(describe("parameters", convention.parameters));
    if (!convention.results.empty()) heading.push_back(describe("results", convention.results));
    const std::vector<uint32_t> order = layOutBlocks(routine);
    linkage.builder.setCode(id, writeCode(routine, order, linkage.builder, linkage.builder.symbol(function.symbol)),
                            std::move(heading));
}

}  // namespace

std::span<const PassName> passNames() { return {}; }

assembler::Program generate(ir::Module& module, Diagnostics& /*diagnostics*/, PassPrinter /*printer*/) {
    link::Builder builder(module);
    Linkage linkage(module, builder);
    for (const ir::FunctionId id : linkage.graph.calleesFirst())
        if (module[id].kind == ir::FunctionKind::Code) compile(linkage, id);
    linkage.finishGuards();
    return finishProgram(linkage);
}

}  // namespace poly8::m68k
