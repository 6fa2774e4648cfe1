// Reads the tags by which a parameter or a field says how much memory must lie at its address, such as
// `^^T items @capacity(count)`. Lowering compares them with the arguments, once it knows the whole program.
#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

constexpr std::array<std::pair<std::string_view, Extent::Kind>, 4> kTags = {{
    {"holds", Extent::Kind::Holds},
    {"capacity", Extent::Kind::Capacity},
    {"halves", Extent::Kind::Halves},
    {"filled", Extent::Kind::Filled},
}};

class ExtentReader {
public:
    ExtentReader(Checker& owner, std::span<const Field> all) : checker(owner), siblings(all) {}

    std::optional<Extent> read(const ast::ExtentTag& written, size_t address) {
        const auto* known = std::ranges::find(kTags, written.name.text, &decltype(kTags)::value_type::first);
        const Type* type = siblings[address].type;
        if (known == kTags.end() || written.amount == nullptr)
            return refuse(written.name.span, "here a tag is @holds(...), @capacity(...), @halves(...) or @filled(...)");
        if (type->isError()) return std::nullopt;
        if (!type->isAnyPointer() && type != checker.addressInteger())
            return refuse(written.name.span, "only an address can have this tag, and " +
                                                 inQuotes(siblings[address].name) + " has type " + name(*type));

        Extent extent{.kind = known->second, .address = address, .span = written.name.span};
        if (!readAmount(*written.amount, extent)) return std::nullopt;
        return extent;
    }

private:
    std::nullopt_t refuse(Span span, std::string message) {
        checker.error(span, std::move(message));
        return std::nullopt;
    }

    std::optional<size_t> siblingNamed(const ast::Expression& written) const {
        if (written.kind != ast::ExpressionKind::Name) return std::nullopt;
        const auto found = std::ranges::find(siblings, written.text, &Field::name);
        if (found == siblings.end()) return std::nullopt;
        return found - siblings.begin();
    }

    bool namesSibling(const ast::Expression& written) const {
        if (written.kind == ast::ExpressionKind::Binary) return namesSibling(*written.operands[0]);
        return siblingNamed(written) || measuredText(written);
    }

    // The `text` of `len(text)`.
    std::optional<size_t> measuredText(const ast::Expression& written) const {
        const bool isLength = written.kind == ast::ExpressionKind::Call && written.operands.size() == 2 &&
                              written.operands[0]->kind == ast::ExpressionKind::Name &&
                              written.operands[0]->text == "len";
        const std::optional<size_t> text = isLength ? siblingNamed(*written.operands[1]) : std::nullopt;
        return text && siblings[*text].type == checker.types.text() ? text : std::nullopt;
    }

    bool readConstant(const ast::Expression& written, int64_t& constant) {
        constant = checker.constantInRange(written, "this amount", 1, INT32_MAX).value_or(0);
        return constant != 0;
    }

    // COUNT * SCALE + EXTRA, where each part may be left out.
    bool readAmount(const ast::Expression& written, Extent& extent) {
        if (!namesSibling(written)) {
            // In `1 * 2` the second factor still tells how many bytes belong together.
            const bool isScaled = written.kind == ast::ExpressionKind::Binary && written.op == Operator::Multiply;
            return readConstant(written, extent.extra) &&
                   (!isScaled || readConstant(*written.operands[1], extent.scale));
        }

        const ast::Expression* rest = &written;
        for (const auto& [op, constant] :
             {std::pair{Operator::Add, &extent.extra}, {Operator::Multiply, &extent.scale}}) {
            if (rest->kind != ast::ExpressionKind::Binary || rest->op != op) continue;
            if (!readConstant(*rest->operands[1], *constant)) return false;
            rest = rest->operands[0];
        }

        extent.count = measuredText(*rest);
        if (extent.count) return true;

        extent.count = siblingNamed(*rest);
        if (!extent.count)
            refuse(written.span, "an amount has the form 'count * 2 + 1', or a part of that");
        else if (const Type* type = siblings[*extent.count].type; type->isInteger())
            return true;
        else if (!type->isError())
            refuse(rest->span, "a count must be an integer, not " + name(*type));
        return false;
    }

    Checker& checker;
    std::span<const Field> siblings;
};

}  // namespace

void Checker::readExtents(std::span<const ast::ExtentTag> tags, std::span<const Field> siblings, size_t address,
                          std::vector<Extent>& extents) {
    for (const ast::ExtentTag& tag : tags)
        if (const std::optional<Extent> extent = ExtentReader(*this, siblings).read(tag, address))
            extents.push_back(*extent);
}

void Checker::readExtents(Sub& sub) {
    const std::vector<ast::Parameter>& written = sub.syntax->as<ast::Sub>().parameters;
    if (std::ranges::all_of(written, [](const ast::Parameter& each) { return each.extents.empty(); })) return;

    std::vector<Field> siblings;
    for (const Variable* parameter : sub.parameters)
        siblings.push_back({parameter->name, parameter->span, parameter->type});
    for (size_t i = 0; i < written.size(); i++) readExtents(written[i].extents, siblings, i, sub.extents);
}

void Checker::readExtents(Struct& declared) {
    size_t field = 0;
    for (const ast::Variables* line : declared.syntax->as<ast::Struct>().fields)
        for (size_t i = 0; i < line->names.size(); i++)
            readExtents(line->extents, declared.fields, field++, declared.extents);
}

void Checker::noteStartValue(const Statement& initializer) {
    if (initializer.kind != StatementKind::Assignment) return;
    const auto& assignment = initializer.as<Assignment>();
    if (!isStatic(*assignment.value) || assignment.value->isConstant()) return;

    auto& variable = assignment.target->symbol->as<Variable>();
    variable.startAddress = assignment.value;
    addressHolders.push_back(&variable);
}

// Assembly, and a generic that only the library will ask for, may assign to whatever they name. Included assembly has
// not been read yet.
void Checker::findChangedAddresses() {
    for (Variable* variable : addressHolders)
        variable->isAssigned |= includesAssembly || mentioned.contains(variable->name);
}

}  // namespace poly8::sema
