// Finds what the program needs, with a work list. Naming a sub queues its body, and lowering that body names more.
//
// Naming anything in a block reaches the block. For one of the program's own blocks that brings in all that may be used
// without its name, or that has an effect by itself: its labels, assembly and data, its @shared variables, and the
// initializers of its variables. Of a library block, only what is named comes in.
//
// Terms: a *group* is a run of a block's labels, assembly and data, which is output whole since code may run from one
// into the next. An *asmsub* is a sub written in assembly, and an *extsub* a routine at a fixed address. A @shared
// variable is one that assembly or another program may use. `%option force_output` (forceOutput) asks for all of a
// block. Keep stops the optimizer from dropping a symbol, and Exposed keeps a variable and its stores in memory.
#include <algorithm>

#include "backends/lower/abi/conventions.hpp"
#include "backends/lower/body/body.hpp"
#include "backends/lower/memory/placed_data.hpp"
#include "backends/lower/statement_queries.hpp"
#include "machine/isa/mos6502.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

using sema::StatementKind;

// IR instructions in the whole program. Past this there is an error, before many specializations that each unroll a
// loop can use up the memory. docs/limits.md states it.
constexpr size_t kMostInstructionsInAll = 2'000'000;

// Gives ir::Function::clobbers for a 6502 asmsub with one piece of assembly, so that callers can keep values in the
// other registers. A `clobbers` clause is only documentation in Prog8, so this goes by the instructions. The result has
// a bit for each register, and UINT32_MAX is all of them.
uint32_t clobberedRegisters(const sema::Sub& sub, const ir::Function& function, const assembler::Summary& summary) {
    // The program's own assembly may be patched at run time. Other tasks change every register during a yield. And the
    // text shows all that runs only if it ends as its kind should: an inline asmsub by running on, any other in a
    // return or a jump. In each of these cases every register counts as clobbered.
    const bool endsAsExpected = summary.fallsThrough == sub.isInline;
    if (!sub.isLibrary || summary.unknownEffects || !endsAsExpected || function.is(ir::SwitchesTasks))
        return UINT32_MAX;

    uint32_t clobbered = 0;
    if ((summary.writes & isa::kA) != 0) clobbered |= ir::bitOf(ir::Location::A);
    if ((summary.writes & isa::kX) != 0) clobbered |= ir::bitOf(ir::Location::X);
    if ((summary.writes & isa::kY) != 0) clobbered |= ir::bitOf(ir::Location::Y);
    return clobbered;
}

// Labels, assembly, data, alignments and jump tables: all of a block's items but its subs, variables and constants.
bool belongsInGroup(const sema::Statement& item) {
    const sema::Symbol* declared = declaredBy(item);
    return declared == nullptr || declared->is(sema::SymbolKind::Label);
}

// Only a sub ends a group. A variable or a constant does not, since it takes no room where it is declared.
void findGroups(BlockState& state) {
    bool isInGroup = false;
    for (const sema::Statement* item : state.block->items) {
        if (!belongsInGroup(*item)) {
            if (declaredBy(*item)->is(sema::SymbolKind::Sub)) isInGroup = false;
            continue;
        }
        if (!isInGroup) state.groups.emplace_back();
        isInGroup = true;
        state.groups.back().statements.push_back(item);
    }
}

// Reaches a sub or a variable of one of the program's blocks, if it is needed even when no code names it.
void reachUnnamedMember(Lowering& lowering, sema::Symbol& member, const sema::Block& block) {
    if (member.is(sema::SymbolKind::Sub)) {
        const auto& sub = member.as<sema::Sub>();
        const bool hasCodeOfItsOwn = sub.form != sema::Sub::Form::External && !sub.isInline && !sub.takesReferences;

        // An extsub has no code here, and an inline sub only at its calls. Whoever uses the output calls the others by
        // address, so they get Prog8's fixed convention from addressOf.
        if (block.forceOutput && hasCodeOfItsOwn)
            lowering.module[lowering.addressOf(member, AddressUse::OnlyCalled)].traits |= ir::Keep;
    } else if (const sema::Variable* data = variableOf(member)) {
        const sema::Variable& variable = *data;
        if (variable.initializer != nullptr) lowering.variable(variable);  // the initializer may have side effects

        const bool isUsedFromOutside = block.forceOutput || variable.isShared;

        // A Mapped variable is only a name for an address, so there is nothing to output.
        if (isUsedFromOutside && variable.role != sema::Variable::Role::Mapped)
            lowering.module[lowering.variable(variable)].traits |= ir::Keep | ir::Exposed;
    }
}

}  // namespace

FunctionId Lowering::reach(sema::Sub& sub) {
    const FunctionId id = declare(sub);
    if (!routine(id).isReached) functionsToLower.push_back(id);
    routine(id).isReached = true;
    return id;
}

sema::Symbol* Lowering::lookUp(std::string_view qualifiedName) {
    sema::Block* block = program.findBlock(library::blockPart(qualifiedName));
    return block == nullptr ? nullptr : program.findMember(*block, library::memberPart(qualifiedName));
}

