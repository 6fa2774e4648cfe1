// The schedule of the 68000 generator. Functions are compiled one at a time, callees before their callers, so that a
// caller knows where its callees want their arguments and which registers they leave alone.
//
// A function is pinned if assembly or other subs depend on its insides, and may jump into it. A Routine is a function
// as blocks of steps, which are two-address instructions. Its convention says where its parameters and results go, and
// which registers it clobbers. The convention is fixed if it had to be decided before the function was compiled;
// otherwise the register allocator chooses it. The frame is the function's static memory for spilled values.
#include "backends/m68k/generate.hpp"

#include <fmt/format.h>

#include "backends/ir/text.hpp"
#include "backends/ir/verify.hpp"
#include "backends/m68k/finish/startup.hpp"
#include "backends/m68k/form/step_effects.hpp"
#include "backends/m68k/form/verify.hpp"
#include "backends/m68k/passes.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

constexpr PassName kLoops{"68000-loops", "Makes pointers of indexed addresses, and counts loops down (IR)"};
constexpr PassName kOddAccesses{"68000-odd-accesses", "Splits accesses that may be at odd addresses into bytes (IR)"};
constexpr PassName kExpand{"68000-expand", "Replaces multiplication and division by constants (IR)"};
constexpr PassName kOrder{"68000-order", "Orders instructions and operands for two-address code (IR)"};
constexpr PassName kSelect{"68000-select", "Selects steps over virtual registers"};
constexpr PassName kHoist{"68000-hoist-constants", "Offers registers to constants and addresses"};
constexpr PassName kUnused{"68000-unused-steps", "Removes the steps whose results nothing needs"};
constexpr PassName kCoalesce{"68000-coalesce", "Gives both sides of a copy one virtual register"};
constexpr PassName kAllocate{"68000-allocate", "Allocates real registers, and spills"};
constexpr PassName kSaves{"68000-saves", "Pushes and pops live values around calls"};
constexpr PassName kBranches{"68000-branches", "Threads jumps, and joins and removes blocks"};
constexpr PassName kCombine{"68000-combine", "Combines neighbouring steps, and removes dead ones"};
constexpr PassName kReuse{"68000-reuse", "Reuses what registers and flags already hold"};
constexpr PassName kSmallLoops{"68000-small-loops", "Hoists clears out of loops of one block, and unrolls them (-O2)"};
constexpr PassName kMergeTails{"68000-merge-tails", "Shares the steps that several blocks end in (-Os)"};
constexpr PassName kLayout{"68000-layout", "Orders the blocks in memory"};

constexpr PassName kPasses[] = {kLoops,  kOddAccesses, kExpand,     kOrder, kSelect,   kHoist,
                                kUnused, kCoalesce,    kAllocate,   kSaves, kBranches, kCombine,
                                kReuse,  kSmallLoops,  kMergeTails, kLayout};

// The peephole passes make work for each other: reuse leaves dead moves for combine, and joined blocks bring steps
// together. They run a fixed number of times, and what a further round would find stays as it is.
constexpr int kPeepholeRounds = 2;

std::string describe(const Place& place) {
    if (place.isRegister()) return registerName(place.base);
    if (place.isMemory()) return "memory";
    return place.kind == Kind::Ccr ? "a flag" : "unused";
}

// The lines above a sub in the listing, such as "parameters: d0, a1".
std::vector<std::string> headingFor(const Convention& convention) {
    std::vector<std::string> heading;
    const auto addLine = [&](const char* title, const std::vector<Port>& ports) {
        std::vector<std::string> places;
        for (const Port& port : ports) places.push_back(describe(port.place));
        if (!places.empty()) heading.push_back(fmt::format("{}: {}", title, fmt::join(places, ", ")));
    };
    addLine("parameters", convention.parameters);
    addLine("results", convention.results);
    return heading;
}

class FunctionCompiler {
public:
    FunctionCompiler(Linkage& linkage, ir::FunctionId id, PassPrinter printer)
        : linkage(linkage),
          module(linkage.module),
          id(id),
          function(module[id]),
          printer(printer),
          level(module.settings.optimization),
          restructures(level != Optimization::None && !function.is(ir::Pinned)) {}

