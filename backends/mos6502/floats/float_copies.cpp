// Copying a float takes five loads and five stores, some 25 bytes of code, and most copies go to or from a few
// variables: the operands of the library's arithmetic. Each such variable gets a copier, a function that takes the
// address of the other side:
//
//     operand = x      ->    operand.set(&x)
//     operand = 1.5    ->    operand.set(&constant)
//     y = operand      ->    operand.get(&y)
//
// A call with an address takes about 7 bytes, but it is slower, so at -O2 the copies in hot code stay as they are.
//
// A *place* is five bytes at a constant address in a variable that no device or interrupt handler shares data in. An
// *Isolated* function is one that may run while unknown code is active, as in an interrupt, and has temporaries of its
// own. markRemoved() takes an instruction out, and sweep() then drops it from its block's list. The pointers that this
// pass makes are covered by the analysis of pointers, which runs again afterwards.
#include "backends/mos6502/floats/float_copies.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "backends/analysis/function/loops.hpp"
#include "backends/analysis/function/uses.hpp"
#include "backends/ir/builder.hpp"
#include "backends/ir/edit.hpp"
#include "backends/mos6502/floats/float_places.hpp"

namespace poly8::mos6502::prepare {
namespace {

// A copier is larger than one copy, and takes about this many calls to pay for itself. Fewer copies stay as they are.
constexpr size_t kLeastCopies = 3;

// If bytes may be spent on speed, a copy that is estimated to run more often in the whole program stays as it is.
constexpr double kMostRunsOfSharedCopy = 100;

// A store of a constant, or of the load just before it.
struct Copy {
    FunctionId function;
    ValueId store;
    std::optional<FloatPlace> source;  // null for a constant
    FloatPlace target;
};

enum class Direction : uint8_t { Get, Set };

// The function that copies out of, or into, the first five bytes of a variable.
struct Copier {
    SymbolId variable;
    Direction direction;

    auto operator<=>(const Copier&) const = default;
};

// Null for a float inside an array or a struct, other than its first: a copier has one fixed address built in.
std::optional<Copier> copierFor(const std::optional<FloatPlace>& place, Direction direction) {
    if (!place || place->offset != 0) return std::nullopt;
    return Copier{place->symbol, direction};
}

class CopySharer {
public:
    explicit CopySharer(Module& module) : module(module), constants(module) {}

    // Notes the function's copies that run at most `mostRuns` times for each call of it.
    void findCopies(FunctionId id, double mostRuns) {
        Function& function = module[id];
        const Dominators dominators(function);
        const std::vector<double> runs = blockFrequencies(function, dominators, Loops(function, dominators));
        const std::vector<uint32_t> uses = useCounts(function);

        for (const BlockId block : dominators.order())
            for (size_t at = 0; at < function[block].code.size(); ++at) {
                const std::optional<Copy> copy = copyAt(id, function[block].code, at, uses);
                if (!copy) continue;

                // x = x, as when a result is already where the next operation wants it.
                if (copy->source == copy->target) {
                    markRemoved(function, function[copy->store].operands[kStored]);
                    markRemoved(function, copy->store);
                    continue;
                }

                // A copier goes a byte at a time, so two places in one variable, which might overlap, are not for it.
                const bool isWithinVariable = copy->source && copy->source->symbol == copy->target.symbol;
                if (runs[index(block)] <= mostRuns && !isWithinVariable) note(*copy);
            }
    }

    void replaceCopies() {
        // A copy could use the copier of either side. It goes to the one in more demand, so that few are needed.
        std::map<Copier, std::vector<const Copy*>> copiesByCopier;
        for (const Copy& copy : copies) {
            const std::optional<Copier> setter = copierFor(copy.target, Direction::Set);
            const std::optional<Copier> getter = copierFor(copy.source, Direction::Get);
            const std::optional<Copier> chosen = demandFor(setter) >= demandFor(getter) ? setter : getter;

            // None is chosen if neither side is the start of a variable.
            if (chosen) copiesByCopier[*chosen].push_back(&copy);
        }

        // Only now is it known which copiers pay.
        for (const auto& [copier, own] : copiesByCopier) {
            if (own.size() < kLeastCopies) continue;

            // A copier keeps its pointer in static memory, so a handler that called it while it ran would overwrite
            // that. A variable that a handler and other code both use is one of three kinds. Shared data is volatile,
            // and has no copies here. Working storage, such as the library's operands, is saved by the handler, and so
            // are its copiers' pointers. No handler saves a read-only variable, nor therefore its copier's pointer, so
            // its copies are left as they are.
            const bool isIsolated =
                std::ranges::any_of(own, [&](const Copy* copy) { return module[copy->function].is(Isolated); });
            if (isIsolated && module[copier.variable].is(ReadOnly)) continue;

            const SymbolId symbol = addFunctionFor(copier, isIsolated);
            for (const Copy* copy : own) replaceByCall(*copy, symbol, copier.direction);
        }
    }

private:
    std::optional<Copy> copyAt(FunctionId id, const std::vector<ValueId>& code, size_t at,
                               const std::vector<uint32_t>& uses) const {
        const Function& function = module[id];
        const Instruction& store = function[code[at]];
        const std::optional<FloatPlace> target = floatPlaceOf(module, function, store);
        if (!target || store.op != Op::Store) return std::nullopt;

        const ValueId value = store.operands[kStored];
        if (function.isConstant(value)) return Copy{id, code[at], std::nullopt, *target};

        // The call reads the source where the store stood, so nothing may lie between the two. The load goes, so it
        // must have no other user.
        const std::optional<FloatPlace> source = floatPlaceOf(module, function, function[value]);
        const bool isLoadedJustForThis = at > 0 && code[at - 1] == value && uses[index(value)] == 1;
        if (!source || !isLoadedJustForThis) return std::nullopt;
        return Copy{id, code[at], source, *target};
    }

