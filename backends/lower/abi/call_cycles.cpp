// Builds a call graph in which variables are nodes too, and takes its strongly connected components.
//
//     uword[] handlers = [&walk, &jump]          contents of handlers  ->  walk, jump
//     uword current = handlers[i]                contents of current   ->  contents of handlers
//     sub step() { call(current) }               step                  ->  contents of current
//     sub jump() { step() }                      jump                  ->  step
//
// Here `step` and `jump` are in a cycle, and `walk` is not. A pointer of unknown origin leads to one more node, from
// which there is an edge to every sub that can be entered from outside.
//
// With Precision::Possible the graph errs towards too many edges, but for two assumptions. A call of a plain number is
// taken to leave the program and not to call back, and the library's assembly is taken to call only what it names.
// recursion.cpp makes up for the second by treating every reentrant sub whose address is taken as recursive.
//
// Terms: a function *escapes* if its address is taken. A symbol is Exposed or Volatile if assembly, a device or an
// interrupt handler may use it, and Keep if it is output for users outside the program. A *split* array holds its
// elements' low and high bytes apart.
#include "backends/lower/abi/call_cycles.hpp"

#include <algorithm>

#include "support/graph/components.hpp"

namespace poly8::lower {
namespace {

// By SymbolId: whether it may hold anything but what its relocations, and the stores that name it, put there. A
// relocation is an address in initial data, such as the `&walk` in a table of handlers.
std::vector<bool> findUntrackedSymbols(const ir::Module& module) {
    // Code outside the IR may write it, or it starts with numbers, which may be the addresses of anything. The bytes
    // under a relocation are 0, so a table of subs has no numbers.
    std::vector<bool> isUntracked;
    for (const ir::Symbol& symbol : module.symbols) {
        const bool isPrivate =
            symbol.kind == ir::SymbolKind::Variable && !symbol.is(ir::Exposed | ir::Keep | ir::Volatile);
        const bool hasNumbers = std::ranges::any_of(symbol.initial, [](uint8_t byte) { return byte != 0; });
        isUntracked.push_back(!isPrivate || hasNumbers);
    }

    // Or its address is known, to data, to assembly or to code, so that it can be written through a pointer.
    for (const ir::Symbol& symbol : module.symbols)
        for (const ir::Relocation& relocation : symbol.relocations) isUntracked[index(relocation.symbol)] = true;
    for (const ir::Assembly& piece : module.assembly)
        for (const SymbolId symbol : piece.references) isUntracked[index(symbol)] = true;
    for (const ir::Function& function : module.functions)
        for (const ir::Instruction& instruction : function.values)
            if (instruction.symbol != SymbolId::None && instruction.op != Op::Load && instruction.op != Op::Store)
                isUntracked[index(instruction.symbol)] = true;
    return isUntracked;
}

// Whether the symbol is one of the function's own labels or variables.
bool belongsTo(const ir::Module& module, SymbolId symbol, const ir::Function& function) {
    return module[symbol].owner == module[function.symbol].function;
}

}  // namespace

FunctionId functionHolding(const ir::Module& module, SymbolId symbol) {
    const ir::Symbol& named = module[symbol];
    if (named.kind == ir::SymbolKind::Function) return named.function;
    return named.kind == ir::SymbolKind::Label ? named.owner : FunctionId::None;
}

CallCycles::CallCycles(const ir::Module& whole, Precision how) : module(whole), precision(how) {
    std::vector<Nodes> successors(unknownTarget() + 1);
    for (const FunctionId id : module.functionIds()) addEdgesOf(id, successors);

    // What each symbol holds from the start, and what it may get unseen.
    const std::vector<bool> isUntracked = findUntrackedSymbols(module);
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        Nodes& held = successors[contentsOf(static_cast<SymbolId>(at))];
        for (const ir::Relocation& relocation : module.symbols[at].relocations) addAddressOf(relocation.symbol, held);
        if (precision == Precision::Possible && isUntracked[at]) held.push_back(unknownTarget());
    }

    // After this, two nodes have the same entry in `cycles` exactly if each can reach the other.
    const auto successorsOf = [&](Node node) -> const Nodes& { return successors[node]; };
    cycles = graph::findComponents<Node>(successors.size(), successorsOf).roots;
}

