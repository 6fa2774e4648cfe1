// Loops are tested at the bottom, after a guard where they may be empty. No loop ever relies on a value beyond its
// variable's type, so a range may end at either limit.
#include <algorithm>
#include <cstdlib>

#include "backends/lower/body/body.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;

constexpr int kLargestRepeatedTest = 12;      // nodes; a larger condition stays at the top of its loop
constexpr size_t kMostInstructions = 500000;  // in one sub; unrolling beyond that is an error

// What is left of the budget, which is negative if the expression is too large to write twice.
int spend(int budget, const sema::Expression& expression) {
    if (expression.is(ExpressionKind::Call) || expression.is(ExpressionKind::InArray) ||
        expression.type->is(sema::TypeKind::Float))
        return -1;
    for (const sema::Expression* operand : expression.operands)
        if (budget >= 0) budget = spend(budget, *operand);
    return budget - 1;
}

}  // namespace

Body::Loop Body::newLoop() { return {function.addBlock(), function.addBlock(), function.addBlock()}; }

void Body::loopBody(const Loop& loop, const sema::Statements& body) {
    loops.push_back(loop);
    statements(body);
    loops.pop_back();
    flowTo(loop.next);
    start(loop.next);
}

void Body::enterIf(ValueId condition, BlockId otherwise) {
    const BlockId inside = function.addBlock();
    branch(condition, inside, otherwise);
    start(inside);
}

// Starts the loop's first block, with a counter that countOn advances.
Body::Kept Body::enterCounting(BlockId header, ValueId first, bool inMemory) {
    Kept counter{first};
    if (inMemory) {
        counter.home = temporary("counter", typeOf(first));
        store({.symbol = counter.home}, first);
    }
    const BlockId before = block;
    jump(header);
    start(header);
    if (!inMemory) counter.value = phi(typeOf(first), Incoming{{before, first}});
    return counter;
}

void Body::countOn(const Kept& counter, ValueId next, ValueId goesOn, BlockId header, BlockId exit) {
    if (counter.home != SymbolId::None) store({.symbol = counter.home}, next);
    if (goesOn == ValueId::None)
        jump(header);
    else
        branch(goesOn, header, exit);
    if (counter.home == SymbolId::None) function[counter.value].operands.back() = next;
}

void Body::lowerWhile(const sema::While& node) {
    const Loop loop = newLoop();
    const bool isRotated =
        lowering.settings.optimization == Optimization::Speed && spend(kLargestRepeatedTest, *node.condition) >= 0;
    const BlockId top = function.addBlock();
    jump(top);
    start(top);
    branchOn(*node.condition, loop.body, loop.exit);
    start(loop.body);
    loopBody(loop, node.body);
    statements(node.step);
    if (isRotated && isLive)
        branchOn(*node.condition, loop.body, loop.exit);
    else
        flowTo(top);
    start(loop.exit);
}

void Body::lowerDoUntil(const sema::DoUntil& node) {
    const Loop loop = newLoop();
    jump(loop.body);
    start(loop.body);
    loopBody(loop, node.body);
    if (isLive) branchOn(*node.condition, loop.exit, loop.body);
    start(loop.exit);
}

void Body::lowerRepeat(const sema::Repeat& node) {
    const Loop loop = newLoop();
    if (node.count == nullptr) {
        jump(loop.body);
        start(loop.body);
        loopBody(loop, node.body);
        flowTo(loop.body);
        return start(loop.exit);
    }
    ValueId count = value(*node.count);
    if (!function.isConstant(count) || function.isConstant(count, 0)) {
        enterIf(binary(Op::Ne, count, like(count, 0)), loop.exit);
    } else {
        // The counter only has to come back to 0, so 256 passes fit in a byte.
        const uint64_t passes = function.constantOf(count);
        count = constant(passes <= 1U << 8 ? Type::I8 : passes <= 1U << 16 ? Type::I16 : Type::I32, passes);
    }
    const Kept counter = enterCounting(loop.body, count, hasSideEntry(node.body));
    loopBody(loop, node.body);
    if (isLive) {
        const ValueId next = binary(Op::Sub, fetch(counter), like(count, 1));
        countOn(counter, next, binary(Op::Ne, next, like(next, 0)), loop.body, loop.exit);
    }
    start(loop.exit);
}

