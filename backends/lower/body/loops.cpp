// Lowers `while`, `do ... until`, `repeat`, `unroll`, `for` over an array, and `in` with an array. range_loops.cpp has
// `for` over a range.
//
// Loops come out rotated: the test is at the bottom, and a guard in front skips a loop that may run no time. So a pass
// takes one branch, and not a branch and a jump.
//
//     repeat n { ... }            if n == 0 goto exit                the guard
//                             body:
//                                 %counter = phi n, %next
//                                 ...
//                             latch:                                 where `continue` goes
//                                 %next = sub %counter, 1
//                                 if %next != 0 goto body
//                             exit:
//
// A loop's hidden state is in SSA values, unless its body has a label or assembly, by which control may enter past the
// header. Then it is kept in variables. storageAcross decides which, and `hold` and `reload` hide the difference.
#include "backends/lower/body/body.hpp"
#include "backends/lower/rom_floats/regrouping.hpp"
#include "backends/lower/statement_queries.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;

// Rotating a `while` loop writes its condition twice. A condition of more expression nodes than this stays at the top
// instead, where it costs a jump on every pass. The number is a heuristic: it admits three comparisons joined by `and`,
// which have 11.
constexpr int kMostNodesInRepeatedTest = 12;

// IR instructions in one sub. Unrolling beyond that is an error, which docs/limits.md states.
constexpr size_t kMostInstructionsInSub = 500000;

// Takes the expression's nodes from the budget, and gives what is left: negative if it is too large to write twice.
int subtractNodes(int budget, const sema::Expression& expression) {
    // Each of these is a call or a loop, as float arithmetic is on a real CPU. Beside that, the jump that rotating
    // saves is nothing.
    const bool isCostly = expression.is(ExpressionKind::Call) || expression.is(ExpressionKind::InArray) ||
                          expression.type->is(sema::TypeKind::Float) || comparesStructs(expression);
    if (isCostly) return -1;

    for (const sema::Expression* operand : expression.operands)
        if (budget >= 0) budget = subtractNodes(budget, *operand);
    return budget - 1;
}

}  // namespace

// ---- What the loops share

Body::Loop Body::newLoop() { return {function.addBlock(), function.addBlock(), function.addBlock()}; }

// Ends at the start of the latch, which is unreachable if every path through the body leaves the loop.
void Body::lowerLoopBody(const Loop& loop, const sema::Statements& body) {
    loops.push_back(loop);
    statements(body);
    loops.pop_back();

    endWithJump(loop.latch);
    startBlock(loop.latch);
}

// The guard of a loop that runs `count` times.
void Body::skipIfZero(ValueId count, BlockId exit) {
    const bool mayBeZero = !function.isConstant(count) || function.isConstant(count, 0);
    if (mayBeZero) continueIf(isNonZero(count), exit);
}

// Starts the block `header`, with a hidden counter that is `first` on the first pass: a phi, or else a variable.
Body::Held Body::enterCountedLoop(BlockId header, ValueId first, Storage storage) {
    Held counter{first};
    if (storage == Storage::Memory) {
        counter.variable = temporary("counter", typeOf(first));
        store({.symbol = counter.variable}, first);
    }

    const BlockId preheader = block;
    jumpAndStart(header);
    if (storage == Storage::Ssa) counter.value = phi(typeOf(first), Incoming{{preheader, first}});
    return counter;
}

// Adds the back edge, on which the counter becomes `next`. It is taken if `goesOn` holds, and always if that is None.
void Body::closeCountedLoop(const Held& counter, ValueId next, ValueId goesOn, BlockId header, BlockId exit) {
    const bool isPhi = counter.variable == SymbolId::None;
    if (!isPhi) store({.symbol = counter.variable}, next);
    keepTemporariesForLoop(index(function[header].code.front()));

    if (goesOn == ValueId::None)
        jump(header);
    else
        branch(goesOn, header, exit);

    // The new edge has given the phi an empty last operand.
    if (isPhi) function[counter.value].operands.back() = next;
}

