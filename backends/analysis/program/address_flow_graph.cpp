// Builds the constraint graph of the points-to analysis, which address_flow.cpp solves. There is a node for every SSA
// value, parameter and result, and for each symbol's address and contents. An edge says that one node's values may flow
// into another:
//
//     p = &a          address(a) -> p
//     v = p + i       p -> v,  i -> v
//     x = f(p)        p -> parameter(f),  result(f) -> x
//     g = p           p -> content(g)
//
// An access through a pointer gets only a node for its address here. Its edges depend on where the pointer points, so
// the solver adds them. Constants get no edges: they leave a mark on the node that they flow into. A constant's own
// node stays empty, so it does no harm where one is listed as escaping.
//
// Terms. Prog8 does not tell integers from pointers. A value is an *address* if it is made from a variable's address,
// and otherwise a *number*. The solver gives each variable whose address has an edge a *region*, which is its bit in a
// points-to set. A value *escapes* if it reaches the *outside*: assembly, a device or an unknown caller. An access
// through what may be a number can reach the outside and every variable whose address has escaped, so the optimizer
// must leave it alone.
//
// Regions spread along every edge. The kind of an edge only says when its target may be a number as well:
// - Copy: if the source may be a number.
// - PlusSmall and PlusAny, for the terms of a sum: if the source may be either an address or a number. A term that is
//   never an address is only an offset. PlusAny also makes a number of null, and PlusSmall leaves it null.
// - Scrambled: if the source may be an address, since `&a ^ 1` may point anywhere. It is the cautious kind.
//
// Null is not counted as a number, or every pointer variable that starts as 0 would spoil its accesses.
//
// Assumed and not proved: that an address plus an offset stays in its variable, unless the offset is wider than a byte
// and made from another address; and that a pointer which is either an address or null, plus a byte's offset, reaches
// no device and hands no address to the outside.
#include <algorithm>
#include <utility>

#include "backends/analysis/program/address_flow.hpp"
#include "backends/analysis/program/variables.hpp"

namespace poly8::analysis {
namespace {

// What fits a byte, or its negative, is taken for an offset or an index. Any other number may be an address in its own
// right, and is listed in `largeConstants`. That list tells which pointers may be aimed at a 6502's devices, and which
// have a known origin and so are not addresses that the program has rebuilt. A constant that is left out, such as a
// zero page address, still counts as a number where it is copied.
constexpr int64_t kSmallestAddress = 256;

bool isSmall(int64_t number) { return number > -kSmallestAddress && number < kSmallestAddress; }

// A term of a sum is read as signed, because `p - 46` is `p + $ffd2` in the IR. Initial data and masks are no offsets,
// and are given to the overload above as unsigned numbers.
bool isSmall(const Function& function, ValueId value) {
    const Instruction& term = function[value];
    if (term.op == Op::Const) return isSmall(signedValue(term.type, term.immediate));
    return term.type == Type::I8 || (term.op == Op::ZExt && function[term.operands[0]].type == Type::I8);
}

// The IR does not show all that the callee does with its arguments, or where its results come from. Any kind but Code
// is written in assembly or lies in ROM. A Pinned function is one that contains assembly, jumps out by a Goto, or is
// entered at a label.
bool callsOutside(const Module& module, const Instruction& call) {
    return call.op != Op::Call || module.callee(call).kind != FunctionKind::Code || module.callee(call).is(Pinned);
}

// Whether the variable's initial data is all addresses, or bytes of them.
bool isFilledWithAddresses(const Module& module, const Symbol& variable) {
    uint32_t filled = 0;
    for (const Relocation& relocation : variable.relocations)
        filled += relocation.part == AddressPart::Whole ? module.machine.pointerSize : 1;
    return filled >= variable.size;
}

}  // namespace

void AddressFlow::buildGraph(const CallGraph& graph) {
    // All functions get their nodes first, since a call refers to those of its callee.
    addNodes(firstValueNode());
    const std::vector<FunctionId> functions = module.functionIds();
    for (const FunctionId id : functions) {
        FunctionNodes& first = functionNodes[index(id)];
        first.values = addNodes(module[id].values.size());
        first.parameters = addNodes(module[id].signature.parameters.size());
        first.results = addNodes(module[id].signature.results.size());
    }

    for (const FunctionId id : functions)
        for (const Block& block : module[id].blocks)
            for (const ValueId value : block.code) addInstruction(id, value, graph.hasHiddenCallers(id));
    addSymbols();
}

// Returns the first of them.
uint32_t AddressFlow::addNodes(size_t count) {
    nodes.resize(nodes.size() + count);
    return static_cast<uint32_t>(nodes.size() - count);
}

// All Address values of one symbol share its node, whatever their offsets and functions are.
uint32_t AddressFlow::nodeOf(FunctionId function, ValueId value) const {
    const Instruction& instruction = module[function][value];
    if (instruction.op == Op::Address) return addressNode(module.resolveAlias(instruction.symbol));
    return functionNodes[index(function)].values + index(value);
}

void AddressFlow::connect(uint32_t from, uint32_t to, Flow flow) {
    const auto number = static_cast<uint32_t>(edges.size());
    edges.push_back(
        {.from = from, .to = to, .previousOut = nodes[from].lastOut, .previousIn = nodes[to].lastIn, .flow = flow});
    nodes[from].lastOut = number;
    nodes[to].lastIn = number;
}

void AddressFlow::connectValue(FunctionId function, ValueId value, uint32_t to, Flow flow) {
    const Instruction& source = module[function][value];
    if (source.op != Op::Const) return connect(nodeOf(function, value), to, flow);

    // A copied constant is what the target may hold. In a sum it may be just an offset, but if it is large, it may
    // also be the base of a pointer. A copy is read as signed like a term, since `step = -1` feeds sums too. The price
    // is that `p = $ffd2` is not listed, so a device in the last page is not found through such a pointer.
    if (flow == Flow::Copy) nodes[to].nonAddresses |= source.immediate == 0 ? kNull | kZero : kNumber;
    if (flow != Flow::Scrambled && !isSmall(module[function], value))
        largeConstants.push_back({.value = static_cast<uint32_t>(source.immediate), .node = to});
}

void AddressFlow::addSymbols() {
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        const Symbol& symbol = module[id];
        if (symbol.removed) continue;

        // An Alias is a second name for a place inside its target. A relocation (an address in initial data) may name
        // one, and must then count as taking the target's address.
        if (symbol.kind == SymbolKind::Alias) connect(addressNode(symbol.target), addressNode(id));
        if (symbol.kind == SymbolKind::Variable) addVariable(id);
    }

