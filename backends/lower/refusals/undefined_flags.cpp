// Refuses a branch on a status flag that no statement has defined on some path to it.
//
//     sub start() {
//         if count > 5  total += count
//         if_cs  txt.print("overflow")            if count is 5 or less, nothing has set the carry
//     }
//
// Under Prog8's compiler this tests whatever the code for `count > 5` left in the CPU. Here flags are values that only
// statements define (flags/status_flags.hpp), so there is no such thing to test, and any answer would be made up.
//
// The search walks back from each branch over the reaching definitions. A call of a compiled sub defines a flag only as
// far as that sub does, so the walk goes on into it from its returns. The carry is also passed into a sub, so for that
// flag a walk that reaches the entry goes on in each caller.
//
// Terms: a *definition* is a statement that sets flags, and kNoDefinition stands for the function's entry. One of the
// kind Restored is a call of sys.irqsafe_clear_irqd, which brings back the flags from before the definition `saved`. A
// function Escapes if its address is taken.
//
// In a recursion the caches below may be filled from an incomplete answer. That errs towards accepting, and the flag
// then reads as 0.
#include "backends/lower/refusals/undefined_flags.hpp"

#include <map>
#include <string>

#include "backends/lower/flags/flag_flow.hpp"

namespace poly8::lower {
namespace {

using Kind = FlagDefinition::Kind;

// Where the paths back from a point end, other than at a statement that defines the flag.
struct OpenPaths {
    bool reachEntry = false;          // of the function, so that it depends on the callers
    std::optional<Span> undefinedAt;  // a call, after which the flag is certainly undefined
};

class UndefinedFlagFinder {
public:
    explicit UndefinedFlagFinder(Lowering& shared) : lowering(shared), module(shared.module) {}

    // The place from which on the flag is undefined, if it may be so at a point in `block`. `lastInBlock` is its last
    // definition in the block before that point, if there is any.
    std::optional<Span> undefinedSince(FunctionId id, BlockId block, DefinitionId lastInBlock, StatusFlag flag) {
        const OpenPaths paths = pathsBefore(id, block, lastInBlock, flag);
        if (paths.undefinedAt || !paths.reachEntry) return paths.undefinedAt;
        return isPassedIn(id, flag) ? carryUndefinedInCallers(id) : spanOf(id);
    }

private:
    struct CallSite {
        FunctionId caller;
        const FlagDefinition* call;
    };

    Span spanOf(FunctionId id) const { return module[module[id].symbol].span; }

    bool isPassedIn(FunctionId id, StatusFlag flag) { return flag == StatusFlag::Carry && takesCarry(lowering, id); }

    // ---- Backwards through a function, and down into its callees

    OpenPaths pathsBefore(FunctionId id, BlockId block, DefinitionId lastInBlock, StatusFlag flag) {
        const std::vector<FlagDefinition>& definitions = lowering.routine(id).flags.definitions;
        std::set<DefinitionId> seen;
        std::vector<DefinitionId> pending;
        const auto goBackFrom = [&](BlockId from, DefinitionId last) {
            for (const DefinitionId each : definitionsReaching(lowering, id, from, last, flag))
                if (seen.insert(each).second && each != kNoDefinition) pending.push_back(each);
        };
        const auto goBackPast = [&](const FlagDefinition& each) { goBackFrom(each.block, each.previous[index(flag)]); };

        // Most definitions end their path. Two kinds may only hand on an earlier value: a restore hands on the one from
        // before its save, and a call the one from before it, if the callee can return without setting the flag.
        // `previous` has the definitions that were current just before each.
        OpenPaths paths;
        goBackFrom(block, lastInBlock);
        while (!pending.empty() && !paths.undefinedAt) {
            const FlagDefinition& definition = definitions[pending.back()];
            pending.pop_back();

            if (definition.kind == Kind::Restored) {
                goBackPast(definitions[definition.saved]);
            } else if (definition.kind == Kind::Call) {
                const OpenPaths inCallee = pathsThrough(module[id][definition.result], flag);
                paths.undefinedAt = inCallee.undefinedAt;
                if (inCallee.reachEntry) goBackPast(definition);
            }
        }

        paths.reachEntry = seen.contains(kNoDefinition);
        return paths;
    }