// ---- The loops

// The test at the top is the guard if the loop is rotated, and otherwise the only test.
void Body::lowerWhile(const sema::While& node) {
    const Loop loop = newLoop();

    // Rotating makes the code larger, so it is done only when optimizing for speed.
    const bool isRotated = lowering.settings.optimization == Optimization::Speed &&
                           lowering.settings.allowance.isGenerous() &&
                           subtractNodes(kMostNodesInRepeatedTest, *node.condition) >= 0;

    const BlockId top = function.addBlock();
    jumpAndStart(top);
    branchOn(*node.condition, loop.body, loop.exit);

    startBlock(loop.body);
    lowerLoopBody(loop, node.body);

    // Only the loop that the checker writes for a `for` over a linked list has a step, `node = node.Succ`. It stands in
    // the latch, so that `continue` runs it too.
    statements(node.step);

    // If every path through the body leaves the loop, the latch is dead, and a second copy of the test would be wasted.
    if (isRotated && isReachable)
        branchOn(*node.condition, loop.body, loop.exit);
    else
        endWithJump(top);
    startBlock(loop.exit);
}

void Body::lowerDoUntil(const sema::DoUntil& node) {
    const Loop loop = newLoop();
    jumpAndStart(loop.body);
    lowerLoopBody(loop, node.body);
    if (isReachable) branchOn(*node.condition, loop.exit, loop.body);
    startBlock(loop.exit);
}

void Body::lowerRepeat(const sema::Repeat& node) {
    const Loop loop = newLoop();
    const bool isEndless = node.count == nullptr;
    if (isEndless) {
        jumpAndStart(loop.body);
        lowerLoopBody(loop, node.body);
        endWithJump(loop.body);
        return startBlock(loop.exit);
    }

    ValueId count = value(*node.count);
    skipIfZero(count, loop.exit);

    // A constant count gets the narrowest counter. In a byte 256 is 0, which the first decrement makes 255. That is why
    // the guard comes first: it would take that 0 for no passes.
    if (function.isConstant(count) && function.constantOf(count) != 0) {
        const uint64_t passes = function.constantOf(count);
        count = constant(counterTypeFor(passes), passes);
    }

    // It counts down, since a decrement sets the zero flag without a comparison.
    const Held counter = enterCountedLoop(loop.body, count, storageAcross(node.body));
    lowerLoopBody(loop, node.body);
    if (isReachable) {
        const ValueId current = reload(counter);
        const ValueId next = binary(Op::Sub, current, constantLike(count, 1));
        closeCountedLoop(counter, next, isNonZero(next), loop.body, loop.exit);
    }
    startBlock(loop.exit);
}

void Body::lowerUnroll(const sema::Unroll& node) {
    for (uint32_t pass = 0; pass < node.count && !lowering.diagnostics.hasErrors(); ++pass) {
        const size_t sizeBefore = function.values.size();
        statements(node.body);

        // If one copy adds nothing, so will the rest, and nested `unroll`s of them would only burn time.
        if (function.values.size() == sizeBefore) return;
        if (function.values.size() > kMostInstructionsInSub)
            lowering.diagnostics.error(node.span, "unrolling makes this sub longer than " +
                                                      std::to_string(kMostInstructionsInSub) + " operations");
    }
}

