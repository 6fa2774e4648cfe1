// Finds where the addresses of subs and labels go, so that interrupt handlers can be told from other subs whose
// addresses are taken.
//
// It builds a graph with a node for each value, parameter, result, variable and piece of assembly (an %asm statement or
// the body of an asmsub), and an edge wherever one may be copied to another. Then it floods the graph from each address
// in turn. These are the subset constraints of Andersen's analysis, but they need no iteration: AddressFlow has already
// found which regions (groups of variables) each data pointer reaches, so all edges are known beforehand.
//
// Two nodes stand for the world outside the graph. Whatever reaches kLost may be anywhere afterwards, and whatever
// kUnknown reaches may hold any of the lost addresses.
//
// Terms. An asmsub is a sub written in assembly, and an extsub a routine at a stated address, usually in the system's
// ROM. A Fixed symbol is memory at a stated address. The virtual registers are cx16.r0 to r15, sixteen words of such
// memory. A function Escapes if its address is taken. A Pinned function is one that contains assembly, jumps out by a
// Goto, or is entered at a label.
//
// A region has a *stored* node for what is written into it through pointers, and a *loaded* node for what such loads
// may give. `flow.escapes()` says that assembly, a device or an unknown caller may have a variable's address. A piece's
// own `flow` is another thing: the assembler's summary of it, in which `isProgramsOwn` means that the user wrote it.
//
// The result does not cover every flow. A false edge makes an ordinary sub a handler, or a handler part of the main
// program, so three flows are left out on purpose: lost addresses that the library might read back from a fixed
// address, what assembly copies from one variable to another, and what the library's assembly keeps in single bytes. In
// each case the address is still among the lost ones.
#include "backends/opt/interrupts/analysis/code_addresses.hpp"

#include <optional>

#include "backends/analysis/program/effects.hpp"
#include "backends/opt/interrupts/analysis/fixed_addresses.hpp"

namespace poly8::opt {
namespace {

// Module::assembly also keeps the pieces of removed code, so the live ones are found from their users.
std::map<AssemblyId, FunctionId> findPieceOwners(const Module& module) {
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

// An extsub's code is not part of the program, so it cannot be one of its handlers.
bool mayBeOwnCode(const Module& module, const Symbol& symbol) {
    if (symbol.kind == SymbolKind::Function) return module[symbol.function].kind != FunctionKind::External;
    return symbol.kind == SymbolKind::Label;
}

}  // namespace

CodeAddresses::CodeAddresses(const Module& module, const AddressFlow& flow)
    : module(module), functionNodes(module.functions.size()), pieceOwners(findPieceOwners(module)) {
    // All numbered nodes must exist before any edge is added, since a call leads into another function's nodes.
    addNodes(kFirstSymbol + 2 * module.symbols.size());
    firstPiece = addNodes(module.assembly.size());
    const std::vector<FunctionId> functions = module.functionIds();
    for (const FunctionId id : functions) {
        FunctionNodes& own = functionNodes[index(id)];
        own.values = addNodes(module[id].values.size());
        own.parameters = addNodes(module[id].signature.parameters.size());
        own.results = addNodes(module[id].signature.results.size());
    }

    connect(kExtsubArguments, kLost);
    addVariables(flow);
    for (const FunctionId id : functions)
        for (const Block& block : module[id].blocks)
            for (const ValueId value : block.code) addInstruction(id, value);

    // AddressFlow also lists the named accesses that may leave their symbol, as in `a[&b - &a]`. Here they stay as
    // addDirectAccess() has entered them, which is a known hole: a code address stored so is charged to `a`.
    for (const AddressFlow::Access& access : flow.accesses())
        if (!access.isNamed) addPointerAccess(flow, access);
    for (const auto& [piece, owner] : pieceOwners) addPiece(piece, owner);

    // The mark "of unknown origin" is flooded like an address, as SymbolId::None. Then come the real ones.
    propagate(SymbolId::None, kUnknown);
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        const bool isTaken = !nodes[addressNode(id)].successors.empty();
        if (isTaken && !module[id].removed && mayBeOwnCode(module, module[id])) propagate(id, addressNode(id));
    }

