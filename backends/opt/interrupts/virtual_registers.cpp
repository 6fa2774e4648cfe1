#include "backends/opt/interrupts/virtual_registers.hpp"

#include <algorithm>
#include <utility>

#include "backends/analysis/function/control_flow.hpp"

namespace poly8::opt {
namespace {

constexpr int64_t kRegisterBytes = 32;
constexpr RegisterBytes kAllRegisters = UINT32_MAX;

RegisterBytes registersOf(const Module& module, SymbolId symbol) {
    if (symbol == SymbolId::None || module[symbol].kind != SymbolKind::Fixed) return 0;
    return registersAt(module, module[symbol].value, module[symbol].size);
}

RegisterBytes registersOf(const Module& module, const Function& function, const Instruction& access) {
    const std::optional<int64_t> address = fixedAddressOf(module, function, access);
    if (!address) return registersOf(module, access.symbol);
    return registersAt(module, *address, module.sizeOf(accessType(function, access)));
}

// To a parameter that lives in a register, or in a loop, as to its counter. Neither is a message to other code.
bool isWorkingStore(const Module& module, const Function& function, const Instruction& store) {
    return (store.symbol != SymbolId::None && module[store.symbol].owner != FunctionId::None) ||
           blocksAfter(function, store.block)[index(store.block)];
}

}  // namespace

RegisterBytes registersAt(const Module& module, int64_t address, uint32_t size) {
    const int64_t first = address - module.machine.virtualRegisters;
    RegisterBytes bytes = 0;
    for (int64_t at = std::max<int64_t>(first, 0); at < std::min(first + size, kRegisterBytes); ++at) bytes |= 1U << at;
    return bytes;
}

std::optional<int64_t> fixedAddressOf(const Module& module, const Function& function, const Instruction& access) {
    int64_t address = access.immediate;
    const auto add = [&](SymbolId symbol) {
        if (symbol != SymbolId::None) address += module[symbol].value;
        return symbol == SymbolId::None || module[symbol].kind == SymbolKind::Fixed;
    };
    for (const size_t operand : {kBase, kIndex}) {
        const Instruction& term = function[access.operands[operand]];
        if (!has(term.op, Floating) || !add(term.symbol)) return {};
        address += term.immediate;
    }
    if (!add(access.symbol)) return {};
    return address & static_cast<int64_t>(maskOf(module.pointerType()));
}

RegisterUses::RegisterUses(const Threads& threads, const CallGraph& graph)
    : threads(threads), routes(threads.routes), module(routes.module), uses(routes.size()) {
    for (const auto& [piece, owner] : routes.addresses.pieces()) summarize(piece);

    // Within a cycle of calls, even one that is only possible, a caller may come before its callee. What is read first
    // counts only once it is settled what each call writes.
    settle(graph, &Use::writtenBelow);
    for (const FunctionId id : graph.calleesFirst()) uses[Routes::nodeOf(id)].readFirst = 0;
    settle(graph, &Use::readFirst);

    for (Routes::Node node = 0; node < routes.size(); ++node)
        if ((uses[node].read | uses[node].written) != 0) users.push_back(node);
}

void RegisterUses::settle(const CallGraph& graph, RegisterBytes Use::* part) {
    for (bool changed = true; std::exchange(changed, false);)
        for (const FunctionId id : graph.calleesFirst()) {
            const RegisterBytes before = uses[Routes::nodeOf(id)].*part;
            summarize(id);
            changed |= uses[Routes::nodeOf(id)].*part != before;
        }
}

void RegisterUses::summarize(AssemblyId piece) {
    const AssemblyFlow& flow = module[piece].flow;
    Use& use = uses[routes.nodeOf(piece)];
    for (const SymbolId symbol : flow.reads) use.read |= registersOf(module, symbol);
    for (const SymbolId symbol : flow.writes) use.written |= registersOf(module, symbol);
    use.passed = flow.isProgramsOwn ? 0 : use.written;
    for (const SymbolId symbol : flow.readsFirst) use.readFirst |= registersOf(module, symbol) & ~use.passed;
    use.writtenBelow = use.written;
}

void RegisterUses::summarize(FunctionId function) {
    const Function& code = module[function];
    Use& use = uses[Routes::nodeOf(function)];
    for (const AssemblyId piece : code.assembly) {
        use.readFirst |= uses[routes.nodeOf(piece)].readFirst;
        use.writtenBelow |= uses[routes.nodeOf(piece)].writtenBelow;
    }
    if (code.kind != FunctionKind::Code) return;

    // By block: what every path to its end has written. A loop's way back has written no less.
    std::vector<RegisterBytes> atEnds(code.blocks.size(), kAllRegisters);
    for (const BlockId block : reversePostorder(code)) {
        RegisterBytes written = code[block].predecessors.empty() ? 0 : kAllRegisters;
        for (const BlockId from : code[block].predecessors) written &= atEnds[index(from)];
        use.writtenBelow |= atEnds[index(block)] = followBlock(function, block, written);
    }
    if (code.is(FromLibrary)) use.passed = use.written;
}

RegisterBytes RegisterUses::followBlock(FunctionId function, BlockId block, RegisterBytes written) {
    const Function& code = module[function];
    Use& use = uses[Routes::nodeOf(function)];
    RegisterBytes justStored = 0;
    for (const ValueId value : code[block].code) {
        const Instruction& instruction = code[value];
        const RegisterBytes bytes = isAccess(instruction) ? registersOf(module, code, instruction) : 0;
        if (instruction.op == Op::Load) {
            use.read |= bytes;
            use.readFirst |= bytes & ~written;
        } else if (instruction.op == Op::Store) {
            use.written |= bytes;
            written |= bytes;
            justStored |= bytes;
            if (bytes != 0 && isWorkingStore(module, code, instruction)) use.passed |= bytes;
            continue;
        }

        const bool callsSystem =
            instruction.op == Op::Call && module.callee(instruction).kind == FunctionKind::External;
        const bool givesResults = instruction.op == Op::Return && code.is(Pinned) && !instruction.operands.empty();
        if (instruction.op == Op::Return) use.left |= justStored;
        if (callsSystem || givesResults) use.passed |= justStored;
        if (!has(instruction.op, Calls) && instruction.op != Op::Goto) continue;

        justStored = 0;
        std::vector<Routes::Node> callees;
        if (instruction.op == Op::Asm) callees.push_back(routes.nodeOf(static_cast<AssemblyId>(instruction.immediate)));
        for (const Entry& entry : routes.targetsOf(function, instruction)) routes.addNodes(entry, callees);
        for (const Routes::Node callee : callees) use.readFirst |= uses[callee].readFirst & ~written;
        for (const Routes::Node callee : callees) written |= uses[callee].writtenBelow;
    }
    return written;
}

RegisterUses::Split RegisterUses::of(const Gate& gate, const Threads::Tree& tree) const {
    // A handler that reads them all before it writes any is saving them itself.
    const RegisterBytes readFirst = uses[Routes::nodeOf(gate.function)].readFirst;
    if (readFirst == kAllRegisters) return {};

    const auto add = [&](Use& sum, Routes::Node node) {
        sum.read |= uses[node].read;
        sum.written |= uses[node].written;
        sum.passed |= uses[node].passed;
    };
    Use own;
    Use others;
    for (const Routes::Node node : tree.nodes) add(own, node);
    if ((own.read | own.written) == 0) return {};
    for (const Routes::Node node : users)
        if (threads.of(node) != tree.thread) add(others, node);

    // A register that it writes and never reads is for other code to read. So is a library's result.
    constexpr RegisterBytes kEvenBytes = 0x55555555;
    const RegisterBytes used = own.read | own.passed;
    const RegisterBytes whole = ((used | used >> 1) & kEvenBytes) * 3;
    const RegisterBytes results = gate.isLibraryEntry ? uses[Routes::nodeOf(gate.function)].left : 0;
    const RegisterBytes contested = mayRestart(gate, tree) ? kAllRegisters : others.written;
    const RegisterBytes temporary = own.written & ~readFirst & ~results & whole & contested;
    return {.temporary = temporary, .shared = (own.read | own.written) & ~temporary & (others.read | others.written)};
}

}  // namespace poly8::opt
