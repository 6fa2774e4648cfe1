// Finds an overflow of the stack that constants make certain, by interpreting the IR:
//
//   repeat 300  push(x)           is_even(200), where is_even(n) calls is_odd(n - 1), and that is_even(n - 1)
//
// A *run* begins at the start of some block with nothing known. It goes on for as long as known values decide each
// branch, and counts the bytes of the calls and pushes on its way. If they exceed the room, the block overflows
// whatever the data are. Each block of each sub that can lead to a growing stack gets a run.
//
// The outcome is an error, so whatever is in doubt within a run ends it, or counts as little as it can. An overflow
// that is missed is left to the run-time guards. But a run starts from the height of the deepest chain of calls to its
// sub. As in the rest of the stack analysis, that chain is taken to be feasible, and to be able to reach the block.
#include "backends/stack/certain_overflow.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "backends/stack/known_values.hpp"

namespace poly8::stack {
namespace {

using ir::BlockId;
using ir::FunctionId;
using ir::Op;
using ir::ValueId;

// In IR instructions. The first ends a run that is in an ordinary loop, and the second bounds the compile time. At
// either limit the run ends with no error.
constexpr size_t kMostStepsWithoutGrowth = 500;  // of one run, since its stack last reached a new height
constexpr size_t kMostSteps = 300'000;           // of all runs

// One activation of a sub.
struct Frame {
    const ir::Function* function;
    KnownValues known;
    BlockId block = BlockId::Entry;
    size_t position = 0;        // of the next instruction, in the block
    int32_t heightAtEntry = 0;  // of the stack, in bytes
    int32_t pushed = 0;         // since then, by `push` and `pop`

    ValueId next() const { return (*function)[block].code[position]; }
};

// The latest store to a variable, if its value is known. One for each variable is enough to follow a counter.
struct StoredValue {
    int64_t offset;
    ir::Type type;
    uint64_t value;
};

// How a run stands after an instruction.
enum class Status : uint8_t { GoesOn, CannotFollow, Overflows };

// A Span as the key of a map. It is all that ties an instruction of the machine to one of the IR.
using SourceKey = std::tuple<FileId, uint32_t, uint32_t, InlineSiteId>;
SourceKey keyOf(Span span) { return {span.file, span.begin, span.end, span.inlinedAt}; }

// Whether a load or store is at a fixed offset in a variable that no device or interrupt changes, which is what the
// flag `Plain` says. Its address is symbol + immediate + base + index, so the last two must be 0.
bool isPlainAccessOfVariable(const ir::Function& function, const ir::Instruction& access) {
    const bool isPlain = access.symbol != ir::SymbolId::None && (access.flags & ir::Plain) != 0;
    return isPlain && function.isConstant(access.operands[ir::kBase], 0) &&
           function.isConstant(access.operands[ir::kIndex], 0);
}

class Interpreter {
public:
    Interpreter(const ir::Module& module, const Analysis& analysis, int32_t room)
        : module(module), analysis(analysis), graph(analysis.graph), room(room) {}

    std::optional<Span> findOverflow() {
        findGrowingSubs();
        if (growingSubs.empty()) return std::nullopt;

        measureMachineCode();
        for (const FunctionId id : growingSubs)
            for (const BlockId block : module[id].blockIds())
                if (const std::optional<Span> start = runFrom(module[id], block)) return start;
        return std::nullopt;
    }

private:
    // The subs that recurse or push in a loop, and all that call them, since a caller may supply the constants. Any
    // other sub has a bounded depth, which has been checked already.
    void findGrowingSubs() {
        std::set<std::string> subsWithCycles;
        for (const FeedbackEdge& feedback : analysis.paths.feedbackEdges()) {
            const Edge& edge = graph.edges[feedback.edge];

            // A feedback edge is the edge at which a growing cycle was cut. One in assembly has no IR to run, and one
            // that goes through a pointer has no known callee.
            if (graph.isGenerated(edge.from) && graph.isGenerated(edge.to))
                subsWithCycles.insert(analysis.subOf(edge.from));
        }
        if (subsWithCycles.empty()) return;

        std::vector<FunctionId> worklist;
        std::multimap<FunctionId, FunctionId> callers;
        for (const FunctionId id : module.functionIds()) {
            if (subsWithCycles.contains(module[module[id].symbol].name)) worklist.push_back(id);
            for (const ir::Instruction& call : module[id].values)
                // An instruction without a block has been deleted.
                if (call.op == Op::Call && call.block != BlockId::None)
                    callers.emplace(module[call.symbol].function, id);
        }

        // A pinned sub holds assembly or can be entered at a label, so its IR does not show all that it does.
        while (!worklist.empty()) {
            const FunctionId id = worklist.back();
            worklist.pop_back();
            if (module[id].is(ir::Pinned) || growingSubs.contains(id)) continue;

            growingSubs.insert(id);
            for (auto [caller, end] = callers.equal_range(id); caller != end; ++caller)
                worklist.push_back(caller->second);
        }
    }

