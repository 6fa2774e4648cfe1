#include "backends/stack/stack.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "backends/stack/analysis.hpp"
#include "backends/stack/counted.hpp"
#include "backends/stack/guards.hpp"
#include "backends/stack/straight_runs.hpp"
#include "backends/stack/task_stores.hpp"
#include "stdlib/embedded.hpp"

namespace poly8::stack {
namespace {

using assembler::Assembled;
using assembler::Program;
using assembler::SymbolId;

constexpr std::string_view kOverflowRoutine = "prog8_stack_overflow";

// A stack of this size runs out only in a recursion that never ends. It is guarded only with the run-time checks.
constexpr uint32_t kAmpleStack = 1 << 20;

// The overflow routine takes some 40 bytes. A loaded program of which that would be over 1% halts without a word.
constexpr uint32_t kLeastProgramForMessage = 4096;

bool wantsMessage(const Assembled& assembled) {
    size_t size = 0;
    for (const assembler::PlacedSegment& segment : assembled.segments) size += segment.bytes.size();
    return assembled.program.machine.rom || assembled.program.settings.checks || size >= kLeastProgramForMessage;
}

// The machine's own text for the routine, or else its CPU's, goes after all other code.
SymbolId addOverflowRoutine(Program& program, Sources& sources) {
    std::vector<std::string> folders = program.machine.libraryFolders;
    folders.emplace_back(program.machine.is6502() ? "mos6502" : "m68k");
    const auto pathIn = [](const std::string& folder) { return fmt::format("{}/{}.asm", folder, kOverflowRoutine); };
    const std::string path = pathIn(*std::ranges::find_if(
        folders, [&](const std::string& each) { return embeddedFile(pathIn(each)).has_value(); }));
    const std::string text(embeddedFile(path).value());
    const Span span{sources.add("library:" + path, text, true), 0, static_cast<uint32_t>(text.size())};

    const std::string name(kOverflowRoutine);
    const SymbolId routine = program.add({.name = name, .shownName = name, .kind = assembler::SymbolKind::Sub});
    std::ranges::find(program.segments, "code", &assembler::Segment::name)
        ->chunks.push_back({routine,
                            {{assembler::Align{program.machine.wordAlignment()}},
                             {assembler::Label{routine}},
                             {assembler::InlineAssembly{text, routine}, span}}});
    return routine;
}

bool switchesTasks(const ir::Module& module) {
    return std::ranges::any_of(module.functionIds(), [&](ir::FunctionId id) {
        return module[id].is(ir::FromLibrary) && module[module[id].symbol].name.starts_with("coroutines.");
    });
}

// Null, with an error, if the calls and pushes cannot fit.
std::optional<CountedRecursions> checkDepth(const ir::Module& module, const Assembled& assembled,
                                            const Analysis& analysis, const Usage& usage, Diagnostics& diagnostics) {
    const auto room = static_cast<int32_t>(std::min<uint32_t>(usage.room.value_or(UINT32_MAX), INT32_MAX));
    if (usage.deepest() > room) {
        analysis.refuse(usage, diagnostics);
        return std::nullopt;
    }

    const int32_t others = usage.host + usage.interrupts;
    CountedRecursions counted =
        findCountedRecursions(module, assembled, analysis.graph, analysis.paths, analysis.depths, room - others);
    if (const auto& overflow = counted.overflow) {
        diagnostics.error(
            overflow->call,
            fmt::format("the stack overflows here: '{}' takes {} bytes a level, so this call needs at least "
                        "{} bytes of it, and there are {}; recurse less deeply, or use a loop",
                        overflow->sub, overflow->level, others + overflow->bytes, room));
        return std::nullopt;
    }

    // No run within the limit on steps could fill an ample stack.
    const bool isAmple = room >= static_cast<int32_t>(kAmpleStack);
    if (const std::optional<Span> start =
            isAmple ? std::nullopt : findCertainOverflow(module, analysis, room - others)) {
        diagnostics.error(
            *start, fmt::format("the stack overflows here: the calls and pushes that follow from this one always need "
                                "more than its {} bytes; recurse less deeply, or keep the values in an array",
                                room));
        return std::nullopt;
    }
    return counted;
}

// Decides what keeps each open edge within the stack, and leaves all the guards in `counted`.
std::map<EdgeId, Cover> coverOpenEdges(const Analysis& analysis, const Usage& usage, const Program& program,
                                       CountedRecursions& counted) {
    const std::vector<OpenEdge>& openEdges = analysis.paths.openEdges();

    // Once a 6502's stack has wrapped, its pointer does not tell how full it is.
    const bool checks = program.settings.checks;
    const bool wraps = program.machine.is6502() && !checks && !analysis.restarts.empty();

    // A 68000 program may keep stacks of its own anywhere.
    const bool movesStack =
        !program.machine.is6502() && std::ranges::any_of(analysis.graph.steps, [&](const Step& step) {
            return step.action == Action::SetsStack && step.line->handWritten && analysis.isOwn(step.line->span);
        });
    const bool wantsGuards = usage.room && !movesStack && (*usage.room < kAmpleStack || checks) && !wraps;

    std::map<EdgeId, Cover> covers;
    std::set<EdgeId> guarded;
    for (const OpenEdge& open : openEdges) {
        const Edge& edge = analysis.graph.edges[open.edge];
        if (edge.isCall && counted.subs.contains(edge.to))
            covers[open.edge] = counted.subs[edge.to];
        else if (wraps && analysis.restarts.contains(open.edge))
            covers[open.edge] = Cover::Wraps;
        else if (wantsGuards)
            guarded.insert(open.edge);
    }

    planGuards(analysis.graph, analysis.depths, program.machine.cpu, guarded, counted.guards);
    for (const EdgeId edge : guarded) covers[edge] = Cover::Guarded;
    return covers;
}

// One for each sub and kind.
std::vector<Growth> listGrowths(const Analysis& analysis, std::map<EdgeId, Cover> covers) {
    std::map<std::pair<std::string, bool>, Growth> bySub;
    for (const OpenEdge& open : analysis.paths.openEdges()) {
        const Edge& edge = analysis.graph.edges[open.edge];
        const assembler::Line* line = analysis.graph.steps[edge.from].line;

        // The library's assembly knows what it is doing.
        if (open.level <= 0 || line == nullptr || (line->handWritten && !analysis.isOwn(line->span))) continue;
        const std::string sub = analysis.subOf(edge.from);
        Growth& growth = bySub.try_emplace({sub, edge.isCall}, Growth{sub, edge.isCall}).first->second;
        growth.level = std::max(growth.level, open.level);
        growth.cover = std::min(growth.cover, covers[open.edge]);
    }

    std::vector<Growth> growths;
    growths.reserve(bySub.size());
    for (auto& [key, growth] : bySub) growths.push_back(std::move(growth));
    return growths;
}

// The warnings have been given the first time.
std::optional<Assembled> assembleAgain(Program program, const Assemble& assemble, Diagnostics& diagnostics) {
    Diagnostics repeated;
    std::optional<Assembled> assembled = assemble(std::move(program), repeated);
    for (Diagnostic& each : repeated.all())
        if (each.severity == Severity::Error) diagnostics.error({}, {}) = std::move(each);
    return assembled;
}

}  // namespace

std::optional<Assembled> assembleWithinStack(Program program, const ir::Module& module, const Assemble& assemble,
                                             Sources& sources, Diagnostics& diagnostics, Usage& usage) {
    const bool hasTasks = switchesTasks(module);
    SymbolId stop = hasTasks ? addOverflowRoutine(program, sources) : SymbolId::None;
    Program draft = program;
    if (hasTasks) addTaskStores({}, draft);
    std::optional<Assembled> assembled = assemble(std::move(draft), diagnostics);
    if (!assembled) return std::nullopt;

    Analysis analysis(*assembled, module, sources);
    usage = analysis.measure();
    if (hasTasks) {
        sizeTaskStores(*assembled, analysis.graph, analysis.paths, usage);
        addTaskStores(usage, program);
    }

    // On the 68000 the stores take their room from the stack.
    if (usage.room && !program.machine.is6502()) {
        const uint32_t taken = std::min(usage.taskBytes * usage.taskCount, *usage.room);
        analysis.floor += taken;
        *usage.room -= taken;
    }
    std::optional<CountedRecursions> counted = checkDepth(module, *assembled, analysis, usage, diagnostics);
    if (!counted) return std::nullopt;
    usage.levels = std::max(counted->deepest - usage.calls, 0);
    usage.growths = listGrowths(analysis, coverOpenEdges(analysis, usage, program, *counted));

    if (!counted->guards.empty() || usage.taskBytes != 0) {
        if (stop == SymbolId::None && wantsMessage(*assembled)) stop = addOverflowRoutine(program, sources);
        const std::vector<SymbolId> halts =
            addGuards(counted->guards, analysis.graph, analysis.floor + usage.interrupts, stop, program);
        assembled = assembleAgain(std::move(program), assemble, diagnostics);
        if (!assembled) return std::nullopt;
        for (const SymbolId halt : halts) usage.halts.push_back(assembled->value(halt).value());
    }
    if (stop != SymbolId::None) usage.overflowRoutine = assembled->value(stop);
    return assembled;
}

}  // namespace poly8::stack
