// Carries the ranges of integers between functions, along three routes: from arguments to parameters, from returned
// values to results, and from all that is stored in a variable to its loads. Each receiver gets the union of what is
// sent to it.
//
// There are two sweeps and no fixed point. The first takes callers before callees, so a function has its parameters'
// ranges before it is analyzed, and they travel down a whole chain of calls. Results and variables are complete only
// when every function has been seen, so the second sweep records them, and they go only one step.
//
// The bounds are proved, given that an access which names a variable stays inside it. record() keeps one in the
// instruction, where the range analysis of that function finds it. A Pinned function is one that contains assembly or
// is entered at a label. A *hidden* caller has no Call in the IR, and a *hidden* variable is one that a pointer,
// assembly or an interrupt may get at.
#include "backends/opt/program/call_ranges.hpp"

#include <optional>

#include "backends/analysis/function/range_analysis.hpp"
#include "backends/analysis/program/effects.hpp"
#include "backends/analysis/program/variables.hpp"

namespace poly8::opt {
namespace {

// In bytes. Every element of a variable's initial data is read into its range, so this bounds the time. Loads from a
// larger table get no range.
constexpr uint32_t kLargestInitialData = 1024;

// The union of some ranges, which is empty until the first is included.
using RangeUnion = std::optional<Range>;

void include(RangeUnion& all, const Range& more) { all = all ? either(*all, more) : more; }

// The ranges of one function's values. The analysis is costly, so it is run only at the first question that needs it.
class LazyRanges {
public:
    LazyRanges(const Module& module, const Function& function, const Dominators& dominators)
        : module(module), function(function), dominators(dominators) {}

    // Control can enter a Pinned function in places that the analysis does not see.
    Range at(ValueId value, BlockId block) {
        if (function.is(Pinned) || !isInteger(function[value].type)) return Range::full(function[value].type);
        if (!ranges) ranges.emplace(module, function, dominators, Loops(function, dominators));
        return ranges->at(value, block);
    }

private:
    const Module& module;
    const Function& function;
    const Dominators& dominators;
    std::optional<Ranges> ranges;
};

class Propagator {
public:
    Propagator(Module& module, const CallGraph& graph)
        : module(module),
          graph(graph),
          arguments(module.functions.size()),
          results(module.functions.size()),
          contents(module.symbols.size()) {}

    void run() {
        findUnknownContents();

        // The first sweep. calleesFirst() is walked backwards.
        for (auto id = graph.calleesFirst().rbegin(); id != graph.calleesFirst().rend(); ++id) {
            if (module[*id].kind != FunctionKind::Code) continue;
            recordParameters(*id);
            collectRanges(*id);
        }

        // The second. `values` also has constants and removed instructions, which stand in no block.
        for (const FunctionId id : graph.calleesFirst())
            for (Instruction& instruction : module[id].values) {
                if (instruction.block == BlockId::None || !isInteger(instruction.type)) continue;
                if (instruction.op == Op::Result) recordResult(module[id], instruction);
                if (instruction.op == Op::Load && instruction.symbol != SymbolId::None) recordLoad(instruction);
            }
    }

private:
    // What a variable may hold, in any of its elements.
    struct Contents {
        bool isUnknown = false;
        Type type = Type::Void;  // of all its accesses so far
        RangeUnion range;
        bool includesInitialData = false;
    };

    void findUnknownContents() {
        const std::vector<VariableUse> uses = surveyVariables(module);
        for (uint32_t at = 0; at < uses.size(); ++at) {
            const Symbol& variable = module.symbols[at];

            // A block from memory() (Slab) and a @dirty variable (Uncleared) start with whatever was in memory.
            // Relocations are addresses in the initial data, which only the layout knows.
            const bool startsUnknown = variable.is(Slab | Uncleared) || !variable.relocations.empty();
            contents[at].isUnknown = uses[at].hidden || startsUnknown || variable.initial.size() > kLargestInitialData;
        }
    }