    // None stands for the lost addresses, so it is not one of them.
    std::erase(nodes[kLost].contents, SymbolId::None);
}

std::map<int64_t, CodeAddresses::Set> CodeAddresses::storedAtFixedAddresses() const {
    std::map<int64_t, Set> stored{{kGivenToExtsub, nodes[kExtsubArguments].contents}};

    // Addresses pass through the virtual registers all the time, and neither those nor a device's registers are taken
    // for vectors.
    for (const auto& [address, node] : fixedBytes)
        if (registerBytesAt(module, address, 1) == 0 && !contains(module.machine.ioRegions, address))
            stored.emplace(address, nodes[node].contents);
    return stored;
}

CodeAddresses::NodeId CodeAddresses::addNodes(size_t count) {
    const auto first = static_cast<NodeId>(nodes.size());
    nodes.resize(nodes.size() + count);
    return first;
}

CodeAddresses::NodeId CodeAddresses::parameterNode(FunctionId function, int64_t number) const {
    return functionNodes[index(function)].parameters + static_cast<NodeId>(number);
}

CodeAddresses::NodeId CodeAddresses::resultNode(FunctionId function, int64_t number) const {
    return functionNodes[index(function)].results + static_cast<NodeId>(number);
}

// All functions share one node for each `&symbol`, from which that address is flooded.
CodeAddresses::NodeId CodeAddresses::valueNode(FunctionId function, ValueId value) const {
    const Instruction& instruction = module[function][value];
    if (instruction.op == Op::Address) return addressNode(module.resolveAlias(instruction.symbol));
    return functionNodes[index(function)].values + index(value);
}

// Memory at fixed addresses has a node for each byte, because its names may overlap. The system can read all of it, so
// what is stored there is lost.
std::vector<CodeAddresses::NodeId> CodeAddresses::fixedByteNodes(int64_t address, uint32_t size) {
    std::vector<NodeId> found;
    for (int64_t byte = address; byte < address + size; ++byte) {
        const auto [entry, isNew] = fixedBytes.try_emplace(byte);
        if (isNew) {
            entry->second = addNodes(1);
            connect(entry->second, kLost);
        }
        found.push_back(entry->second);
    }
    return found;
}

// A Variable is one node, whatever its size. Of a Fixed symbol, this gives the first `size` bytes, even for an access
// at an unknown index. That is an approximation: what is stored is still lost and still listed as stored at a fixed
// address, but may be charged to the wrong vector, and so not be certain to be a handler.
std::vector<CodeAddresses::NodeId> CodeAddresses::storageNodes(SymbolId symbol, uint32_t size) {
    if (module[symbol].kind == SymbolKind::Fixed) return fixedByteNodes(module[symbol].value, size);
    return {contentNode(module.resolveAlias(symbol))};
}

void CodeAddresses::addVariables(const AddressFlow& flow) {
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        const Symbol& variable = module[id];
        if (variable.removed || variable.kind != SymbolKind::Variable) continue;

        // Initial data, as in  pointer[] steps = [&walk, &jump].
        for (const Relocation& relocation : variable.relocations)
            connect(addressNode(module.resolveAlias(relocation.symbol)), contentNode(id));

        // Code that the IR does not show may read it.
        if (flow.escapes(id)) connect(contentNode(id), kLost);

        // If its address is taken, pointers into its region read and write it, and so may unknown code that gets one. A
        // variable that escapes and has no region is @shared or named by assembly. Assembly is taken to write that only
        // by name, which addPiece() enters more exactly.
        if (flow.regionOf(id) == 0) continue;
        const int region = regionNumber(flow.regionOf(id));
        connect(storedNode(region), contentNode(id));
        connect(contentNode(id), loadedNode(region));
        if (flow.escapes(id)) connect(kUnknown, contentNode(id));
    }
}

