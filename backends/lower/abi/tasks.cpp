// Protects the variables of subs that yield, in a program with coroutines.
//
// While one task is suspended inside a sub, another may run the same sub and overwrite its static variables. So these
// wait on the task's own stack: they are pushed before each call that may yield, and popped after it.
//
//     sub wait(ubyte frames) {                    push (load [wait.frames])
//         while frames != 0 {                     call coroutines.yield
//             void coroutines.yield()             store [wait.frames] (pop)
//             frames--
//         }
//     }
//
// The code generators do the same for values that are in no variable, since to them such a call looks like a recursion.
//
// Not every variable is saved. A sub that is only ever started as a task keeps Prog8's static variables, unless it is
// `reentrant`. And a variable that code outside its sub can write is how tasks talk to each other.
//
// A sub and the subs that are nested in it are called a *family* here. A variable of the outer sub that the inner ones
// use is saved where a call leaves the family, and not at the calls within it, across which its changes must show. A
// copy of a sub that names the variable for a `ref` belongs to the family too.
//
// A variable is *lent* to a call that gets its address for a `ref` or a `T[]`. Bringing it back after that call would
// undo the callee's stores. So the callee and all that it calls on the way to a yield, the *borrowers*, save it at the
// switch. They do so also for a task that has not lent it, which is harmless: every suspended task has its own copy.
//
// The ways to a yield are found through calls, jumps to other subs, and the subs that the program's assembly names. It
// is a known hole that nothing is saved around assembly itself, which may depend on the registers and on the stack. So
// a sub whose own assembly yields shares its variables, though the subs that call it do not.
//
// Terms: a sub *escapes* if its address is taken. A Local is a scalar or a struct of a sub; arrays are never saved. It
// is *synthetic* if lowering made it, as for a `repeat` loop's counter, and Automatic if the optimizer may make SSA
// values of it.
#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "backends/lower/abi/call_cycles.hpp"
#include "backends/lower/abi/saved_locals.hpp"
#include "backends/lower/insertion.hpp"
#include "backends/lower/passes.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

using Functions = std::set<FunctionId>;
using Edges = std::map<FunctionId, Functions>;

// Adds to the set all that can be reached from it.
void addReachable(Functions& reached, Edges& edges) {
    std::vector pending(reached.begin(), reached.end());
    while (!pending.empty()) {
        const FunctionId id = pending.back();
        pending.pop_back();
        for (const FunctionId next : edges[id])
            if (reached.insert(next).second) pending.push_back(next);
    }
}

// The variable that the value points into, as `&row + i` does. Else None.
SymbolId addressedBy(const ir::Function& function, ValueId value) {
    const ir::Instruction& made = function[value];
    if (made.op != Op::Add) return made.op == Op::Address ? made.symbol : SymbolId::None;
    const SymbolId first = addressedBy(function, made.operands[0]);
    return first != SymbolId::None ? first : addressedBy(function, made.operands[1]);
}

struct Loan {
    Local local;
    Functions borrowers;
};

class TaskGuard {
public:
    explicit TaskGuard(Lowering& shared) : lowering(shared), module(shared.module) {}

    void run(FunctionId yield) {
        findCalls();
        findYieldingSubs(yield);
        findHosts();
        classifyVariables();
        findOpenFamilies();
        findLoans(yield);

        // `yield` itself is what switches the stacks, and machine code has no IR to add saves to.
        for (const FunctionId id : yielding)
            if (id != yield && module[id].kind == ir::FunctionKind::Code) saveAroundYields(id);
    }

private:
    // ---- Which subs may be suspended

    void findCalls() {
        for (const FunctionId id : module.functionIds()) {
            const ir::Function& function = module[id];
            for (const ir::Instruction& instruction : function.values)
                if (instruction.block != BlockId::None) findCallIn(id, instruction);

            // Assembly may call whatever it names. The library's never yields.
            if (function.is(ir::FromLibrary)) continue;
            for (const ir::AssemblyId piece : function.assembly)
                for (const SymbolId named : module[piece].references) addWayOut(id, named);
        }
    }

    void findCallIn(FunctionId id, const ir::Instruction& instruction) {
        const ir::Function& function = module[id];
        if (instruction.op == Op::Call) {
            const ir::Symbol& callee = module[instruction.symbol];
            addCall(id, callee.function);
            if (callee.name == library::kAddTask && function[instruction.operands[0]].op == Op::Address)
                startedAsTasks.insert(module[function[instruction.operands[0]].symbol].function);
            return;
        }

        // The target of a jump returns to this sub's caller, which is therefore suspended if the target yields. A plain
        // number is taken to be a routine outside the program.
        bool isIndirect = instruction.op == Op::CallIndirect;
        if (instruction.op == Op::Goto) {
            const ir::Instruction& target = function[instruction.operands[0]];
            if (target.op == Op::Address) addWayOut(id, target.symbol);
            isIndirect = target.op != Op::Address && target.op != Op::Const;
        }

        // The library's indirect calls are left out. The scheduler's own are among them, and would make it look like a
        // sub that calls the tasks and is suspended with them.
        if (isIndirect && !function.is(ir::FromLibrary)) callingIndirectly.insert(id);
    }

