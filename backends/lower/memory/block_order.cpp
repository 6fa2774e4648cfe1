// Lists what each Prog8 block holds, in the order that it will have in memory. The result is one ir::Unit for each
// block.
//
// Programs build tables from labels and data, and let assembly run on into what follows it, so the source's order is
// kept wherever a program could rely on it:
//
//   1. The block's own label, if its address is taken.
//   2. If the start of the block has a known address: its jump table, and then the arrays and strings that open its
//      source.
//   3. Its subs, labels, assembly and included data, in source order. A nested sub follows its parent, and the arrays
//      that are a label's data follow that label.
//   4. The functions that have no place in the source: specializations of generics, and stubs.
//   5. Its other variables with initial values. They come last, so that none comes between a label and its data.
//
// Terms: a *group* is a run of labels, assembly and included data with no sub between them, which is output whole or
// not at all. A *stub* is the entry that assembly uses for a library routine that is written in Prog8. A symbol
// *exists* only if something that the program needs has named it.
#include <algorithm>
#include <map>
#include <set>

#include "backends/lower/memory/placed_data.hpp"
#include "backends/lower/passes.hpp"
#include "backends/lower/statement_queries.hpp"

namespace poly8::lower {
namespace {

class UnitBuilder {
public:
    explicit UnitBuilder(Lowering& shared)
        : lowering(shared), module(shared.module), isFunctionListed(shared.routines.size()) {
        for (const FunctionId id : module.functionIds())
            if (const sema::Sub* sub = lowering.routine(id).sub) functionsOf[blockOf(*sub)].push_back(id);

        // A variable without initial values takes no room in the image, and the layout finds it a place elsewhere.
        for (const auto& [declared, id] : lowering.variables)
            if (module[id].kind == ir::SymbolKind::Variable && !module[id].initial.empty())
                variablesOf[blockOf(*declared)].insert({declared->span.file, declared->span.begin, id});
    }

    void run() {
        std::unordered_map<const sema::Block*, const BlockState*> reached;
        for (const BlockState& state : lowering.blocks) reached[state.block] = &state;

        // In the program's order of blocks, and not in the one in which they were reached.
        for (const sema::Block* block : lowering.program.blocks)
            if (reached.contains(block)) addUnit(*reached[block]);
    }

private:
    // It sorts by source position.
    struct VariableAt {
        FileId file;
        uint32_t offset;
        SymbolId symbol;

        auto operator<=>(const VariableAt&) const = default;
    };

    void addUnit(const BlockState& state) {
        const sema::Block& block = *state.block;
        unit = {.scope = state.scope, .span = block.span};
        if (block.address >= 0) unit.address = static_cast<uint32_t>(block.address);
        findLabelledArrays(block);

        const SymbolId ownLabel = lowering.existingSymbol(block);
        if (ownLabel != SymbolId::None) addSymbol(ownLabel);

        // The `main` of a library lies at the load address, where its users look for the jump table.
        const bool opensLibrary = module.settings.outputType == OutputType::Library && block.name == "main";
        const ItemGroup* jumpTable = nullptr;

        // An `address` of -1 means that the source gives the block none. A block has a label of its own only if the
        // program writes `&block`, and then it expects the first contents there too.
        if (block.address >= 0 || opensLibrary || ownLabel != SymbolId::None) {
            jumpTable = findJumpTable(state);
            if (jumpTable != nullptr) addItems(jumpTable->items);
            addOpeningArrays(block);
        }

        addInSourceOrder(state, jumpTable);

        // This adds only what the walk above has not listed: step 4.
        for (const FunctionId id : functionsOf[&block]) addFunction(id);
        for (const VariableAt& variable : variablesOf[&block])
            if (!listed.contains(variable.symbol)) addSymbol(variable.symbol);

        if (!unit.items.empty()) module.units.push_back(std::move(unit));
    }

    // pinLabelledData has given Keep to the arrays whose label is used, as in `levels:` followed by
    // `ubyte[] first = [...]` and read through `&levels`. The others are ordinary variables. All have symbols, since
    // reaching a block reaches the data after its labels.
    void findLabelledArrays(const sema::Block& block) {
        for (const LabelledData& each : labelledData(block))
            for (const sema::Variable* array : each.variables)
                if (const SymbolId id = lowering.existingSymbol(*array); module[id].is(ir::Keep))
                    arraysAfterLabel[lowering.existingSymbol(*each.label)].push_back(id);
    }

