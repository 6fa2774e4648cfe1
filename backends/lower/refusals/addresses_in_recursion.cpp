// Refuses a recursive call that can see the address of a reentrant sub's variable.
//
// Such a variable has one static address. The calls of the sub take turns there, each saving the previous value on the
// stack (abi/recursion.cpp). So a deeper call that follows the address of its caller's variable finds its own:
//
//     sub count(^^Node node, ^^uword total) reentrant {
//         uword below
//         count(node.left, &&below)           the inner call's `total^^ += 1` would change its own `below`
//         ...
//
// Passing the address to a sub outside the cycle is fine, and so is keeping it in a variable that is overwritten before
// the recursive call. To tell those apart this is an escape analysis: a forward data flow that follows one address at a
// time, through values and through the variables that hold it. A callee that is given the address is analysed in the
// same way, once for each parameter, and one of the program's own also once for each variable that holds the address.
//
// It is a best effort, and a program that it wrongly accepts finds the inner call's variable at the address. It loses
// the address where that is:
//
//   - given to machine code or to an indirect call;
//   - stored by a callee that is still being analysed;
//   - a *leftover* when the recursive call is made: left by a callee in one of the scalars that outcomeOf lists;
//   - popped from the stack, or read through a pointer from a variable that got it by name.
//
// Terms: a *reentrant* sub gives each call its own scalars, as every generic sub does. An Automatic variable is a
// scalar that only its own sub names. Here a Fixed symbol is typically a virtual register such as cx16.r0, a word of
// RAM that all the program shares.
#include "backends/lower/refusals/addresses_in_recursion.hpp"

#include <algorithm>
#include <utility>

namespace poly8::lower {
namespace {

// The analysis of callees is recursive, so this bounds the compiler's own stack. One that is further down a chain of
// calls is taken to keep the address and to return it, which errs towards refusing.
constexpr int kDeepestCallee = 200;

// A variable of more bytes than the widest address is an array or a struct, where one store does not replace all.
constexpr uint32_t kLargestAddress = sizeof(uint32_t);

// The variables that hold the address. None stands for any memory behind a pointer, and for the stack.
using Holders = std::set<SymbolId>;

// Where the address is at one point of a function.
struct State {
    Holders holders;

    // Scalars in which the address still lies, if perhaps by accident. That is no reason to refuse a call, but what is
    // loaded from one is the address. Wherever it may have been overwritten it is dropped, which errs towards
    // accepting.
    Holders leftovers;
};

// What a function has done with the address by the time that it returns.
struct Outcome : State {
    bool isReturned = false;
};

// Where the address comes from, in the function that is analysed. One of the three is set.
struct Origin {
    SymbolId variable = SymbolId::None;  // it is this one's address
    int64_t parameter = -1;              // it arrives in this one
    SymbolId holder = SymbolId::None;    // it lies in this one on entry

    auto operator<=>(const Origin&) const = default;
};

using Outcomes = std::map<std::pair<FunctionId, Origin>, Outcome>;  // by callee

// Whether two symbols share a byte, as cx16.r0 and cx16.r0L do.
bool overlap(const ir::Symbol& one, const ir::Symbol& other) {
    if (one.kind != ir::SymbolKind::Fixed || other.kind != ir::SymbolKind::Fixed) return &one == &other;
    return one.value < other.value + other.size && other.value < one.value + one.size;
}

bool storesWhole(const ir::Module& module, const ir::Function& function, const ir::Instruction& store) {
    return module.sizeOf(function[store.operands[ir::kStored]].type) == module[store.symbol].size;
}

// Follows one address through one function. The constructor does the work.
class AddressFlow {
public:
    AddressFlow(const ir::Module& whole, Outcomes& cache, FunctionId which, Origin origin, int level)
        : module(whole),
          outcomes(cache),
          id(which),
          function(whole[which]),
          depth(level),
          startsInVariable(origin.holder != SymbolId::None),
          isDerived(function.values.size()),
          atStart(function.blocks.size()) {
        for (size_t at = 0; at < isDerived.size(); ++at) {
            const ir::Instruction& source = function.values[at];
            isDerived[at] = (source.op == Op::Address && source.symbol == origin.variable) ||
                            (source.op == Op::Param && source.immediate == origin.parameter);
        }
        if (startsInVariable) atStart[index(BlockId::Entry)].leftovers.insert(origin.holder);

        // The marked values and the blocks' sets only grow, so this reaches a fixed point.
        do {
            changed = false;
            for (const BlockId block : function.blockIds()) followBlock(block);
        } while (changed);
    }

