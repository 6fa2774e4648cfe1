// Works out which extents a sub inherits from its callees, by restating each of theirs in terms of its own parameters.
// An extent is a tag such as `@holds(count)`, whose amount is (count * scale + extra) units of memory at an address.
//
// An inherited extent leads to refusals, so it must not ask for more than the sub really needs. A call that every run
// of the sub makes passes on its extents whole. One that comes after a branch passes on only a part, since the branch
// may be there to protect it:
//
//     sub clear(pointer at, uword size) {
//         if size <= 16  sys.memset(at, size, 0)          `clear(small, 200)` does no harm
//     }
//
// The kinds of extent: Holds, the sub uses that much; Capacity, it may use up to that much; Halves, it wants that many
// low bytes and then as many high bytes; Filled, the amount is a word that it stores throughout. An Extent's `address`
// and `count` are the numbers of parameters. A *split* array holds its words as Halves wants them, so it is refused
// where a unit of several bytes must lie together.
#include "backends/lower/refusals/inherited_extents.hpp"

#include <algorithm>
#include <optional>

#include "backends/lower/statement_queries.hpp"
#include "frontend/program/numbers.hpp"

namespace poly8::lower {
namespace {

using sema::Expression;
using sema::ExpressionKind;
using sema::Extent;
using sema::StatementKind;

// These bound the recursion, and the lists, which could double with each sub in a chain. Past either, nothing is
// inherited, and an address is like any other whose storage is unknown.
constexpr int kDeepestChain = 32;    // subs that each pass on to the next
constexpr size_t kMostExtents = 32;  // of one sub

// ---- The calls that a sub makes

// Adds the calls of subs that are the statement's whole value. One inside an expression may be skipped by `and` or
// `or`.
void addCalls(const sema::Statement& statement, sema::Expressions& calls) {
    sema::Expressions values;
    switch (statement.kind) {
        case StatementKind::Evaluate: values = {statement.as<sema::Evaluate>().expression}; break;
        case StatementKind::Assignment: values = {statement.as<sema::Assignment>().value}; break;
        case StatementKind::Unpack: values = {statement.as<sema::Unpack>().source}; break;
        case StatementKind::Return: values = statement.as<sema::Return>().values; break;
        default: break;
    }
    for (const Expression* value : values)
        if (calledSub(*value) != nullptr) calls.push_back(value);
}

// In source order.
sema::Expressions allCalls(const sema::Sub& sub) {
    sema::Expressions calls;
    forEachStatement(sub.body, [&](const sema::Statement& statement) { addCalls(statement, calls); });
    return calls;
}

// How many of allCalls come before the sub's first branch or label, and so are made by every run of it.
size_t countCertainCalls(const sema::Sub& sub) {
    sema::Expressions calls;
    for (const sema::Statement* statement : sub.body) {
        addCalls(*statement, calls);

        const StatementKind kind = statement->kind;
        const bool leadsStraightOn =
            kind == StatementKind::Evaluate || kind == StatementKind::Assignment || kind == StatementKind::Unpack;
        if (!leadsStraightOn) break;
    }
    return calls.size();
}

// ---- What the sub does with its parameters

// Whether a condition may turn a count away for being too large, as `size <= 16` does. `size != 0` does not.
bool mayLimit(const Expression& condition, const sema::Variable& count) {
    if (condition.is(ExpressionKind::Variable)) return condition.symbol == &count;

    const auto isZero = [](const Expression* operand) { return sema::knownValue(*operand) == 0; };

    // This is a heuristic: any operator with an operand of 0 is taken for such a comparison, and any other mention of
    // the count for a limit.
    if (condition.is(ExpressionKind::Binary) && std::ranges::any_of(condition.operands, isZero)) return false;
    return std::ranges::any_of(condition.operands, [&](const Expression* each) { return mayLimit(*each, count); });
}

bool anyBranchMayLimit(const sema::Sub& sub, const sema::Variable& count) {
    return anyStatement(sub.body, [&](const sema::Statement& statement) {
        if (statement.kind == StatementKind::When) return mayLimit(*statement.as<sema::When>().value, count);
        return statement.kind == StatementKind::If && mayLimit(*statement.as<sema::If>().condition, count);
    });
}

// The number of the parameter that `value` is, if that is sure to be still what the caller gave. Conversions that drop
// no bits are looked through.
std::optional<size_t> unchangedParameter(const sema::Sub& sub, const Expression* value) {
    while (value->is(ExpressionKind::Convert) && value->operands[0]->type->scalarSize <= value->type->scalarSize)
        value = value->operands[0];
    if (!value->is(ExpressionKind::Variable)) return std::nullopt;

    const auto found = std::ranges::find(sub.parameters, value->symbol);
    if (found == sub.parameters.end()) return std::nullopt;

    // One in a virtual register may be changed by any call.
    const sema::Variable& parameter = **found;
    if (parameter.isAssigned || parameter.isAddressTaken || !parameter.registerName.empty()) return std::nullopt;
    return found - sub.parameters.begin();
}

// ---- Restating a callee's extent

// The whole extent, in terms of the sub's own parameters. Null if it cannot be put so.
std::optional<Extent> inheritWhole(const sema::Sub& sub, const Expression& call, Extent extent) {
    const Expression* given = call.operands[extent.address];
    const std::optional<size_t> address = unchangedParameter(sub, given);
    if (!address) return std::nullopt;
    extent.address = *address;

    // The count is one of the sub's parameters too, or else a constant, which joins the extra amount.
    if (extent.count) {
        const Expression* count = call.operands[*extent.count];
        extent.count = unchangedParameter(sub, count);
        if (!extent.count) {
            const std::optional<int64_t> constant = sema::knownValue(*count);
            if (!constant) return std::nullopt;
            extent.extra += *constant * extent.scale;
        }
    }
    if (extent.kind == Extent::Kind::Filled) return extent;  // its amount is a value, and has no unit

    // The amount counts the elements of the address's type, which the sub's own parameter may not share. If a `pointer`
    // is passed on to a `^^uword` with `@holds(n)`, the sub itself needs n * 2 of its own units, which are bytes.
    const int64_t theirUnit = unitBytesOf(extent, *given->type);
    const int64_t ownUnit = unitBytesOf(extent, *sub.parameters[*address]->type);

    // The scale is a whole number, so bytes cannot be restated as words.
    if (theirUnit % ownUnit != 0) return std::nullopt;
    extent.scale *= theirUnit / ownUnit;
    extent.extra *= theirUnit / ownUnit;
    return extent;
}

// What is left of an extent where the sub may not make the call, or where it cannot be restated whole.
std::optional<Extent> inheritPart(const sema::Sub& sub, const Expression& call, const Extent& theirs) {
    // A capacity is the caller's claim that the storage is that large. A false claim is wrong whether or not this path
    // is taken, so it is inherited whole, unless the sub tests the count and so may turn it away.
    const std::optional<Extent> whole = inheritWhole(sub, call, theirs);
    const bool isCapacity = whole && whole->kind == Extent::Kind::Capacity && whole->count;
    if (isCapacity && !anyBranchMayLimit(sub, *sub.parameters[*whole->count])) return whole;

    // The need for an unsplit array stands too, whatever the count: a callee that takes whole words is wrong for a
    // split array on any path. Single bytes make no such need. Halves wants a split array, and Filled asks for no
    // storage.
    const Expression* given = call.operands[theirs.address];
    const std::optional<size_t> address = unchangedParameter(sub, given);
    const int64_t bytesTogether = unitBytesOf(theirs, *given->type) * theirs.scale;
    const bool countsValues = theirs.kind == Extent::Kind::Holds || theirs.kind == Extent::Kind::Capacity;
    if (!address || bytesTogether == 1 || !countsValues) return std::nullopt;

    // With no count and no extra amount this asks for no room. Only its scale has an effect: storage_counts.cpp refuses
    // a split array where that is more than one byte.
    return Extent{.kind = Extent::Kind::Holds, .address = *address, .scale = bytesTogether, .span = theirs.span};
}

// Whether the call may fill its storage with one byte throughout, as `sys.memsetw(at, n, $0101)` does, and so be right
// for a split array too. For a Filled extent, `count` is the parameter that has the word, or else `extra` is the word
// itself. One that is not known gets the benefit of the doubt.
bool mayFillWithOneByte(const Expression& call, const Extent& extent) {
    if (extent.kind != Extent::Kind::Filled) return false;
    const std::optional<int64_t> word = extent.count ? sema::knownValue(*call.operands[*extent.count]) : extent.extra;
    return !word || hasEqualBytes(*word);
}

}  // namespace

int64_t unitBytesOf(const Extent& extent, const sema::Type& address) {
    if (extent.kind == Extent::Kind::Halves) return 2;  // a low byte and a high byte
    return address.is(sema::TypeKind::Pointer) ? std::max(sema::sizeOf(*address.element), 1U) : 1;
}

const std::vector<Extent>& extentsOf(Lowering& lowering, const sema::Sub& sub, int depth) {
    // The library declares all its extents, and its bodies may not even have been checked. A sub with tags of its own
    // has said all that it asks.
    const bool mayInherit = !sub.isLibrary && !sub.parameters.empty() && sub.extents.empty();
    if (!mayInherit || depth == kDeepestChain) return sub.extents;

    // The entry is empty while a recursion comes back here.
    const auto [entry, isNew] = lowering.inheritedExtents.try_emplace(&sub);
    std::vector<Extent>& cached = entry->second;
    if (!isNew) return cached;

    std::vector<Extent> found;
    const sema::Expressions calls = allCalls(sub);
    const size_t certainCalls = countCertainCalls(sub);
    for (size_t at = 0; at < calls.size() && found.size() <= kMostExtents; ++at) {
        const Expression& call = *calls[at];
        const std::vector<Extent>& theirs = extentsOf(lowering, *calledSub(call), depth + 1);

        // inheritPart keeps only the need for whole words, and drops the value that is filled in. A caller that passes
        // a split array would then be refused, although the same fill written directly is accepted.
        const bool maySuitSplitArray =
            std::ranges::any_of(theirs, [&](const Extent& each) { return mayFillWithOneByte(call, each); });

        for (const Extent& extent : theirs) {
            std::optional<Extent> own = at < certainCalls ? inheritWhole(sub, call, extent) : std::nullopt;
            if (!own && !maySuitSplitArray) own = inheritPart(sub, call, extent);
            if (own) found.push_back(*own);
        }
    }

    if (found.size() <= kMostExtents) cached = std::move(found);
    return cached;
}

}  // namespace poly8::lower
