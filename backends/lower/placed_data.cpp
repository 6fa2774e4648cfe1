#include "backends/lower/placed_data.hpp"

#include <algorithm>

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

void keep(ir::Symbol& symbol) { symbol.traits |= ir::Keep | ir::NotZeroPage; }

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
    std::vector<LabelledData> found;
    bool followsLabel = false;
    for (const sema::Statement* item : block.items) {
        const sema::Symbol* symbol = declaredBy(*item);
        const sema::Variable* variable = asPlaceable(symbol);
        if (symbol != nullptr && symbol->is(sema::SymbolKind::Label)) {
            found.push_back({symbol});
            followsLabel = true;
        } else if (followsLabel && variable != nullptr && !variable->type->isScalar()) {
            found.back().arrays.push_back(variable);
        } else if (symbol == nullptr || !symbol->is(sema::SymbolKind::Constant)) {
            followsLabel = false;
        }
    }
    std::erase_if(found, [](const LabelledData& each) { return each.arrays.empty(); });
    return found;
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
        const bool hasValues = !variable->bytes.empty() || !variable->data.empty();
        if (variable->type->isScalar() ? !hasValues || !isAllData : !hasValues && !placesRoom) continue;

        ir::Symbol& symbol = lowering.module[lowering.variable(*variable)];
        if (!hasValues) symbol.initial.resize(symbol.size);
        keep(symbol);
        symbol.staysInPlace = isAllData;
    }
}

void pinLabelledData(Lowering& lowering) {
    const std::vector<bool> referenced = findReferenced(lowering.module);
    const auto isUsedLabel = [&](const sema::Symbol* member) {
        const SymbolId id = lowering.known(*member);
        return member->is(sema::SymbolKind::Label) && id != SymbolId::None && referenced[index(id)];
    };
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
