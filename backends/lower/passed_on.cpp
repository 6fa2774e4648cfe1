#include "backends/lower/passed_on.hpp"

#include <algorithm>
#include <optional>

#include "frontend/sema/numbers.hpp"

namespace poly8::lower {
namespace {

using sema::Expression;
using sema::ExpressionKind;
using sema::Extent;
using sema::StatementKind;

// Past these, an address is like any other whose storage is unknown.
constexpr int kDeepestChain = 32;
constexpr size_t kMostExtents = 32;

// The calls that every run of the sub makes: those before its first branch or label.
sema::Expressions certainCalls(const sema::Sub& sub) {
    sema::Expressions values;
    for (const sema::Statement* statement : sub.body) {
        const StatementKind kind = statement->kind;
        if (kind == StatementKind::Evaluate) {
            values.push_back(statement->as<sema::Evaluate>().expression);
        } else if (kind == StatementKind::Assignment) {
            values.push_back(statement->as<sema::Assignment>().value);
        } else if (kind == StatementKind::Unpack) {
            values.push_back(statement->as<sema::Unpack>().source);
        } else {
            if (kind == StatementKind::Return)
                std::ranges::copy(statement->as<sema::Return>().values, std::back_inserter(values));
            break;
        }
    }

    std::erase_if(values, [](const Expression* value) {
        return !value->is(ExpressionKind::Call) || !value->symbol->is(sema::SymbolKind::Sub);
    });
    return values;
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

    // The sub may have other uses for the count, so it cannot be cut down.
    if (extent.kind == Extent::Kind::Capacity) extent.kind = Extent::Kind::Holds;
    return extent;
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
    for (const Expression* call : certainCalls(sub))
        for (const Extent& extent : extentsOf(lowering, call->symbol->as<sema::Sub>(), depth + 1))
            if (const std::optional<Extent> own = takeOver(sub, *call, extent)) found.push_back(*own);
    if (found.size() <= kMostExtents) known = std::move(found);
    return known;
}

}  // namespace poly8::lower