// The edges that one function accounts for: into it from the unknown, out of it, and those of its stores.
void CallCycles::addEdgesOf(FunctionId id, std::vector<Nodes>& successors) const {
    const ir::Function& function = module[id];
    Nodes& callees = successors[index(id)];
    if (function.is(ir::Escapes)) successors[unknownTarget()].push_back(index(id));
    for (const ir::AssemblyId piece : function.assembly) addAssemblyTargets(function, piece, callees);

    for (const ir::Block& block : function.blocks) {
        // A label whose address is known is a way in, too. That of a breakpoint is only for the debugger.
        if (block.label != SymbolId::None && !module[block.label].is(ir::Breakpoint))
            successors[unknownTarget()].push_back(index(id));

        for (const ValueId value : block.code) {
            const ir::Instruction& instruction = function[value];
            addInstructionTargets(function, instruction, callees);

            // A store through a pointer needs no edge: it can reach only a symbol whose address is known, which is
            // untracked.
            if (instruction.op == Op::Store && instruction.symbol != SymbolId::None)
                addPointerTargets(function, instruction.operands[ir::kStored],
                                  successors[contentsOf(instruction.symbol)]);
        }
    }
}

void CallCycles::addInstructionTargets(const ir::Function& function, const ir::Instruction& call,
                                       Nodes& targets) const {
    if (call.op == Op::Call) addFunctionHolding(call.symbol, targets);
    if (call.op == Op::Asm) addAssemblyTargets(function, static_cast<ir::AssemblyId>(call.immediate), targets);
    if (call.op != Op::CallIndirect && call.op != Op::Goto) return;

    // An Address shows its target. A label of the function's own starts no new call of it, since it bypasses the entry.
    // A Const, as in `call($ffd2)`, is taken to be a routine outside the program. Anything else is a pointer.
    const ir::Instruction& target = function[call.operands[0]];
    if (target.op == Op::Address) {
        if (!belongsTo(module, target.symbol, function)) addFunctionHolding(target.symbol, targets);
    } else if (target.op != Op::Const) {
        addPointerTargets(function, call.operands[0], targets);
    }
}

// Assembly may call whatever it names. It often names a sub for other reasons, so no warning rests on that.
void CallCycles::addAssemblyTargets(const ir::Function& function, ir::AssemblyId id, Nodes& targets) const {
    if (precision != Precision::Possible) return;

    const ir::Assembly& piece = module[id];
    for (const SymbolId symbol : piece.references) {
        // A jump to one of the function's own labels is no new call, but naming the function itself may be.
        const bool isOwnLabel = symbol != function.symbol && belongsTo(module, symbol, function);
        if (!isOwnLabel) addFunctionHolding(symbol, targets);
    }

    // The program's assembly may also call through a vector, as in `jmp (handler)`; `unknownEffects` is set if it may
    // do more than use the symbols that it names. Assembly that lowering has made has no span, and calls nothing.
    if (piece.unknownEffects && piece.span.valid() && !function.is(ir::FromLibrary)) targets.push_back(unknownTarget());
}

// Follows a value back to the addresses and the variables that it comes from.
void CallCycles::addPointerTargets(const ir::Function& function, ValueId address, Nodes& targets) const {
    std::set<ValueId> seen;
    std::vector<ValueId> pending{address};
    while (!pending.empty()) {
        const ValueId value = pending.back();
        pending.pop_back();
        if (!seen.insert(value).second) continue;

        // An address survives being converted, or being split and joined for the halves of a split array. After any
        // other operation it is unknown, as it is in a parameter, a call's result or a phi. Null leads nowhere, and is
        // what every local starts as.
        const ir::Instruction& source = function[value];
        const bool isNull = source.op == Op::Const && source.immediate == 0;
        if (has(source.op, ir::Resizes))
            pending.insert(pending.end(), source.operands.begin(), source.operands.end());
        else if (source.op == Op::Address)
            addAddressOf(source.symbol, targets);
        else if (source.op == Op::Load && source.symbol != SymbolId::None)
            targets.push_back(contentsOf(source.symbol));
        else if (precision == Precision::Possible && !isNull)
            targets.push_back(unknownTarget());
    }
}

// What is neither a sub nor a label in one may be machine code that the program has written, which can go anywhere.
void CallCycles::addAddressOf(SymbolId symbol, Nodes& targets) const {
    addFunctionHolding(symbol, targets);
    if (precision == Precision::Possible && functionHolding(module, symbol) == FunctionId::None)
        targets.push_back(unknownTarget());
}

void CallCycles::addFunctionHolding(SymbolId symbol, Nodes& targets) const {
    if (const FunctionId id = functionHolding(module, symbol); id != FunctionId::None) targets.push_back(index(id));
}

// An instruction is a reentry if one of its targets is in the function's own component, and so leads back to it.
std::set<ValueId> CallCycles::reentries(FunctionId id) const {
    const ir::Function& function = module[id];
    const auto leadsBack = [&](Node target) { return cycles[target] == cycles[index(id)]; };

    std::set<ValueId> found;
    Nodes targets;
    for (const ir::Block& block : function.blocks) {
        for (const ValueId value : block.code) {
            targets.clear();
            addInstructionTargets(function, function[value], targets);
            if (std::ranges::any_of(targets, leadsBack)) found.insert(value);
        }
    }
    return found;
}

}  // namespace poly8::lower