    // A jump to the sub's own start, or to one of its labels, is only a loop.
    void addWayOut(FunctionId id, SymbolId target) {
        const FunctionId holder = functionHolding(module, target);
        if (holder != FunctionId::None && holder != id) addCall(id, holder);
    }

    void addCall(FunctionId caller, FunctionId callee) {
        callees[caller].insert(callee);
        callers[callee].insert(caller);
    }

    void findYieldingSubs(FunctionId yield) {
        // Any sub whose address is taken may be a task.
        Functions runInTasks;
        for (const FunctionId id : module.functionIds())
            if (module[id].is(ir::Escapes)) runInTasks.insert(id);
        addReachable(runInTasks, callees);
        const auto isOutsideTasks = [&](FunctionId id) { return !runInTasks.contains(id); };

        // Any call through a pointer may yield. So may every caller of a sub that may. Subs that run in no task are
        // dropped, since for them `yield` returns at once.
        std::erase_if(callingIndirectly, isOutsideTasks);
        yielding = callingIndirectly;
        yielding.insert(yield);
        addReachable(yielding, callers);
        std::erase_if(yielding, isOutsideTasks);

        // A sub that has no direct caller may still be called through a pointer, unless it is plainly a task itself.
        // That exception is a heuristic: a sub that is both started as a task and called only through a pointer keeps
        // static variables.
        for (const FunctionId id : yielding) {
            const bool mayBeCalledIndirectly = !callingIndirectly.empty() && !startedAsTasks.contains(id);
            if (!callers[id].empty() || mayBeCalledIndirectly) calledByTasks.insert(id);
        }
    }

    // ---- Families

    // A sub counts as nested in itself.
    bool isNestedIn(FunctionId inner, FunctionId outer) const {
        ir::ScopeId scope = module[inner].scope;
        while (scope != ir::ScopeId::None && scope != module[outer].scope) scope = module[scope].parent;
        return scope != ir::ScopeId::None || (hosts.contains(inner) && hosts.at(inner).contains(outer));
    }

    bool isCopy(FunctionId id) const {
        for (const sema::Scope* scope = lowering.routine(id).sub; scope != nullptr && scope->is(sema::SymbolKind::Sub);
             scope = scope->parent)
            if (scope->as<sema::Sub>().original != nullptr) return true;
        return false;
    }

    // A copy's *hosts* are the subs whose variables it names for its refs, or lets a further copy name.
    void findHosts() {
        std::vector<std::pair<FunctionId, FunctionId>> pending;
        for (const FunctionId id : module.functionIds()) {
            if (!isCopy(id)) continue;
            for (const ir::Instruction& use : module[id].values)
                if (use.symbol != SymbolId::None && module[use.symbol].owner != FunctionId::None)
                    pending.emplace_back(id, module[use.symbol].owner);
        }

        while (!pending.empty()) {
            const auto [copy, host] = pending.back();
            pending.pop_back();
            if (!isCopy(copy) || isCopy(host) || !hosts[copy].insert(host).second) continue;
            for (const FunctionId caller : callers[copy]) pending.emplace_back(caller, host);
        }
    }

    // The other subs in which this one is nested, from the inside out.
    std::vector<FunctionId> enclosingSubs(FunctionId id) const {
        std::vector<FunctionId> enclosing;
        for (ir::ScopeId scope = module[module[id].scope].parent; scope != ir::ScopeId::None;
             scope = module[scope].parent)
            if (const auto sub = subOfScope.find(scope); sub != subOfScope.end()) enclosing.push_back(sub->second);
        if (!hosts.contains(id)) return enclosing;

        for (const FunctionId host : hosts.at(id))
            if (std::ranges::count(enclosing, host) == 0) enclosing.push_back(host);
        return enclosing;
    }

    // A family is *open* if one of its nested subs can be entered from outside. That sub may then run in another task
    // than the outer one, so the variables that they share are really shared, and are not saved.
    void findOpenFamilies() {
        for (const FunctionId id : module.functionIds())
            if (module[id].kind == ir::FunctionKind::Code) subOfScope.emplace(module[id].scope, id);

        for (const FunctionId id : module.functionIds()) {
            for (const FunctionId outer : enclosingSubs(id)) {
                const auto isOutside = [&](FunctionId caller) { return !isNestedIn(caller, outer); };
                if (module[id].is(ir::Escapes) || std::ranges::any_of(callers[id], isOutside))
                    openFamilies.insert(outer);
            }
        }
    }

