// Assignments, choices and assembly.
#include <algorithm>

#include "backends/lower/body/body.hpp"
#include "support/internal_error.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;
using sema::StatementKind;
using Kind = FlagDefinition::Kind;

constexpr uint32_t kMostCopiedInline = 8;  // loads and stores; a larger struct is copied by the library

bool hasLabel(const sema::Statements& body) {
    return anyStatement(body, [](const sema::Statement& node) { return node.kind == StatementKind::Declaration; });
}

bool returnsFlag(const sema::Expression& expression) {
    if (!expression.is(ExpressionKind::Call) || !expression.symbol->is(sema::SymbolKind::Sub)) return false;
    return std::ranges::any_of(expression.symbol->as<sema::Sub>().results,
                               [](const sema::SubResult& result) { return result.registerName.starts_with('P'); });
}

}  // namespace

void Body::statements(const sema::Statements& list, size_t count) {
    for (size_t at = 0; at < std::min(count, list.size()); ++at) {
        const bool isLabel = list[at]->kind == StatementKind::Declaration;
        if (!isLive && !isLabel && !hasSideEntry({list[at]})) continue;
        isLive = isLive || !isLabel;
        following = at + 1 < list.size() ? list[at + 1] : nullptr;
        statement(*list[at]);
    }
}

void Body::statement(const sema::Statement& node) {
    const At at(span, node.span);
    noteProgress(node.span);
    const Leftovers left = std::exchange(leftovers, {});
    switch (node.kind) {
        case StatementKind::Assignment: return assign(node.as<sema::Assignment>());
        case StatementKind::Unpack: return unpack(node.as<sema::Unpack>());
        case StatementKind::Evaluate: {
            const Expression& source = *node.as<sema::Evaluate>().expression;
            return leaveInRegisters(source, values(source, false));
        }
        case StatementKind::If: return lowerIf(node.as<sema::If>());
        case StatementKind::While: return lowerWhile(node.as<sema::While>());
        case StatementKind::DoUntil: return lowerDoUntil(node.as<sema::DoUntil>());
        case StatementKind::Repeat: return lowerRepeat(node.as<sema::Repeat>());
        case StatementKind::Unroll: return lowerUnroll(node.as<sema::Unroll>());
        case StatementKind::ForRange: return lowerRange(node.as<sema::ForRange>());
        case StatementKind::ForEach: return lowerEach(node.as<sema::ForEach>());
        case StatementKind::When: return lowerWhen(node.as<sema::When>());
        case StatementKind::On: return lowerOn(node.as<sema::On>());
        case StatementKind::Goto: {
            const auto& jump = node.as<sema::Goto>();
            return jump.target != nullptr ? goTo(*jump.target) : goToAddress(value(*jump.address));
        }
        case StatementKind::Return: return lowerReturn(node.as<sema::Return>());
        case StatementKind::Break: return flowTo(loops.back().exit);
        case StatementKind::Continue: return flowTo(loops.back().next);
        case StatementKind::Defer:
            for (const auto& [defer, reached] : defers)
                if (defer == &node) store({.symbol = reached}, constant(Type::I8, 1));
            return;
        case StatementKind::Declaration: return placeLabel(*node.as<sema::Declaration>().symbol);
        case StatementKind::Assembly:
        case StatementKind::Include:
        case StatementKind::Align: return lowerAssembly(node, left);
        case StatementKind::Breakpoint: return placeBreakpoint();
        case StatementKind::JumpTable: internalError("a jump table stands in a sub", span);
    }
}

void Body::assign(const sema::Assignment& node) {
    const bool isVariable = node.target->is(ExpressionKind::Variable);
    if (isVariable) lowering.alignment.noteStore(*node.target->symbol, node.value);
    if (!function.is(ir::FromLibrary)) lowering.alignment.notePoke(*node.target, *node.value);
    const Access target = isVariable ? variableAccess(*node.target) : access(*node.target);
    if (target.type == Type::Void)
        return copyStruct(target.place, access(*node.value).place, sema::sizeOf(*node.target->type));
    assigned = &target;
    const ValueId result = value(*node.value);
    write(target, result);

    // Like the CPU's inc and dec, `++` and `--` count in binary in decimal mode too.
    std::vector<ValueId>& sums = routine.flags.sums;
    if (!sums.empty() && sums.back() == result && node.span.valid()) {
        const std::string_view text = lowering.sources.text(node.span);
        if (text.ends_with("++") || text.ends_with("--")) sums.pop_back();
    }
    defineAssignedFlags(node, result);
    leaveInRegisters(*node.value, {result});
}