    // For a call of any kind, or assembly.
    OpenPaths pathsThrough(const ir::Instruction& call, StatusFlag flag) {
        // Machine code leaves every flag in the CPU. The VM has no flags, and passes only the carry of an indirect
        // call.
        const bool isCompiled = call.op == Op::Call && module.callee(call).kind == ir::FunctionKind::Code;
        if (!isCompiled) {
            const bool isDefined = !lowering.onVm() || (call.op == Op::CallIndirect && flag == StatusFlag::Carry);
            return isDefined ? OpenPaths{} : OpenPaths{.undefinedAt = call.span};
        }

        const FunctionId callee = module[call.symbol].function;
        if (!leavesFlags(lowering, callee)) return {.undefinedAt = call.span};

        // `leavesFlags` is false for a library sub, unless it holds assembly or sets the carry on purpose. One that
        // does is trusted: its documentation says which flag has a meaning, and when. Its paths are then not used.
        OpenPaths paths = pathsFromReturns(callee, flag);
        if (module[callee].is(ir::FromLibrary)) return {};

        // If the callee may not touch the flag, the caller's value survives only if it was passed in.
        if (paths.reachEntry && !isPassedIn(callee, flag)) paths.undefinedAt = call.span;
        return paths;
    }

    OpenPaths pathsFromReturns(FunctionId id, StatusFlag flag) {
        // A recursive call finds the entry still empty, and so adds no open path of its own.
        const auto [entry, isNew] = fromReturns.try_emplace({id, flag});
        if (!isNew) return entry->second;

        OpenPaths all;
        for (const BlockId block : returningBlocks(module[id])) {
            const OpenPaths paths = pathsBefore(id, block, lowering.routine(id).flags.last(block, flag), flag);
            all.reachEntry |= paths.reachEntry;
            if (paths.undefinedAt) all.undefinedAt = paths.undefinedAt;
        }
        entry->second = all;
        return all;
    }

    // ---- Up into the callers

    std::optional<Span> carryUndefinedInCallers(FunctionId id) {
        // Here too, a recursion finds the entry still empty.
        const auto [entry, isNew] = inCallers.try_emplace(id);
        std::optional<Span>& undefinedAt = entry->second;
        if (!isNew) return undefinedAt;

        // Callers that the IR does not show pass the CPU's carry, which is always something. So having no call is a
        // fault only in a sub whose address is not taken.
        if (callSites.empty()) findCallSites();
        const auto [first, last] = callSites.equal_range(id);
        if (first == last && !module[id].is(ir::Escapes)) undefinedAt = spanOf(id);

        for (auto site = first; site != last && !undefinedAt; ++site) {
            const auto [caller, definition] = site->second;
            const ir::Instruction& call = module[caller][definition->result];
            if (call.op == Op::Goto) {
                undefinedAt = call.span;  // a jump passes no arguments, and so no carry
            } else {
                const DefinitionId carry = definition->previous[index(StatusFlag::Carry)];
                undefinedAt = undefinedSince(caller, definition->block, carry, StatusFlag::Carry);
            }
        }
        return undefinedAt;
    }

    // Each call in the source has left a definition. convertTailCalls has since made some of those calls jumps.
    void findCallSites() {
        for (const FunctionId id : module.functionIds()) {
            for (const FlagDefinition& definition : lowering.routine(id).flags.definitions) {
                if (definition.kind != Kind::Call) continue;

                const ir::Instruction& call = module[id][definition.result];

                // A Goto names its target by an Address operand. An indirect call or assembly names none, and is left
                // out.
                const SymbolId callee = call.op == Op::Goto ? module[id][call.operands[0]].symbol : call.symbol;
                const bool isDeadCode = call.block == BlockId::None;
                if (!isDeadCode && callee != SymbolId::None)
                    callSites.emplace(module[callee].function, CallSite{id, &definition});
            }
        }
    }

    Lowering& lowering;
    const ir::Module& module;
    std::map<std::pair<FunctionId, StatusFlag>, OpenPaths> fromReturns;  // the cache of pathsFromReturns
    std::map<FunctionId, std::optional<Span>> inCallers;                 // that of carryUndefinedInCallers
    std::multimap<FunctionId, CallSite> callSites;                       // by callee; found on demand
};

}  // namespace

void refuseUndefinedFlags(Lowering& lowering) {
    UndefinedFlagFinder finder(lowering);

    // Unrolling, defers and specializations make several copies of one branch, which gets one error.
    std::set<std::pair<FileId, uint32_t>> reported;
    for (const FunctionId id : lowering.module.functionIds()) {
        for (const FlagRead& read : lowering.routine(id).flags.reads) {
            // Other reads are not refused: a program may well `rol` in a carry that it goes on to mask out.
            const ir::Instruction& test = lowering.module[id][read.placeholder];
            if (!read.isBranch || test.block == BlockId::None) continue;

            const std::optional<Span> since = finder.undefinedSince(id, test.block, read.definition, read.flag);
            if (!since || !reported.emplace(test.span.file, test.span.begin).second) continue;

            const std::string name = nameOf(read.flag);
            lowering.diagnostics
                .error(test.span, "this may run when no statement has set the " + name +
                                      " flag; put an assignment or a `cmp` that sets it before it, or test a value")
                .note(*since,
                      "nothing sets it from here on; conditions, loop counting and the library's subs set none");
        }
    }
}

}  // namespace poly8::lower