void CodeAddresses::addInstruction(FunctionId function, ValueId value) {
    const Function& code = module[function];
    const Instruction& instruction = code[value];
    const std::vector<ValueId>& operands = instruction.operands;
    const NodeId node = valueNode(function, value);
    const auto loseOperandsFrom = [&](size_t first) {
        for (size_t at = first; at < operands.size(); ++at) connect(valueNode(function, operands[at]), kLost);
    };

    switch (instruction.op) {
        case Op::Load:
        case Op::Store: return addDirectAccess(function, value);
        case Op::Call: return addCall(function, instruction);
        case Op::Result: return addResult(function, value);

        // Pushes are not matched with pops.
        case Op::Push: return loseOperandsFrom(0);
        case Op::Pop: return connect(kUnknown, node);

        // A function that Escapes has callers that are not known. Its arguments come from outside the graph, and its
        // results go there. That also covers indirect calls, whose arguments are lost.
        case Op::Param:
            if (code.is(Escapes)) connect(kUnknown, node);
            return connect(parameterNode(function, instruction.immediate), node);
        case Op::Return:
            for (uint32_t at = 0; at < operands.size(); ++at)
                connect(valueNode(function, operands[at]), resultNode(function, at));
            if (code.is(Escapes)) loseOperandsFrom(0);
            return;
        case Op::CallIndirect: loseOperandsFrom(1); return addJumpTarget(function, value);
        case Op::Goto: return addJumpTarget(function, value);

        // Any other value may carry the addresses in its operands, or parts of them, as lsb(&tick) does. A bool cannot,
        // and Flag reads a CPU flag as one.
        default:
            if (instruction.type == Type::Void || has(instruction.op, Compares) || instruction.op == Op::Flag) return;
            for (const ValueId operand : operands) connect(valueNode(function, operand), node);
    }
}

// An extsub may store its arguments anywhere, so they share one node, which leads to kLost. An asmsub's go to its
// parameters, from which addPiece() takes them. A Pinned callee needs no special case. Its assembly gets an argument
// from the parameter's variable, or from a call of an empty asmsub that lowering puts before it to load the registers.
// The graph shows both.
void CodeAddresses::addCall(FunctionId function, const Instruction& call) {
    const FunctionId callee = module[call.symbol].function;
    const bool isExtsub = module[callee].kind == FunctionKind::External;
    for (uint32_t at = 0; at < call.operands.size(); ++at)
        connect(valueNode(function, call.operands[at]), isExtsub ? kExtsubArguments : parameterNode(callee, at));
}

// Only a direct call of compiled code has known results. A Pinned callee may also return from its assembly, or from the
// target of a Goto: lowering pins every function that has one.
void CodeAddresses::addResult(FunctionId function, ValueId value) {
    const Instruction& result = module[function][value];
    const Instruction& call = module[function][result.operands[0]];
    const NodeId node = valueNode(function, value);
    if (call.op != Op::Call || module.callee(call).kind != FunctionKind::Code) return connect(kUnknown, node);

    if (module.callee(call).is(Pinned)) connect(kUnknown, node);
    connect(resultNode(module[call.symbol].function, result.immediate), node);
}

// A CallIndirect or Goto gives no value, so its node is free to collect the addresses that it may lead to.
void CodeAddresses::addJumpTarget(FunctionId function, ValueId value) {
    const ValueId target = module[function][value].operands[0];
    const NodeId node = valueNode(function, value);
    connect(valueNode(function, target), node);

    // A variable that is called holds machine code, such as a call into another bank, which may lead on to any address
    // that was stored in it.
    const Instruction& address = module[function][target];
    if (address.op == Op::Address) connect(contentNode(module.resolveAlias(address.symbol)), node);
}

// A Load or Store that names a symbol, or has a constant address. The others are left to addPointerAccess().
void CodeAddresses::addDirectAccess(FunctionId function, ValueId value) {
    const Function& code = module[function];
    const Instruction& access = code[value];
    const std::optional<int64_t> address = fixedAddressOf(module, code, access);
    if (!address && access.symbol == SymbolId::None) return;

    const uint32_t size = module.sizeOf(accessType(code, access));
    const std::vector<NodeId> places = address ? fixedByteNodes(*address, size) : storageNodes(access.symbol, size);
    for (const NodeId place : places) {
        if (access.op == Op::Store)
            connect(valueNode(function, access.operands[kStored]), place);
        else
            connect(place, valueNode(function, value));
    }

    // Anything may have written to a fixed address, so a load from one may give any lost address. The library is
    // excepted. It saves a vector with `old = cbm.CINV` and jumps there to get the system's own routine, and would
    // otherwise seem to call every lost address.
    const bool isFixed = address || module[access.symbol].kind == SymbolKind::Fixed;
    if (access.op == Op::Load && isFixed && !code.is(FromLibrary)) connect(kUnknown, valueNode(function, value));
}

