#include "backends/stack/graph.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace poly8::stack {
namespace {

using assembler::Line;
using assembler::LineKind;
using assembler::SymbolId;

// An allowance for a routine in the system's ROM, whose code is not here to be read: about what the KERNAL's CHROUT
// takes as it scrolls the screen.
constexpr int32_t kSystemRoutine = 16;
constexpr uint32_t kVectorTableOf68000 = 256;

// The ways in which a routine can end.
enum Ending : uint8_t { Returns = 1, EndsInterrupt = 2, LeavesProgram = 4 };

class GraphBuilder {
public:
    GraphBuilder(const assembler::Assembled& whole, const InterruptSubs& subs)
        : assembled(whole), machine(whole.program.machine), interruptSubs(subs) {}

    Graph run() {
        decode();
        for (NodeId node = 0; node < graph.anyAddressed; ++node) addEdges(node);
        findStarts();
        sortAddressed();
        redirectInterruptCode();
        return std::move(graph);
    }

private:
    void decode() {
        std::vector<const Line*> instructions;
        for (const assembler::PlacedSegment& segment : assembled.segments)
            for (const Line& line : segment.lines) {
                if (line.kind == LineKind::Instruction) instructions.push_back(&line);
                if (line.kind == LineKind::Datum && line.value.symbol < SymbolId::Here) data.push_back(&line);
                if (line.kind == LineKind::Label) labelled.push_back(line.address);
            }
        std::ranges::stable_sort(instructions, {}, &Line::address);
        std::ranges::stable_sort(data, {}, &Line::address);
        std::ranges::sort(labelled);

        graph.steps = machine.is6502() ? decode6502(assembled, instructions) : decode68000(assembled, instructions);
        graph.anyAddressed = graph.size();
        anyHandler = graph.size() + 1;
        anyEntrance = graph.size() + 2;
        graph.steps.resize(anyEntrance + 1, {.action = Action::Jumps});
        graph.uses.resize(graph.size());
        endings.resize(graph.size());
        graph.firstEdges = {0};
    }

    NodeId nodeOf(SymbolId symbol) const {
        if (symbol >= SymbolId::Here) return kNone;
        const std::optional<int64_t> value = assembled.value(symbol);
        const bool isLabel = !assembled.program[symbol].definition;
        return value && isLabel ? graph.at(static_cast<uint32_t>(*value)) : kNone;
    }

    // The instruction that runs after this one, if control can get there.
    NodeId following(NodeId node) const {
        if (node + 1 == graph.anyAddressed) return kNone;
        const Step& step = graph.steps[node];
        const Line& line = *step.line;
        const Line& next = *graph.steps[node + 1].line;
        const bool adjoins = line.address + line.size == next.address;

        // A call may have its arguments after it.
        if (line.chunk == next.chunk) return adjoins || step.action == Action::Calls ? node + 1 : kNone;

        // Start-up code runs into the program. A branch that ends a sub is always taken, and such a call never returns.
        const bool isStartup = line.chunk->owner == SymbolId::None;
        return adjoins && (isStartup || step.action == Action::Continues) ? node + 1 : kNone;
    }

    void addEdges(NodeId node) {
        const Step& step = graph.steps[node];
        graph.uses[node] = std::max(step.pushed, 0);
        if (step.action == Action::Returns) endings[node] = Returns;
        if (step.action == Action::EndsInterrupt) endings[node] = EndsInterrupt;

        const bool isCall = step.action == Action::Calls;
        if (isCall || step.action == Action::Continues || step.action == Action::Branches)
            if (const NodeId next = following(node); next != kNone)
                graph.edges.push_back({node, next, isCall ? 0 : step.pushed});
        if (isCall || step.action == Action::Jumps || step.action == Action::Branches)
            for (const NodeId target : targetsOf(node)) graph.edges.push_back({node, target, step.pushed, isCall});
        graph.firstEdges.push_back(static_cast<EdgeId>(graph.edges.size()));
    }

    std::vector<NodeId> targetsOf(NodeId node) {
        const Step& step = graph.steps[node];
        if (step.aim == Aim::Table) return entriesAt(step.target);
        if (step.aim == Aim::Pointer) return {graph.anyAddressed};

        const NodeId target = graph.at(step.target);
        if (target == kNone) {
            graph.uses[node] += machine.hasKernal ? kSystemRoutine : 0;
            if (step.action == Action::Jumps && step.line->handWritten) endings[node] = LeavesProgram;
            return {};
        }

        // The 6502 calls through a pointer by calling a jump.
        const Step& first = graph.steps[target];
        return {first.action == Action::Jumps && first.aim == Aim::Pointer ? graph.anyAddressed : target};
    }

