// Lowers `for i in first to last step s`.
//
// The range includes `last`, which may be the limit of the variable's type, as in `for i in 0 to 255`. So the usual
// test `i <= last` after the step would never fail, and no form here relies on a value beyond the type. All have a
// guard, if the range may be empty, and their test at the bottom:
//
//     a step of 1 or -1, or constant bounds     i += s;  if i != end goto body
//                                               `end` is the first value that the loop does not take, wrapped into
//                                               the variable's type
//     any other constant step                   i += s;  if that did not wrap and i <= last goto body
//     a step that is known only at run time     see lowerVariableStep
//
// The variable is the program's own, and is read from memory on each pass, since the body may assign to it. The bounds
// and the step are evaluated once.
//
// A body that assigns to the variable can step over `end`, and the loop then goes on until the variable wraps round to
// it.
//
// `hold` keeps a value for the latch, and `reload` gives it back. It goes through a variable if the body has a label or
// assembly, by which control may enter past the header.
#include <algorithm>
#include <cstdlib>

#include "backends/lower/body/body.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;

// Of a loop with a constant step.
bool ascends(const sema::ForRange& node) { return node.step->integer > 0; }

}  // namespace

void Body::lowerRange(const sema::ForRange& node) {
    const ValueId first = value(*node.first);
    const ValueId last = value(*node.last);
    if (node.step->is(ExpressionKind::Integer))
        lowerConstantStep(node, first, last);
    else
        lowerVariableStep(node, first, last);
}

// `value <= limit` in an ascending loop, and `value >= limit` in a descending one.
ValueId Body::isNotPast(const sema::ForRange& node, ValueId value, ValueId limit) {
    const bool isSigned = node.variable->type->isSigned;
    return ascends(node) ? lessOrEqual(value, limit, isSigned) : lessOrEqual(limit, value, isSigned);
}

void Body::lowerConstantStep(const sema::ForRange& node, ValueId first, ValueId last) {
    const Loop loop = newLoop();
    const int64_t step = node.step->integer;

    // The numbers mean something only for bounds that the checker has folded. Others, such as the address of a
    // memory-mapped variable, may become constants in the IR all the same.
    const bool hasConstantBounds =
        node.first->isConstant() && node.last->isConstant() && function.isConstant(first) && function.isConstant(last);
    const int64_t firstNumber = node.first->integer;
    const int64_t lastNumber = node.last->integer;
    write(access(*node.variable), first);

    // The guard is left out if the bounds show that the loop runs, or if the lower one is an unsigned 0. It is a known
    // hole that the address of a memory-mapped variable is a constant only in the IR, so that its number here is 0.
    const bool areInOrder = ascends(node) ? firstNumber <= lastNumber : firstNumber >= lastNumber;
    const bool isKnownToRun = hasConstantBounds && areInOrder;
    const bool startsAtLimit = !node.variable->type->isSigned && function.isConstant(ascends(node) ? first : last, 0);
    if (!isKnownToRun && !startsAtLimit) continueIf(isNotPast(node, first, last), loop.exit);

    // Where the first value that the loop does not take can be computed, the test is for equality with it.
    const bool stepsByOne = std::abs(step) == 1;
    ValueId end = last;
    if (isKnownToRun) {
        const int64_t passes = (lastNumber - firstNumber) / step + 1;
        end = constantLike(last, firstNumber + passes * step);
    } else if (stepsByOne) {
        end = binary(ascends(node) ? Op::Add : Op::Sub, last, constantLike(last, 1));
    }
    const Held heldEnd = hold(end, storageAcross(node.body));

    jumpAndStart(loop.body);
    const size_t firstValueOfBody = function.values.size();
    lowerLoopBody(loop, node.body);

    // The bounds later tell how much memory a store such as `@($3000 + i)` in the body reaches.
    if (isKnownToRun && node.variable->is(ExpressionKind::Variable)) {
        routine.countedLoops.push_back({.variable = lowering.existingSymbol(*node.variable->symbol),
                                        .firstValue = firstValueOfBody,
                                        .endValue = function.values.size(),
                                        .lowest = std::min(firstNumber, lastNumber),
                                        .highest = std::max(firstNumber, lastNumber)});
    }

    const bool endsOnEquality = isKnownToRun || stepsByOne;
    if (isReachable) stepByConstant(node, loop, endsOnEquality, heldEnd);
    startBlock(loop.exit);
}

