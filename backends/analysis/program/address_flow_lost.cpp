// The part of the points-to analysis (see address_flow.hpp) for addresses that reach their use other than as data, so
// that no path in the graph shows it. Missing one would make the optimizer take a variable for unread or constant.
//
// A program can *examine* an address in one place, and build it again from what it has learnt:
//
//     q = 0;  while q < &a { q++ }          ; q ends as &a, but no value flows from &a to q
//
// It can also write an address into machine code of its own making, and call that.
//
// To let every examined address escape would be simple, but ordinary programs compare pointers all the time, and would
// lose much. So the rules here are graded: the more that the program can have learnt, and the surer it is that a value
// was an address, the more pointers are taken to reach the variable.
//
// These rules are heuristics, and prove nothing: a program that rebuilds an address in a way that they grade too low is
// compiled wrongly.
//
// Terms. An *address* is a value made from a variable's address, and mayBeAddress() tests for one. Anything else is a
// *number*. A *region* is a variable's bit in a points-to set. What *escapes* is known to code outside the IR, and any
// number may point to it. A Scrambled edge passes regions on, and also marks its target as a possible number.
#include <algorithm>
#include <utility>

#include "backends/analysis/program/address_flow.hpp"

namespace poly8::analysis {
namespace {

// In bytes: the widest integer. A larger variable is an array or a struct, whose one content node mixes its parts.
constexpr uint32_t kLargestScalar = 4;

// The result has some of the operand's digits. An And with a constant is left out, as it mostly tests an alignment.
bool takesApart(const Function& function, const Instruction& instruction) {
    if (instruction.op == Op::And) return !function.isConstant(instruction.operands[1]);
    return has(instruction.op, Shifts | MultipliesOrDivides);
}

// x - 1, or x + -1.
bool isDecrement(const Function& function, const Instruction& instruction) {
    if (instruction.op == Op::Sub) return function.isConstant(instruction.operands[1], 1);
    return instruction.op == Op::Add && function.isConstant(instruction.operands[1], maskOf(instruction.type));
}

// The test of a count may see the decremented value, or the loop's phi that takes it.
bool countsDown(const Function& function, const Instruction& value) {
    const auto isDecremented = [&](ValueId operand) { return isDecrement(function, function[operand]); };
    return isDecrement(function, value) || (value.op == Op::Phi && std::ranges::any_of(value.operands, isDecremented));
}

std::vector<uint32_t> joined(std::vector<uint32_t> first, const std::vector<uint32_t>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

}  // namespace

// The nodes of the values that the program examines, by how much that can tell it.
struct AddressFlow::Examined {
    std::vector<uint32_t> tested;      // a bit or two: compared with a constant, masked, branched on or decremented
    std::vector<uint32_t> measured;    // the whole number: compared with a variable, counted down to 0, or looked up
    std::vector<uint32_t> takenApart;  // its digits: shifted, multiplied or divided
};

// The symbols whose addresses flow into the given nodes. `how` says what memory the walk back may pass through: scalar
// variables only, also arrays and structs that are accessed by name, or also whatever is accessed through pointers.
// Fields are not told apart, so a number in a struct seems to be each of the pointers beside it. Each step further
// therefore finds more variables, and more of them wrongly.
std::vector<SymbolId> AddressFlow::sourcesOf(std::vector<uint32_t> pending, Through how) const {
    std::vector<SymbolId> sources;
    std::vector<bool> seen(nodes.size());
    while (!pending.empty()) {
        const uint32_t node = pending.back();
        pending.pop_back();
        if (seen[node] || !mayBeAddress(node)) continue;
        seen[node] = true;

        if (isRegionNode(node)) {
            if (how != Through::Pointers) continue;
        } else if (!isValueNode(node)) {
            const SymbolId symbol = symbolAt(node);
            if (node == addressNode(symbol)) sources.push_back(symbol);
            const bool isTable = node == contentNode(symbol) && module[symbol].size > kLargestScalar;
            if (isTable && how == Through::Scalars) continue;
        }

        // The distance between two addresses, such as a string's length, does not tell where either lies.
        const uint32_t subtrahend = nodes[node].subtrahend;
        if (subtrahend != kNone && mayBeAddress(subtrahend)) continue;
        for (uint32_t at = nodes[node].lastIn; at != kNone; at = edges[at].previousIn)
            pending.push_back(edges[at].from);
    }
    return sources;
}

// By node: whether it is one of the given nodes, or made from one by copies and sums, and so points where that does.
std::vector<bool> AddressFlow::descendants(std::vector<uint32_t> pending) const {
    std::vector<bool> reached(nodes.size());
    while (!pending.empty()) {
        const uint32_t node = pending.back();
        pending.pop_back();
        if (reached[node]) continue;
        reached[node] = true;

        for (uint32_t at = nodes[node].lastOut; at != kNone; at = edges[at].previousOut)
            if (edges[at].flow != Flow::Scrambled) pending.push_back(edges[at].to);
    }
    return reached;
}

// If the instruction examines an address, adds its operands to the list that fits.
void AddressFlow::noteExamined(FunctionId id, const Instruction& instruction, Examined& examined) const {
    const Function& function = module[id];
    const std::vector<ValueId>& operands = instruction.operands;
    const Op op = instruction.op;
    const auto isAddress = [&](ValueId operand) { return mayBeAddress(nodeOf(id, operand)); };
    if (std::ranges::none_of(operands, isAddress)) return;

    // The two everyday comparisons, with null and with another address, do not tell where anything lies. The exception
    // is a count down to zero, as in `repeat p { q++ }`, whose number of trips is the address.
    const bool compares = has(op, Compares);
    if (compares && function[operands[0]].type == module.pointerType()) {
        const bool testsForNull = (op == Op::Eq || op == Op::Ne) && function.isConstant(operands[1], 0);
        if (testsForNull && countsDown(function, function[operands[0]]))
            examined.measured.push_back(nodeOf(id, operands[0]));
        if (testsForNull || std::ranges::all_of(operands, isAddress)) return;
    }

    const auto isConstant = [&](ValueId operand) { return function.isConstant(operand); };
    const bool comparesWithVariable = compares && std::ranges::none_of(operands, isConstant);

    // A Switch or an index into a named table can map each address to anything, and so reveals all of it. A load
    // through a pointer is the ordinary use of an address, and reveals nothing.
    const bool looksUp = op == Op::Switch || (op == Op::Load && instruction.symbol != SymbolId::None);
    const bool masks = op == Op::And || op == Op::Xor || op == Op::Or;
    const auto addOperandsTo = [&](std::vector<uint32_t>& list) {
        for (const ValueId operand : operands) list.push_back(nodeOf(id, operand));
    };

    if (takesApart(function, instruction))
        addOperandsTo(examined.takenApart);
    else if (looksUp || comparesWithVariable)
        addOperandsTo(examined.measured);
    else if (compares || masks || op == Op::Branch || isDecrement(function, instruction))
        addOperandsTo(examined.tested);
}

// By node: whether it is the address of an access that could be a rebuilt address. That is a pointer of unknown origin:
// it comes from no variable's address, and is not exempt. `when` says whether it must be so on all paths or on some.
std::vector<bool> AddressFlow::findUnknownPointers(const std::vector<bool>& isExempt, Unknown when) const {
    const auto isUnknown = [&](uint32_t node) { return !mayBeAddress(node) && !isExempt[node]; };

    // A pointer is sometimes unknown if an unknown value is copied to where addresses go too. Only a value or a scalar
    // variable counts as such a place: a struct that has both numbers and pointers does not really mix them.
    const auto isScalar = [&](uint32_t node) {
        return isValueNode(node) || (!isRegionNode(node) && module[symbolAt(node)].size <= kLargestScalar);
    };
    std::vector<uint32_t> mixed;
    if (when == Unknown::Sometimes) {
        for (const Edge& edge : edges) {
            const bool copiesUnknownValue = edge.flow == Flow::Copy && isValueNode(edge.from) && isUnknown(edge.from);
            if (copiesUnknownValue && isScalar(edge.to) && mayBeAddress(edge.to)) mixed.push_back(edge.to);
        }
    }
    const std::vector<bool> isMixed = descendants(mixed);

    std::vector<bool> found(nodes.size());
    for (const Access& access : pointerAccesses) {
        // `@($0400 + i)`, with a byte for i, stays in a place that the program has stated.
        const Function& function = module[access.function];
        const std::vector<ValueId>& operands = instructionOf(access).operands;
        const bool staysNearConstant =
            function.isConstant(operands[kBase]) && function[operands[kIndex]].type == Type::I8;

        // A named access stays in its variable, unless it adds a distance, which the graph does show.
        if (access.isNamed || staysNearConstant) continue;

        found[access.node] = isUnknown(access.node) || isMixed[access.node];
    }
    return found;
}

// Lets each of the pointers reach each of the variables. One node between them saves an edge for every pair. Its edges
// are Scrambled, so that the pointers may still be numbers as well.
void AddressFlow::letPointTo(const std::vector<bool>& pointers, const std::vector<SymbolId>& variables) {
    if (variables.empty()) return;

    const uint32_t rebuilt = addNodes(1);
    for (const Access& access : pointerAccesses)
        if (pointers[access.node]) connect(rebuilt, access.node, Flow::Scrambled);
    for (const SymbolId variable : variables) {
        connect(addressNode(variable), rebuilt);
        addRegions(rebuilt, regionOf(variable));
    }
}

void AddressFlow::followExaminedAddresses() {
    Examined examined;
    for (const FunctionId id : module.functionIds())
        for (const Block& block : module[id].blocks)
            for (const ValueId value : block.code) noteExamined(id, module[id][value], examined);

    // With the digits of an address a program can do anything, such as print them or hand them to a device.
    for (const SymbolId variable : sourcesOf(examined.takenApart, Through::Scalars))
        escaping.push_back(addressNode(variable));

    // A pointer that is made from the address of a function, a label or a Fixed symbol (memory at a stated address) has
    // a known origin. So, less surely, has one that is made from a large constant: `q = $0400; while q < p { q++ }`
    // still ends at p. A constant that is or-ed in (`isMask`) may be one bit of a rebuilt address, and is no origin.
    std::vector<uint32_t> origins;
    for (uint32_t at = 0; at < module.symbols.size(); ++at)
        if (module.symbols[at].kind != SymbolKind::Variable) origins.push_back(addressNode(static_cast<SymbolId>(at)));
    const std::vector<bool> isFromSymbol = descendants(origins);
    for (const LargeConstant& constant : largeConstants)
        if (!constant.isMask) origins.push_back(constant.node);
    const std::vector<bool> isFromSymbolOrConstant = descendants(origins);

    // Three sets of pointers, each within the one before. All sets are found before letPointTo() changes the graph.
    const std::vector<bool> evenFromConstants = findUnknownPointers(isFromSymbol, Unknown::Sometimes);
    const std::vector<bool> sometimesUnknown = findUnknownPointers(isFromSymbolOrConstant, Unknown::Sometimes);
    const std::vector<bool> alwaysUnknown = findUnknownPointers(isFromSymbolOrConstant, Unknown::Always);

    // Four sets of variables, from the likeliest to have their addresses rebuilt to the least likely.
    const std::vector<uint32_t> closelyExamined = joined(examined.takenApart, examined.measured);
    const std::vector<SymbolId> measured = sourcesOf(examined.measured, Through::Scalars);
    const std::vector<SymbolId> tested = sourcesOf(examined.tested, Through::Scalars);
    const std::vector<SymbolId> inTables = sourcesOf(closelyExamined, Through::Tables);
    const std::vector<SymbolId> anywhere = sourcesOf(joined(closelyExamined, examined.tested), Through::Pointers);

    // The likelier a variable, the wider the set of pointers that is taken to reach it.
    letPointTo(evenFromConstants, measured);
    letPointTo(sometimesUnknown, tested);
    letPointTo(sometimesUnknown, inTables);
    letPointTo(alwaysUnknown, anywhere);
    spreadRegions();
}

// By symbol: whether the target of a call is loaded from it, through a pointer or by name.
std::vector<bool> AddressFlow::findCallTables() const {
    const auto isCalled = [&](FunctionId id, ValueId value) {
        return (nodes[nodeOf(id, value)].sinks & kCallTarget) != 0;
    };
    std::vector<bool> isTable(module.symbols.size());

    std::vector<uint32_t> tablePointers;
    for (const Access& access : pointerAccesses)
        if (isCalled(access.function, access.instruction)) tablePointers.push_back(access.node);
    for (const SymbolId table : sourcesOf(tablePointers, Through::Tables)) isTable[index(table)] = true;

    for (const FunctionId id : module.functionIds()) {
        for (const Block& block : module[id].blocks) {
            for (const ValueId value : block.code) {
                const Instruction& load = module[id][value];
                const bool isNamedLoad = load.op == Op::Load && load.symbol != SymbolId::None;
                if (isNamedLoad && isCalled(id, value)) isTable[index(load.symbol)] = true;
            }
        }
    }
    return isTable;
}

// A variable that is called holds machine code, which may do anything with the addresses in it. So its contents escape.
void AddressFlow::followCalledVariables() {
    for (const uint32_t target : callTargets) addSinks(target, kCallTarget);
    if (std::ranges::none_of(callTargets, [&](uint32_t target) { return mayBeAddress(target); })) return;

    // The plain case: the variable's address gets to the call through values and scalars.
    for (const SymbolId code : sourcesOf(callTargets, Through::Scalars)) addSinks(contentNode(code), kOutside);

    // If the target is loaded from a struct, every address in that struct seems to be called. Of those variables, one
    // from which targets are loaded is a table and no code. And one counts as code with addresses in it only if the
    // program writes it, or its initial data has single bytes of an address, as the operands of instructions would be.
    const std::vector<bool> isCallTable = findCallTables();
    const auto isOneByte = [](const Relocation& relocation) { return relocation.part != AddressPart::Whole; };
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        const bool mayBeCalled =
            module[id].kind == SymbolKind::Variable && (nodes[addressNode(id)].sinks & kCallTarget) != 0;
        if (!mayBeCalled || isCallTable[at]) continue;

        if (isWritten(id) || std::ranges::any_of(module[id].relocations, isOneByte))
            addSinks(contentNode(id), kOutside);
    }
}

}  // namespace poly8::analysis
