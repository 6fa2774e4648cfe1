// The frame of a sub: its parameters, its cleared variables and its end; and the handling of blocks and flags that
// statements and expressions share.
#include "backends/lower/body/body.hpp"

#include <algorithm>

#include "backends/lower/passes.hpp"

namespace poly8::lower {
namespace {

using sema::StatementKind;

std::vector<const sema::Statements*> nestedLists(const sema::Statement& node) {
    switch (node.kind) {
        case StatementKind::If: return {&node.as<sema::If>().body, &node.as<sema::If>().otherwise};
        case StatementKind::While: return {&node.as<sema::While>().body};
        case StatementKind::DoUntil: return {&node.as<sema::DoUntil>().body};
        case StatementKind::Repeat: return {&node.as<sema::Repeat>().body};
        case StatementKind::Unroll: return {&node.as<sema::Unroll>().body};
        case StatementKind::ForRange: return {&node.as<sema::ForRange>().body};
        case StatementKind::ForEach: return {&node.as<sema::ForEach>().body};
        case StatementKind::On: return {&node.as<sema::On>().otherwise};
        case StatementKind::Defer: return {&node.as<sema::Defer>().body};
        case StatementKind::When: {
            std::vector<const sema::Statements*> lists;
            for (const sema::When::Choice& choice : node.as<sema::When>().choices) lists.push_back(&choice.body);
            lists.push_back(&node.as<sema::When>().otherwise);
            return lists;
        }
        default: return {};
    }
}

bool isData(const sema::Statement* node) {
    return node->kind == StatementKind::Include && node->as<sema::Include>().format != sema::Include::Format::Assembly;
}

bool endsFlow(const sema::Statement& node) {
    return node.kind == StatementKind::Return || node.kind == StatementKind::Goto;
}

}  // namespace

bool anyStatement(const sema::Statements& statements, const std::function<bool(const sema::Statement&)>& test) {
    return std::ranges::any_of(statements, [&](const sema::Statement* node) {
        return test(*node) ||
               std::ranges::any_of(nestedLists(*node), [&](auto* list) { return anyStatement(*list, test); });
    });
}

bool hasSideEntry(const sema::Statements& statements) {
    return anyStatement(statements, [](const sema::Statement& node) {
        return node.kind == StatementKind::Declaration || node.kind == StatementKind::Assembly ||
               node.kind == StatementKind::Include || node.kind == StatementKind::Align ||
               node.kind == StatementKind::Breakpoint;
    });
}

Body::Body(Lowering& shared, FunctionId which, sema::Scope& names)
    : Builder(shared.module, shared.module[which]),
      lowering(shared),
      id(which),
      routine(shared.routine(which)),
      scope(names) {
    span = module[function.symbol].span;
    routine.order = {BlockId::Entry};
}

void Body::lowerSub() {
    const sema::Sub& sub = *routine.sub;
    receiveParameters();
    clearLocals();
    findDefers();
    statements(sub.body, splitOffData(sub.body));
    finish();
    if (routine.returnsInAssembly) reachConventionHelpers(lowering, sub);
}

void Body::lowerInitializer(const sema::Statement& initializer) {
    statement(initializer);
    finish();
}

void Body::receiveParameters() {
    Values passed;
    for (size_t at = 0; at < function.signature.parameters.size(); ++at) passed.push_back(param(at));
    const auto receive = [&](SymbolId home) {
        routine.parameterStores.push_back(store({.symbol = home}, passed[routine.parameterStores.size()]));
    };
    for (const sema::Variable* parameter : routine.sub->parameters) {
        receive(lowering.variable(*parameter));
        if (parameter->type->is(sema::TypeKind::Slice)) receive(lowering.lengthOf(*parameter));
    }
    for (const ir::Location location : argumentRegisters(function.signature.parameters))
        leftovers.emplace_back(location, passed[leftovers.size()]);
}

void Body::clearLocals() {
    for (const sema::Symbol* member : scope.members) {
        if (!member->is(sema::SymbolKind::Variable)) continue;
        const auto& variable = member->as<sema::Variable>();
        if (variable.isShared) module[lowering.variable(variable)].traits |= ir::Keep;
        if (!variable.isClearedOnEntry) continue;
        const At at(span, variable.span);
        store({.symbol = lowering.variable(variable)}, constant(lowering.typeOf(*variable.type), 0));
    }
}

// Labelled data after a sub's last statement is no part of its code. Gives the number of statements that are.
size_t Body::splitOffData(const sema::Statements& body) {
    size_t count = body.size();
    for (; count != 0; --count) {
        const sema::Statement* node = body[count - 1];
        if (!isData(node) && node->kind != StatementKind::Declaration && node->kind != StatementKind::Align) break;
    }
    const std::span tail(body.begin() + static_cast<ptrdiff_t>(count), body.end());
    if (std::ranges::none_of(tail, isData) || !(lowering.onVm() || (count != 0 && endsFlow(*body[count - 1]))))
        return body.size();
    for (const sema::Statement* node : tail) {
        lowering.addItems(*node, scope, routine.tail);
        if (node->kind != StatementKind::Declaration) continue;
        dataLabels.insert(node->as<sema::Declaration>().symbol->id);
        module[routine.tail.back().symbol].owner = FunctionId::None;
    }
    return count;
}

void Body::finish() {
    Values zeros;
    for (const ir::Slot& slot : function.signature.results) zeros.push_back(constant(slot.type, 0));
    if (isLive) returnWith(zeros);
    lowerEpilogue();
    for (const BlockId each : function.blockIds()) {
        block = each;
        if (!terminated()) emit(Op::Unreachable, Type::Void);
    }
    if (pushedBytes != 0) pin();  // it hands bytes to another sub, or edits return addresses
}

void Body::start(BlockId next) {
    block = next;
    leftovers.clear();
    routine.order.push_back(next);
    isLive = !function[next].predecessors.empty();
}

void Body::flowTo(BlockId next) {
    if (isLive) jump(next);
    start(function.addBlock());
}

void Body::leave(Op terminator, Values operands) {
    emit(terminator, Type::Void, std::move(operands));
    start(function.addBlock());
}

ValueId Body::merge(BlockId join, const Incoming& incoming) {
    start(join);
    return phi(typeOf(incoming.front().second), incoming);
}

ValueId Body::choose(ValueId condition, ValueId ifTrue, ValueId ifFalse) {
    const BlockId before = block;
    const BlockId taken = function.addBlock();
    const BlockId join = function.addBlock();
    branch(condition, taken, join);
    start(taken);
    jump(join);
    return merge(join, {{before, ifFalse}, {taken, ifTrue}});
}

SymbolId Body::temporary(const std::string& purpose, Type type) {
    const SymbolId symbol = lowering.madeVariable(purpose, module.sizeOf(type), id);
    routine.locals.push_back({symbol, type, false});
    return symbol;
}

Body::Kept Body::keep(ValueId kept, bool inMemory) {
    if (!inMemory || has(function[kept].op, ir::Floating)) return {kept};
    const SymbolId home = temporary("kept", typeOf(kept));
    store({.symbol = home}, kept);
    return {kept, home};
}

ValueId Body::fetch(const Kept& kept) {
    return kept.home == SymbolId::None ? kept.value : load(typeOf(kept.value), {.symbol = kept.home});
}

void Body::defineFlags(FlagDefinition definition, std::initializer_list<StatusFlag> flags) {
    FlagRecord& record = routine.flags;
    definition.block = block;
    if (!function[block].code.empty()) definition.after = function[block].code.back();
    if (index(block) >= record.lastInBlock.size())
        record.lastInBlock.resize(2 * size_t{index(block)} + 1,
                                  {kNoDefinition, kNoDefinition, kNoDefinition, kNoDefinition});
    definition.earlier = record.lastInBlock[index(block)];
    for (const StatusFlag flag : flags) record.lastInBlock[index(block)][index(flag)] = record.definitions.size();
    record.definitions.push_back(definition);
}

ValueId Body::readFlag(StatusFlag flag, bool isBranch) {
    const ValueId placeholder = load(Type::I8, {});
    routine.flags.reads.push_back({flag, placeholder, routine.flags.last(block, flag), isBranch});
    return placeholder;
}

ValueId Body::testFlag(sema::Flag flag) {
    switch (flag) {
        case sema::Flag::CarrySet: return readFlag(StatusFlag::Carry, true);
        case sema::Flag::CarryClear: return invert(readFlag(StatusFlag::Carry, true));
        case sema::Flag::OverflowSet: return readFlag(StatusFlag::Overflow, true);
        case sema::Flag::OverflowClear: return invert(readFlag(StatusFlag::Overflow, true));
        case sema::Flag::Zero: return readFlag(StatusFlag::Zero, true);
        case sema::Flag::NotZero: return invert(readFlag(StatusFlag::Zero, true));
        case sema::Flag::Negative: return readFlag(StatusFlag::Negative, true);
        case sema::Flag::Positive: break;
    }
    return invert(readFlag(StatusFlag::Negative, true));
}

}  // namespace poly8::lower