    // ---- Which variables are saved

    void classifyVariables() {
        // Their callers store to these, but only to pass them.
        std::set<SymbolId> largeParameters;
        for (const auto& [declared, id] : lowering.variables)
            if (declared->role == sema::Variable::Role::Parameter && lowering.shapes.isLarge(*declared->type))
                largeParameters.insert(id);

        // Whoever has a variable's address may write it. But a loan lasts only as long as its call.
        for (const auto& [declared, id] : lowering.variables)
            if (declared->isShared) writtenFromOutside.insert(id);
        for (const ir::Symbol& symbol : module.symbols)
            for (const ir::Relocation& relocation : symbol.relocations) writtenFromOutside.insert(relocation.symbol);

        for (const FunctionId id : module.functionIds()) {
            for (const ir::Instruction& instruction : module[id].values) {
                if (instruction.symbol == SymbolId::None) continue;
                if (instruction.op == Op::Address)
                    (lowering.addressedBySource.contains(instruction.symbol) ? writtenFromOutside : lent)
                        .insert(instruction.symbol);

                // The rest is about one sub's use of another's variable.
                const FunctionId owner = module[instruction.symbol].owner;
                if (owner == FunctionId::None || owner == id) continue;
                usedByOtherSubs.insert(instruction.symbol);
                if (isNestedIn(id, owner))
                    usedByNestedSubs.insert(instruction.symbol);
                else if (instruction.op == Op::Store && !largeParameters.contains(instruction.symbol))
                    writtenFromOutside.insert(instruction.symbol);
            }
        }
    }

    // Whether each task needs its own copy of a variable of the sub `owner`.
    bool isPerTask(FunctionId owner, const Local& local) const {
        const bool isOfOpenFamily = usedByNestedSubs.contains(local.symbol) && openFamilies.contains(owner);
        if (writtenFromOutside.contains(local.symbol) || isOfOpenFamily) return false;

        // The optimizer always takes a reentrant sub's Automatic variables out of memory, and then the code generator
        // saves them.
        const bool isReentrant = module[owner].is(ir::Reentrant);
        if (isReentrant && module[local.symbol].is(ir::Automatic) && !lent.contains(local.symbol)) return false;

        // What is left unsaved is a declared variable of a plain sub that is only started as a task. The library
        // documents those as common to all tasks.
        return local.isSynthetic || isReentrant || calledByTasks.contains(owner);
    }

    // Whether some path from the call reads the variable before it is written whole. Each task's stack is small, so
    // dead variables are not pushed.
    bool isLiveAfter(const ir::Function& function, ValueId call, const Local& local) const {
        // Reads by other subs, or by the assembly that makes a variable Exposed, do not show in this function.
        const bool isUsedUnseen = usedByOtherSubs.contains(local.symbol) || lent.contains(local.symbol);
        if (isUsedUnseen || module[local.symbol].is(ir::Exposed)) return true;

        struct Start {
            BlockId block;
            size_t position;
        };
        const auto namesIt = [&](ValueId id) { return function[id].symbol == local.symbol; };
        std::set<BlockId> entered;
        std::vector<Start> pending{{function[call].block, positionOf(function, call)}};
        while (!pending.empty()) {
            const Start start = pending.back();
            pending.pop_back();

            // The first access on the path decides. A store of one byte of a word leaves the other byte live.
            const std::span code = std::span(function[start.block].code).subspan(start.position);
            if (const auto first = std::ranges::find_if(code, namesIt); first != code.end()) {
                const ir::Instruction& access = function[*first];
                const bool overwrites =
                    access.op == Op::Store && function[access.operands[ir::kStored]].type == local.type;
                if (!overwrites) return true;
                continue;
            }

            for (const BlockId next : function[start.block].successors)
                if (entered.insert(next).second) pending.push_back({next, 0});
        }
        return false;
    }

    // A nested sub that is called may assign to the variable, and saves it itself where it yields.
    bool staysInFamily(const ir::Instruction& call, const Local& local) const {
        if (call.op != Op::Call || !usedByNestedSubs.contains(local.symbol)) return false;
        const FunctionId callee = module[call.symbol].function;
        const FunctionId owner = module[local.symbol].owner;

        // A call of the owner itself starts a new run of the family, so this run's values are saved around it.
        return callee != owner && isNestedIn(callee, owner);
    }

