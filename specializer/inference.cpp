#include "specializer/inference.hpp"

#include <algorithm>

#include "frontend/sema/numbers.hpp"

namespace poly8::specializer {
namespace {

using Kind = Pattern::Kind;
using sema::Expression;
using sema::ExpressionKind;
using sema::inQuotes;

// What the literals given for one variable need of it.
struct Literals {
    bool any = false;
    bool anyReal = false;
    uint32_t size = 1;
    int64_t lowest = 0;
    int64_t highest = 0;

    void add(const Expression& constant) {
        any = true;
        anyReal |= constant.is(ExpressionKind::Real);
        if (constant.literal == sema::Literal::Wide) size = std::max(size, 2U);
        lowest = std::min(lowest, constant.integer);
        highest = std::max(highest, constant.integer);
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

class Inference {
public:
    Inference(Checker& owner, const Signature& callee, const sema::GenericCall& request)
        : checker(owner),
          signature(callee),
          call(request),
          types(callee.variableCount()),
          binders(types.size()),
          literals(types.size()),
          listTypes(types.size()) {}

    std::optional<Inferred> run() {
        for (size_t i = 0; i < call.arguments.size(); i++)
            if (call.arguments[i] != nullptr && hasVariables(signature.parameters[i]) && !consider(i))
                return std::nullopt;
        for (const size_t index : ofEitherSign) {
            const Pattern& parameter = signature.parameters[index];
            const Type* type = call.arguments[index]->type;
            const Type* bound = types[parameter.variable];
            const bool agrees = bound != nullptr && bound->isInteger() && bound->scalarSize == type->scalarSize;
            if (!agrees && !bind(index, parameter, type)) return std::nullopt;
        }
        Inferred inferred;
        for (size_t variable = 0; variable < types.size(); variable++) {
            if (types[variable] != nullptr) continue;
            types[variable] = typeOfLiterals(variable);
            if (types[variable] == nullptr) return std::nullopt;
            const Pattern alone{.kind = Kind::Variable, .variable = variable};
            inferred.isBoundByLiterals |= signature.results == std::vector{alone};
        }
        inferred.types = std::move(types);
        return inferred;
    }

private:
    std::string variableName(size_t variable) const {
        return std::string(signature.syntax->typeVariables[variable].text);
    }

    bool consider(size_t index) {
        const Pattern& parameter = signature.parameters[index];
        const Expression& argument = *call.arguments[index];
        if (parameter.is(Kind::Pointer)) return considerPointer(index);
        if (parameter.is(Kind::Array) && parameter.parts[0].is(Kind::Variable)) {
            if (const sema::Variable* list = integerList(argument)) {
                const size_t variable = parameter.parts[0].variable;
                for (const Expression* each : list->data) literals[variable].add(*each);
                listTypes[variable] = list->type->element;
                return true;
            }
        }
        if (!parameter.is(Kind::Variable)) return bind(index, parameter, argument.type);
        if (isLiteral(&argument)) {
            literals[parameter.variable].add(argument);
            return true;
        }
        if (argument.hasEitherSign && argument.type->isInteger()) {
            ofEitherSign.push_back(index);
            return true;
        }
        const Type* type = argument.type;
        if (type->isAnyArray())
            type = type->isString ? checker.types.text() : checker.types.slice(type->element, false);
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
        checker.error(argument.span, checker.excerpt(argument.span) + " " + fact +
                                         ", whose low and high bytes no pointer can reach together; " + advice);
        return false;
    }

    bool bind(size_t index, const Pattern& pattern, const Type* type) {
        const Expression& argument = *call.arguments[index];
        Bindings found(types.size());
        if (!match(pattern, type, found)) {
            const ast::Parameter& parameter = signature.syntax->parameters[index];
            checker
                .error(argument.span, checker.excerpt(argument.span) + " has type " + name(*argument.type) +
                                          ", which does not match " + checker.excerpt(parameter.type->span))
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
        const auto shown = [&](size_t index) { return checker.excerpt(call.arguments[index]->span); };
        const auto canBeCast = [&](size_t index) { return signature.parameters[index].is(Kind::Variable); };
        std::string message = variableName(variable) + " must be one type, but " + shown(earlier) + " makes it " +
                              name(*earlierType) + " and " + shown(later) + " makes it " + name(*laterType);
        const bool widensEarlier =
            canBeCast(earlier) && (!canBeCast(later) || earlierType->scalarSize < laterType->scalarSize);
        if (earlierType->isScalar() && laterType->isScalar() && (widensEarlier || canBeCast(later)))
            message += "; cast " + shown(widensEarlier ? earlier : later) + " with 'as " +
                       name(*(widensEarlier ? laterType : earlierType)) + "'";
        checker.error(call.arguments[later]->span, std::move(message));
        return false;
    }

    const Type* typeOfLiterals(size_t variable) {
        const Literals& needs = literals[variable];
        if (needs.anyReal) return checker.types.real();
        if (const Type* listed = listTypes[variable]) {
            if (listed->scalarSize >= needs.size && fits(needs.lowest, *listed) && fits(needs.highest, *listed))
                return listed;
            return smallestType(checker.types, needs.lowest, needs.highest, std::max(needs.size, listed->scalarSize));
        }
        if (needs.any) return smallestType(checker.types, needs.lowest, needs.highest, needs.size);
        std::string example;
        for (const Type* type : types)
            example += (example.empty() ? "" : ", ") + (type != nullptr ? name(*type) : "ubyte");
        Diagnostic& error = checker.error(call.span, "no argument gives " + inQuotes(variableName(variable)) +
                                                         " a type; name the types in the call, as in " +
                                                         std::string(call.callee->name) + "<" + example + ">(...)");
        if (untypedAddress != nullptr) error.note(untypedAddress->span, "this does not say what it points to");
        return nullptr;
    }

    Checker& checker;
    const Signature& signature;
    const sema::GenericCall& call;
    // These four are by variable.
    Bindings types;
    std::vector<size_t> binders;  // the argument that gave the type
    std::vector<Literals> literals;
    Bindings listTypes;
    std::vector<size_t> ofEitherSign;  // arguments such as `w * w`, which take their sign from the others
    const Expression* untypedAddress = nullptr;
};

}  // namespace

std::optional<Inferred> infer(Checker& checker, const Signature& signature, const sema::GenericCall& call) {
    if (call.typeArguments.empty()) return Inference(checker, signature, call).run();
    if (call.typeArguments.size() == signature.variableCount()) return Inferred{call.typeArguments};
    checker
        .error(call.span, inQuotes(call.callee->name) + " takes " +
                              sema::counted(signature.variableCount(), "type argument") + ", not " +
                              std::to_string(call.typeArguments.size()) + "; give all of them or none")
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
