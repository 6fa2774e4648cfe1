// The IR tells how many levels there are, and the machine code how many bytes each takes. A call in the one is matched
// with its instruction in the other by its source position.
#include "backends/stack/counted.hpp"

#include <algorithm>
#include <map>

#include "backends/assembler/cpu/mos6502.hpp"
#include "backends/stack/descent.hpp"

namespace poly8::stack {
namespace {

constexpr uint64_t kByteValues = 256;

struct IrCall {
    const ir::Function* caller;
    ir::ValueId id;

    const ir::Instruction& instruction() const { return (*caller)[id]; }
    std::optional<uint64_t> constant(size_t parameter) const {
        const ir::ValueId argument = instruction().operands[parameter];
        return caller->isConstant(argument) ? std::optional(caller->constantOf(argument)) : std::nullopt;
    }
};

// A sub that calls itself.
struct Recursion {
    NodeId entry = kNone;
    const ir::Function* function = nullptr;
    Levels levels;
    int32_t level = 0;  // the largest
    std::vector<IrCall> firstCalls;
    std::vector<Edge> firstEdges;
};

class Finder {
public:
    Finder(const ir::Module& program, const assembler::Assembled& code, const Graph& whole, const Paths& found,
           const Depths& below, int32_t bytes)
        : module(program), assembled(code), graph(whole), paths(found), depths(below), room(bytes) {}

    CountedRecursions run() {
        std::set<NodeId> entries;
        std::vector<NodeId> varying = graph.interruptStarts();
        for (const OpenEdge& open : paths.openEdges()) {
            const Edge& edge = graph.edges[open.edge];
            varying.push_back(edge.to);
            if (!isSelfCall(edge)) continue;
            entries.insert(edge.to);
            levelOf[open.edge] = open.level;
        }
        if (entries.empty()) return {};

        arrivals = findArrivals(graph);
        heights = paths.highestFrom(graph.starts);
        heightVaries = findReached(graph, std::move(varying));
        indexCalls();
        for (const NodeId entry : entries)
            if (const std::optional<Recursion> recursion = match(entry)) judge(*recursion);
        return std::move(result);
    }

private:
    bool isInOneSub(const Edge& edge) const {
        return graph.isGenerated(edge.from) && graph.isGenerated(edge.to) &&
               graph.steps[edge.from].line->chunk == graph.steps[edge.to].line->chunk;
    }

    bool isSelfCall(const Edge& edge) const { return edge.isCall && isInOneSub(edge); }

    void indexCalls() {
        for (const ir::FunctionId id : module.functionIds()) {
            const ir::Function& function = module[id];
            for (const ir::BlockId block : function.blockIds())
                for (const ir::ValueId value : function[block].code)
                    if (function[value].op == ir::Op::Call)
                        callsOf[module[function[value].symbol].name].push_back({&function, value});
        }
    }

    // Null unless the IR and the machine code show the same calls of the sub.
    std::optional<Recursion> match(NodeId entry) {
        const std::vector<IrCall>& calls = callsOf[assembled.qualifiedName(graph.steps[entry].line->chunk->owner)];
        if (calls.empty()) return std::nullopt;
        Recursion recursion{.entry = entry, .function = &module.callee(calls[0].instruction())};
        if (recursion.function->is(ir::Pinned | ir::Escapes)) return std::nullopt;

        std::vector<IrCall> ownCalls;
        for (const IrCall& call : calls)
            (call.caller == recursion.function ? ownCalls : recursion.firstCalls).push_back(call);

        for (const EdgeId id : arrivals[entry]) {
            const Edge& edge = graph.edges[id];
            if (!isInOneSub(edge)) recursion.firstEdges.push_back(edge);
            if (!isSelfCall(edge)) continue;

            bool isMatched = false;
            for (const IrCall& call : ownCalls) {
                if (call.instruction().span != graph.steps[edge.from].line->span) continue;
                if (recursion.levels.emplace(call.id, levelOf[id]).first->second != levelOf[id]) return std::nullopt;
                isMatched = levelOf[id] > 0;
            }
            if (!isMatched) return std::nullopt;
            recursion.level = std::max(recursion.level, levelOf[id]);
        }
        if (recursion.levels.size() != ownCalls.size() || recursion.firstEdges.empty()) return std::nullopt;
        return recursion;
    }