// A pointer that may be a plain number, and not the address of a variable, reaches memory outside the graph.
void CodeAddresses::addPointerAccess(const AddressFlow& flow, const AddressFlow::Access& access) {
    const Function& code = module[access.function];
    const Instruction& instruction = code[access.instruction];
    if (fixedAddressOf(module, code, instruction)) return;  // addDirectAccess() has it, and more exactly

    if (instruction.op == Op::Store) {
        const NodeId stored = valueNode(access.function, instruction.operands[kStored]);
        forEachRegion(flow.regionsOf(access), [&](int region) { connect(stored, storedNode(region)); });
        if (flow.mayBeNumber(access)) connect(stored, kLost);
    } else {
        const NodeId loaded = valueNode(access.function, access.instruction);
        forEachRegion(flow.regionsOf(access), [&](int region) { connect(loadedNode(region), loaded); });
        if (flow.mayBeNumber(access)) connect(kUnknown, loaded);
    }
}

// The data flow inside assembly is not known, so a piece gets two nodes:
// - `storable` has its arguments and the addresses that it names. It may store those in any variable that it writes.
// - `held` also has what it reads from variables. It may jump to any of these, but is not taken to store them again.
//
// Otherwise a piece that reads a handler's address and writes other variables would seem to install it in all of them.
// Where assembly does copy a variable into a vector, the vector gets a value of unknown origin, and the search for
// handlers weighs the lost addresses for it.
void CodeAddresses::addPiece(AssemblyId piece, FunctionId owner) {
    const AssemblyFlow& flow = module[piece].flow;
    const NodeId held = pieceNode(piece);
    const NodeId storable = addNodes(1);
    connect(storable, held);
    connect(held, kLost);

    // The program's own assembly may keep addresses in variables and tables that the IR knows nothing about.
    if (flow.isProgramsOwn) connect(kUnknown, storable);

    const bool isAsmsubBody = owner != FunctionId::None && module[owner].kind != FunctionKind::Code;
    if (isAsmsubBody)
        for (uint32_t at = 0; at < module[owner].signature.parameters.size(); ++at)
            connect(parameterNode(owner, at), storable);

    // `takes` has the symbols that it uses as addresses, as in `lda #<table`, with aliases already resolved. With the
    // address of a table, it can read the table.
    for (const SymbolId symbol : flow.takes) {
        connect(addressNode(symbol), storable);
        connect(contentNode(symbol), held);
    }

    // The library keeps an address whole, so its small variables hold none. A program may keep the two bytes apart.
    const uint32_t pointerSize = module.machine.pointerSize;
    for (const SymbolId symbol : flow.writes)
        if (flow.isProgramsOwn || module[symbol].size >= pointerSize)
            for (const NodeId place : storageNodes(symbol, pointerSize)) connect(storable, place);
    for (const SymbolId symbol : flow.reads)
        for (const NodeId place : storageNodes(symbol, pointerSize)) connect(place, held);
}

// Adds the address to every node that `source` reaches. Addresses are propagated one at a time, so a node has already
// been visited exactly if this address is the last in its set.
void CodeAddresses::propagate(SymbolId address, NodeId source) {
    std::vector<NodeId> worklist{source};
    while (!worklist.empty()) {
        Node& node = nodes[worklist.back()];
        worklist.pop_back();
        if (!node.contents.empty() && node.contents.back() == address) continue;

        node.contents.push_back(address);
        worklist.insert(worklist.end(), node.successors.begin(), node.successors.end());
    }
}

}  // namespace poly8::opt
