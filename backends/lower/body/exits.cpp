// Labels, and the ways out of a sub. Each `defer` has a variable that says whether it was reached. All returns share
// one copy of the deferred code; a `goto` out of the sub has its own.
#include <algorithm>

#include "backends/lower/body/body.hpp"

namespace poly8::lower {

BlockId Body::blockAt(const sema::Symbol& label) {
    const auto [entry, isNew] = labels.try_emplace(label.id);
    if (isNew) entry->second = function.addBlock();
    return entry->second;
}

void Body::placeLabel(const sema::Symbol& label) {
    const BlockId target = blockAt(label);
    flowTo(target);
    start(target);
    isLive = true;
    if (!isDeferred) routine.labels.emplace_back(&label, target);
}

// The sub is pinned, so that a debugger finds its variables in memory. The nop gives the place an address of its own.
void Body::placeBreakpoint() {
    if (lowering.onVm()) return;
    const BlockId next = function.addBlock();
    jump(next);
    start(next);
    function[next].label = lowering.breakpoint(id, span);
    emit(Op::Asm, Type::Void, {}, index(lowering.madeAssembly("    nop\n", function.scope)));
    pin();
}

void Body::goTo(sema::Symbol& target) {
    if (target.is(sema::SymbolKind::Label)) {
        if (target.parent == &scope && !dataLabels.contains(target.id)) return flowTo(blockAt(target));
        return goToAddress(address(lowering.label(target)));
    }
    auto& sub = target.as<sema::Sub>();
    const FunctionId callee = lowering.reach(sub);
    const ir::Signature& signature = module[callee].signature;
    const bool isCode = module[callee].kind == ir::FunctionKind::Code;
    const bool hasNoAddress = module[callee].kind == ir::FunctionKind::InlineAssembly || (lowering.onVm() && !isCode) ||
                              sub.bank != nullptr || sub.bankSelector != nullptr;
    const bool fits = function.signature.results.empty() || signature.results == function.signature.results;
    if (!hasNoAddress && (!isCode || !fits || !signature.parameters.empty() || pushedBytes != 0)) {
        const SymbolId entry = lowering.entryOf(sub);
        if (isCode) module[module[entry].function].traits |= ir::Pinned;
        return goToAddress(address(entry));
    }
    runDefers();
    const size_t position = function[block].code.size();
    const BlockId first = block;
    Values given = callSymbol(sub, {});
    if (isCode && block == first && position < function[block].code.size() &&
        function[function[block].code[position]].op == Op::Call)
        routine.tailCalls.push_back(function[block].code[position]);
    if (!fits) given.clear();
    given.resize(std::min(given.size(), function.signature.results.size()));
    while (given.size() < function.signature.results.size())
        given.push_back(constant(function.signature.results[given.size()].type, 0));
    leave(Op::Return, given);
}

void Body::goToAddress(ValueId target) {
    const Kept kept = keep(resize(target, module.pointerType(), false), !defers.empty());
    runDefers();
    pin();
    leave(Op::Goto, {fetch(kept)});
}

void Body::lowerReturn(const sema::Return& node) {
    if (node.source != nullptr) results = values(*node.source);
    Values given;
    for (const Expression* each : node.values) given.push_back(value(*each));
    if (!given.empty() && typeOf(given[0]) != Type::Float)
        defineFlags({FlagDefinition::Kind::Value, given[0]}, {StatusFlag::Zero, StatusFlag::Negative});
    returnWith(given);
}

void Body::returnWith(Values given) {
    if (defers.empty() || isDeferred) return leave(Op::Return, std::move(given));
    if (epilogue == BlockId::None) epilogue = function.addBlock();
    returns.emplace_back(block, std::move(given));
    jump(epilogue);
    start(function.addBlock());
}

void Body::findDefers() {
    anyStatement(routine.sub->body, [&](const sema::Statement& node) {
        if (node.kind != sema::StatementKind::Defer) return false;
        defers.emplace_back(&node.as<sema::Defer>(), temporary("deferred", Type::I8));
        store({.symbol = defers.back().second}, constant(Type::I8, 0));
        return false;
    });
    std::ranges::reverse(defers);
}

void Body::runDefers() {
    if (defers.empty() || isDeferred) return;
    isDeferred = true;
    for (const auto& [defer, reached] : defers) {
        const At at(span, defer->span);
        const BlockId end = function.addBlock();
        enterIf(load(Type::I8, {.symbol = reached}), end);
        statements(defer->body);
        flowTo(end);
        start(end);
        anyStatement(defer->body, [&](const sema::Statement& node) {
            if (node.kind == sema::StatementKind::Declaration) labels.erase(node.as<sema::Declaration>().symbol->id);
            return false;
        });
    }
    isDeferred = false;
}

void Body::lowerEpilogue() {
    if (epilogue == BlockId::None) return;
    start(epilogue);
    Values given;
    for (size_t at = 0; at < function.signature.results.size(); ++at) {
        Incoming incoming;
        for (const auto& [from, each] : returns) incoming.emplace_back(from, each[at]);
        given.push_back(phi(function.signature.results[at].type, incoming));
    }
    const bool inMemory = std::ranges::any_of(defers, [](const auto& each) { return hasSideEntry(each.first->body); });
    std::vector<Kept> kept;
    for (const ValueId each : given) kept.push_back(keep(each, inMemory));
    runDefers();
    for (size_t at = 0; at < kept.size(); ++at) given[at] = fetch(kept[at]);
    leave(Op::Return, given);
}

}  // namespace poly8::lower
