// Two kinds of access are refused, because what they reach depends on the target or on the optimization level:
//
//     ubyte[4] row
//     @(&row + 4) = 0             beyond the variable. What lies beside it is the layout's choice, and may be code
//
//     uword[4] words
//     x = peekw(&words)           where the array is split, this gives the low bytes of its first two elements
//
// A *split* array holds all its elements' low bytes and then all their high bytes, whose addresses are `&<words` and
// `&>words`. An offset is judged only if it is a constant, so an access that goes astray at run time is not found.
#include "backends/lower/refusals/constant_offsets.hpp"

#include <fmt/core.h>

#include <optional>

#include "backends/lower/refusals/address_target.hpp"

namespace poly8::lower {
namespace {

void refuseOutside(Lowering& lowering, const AddressTarget& target, int64_t bytes, Span span) {
    const sema::Variable& variable = *target.variable;

    // Where the program has fixed a variable's place, it knows what lies beside it.
    if (!target.isExact || !hasUnknownNeighbours(variable)) return;

    // Addresses wrap, so an offset of 40000 into a large memory block has come here as a negative one. The unsigned
    // reading counts if it lies inside. Otherwise the signed one is kept, so that the message says -1 and not 65535.
    const int64_t size = sema::sizeOf(*variable.type);
    const int64_t wrapped = target.offset & static_cast<int64_t>(ir::maskOf(lowering.module.pointerType()));
    const int64_t offset = wrapped < size ? wrapped : target.offset;
    if (offset >= 0 && offset + bytes <= size) return;

    const std::string reached =
        bytes == 1 ? fmt::format("byte {}", offset) : fmt::format("bytes {} to {}", offset, offset + bytes - 1);
    const std::string available = size == 1 ? "1 byte" : fmt::format("{} bytes", size);
    lowering.diagnostics
        .error(span,
               fmt::format("this reaches {} of '{}', which has {}; what lies outside it is unknown, so enlarge it "
                           "or stay inside",
                           reached, variable.name, available))
        .note(variable.span, "it is declared here");
}

}  // namespace

void refuseBadOffset(Lowering& lowering, const sema::Expression& access) {
    const std::optional<AddressTarget> target = targetOfPlace(access, Pointers::Followed);
    if (!target || lowering.isInLibrary(access.span)) return;

    // `&<` and `&>` show that the programmer knows of the split.
    const sema::Variable& variable = *target->variable;
    const bool isWide = access.type->scalarSize > 1;
    if (variable.type->isSplit() && isWide && !target->namesHalf) {
        lowering.diagnostics.error(
            access.span, fmt::format("'{}' is split into its low and its high bytes on this machine, so no word lies "
                                     "at its address; index it, or declare it @nosplit",
                                     variable.name));
        return;
    }
    refuseOutside(lowering, *target, sema::sizeOf(*access.type), access.span);
}

}  // namespace poly8::lower
