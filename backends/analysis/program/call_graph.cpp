// The graph is built in three steps. The first finds the functions that are mentioned other than by a Call, since those
// are what indirect calls may reach. The second adds each function's edges. The third finds the cycles, which also
// gives the order from callees to callers.
//
// Terms. A *hidden caller* is one that has no Call instruction. A function Escapes if the program takes its address. A
// *unit* is a Prog8 block, whose items include the assembly and the labels that stand between its subs. A piece is one
// %asm statement, or the body of an asmsub (a sub written in assembly). A Goto is a jump out of a function, to any
// address.
//
// There are three lists of functions with hidden callers. An indirect call may reach those in `addressTaken`. Assembly
// between subs names those in `namedByUnits`. The rest need only the mark.
#include "backends/analysis/program/call_graph.hpp"

#include <algorithm>
#include <utility>

#include "backends/analysis/function/loops.hpp"
#include "support/graph/components.hpp"

namespace poly8::analysis {
namespace {

// These two are guesses, which affect only estimates of cost. The first is the calls in one run of a function whose
// address is taken: that is often an interrupt handler or an entry of a dispatch table, so it is taken to be busy. The
// second is how often a recursive function runs for each call from outside its cycle.
constexpr double kCallsThroughAddress = 60;
constexpr double kRecursiveCallsPerEntry = 12;

constexpr double kMostCalls = 1e12;  // estimates are clamped to this, so that deep nests of loops stay finite

// Sorts the list, and drops repeats and None, which is the largest id and so comes last. So the code that fills a list
// need not test what functionAt() gives.
void makeSet(std::vector<FunctionId>& functions) {
    std::ranges::sort(functions);
    functions.erase(std::unique(functions.begin(), functions.end()), functions.end());
    if (!functions.empty() && functions.back() == FunctionId::None) functions.pop_back();
}

void append(std::vector<FunctionId>& to, const std::vector<FunctionId>& more) {
    to.insert(to.end(), more.begin(), more.end());
}

void appendNamedBy(const Module& module, const Assembly& assembly, std::vector<FunctionId>& to) {
    for (const SymbolId symbol : assembly.references) to.push_back(functionAt(module, symbol));
}

const Assembly& assemblyOf(const Module& module, const Instruction& instruction) {
    return module[static_cast<AssemblyId>(instruction.immediate)];
}

}  // namespace

FunctionId functionAt(const Module& module, SymbolId symbol) {
    while (symbol != SymbolId::None && module[symbol].kind == SymbolKind::Alias) symbol = module.resolveAlias(symbol);
    if (symbol == SymbolId::None || module[symbol].removed) return FunctionId::None;

    // A label between a block's items has no owner.
    const Symbol& named = module[symbol];
    FunctionId found = FunctionId::None;
    if (named.kind == SymbolKind::Function) found = named.function;
    if (named.kind == SymbolKind::Label) found = named.owner;
    return found == FunctionId::None || module[found].removed ? FunctionId::None : found;
}

CallGraph::CallGraph(const Module& module) : module(module), nodes(module.functions.size()) {
    findHiddenCallers();
    for (const FunctionId id : module.functionIds()) addEdgesFrom(id);
    findCycles();
}

// Fills `addressTaken` and `namedByUnits`, and marks the functions that have hidden callers.
void CallGraph::findHiddenCallers() {
    // `named` has those that are entered from where the IR has no Call, but to which no pointer comes into being: the
    // roots, those that are kept although nothing names them (Keep), and the entries of a %jmptable. Those that a
    // function's assembly names join them.
    std::vector<FunctionId> named{module.entry};
    for (const TestEntry& test : module.tests) named.push_back(test.function);

    for (const FunctionId id : module.functionIds()) {
        const Function& function = module[id];
        if (function.is(Escapes)) addressTaken.push_back(id);
        if (module[function.symbol].is(Keep)) named.push_back(id);
        noteMentions(function, named);
    }

    for (const Symbol& symbol : module.symbols) {
        if (symbol.removed) continue;
        for (const Relocation& relocation : symbol.relocations)
            addressTaken.push_back(functionAt(module, relocation.symbol));
    }

    for (const Unit& unit : module.units) {
        for (const Item& item : unit.items) {
            if (item.kind == Item::Kind::Assembly) appendNamedBy(module, module[item.assembly], namedByUnits);
            if (item.kind == Item::Kind::Jump) named.push_back(functionAt(module, item.symbol));
        }
    }

    for (std::vector<FunctionId>* list : {&named, &addressTaken, &namedByUnits}) {
        makeSet(*list);
        for (const FunctionId id : *list) nodes[index(id)].hidden = true;
    }
}

// Notes the functions that this one names in assembly, or whose addresses it uses.
void CallGraph::noteMentions(const Function& function, std::vector<FunctionId>& named) {
    for (const AssemblyId piece : function.assembly) appendNamedBy(module, module[piece], named);

    for (const Block& block : function.blocks) {
        for (const ValueId value : block.code) {
            const Instruction& instruction = function[value];
            if (instruction.op == Op::Asm) appendNamedBy(module, assemblyOf(module, instruction), named);

            // A Goto uses its address up on the spot, so no indirect call can get hold of it.
            std::vector<FunctionId>& list = instruction.op == Op::Goto ? named : addressTaken;
            for (const ValueId operand : instruction.operands)
                if (function[operand].op == Op::Address) list.push_back(functionAt(module, function[operand].symbol));
        }
    }
}

void CallGraph::addEdgesFrom(FunctionId caller) {
    const Function& function = module[caller];
    std::vector<FunctionId>& found = nodes[index(caller)].callees;

    // Assembly that names a label of its own function is not recursive for that.
    for (const AssemblyId piece : function.assembly) addTargets(module[piece], found);
    std::erase(found, caller);

    for (const Block& block : function.blocks) {
        for (const ValueId value : block.code) {
            const Instruction& instruction = function[value];
            if (instruction.op == Op::Call) ++nodes[index(module[instruction.symbol].function)].calls;
            addTargets(function, instruction, found);
        }
    }

    // A function that SwitchesTasks yields to another coroutine. A task is started by its address, so that may run any
    // function whose address is taken.
    if (function.is(SwitchesTasks)) append(found, addressTaken);

    makeSet(found);
    for (const FunctionId callee : found) nodes[index(callee)].callers.push_back(caller);
}

// Assembly outside any function has no node. Code that may jump into it is given its callees instead. That is any piece
// with `unknownEffects`, which may do more than use the symbols that it names.
void CallGraph::addTargets(const Assembly& assembly, std::vector<FunctionId>& found) const {
    appendNamedBy(module, assembly, found);
    if (assembly.unknownEffects) append(found, namedByUnits);
}

void CallGraph::addTargets(const Function& function, const Instruction& instruction,
                           std::vector<FunctionId>& found) const {
    if (instruction.op == Op::Call) {
        found.push_back(module[instruction.symbol].function);
    } else if (instruction.op == Op::Asm) {
        // As in an asmsub, the function's own labels do not count.
        std::vector<FunctionId> named;
        addTargets(assemblyOf(module, instruction), named);
        std::erase(named, module[function.symbol].function);
        append(found, named);
    } else if (instruction.op == Op::CallIndirect || instruction.op == Op::Goto) {
        const Instruction& target = function[instruction.operands[0]];
        const FunctionId known = target.op == Op::Address ? functionAt(module, target.symbol) : FunctionId::None;

        // `goto other_sub` has a plain target.
        if (known != FunctionId::None) {
            found.push_back(known);
            return;
        }

        // A constant is not the address of a compiled function, but may lead into a block's assembly.
        if (target.op != Op::Const) append(found, addressTaken);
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

    const auto leadsBack = [&](FunctionId callee) { return cycle(callee) == cycle(caller); };
    if (call.op == Op::Call) return leadsBack(module[call.symbol].function);

    // The call may be from a code generator's copy of the function, which has values that the module's lacks. Its
    // target cannot be looked up then, and so may be anything.
    const bool targetIsUnknown = call.op == Op::CallIndirect && index(call.operands[0]) >= module[caller].values.size();
    return targetIsUnknown || std::ranges::any_of(targets(module[caller], call), leadsBack);
}

void CallGraph::findCycles() {
    const auto calleesOf = [&](FunctionId id) -> const std::vector<FunctionId>& { return callees(id); };
    graph::Components<FunctionId> components = graph::findComponents(nodes.size(), module.functionIds(), calleesOf);
    order = std::move(components.order);

    for (size_t at = 0; at < nodes.size(); ++at) nodes[at].cycle = index(components.roots[at]);

    // A function is recursive if it calls itself or shares its strongly connected component. A component is named by
    // one member, its root, which learns from the others that it is not alone.
    for (const FunctionId id : order) {
        const FunctionId root = components.roots[index(id)];
        if (root == id && !std::ranges::binary_search(callees(id), id)) continue;
        nodes[index(id)].recursive = true;
        nodes[index(root)].recursive = true;
    }
}

// Callers go first. Each passes its own frequency on to its callees, times that of the block with the call.
std::vector<double> callFrequencies(const Module& module, const CallGraph& graph) {
    std::vector<double> calls(module.functions.size());
    for (size_t at = graph.calleesFirst().size(); at-- > 0;) {
        const FunctionId id = graph.calleesFirst()[at];
        const Function& function = module[id];

        // A member of a cycle may come before its callers, and so is taken to be entered at least once.
        double own = calls[index(id)];

        // A hidden caller adds a guess: one call for the entry or for assembly, and many through an address.
        const bool isCalledThroughAddress = function.is(Escapes) && id != module.entry;
        if (graph.hasHiddenCallers(id)) own += isCalledThroughAddress ? kCallsThroughAddress : 1;
        if (graph.isRecursive(id)) own = std::max(own, 1.0) * kRecursiveCallsPerEntry;
        own = std::min(own, kMostCalls);
        calls[index(id)] = own;
        if (function.kind != FunctionKind::Code || graph.callees(id).empty()) continue;

        const Dominators dominators(function);
        const std::vector<double> runs = blockFrequencies(function, dominators, Loops(function, dominators));
        for (const BlockId block : dominators.order()) {
            for (const ValueId value : function[block].code) {
                if (function[value].op != Op::Call) continue;
                const FunctionId callee = module[function[value].symbol].function;
                if (callee != id) calls[index(callee)] += own * runs[index(block)];
            }
        }
    }
    return calls;
}

}  // namespace poly8::analysis
