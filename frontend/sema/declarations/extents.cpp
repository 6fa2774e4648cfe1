// A tag's amount is matched as syntax against the form COUNT * SCALE + EXTRA, since COUNT is no value in any scope: it
// names a sibling, that is, another parameter of the same sub or another field of the same struct.
//
// Terms. A *split* array of words has all its low bytes first, and then all its high bytes. The result is an Extent:
// `address` and `count` are positions among the siblings, and the amount is count * scale + extra, or just `extra` if
// there is no count. `@holds` says that the sub uses that much memory, `@capacity` that it may, `@halves` that it reads
// that many low bytes and then as many high ones, and `@filled` that it stores that value in every word.
#include "frontend/sema/declarations/extents.hpp"

#include <algorithm>
#include <optional>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"

namespace poly8::sema {
namespace {

struct Tag {
    std::string_view name;
    Extent::Kind kind;
};

constexpr Tag kTags[] = {
    {"holds", Extent::Kind::Holds},
    {"capacity", Extent::Kind::Capacity},
    {"halves", Extent::Kind::Halves},
    {"filled", Extent::Kind::Filled},
};

bool isBinary(const ast::Expression& written, Operator op) {
    return written.kind == ast::ExpressionKind::Binary && written.op == op;
}

class ExtentReader {
public:
    ExtentReader(Checker& owner, std::span<const Field> all) : checker(owner), siblings(all) {}

    // Adds an extent for each sound tag of the sibling at position `address`.
    void readAll(std::span<const ast::ExtentTag> tags, size_t address, std::vector<Extent>& extents) {
        for (const ast::ExtentTag& tag : tags) {
            Extent extent{.address = address, .span = tag.name.span};
            if (read(tag, extent)) extents.push_back(extent);
        }
    }

private:
    // Each of the `read` methods returns false after an error.
    bool refuse(Span span, std::string message) {
        checker.report().error(span, std::move(message));
        return false;
    }

    bool read(const ast::ExtentTag& written, Extent& extent) {
        const Tag* tag = std::ranges::find(kTags, written.name.text, &Tag::name);
        if (tag == std::end(kTags) || written.amount == nullptr)
            return refuse(written.name.span, "here a tag is @holds(...), @capacity(...), @halves(...) or @filled(...)");
        extent.kind = tag->kind;

        const Field& tagged = siblings[extent.address];
        // A faulty type has had its error.
        if (tagged.type->isError()) return false;
        // Programs also keep addresses in the integer type of their width.
        if (!tagged.type->isAnyPointer() && tagged.type != checker.types.addressInteger())
            return refuse(written.name.span, "only an address can have this tag, and " + inQuotes(tagged.name) +
                                                 " has type " + name(*tagged.type));

        const ast::Expression& amount = *written.amount;
        return startsWithCount(amount) ? readCountedAmount(amount, extent) : readFixedAmount(amount, extent);
    }

    // `@holds(64)`. In `@holds(1 * 2)` the whole product is the amount, but the second factor still says that two bytes
    // belong together, which rules out a split array. So it goes to `scale`. The amount is not changed by that, since
    // there is no count for the scale to multiply.
    bool readFixedAmount(const ast::Expression& amount, Extent& extent) {
        if (!readConstant(amount, extent.extra)) return false;
        return !isBinary(amount, Operator::Multiply) || readConstant(*amount.operands[1], extent.scale);
    }

    // `@holds(count * 2 + 1)`, where the sum and the product may each be left out. They are peeled off from the
    // outside.
    bool readCountedAmount(const ast::Expression& amount, Extent& extent) {
        const ast::Expression* rest = &amount;
        if (isBinary(*rest, Operator::Add)) {
            if (!readConstant(*rest->operands[1], extent.extra)) return false;
            rest = rest->operands[0];
        }
        if (isBinary(*rest, Operator::Multiply)) {
            if (!readConstant(*rest->operands[1], extent.scale)) return false;
            rest = rest->operands[0];
        }

        // `len(text)` is recorded as the position of `text`. That sibling's type tells it from an integer count.
        extent.count = measuredText(*rest);
        if (extent.count) return true;

        extent.count = siblingNamed(*rest);
        if (!extent.count) return refuse(amount.span, "an amount has the form 'count * 2 + 1', or a part of that");

        const Type* type = siblings[*extent.count].type;
        if (type->isError()) return false;
        return type->isInteger() || refuse(rest->span, "a count must be an integer, not " + name(*type));
    }

    bool readConstant(const ast::Expression& written, int64_t& constant) {
        const std::optional<int64_t> known = constantInRange(checker, written, "this amount", 1, kNoUpperBound);
        if (known) constant = *known;
        return known.has_value();
    }

    // Whether the leftmost operand is a sibling, or the length of one.
    bool startsWithCount(const ast::Expression& written) const {
        if (written.kind == ast::ExpressionKind::Binary) return startsWithCount(*written.operands[0]);
        return siblingNamed(written) || measuredText(written);
    }

    std::optional<size_t> siblingNamed(const ast::Expression& written) const {
        if (written.kind != ast::ExpressionKind::Name) return std::nullopt;
        const auto found = std::ranges::find(siblings, written.text, &Field::name);
        if (found == siblings.end()) return std::nullopt;
        return found - siblings.begin();
    }

    // The sibling `text` in `len(text)`, which must be a `str`.
    std::optional<size_t> measuredText(const ast::Expression& written) const {
        // A Call's operands are the callee and then the arguments, so two means one argument.
        if (written.kind != ast::ExpressionKind::Call || written.operands.size() != 2) return std::nullopt;
        const ast::Expression& callee = *written.operands[0];
        if (callee.kind != ast::ExpressionKind::Name || callee.text != "len") return std::nullopt;

        const std::optional<size_t> text = siblingNamed(*written.operands[1]);
        if (!text || siblings[*text].type != checker.types.text()) return std::nullopt;
        return text;
    }

    Checker& checker;
    std::span<const Field> siblings;
};

}  // namespace

void readExtents(Checker& checker, Sub& sub) {
    const std::vector<ast::Parameter>& written = sub.syntax->as<ast::Sub>().parameters;
    if (std::ranges::all_of(written, [](const ast::Parameter& each) { return each.extents.empty(); })) return;

    // The reader needs only names and types, so the parameters are given to it as fields.
    std::vector<Field> siblings;
    for (const Variable* parameter : sub.parameters)
        siblings.push_back({parameter->name, parameter->span, parameter->type});

    ExtentReader reader(checker, siblings);
    for (size_t i = 0; i < written.size(); i++) reader.readAll(written[i].extents, i, sub.extents);
}

// A line may declare several fields, and its tags hold for each.
void readExtents(Checker& checker, Struct& declared) {
    ExtentReader reader(checker, declared.fields);
    size_t field = 0;
    for (const ast::Variables* line : declared.syntax->as<ast::Struct>().fields)
        for (size_t i = 0; i < line->names.size(); i++) reader.readAll(line->extents, field++, declared.extents);
}

}  // namespace poly8::sema