// The latch. `end` is the first value not taken if the loop ends on equality, and otherwise the last one allowed.
void Body::stepByConstant(const sema::ForRange& node, const Loop& loop, bool endsOnEquality, const Held& end) {
    const Access variable = access(*node.variable);

    // A step as large as the whole type, such as 300 for a byte, leaves the range at once. Cut to a byte it would be
    // 44, and the loop would go on.
    const int64_t distance = std::abs(node.step->integer);
    if (static_cast<uint64_t>(distance) > ir::maskOf(variable.type)) return endWithJump(loop.exit);

    const ValueId current = read(variable);
    const ValueId next = binary(ascends(node) ? Op::Add : Op::Sub, current, constantLike(current, distance));
    write(variable, next);
    if (endsOnEquality) return branch(binary(Op::Ne, next, reload(end)), loop.body, loop.exit);

    // With `for i in 0 to n step 10` and n = 255, 250 steps to 4, which is not past n. So a wrap is tested first: after
    // one, the old value lies past the new one.
    continueIf(isNotPast(node, current, next), loop.exit);
    branch(isNotPast(node, next, reload(end)), loop.body, loop.exit);
}

// The step's sign is known only at run time, yet one copy of the loop serves both directions. Inverting every bit of
// two numbers reverses their order and negates their difference, since ~x is -1 - x. So with `flip` all ones for a
// negative step and 0 otherwise, `i ^ flip` always ascends towards `last ^ flip`:
//
//         if step == 0 or (first ^ flip) > (last ^ flip) goto exit
//     body:
//         ...
//         progress = i ^ flip;  goal = last ^ flip;  i += step
//         if progress < goal and abs(step) <= goal - progress goto body
//
// Comparing the step with the distance that is left cannot overflow, as comparing the new value with `last` could.
void Body::lowerVariableStep(const sema::ForRange& node, ValueId first, ValueId last) {
    const Loop loop = newLoop();
    const bool isSigned = node.variable->type->isSigned;
    const bool isStepSigned = node.step->type->isSigned;
    const Storage storage = storageAcross(node.body);
    const ValueId step = value(*node.step);
    const Type type = typeOf(first);
    const Type distanceType = wider(type, typeOf(step));  // the step may be wider than the variable
    write(access(*node.variable), first);

    // Shifting the sign bit through the whole step gives all ones or 0.
    ValueId flip = constant(type, 0);
    if (isStepSigned) {
        const ValueId signs = binary(Op::AShr, step, constant(Type::I8, ir::bitsOf(typeOf(step)) - 1));
        flip = resize(signs, type, isStepSigned);
    }
    const ValueId end = binary(Op::Xor, last, flip);

    const Held heldFlip = hold(flip, storage);
    const Held heldEnd = hold(end, storage);

    // The step is kept twice: wrapped to the variable's type, to be added, and as its full magnitude, to be compared.
    // The magnitude of the lowest signed number is right when read as unsigned.
    const Held heldStep = hold(resize(step, type, isStepSigned), storage);
    const Held stepSize = hold(resizeUnsigned(absolute(step, isStepSigned), distanceType), storage);

    continueIf(isNonZero(step), loop.exit);
    branch(lessOrEqual(binary(Op::Xor, first, flip), end, isSigned), loop.body, loop.exit);

    startBlock(loop.body);
    lowerLoopBody(loop, node.body);
    if (isReachable) {
        const Access variable = access(*node.variable);
        const ValueId current = read(variable);
        const ValueId progress = binary(Op::Xor, current, reload(heldFlip));
        const ValueId goal = reload(heldEnd);
        write(variable, binary(Op::Add, current, reload(heldStep)));

        // The first test makes the difference positive even if the body has moved the variable past the goal.
        continueIf(less(progress, goal, isSigned), loop.exit);
        const ValueId distanceLeft = resizeUnsigned(binary(Op::Sub, goal, progress), distanceType);
        branch(binary(Op::ULe, reload(stepSize), distanceLeft), loop.body, loop.exit);
    }
    startBlock(loop.exit);
}

}  // namespace poly8::lower
