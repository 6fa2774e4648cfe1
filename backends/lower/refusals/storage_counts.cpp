// Compares the tags of a sub's parameters, or of a struct's fields, with the values that they are given. A routine that
// takes an address and a count believes the count, so without this a wrong one would overwrite other variables.
//
// A tag is checked only where the address shows its variable. It can fail in four ways:
//
//     ubyte[2] small
//     uword[8] words                              split: all the low bytes, then all the high bytes
//     uword[8] @nosplit whole
//
//     sys.memset(small, 200, 0)                   the count goes beyond the storage
//     sys.memsetw(words, 8, $1234)                the sub needs whole words, and none lies at a split array's address
//     sys.memcopy(words, whole, 16)               the two arrays have their bytes in different orders
//     palette.set_rgb(whole, 8, 0)                with @halves, the sub needs a split array and its exact length
//
// The tags, which the checked tree calls *extents*: @holds, the sub uses that much; @capacity, it may use up to that
// much; @halves, it wants that many low bytes and then as many high bytes; @filled, the amount is a word that it stores
// throughout. An Extent's `address` and `count` are the numbers of parameters or fields. A Slice is an array parameter,
// and a Mapped variable a name for an address that the program gives.
#include "backends/lower/refusals/storage_counts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>

#include "backends/lower/refusals/address_target.hpp"
#include "backends/lower/refusals/inherited_extents.hpp"
#include "frontend/program/numbers.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

using sema::Expression;
using sema::ExpressionKind;
using sema::Extent;
using Kind = Extent::Kind;

// A C64 sprite has this many bytes, in a slot of one more.
constexpr int64_t kSpriteBytes = 63;

// Null unless `text` is a string literal, since any other string may have changed by the time of the call.
std::optional<int64_t> literalLength(const Expression& text) {
    const std::optional<AddressTarget> target = targetOfAddress(text, Pointers::Opaque);
    if (!target || target->variable->role != sema::Variable::Role::StringLiteral) return std::nullopt;
    if (!target->isExact || target->offset != 0) return std::nullopt;

    const std::string& bytes = target->variable->bytes;
    return std::ranges::find(bytes, 0) - bytes.begin();
}

bool isWordArray(const sema::Type& type) { return type.isAnyArray() && type.element->scalarSize == 2; }

// With `&<` or `&>` the program passes one half of a split array, which is just bytes.
bool isPassedAsWords(const AddressTarget& target) { return !target.namesHalf && isWordArray(*target.variable->type); }

// Checks one call, or one struct instance.
class ExtentChecker {
public:
    // `given` has a value for each parameter or field of `tagged`.
    ExtentChecker(Lowering& shared, const sema::Symbol& tagged, std::span<const Extent> tags,
                  const sema::Expressions& given)
        : lowering(shared), owner(tagged), extents(tags), values(given) {}

    // Gives the limits that are left for run time.
    std::vector<CountLimit> check() {
        std::vector<CountLimit> limits;
        for (const Extent& extent : extents) {
            // @filled only qualifies another tag on the same address (see fillsWithOneByte). The library's own calls
            // are trusted.
            const Expression& address = *values[extent.address];
            if (extent.kind == Kind::Filled || lowering.isInLibrary(address.span)) continue;

            // The length of a string that is no literal is known neither here nor to a run-time check.
            if (countsText(extent) && !knownCount(extent)) continue;

            // A split array that is refused gets no second error for its size. Pointers::Followed lets a variable that
            // only ever holds one address, as in `pointer p = &small`, stand for that address.
            const std::optional<AddressTarget> target = targetOfAddress(address, Pointers::Followed);
            if (target && (!checkLayout(extent, *target) || !checkSameByteOrder(extent, *target))) continue;

            const std::optional<CountLimit> limit = limitOf(extent, target);
            if (limit && !checkAtCompileTime(*limit)) limits.push_back(*limit);
        }
        return limits;
    }

private:
    // ---- The parts of a tag, whose amount is (count * scale + extra) units

    int64_t unitBytes(const Extent& extent) const { return unitBytesOf(extent, *values[extent.address]->type); }

    // Whether the count is a string's length, as in `@holds(len(source) + 1)`.
    bool countsText(const Extent& extent) const { return extent.count && values[*extent.count]->type->isAnyPointer(); }

    // Null if it is known only at run time. A tag with a constant amount has the count 0.
    std::optional<int64_t> knownCount(const Extent& extent) const {
        if (!extent.count) return 0;
        const Expression& count = *values[*extent.count];
        return countsText(extent) ? literalLength(count) : sema::knownValue(count);
    }

    // ---- Split arrays. Each `check` function gives false after an error.

    bool refuse(const Extent& extent, const std::string& message) {
        lowering.diagnostics.error(values[extent.address]->span, message).note(extent.span, "this asks for it");
        return false;
    }

    bool checkLayout(const Extent& extent, const AddressTarget& target) {
        if (extent.kind == Kind::Halves) return checkHalves(extent, target);

        // If each count stands for several bytes, the sub takes those to lie together.
        const sema::Variable& variable = *target.variable;
        const bool needsWholeValues = unitBytes(extent) * extent.scale > 1;
        if (!variable.type->isSplit() || !needsWholeValues || target.namesHalf || fillsWithOneByte(extent, target))
            return true;
        return refuse(extent, fmt::format("'{}' is a split array, but here the bytes of each element must lie "
                                          "together; declare it @nosplit",
                                          variable.name));
    }

