// Copies, exchanges and compares structs. Each is a walk over two values of one type, with an action for each pair of
// scalars:
//
//     a small value                         an action for each scalar
//     a large one, laid out alike in both   a loop over its bytes
//     any other large one                   a walk for each field, and a loop over each array
//
// So the code grows with the number of fields that are declared, and never with the length of an array.
//
// Two places of one type are the same or lie apart, so a copy may store each scalar as soon as it has loaded it.
#include "backends/lower/body/body.hpp"
#include "backends/lower/rom_floats/regrouping.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;

// Clearing a struct with this few columns field by field costs a few bytes more than one loop, and lets scatterStructs
// take it apart.
constexpr uint32_t kMostColumnsClearedApart = 4;

// IR instructions in one sub. Only structs that nest very deeply, and hold floats or have cases of `==`, get this far.
constexpr size_t kMostInstructionsInSub = 500000;

}  // namespace

// ---- Walks

void Body::walk(const Datum& one, const Datum& other, const Walk& how) {
    const sema::Type& type = *one.type;
    if (type.isScalar() || (how.compares && equalityOf(type) != nullptr)) return how.action(one, other);

    if (lowering.shapes.isLarge(type) && one.parts.empty() && other.parts.empty()) {
        if (walksAsBytes(one, other, how)) return walkBytes(one, other, how);
        if (type.is(sema::TypeKind::Array)) {
            return loopBelow(type.length, 1, [&](ValueId position) {
                const Datum first = elementOf(one, position);
                walk(first, elementOf(other, position), how);
            });
        }
    }

    for (size_t at = 0; at < partCount(type) && !lowering.diagnostics.hasErrors(); ++at) {
        const Datum first = partOf(one, at);
        walk(first, partOf(other, at), how);
        if (function.values.size() > kMostInstructionsInSub)
            lowering.diagnostics.error(span, "this struct has too many fields to treat one by one; use arrays in it");
    }
}

// Each of the two is in memory, or is all zeros.
bool Body::walksAsBytes(const Datum& one, const Datum& other, const Walk& how) {
    const Datum& stored = one.memory ? one : other;
    if (!stored.memory || stored.type->isSplit() || other.type->isSplit()) return false;

    const Arrangement arrangement = stored.memory->spread.arrangement;
    if (arrangement == Arrangement::Columns) return false;
    if (how.compares && !lowering.shapes.comparesAsBytes(*one.type)) return false;
    if (one.memory && other.memory) return other.memory->spread.arrangement == arrangement;

    const bool isStruct = one.type->is(sema::TypeKind::Struct);
    return !isStruct || lowering.shapes.columnCount(*one.type) > kMostColumnsClearedApart;
}

// Padding is walked too. It starts as zeros, and only gets the bytes of other padding.
void Body::walkBytes(const Datum& one, const Datum& other, const Walk& how) {
    const Arrangement arrangement = (one.memory ? one : other).memory->spread.arrangement;
    const uint64_t size = lowering.shapes.sizeOf(*one.type, arrangement);

    bool movesLongs = !lowering.machine.is6502();
    for (const Datum* each : {&one, &other}) {
        if (!each->memory) continue;
        movesLongs &= lowering.onVm() || isEven(each->memory->place);
        if (each->type->is(sema::TypeKind::Struct)) lowering.staysWhole.insert(each->memory->place.symbol);
    }

    const auto act = [&](const sema::Type& unit, ValueId offset) {
        const auto unitOf = [&](const Datum& whole) {
            Datum part{&unit};
            if (!whole.memory) return part;
            ir::Place place = whole.memory->place;
            if (function.isConstant(offset))
                place.offset += static_cast<int64_t>(function.constantOf(offset));
            else
                addIndex(place, offset);
            place.flags = unit.scalarSize > 1 ? place.flags | ir::Aligned : place.flags & ~ir::Aligned;
            part.memory = Access{lowering.typeOf(unit), place};
            return part;
        };
        const Datum first = unitOf(one);
        how.action(first, unitOf(other));
    };

    const sema::Types& types = lowering.program.types;
    const sema::Type& unit = movesLongs ? *types.longInteger() : *types.ubyte();
    const uint64_t inLoop = size - size % unit.scalarSize;
    loopBelow(inLoop, unit.scalarSize, [&](ValueId offset) { act(unit, offset); });
    for (uint64_t at = inLoop; at < size; ++at) act(*types.ubyte(), constant(Type::I32, at));
}

