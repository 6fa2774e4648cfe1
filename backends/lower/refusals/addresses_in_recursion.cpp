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
// same way, once for each parameter.
//
// It is a best effort, and a program that it wrongly accepts finds the inner call's variable at the address. It loses
// the address where that is:
//
//   - given to machine code or to an indirect call;
//   - left by a callee in one of the scalars that outcomeOf lists, or stored by a callee that is still being analysed;
//   - read from a holder by a callee that is not given it as an argument;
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

// What a function has done with the address by the time that it returns.
struct Outcome {
    Holders holders;
    bool isReturned = false;
};

using Outcomes = std::map<std::pair<FunctionId, int64_t>, Outcome>;  // by callee and the number of its parameter

// Where the address comes from, in the function that is analysed. One of the two is set.
struct Origin {
    SymbolId variable = SymbolId::None;  // it is this one's address
    int64_t parameter = -1;              // it arrives in this one
};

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
          isDerived(function.values.size()),
          atStart(function.blocks.size()) {
        for (size_t at = 0; at < isDerived.size(); ++at) {
            const ir::Instruction& source = function.values[at];
            isDerived[at] = (source.op == Op::Address && source.symbol == origin.variable) ||
                            (source.op == Op::Param && source.immediate == origin.parameter);
        }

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
        Holders holders = atStart[index(block)];
        for (const ValueId value : function[block].code) followInstruction(value, holders);

        for (const BlockId next : function[block].successors)
            for (const SymbolId holder : holders) changed |= atStart[index(next)].insert(holder).second;
    }

    // The transfer function. A Load or a Store through a pointer has the symbol None, which is just that holder.
    void followInstruction(ValueId value, Holders& holders) {
        const ir::Instruction& instruction = function[value];
        if (has(instruction.op, ir::Calls) || instruction.op == Op::Goto) visibleAtCalls[value] = visibleAmong(holders);

        switch (instruction.op) {
            case Op::Load:
                if (holders.contains(instruction.symbol)) markDerived(value);
                break;
            case Op::Store:
                if (holdsAddress(instruction.operands[ir::kStored]))
                    holders.insert(instruction.symbol);
                else if (instruction.symbol != SymbolId::None && storesWhole(module, function, instruction))
                    holders.erase(instruction.symbol);
                break;
            case Op::Push:
                if (isAmongOperands(value)) holders.insert(SymbolId::None);
                break;

            case Op::Call: followCall(value, holders); break;
            case Op::Result:
                if (callsReturningIt.contains(instruction.operands[0])) markDerived(value);
                break;
            // A status flag holds no address, though its operand is a call that may have been given one.
            case Op::Flag: break;
            case Op::Return:
                outcome.isReturned |= isAmongOperands(value);
                outcome.holders.merge(visibleAmong(holders));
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

    // Machine code is taken to use an address and then forget it.
    void followCall(ValueId value, Holders& holders) {
        const ir::Instruction& call = function[value];
        const FunctionId callee = module[call.symbol].function;
        if (module[callee].kind != ir::FunctionKind::Code) return;

        for (int64_t number = 0; number < std::ssize(call.operands); ++number) {
            if (!holdsAddress(call.operands[number])) continue;
            const Outcome& inCallee = outcomeOf(callee, number);
            holders.insert(inCallee.holders.begin(), inCallee.holders.end());
            if (inCallee.isReturned) callsReturningIt.insert(value);
        }
    }

    const Outcome& outcomeOf(FunctionId callee, int64_t parameter) {
        // The entry is empty while a recursion comes back here.
        const auto [entry, isNew] = outcomes.try_emplace({callee, parameter});
        Outcome& cached = entry->second;
        if (!isNew) return cached;
        if (depth == kDeepestCallee) {
            cached = {.holders = {SymbolId::None}, .isReturned = true};
            return cached;
        }

        // What a callee leaves in its own scalars, in cx16.r0 or in the library's scalars is left there by accident. If
        // that counted, even `txt.print(&letter)` before a recursive call would be refused.
        Outcome found = AddressFlow(module, outcomes, callee, {.parameter = parameter}, depth + 1).outcome;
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
    std::vector<bool> isDerived;   // by ValueId: it is the address, or is computed from it
    std::vector<Holders> atStart;  // by BlockId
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
