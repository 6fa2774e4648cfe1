// Each item is a copy of the value's syntax, in which the comprehension's name has characters of its own. The name
// resolver knows a bound name by where those are stored, so an item can be checked at any time and in any order, and
// needs no scope. A comprehension in the value is copied like the rest, and expanded when its item is checked.
#include "frontend/sema/constants/comprehensions.hpp"

#include <algorithm>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/compile_time.hpp"
#include "frontend/sema/constants/constant_data.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/references/slices.hpp"
#include "frontend/sema/statements/loops.hpp"

namespace poly8::sema {
namespace {

// The items of a comprehension, with those of the comprehensions in it. Each is made in memory. Past it there is an
// error.
constexpr int64_t kMostItems = int64_t{1} << 18;

// Copies the parts of a tree that mention a name, and shares the rest.
class Renamer {
public:
    Renamer(Arena& storage, std::string_view characters) : arena(storage), name(characters) {}

    size_t copies = 0;

    ast::Expression* rename(ast::Expression* original) {
        if (original == nullptr) return nullptr;

        // An inner comprehension with the same name renames its own value again.
        const bool isName = original->kind == ast::ExpressionKind::Name && original->text == name;
        ast::Expressions operands = renameAll(original->operands);
        std::vector<ast::TypeName*> types = renameAll(original->types);
        if (!isName && operands == original->operands && types == original->types) return original;

        ast::Expression* copy = copyOf(*original);
        if (isName) copy->text = name;
        copy->operands = std::move(operands);
        copy->types = std::move(types);
        return copy;
    }

private:
    // The name may be a generic's argument, as in `power<n>(2)`, or a length, as in `sizeof(ubyte[n])`.
    ast::TypeName* rename(ast::TypeName* original) {
        const bool isName = original->name.size() == 1 && original->name[0].text == name;
        std::vector<ast::TypeName*> arguments = renameAll(original->arguments);
        ast::Expressions dimensions = renameAll(original->dimensions);
        ast::Expression* value = rename(original->value);
        if (!isName && arguments == original->arguments && dimensions == original->dimensions &&
            value == original->value)
            return original;

        ast::TypeName* copy = copyOf(*original);
        if (isName) copy->name[0].text = name;
        copy->arguments = std::move(arguments);
        copy->dimensions = std::move(dimensions);
        copy->value = value;
        return copy;
    }

    template <typename Node>
    std::vector<Node*> renameAll(std::vector<Node*> nodes) {
        for (Node*& node : nodes) node = rename(node);
        return nodes;
    }

    template <typename Node>
    Node* copyOf(const Node& original) {
        copies++;
        return arena.make<Node>(original);
    }

