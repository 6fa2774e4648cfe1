// Makes recursion work over static variables. In Prog8 every variable is static, so a recursive call overwrites those
// of the call that made it. What is done about that depends on the sub.
//
// A `reentrant` sub, and every generic one, promises each call its own scalars. Most of them need nothing here: the
// optimizer makes them SSA values, which the code generator saves around a call. Those that must stay in memory are
// saved by the callee:
//
//     entry:  push (load [x])
//             ...
//     exit:   store [x] (pop)
//
// A plain sub keeps Prog8's behaviour, and gets a warning where that shows:
//
//     sub factorial(ubyte n) -> uword {
//         if n == 0  return 1
//         return factorial(n - 1) * n             the call overwrites `n`, which is read afterwards
//     }
//
// But its synthetic variables, such as a `repeat` loop's counter or the state of its defers, belong to each call.
//
// Terms: a *plain* sub is one that is neither reentrant nor generic. A *local* is a scalar or a struct of a sub; arrays
// are never saved. It is *synthetic* if lowering made it, and Automatic if the optimizer may make SSA values of it. A
// sub is *pinned* if it holds assembly or is entered or left by a jump, and then all its variables stay in memory. It
// *escapes* if its address is taken. A *virtual register*, such as `@R0`, is a word of RAM that all the program shares.
#include <algorithm>
#include <cctype>
#include <functional>

#include "backends/lower/abi/call_cycles.hpp"
#include "backends/lower/abi/saved_locals.hpp"
#include "backends/lower/insertion.hpp"
#include "backends/lower/passes.hpp"
#include "backends/lower/refusals/addresses_in_recursion.hpp"

namespace poly8::lower {
namespace {

// The instructions of a function that may lead back to it.
using Reentries = std::set<ValueId>;

// For each sub that has one, a label that is used other than by a jump from the sub's own assembly. The code at such a
// label may run without the sub's entry having run, and then its exit would pop what was never pushed.
using OuterLabels = std::map<FunctionId, Span>;

// The assembler's summary does not tell calls from jumps. Searching the text errs towards yes, as for a comment that
// has these letters, but does not see into a macro that is defined elsewhere.
bool hasCallInstruction(std::string text) {
    std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return text.find("jsr") != std::string::npos || text.find("bsr") != std::string::npos;
}

OuterLabels findOuterLabels(const ir::Module& module) {
    const auto isLabelInSub = [&](SymbolId id) {
        return module[id].kind == ir::SymbolKind::Label && module[id].owner != FunctionId::None;
    };
    OuterLabels labels;
    const auto note = [&](SymbolId id) {
        if (isLabelInSub(id)) labels.emplace(module[id].owner, module[id].span);
    };

    // Its address is taken by code or by data.
    for (const ir::Function& function : module.functions)
        for (const ir::Instruction& instruction : function.values)
            if (instruction.op == Op::Address) note(instruction.symbol);
    for (const ir::Symbol& symbol : module.symbols)
        for (const ir::Relocation& relocation : symbol.relocations) note(relocation.symbol);

    // Or it is named by assembly that stands elsewhere, or that may call it.
    for (const ir::Assembly& piece : module.assembly) {
        for (const SymbolId id : piece.references) {
            if (!isLabelInSub(id)) continue;

            // A piece of assembly has the scope of the sub that it stands in.
            const bool isFromOwnSub = module[module[id].owner].scope == piece.scope;
            if (!isFromOwnSub || hasCallInstruction(piece.text)) note(id);
        }
    }
    return labels;
}

class RecursionGuard {
public:
    RecursionGuard(Lowering& shared, FunctionId which)
        : lowering(shared), module(shared.module), id(which), function(module[which]), routine(shared.routine(which)) {}

    void protectReentrant(const Reentries& calls, const OuterLabels& outerLabels) {
        // A parameter such as `uword n @R0` is saved by the caller. The callee cannot put back what it found there,
        // since the virtual registers also carry results, and what others leave in them.
        saveAroundCalls(calls, [&](const Local& local) { return isInVirtualRegister(local); });

        // A sub that escapes may be entered again in a way that the call graph misses, since the library's assembly may
        // call an address that it is given. So only a sub that neither recurses nor escapes needs no saves.
        const bool recurses = !calls.empty();
        if (!recurses && !function.is(ir::Escapes)) {
            // The trait tells later passes that each call has its own variables. A pinned sub's stay in memory, and are
            // not saved here, so it loses the trait, which it does not need without recursion.
            if (function.is(ir::Pinned)) function.traits &= ~ir::Reentrant;
            return;
        }

        const std::vector<Local> inMemory = takeLocalsInMemory(calls);
        if (inMemory.empty()) return;

        // Saving works only if every way in passes the entry, and every way out passes an exit. If not, one that is
        // known to recurse is refused. One that only escapes goes unsaved, which is a known hole if the library's
        // assembly does call it again.
        const auto outerLabel = outerLabels.find(id);
        if (!routine.returnsInAssembly && outerLabel == outerLabels.end()) return saveInCallee(inMemory);
        if (!recurses) return;
        if (routine.returnsInAssembly)
            lowering.diagnostics.error(routine.sub->span,
                                       "a generic or reentrant sub that recurses cannot return from its assembly; "
                                       "let the assembly run on to a `return`");
        else
            lowering.diagnostics.error(outerLabel->second,
                                       "a generic or reentrant sub that recurses can be entered only at its start, so "
                                       "this label serves only for a plain `goto`; move its code to a sub of its own");
    }