void Body::lowerUnroll(const sema::Unroll& node) {
    for (uint32_t pass = 0; pass < node.count && !lowering.diagnostics.hasErrors(); ++pass) {
        const size_t before = function.values.size();
        statements(node.body);
        if (function.values.size() == before) return;
        if (function.values.size() > kMostInstructions)
            lowering.diagnostics.error(
                node.span, "unrolling makes this sub longer than " + std::to_string(kMostInstructions) + " operations");
    }
}

void Body::lowerRange(const sema::ForRange& node) {
    const ValueId first = value(*node.first);
    const ValueId last = value(*node.last);
    if (!node.step->is(ExpressionKind::Integer)) return lowerRangeWithStep(node, first, last);
    const Loop loop = newLoop();
    const bool ascends = node.step->integer > 0;
    const bool isSigned = node.variable->type->isSigned;
    write(access(*node.variable), first);
    const bool isKnown = function.isConstant(first) && function.isConstant(last);
    const bool runs =
        isKnown && (ascends ? node.first->integer <= node.last->integer : node.first->integer >= node.last->integer);
    if (!runs && (isSigned || !function.isConstant(ascends ? first : last, 0)))
        enterIf(ascends ? less(first, last, isSigned, true) : less(last, first, isSigned, true), loop.exit);

    // Where the passes can be counted, the loop ends on the first value that it does not take.
    const int64_t step = node.step->integer;
    ValueId end = last;
    if (runs && node.first->is(ExpressionKind::Integer) && node.last->is(ExpressionKind::Integer))
        end = like(last, node.first->integer + ((node.last->integer - node.first->integer) / step + 1) * step);
    else if (std::abs(step) == 1)
        end = binary(ascends ? Op::Add : Op::Sub, last, like(last, 1));
    const Kept kept = keep(end, hasSideEntry(node.body));
    jump(loop.body);
    start(loop.body);
    const size_t begin = function.values.size();
    loopBody(loop, node.body);
    if (runs && node.variable->is(ExpressionKind::Variable) && node.first->isConstant() && node.last->isConstant()) {
        const auto [lowest, highest] = std::minmax(node.first->integer, node.last->integer);
        routine.countedLoops.push_back(
            {lowering.known(*node.variable->symbol), begin, function.values.size(), lowest, highest});
    }
    if (isLive) stepByConstant(node, loop, runs || std::abs(step) == 1, kept);
    start(loop.exit);
}

void Body::stepByConstant(const sema::ForRange& node, const Loop& loop, bool isCounted, const Kept& end) {
    const bool ascends = node.step->integer > 0;
    const bool isSigned = node.variable->type->isSigned;
    const int64_t distance = std::abs(node.step->integer);
    const Access variable = access(*node.variable);
    if (static_cast<uint64_t>(distance) > ir::maskOf(variable.type)) return flowTo(loop.exit);
    const ValueId current = read(variable);
    const ValueId next = binary(ascends ? Op::Add : Op::Sub, current, like(current, distance));
    write(variable, next);
    if (isCounted) return branch(binary(Op::Ne, next, fetch(end)), loop.body, loop.exit);
    const auto precedes = [&](ValueId earlier, ValueId later, bool orEqual) {
        return ascends ? less(earlier, later, isSigned, orEqual) : less(later, earlier, isSigned, orEqual);
    };
    enterIf(precedes(current, next, true), loop.exit);  // else it has wrapped around
    branch(precedes(next, fetch(end), true), loop.body, loop.exit);
}

