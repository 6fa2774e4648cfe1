// The order of lowering's steps, and those steps that are too small for a file of their own.
//
//   1. Reach the roots, and lower whatever they name until nothing is left (reachability.cpp, body/).
//   2. Refuse subs that can end without their results, and make the entry functions.
//   3. Run the passes that need the whole program (flags/, abi/, memory/, refusals/).
//
// Terms: to *reach* something is to have it lowered and output. A *pinned* function is one whose insides assembly or
// other subs depend on, so it keeps Prog8's calling convention. An *extsub* is a routine at a fixed address. The
// *virtual registers*, cx16.r0 to r15, are words of RAM through which that convention passes values.
#include "backends/lower/lower.hpp"

#include <algorithm>

#include "backends/assembler/startup_names.hpp"
#include "backends/ir/reorder.hpp"
#include "backends/ir/verify.hpp"
#include "backends/lower/abi/far_calls.hpp"
#include "backends/lower/flags/decimal_mode.hpp"
#include "backends/lower/memory/constant_guards.hpp"
#include "backends/lower/memory/placed_data.hpp"
#include "backends/lower/passes.hpp"
#include "backends/lower/refusals/missing_returns.hpp"
#include "backends/lower/refusals/undefined_flags.hpp"
#include "backends/lower/rom_floats/obstacles.hpp"
#include "backends/lower/rom_floats/rom_routines.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

bool isTest(const sema::Symbol& member) {
    if (member.isLibrary || !member.is(sema::SymbolKind::Sub) || !member.name.starts_with("test_")) return false;
    const auto& sub = member.as<sema::Sub>();
    return sub.parameters.empty() && sub.form != sema::Sub::Form::External;
}

std::vector<sema::Sub*> findTests(const sema::Program& program) {
    std::vector<sema::Sub*> tests;
    for (const sema::Block* block : program.blocks)
        for (sema::Symbol* member : block->members)
            if (isTest(*member)) tests.push_back(&member->as<sema::Sub>());
    return tests;
}

bool hasJumpTable(const sema::Block& block) {
    return std::ranges::any_of(block.items, [](auto* item) { return item->kind == sema::StatementKind::JumpTable; });
}

// Hardware or another program may use a block with an address or a jump table, so it is output though nothing names it.
void reachFixedBlocks(Lowering& lowering) {
    // A copy, since reaching a block runs the checker, which owns the list.
    for (sema::Block* block : std::vector(lowering.program.blocks)) {
        const bool isUsedFromOutside = !block->isLibrary && (block->address >= 0 || hasJumpTable(*block));
        if (block->forceOutput || isUsedFromOutside) lowering.reachBlock(*block);
    }
}

// The start-up code is written after the optimizer has run, so what it will call must be marked to be kept.
void reachStartup(Lowering& lowering) {
    const sema::Block* main = lowering.program.findBlock("main");
    const auto addressOfMain =
        main != nullptr && main->address >= 0 ? std::optional<uint32_t>(main->address) : std::nullopt;
    const bool mayBeHidden = assembler::mayStartUnderBasic(lowering.machine, lowering.settings, addressOfMain);

    for (const std::string& name : assembler::startupNames(lowering.machine, lowering.settings)) {
        const SymbolId id = lowering.resolveAssemblyName({.name = name, .called = true}, nullptr);
        if (id == SymbolId::None) continue;
        ir::Symbol& symbol = lowering.module[id];
        symbol.traits |= ir::Keep;

        // An inline asmsub that Escapes has a copy of its own, which the start-up code calls and does not paste.
        if (mayBeHidden && name == library::kInitSystem && symbol.function != FunctionId::None)
            lowering.module[symbol.function].traits |= ir::Escapes | ir::OnlyCalled;
    }
}

void lowerReachable(Lowering& lowering, const std::vector<sema::Sub*>& roots) {
    for (sema::Sub* sub : roots) lowering.reach(*sub);
    reachFixedBlocks(lowering);
    if (!lowering.onVm()) reachStartup(lowering);
    lowering.lowerReached();

    // Each of these may need more code, which shows only in what has been lowered so far: the sub at an address that is
    // called by number, the routine that keeps a product's upper half, and the routines for BCD sums. Each lowers what
    // it reaches.
    reachBlocksCalledByAddress(lowering);
    keepUpperProducts(lowering);
    reachDecimalHelpers(lowering);
    reachFloatMovers(lowering);
    reachConstantGuards(lowering);
}

// A sub that is never called is still declared if other code names one of its variables. The function goes, and the
// variable becomes a global, which is not Automatic, since only a sub's own variables may become SSA values.
void removeUnreachedFunctions(Lowering& lowering) {
    ir::Module& module = lowering.module;
    for (const FunctionId id : module.functionIds()) {
        if (lowering.routine(id).isReached) continue;
        module[id].removed = true;
        module[module[id].symbol].removed = true;
    }

    for (ir::Symbol& symbol : module.symbols) {
        if (symbol.owner == FunctionId::None || !module[symbol.owner].removed) continue;
        symbol.owner = FunctionId::None;
        symbol.traits &= ~ir::Automatic;
    }
}

// An access is marked Plain, which lets the optimizer move or drop it, if its variable is not Volatile at the time.
// Assembly that was lowered later may have named the variable. That makes it Volatile, since the assembly may be an
// interrupt handler.
void clearPlainOnVolatileAccesses(ir::Module& module) {
    for (ir::Function& function : module.functions)
        for (ir::Instruction& access : function.values)
            if (access.symbol != SymbolId::None && module[access.symbol].is(ir::Volatile)) access.flags &= ~ir::Plain;
}

