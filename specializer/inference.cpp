#include "specializer/inference.hpp"

#include <algorithm>

namespace poly8::specializer {
namespace {

using Kind = Pattern::Kind;
using sema::Expression;
using sema::ExpressionKind;
using sema::inQuotes;

using sema::IntegerConstraint;

// What the arguments without a type of their own say of one variable.
struct Hints {
    std::optional<IntegerConstraint> needs;
    bool hasReal = false;
    bool isList = false;         // the variable stands for an array, and `needs` are those of its elements
    bool hasEitherSign = false;  // only arguments such as `w * w` have bound it

    void add(const IntegerConstraint& more) {
        if (!needs) needs.emplace();
        needs->add(more);
    }
};

bool isLiteral(const Expression* value) { return value->isConstant() && value->literal != sema::Literal::No; }

// Null unless the argument is a list of integers, such as [1, 2].
const sema::Variable* integerList(const Expression& argument) {
    if (!argument.is(ExpressionKind::Variable)) return nullptr;
    const auto& variable = argument.symbol->as<sema::Variable>();
    const bool isList = variable.role == sema::Variable::Role::ArrayLiteral;
    return isList && variable.type->element->isInteger() ? &variable : nullptr;
}

IntegerConstraint needsOfList(const sema::Variable& list) {
    IntegerConstraint needs{.size = list.type->element->scalarSize, .preferred = list.type->element};
    for (const Expression* each : list.data) needs.add(IntegerConstraint::ofLiteral(*each));
    return needs;
}

class Inference {
public:
    Inference(CheckerServices& owner, Cases& known, const Signature& callee, const sema::GenericCall& request)
        : checker(owner),
          cases(known),
          signature(callee),
          call(request),
          types(callee.variableCount()),
          binders(types.size()),
          hints(types.size()),
          open(types.size()) {}

    std::optional<Inferred> run() {
        std::ranges::copy(call.typeArguments, types.begin());
        if (call.typeArguments.empty() && !considerArguments()) return std::nullopt;

        for (size_t variable = 0; variable < types.size(); variable++)
            if (!signature.defaults[variable] && !decide(variable)) return std::nullopt;
        for (size_t variable = 0; variable < types.size(); variable++) takeDefault(variable);

        Inferred inferred{std::move(types)};
        for (const Pattern& result : signature.results)
            if (result.is(Kind::Variable) && open[result.variable]) inferred.openResult = open[result.variable];
        return inferred;
    }

private:
    bool considerArguments() {
        for (size_t i = 0; i < call.arguments.size(); i++)
            if (call.arguments[i] != nullptr && hasVariables(signature.parameters[i]) && !consider(i)) return false;
        return std::ranges::all_of(ofEitherSign, [&](size_t index) { return considerEitherSign(index); }) &&
               std::ranges::all_of(lists, [&](size_t index) { return considerList(index); });
    }

    bool considerEitherSign(size_t index) {
        const Pattern& parameter = signature.parameters[index];
        const Type* type = call.arguments[index]->type;
        const Type* bound = types[parameter.variable];
        hints[parameter.variable].hasEitherSign |= bound == nullptr;
        const bool agrees = bound != nullptr && bound->isInteger() && bound->scalarSize == type->scalarSize;
        return agrees || bind(index, parameter, type);
    }

    // A list of numbers for a parameter `T` adapts to an array that another argument gives, and to nothing else.
    bool considerList(size_t index) {
        const Pattern& parameter = signature.parameters[index];
        const sema::Variable& list = *integerList(*call.arguments[index]);
        const Type* bound = types[parameter.variable];
        if (bound != nullptr)
            return bound->isAnyArray() || bind(index, parameter, checker.types().slice(list.type->element, false));

        hints[parameter.variable].add(needsOfList(list));
        hints[parameter.variable].isList = true;
        return true;
    }

    std::string variableName(size_t variable) const {
        return std::string(signature.syntax->typeVariables[variable].text);
    }

    bool consider(size_t index) {
        const Pattern& parameter = signature.parameters[index];
        const Expression& argument = *call.arguments[index];
        if (parameter.is(Kind::Pointer)) return considerPointer(index);

        const sema::Variable* list = integerList(argument);
        if (list != nullptr && parameter.is(Kind::Array) && parameter.parts[0].is(Kind::Variable)) {
            hints[parameter.parts[0].variable].add(needsOfList(*list));
            return true;
        }
        if (!parameter.is(Kind::Variable)) return bind(index, parameter, argument.type);

        if (argument.open != nullptr || isLiteral(&argument)) {
            Hints& hint = hints[parameter.variable];
            hint.add(argument.open != nullptr ? argument.open->constraint : IntegerConstraint::ofLiteral(argument));
            hint.hasReal |= argument.is(ExpressionKind::Real);
            return true;
        }
        if (list != nullptr) {
            lists.push_back(index);
            return true;
        }
        if (argument.hasEitherSign && argument.type->isInteger()) {
            ofEitherSign.push_back(index);
            return true;
        }
        const Type* type = argument.type;
        if (type->isAnyArray())
            type = type->isString ? checker.types().text() : checker.types().slice(type->element, false);
        return (type->isAnyArray() || checker.requireScalar(type, argument.span, "an argument")) &&
               bind(index, parameter, type);
    }