// As on a 6502: every value sets zero and negative; sums, differences and shifts set carry, but `++` and `--` do not.
void Body::defineAssignedFlags(const sema::Assignment& node, ValueId result) {
    const Expression& source = *node.value;
    if (typeOf(result) == Type::Float || returnsFlag(source)) return;
    defineFlags({Kind::Value, result}, {StatusFlag::Zero, StatusFlag::Negative});
    const Op op = function[result].op;
    if (!source.is(ExpressionKind::Binary) || function[result].operands.size() != 2) return;
    const ValueId left = function[result].operands[0];
    const ValueId right = function[result].operands[1];
    if (op == Op::Add || op == Op::Sub) {
        if (source.operands[0]->is(ExpressionKind::Previous) && function.isConstant(right, 1)) return;
        defineFlags({op == Op::Add ? Kind::Add : Kind::Subtract, result, left, right},
                    {StatusFlag::Carry, StatusFlag::Overflow});
    } else if (op == Op::Shl || op == Op::LShr || op == Op::AShr) {
        if (!function.isConstant(right) || function.constantOf(right) - 1 >= ir::bitsOf(typeOf(left))) return;
        defineFlags({op == Op::Shl ? Kind::ShiftLeft : Kind::ShiftRight, result, left, right}, {StatusFlag::Carry});
    }
}

void Body::unpack(const sema::Unpack& node) {
    std::vector<Access> targets;
    for (const Expression* target : node.targets) targets.push_back(access(*target));
    results = values(*node.source);
    for (size_t at = 0; at < targets.size(); ++at) write(targets[at], value(*node.values[at]));
    if (results.size() == 1 && typeOf(results[0]) != Type::Float && !returnsFlag(*node.source))
        defineFlags({Kind::Value, results[0]}, {StatusFlag::Zero, StatusFlag::Negative});
}

void Body::copyStruct(const ir::Place& target, const ir::Place& source, uint32_t size) {
    if (size > kMostCopiedInline) {
        callHelper("prog8_lib", "copy", {addressOf(source), addressOf(target), constant(Type::I16, size)}, Type::Void);
        return;
    }
    ir::Place from = source;
    ir::Place to = target;
    from.flags = to.flags = 0;
    for (uint32_t at = 0; at < size; ++at, ++from.offset, ++to.offset) store(to, load(Type::I8, from));
}

void Body::lowerIf(const sema::If& node) {
    if (node.condition->is(ExpressionKind::Integer)) {
        const bool holds = node.condition->integer != 0;
        if (!hasLabel(holds ? node.otherwise : node.body)) return statements(holds ? node.body : node.otherwise);
    }
    const BlockId yes = function.addBlock();
    const BlockId no = function.addBlock();
    const BlockId end = node.otherwise.empty() ? no : function.addBlock();
    branchOn(*node.condition, yes, no);
    start(yes);
    statements(node.body);
    flowTo(end);
    if (!node.otherwise.empty()) {
        start(no);
        statements(node.otherwise);
        flowTo(end);
    }
    start(end);
}

void Body::lowerWhen(const sema::When& node) {
    const ValueId subject = value(*node.value);
    std::vector<BlockId> targets;
    std::vector<std::pair<uint64_t, BlockId>> cases;
    for (const sema::When::Choice& choice : node.choices) {
        targets.push_back(function.addBlock());
        for (const int64_t each : choice.values) cases.emplace_back(each, targets.back());
    }
    const BlockId otherwise = function.addBlock();
    const BlockId end = function.addBlock();
    switchOn(subject, cases, otherwise);
    for (size_t at = 0; at < targets.size(); ++at) {
        start(targets[at]);
        statements(node.choices[at].body);
        flowTo(end);
    }
    start(otherwise);
    statements(node.otherwise);
    flowTo(end);
    start(end);
}

// The targets are called directly, so their addresses do not escape.
void Body::lowerOn(const sema::On& node) {
    constexpr size_t kByteValues = 256;
    const ValueId subject = value(*node.index);
    std::vector<std::pair<sema::Symbol*, BlockId>> targets;
    std::vector<std::pair<uint64_t, BlockId>> cases;
    for (sema::Symbol* target : node.targets) {
        if (cases.size() == kByteValues) break;
        auto found = std::ranges::find(targets, target, &std::pair<sema::Symbol*, BlockId>::first);
        if (found == targets.end()) found = targets.emplace(found, target, function.addBlock());
        cases.emplace_back(cases.size(), found->second);
    }
    const BlockId otherwise = function.addBlock();
    const BlockId end = function.addBlock();
    switchOn(subject, cases, otherwise);
    for (const auto& [target, first] : targets) {
        start(first);
        if (node.isCall)
            callSymbol(*target, {});
        else
            goTo(*target);
        flowTo(end);
    }
    start(otherwise);
    statements(node.otherwise);
    flowTo(end);
    start(end);
}

void Body::lowerAssembly(const sema::Statement& node, const Leftovers& left) {
    assembler::Summary summary;
    const std::optional<ir::AssemblyId> piece = lowering.assemblyOf(node, scope, &summary);
    if (!piece) return;
    pin();
    passLeftovers(left, summary.readsFirst);
    routine.returnsInAssembly |= summary.returns || !summary.fallsThrough;
    defineFlagsAfter(emit(Op::Asm, Type::Void, {}, index(*piece)), effectsOf(summary));
}

}  // namespace poly8::lower