    // The table moves together with the rest of its group. One that follows a label or assembly stays where it is.
    static const ItemGroup* findJumpTable(const BlockState& state) {
        for (const ItemGroup& group : state.groups)
            if (group.statements.front()->kind == sema::StatementKind::JumpTable) return &group;
        return nullptr;
    }

    // Those that are declared before anything else that takes room in the block. Scalars and arrays without initial
    // values lie elsewhere, so they are stepped over.
    void addOpeningArrays(const sema::Block& block) {
        for (const sema::Statement* item : block.items) {
            const sema::Symbol* declared = declaredBy(*item);

            // Assembly or an included file declares nothing, and takes room.
            if (declared == nullptr) return;

            if (const sema::Variable* data = variableOf(*declared)) declared = data;
            const SymbolId id = lowering.existingSymbol(*declared);
            if (id == SymbolId::None) continue;  // it is not output, and so ends nothing

            // A sub or a label ends the opening too.
            if (!declared->is(sema::SymbolKind::Variable)) return;
            if (!declared->as<sema::Variable>().type->isScalar() && !module[id].initial.empty()) addSymbol(id);
        }
    }

    // The groups are in source order too, so each is added on coming to its first statement.
    void addInSourceOrder(const BlockState& state, const ItemGroup* alreadyAdded) {
        auto group = state.groups.begin();
        for (const sema::Statement* item : state.block->items) {
            if (group != state.groups.end() && group->statements.front() == item) {
                if (&*group != alreadyAdded) addItems(group->items);
                ++group;
            } else if (const sema::Symbol* declared = declaredBy(*item)) {
                addSubWithNested(*declared);
            }
        }
    }

    void addSubWithNested(const sema::Symbol& symbol) {
        if (!symbol.is(sema::SymbolKind::Sub) || lowering.existingSymbol(symbol) == SymbolId::None) return;
        addFunction(module[lowering.existingSymbol(symbol)].function);
        for (const sema::Symbol* member : symbol.as<sema::Sub>().members) addSubWithNested(*member);
    }

    void addFunction(FunctionId id) {
        // An inline asmsub is pasted at its calls, and needs a copy of its own only if its address is taken. An
        // External function is only a name for an address.
        const ir::Function& function = module[id];
        const bool isOnlyPasted = function.kind == ir::FunctionKind::InlineAssembly && !function.is(ir::Escapes);

        // `removed` marks a sub that was declared for the sake of one of its variables, and never called.
        const bool takesRoom = !function.removed && function.kind != ir::FunctionKind::External && !isOnlyPasted;
        if (!takesRoom || isFunctionListed[index(id)]) return;

        isFunctionListed[index(id)] = true;
        addSymbol(function.symbol);

        // The labels and `%asmbinary` files that stand after the sub's last statement.
        addItems(lowering.routine(id).trailingData);
    }

    void addItems(const std::vector<ir::Item>& items) {
        for (const ir::Item& item : items) {
            unit.items.push_back(item);
            if (item.kind != ir::Item::Kind::Symbol) continue;

            const auto arrays = arraysAfterLabel.find(item.symbol);
            if (arrays == arraysAfterLabel.end()) continue;
            for (const SymbolId array : arrays->second) addSymbol(array);
        }
    }

    void addSymbol(SymbolId id) {
        unit.items.push_back({.symbol = id, .span = module[id].span});
        listed.insert(id);
    }

    Lowering& lowering;
    ir::Module& module;
    std::unordered_map<const sema::Block*, std::vector<FunctionId>> functionsOf;
    std::unordered_map<const sema::Block*, std::set<VariableAt>> variablesOf;
    std::map<SymbolId, std::vector<SymbolId>> arraysAfterLabel;

    ir::Unit unit;  // the one that is being built
    std::vector<bool> isFunctionListed;
    std::set<SymbolId> listed;
};

}  // namespace

void orderBlockContents(Lowering& lowering) { UnitBuilder(lowering).run(); }

}  // namespace poly8::lower