    bool considerPointer(size_t index) {
        const Pattern& target = signature.parameters[index].parts[0];
        const Expression& argument = *call.arguments[index];
        if (argument.type->is(TypeKind::Pointer)) return bind(index, target, argument.type->element);
        const bool takesAddress = argument.is(ExpressionKind::AddressOf) && argument.op == ast::Operator::Address;
        if (!takesAddress && !argument.type->isAnyArray()) {
            untypedAddress = &argument;
            return true;
        }
        const Expression& place = takesAddress ? *argument.operands[0] : argument;
        if (place.type->isSplit)
            return refuseSplit(argument, "is a split array",
                               "take it as " + targetName(index) + "[], or declare it @nosplit");
        if (place.is(ExpressionKind::Element) && place.operands[0]->type->isSplit)
            return refuseSplit(argument, "lies in a split array", "declare the array @nosplit");
        return bind(index, target, place.type->isAnyArray() ? place.type->element : place.type);
    }

    std::string targetName(size_t index) const {
        const Pattern& target = signature.parameters[index].parts[0];
        return target.is(Kind::Variable) ? variableName(target.variable) : "T";
    }

    bool refuseSplit(const Expression& argument, const std::string& fact, const std::string& advice) {
        checker.report().error(argument.span, checker.report().excerpt(argument.span) + " " + fact +
                                                  ", whose low and high bytes no pointer can reach together; " +
                                                  advice);
        return false;
    }

    bool bind(size_t index, const Pattern& pattern, const Type* type) {
        const Expression& argument = *call.arguments[index];
        Bindings found(types.size());
        if (!match(pattern, type, found)) {
            const ast::Parameter& parameter = signature.syntax->parameters[index];
            checker.report()
                .error(argument.span, checker.report().excerpt(argument.span) + " has type " + name(*argument.type) +
                                          ", which does not match " + checker.report().excerpt(parameter.type->span))
                .note(parameter.name.span, "the parameter is declared here");
            return false;
        }
        for (size_t variable = 0; variable < types.size(); variable++) {
            if (found[variable] == nullptr || found[variable] == types[variable]) continue;
            if (types[variable] != nullptr) return reportConflict(variable, index, found[variable]);
            types[variable] = found[variable];
            binders[variable] = index;
        }
        return true;
    }

    bool reportConflict(size_t variable, size_t later, const Type* laterType) {
        const size_t earlier = binders[variable];
        const Type* earlierType = types[variable];
        const auto shown = [&](size_t index) { return checker.report().excerpt(call.arguments[index]->span); };
        const auto canBeCast = [&](size_t index) { return signature.parameters[index].is(Kind::Variable); };
        std::string message = variableName(variable) + " must be one type, but " + shown(earlier) + " makes it " +
                              name(*earlierType) + " and " + shown(later) + " makes it " + name(*laterType);
        const bool widensEarlier =
            canBeCast(earlier) && (!canBeCast(later) || earlierType->scalarSize < laterType->scalarSize);
        if (earlierType->isScalar() && laterType->isScalar() && (widensEarlier || canBeCast(later)))
            message += "; cast " + shown(widensEarlier ? earlier : later) + " with 'as " +
                       name(*(widensEarlier ? laterType : earlierType)) + "'";
        checker.report().error(call.arguments[later]->span, std::move(message));
        return false;
    }

    // Gives a type to a variable that has no default.
    bool decide(size_t variable) {
        const Hints& hint = hints[variable];
        const Type*& type = types[variable];
        if (hint.hasEitherSign) {
            open[variable] = hint.needs.value_or(IntegerConstraint{});
            open[variable]->size = type->scalarSize;
            open[variable]->onlySignIsOpen = true;
            open[variable]->preferred = type;
        } else if (type != nullptr) {
            return true;
        } else if (!hint.needs) {
            return reportUnbound(variable);
        } else if (hint.isList) {
            type = checker.types().slice(hint.needs->defaultType(checker.types()), false);
        } else if (hint.hasReal) {
            type = checker.types().real();
        } else {
            open[variable] = hint.needs;
        }

        if (open[variable]) type = choose(variable);
        return true;
    }

