// Recovers the control flow graph of an assembled program, with a node for each instruction and edges weighted in bytes
// of stack (see graph.hpp). Direct jumps and calls are plain. The work lies in what machine code does not state:
//
// - Where a jump through a table goes: to the labels in the data that follows the table's own label.
// - Where a jump through a pointer goes: to any code whose address the program takes. Three pseudo-nodes after the
//   instructions stand for all such code, and for the parts of it that may run in an interrupt.
// - Which code is an interrupt routine: what the CPU's vectors name, and what has its address taken and ends as an
//   interrupt does.
//
// Assumptions. A callee leaves the stack as it found it. Code is entered only at a start, by a direct transfer, through
// a generated table, or at an instruction whose label is used as a value. Code that patches its own jumps or computes
// an address from numbers is not followed. A "chunk" is the assembler's unit of placement, here one sub or a piece of
// start-up code, and `handWritten` marks assembly from the program or the library.
#include <algorithm>
#include <map>

#include "backends/stack/graph.hpp"

namespace poly8::stack {
namespace {

using assembler::Line;
using assembler::LineKind;
using assembler::SymbolId;

// An allowance for a routine in the system's ROM, whose code is not here to be read: about what the KERNAL's CHROUT
// takes as it scrolls the screen.
constexpr int32_t kSystemRoutineBytes = 16;

// The 64 vectors of four bytes that open a 68000's ROM.
constexpr uint32_t kVectorTableBytesOf68000 = 256;

// The ways in which a routine can end, as bits of a set.
enum Exit : uint8_t {
    ByReturn = 1,
    ByEndOfInterrupt = 2,
    ByJumpToSystem = 4,  // such as `jmp $ea31`, by which a C64 handler hands the interrupt on to the KERNAL
};

class GraphBuilder {
public:
    GraphBuilder(const assembler::Assembled& assembled, const InterruptSubs& interruptSubs)
        : assembled(assembled), machine(assembled.program.machine), interruptSubs(interruptSubs) {}

    Graph run() {
        addNodes();
        for (NodeId node = 0; node < graph.instructionCount; ++node) addEdgesOf(node);
        findStarts();
        classifyAddressTakenCode();
        addEdgesOfPseudoNodes();
        narrowPointersInInterrupts();
        return std::move(graph);
    }

private:
    void addNodes() {
        // Segments are not in the order of their addresses, which all the searches below rely on.
        std::vector<const Line*> instructions;
        for (const assembler::PlacedSegment& segment : assembled.segments)
            for (const Line& line : segment.lines) {
                if (line.kind == LineKind::Instruction) instructions.push_back(&line);
                if (line.kind == LineKind::Datum && isSymbol(line.value.symbol)) addressData.push_back(&line);
                if (line.kind == LineKind::Label) labelAddresses.push_back(line.address);
            }
        std::ranges::stable_sort(instructions, {}, &Line::address);
        std::ranges::stable_sort(addressData, {}, &Line::address);
        std::ranges::sort(labelAddresses);

        graph.nodes = machine.is6502() ? decode6502(assembled, instructions) : decode68000(assembled, instructions);
        graph.instructionCount = graph.size();

        // A pseudo-node behaves as a jump with many targets.
        graph.nodes.resize(graph.anyDispatcherOrHandler() + 1, {.action = Action::Jumps});
        graph.ownBytes.resize(graph.size());
        exits.resize(graph.size());
        graph.firstEdges = {0};
    }

    // The instruction that the symbol labels. A constant that happens to equal the address of one does not count.
    NodeId nodeOf(SymbolId symbol) const {
        if (!isSymbol(symbol) || assembled.program[symbol].definition) return kNone;
        const std::optional<int64_t> value = assembled.value(symbol);
        return value ? graph.nodeAt(static_cast<uint32_t>(*value)) : kNone;
    }

    // ---- The edges of instructions

    // Edges are stored node after node, so this must follow those of each node, in order.
    void endEdgesOfNode() { graph.firstEdges.push_back(static_cast<EdgeId>(graph.edges.size())); }

    void addEdgesOf(NodeId id) {
        const Node& node = graph.nodes[id];
        graph.ownBytes[id] = std::max(node.pushed, 0);
        if (node.action == Action::Returns) exits[id] = ByReturn;
        if (node.action == Action::EndsInterrupt) exits[id] = ByEndOfInterrupt;

        // By the time that a call has come back, its return address is gone again.
        const bool isCall = node.action == Action::Calls;
        const bool mayFallThrough = isCall || node.action == Action::Continues || node.action == Action::Branches;
        if (mayFallThrough && reachesNextInstruction(id)) graph.edges.push_back({id, id + 1, isCall ? 0 : node.pushed});

        const bool hasTarget = isCall || node.action == Action::Jumps || node.action == Action::Branches;
        if (hasTarget) addEdgesToTargets(id);
        endEdgesOfNode();
    }