    Arena& arena;
    std::string_view name;
};

// The values have the type of the variable in `for n in range`. They are constants, so `n * n` widens as it must.
std::optional<Expressions> valuesOfRange(Checker& checker, ast::Expression& range) {
    const std::optional<std::vector<int64_t>> numbers = constantRange(checker, range);
    if (!numbers) return std::nullopt;

    ast::For loop;
    loop.over = &range;
    const Type* type = loopVariableType(checker, loop);
    if (type->isError()) return std::nullopt;

    Expressions values;
    for (const int64_t number : *numbers) values.push_back(checker.nodes().integer(number, type, range.span));
    return values;
}

// The elements of constant data or of a literal. Nothing, and no error, for any other value.
std::optional<Expressions> constantElements(Checker& checker, const Expression* array);

std::optional<Expressions> elementsOfSlice(Checker& checker, const Expression& slice) {
    const std::optional<Expressions> all = constantElements(checker, slice.operands[0]);
    const Expression& first = *slice.operands[1];
    const Expression& count = *slice.operands[2];
    if (!all || !first.isConstant() || !count.isConstant() || first.integer + count.integer > std::ssize(*all))
        return std::nullopt;
    return Expressions(all->begin() + first.integer, all->begin() + first.integer + count.integer);
}

std::optional<Expressions> constantElements(Checker& checker, const Expression* array) {
    if (array->is(ExpressionKind::Slice) && array->operands.size() == 3) return elementsOfSlice(checker, *array);
    if (!array->type->is(TypeKind::Array)) return std::nullopt;

    // Nothing else can name a literal, so here it is as good as constant.
    Expressions elements;
    const Variable* variable = array->is(ExpressionKind::Variable) ? &array->symbol->as<Variable>() : nullptr;
    if (variable != nullptr && variable->role == Variable::Role::ArrayLiteral) {
        for (const Expression* each : variable->data) {
            Expression* typed = checker.nodes().copy(each);
            typed->literal = Literal::No;
            elements.push_back(typed);
        }
    } else if (variable != nullptr && variable->role == Variable::Role::StringLiteral) {
        for (const char each : std::string_view(variable->bytes).substr(0, array->type->length))
            elements.push_back(checker.nodes().integer(each, array->type->element, array->span));
    } else {
        const Expression* contents = foldConstantData(checker, array);
        if (!contents->is(ExpressionKind::Compound))
            return contents->isError() ? std::optional(Expressions{contents}) : std::nullopt;
        if (!contents->operands.empty()) return contents->operands;
        for (uint32_t i = 0; i < array->type->length; i++) elements.push_back(elementOfConstant(checker, array, i));
    }
    return elements;
}

std::optional<Expressions> valuesOfArray(Checker& checker, const ast::Expression& written) {
    allowSlice(checker, written);
    const Expression* array = checkValue(checker, written);
    if (array->isError()) return std::nullopt;

    std::optional<Expressions> elements = constantElements(checker, array);
    // An empty list would mean a struct of zeros.
    if (elements && elements->empty()) {
        checker.report().error(written.span, "this is empty, and a list needs at least one item");
        return std::nullopt;
    }
    if (!elements)
        checker.report().error(written.span, "a list can be made only from a constant range or a const array, and " +
                                                 checker.report().excerpt(written.span) + " is neither");
    return elements && !anyPoisoned(*elements) ? elements : std::nullopt;
}

bool isNested(Checker& checker, const ast::Expression& comprehension) {
    const CompileTime::Allowance* outer = checker.compileTime().allowanceAt(comprehension.span);
    return outer != nullptr && outer->begin != comprehension.span.begin;
}

// Counts the items against the outermost comprehension. False after an error.
bool admit(Checker& checker, const ast::Expression& comprehension, int64_t count) {
    CompileTime& state = checker.compileTime();
    const Span span = comprehension.span;

    // Each specialization of a generic has a copy of its own, with the same position, and starts afresh.
    CompileTime::Allowance* allowance = state.allowanceAt(span);
    if (!isNested(checker, comprehension)) {
        auto& all = state.allowances;
        all.erase(all.lower_bound({span.file, span.begin + 1}), all.upper_bound({span.file, span.end}));
        allowance = &(all[{span.file, span.end}] = {.begin = span.begin});
    }

    const bool wasWithinLimit = allowance->items <= kMostItems;
    allowance->items += count;
    if (allowance->items <= kMostItems) return true;

    if (wasWithinLimit)
        checker.report().limitError(span,
                                    "these nested lists have more than " + counted(kMostItems, "item") + " in all");
    else
        checker.report().addFailures(1);
    return false;
}

const ast::Expression* expand(Checker& checker, const ast::Expression& comprehension) {
    // Past the limit, the comprehensions that are left must cost nothing, not even their ranges.
    if ((isNested(checker, comprehension) && !admit(checker, comprehension, 0)) ||
        !checker.canMakeValues(0, comprehension.span))
        return nullptr;

    const ScopedContext folding = checker.enter(checker.context().forConstant());
    ast::Expression& over = *comprehension.operands[1];
    const std::optional<Expressions> values =
        isRange(over) ? valuesOfRange(checker, over) : valuesOfArray(checker, over);
    if (!values || !admit(checker, comprehension, std::ssize(*values))) return nullptr;

    NodeFactory& nodes = checker.nodes();
    auto* list = checker.arena().make<ast::Expression>();
    list->kind = ast::ExpressionKind::Array;
    list->span = comprehension.span;
    list->height = comprehension.height;
    for (const Expression* value : *values) {
        auto& bound = nodes.newSymbol<Constant>(nodes.keep(std::string(comprehension.text)), comprehension.span,
                                                checker.context().scope);
        bound.value = value;
        bound.resolution = Progress::Done;
        checker.compileTime().boundNames.emplace(bound.name.data(), &bound);

        Renamer renamer(checker.arena(), bound.name);
        list->operands.push_back(renamer.rename(comprehension.operands[0]));
        if (!checker.canMakeValues(renamer.copies + 1, comprehension.span)) return nullptr;
    }
    return list;
}

}  // namespace

const ast::Expression* expandComprehension(Checker& checker, const ast::Expression& written) {
    if (written.kind != ast::ExpressionKind::Comprehension) return &written;

    auto& lists = checker.compileTime().lists;
    if (const auto found = lists.find(&written); found != lists.end()) {
        if (found->second == nullptr) checker.report().addFailures(1);
        return found->second;
    }
    const ast::Expression* list = expand(checker, written);

    // Items may share a nested one, whose errors are dropped where it stands in an unused operand.
    if (list != nullptr || !isNested(checker, written)) lists.emplace(&written, list);
    return list;
}

Symbol* findBoundName(Checker& checker, std::string_view name) {
    const auto& bound = checker.compileTime().boundNames;
    if (bound.empty()) return nullptr;
    const auto found = bound.find(name.data());
    return found != bound.end() ? found->second : nullptr;
}

}  // namespace poly8::sema
