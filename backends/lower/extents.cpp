#include "backends/lower/extents.hpp"

#include <fmt/core.h>

#include <optional>

#include "frontend/sema/numbers.hpp"

namespace poly8::lower {
namespace {

using sema::ExpressionKind;
using sema::Operator;

// An address argument, and the argument that counts the units there.
struct CountedAddress {
    std::string_view block;
    std::string_view sub;
    size_t address = 0;
    size_t count = 0;
    int64_t unit = 1;
};

constexpr CountedAddress kCountedAddresses[] = {
    {"sys", "memset", 0, 1},       {"sys", "memsetw", 0, 1, 2},   {"sys", "memcopy", 0, 2},
    {"sys", "memcopy", 1, 2},      {"sys", "memcmp", 0, 2},       {"sys", "memcmp", 1, 2},
    {"cx16", "memory_fill", 0, 1}, {"cx16", "memory_copy", 0, 2}, {"cx16", "memory_copy", 1, 2},
    {"diskio", "f_read", 0, 1},    {"diskio", "f_write", 0, 1},
};

// Where an address points.
struct Target {
    const sema::Variable* variable = nullptr;
    int64_t offset = 0;
    bool isExact = true;  // no run-time value is added to the offset
};

std::optional<Target> targetOf(const sema::Expression& address);

std::optional<Target> startOf(const sema::Expression& place) {
    if (place.is(ExpressionKind::Variable)) return Target{&place.symbol->as<sema::Variable>()};

    const bool isElement = place.is(ExpressionKind::Element);
    std::optional<Target> target = isElement ? startOf(*place.operands[0]) : targetOf(*place.operands[0]);
    if (!target) return std::nullopt;
    if (!isElement) target->offset += place.integer;
    if (place.operands.size() == 1) return target;

    const sema::Expression& index = *place.operands[1];
    const int64_t stride = !isElement ? place.stride : place.operands[0]->type->isSplit ? 1 : place.type->scalarSize;
    target->offset += index.isConstant() ? index.integer * stride : 0;
    target->isExact &= index.isConstant();
    return target;
}

std::optional<Target> targetOf(const sema::Expression& address) {
    const sema::Expressions& operands = address.operands;
    if (address.is(ExpressionKind::Convert))
        return operands[0]->type->scalarSize <= address.type->scalarSize ? targetOf(*operands[0]) : std::nullopt;
    if (address.is(ExpressionKind::AddressOf)) {
        std::optional<Target> target = startOf(*operands[0]);
        if (target && address.op == Operator::MsbAddress) target->offset += target->variable->type->length;
        return target;
    }
    if (!address.is(ExpressionKind::Binary) || (address.op != Operator::Add && address.op != Operator::Subtract))
        return std::nullopt;

    const bool isSwapped = address.op == Operator::Add && operands[0]->isConstant();
    std::optional<Target> target = targetOf(*operands[isSwapped ? 1 : 0]);
    const sema::Expression& amount = *operands[isSwapped ? 0 : 1];
    if (!target) return std::nullopt;
    target->isExact &= amount.is(ExpressionKind::Integer);

    // An offset of -1 has become $ffff.
    const int64_t step = ir::signedValue(ir::integerOfSize(address.type->scalarSize), amount.integer);
    target->offset += address.op == Operator::Add ? step : -step;
    return target;
}

// A program knows the neighbours of a variable whose place it has fixed.
bool standsAlone(const sema::Variable& variable) {
    const sema::Block* block = blockOf(variable);
    return variable.role != sema::Variable::Role::Mapped && !variable.type->is(sema::TypeKind::Slice) &&
           (block == nullptr || block->address < 0);
}

void requireInside(Lowering& lowering, Target target, int64_t bytes, Span span) {
    const sema::Variable& variable = *target.variable;
    if (!target.isExact || !standsAlone(variable) || lowering.sources.file(span.file).isLibrary) return;

    // Addresses wrap, so a far offset into a large memory block looks negative.
    const int64_t size = sema::sizeOf(*variable.type);
    const int64_t wrapped = target.offset & static_cast<int64_t>(ir::maskOf(lowering.module.pointerType()));
    if (wrapped < size) target.offset = wrapped;
    if (target.offset >= 0 && target.offset + bytes <= size) return;

    const std::string reached = bytes == 1 ? fmt::format("byte {}", target.offset)
                                           : fmt::format("bytes {} to {}", target.offset, target.offset + bytes - 1);
    lowering.diagnostics
        .error(span,
               fmt::format("this reaches {} of '{}', which has {}; what lies outside it is unknown, so enlarge it "
                           "or stay inside",
                           reached, variable.name, size == 1 ? "1 byte" : fmt::format("{} bytes", size)))
        .note(variable.span, "it is declared here");
}

}  // namespace

void checkAccessExtent(Lowering& lowering, const sema::Expression& access) {
    const std::optional<Target> target = startOf(access);
    if (!target) return;

    const sema::Variable& variable = *target->variable;
    const int64_t bytes = sema::sizeOf(*access.type);
    const bool isWord = access.type->scalarSize > 1;
    if (variable.type->isSplit && isWord && !lowering.sources.file(access.span.file).isLibrary)
        lowering.diagnostics.error(
            access.span, fmt::format("'{}' is split into its low and its high bytes on this machine, so no word lies "
                                     "at its address; index it, or declare it @nosplit",
                                     variable.name));
    else
        requireInside(lowering, *target, bytes, access.span);
}

void checkCallExtents(Lowering& lowering, const sema::Expression& call) {
    for (const CountedAddress& row : kCountedAddresses) {
        if (!isLibraryMember(*call.symbol, row.block, row.sub) || call.operands.size() <= row.count) continue;
        const sema::Expression& address = *call.operands[row.address];
        const std::optional<Target> target = targetOf(address);
        const std::optional<int64_t> count = sema::knownValue(*call.operands[row.count]);
        if (!target || count <= 0) continue;

        // A C64 sprite has 63 bytes, and programs copy it with the unused byte that fills its slot.
        const bool copiesSprite =
            row.sub == "memcopy" && row.address == 0 && count == 64 && target->variable->type->length == 63;
        requireInside(lowering, *target, copiesSprite ? 63 : *count * row.unit, call.span);
    }
}

}  // namespace poly8::lower
