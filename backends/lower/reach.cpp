// Finds what the program needs. Naming a sub queues its body; naming anything in one of the program's own blocks
// brings in that block's labels, data, assembly and initializers.
#include <algorithm>

#include "backends/lower/body/body.hpp"
#include "backends/lower/passes.hpp"
#include "backends/lower/placed_data.hpp"
#include "machine/isa/mos6502.hpp"

namespace poly8::lower {
namespace {

using sema::StatementKind;

// Past this there is an error, before specializations that each unroll a loop can use up the memory.
constexpr size_t kMostInstructionsInAll = 2'000'000;

bool isWrittenInProg8(const sema::Sub& sub) {
    return sub.body.empty() || std::ranges::any_of(sub.body, [](const sema::Statement* statement) {
               return statement->kind != StatementKind::Assembly && statement->kind != StatementKind::Include &&
                      statement->kind != StatementKind::Align;
           });
}

// On the 68000, flags that stand beside a 6502's registers belong to the 6502's convention.
bool declaresRegisters(const sema::Sub& sub, const Machine& machine) {
    const auto names = [&](const auto& test) {
        return std::ranges::any_of(sub.parameters, test, &sema::Variable::registerName) ||
               std::ranges::any_of(sub.results, test, &sema::SubResult::registerName);
    };
    const bool namesAny = names([](std::string_view name) { return !name.empty(); });
    if (machine.is6502()) return namesAny;
    if (names([](std::string_view name) { return locationNamed(name) >= ir::Location::D0; })) return true;
    return machine.cpu == Cpu::M68000 && namesAny &&
           !names([](std::string_view name) { return !name.empty() && !name.starts_with('P'); });
}

ir::FunctionKind kindOf(const sema::Sub& sub) {
    switch (sub.form) {
        case sema::Sub::Form::Plain: return ir::FunctionKind::Code;
        case sema::Sub::Form::External: return ir::FunctionKind::External;
        default: return sub.isInline ? ir::FunctionKind::InlineAssembly : ir::FunctionKind::Assembly;
    }
}

uint16_t traitsOf(const sema::Sub& sub) {
    const bool switches = isLibraryMember(sub, "coroutines", "yield") || isLibraryMember(sub, "coroutines", "resume") ||
                          isLibraryMember(sub, "prog8_host", "task_switch");
    return (sub.isLibrary ? ir::FromLibrary : 0) | (sub.isInline ? ir::PreferInline : 0) |
           (sub.isReentrant ? ir::Reentrant : 0) | (switches ? ir::SwitchesTasks : 0) |
           (isLibraryMember(sub, "prog8_host", "exit") ? ir::NoReturn : 0);
}

// A `clobbers` clause is only documentation, so this goes by the instructions: those of the library, which nothing
// patches. A yield comes back with every register changed.
uint32_t changedRegisters(const sema::Sub& sub, const assembler::Summary& summary) {
    if (!sub.isLibrary || summary.unknownEffects || summary.fallsThrough != sub.isInline ||
        (traitsOf(sub) & ir::SwitchesTasks) != 0)
        return UINT32_MAX;
    uint32_t changed = 0;
    for (const auto& [bit, location] :
         {std::pair{isa::kA, ir::Location::A}, {isa::kX, ir::Location::X}, {isa::kY, ir::Location::Y}})
        if ((summary.writes & bit) != 0) changed |= ir::bitOf(location);
    return changed;
}

bool startsOrJoinsRun(const sema::Statement& item) {
    return item.kind != StatementKind::Declaration || item.as<sema::Declaration>().symbol->is(sema::SymbolKind::Label);
}

void findRuns(BlockState& state) {
    bool isOpen = false;
    for (const sema::Statement* item : state.block->items) {
        if (!startsOrJoinsRun(*item)) {
            isOpen = isOpen && !item->as<sema::Declaration>().symbol->is(sema::SymbolKind::Sub);
            continue;
        }
        if (!isOpen) state.runs.emplace_back();
        isOpen = true;
        state.runs.back().statements.push_back(item);
    }
}

void reachMember(Lowering& lowering, sema::Symbol& member, bool isForced) {
    if (member.is(sema::SymbolKind::Sub) && isForced && member.as<sema::Sub>().form != sema::Sub::Form::External &&
        !member.as<sema::Sub>().isInline)
        lowering.module[lowering.addressOf(member, true)].traits |= ir::Keep;
    if (!member.is(sema::SymbolKind::Variable)) return;
    const auto& variable = member.as<sema::Variable>();
    if (variable.initializer != nullptr) lowering.variable(variable);
    if ((isForced || variable.isShared) && variable.role != sema::Variable::Role::Mapped)
        lowering.module[lowering.variable(variable)].traits |= ir::Keep | ir::Exposed;
}

}  // namespace

FunctionId Lowering::declare(sema::Sub& sub) {
    if (known(sub) != SymbolId::None) return module[known(sub)].function;
    ir::Symbol symbol = describe(sub);
    if (known(sub) != SymbolId::None) return module[known(sub)].function;  // reaching its block asked for it
    symbol.owner = FunctionId::None;
    symbol.value = sub.address;
    symbol.description = sub.bindings;
    ir::Signature signature;
    for (const sema::Variable* parameter : sub.parameters)
        for (const Type type : carriedAs(*parameter->type)) signature.parameters.push_back({type});
    for (const sema::SubResult& result : sub.results) signature.results.push_back({typeOf(*result.type)});

    const bool isPortable =
        sub.isLibrary && sub.form == sema::Sub::Form::Assembly && program.check(sub) && isWrittenInProg8(sub);
    const FunctionId id = module.addFunction(std::move(symbol), std::move(signature));
    routines.push_back({.sub = &sub, .isPortable = isPortable});
    module[id].kind = isPortable ? ir::FunctionKind::Code : kindOf(sub);
    module[id].traits = traitsOf(sub);
    remember(sub, module[id].symbol);
    return id;
}

FunctionId Lowering::reach(sema::Sub& sub) {
    const FunctionId id = declare(sub);
    if (!std::exchange(routine(id).isReached, true)) waiting.push_back(id);
    return id;
}

FunctionId Lowering::makeFunction(const std::string& name, ir::Signature signature, Span span) {
    routines.push_back({.isReached = true});
    return module.addFunction({.name = name, .assemblyName = uniqueName(ir::ScopeId::Root, name), .span = span},
                              std::move(signature));
}

// The stub takes the sub's name in assembly. applyConventions gives it its registers.
FunctionId Lowering::makeStub(FunctionId body) {
    ir::Symbol& symbol = module[module[body].symbol];
    ir::Symbol entry = symbol;
    entry.name += ".entry";
    symbol.assemblyName += "__body";
    module.scopes[index(module[body].scope)].assemblyName = symbol.assemblyName;
    const FunctionId id = module.addFunction(std::move(entry), module[body].signature);
    routines.push_back({.sub = routine(body).sub, .isReached = true});
    module[id].traits = ir::FromLibrary | ir::Escapes | ir::OnlyCalled;

    ir::Builder builder(module, module[id]);
    builder.span = symbol.span;
    std::vector<ValueId> arguments;
    for (size_t at = 0; at < module[id].signature.parameters.size(); ++at) arguments.push_back(builder.param(at));
    builder.emit(Op::Return, Type::Void, builder.call(body, arguments));
    reachConventionHelpers(*this, *routine(body).sub);
    return id;
}

SymbolId Lowering::entryOf(sema::Sub& sub) {
    const FunctionId id = reach(sub);
    Routine& body = routine(id);
    if (!body.isPortable || !declaresRegisters(sub, machine)) return module[id].symbol;
    if (body.stub == FunctionId::None) body.stub = makeStub(id);
    return module[body.stub].symbol;
}

SymbolId Lowering::addressOf(sema::Symbol& symbol, bool isOnlyCalled) {
    if (symbol.is(sema::SymbolKind::Label)) return label(symbol);
    if (symbol.is(sema::SymbolKind::Block)) {
        const ir::ScopeId scope = reachBlock(symbol.as<sema::Block>()).scope;
        if (known(symbol) == SymbolId::None) pinOpeningData(*this, symbol.as<sema::Block>());
        if (known(symbol) == SymbolId::None)
            remember(symbol, module.add(ir::Symbol{.kind = ir::SymbolKind::Label,
                                                   .name = std::string(symbol.name),
                                                   .assemblyName = uniqueName(scope, "block_start"),
                                                   .scope = scope,
                                                   .span = symbol.span}));
        return known(symbol);
    }
    const SymbolId entry = entryOf(symbol.as<sema::Sub>());
    ir::Function& function = module[module[entry].function];
    if (function.kind == ir::FunctionKind::External) return entry;
    if (!function.is(ir::Escapes)) function.traits |= ir::Escapes | ir::OnlyCalled;
    if (!isOnlyCalled) function.traits &= ~ir::OnlyCalled;
    return entry;
}

sema::Symbol* Lowering::find(std::string_view block, std::string_view name) {
    sema::Block* found = program.findBlock(block);
    return found == nullptr ? nullptr : program.findMember(*found, name);
}

FunctionId Lowering::helper(std::string_view block, std::string_view name, Span use) {
    sema::Symbol* found = find(block, name);
    if (found != nullptr && found->is(sema::SymbolKind::Sub)) return reach(found->as<sema::Sub>());
    diagnostics.error(use, "this needs the library routine " + std::string(block) + "." + std::string(name) +
                               ", which the program does not import");
    return FunctionId::None;
}

BlockState& Lowering::reachBlock(sema::Block& block) {
    const auto [entry, isNew] = blockStates.try_emplace(&block);
    if (!isNew) return *entry->second;
    BlockState& state = blocks.emplace_back();
    entry->second = &state;
    state.block = &block;
    state.scope = module.add(ir::Scope{assemblyName(block), ir::ScopeId::Root});
    if (!program.check(block)) return state;
    findRuns(state);
    for (Run& run : state.runs)
        if (block.forceOutput || !sources.file(run.statements.front()->span.file).isLibrary) reachRun(state, run);
    for (const sema::Statement* item : block.items) {
        if (startsOrJoinsRun(*item)) continue;
        sema::Symbol& member = *item->as<sema::Declaration>().symbol;
        if (!member.isLibrary) reachMember(*this, member, block.forceOutput);
    }
    reachPlacedData(*this, block);
    return state;
}

void Lowering::reachRun(BlockState& state, Run& run) {
    if (std::exchange(run.isReached, true)) return;
    for (const sema::Statement* statement : run.statements) addItems(*statement, *state.block, run.items);
}

void Lowering::reachInitializer(const sema::Variable& declared) {
    if (!initialized.insert(declared.initializer).second) return;
    const FunctionId id = makeFunction(sema::qualifiedName(declared) + ".initializer", {}, declared.span);
    module[id].traits = ir::PreferInline | (declared.isLibrary ? ir::FromLibrary : 0);
    initializers.push_back({&declared, id});
    waiting.push_back(id);
}

void Lowering::lowerAssemblySub(FunctionId id) {
    sema::Sub& sub = *routine(id).sub;
    assembler::Summary summary;
    for (const sema::Statement* statement : sub.body) {
        if (statement->kind == StatementKind::Declaration)
            diagnostics.error(statement->span, "a label in an asmsub must stand inside its assembly");
        else if (const auto piece = assemblyOf(*statement, sub, &summary))
            module[id].assembly.push_back(*piece);
    }
    if (machine.is6502() && sub.body.size() == 1 && sub.body[0]->kind == StatementKind::Assembly)
        module[id].clobbers = changedRegisters(sub, summary);
}

void Lowering::lowerReached() {
    size_t instructions = 0;
    for (size_t nextFunction = 0, nextVariable = 0; nextFunction < waiting.size() || nextVariable < unfilled.size();) {
        if (nextVariable < unfilled.size()) {
            const auto [declared, id] = unfilled[nextVariable++];
            fill(id, *declared);
            continue;
        }
        const FunctionId id = waiting[nextFunction++];
        sema::Sub* sub = routine(id).sub;
        if (sub == nullptr) {
            const auto found = std::ranges::lower_bound(initializers, id, {}, &Initializer::function);
            Body(*this, id, *found->variable->parent).lowerInitializer(*found->variable->initializer);
        } else if (!program.check(*sub)) {
            continue;
        } else if (module[id].kind == ir::FunctionKind::Code) {
            Body(*this, id, *sub).lowerSub();
        } else {
            lowerAssemblySub(id);
            reachConventionHelpers(*this, *sub);
        }

        instructions += module[id].values.size();
        if (instructions <= kMostInstructionsInAll) continue;
        diagnostics.error(module[module[id].symbol].span, "this takes the program past the limit of " +
                                                              std::to_string(kMostInstructionsInAll) + " operations");
        break;
    }
    waiting.clear();
    unfilled.clear();
}

}  // namespace poly8::lower