    void note(const Copy& copy) {
        copies.push_back(copy);
        if (const std::optional<Copier> setter = copierFor(copy.target, Direction::Set)) ++demand[*setter];
        if (const std::optional<Copier> getter = copierFor(copy.source, Direction::Get)) ++demand[*getter];
    }

    int demandFor(const std::optional<Copier>& copier) const { return copier ? demand.at(*copier) : 0; }

    SymbolId addFunctionFor(Copier copier, bool isIsolated) {
        const bool sets = copier.direction == Direction::Set;
        const Symbol& variable = module[copier.variable];
        const std::string suffix = sets ? "set" : "get";
        Function& function = module[module.addFunction({.name = variable.name + "." + suffix,
                                                        .assemblyName = variable.assemblyName + "__" + suffix,
                                                        .scope = variable.scope,
                                                        .span = variable.span},
                                                       {.parameters = {{module.pointerType()}}})];
        function.traits = FromLibrary | (isIsolated ? Isolated : 0);

        // Byte by byte, so that each goes through the accumulator and no float value needs temporaries.
        Builder builder(module, function);
        builder.span = variable.span;
        const Place other{.base = builder.param(0), .flags = Plain};
        const Place own{.symbol = copier.variable};
        Place from = sets ? other : own;
        Place to = sets ? own : other;
        for (uint32_t at = 0; at < module.sizeOf(Type::Float); ++at) {
            from.offset = at;
            to.offset = at;
            builder.store(to, builder.load(Type::I8, from));
        }
        builder.emit(Op::Return, Type::Void);
        return function.symbol;
    }

    // The side of the copy whose address the copier is given.
    FloatPlace otherSideOf(const Copy& copy, Direction direction) {
        if (direction == Direction::Get) return copy.target;
        if (copy.source) return *copy.source;

        const Function& function = module[copy.function];
        return constants[function.constantOf(function[copy.store].operands[kStored])];
    }

    void replaceByCall(const Copy& copy, SymbolId copier, Direction direction) {
        Function& function = module[copy.function];
        const FloatPlace other = otherSideOf(copy, direction);
        const ValueId address = function.address(module.pointerType(), other.symbol, other.offset);

        Instruction& store = function[copy.store];
        if (copy.source) markRemoved(function, store.operands[kStored]);
        store = {.op = Op::Call,
                 .block = store.block,
                 .symbol = copier,
                 .inlinedAt = store.inlinedAt,
                 .span = store.span,
                 .operands = {address}};
    }

    Module& module;
    std::vector<Copy> copies;
    std::map<Copier, int> demand;  // how many of those could use it
    FloatConstants constants;
};

}  // namespace

void shareFloatCopies(const Context& context, const std::vector<double>& calls) {
    Module& module = context.module;
    const std::vector<FunctionId> functions = module.functionIds();  // without the copiers
    CopySharer sharer(module);
    for (const FunctionId id : functions) {
        // A Pinned function has assembly or labels that other code may jump to, and is not rewritten.
        if (module[id].kind != FunctionKind::Code || module[id].is(Pinned)) continue;

        // Where code may not grow for speed, as at -Os, every copy may become a call, however often it runs.
        const double mostRunsPerCall = context.policy.mayGrow ? kMostRunsOfSharedCopy / calls[index(id)] : HUGE_VAL;
        sharer.findCopies(id, mostRunsPerCall);
    }

    sharer.replaceCopies();
    for (const FunctionId id : functions) sweep(module[id]);
}

}  // namespace poly8::mos6502::prepare