    // Only if every call has been seen by now. A recursive function has calls that come later, in itself or in its
    // cycle. `passed` is empty if no call was seen at all.
    void recordParameters(FunctionId id) {
        Function& function = module[id];
        const std::vector<RangeUnion>& passed = arguments[index(id)];
        if (graph.hasHiddenCallers(id) || graph.isRecursive(id) || function.is(Pinned) || passed.empty()) return;

        for (const ValueId value : function[BlockId::Entry].code) {
            Instruction& parameter = function[value];
            if (parameter.op == Op::Param && isInteger(parameter.type)) record(parameter, *passed[parameter.immediate]);
        }
    }

    // Adds what the function passes, returns and stores to the unions.
    void collectRanges(FunctionId id) {
        const Function& function = module[id];
        const Dominators dominators(function);
        LazyRanges ranges(module, function, dominators);
        const auto includeOperands = [&](std::vector<RangeUnion>& unions, const Instruction& instruction) {
            unions.resize(instruction.operands.size());
            for (size_t at = 0; at < unions.size(); ++at)
                include(unions[at], ranges.at(instruction.operands[at], instruction.block));
        };

        // The caller may also get results from a Pinned function's assembly, or from the target of a Goto, which jumps
        // out of the function and returns in its place.
        bool hasUnknownResults = function.is(Pinned);
        for (const BlockId block : dominators.order())
            for (const ValueId value : function[block].code) {
                const Instruction& instruction = function[value];
                if (instruction.op == Op::Call && module.callee(instruction).kind == FunctionKind::Code)
                    includeOperands(arguments[index(module[instruction.symbol].function)], instruction);
                if (instruction.op == Op::Return) includeOperands(results[index(id)], instruction);
                if (instruction.op == Op::Goto) hasUnknownResults = true;
                if (isAccess(instruction) && instruction.symbol != SymbolId::None)
                    collectAccess(function, instruction, ranges);
            }
        if (hasUnknownResults) results[index(id)].clear();
    }

    // A load gives one of the stored values only if every access covers the same bytes, or none of them. That holds for
    // a scalar that is always accessed whole, and for an array of bytes. An index counts bytes, so a load from an array
    // of words might take one byte each from two elements.
    void collectAccess(const Function& function, const Instruction& access, LazyRanges& ranges) {
        Contents& known = contents[index(access.symbol)];
        const Type type = accessType(function, access);
        const bool mixesTypes = known.type != Type::Void && known.type != type;
        const bool mayStraddle = type != Type::I8 && module[access.symbol].size != module.sizeOf(type);
        known.isUnknown |= !isInteger(type) || mixesTypes || mayStraddle;
        known.type = type;

        if (access.op == Op::Store && !known.isUnknown)
            include(known.range, ranges.at(access.operands[kStored], access.block));
    }

    void recordResult(const Function& function, Instruction& result) {
        const Instruction& call = function[result.operands[0]];

        // Nothing is known of an indirect call or of assembly. For a direct call, the list is empty if the callee is
        // not compiled, never returns, or has results that the IR does not show.
        if (call.op != Op::Call) return;

        const std::vector<RangeUnion>& returned = results[index(module[call.symbol].function)];
        if (!returned.empty()) record(result, *returned[result.immediate]);
    }

    void recordLoad(Instruction& load) {
        Contents& known = contents[index(load.symbol)];
        if (known.isUnknown) return;

        // The initial data is read only now, when all accesses have been seen and the type of the elements is known.
        if (!known.includesInitialData) includeInitialData(module[load.symbol], known);
        record(load, *known.range);
    }

    void includeInitialData(const Symbol& variable, Contents& known) const {
        // Start-up code clears a variable that has no initial data.
        if (variable.initial.empty()) include(known.range, Range::exactly(known.type, 0));

        const uint32_t size = module.sizeOf(known.type);
        for (uint32_t at = 0; at < variable.initial.size(); at += size)
            include(known.range, Range::exactly(known.type, initialBits(module, variable, at, size)));
        known.includesInitialData = true;
    }

    Module& module;
    const CallGraph& graph;

    // By index(FunctionId), and then by the number of the parameter or result. Empty where nothing is known.
    std::vector<std::vector<RangeUnion>> arguments;
    std::vector<std::vector<RangeUnion>> results;
    std::vector<Contents> contents;  // by index(SymbolId)
};

}  // namespace

void propagateRanges(Module& module, const CallGraph& graph) { Propagator(module, graph).run(); }

}  // namespace poly8::opt