    Outcome outcome;
    std::map<ValueId, Holders> visibleAtCalls;  // for each call, the holders that other code can read

    bool isAmongOperands(ValueId user) const {
        return std::ranges::any_of(function[user].operands, [&](ValueId operand) { return holdsAddress(operand); });
    }

private:
    bool holdsAddress(ValueId value) const { return value != ValueId::None && isDerived[index(value)]; }

    void markDerived(ValueId value) {
        changed |= !isDerived[index(value)];
        isDerived[index(value)] = true;
    }

    // No other code can read this function's Automatic variables, not even another call of it.
    Holders visibleAmong(Holders holders) const {
        std::erase_if(holders, [&](SymbolId holder) {
            return holder != SymbolId::None && module[holder].is(ir::Automatic) && module[holder].owner == id;
        });
        return holders;
    }

    void followBlock(BlockId block) {
        State state = atStart[index(block)];
        for (const ValueId value : function[block].code) followInstruction(value, state);

        for (const BlockId next : function[block].successors) {
            State& entry = atStart[index(next)];
            for (const SymbolId holder : state.holders) changed |= entry.holders.insert(holder).second;
            for (const SymbolId holder : state.leftovers) changed |= entry.leftovers.insert(holder).second;
        }
    }

    // The transfer function. A Load or a Store through a pointer has the symbol None, which is just that holder.
    void followInstruction(ValueId value, State& state) {
        const ir::Instruction& instruction = function[value];
        Holders& holders = state.holders;
        if (has(instruction.op, ir::Calls) || instruction.op == Op::Goto) visibleAtCalls[value] = visibleAmong(holders);

        switch (instruction.op) {
            case Op::Load:
                if (holders.contains(instruction.symbol) || state.leftovers.contains(instruction.symbol))
                    markDerived(value);
                break;
            case Op::Store: followStore(instruction, state); break;

            // A sub that pushes a variable which it was not told of, such as cx16.r0, is only preserving it.
            case Op::Push:
                if (isAmongOperands(value) && !startsInVariable) holders.insert(SymbolId::None);
                break;

            case Op::Asm:
            case Op::CallIndirect: state.leftovers.clear(); break;
            case Op::Call: followCall(value, state); break;
            case Op::Result:
                if (callsReturningIt.contains(instruction.operands[0])) markDerived(value);
                break;
            // A status flag holds no address, though its operand is a call that may have been given one.
            case Op::Flag: break;
            case Op::Return:
                outcome.isReturned |= isAmongOperands(value);
                outcome.holders.merge(visibleAmong(holders));
                outcome.leftovers.merge(visibleAmong(state.leftovers));
                break;

            // An address minus a number is an address, but the difference of two is only a number.
            case Op::Sub:
                if (holdsAddress(instruction.operands[0]) && !holdsAddress(instruction.operands[1])) markDerived(value);
                break;
            // Any other result may still lead to the variable, even half of the address, but for a comparison's.
            default:
                if (has(instruction.op, ir::Pure) && !has(instruction.op, ir::Compares) && isAmongOperands(value))
                    markDerived(value);
        }
    }