    // The program may know where a block with a fixed address lies, and reach its variables by number, so they escape.
    // In a ROM (`romable`) such a block cannot be written, and escaping would only force its data into RAM.
    if (module.settings.romable) return;
    for (const Unit& unit : module.units) {
        if (!unit.address) continue;
        for (const Item& item : unit.items)
            if (item.kind == Item::Kind::Symbol && module[item.symbol].kind == SymbolKind::Variable)
                escaping.push_back(addressNode(item.symbol));
    }
}

void AddressFlow::addVariable(SymbolId id) {
    // An Exposed variable is @shared or named by assembly, so the outside has it. Data that is kept although nothing
    // names it is there to be reached some other way, as from a label before it. A ROM's is left out, since data that
    // escapes counts as writable, and would have to move to RAM.
    const Symbol& symbol = module[id];
    if (symbol.is(Exposed) || (symbol.is(Keep) && !module.settings.romable)) escaping.push_back(addressNode(id));

    // What it holds at the start. Data that is only partly zero needs no kNull, since kNumber is the weaker claim and
    // covers it. A variable of a pointer's size may be a pointer to a fixed address.
    const bool holdsNumbers = std::ranges::any_of(symbol.initial, [](uint8_t byte) { return byte != 0; });
    nodes[contentNode(id)].nonAddresses |= holdsNumbers ? kNumber : kNull;
    if (!holdsNumbers && !isFilledWithAddresses(module, symbol)) nodes[contentNode(id)].nonAddresses |= kZero;
    if (holdsNumbers && symbol.size == module.machine.pointerSize) {
        const auto value = static_cast<uint32_t>(initialBits(module, symbol, 0, symbol.size));
        if (!isSmall(value)) largeConstants.push_back({.value = value, .node = contentNode(id)});
    }
    for (const Relocation& relocation : symbol.relocations) connect(addressNode(relocation.symbol), contentNode(id));
}

// sum = first + second + offset. Either term may be the address. The kind of its edge depends on what is added to it.
void AddressFlow::addSum(FunctionId function, ValueId first, ValueId second, int64_t offset, uint32_t sum) {
    const auto flowWith = [&](ValueId other) {
        return isSmall(offset) && isSmall(module[function], other) ? Flow::PlusSmall : Flow::PlusAny;
    };
    connectValue(function, first, sum, flowWith(second));
    connectValue(function, second, sum, flowWith(first));
}

