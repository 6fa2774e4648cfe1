// Lowers lists of statements, assignments, and the statements that choose: `if`, `when` and `on`.
//
// Terms: a Declaration in a sub is always a label. Previous and Result are the checked tree's placeholders for the
// target's old value and for a result of the statement's source. The `define...Flags` functions emit nothing: they note
// what a later `if_cs` or its kin would test (flag_definitions.cpp).
#include <algorithm>

#include "backends/lower/body/body.hpp"
#include "backends/lower/statement_queries.hpp"
#include "stdlib/names.hpp"
#include "support/internal_error.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;
using sema::StatementKind;

// A struct of up to this many bytes is copied by a load and a store for each, and a larger one by the library's loop.
// The number is a heuristic: the loads and stores save a call and a loop, but their code grows with the struct.
constexpr uint32_t kMostBytesCopiedInline = 8;

// The index of `on` is a byte, so it cannot choose any further target.
constexpr size_t kMostTargetsOfOn = 256;

bool hasLabel(const sema::Statements& body) {
    return anyStatement(body, [](const sema::Statement& node) { return node.kind == StatementKind::Declaration; });
}

}  // namespace

// Lowers the first `count` statements of the list. Dead ones are skipped, so that they reach nothing.
void Body::statements(const sema::Statements& list, size_t count) {
    for (size_t at = 0; at < std::min(count, list.size()); ++at) {
        // Dead code comes alive at a label; placeLabel marks that as reachable. Assembly may define labels of its own.
        // So a dead statement that is assembly, or holds a label or assembly at any depth (hasSideEntry), is lowered
        // too.
        const bool isLabel = list[at]->kind == StatementKind::Declaration;
        if (!isReachable && !isLabel) {
            if (!hasSideEntry({list[at]})) continue;
            isReachable = true;
        }

        // A call or assembly looks ahead by this, to see whether more machine code follows that expects its registers.
        nextStatement = at + 1 < list.size() ? list[at + 1] : nullptr;
        const size_t outerTemporaries = activeTemporaries.size();
        statement(*list[at]);
        releaseTemporaries(outerTemporaries);
    }
}

void Body::statement(const sema::Statement& node) {
    const SpanScope at(span, node.span);
    noteProgress(node.span);  // the position that an internal error would report

    // What one statement leaves in the registers lasts only until the next, and only assembly can read it.
    const RegisterValues inRegisters = std::exchange(registerValues, {});

    switch (node.kind) {
        case StatementKind::Assignment: return assign(node.as<sema::Assignment>());
        case StatementKind::Unpack: return unpack(node.as<sema::Unpack>());
        case StatementKind::Evaluate: {
            const Expression& source = *node.as<sema::Evaluate>().expression;
            return noteRegisterValues(source, values(source, ResultUse::Dropped));
        }

        case StatementKind::If: return lowerIf(node.as<sema::If>());
        case StatementKind::When: return lowerWhen(node.as<sema::When>());
        case StatementKind::On: return lowerOn(node.as<sema::On>());

        case StatementKind::While: return lowerWhile(node.as<sema::While>());
        case StatementKind::DoUntil: return lowerDoUntil(node.as<sema::DoUntil>());
        case StatementKind::Repeat: return lowerRepeat(node.as<sema::Repeat>());
        case StatementKind::Unroll: return lowerUnroll(node.as<sema::Unroll>());
        case StatementKind::ForRange: return lowerRange(node.as<sema::ForRange>());
        case StatementKind::ForEach: return lowerEach(node.as<sema::ForEach>());
        case StatementKind::Break: return endWithJump(loops.back().exit);
        case StatementKind::Continue: return endWithJump(loops.back().latch);

        case StatementKind::Declaration: return placeLabel(*declaredBy(node));
        case StatementKind::Goto: return lowerGoto(node.as<sema::Goto>());
        case StatementKind::Return: return lowerReturn(node.as<sema::Return>());
        case StatementKind::Defer: return lowerDefer(node);

        case StatementKind::Assembly:
        case StatementKind::Include:
        case StatementKind::Align: return lowerAssembly(node, inRegisters);
        case StatementKind::Breakpoint: return placeBreakpoint();
        case StatementKind::JumpTable: internalError("a jump table stands in a sub", span);
    }
}

// The target's address is evaluated first, and once: `table[next()] += 1` calls `next` once.
void Body::assign(const sema::Assignment& node) {
    // The 68000 cannot read a word at an odd address, so `alignment` tracks which variables hold only even ones, and is
    // shown each value that is stored. `access` would assume the worst of a variable, so it is bypassed. The library's
    // stores through pointers are not reported, since the program's call of the library has been.
    const bool isVariable = node.target->is(ExpressionKind::Variable);
    if (isVariable) lowering.alignment.noteStore(*node.target->symbol, *node.value);
    if (!function.is(ir::FromLibrary)) lowering.alignment.noteIndirectStore(*node.target, *node.value);
    const Access target = isVariable ? variableAccess(*node.target) : access(*node.target);

    assignmentTarget = &target;  // the checker has made `a += b` into `a = Previous + b`
    if (isAggregate(*node.target->type)) return assignAggregate(node, target);
    if (usesRom(*node.target->type)) return romAssign(node, target);

    const ValueId result = value(*node.value);
    write(target, result);

    keepIncrementBinary(node, result);
    defineAssignedFlags(*node.value, result);

    // Assembly in the next statement may expect the value in A or AY, where Prog8's own code would have left it.
    noteRegisterValues(*node.value, {result});
}

