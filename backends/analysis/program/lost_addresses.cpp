// The part of AddressFlow for addresses that reach their use other than as data: in machine code that the program has
// written, or by being examined in one place and put together again in another.
#include <algorithm>
#include <array>
#include <utility>

#include "backends/analysis/program/address_flow.hpp"
#include "backends/analysis/program/effects.hpp"

namespace poly8::analysis {
namespace {

bool takesApart(const Function& function, const Instruction& instruction) {
    if (instruction.op == Op::And) return !function.isConstant(instruction.operands[1]);
    return instruction.op == Op::Shl || instruction.op == Op::LShr || instruction.op == Op::AShr ||
           (instruction.op >= Op::Mul && instruction.op <= Op::SRem);
}

bool countsDown(const Function& function, const Instruction& instruction) {
    if (instruction.op == Op::Sub) return function.isConstant(instruction.operands[1], 1);
    return instruction.op == Op::Add && function.isConstant(instruction.operands[1], maskOf(instruction.type));
}

bool isCounter(const Function& function, const Instruction& value) {
    const auto steps = [&](ValueId operand) { return countsDown(function, function[operand]); };
    return countsDown(function, value) || (value.op == Op::Phi && std::ranges::any_of(value.operands, steps));
}

}  // namespace

// The variables whose addresses flow into the nodes. Fields of structs are not told apart, so a walk through tables
// finds too much, and one through pointers far too much. The distance of two addresses is no address.
std::vector<SymbolId> AddressFlow::sourcesOf(std::vector<uint32_t> open, Through how) const {
    std::vector<SymbolId> sources;
    std::vector<bool> seen(nodes.size());
    while (!open.empty()) {
        const uint32_t node = open.back();
        open.pop_back();
        if (seen[node] || nodes[node].regions == 0 || (node < kRegionNodes && how != Through::Pointers)) continue;
        seen[node] = true;

        if (node >= kRegionNodes && node < addressNode(static_cast<SymbolId>(module.symbols.size()))) {
            const auto symbol = static_cast<SymbolId>((node - kRegionNodes) / 2);
            if (node == addressNode(symbol)) sources.push_back(symbol);
            if (node == contentNode(symbol) && module[symbol].size > sizeof(uint32_t) && how == Through::Scalars)
                continue;
        }

        const uint32_t subtrahend = nodes[node].subtrahend;
        if (subtrahend != kNone && nodes[subtrahend].regions != 0) continue;
        for (uint32_t at = nodes[node].lastIn; at != kNone; at = edges[at].previousIn) open.push_back(edges[at].from);
    }
    return sources;
}

// Marks what the nodes flow into. Only a sum or a copy of a number still points where the number does.
std::vector<bool> AddressFlow::descendants(std::vector<uint32_t> open) const {
    std::vector<bool> reached(nodes.size());
    while (!open.empty()) {
        const uint32_t node = open.back();
        open.pop_back();
        if (reached[node]) continue;
        reached[node] = true;

        for (uint32_t at = nodes[node].lastOut; at != kNone; at = edges[at].previousOut)
            if (edges[at].flow != Flow::Mangled) open.push_back(edges[at].to);
    }
    return reached;
}

void AddressFlow::noteExamined(FunctionId id, const Instruction& instruction, Examined& examined) const {
    const Function& function = module[id];
    const std::vector<ValueId>& operands = instruction.operands;
    const auto isAddress = [&](ValueId operand) { return nodes[nodeOf(id, operand)].regions != 0; };
    if (std::ranges::none_of(operands, isAddress)) return;

    // Neither the order of two addresses nor a test for null tells where something lies, unless that ends a count.
    if (has(instruction.op, Compares) && function[operands[0]].type == module.pointerType()) {
        const bool testsNull = has(instruction.op, Commutes) && function.isConstant(operands[1], 0);
        if (testsNull && isCounter(function, function[operands[0]]))
            examined.measured.push_back(nodeOf(id, operands[0]));
        if (testsNull || std::ranges::all_of(operands, isAddress)) return;
    }

    const bool looksUp = instruction.op == Op::Load && instruction.symbol != SymbolId::None;
    const bool compares = has(instruction.op, Compares);
    const bool hasConstant =
        std::ranges::any_of(operands, [&](ValueId operand) { return function.isConstant(operand); });
    const bool masks = instruction.op == Op::And || instruction.op == Op::Xor || instruction.op == Op::Or;

    std::vector<uint32_t>* list = nullptr;
    if (takesApart(function, instruction))
        list = &examined.takenApart;
    else if (looksUp || instruction.op == Op::Switch || (compares && !hasConstant))
        list = &examined.measured;
    else if (compares || masks || instruction.op == Op::Branch || countsDown(function, instruction))
        list = &examined.glancedAt;
    else
        return;
    for (const ValueId operand : operands) list->push_back(nodeOf(id, operand));
}

// By node: the addresses of accesses that stem from no variable's address, or with `alsoMixed` not always.
std::vector<bool> AddressFlow::findUnknownPointers(const std::vector<bool>& isExempt, bool alsoMixed) const {
    const auto isUnknown = [&](uint32_t node) { return nodes[node].regions == 0 && !isExempt[node]; };

    // Only values count here: a struct that has both numbers and pointers mixes nothing.
    std::vector<uint32_t> mixed;
    const uint32_t firstValue = addressNode(static_cast<SymbolId>(module.symbols.size()));
    const auto isScalar = [&](uint32_t node) {
        return node >= firstValue ||
               (node >= kRegionNodes && module.symbols[(node - kRegionNodes) / 2].size <= sizeof(uint32_t));
    };
    for (const Edge& edge : edges)
        if (alsoMixed && edge.flow == Flow::Copy && edge.from >= firstValue && isUnknown(edge.from) &&
            isScalar(edge.to) && nodes[edge.to].regions != 0)
            mixed.push_back(edge.to);
    const std::vector<bool> isMixed = descendants(mixed);

    std::vector<bool> found(nodes.size());
    for (const Access& access : pointerAccesses) {
        const Function& function = module[access.function];
        const Instruction& instruction = function[access.instruction];
        const bool isByteIndexed =
            function.isConstant(instruction.operands[kBase]) && function[instruction.operands[kIndex]].type == Type::I8;
        found[access.node] = !access.isNamed && !isByteIndexed && (isUnknown(access.node) || isMixed[access.node]);
    }
    return found;
}

// Puts the variables within the reach of the pointers.
void AddressFlow::aim(const std::vector<bool>& pointers, const std::vector<SymbolId>& variables) {
    if (variables.empty()) return;

    const uint32_t guessed = addNodes(1);
    for (const Access& access : pointerAccesses)
        if (pointers[access.node]) connect(guessed, access.node, Flow::Mangled);
    for (const SymbolId variable : variables) {
        connect(addressNode(variable), guessed);
        addRegions(guessed, regionOf(variable));
    }
}

// A program that takes an address apart may do anything with the pieces, so the address escapes. One that measures it,
// as in `while n < p`, can make a number that is the address. After a mere glance, as in `if p > $2000`, that is hard,
// so there a pointer that starts from a number which is an address already is taken to point elsewhere. What comes from
// a table or a struct may be no address at all, and the less sure that is, the fewer pointers are held to reach it.
void AddressFlow::followExaminedAddresses() {
    Examined examined;
    for (const FunctionId id : module.functionIds())
        for (const Block& block : module[id].blocks)
            for (const ValueId value : block.code) noteExamined(id, module[id][value], examined);
    for (const SymbolId variable : sourcesOf(examined.takenApart, Through::Scalars))
        leaks.push_back(addressNode(variable));

    std::vector<uint32_t> roots;
    for (uint32_t at = 0; at < module.symbols.size(); ++at)
        if (module.symbols[at].kind != SymbolKind::Variable) roots.push_back(addressNode(static_cast<SymbolId>(at)));
    const std::vector<bool> isFromSymbol = descendants(roots);
    for (const Number& number : numbers)
        if (!number.isMask) roots.push_back(number.node);
    const std::vector<bool> isFromAddress = descendants(roots);

    std::vector<uint32_t> closely = examined.takenApart;
    closely.insert(closely.end(), examined.measured.begin(), examined.measured.end());
    std::vector<uint32_t> all = closely;
    all.insert(all.end(), examined.glancedAt.begin(), examined.glancedAt.end());

    const std::array<std::pair<std::vector<bool>, std::vector<SymbolId>>, 4> reaches{{
        {findUnknownPointers(isFromSymbol, true), sourcesOf(examined.measured, Through::Scalars)},
        {findUnknownPointers(isFromAddress, true), sourcesOf(examined.glancedAt, Through::Scalars)},
        {findUnknownPointers(isFromAddress, true), sourcesOf(closely, Through::Tables)},
        {findUnknownPointers(isFromAddress, false), sourcesOf(all, Through::Pointers)},
    }};
    for (const auto& [pointers, variables] : reaches) aim(pointers, variables);
    spreadRegions();
}

// A variable that is called holds machine code, which may do anything with the addresses in it.
void AddressFlow::followCalledVariables() {
    for (const uint32_t target : callTargets) reach(target, kCall);
    if (std::ranges::all_of(callTargets, [&](uint32_t target) { return nodes[target].regions == 0; })) return;

    // Where the target is a field, every address in the struct seems to be one. But a variable from which targets are
    // loaded is a table and no code, and what holds no addresses of its own making is harmless.
    std::vector<uint32_t> tableAddresses;
    for (const Access& access : pointerAccesses)
        if ((nodes[nodeOf(access.function, access.instruction)].reaches & kCall) != 0)
            tableAddresses.push_back(access.node);
    std::vector<bool> isTable(module.symbols.size());
    for (const SymbolId table : sourcesOf(tableAddresses, Through::Tables)) isTable[index(table)] = true;
    for (const SymbolId table : namedSourcesOfCalls()) isTable[index(table)] = true;

    for (const SymbolId code : sourcesOf(callTargets, Through::Scalars)) reach(contentNode(code), kWorld);
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        const bool mayBeCalled =
            module[id].kind == SymbolKind::Variable && (nodes[addressNode(id)].reaches & kCall) != 0;
        const auto isByte = [](const Relocation& relocation) { return relocation.part != AddressPart::Whole; };
        if (mayBeCalled && !isTable[at] && (isWritten(id) || std::ranges::any_of(module[id].relocations, isByte)))
            reach(contentNode(id), kWorld);
    }
}

std::vector<SymbolId> AddressFlow::namedSourcesOfCalls() const {
    std::vector<SymbolId> sources;
    for (const FunctionId id : module.functionIds())
        for (const Block& block : module[id].blocks)
            for (const ValueId value : block.code) {
                const Instruction& load = module[id][value];
                if (load.op == Op::Load && load.symbol != SymbolId::None &&
                    (nodes[nodeOf(id, value)].reaches & kCall) != 0)
                    sources.push_back(load.symbol);
            }
    return sources;
}

}  // namespace poly8::analysis
