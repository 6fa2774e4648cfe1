// Runs the stack analysis: assembles the program, measures it, and refuses it if it is sure to overflow. If it needs
// guards (run-time tests of the stack) or stores for the tasks of `coroutines`, it is assembled again with them.
//
// A feedback edge is the one call of a recursion, or the one edge of a loop that pushes, that was left out of the
// measurement to break that cycle (see paths.hpp). Each needs a protection of its own.
//
// This is an estimate and no proof. Every path of the graph is taken to be feasible, so a program can be refused for a
// chain of calls that its data never takes. In the other direction, the system's ROM is covered only by allowances, and
// a cycle that lies wholly in assembly gets no guard. A "restart" is a recursion through code that never returns, as
// when a game starts over by calling its own first sub.
#include "backends/stack/stack.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "backends/stack/analysis.hpp"
#include "backends/stack/certain_overflow.hpp"
#include "backends/stack/counted_recursions.hpp"
#include "backends/stack/guards.hpp"
#include "backends/stack/task_stores.hpp"
#include "stdlib/embedded.hpp"
#include "stdlib/names.hpp"

namespace poly8::stack {
namespace {

using assembler::Assembled;
using assembler::Program;
using assembler::SymbolId;

// In bytes. A stack of this size runs out only in a recursion that never ends, so it is guarded only under --checks.
constexpr uint32_t kAmpleStack = 1 << 20;

// In bytes. The routine that reports an overflow takes some 40, which is over 1% of a smaller program. Such a program
// halts without a message, unless it is a ROM or was built with --checks.
constexpr uint32_t kLeastProgramForMessage = 4096;

bool wantsOverflowMessage(const Assembled& assembled) {
    size_t size = 0;
    for (const assembler::PlacedSegment& segment : assembled.segments) size += segment.bytes.size();
    return assembled.program.machine.rom || assembled.program.settings.checks || size >= kLeastProgramForMessage;
}

// Adds the routine that a failed guard jumps to, after all other code.
SymbolId addOverflowRoutine(Program& program, Sources& sources) {
    const std::string name = library::kStackOverflowRoutine;

    // A machine may show the overflow in its own way, such as a red screen. Each CPU's folder has a default.
    std::vector<std::string> folders = program.machine.libraryFolders;
    folders.emplace_back(program.machine.is6502() ? "mos6502" : "m68k");
    const auto pathIn = [&](const std::string& folder) { return fmt::format("{}/{}.asm", folder, name); };
    const auto hasRoutine = [&](const std::string& folder) { return embeddedFile(pathIn(folder)).has_value(); };
    const std::string path = pathIn(*std::ranges::find_if(folders, hasRoutine));

    // The text is registered as a source, so that listings and errors can point into it.
    const std::string text(embeddedFile(path).value());
    const Span span{sources.add("library:" + path, text, /*isLibrary=*/true), 0, static_cast<uint32_t>(text.size())};

    const SymbolId routine = program.add({.name = name, .shownName = name, .kind = assembler::SymbolKind::Sub});
    assembler::Segment& code = *std::ranges::find(program.segments, "code", &assembler::Segment::name);
    code.chunks.push_back({routine,
                           {{assembler::Align{program.machine.wordAlignment()}},
                            {assembler::Label{routine}},
                            {assembler::InlineAssembly{text, routine}, span}}});
    return routine;
}

bool usesCoroutines(const ir::Module& module) {
    return std::ranges::any_of(module.functionIds(), [&](ir::FunctionId id) {
        return module[id].is(ir::FromLibrary) &&
               library::isInBlock(module[module[id].symbol].name, library::kCoroutinesBlock);
    });
}

// Looks for an overflow in three ways, of which the first to find one reports it. Null if there is one.
std::optional<CountedRecursions> checkDepth(const ir::Module& module, const Analysis& analysis, const Usage& usage,
                                            Diagnostics& diagnostics) {
    // The deepest path, with a single level of each recursion. A stack of unknown size is taken to be endless.
    const auto room = static_cast<int32_t>(std::min<uint32_t>(usage.room.value_or(UINT32_MAX), INT32_MAX));
    if (usage.deepest() > room) {
        analysis.reportOverflow(usage, diagnostics);
        return std::nullopt;
    }

    // A recursion that is called with a constant depth.
    const int32_t notForCalls = usage.host + usage.interrupts;
    const int32_t roomForCalls = room - notForCalls;
    CountedRecursions counted = findCountedRecursions(module, analysis, roomForCalls);
    if (const auto& overflow = counted.overflow) {
        diagnostics.error(
            overflow->call,
            fmt::format("the stack overflows here: '{}' takes {} bytes a level, so this call needs at least "
                        "{} bytes of it, and there are {}; recurse less deeply, or use a loop",
                        overflow->sub, overflow->levelBytes, notForCalls + overflow->leastBytes, room));
        return std::nullopt;
    }

    // Anything else that constants decide. That search runs the IR, and would reach its limit on steps long before it
    // had filled an ample stack.
    if (room >= static_cast<int32_t>(kAmpleStack)) return counted;
    if (const std::optional<Span> start = findCertainOverflow(module, analysis, roomForCalls)) {
        diagnostics.error(
            *start, fmt::format("the stack overflows here: the calls and pushes that follow from this one always need "
                                "more than its {} bytes; recurse less deeply, or keep the values in an array",
                                room));
        return std::nullopt;
    }
    return counted;
}

// A 68000 program whose own assembly loads the stack pointer may keep stacks anywhere in memory, so no comparison with
// a fixed address can tell whether it is about to overflow.
bool hasStacksOfItsOwn(const Analysis& analysis, const Machine& machine) {
    if (machine.is6502()) return false;
    return std::ranges::any_of(analysis.graph.nodes, [&](const Node& node) {
        return node.action == Action::SetsStack && node.line->handWritten && analysis.isUsers(node.line->span);
    });
}

// Decides what protects each feedback edge, and adds to `guards` those that this calls for. An edge that is missing
// from the result has no protection.
std::map<EdgeId, Protection> protectFeedbackEdges(const Analysis& analysis, const Usage& usage, const Program& program,
                                                  const std::map<NodeId, Protection>& countedSubs, Guards& guards) {
    // A 6502 program that restarts lets its stack wrap round, after which the pointer does not tell how full it is:
    // a guard would stop a program that works. --checks asks for the guards all the same.
    const bool checks = program.settings.checks;
    const bool mayWrap = program.machine.is6502() && !checks && !analysis.restarts.empty();
    const bool canBeGuarded = usage.room && !mayWrap && !hasStacksOfItsOwn(analysis, program.machine);
    const bool wantsGuards = canBeGuarded && (*usage.room < kAmpleStack || checks);

    std::map<EdgeId, Protection> protections;
    std::set<EdgeId> toGuard;
    for (const FeedbackEdge& feedback : analysis.paths.feedbackEdges()) {
        const Edge& edge = analysis.graph.edges[feedback.edge];

        // A counted sub's depth follows from one argument, so it is bounded or tested at its outer calls already.
        if (edge.isCall && countedSubs.contains(edge.to))
            protections[feedback.edge] = countedSubs.at(edge.to);
        else if (mayWrap && analysis.restarts.contains(feedback.edge))
            protections[feedback.edge] = Protection::Wraps;
        else if (wantsGuards)
            toGuard.insert(feedback.edge);
    }

    for (const EdgeId edge : placeGuards(analysis.graph, analysis.depths, program.machine.cpu, toGuard, guards))
        protections[edge] = Protection::Guarded;
    return protections;
}

// For the summary, which has one line for a sub's recursive calls and one for its loops. Each gives the worst case
// among them: the largest level and the weakest protection.
std::vector<Growth> listGrowths(const Analysis& analysis, const std::map<EdgeId, Protection>& protections) {
    std::map<std::pair<std::string, bool>, Growth> bySubAndKind;
    for (const FeedbackEdge& feedback : analysis.paths.feedbackEdges()) {
        const Edge& edge = analysis.graph.edges[feedback.edge];

        // A cycle that gains nothing is harmless, and an edge from a pseudo-node belongs to no sub.
        if (feedback.cycleBytes <= 0 || !analysis.graph.isInstruction(edge.from)) continue;

        // The library's assembly limits its own pushes, and users could not act on a line of the summary about it.
        const assembler::Line& line = analysis.graph.lineOf(edge.from);
        if (line.handWritten && !analysis.isUsers(line.span)) continue;

        const auto found = protections.find(feedback.edge);
        const Protection protection = found == protections.end() ? Protection::Nothing : found->second;
        const std::string sub = analysis.subOf(edge.from);
        Growth& growth = bySubAndKind.try_emplace({sub, edge.isCall}, Growth{sub, edge.isCall}).first->second;
        growth.levelBytes = std::max(growth.levelBytes, feedback.cycleBytes);
        growth.protection = std::min(growth.protection, protection);
    }

    std::vector<Growth> growths;
    growths.reserve(bySubAndKind.size());
    for (auto& [key, growth] : bySubAndKind) growths.push_back(std::move(growth));
    return growths;
}

// Passes on only the errors, since the first assembly has given the warnings.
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
    // The assembly of `coroutines` names the overflow routine and the stores, so even the first draft must define them.
    // Its stores are empty, because their size is one of the things to be measured.
    const bool hasTasks = usesCoroutines(module);
    SymbolId overflowRoutine = hasTasks ? addOverflowRoutine(program, sources) : SymbolId::None;
    Program draft = program;
    if (hasTasks) addTaskStores(Usage{}, draft);
    std::optional<Assembled> assembled = assemble(std::move(draft), diagnostics);
    if (!assembled) return std::nullopt;

