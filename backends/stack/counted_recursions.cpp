// Finds the recursions whose depth follows from one argument, as in `sum(50)` or `hanoi(n)`, so that they need no
// run-time test of the stack at each level.
//
// The IR tells how many levels there are, and only the machine code how many bytes each takes. So a sub's recursive
// calls in the one are matched with the instructions in the other, by their source positions. An *outer call* is one
// that enters the recursion from another sub. The stack at the deepest point is then
//
//   its height at the outer call + the levels + all that the last level calls besides itself
//
// A feedback edge is the call at which a recursion was cut for the measurement (paths.hpp), and its `cycleBytes` are
// one level. "Generated" code is the compiler's own, as opposed to assembly in the program or the library, and a
// `chunk` is the code of one sub. `room` is the bytes that the stack may take. A RecursionDepth's atMost(n) and
// atLeast(n) bound the bytes of all levels, for the argument n.
#include "backends/stack/counted_recursions.hpp"

#include <algorithm>
#include <map>

#include "backends/assembler/cpu/mos6502.hpp"
#include "backends/stack/recursion_depth.hpp"

namespace poly8::stack {
namespace {

constexpr uint64_t kByteValues = 256;

struct IrCall {
    const ir::Function* caller;
    ir::ValueId id;

    const ir::Instruction& instruction() const { return (*caller)[id]; }
    std::optional<uint64_t> constantArgument(size_t parameter) const {
        const ir::ValueId argument = instruction().operands[parameter];
        return caller->isConstant(argument) ? std::optional(caller->constantOf(argument)) : std::nullopt;
    }
};

// A sub that calls itself.
struct Recursion {
    NodeId entry = kNone;
    const ir::Function* function = nullptr;
    SelfCalls selfCalls;
    int32_t levelBytes = 0;  // the most among `selfCalls`

    // The outer calls in the IR and in the machine code. These two lists are not matched with each other, so each bound
    // takes the worst of the one with the worst of the other.
    std::vector<IrCall> outerCalls;
    std::vector<Edge> outerEdges;
};

// The 6502's register in which a byte parameter arrives, if it arrives in one.
std::optional<Registers> registerOf(const ir::Slot& parameter) {
    if (parameter.type != ir::Type::I8) return std::nullopt;
    switch (parameter.location) {
        case ir::Location::A: return isa::kA;
        case ir::Location::X: return isa::kX;
        case ir::Location::Y: return isa::kY;
        default: return std::nullopt;
    }
}

// The limit for a test `argument < limit`: all smaller values are sure to fit in `bytes`. Null if such a test would be
// wrong, or is of no use.
std::optional<uint8_t> findArgumentLimit(RecursionDepth& depth, int32_t bytes, int32_t levelBytes) {
    uint64_t limit = 0;
    while (limit < kByteValues && depth.atMost(limit) <= bytes) ++limit;

    // Every value fits, so there is no limit that a byte could hold. The caller falls back on a guard at each level.
    if (limit == kByteValues) return std::nullopt;

    // The test must not stop a program that would have run. So every value that it refuses must be sure to come within
    // one level of overflowing, which is as exact as a guard at each level would be.
    for (uint64_t value = limit; value < kByteValues; ++value)
        if (depth.atLeast(value) + levelBytes <= bytes) return std::nullopt;
    return limit;
}

class Finder {
public:
    Finder(const ir::Module& module, const Analysis& analysis, int32_t room)
        : module(module), analysis(analysis), graph(analysis.graph), room(room) {}

    CountedRecursions run() {
        // The measured height of the stack does not hold in an interrupt, nor once a cycle has gone round.
        std::vector<NodeId> startsOfUnknownHeight = graph.interruptStarts();
        std::set<NodeId> entries;
        for (const FeedbackEdge& feedback : analysis.paths.feedbackEdges()) {
            const Edge& edge = graph.edges[feedback.edge];
            startsOfUnknownHeight.push_back(edge.to);
            if (!edge.isCall || !isWithinGeneratedSub(edge)) continue;

            entries.insert(edge.to);
            levelBytesOf[feedback.edge] = feedback.cycleBytes;
        }
        if (entries.empty()) return {};

        incoming = findIncomingEdges(graph);
        heights = analysis.paths.longestFrom(graph.starts);
        hasUnknownHeight = findReachable(graph, std::move(startsOfUnknownHeight));
        indexIrCalls();
        for (const NodeId entry : entries)
            if (const std::optional<Recursion> recursion = matchWithIr(entry)) tryEachParameter(*recursion);
        return std::move(result);
    }

private:
    bool isWithinGeneratedSub(const Edge& edge) const {
        return graph.isGenerated(edge.from) && graph.isGenerated(edge.to) &&
               graph.lineOf(edge.from).chunk == graph.lineOf(edge.to).chunk;
    }