    // The IR does not show return addresses, nor what a code generator saves around a call. So the bytes of each call,
    // and the height of the stack at each sub's entry, are taken from the machine code.
    void measureMachineCode() {
        const std::vector<int32_t> heights = analysis.paths.longestFrom(graph.starts);
        NodeId entry = 0;  // the first instruction of the sub that `id` is in
        for (NodeId id = 0; id < graph.instructionCount; ++id) {
            const Node& node = graph.nodes[id];
            if (node.line->chunk != graph.lineOf(entry).chunk) entry = id;
            if (id == entry) heightsAtEntry[analysis.subOf(id)] = std::max(heights[id], 0);
            if (node.action != Action::Calls || !graph.isGenerated(id)) continue;

            // What the caller has pushed since its entry. In code that no start reaches it is unknown, and counts as 0.
            const bool isReached = heights[id] != kNoPath && heights[entry] != kNoPath;
            const int32_t savedBytes = isReached ? heights[id] - heights[entry] : 0;
            const int32_t bytes = savedBytes + node.pushed;

            // Several instructions may share a source position, and the least is safe for all.
            int32_t& least = bytesOfCalls.try_emplace(keyOf(node.line->span), bytes).first->second;
            least = std::min(least, bytes);
        }
    }

    // Gives the call or push in `function` during which the stack overflows, if it does.
    std::optional<Span> runFrom(const ir::Function& function, BlockId block) {
        memory.clear();
        greatestHeight = 0;
        stepsWithoutGrowth = 0;

        Frame first{.function = &function,
                    .known = KnownValues(function),
                    .block = block,
                    .heightAtEntry = heightsAtEntry[module[function.symbol].name]};
        while (true) {
            const Span span = function[first.next()].span;
            std::optional<Frame> callee;
            const Status status = step(first, callee);
            if (status == Status::Overflows) return span;
            if (status == Status::CannotFollow) return std::nullopt;
            if (!callee) continue;
            if (overflowsWithin(std::move(*callee))) return span;

            // overflowsWithin() has stopped at the first return or unknown branch, so the rest of the call may have
            // stored anything. The run goes on as if the call had returned, since a later call may still overflow.
            memory.clear();
        }
    }

    // Follows calls only inwards: each callee replaces its caller, and a return ends the attempt. A recursion that
    // overflows does so on its way in, so no stack of frames is needed.
    bool overflowsWithin(Frame frame) {
        while (true) {
            std::optional<Frame> callee;
            const Status status = step(frame, callee);
            if (status != Status::GoesOn) return status == Status::Overflows;
            if (callee) frame = std::move(*callee);
        }
    }

    // Runs the frame's next instruction. If that calls a growing sub, `callee` gets the new frame.
    Status step(Frame& frame, std::optional<Frame>& callee) {
        ++steps;
        ++stepsWithoutGrowth;
        if (steps > kMostSteps || stepsWithoutGrowth > kMostStepsWithoutGrowth) return Status::CannotFollow;

        const ir::Function& function = *frame.function;
        const ValueId id = frame.next();
        const ir::Instruction& instruction = function[id];
        ++frame.position;
        if (ir::has(instruction.op, ir::Terminates)) return goToSuccessor(frame);

        // Phis were set by the edge, and parameters by the call.
        if (instruction.op != Op::Phi && instruction.op != Op::Param) frame.known.evaluate(id);
        if (ir::has(instruction.op, ir::Calls)) return call(frame, instruction, callee);

        switch (instruction.op) {
            case Op::Load: frame.known.assign(id, load(frame, instruction)); break;
            case Op::Store: store(frame, instruction); break;
            case Op::Pop: frame.pushed -= static_cast<int32_t>(module.sizeOf(instruction.type)); break;
            case Op::Push:
                frame.pushed += static_cast<int32_t>(module.sizeOf(function[instruction.operands[0]].type));
                return growTo(frame.heightAtEntry + frame.pushed);
            default: break;
        }
        return Status::GoesOn;
    }

