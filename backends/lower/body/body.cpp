// The start and the end of a sub, and the handling of basic blocks that statements and expressions share.
//
//     sub scale(ubyte factor) -> ubyte {        %0 = param 0
//         ubyte result                          store [scale.factor] %0      a parameter is a variable like any other
//         ...                                   store [scale.result] 0       Prog8 clears a sub's scalars on entry
//     }                                         ...
//
// There is always a current block that is not terminated. After a jump or a return that is a fresh block which nothing
// reaches, so the code that follows needs no special case; bindLabels removes such blocks later.
//
// A *pinned* sub (ir::Pinned) is never inlined, and keeps its variables in memory. A *side entry* is a label or
// assembly, where control may arrive from anywhere.
#include "backends/lower/body/body.hpp"

#include <algorithm>

#include "backends/lower/abi/conventions.hpp"
#include "backends/lower/abi/registers.hpp"
#include "backends/lower/rom_floats/rom_routines.hpp"
#include "backends/lower/statement_queries.hpp"

namespace poly8::lower {
namespace {

using sema::StatementKind;

// A Declaration in a sub is a label.
bool mayBeTrailingData(const sema::Statement& node) {
    return isIncludedData(node) || node.kind == StatementKind::Declaration || node.kind == StatementKind::Align;
}

bool neverFallsThrough(const sema::Statement& node) {
    return node.kind == StatementKind::Return || node.kind == StatementKind::Goto;
}

}  // namespace

// ---- The start and the end of a sub

Body::Body(Lowering& shared, FunctionId which, sema::Scope& names)
    : Builder(shared.module, shared.module[which]),
      lowering(shared),
      id(which),
      routine(shared.routine(which)),
      scope(names) {
    span = module[function.symbol].span;
    routine.sourceOrder = {BlockId::Entry};
}

void Body::lowerSub() {
    const sema::Sub& sub = *routine.sub;
    receiveParameters();

    // Compiled code calls the substitute itself, so only assembly and indirect calls come this way.
    if (sema::Sub* substitute = romSubstituteFor(lowering, sub)) {
        Values passed;
        for (const ValueId stored : routine.parameterStores) passed.push_back(function[stored].operands[ir::kStored]);
        returnWith(callSymbol(*substitute, std::move(passed)));
        return finish();
    }

    clearLocals();
    findDefers();
    const sema::Statements& body = lowering.bodyOf(*routine.sub);
    statements(body, splitOffTrailingData(body));

    // refuseMissingReturns never sees a sub that runs only at compile time.
    if (lowering.forEvaluator != nullptr && !sub.results.empty()) endWith(Op::Unreachable, {});
    finish();

    // Assembly that returns a float leaves it in FAC1, the float register of the BASIC ROM. The callers will need a
    // routine to fetch it from there, and no routine can be added once the conventions are being chosen.
    if (routine.returnsInAssembly) reachConventionHelpers(lowering, sub);
}

void Body::lowerInitializer(const sema::Statement& initializer) {
    statement(initializer);
    finish();
}

void Body::receiveParameters() {
    // All the Params come first, since they must open the entry block.
    Values passed;
    for (size_t at = 0; at < function.signature.parameters.size(); ++at) passed.push_back(param(at));

    // The size of `parameterStores` is the number of the next Param. An array parameter (a Slice) takes two, and a
    // small struct one for each scalar.
    const auto storeNextIn = [&](const ir::Place& place) {
        routine.parameterStores.push_back(store(place, passed[routine.parameterStores.size()]));
    };
    const std::vector<sema::Variable*>& parameters = routine.sub->parameters;
    for (const sema::Variable* parameter : parameters) {
        const Datum own{.type = parameter->type, .memory = Access{.place = {lowering.variable(*parameter)}}};
        if (!isAggregate(*own.type))
            storeNextIn(own.memory->place);
        else if (!lowering.shapes.isLarge(*own.type))
            walk(own, {own.type}, {[&](const Datum& scalar, const Datum&) { storeNextIn(scalar.memory->place); }});

        if (parameter->registerName == "FAC1") module[lowering.variable(*parameter)].traits |= ir::Unrounded;
        if (parameter->type->is(sema::TypeKind::Slice)) storeNextIn({lowering.lengthOf(*parameter)});
    }

    // A large struct is in the parameter's variable already, or else in a mailbox.
    for (size_t at = 0; at < parameters.size(); ++at) {
        if (!lowering.shapes.isLarge(*parameters[at]->type)) continue;
        const SymbolId given = lowering.argumentMemory(*routine.sub, at);
        const SymbolId own = lowering.variable(*parameters[at]);
        if (given != own) copy({.place = {own}}, {.type = parameters[at]->type, .memory = Access{.place = {given}}});
    }

    // Assembly that opens the sub may expect the arguments in the registers where Prog8 passes them.
    const std::vector<ir::Location> registers = argumentRegisters(function.signature.parameters);
    for (size_t at = 0; at < registers.size(); ++at) registerValues.push_back({registers[at], passed[at]});
}

void Body::clearLocals() {
    for (const sema::Symbol* member : scope.members) {
        if (!member->is(sema::SymbolKind::Variable)) continue;
        const auto& variable = member->as<sema::Variable>();

        // A @shared variable exists even if no Prog8 code uses it. Keep stops the optimizer from dropping it, since
        // assembly may be its only user.
        if (variable.isShared) module[lowering.variable(variable)].traits |= ir::Keep;

        // isClearedOnEntry holds for a scalar or a struct that has no initial value and is not @dirty.
        if (!variable.isClearedOnEntry) continue;

        const SpanScope at(span, variable.span);
        const SymbolId symbol = lowering.variable(variable);
        copy({.place = {symbol}}, {variable.type});
    }
}

// Programs keep data at the end of the sub that uses it:
//
//         return
//     font:
//         %asmbinary "font.bin"
//
// Inside the code this would be assembly, which pins the sub, and which the VM does not have. So it becomes a list of
// items that follow the function. Gives the number of statements that are left as code.
size_t Body::splitOffTrailingData(const sema::Statements& body) {
    size_t codeCount = body.size();
    while (codeCount != 0 && mayBeTrailingData(*body[codeCount - 1])) --codeCount;
    const std::span tail(body.begin() + static_cast<ptrdiff_t>(codeCount), body.end());
    if (std::ranges::none_of(tail, [](const sema::Statement* node) { return isIncludedData(*node); }))
        return body.size();

    // On a real CPU, included bytes that control runs into may be machine code, and must stay where they are. The VM
    // cannot run data, so there the sub just ends before them.
    const bool isCutOff = codeCount != 0 && neverFallsThrough(*body[codeCount - 1]);
    if (!isCutOff && !lowering.onVm()) return body.size();

    for (const sema::Statement* node : tail) {
        lowering.addItems(*node, scope, routine.trailingData);
        if (node->kind != StatementKind::Declaration) continue;

        // Later passes take a label that has an owner for a way into that function's code, and this one marks only
        // data.
        dataLabels.insert(declaredBy(*node)->id);
        module[routine.trailingData.back().symbol].owner = FunctionId::None;
    }
    return codeCount;
}

void Body::finish() {
    // A sub with results that can really reach its end is refused later. But the end may also just look reachable here,
    // as after a call of sys.exit, and the IR needs a well-formed Return all the same.
    Values zeros;
    for (const ir::Slot& slot : function.signature.results) zeros.push_back(constant(slot.type, 0));
    if (isReachable) returnWith(zeros);
    lowerEpilogue();

    // The blocks that were started after jumps still lack a terminator.
    for (const BlockId each : function.blockIds()) {
        block = each;
        if (!terminated()) emit(Op::Unreachable, Type::Void);
    }

    // A sub whose pushes and pops do not balance hands bytes to another sub or edits return addresses. Either way it
    // relies on being really called, and not inlined. The count goes by source order and not by paths, so it is a
    // heuristic: one push with a pop in each arm of an `if` pins the sub needlessly.
    if (pushedBytes != 0) pin();
}

// ---- Basic blocks

// Makes `next` the current block. Whether it is reachable is read from its predecessors, so all the edges into it from
// earlier code must exist already. `sourceOrder` later becomes the order of the blocks in memory.
void Body::startBlock(BlockId next) {
    block = next;
    registerValues.clear();  // what is in the registers depends on the edge that was taken
    routine.sourceOrder.push_back(next);
    isReachable = !function[next].predecessors.empty();
}

void Body::jumpAndStart(BlockId next) {
    jump(next);
    startBlock(next);
}

// Dead code gets no edge, so that it does not make the target look reachable.
void Body::endWithJump(BlockId target) {
    if (isReachable) jump(target);
    startBlock(function.addBlock());
}

void Body::endWith(Op terminator, Values operands) {
    emit(terminator, Type::Void, std::move(operands));
    startBlock(function.addBlock());
}

// What is emitted next runs only if the condition holds.
void Body::continueIf(ValueId condition, BlockId otherwise) {
    const BlockId inside = function.addBlock();
    branch(condition, inside, otherwise);
    startBlock(inside);
}

ValueId Body::startJoin(BlockId join, const Incoming& incoming) {
    startBlock(join);
    return phi(typeOf(incoming.front().second), incoming);
}

// The IR has no select instruction, so this is a branch around an empty block, and a phi.
ValueId Body::select(ValueId condition, ValueId ifTrue, ValueId ifFalse) {
    const BlockId before = block;
    const BlockId taken = function.addBlock();
    const BlockId join = function.addBlock();
    branch(condition, taken, join);

    startBlock(taken);
    jump(join);
    return startJoin(join, {{before, ifFalse}, {taken, ifTrue}});
}

// The same, where only the chosen value is computed.
ValueId Body::either(ValueId condition, const std::function<ValueId()>& ifTrue,
                     const std::function<ValueId()>& ifFalse) {
    const BlockId otherwise = function.addBlock();
    const BlockId join = function.addBlock();
    Incoming incoming;
    const auto endArm = [&](ValueId result) {
        incoming.emplace_back(block, result);
        jump(join);
    };

    continueIf(condition, otherwise);
    endArm(ifTrue());
    startBlock(otherwise);
    endArm(ifFalse());
    return startJoin(join, incoming);
}

// ---- Values that last through statements

// A variable for the compiler's own use. It is listed among the locals, so that the passes for recursion and for
// coroutines save it around calls that may run this sub again.
SymbolId Body::temporary(const std::string& purpose, Type type) {
    const SymbolId symbol = lowering.syntheticVariable(purpose, module.sizeOf(type), id);
    routine.locals.push_back({.symbol = symbol, .type = type, .isSynthetic = true});
    return symbol;
}

Body::Storage Body::storageAcross(const sema::Statements& statements) {
    return hasSideEntry(statements) ? Storage::Memory : Storage::Ssa;
}

// Keeps a value for use after other statements; `reload` gives it back. Past a side entry it cannot be an SSA value,
// since its definition would not dominate the use, so with Storage::Memory it waits in a variable. The result keeps the
// ValueId even then, since `reload` needs its type.
Body::Held Body::hold(ValueId held, Storage storage) {
    // Constants and addresses are in no block, and so are available everywhere.
    if (storage == Storage::Ssa || has(function[held].op, ir::Floating)) return {held};

    const SymbolId variable = temporary("kept", typeOf(held));
    store({.symbol = variable}, held);
    return {held, variable};
}

ValueId Body::reload(const Held& held) {
    return held.variable == SymbolId::None ? held.value : load(typeOf(held.value), {.symbol = held.variable});
}

}  // namespace poly8::lower
