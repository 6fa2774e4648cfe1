// Copying a float takes some 25 bytes of code, and most copies go to or from a few variables. Each of those gets a
// function that takes the address of the other side.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "backends/analysis/function/loops.hpp"
#include "backends/analysis/function/uses.hpp"
#include "backends/ir/builder.hpp"
#include "backends/ir/edit.hpp"
#include "backends/mos6502/prepare/float_places.hpp"
#include "backends/mos6502/prepare/names.hpp"

namespace poly8::mos6502::prepare {
namespace {

constexpr int kLeastCopies = 3;            // that pay for a function
constexpr double kMostRunsForSpeed = 100;  // a busier copy stays in line at -O2

struct Copy {
    FunctionId function;
    ValueId store;
    std::optional<FloatPlace> source;  // none for a constant
    FloatPlace target;
};

class Sharer {
public:
    explicit Sharer(Module& module) : module(module) {}

    // Drops those that change nothing, and notes those whose runs are at most `limit` for each call.
    void findCopies(FunctionId id, double limit) {
        Function& function = module[id];
        const Dominators dominators(function);
        const std::vector<double> runs = blockFrequencies(function, dominators, Loops(function, dominators));
        const std::vector<uint32_t> uses = useCounts(function);
        for (const BlockId block : dominators.order()) {
            const std::vector<ValueId>& code = function[block].code;
            for (size_t at = 0; at < code.size(); ++at) {
                const auto target = floatPlaceOf(module, function, function[code[at]]);
                if (!target || function[code[at]].op != Op::Store) continue;
                const ValueId value = function[code[at]].operands[kStored];
                const auto source = floatPlaceOf(module, function, function[value]);
                if (source ? at == 0 || code[at - 1] != value || uses[index(value)] != 1 : !function.isConstant(value))
                    continue;
                if (source == target) {
                    markRemoved(function, value);
                    markRemoved(function, code[at]);
                } else if (runs[index(block)] <= limit && (!source || source->symbol != target->symbol)) {
                    copies.push_back({id, code[at], source, *target});
                    if (target->offset == 0) ++counts[{target->symbol, true}];
                    if (source && source->offset == 0) ++counts[{source->symbol, false}];
                }
            }
        }
    }

    // Each copy belongs to its busier side, and only then is it known which sides pay.
    void replaceCopies() {
        std::map<Side, std::vector<const Copy*>> chosen;
        for (const Copy& copy : copies) {
            const int into = copy.target.offset == 0 ? counts[{copy.target.symbol, true}] : 0;
            const int outOf = copy.source && copy.source->offset == 0 ? counts[{copy.source->symbol, false}] : 0;
            if (into + outOf == 0) continue;
            chosen[into >= outOf ? Side{copy.target.symbol, true} : Side{copy.source->symbol, false}].push_back(&copy);
        }
        for (const auto& [side, own] : chosen) {
            // Two calls of it are never active at once, or else the variable would be volatile or read-only.
            const bool inInterrupt =
                std::ranges::any_of(own, [&](const Copy* copy) { return module[copy->function].is(Isolated); });
            if (std::ssize(own) < kLeastCopies || (inInterrupt && module[side.first].is(ReadOnly))) continue;
            const SymbolId copier = addCopier(side, inInterrupt);
            for (const Copy* copy : own) replace(*copy, copier, side.second);
        }
    }

private:
    using Side = std::pair<SymbolId, bool>;  // a variable, and whether it is the target

    SymbolId addCopier(Side side, bool inInterrupt) {
        const auto [variable, isTarget] = side;
        const Symbol& named = module[variable];
        const std::string suffix = isTarget ? "set" : "get";
        Function& function = module[module.addFunction({.name = named.name + "." + suffix,
                                                        .assemblyName = named.assemblyName + "__" + suffix,
                                                        .scope = named.scope,
                                                        .span = named.span},
                                                       {.parameters = {{module.pointerType()}}})];
        function.traits = FromLibrary | (inInterrupt ? Isolated : 0);
        Builder builder(module, function);
        builder.span = named.span;
        const Place other{.base = builder.param(0), .flags = Plain};
        const Place own{.symbol = variable};
        for (uint32_t at = 0; at < module.sizeOf(Type::Float); ++at) {
            Place from = isTarget ? other : own;
            Place to = isTarget ? own : other;
            from.offset = to.offset = at;
            builder.store(to, builder.load(Type::I8, from));
        }
        builder.emit(Op::Return, Type::Void);
        return function.symbol;
    }

    FloatPlace constantWith(uint64_t bits) {
        const auto [found, isNew] = constants.try_emplace(bits);
        if (!isNew) return found->second;
        std::vector<uint8_t> bytes(module.sizeOf(Type::Float));
        std::string name = "float_";
        for (uint8_t& byte : bytes) name += fmt::format("{:02x}", byte = std::exchange(bits, bits >> 8) & 255);
        found->second = addFloatVariable(module, name);
        module[found->second.symbol].initial = std::move(bytes);
        module[found->second.symbol].traits = ReadOnly;
        return found->second;
    }

    void replace(const Copy& copy, SymbolId copier, bool setsTarget) {
        Function& function = module[copy.function];
        const ValueId value = function[copy.store].operands[kStored];
        const FloatPlace other = !setsTarget   ? copy.target
                                 : copy.source ? *copy.source
                                               : constantWith(function.constantOf(value));
        const ValueId address = function.address(module.pointerType(), other.symbol, other.offset);
        Instruction& store = function[copy.store];
        store = {.op = Op::Call,
                 .block = store.block,
                 .symbol = copier,
                 .inlinedAt = store.inlinedAt,
                 .span = store.span,
                 .operands = {address}};
        if (copy.source) markRemoved(function, value);
    }

    Module& module;
    std::vector<Copy> copies;
    std::map<Side, int> counts;
    std::map<uint64_t, FloatPlace> constants;
};

}  // namespace

void shareFloatCopies(const Context& context, const std::vector<double>& calls) {
    Module& module = context.module;
    Sharer sharer(module);
    const std::vector<FunctionId> functions = module.functionIds();
    for (const FunctionId id : functions)
        if (module[id].kind == FunctionKind::Code && !module[id].is(Pinned))
            sharer.findCopies(id, context.policy.mayGrow ? kMostRunsForSpeed / calls[index(id)] : HUGE_VAL);
    sharer.replaceCopies();
    for (const FunctionId id : functions) sweep(module[id]);
}

}  // namespace poly8::mos6502::prepare
