// The symbols that structs need beside those of their variables: the columns of an array, and the memory through which
// large values are passed. shapes.hpp and body/struct_values.cpp explain both.
#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// Only the columns that some code uses are made, so a field that the program never names takes no memory.
SymbolId Lowering::column(const sema::Variable& declared, uint32_t number) {
    const std::pair key(&declared, number);
    if (columns.contains(key)) return columns[key];
    ir::Symbol symbol = draftSymbol(declared);
    if (columns.contains(key)) return columns[key];  // reaching its block made it

    std::string sharingKey = keyAcrossLayouts(declared);
    if (!sharingKey.empty()) sharingKey += " column " + std::to_string(number);
    if (const auto twin = sharedAcrossLayouts.find(sharingKey); twin != sharedAcrossLayouts.end())
        return columns[key] = twin->second;

    const Column part = shapes.column(*declared.type, number);
    symbol.name += part.path;
    symbol.assemblyName = uniqueName(symbol.scope, std::string(declared.name) + part.path);
    symbol.size = part.rows * part.type->scalarSize;
    chooseStorage(symbol, declared, Type::Void);

    const SymbolId id = columns[key] = module.add(std::move(symbol));
    if (!sharingKey.empty()) sharedAcrossLayouts.emplace(sharingKey, id);
    columnNumbers[id] = number;
    variables.push_back({&declared, id});
    if (!declared.data.empty() || declared.isConstant) variablesToFill.push_back(variables.back());
    return id;
}

// It is Scratch, so that an interrupt handler which uses it too gets a copy, or saves and restores it.
SymbolId Lowering::workingStorage(const std::string& name, uint32_t size, FunctionId owner) {
    const SymbolId id = syntheticVariable(name, size, owner);
    module[id].traits = ir::Scratch;
    return id;
}

// `number` is the position among the arguments or the results, of which several may have one type.
SymbolId Lowering::mailbox(const std::string& purpose, const sema::Type& type, size_t number) {
    const auto [entry, isNew] = mailboxes.try_emplace({purpose, type.id, number});
    if (isNew) {
        const std::string name = sema::mangledName(type) + "." + purpose + (number == 0 ? "" : std::to_string(number));
        entry->second = workingStorage(name, sema::sizeOf(type));
        module[entry->second].span = type.symbol->span;
        mailboxSymbols.insert(entry->second);
    }
    return entry->second;
}

SymbolId Lowering::argumentMemory(const sema::Sub& callee, size_t number) {
    const sema::Variable& parameter = *callee.parameters[number];
    if (callee.isReentrant) return mailbox("argument", *parameter.type, number);

    const SymbolId id = variable(parameter);
    module[id].traits |= ir::Scratch;
    return id;
}

}  // namespace poly8::lower