    // For an instruction that may fall through: whether the next one by address is what then runs.
    bool reachesNextInstruction(NodeId id) const {
        if (!graph.isInstruction(id + 1)) return false;
        const Action action = graph.nodes[id].action;
        const Line& line = graph.lineOf(id);
        const Line& next = graph.lineOf(id + 1);
        const bool adjoins = line.address + line.size == next.address;

        // Within a sub, a call may have its arguments after it as data, which the callee steps over.
        if (line.chunk == next.chunk) return adjoins || action == Action::Calls;

        // A branch that ends a sub must be always taken, and a call there must never return. An edge would make the
        // next sub, which merely happens to lie there, a part of this one. Start-up code does run into the program.
        const bool isStartup = line.chunk->owner == SymbolId::None;
        return adjoins && (isStartup || action == Action::Continues);
    }

    void addEdgesToTargets(NodeId id) {
        const Node& node = graph.nodes[id];
        const auto addEdgeTo = [&](NodeId target) {
            graph.edges.push_back({id, target, node.pushed, node.action == Action::Calls});
        };

        if (node.targetKind == TargetKind::Pointer) return addEdgeTo(graph.anyAddressTaken());
        if (node.targetKind == TargetKind::Table) {
            for (const NodeId entry : entriesOfTable(node.target)) addEdgeTo(entry);
            return;
        }

        // Where the program has no instruction, the code is the system's. The path ends here, with an allowance.
        const NodeId target = graph.nodeAt(node.target);
        if (target == kNone) {
            // Only a jump in assembly can hand an interrupt on. In generated code it is a tail call of a ROM routine.
            if (machine.hasKernal) graph.ownBytes[id] += kSystemRoutineBytes;
            if (node.action == Action::Jumps && node.line->handWritten) exits[id] = ByJumpToSystem;
            return;
        }

        // The 6502 calls through a pointer by a `jsr` to a `jmp (pointer)`. That jump may serve the program and its
        // interrupts alike, so each call gets an edge of its own, which narrowPointersInInterrupts can redirect.
        const Node& first = graph.nodes[target];
        const bool isTrampoline = first.action == Action::Jumps && first.targetKind == TargetKind::Pointer;
        addEdgeTo(isTrampoline ? graph.anyAddressTaken() : target);
    }

    // A table has one of two forms, and ends at the next label:
    //
    //   table: .byte <(case1-1), <(case2-1)        table: bra.w case1
    //                                                     bra.w case2
    std::vector<NodeId> entriesOfTable(uint32_t table) const {
        const auto nextLabel = std::ranges::upper_bound(labelAddresses, table);
        const uint32_t end = nextLabel == labelAddresses.end() ? UINT32_MAX : *nextLabel;

        std::vector<NodeId> entries;
        auto datum = std::ranges::lower_bound(addressData, table, {}, &Line::address);
        for (; datum != addressData.end() && (*datum)->address < end; ++datum)
            if (const NodeId entry = nodeOf((*datum)->value.symbol); entry != kNone) entries.push_back(entry);

        for (NodeId jump = graph.nodeAt(table); graph.isInstruction(jump); ++jump) {
            if (graph.nodes[jump].action != Action::Jumps || graph.lineOf(jump).address >= end) break;
            entries.push_back(jump);
        }
        return entries;
    }

    void findStarts() {
        if (const NodeId entry = graph.nodeAt(assembled.entry()); entry != kNone) graph.starts.push_back(entry);

        // An instruction that loads the stack pointer has no edge: whatever the stack held is given up there.
        for (NodeId node = 0; node + 1 < graph.instructionCount; ++node)
            if (graph.nodes[node].action == Action::SetsStack) graph.starts.push_back(node + 1);

        // A program that is built as a library is called from outside. Its entries are the code that it never reaches
        // itself, such as the rows of its jump table.
        if (assembled.program.settings.outputType != OutputType::Library) return;
        std::vector<bool> hasPredecessor(graph.size());
        for (const Edge& edge : graph.edges) hasPredecessor[edge.to] = true;
        for (NodeId node = 0; node < graph.instructionCount; ++node)
            if (!hasPredecessor[node]) graph.starts.push_back(node);
    }

    // ---- Code whose address is taken

    struct AddressUse {
        bool isInCpuVector = false;
    };

    bool isCpuVector(uint32_t address) const {
        if (machine.vectors) return address >= *machine.vectors;
        return machine.rom && !machine.is6502() && address < machine.rom->first + kVectorTableBytesOf68000;
    }

    std::map<NodeId, AddressUse> findAddressTakenCode() const {
        std::map<NodeId, AddressUse> found;
        const auto note = [&](SymbolId symbol, const Line& user) {
            // The reset vector names the entry. As a target of pointers, that would make every indirect call look like
            // a recursion of the whole program.
            const NodeId node = nodeOf(symbol);
            if (node == kNone || graph.lineOf(node).address == assembled.entry()) return;

            // The generator takes the address of its local labels for jump tables, whose edges are known exactly.
            if (!user.handWritten && assembled.program[symbol].kind == assembler::SymbolKind::Local) return;
            found[node].isInCpuVector |= user.kind == LineKind::Datum && isCpuVector(user.address);
        };

        for (const Line* datum : addressData) note(datum->value.symbol, *datum);
        for (NodeId node = 0; node < graph.instructionCount; ++node)
            note(graph.nodes[node].addressTaken, graph.lineOf(node));
        return found;
    }