// `sourceSums` lists the sums that become BCD while the program is in decimal mode (flags/decimal_mode.hpp). Like the
// CPU's inc and dec, `a++` and `a--` stay binary, whereas `a += 1` is decimal. The checked tree is the same for both,
// so the source text must tell.
void Body::keepIncrementBinary(const sema::Assignment& node, ValueId result) {
    std::vector<ValueId>& sums = routine.sourceSums;
    if (sums.empty() || sums.back() != result || !node.span.valid()) return;

    const std::string_view text = lowering.sources.text(node.span);
    if (text.ends_with("++") || text.ends_with("--")) sums.pop_back();
}

// `a, b = f()` and `a = b = e`: the targets' addresses, then the source once, then a conversion and a store for each.
void Body::unpack(const sema::Unpack& node) {
    std::vector<Access> targets;
    for (const Expression* target : node.targets) {
        lowering.alignment.noteUnknownWrite(*target);
        targets.push_back(access(*target));
    }

    sourceResults = results(*node.source);
    for (size_t at = 0; at < targets.size(); ++at) copy(targets[at], datum(*node.values[at]));
    defineUnpackedFlags(*node.source, sourceResults);
}

void Body::copyBytes(const ir::Place& target, const ir::Place& source, uint32_t size) {
    if (size > kMostBytesCopiedInline) {
        callHelper(library::kCopyMemory, {addressOf(source), addressOf(target), constant(Type::I16, size)}, Type::Void);
        return;
    }

    // What is known of a struct's address, such as that it is even, does not hold for each of its bytes.
    ir::Place from = source;
    ir::Place to = target;
    from.flags &= ir::NonNull;
    to.flags &= ir::NonNull;
    for (uint32_t at = 0; at < size; ++at, ++from.offset, ++to.offset) store(to, load(Type::I8, from));
}

void Body::lowerArm(BlockId first, const sema::Statements& body, BlockId end) {
    startBlock(first);
    statements(body);
    endWithJump(end);
}

void Body::lowerIf(const sema::If& node) {
    // A constant condition is Prog8's conditional compilation: the other arm is dropped, assembly and all, and so may
    // be meant for another machine. Only a label in it, which a `goto` could reach, keeps it.
    if (node.condition->is(ExpressionKind::Integer)) {
        const bool holds = node.condition->integer != 0;
        if (!hasLabel(holds ? node.otherwise : node.body)) return statements(holds ? node.body : node.otherwise);
    }

    const BlockId yes = function.addBlock();
    const BlockId no = function.addBlock();
    const BlockId end = node.otherwise.empty() ? no : function.addBlock();
    branchOn(*node.condition, yes, no);

    lowerArm(yes, node.body, end);
    if (!node.otherwise.empty()) lowerArm(no, node.otherwise, end);
    startBlock(end);
}

// when key { 1, 2 -> A   3 -> B   else -> C }     ->     switch %key, 1, 2, 3 -> C, A, A, B
void Body::lowerWhen(const sema::When& node) {
    const ValueId subject = value(*node.value);

    std::vector<BlockId> arms;
    std::vector<std::pair<uint64_t, BlockId>> cases;
    for (const sema::When::Choice& choice : node.choices) {
        arms.push_back(function.addBlock());
        for (const int64_t each : choice.values) cases.emplace_back(each, arms.back());
    }
    const BlockId otherwise = function.addBlock();
    const BlockId end = function.addBlock();
    switchOn(subject, cases, otherwise);

    for (size_t at = 0; at < arms.size(); ++at) lowerArm(arms[at], node.choices[at].body, end);
    lowerArm(otherwise, node.otherwise, end);
    startBlock(end);
}

// on i call (f, g, f)     ->     when i { 0, 2 -> f()   1 -> g() }
//
// With a table of addresses, the targets could have callers that the IR does not show. Called directly, they can be
// inlined and have conventions of their own.
void Body::lowerOn(const sema::On& node) {
    struct Arm {
        sema::Symbol* target;
        BlockId first;
    };
    const ValueId subject = value(*node.index);

    std::vector<Arm> arms;  // one for each different target
    std::vector<std::pair<uint64_t, BlockId>> cases;
    for (sema::Symbol* target : node.targets) {
        if (cases.size() == kMostTargetsOfOn) break;
        auto arm = std::ranges::find(arms, target, &Arm::target);
        if (arm == arms.end()) arm = arms.insert(arm, {target, function.addBlock()});
        cases.emplace_back(cases.size(), arm->first);
    }
    const BlockId otherwise = function.addBlock();
    const BlockId end = function.addBlock();
    switchOn(subject, cases, otherwise);

    for (const Arm& arm : arms) {
        startBlock(arm.first);
        if (node.isCall)
            callSymbol(*arm.target, {});
        else
            goTo(*arm.target);
        endWithJump(end);
    }
    lowerArm(otherwise, node.otherwise, end);
    startBlock(end);
}

}  // namespace poly8::lower
