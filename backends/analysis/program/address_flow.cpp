#include "backends/analysis/program/address_flow.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "backends/analysis/program/effects.hpp"
#include "backends/analysis/program/variables.hpp"

namespace poly8::analysis {
namespace {

constexpr uint32_t kRegions = 31;
constexpr uint32_t kDataRegions = 6;  // where there are too many variables, those with initial data share these
constexpr int64_t kNearOffsets = 256;

bool isNear(int64_t offset) { return offset > -kNearOffsets && offset < kNearOffsets; }

bool isSmall(const Function& function, ValueId value) {
    const Instruction& term = function[value];
    if (term.op == Op::Const) return isNear(signedValue(term.type, term.immediate));
    return term.type == Type::I8 || (term.op == Op::ZExt && function[term.operands[0]].type == Type::I8);
}

bool isForeign(const Module& module, const Instruction& call) {
    return call.op != Op::Call || module.callee(call).kind != FunctionKind::Code || module.callee(call).is(Pinned);
}

}  // namespace

AddressFlow::AddressFlow(const Module& module, const CallGraph& graph)
    : module(module), bases(module.functions.size()), regions(module.symbols.size()) {
    addNodes(addressNode(static_cast<SymbolId>(module.symbols.size())));
    const std::vector<FunctionId> functions = module.functionIds();
    for (const FunctionId id : functions)
        bases[index(id)] = {addNodes(module[id].values.size()), addNodes(module[id].signature.parameters.size()),
                            addNodes(module[id].signature.results.size())};
    for (const FunctionId id : functions)
        for (const Block& block : module[id].blocks)
            for (const ValueId value : block.code) addInstruction(id, value, graph.hasHiddenCallers(id));
    addSymbols();
    connectedRegions.resize(pointerAccesses.size());
    assignRegions();
    spreadRegions();
    followExaminedAddresses();

    // The distance between two variables leads from one to the other, and that shows in its having two regions. Where
    // variables share regions it gets a second one.
    const bool areShared = std::ranges::count_if(regions, [](uint32_t region) { return region != 0; }) > kRegions;
    for (uint32_t node = 0; areShared && node < nodes.size(); ++node) {
        const uint32_t own = nodes[node].regions;
        if (nodes[node].subtrahend != kNone && nodes[nodes[node].subtrahend].regions != 0 && std::has_single_bit(own))
            addRegions(node, own == 2 ? 4 : own >> 1);
    }
    spreadRegions();

    for (const Edge& edge : edges) {
        const bool isAddress = nodes[edge.from].regions != 0;
        if (edge.flow == (isAddress ? Flow::Mangled : Flow::Copy)) nodes[edge.to].impurities |= kNumber;
    }
    for (uint32_t node = 0; node < nodes.size(); ++node)
        if (nodes[node].regions != 0 && nodes[node].impurities != 0) pending.push_back(node);
    for (const uint32_t node : leaks) reach(node, kWorld);
    for (const Access& access : pointerAccesses)
        if (module[access.function][access.instruction].op == Op::Store) reach(access.node, kStore);
    followCalledVariables();
    do spreadImpurities();
    while (followEscapes());
}

uint32_t AddressFlow::addNodes(size_t count) {
    nodes.resize(nodes.size() + count);
    return static_cast<uint32_t>(nodes.size() - count);
}

uint32_t AddressFlow::nodeOf(FunctionId function, ValueId value) const {
    const Instruction& instruction = module[function][value];
    if (instruction.op != Op::Address) return bases[index(function)].values + index(value);
    return addressNode(module.resolveAlias(instruction.symbol));
}

void AddressFlow::connect(uint32_t from, uint32_t to, Flow flow) {
    const auto number = static_cast<uint32_t>(edges.size());
    edges.push_back(
        {from, to, std::exchange(nodes[from].lastOut, number), std::exchange(nodes[to].lastIn, number), flow});
}

void AddressFlow::feed(FunctionId function, ValueId value, uint32_t to, Flow flow) {
    const Instruction& source = module[function][value];
    if (source.op != Op::Const) return connect(nodeOf(function, value), to, flow);
    if (flow == Flow::Copy) nodes[to].impurities |= source.immediate == 0 ? kNull : kNumber;
    if (flow != Flow::Mangled && !isSmall(module[function], value))
        numbers.push_back({static_cast<uint32_t>(source.immediate), to});
}

void AddressFlow::addSymbols() {
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        const Symbol& symbol = module[id];
        if (symbol.removed) continue;
        if (symbol.kind == SymbolKind::Alias) connect(addressNode(symbol.target), addressNode(id));
        if (symbol.kind != SymbolKind::Variable) continue;
        if (symbol.is(Exposed) || (symbol.is(Keep) && !module.settings.romable)) leaks.push_back(addressNode(id));
        const bool hasNumbers = std::ranges::any_of(symbol.initial, [](uint8_t byte) { return byte != 0; });
        nodes[contentNode(id)].impurities |= hasNumbers ? kNumber : kNull;
        if (hasNumbers && symbol.size == module.machine.pointerSize) {
            const auto value = static_cast<uint32_t>(initialBits(module, symbol, 0, symbol.size));
            if (!isNear(value)) numbers.push_back({value, contentNode(id)});
        }
        for (const Relocation& relocation : symbol.relocations)
            connect(addressNode(relocation.symbol), contentNode(id));
    }
    // The program may know where a block with a fixed address lies.
    for (const Unit& unit : module.units)
        for (const Item& item : unit.items)
            if (unit.address && !module.settings.romable && item.kind == Item::Kind::Symbol &&
                module[item.symbol].kind == SymbolKind::Variable)
                leaks.push_back(addressNode(item.symbol));
}