    void indexIrCalls() {
        for (const ir::FunctionId id : module.functionIds()) {
            const ir::Function& function = module[id];
            for (const ir::BlockId block : function.blockIds())
                for (const ir::ValueId value : function[block].code)
                    if (function[value].op == ir::Op::Call)
                        irCallsOf[module[function[value].symbol].name].push_back({&function, value});
        }
    }

    // Null unless the IR and the machine code show the same recursive calls of the sub that begins at `entry`.
    std::optional<Recursion> matchWithIr(NodeId entry) {
        const std::vector<IrCall>& calls = irCallsOf[analysis.subOf(entry)];
        if (calls.empty()) return std::nullopt;

        // Assembly may enter a `Pinned` sub, and a pointer one that `Escapes`, with arguments that the IR does not
        // show.
        Recursion recursion{.entry = entry, .function = &module.callee(calls[0].instruction())};
        if (recursion.function->is(ir::Pinned | ir::Escapes)) return std::nullopt;

        std::vector<IrCall> innerCalls;
        for (const IrCall& call : calls) {
            if (call.caller == recursion.function)
                innerCalls.push_back(call);
            else
                recursion.outerCalls.push_back(call);
        }

        // An edge within the sub that is no call is a loop back to its start, which takes no stack.
        for (const EdgeId id : incoming[entry]) {
            const Edge& edge = graph.edges[id];
            if (!isWithinGeneratedSub(edge))
                recursion.outerEdges.push_back(edge);
            else if (edge.isCall && !matchSelfCall(id, innerCalls, recursion))
                return std::nullopt;
        }

        // A recursive call in the IR that no instruction matches has unknown bytes. Without an outer call there is no
        // height to start from.
        const bool matchedAll = recursion.selfCalls.size() == innerCalls.size();
        if (!matchedAll || recursion.outerEdges.empty()) return std::nullopt;
        return recursion;
    }

    // Gives the bytes of one call instruction to the IR's calls at the same source position. There may be several on
    // either side, where code was duplicated. False if there is none, or if copies disagree about the bytes.
    bool matchSelfCall(EdgeId edge, const std::vector<IrCall>& innerCalls, Recursion& recursion) {
        const int32_t bytes = levelBytesOf[edge];

        // A call that is no feedback edge has no measured level, and reads as 0 here.
        if (bytes <= 0) return false;

        const Span span = graph.lineOf(graph.edges[edge].from).span;
        bool isMatched = false;
        for (const IrCall& call : innerCalls) {
            if (call.instruction().span != span) continue;

            const int32_t recorded = recursion.selfCalls.emplace(call.id, bytes).first->second;
            if (recorded != bytes) return false;
            isMatched = true;
        }
        recursion.levelBytes = std::max(recursion.levelBytes, bytes);
        return isMatched;
    }

    // The stack up to the outer call, its return address, and all that the last level calls. A call that no start of
    // the program reaches has no height, which is kept as a negative number, and counts as 0.
    int32_t bytesBesideLevels(const Edge& outer) const {
        return std::max(heights[outer.from], 0) + outer.bytes + analysis.depths.bytes[outer.to];
    }

    // Nothing says which parameter counts the levels, so each is tried until one protects the recursion.
    void tryEachParameter(const Recursion& recursion) {
        // An upper bound needs to know how full the stack is at every outer call, and a guard can only be put in
        // generated code. A sure overflow needs neither: a fuller stack only makes it worse.
        const bool canBeProtected = std::ranges::all_of(recursion.outerEdges, [&](const Edge& edge) {
            return graph.isGenerated(edge.from) && !hasUnknownHeight[edge.from];
        });

        const auto& parameters = recursion.function->signature.parameters;
        for (size_t parameter = 0; parameter < parameters.size(); ++parameter) {
            if (!ir::isInteger(parameters[parameter].type)) continue;

            RecursionDepth depth(*recursion.function, recursion.selfCalls, parameter);
            findOverflow(recursion, parameter, depth);
            if (!canBeProtected) continue;
            if (tryToBound(recursion, parameter, depth) || tryToGuardArgument(recursion, parameter, depth)) return;
        }
    }