    // A table holds addresses up to the next label, or else jumps.
    std::vector<NodeId> entriesAt(uint32_t table) const {
        const auto nextLabel = std::ranges::upper_bound(labelled, table);
        const uint32_t end = nextLabel == labelled.end() ? UINT32_MAX : *nextLabel;
        std::vector<NodeId> entries;
        for (auto datum = std::ranges::lower_bound(data, table, {}, &Line::address);
             datum != data.end() && (*datum)->address < end; ++datum)
            entries.push_back(nodeOf((*datum)->value.symbol));
        for (NodeId jump = graph.at(table); jump < graph.anyAddressed && graph.steps[jump].action == Action::Jumps &&
                                            graph.steps[jump].line->address < end;
             ++jump)
            entries.push_back(jump);
        std::erase(entries, kNone);
        return entries;
    }

    void findStarts() {
        if (const NodeId entry = graph.at(assembled.entry()); entry != kNone) graph.starts.push_back(entry);
        for (NodeId node = 0; node + 1 < graph.anyAddressed; ++node)
            if (graph.steps[node].action == Action::SetsStack) graph.starts.push_back(node + 1);

        // A library's host enters it wherever nothing else does.
        if (assembled.program.settings.outputType != OutputType::Library) return;
        std::vector<bool> isReached(graph.size());
        for (const Edge& edge : graph.edges) isReached[edge.to] = true;
        for (NodeId node = 0; node < graph.anyAddressed; ++node)
            if (!isReached[node]) graph.starts.push_back(node);
    }

    // Gives each instruction the endings of all that it can come to without a call.
    void spreadEndings() {
        std::vector<Edge> backwards;
        std::ranges::copy_if(graph.edges, std::back_inserter(backwards), [](const Edge& edge) { return !edge.isCall; });
        std::ranges::sort(backwards, {}, &Edge::to);

        std::vector<NodeId> changed;
        for (NodeId node = 0; node < graph.size(); ++node)
            if (endings[node] != 0) changed.push_back(node);
        while (!changed.empty()) {
            const NodeId node = changed.back();
            changed.pop_back();
            for (const Edge& edge : std::ranges::equal_range(backwards, node, {}, &Edge::to)) {
                if ((endings[node] & ~endings[edge.from]) != 0) changed.push_back(edge.from);
                endings[edge.from] |= endings[node];
            }
        }
    }

    bool isVector(uint32_t address) const {
        if (machine.vectors) return address >= *machine.vectors;
        return machine.rom && !machine.is6502() && address < machine.rom->first + kVectorTableOf68000;
    }

    // The code whose address is taken, and whether a vector holds it. The generator's own tables are not among it.
    std::map<NodeId, bool> findAddressed() const {
        std::map<NodeId, bool> addressed;
        const auto note = [&](SymbolId symbol, const Line& line) {
            const NodeId node = nodeOf(symbol);
            if (node == kNone || graph.steps[node].line->address == assembled.entry()) return;
            if (!line.handWritten && assembled.program[symbol].kind == assembler::SymbolKind::Local) return;
            addressed[node] |= line.kind == LineKind::Datum && isVector(line.address);
        };
        for (const Line* datum : data) note(datum->value.symbol, *datum);
        for (NodeId node = 0; node < graph.anyAddressed; ++node) note(graph.steps[node].named, *graph.steps[node].line);
        return addressed;
    }

    // Code that never returns, but ends an interrupt or hands it to the system, is where an interrupt begins.
    void sortAddressed() {
        const std::map<NodeId, bool> addressed = findAddressed();
        if (!addressed.empty()) spreadEndings();
        std::vector<NodeId> entrances;
        for (const auto& [node, isVectored] : addressed) {
            if (isVectored) {
                const bool isIgnored = graph.steps[node].action == Action::EndsInterrupt;
                if (!isIgnored && (machine.is6502() || endings[node] != 0)) graph.vectored.push_back(node);
            } else if (endings[node] != 0 && (endings[node] & Returns) == 0) {
                graph.installed.push_back(node);
            } else {
                graph.edges.push_back({graph.anyAddressed, node});
                if (const auto sub = interruptSubs.find(ownerOf(node)); sub != interruptSubs.end())
                    (sub->second ? entrances : graph.handlers).push_back(node);
            }
        }
        graph.firstEdges.push_back(static_cast<EdgeId>(graph.edges.size()));

        for (const NodeId handler : graph.handlers) graph.edges.push_back({anyHandler, handler});
        graph.firstEdges.push_back(static_cast<EdgeId>(graph.edges.size()));
        entrances.push_back(anyHandler);
        for (const NodeId entrance : entrances) graph.edges.push_back({anyEntrance, entrance});
        graph.firstEdges.push_back(static_cast<EdgeId>(graph.edges.size()));
    }