    // The order of the bytes is no matter if all of them get one value, as in `sys.memsetw(table, len(table), 0)`.
    bool fillsWithOneByte(const Extent& extent, const AddressTarget& target) const {
        const auto givesEqualBytes = [&](const Extent& other) {
            if (other.kind != Kind::Filled || other.address != extent.address) return false;
            const std::optional<int64_t> word = other.count ? knownCount(other) : other.extra;
            return word && hasEqualBytes(*word);
        };

        // The fill must cover the whole array, since the first words of an unsplit array are other bytes than those of
        // a split one. An array parameter has no known size, so there any constant amount but 0 is taken to cover it.
        const int64_t bytes = (knownCount(extent).value_or(0) * extent.scale + extent.extra) * unitBytes(extent);
        const bool coversAll =
            target.isExact && target.offset == 0 && bytes >= std::max(sema::sizeOf(*target.variable->type), 1U);
        return coversAll && std::ranges::any_of(extents, givesEqualBytes);
    }

    // A sub with @halves looks for the high bytes straight after `count` low ones.
    bool checkHalves(const Extent& extent, const AddressTarget& target) {
        const sema::Variable& variable = *target.variable;
        const sema::Type& type = *variable.type;
        if (!isWordArray(type)) return true;  // the program has laid out the bytes itself
        if (!type.isSplit())
            return refuse(extent, fmt::format("a split array is needed here, and '{}' is none; leave out @nosplit, or "
                                              "call the routine for unsplit arrays",
                                              variable.name));

        const std::optional<int64_t> count = knownCount(extent);
        const bool isWholeLength = count && *count * extent.scale + extent.extra == type.length;

        // An array parameter's length is not known, so its count is trusted.
        if (isWholeLength || type.is(sema::TypeKind::Slice)) return true;
        return refuse(
            extent,
            fmt::format("the high bytes of the split array '{}' are found by its length, so the count "
                        "must be the constant {}; for a part of it, declare it @nosplit and call the routine for that",
                        variable.name, type.length));
    }

    // Two word arrays that share one count, as in a copy, must have each element's bytes at the same offsets.
    bool checkSameByteOrder(const Extent& extent, const AddressTarget& target) {
        if (!extent.count || !isPassedAsWords(target)) return true;

        // Each pair is looked at once, from its later member.
        for (const Extent& earlier : extents) {
            if (earlier.address >= extent.address || earlier.count != extent.count) continue;
            const std::optional<AddressTarget> partner = targetOfAddress(*values[earlier.address], Pointers::Followed);
            if (!partner || !isPassedAsWords(*partner)) continue;

            // Split arrays of different lengths agree only in their low bytes: the high ones start at offset 8 in an
            // array of 8 words, and at 10 in one of 10. So a copy is right only if it ends within the shorter one's low
            // bytes. A count that is not known may go beyond those.
            const sema::Type& mine = *target.variable->type;
            const sema::Type& theirs = *partner->variable->type;
            const bool staysInLowBytes = knownCount(extent).value_or(INT64_MAX) <= std::min(mine.length, theirs.length);
            const bool halvesAgree = mine.length == theirs.length || staysInLowBytes;
            if (mine.isSplit() == theirs.isSplit() && (!mine.isSplit() || halvesAgree)) continue;

            return refuse(extent, fmt::format("'{}' and '{}' keep their bytes in different orders, since a split array "
                                              "has all its low bytes first; use algo.copy, or declare both @nosplit",
                                              partner->variable->name, target.variable->name));
        }
        return true;
    }

    // ---- The size of the storage

