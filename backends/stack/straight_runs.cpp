#include "backends/stack/straight_runs.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "backends/stack/known.hpp"

namespace poly8::stack {
namespace {

using ir::BlockId;
using ir::FunctionId;
using ir::Op;
using ir::ValueId;

// In instructions. An overflow that lies beyond either limit is left to the guards.
constexpr size_t kMostIdleSteps = 500;  // of one run, since its stack last grew
constexpr size_t kMostSteps = 300'000;  // of all runs

class Runner {
public:
    Runner(const ir::Module& program, const Analysis& found, int32_t bytes)
        : module(program), analysis(found), graph(found.graph), room(bytes) {}

    std::optional<Span> run() {
        findGrowing();
        if (growing.empty()) return std::nullopt;

        measureCalls();
        for (const FunctionId id : growing)
            for (const BlockId block : module[id].blockIds())
                if (overflowsFrom(id, block)) return blamed;
        return std::nullopt;
    }

private:
    struct Frame {
        const ir::Function* function;
        Known known;
        BlockId block = BlockId::Entry;
        size_t position = 0;
        int32_t base = 0;    // the stack at its entry
        int32_t pushed = 0;  // since then
    };

    // The last thing that was stored in a variable.
    struct Content {
        int64_t offset;
        ir::Type type;
        uint64_t value;
    };

    enum class Ending : uint8_t { GoesOn, Unknown, Overflows };

    using Place = std::tuple<FileId, uint32_t, uint32_t, InlineSiteId>;
    static Place placeOf(Span span) { return {span.file, span.begin, span.end, span.inlinedAt}; }

    // The subs that recurse or push in a loop, and all that call them.
    void findGrowing() {
        std::set<std::string> names;
        for (const OpenEdge& open : analysis.paths.openEdges())
            if (const Edge& edge = graph.edges[open.edge]; graph.isGenerated(edge.from) && graph.isGenerated(edge.to))
                names.insert(analysis.subOf(edge.from));
        if (names.empty()) return;

        std::vector<FunctionId> waiting;
        std::multimap<FunctionId, FunctionId> callers;
        for (const FunctionId id : module.functionIds()) {
            if (names.contains(module[module[id].symbol].name)) waiting.push_back(id);
            for (const ir::Instruction& call : module[id].values)
                if (call.op == Op::Call && call.block != BlockId::None)
                    callers.emplace(module[call.symbol].function, id);
        }

        while (!waiting.empty()) {
            const FunctionId id = waiting.back();
            waiting.pop_back();
            if (module[id].is(ir::Pinned) || !growing.insert(id).second) continue;
            for (auto [caller, end] = callers.equal_range(id); caller != end; ++caller)
                waiting.push_back(caller->second);
        }
    }

    // The IR does not show what a code generator saves around a call.
    void measureCalls() {
        const std::vector<int32_t> heights = analysis.paths.highestFrom(graph.starts);
        NodeId entry = 0;
        for (NodeId node = 0; node < graph.anyAddressed; ++node) {
            const Step& step = graph.steps[node];
            if (step.line->chunk != graph.steps[entry].line->chunk) entry = node;
            if (node == entry) entryHeights[analysis.subOf(node)] = std::max(heights[node], 0);
            if (step.action != Action::Calls || !graph.isGenerated(node)) continue;

            const bool isReached = heights[node] != Depths::kUnreached && heights[entry] != Depths::kUnreached;
            const int32_t bytes = step.pushed + (isReached ? heights[node] - heights[entry] : 0);
            int32_t& least = callBytes.try_emplace(placeOf(step.line->span), bytes).first->second;
            least = std::min(least, bytes);
        }
    }

    // Only the first frame and the newest are kept. Where a callee cannot be followed, the first goes on after its
    // call.
    bool overflowsFrom(FunctionId id, BlockId block) {
        const ir::Function& function = module[id];
        Frame first{&function, Known(function), block, 0, entryHeights[module[function.symbol].name]};
        memory.clear();
        highest = 0;
        idleSteps = 0;
        while (true) {
            blamed = function[function[first.block].code[first.position]].span;
            std::optional<Frame> callee;
            Ending ending = step(first, callee);
            if (ending != Ending::GoesOn) return ending == Ending::Overflows;
            if (!callee) continue;

            while (ending == Ending::GoesOn) {
                std::optional<Frame> deeper;
                ending = step(*callee, deeper);
                if (deeper) callee = std::move(deeper);
            }
            if (ending == Ending::Overflows) return true;
            memory.clear();
        }
    }

