#include "backends/stack/task_stores.hpp"

#include <algorithm>

#include "support/internal_error.hpp"

namespace poly8::stack {
namespace {

constexpr uint32_t kMaxTasks = 64;
constexpr std::string_view kSegment = "uncleared";

// A task that may yield inside a recursion gets room for this many levels, and more where there is memory to spare: on
// the 6502 what leaves stores for 16 tasks, and on the 68000 what leaves half of the free memory to the stack.
constexpr int32_t kLevelsOfRecursion = 8;
constexpr uint32_t kSharesOf6502 = 16;
constexpr uint32_t kSharesOf68000 = 2 * kMaxTasks;

// A 68000 task also keeps its registers. It has the memory for a generous store, which lets it recurse further.
constexpr int32_t kRegistersOf68000 = 64;
constexpr int32_t kLeastOf68000 = 192;
constexpr uint32_t kMostOf68000 = 16384;

// The task list holds the address at which a 6502 task goes on, and its store begins with a count of the other bytes.
constexpr int32_t kReturnAddressOf6502 = 2;
constexpr uint32_t kMostOf6502 = 255;

// For what the second assembly adds, such as guards.
constexpr uint32_t kSpareBytes = 128;

// From a task's first instruction to that of `yield`.
struct Depth {
    int32_t bytes = 0;
    bool recurses = false;
};

Depth depthAtYield(const assembler::Assembled& assembled, const Graph& graph, const Paths& paths) {
    // The 68000's `yield` may be inlined, but not the assembly that it calls.
    const std::optional<uint32_t> yield =
        assembled.addressOf(assembled.program.machine.is6502() ? "coroutines.yield" : "coroutines.leave");
    if (!yield || graph.at(*yield) == kNone) return {};
    std::vector ends(graph.size(), Depths::kUnreached);
    ends[graph.at(*yield)] = 0;
    const Depths depths = paths.heaviest(ends);

    // A call through a pointer looks like a recursion, since it might lead to the task itself. It counts once.
    int32_t recursion = 0;
    bool recurses = false;
    for (const OpenEdge& open : paths.openEdges()) {
        const Edge& edge = graph.edges[open.edge];
        if (depths.bytes[edge.to] == Depths::kUnreached || !graph.isGenerated(edge.from)) continue;
        const bool isDirect = edge.to != graph.anyAddressed;
        recursion = std::max(recursion, open.level * (isDirect ? kLevelsOfRecursion : 1));
        recurses = recurses || isDirect;
    }
    return {std::max(depths.bytes[graph.anyAddressed], 0) + recursion, recurses};
}

// What is left of the memory that holds the variables.
uint32_t freeBytes(const assembler::Assembled& assembled) {
    const auto& segments = assembled.segments;
    const auto variables = std::ranges::find(segments, kSegment, &assembler::PlacedSegment::name);
    const AddressRange memory = assembled.program.regions[variables->region.value()].range;
    uint32_t end = memory.first;
    for (const assembler::PlacedSegment& segment : segments)
        if (segment.region == variables->region) end = std::max(end, segment.start + segment.size);
    return memory.last + 1 - std::min(end + kSpareBytes, memory.last + 1);
}

}  // namespace

void sizeTaskStores(const assembler::Assembled& assembled, const Graph& graph, const Paths& paths, Usage& usage) {
    const Depth depth = depthAtYield(assembled, graph, paths);
    if (!assembled.program.machine.is6502()) {
        const uint32_t needed = std::max(depth.bytes + kRegistersOf68000, kLeastOf68000);
        const uint32_t spare = depth.recurses ? usage.room.value_or(0) : 0;
        const uint32_t evenShare = spare / kSharesOf68000 / 2 * 2;
        usage.taskBytes = std::max(needed, std::min(evenShare, kMostOf68000));
        usage.taskCount = kMaxTasks;
    } else if (depth.bytes > kReturnAddressOf6502) {
        const uint32_t needed = depth.bytes - kReturnAddressOf6502 + 1;
        const uint32_t spare = depth.recurses ? freeBytes(assembled) : 0;
        usage.taskBytes = std::min(std::max(needed, spare / kSharesOf6502), kMostOf6502);

        // Two tasks are the fewest of any use. If those do not fit, the layout says so.
        usage.taskCount = std::clamp(freeBytes(assembled) / usage.taskBytes, 2U, kMaxTasks);
    }
}

void addTaskStores(const Usage& usage, assembler::Program& program) {
    const auto define = [&](const std::string& name, uint32_t value) {
        program.add({.name = name,
                     .shownName = name,
                     .kind = assembler::SymbolKind::Constant,
                     .definition = assembler::number(static_cast<int32_t>(value))});
    };
    define("prog8_task_bytes", usage.taskBytes);
    define("prog8_task_count", usage.taskCount);

    const uint32_t size = usage.taskBytes * usage.taskCount;
    const assembler::SymbolId stores = program.add({.name = "prog8_task_stores",
                                                    .shownName = "prog8_task_stores",
                                                    .kind = assembler::SymbolKind::Variable,
                                                    .size = size});
    const auto variables = std::ranges::find(program.segments, kSegment, &assembler::Segment::name);
    ensure(variables != program.segments.end(), "the program has no segment for uncleared variables");
    variables->chunks.push_back({stores,
                                 {{assembler::Align{program.machine.wordAlignment()}},
                                  {assembler::Label{stores}},
                                  {assembler::Reserve{size}}}});
}

}  // namespace poly8::stack