    // Code that only interrupts run can only call what may run in one.
    void redirectInterruptCode() {
        const std::vector<bool> isInProgram = findReached(graph, graph.starts);
        for (Edge& edge : graph.edges) {
            if (edge.to != graph.anyAddressed) continue;
            const auto sub = interruptSubs.find(ownerOf(edge.from));
            if (sub != interruptSubs.end() && sub->second)
                edge.to = anyHandler;
            else if (!isInProgram[edge.from])
                edge.to = graph.steps[edge.from].line->handWritten ? anyEntrance : anyHandler;
        }
    }

    std::string ownerOf(NodeId node) const { return assembled.qualifiedName(graph.steps[node].line->chunk->owner); }

    const assembler::Assembled& assembled;
    const Machine& machine;
    const InterruptSubs& interruptSubs;
    Graph graph;
    NodeId anyHandler = kNone;
    NodeId anyEntrance = kNone;      // or handler
    std::vector<const Line*> data;   // the values that name a symbol, by address
    std::vector<uint32_t> labelled;  // addresses, in order
    std::vector<uint8_t> endings;    // by node
};

}  // namespace

NodeId Graph::at(uint32_t address) const {
    const std::span instructions(steps.data(), anyAddressed);
    const auto found =
        std::ranges::lower_bound(instructions, address, {}, [](const Step& step) { return step.line->address; });
    if (found == instructions.end() || found->line->address != address) return kNone;
    return static_cast<NodeId>(found - instructions.begin());
}

std::vector<NodeId> Graph::interruptStarts() const {
    std::vector<NodeId> all = vectored;
    all.insert(all.end(), installed.begin(), installed.end());
    all.insert(all.end(), handlers.begin(), handlers.end());
    return all;
}

Graph buildGraph(const assembler::Assembled& assembled, const InterruptSubs& interruptSubs) {
    return GraphBuilder(assembled, interruptSubs).run();
}

std::vector<bool> findReached(const Graph& graph, std::vector<NodeId> waiting) {
    std::vector<bool> isReached(graph.size());
    while (!waiting.empty()) {
        const NodeId node = waiting.back();
        waiting.pop_back();
        if (isReached[node]) continue;
        isReached[node] = true;
        for (EdgeId edge = graph.beginOf(node); edge < graph.endOf(node); ++edge)
            waiting.push_back(graph.edges[edge].to);
    }
    return isReached;
}

std::vector<bool> findReturning(const Graph& graph) {
    std::vector<bool> mayReturn(graph.size());
    const auto returns = [&](NodeId node) -> bool {
        const Action action = graph.steps[node].action;
        const auto edges = std::span(graph.edges).subspan(graph.beginOf(node), graph.endOf(node) - graph.beginOf(node));
        const auto leadsOn = [&](const Edge& edge) -> bool { return mayReturn[edge.to]; };
        if (node >= graph.anyAddressed || action == Action::Returns || action == Action::EndsInterrupt) return true;
        if (action == Action::Calls)
            return std::ranges::all_of(edges, leadsOn) && !std::ranges::all_of(edges, &Edge::isCall);

        // A target without an edge is the system's.
        const bool leaves =
            (action == Action::Jumps && edges.empty()) || (action == Action::Branches && edges.size() < 2);
        return leaves || std::ranges::any_of(edges, leadsOn);
    };

    const std::vector<std::vector<EdgeId>> arrivals = findArrivals(graph);
    std::vector<NodeId> waiting(graph.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    while (!waiting.empty()) {
        const NodeId node = waiting.back();
        waiting.pop_back();
        if (mayReturn[node] || !returns(node)) continue;
        mayReturn[node] = true;
        for (const EdgeId edge : arrivals[node]) waiting.push_back(graph.edges[edge].from);
    }
    return mayReturn;
}

std::vector<std::vector<EdgeId>> findArrivals(const Graph& graph) {
    std::vector<std::vector<EdgeId>> arrivals(graph.size());
    for (EdgeId edge = 0; edge < graph.edges.size(); ++edge) arrivals[graph.edges[edge].to].push_back(edge);
    return arrivals;
}

}  // namespace poly8::stack