// The step's sign is only known at run time. Flipping every bit of both sides reverses an order, and a difference.
void Body::lowerRangeWithStep(const sema::ForRange& node, ValueId first, ValueId last) {
    const Loop loop = newLoop();
    const bool isSigned = node.variable->type->isSigned;
    const bool inMemory = hasSideEntry(node.body);
    const ValueId step = value(*node.step);
    const Type type = typeOf(first);
    const Type wide = std::max(type, typeOf(step));
    write(access(*node.variable), first);

    ValueId flip = constant(type, 0);
    if (node.step->type->isSigned)
        flip = resize(binary(Op::AShr, step, constant(Type::I8, ir::bitsOf(typeOf(step)) - 1)), type, true);
    const ValueId end = binary(Op::Xor, last, flip);
    const Kept keptFlip = keep(flip, inMemory);
    const Kept keptEnd = keep(end, inMemory);
    const Kept keptStep = keep(resize(step, type, node.step->type->isSigned), inMemory);
    const Kept distance = keep(resize(absolute(step, node.step->type->isSigned), wide, false), inMemory);
    enterIf(binary(Op::Ne, step, like(step, 0)), loop.exit);
    branch(less(binary(Op::Xor, first, flip), end, isSigned, true), loop.body, loop.exit);
    start(loop.body);
    loopBody(loop, node.body);
    if (isLive) {
        const Access variable = access(*node.variable);
        const ValueId current = read(variable);
        const ValueId progress = binary(Op::Xor, current, fetch(keptFlip));
        const ValueId goal = fetch(keptEnd);
        write(variable, binary(Op::Add, current, fetch(keptStep)));
        enterIf(less(progress, goal, isSigned), loop.exit);
        const ValueId left = resize(binary(Op::Sub, goal, progress), wide, false);
        branch(binary(Op::ULe, fetch(distance), left), loop.body, loop.exit);
    }
    start(loop.exit);
}

void Body::lowerEach(const sema::ForEach& node) {
    const Loop loop = newLoop();
    const bool inMemory = hasSideEntry(node.body);
    Array whole = array(*node.array);
    const bool endsAtZero = whole.type->isString && !node.isReversed;
    const ValueId count = countOf(whole);
    if (!endsAtZero && (!function.isConstant(whole.length) || function.isConstant(whole.length, 0)))
        enterIf(binary(Op::Ne, whole.length, like(whole.length, 0)), loop.exit);
    const auto keepIfAny = [&](ValueId part) { return part == ValueId::None ? Kept{} : keep(part, inMemory); };
    const Kept base = keepIfAny(whole.start.base);
    const Kept offset = keepIfAny(whole.start.index);
    const Kept length = keep(whole.length, inMemory);
    const Kept end = count == whole.length ? length : Kept{count};

    const Kept counter = enterCounting(loop.body, node.isReversed ? count : like(count, 0), inMemory);
    whole.start.base = fetch(base);
    whole.start.index = fetch(offset);
    whole.length = fetch(length);
    ValueId position = fetch(counter);
    if (node.isReversed) position = binary(Op::Sub, position, like(position, 1));
    results = {read(element(whole, position))};
    if (endsAtZero) enterIf(binary(Op::Ne, results[0], constant(Type::I8, 0)), loop.exit);
    write(access(*node.variable), value(*node.value));
    loopBody(loop, node.body);
    if (isLive) {
        const ValueId next = binary(node.isReversed ? Op::Sub : Op::Add, fetch(counter), like(count, 1));
        const ValueId goesOn =
            endsAtZero ? ValueId::None : binary(Op::Ne, next, node.isReversed ? like(next, 0) : fetch(end));
        countOn(counter, next, goesOn, loop.body, loop.exit);
    }
    start(loop.exit);
}

// Searches from the end, which is cheaper, and which nothing can notice.
void Body::branchOnMember(const Expression& test, BlockId yes, BlockId no) {
    const ValueId wanted = value(*test.operands[0]);
    const Array whole = array(*test.operands[1]);
    if (!function.isConstant(whole.length) || function.isConstant(whole.length, 0))
        enterIf(binary(Op::Ne, whole.length, like(whole.length, 0)), no);
    const BlockId header = function.addBlock();
    const BlockId differs = function.addBlock();
    const Kept counter = enterCounting(header, countOf(whole), false);
    const ValueId position = binary(Op::Sub, counter.value, like(counter.value, 1));
    branch(equal(read(element(whole, position)), wanted), yes, differs);
    start(differs);
    countOn(counter, position, binary(Op::Ne, position, like(position, 0)), header, no);
}

}  // namespace poly8::lower