    // The widest that receives a result of this type.
    const Type* receiverOf(size_t variable) const {
        const Pattern alone{.kind = Kind::Variable, .variable = variable};
        const Type* widest = nullptr;
        for (size_t i = 0; i < std::min(call.receivers.size(), signature.results.size()); i++) {
            const Type* receiver = signature.results[i] == alone ? call.receivers[i] : nullptr;
            if (receiver != nullptr && (widest == nullptr || receiver->scalarSize > widest->scalarSize))
                widest = receiver;
        }
        return widest;
    }

    const Type* choose(size_t variable) {
        const IntegerConstraint& needs = *open[variable];
        const Type* receiver = receiverOf(variable);
        const Type* type = needs.isMetBy(receiver) ? receiver : needs.defaultType(checker.types());
        if (!needs.onlySignIsOpen || hasCasesFor(variable, type)) return type;

        const Type* otherSign = checker.types().integer(type->scalarSize, !type->isSigned);
        return needs.isMetBy(otherSign) && hasCasesFor(variable, otherSign) ? otherSign : type;
    }

    bool hasCasesFor(size_t variable, const Type* type) {
        if (call.callee->is(sema::SymbolKind::Overload)) return cases.find(*call.callee, type).chosen != nullptr;
        const Pattern alone{.kind = Kind::Variable, .variable = variable};
        return std::ranges::all_of(signature.requirements, [&](const Requirement& requirement) {
            return requirement.type != alone || cases.find(*requirement.overload, type).chosen != nullptr;
        });
    }

    // For R = T: a receiver to which T widens, or else T.
    void takeDefault(size_t variable) {
        if (types[variable] != nullptr) return;
        const size_t source = *signature.defaults[variable];
        takeDefault(source);

        // In `byte total = sum([1, 2])` the literals have to adapt first.
        const Type* receiver = receiverOf(variable);
        const bool sourceAdapts = open[source] && open[source]->isMetBy(receiver) && receiverOf(source) == nullptr;
        if (sourceAdapts && !IntegerConstraint::wideningOf(*types[source]).isMetBy(receiver)) types[source] = receiver;

        types[variable] = types[source];
        if (!types[source]->isInteger()) return;
        open[variable] = IntegerConstraint::wideningOf(*types[source]);
        types[variable] = choose(variable);
    }

    bool reportUnbound(size_t variable) {
        std::string example;
        for (const Type* type : types)
            example += (example.empty() ? "" : ", ") + (type != nullptr ? name(*type) : "ubyte");
        Diagnostic& error =
            checker.report().error(call.span, "no argument gives " + inQuotes(variableName(variable)) +
                                                  " a type; name the types in the call, as in " +
                                                  std::string(call.callee->name) + "<" + example + ">(...)");
        if (untypedAddress != nullptr) error.note(untypedAddress->span, "this does not say what it points to");
        return false;
    }

    CheckerServices& checker;
    Cases& cases;
    const Signature& signature;
    const sema::GenericCall& call;

    // These four are by variable.
    Bindings types;
    std::vector<size_t> binders;  // the argument that gave the type
    std::vector<Hints> hints;
    std::vector<std::optional<IntegerConstraint>> open;  // what a receiver must meet to choose the type

    // Arguments that are looked at after the others.
    std::vector<size_t> ofEitherSign;  // such as `w * w`
    std::vector<size_t> lists;
    const Expression* untypedAddress = nullptr;
};

}  // namespace

std::optional<Inferred> infer(CheckerServices& checker, Cases& cases, const Signature& signature,
                              const sema::GenericCall& call) {
    // Variables with defaults may be left out at the end.
    const size_t given = call.typeArguments.size();
    size_t fewest = signature.variableCount();
    while (fewest != 0 && signature.defaults[fewest - 1]) fewest--;
    if (given == 0 || (fewest <= given && given <= signature.variableCount()))
        return Inference(checker, cases, signature, call).run();

    checker.report()
        .error(call.span, inQuotes(call.callee->name) + " takes " +
                              sema::counted(signature.variableCount(), "type argument") + ", not " +
                              std::to_string(given) + "; give all of them or none")
        .note(call.callee->span, "it is declared here");
    return std::nullopt;
}

bool listBindsTypes(const Signature& signature, size_t parameter) {
    const Pattern& pattern = signature.parameters[parameter];
    if (!pattern.is(Kind::Pointer)) return hasVariables(pattern);
    const Pattern& target = pattern.parts[0];
    const auto hasIt = [&](const Pattern& other) { return mentions(other, target.variable); };
    return target.is(Kind::Variable) && std::ranges::count_if(signature.parameters, hasIt) == 1;
}

}  // namespace poly8::specializer