    void run() {
        noteProgress(module[function.symbol].span);
        prepare();
        select();
        allocate();
        optimize();
        publishConvention();

        layOutBlocks(routine);
        report(kLayout);
        link::Builder& builder = linkage.builder;
        assembler::Code code = writeCode(routine, builder, builder.symbol(function.symbol));
        builder.setCode(id, std::move(code), headingFor(linkage.convention(id)));
    }

private:
    void prepare() {
        if (restructures) {
            rewriteLoops(module, function);
            reportIr(kLoops);
        }
        splitOddAccesses(module, function);
        reportIr(kOddAccesses);

        // After the loops, whose pointers start at products that want expanding too.
        expandOperations(module, function);
        reportIr(kExpand);
        orderOperands(function);
        reportIr(kOrder);
    }

    void select() {
        routine = selectSteps(linkage, id);
        report(kSelect);

        // Hoisting leaves the constants' old definitions unused.
        if (restructures) runPass(kHoist, hoistConstants);
        runPass(kUnused, removeUnusedSteps);
    }

    void allocate() {
        const ReserveInFrame reserve = [&](uint32_t bytes) { return linkage.reserve(id, bytes); };
        runPass(kCoalesce, coalesceCopies);

        allocateRegisters(routine, reserve);
        stage = Stage::Allocated;
        report(kAllocate);

        saveAroundCalls(routine, reserve);
        stage = Stage::Saved;
        report(kSaves);
    }

    void optimize() {
        // Even at -O0: selection puts blocks on edges, and most are empty once their copies are coalesced.
        runPass(kBranches, simplifyBranches);
        if (level == Optimization::None) return;

        for (int round = 0; round < kPeepholeRounds; ++round) {
            runPass(kCombine, combineSteps);
            runPass(kReuse, reuseValues);
            runPass(kCombine, combineSteps);
            runPass(kBranches, simplifyBranches);
        }
        if (!restructures) return;

        // These two look at finished code: one needs dbra and true sizes, and the other compares steps exactly.
        if (level == Optimization::Speed)
            runPass(kSmallLoops, speedUpSmallLoops);
        else
            runPass(kMergeTails, mergeTails);

        // They leave bare jumps, and counters that nothing reads.
        runPass(kBranches, simplifyBranches);
        runPass(kCombine, combineSteps);
    }

    // Records what the function's callers need to know of the finished code.
    void publishConvention() {
        Convention& convention = linkage.convention(id);
        if (!convention.isFixed) {
            convention.parameters = routine.parameters;
            convention.results = routine.results;
        }

        // These two kinds keep the default, which is all registers. Control may go anywhere from a pinned function, and
        // a recursive one may have callers that are compiled already.
        if (!routine.pinned && !linkage.graph.isRecursive(id)) convention.clobbers = clobbersOf(routine);

        // Nothing may be pushed around a callee that reaches into the stack or leaves it changed, and `maySave` is
        // false for such a call. It may reach past this function's return address, so the same holds for this
        // function's callers. An inline asmsub counts even where it reenters, and so has values pushed around it.
        for (const Transfer& transfer : routine.transfers) convention.usesStack |= !transfer.maySave || transfer.pasted;
    }

    void runPass(const PassName& pass, void (*change)(Routine&)) {
        change(routine);
        report(pass);
    }

    void reportIr(const PassName& pass) const {
        if (module.settings.verify) ir::verify(module, function, pass.name);
        printer.after(pass.name, [&] { return ir::print(module, function); });
    }

    void report(const PassName& pass) const {
        const Names names{module[function.symbol].name, linkage.builder.program()};
        if (module.settings.verify) verify(routine, stage, names, pass.name);
        printer.after(pass.name, [&] { return print(routine, names) + '\n'; });
    }

    Linkage& linkage;
    ir::Module& module;
    const ir::FunctionId id;
    ir::Function& function;
    const PassPrinter printer;
    const Optimization level;
    // Whether code may move between blocks. Not in a pinned function, where assembly may jump into any of them.
    const bool restructures;
    Routine routine;
    Stage stage = Stage::Virtual;
};

}  // namespace

std::span<const PassName> passNames() { return kPasses; }

assembler::Program generate(ir::Module& module, Diagnostics& /*diagnostics*/, PassPrinter printer) {
    link::Builder builder(module);
    Linkage linkage(module, builder);
    for (const ir::FunctionId id : linkage.graph.calleesFirst())
        if (module[id].kind == ir::FunctionKind::Code) FunctionCompiler(linkage, id, printer).run();

    // An interrupt handler saves the frames that it shares with other code, and only now are their sizes known.
    linkage.finishGuards();
    return finishProgram(linkage);
}

}  // namespace poly8::m68k
