// Decides which variables must stay where the source puts them. Prog8 has no way to say so, since its own compiler
// moves nothing. Keeping every variable in place would cost memory and speed, so these rules read the programmer's
// intent from what else the block holds.
//
// A variable that stays gets Keep, so that it is not dropped, and NotZeroPage. With `staysInPlace` its bytes also lie
// in the block even in a ROM, where it then cannot be written.
//
// Terms: to *reach* a variable or a sub is to have it lowered and output. To *pin* data is to make it stay. A block's
// `address` is -1 if the source gives none. A block's *items* are its declarations, labels, assembly and included
// files, in source order; declaredBy gives null for those that declare nothing.
#include "backends/lower/memory/placed_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "backends/lower/memory/address_estimates.hpp"
#include "backends/lower/statement_queries.hpp"

namespace poly8::lower {
namespace {

using sema::StatementKind;
using sema::SymbolKind;

// Null unless it is a variable that may be made to stay in its block. That excludes the library's, one that asks for
// zero page, and a memory-mapped one, which has an address of its own.
const sema::Variable* asPlaceable(const sema::Symbol* symbol) {
    if (symbol == nullptr || symbol->isLibrary || variableOf(*symbol) == nullptr) return nullptr;
    const sema::Variable& variable = *variableOf(*symbol);

    // An array whose layout is the compiler's has no address to rely on. It stays only in a block that has one.
    const sema::Block* block = blockOf(variable);
    if (variable.type->layout == sema::Layout::Fields && (block == nullptr || block->address < 0)) return nullptr;

    const bool wantsZeroPage =
        variable.zeroPage == sema::ZeroPageWish::Prefer || variable.zeroPage == sema::ZeroPageWish::Require;
    return variable.role == sema::Variable::Role::Declared && !wantsZeroPage ? &variable : nullptr;
}

// `bytes` is a string's text, and `data` the initial values of any other variable.
bool hasValues(const sema::Variable& variable) { return !variable.bytes.empty() || !variable.data.empty(); }

// A placeable array or string with initial values; else null.
const sema::Variable* asTable(const sema::Symbol* symbol) {
    const sema::Variable* variable = asPlaceable(symbol);
    return variable != nullptr && !variable->type->isScalar() && hasValues(*variable) ? variable : nullptr;
}

// An External sub is only a name for an address elsewhere.
bool isSubWithCode(const sema::Symbol* symbol) {
    return symbol->is(SymbolKind::Sub) && symbol->as<sema::Sub>().form != sema::Sub::Form::External;
}

bool hasSubs(const sema::Block& block) { return std::ranges::any_of(block.members, isSubWithCode); }

// It has no subs, no assembly and no included files.
bool hasOnlyVariables(const sema::Block& block) {
    const auto isDeclaration = [](const sema::Statement* item) { return item->kind == StatementKind::Declaration; };
    return !hasSubs(block) && std::ranges::all_of(block.items, isDeclaration);
}

// The sub that lies at the block's own address. Null if labels, assembly or data come first.
sema::Symbol* openingSub(const sema::Block& block) {
    for (const sema::Statement* item : block.items) {
        sema::Symbol* symbol = declaredBy(*item);
        if (symbol == nullptr || symbol->is(SymbolKind::Label) || asTable(symbol) != nullptr) return nullptr;
        if (isSubWithCode(symbol)) return symbol;
    }
    return nullptr;
}

void keepInBlock(ir::Symbol& symbol) { symbol.traits |= ir::Keep | ir::NotZeroPage; }

// By SymbolId: what code, data or assembly refers to.
std::vector<bool> findReferenced(const ir::Module& module) {
    std::vector<bool> isReferenced(module.symbols.size());
    const auto mark = [&](SymbolId id) {
        if (id != SymbolId::None) isReferenced[index(id)] = true;
    };

    for (const FunctionId id : module.functionIds())
        for (const ir::Instruction& instruction : module[id].values) mark(instruction.symbol);
    for (const ir::Assembly& piece : module.assembly) std::ranges::for_each(piece.references, mark);
    for (const ir::Symbol& symbol : module.symbols) {
        mark(symbol.target);
        for (const ir::Relocation& relocation : symbol.relocations) mark(relocation.symbol);
    }
    return isReferenced;
}

bool isUsedLabel(const Lowering& lowering, const sema::Symbol& symbol, const std::vector<bool>& isReferenced) {
    const SymbolId id = lowering.existingSymbol(symbol);
    return symbol.is(SymbolKind::Label) && id != SymbolId::None && isReferenced[index(id)];
}

// In a sub, a label does not mark the array that follows it, since a sub's variables are no part of its code. A program
// that expects it to would read the wrong bytes, so this is refused:
//
//     sub show() {
//         txt.print(&message)
//     message:
//         str text = "hello"
//     }
void refuseLabelBeforeLocalArray(Lowering& lowering, const sema::Sub& sub, const std::vector<bool>& isReferenced) {
    // An array's declaration is no statement, so such a label is the body's last. If it is also the first, it marks the
    // sub's entry, in Prog8 as here.
    const sema::Symbol* label = sub.body.size() < 2 ? nullptr : declaredBy(*sub.body.back());
    if (label == nullptr || sub.isLibrary || !isUsedLabel(lowering, *label, isReferenced)) return;

    for (const sema::Symbol* member : sub.members) {
        const sema::Variable* variable = asPlaceable(member);

        // Only an array or a string that is declared below the label looks like its data.
        if (variable == nullptr || !variable->type->isAnyArray() || member->span.begin < label->span.begin) continue;

        lowering.diagnostics
            .error(label->span, fmt::format("'{}' is not the address of '{}', since a sub's variables lie apart from "
                                            "its code",
                                            label->name, member->name))
            .note(member->span, fmt::format("write &{}, or move both out of the sub", member->name));
        return;
    }
}

// The addresses that the code lowered so far calls or jumps to by number.
std::vector<uint32_t> findCalledAddresses(const ir::Module& module) {
    std::vector<uint32_t> addresses;
    for (const FunctionId id : module.functionIds())
        for (const ir::Block& block : module[id].blocks)
            for (const ValueId value : block.code)
                if (const std::optional<uint32_t> address = constantCallTarget(module, module[id], module[id][value]))
                    addresses.push_back(*address);
    return addresses;
}

}  // namespace

std::vector<LabelledData> labelledData(const sema::Block& block) {
    const bool isDataBlock = !hasSubs(block);
    std::vector<LabelledData> found;
    bool followsLabel = false;
    bool mayBeEndMarker = false;  // the label follows included data or assembly, whose end it may be there to mark

    // Beside subs, a scalar is just the code's own variable. After what may be an end marker, only an array with
    // initial values is plainly meant as data. Here `buffer` is not:
    //
    //     %asmbinary "font.bin"
    //     font_end:
    //     ubyte[40] buffer
    const auto isLabelsData = [&](const sema::Variable& variable) {
        if (variable.type->isScalar()) return hasValues(variable) && isDataBlock && !mayBeEndMarker;
        return hasValues(variable) || !mayBeEndMarker;
    };

    const sema::Statement* previous = nullptr;
    for (const sema::Statement* item : block.items) {
        const sema::Symbol* symbol = declaredBy(*item);
        const sema::Variable* variable = asPlaceable(symbol);
        if (symbol != nullptr && symbol->is(SymbolKind::Label)) {
            found.push_back({symbol});
            followsLabel = true;
            mayBeEndMarker = previous != nullptr &&
                             (previous->kind == StatementKind::Include || previous->kind == StatementKind::Assembly);
        } else if (followsLabel && variable != nullptr && isLabelsData(*variable)) {
            found.back().variables.push_back(variable);
        } else if (symbol == nullptr || !symbol->is(SymbolKind::Constant) || variable != nullptr) {
            followsLabel = false;  // anything else ends the data, but for a constant, which takes no room
        }
        previous = item;
    }

    std::erase_if(found, [](const LabelledData& each) { return each.variables.empty(); });
    return found;
}

void pinOpeningData(Lowering& lowering, const sema::Block& block) {
    // In a block with code, `&block` is the address of that code, and says nothing of the arrays.
    if (!hasOnlyVariables(block)) return;
    for (const sema::Statement* item : block.items) {
        const sema::Variable* table = asTable(declaredBy(*item));
        if (table == nullptr) continue;

        ir::Symbol& symbol = lowering.module[lowering.variable(*table)];
        keepInBlock(symbol);
        symbol.staysInPlace = true;
    }
}

void reachPlacedData(Lowering& lowering, const sema::Block& block) {
    // Whether a label is used is known only when no more can be reached, so its data is reached now, just in case. The
    // optimizer drops it again unless pinLabelledData keeps it.
    for (const LabelledData& each : labelledData(block))
        for (const sema::Variable* variable : each.variables) lowering.staysWhole.insert(lowering.variable(*variable));

    // The rest is for a block with an address, as in `sprites $2000 { ... }`.
    if (block.address < 0) return;

    // In a block with subs the address may be meant for the code. Its scalars are then ordinary variables, and an array
    // that is written may be copied out of a ROM.
    const bool isDataBlock = !hasSubs(block);

    // An array without values is working memory, which may lie anywhere, unless the block's address can be meant for
    // nothing else. In ROM it would be useless.
    const std::optional<AddressRange> rom = lowering.machine.rom;
    const bool isInRom = rom && rom->contains(static_cast<uint32_t>(block.address));
    const bool keepsEmptyArrays = hasOnlyVariables(block) && !isInRom;

    const auto stays = [&](const sema::Variable& variable) {
        if (variable.type->isScalar()) return hasValues(variable) && isDataBlock;
        return hasValues(variable) || keepsEmptyArrays;
    };
    for (const sema::Statement* item : block.items) {
        const sema::Variable* variable = asPlaceable(declaredBy(*item));
        if (variable == nullptr || !stays(*variable)) continue;

        // Only a symbol with initial data is laid out inside its block.
        ir::Symbol& symbol = lowering.module[lowering.variable(*variable)];
        if (!hasValues(*variable)) symbol.initial.resize(symbol.size);
        keepInBlock(symbol);
        symbol.staysInPlace = isDataBlock;
    }
}

// As in `player $c000 { sub play() { ... } }` and then `call($c000)`, where nothing names the sub.
void reachBlocksCalledByAddress(Lowering& lowering) {
    std::map<int64_t, sema::Symbol*> openingSubs;  // by address: those that no call has been found for yet
    for (const sema::Block* block : lowering.program.blocks)
        if (sema::Symbol* sub = block->address < 0 ? nullptr : openingSub(*block)) openingSubs[block->address] = sub;

    // Each sub that is reached may call a further block.
    while (!openingSubs.empty()) {
        std::vector<sema::Symbol*> called;

        // A sub is taken off the list when it is found, so the loop ends.
        for (const uint32_t address : findCalledAddresses(lowering.module))
            if (auto entry = openingSubs.extract(address)) called.push_back(entry.mapped());
        if (called.empty()) return;

        for (sema::Symbol* sub : called) {
            // No Call names the sub, so it needs Keep, and the fixed convention that addressOf gives it. OnlyCalled
            // says that it is no interrupt handler.
            const SymbolId entry = lowering.addressOf(*sub, AddressUse::OnlyCalled);
            lowering.module[entry].traits |= ir::Keep;
        }
        lowering.lowerReached();
    }
}

void pinLabelledData(Lowering& lowering) {
    const std::vector<bool> isReferenced = findReferenced(lowering.module);
    for (const Routine& routine : lowering.routines)
        if (routine.sub != nullptr && routine.isReached)
            refuseLabelBeforeLocalArray(lowering, *routine.sub, isReferenced);

    // An offset from one label may reach the data of the next, so one that is used pins all of its block's.
    const auto isUsed = [&](const sema::Symbol* member) { return isUsedLabel(lowering, *member, isReferenced); };
    for (const BlockState& state : lowering.blocks) {
        if (std::ranges::none_of(state.block->members, isUsed)) continue;

        for (const LabelledData& each : labelledData(*state.block)) {
            for (const sema::Variable* variable : each.variables) {
                ir::Symbol& symbol = lowering.module[lowering.existingSymbol(*variable)];
                keepInBlock(symbol);
                symbol.staysInPlace = true;
                symbol.initial.resize(symbol.size);  // zeros too must take their room after the label
            }
        }
    }
}

}  // namespace poly8::lower