void AddressFlow::addSum(FunctionId function, ValueId first, ValueId second, bool isFar, uint32_t sum) {
    for (const auto& [term, other] : {std::pair(first, second), std::pair(second, first)})
        feed(function, term, sum, !isFar && isSmall(module[function], other) ? Flow::Near : Flow::Far);
}

void AddressFlow::addAccess(FunctionId function, ValueId value) {
    const Instruction& access = module[function][value];
    const bool isNamed = access.symbol != SymbolId::None;
    const Function& code = module[function];
    if (!isNamed || !isSmall(code, access.operands[kBase]) || !isSmall(code, access.operands[kIndex])) {
        const uint32_t address = addNodes(1);
        nodes[address].access = static_cast<uint32_t>(pointerAccesses.size());
        pointerAccesses.push_back({function, value, address, isNamed});
        addSum(function, access.operands[kBase], access.operands[kIndex], !isNear(access.immediate), address);
        if (!isNamed && !isNear(access.immediate))
            numbers.push_back({static_cast<uint32_t>(access.immediate & maskOf(module.pointerType())), address});
    }
    if (!isNamed) return;
    const bool namesVariable = module[access.symbol].kind == SymbolKind::Variable;
    if (access.op == Op::Load) {
        if (namesVariable) connect(contentNode(access.symbol), nodeOf(function, value));
    } else if (namesVariable) {
        nodes[addressNode(access.symbol)].reaches |= kStore;
        feed(function, access.operands[kStored], contentNode(access.symbol));
    } else {
        leaks.push_back(nodeOf(function, access.operands[kStored]));
    }
}

// The target has a node of its own, since only a variable whose address goes somewhere gets a region.
void AddressFlow::addCallTarget(FunctionId function, ValueId target) {
    callTargets.push_back(addNodes(1));
    feed(function, target, callTargets.back());
}

void AddressFlow::addInstruction(FunctionId function, ValueId value, bool hasHiddenCallers) {
    const Function& code = module[function];
    const Instruction& instruction = code[value];
    const std::vector<ValueId>& operands = instruction.operands;
    const uint32_t node = nodeOf(function, value);
    const auto leak = [&](size_t first) {
        for (size_t at = first; at < operands.size(); ++at) leaks.push_back(nodeOf(function, operands[at]));
    };
    switch (instruction.op) {
        case Op::Load:
        case Op::Store: return addAccess(function, value);
        case Op::Param:
            if (hasHiddenCallers) nodes[node].impurities |= kNumber;
            return connect(bases[index(function)].parameters + static_cast<uint32_t>(instruction.immediate), node);
        case Op::Result:
            if (const Instruction& call = code[operands[0]]; !isForeign(module, call))
                connect(bases[index(module[call.symbol].function)].results + instruction.immediate, node);
            return;
        case Op::Call:
            if (isForeign(module, instruction)) return leak(0);
            for (uint32_t at = 0; at < operands.size(); ++at)
                feed(function, operands[at], bases[index(module[instruction.symbol].function)].parameters + at);
            return;
        case Op::Return:
            for (uint32_t at = 0; at < operands.size(); ++at)
                feed(function, operands[at], bases[index(function)].results + at);
            if (hasHiddenCallers || code.is(Pinned)) leak(0);
            return;
        case Op::CallIndirect: addCallTarget(function, operands[0]); return leak(1);
        case Op::Push: return leak(0);
        case Op::Goto:
            addCallTarget(function, operands[0]);
            for (uint32_t at = 0; at < code.signature.results.size(); ++at)
                nodes[bases[index(function)].results + at].impurities |= kNumber;
            return;
        case Op::Add: return addSum(function, operands[0], operands[1], false, node);
        case Op::Sub:
            nodes[node].subtrahend = nodeOf(function, operands[1]);
            feed(function, operands[0], node, isSmall(code, operands[1]) ? Flow::Near : Flow::Far);
            return feed(function, operands[1], node, Flow::Mangled);
        case Op::Concat:
        case Op::Or:
            // mkword($20, n) and $2000 | n
            if (code.isConstant(operands[1]) && instruction.type == Type::I16) {
                const auto value = static_cast<uint32_t>(code.constantOf(operands[1]));
                if (instruction.op == Op::Concat && value != 0) numbers.push_back({value << 8, node});
                if (instruction.op == Op::Or && !isNear(value)) numbers.push_back({value, node, true});
            }
            break;
        default: break;
    }

    // A variable whose address is only looked at needs a region too.
    if (has(instruction.op, Compares) || instruction.op == Op::Switch)
        for (const ValueId operand : operands)
            if (code[operand].op == Op::Address) feed(function, operand, addNodes(1));
    if (instruction.type == Type::Void || instruction.op == Op::Flag || has(instruction.op, Compares)) return;
    const Op op = instruction.op;
    const bool copies = op == Op::Phi || op == Op::Trunc || op == Op::High || op == Op::Concat;
    for (const ValueId operand : operands) feed(function, operand, node, copies ? Flow::Copy : Flow::Mangled);
}

