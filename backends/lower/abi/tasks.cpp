// Subs that yield. While one task waits inside a sub, another may run the same sub and overwrite its static variables.
// So these wait on the task's own stack: they are pushed before each call that may yield, and popped after it. The code
// generators do the same for values in no variable, since such a call looks like a recursion to them.
//
// A sub that is only started as a task keeps Prog8's static variables, unless it is `reentrant`.
//
// A sub and those nested in it are a *family*. A variable that they share is saved where a call leaves the family.
#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "backends/lower/passes.hpp"

namespace poly8::lower {
namespace {

using Functions = std::set<FunctionId>;
using Neighbours = std::map<FunctionId, Functions>;

void spread(Functions& reached, Neighbours& neighbours) {
    std::vector waiting(reached.begin(), reached.end());
    while (!waiting.empty()) {
        const FunctionId id = waiting.back();
        waiting.pop_back();
        for (const FunctionId next : neighbours[id])
            if (reached.insert(next).second) waiting.push_back(next);
    }
}

class Tasks {
public:
    explicit Tasks(Lowering& shared) : lowering(shared), module(shared.module) {}

    void run(FunctionId yield) {
        findYielding(yield);
        findUsesFromOutside();
        findOpenFamilies();
        for (const FunctionId id : yielding)
            if (id != yield && module[id].kind == ir::FunctionKind::Code) saveAroundYields(id);
    }

private:
    // Any sub whose address is taken may be a task, and any that is called through a pointer may yield.
    void findYielding(FunctionId yield) {
        Neighbours callees;
        Functions inTasks;
        Functions callingPointers;
        Functions started;
        for (const FunctionId id : module.functionIds()) {
            const ir::Function& function = module[id];
            if (function.is(ir::Escapes)) inTasks.insert(id);
            for (const ir::Instruction& call : function.values) {
                if (call.block == BlockId::None) continue;
                if (call.op == Op::CallIndirect && !function.is(ir::FromLibrary)) callingPointers.insert(id);
                if (call.op != Op::Call) continue;
                callees[id].insert(module[call.symbol].function);
                callers[module[call.symbol].function].insert(id);
                if (module[call.symbol].name == "coroutines.add" && function[call.operands[0]].op == Op::Address)
                    started.insert(module[function[call.operands[0]].symbol].function);
            }
        }

        spread(inTasks, callees);
        const auto isOutside = [&](FunctionId id) { return !inTasks.contains(id); };
        std::erase_if(callingPointers, isOutside);
        yielding = callingPointers;
        yielding.insert(yield);
        spread(yielding, callers);
        std::erase_if(yielding, isOutside);

        for (const FunctionId id : yielding)
            if (!callers[id].empty() || (!callingPointers.empty() && !started.contains(id))) helpers.insert(id);
    }

    bool isNestedIn(FunctionId inner, FunctionId outer) const {
        ir::ScopeId scope = module[inner].scope;
        while (scope != ir::ScopeId::None && scope != module[outer].scope) scope = module[scope].parent;
        return scope != ir::ScopeId::None;
    }

    // The subs in which this one is nested.
    std::vector<FunctionId> ancestorsOf(FunctionId id) const {
        std::vector<FunctionId> ancestors;
        for (ir::ScopeId scope = module[module[id].scope].parent; scope != ir::ScopeId::None;
             scope = module[scope].parent)
            if (const auto owner = subOfScope.find(scope); owner != subOfScope.end())
                ancestors.push_back(owner->second);
        return ancestors;
    }

    // A nested sub that can be entered from outside may be another task's, so it shares the variables that it uses.
    void findOpenFamilies() {
        for (const FunctionId id : module.functionIds())
            if (module[id].kind == ir::FunctionKind::Code) subOfScope.emplace(module[id].scope, id);

        for (const FunctionId id : module.functionIds())
            for (const FunctionId outer : ancestorsOf(id)) {
                const auto isOutside = [&](FunctionId caller) { return !isNestedIn(caller, outer); };
                if (module[id].is(ir::Escapes) || std::ranges::any_of(callers[id], isOutside))
                    openFamilies.insert(outer);
            }
    }

    // A variable that others can write is how tasks talk to each other, so there is only one of it.
    void findUsesFromOutside() {
        for (const auto& [declared, id] : lowering.variables)
            if (declared->isShared) common.insert(id);
        for (const ir::Symbol& symbol : module.symbols)
            for (const ir::Relocation& relocation : symbol.relocations) common.insert(relocation.symbol);

        for (const FunctionId id : module.functionIds())
            for (const ir::Instruction& instruction : module[id].values) {
                if (instruction.symbol == SymbolId::None) continue;
                const FunctionId owner = module[instruction.symbol].owner;
                if (instruction.op == Op::Address) common.insert(instruction.symbol);
                if (owner == FunctionId::None || owner == id) continue;
                readElsewhere.insert(instruction.symbol);
                if (isNestedIn(id, owner))
                    ofFamily.insert(instruction.symbol);
                else if (instruction.op == Op::Store)
                    common.insert(instruction.symbol);
            }
    }

