// Interprocedural constant propagation and dead argument elimination. Where all calls of a function are known, its
// signature can change together with them:
//
//     f(x, 3, y)   f(z, 3, w)     ->      f(x)   f(z)     ; the 3 moves into f, and the last parameter was never used
//     a, void = g()               ->      a = g()         ; no call uses the second result
//     h(uword column)             ->      h(ubyte column) ; 6502 only, where propagateRanges() has shown that it fits
//
// A parameter is used if it still has a Param instruction, and a result if some call still has a Result instruction for
// it. The simplifier has removed the others.
//
// A signature is fixed if the function is written in assembly, is Pinned (it contains assembly or is entered at a
// label), or Escapes (its address is taken): code that the IR does not show then relies on Prog8's convention. So it is
// if the function has hidden callers, which have no Call to change, such as the start-up code. Floating values are the
// constants and addresses. The `immediate` of a Param or Result is its position in the signature.
#include "backends/opt/program/signatures.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/clone.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::opt {
namespace {

struct CallSite {
    FunctionId caller;
    ValueId call;
    std::vector<ValueId> results;  // its Result instructions
};

// By index of the callee.
std::vector<std::vector<CallSite>> findCallSites(const Module& module) {
    std::vector<std::vector<CallSite>> sites(module.functions.size());
    for (const FunctionId id : module.functionIds())
        for (const Block& block : module[id].blocks) {
            // Results follow their call at once. This is null after an indirect call or assembly.
            CallSite* latest = nullptr;
            for (const ValueId value : block.code) {
                const Instruction& instruction = module[id][value];
                if (has(instruction.op, Calls)) latest = nullptr;
                if (instruction.op == Op::Call)
                    latest = &sites[index(module[instruction.symbol].function)].emplace_back(CallSite{id, value, {}});
                if (instruction.op == Op::Result && latest != nullptr) latest->results.push_back(value);
            }
        }
    return sites;
}

// Whether a Param or Result is wider than a byte, though the range that is recorded in it fits one. That range is from
// `least` to `least + extent`. With none recorded the extent is UINT32_MAX, and with a signed one that wraps the sum is
// large too.
bool canBeByte(const Instruction& value) {
    const uint64_t greatest = uint64_t{value.least} + value.extent;
    return isInteger(value.type) && value.type != Type::I8 && greatest <= maskOf(Type::I8);
}

template <typename Element>
void eraseAt(std::vector<Element>& elements, size_t position) {
    elements.erase(elements.begin() + static_cast<std::ptrdiff_t>(position));
}

// Changes the signature of one function, and all its calls to match.
class SignatureEditor {
public:
    // It notes in `changed`, by index(FunctionId), each function that needs simplifying afterwards.
    SignatureEditor(const Context& context, FunctionId id, const std::vector<CallSite>& sites,
                    std::vector<bool>& changed)
        : module(context.module),
          narrows(context.policy.eightBit),
          id(id),
          function(module[id]),
          sites(sites),
          changed(changed) {}

    void run() {
        if (!function.signature.parameters.empty()) simplifyParameters();

        // Assembly after a call may take the results from the registers, with no Result instruction to show it. The
        // parameters have no such problem: a Call has all its arguments as operands, even in a Pinned caller.
        const auto hasAssembly = [&](const CallSite& site) { return module[site.caller].is(Pinned); };
        if (std::ranges::any_of(sites, hasAssembly)) return;

        removeUnusedResults();
        if (!narrows) return;
        for (size_t number = 0; number < function.signature.results.size(); ++number) narrowResultIfByte(number);
    }

private:
    // ---- Parameters

    void simplifyParameters() {
        // By the original numbers: the Param instruction, or None.
        std::vector<ValueId> parameters(function.signature.parameters.size(), ValueId::None);
        for (const ValueId value : function[BlockId::Entry].code)
            if (function[value].op == Op::Param) parameters[function[value].immediate] = value;

        // Last first, so that removing one does not change the numbers of those that are still to come.
        Replacements replacements(function);
        for (size_t number = parameters.size(); number-- > 0;) {
            const ValueId parameter = parameters[number];
            if (parameter == ValueId::None) {
                removeParameter(number, parameters);
            } else if (const std::optional<Instruction> constant = commonConstant(number, parameter)) {
                replacements.replace(parameter, importConstant(function, *constant));
                removeParameter(number, parameters);
            } else if (narrows && canBeByte(function[parameter])) {
                parameters[number] = narrowParameter(number, parameter, replacements);
            }
        }
        replacements.apply();
    }

    // The constant or address that every call passes for the parameter, if there is one.
    std::optional<Instruction> commonConstant(size_t number, ValueId parameter) const {
        std::optional<Instruction> common;
        for (const CallSite& site : sites) {
            const Function& caller = module[site.caller];
            const ValueId argument = caller[site.call].operands[number];

            // A recursive call that passes the parameter on brings no new value.
            if (site.caller == id && argument == parameter) continue;

            // Each function has its own ids for constants, so they are compared by content.
            const Instruction& value = caller[argument];
            if (!has(value.op, Floating)) return {};
            if (!common) common = value;
            if (common->symbol != value.symbol || common->immediate != value.immediate) return {};
        }
        return common;
    }

    void removeParameter(size_t number, const std::vector<ValueId>& parameters) {
        eraseAt(function.signature.parameters, number);
        for (size_t later = number + 1; later < parameters.size(); ++later)
            if (parameters[later] != ValueId::None) --function[parameters[later]].immediate;

        for (const CallSite& site : sites) {
            eraseAt(module[site.caller][site.call].operands, number);
            noteChangeIn(site.caller);
        }
    }

