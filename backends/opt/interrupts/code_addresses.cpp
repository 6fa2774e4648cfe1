#include "backends/opt/interrupts/code_addresses.hpp"

#include <algorithm>
#include <bit>

#include "backends/analysis/program/effects.hpp"
#include "backends/opt/interrupts/virtual_registers.hpp"

namespace poly8::opt {
namespace {

std::map<AssemblyId, FunctionId> findPieces(const Module& module) {
    std::map<AssemblyId, FunctionId> owners;
    for (const FunctionId id : module.functionIds()) {
        for (const AssemblyId piece : module[id].assembly) owners.emplace(piece, id);
        for (const Instruction& instruction : module[id].values)
            if (instruction.op == Op::Asm && instruction.block != BlockId::None)
                owners.emplace(static_cast<AssemblyId>(instruction.immediate), id);
    }
    for (const Unit& unit : module.units)
        for (const Item& item : unit.items)
            if (item.kind == Item::Kind::Assembly) owners.emplace(item.assembly, FunctionId::None);
    return owners;
}

SymbolId withoutAlias(const Module& module, SymbolId symbol) {
    return module[symbol].kind == SymbolKind::Alias ? module[symbol].target : symbol;
}

bool mayBeCode(const Module& module, const Symbol& symbol) {
    if (symbol.kind == SymbolKind::Function) return module[symbol.function].kind != FunctionKind::External;
    return symbol.kind == SymbolKind::Label;
}

}  // namespace

CodeAddresses::CodeAddresses(const Module& module, const AddressFlow& flow)
    : module(module), bases(module.functions.size()), owners(findPieces(module)) {
    addNodes(contentNode(static_cast<SymbolId>(module.symbols.size())));
    firstPiece = addNodes(module.assembly.size());
    const std::vector<FunctionId> functions = module.functionIds();
    for (const FunctionId id : functions)
        bases[index(id)] = {addNodes(module[id].values.size()), addNodes(module[id].signature.parameters.size()),
                            addNodes(module[id].signature.results.size())};

    connect(kGiven, kLost);
    connect(kSystem, kLost);
    addVariables(flow);
    for (const FunctionId id : functions)
        for (const Block& block : module[id].blocks)
            for (const ValueId value : block.code) addInstruction(id, value);
    for (const AddressFlow::Access& access : flow.accesses())
        if (!access.isNamed) addPointerAccess(flow, access);
    for (const auto& [piece, owner] : owners) addPiece(piece, owner);

    spread(SymbolId::None, kUnknown);
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        if (module[id].removed || !mayBeCode(module, module[id]) || nodes[addressNode(id)].outs.empty()) continue;
        sources.push_back(id);
        spread(id, addressNode(id));
    }
    std::erase(nodes[kLost].contents, SymbolId::None);
}

CodeAddresses::Set CodeAddresses::inValue(FunctionId function, ValueId value) const {
    return nodes[nodeOf(function, value)].contents;
}

std::map<int64_t, CodeAddresses::Set> CodeAddresses::storedAtFixedPlaces() const {
    std::map<int64_t, Set> found{{kInSystem, nodes[kSystem].contents}};
    for (const auto& [address, node] : fixedBytes)
        if (registersAt(module, address, 1) == 0 && !contains(module.machine.ioRegions, address))
            found.emplace(address, nodes[node].contents);
    return found;
}

uint32_t CodeAddresses::addNodes(size_t count) {
    nodes.resize(nodes.size() + count);
    return static_cast<uint32_t>(nodes.size() - count);
}

uint32_t CodeAddresses::nodeOf(FunctionId function, ValueId value) const {
    const Instruction& instruction = module[function][value];
    if (instruction.op == Op::Address) return addressNode(withoutAlias(module, instruction.symbol));
    return bases[index(function)].values + index(value);
}

// A variable is one node. Memory at fixed addresses has one for each byte, because its names may overlap.
std::vector<uint32_t> CodeAddresses::nodesAt(SymbolId symbol, int64_t offset, uint32_t size) {
    if (symbol != SymbolId::None && module[symbol].kind != SymbolKind::Fixed)
        return {contentNode(withoutAlias(module, symbol))};
    const int64_t first = offset + (symbol == SymbolId::None ? 0 : module[symbol].value);
    std::vector<uint32_t> found;
    for (int64_t address = first; address < first + size; ++address) {
        const auto [entry, isNew] = fixedBytes.try_emplace(address);
        if (isNew) connect(entry->second = addNodes(1), kLost);
        found.push_back(entry->second);
    }
    return found;
}

void CodeAddresses::addVariables(const AddressFlow& flow) {
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        const Symbol& variable = module[id];
        if (variable.removed || variable.kind != SymbolKind::Variable) continue;
        for (const Relocation& relocation : variable.relocations)
            connect(addressNode(withoutAlias(module, relocation.symbol)), contentNode(id));
        if (flow.escapes(id)) connect(contentNode(id), kLost);
        if (flow.regionOf(id) == 0) continue;

        const int region = std::countr_zero(flow.regionOf(id));
        connect(storedNode(region), contentNode(id));
        connect(contentNode(id), loadedNode(region));
        if (flow.escapes(id)) connect(kUnknown, contentNode(id));
    }
}

