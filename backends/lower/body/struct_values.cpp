// Evaluates the expressions whose values are structs, and takes them into and out of subs.
//
// The result of evaluating is a Datum, which puts off loading for as long as it can. So `a = b` copies straight from
// one place to the other, and `f().x` reads one field. Before anything runs that could change such a place, the Datum
// is *captured*: a small one is loaded into SSA values, and a large one is copied to a temporary variable.
//
// A small struct is passed and returned as its scalars. A large one goes through memory, and is no part of the IR's
// signature:
//
//     sub next(Board board) -> Board        the caller copies the argument to `next.board`, and finds the result in
//                                           `Board.result`
//
// `Board.result` is a *mailbox*: a variable that all subs share, and that is emptied before any other code runs. A
// reentrant sub's arguments go through mailboxes too, since it must save its parameters before they are overwritten.
#include <algorithm>

#include "backends/lower/body/body.hpp"
#include "backends/lower/refusals/storage_counts.hpp"
#include "backends/lower/rom_floats/regrouping.hpp"
#include "backends/lower/statement_queries.hpp"
#include "support/internal_error.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;

// A list of more constants than this is data in the image, which a loop copies, and not a store for each.
constexpr size_t kMostConstantsInCode = 12;

// The number of constants that a list spells out, at any depth. Null if it has anything else.
std::optional<size_t> countConstants(const sema::Expression& list) {
    if (!list.is(ExpressionKind::Compound)) {
        const bool isData = list.isConstant() || (list.type->isAnyPointer() && sema::isStatic(list));
        return isData ? std::optional<size_t>(1) : std::nullopt;
    }
    size_t count = 0;
    for (const sema::Expression* item : list.operands) {
        const std::optional<size_t> more = countConstants(*item);
        if (!more) return std::nullopt;
        count += *more;
    }
    return count;
}

}  // namespace

// ---- Evaluating

// For an expression of any type but a Slice.
Body::Datum Body::datum(const Expression& expression) {
    const sema::Type* type = expression.type;
    if (!isAggregate(*type)) return {type, value(expression)};
    if (expression.isPlace() || expression.is(ExpressionKind::Element))
        return {.type = type, .memory = access(expression)};

    const SpanScope at(span, expression.span);
    switch (expression.kind) {
        case ExpressionKind::Compound: return compound(expression);
        case ExpressionKind::Field: return partOf(datum(*expression.operands[0]), expression.integer);
        case ExpressionKind::If: return chosenDatum(expression);
        case ExpressionKind::Call: return results(expression).at(0);
        case ExpressionKind::Previous: return {.type = type, .memory = *assignmentTarget};
        case ExpressionKind::Result: return sourceResults.at(expression.integer);
        default: internalError("an expression gives no struct", span);
    }
}

// From left to right, each seeing the stores of those before it, and none seeing the stores of those after it.
Body::Data Body::dataInOrder(const sema::Expressions& expressions) {
    size_t lastEffect = 0;
    if (std::ranges::any_of(expressions, [&](const Expression* each) { return lowering.shapes.isLarge(*each->type); }))
        for (size_t at = 0; at < expressions.size(); ++at)
            if (hasSideEffects(*expressions[at])) lastEffect = at;

    Data data;
    for (const Expression* each : expressions) {
        Datum next = each->type->is(sema::TypeKind::Slice) ? arrayArgument(*each) : datum(*each);
        const bool mayWait = lowering.shapes.isLarge(*each->type) && data.size() >= lastEffect;
        data.push_back(mayWait ? std::move(next) : capture(next));
    }
    return data;
}

Body::Datum Body::compound(const Expression& list) {
    const bool isData = lowering.shapes.isLarge(*list.type) && countConstants(list) > kMostConstantsInCode;
    if (isData)
        return {.type = list.type, .memory = Access{.place = {lowering.constantData(list)}}, .isCaptured = true};

    checkListCounts(lowering, list);
    return {.type = list.type, .parts = dataInOrder(list.operands)};
}

