// Carries ranges between functions, and records them in the instructions that receive them: from arguments to
// parameters, from returned values to results, and from all that is stored in a variable to its loads.
#include "backends/opt/program/call_ranges.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "backends/analysis/function/range_analysis.hpp"
#include "backends/analysis/program/effects.hpp"
#include "backends/analysis/program/variables.hpp"

namespace poly8::opt {
namespace {

constexpr uint32_t kLargestArray = 1024;  // bytes of initial data that are searched

using Union = std::optional<Range>;

void include(Union& all, const Range& more) { all = all ? either(*all, more) : more; }

class Propagator {
public:
    Propagator(Module& module, const CallGraph& graph)
        : module(module),
          graph(graph),
          arguments(module.functions.size()),
          results(module.functions.size()),
          contents(module.symbols.size()) {
        const std::vector<VariableUse> uses = surveyVariables(module);
        for (uint32_t at = 0; at < uses.size(); ++at)
            contents[at].isOpen = uses[at].hidden || module.symbols[at].is(Slab | Uncleared) ||
                                  module.symbols[at].initial.size() > kLargestArray ||
                                  !module.symbols[at].relocations.empty();
    }

    void run() {
        for (auto id = graph.calleesFirst().rbegin(); id != graph.calleesFirst().rend(); ++id)
            if (module[*id].kind == FunctionKind::Code) visit(*id);
        for (const FunctionId id : graph.calleesFirst())
            for (Instruction& instruction : module[id].values)
                if (instruction.block != BlockId::None) receive(module[id], instruction);
    }

private:
    struct Content {
        Union range;
        bool isOpen = false;  // anything may be in it
        bool hasInitial = false;
        Type type = Type::Void;
    };

    void visit(FunctionId id) {
        Function& function = module[id];
        const bool knowsCallers = !graph.hasHiddenCallers(id) && !graph.isRecursive(id) && !function.is(Pinned);
        for (const ValueId value : function[BlockId::Entry].code) {
            Instruction& parameter = function[value];
            if (knowsCallers && parameter.op == Op::Param && isInteger(parameter.type) && !arguments[index(id)].empty())
                record(parameter, *arguments[index(id)][parameter.immediate]);
        }
        const Dominators dominators(function);
        std::optional<Ranges> ranges;
        const auto rangeOf = [&](ValueId value, BlockId block) {
            if (function.is(Pinned) || !isInteger(function[value].type)) return Range::full(function[value].type);
            if (!ranges) ranges.emplace(module, function, dominators, Loops(function, dominators));
            return ranges->at(value, block);
        };
        const auto includeAll = [&](std::vector<Union>& all, const Instruction& instruction) {
            all.resize(instruction.operands.size());
            for (size_t at = 0; at < all.size(); ++at)
                include(all[at], rangeOf(instruction.operands[at], instruction.block));
        };
        bool leavesOtherwise = function.is(Pinned);
        for (const BlockId block : dominators.order())
            for (const ValueId value : function[block].code) {
                const Instruction& instruction = function[value];
                leavesOtherwise |= instruction.op == Op::Goto;
                if (instruction.op == Op::Call && module.callee(instruction).kind == FunctionKind::Code)
                    includeAll(arguments[index(module[instruction.symbol].function)], instruction);
                if (instruction.op == Op::Return) includeAll(results[index(id)], instruction);
                if (!isAccess(instruction) || instruction.symbol == SymbolId::None) continue;
                Content& content = contents[index(instruction.symbol)];
                const Type type = accessType(function, instruction);
                // Wider values could be read across two elements.
                content.isOpen |= !isInteger(type) || (content.type != Type::Void && content.type != type) ||
                                  (type != Type::I8 && module[instruction.symbol].size != module.sizeOf(type));
                content.type = type;
                if (!content.isOpen && instruction.op == Op::Store)
                    include(content.range, rangeOf(instruction.operands[kStored], block));
            }
        if (leavesOtherwise) results[index(id)].clear();
    }

    void receive(const Function& function, Instruction& instruction) {
        if (!isInteger(instruction.type)) return;
        if (instruction.op == Op::Result && function[instruction.operands[0]].op == Op::Call) {
            const std::vector<Union>& known = results[index(module[function[instruction.operands[0]].symbol].function)];
            if (!known.empty()) record(instruction, *known[instruction.immediate]);
        }
        if (instruction.op != Op::Load || instruction.symbol == SymbolId::None) return;
        Content& content = contents[index(instruction.symbol)];
        if (content.isOpen) return;
        const Symbol& variable = module[instruction.symbol];
        if (!std::exchange(content.hasInitial, true)) {
            const uint32_t size = module.sizeOf(content.type);
            for (uint32_t at = 0; at == 0 || at < variable.initial.size(); at += size)
                include(content.range, Range::exactly(content.type, initialBits(module, variable, at, size)));
        }
        record(instruction, *content.range);
    }

    Module& module;
    const CallGraph& graph;
    std::vector<std::vector<Union>> arguments;  // by callee
    std::vector<std::vector<Union>> results;
    std::vector<Content> contents;  // by symbol
};

}  // namespace

void propagateRanges(Module& module, const CallGraph& graph) { Propagator(module, graph).run(); }

}  // namespace poly8::opt
