#include "backends/lower/refusals/extents.hpp"

#include <fmt/core.h>

#include <optional>

#include "backends/lower/address_target.hpp"

namespace poly8::lower {
namespace {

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
    const std::optional<Target> target = startOf(access, true);
    if (!target) return;

    const sema::Variable& variable = *target->variable;
    const int64_t bytes = sema::sizeOf(*access.type);
    const bool isWord = access.type->scalarSize > 1;
    if (variable.type->isSplit && isWord && !target->namesHalf && !lowering.sources.file(access.span.file).isLibrary)
        lowering.diagnostics.error(
            access.span, fmt::format("'{}' is split into its low and its high bytes on this machine, so no word lies "
                                     "at its address; index it, or declare it @nosplit",
                                     variable.name));
    else
        requireInside(lowering, *target, bytes, access.span);
}

}  // namespace poly8::lower