// `if c then a else b`. The arms meet in a phi for each scalar, or in one temporary.
Body::Datum Body::chosenDatum(const Expression& expression) {
    const sema::Type& type = *expression.type;
    const std::array<BlockId, 2> arms{function.addBlock(), function.addBlock()};
    const BlockId join = function.addBlock();
    branchOn(*expression.operands[0], arms[0], arms[1]);

    std::optional<Access> memory;
    std::array<Values, 2> scalars;
    std::array<BlockId, 2> ends{};
    for (size_t at = 0; at < arms.size(); ++at) {
        startBlock(arms[at]);
        const Datum result = datum(*expression.operands[at + 1]);
        if (lowering.shapes.isLarge(type)) {
            if (!memory) memory = temporaryFor(type);
            copy(*memory, result);
        } else {
            appendScalars(result, scalars[at]);
        }
        ends[at] = block;
        jump(join);
    }

    startBlock(join);
    if (memory) return {.type = &type, .memory = memory, .isCaptured = true};
    Values joined;
    for (size_t at = 0; at < scalars[0].size(); ++at)
        joined.push_back(phi(typeOf(scalars[0][at]), Incoming{{ends[0], scalars[0][at]}, {ends[1], scalars[1][at]}}));
    std::span<const ValueId> rest = joined;
    return takeDatum(type, rest);
}

// ---- Parts

Body::Datum Body::partOf(const Datum& whole, size_t number) {
    if (!whole.parts.empty()) return whole.parts[number];
    if (whole.type->is(sema::TypeKind::Array)) return elementOf(whole, constant(Type::I32, number));

    Datum part{.type = &partType(*whole.type, number), .isCaptured = whole.isCaptured};
    if (whole.memory) part.memory = field(*whole.memory, *whole.type, number);
    return part;
}

// For an array that has no `parts`.
Body::Datum Body::elementOf(const Datum& whole, ValueId position) {
    Datum part{.type = whole.type->element, .isCaptured = whole.isCaptured};
    if (whole.memory) part.memory = element(arrayAt(*whole.memory, *whole.type), position);
    return part;
}

ValueId Body::scalarOf(const Datum& scalar) {
    if (scalar.memory) return read(*scalar.memory);
    return scalar.value != ValueId::None ? scalar.value : constant(lowering.typeOf(*scalar.type), 0);
}

// Not for a large Datum. The two parts of an array argument are scalars too.
void Body::appendScalars(const Datum& whole, Values& scalars) {
    if (whole.type == nullptr || whole.type->isScalar()) return scalars.push_back(scalarOf(whole));
    const size_t count = whole.parts.empty() ? partCount(*whole.type) : whole.parts.size();
    for (size_t at = 0; at < count; ++at) appendScalars(partOf(whole, at), scalars);
}

// Undoes appendScalars, with the values at the front of `scalars`.
Body::Datum Body::takeDatum(const sema::Type& type, std::span<const ValueId>& scalars) {
    Datum whole{&type};
    if (type.isScalar()) {
        whole.value = scalars.front();
        scalars = scalars.subspan(1);
        return whole;
    }
    for (size_t at = 0; at < partCount(type); ++at) whole.parts.push_back(takeDatum(partType(type, at), scalars));
    return whole;
}

// ---- Capturing

// The same value, in a form that nothing can change before the end of the statement.
Body::Datum Body::capture(const Datum& given) {
    Datum result = given;
    for (Datum& part : result.parts) part = capture(part);
    if (!given.memory || given.isCaptured) return result;
    if (lowering.shapes.isLarge(*given.type)) return {.type = given.type, .memory = spill(given), .isCaptured = true};

    Values scalars;
    appendScalars(given, scalars);
    std::span<const ValueId> rest = scalars;
    return takeDatum(*given.type, rest);
}

// Captures those parts of a Datum that a store to `target` could change.
void Body::captureFrom(const Access& target, Datum& source) {
    for (Datum& part : source.parts) captureFrom(target, part);
    if (!source.memory) return;

    // Nothing but its own name reaches an array in Columns. A pointer or a mapped variable may reach any other.
    const Access& memory = *source.memory;
    const auto isNamed = [&](SymbolId symbol) {
        return symbol != SymbolId::None && module[symbol].kind == ir::SymbolKind::Variable;
    };
    const bool areBothNamed = isNamed(target.place.symbol) && isNamed(memory.place.symbol);
    const bool areApart = target.spread.variable != memory.spread.variable ||
                          (areBothNamed && target.place.symbol != memory.place.symbol);
    const bool areBothInColumns = target.spread.variable != nullptr && memory.spread.variable != nullptr;
    if (!areApart || areBothInColumns) source = capture(source);
}

