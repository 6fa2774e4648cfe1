// Labels, and the ways out of a sub: `goto`, `return`, and the `defer` statements that must run first.
//
// Each `defer` has a variable that says whether it was reached, which the optimizer removes where that is certain. All
// the returns share one copy of the deferred code, the epilogue. A `goto` out of the sub has a copy of its own.
//
//     sub load() -> bool {                    store [deferred] 0
//         if not open() return false          ...  jump epilogue
//         defer close()                       store [deferred] 1
//         return read()                       %1 = call read;  jump epilogue
//     }                                   epilogue:
//                                             %2 = phi 0, %1
//                                             if load [deferred]: call close
//                                             return %2
//
// Terms: a *pinned* sub is never inlined, keeps Prog8's calling convention and keeps its variables in memory. An
// *asmsub* is written in assembly, and an *extsub* is a routine at a fixed address. A *side entry* is a label or
// assembly, across which no SSA value may be live; Storage::Memory makes a value wait in a variable instead.
#include <algorithm>

#include "backends/lower/body/body.hpp"
#include "backends/lower/statement_queries.hpp"

namespace poly8::lower {

// ---- Labels

// A forward `goto` asks for the block before the label is placed.
BlockId Body::blockAt(const sema::Symbol& label) {
    const auto [entry, isNew] = labels.try_emplace(label.id);
    if (isNew) entry->second = function.addBlock();
    return entry->second;
}

void Body::placeLabel(const sema::Symbol& label) {
    const BlockId target = blockAt(label);

    // Code that runs on into the label jumps to its block.
    endWithJump(target);
    startBlock(target);
    isReachable = true;  // a later `goto`, or other code, may lead here

    // Deferred code may be lowered several times, so a label in it has no one address to offer to other code.
    if (!isInDeferredCode) routine.labels.push_back({&label, target});
}

// The sub is pinned, so that a debugger finds its variables in memory. The nop gives the place an address of its own.
void Body::placeBreakpoint() {
    if (lowering.onVm()) return;

    const BlockId next = function.addBlock();
    jumpAndStart(next);
    function[next].label = lowering.breakpoint(id, span);
    emit(Op::Asm, Type::Void, {}, index(lowering.syntheticAssembly("    nop\n", function.scope)));
    pin();
}

// ---- goto

void Body::lowerGoto(const sema::Goto& node) {
    if (node.target != nullptr)
        goTo(*node.target);
    else
        goToAddress(value(*node.address));
}

void Body::goTo(sema::Symbol& target) {
    if (target.is(sema::SymbolKind::Sub)) return goToSub(target.as<sema::Sub>());

    // A label in front of the data at the sub's end has no basic block, so it is jumped to by address like a foreign
    // one.
    const bool isInThisCode = target.parent == &scope && !dataLabels.contains(target.id);
    if (isInThisCode)
        endWithJump(blockAt(target));
    else
        goToAddress(address(lowering.label(target)));
}

// A real jump pins this sub and its target, which costs both their optimization. So `goto other` becomes `return
// other()` wherever no program could tell the difference.
void Body::goToSub(sema::Sub& target) {
    const FunctionId callee = lowering.reach(target);
    const ir::Signature& signature = module[callee].signature;
    const bool isCompiled = module[callee].kind == ir::FunctionKind::Code;

    // A sub without results may drop any that the target gives. Otherwise the target's must be exactly this sub's.
    const bool resultsMatch = function.signature.results.empty() || signature.results == function.signature.results;

    // An inline asmsub has no address, and neither has a service of the VM, which is what machine code is there. An
    // extsub in another bank needs the bank switched and switched back. So these can only be called.
    const bool isBanked = target.bank != nullptr || target.bankSelector != nullptr;
    const bool hasAddress =
        module[callee].kind != ir::FunctionKind::InlineAssembly && (isCompiled || !lowering.onVm()) && !isBanked;

    // The difference shows if the target may look at the registers or the stack as this sub leaves them: it is machine
    // code, it has parameters that a `goto` does not pass, or this sub has pushed bytes for it. It also shows if the
    // target leaves registers for our caller that the signatures do not show.
    const bool needsRealJump = !isCompiled || !signature.parameters.empty() || pushedBytes != 0 || !resultsMatch;
    if (hasAddress && needsRealJump) {
        const SymbolId entry = lowering.entryOf(target);

        // The jump sets up no arguments and fetches no results, so the target must keep the fixed convention.
        if (isCompiled) module[module[entry].function].traits |= ir::Pinned;
        return goToAddress(address(entry));
    }
    callAndReturn(target, resultsMatch ? ResultUse::Used : ResultUse::Dropped);
}

void Body::callAndReturn(sema::Sub& target, ResultUse use) {
    // The deferred code runs before the call, as it would before a jump.
    runDefers();
    const BlockId callBlock = block;
    const size_t position = function[block].code.size();
    Values results = callSymbol(target, {});

    // convertTailCalls makes a listed call a jump after all if subs `goto` each other in a cycle, where calls would
    // fill the stack, or if the target turns out to be pinned. It can do so only for a Call that is the first thing
    // emitted here. An intrinsic such as sys.set_carry may emit none.
    const std::vector<ValueId>& code = function[block].code;
    const bool isBareCall = block == callBlock && position < code.size() && function[code[position]].op == Op::Call;
    if (isBareCall && module[lowering.declare(target)].kind == ir::FunctionKind::Code)
        routine.tailCalls.push_back(code[position]);

    // The Return must match this sub's own signature, so extra results are dropped and missing ones are 0.
    const std::vector<ir::Slot>& wanted = function.signature.results;
    if (use == ResultUse::Dropped) results.clear();
    results.resize(std::min(results.size(), wanted.size()));
    while (results.size() < wanted.size()) results.push_back(constant(wanted[results.size()].type, 0));
    endWith(Op::Return, results);
}

// The code at the target returns straight to this sub's caller, so this sub must really have been called.
void Body::goToAddress(ValueId target) {
    Values destination{resizeUnsigned(target, module.pointerType())};

    // The deferred code may hold a label or assembly, across which no SSA value may be live, so the address waits in
    // memory. lowerEpilogue first looks whether it does. That test would be right here too; without it, a `goto` out of
    // a sub with `defer`s costs a store and a load that may be needless.
    runDefersHolding(destination, defers.empty() ? Storage::Ssa : Storage::Memory);
    pin();
    endWith(Op::Goto, destination);
}

// ---- return

void Body::lowerReturn(const sema::Return& node) {
    // In `return f()` with several results, the call is the source, and each value is a conversion of one of its
    // results.
    if (node.source != nullptr) sourceResults = results(*node.source);
    const Values returned = handOver(dataInOrder(node.values), [&](size_t number) { return resultMemory(number); });

    // The caller may test these flags, as in `void count()` and then `if_z`.
    if (!returned.empty()) defineZeroAndNegative(returned[0]);
    returnWith(returned);
}

// Where `return` puts a large result. Deferred code may use the mailbox for calls of its own.
SymbolId Body::resultMemory(size_t number) {
    const sema::Type& type = *routine.sub->results[number].type;
    if (defers.empty() || isInDeferredCode) return lowering.mailbox("result", type, number);

    const auto [entry, isNew] = deferredResults.try_emplace(number);
    if (isNew) entry->second = lowering.workingStorage("result", sema::sizeOf(type), id);
    return entry->second;
}

void Body::returnWith(Values returned) {
    // A `return` in deferred code leaves at once, and does not start that code again.
    if (defers.empty() || isInDeferredCode) return endWith(Op::Return, std::move(returned));

    if (epilogue == BlockId::None) epilogue = function.addBlock();
    returns.push_back({block, std::move(returned)});
    jump(epilogue);
    startBlock(function.addBlock());
}

// ---- defer

// All are found before any code is lowered, since in a loop a `return` may run after a `defer` that stands below it.
void Body::findDefers() {
    forEachStatement(lowering.bodyOf(*routine.sub), [&](const sema::Statement& node) {
        if (node.kind != sema::StatementKind::Defer) return;
        const SymbolId wasReached = temporary("deferred", Type::I8);
        defers.push_back({&node.as<sema::Defer>(), wasReached});
        store({.symbol = wasReached}, constant(Type::I8, 0));
    });
    std::ranges::reverse(defers);
}

void Body::lowerDefer(const sema::Statement& node) {
    for (const PendingDefer& defer : defers)
        if (defer.statement == &node) store({.symbol = defer.wasReached}, constant(Type::I8, 1));
}

// Emits a copy of all the deferred code. An exit from within that code does not run it again.
void Body::runDefers() {
    if (defers.empty() || isInDeferredCode) return;

    isInDeferredCode = true;
    for (const PendingDefer& defer : defers) {
        const SpanScope at(span, defer.statement->span);
        const BlockId end = function.addBlock();
        continueIf(load(Type::I8, {.symbol = defer.wasReached}), end);
        statements(defer.statement->body);
        endWithJump(end);
        startBlock(end);

        // The next copy needs blocks of its own for these labels.
        forEachStatement(defer.statement->body, [&](const sema::Statement& node) {
            if (const sema::Symbol* label = declaredBy(node)) labels.erase(label->id);
        });
    }
    isInDeferredCode = false;
}

// The same, where values that were computed before the deferred code are needed after it.
void Body::runDefersHolding(Values& needed, Storage storage) {
    std::vector<Held> held;
    for (const ValueId each : needed) held.push_back(hold(each, storage));
    runDefers();
    for (size_t at = 0; at < held.size(); ++at) needed[at] = reload(held[at]);
}

void Body::lowerEpilogue() {
    if (epilogue == BlockId::None) return;
    startBlock(epilogue);

    Values returned;
    for (size_t at = 0; at < function.signature.results.size(); ++at) {
        Incoming incoming;
        for (const PendingReturn& each : returns) incoming.emplace_back(each.from, each.values[at]);
        returned.push_back(phi(function.signature.results[at].type, incoming));
    }

    const size_t firstValue = function.values.size();
    const auto canBeEntered = [](const PendingDefer& defer) { return hasSideEntry(defer.statement->body); };
    runDefersHolding(returned, std::ranges::any_of(defers, canBeEntered) ? Storage::Memory : Storage::Ssa);

    for (const auto& [number, symbol] : deferredResults) {
        const sema::Type& type = *routine.sub->results[number].type;
        copy({.place = {lowering.mailbox("result", type, number)}},
             {.type = &type, .memory = Access{.place = {symbol}}});
        routine.temporaries.push_back({symbol, firstValue, function.values.size()});
    }
    endWith(Op::Return, returned);
}

}  // namespace poly8::lower
