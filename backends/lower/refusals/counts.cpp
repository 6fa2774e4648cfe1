// Holds the library to the storage that it is given. A tag such as `@capacity(count)` ties an address to a count, in a
// call or in a struct's initializer. Where the address shows its variable, a constant count that goes beyond it is an
// error. A run-time capacity is cut down to what fits, and any other run-time count is checked as an index is.
#include "backends/lower/refusals/counts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>

#include "backends/lower/address_target.hpp"
#include "backends/lower/body/body.hpp"
#include "backends/lower/refusals/passed_on.hpp"
#include "frontend/program/numbers.hpp"

namespace poly8::lower {
namespace {

using sema::Expression;
using sema::ExpressionKind;
using sema::Extent;
using Kind = Extent::Kind;

constexpr int64_t kSpriteBytes = 63;

// Null unless `text` is a string literal, since any other may have changed.
std::optional<int64_t> literalLength(const Expression& text) {
    const std::optional<Target> target = targetOf(text);
    if (!target || target->variable->role != sema::Variable::Role::StringLiteral || !target->isExact ||
        target->offset != 0)
        return std::nullopt;
    const auto& bytes = target->variable->bytes;
    return std::ranges::find(bytes, 0) - bytes.begin();
}

// The arguments of a call, or the fields of an instance.
class Tagged {
public:
    Tagged(Lowering& shared, const sema::Symbol& tagged, std::span<const Extent> tags, const sema::Expressions& given)
        : lowering(shared), owner(tagged), extents(tags), values(given) {}

    std::vector<CountLimit> check() {
        std::vector<CountLimit> limits;
        for (const Extent& extent : extents) {
            const Expression& address = *values[extent.address];
            if (extent.kind == Kind::Filled || lowering.sources.file(address.span.file).isLibrary) continue;
            if (countsText(extent) && !countOf(extent)) continue;

            const std::optional<Target> target = targetOf(address, true);
            if (target && (!suitsLayout(extent, *target) || !suitsPartners(extent, *target))) continue;
            if (const std::optional<CountLimit> limit = limitOf(extent, target); limit && !isSettled(*limit))
                limits.push_back(*limit);
        }
        return limits;
    }

private:
    int64_t unitOf(const Extent& extent) const { return lower::unitOf(extent, *values[extent.address]->type); }

    std::optional<int64_t> countOf(const Extent& extent) const {
        if (!extent.count) return 0;
        const Expression& count = *values[*extent.count];
        return countsText(extent) ? literalLength(count) : sema::knownValue(count);
    }

    // As in `@holds(len(source) + 1)`.
    bool countsText(const Extent& extent) const { return extent.count && values[*extent.count]->type->isAnyPointer(); }

    bool refuse(const Extent& extent, const std::string& message) {
        lowering.diagnostics.error(values[extent.address]->span, message).note(extent.span, "this asks for it");
        return false;
    }

    bool suitsLayout(const Extent& extent, const Target& target) {
        const sema::Variable& variable = *target.variable;
        const sema::Type& type = *variable.type;
        if (extent.kind == Kind::Halves) return hasHalves(extent, target);

        const bool needsWholeValues = unitOf(extent) * extent.scale > 1;
        if (!type.isSplit || !needsWholeValues || target.namesHalf || fillsAlike(extent, target)) return true;
        return refuse(extent, fmt::format("'{}' is a split array, but here the bytes of each element must lie "
                                          "together; declare it @nosplit",
                                          variable.name));
    }

    // Two arrays that share a count of bytes, as in a copy, must have each element's bytes at the same offsets.
    bool suitsPartners(const Extent& extent, const Target& target) {
        const auto holdsWords = [](const Target& each) {
            const sema::Type& type = *each.variable->type;
            return !each.namesHalf && type.isAnyArray() && type.element->scalarSize == 2;
        };
        if (!extent.count || !holdsWords(target)) return true;

        for (const Extent& earlier : extents) {
            if (earlier.address >= extent.address || earlier.count != extent.count) continue;
            const std::optional<Target> partner = targetOf(*values[earlier.address], true);
            if (!partner || !holdsWords(*partner)) continue;

            const sema::Type& mine = *target.variable->type;
            const sema::Type& theirs = *partner->variable->type;
            const bool staysInLowBytes = countOf(extent).value_or(INT64_MAX) <= std::min(mine.length, theirs.length);
            const bool halvesAgree = mine.length == theirs.length || staysInLowBytes;
            if (mine.isSplit == theirs.isSplit && (!mine.isSplit || halvesAgree)) continue;
            return refuse(extent, fmt::format("'{}' and '{}' keep their bytes in different orders, since a split array "
                                              "has all its low bytes first; use algo.copy, or declare both @nosplit",
                                              partner->variable->name, target.variable->name));
        }
        return true;
    }