// Memory that holds the value until the end of the statement, for one that is indexed but is no place.
Body::Access Body::spill(const Datum& source) {
    if (source.memory && source.isCaptured) return *source.memory;
    Access memory = temporaryFor(*source.type);
    copy(memory, source);
    return memory;
}

Body::Access Body::temporaryFor(const sema::Type& type) {
    const uint32_t size = sema::sizeOf(type);
    SymbolId symbol = SymbolId::None;
    if (auto unused = freeTemporaries.extract(size))
        symbol = unused.mapped();
    else
        symbol = lowering.workingStorage("temporary", size, id);

    activeTemporaries.push_back(routine.temporaries.size());
    routine.temporaries.push_back({.symbol = symbol, .firstValue = function.values.size()});
    return {.type = lowering.typeOf(type), .place = {symbol}};
}

// At the end of a loop whose code starts at `firstValue`. Its next pass needs what it reads of the temporaries again.
void Body::keepTemporariesForLoop(size_t firstValue) {
    for (const size_t active : activeTemporaries) {
        Temporary& temporary = routine.temporaries[active];
        const auto readsIt = [&](const ir::Instruction& each) { return each.symbol == temporary.symbol; };
        const bool isOlder = temporary.firstValue < firstValue;
        if (isOlder && std::ranges::any_of(std::span(function.values).subspan(firstValue), readsIt))
            temporary.loopEndValue = function.values.size();
    }
}

// At the end of a statement. The first `count` belong to the statements around it.
void Body::releaseTemporaries(size_t count) {
    for (; activeTemporaries.size() > count; activeTemporaries.pop_back()) {
        Temporary& temporary = routine.temporaries[activeTemporaries.back()];
        temporary.endValue = function.values.size();
        freeTemporaries.emplace(module[temporary.symbol].size, temporary.symbol);
    }
}

// ---- Arguments and results

// Gives the scalars of the small data, and copies each large one to the memory that `destination` gives for its number.
Body::Values Body::handOver(Data data, const std::function<SymbolId(size_t)>& destination) {
    Values scalars;
    std::vector<std::pair<size_t, Access>> copies;
    for (size_t at = 0; at < data.size(); ++at) {
        if (data[at].type == nullptr || !lowering.shapes.isLarge(*data[at].type)) {
            appendScalars(data[at], scalars);
            continue;
        }

        // In `f(b, a)`, within f itself, the first copy would overwrite the second argument.
        for (const auto& earlier : copies) captureFrom(earlier.second, data[at]);
        copies.emplace_back(at, Access{.place = {destination(at)}});
    }
    for (const auto& [number, memory] : copies) copy(memory, data[number]);
    return scalars;
}

Body::Values Body::passArguments(const sema::Sub& callee, Data arguments) {
    return handOver(std::move(arguments), [&](size_t number) { return lowering.argumentMemory(callee, number); });
}

// For an expression that may have no result, or several. A large one must be used or captured before the next call.
Body::Data Body::results(const Expression& expression, ResultUse use) {
    const sema::Sub* callee = calledSub(expression);
    if (callee == nullptr && isAggregate(*expression.type)) return {capture(datum(expression))};

    const Values scalars = values(expression, use);
    Data data;
    if (callee == nullptr) {
        for (const ValueId each : scalars) data.push_back({.value = each});
        return data;
    }

    std::span<const ValueId> rest = scalars;
    for (const sema::SubResult& result : callee->results) {
        const sema::Type& type = *result.type;
        if (lowering.shapes.isLarge(type))
            data.push_back({.type = &type, .memory = Access{.place = {lowering.mailbox("result", type, data.size())}}});
        else
            data.push_back(takeDatum(type, rest));
    }
    return data;
}

}  // namespace poly8::lower