    void followStore(const ir::Instruction& store, State& state) const {
        const bool storesAddress = holdsAddress(store.operands[ir::kStored]);
        if (storesAddress) state.holders.insert(store.symbol);
        if (store.symbol == SymbolId::None) return;

        const bool isWhole = storesWhole(module, function, store);
        if (isWhole && !storesAddress) state.holders.erase(store.symbol);
        std::erase_if(state.leftovers, [&](SymbolId left) { return overlap(module[left], module[store.symbol]); });
        if (isWhole && storesAddress) state.leftovers.insert(store.symbol);
    }

    // Machine code is taken to use an address and then forget it.
    void followCall(ValueId value, State& state) {
        const ir::Instruction& call = function[value];
        const FunctionId callee = module[call.symbol].function;

        // Machine code and the library may overwrite any virtual register, but none of the program's own variables.
        const bool isCompiled = module[callee].kind == ir::FunctionKind::Code;
        const bool isProgramsOwn = isCompiled && !module[callee].is(ir::FromLibrary);
        if (!isProgramsOwn)
            std::erase_if(state.leftovers, [&](SymbolId left) { return module[left].kind == ir::SymbolKind::Fixed; });
        if (!isCompiled) return;

        std::vector<Origin> origins;
        for (int64_t number = 0; number < std::ssize(call.operands); ++number)
            if (holdsAddress(call.operands[number])) origins.push_back({.parameter = number});

        // The callee can read the variables too. Its outcomes tell which of the leftovers survive it.
        if (isProgramsOwn) {
            Holders readable = std::exchange(state.leftovers, {});
            readable.insert(state.holders.begin(), state.holders.end());
            readable.erase(SymbolId::None);
            for (const SymbolId holder : visibleAmong(readable)) origins.push_back({.holder = holder});
        }

        for (const Origin origin : origins) {
            const Outcome& inCallee = outcomeOf(callee, origin);
            state.holders.insert(inCallee.holders.begin(), inCallee.holders.end());
            if (isProgramsOwn) state.leftovers.insert(inCallee.leftovers.begin(), inCallee.leftovers.end());
            if (inCallee.isReturned) callsReturningIt.insert(value);
        }
    }

    const Outcome& outcomeOf(FunctionId callee, Origin origin) {
        // The entry is empty while a recursion comes back here.
        const auto [entry, isNew] = outcomes.try_emplace({callee, origin});
        Outcome& cached = entry->second;
        if (!isNew) return cached;
        if (depth == kDeepestCallee) {
            // A callee that was not given the address is unlikely to look for it.
            if (origin.holder != SymbolId::None) return cached;
            cached.holders = {SymbolId::None};
            cached.isReturned = true;
            return cached;
        }

        // What a callee leaves in its own scalars, in cx16.r0 or in the library's scalars is left there by accident. If
        // that counted, even `txt.print(&letter)` before a recursive call would be refused.
        Outcome found = AddressFlow(module, outcomes, callee, origin, depth + 1).outcome;
        std::erase_if(found.holders, [&](SymbolId holder) {
            if (holder == SymbolId::None || module[holder].size > kLargestAddress) return false;
            return module[holder].kind == ir::SymbolKind::Fixed || module[holder].owner == callee ||
                   module[callee].is(ir::FromLibrary);
        });
        cached = std::move(found);
        return cached;
    }

