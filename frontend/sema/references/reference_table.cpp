// Made-up names and variables. They are in no scope's members, but assembly text has labels for them, so they must be
// unique.
#include "frontend/sema/references/reference_table.hpp"

#include "frontend/sema/checker.hpp"

namespace poly8::sema {

std::string_view uniqueName(Checker& checker, Scope& scope, const std::string& wanted) {
    const size_t count = ++checker.references().nameCounts[{&scope, wanted}];
    if (count == 1 && !scope.byName.contains(wanted)) return checker.nodes().keep(wanted);
    return uniqueName(checker, scope, wanted + "_" + std::to_string(count));
}

const Expression* hiddenVariable(Checker& checker, const std::string& stem, const Type* type, Span span) {
    Scope& scope = *checker.context().scope;
    auto& variable = checker.nodes().newSymbol<Variable>(uniqueName(checker, scope, stem), span, &scope);
    variable.type = type;
    variable.resolution = Progress::Done;
    variable.isUsed = true;
    variable.isAssigned = true;
    return checker.nodes().variable(variable, span);
}

std::string stemForOperand(std::string_view name, const Shape& shape, size_t operand) {
    const Type& type = *shape.operands[operand]->type;
    std::string_view purpose = "index";
    if (shape.place->is(ExpressionKind::Result))
        purpose = "value";
    else if (!type.isInteger())
        purpose = "address";
    else if (shape.place->is(ExpressionKind::Slice) && shape.place->operands.size() > 1 &&
             operand + 1 == shape.operands.size())
        purpose = "count";
    return std::string(name) + "__" + std::string(purpose);
}

}  // namespace poly8::sema