    Analysis analysis(*assembled, module, sources);
    usage = analysis.measure();
    if (hasTasks) {
        sizeTaskStores(*assembled, analysis.graph, analysis.paths, usage);
        addTaskStores(usage, program);
    }

    // A 68000's stack has the memory that the variables leave, so the stores take their room from it.
    if (usage.room && !program.machine.is6502()) {
        const uint32_t taken = std::min(usage.taskBytes * usage.taskCount, *usage.room);
        analysis.lowestAddress += taken;
        *usage.room -= taken;
    }

    std::optional<CountedRecursions> counted = checkDepth(module, analysis, usage, diagnostics);
    if (!counted) return std::nullopt;

    // Both depths count from the program's start, so a bounded recursion adds only what it has over the deepest path.
    usage.levels = std::max(counted->deepest - usage.calls, 0);

    Guards guards = std::move(counted->guards);
    usage.growths = listGrowths(analysis, protectFeedbackEdges(analysis, usage, program, counted->subs, guards));

    // Most programs need neither guards nor stores, and for them the draft is final.
    if (!guards.empty() || usage.taskBytes != 0) {
        if (overflowRoutine == SymbolId::None && wantsOverflowMessage(*assembled))
            overflowRoutine = addOverflowRoutine(program, sources);

        // An interrupt may come at the deepest point, so the guards keep the program out of the room for that.
        const uint32_t limit = analysis.lowestAddress + usage.interrupts;
        const std::vector<SymbolId> halts = insertGuards(guards, analysis.graph, limit, overflowRoutine, program);

        // The analysis points into the draft, and must not be used from here on.
        assembled = assembleAgain(std::move(program), assemble, diagnostics);
        if (!assembled) return std::nullopt;
        for (const SymbolId halt : halts) usage.halts.push_back(assembled->value(halt).value());
    }

    if (overflowRoutine != SymbolId::None) usage.overflowRoutine = assembled->value(overflowRoutine);
    return assembled;
}

}  // namespace poly8::stack