    // callee:  p = param i16    ->   b = param i8;  p = zext b
    // caller:  call f(x)        ->   call f(trunc x)
    // The simplifier then carries the narrowing into the code on both sides. Gives the new Param.
    ValueId narrowParameter(size_t number, ValueId parameter, Replacements& replacements) {
        const Type wideType = function[parameter].type;
        Instruction narrow = function[parameter];
        narrow.type = Type::I8;
        function.signature.parameters[number].type = Type::I8;

        // The new Param goes to the very top. atStart() inserts after the Params, so the extension follows them all.
        const ValueId byte = insert(function, BlockId::Entry, 0, std::move(narrow));
        replacements.replace(parameter, Inserter::atStart(function, BlockId::Entry).resize(byte, wideType));

        for (const CallSite& site : sites) {
            Function& caller = module[site.caller];
            const ValueId wide = caller[site.call].operands[number];
            const ValueId argument = Inserter::before(caller, site.call).resize(wide, Type::I8);
            caller[site.call].operands[number] = argument;
            noteChangeIn(site.caller);
        }
        return byte;
    }

    // ---- Results

    void removeUnusedResults() {
        std::vector<bool> isUsed(function.signature.results.size());
        for (const CallSite& site : sites)
            for (const ValueId result : site.results) isUsed[module[site.caller][result].immediate] = true;

        // Last first, as for parameters.
        for (size_t number = isUsed.size(); number-- > 0;)
            if (!isUsed[number]) removeResult(number);
    }

    void removeResult(size_t number) {
        eraseAt(function.signature.results, number);
        for (const BlockId block : function.blockIds()) {
            Instruction& last = function[function.terminator(block)];
            if (last.op == Op::Return) eraseAt(last.operands, number);
        }

        // The callers only renumber their later results, which gives them nothing to simplify.
        for (const CallSite& site : sites)
            for (const ValueId result : site.results) {
                int64_t& own = module[site.caller][result].immediate;
                if (own > static_cast<int64_t>(number)) --own;
            }
        changed[index(id)] = true;
    }

    // callee:  return x          ->   return trunc x
    // caller:  r = result i16    ->   b = result i8;  r = zext b
    void narrowResultIfByte(size_t number) {
        // The Result of an earlier number may have become an extension already.
        const auto isThisResult = [&](const Instruction& result) {
            return result.op == Op::Result && result.immediate == static_cast<int64_t>(number);
        };

        // The range is recorded at the receiving end, so every call that takes the result must show it. At least one
        // does, since unused results have been removed.
        for (const CallSite& site : sites)
            for (const ValueId result : site.results) {
                const Instruction& received = module[site.caller][result];
                if (isThisResult(received) && !canBeByte(received)) return;
            }

        function.signature.results[number].type = Type::I8;
        for (const BlockId block : function.blockIds()) {
            const ValueId last = function.terminator(block);
            if (function[last].op != Op::Return) continue;
            const ValueId byte = Inserter::atEnd(function, block).resize(function[last].operands[number], Type::I8);
            function[last].operands[number] = byte;
        }

        for (const CallSite& site : sites)
            for (const ValueId result : site.results) {
                if (!isThisResult(module[site.caller][result])) continue;
                receiveAsByte(module[site.caller], result);
                noteChangeIn(site.caller);
            }
    }

    // The old Result keeps its id and becomes the extension, so that its users need no replacing.
    static void receiveAsByte(Function& caller, ValueId result) {
        const Type wideType = caller[result].type;
        Instruction narrow = caller[result];
        narrow.type = Type::I8;
        const ValueId byte = Inserter::before(caller, result).add(std::move(narrow));

        // Nothing may stand between a call and its Results and Flags (the CPU flags that it leaves), so the extension
        // moves behind the last of them.
        const auto belongsToCall = [&](ValueId id) { return caller[id].op == Op::Result || caller[id].op == Op::Flag; };
        std::vector<ValueId>& code = caller[caller[result].block].code;
        const auto place = std::ranges::find(code, result);
        std::rotate(place, place + 1, std::find_if_not(place + 1, code.end(), belongsToCall));

        caller[result] = {.op = Op::ZExt,
                          .type = wideType,
                          .block = caller[byte].block,
                          .inlinedAt = caller[byte].inlinedAt,
                          .span = caller[byte].span,
                          .operands = {byte}};
    }

    void noteChangeIn(FunctionId caller) {
        changed[index(caller)] = true;
        changed[index(id)] = true;
    }

    Module& module;
    const bool narrows;  // a byte is cheaper than a word only on the 6502
    const FunctionId id;
    Function& function;
    const std::vector<CallSite>& sites;
    std::vector<bool>& changed;
};

}  // namespace

ChangedFunctions simplifySignatures(const Context& context, const CallGraph& graph) {
    const Module& module = context.module;
    const std::vector<std::vector<CallSite>> sites = findCallSites(module);
    std::vector<bool> isChanged(module.functions.size());

    // Callers come first, so that a constant travels down a whole chain of calls. No function is simplified in between,
    // which keeps the ids in `sites` valid.
    for (auto id = graph.calleesFirst().rbegin(); id != graph.calleesFirst().rend(); ++id) {
        const Function& function = module[*id];

        // A function with no call at all is about to be removed, and is not worth changing.
        const bool hasFixedSignature = function.kind != FunctionKind::Code || function.is(Pinned | Escapes);
        if (hasFixedSignature || graph.hasHiddenCallers(*id) || sites[index(*id)].empty()) continue;
        SignatureEditor(context, *id, sites[index(*id)], isChanged).run();
    }

    ChangedFunctions changed;
    for (const FunctionId id : module.functionIds())
        if (isChanged[index(id)]) changed.push_back(id);
    return changed;
}

}  // namespace poly8::opt