// Emits a loop in which `body` gets 0, `step`, and so on below `end`, which is a multiple of that.
void Body::loopBelow(uint64_t end, uint32_t step, const std::function<void(ValueId)>& body) {
    const BlockId header = function.addBlock();
    const BlockId exit = function.addBlock();
    const Type type = counterTypeFor(end);
    const Held counter = enterCountedLoop(header, constant(type, 0), Storage::Ssa);
    body(counter.value);

    const ValueId next = binary(Op::Add, counter.value, constant(type, step));
    closeCountedLoop(counter, next, binary(Op::Ne, next, constant(type, end)), header, exit);
    startBlock(exit);
}

// ---- Their uses

void Body::copy(const Access& target, Datum source) {
    if (source.type == nullptr || source.type->isScalar()) return write(target, scalarOf(source));

    // `return f()` finds its result in the mailbox already.
    const bool isInPlace = source.memory && source.memory->place.symbol == target.place.symbol &&
                           lowering.isMailbox(target.place.symbol) &&
                           sema::sizeOf(*source.type) == module[target.place.symbol].size;
    if (isInPlace) return;

    // As in `pair = [pair.second, pair.first]`.
    for (Datum& part : source.parts) captureFrom(target, part);
    const auto move = [&](const Datum& to, const Datum& from) { write(*to.memory, scalarOf(from)); };
    walk({.type = source.type, .memory = target}, source, {move});
}

void Body::exchange(const Datum& one, const Datum& other) {
    const auto swapScalars = [&](const Datum& first, const Datum& second) {
        const ValueId oldFirst = read(*first.memory);
        write(*first.memory, read(*second.memory));
        write(*second.memory, oldFirst);
    };
    walk(one, other, {swapScalars});
}

// What is emitted next runs only if the two are equal.
void Body::continueIfEqual(const Datum& one, const Datum& other, BlockId otherwise) {
    const auto test = [&](const Datum& first, const Datum& second) {
        if (sema::Sub* equality = equalityOf(*first.type))
            return continueIf(callSymbol(*equality, passArguments(*equality, {first, second})).at(0), otherwise);

        const ValueId left = scalarOf(first);
        continueIf(equal(left, scalarOf(second)), otherwise);
    };
    walk(one, other, {.action = test, .compares = true});
}

// `==`, `!=` or `assert_eq`, of two structs.
void Body::branchOnEqualStructs(const Expression& test, BlockId equal, BlockId different) {
    const bool calls = lowering.shapes.callsEquality(*test.operands[0]->type);
    Datum left = datum(*test.operands[0]);
    if (calls || hasSideEffects(*test.operands[1])) left = capture(left);
    Datum right = datum(*test.operands[1]);
    if (calls) right = capture(right);

    continueIfEqual(left, right, different);
    jump(equal);
}

// The report has room for two scalars only, so it shows neither struct.
void Body::assertEqualStructs(const Expression& assertion) {
    const ValueId areEqual = truthOf([&](BlockId yes, BlockId no) { branchOnEqualStructs(assertion, yes, no); });
    require(areEqual, ir::TrapKind::Assert);
}

void Body::assignAggregate(const sema::Assignment& node, const Access& target) {
    // A copy between two pointers is too rarely on a hot path to be worth more than a call.
    const auto isPlainMemory = [](const Expression* side) {
        const bool isArrayVariable = side->is(ExpressionKind::Variable) && side->type->is(sema::TypeKind::Array);
        return side->is(ExpressionKind::Indirect) || (isArrayVariable && sema::hasAddress(*side));
    };
    const uint32_t size = sema::sizeOf(*node.target->type);
    if (isPlainMemory(node.target) && isPlainMemory(node.value) && size <= UINT16_MAX)
        return copyBytes(target.place, access(*node.value).place, size);

    Access marked = target;
    if (node.value->is(ExpressionKind::Compound) && hasSideEffects(*node.value)) marked.place.flags |= ir::FromList;
    copy(marked, datum(*node.value));
}

}  // namespace poly8::lower
