// A block is an ordered list. Its subs, labels, assembly and data keep their order; nested subs follow their parent,
// and specializations and variables come last, so that nothing comes between a label and its data. Arrays that follow a
// label are that data. Where the start of a block has a known address, its jump table comes first, and then the arrays
// and strings that open its source.
#include <algorithm>
#include <map>
#include <set>

#include "backends/lower/passes.hpp"
#include "backends/lower/placed_data.hpp"

namespace poly8::lower {
namespace {

class Arranger {
public:
    explicit Arranger(Lowering& shared) : lowering(shared), module(shared.module), placed(shared.routines.size()) {
        for (const FunctionId id : module.functionIds())
            if (const sema::Sub* sub = lowering.routine(id).sub) functionsOf[blockOf(*sub)].push_back(id);
        for (const auto& [declared, id] : lowering.variables)
            if (module[id].kind == ir::SymbolKind::Variable && !module[id].initial.empty())
                dataOf[blockOf(*declared)][{declared->span.file, declared->span.begin, id}] = id;
        for (BlockState& state : lowering.blocks) states[state.block] = &state;
    }

    void run() {
        for (const sema::Block* block : lowering.program.blocks)
            if (states.contains(block)) arrange(*states[block]);
    }

private:
    void arrange(const BlockState& state) {
        const sema::Block& block = *state.block;
        unit = {.scope = state.scope, .span = block.span};
        if (block.address >= 0) unit.address = static_cast<uint32_t>(block.address);
        if (lowering.known(block) != SymbolId::None) add(lowering.known(block));
        for (const LabelledData& each : labelledData(block))
            for (const sema::Variable* array : each.arrays)
                if (const SymbolId id = lowering.known(*array); module[id].is(ir::Keep))
                    dataAfter[lowering.known(*each.label)].push_back(id);
        const Run* table = addHead(state);
        auto run = state.runs.begin();
        for (const sema::Statement* item : block.items) {
            if (run != state.runs.end() && run->statements.front() == item) {
                if (&*run != table) add(run->items);
                ++run;
            } else if (item->kind == sema::StatementKind::Declaration) {
                addSub(*item->as<sema::Declaration>().symbol);
            }
        }
        for (const FunctionId id : functionsOf[&block]) addFunction(id);
        for (const auto& [position, id] : dataOf[&block])
            if (!listed.contains(id)) add(id);
        if (!unit.items.empty()) module.units.push_back(std::move(unit));
    }

    // Gives the jump table, if it was placed.
    const Run* addHead(const BlockState& state) {
        const sema::Block& block = *state.block;
        const bool opensLibrary = module.settings.outputType == OutputType::Library && block.name == "main";
        if (block.address < 0 && !opensLibrary && lowering.known(block) == SymbolId::None) return nullptr;
        const auto table = std::ranges::find(state.runs, sema::StatementKind::JumpTable,
                                             [](const Run& run) { return run.statements.front()->kind; });
        if (table != state.runs.end()) add(table->items);
        for (const sema::Statement* item : block.items) {
            if (item->kind != sema::StatementKind::Declaration) break;
            const sema::Symbol& symbol = *item->as<sema::Declaration>().symbol;
            const SymbolId id = lowering.known(symbol);
            if (id == SymbolId::None) continue;
            if (!symbol.is(sema::SymbolKind::Variable)) break;
            if (symbol.as<sema::Variable>().type->isScalar() || module[id].initial.empty()) continue;
            add(id);
        }
        return table == state.runs.end() ? nullptr : &*table;
    }

    void addSub(const sema::Symbol& symbol) {
        if (!symbol.is(sema::SymbolKind::Sub) || lowering.known(symbol) == SymbolId::None) return;
        addFunction(module[lowering.known(symbol)].function);
        for (const sema::Symbol* member : symbol.as<sema::Sub>().members) addSub(*member);
    }

    void addFunction(FunctionId id) {
        const ir::Function& function = module[id];
        if (placed[index(id)] || function.removed || function.kind == ir::FunctionKind::External ||
            (function.kind == ir::FunctionKind::InlineAssembly && !function.is(ir::Escapes)))
            return;
        placed[index(id)] = true;
        add(function.symbol);
        add(lowering.routine(id).tail);
    }

    void add(const std::vector<ir::Item>& items) {
        for (const ir::Item& item : items) {
            unit.items.push_back(item);
            const auto data = dataAfter.find(item.symbol);
            if (item.kind != ir::Item::Kind::Symbol || data == dataAfter.end()) continue;
            for (const SymbolId array : data->second) add(array);
        }
    }

    void add(SymbolId id) {
        unit.items.push_back({.symbol = id, .span = module[id].span});
        listed.insert(id);
    }

    Lowering& lowering;
    ir::Module& module;
    ir::Unit unit;
    std::vector<bool> placed;
    std::set<SymbolId> listed;
    std::map<SymbolId, std::vector<SymbolId>> dataAfter;  // by label
    std::unordered_map<const sema::Block*, BlockState*> states;
    std::unordered_map<const sema::Block*, std::vector<FunctionId>> functionsOf;
    std::unordered_map<const sema::Block*, std::map<std::tuple<FileId, uint32_t, SymbolId>, SymbolId>> dataOf;
};

}  // namespace

void arrangeUnits(Lowering& lowering) { Arranger(lowering).run(); }

}  // namespace poly8::lower