    // The high bytes are sought right after `count` low ones.
    bool hasHalves(const Extent& extent, const Target& target) {
        const sema::Variable& variable = *target.variable;
        const sema::Type& type = *variable.type;
        if (!type.isAnyArray() || type.element->scalarSize != 2) return true;
        if (!type.isSplit)
            return refuse(extent, fmt::format("a split array is needed here, and '{}' is none; leave out @nosplit, or "
                                              "call the routine for unsplit arrays",
                                              variable.name));

        const std::optional<int64_t> count = countOf(extent);
        if (type.is(sema::TypeKind::Slice) || (count && *count * extent.scale + extent.extra == type.length))
            return true;
        return refuse(
            extent,
            fmt::format("the high bytes of the split array '{}' are found by its length, so the count "
                        "must be the constant {}; for a part of it, declare it @nosplit and call the routine for that",
                        variable.name, type.length));
    }

    // The order of the bytes is no matter if all of them get one value, as in `sys.memsetw(table, len(table), 0)`.
    bool fillsAlike(const Extent& extent, const Target& target) const {
        const auto fills = [&](const Extent& other) {
            if (other.kind != Kind::Filled || other.address != extent.address) return false;
            const std::optional<int64_t> word = other.count ? countOf(other) : other.extra;
            return word && (*word & UINT8_MAX) == (*word >> 8 & UINT8_MAX);
        };
        const int64_t bytes = (countOf(extent).value_or(0) * extent.scale + extent.extra) * unitOf(extent);
        return std::ranges::any_of(extents, fills) && target.isExact && target.offset == 0 &&
               bytes >= std::max(sema::sizeOf(*target.variable->type), 1U);
    }

    // Null if the storage is unknown.
    std::optional<CountLimit> limitOf(const Extent& extent, const std::optional<Target>& target) const {
        const int64_t unit = unitOf(extent);
        CountLimit limit{.extent = &extent, .bytesPerCount = unit * extent.scale, .extraBytes = unit * extent.extra};

        // A copy may run on into a struct's later fields, or a fixed variable's neighbours, but a capacity may not.
        const bool isCapacity = extent.kind == Kind::Capacity;
        const Expression* address = values[extent.address];
        while (address->is(ExpressionKind::Convert)) address = address->operands[0];
        const Expression* place = address->is(ExpressionKind::AddressOf) ? address->operands[0] : nullptr;
        if (isCapacity && place != nullptr && place->is(ExpressionKind::Indirect) && place->type->isAnyArray()) {
            limit.room = sema::sizeOf(*place->type);
            return limit;
        }

        if (place != nullptr && place->type->is(sema::TypeKind::Slice) && address->op != sema::Operator::MsbAddress) {
            limit.slice = place;
            const bool fitsOneElement = extent.count && limit.extraBytes <= place->type->element->scalarSize;
            return fitsOneElement ? std::optional(limit) : std::nullopt;
        }

        if (!target || !target->isExact) return std::nullopt;
        const sema::Variable& variable = *target->variable;
        const bool isMappedScalar = variable.role == sema::Variable::Role::Mapped && variable.type->isScalar();
        if (variable.type->is(sema::TypeKind::Slice) || isMappedScalar || (!isCapacity && !standsAlone(variable)))
            return std::nullopt;

        // Addresses wrap, so a far offset into a large memory block looks negative.
        const auto offset = static_cast<int64_t>(target->offset & ir::maskOf(lowering.module.pointerType()));
        limit.room = std::max<int64_t>(sema::sizeOf(*variable.type) - offset, 0);
        limit.variable = &variable;
        return limit;
    }