    // Null if the storage is unknown.
    std::optional<CountLimit> limitOf(const Extent& extent, const std::optional<AddressTarget>& target) const {
        const int64_t unit = unitBytes(extent);
        CountLimit limit{.extent = &extent, .bytesPerCount = unit * extent.scale, .extraBytes = unit * extent.extra};

        const Expression* address = values[extent.address];
        while (address->is(ExpressionKind::Convert)) address = address->operands[0];
        const Expression* place = address->is(ExpressionKind::AddressOf) ? address->operands[0] : nullptr;

        // A struct's array field, which is a Field or an Indirect with an array's type. A copy (@holds) may run on into
        // the later fields on purpose, so it is measured against the whole variable below. A capacity may not: it lets
        // input of any length be cut to fit the field.
        const bool isCapacity = extent.kind == Kind::Capacity;
        const bool isField =
            place != nullptr && (place->is(ExpressionKind::Indirect) || place->is(ExpressionKind::Field));
        if (isCapacity && isField && place->type->isAnyArray()) {
            limit.room = sema::sizeOf(*place->type);
            return limit;
        }

        // An array parameter, unless `&>` points to the middle of it. Its size is known only at run time, where the
        // count's argument is compared with (size - extraBytes) / bytesPerCount. A tag without a count has no such
        // argument. And the size is taken to be at least one element, so more extra bytes than that might make the
        // difference wrap.
        if (place != nullptr && place->type->is(sema::TypeKind::Slice) && address->op != sema::Operator::MsbAddress) {
            if (!extent.count || limit.extraBytes > sema::sizeOf(*place->type->element)) return std::nullopt;
            limit.slice = place;
            return limit;
        }

        // Any other variable. A mapped scalar often names just the first byte of something larger. A copy may also run
        // on into the neighbours of a variable whose place the program has fixed.
        if (!target || !target->isExact) return std::nullopt;
        const sema::Variable& variable = *target->variable;
        const bool isMappedScalar = variable.role == sema::Variable::Role::Mapped && variable.type->isScalar();
        if (variable.type->is(sema::TypeKind::Slice) || isMappedScalar) return std::nullopt;
        if (!isCapacity && !hasUnknownNeighbours(variable)) return std::nullopt;

        // Addresses wrap, so an offset of 40000 into a large memory block has come here as a negative one. One that
        // really is negative becomes large, and leaves no room.
        const auto offset = static_cast<int64_t>(target->offset & ir::maskOf(lowering.module.pointerType()));
        limit.room = std::max<int64_t>(sema::sizeOf(*variable.type) - offset, 0);
        limit.variable = &variable;
        return limit;
    }

    // Gives whether the matter is closed, with an error or without. If not, the limit is left for run time.
    bool checkAtCompileTime(const CountLimit& limit) {
        // An array parameter's size is known only at run time, so the limit is left for then. But not if the count is a
        // string's length, which is no argument that run-time code could test or cut down.
        const Extent& extent = *limit.extent;
        if (limit.slice != nullptr) return countsText(extent);

        // A count that is not known is tried as 0, since the extra bytes alone may be too many. If they fit, it is
        // still to be tested at run time.
        const std::optional<int64_t> count = knownCount(extent);
        const int64_t bytes = count.value_or(0) * limit.bytesPerCount + limit.extraBytes;
        if (bytes <= limit.room) return count.has_value();

        // Programs commonly copy a sprite's whole slot. Reading that one byte too many does no harm.
        const bool isSourceOfCopy = isLibraryMember(owner, library::kMemoryCopy) && extent.address == 0;
        const bool copiesSpriteSlot = isSourceOfCopy && limit.room == kSpriteBytes && bytes == kSpriteBytes + 1;
        if (!copiesSpriteSlot) refuseCount(limit, bytes);
        return true;
    }

    void refuseCount(const CountLimit& limit, int64_t bytes) {
        const Extent& extent = *limit.extent;
        const Span address = values[extent.address]->span;

        // Storage without a name is quoted from the source, up to the end of its first line.
        const bool hasName = limit.variable != nullptr && !isAnonymous(*limit.variable);
        const std::string_view storage = hasName ? limit.variable->name : lowering.sources.text(address);
        const bool couldBeLowered = extent.count && !countsText(extent) && limit.room >= limit.extraBytes;
        const std::string advice = couldBeLowered ? fmt::format(", or give at most {}", limit.highestCount()) : "";

        Diagnostic& error = lowering.diagnostics.error(
            extent.count ? values[*extent.count]->span : address,
            fmt::format("this needs {} bytes of storage, but '{}' has room for {}; enlarge it{}", bytes,
                        storage.substr(0, storage.find('\n')), limit.room, advice));
        if (limit.variable != nullptr) error.note(limit.variable->span, "it is declared here");
    }

    Lowering& lowering;
    const sema::Symbol& owner;
    std::span<const Extent> extents;
    const sema::Expressions& values;
};

}  // namespace

std::vector<CountLimit> checkCallCounts(Lowering& lowering, const sema::Sub& callee,
                                        const sema::Expressions& arguments) {
    return ExtentChecker(lowering, callee, extentsOf(lowering, callee), arguments).check();
}

void checkListCounts(Lowering& lowering, const sema::Expression& list) {
    if (!list.type->is(sema::TypeKind::Struct) || list.operands.empty()) return;

    // A count that is known only at run time is trusted, as it is when it is assigned to its field.
    const auto& declared = list.type->symbol->as<sema::Struct>();
    ExtentChecker(lowering, declared, declared.extents, list.operands).check();
}

void checkInstanceCounts(Lowering& lowering, const sema::Variable& instance) {
    const auto& declared = instance.type->symbol->as<sema::Struct>();
    if (declared.extents.empty()) return;

    // The tags number the fields, and only concern scalars. But the data has a value for each scalar of the others, or
    // a Compound for several.
    std::span<const Expression* const> data = instance.data;
    if (data.empty() || data[0]->type == instance.type) return;

    sema::Expressions fields;
    for (const sema::Field& field : declared.fields) {
        fields.push_back(data.front());
        for (uint32_t bytes = 0; bytes < sema::sizeOf(*field.type); data = data.subspan(1))
            bytes += sema::sizeOf(*data.front()->type);
    }

    // The values are all constants, so no limit is left for run time.
    ExtentChecker(lowering, declared, declared.extents, fields).check();
}

}  // namespace poly8::lower
