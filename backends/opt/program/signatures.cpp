// Where all of a function's calls are known, it loses the parameters that are unused or always get one constant, and
// the results that are unused. On the 6502 a parameter or result that only carries a byte becomes one.
#include "backends/opt/program/signatures.hpp"

#include <algorithm>
#include <utility>

#include "backends/analysis/function/uses.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/clone.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::opt {
namespace {

struct Site {
    FunctionId caller;
    ValueId call;
    std::vector<ValueId> results;
};

bool carriesByte(const Instruction& value) {
    return isInteger(value.type) && value.type != Type::I8 && uint64_t{value.least} + value.extent <= 255;
}

class Reshaper {
public:
    explicit Reshaper(const Context& context)
        : context(context), module(context.module), sites(module.functions.size()), changed(module.functions.size()) {
        for (const FunctionId id : module.functionIds())
            for (const Block& block : module[id].blocks) {
                Site* last = nullptr;
                for (const ValueId value : block.code) {
                    const Instruction& instruction = module[id][value];
                    if (has(instruction.op, Calls)) last = nullptr;
                    if (instruction.op == Op::Call)
                        last = &sites[index(module[instruction.symbol].function)].emplace_back(Site{id, value, {}});
                    if (instruction.op == Op::Result && last != nullptr) last->results.push_back(value);
                }
            }
    }

    // Callers come first, so that a constant travels down a chain of calls. They are not tidied in between, so an
    // instruction keeps its number.
    ChangedFunctions run(const CallGraph& graph) {
        for (auto id = graph.calleesFirst().rbegin(); id != graph.calleesFirst().rend(); ++id) {
            const Function& function = module[*id];
            const auto isFromPinned = [&](const Site& site) { return module[site.caller].is(Pinned); };
            if (function.kind != FunctionKind::Code || function.is(Pinned | Escapes) || graph.hasHiddenCallers(*id) ||
                sites[index(*id)].empty())
                continue;
            if (!function.signature.parameters.empty()) reshapeParameters(*id);
            if (std::ranges::any_of(sites[index(*id)], isFromPinned)) continue;
            dropResults(*id);
            for (size_t number = 0; context.policy.eightBit && number < function.signature.results.size(); ++number)
                narrowResult(*id, number);
        }
        ChangedFunctions result;
        for (const FunctionId id : module.functionIds())
            if (changed[index(id)]) result.push_back(id);
        return result;
    }

private:
    // A recursive call that passes the parameter on does not count.
    const Instruction* commonConstant(FunctionId id, size_t number, ValueId parameter) const {
        const Instruction* common = nullptr;
        for (const Site& site : sites[index(id)]) {
            const Function& caller = module[site.caller];
            const ValueId argument = caller[site.call].operands[number];
            if (site.caller == id && argument == parameter) continue;
            const Instruction& value = caller[argument];
            if (!has(value.op, Floating) ||
                (common != nullptr && (common->symbol != value.symbol || common->immediate != value.immediate)))
                return nullptr;
            common = &value;
        }
        return common;
    }

    void reshapeParameters(FunctionId id) {
        Function& function = module[id];
        std::vector<ValueId> parameters(function.signature.parameters.size(), ValueId::None);
        for (const ValueId value : function[BlockId::Entry].code)
            if (function[value].op == Op::Param) parameters[function[value].immediate] = value;
        Replacements replacements(function);
        for (size_t number = parameters.size(); number-- > 0;) {
            const ValueId parameter = parameters[number];
            const Instruction* constant = parameter == ValueId::None ? nullptr : commonConstant(id, number, parameter);
            if (parameter != ValueId::None && constant == nullptr) {
                parameters[number] = narrow(id, number, parameter, replacements);
                continue;
            }
            if (constant != nullptr) replacements.replace(parameter, importConstant(function, Instruction(*constant)));
            function.signature.parameters.erase(function.signature.parameters.begin() + static_cast<ptrdiff_t>(number));
            for (size_t later = number + 1; later < parameters.size(); ++later)
                if (parameters[later] != ValueId::None) --function[parameters[later]].immediate;
            for (const Site& site : sites[index(id)]) {
                std::vector<ValueId>& arguments = module[site.caller][site.call].operands;
                arguments.erase(arguments.begin() + static_cast<ptrdiff_t>(number));
                changed[index(site.caller)] = changed[index(id)] = true;
            }
        }
        replacements.apply();
    }

