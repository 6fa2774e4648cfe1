// Recursion over static variables. A reentrant sub's scalars become SSA values in the optimizer; those that must stay
// in memory are saved on the stack here. A plain sub keeps Prog8's static variables, with a warning where that shows,
// but what lowering made for it, such as the state of its defers, belongs to each call.
#include <algorithm>
#include <cctype>
#include <functional>

#include "backends/lower/abi/call_cycles.hpp"
#include "backends/lower/passes.hpp"
#include "backends/lower/refusals/local_addresses.hpp"

namespace poly8::lower {
namespace {

// Where a sub's label is used other than by a jump from the sub's own assembly. The code under such a label may run
// without the sub's entry, or after its exit.
using SideEntries = std::map<FunctionId, Span>;

bool hasCallInstruction(std::string text) {
    std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return text.find("jsr") != std::string::npos || text.find("bsr") != std::string::npos;
}

SideEntries findSideEntries(const ir::Module& module) {
    SideEntries entries;
    const auto note = [&](SymbolId symbol) {
        const ir::Symbol& label = module[symbol];
        if (label.kind == ir::SymbolKind::Label && label.owner != FunctionId::None)
            entries.emplace(label.owner, label.span);
    };

    for (const ir::Function& function : module.functions)
        for (const ir::Instruction& instruction : function.values)
            if (instruction.op == Op::Address) note(instruction.symbol);
    for (const ir::Symbol& symbol : module.symbols)
        for (const ir::Relocation& relocation : symbol.relocations) note(relocation.symbol);
    for (const ir::Assembly& piece : module.assembly)
        for (const SymbolId symbol : piece.references) {
            const FunctionId owner = module[symbol].owner;
            if (module[symbol].kind != ir::SymbolKind::Label || owner == FunctionId::None) continue;
            if (module[owner].scope != piece.scope || hasCallInstruction(piece.text)) note(symbol);
        }
    return entries;
}

class Recursion {
public:
    Recursion(Lowering& shared, FunctionId which)
        : lowering(shared), module(shared.module), id(which), function(module[which]), routine(shared.routine(which)) {}

    void protectReentrant(const std::set<ValueId>& calls, const SideEntries& sideEntries) {
        // Others use the virtual registers too, so the sub does not put back what it found in them.
        keepAcross(calls, [&](const Local& local) { return isInRegister(local); });

        const bool recurses = !calls.empty();
        // The library's assembly, too, may call a sub whose address it is given.
        if (!recurses && !function.is(ir::Escapes)) {
            if (function.is(ir::Pinned)) function.traits &= ~ir::Reentrant;
            return;
        }

        const std::vector<Local> saved = localsInMemory();
        if (saved.empty()) return;

        const auto label = sideEntries.find(id);
        if (!routine.returnsInAssembly && label == sideEntries.end()) return saveOnStack(saved);
        if (!recurses) return;
        if (routine.returnsInAssembly)
            lowering.diagnostics.error(routine.sub->span,
                                       "a generic or reentrant sub that recurses cannot return from its assembly; "
                                       "let the assembly run on to a `return`");
        else
            lowering.diagnostics.error(label->second,
                                       "a generic or reentrant sub that recurses can be entered only at its start, so "
                                       "this label serves only for a plain `goto`; move its code to a sub of its own");
    }

    void keepTemporaries(const std::set<ValueId>& calls) {
        keepAcross(calls, [&](const Local& local) { return !local.isNamed && !isParameter(local.symbol); });
    }

    void warnOfOverwritten(const std::set<ValueId>& calls) {
        if (calls.empty() || function.is(ir::FromLibrary)) return;
        for (const Local& local : routine.locals)
            if (local.isNamed) warnIfOverwritten(local.symbol, calls);
    }

private:
    bool isInRegister(const Local& local) const { return module[local.symbol].kind == ir::SymbolKind::Fixed; }

