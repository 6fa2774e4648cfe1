// All members get one integer type, the smallest that holds every value, and the enum is stored as that type. So the
// members and the enum are resolved together, whichever of them is needed first.
#include "frontend/sema/declarations/enums.hpp"

#include <algorithm>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/declarations/constants.hpp"
#include "frontend/sema/expressions/expressions.hpp"

namespace poly8::sema {
namespace {

// The symbol of each member, or null where the name was declared twice and belongs to the other declaration.
std::vector<Constant*> findMembers(const ast::Enum& declared, const Scope& scope) {
    std::vector<Constant*> members;
    for (const ast::Enum::Member& member : declared.members) {
        Symbol* symbol = scope.byName.at(enumMemberName(declared, member));
        members.push_back(symbol->span == member.name.span ? &symbol->as<Constant>() : nullptr);
    }
    return members;
}

// Null if the scope has something else of that name, for then the enum is no type.
Enum* findTypeName(const ast::Enum& declared, const Scope& scope) {
    const auto found = scope.byName.find(declared.name.text);
    const bool isThisEnum = found != scope.byName.end() && found->second->syntax == &declared;
    return isThisEnum ? &found->second->as<Enum>() : nullptr;
}

// A member without a value follows the one before it, and the first is 0.
std::vector<int64_t> checkValues(Checker& checker, const ast::Enum& declared, const std::vector<Constant*>& members) {
    std::vector<int64_t> values;
    for (size_t i = 0; i < members.size(); i++) {
        const ast::Enum::Member& member = declared.members[i];
        const int64_t next = values.empty() ? 0 : values.back() + 1;
        const int64_t value =
            member.value != nullptr ? constantInteger(checker, *member.value, "an enum value").value_or(next) : next;
        if (i > 0 && value < next) checker.report().error(member.name.span, "the values of an enum must increase");

        // Only a written value makes the members ulongs, and then none may be negative.
        const bool isUnsigned = values.empty() || values.front() >= 0;
        const bool mayBeUlong = isUnsigned && (member.value != nullptr || next > int64_t{INT32_MAX} + 1);
        const Type* widest = mayBeUlong && value > 0 ? checker.types.ulong() : checker.types.longInteger();
        if (!fits(value, *widest))
            checker.report().error(member.name.span,
                                   "the value " + std::to_string(value) + " does not fit in " + name(*widest));
        values.push_back(value);

        // Until the type is known, a later member can use this one as a literal: `TROLL = Kind::ORC + 2`.
        if (members[i] != nullptr) members[i]->value = checker.nodes().literal(value, member.name.span);
    }
    return values;
}

}  // namespace

void resolveMembers(Checker& checker, const ast::Enum& declared, Scope& scope) {
    // A value that names another member must not start on the enum again.
    const std::vector<Constant*> members = findMembers(declared, scope);
    for (Constant* member : members)
        if (member != nullptr) member->resolution = Progress::Done;

    // The values increase, so the ends are the extremes.
    const std::vector<int64_t> values = checkValues(checker, declared, members);
    const Type* integer = smallestType(checker.types, values.front(), values.back());

    Enum* typeName = findTypeName(declared, scope);
    if (typeName != nullptr) typeName->type = checker.types.newEnum(*typeName, integer);

    for (size_t i = 0; i < members.size(); i++) {
        if (members[i] == nullptr) continue;
        Expression* value = checker.nodes().integer(values[i], integer, members[i]->span);
        value->memberOf = typeName != nullptr ? typeName->type : nullptr;
        members[i]->value = value;
    }
}

const Type* enumType(Checker& checker, Enum& declared, Span span) {
    if (declared.type != nullptr) return declared.type;

    for (Constant* member : findMembers(declared.syntax->as<ast::Enum>(), *declared.parent))
        if (member != nullptr) checker.resolve(*member);
    if (declared.type != nullptr) return declared.type;
    return checker.failType(span, "the type " + inQuotes(declared.name) + " is needed to work out its own members");
}

std::vector<const Constant*> membersOf(const Type& enumeration) {
    const Symbol& declared = *enumeration.symbol;
    std::vector<const Constant*> members;
    for (const Constant* member : findMembers(declared.syntax->as<ast::Enum>(), *declared.parent))
        if (member != nullptr) members.push_back(member);
    return members;
}

const Type* enumOf(const Expression& value) { return value.type->is(TypeKind::Enum) ? value.type : value.memberOf; }

bool requireSameEnum(Checker& checker, const Expression& one, const Expression& other, Span span) {
    const Type* first = enumOf(one);
    const Type* second = enumOf(other);
    const bool hasValue = one.type == first || other.type == second;
    if (first == nullptr || second == nullptr || first == second || !hasValue) return true;

    checker.report().error(span, "the enums " + name(*first) + " and " + name(*second) +
                                     " cannot be compared; to compare their numbers, cast one with 'as " +
                                     name(*first->base()) + "'");
    return false;
}

// The items lose their enums as they are converted, so they are looked at beforehand. Checking one twice reports
// nothing twice.
bool requireSameEnum(Checker& checker, const Expression& value, const ast::Expression& choices) {
    if (!value.type->is(TypeKind::Enum)) return true;
    if (choices.kind == ast::ExpressionKind::Comprehension) return true;
    if (!isArrayLiteral(choices)) return requireSameEnum(checker, value, *checkValue(checker, choices), choices.span);

    return std::ranges::all_of(choices.operands,
                               [&](const ast::Expression* item) { return requireSameEnum(checker, value, *item); });
}

}  // namespace poly8::sema