    Status growTo(int32_t height) {
        if (height > greatestHeight) {
            greatestHeight = height;
            stepsWithoutGrowth = 0;
        }
        return height > room ? Status::Overflows : Status::GoesOn;
    }

    // A return has no successor, and a branch on something unknown has several.
    static Status goToSuccessor(Frame& frame) {
        const std::vector<BlockId> successors = frame.known.possibleSuccessors(frame.block);
        if (successors.size() != 1) return Status::CannotFollow;

        frame.known.takeEdge(frame.block, successors[0], KnownValues::PhiConstants::Followed);
        frame.block = successors[0];
        frame.position = 0;
        return Status::GoesOn;
    }

    Status call(const Frame& caller, const ir::Instruction& instruction, std::optional<Frame>& callee) {
        if (instruction.op == Op::Call && growingSubs.contains(module[instruction.symbol].function)) {
            callee = frameOfCallee(caller, instruction);
            return growTo(callee->heightAtEntry);
        }

        // Any other call is stepped over, and may store anything. `restarts` are the places where the program starts
        // over from within calls, and abandons their stack. If it has any, this call may be a whole game that never
        // comes back, so what follows it is not certain.
        memory.clear();
        return analysis.restarts.empty() ? Status::GoesOn : Status::CannotFollow;
    }

    Frame frameOfCallee(const Frame& caller, const ir::Instruction& call) const {
        const ir::Function& function = module.callee(call);
        Frame frame{.function = &function,
                    .known = KnownValues(function),
                    .heightAtEntry = caller.heightAtEntry + caller.pushed};

        // A call that ends its sub counts for nothing: it may have become a jump, or be how the program starts over.
        // The measured bytes include one trip's worth of the caller's pushes, so the two are not added.
        const bool isTailCall = (*caller.function)[caller.next()].op == Op::Return;
        const auto measured = bytesOfCalls.find(keyOf(call.span));
        if (measured != bytesOfCalls.end() && !isTailCall)
            frame.heightAtEntry = std::max(frame.heightAtEntry, caller.heightAtEntry + measured->second);

        for (const ValueId id : function[BlockId::Entry].code)
            if (function[id].op == Op::Param)
                frame.known.assign(id, caller.known[call.operands[function[id].immediate]]);
        return frame;
    }

    // Memory is followed because the parameters and locals of a recursive sub are static, unless it is `reentrant`.
    std::optional<uint64_t> load(const Frame& frame, const ir::Instruction& access) const {
        const auto found = memory.find(access.symbol);
        if (found == memory.end() || !isPlainAccessOfVariable(*frame.function, access)) return std::nullopt;

        const StoredValue& stored = found->second;
        const bool readsSameBytes = stored.offset == access.immediate && stored.type == access.type;
        return readsSameBytes ? std::optional(stored.value) : std::nullopt;
    }

    void store(const Frame& frame, const ir::Instruction& access) {
        // A store through a pointer may hit any variable. One that names a symbol stays inside it.
        if (access.symbol == ir::SymbolId::None) memory.clear();
        memory.erase(access.symbol);

        const ValueId stored = access.operands[ir::kStored];
        const std::optional<uint64_t> value = frame.known[stored];
        if (value && isPlainAccessOfVariable(*frame.function, access))
            memory[access.symbol] = {access.immediate, (*frame.function)[stored].type, *value};
    }

    const ir::Module& module;
    const Analysis& analysis;
    const Graph& graph;
    int32_t room;
    std::set<FunctionId> growingSubs;
    std::map<std::string, int32_t> heightsAtEntry;  // by sub: the stack's height on the deepest way to it
    std::map<SourceKey, int32_t> bytesOfCalls;      // from the caller's entry to the callee's
    size_t steps = 0;

    // Of the present run.
    std::map<ir::SymbolId, StoredValue> memory;
    int32_t greatestHeight = 0;
    size_t stepsWithoutGrowth = 0;
};

}  // namespace

std::optional<Span> findCertainOverflow(const ir::Module& module, const Analysis& analysis, int32_t room) {
    return Interpreter(module, analysis, room).findOverflow();
}

}  // namespace poly8::stack
