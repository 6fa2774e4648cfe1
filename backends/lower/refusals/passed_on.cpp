#include "backends/lower/refusals/passed_on.hpp"

#include <algorithm>
#include <optional>

#include "backends/lower/body/body.hpp"
#include "frontend/program/numbers.hpp"

namespace poly8::lower {
namespace {

using sema::Expression;
using sema::ExpressionKind;
using sema::Extent;
using sema::StatementKind;

// Past these, an address is like any other whose storage is unknown.
constexpr int kDeepestChain = 32;
constexpr size_t kMostExtents = 32;

// Adds the calls of subs that are the statement's whole value.
void addCalls(const sema::Statement& statement, sema::Expressions& calls) {
    sema::Expressions values;
    switch (statement.kind) {
        case StatementKind::Evaluate: values = {statement.as<sema::Evaluate>().expression}; break;
        case StatementKind::Assignment: values = {statement.as<sema::Assignment>().value}; break;
        case StatementKind::Unpack: values = {statement.as<sema::Unpack>().source}; break;
        case StatementKind::Return: values = statement.as<sema::Return>().values; break;
        default: break;
    }
    std::ranges::copy_if(values, std::back_inserter(calls), [](const Expression* value) {
        return value->is(ExpressionKind::Call) && value->symbol->is(sema::SymbolKind::Sub);
    });
}

// The calls that every run of the sub makes: those before its first branch or label.
sema::Expressions certainCalls(const sema::Sub& sub) {
    sema::Expressions calls;
    for (const sema::Statement* statement : sub.body) {
        addCalls(*statement, calls);
        const StatementKind kind = statement->kind;
        if (kind != StatementKind::Evaluate && kind != StatementKind::Assignment && kind != StatementKind::Unpack)
            break;
    }
    return calls;
}

// It opens with the certain ones.
sema::Expressions allCalls(const sema::Sub& sub) {
    sema::Expressions calls;
    anyStatement(sub.body, [&](const sema::Statement& statement) {
        addCalls(statement, calls);
        return false;
    });
    return calls;
}

// Whether a condition may turn a count away for being too large. A test for 0 does not.
bool mayLimit(const Expression& condition, const sema::Variable& count) {
    if (condition.is(ExpressionKind::Variable)) return condition.symbol == &count;
    const auto isZero = [](const Expression* operand) { return sema::knownValue(*operand) == 0; };
    if (condition.is(ExpressionKind::Binary) && std::ranges::any_of(condition.operands, isZero)) return false;
    return std::ranges::any_of(condition.operands, [&](const Expression* each) { return mayLimit(*each, count); });
}

bool mayLimit(const sema::Sub& sub, const sema::Variable& count) {
    return anyStatement(sub.body, [&](const sema::Statement& statement) {
        if (statement.kind == StatementKind::When) return mayLimit(*statement.as<sema::When>().value, count);
        return statement.kind == StatementKind::If && mayLimit(*statement.as<sema::If>().condition, count);
    });
}

// Null unless `value` is what the caller gave for a parameter.
std::optional<size_t> parameterIn(const sema::Sub& sub, const Expression* value) {
    while (value->is(ExpressionKind::Convert) && value->operands[0]->type->scalarSize <= value->type->scalarSize)
        value = value->operands[0];
    if (!value->is(ExpressionKind::Variable)) return std::nullopt;

    const auto found = std::ranges::find(sub.parameters, value->symbol);
    if (found == sub.parameters.end()) return std::nullopt;
    const sema::Variable& parameter = **found;
    if (parameter.isAssigned || parameter.isAddressTaken || !parameter.registerName.empty()) return std::nullopt;
    return found - sub.parameters.begin();
}

// The callee's tag, in terms of the sub's own parameters.
std::optional<Extent> takeOver(const sema::Sub& sub, const Expression& call, Extent extent) {
    const Expression* given = call.operands[extent.address];
    const std::optional<size_t> address = parameterIn(sub, given);
    if (!address) return std::nullopt;
    extent.address = *address;

    if (extent.count) {
        const Expression* count = call.operands[*extent.count];
        const std::optional<int64_t> constant = sema::knownValue(*count);
        extent.count = parameterIn(sub, count);
        if (!extent.count && !constant) return std::nullopt;
        if (!extent.count) extent.extra += *constant * extent.scale;
    }
    if (extent.kind == Extent::Kind::Filled) return extent;

    const int64_t theirUnit = unitOf(extent, *given->type);
    const int64_t ownUnit = unitOf(extent, *sub.parameters[*address]->type);
    if (theirUnit % ownUnit != 0) return std::nullopt;
    extent.scale *= theirUnit / ownUnit;
    extent.extra *= theirUnit / ownUnit;
    return extent;
}

// The order of an array's bytes is no matter to a call that gives them all one value.
bool mayFillAlike(const Expression& call, const Extent& extent) {
    if (extent.kind != Extent::Kind::Filled) return false;
    const std::optional<int64_t> word = extent.count ? sema::knownValue(*call.operands[*extent.count]) : extent.extra;
    return !word || (*word & UINT8_MAX) == (*word >> 8 & UINT8_MAX);
}

// What is left of a tag where the sub may not make the call. It may well choose by the storage's size, but a capacity
// that it never examines stands, and so does the need for whole values.
std::optional<Extent> takeOverInPart(const sema::Sub& sub, const Expression& call, const Extent& theirs) {
    std::optional<Extent> own = takeOver(sub, call, theirs);
    if (own && own->kind == Extent::Kind::Capacity && own->count && !mayLimit(sub, *sub.parameters[*own->count]))
        return own;

    const Expression* given = call.operands[theirs.address];
    const std::optional<size_t> address = parameterIn(sub, given);
    const int64_t together = unitOf(theirs, *given->type) * theirs.scale;
    const bool countsValues = theirs.kind == Extent::Kind::Holds || theirs.kind == Extent::Kind::Capacity;
    if (!address || together == 1 || !countsValues) return std::nullopt;

    Extent layout = theirs;
    layout.kind = Extent::Kind::Holds;
    layout.address = *address;
    layout.count = std::nullopt;
    layout.scale = together;
    layout.extra = 0;
    return layout;
}

}  // namespace

int64_t unitOf(const Extent& extent, const sema::Type& address) {
    if (extent.kind == Extent::Kind::Halves) return 2;
    return address.is(sema::TypeKind::Pointer) ? std::max(sema::sizeOf(*address.element), 1U) : 1;
}

const std::vector<Extent>& extentsOf(Lowering& lowering, const sema::Sub& sub, int depth) {
    if (sub.isLibrary || sub.parameters.empty() || !sub.extents.empty() || depth == kDeepestChain) return sub.extents;
    const auto [entry, isNew] = lowering.extentsPassedOn.try_emplace(&sub);
    std::vector<Extent>& known = entry->second;  // empty while a recursion comes back here
    if (!isNew) return known;

    std::vector<Extent> found;
    const sema::Expressions calls = allCalls(sub);
    const size_t certain = certainCalls(sub).size();
    for (size_t at = 0; at < calls.size() && found.size() <= kMostExtents; ++at) {
        const std::vector<Extent>& theirs = extentsOf(lowering, calls[at]->symbol->as<sema::Sub>(), depth + 1);
        const bool fills =
            std::ranges::any_of(theirs, [&](const Extent& each) { return mayFillAlike(*calls[at], each); });
        for (const Extent& extent : theirs) {
            std::optional<Extent> own = at < certain ? takeOver(sub, *calls[at], extent) : std::nullopt;
            if (!own && !fills) own = takeOverInPart(sub, *calls[at], extent);
            if (own) found.push_back(*own);
        }
    }
    if (found.size() <= kMostExtents) known = std::move(found);
    return known;
}

}  // namespace poly8::lower