    // For a plain sub. An array parameter is an address and a length, of which the length is a synthetic variable. It
    // is not saved: the inner call overwrites the address, as it does any declared parameter, and the old length would
    // not suit the new array.
    void saveSyntheticLocals(const Reentries& calls) {
        saveAroundCalls(calls, [&](const Local& local) { return local.isSynthetic && !isParameter(local.symbol); });
    }

    void saveTemporaries(const Reentries& calls) {
        for (const ValueId call : calls)
            if (function[call].op == Op::Call || function[call].op == Op::CallIndirect)
                pushAroundCall(lowering, function, call, temporariesLiveAcross(function, routine, call));
    }

    // For a plain sub.
    void warnOfOverwrittenLocals(const Reentries& calls) {
        // The user can do nothing about the library's subs, or about a variable that the source does not show.
        if (calls.empty() || function.is(ir::FromLibrary)) return;
        for (const Local& local : routine.locals)
            if (!local.isSynthetic) warnIfOverwritten(local.symbol, calls);
    }

private:
    // Of a sub's locals, only a parameter such as `uword n @R0` has a fixed address.
    bool isInVirtualRegister(const Local& local) const { return module[local.symbol].kind == ir::SymbolKind::Fixed; }

    bool isParameter(SymbolId symbol) const {
        return std::ranges::any_of(routine.parameterStores,
                                   [&](ValueId store) { return function[store].symbol == symbol; });
    }

    //     %1 = load [x]
    //     call ...
    //     store [x] %1
    //
    // The code generator saves a value that is live across a recursive call. Unlike a Push here, that leaves the top of
    // the stack to the program, which may have pushed something for the callee.
    void saveAroundCalls(const Reentries& calls, const std::function<bool(const Local&)>& isSaved) {
        std::vector<Local> saved = routine.locals;
        std::erase_if(saved, std::not_fn(isSaved));
        if (saved.empty()) return;

        for (const ValueId call : calls) {
            // A Goto does not come back, and no value may be live across an Asm.
            if (function[call].op != Op::Call && function[call].op != Op::CallIndirect) continue;

            // An Insertion adds code at one point of a block, and only one may be alive at a time, hence the braces.
            std::vector<ValueId> values;
            {
                Insertion before = Insertion::before(module, function, call);
                for (const Local& local : saved) values.push_back(before.load(local.type, {.symbol = local.symbol}));
            }
            Insertion after = Insertion::after(module, function, function[call].block, call);
            for (size_t at = 0; at < saved.size(); ++at) after.store({.symbol = saved[at].symbol}, values[at]);
        }
    }

    // The locals that the optimizer cannot make values of: all those of a pinned sub, and any whose address is taken.
    // They stop being Automatic, and are left to saveInCallee. Those in virtual registers have been saved by
    // saveAroundCalls.
    std::vector<Local> takeLocalsInMemory(const Reentries& calls) {
        std::set<SymbolId> addressed;
        for (const ir::Instruction& instruction : function.values)
            if (instruction.op == Op::Address) addressed.insert(instruction.symbol);

        std::vector<Local> found;
        for (const Local& local : routine.locals) {
            ir::Symbol& symbol = module[local.symbol];
            if (function.is(ir::Pinned) || addressed.contains(local.symbol)) symbol.traits &= ~ir::Automatic;
            if (symbol.is(ir::Automatic) || isInVirtualRegister(local)) continue;

            // A struct takes much of the stack, so it is worth finding out that no call needs it back.
            const bool isPrivateStruct = local.type == Type::Void && !addressed.contains(local.symbol) &&
                                         !function.is(ir::Pinned) && !isUsedElsewhere(local.symbol);
            if (!isPrivateStruct || isReadAfter(calls, local.symbol)) found.push_back(local);
        }
        return found;
    }

    bool isUsedElsewhere(SymbolId symbol) const {
        const auto namesIt = [&](const ir::Instruction& use) { return use.symbol == symbol; };
        const auto usesIt = [&](FunctionId other) {
            return other != id && std::ranges::any_of(module[other].values, namesIt);
        };
        return module[symbol].is(ir::Exposed) || std::ranges::any_of(module.functionIds(), usesIt);
    }