void AddressFlow::assignRegions() {
    std::vector<SymbolId> addressed;
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        if (module[id].kind == SymbolKind::Variable && nodes[addressNode(id)].lastOut != kNone) addressed.push_back(id);
    }
    uint32_t plain = 0;
    uint32_t data = 0;
    for (const SymbolId id : addressed) {
        uint32_t region = 1;
        if (addressed.size() <= kRegions)
            region += plain++;
        else
            region +=
                module[id].initial.empty() ? kDataRegions + plain++ % (kRegions - kDataRegions) : data++ % kDataRegions;
        regions[index(id)] = 1U << region;
        connect(storedNode(static_cast<int>(region)), contentNode(id), Flow::Near);
        connect(contentNode(id), loadedNode(static_cast<int>(region)));
        addRegions(addressNode(id), 1U << region);
    }
}

void AddressFlow::addRegions(uint32_t node, uint32_t more) {
    if ((more & ~nodes[node].regions) == 0) return;
    nodes[node].regions |= more;
    pending.push_back(node);
}

// In waves, so that a node that many addresses reach passes them on together.
void AddressFlow::spreadRegions() {
    while (!pending.empty()) {
        std::vector<uint32_t> wave = std::exchange(pending, {});
        std::ranges::sort(wave);
        wave.erase(std::unique(wave.begin(), wave.end()), wave.end());
        for (const uint32_t node : wave) {
            for (uint32_t at = nodes[node].lastOut; at != kNone; at = edges[at].previousOut)
                addRegions(edges[at].to, nodes[node].regions);
            if (nodes[node].access == kNone) continue;
            const Access& access = pointerAccesses[nodes[node].access];
            const Instruction& instruction = module[access.function][access.instruction];
            const uint32_t old = std::exchange(connectedRegions[nodes[node].access], nodes[node].regions);
            for (uint32_t fresh = nodes[node].regions & ~old; fresh != 0; fresh &= fresh - 1) {
                const int region = std::countr_zero(fresh);
                if (instruction.op == Op::Load) {
                    connect(loadedNode(region), nodeOf(access.function, access.instruction));
                    addRegions(edges.back().to, nodes[loadedNode(region)].regions);
                } else {
                    const ValueId stored = instruction.operands[kStored];
                    feed(access.function, stored, storedNode(region));
                    addRegions(storedNode(region), nodes[nodeOf(access.function, stored)].regions);
                }
            }
        }
    }
}

void AddressFlow::addImpurities(uint32_t node, uint8_t more) {
    if ((more & ~nodes[node].impurities) == 0) return;
    nodes[node].impurities |= more;
    if (nodes[node].regions != 0) pending.push_back(node);
}

// Null plus a number that is not small may be any address.
void AddressFlow::spreadImpurities() {
    for (int region = 1; region <= static_cast<int>(kRegions); ++region) pending.push_back(storedNode(region));
    while (!pending.empty()) {
        const Node node = nodes[pending.back()];
        pending.pop_back();
        for (uint32_t at = node.lastOut; at != kNone && node.impurities != 0; at = edges[at].previousOut)
            addImpurities(edges[at].to, edges[at].flow == Flow::Far ? uint8_t{kNumber} : node.impurities);
    }
}

void AddressFlow::reach(uint32_t node, uint8_t sinks) {
    if ((sinks & ~nodes[node].reaches) == 0) return;
    for (std::vector<uint32_t> open{node}; !open.empty();) {
        Node& next = nodes[open.back()];
        open.pop_back();
        if ((sinks & ~next.reaches) == 0) continue;
        next.reaches |= sinks;
        for (uint32_t at = next.lastIn; at != kNone; at = edges[at].previousIn) open.push_back(edges[at].from);
    }
}

// The world reads and writes what has escaped, and is at the other end of an address that may be a number.
bool AddressFlow::followEscapes() {
    bool changed = false;
    const auto expose = [&](uint32_t node) {
        changed |= (nodes[node].reaches & kWorld) == 0;
        reach(node, kWorld);
    };
    for (const Access& access : pointerAccesses) {
        if (!mayBeNumber(access)) continue;
        const Instruction& instruction = module[access.function][access.instruction];
        if (instruction.op == Op::Store)
            expose(nodeOf(access.function, instruction.operands[kStored]));
        else
            addImpurities(nodeOf(access.function, access.instruction), kNumber);
    }
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        if (!escapes(id)) continue;
        expose(contentNode(id));
        addImpurities(contentNode(id), kNumber);
    }
    return changed || !pending.empty();
}

}  // namespace poly8::analysis