// The extsubs of `floats` are the BASIC ROM's float routines.
bool isRomFloatRoutine(const Routine& routine) {
    const sema::Sub* sub = routine.sub;
    if (!routine.isReached || sub == nullptr || sub->form != sema::Sub::Form::External) return false;
    return sub->isLibrary && sub->parent->name == library::kFloatsBlock;
}

// The ROM's float routines need their part of the zero page, which the modes `kernalsafe` and `full` give to the
// program. If any of them is called, the mode is lowered to `floatsafe`, which leaves those bytes alone.
void leaveZeroPageToRomFloats(Lowering& lowering) {
    ZeroPageMode& mode = lowering.module.settings.zeroPageMode;
    const bool takesFloatBytes = mode == ZeroPageMode::KernalSafe || mode == ZeroPageMode::Full;
    if (takesFloatBytes && std::ranges::any_of(lowering.routines, isRomFloatRoutine)) mode = ZeroPageMode::FloatSafe;
}

// Basic blocks are made before their code, so their numbers are not in source order. A pinned function keeps the order
// that it gets here, and its assembly may run on from one block into the next.
void sortBasicBlocks(Lowering& lowering) {
    for (const FunctionId id : lowering.module.functionIds()) {
        ir::Function& function = lowering.module[id];

        // reorderBlocks goes by a block's first mention in the list. So appending all blocks moves only those that are
        // not in the source order, the failed run-time checks, and puts them last.
        std::vector<BlockId> order = lowering.routine(id).sourceOrder;
        const std::vector<BlockId> all = function.blockIds();
        order.insert(order.end(), all.begin(), all.end());
        ir::reorderBlocks(function, order);
    }
}

// The NMOS 6502 runs `jmp ($12ff)` with the high byte from $1200. A pointer at an even address never lies across two
// pages. The summary does not say which name the jump goes through, so every word variable that assembly with such a
// jump names is aligned, unless the program has fixed its place.
void alignJumpPointers(ir::Module& module) {
    if (module.machine.cpu != Cpu::Mos6502) return;
    for (const ir::Assembly& piece : module.assembly) {
        if (!piece.flow.jumpsIndirectly) continue;
        for (const SymbolId id : piece.references) {
            ir::Symbol& named = module[id];
            const bool isMovableWord = named.kind == ir::SymbolKind::Variable && named.size == 2 && !named.staysInPlace;
            if (isMovableWord) named.alignment = std::max(named.alignment, 2U);
        }
    }
}

void runWholeProgramPasses(Lowering& lowering) {
    // Dead code goes first, so that nothing below reports it or reserves memory for it. A label keeps its block alive
    // if anything has asked for its address, which bindLabels can tell only now.
    removeUnreachedFunctions(lowering);
    bindLabels(lowering);
    pinLabelledData(lowering);

    // Writes are found while the arguments of a call such as sys.memset are still its operands.
    const std::vector<FixedWrite> writes = findFixedWrites(lowering);
    refuseRomStores(lowering, writes);
    ConstantGuards guards(lowering);

    // Each of these builds on those before it. Tail jumps pin functions. Flags add parameters and results, and decimal
    // mode adds calls. So only then are the signatures and the calls final, and the conventions can be applied.
    convertTailCalls(lowering);
    refuseUndefinedFlags(lowering);
    resolveFlags(lowering);
    applyDecimalMode(lowering);
    protectRecursion(lowering);
    protectTasks(lowering);
    applyConventions(lowering);
    clearPlainOnVolatileAccesses(lowering.module);

    // Memory comes after the conventions, which may be the only users of the virtual registers.
    leaveZeroPageToRomFloats(lowering);
    reserveFixedMemory(lowering, writes);
    if (lowering.settings.romFloats) refuseRomFloatsInProgram(lowering, writes);
    // The registers may have a place in zero page (machine/virtual_registers.hpp). Recording it keeps variables off
    // those bytes, so that is done only if the program uses a register.
    if (lowering.namesRegisters) lowering.module.machine.virtualRegisters = lowering.registersAddress();

    sortBasicBlocks(lowering);
    orderBlockContents(lowering);
    alignJumpPointers(lowering.module);
    if (!lowering.diagnostics.hasErrors()) guards.insert();
}

std::vector<BankedCall> listBankedCalls(sema::Program& program) {
    std::vector<BankedCall> calls;
    for (const sema::Sub* sub : extsubsWithSelectors(program))
        calls.push_back({sema::qualifiedName(*sub), sub->address, sema::qualifiedName(*sub->bankSelector)});
    return calls;
}

}  // namespace

Lowered lowerProgram(sema::Program& program, Sources& sources, const Machine& machine, const Settings& settings,
                     Diagnostics& diagnostics, Roots roots) {
    const std::vector<sema::Sub*> subs = roots == Roots::Tests ? findTests(program) : std::vector{program.start};
    Lowered result;
    ir::Module& module = result.module;

    // For the 68000, lowering guesses which pointers are even, so that a word can be read through them in one
    // instruction. If it has relied on a guess that later code disproves, it starts again from an empty module, keeping
    // only what `alignment` has learnt. On other CPUs the loop runs once.
    Alignment alignment(machine);
    std::optional<Lowering> attempt;
    do {
        module = {.machine = machine, .settings = settings};
        lowerReachable(attempt.emplace(program, sources, module, diagnostics, alignment), subs);
        if (diagnostics.hasErrors()) return result;
    } while (alignment.needsAnotherRound());
    Lowering& lowering = *attempt;

    refuseMissingReturns(lowering);
    if (diagnostics.hasErrors()) return result;

    scatterStructs(lowering);
    makeEntries(lowering, subs, roots);
    runWholeProgramPasses(lowering);
    result.bankedCalls = listBankedCalls(program);
    if (settings.verify && !diagnostics.hasErrors()) ir::verify(module, "lowering");
    return result;
}

}  // namespace poly8::lower
