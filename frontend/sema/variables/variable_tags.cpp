// A tag may be repeated, and the tags may come in any order.
#include "frontend/sema/variables/variable_tags.hpp"

#include <algorithm>
#include <optional>

#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

// The tags that a program may write, for "did you mean".
constexpr std::string_view kTags[] = {"zp",      "requirezp", "nozp",    "shared",   "dirty",
                                      "nosplit", "alignword", "align64", "alignpage"};

std::optional<ZeroPageWish> zeroPageWishOf(std::string_view tag) {
    if (tag == "zp") return ZeroPageWish::Prefer;
    if (tag == "requirezp") return ZeroPageWish::Require;
    if (tag == "nozp") return ZeroPageWish::Never;
    return std::nullopt;
}

// In bytes.
std::optional<uint32_t> alignmentOf(std::string_view tag) {
    if (tag == "alignword") return 2;
    if (tag == "align64") return 64;
    if (tag == "alignpage") return 256;
    return std::nullopt;
}

void reportUnknownTag(Checker& checker, const ast::Identifier& tag) {
    Suggestion suggestion(tag.text);
    for (const std::string_view known : kTags) suggestion.consider(known);
    checker.report().error(tag.span, "unknown tag @" + std::string(tag.text) + suggestion.text());
}

void applyTag(Checker& checker, Variable& variable, const ast::Identifier& tag) {
    if (applyZeroPageTag(checker, variable, tag)) return;

    // Of several alignments, the largest satisfies the others. `@shared` says that assembly uses the variable, and
    // `@dirty` that it need not be cleared. Only the library may write the last two:
    // - `@scratch` marks working storage that is saved around an interrupt handler.
    // - `@contended` marks a bool that the compiler makes true if a handler runs code that reads it. A module tests
    //   it to take its slower, interrupt-safe path only in the programs that need that.
    if (const std::optional<uint32_t> alignment = alignmentOf(tag.text))
        variable.alignment = std::max(variable.alignment, *alignment);
    else if (tag.text == "shared")
        variable.isShared = true;
    else if (tag.text == "dirty")
        variable.isDirty = true;
    else if (tag.text == "scratch" && checker.inLibrary(tag.span))
        variable.isScratch = true;
    else if (tag.text == "contended" && checker.inLibrary(tag.span))
        variable.isContended = true;
    else if (tag.text != "nosplit")
        reportUnknownTag(checker, tag);
}

}  // namespace

void applyTags(Checker& checker, Variable& variable, const ast::Variables& declaration) {
    for (const ast::Identifier& tag : declaration.tags) {
        const bool needsRam = tag.text == "dirty" || tag.text == "zp" || tag.text == "requirezp";
        if (variable.isConstant && needsRam)
            checker.report().error(tag.span,
                                   "const data lies in the image, so it cannot have the tag @" + std::string(tag.text));
        else
            applyTag(checker, variable, tag);
    }
}

bool hasNoSplitTag(const ast::Variables& declaration) {
    return std::ranges::any_of(declaration.tags, [](const ast::Identifier& tag) { return tag.text == "nosplit"; });
}

bool applyZeroPageTag(Checker& checker, Variable& variable, const ast::Identifier& tag) {
    const std::optional<ZeroPageWish> wish = zeroPageWishOf(tag.text);
    if (!wish) return false;

    const ZeroPageWish earlier = variable.zeroPage;
    // `@zp` and `@requirezp` agree with each other, so only `@nozp` on exactly one side contradicts.
    const bool contradicts =
        earlier != ZeroPageWish::DontCare && (earlier == ZeroPageWish::Never) != (wish == ZeroPageWish::Never);
    if (contradicts) checker.report().error(tag.span, "@nozp contradicts @zp and @requirezp; keep one of them");

    // `@requirezp` overrides `@zp` in either order. After a contradiction, `@nozp` stays.
    const bool keepsEarlier =
        earlier == ZeroPageWish::Never || (earlier == ZeroPageWish::Require && wish == ZeroPageWish::Prefer);
    if (!keepsEarlier) variable.zeroPage = *wish;
    return true;
}

}  // namespace poly8::sema