    bool isReadAfter(const Reentries& calls, SymbolId symbol) const {
        std::vector<BlockId> next;
        for (const ValueId call : calls)
            for (const BlockId successor : function[function[call].block].successors) next.push_back(successor);
        const std::vector<bool> isLater = function.reachedFrom(next);

        return std::ranges::any_of(walksFromReadsOf(symbol), [&](const auto& read) {
            const std::span before = std::span(function[read.block].code).first(read.position);
            return isLater[index(read.block)] ||
                   std::ranges::any_of(before, [&](ValueId each) { return calls.contains(each); });
        });
    }

    // The callee saves, and not the caller. Suppose that `walk` calls its nested sub `step`, which assigns to a
    // variable of `walk` and then calls `walk` again. Restoring the variable after the call of `step` would undo that
    // assignment.
    void saveInCallee(const std::vector<Local>& saved) {
        {
            Insertion entry = Insertion::atEntry(module, function);
            pushLocals(lowering, entry, saved);
        }

        for (const BlockId block : function.blockIds()) {
            const Op last = function[function.terminator(block)].op;

            // A Goto leaves the sub for good: its target returns to this sub's caller.
            if (last != Op::Return && last != Op::Goto) continue;
            Insertion exit = Insertion::beforeTerminator(module, function, block);
            popLocals(lowering, exit, saved);
        }
    }

    // A point from which to walk backwards, on behalf of a Load.
    struct Walk {
        BlockId block;
        size_t position;
        ValueId read;
    };

    std::vector<Walk> walksFromReadsOf(SymbolId symbol) const {
        std::vector<Walk> walks;
        for (const BlockId block : function.blockIds()) {
            const std::vector<ValueId>& code = function[block].code;
            for (size_t at = 0; at < code.size(); ++at)
                if (function[code[at]].op == Op::Load && function[code[at]].symbol == symbol)
                    walks.push_back({block, at, code[at]});
        }
        return walks;
    }

    // Walks back from each read of the variable. Meeting a recursive call before any other access means that the read
    // sees what the inner call left. One warning is enough for a variable.
    void warnIfOverwritten(SymbolId symbol, const Reentries& calls) {
        std::vector<Walk> walks = walksFromReadsOf(symbol);

        // What a walk finds does not depend on the read that it is for, so all the walks share one set of marks.
        std::vector<bool> isEntered(function.blocks.size());  // from its end, by any walk
        for (size_t next = 0; next < walks.size(); ++next) {
            const Walk walk = walks[next];

            // A store ends the walk. So does an earlier read, which has a walk of its own.
            bool meetsAccess = false;
            for (size_t at = walk.position; at > 0 && !meetsAccess; --at) {
                const ValueId earlier = function[walk.block].code[at - 1];
                if (calls.contains(earlier)) return warn(symbol, earlier, walk.read);
                meetsAccess = function[earlier].symbol == symbol;
            }
            if (meetsAccess) continue;

            for (const BlockId predecessor : function[walk.block].predecessors) {
                if (isEntered[index(predecessor)]) continue;
                isEntered[index(predecessor)] = true;
                walks.push_back({predecessor, function[predecessor].code.size(), walk.read});
            }
        }
    }

    void warn(SymbolId symbol, ValueId call, ValueId read) {
        lowering.diagnostics
            .warning(function[call].span, "this recursive call overwrites '" + shortName(module[symbol]) +
                                              "', which is read afterwards; mark the sub `reentrant` to give each call "
                                              "its own")
            .note(function[read].span, "it is read here");
    }

    Lowering& lowering;
    ir::Module& module;
    FunctionId id;
    ir::Function& function;
    Routine& routine;
};

}  // namespace

void protectRecursion(Lowering& lowering) {
    // Code must be right for every cycle that is possible. A warning should come only for one that is likely.
    const ir::Module& module = lowering.module;
    const CallCycles possible(module, CallCycles::Precision::Possible);
    const CallCycles likely(module, CallCycles::Precision::Likely);
    const OuterLabels outerLabels = findOuterLabels(module);
    refuseAddressesInRecursion(lowering, possible);

    // All are found first, since saving a struct may add functions that the cycles do not know.
    std::map<FunctionId, Reentries> reentries;
    for (const FunctionId id : module.functionIds()) {
        if (module[id].kind != ir::FunctionKind::Code) continue;
        const Reentries& calls = reentries[id] = possible.reentries(id);
        if (!module[id].is(ir::Reentrant) && !calls.empty())
            RecursionGuard(lowering, id).warnOfOverwrittenLocals(likely.reentries(id));
    }

    for (const auto& [id, calls] : reentries) {
        RecursionGuard guard(lowering, id);
        if (module[id].is(ir::Reentrant))
            guard.protectReentrant(calls, outerLabels);
        else if (!calls.empty())
            guard.saveSyntheticLocals(calls);
        guard.saveTemporaries(calls);
    }
}

}  // namespace poly8::lower