    // False if the limit is left for run time.
    bool isSettled(const CountLimit& limit) {
        const Extent& extent = *limit.extent;
        const std::optional<int64_t> count = countOf(extent);
        if (limit.slice != nullptr) return countsText(extent);

        const int64_t bytes = count.value_or(0) * limit.bytesPerCount + limit.extraBytes;
        if (bytes <= limit.room) return count.has_value();

        // A C64 sprite has 63 bytes, and programs copy it with the unused byte that fills its slot.
        const bool isCopysSource = isLibraryMember(owner, "sys", "memcopy") && extent.address == 0;
        if (isCopysSource && limit.room == kSpriteBytes && bytes == kSpriteBytes + 1) return true;

        const Span address = values[extent.address]->span;
        const std::string_view storage =
            limit.variable != nullptr && limit.variable->role <= sema::Variable::Role::Mapped
                ? limit.variable->name
                : lowering.sources.text(address);
        const bool canLower = extent.count && !countsText(extent) && limit.room >= limit.extraBytes;
        Diagnostic& error = lowering.diagnostics.error(
            extent.count ? values[*extent.count]->span : address,
            fmt::format("this needs {} bytes of storage, but '{}' has room for {}; enlarge it{}", bytes,
                        storage.substr(0, storage.find('\n')), limit.room,
                        canLower ? fmt::format(", or give at most {}", limit.highestCount()) : ""));
        if (limit.variable != nullptr) error.note(limit.variable->span, "it is declared here");
        return true;
    }

    Lowering& lowering;
    const sema::Symbol& owner;
    std::span<const Extent> extents;
    const sema::Expressions& values;
};

}  // namespace

void checkCounts(Lowering& lowering, const sema::Variable& instance) {
    const auto& declared = instance.type->symbol->as<sema::Struct>();
    if (declared.extents.empty()) return;

    // The data has one value for each element of an array field.
    sema::Expressions fields;
    size_t next = 0;
    for (const sema::Field& field : declared.fields) {
        fields.push_back(instance.data[next]);
        next += field.type->is(sema::TypeKind::Array) ? field.type->length : 1;
    }
    Tagged(lowering, declared, declared.extents, fields).check();
}

ValueId Body::highestCount(const CountLimit& limit, Type type) {
    if (limit.slice == nullptr) return constant(type, std::min<uint64_t>(limit.highestCount(), ir::maskOf(type)));

    const int64_t elementSize = limit.slice->type->element->scalarSize;
    const ValueId length = resize(array(*limit.slice).length, type, false);
    if (elementSize == limit.bytesPerCount && limit.extraBytes == 0) return length;

    const ValueId room = binary(Op::Mul, length, constant(type, elementSize));
    return binary(Op::UDiv, binary(Op::Sub, room, constant(type, limit.extraBytes)),
                  constant(type, limit.bytesPerCount));
}

void Body::limitCounts(const Expression& call, Values& passed) {
    if (!call.symbol->is(sema::SymbolKind::Sub)) return;
    const auto& sub = call.symbol->as<sema::Sub>();

    for (const CountLimit& limit : Tagged(lowering, sub, extentsOf(lowering, sub), call.operands).check()) {
        const bool isCapacity = limit.extent->kind == Kind::Capacity;
        if (!isCapacity && !checks()) continue;

        // An array parameter is passed as two values.
        size_t position = 0;
        for (size_t i = 0; i < *limit.extent->count; i++)
            position += lowering.carriedAs(*sub.parameters[i]->type).size();
        ValueId& count = passed[position];

        const Type type = limit.slice != nullptr ? std::max(typeOf(count), Type::I16) : typeOf(count);
        const ValueId given = resize(count, type, false);
        const ValueId highest = highestCount(limit, type);
        const ValueId isBeyond = binary(Op::ULt, highest, given);
        if (isCapacity)
            count = resize(choose(isBeyond, highest, given), typeOf(count), false);
        else
            require(invert(isBeyond), ir::TrapKind::Bounds, {binary(Op::Sub, given, like(given, 1)), highest});
    }
}

}  // namespace poly8::lower
