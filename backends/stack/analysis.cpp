// Adds up the worst case for the stack, and finds how much room there is for it. The worst case has three parts:
//
//   what the system took before it started the program
//   + the longest path from any start of the program
//   + the longest paths of all the interrupts that can be active at once
//
// The paths come from the graph of the program's instructions. The system's ROM is not in that graph, so fixed
// allowances stand for it.
//
// A "vectored" interrupt routine is named by one of the CPU's vectors in the image. An "installed" one is put in a
// vector as the program runs. A "handler" is an ordinary sub that either, or the system, calls through a pointer. How
// many can be active at once is assumed from the usual practice, as each function below says, and is not proved.
#include "backends/stack/analysis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "backends/stack/restarts.hpp"
#include "machine/reserved_memory.hpp"

namespace poly8::stack {
namespace {

// Allowances for the system under a 6502 program. They are those of a C64.
constexpr int32_t kHostBytes = 11;           // BASIC's frames at a SYS
constexpr int32_t kKernalEntryBytes = 6;     // the CPU's three, and A, X and Y, before an interrupt reaches its vector
constexpr int32_t kKernalHandlerBytes = 12;  // all that an interrupt takes which the KERNAL handles by itself

// What the CPU pushes at an interrupt: the program counter and the status.
constexpr int32_t kInterruptBytesOf6502 = 3;
constexpr int32_t kInterruptBytesOf68000 = 6;

InterruptSubs interruptSubsOf(const ir::Module& module) {
    InterruptSubs subs;
    for (const ir::FunctionId id : module.functionIds()) {
        const ir::Function& function = module[id];
        if (!function.is(ir::InInterrupt)) continue;

        const bool isDispatcher = function.is(ir::Handler) && function.is(ir::FromLibrary);
        subs.emplace(module[function.symbol].name, isDispatcher ? InterruptRole::Dispatcher : InterruptRole::Handler);
    }
    return subs;
}

// What is on the stack when an interrupt reaches the program's code.
int32_t interruptEntryBytes(const Machine& machine) {
    if (!machine.is6502()) return kInterruptBytesOf68000;
    return machine.hasKernal ? kKernalEntryBytes : kInterruptBytesOf6502;
}

}  // namespace

Analysis::Analysis(const assembler::Assembled& assembled, const ir::Module& module, const Sources& sources)
    : graph(buildGraph(assembled, interruptSubsOf(module))),
      paths(graph),
      depths(paths.longestTo(graph.ownBytes)),
      restarts(findRestarts(graph, paths)),
      assembled(assembled),
      machine(assembled.program.machine),
      sources(sources) {}

Usage Analysis::measure() {
    Usage usage{.interrupts = depthOfAllInterrupts()};
    if (const NodeId start = deepestOf(graph.starts); start != kNone) usage.calls = depths.bytes[start];

    // A 6502's stack is always page 1. A ROM starts from a reset with all of it, and anything else is called.
    if (machine.is6502()) {
        const bool startsFromReset = machine.rom && assembled.program.settings.outputType != OutputType::Library;
        usage.host = startsFromReset ? 0 : kHostBytes;
        usage.room = findRoom(kStackPage.first, kStackPage.last + 1);
        return usage;
    }

    // A 68000 program's first instruction loads the stack pointer. A library has none such: it runs on its caller's
    // stack, whose size is unknown.
    if (graph.starts.empty()) return usage;
    const Node& entry = graph.nodes[graph.starts.front()];
    if (entry.action == Action::SetsStack) usage.room = findRoom(endOfSegmentsBelow(entry.target), entry.target);
    return usage;
}

// kNone if the list is empty.
NodeId Analysis::deepestOf(const std::vector<NodeId>& nodes) const {
    if (nodes.empty()) return kNone;
    return *std::ranges::max_element(nodes, {}, [&](NodeId node) { return depths.bytes[node]; });
}

// The edges of the longest path from the node. Only those between strongly connected components are listed, which
// include all the calls. Empty for kNone.
std::vector<EdgeId> Analysis::deepestPathFrom(NodeId node) const {
    std::vector<EdgeId> path;
    while (node != kNone && depths.via[node] != kNone) {
        path.push_back(depths.via[node]);
        node = graph.edges[path.back()].to;
    }
    return path;
}

// ---- Interrupts

int32_t Analysis::depthOfInterrupt(NodeId routine) const {
    return routine == kNone ? 0 : interruptEntryBytes(machine) + depths.bytes[routine];
}

// An NMI may interrupt an IRQ, and a 68000's higher level a lower one, so the depths of all vectors add up.
int32_t Analysis::depthOfVectoredInterrupts() const {
    // Every vector whose routine calls a handler through a pointer has been measured with the deepest handler. But a
    // program gives each vector a handler of its own. So the second such vector is charged for the second deepest
    // instead, and so on. The zeros are for when the handlers run out.
    std::vector<int32_t> handlerDepths(graph.vectored.size(), 0);
    for (const NodeId handler : graph.handlers) handlerDepths.push_back(depths.bytes[handler]);
    std::ranges::sort(handlerDepths, std::greater{});

    const auto entersHandler = [&](EdgeId edge) {
        const NodeId target = graph.edges[edge].to;
        return target == graph.anyHandler() || target == graph.anyDispatcherOrHandler();
    };

    int32_t total = 0;
    size_t handlersCharged = 0;
    for (const NodeId routine : graph.vectored) {
        total += depthOfInterrupt(routine);
        if (!std::ranges::any_of(deepestPathFrom(routine), entersHandler)) continue;

        total += handlerDepths[handlersCharged] - handlerDepths.front();
        ++handlersCharged;
    }
    return total;
}

// A program may have many routines to install, such as one for each raster line, but only two are active at once: one
// for the IRQ and one for the NMI. Which serves which is unknown, so the two deepest count.
int32_t Analysis::depthOfInstalledInterrupts() const {
    const NodeId deepest = deepestOf(graph.installed);
    const std::vector<EdgeId> deepestPath = deepestPathFrom(deepest);

    // A routine whose path ends in the same code is taken for another form of the same interrupt, such as the library's
    // two ways to call one handler.
    std::vector<NodeId> others = graph.installed;
    std::erase_if(others, [&](NodeId other) {
        if (other == deepest) return true;
        const std::vector<EdgeId> path = deepestPathFrom(other);
        return !path.empty() && !deepestPath.empty() && path.back() == deepestPath.back();
    });

    // The KERNAL's own handler runs until the program installs one, and often after it.
    const int32_t kernal = machine.hasKernal ? kKernalHandlerBytes : 0;
    return std::max(depthOfInterrupt(deepest), kernal) + depthOfInterrupt(deepestOf(others));
}

int32_t Analysis::depthOfAllInterrupts() const {
    // The system may also call a handler with no routine of the program's in between.
    const int32_t calledBySystem = depthOfInterrupt(deepestOf(graph.handlers));
    return std::max(depthOfVectoredInterrupts() + depthOfInstalledInterrupts(), calledBySystem);
}

// ---- The room

// A 68000's stack grows down from `top` towards the variables, or the code if that is in RAM too. The segment "stack"
// only marks the least room of the stack itself.
uint32_t Analysis::endOfSegmentsBelow(uint32_t top) const {
    uint32_t end = machine.ram ? machine.ram->first : 0;
    for (const assembler::PlacedSegment& segment : assembled.segments)
        if (segment.name != "stack" && segment.size != 0 && segment.start < top)
            end = std::max(end, segment.start + segment.size);
    return std::min(end, top);
}

// How much of the memory from `bottom` up to `top` the stack may use. It must stop above the highest memory-mapped
// variable there, or anything that the program writes at a constant address. Sets `lowestAddress` and `obstacle`.
uint32_t Analysis::findRoom(uint32_t bottom, uint32_t top) {
    lowestAddress = bottom;
    for (const Reservation& reserved : assembled.program.settings.reserved) {
        // An open-ended range runs to the end of memory only because its size is unknown. It would leave no stack.
        if (reserved.kind == Reservation::Kind::OpenEnded) continue;
        if (reserved.range.first >= top || reserved.range.last < lowestAddress) continue;

        lowestAddress = std::min(reserved.range.last, top - 1) + 1;
        obstacle = &reserved;
    }
    return top - lowestAddress;
}

// ---- The error

// Walks the deepest path. The place to blame is the user's last call or push that begins while the stack still has
// room, since the overflow happens in it, or in library code below it.
Analysis::Blame Analysis::findBlame(const Usage& usage) const {
    // The path is that of whichever takes more, the program or its interrupts. All else counts as taken before it.
    const bool blamesInterrupts = usage.interrupts > usage.calls;
    const NodeId start = deepestOf(blamesInterrupts ? graph.interruptStarts() : graph.starts);
    int32_t used = usage.deepest() - (blamesInterrupts ? usage.interrupts : usage.calls);

    Blame blame;
    for (const EdgeId id : deepestPathFrom(start)) {
        const Edge& edge = graph.edges[id];
        const bool beginsWithinRoom = used <= static_cast<int64_t>(*usage.room);
        used += edge.bytes;
        if (edge.isCall) ++blame.callCount;
        if (edge.bytes <= 0 || !graph.isInstruction(edge.from)) continue;

        const Span span = graph.lineOf(edge.from).span;
        if (!isUsers(span)) continue;
        if (!blame.first.valid()) blame.first = span;
        if (beginsWithinRoom || !blame.last.valid()) blame.last = span;
    }

    // If none of the user's code is on the path, the cause is the variable that left so little room.
    if (!blame.last.valid() && obstacle != nullptr) blame.last = obstacle->span;
    return blame;
}

void Analysis::reportOverflow(const Usage& usage, Diagnostics& diagnostics) const {
    const Blame blame = findBlame(usage);

    // Only a 68000's stack gains the memory that variables give up.
    const char* lastAdvice = machine.is6502() ? "let subs end in `goto`" : "have fewer variables";
    Diagnostic& error = diagnostics.error(
        blame.last, fmt::format("the stack overflows here: the program needs {} bytes of it, and there are {}; nest "
                                "fewer calls, push less, or {}",
                                usage.deepest(), *usage.room, lastAdvice));

    if (blame.first.valid() && blame.first.begin != blame.last.begin)
        error.note(blame.first, fmt::format("the deepest chain has {} calls, and begins here", blame.callCount));
    if (obstacle != nullptr)
        error.note(obstacle->span,
                   fmt::format("the stack ends at {}; give that another address", poly8::describe(*obstacle)));
    if (usage.interrupts != 0 || usage.host != 0)
        error.note({}, fmt::format("calls and pushes take {} bytes, interrupts {} and the system {}", usage.calls,
                                   usage.interrupts, usage.host));
}

}  // namespace poly8::stack
