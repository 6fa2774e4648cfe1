// A recursion's depth is not known, so a store's size is a compromise between the levels and the memory that is left.
// docs/stack.md states the numbers.
#include "backends/lower/abi/level_stores.hpp"

#include <algorithm>

#include "backends/lower/insertion.hpp"
#include "machine/reserved_memory.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

constexpr uint32_t kMostBytesOnStack = 24;
constexpr uint32_t kFewestLevels = 4;
constexpr uint32_t kMostLevels = 32;
constexpr uint32_t kMemoryPerStore = 16;  // one store takes this part of the memory for variables
constexpr uint32_t kStackBytes = 256;

class StoreMaker {
public:
    StoreMaker(Lowering& shared, SymbolId saved, uint32_t count)
        : lowering(shared),
          module(shared.module),
          variable(saved),
          symbol(module[saved]),
          levels(count),
          store(shared.syntheticVariable(symbol.name + ".levels", symbol.size * count)),
          level(shared.syntheticVariable(symbol.name + ".level", 1)) {
        module[store].traits = ir::Uncleared;
        module[store].span = symbol.span;
    }

    // With no level left it calls itself, and so goes on until the stack's own test stops the program. That reports the
    // overflow in each machine's way. A routine that plainly never returned would be taken for a restart.
    FunctionId makeSave() {
        const std::string name = symbol.name + ".save_up_to_" + std::to_string(levels) + "_levels";
        const FunctionId id = lowering.syntheticFunction(name, {}, symbol.span);
        ir::Builder builder(module, module[id]);
        builder.span = symbol.span;

        const BlockId full = builder.function.addBlock();
        const BlockId free = builder.function.addBlock();
        const ValueId used = builder.load(Type::I8, {level});
        builder.branch(builder.binary(Op::ULt, used, builder.constant(Type::I8, levels)), free, full);
        builder.block = full;
        builder.call(id, {});
        builder.jump(free);

        builder.block = free;
        builder.store({level}, builder.binary(Op::Add, used, builder.constant(Type::I8, 1)));
        emitByteCopy(builder, placeOf(builder, used), {variable}, symbol.size);
        builder.emit(Op::Return, Type::Void);
        return id;
    }

    FunctionId makeRestore() {
        const FunctionId id = lowering.syntheticFunction(symbol.name + ".restore", {}, symbol.span);
        ir::Builder builder(module, module[id]);
        builder.span = symbol.span;

        const ValueId last = builder.binary(Op::Sub, builder.load(Type::I8, {level}), builder.constant(Type::I8, 1));
        emitByteCopy(builder, {variable}, placeOf(builder, last), symbol.size);
        builder.store({level}, last);
        builder.emit(Op::Return, Type::Void);
        return id;
    }

private:
    ir::Place placeOf(ir::Builder& builder, ValueId number) const {
        const ValueId wide = builder.resize(number, Type::I16, /*isSigned=*/false);
        return {.symbol = store, .base = builder.binary(Op::Mul, wide, builder.constant(Type::I16, symbol.size))};
    }

    Lowering& lowering;
    ir::Module& module;
    SymbolId variable;
    const ir::Symbol& symbol;
    uint32_t levels;
    SymbolId store;
    SymbolId level;
};

}  // namespace

std::optional<LevelStore> levelStoreOf(Lowering& lowering, SymbolId variable) {
    if (lowering.levelStores.contains(variable)) return lowering.levelStores[variable];

    // The evaluator's stack is not the machine's.
    if (lowering.forEvaluator != nullptr) return std::nullopt;

    // Tasks leave their subs in any order, and a store gives back only its last level.
    const uint32_t size = lowering.module[variable].size;
    if (!lowering.machine.is6502() || size <= kMostBytesOnStack) return std::nullopt;
    if (lowering.usedLibraryMember(library::kYield) != nullptr) return std::nullopt;

    const AddressRange memory = variablesMemory(lowering.machine, lowering.settings, lowering.settings.variables);
    const uint32_t levels =
        std::clamp((memory.last - memory.first) / kMemoryPerStore / size, kFewestLevels, kMostLevels);
    if (levels * size <= kStackBytes) return std::nullopt;

    StoreMaker maker(lowering, variable, levels);
    return lowering.levelStores[variable] = {maker.makeSave(), maker.makeRestore()};
}

}  // namespace poly8::lower