    bool needsSaving(FunctionId id, const Local& local) {
        const ir::Function& function = module[id];
        if (common.contains(local.symbol) || (ofFamily.contains(local.symbol) && openFamilies.contains(id)))
            return false;

        // The optimizer takes these out of memory.
        if (function.is(ir::Reentrant) && module[local.symbol].is(ir::Automatic)) return false;
        return !local.isNamed || function.is(ir::Reentrant) || helpers.contains(id);
    }

    // Whether a path from the call reads the variable before it is written whole.
    bool isLiveAfter(const ir::Function& function, ValueId call, const Local& local) const {
        if (readElsewhere.contains(local.symbol) || module[local.symbol].is(ir::Exposed)) return true;

        std::set<BlockId> entered;
        std::vector<std::pair<BlockId, size_t>> waiting{{function[call].block, positionOf(function, call)}};
        while (!waiting.empty()) {
            const auto [block, position] = waiting.back();
            waiting.pop_back();
            const std::span code = std::span(function[block].code).subspan(position);
            const auto use =
                std::ranges::find_if(code, [&](ValueId id) { return function[id].symbol == local.symbol; });
            if (use != code.end()) {
                const ir::Instruction& access = function[*use];
                if (access.op != Op::Store || function[access.operands[ir::kStored]].type != local.type) return true;
                continue;
            }
            for (const BlockId next : function[block].successors)
                if (entered.insert(next).second) waiting.emplace_back(next, 0);
        }
        return false;
    }

    bool staysInFamily(const ir::Instruction& call, const Local& local) const {
        if (call.op != Op::Call || !ofFamily.contains(local.symbol)) return false;
        const FunctionId callee = module[call.symbol].function;
        const FunctionId owner = module[local.symbol].owner;
        return callee != owner && isNestedIn(callee, owner);
    }

    void saveAroundYields(FunctionId id) {
        ir::Function& function = module[id];
        std::vector<Local> candidates = lowering.routine(id).locals;
        std::erase_if(candidates, [&](const Local& local) { return !needsSaving(id, local); });
        for (const FunctionId outer : ancestorsOf(id))
            for (const Local& local : lowering.routine(outer).locals)
                if (ofFamily.contains(local.symbol) && needsSaving(outer, local)) candidates.push_back(local);

        // All are found first, since a push is itself a read.
        std::map<ValueId, std::vector<Local>> saves;
        for (const BlockId block : function.blockIds())
            for (const ValueId value : function[block].code) {
                const ir::Instruction& call = function[value];
                const bool mayYield = call.op == Op::CallIndirect ||
                                      (call.op == Op::Call && yielding.contains(module[call.symbol].function));
                for (const Local& local : candidates)
                    if (mayYield && !staysInFamily(call, local) && isLiveAfter(function, value, local))
                        saves[value].push_back(local);
            }

        for (auto& [call, locals] : saves) {
            const BlockId block = function[call].block;
            {
                Insertion before(module, function, block, positionOf(function, call));
                for (const Local& local : locals)
                    before.emit(Op::Push, Type::Void, {before.load(local.type, {.symbol = local.symbol})});
            }
            std::ranges::reverse(locals);
            Insertion after(module, function, block, positionAfter(function, block, call));
            for (const Local& local : locals) after.store({.symbol = local.symbol}, after.emit(Op::Pop, local.type));
        }
    }

    Lowering& lowering;
    ir::Module& module;
    Neighbours callers;
    std::map<ir::ScopeId, FunctionId> subOfScope;
    Functions openFamilies;  // by their outermost sub
    Functions yielding;      // those that a task may be suspended in
    Functions helpers;       // those of them that a task may call
    std::set<SymbolId> common;
    std::set<SymbolId> readElsewhere;
    std::set<SymbolId> ofFamily;  // used by a sub that is nested in their own
};

}  // namespace

void protectTasks(Lowering& lowering) {
    const sema::Symbol* yield = lowering.find("coroutines", "yield");
    if (yield == nullptr || !yield->isLibrary || lowering.known(*yield) == SymbolId::None) return;
    Tasks(lowering).run(lowering.module[lowering.known(*yield)].function);
}

}  // namespace poly8::lower