    Ending step(Frame& frame, std::optional<Frame>& callee) {
        if (++steps > kMostSteps || ++idleSteps > kMostIdleSteps) return Ending::Unknown;
        const ir::Function& function = *frame.function;
        const ValueId id = function[frame.block].code[frame.position++];
        const ir::Instruction& instruction = function[id];
        if (ir::has(instruction.op, ir::Terminates)) return follow(frame);
        if (instruction.op != Op::Phi && instruction.op != Op::Param) frame.known.compute(id);

        if (instruction.op == Op::Load) frame.known.assign(id, load(frame, instruction));
        if (instruction.op == Op::Store) store(frame, instruction);
        if (instruction.op == Op::Pop) frame.pushed -= static_cast<int32_t>(module.sizeOf(instruction.type));
        if (instruction.op == Op::Push) {
            frame.pushed += static_cast<int32_t>(module.sizeOf(function[instruction.operands[0]].type));
            return reach(frame.base + frame.pushed);
        }

        if (instruction.op == Op::Call && growing.contains(module[instruction.symbol].function)) {
            callee = enter(frame, instruction);
            return reach(callee->base);
        }
        if (!ir::has(instruction.op, ir::Calls)) return Ending::GoesOn;

        // In a program that starts over, any other call may be a whole game, or its end.
        memory.clear();
        return analysis.restarts.empty() ? Ending::GoesOn : Ending::Unknown;
    }

    Ending reach(int32_t height) {
        if (height > highest) idleSteps = 0;
        highest = std::max(highest, height);
        return height > room ? Ending::Overflows : Ending::GoesOn;
    }

    static Ending follow(Frame& frame) {
        const std::vector<BlockId> next = frame.known.successorsOf(frame.block);
        if (next.size() != 1) return Ending::Unknown;
        frame.known.enter(frame.block, next[0], Known::Constants::Followed);
        frame.block = next[0];
        frame.position = 0;
        return Ending::GoesOn;
    }

    // A call that ends its sub counts for nothing. It may have become a jump, or be how the program starts over.
    Frame enter(const Frame& caller, const ir::Instruction& call) const {
        const ir::Function& function = module.callee(call);
        Frame frame{.function = &function, .known = Known(function), .base = caller.base + caller.pushed};
        const ValueId next = (*caller.function)[caller.block].code[caller.position];
        const bool endsSub = (*caller.function)[next].op == Op::Return;
        if (const auto bytes = callBytes.find(placeOf(call.span)); bytes != callBytes.end() && !endsSub)
            frame.base = std::max(frame.base, caller.base + bytes->second);

        for (const ValueId id : function[BlockId::Entry].code)
            if (function[id].op == Op::Param)
                frame.known.assign(id, caller.known[call.operands[function[id].immediate]]);
        return frame;
    }

    static bool isOfVariable(const Frame& frame, const ir::Instruction& access) {
        return access.symbol != ir::SymbolId::None && (access.flags & ir::Plain) != 0 &&
               frame.function->isConstant(access.operands[ir::kBase], 0) &&
               frame.function->isConstant(access.operands[ir::kIndex], 0);
    }

    std::optional<uint64_t> load(const Frame& frame, const ir::Instruction& access) const {
        const auto found = memory.find(access.symbol);
        if (found == memory.end() || !isOfVariable(frame, access)) return std::nullopt;
        const Content& content = found->second;
        const bool isSame = content.offset == access.immediate && content.type == access.type;
        return isSame ? std::optional(content.value) : std::nullopt;
    }

    void store(const Frame& frame, const ir::Instruction& access) {
        if (access.symbol == ir::SymbolId::None) memory.clear();
        memory.erase(access.symbol);

        const ValueId stored = access.operands[ir::kStored];
        if (const std::optional<uint64_t> value = frame.known[stored]; value && isOfVariable(frame, access))
            memory[access.symbol] = {access.immediate, (*frame.function)[stored].type, *value};
    }

    const ir::Module& module;
    const Analysis& analysis;
    const Graph& graph;
    int32_t room;
    std::set<FunctionId> growing;
    std::map<std::string, int32_t> entryHeights;  // by sub
    std::map<Place, int32_t> callBytes;           // from the caller's entry to the callee's
    size_t steps = 0;

    // Of the present run.
    std::map<ir::SymbolId, Content> memory;
    Span blamed;
    int32_t highest = 0;
    size_t idleSteps = 0;
};

}  // namespace

std::optional<Span> findCertainOverflow(const ir::Module& module, const Analysis& analysis, int32_t room) {
    return Runner(module, analysis, room).run();
}

}  // namespace poly8::stack
