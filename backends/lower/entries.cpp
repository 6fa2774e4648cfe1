// Makes the function that the start-up code calls. It gives the blocks' variables their first values, and then calls
// main.start. Under `poly8 test` each test gets such a function, so that every test starts from the same state.
//
//     main {                            function entry() {
//         ubyte lives = 3                   store [main.lives] 3          only if the program can be started again
//         uword seed = math.rndw()          call main.seed.initializer
//         sub start() { ... }               call main.start
//     }                                     return
//                                       }
#include <algorithm>

#include "backends/analysis/program/variables.hpp"
#include "backends/assembler/startup_names.hpp"
#include "backends/lower/insertion.hpp"
#include "backends/lower/passes.hpp"

namespace poly8::lower {
namespace {

// The library's initializers run first, since the program's may call the library. Among them the blocks go in reverse,
// so that a module that was imported by another comes before it. Within a block the order is the source's.
void sortInitializers(Lowering& lowering) {
    std::unordered_map<const sema::Block*, int64_t> blockNumbers;
    for (const sema::Block* block : lowering.program.blocks) blockNumbers.emplace(block, blockNumbers.size());

    std::ranges::stable_sort(lowering.initializers, {}, [&](const Initializer& initializer) {
        const sema::Variable& variable = *initializer.variable;
        const int64_t number = blockNumbers[blockOf(variable)];
        const int64_t rank = variable.isLibrary ? -1 - number : number;
        return std::tuple(rank, variable.span.file, variable.span.begin);
    });
}

// A program that returns to BASIC can be RUN again without being loaded again, and a library can be started twice. Only
// the 6502 machines are taken to do either. A ROM needs no help, since its start-up code copies the initial data each
// time.
bool canRunAgainInPlace(const Lowering& lowering) {
    const Settings& settings = lowering.settings;
    if (!lowering.machine.is6502() || settings.romable) return false;
    return settings.outputType == OutputType::Library || !assembler::resetsAtExit(lowering.machine, settings);
}

// By SymbolId: whether code stores to the symbol, or its address is known to code or to initial data, as in
// `uword[] table = [&lives]`.
std::vector<bool> findChangeable(const ir::Module& module) {
    std::vector<bool> mayChange(module.symbols.size());
    for (const ir::Function& function : module.functions)
        for (const ir::Instruction& instruction : function.values)
            if (instruction.symbol != SymbolId::None && instruction.op != Op::Load)
                mayChange[index(instruction.symbol)] = true;
    for (const ir::Symbol& symbol : module.symbols)
        for (const ir::Relocation& relocation : symbol.relocations) mayChange[index(relocation.symbol)] = true;
    return mayChange;
}

// For a struct variable, or for one of its fields if it has been scattered. A loop copies what is no single integer.
void storeInitialStruct(Lowering& lowering, ir::Builder& builder, SymbolId id) {
    ir::Module& module = lowering.module;
    const ir::Symbol& symbol = module[id];
    const Type type = ir::integerOfSize(symbol.size);
    const ValueId whole = symbol.size == module.sizeOf(type)
                              ? analysis::initialValue(module, builder.function, id, 0, type)
                              : ValueId::None;
    if (whole != ValueId::None) {
        builder.store({.symbol = id}, whole);
        return;
    }

    const SymbolId data = lowering.syntheticVariable(symbol.name + ".initial", symbol.size);
    module[data].initial = symbol.initial;
    module[data].relocations = symbol.relocations;
    emitByteCopy(builder, {id}, {data}, symbol.size);
}

// A scalar's constant first value normally lies in the image, where a second run would find what the first one left.
// So each scalar or struct that may change gets its value from a store. Arrays and strings keep their changes, as in
// Prog8.
void storeInitialScalars(Lowering& lowering, ir::Builder& builder) {
    ir::Module& module = lowering.module;
    const std::vector<bool> mayChange = findChangeable(module);

    for (const auto& [declared, id] : lowering.variables) {
        ir::Symbol& symbol = module[id];
        const Type type = lowering.typeOf(*declared->type);
        const bool isStruct =
            declared->type->is(sema::TypeKind::Struct) && !isAnonymous(*declared) && !declared->isConstant;
        if ((type == Type::Void && !isStruct) || symbol.initial.empty()) continue;
        // Assembly's stores are not in the IR, but what it names is Volatile.
        if (!mayChange[index(id)] && !symbol.is(ir::Volatile)) continue;

        builder.span = declared->span;
        if (isStruct) {
            storeInitialStruct(lowering, builder, id);
        } else {
            // The IR has an operand for a whole address, but none for a part of one.
            const StaticValue value = lowering.evaluate(*declared->data.front());
            if (!value.isNumber() && type != module.pointerType()) continue;

            const ValueId first =
                value.isNumber() ? builder.constant(type, value.offset) : builder.address(value.symbol, value.offset);
            builder.store({.symbol = id}, first);
        }

        // The image then need not hold the value, unless the variable's place in it matters: after a label, or in a
        // block with an address.
        if (symbol.staysInPlace) continue;
        symbol.initial.clear();
        symbol.relocations.clear();
    }
}

FunctionId makeEntry(Lowering& lowering, sema::Sub& root, Roots kind) {
    const FunctionId id = lowering.syntheticFunction("entry", {}, root.span);
    ir::Builder builder(lowering.module, lowering.module[id]);

    // Each test runs in a freshly loaded image.
    if (kind == Roots::Start && canRunAgainInPlace(lowering)) storeInitialScalars(lowering, builder);
    for (const Initializer& initializer : lowering.initializers) {
        builder.span = initializer.variable->span;
        builder.call(initializer.function, {});
    }

    builder.span = root.span;
    builder.call(lowering.declare(root), {});
    builder.emit(Op::Return, Type::Void);
    return id;
}

}  // namespace

void makeEntries(Lowering& lowering, const std::vector<sema::Sub*>& roots, Roots kind) {
    sortInitializers(lowering);
    for (sema::Sub* root : roots) {
        const FunctionId entry = makeEntry(lowering, *root, kind);
        if (kind == Roots::Tests)
            lowering.module.tests.push_back({sema::qualifiedName(*root), root->span, entry});
        else
            lowering.module.entry = entry;
    }
}

}  // namespace poly8::lower