    const ir::Module& module;
    Outcomes& outcomes;
    FunctionId id;
    const ir::Function& function;
    int depth;
    bool startsInVariable;
    std::vector<bool> isDerived;  // by ValueId: it is the address, or is computed from it
    std::vector<State> atStart;   // by BlockId
    std::set<ValueId> callsReturningIt;
    bool changed = false;
};

// Whether a new call of the function always assigns to the holder before it, or a sub that it calls, can read it.
bool isOverwrittenOnEntry(const ir::Module& module, const ir::Function& function, SymbolId holder) {
    if (holder == SymbolId::None || module[holder].size > kLargestAddress) return false;

    // A further call of the function itself does the same, and the library reads no variable of the program's.
    const auto mayReadHolder = [&](const ir::Instruction& instruction) {
        if (instruction.op == Op::Load) return instruction.symbol == holder;
        if (instruction.op != Op::Call) return has(instruction.op, ir::Calls);
        return instruction.symbol != function.symbol && !module.callee(instruction).is(ir::FromLibrary);
    };

    // Each path from the entry is followed until it assigns to the holder.
    std::set<BlockId> seen;
    std::vector<BlockId> pending{BlockId::Entry};
    while (!pending.empty()) {
        const ir::Block& block = function[pending.back()];
        pending.pop_back();

        bool isAssigned = false;
        for (size_t at = 0; at < block.code.size() && !isAssigned; ++at) {
            const ir::Instruction& instruction = function[block.code[at]];
            if (mayReadHolder(instruction)) return false;

            // A Load of the holder has returned above, and an Address stands in no block, so what names it here is a
            // Store.
            isAssigned = instruction.symbol == holder && storesWhole(module, function, instruction);
        }
        if (isAssigned) continue;

        for (const BlockId next : block.successors)
            if (seen.insert(next).second) pending.push_back(next);
    }
    return true;
}

// `reentries` are the function's calls that may lead back to it.
void refuseVisibleAddress(Lowering& lowering, Outcomes& outcomes, FunctionId id, SymbolId variable,
                          const std::set<ValueId>& reentries) {
    const ir::Module& module = lowering.module;
    const ir::Function& function = module[id];
    AddressFlow flow(module, outcomes, id, {.variable = variable}, 0);

    for (const ValueId call : reentries) {
        // Only for a direct call of the function itself is it known what runs first.
        Holders& holders = flow.visibleAtCalls[call];
        if (function[call].symbol == function.symbol)
            std::erase_if(holders, [&](SymbolId holder) { return isOverwrittenOnEntry(module, function, holder); });

        const bool isArgument = flow.isAmongOperands(call);
        if (!isArgument && holders.empty()) continue;

        Diagnostic& error = lowering.diagnostics.error(
            function[call].span, "the address of '" + shortName(module[variable]) +
                                     "' cannot be passed into the recursion of a generic or reentrant sub, where each "
                                     "call has its own variable; return the value, or declare it outside the sub");

        // None sorts last, so the first holder is a variable if any is.
        if (!isArgument && *holders.begin() != SymbolId::None)
            error.note(module[*holders.begin()].span, "it is still held here when the call is made");
    }
}

}  // namespace

void refuseAddressesInRecursion(Lowering& lowering, const CallCycles& cycles) {
    // A variable has two owners if a generic sub's copies for split and unsplit arrays share it.
    const ir::Module& module = lowering.module;
    std::multimap<SymbolId, FunctionId> reentrantOwners;
    for (const FunctionId id : module.functionIds())
        if (module[id].is(ir::Reentrant))
            for (const Local& local : lowering.routine(id).locals) reentrantOwners.emplace(local.symbol, id);

    // As in `sum(next().items)`. Each call has its own temporaries, in any sub.
    for (const FunctionId id : module.functionIds())
        for (const Temporary& each : lowering.routine(id).temporaries) reentrantOwners.emplace(each.symbol, id);

    // Any sub in the owner's cycle may take the address, such as one that is nested in it.
    Outcomes outcomes;
    for (const FunctionId id : module.functionIds()) {
        const auto isInThisCycle = [&](const auto& owner) { return cycles.areInOneCycle(owner.second, id); };
        std::set<SymbolId> addressed;
        for (const ir::Instruction& instruction : module[id].values) {
            if (instruction.op != Op::Address) continue;
            const auto [first, last] = reentrantOwners.equal_range(instruction.symbol);
            if (std::any_of(first, last, isInThisCycle)) addressed.insert(instruction.symbol);
        }
        if (addressed.empty()) continue;

        const std::set<ValueId> reentries = cycles.reentries(id);
        if (reentries.empty()) continue;
        for (const SymbolId variable : addressed) refuseVisibleAddress(lowering, outcomes, id, variable, reentries);
    }
}

}  // namespace poly8::lower