    // What is taken besides the levels: the stack up to the first entry, and all that the last level calls.
    int32_t around(const Edge& first) const {
        return std::max(heights[first.from], 0) + first.bytes + depths.bytes[first.to];
    }

    void judge(const Recursion& recursion) {
        const bool startsAtKnownHeight = std::ranges::all_of(recursion.firstEdges, [&](const Edge& edge) {
            return graph.isGenerated(edge.from) && !heightVaries[edge.from];
        });

        for (size_t parameter = 0; parameter < recursion.function->signature.parameters.size(); ++parameter) {
            if (!ir::isInteger(recursion.function->signature.parameters[parameter].type)) continue;
            Descent descent(*recursion.function, recursion.levels, parameter);
            findOverflow(recursion, parameter, descent);
            if (!startsAtKnownHeight) continue;
            if (bound(recursion, parameter, descent) || guardFirstCalls(recursion, parameter, descent)) return;
        }
    }

    void findOverflow(const Recursion& recursion, size_t parameter, Descent& descent) {
        const int32_t base =
            around(std::ranges::min(recursion.firstEdges, {}, [&](const Edge& edge) { return around(edge); }));
        for (const IrCall& call : recursion.firstCalls) {
            const std::optional<uint64_t> value = call.constant(parameter);
            if (!value || result.overflow || base + descent.atLeast(*value) <= room) continue;
            result.overflow = {call.instruction().span, module[recursion.function->symbol].name,
                               base + descent.atLeast(*value), recursion.level};
        }
    }

    bool bound(const Recursion& recursion, size_t parameter, Descent& descent) {
        int32_t bytes = 0;
        for (const IrCall& call : recursion.firstCalls) {
            const std::optional<uint64_t> value = call.constant(parameter);
            if (!value) return false;
            bytes = std::max(bytes, descent.atMost(*value));
        }
        bytes += around(std::ranges::max(recursion.firstEdges, {}, [&](const Edge& edge) { return around(edge); }));
        if (bytes > room || bytes >= Descent::kUnbounded) return false;

        result.deepest = std::max(result.deepest, bytes);
        result.subs[recursion.entry] = Cover::Bounded;
        return true;
    }

    bool guardFirstCalls(const Recursion& recursion, size_t parameter, Descent& descent) {
        const ir::Slot& slot = recursion.function->signature.parameters[parameter];
        const std::map<ir::Location, isa::Resources> registers{
            {ir::Location::A, isa::kA}, {ir::Location::X, isa::kX}, {ir::Location::Y, isa::kY}};
        if (slot.type != ir::Type::I8 || !registers.contains(slot.location)) return false;

        Guards guards;
        for (const Edge& edge : recursion.firstEdges) {
            const std::optional<uint8_t> limit = findLimit(descent, room - around(edge), recursion.level);
            if (!limit || !edge.isCall) return false;
            guards[edge.from] = {.argument = Guard::Argument{registers.at(slot.location), *limit}};
        }
        result.guards.merge(guards);
        result.subs[recursion.entry] = Cover::Guarded;
        return true;
    }

    // The value below which all fit in `bytes`. Null unless it and all above it are sure to come within one
    // level of that, which is as exact as a guard at each level.
    static std::optional<uint8_t> findLimit(Descent& descent, int32_t bytes, int32_t level) {
        uint64_t limit = 0;
        while (limit < kByteValues && descent.atMost(limit) <= bytes) ++limit;
        if (limit == kByteValues) return std::nullopt;

        for (uint64_t value = limit; value < kByteValues; ++value)
            if (descent.atLeast(value) + level <= bytes) return std::nullopt;
        return limit;
    }

    const ir::Module& module;
    const assembler::Assembled& assembled;
    const Graph& graph;
    const Paths& paths;
    const Depths& depths;
    int32_t room;
    std::vector<std::vector<EdgeId>> arrivals;
    std::vector<int32_t> heights;    // by node
    std::vector<bool> heightVaries;  // by node: it may run in an interrupt or a recursion
    std::map<EdgeId, int32_t> levelOf;
    std::map<std::string, std::vector<IrCall>> callsOf;  // by the callee's name
    CountedRecursions result;
};

}  // namespace

CountedRecursions findCountedRecursions(const ir::Module& module, const assembler::Assembled& assembled,
                                        const Graph& graph, const Paths& paths, const Depths& depths, int32_t room) {
    return Finder(module, assembled, graph, paths, depths, room).run();
}

}  // namespace poly8::stack