void CodeAddresses::addInstruction(FunctionId function, ValueId value) {
    const Function& code = module[function];
    const Instruction& instruction = code[value];
    const std::vector<ValueId>& operands = instruction.operands;
    const uint32_t node = nodeOf(function, value);
    const auto lose = [&](size_t first) {
        for (size_t at = first; at < operands.size(); ++at) connect(nodeOf(function, operands[at]), kLost);
    };
    switch (instruction.op) {
        case Op::Load:
        case Op::Store: return addNamedAccess(function, value);
        case Op::Call: return addCall(function, instruction);
        case Op::Push: return lose(0);
        case Op::Pop: return connect(kUnknown, node);
        case Op::Param:
            if (code.is(Escapes)) connect(kUnknown, node);
            return connect(bases[index(function)].parameters + instruction.immediate, node);
        case Op::Result: {
            const Instruction& call = code[operands[0]];
            if (call.op != Op::Call || module.callee(call).kind != FunctionKind::Code) return connect(kUnknown, node);
            if (module.callee(call).is(Pinned)) connect(kUnknown, node);
            return connect(bases[index(module[call.symbol].function)].results + instruction.immediate, node);
        }
        case Op::Return:
            for (uint32_t at = 0; at < operands.size(); ++at)
                connect(nodeOf(function, operands[at]), bases[index(function)].results + at);
            if (code.is(Escapes)) lose(0);
            return;
        case Op::CallIndirect: lose(1); [[fallthrough]];
        case Op::Goto:
            // A variable that is called holds machine code, such as a call into another bank.
            if (const Instruction& target = code[operands[0]]; target.op == Op::Address)
                connect(contentNode(withoutAlias(module, target.symbol)), node);
            return connect(nodeOf(function, operands[0]), node);
        default:
            if (instruction.type == Type::Void || has(instruction.op, Compares) || instruction.op == Op::Flag) return;
            for (const ValueId operand : operands) connect(nodeOf(function, operand), node);
    }
}

void CodeAddresses::addCall(FunctionId function, const Instruction& call) {
    const FunctionId callee = module[call.symbol].function;
    const bool isExternal = module[callee].kind == FunctionKind::External;
    for (uint32_t at = 0; at < call.operands.size(); ++at)
        connect(nodeOf(function, call.operands[at]), isExternal ? kSystem : bases[index(callee)].parameters + at);
}

// Or one at a constant address.
void CodeAddresses::addNamedAccess(FunctionId function, ValueId value) {
    const Function& code = module[function];
    const Instruction& access = code[value];
    const std::optional<int64_t> address = fixedAddressOf(module, code, access);
    if (!address && access.symbol == SymbolId::None) return;

    const uint32_t size = module.sizeOf(accessType(code, access));
    for (const uint32_t node : nodesAt(address ? SymbolId::None : access.symbol, address.value_or(0), size)) {
        if (access.op == Op::Store)
            connect(nodeOf(function, access.operands[kStored]), node);
        else
            connect(node, nodeOf(function, value));
    }

    // What the library reads from the system's variables is the system's own.
    const bool isFixed = address || module[access.symbol].kind == SymbolKind::Fixed;
    if (access.op == Op::Load && isFixed && !code.is(FromLibrary)) connect(kUnknown, nodeOf(function, value));
}

void CodeAddresses::addPointerAccess(const AddressFlow& flow, const AddressFlow::Access& access) {
    const Instruction& instruction = module[access.function][access.instruction];
    if (fixedAddressOf(module, module[access.function], instruction)) return;
    const bool isStore = instruction.op == Op::Store;
    const uint32_t node = nodeOf(access.function, isStore ? instruction.operands[kStored] : access.instruction);
    for (uint32_t regions = flow.regionsOf(access); regions != 0; regions &= regions - 1) {
        const int region = std::countr_zero(regions);
        isStore ? connect(node, storedNode(region)) : connect(loadedNode(region), node);
    }
    if (flow.mayBeNumber(access)) isStore ? connect(node, kLost) : connect(kUnknown, node);
}

// Assembly may store its arguments, and the addresses that it names, in any variable that it writes.
void CodeAddresses::addPiece(AssemblyId id, FunctionId owner) {
    const AssemblyFlow& flow = module[id].flow;
    const uint32_t held = pieceNode(id);
    const uint32_t storable = addNodes(1);
    connect(storable, held);
    connect(held, flow.isProgramsOwn ? kGiven : kLost);
    if (flow.isProgramsOwn) connect(kUnknown, storable);  // it has variables and tables of its own
    if (owner != FunctionId::None && module[owner].kind != FunctionKind::Code)
        for (uint32_t at = 0; at < module[owner].signature.parameters.size(); ++at)
            connect(bases[index(owner)].parameters + at, storable);

    const uint32_t pointerSize = module.machine.pointerSize;
    for (const SymbolId symbol : flow.takes) {
        connect(addressNode(symbol), storable);
        connect(contentNode(symbol), held);
    }
    for (const SymbolId symbol : flow.writes)
        if (flow.isProgramsOwn || module[symbol].size >= pointerSize)
            for (const uint32_t node : nodesAt(symbol, 0, pointerSize)) connect(storable, node);
    for (const SymbolId symbol : flow.reads)
        for (const uint32_t node : nodesAt(symbol, 0, pointerSize)) connect(node, held);
}

void CodeAddresses::spread(SymbolId address, uint32_t from) {
    for (std::vector<uint32_t> open{from}; !open.empty();) {
        Node& node = nodes[open.back()];
        open.pop_back();
        if (!node.contents.empty() && node.contents.back() == address) continue;
        node.contents.push_back(address);
        open.insert(open.end(), node.outs.begin(), node.outs.end());
    }
}

}  // namespace poly8::opt
