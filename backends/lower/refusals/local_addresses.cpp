// Follows one address at a time forwards through a function: through values, and through the variables that hold it
// until something else is assigned to them. A callee that is given the address is followed in the same way, once for
// each parameter.
#include "backends/lower/refusals/local_addresses.hpp"

#include <algorithm>
#include <utility>

namespace poly8::lower {
namespace {

constexpr int kDeepestCallee = 200;  // one further down the chain is taken to keep the address

// The variables that hold the address. None stands for memory behind a pointer.
using Holders = std::set<SymbolId>;

// What a callee does with an address that it is given.
struct Outcome {
    Holders holders;
    bool isReturned = false;
};

using Outcomes = std::map<std::pair<FunctionId, int64_t>, Outcome>;  // by parameter

bool isWhole(const ir::Module& module, const ir::Function& function, const ir::Instruction& store) {
    return module.sizeOf(function[store.operands[ir::kStored]].type) == module[store.symbol].size;
}

class Trace {
public:
    // The address is that of `variable`, or else the parameter with the number.
    Trace(const ir::Module& whole, Outcomes& known, FunctionId which, SymbolId variable, int64_t parameter, int level)
        : module(whole),
          outcomes(known),
          id(which),
          function(whole[which]),
          depth(level),
          carries(function.values.size()),
          atStart(function.blocks.size()) {
        for (size_t at = 0; at < carries.size(); ++at) {
            const ir::Instruction& source = function.values[at];
            carries[at] = (source.op == Op::Address && source.symbol == variable) ||
                          (source.op == Op::Param && source.immediate == parameter);
        }

        while (std::exchange(changed, false))
            for (const BlockId block : function.blockIds()) follow(block);
    }

    Outcome outcome;
    std::map<ValueId, Holders> sharedAtCalls;  // where others can see it when a call is made

    bool isPassedTo(ValueId call) const {
        return std::ranges::any_of(function[call].operands, [&](ValueId operand) { return isCarried(operand); });
    }

private:
    bool isCarried(ValueId value) const { return value != ValueId::None && carries[index(value)]; }

    void mark(ValueId value) {
        changed |= !carries[index(value)];
        carries[index(value)] = true;
    }

    Holders shared(Holders holders) const {
        std::erase_if(holders, [&](SymbolId holder) {
            return holder != SymbolId::None && module[holder].is(ir::Automatic) && module[holder].owner == id;
        });
        return holders;
    }

    void follow(BlockId block) {
        Holders holders = atStart[index(block)];
        for (const ValueId value : function[block].code) step(value, holders);

        for (const BlockId next : function[block].successors)
            for (const SymbolId holder : holders) changed |= atStart[index(next)].insert(holder).second;
    }

    void step(ValueId value, Holders& holders) {
        const ir::Instruction& instruction = function[value];
        if (has(instruction.op, ir::Calls) || instruction.op == Op::Goto) sharedAtCalls[value] = shared(holders);

        switch (instruction.op) {
            case Op::Load:
                if (holders.contains(instruction.symbol)) mark(value);
                break;
            case Op::Store:
                if (isCarried(instruction.operands[ir::kStored]))
                    holders.insert(instruction.symbol);
                else if (instruction.symbol != SymbolId::None && isWhole(module, function, instruction))
                    holders.erase(instruction.symbol);
                break;
            case Op::Call: call(value, holders); break;
            case Op::Flag: break;
            case Op::Result:
                if (returning.contains(instruction.operands[0])) mark(value);
                break;
            case Op::Return:
                outcome.isReturned |= isPassedTo(value);
                outcome.holders.merge(shared(holders));
                break;
            case Op::Sub:
                if (isCarried(instruction.operands[0]) && !isCarried(instruction.operands[1])) mark(value);
                break;
            case Op::Push:
                if (isPassedTo(value)) holders.insert(SymbolId::None);
                break;
            default:
                if (has(instruction.op, ir::Pure) && !has(instruction.op, ir::Compares) && isPassedTo(value))
                    mark(value);
        }
    }

    void call(ValueId value, Holders& holders) {
        const ir::Instruction& instruction = function[value];
        const FunctionId callee = module[instruction.symbol].function;
        if (module[callee].kind != ir::FunctionKind::Code) return;

        for (int64_t number = 0; number < std::ssize(instruction.operands); ++number) {
            if (!isCarried(instruction.operands[number])) continue;
            const Outcome& done = outcomeOf(callee, number);
            holders.insert(done.holders.begin(), done.holders.end());
            if (done.isReturned) returning.insert(value);
        }
    }