    ValueId narrow(FunctionId id, size_t number, ValueId parameter, Replacements& replacements) {
        Function& function = module[id];
        Instruction byte = function[parameter];
        if (!context.policy.eightBit || !carriesByte(byte)) return parameter;
        const Type wide = std::exchange(byte.type, Type::I8);
        function.signature.parameters[number].type = Type::I8;
        const ValueId narrower = insert(function, BlockId::Entry, 0, std::move(byte));
        replacements.replace(parameter, Inserter::atStart(function, BlockId::Entry).resize(narrower, wide));
        for (const Site& site : sites[index(id)]) {
            Function& caller = module[site.caller];
            const ValueId argument =
                Inserter::before(caller, site.call).resize(caller[site.call].operands[number], Type::I8);
            caller[site.call].operands[number] = argument;
            changed[index(site.caller)] = changed[index(id)] = true;
        }
        return narrower;
    }

    void narrowResult(FunctionId id, size_t number) {
        Function& function = module[id];
        std::vector<std::pair<FunctionId, ValueId>> results;
        for (const Site& site : sites[index(id)])
            for (const ValueId result : site.results) {
                const Instruction& received = module[site.caller][result];
                if (received.op != Op::Result || received.immediate != static_cast<int64_t>(number)) continue;
                if (!carriesByte(received)) return;
                results.emplace_back(site.caller, result);
            }
        const Type wide = std::exchange(function.signature.results[number].type, Type::I8);
        for (const BlockId block : function.blockIds()) {
            const ValueId last = function.terminator(block);
            if (function[last].op != Op::Return) continue;
            const ValueId byte = Inserter::atEnd(function, block).resize(function[last].operands[number], Type::I8);
            function[last].operands[number] = byte;
        }
        // The result's users keep their operand, which becomes the extension of a new result.
        for (const auto& [owner, result] : results) {
            Function& caller = module[owner];
            Instruction narrower = caller[result];
            narrower.type = Type::I8;
            const ValueId byte = Inserter::before(caller, result).add(std::move(narrower));
            std::vector<ValueId>& code = caller[caller[result].block].code;
            const auto place = std::ranges::find(code, result);
            std::rotate(place, place + 1, std::find_if(place + 1, code.end(), [&](ValueId next) {
                            return caller[next].op != Op::Result && caller[next].op != Op::Flag;
                        }));
            caller[result] = {.op = Op::ZExt,
                              .type = wide,
                              .block = caller[byte].block,
                              .inlinedAt = caller[byte].inlinedAt,
                              .span = caller[byte].span,
                              .operands = {byte}};
            changed[index(owner)] = changed[index(id)] = true;
        }
    }

    void dropResults(FunctionId id) {
        Function& function = module[id];
        std::vector<bool> used(function.signature.results.size());
        for (const Site& site : sites[index(id)])
            for (const ValueId result : site.results) used[module[site.caller][result].immediate] = true;
        for (auto number = std::ssize(used); number-- > 0;) {
            if (used[number]) continue;
            function.signature.results.erase(function.signature.results.begin() + number);
            for (const BlockId block : function.blockIds())
                if (Instruction& last = function[function.terminator(block)]; last.op == Op::Return)
                    last.operands.erase(last.operands.begin() + number);
            for (const Site& site : sites[index(id)])
                for (const ValueId result : site.results)
                    if (int64_t& own = module[site.caller][result].immediate; own > number) --own;
            changed[index(id)] = true;
        }
    }

    const Context& context;
    Module& module;
    std::vector<std::vector<Site>> sites;  // by callee
    std::vector<bool> changed;
};

}  // namespace

ChangedFunctions simplifySignatures(const Context& context, const CallGraph& graph) {
    return Reshaper(context).run(graph);
}

}  // namespace poly8::opt