const sema::Symbol* Lowering::usedLibraryMember(std::string_view qualifiedName) {
    const sema::Symbol* member = lookUp(qualifiedName);
    const bool isUsed = member != nullptr && member->isLibrary && existingSymbol(*member) != SymbolId::None;
    return isUsed ? member : nullptr;
}

FunctionId Lowering::reachHelper(std::string_view qualifiedName, Span use) {
    sema::Symbol* found = lookUp(qualifiedName);
    if (found != nullptr && found->is(sema::SymbolKind::Sub)) return reach(found->as<sema::Sub>());

    diagnostics.error(
        use, "this needs the library routine " + std::string(qualifiedName) + ", which the program does not import");
    return FunctionId::None;
}

BlockState& Lowering::reachBlock(sema::Block& block) {
    const auto [entry, isNew] = blockStates.try_emplace(&block);
    if (!isNew) return *entry->second;

    // The state is registered first, since reaching the block's contents comes back here.
    BlockState& state = blocks.emplace_back();
    entry->second = &state;
    state.block = &block;
    state.scope = module.add(ir::Scope{assemblyName(block), ir::ScopeId::Root});

    // The library is checked only on demand. After an error, which has been reported, the block stays empty.
    if (forEvaluator != nullptr || !program.check(block)) return state;

    // A program may merge its own items into a library block, so each item is judged by where it was written.
    findGroups(state);
    for (ItemGroup& group : state.groups)
        if (block.forceOutput || !isInLibrary(group.statements.front()->span)) reachGroup(state, group);
    for (const sema::Statement* item : block.items)
        if (!belongsInGroup(*item) && !declaredBy(*item)->isLibrary)
            reachUnnamedMember(*this, *declaredBy(*item), block);

    reachPlacedData(*this, block);
    return state;
}

void Lowering::reachGroup(BlockState& state, ItemGroup& group) {
    if (group.isReached) return;
    group.isReached = true;
    for (const sema::Statement* statement : group.statements) addItems(*statement, *state.block, group.items);
}

// An initializer becomes a function of its own, since the order in which they run is known only when all are reached.
void Lowering::reachInitializer(const sema::Variable& declared) {
    // In `ubyte x, y = position()` one statement serves both variables.
    if (!reachedInitializers.insert(declared.initializer).second) return;

    const FunctionId id = syntheticFunction(sema::qualifiedName(declared) + ".initializer", {}, declared.span);
    module[id].traits = ir::PreferInline;
    if (declared.isLibrary) module[id].traits |= ir::FromLibrary;
    initializers.push_back({&declared, id});
    functionsToLower.push_back(id);
}

// For an asmsub, and for an extsub, whose body is empty.
void Lowering::lowerAssemblySub(FunctionId id) {
    sema::Sub& sub = *routine(id).sub;
    assembler::Summary summary;
    for (const sema::Statement* statement : sub.body) {
        if (statement->kind == StatementKind::Declaration)
            diagnostics.error(statement->span, "a label in an asmsub must stand inside its assembly");
        else if (const auto piece = assemblyOf(*statement, sub, &summary))
            module[id].assembly.push_back(*piece);
    }

    // `summary` is that of the last piece only. With several, the default stands, which is that every register is
    // clobbered.
    const bool isOnePiece = sub.body.size() == 1 && sub.body[0]->kind == StatementKind::Assembly;
    if (machine.is6502() && isOnePiece) module[id].clobbers = clobberedRegisters(sub, module[id], summary);
}

// False if the sub has errors.
bool Lowering::lowerFunction(FunctionId id) {
    sema::Sub* sub = routine(id).sub;
    if (sub == nullptr) {
        // The only synthetic functions that are queued are initializers, which are listed by rising FunctionId.
        const sema::Variable& variable =
            *std::ranges::lower_bound(initializers, id, {}, &Initializer::function)->variable;
        Body(*this, id, *variable.parent).lowerInitializer(*variable.initializer);
        return true;
    }
    if (!program.check(*sub)) return false;

    if (module[id].kind == ir::FunctionKind::Code) {
        Body(*this, id, *sub).lowerSub();
    } else {
        lowerAssemblySub(id);
        reachConventionHelpers(*this, *sub);
    }
    return true;
}

void Lowering::lowerReached() {
    // Both lists grow while they are worked off, so they are walked by position.
    size_t nextFunction = 0;
    size_t nextVariable = 0;
    size_t instructions = 0;
    while (nextFunction < functionsToLower.size() || nextVariable < variablesToFill.size()) {
        // Filling a variable's initial data reaches whatever addresses it holds.
        if (nextVariable < variablesToFill.size()) {
            const LoweredVariable next = variablesToFill[nextVariable++];
            fillInitialData(next.symbol, *next.declared);
            continue;
        }

        const FunctionId id = functionsToLower[nextFunction++];
        if (!lowerFunction(id)) continue;

        instructions += module[id].values.size();
        if (instructions > kMostInstructionsInAll) {
            diagnostics.error(
                module[module[id].symbol].span,
                "this takes the program past the limit of " + std::to_string(kMostInstructionsInAll) + " operations");
            break;
        }
    }

    functionsToLower.clear();
    variablesToFill.clear();
}

}  // namespace poly8::lower
