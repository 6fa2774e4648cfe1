#include "backends/lower/placed_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "backends/lower/stated_numbers.hpp"

namespace poly8::lower {
namespace {

const sema::Symbol* declaredBy(const sema::Statement& item) {
    return item.kind == sema::StatementKind::Declaration ? item.as<sema::Declaration>().symbol : nullptr;
}

// Null unless it is one of the program's variables that leaves its place to the layout.
const sema::Variable* asPlaceable(const sema::Symbol* symbol) {
    if (symbol == nullptr || symbol->isLibrary || !symbol->is(sema::SymbolKind::Variable)) return nullptr;
    const auto& variable = symbol->as<sema::Variable>();
    const bool wantsZeroPage =
        variable.zeroPage == sema::ZeroPageWish::Prefer || variable.zeroPage == sema::ZeroPageWish::Require;
    return variable.role == sema::Variable::Role::Declared && !wantsZeroPage ? &variable : nullptr;
}

bool hasValues(const sema::Variable& variable) { return !variable.bytes.empty() || !variable.data.empty(); }

bool hasCode(const sema::Block& block) {
    return std::ranges::any_of(block.members, [](const sema::Symbol* member) {
        return member->is(sema::SymbolKind::Sub) && member->as<sema::Sub>().form != sema::Sub::Form::External;
    });
}

bool hasOnlyVariables(const sema::Block& block) {
    return !hasCode(block) && std::ranges::all_of(block.items, [](const sema::Statement* item) {
        return item->kind == sema::StatementKind::Declaration;
    });
}

// Null if labels, assembly or data come first.
sema::Symbol* openingSub(const sema::Block& block) {
    for (const sema::Statement* item : block.items) {
        if (item->kind != sema::StatementKind::Declaration) return nullptr;
        sema::Symbol* symbol = item->as<sema::Declaration>().symbol;
        const sema::Variable* variable = asPlaceable(symbol);
        if (symbol->is(sema::SymbolKind::Label) ||
            (variable != nullptr && !variable->type->isScalar() && hasValues(*variable)))
            return nullptr;
        if (symbol->is(sema::SymbolKind::Sub) && symbol->as<sema::Sub>().form != sema::Sub::Form::External)
            return symbol;
    }
    return nullptr;
}

void keep(ir::Symbol& symbol) { symbol.traits |= ir::Keep | ir::NotZeroPage; }

// A sub's arrays are no part of its code, so a label at its end that stands before one has another address.
void checkLastLabel(Lowering& lowering, const sema::Sub& sub, const std::vector<bool>& referenced) {
    const sema::Symbol* label = sub.body.empty() ? nullptr : declaredBy(*sub.body.back());
    if (label == nullptr || sub.isLibrary || !label->is(sema::SymbolKind::Label)) return;
    const SymbolId id = lowering.known(*label);
    if (id == SymbolId::None || !referenced[index(id)]) return;

    for (const sema::Symbol* member : sub.members) {
        const sema::Variable* variable = asPlaceable(member);
        if (variable == nullptr || variable->type->isScalar() || member->span.begin < label->span.begin) continue;
        lowering.diagnostics
            .error(label->span, fmt::format("'{}' is not the address of '{}', since a sub's variables lie apart from "
                                            "its code",
                                            label->name, member->name))
            .note(member->span, fmt::format("write &{}, or move both out of the sub", member->name));
        return;
    }
}

// By SymbolId: what code, data or assembly takes the address of.
std::vector<bool> findReferenced(const ir::Module& module) {
    std::vector<bool> referenced(module.symbols.size());
    const auto mark = [&](SymbolId id) {
        if (id != SymbolId::None) referenced[index(id)] = true;
    };
    for (const FunctionId id : module.functionIds())
        for (const ir::Instruction& instruction : module[id].values) mark(instruction.symbol);
    for (const ir::Assembly& piece : module.assembly) std::ranges::for_each(piece.references, mark);
    for (const ir::Symbol& symbol : module.symbols) {
        mark(symbol.target);
        for (const ir::Relocation& relocation : symbol.relocations) mark(relocation.symbol);
    }
    return referenced;
}

}  // namespace

std::vector<LabelledData> labelledData(const sema::Block& block) {
    const bool isAllData = !hasCode(block);
    std::vector<LabelledData> found;
    bool followsLabel = false;
    bool mayEndData = false;  // the label follows included data or assembly, whose end it may mark
    const sema::Statement* previous = nullptr;

    const auto isLabelled = [&](const sema::Variable& variable) {
        if (variable.type->isScalar()) return hasValues(variable) && isAllData && !mayEndData;
        return hasValues(variable) || !mayEndData;
    };
    for (const sema::Statement* item : block.items) {
        const sema::Symbol* symbol = declaredBy(*item);
        const sema::Variable* variable = asPlaceable(symbol);
        if (symbol != nullptr && symbol->is(sema::SymbolKind::Label)) {
            found.push_back({symbol});
            followsLabel = true;
            mayEndData = previous != nullptr && (previous->kind == sema::StatementKind::Include ||
                                                 previous->kind == sema::StatementKind::Assembly);
        } else if (followsLabel && variable != nullptr && isLabelled(*variable)) {
            found.back().arrays.push_back(variable);
        } else if (symbol == nullptr || !symbol->is(sema::SymbolKind::Constant)) {
            followsLabel = false;
        }
        previous = item;
    }
    std::erase_if(found, [](const LabelledData& each) { return each.arrays.empty(); });
    return found;
}

void pinOpeningData(Lowering& lowering, const sema::Block& block) {
    if (!hasOnlyVariables(block)) return;
    for (const sema::Statement* item : block.items) {
        const sema::Variable* variable = asPlaceable(declaredBy(*item));
        if (variable == nullptr || variable->type->isScalar() || !hasValues(*variable)) continue;
        ir::Symbol& symbol = lowering.module[lowering.variable(*variable)];
        keep(symbol);
        symbol.staysInPlace = true;
    }
}

void reachPlacedData(Lowering& lowering, const sema::Block& block) {
    for (const LabelledData& each : labelledData(block))
        for (const sema::Variable* array : each.arrays) lowering.variable(*array);
    if (block.address < 0) return;

    // Beside subs, scalars are the code's own variables, and an array that is written may leave a ROM.
    const bool isAllData = !hasCode(block);

    // An array with no values is working room, unless the block's address can be meant for nothing else.
    const std::optional<AddressRange> rom = lowering.machine.rom;
    const bool placesRoom = hasOnlyVariables(block) && !(rom && rom->contains(static_cast<uint32_t>(block.address)));

    for (const sema::Statement* item : block.items) {
        const sema::Variable* variable = asPlaceable(declaredBy(*item));
        if (variable == nullptr) continue;
        const bool isFilled = hasValues(*variable);
        if (variable->type->isScalar() ? !isFilled || !isAllData : !isFilled && !placesRoom) continue;

        ir::Symbol& symbol = lowering.module[lowering.variable(*variable)];
        if (!isFilled) symbol.initial.resize(symbol.size);
        keep(symbol);
        symbol.staysInPlace = isAllData;
    }
}

void reachCalledBlocks(Lowering& lowering) {
    std::map<int64_t, sema::Symbol*> openers;
    for (const sema::Block* block : lowering.program.blocks)
        if (sema::Symbol* sub = block->address < 0 ? nullptr : openingSub(*block)) openers[block->address] = sub;

    // Each sub that is reached may call another block.
    ir::Module& module = lowering.module;
    while (!openers.empty()) {
        std::vector<sema::Symbol*> called;
        for (const FunctionId id : module.functionIds()) {
            for (const ir::Block& block : module[id].blocks) {
                for (const ValueId value : block.code) {
                    const std::optional<uint32_t> target = numberCalled(module, module[id], module[id][value]);
                    if (auto opener = openers.extract(target ? int64_t{*target} : -1))
                        called.push_back(opener.mapped());
                }
            }
        }
        if (called.empty()) return;

        for (sema::Symbol* sub : called) {
            const SymbolId entry = lowering.addressOf(*sub, true);
            module[entry].traits |= ir::Keep;
        }
        lowering.lowerReached();
    }
}

void pinLabelledData(Lowering& lowering) {
    const std::vector<bool> referenced = findReferenced(lowering.module);
    const auto isUsedLabel = [&](const sema::Symbol* member) {
        const SymbolId id = lowering.known(*member);
        return member->is(sema::SymbolKind::Label) && id != SymbolId::None && referenced[index(id)];
    };
    for (const Routine& routine : lowering.routines)
        if (routine.sub != nullptr && routine.isReached) checkLastLabel(lowering, *routine.sub, referenced);

    for (const BlockState& state : lowering.blocks) {
        // The labels of one block may measure each other's data, so one that is used pins it all.
        if (std::ranges::none_of(state.block->members, isUsedLabel)) continue;
        for (const LabelledData& each : labelledData(*state.block)) {
            for (const sema::Variable* array : each.arrays) {
                ir::Symbol& symbol = lowering.module[lowering.known(*array)];
                keep(symbol);
                symbol.staysInPlace = true;
                symbol.initial.resize(symbol.size);
            }
        }
    }
}

}  // namespace poly8::lower
