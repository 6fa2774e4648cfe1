// The roots of a program, its entry functions, and the order of lowering's steps.
#include "backends/lower/lower.hpp"

#include <algorithm>

#include "backends/assembler/startup_names.hpp"
#include "backends/ir/verify.hpp"
#include "backends/lower/body/decimal_mode.hpp"
#include "backends/lower/passes.hpp"
#include "backends/lower/placed_data.hpp"
#include "backends/lower/refusals/endings.hpp"

namespace poly8::lower {
namespace {

bool hasJumpTable(const sema::Block& block) {
    return std::ranges::any_of(block.items, [](auto* item) { return item->kind == sema::StatementKind::JumpTable; });
}

void reachFixedBlocks(Lowering& lowering) {
    for (sema::Block* block : std::vector(lowering.program.blocks))
        if (block->forceOutput || (!block->isLibrary && (block->address >= 0 || hasJumpTable(*block))))
            lowering.reachBlock(*block);
}

void reachStartup(Lowering& lowering) {
    for (const std::string& name : assembler::startupNames(lowering.machine, lowering.settings)) {
        const SymbolId id = lowering.mention({.name = name, .called = true}, nullptr);
        if (id != SymbolId::None) lowering.module[id].traits |= ir::Keep;
    }
}

std::vector<sema::Sub*> findTests(const sema::Program& program) {
    std::vector<sema::Sub*> tests;
    for (const sema::Block* block : program.blocks)
        for (sema::Symbol* member : block->members)
            if (!member->isLibrary && member->is(sema::SymbolKind::Sub) && member->name.starts_with("test_") &&
                member->as<sema::Sub>().parameters.empty() && member->as<sema::Sub>().form != sema::Sub::Form::External)
                tests.push_back(&member->as<sema::Sub>());
    return tests;
}

// math.mul16_last_upper gives the upper half of the last product, so each product must go through the library.
void keepUpperProducts(Lowering& lowering) {
    const sema::Symbol* reader = lowering.find("math", "mul16_last_upper");
    if (reader == nullptr || !reader->isLibrary || lowering.known(*reader) == SymbolId::None) return;
    const FunctionId multiply = lowering.helper("math", "multiply_keeping_upper", reader->span);
    lowering.lowerReached();
    if (lowering.diagnostics.hasErrors()) return;
    for (const FunctionId id : lowering.module.functionIds()) {
        ir::Function& function = lowering.module[id];
        for (const ValueId product : lowering.routine(id).wordProducts) {
            Insertion before(lowering.module, function, function[product].block, positionOf(function, product));
            const ValueId call = before.emit(Op::Call, Type::Void, function[product].operands);
            function[call].symbol = lowering.module[multiply].symbol;
            function[product].op = Op::Result;
            function[product].operands = {call};
        }
    }
}

void reachAll(Lowering& lowering, const std::vector<sema::Sub*>& subs) {
    for (sema::Sub* sub : subs) lowering.reach(*sub);
    reachFixedBlocks(lowering);
    if (!lowering.onVm()) reachStartup(lowering);
    lowering.lowerReached();
    reachCalledBlocks(lowering);
    keepUpperProducts(lowering);
    reachDecimalHelpers(lowering);
}

// The library's come first, since the program's may call it. Each block's run in source order.
void sortInitializers(Lowering& lowering) {
    std::unordered_map<const sema::Block*, int64_t> numbers;
    for (const sema::Block* block : lowering.program.blocks) numbers.emplace(block, numbers.size());
    std::ranges::stable_sort(lowering.initializers, {}, [&](const Initializer& initializer) {
        const sema::Variable& variable = *initializer.variable;
        const int64_t block = numbers[blockOf(variable)];
        return std::tuple(variable.isLibrary ? -1 - block : block, variable.span.file, variable.span.begin);
    });
}

// A program that returns to BASIC, and a library, can be started again, and must then find its scalars as at first.
void restoreScalars(Lowering& lowering, ir::Builder& builder) {
    const Settings& settings = lowering.settings;
    if (!lowering.machine.is6502() || settings.romable ||
        (assembler::resetsAtExit(lowering.machine, settings) && settings.outputType != OutputType::Library))
        return;
    ir::Module& module = lowering.module;
    std::vector<bool> mayChange(module.symbols.size());
    for (const ir::Function& function : module.functions)
        for (const ir::Instruction& instruction : function.values)
            if (instruction.symbol != SymbolId::None && instruction.op != Op::Load)
                mayChange[index(instruction.symbol)] = true;
    for (const auto& [declared, id] : lowering.variables) {
        ir::Symbol& symbol = module[id];
        const Type type = lowering.typeOf(*declared->type);
        if (type == Type::Void || symbol.initial.empty() || !(mayChange[index(id)] || symbol.is(ir::Volatile)))
            continue;
        const Static value = lowering.evaluate(*declared->data.front());
        if (value.symbol != SymbolId::None && type != module.pointerType()) continue;
        builder.span = declared->span;
        builder.store({.symbol = id}, value.symbol == SymbolId::None ? builder.constant(type, value.offset)
                                                                     : builder.address(value.symbol, value.offset));
        if (symbol.staysInPlace) continue;
        symbol.initial.clear();
        symbol.relocations.clear();
    }
}

FunctionId makeEntry(Lowering& lowering, const std::string& name, sema::Sub& sub, Roots roots) {
    const FunctionId id = lowering.makeFunction(name, {}, sub.span);
    ir::Builder builder(lowering.module, lowering.module[id]);
    if (roots == Roots::Start) restoreScalars(lowering, builder);
    for (const Initializer& initializer : lowering.initializers) {
        builder.span = initializer.variable->span;
        builder.call(initializer.function, {});
    }
    builder.span = sub.span;
    builder.call(lowering.declare(sub), {});
    builder.emit(Op::Return, Type::Void);
    return id;
}

// A sub that is never called may still have been declared, for the sake of its variables.
void removeUnreached(Lowering& lowering) {
    ir::Module& module = lowering.module;
    for (const FunctionId id : module.functionIds())
        if (!lowering.routine(id).isReached) module[id].removed = module[module[id].symbol].removed = true;
    for (ir::Symbol& symbol : module.symbols) {
        if (symbol.owner == FunctionId::None || !module[symbol.owner].removed) continue;
        symbol.owner = FunctionId::None;
        symbol.traits &= ~ir::Automatic;
    }
}

// Code that was lowered later may have made a variable volatile.
void withdrawPromises(Lowering& lowering) {
    for (ir::Function& function : lowering.module.functions) {
        for (ir::Instruction& access : function.values) {
            if (access.symbol != SymbolId::None && lowering.module[access.symbol].is(ir::Volatile))
                access.flags &= ~ir::Plain;
        }
    }
}

// The ROM's float routines need their part of the zero page. Registers that nothing names need none.
void settleZeroPage(Lowering& lowering) {
    Settings& settings = lowering.module.settings;
    const bool callsRomFloats = std::ranges::any_of(lowering.routines, [](const Routine& routine) {
        return routine.isReached && routine.sub != nullptr && routine.sub->form == sema::Sub::Form::External &&
               isLibraryMember(*routine.sub, "floats", routine.sub->name);
    });
    if (callsRomFloats &&
        (settings.zeroPageMode == ZeroPageMode::KernalSafe || settings.zeroPageMode == ZeroPageMode::Full))
        settings.zeroPageMode = ZeroPageMode::FloatSafe;
    if (!lowering.namesRegisters && lowering.registersAddress() != lowering.machine.virtualRegisters &&
        !settings.zeroPageReserved.empty() && settings.zeroPageReserved.back().first == lowering.registersAddress())
        settings.zeroPageReserved.pop_back();
}

// The first 6502 cannot jump through a pointer that lies across two pages.
void alignJumpPointers(ir::Module& module) {
    for (const ir::Assembly& piece : module.assembly) {
        if (module.machine.cpu != Cpu::Mos6502 || !piece.flow.jumpsIndirectly) continue;
        for (const SymbolId id : piece.references)
            if (ir::Symbol& named = module[id];
                named.kind == ir::SymbolKind::Variable && named.size == 2 && !named.staysInPlace)
                named.alignment = std::max(named.alignment, 2U);
    }
}

void finish(Lowering& lowering) {
    removeUnreached(lowering);
    bindLabels(lowering);
    pinLabelledData(lowering);
    const std::vector<Write> writes = findWrites(lowering);
    checkRomStores(lowering, writes);
    settleTailJumps(lowering, findCycles(lowering.module));
    resolveFlags(lowering);
    applyDecimalMode(lowering);
    protectRecursion(lowering);
    protectTasks(lowering);
    applyConventions(lowering);
    withdrawPromises(lowering);
    settleZeroPage(lowering);
    reserveFixedMemory(lowering, writes);
    // The registers may have moved to zero page, and the later stages must know where they are.
    if (lowering.namesRegisters) lowering.module.machine.virtualRegisters = lowering.registersAddress();
    orderBlocks(lowering);
    arrangeUnits(lowering);
    alignJumpPointers(lowering.module);
}

}  // namespace

Lowered lowerProgram(sema::Program& program, Sources& sources, const Machine& machine, const Settings& settings,
                     Diagnostics& diagnostics, Roots roots) {
    const std::vector<sema::Sub*> subs = roots == Roots::Tests ? findTests(program) : std::vector{program.start};
    Lowered result;
    ir::Module& module = result.module;
    Alignment alignment(machine);
    std::optional<Lowering> attempt;
    do {
        module = {.machine = machine, .settings = settings};
        reachAll(attempt.emplace(program, sources, module, diagnostics, alignment), subs);
        if (diagnostics.hasErrors()) return result;
    } while (alignment.startsAgain());
    Lowering& lowering = *attempt;
    checkEndings(lowering);
    if (diagnostics.hasErrors()) return result;

    sortInitializers(lowering);
    for (sema::Sub* sub : subs) {
        const FunctionId entry = makeEntry(lowering, "entry", *sub, roots);
        if (roots == Roots::Tests)
            module.tests.push_back({sema::qualifiedName(*sub), sub->span, entry});
        else
            module.entry = entry;
    }
    finish(lowering);
    for (const sema::Sub* sub : selectorCalls(program))
        result.bankedCalls.push_back(
            {sema::qualifiedName(*sub), sub->address, sema::qualifiedName(*sub->bankSelector)});
    if (settings.verify && !diagnostics.hasErrors()) ir::verify(module, "lowering");
    return result;
}

}  // namespace poly8::lower