void AddressFlow::addAccess(FunctionId function, ValueId value) {
    const Function& code = module[function];
    const Instruction& access = code[value];
    const ValueId base = access.operands[kBase];
    const ValueId subscript = access.operands[kIndex];
    const bool isNamed = access.symbol != SymbolId::None;

    // The part that goes through a pointer. An access's address is symbol + immediate + base + index, and it is *named*
    // if it has a symbol. A named access has this part too if it adds more than a byte, since `a[&b - &a]` is in b.
    // Without a symbol, a large immediate is itself a machine address, as in `@($d000 + i)`.
    const bool staysInSymbol = isNamed && isSmall(code, base) && isSmall(code, subscript);
    if (!staysInSymbol) {
        const uint32_t address = addNodes(1);
        nodes[address].access = static_cast<uint32_t>(pointerAccesses.size());
        pointerAccesses.push_back({.function = function, .instruction = value, .node = address, .isNamed = isNamed});
        addSum(function, base, subscript, access.immediate, address);

        const auto fixedAddress = static_cast<uint32_t>(access.immediate & maskOf(module.pointerType()));
        if (!isNamed && !isSmall(access.immediate)) largeConstants.push_back({.value = fixedAddress, .node = address});
    }
    if (!isNamed) return;

    // The part that goes by name. Any symbol but a Variable belongs to the outside: a Load from it has no source, and
    // so gives a number, and what is stored there escapes.
    const bool namesVariable = module[access.symbol].kind == SymbolKind::Variable;
    if (access.op == Op::Load) {
        if (namesVariable) connect(contentNode(access.symbol), nodeOf(function, value));
    } else if (namesVariable) {
        // isWritten() reads this mark. A store through a pointer brings it to the same node, backwards along the edges.
        // A variable that has no mark and does not escape is constant data.
        nodes[addressNode(access.symbol)].sinks |= kStoreAddress;
        const ValueId stored = access.operands[kStored];
        connectValue(function, stored, contentNode(access.symbol));

        // A split array takes `t[i] = $dcf0` as two small constants, so the high one is listed as $dc00. Like a mask,
        // it is no pointer's known origin: it speaks for one element, while the node stands for the whole array.
        if ((access.flags & HighLane) != 0 && code.isConstant(stored) && code.constantOf(stored) != 0) {
            const uint32_t page = static_cast<uint32_t>(code.constantOf(stored)) << 8;
            largeConstants.push_back({.value = page, .node = contentNode(access.symbol), .isMask = true});
        }
    } else {
        escaping.push_back(nodeOf(function, access.operands[kStored]));
    }
}

// A variable may hold machine code and be called, as in `call(&buffer)`, and then the addresses in it escape.
// followCalledVariables() finds such variables by walking back from `callTargets`, through nodes that have a region.
// Only a variable whose address flows along some edge gets a region, so the target gets a node and an edge of its own.
void AddressFlow::addCallTarget(FunctionId function, ValueId target) {
    callTargets.push_back(addNodes(1));
    connectValue(function, target, callTargets.back());
}

void AddressFlow::addInstruction(FunctionId function, ValueId value, bool hasHiddenCallers) {
    const Function& code = module[function];
    const Instruction& instruction = code[value];
    const std::vector<ValueId>& operands = instruction.operands;
    const uint32_t node = nodeOf(function, value);

    const FunctionNodes& own = functionNodes[index(function)];
    const auto calleeOf = [&](const Instruction& call) { return functionNodes[index(module[call.symbol].function)]; };
    const auto letOperandsEscape = [&](size_t first = 0) {
        for (size_t at = first; at < operands.size(); ++at) escaping.push_back(nodeOf(function, operands[at]));
    };

    switch (instruction.op) {
        case Op::Load:
        case Op::Store: return addAccess(function, value);

        case Op::Call:
            if (callsOutside(module, instruction)) return letOperandsEscape();
            for (uint32_t at = 0; at < operands.size(); ++at)
                connectValue(function, operands[at], calleeOf(instruction).parameters + at);
            return;

        // Hidden callers are those that have no Call in the IR: assembly, a system, or an indirect call. They belong to
        // the outside, so they pass numbers, and what they get back escapes.
        case Op::Param:
            if (hasHiddenCallers) nodes[node].nonAddresses |= kNumber;
            return connect(own.parameters + static_cast<uint32_t>(instruction.immediate), node);
        case Op::Return:
            for (uint32_t at = 0; at < operands.size(); ++at) connectValue(function, operands[at], own.results + at);

            // callsOutside() gives the callers of a Pinned function no edge from its results, so those escape too.
            if (hasHiddenCallers || code.is(Pinned)) letOperandsEscape();
            return;
        case Op::Result:
            // A result from outside gets no edge, and so is a number.
            if (const Instruction& call = code[operands[0]]; !callsOutside(module, call))
                connect(calleeOf(call).results + instruction.immediate, node);
            return;

        // Indirect calls are not followed. Their arguments escape, and their callees have hidden callers.
        case Op::CallIndirect: addCallTarget(function, operands[0]); return letOperandsEscape(1);
        case Op::Goto:
            // A Goto is a jump out of the function. Its only operand is the target, so no argument escapes. The code
            // that it jumps to returns in this function's place, with any results.
            addCallTarget(function, operands[0]);
            for (uint32_t at = 0; at < code.signature.results.size(); ++at)
                nodes[own.results + at].nonAddresses |= kNumber;
            return;

        // The CPU's stack is outside: anyone may pop the value, and a Pop gives a number.
        case Op::Push: return letOperandsEscape();

        default: return addComputation(function, value);
    }
}