    const Outcome& outcomeOf(FunctionId callee, int64_t parameter) {
        const auto [entry, isNew] = outcomes.try_emplace({callee, parameter});
        if (!isNew) return entry->second;
        if (depth == kDeepestCallee) return entry->second = {{SymbolId::None}, true};

        // What a callee leaves in its own scalars, in cx16.r0 or in the library's is scratch.
        Outcome done = Trace(module, outcomes, callee, SymbolId::None, parameter, depth + 1).outcome;
        std::erase_if(done.holders, [&](SymbolId holder) {
            if (holder == SymbolId::None || module[holder].size > sizeof(uint32_t)) return false;
            return module[holder].kind == ir::SymbolKind::Fixed || module[holder].owner == callee ||
                   module[callee].is(ir::FromLibrary);
        });
        return entry->second = std::move(done);
    }

    const ir::Module& module;
    Outcomes& outcomes;
    FunctionId id;
    const ir::Function& function;
    int depth;
    std::vector<bool> carries;     // by value
    std::vector<Holders> atStart;  // by block
    std::set<ValueId> returning;   // calls that give the address back
    bool changed = true;
};

// Whether a new call of the function assigns to the variable before it, or a sub that it calls, can read it.
bool overwritesFirst(const ir::Module& module, const ir::Function& function, SymbolId holder) {
    if (holder == SymbolId::None || module[holder].size > sizeof(uint32_t)) return false;

    std::set<BlockId> seen;
    for (std::vector<BlockId> pending{BlockId::Entry}; !pending.empty();) {
        const ir::Block& block = function[pending.back()];
        pending.pop_back();

        bool isAssigned = false;
        for (size_t at = 0; at < block.code.size() && !isAssigned; ++at) {
            const ir::Instruction& instruction = function[block.code[at]];
            const bool isHarmlessCall = instruction.op == Op::Call && (instruction.symbol == function.symbol ||
                                                                       module.callee(instruction).is(ir::FromLibrary));
            if (has(instruction.op, ir::Calls) && !isHarmlessCall) return false;
            if (instruction.symbol != holder) continue;
            if (instruction.op == Op::Load) return false;
            isAssigned = isWhole(module, function, instruction);
        }

        for (const BlockId next : block.successors)
            if (!isAssigned && seen.insert(next).second) pending.push_back(next);
    }
    return true;
}

void refuse(Lowering& lowering, Outcomes& outcomes, FunctionId id, SymbolId variable, const std::set<ValueId>& calls) {
    const ir::Module& module = lowering.module;
    const ir::Function& function = module[id];
    Trace trace(module, outcomes, id, variable, -1, 0);

    for (const ValueId call : calls) {
        Holders& holders = trace.sharedAtCalls[call];
        if (function[call].symbol == function.symbol)
            std::erase_if(holders, [&](SymbolId holder) { return overwritesFirst(module, function, holder); });
        if (!trace.isPassedTo(call) && holders.empty()) continue;

        Diagnostic& error = lowering.diagnostics.error(
            function[call].span, "the address of '" + shortName(module[variable]) +
                                     "' cannot be passed into the recursion of a generic or reentrant sub, where each "
                                     "call has its own variable; return the value, or declare it outside the sub");
        if (!trace.isPassedTo(call) && *holders.begin() != SymbolId::None)
            error.note(module[*holders.begin()].span, "it is still held here when the call is made");
    }
}

}  // namespace

void refuseLocalAddresses(Lowering& lowering, const CallCycles& cycles) {
    const ir::Module& module = lowering.module;
    std::multimap<SymbolId, FunctionId> owners;
    for (const FunctionId id : module.functionIds())
        if (module[id].is(ir::Reentrant))
            for (const Local& local : lowering.routine(id).locals) owners.emplace(local.symbol, id);

    // A nested sub may take the address, too.
    Outcomes outcomes;
    for (const FunctionId id : module.functionIds()) {
        std::set<SymbolId> addressed;
        for (const ir::Instruction& instruction : module[id].values) {
            if (instruction.op != Op::Address) continue;
            const auto [first, last] = owners.equal_range(instruction.symbol);
            if (std::any_of(first, last, [&](const auto& owner) { return cycles.together(owner.second, id); }))
                addressed.insert(instruction.symbol);
        }
        if (addressed.empty()) continue;

        const std::set<ValueId> calls = cycles.reentries(id);
        for (const SymbolId variable : addressed)
            if (!calls.empty()) refuse(lowering, outcomes, id, variable, calls);
    }
}

}  // namespace poly8::lower