    // The sub's own variables that each task needs a copy of, and those of the subs around it that their family uses.
    std::vector<Local> perTaskLocals(FunctionId id) {
        std::vector<Local> found;
        for (const Local& local : lowering.routine(id).locals)
            if (isPerTask(id, local)) found.push_back(local);
        for (const FunctionId outer : enclosingSubs(id))
            for (const Local& local : lowering.routine(outer).locals)
                if (usedByNestedSubs.contains(local.symbol) && isPerTask(outer, local)) found.push_back(local);
        return found;
    }

    // ---- Loans

    void findLoans(FunctionId yield) {
        for (const FunctionId id : yielding) {
            for (const Local& local : lowering.routine(id).locals)
                if (lent.contains(local.symbol) && isPerTask(id, local)) loans[local.symbol].local = local;
            for (const Temporary& each : lowering.routine(id).temporaries)
                if (lent.contains(each.symbol)) loans[each.symbol].local = {.symbol = each.symbol};
        }

        Edges towardsYield;
        for (const FunctionId id : yielding) {
            for (const ir::Instruction& call : module[id].values) {
                if (call.op != Op::Call || !mayYield(call)) continue;
                const FunctionId callee = module[call.symbol].function;
                if (callee == yield || module[callee].kind != ir::FunctionKind::Code) continue;

                towardsYield[id].insert(callee);
                for (const ValueId argument : call.operands)
                    if (const auto loan = loans.find(addressedBy(module[id], argument)); loan != loans.end())
                        loan->second.borrowers.insert(callee);
            }
        }

        for (auto& [symbol, loan] : loans) {
            addReachable(loan.borrowers, towardsYield);
            if (!loan.borrowers.empty()) module[symbol].traits &= ~ir::Automatic;
        }
    }

    // Corrects the list of what the sub `caller` saves around a call.
    void heedLoans(FunctionId caller, const ir::Instruction& call, std::vector<Local>& saved) const {
        for (const auto& [symbol, loan] : loans) {
            const bool isSavedByCallee = call.op == Op::Call && loan.borrowers.contains(module[call.symbol].function);
            const bool isBorrowed = loan.borrowers.contains(caller);
            if (isSavedByCallee || isBorrowed)
                std::erase_if(saved, [&](const Local& each) { return each.symbol == loan.local.symbol; });
            if (isBorrowed && !isSavedByCallee) saved.push_back(loan.local);
        }
    }

    // ---- Saving them

    // This is asked only in subs that may be suspended, where any indirect call is taken to be a way to a yield.
    bool mayYield(const ir::Instruction& call) const {
        return call.op == Op::CallIndirect || (call.op == Op::Call && yielding.contains(module[call.symbol].function));
    }

    void saveAroundYields(FunctionId id) {
        ir::Function& function = module[id];
        const std::vector<Local> candidates = perTaskLocals(id);

        // All the saves are chosen before any is added, since a push is itself a read, and would make its variable
        // live.
        std::map<ValueId, std::vector<Local>> saves;  // by call
        for (const BlockId block : function.blockIds()) {
            for (const ValueId call : function[block].code) {
                if (!mayYield(function[call])) continue;
                saves[call] = temporariesLiveAcross(function, lowering.routine(id), call);
                for (const Local& local : candidates)
                    if (!staysInFamily(function[call], local) && isLiveAfter(function, call, local))
                        saves[call].push_back(local);
                heedLoans(id, function[call], saves[call]);
            }
        }

        for (const auto& [call, locals] : saves) pushAroundCall(lowering, function, call, locals);
    }

    Lowering& lowering;
    ir::Module& module;

    Edges callees;
    Edges callers;
    Functions callingIndirectly;
    Functions startedAsTasks;  // named in a call of coroutines.add
    Functions yielding;        // those that a task may be suspended in
    Functions calledByTasks;   // those of them that a task may call, as opposed to only start in

    std::map<ir::ScopeId, FunctionId> subOfScope;
    Edges hosts;             // by copy
    Functions openFamilies;  // by the outer sub

    std::set<SymbolId> writtenFromOutside;  // of their family, or through their address
    std::set<SymbolId> lent;
    std::map<SymbolId, Loan> loans;  // of those that each task needs a copy of
    std::set<SymbolId> usedByOtherSubs;
    std::set<SymbolId> usedByNestedSubs;
};

}  // namespace

void protectTasks(Lowering& lowering) {
    const sema::Symbol* yield = lowering.usedLibraryMember(library::kYield);
    if (yield != nullptr) TaskGuard(lowering).run(lowering.module[lowering.existingSymbol(*yield)].function);
}

}  // namespace poly8::lower
