#include "backends/analysis/program/call_graph.hpp"

#include <algorithm>
#include <utility>

#include "backends/analysis/function/loops.hpp"

namespace poly8::analysis {
namespace {

constexpr double kHiddenCalls = 60;  // handlers and table entries are taken to be busy
constexpr double kRecursionDepth = 12;
constexpr double kMostCalls = 1e12;

void makeSet(std::vector<FunctionId>& functions) {
    std::ranges::sort(functions);
    functions.erase(std::unique(functions.begin(), functions.end()), functions.end());
    if (!functions.empty() && functions.back() == FunctionId::None) functions.pop_back();
}

void append(std::vector<FunctionId>& to, const std::vector<FunctionId>& more) {
    to.insert(to.end(), more.begin(), more.end());
}

}  // namespace

FunctionId functionAt(const Module& module, SymbolId symbol) {
    while (symbol != SymbolId::None && module[symbol].kind == SymbolKind::Alias) symbol = module[symbol].target;
    if (symbol == SymbolId::None || module[symbol].removed) return FunctionId::None;
    const Symbol& named = module[symbol];
    const FunctionId found = named.kind == SymbolKind::Function ? named.function
                             : named.kind == SymbolKind::Label  ? named.owner
                                                                : FunctionId::None;
    return found != FunctionId::None && module[found].removed ? FunctionId::None : found;
}

CallGraph::CallGraph(const Module& module) : module(module), nodes(module.functions.size()) {
    findHiddenCallers();
    for (const FunctionId id : module.functionIds()) {
        const Function& function = module[id];
        std::vector<FunctionId>& found = nodes[index(id)].callees;
        for (const AssemblyId piece : function.assembly) addTargets(module[piece], found);
        std::erase(found, id);  // assembly that names its own labels
        for (const Block& block : function.blocks)
            for (const ValueId value : block.code) {
                const Instruction& instruction = function[value];
                if (instruction.op == Op::Call) ++nodes[index(module[instruction.symbol].function)].calls;
                addTargets(function, instruction, found);
            }
        if (function.is(SwitchesTasks)) append(found, addressed);
        makeSet(found);
        for (const FunctionId callee : found) nodes[index(callee)].callers.push_back(id);
    }
    findCycles();
}

void CallGraph::findHiddenCallers() {
    std::vector<FunctionId> named{module.entry};
    const auto noteAssembly = [&](AssemblyId piece, std::vector<FunctionId>& into) {
        for (const SymbolId symbol : module[piece].references) into.push_back(functionAt(module, symbol));
    };
    for (const TestEntry& test : module.tests) named.push_back(test.function);
    for (const FunctionId id : module.functionIds()) {
        const Function& function = module[id];
        if (function.is(Escapes)) addressed.push_back(id);
        if (module[function.symbol].is(Keep)) named.push_back(id);
        for (const AssemblyId piece : function.assembly) noteAssembly(piece, named);
        for (const Block& block : function.blocks)
            for (const ValueId value : block.code) {
                if (function[value].op == Op::Asm)
                    noteAssembly(static_cast<AssemblyId>(function[value].immediate), named);
                for (const ValueId operand : function[value].operands)
                    if (function[operand].op == Op::Address)
                        (function[value].op == Op::Goto ? named : addressed)
                            .push_back(functionAt(module, function[operand].symbol));
            }
    }
    for (const Symbol& symbol : module.symbols)
        if (!symbol.removed)
            for (const Relocation& relocation : symbol.relocations)
                addressed.push_back(functionAt(module, relocation.symbol));
    for (const Unit& unit : module.units)
        for (const Item& item : unit.items) {
            if (item.kind == Item::Kind::Assembly) noteAssembly(item.assembly, namedByUnits);
            if (item.kind == Item::Kind::Jump) named.push_back(functionAt(module, item.symbol));
        }
    for (std::vector<FunctionId>* list : {&named, &addressed, &namedByUnits}) {
        makeSet(*list);
        for (const FunctionId id : *list) nodes[index(id)].hidden = true;
    }
}

void CallGraph::addTargets(const Assembly& assembly, std::vector<FunctionId>& found) const {
    for (const SymbolId symbol : assembly.references) found.push_back(functionAt(module, symbol));
    if (assembly.unknownEffects) append(found, namedByUnits);
}

void CallGraph::addTargets(const Function& function, const Instruction& instruction,
                           std::vector<FunctionId>& found) const {
    if (instruction.op == Op::Call) {
        found.push_back(module[instruction.symbol].function);
    } else if (instruction.op == Op::Asm) {
        std::vector<FunctionId> named;
        addTargets(module[static_cast<AssemblyId>(instruction.immediate)], named);
        std::erase(named, module[function.symbol].function);
        append(found, named);
    } else if (instruction.op == Op::CallIndirect || instruction.op == Op::Goto) {
        const Instruction& target = function[instruction.operands[0]];
        const FunctionId known = target.op == Op::Address ? functionAt(module, target.symbol) : FunctionId::None;
        if (known != FunctionId::None) return found.push_back(known);
        if (target.op != Op::Const) append(found, addressed);
        append(found, namedByUnits);
    }
}

std::vector<FunctionId> CallGraph::targets(const Function& function, const Instruction& instruction) const {
    std::vector<FunctionId> found;
    addTargets(function, instruction, found);
    makeSet(found);
    return found;
}

bool CallGraph::mayReenter(FunctionId caller, const Instruction& call) const {
    if (!isRecursive(caller)) return false;
    if (call.op == Op::Call) return cycle(module[call.symbol].function) == cycle(caller);
    if (call.op == Op::CallIndirect && index(call.operands[0]) >= module[caller].values.size()) return true;
    return std::ranges::any_of(targets(module[caller], call),
                               [&](FunctionId id) { return cycle(id) == cycle(caller); });
}

// Tarjan's algorithm, which finds callees' cycles first.
void CallGraph::findCycles() {
    constexpr uint32_t kDone = UINT32_MAX;
    std::vector<uint32_t> number(nodes.size());
    std::vector<uint32_t> lowest(nodes.size());
    std::vector<FunctionId> open;
    std::vector<std::pair<FunctionId, size_t>> path;
    uint32_t count = 0;
    const auto enter = [&](FunctionId id) {
        number[index(id)] = lowest[index(id)] = ++count;
        open.push_back(id);
        path.emplace_back(id, 0);
    };
    for (const FunctionId root : module.functionIds()) {
        if (number[index(root)] == 0) enter(root);
        while (!path.empty()) {
            const auto [id, next] = path.back();
            if (next < callees(id).size()) {
                const FunctionId callee = callees(id)[next];
                if (number[index(callee)] == 0) {
                    enter(callee);
                    continue;
                }
                lowest[index(id)] = std::min(lowest[index(id)], lowest[index(callee)]);
                ++path.back().second;
                continue;
            }
            path.pop_back();
            if (lowest[index(id)] != number[index(id)]) continue;
            const bool recursive = open.back() != id || std::ranges::binary_search(callees(id), id);
            for (FunctionId member = FunctionId::None; member != id; open.pop_back()) {
                member = open.back();
                nodes[index(member)].cycle = number[index(id)];
                nodes[index(member)].recursive = recursive;
                lowest[index(member)] = kDone;
                order.push_back(member);
            }
        }
    }
}

std::vector<double> callFrequencies(const Module& module, const CallGraph& graph) {
    std::vector<double> calls(module.functions.size());
    for (size_t at = graph.calleesFirst().size(); at-- > 0;) {
        const FunctionId id = graph.calleesFirst()[at];
        const Function& function = module[id];
        double& own = calls[index(id)];
        if (graph.hasHiddenCallers(id)) own += function.is(Escapes) && id != module.entry ? kHiddenCalls : 1;
        if (graph.isRecursive(id)) own = std::max(own, 1.0) * kRecursionDepth;
        own = std::min(own, kMostCalls);
        if (function.kind != FunctionKind::Code || graph.callees(id).empty()) continue;
        const Dominators dominators(function);
        const std::vector<double> runs = blockFrequencies(function, dominators, Loops(function, dominators));
        const double entries = own;
        for (const BlockId block : dominators.order())
            for (const ValueId value : function[block].code)
                if (function[value].op == Op::Call && module[function[value].symbol].function != id)
                    calls[index(module[function[value].symbol].function)] += entries * runs[index(block)];
    }
    return calls;
}

}  // namespace poly8::analysis