    // Gives each instruction the exits of all those that it can reach within its routine, which is to say without
    // entering a callee.
    void propagateExitsBackwards() {
        std::vector<Edge> byTarget;
        std::ranges::copy_if(graph.edges, std::back_inserter(byTarget), [](const Edge& edge) { return !edge.isCall; });
        std::ranges::sort(byTarget, {}, &Edge::to);

        std::vector<NodeId> worklist;
        for (NodeId node = 0; node < graph.size(); ++node)
            if (exits[node] != 0) worklist.push_back(node);

        while (!worklist.empty()) {
            const NodeId node = worklist.back();
            worklist.pop_back();
            for (const Edge& edge : std::ranges::equal_range(byTarget, node, {}, &Edge::to)) {
                const bool addsExit = (exits[node] & ~exits[edge.from]) != 0;
                if (addsExit) worklist.push_back(edge.from);
                exits[edge.from] |= exits[node];
            }
        }
    }

    // Tells interrupt routines, whose use of the stack adds to the program's, from subs that a pointer may call.
    void classifyAddressTakenCode() {
        const std::map<NodeId, AddressUse> addressTaken = findAddressTakenCode();
        if (addressTaken.empty()) return;

        propagateExitsBackwards();
        for (const auto& [node, use] : addressTaken) {
            if (use.isInCpuVector) {
                // Unused vectors point to a lone `rti` or `rte`. A 68000's exceptions lead to code that halts, after
                // which the stack does not matter.
                const bool isUnused = graph.nodes[node].action == Action::EndsInterrupt;
                const bool isFatalException = !machine.is6502() && exits[node] == 0;
                if (!isUnused && !isFatalException) graph.vectored.push_back(node);
                continue;
            }

            // Code that never returns, but ends an interrupt or jumps to the system, is there to be put in a vector.
            const bool endsAsInterrupt = exits[node] != 0 && (exits[node] & ByReturn) == 0;
            if (endsAsInterrupt) {
                graph.installed.push_back(node);
                continue;
            }

            // A handler that returns like any sub cannot be told by its code, but the optimizer has marked it in the
            // IR. A "dispatcher" is the library's sub that an interrupt enters, and that calls the program's handler by
            // a pointer.
            callable.push_back(node);
            const std::optional<InterruptRole> role = interruptRoleOf(node);
            if (role == InterruptRole::Handler) graph.handlers.push_back(node);
            if (role == InterruptRole::Dispatcher) dispatchers.push_back(node);
        }
    }

    void addEdgesOfPseudoNodes() {
        for (const NodeId sub : callable) graph.edges.push_back({graph.anyAddressTaken(), sub});
        endEdgesOfNode();

        for (const NodeId handler : graph.handlers) graph.edges.push_back({graph.anyHandler(), handler});
        endEdgesOfNode();

        for (const NodeId sub : dispatchers) graph.edges.push_back({graph.anyDispatcherOrHandler(), sub});
        graph.edges.push_back({graph.anyDispatcherOrHandler(), graph.anyHandler()});
        endEdgesOfNode();
    }

    // A pointer that is followed in an interrupt can only lead to a sub that may run in one. Without this, the deepest
    // sub whose address is taken would count twice: for the program, and again for the interrupt.
    //
    // The usual chain is: an interrupt routine in assembly, a dispatcher, the program's handler. A dispatcher must not
    // lead to dispatchers, or it would seem to call itself.
    void narrowPointersInInterrupts() {
        const std::vector<bool> runsInProgram = findReachable(graph, graph.starts);
        for (Edge& edge : graph.edges) {
            if (edge.to != graph.anyAddressTaken()) continue;

            if (interruptRoleOf(edge.from) == InterruptRole::Dispatcher)
                edge.to = graph.anyHandler();
            else if (!runsInProgram[edge.from])
                edge.to = graph.isGenerated(edge.from) ? graph.anyHandler() : graph.anyDispatcherOrHandler();
        }
    }

    // The role of the sub that the instruction belongs to. Null if that sub never runs in an interrupt.
    std::optional<InterruptRole> interruptRoleOf(NodeId node) const {
        const auto found = interruptSubs.find(assembled.qualifiedName(graph.lineOf(node).chunk->owner));
        if (found == interruptSubs.end()) return std::nullopt;
        return found->second;
    }

    const assembler::Assembled& assembled;
    const Machine& machine;
    const InterruptSubs& interruptSubs;
    Graph graph;
    std::vector<const Line*> addressData;  // the data whose values name a symbol, by address
    std::vector<uint32_t> labelAddresses;  // sorted
    std::vector<uint8_t> exits;            // by node: a set of Exit
    std::vector<NodeId> callable;          // the code whose address is taken, other than interrupt routines
    std::vector<NodeId> dispatchers;       // those of `callable` that have that InterruptRole
};

}  // namespace

Graph buildGraph(const assembler::Assembled& assembled, const InterruptSubs& interruptSubs) {
    return GraphBuilder(assembled, interruptSubs).run();
}

}  // namespace poly8::stack