    // This leads to an error, so it takes the lower bound on the levels, and the shallowest of the outer calls. The
    // chain of calls to that one, and what the last level calls, are still the longest paths: as in the rest of the
    // stack analysis, every path is taken to be feasible.
    void findOverflow(const Recursion& recursion, size_t parameter, RecursionDepth& depth) {
        int32_t besideLevels = INT32_MAX;
        for (const Edge& edge : recursion.outerEdges) besideLevels = std::min(besideLevels, bytesBesideLevels(edge));

        for (const IrCall& call : recursion.outerCalls) {
            const std::optional<uint64_t> argument = call.constantArgument(parameter);
            if (!argument || result.overflow) continue;

            const int32_t leastBytes = besideLevels + depth.atLeast(*argument);
            if (leastBytes <= room) continue;
            result.overflow = CountedRecursions::Overflow{.call = call.instruction().span,
                                                          .sub = module[recursion.function->symbol].name,
                                                          .leastBytes = leastBytes,
                                                          .levelBytes = recursion.levelBytes};
        }
    }

    // Succeeds if every outer call passes a constant, and the deepest of them fits. The recursion then runs with no
    // test at all, so each term is the most that it can be.
    bool tryToBound(const Recursion& recursion, size_t parameter, RecursionDepth& depth) {
        int32_t levels = 0;
        for (const IrCall& call : recursion.outerCalls) {
            const std::optional<uint64_t> argument = call.constantArgument(parameter);
            if (!argument) return false;
            levels = std::max(levels, depth.atMost(*argument));
        }

        int32_t besideLevels = INT32_MIN;
        for (const Edge& edge : recursion.outerEdges) besideLevels = std::max(besideLevels, bytesBesideLevels(edge));

        // The room itself may be larger than kUnbounded, where the stack's size is unknown.
        const int32_t bytes = levels + besideLevels;
        if (bytes > room || bytes >= RecursionDepth::kUnbounded) return false;

        result.deepest = std::max(result.deepest, bytes);
        result.subs[recursion.entry] = Protection::Bounded;
        return true;
    }

    //                    cmp  #limit
    //                    bcs  overflow
    //   jsr  hanoi  ->   jsr  hanoi
    //
    // Each outer call has its own limit, from the room that is left there. It succeeds only if all can be guarded.
    bool tryToGuardArgument(const Recursion& recursion, size_t parameter, RecursionDepth& depth) {
        const std::optional<Registers> place = registerOf(recursion.function->signature.parameters[parameter]);
        if (!place) return false;

        Guards guards;
        for (const Edge& edge : recursion.outerEdges) {
            // A tail call has become a jump, and no guard can stand before a jump: see guard_code.cpp.
            const std::optional<uint8_t> limit =
                findArgumentLimit(depth, room - bytesBesideLevels(edge), recursion.levelBytes);
            if (!limit || !edge.isCall) return false;
            guards[edge.from] = {.argument = Guard::Argument{*place, *limit}};
        }

        result.guards.merge(guards);
        result.subs[recursion.entry] = Protection::Guarded;
        return true;
    }

    const ir::Module& module;
    const Analysis& analysis;
    const Graph& graph;
    int32_t room;
    IncomingEdges incoming;
    std::vector<int32_t> heights;                          // by node: the most that the stack holds there
    std::vector<bool> hasUnknownHeight;                    // by node: it may hold more than that
    std::map<EdgeId, int32_t> levelBytesOf;                // by the call of a sub to itself
    std::map<std::string, std::vector<IrCall>> irCallsOf;  // by the callee's name
    CountedRecursions result;
};

}  // namespace

CountedRecursions findCountedRecursions(const ir::Module& module, const Analysis& analysis, int32_t room) {
    return Finder(module, analysis, room).run();
}

}  // namespace poly8::stack
