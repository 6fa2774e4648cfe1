#include "backends/stack/analysis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "backends/stack/restarts.hpp"

#include "machine/reserved_memory.hpp"

namespace poly8::stack {
namespace {

// Allowances for the system under a 6502 program, which are those of a C64: BASIC's frames at a SYS, what the CPU and
// the KERNAL push before an interrupt reaches its vector, and all that the KERNAL's own handler takes.
constexpr int32_t kHost = 11;
constexpr int32_t kSystemEntry = 6;
constexpr int32_t kSystemInterrupt = 12;

constexpr int32_t kInterruptOf6502 = 3;
constexpr int32_t kInterruptOf68000 = 6;

InterruptSubs interruptSubsOf(const ir::Module& module) {
    InterruptSubs names;
    for (const ir::FunctionId id : module.functionIds())
        if (module[id].is(ir::InInterrupt))
            names.emplace(module[module[id].symbol].name, module[id].is(ir::Handler) && module[id].is(ir::FromLibrary));
    return names;
}

}  // namespace

Analysis::Analysis(const assembler::Assembled& whole, const ir::Module& module, const Sources& texts)
    : graph(buildGraph(whole, interruptSubsOf(module))),
      paths(graph),
      depths(paths.heaviest(graph.uses)),
      restarts(findRestarts(graph, paths)),
      assembled(whole),
      machine(whole.program.machine),
      sources(texts) {}

Usage Analysis::measure() {
    Usage usage{.interrupts = interruptDepth()};
    if (const NodeId start = deepestOf(graph.starts); start != kNone) usage.calls = depths.bytes[start];

    const bool isLibrary = assembled.program.settings.outputType == OutputType::Library;
    if (machine.is6502()) {
        usage.host = machine.rom && !isLibrary ? 0 : kHost;
        floor = aboveFixedMemory(kStackPage.first, kStackPage.last + 1);
        usage.room = kStackPage.last + 1 - floor;
    } else if (!graph.starts.empty() && graph.steps[graph.starts[0]].action == Action::SetsStack) {
        const uint32_t top = graph.steps[graph.starts[0]].target;
        floor = aboveFixedMemory(floorBelow(top), top);
        usage.room = top - floor;
    }
    return usage;
}

// The stack may not grow into a memory-mapped variable, or into what the program writes by number.
uint32_t Analysis::aboveFixedMemory(uint32_t lowest, uint32_t top) {
    for (const Reservation& each : assembled.program.settings.reserved) {
        if (each.kind == Reservation::Kind::OpenEnded || each.range.first >= top || each.range.last < lowest) continue;
        lowest = std::min(each.range.last, top - 1) + 1;
        beneath = &each;
    }
    return lowest;
}

// The error stands at the program's last call or push on the deepest path that still fits.
void Analysis::refuse(const Usage& usage, Diagnostics& diagnostics) const {
    const bool blamesInterrupts = usage.interrupts > usage.calls;
    int32_t used = usage.deepest() - (blamesInterrupts ? usage.interrupts : usage.calls);
    const NodeId start = deepestOf(blamesInterrupts ? graph.interruptStarts() : graph.starts);
    Span first;
    Span last;
    size_t callCount = 0;
    for (const EdgeId id : pathFrom(start)) {
        const Edge& edge = graph.edges[id];
        const assembler::Line* line = graph.steps[edge.from].line;
        const bool fits = used <= static_cast<int64_t>(*usage.room);
        used += edge.bytes;
        callCount += edge.isCall ? 1 : 0;
        if (edge.bytes <= 0 || line == nullptr || !isOwn(line->span)) continue;
        if (!first.valid()) first = line->span;
        if (fits || !last.valid()) last = line->span;
    }

    if (!last.valid() && beneath != nullptr) last = beneath->span;
    Diagnostic& error = diagnostics.error(
        last, fmt::format("the stack overflows here: the program needs {} bytes of it, and there are {}; nest "
                          "fewer calls, push less{}",
                          usage.deepest(), *usage.room,
                          machine.is6502() ? ", or let subs end in `goto`" : ", or have fewer variables"));
    if (first.valid() && first.begin != last.begin)
        error.note(first, fmt::format("the deepest chain has {} calls, and begins here", callCount));
    if (beneath != nullptr)
        error.note(beneath->span,
                   fmt::format("the stack ends at {}; give that another address", poly8::describe(*beneath)));
    if (usage.interrupts != 0 || usage.host != 0)
        error.note({}, fmt::format("calls and pushes take {} bytes, interrupts {} and the system {}", usage.calls,
                                   usage.interrupts, usage.host));
}

NodeId Analysis::deepestOf(const std::vector<NodeId>& nodes) const {
    NodeId deepest = kNone;
    for (const NodeId node : nodes)
        if (node != kNone && (deepest == kNone || depths.bytes[node] > depths.bytes[deepest])) deepest = node;
    return deepest;
}

std::vector<EdgeId> Analysis::pathFrom(NodeId node) const {
    std::vector<EdgeId> path;
    for (; node != kNone && depths.via[node] != kNone; node = graph.edges[path.back()].to)
        path.push_back(depths.via[node]);
    return path;
}

// Each vector may interrupt the others.
int32_t Analysis::interruptDepth() const {
    const int32_t entry = !machine.is6502() ? kInterruptOf68000 : machine.hasKernal ? kSystemEntry : kInterruptOf6502;
    const auto depthOf = [&](NodeId node) { return node == kNone ? 0 : entry + depths.bytes[node]; };

    // Two vectors that each call a handler through a pointer are taken to call different ones.
    std::vector<int32_t> handlerDepths(graph.vectored.size());
    for (const NodeId handler : graph.handlers) handlerDepths.push_back(depths.bytes[handler]);
    std::ranges::sort(handlerDepths, std::greater{});
    const auto isToPointer = [&](EdgeId edge) { return graph.edges[edge].to > graph.anyAddressed; };
    int32_t total = 0;
    size_t pointers = 0;
    for (const NodeId node : graph.vectored) {
        total += depthOf(node);
        if (std::ranges::any_of(pathFrom(node), isToPointer)) total -= handlerDepths[0] - handlerDepths[pointers++];
    }

    // Of the routines that the program installs, one may serve the IRQ and one the NMI. Two that end up in the
    // same code are two forms of one.
    const NodeId first = deepestOf(graph.installed);
    const std::vector<EdgeId> firstPath = pathFrom(first);
    std::vector<NodeId> others = graph.installed;
    std::erase_if(others, [&](NodeId other) {
        const std::vector<EdgeId> path = pathFrom(other);
        return other == first || (!path.empty() && !firstPath.empty() && path.back() == firstPath.back());
    });
    const int32_t system = machine.hasKernal ? kSystemInterrupt : 0;
    total += std::max(depthOf(first), system) + depthOf(deepestOf(others));

    // The system may also call a handler by itself.
    return std::max(total, depthOf(deepestOf(graph.handlers)));
}

// A 68000's stack runs down to the highest thing in the same memory.
uint32_t Analysis::floorBelow(uint32_t top) const {
    uint32_t highest = machine.ram ? machine.ram->first : 0;
    for (const assembler::PlacedSegment& segment : assembled.segments)
        if (segment.name != "stack" && segment.size != 0 && segment.start < top)
            highest = std::max(highest, segment.start + segment.size);
    return std::min(highest, top);
}

}  // namespace poly8::stack