    // A value that is live across the call is saved by the code generator, which leaves the stack to the program.
    void keepAcross(const std::set<ValueId>& calls, const std::function<bool(const Local&)>& isKept) {
        std::vector<Local> kept = routine.locals;
        std::erase_if(kept, std::not_fn(isKept));
        if (kept.empty()) return;

        for (const ValueId call : calls) {
            if (function[call].op != Op::Call && function[call].op != Op::CallIndirect) continue;
            const BlockId block = function[call].block;
            std::vector<ValueId> values;
            {
                Insertion before(module, function, block, positionOf(function, call));
                for (const Local& local : kept) values.push_back(before.load(local.type, {.symbol = local.symbol}));
            }
            Insertion after(module, function, block, positionAfter(function, block, call));
            for (size_t at = 0; at < kept.size(); ++at) after.store({.symbol = kept[at].symbol}, values[at]);
        }
    }

    bool isParameter(SymbolId symbol) const {
        return std::ranges::any_of(routine.parameterStores,
                                   [&](ValueId store) { return function[store].symbol == symbol; });
    }

    // Those that the optimizer cannot make values of. They stop being Automatic.
    std::vector<Local> localsInMemory() {
        std::set<SymbolId> addressed;
        for (const ir::Instruction& instruction : function.values)
            if (instruction.op == Op::Address) addressed.insert(instruction.symbol);

        std::vector<Local> found;
        for (const Local& local : routine.locals) {
            ir::Symbol& symbol = module[local.symbol];
            if (function.is(ir::Pinned) || addressed.contains(local.symbol)) symbol.traits &= ~ir::Automatic;
            if (!symbol.is(ir::Automatic) && !isInRegister(local)) found.push_back(local);
        }
        return found;
    }

    // The callee saves, not the caller, because a nested sub on the way round may change these variables.
    void saveOnStack(std::vector<Local> saved) {
        {
            Insertion entry(module, function, BlockId::Entry, positionAfter(function, BlockId::Entry, ValueId::None));
            for (const Local& local : saved)
                entry.emit(Op::Push, Type::Void, {entry.load(local.type, {.symbol = local.symbol})});
        }

        std::ranges::reverse(saved);
        for (const BlockId block : function.blockIds()) {
            const Op last = function[function.terminator(block)].op;
            if (last != Op::Return && last != Op::Goto) continue;
            Insertion exit(module, function, block, function[block].code.size() - 1);
            for (const Local& local : saved) exit.store({.symbol = local.symbol}, exit.emit(Op::Pop, local.type));
        }
    }

    // Walks back from each read to the stores that it sees; a recursive call on the way has overwritten them.
    void warnIfOverwritten(SymbolId symbol, const std::set<ValueId>& calls) {
        struct Walk {
            BlockId block;
            size_t position;
            ValueId read;
        };
        std::vector<Walk> walks;
        for (const BlockId block : function.blockIds())
            for (size_t at = 0; at < function[block].code.size(); ++at)
                if (const ValueId id = function[block].code[at];
                    function[id].op == Op::Load && function[id].symbol == symbol)
                    walks.push_back({block, at, id});

        std::vector<bool> entered(function.blocks.size());
        for (size_t next = 0; next < walks.size(); ++next) {
            auto [block, position, read] = walks[next];
            bool isStopped = false;
            while (position != 0 && !isStopped) {
                const ValueId id = function[block].code[--position];
                isStopped = function[id].symbol == symbol;
                if (calls.contains(id)) return warn(symbol, id, read);
            }
            if (isStopped) continue;
            for (const BlockId previous : function[block].predecessors) {
                if (!entered[index(previous)]) walks.push_back({previous, function[previous].code.size(), read});
                entered[index(previous)] = true;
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
    const ir::Module& module = lowering.module;
    const CallCycles possible(module, CallCycles::Indirect::Anywhere);
    const CallCycles likely(module, CallCycles::Indirect::ToWhatItHolds);
    const SideEntries sideEntries = findSideEntries(module);
    refuseLocalAddresses(lowering, possible);

    for (const FunctionId id : module.functionIds()) {
        if (module[id].kind != ir::FunctionKind::Code) continue;
        Recursion recursion(lowering, id);
        const std::set<ValueId> calls = possible.reentries(id);
        if (module[id].is(ir::Reentrant)) {
            recursion.protectReentrant(calls, sideEntries);
        } else if (!calls.empty()) {
            recursion.warnOfOverwritten(likely.reentries(id));
            recursion.keepTemporaries(calls);
        }
    }
}

}  // namespace poly8::lower