// Any instruction that touches no memory and takes no part in a call.
void AddressFlow::addComputation(FunctionId function, ValueId value) {
    const Function& code = module[function];
    const Instruction& instruction = code[value];
    const std::vector<ValueId>& operands = instruction.operands;
    const Op op = instruction.op;
    const uint32_t node = nodeOf(function, value);

    if (op == Op::Add) return addSum(function, operands[0], operands[1], 0, node);
    if (op == Op::Sub) {
        // a - b points where a does. If b is an address too, the result is a distance: a number, but `&b + (&a - &b)`
        // is in a again, so it gets the regions of both. The Scrambled edge from b gives both effects, and none if b is
        // a plain offset. `subtrahend` lets the solver recognize a distance, which must keep two regions, and which
        // does not tell the program where either variable lies.
        nodes[node].subtrahend = nodeOf(function, operands[1]);
        connectValue(function, operands[0], node, isSmall(code, operands[1]) ? Flow::PlusSmall : Flow::PlusAny);
        connectValue(function, operands[1], node, Flow::Scrambled);
        return;
    }
    if (op == Op::Concat || op == Op::Or) noteHighByte(function, value);

    // An address that is only compared flows nowhere, but `while q < &a { q++ }` rebuilds it in q. The solver allows
    // for that only if the variable has a region, so the address gets an edge to a dead end.
    if (has(op, Compares) || op == Op::Switch)
        for (const ValueId operand : operands)
            if (code[operand].op == Op::Address) connectValue(function, operand, addNodes(1));

    // A bool does not carry an address, and its node stays a number. Op::Flag gives a CPU flag as a bool.
    if (instruction.type == Type::Void || op == Op::Flag || has(op, Compares)) return;

    // Taking a pointer apart into halves and joining them again keeps it, as a split array of pointers does. An
    // extension is not needed for that. It mostly starts arithmetic on one half, so ZExt and SExt get the cautious kind
    // of edge with all other operations.
    const bool copies = op == Op::Phi || op == Op::Trunc || op == Op::High || op == Op::Concat;
    for (const ValueId operand : operands) connectValue(function, operand, node, copies ? Flow::Copy : Flow::Scrambled);
}

// mkword($20, n) and $2000 | n are ways to write $2000 + n, so their constants may be addresses too. Only words are
// looked at, since it is the 6502's devices that need a constant to be listed. `isMask` keeps the operand of an Or from
// also counting as a pointer's known origin: it may be one bit of a rebuilt address. A Concat's constant is the whole
// high byte of its result, which fixes the page, so it does count.
void AddressFlow::noteHighByte(FunctionId function, ValueId value) {
    const Function& code = module[function];
    const Instruction& instruction = code[value];
    if (instruction.type != Type::I16 || !code.isConstant(instruction.operands[1])) return;

    const auto constant = static_cast<uint32_t>(code.constantOf(instruction.operands[1]));
    const uint32_t node = nodeOf(function, value);
    if (instruction.op == Op::Concat && constant != 0) largeConstants.push_back({.value = constant << 8, .node = node});
    if (instruction.op == Op::Or && !isSmall(constant))
        largeConstants.push_back({.value = constant, .node = node, .isMask = true});
}

}  // namespace poly8::analysis