// `for x in array` has a hidden counter, of the narrowest type that can index the array.
//
//     forwards     the counter goes from 0 until it equals the length
//     backwards    it goes from the length until it is 0, and the element is the one below it
//     a string     it goes from 0 until the element is 0, since the text may have become shorter than it was declared
void Body::lowerEach(const sema::ForEach& node) {
    const Loop loop = newLoop();
    const Storage storage = storageAcross(node.body);
    Array whole = array(*node.array);

    // Backwards, a string has no terminator to stop at, and goes by its declared length like any array.
    const bool endsAtTerminator = whole.type->isString && !node.isReversed;
    const ValueId count = countOf(whole);
    if (!endsAtTerminator) skipIfZero(whole.length, loop.exit);

    // The array's address and length are evaluated once. An address is a symbol + offset + base + index, of which only
    // the last two are run-time values. countOf gives either the length itself or, for up to 256 elements, a byte.
    const auto holdIfPresent = [&](ValueId part) { return part == ValueId::None ? Held{} : hold(part, storage); };
    const Held base = holdIfPresent(whole.start.base);
    const Held offset = holdIfPresent(whole.start.index);
    const Held length = hold(whole.length, storage);
    const Held end = count == whole.length ? length : hold(count, storage);
    const Held first = holdIfPresent(whole.first);
    const Held outerLength = whole.outer.length == whole.length ? length : holdIfPresent(whole.outer.length);

    const Held counter = enterCountedLoop(loop.body, node.isReversed ? count : constantLike(count, 0), storage);
    whole.start.base = reload(base);
    whole.start.index = reload(offset);
    whole.first = reload(first);
    whole.outer.length = reload(outerLength);

    ValueId position = reload(counter);
    if (node.isReversed) position = binary(Op::Sub, position, constantLike(position, 1));
    Datum item{.type = whole.type->element, .memory = element(whole, position)};
    if (item.type->isScalar()) item = capture(item);
    if (endsAtTerminator) continueIf(binary(Op::Ne, item.value, constant(Type::I8, 0)), loop.exit);

    // `node.value` converts the element to the variable's type. It refers to the element by a placeholder, which reads
    // `sourceResults`.
    sourceResults = {item};
    const Access variable = access(*node.variable);
    copy(variable, datum(*node.value));

    lowerLoopBody(loop, node.body);
    if (isReachable) {
        const ValueId current = reload(counter);
        const ValueId next = binary(node.isReversed ? Op::Sub : Op::Add, current, constantLike(count, 1));

        // A string's loop has its test at the top, so its back edge is unconditional.
        ValueId goesOn = ValueId::None;
        if (!endsAtTerminator) goesOn = node.isReversed ? isNonZero(next) : binary(Op::Ne, next, reload(end));
        closeCountedLoop(counter, next, goesOn, loop.body, loop.exit);
    }
    startBlock(loop.exit);
}

// `x in array` is a linear search. It runs from the end, since counting down to 0 is cheaper, and since nothing can
// tell which of two equal elements was found.
void Body::branchOnMember(const Expression& test, BlockId yes, BlockId no) {
    const sema::Type& type = *test.operands[0]->type;
    Datum wanted = datum(*test.operands[0]);
    const bool mayChange = lowering.shapes.callsEquality(type) || hasSideEffects(*test.operands[1]);
    if (mayChange || !lowering.shapes.isLarge(type)) wanted = capture(wanted);
    const Array whole = array(*test.operands[1]);

    // The ROM's floats are compared most quickly where both lie in memory.
    if (usesRom(type) && function[wanted.value].op != Op::Load && !function.isConstant(wanted.value))
        wanted.value = reload(hold(wanted.value, Storage::Memory));
    skipIfZero(whole.length, no);

    const BlockId header = function.addBlock();
    const BlockId latch = function.addBlock();

    // The loop holds no statements, so nothing can enter it from the side.
    const Held counter = enterCountedLoop(header, countOf(whole), Storage::Ssa);
    const ValueId position = binary(Op::Sub, counter.value, constantLike(counter.value, 1));
    const Access item = element(whole, position);
    if (type.isScalar() && equalityOf(type) == nullptr) {
        branch(equal(read(item), wanted.value), yes, latch);
    } else {
        continueIfEqual(wanted, {.type = &type, .memory = item}, latch);
        jump(yes);
    }

    startBlock(latch);
    closeCountedLoop(counter, position, isNonZero(position), header, no);
}

}  // namespace poly8::lower
