// Sizes the stores in which suspended coroutines keep their parts of the stack.
//
// A task's part is what lies between its first instruction and its call of `yield`, so the size is the longest such
// path in the program's graph. All tasks get the same size. If there is a recursion on the way, no size is sure to be
// enough, and the stores get a share of the spare memory.
//
// The size is an estimate that is enforced as the program runs: `yield` stops the program if a task's part does not
// fit. A feedback edge is the call at which a recursion was cut for the measurement, and its `cycleBytes` are one
// level.
#include "backends/stack/task_stores.hpp"

#include <algorithm>

#include "stdlib/names.hpp"
#include "support/internal_error.hpp"

namespace poly8::stack {
namespace {

constexpr uint32_t kMostTasks = 64;  // the library's coroutines.MAX_TASKS
constexpr std::string_view kSegment = "uncleared";

// A task that may yield inside a recursion gets room for at least this many levels, as docs/stack.md promises.
constexpr int32_t kLeastLevelsOfRecursion = 8;

// Such a task gets an equal share of the spare memory instead, if that is more. On the 6502 that leaves stores for 16
// tasks. On the 68000 all tasks have one, and half of the memory is left to the stack.
constexpr uint32_t kSharesOf6502 = 16;
constexpr uint32_t kSharesOf68000 = 2 * kMostTasks;

// A 68000 task's store also holds eleven registers and a count, for which this is a round allowance. That CPU has the
// memory for a generous store, which lets a task go deeper than was measured.
constexpr int32_t kRegisterBytesOf68000 = 64;
constexpr int32_t kLeastBytesOf68000 = 192;
constexpr uint32_t kMostShareOf68000 = 16384;

// On the 6502 the return address of `yield` is kept in the task list instead. The store begins with one byte that
// counts the others, which is also what limits its size.
constexpr int32_t kReturnAddressBytesOf6502 = 2;
constexpr int32_t kCountBytesOf6502 = 1;
constexpr uint32_t kMostBytesOf6502 = 255;

// Fewer tasks are of no use. If not even their stores fit, the layout reports that the program is too large.
constexpr uint32_t kFewestTasks = 2;

// Left free for what the second assembly adds besides the stores, such as guards.
constexpr uint32_t kSlackBytes = 128;

struct DepthAtYield {
    int32_t bytes = 0;      // from a task's first instruction to that of `yield`
    bool recurses = false;  // so `bytes` is only enough for the least number of levels
};

DepthAtYield findDepthAtYield(const assembler::Assembled& assembled, const Graph& graph, const Paths& paths) {
    // The 68000's `yield` may be inlined, but not the assembly that it calls.
    const char* name = assembled.program.machine.is6502() ? library::kYield : library::kLeaveTask;
    const std::optional<uint32_t> address = assembled.addressOf(name);
    const NodeId yield = address ? graph.nodeAt(*address) : kNone;
    if (yield == kNone) return {};

    // Only the paths that end there count. A task is started through a pointer, so they begin at anyAddressTaken(): the
    // node that every call through a pointer goes to, and that leads to all code whose address is taken.
    std::vector finalBytes(graph.size(), kNoPath);
    finalBytes[yield] = 0;
    const Depths depths = paths.longestTo(finalBytes);
    const int32_t longestPath = std::max(depths.bytes[graph.anyAddressTaken()], 0);

    int32_t recursionBytes = 0;
    bool recurses = false;
    for (const FeedbackEdge& feedback : paths.feedbackEdges()) {
        const Edge& edge = graph.edges[feedback.edge];
        const bool leadsToYield = depths.bytes[edge.to] != kNoPath;

        // Only the compiler's own cycles are given room to go round. One in assembly counts for a single trip.
        if (!leadsToYield || !graph.isGenerated(edge.from)) continue;

        // A call through a pointer only looks like a recursion, because it might lead to the task itself.
        const bool isDirect = edge.to != graph.anyAddressTaken();
        const int32_t levels = isDirect ? kLeastLevelsOfRecursion : 1;
        recursionBytes = std::max(recursionBytes, levels * feedback.cycleBytes);
        if (isDirect) recurses = true;
    }
    return {longestPath + recursionBytes, recurses};
}

// What is left of the memory that holds the variables.
uint32_t freeBytes(const assembler::Assembled& assembled) {
    const auto& segments = assembled.segments;
    const auto variables = std::ranges::find(segments, kSegment, &assembler::PlacedSegment::name);
    const AddressRange memory = assembled.program.regions[variables->region.value()].range;

    uint32_t end = memory.first;
    for (const assembler::PlacedSegment& segment : segments)
        if (segment.region == variables->region) end = std::max(end, segment.start + segment.size);
    return memory.last + 1 - std::min(end + kSlackBytes, memory.last + 1);
}

// Memory is scarce, so the number of stores gives way.
void sizeFor6502(const assembler::Assembled& assembled, DepthAtYield depth, Usage& usage) {
    // Tasks that yield only from their own sub have nothing to keep, and need no stores.
    if (depth.bytes <= kReturnAddressBytesOf6502) return;

    const uint32_t free = freeBytes(assembled);
    const uint32_t needed = depth.bytes - kReturnAddressBytesOf6502 + kCountBytesOf6502;
    const uint32_t share = depth.recurses ? free / kSharesOf6502 : 0;
    usage.taskBytes = std::min(std::max(needed, share), kMostBytesOf6502);
    usage.taskCount = std::clamp(free / usage.taskBytes, kFewestTasks, kMostTasks);
}

// The spare memory is the stack's own room.
void sizeFor68000(DepthAtYield depth, Usage& usage) {
    const uint32_t needed = std::max(depth.bytes + kRegisterBytesOf68000, kLeastBytesOf68000);
    const uint32_t share = depth.recurses ? usage.room.value_or(0) / kSharesOf68000 : 0;
    const uint32_t evenShare = share - share % 2;  // stores are copied by words, so each must begin at an even address
    usage.taskBytes = std::max(needed, std::min(evenShare, kMostShareOf68000));
    usage.taskCount = kMostTasks;
}

}  // namespace

void sizeTaskStores(const assembler::Assembled& assembled, const Graph& graph, const Paths& paths, Usage& usage) {
    const DepthAtYield depth = findDepthAtYield(assembled, graph, paths);
    if (assembled.program.machine.is6502())
        sizeFor6502(assembled, depth, usage);
    else
        sizeFor68000(depth, usage);
}

void addTaskStores(const Usage& usage, assembler::Program& program) {
    const auto defineConstant = [&](const std::string& name, uint32_t value) {
        program.add({.name = name,
                     .shownName = name,
                     .kind = assembler::SymbolKind::Constant,
                     .definition = assembler::number(static_cast<int32_t>(value))});
    };
    defineConstant(library::kTaskBytesLabel, usage.taskBytes);
    defineConstant(library::kTaskCountLabel, usage.taskCount);

    const uint32_t size = usage.taskBytes * usage.taskCount;
    const assembler::SymbolId stores = program.add({.name = library::kTaskStoresLabel,
                                                    .shownName = library::kTaskStoresLabel,
                                                    .kind = assembler::SymbolKind::Variable,
                                                    .size = size});

    // The library empties a task's store when it adds the task, so start-up code need not clear them.
    const auto variables = std::ranges::find(program.segments, kSegment, &assembler::Segment::name);
    ensure(variables != program.segments.end(), "the program has no segment for uncleared variables");
    variables->chunks.push_back({stores,
                                 {{assembler::Align{program.machine.wordAlignment()}},
                                  {assembler::Label{stores}},
                                  {assembler::Reserve{size}}}});
}

}  // namespace poly8::stack
