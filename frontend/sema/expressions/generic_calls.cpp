// Types flow both ways in such a call, so it takes three steps:
//
// 1. The arguments that have a type of their own are checked, and the specializer infers the type variables from them.
// 2. The specializer makes the sub for those types.
// 3. The sub's parameters give their types to the arguments that had to wait, such as lists.
//
// If only literals bind the type of the result, steps 2 and 3 are put off until the call's receiver is known.
//
// Terms:
// - An *open* value is one such as the generic call `factorial(6)`, whose integer type is still to be chosen by its
//   *receiver*, the place that takes it; `finalize` tells it that type and gives the real node.
// - A *poisoned* expression has the error type: its mistake has been reported, and must cause no second message.
// - A *specialization* is a generic sub's copy for one list of types.
// - `isDeclaredLong` marks a use of a `const long`, which calculates in the smallest type for its value; `asDeclared`
//   makes it a long again.
// - The *plan* is what inference says of the call before anything is specialized: the type for each parameter that is a
//   bare type variable, and a `result` if a receiver could still choose the result's type.
#include "frontend/sema/expressions/generic_calls.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/array_literals.hpp"
#include "frontend/sema/expressions/calls.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/generics/sub_arguments.hpp"
#include "frontend/sema/generics/type_arguments.hpp"
#include "frontend/sema/references/arguments.hpp"
#include "frontend/sema/references/slices.hpp"

namespace poly8::sema {
namespace {

// An argument that waits for its parameter's type is null.
bool isPoisonedArgument(const Expression* argument) { return argument != nullptr && argument->isError(); }
bool isOpenArgument(const Expression* argument) { return argument != nullptr && isOpen(argument); }

const ast::TypeName& parameterType(const GenericCall& call, size_t parameter) {
    return *call.callee->syntax->as<ast::Sub>().parameters[parameter].type;
}

// The N of a specialization's parameter `T[N] values`, if `written` names one. The specializer has left it in the type.
std::optional<int64_t> lengthOfParameter(Checker& checker, const ast::Expression& written) {
    const Symbol* named = checker.names().peek(written);
    if (named == nullptr || named->parent == nullptr || !named->parent->is(SymbolKind::Sub)) return std::nullopt;

    for (const ast::Parameter& parameter : named->parent->syntax->as<ast::Sub>().parameters)
        if (parameter.name.span == named->span && parameter.type->value != nullptr)
            return parameter.type->value->integer;
    return std::nullopt;
}

// The length of an array argument, if it is a constant. `argument` is null if it waits.
std::optional<int64_t> constantLength(Checker& checker, const ast::Expression& written, const Expression* argument) {
    if (argument == nullptr) return isArrayLiteral(written) ? literalLength(checker, written) : std::nullopt;
    if (argument->type->is(TypeKind::Array)) return argument->type->length;

    const bool hasCount = argument->is(ExpressionKind::Slice) && argument->operands.size() == 3;
    if (hasCount && argument->operands[2]->isConstant()) return argument->operands[2]->integer;
    return lengthOfParameter(checker, written);
}

// A list may be a struct's fields, a sub's name its address, and the numbers in an if-expression those of a distinct
// type, which only the parameter's type can tell. Such an argument waits, unless that type is to be inferred from it.
bool waitsForType(Checker& checker, const GenericCall& call, size_t parameter, const ast::Expression& written) {
    Generics& generics = checker.generics();
    if (written.kind == ast::ExpressionKind::If) return generics.expectsDeclaredType(call, parameter);
    if (isArrayLiteral(written))
        return !generics.infersFrom(call, parameter) || generics.expectsDeclaredType(call, parameter);
    return checker.names().namesCode(written) && !generics.infersFrom(call, parameter);
}

// Whether an argument waits may depend on the others, so those that never do are checked first. False after an error.
bool checkArguments(Checker& checker, GenericCall& call, const ast::Expressions& written) {
    call.arguments.resize(written.size());
    call.subs.resize(written.size());
    call.lengths.resize(written.size());

    bool isSound = true;
    const auto check = [&](size_t i) {
        const ast::TypeName& type = parameterType(call, i);
        if (type.base == ast::BaseType::Sub) {
            const std::optional<SubArgument> sub = checkSubArgument(checker, *written[i]);
            if (sub) call.subs[i] = *sub;
            isSound &= sub.has_value();
            return;
        }

        // A `const long` must bind its type variable to the type that it was declared with.
        if (!waitsForType(checker, call, i, *written[i]))
            call.arguments[i] = asDeclared(checker, checkOpenValue(checker, *written[i]));
        if (!type.dimensions.empty() && type.dimensions[0] != nullptr)
            call.lengths[i] = constantLength(checker, *written[i], call.arguments[i]);
    };

    std::vector<size_t> later;
    for (size_t i = 0; i < written.size(); i++) {
        if (written[i]->kind == ast::ExpressionKind::If || isArrayLiteral(*written[i]))
            later.push_back(i);
        else
            check(i);
    }
    for (const size_t i : later) check(i);
    return isSound && std::ranges::none_of(call.arguments, isPoisonedArgument);
}

// Whether `number` is the type with an enum's integer in the enum's place: `ubyte[]` for `Suit[4]`.
bool standsForEnum(const Type* number, const Type* type) {
    if (type->is(TypeKind::Enum)) return number == type->base();
    const bool areAlike =
        type->is(TypeKind::Pointer) ? number->is(TypeKind::Pointer) : type->isAnyArray() && number->is(TypeKind::Slice);
    return areAlike && standsForEnum(number->element, type->element);
}

// An overload serves an enum with the case for its integer type. An enum's value converts to that by itself, but a
// place, an array or a pointer must be seen as one of integers.
const Expression* asIntegers(Checker& checker, const Expression* argument, const Type* wanted) {
    const Type* type = argument->type;
    if (!standsForEnum(wanted, type)) return argument;
    if (type->is(TypeKind::Pointer)) return coerce(checker, argument, wanted);
    if (type->isScalar() && !argument->isPlace()) return argument;

    Expression* seen = checker.nodes().copy(argument);
    if (type->is(TypeKind::Array))
        seen->type = checker.types.array(wanted->element, type->length, type->layout, type->columns);
    else
        seen->type = type->is(TypeKind::Slice) ? checker.types.slice(wanted->element, type->layout) : wanted;
    return seen;
}

const Expression* callSpecialization(Checker& checker, Sub& sub, Expressions arguments,
                                     const std::vector<ast::Passing>& declared, Span span) {
    const bool isCase = sub.generic != nullptr && sub.generic->is(SymbolKind::Overload);
    for (size_t i = 0; i < arguments.size(); i++) {
        if (isCase) arguments[i] = asIntegers(checker, arguments[i], sub.parameters[i]->type);
        if (sub.takesReferences && declared[i] == ast::Passing::Value) arguments[i] = asValue(checker, arguments[i]);
    }
    return makeCall(checker, sub, std::move(arguments), span);
}

// In `larger(factorial(5), score)`, the open argument takes the type that T would have if it were a literal. It then
// binds T like any other argument, since arithmetic on it may yet come to another type. An open argument for which the
// plan has no type is finalized in step 3, by its parameter. False after an error.
bool finalizeInferredArguments(Checker& checker, GenericCall& call) {
    if (std::ranges::none_of(call.arguments, isOpenArgument)) return true;

    const std::optional<CallPlan> plan = checker.generics().plan(call);
    if (!plan) return false;

    for (size_t i = 0; i < call.arguments.size(); i++)
        if (isOpenArgument(call.arguments[i]) && plan->parameters[i] != nullptr)
            call.arguments[i] = finalize(checker, call.arguments[i], {plan->parameters[i]});
    return std::ranges::none_of(call.arguments, isPoisonedArgument);
}

// Steps 2 and 3.
const Expression* specializeAndCall(Checker& checker, GenericCall call, const ast::Expressions& written) {
    Sub* sub = finalizeInferredArguments(checker, call) ? checker.generics().specialize(call) : nullptr;
    if (sub == nullptr) return checker.nodes().poison(call.span);

    // A list that took part in inference is checked again, since other arguments may have chosen a wider element type.
    Expressions passed;
    std::vector<ast::Passing> passings;
    for (size_t i = 0; i < written.size(); i++) {
        if (call.subs[i].symbol != nullptr) continue;
        passings.push_back(call.callee->syntax->as<ast::Sub>().parameters[i].type->passing);

        const Expression* argument = call.arguments[i];
        const Type* type = sub->parameters[passed.size()]->type;
        const bool needsType = argument == nullptr || isArrayLiteral(*written[i]);
        passed.push_back(needsType ? checkArgument(checker, *written[i], type) : finalize(checker, argument, {type}));
    }
    return callSpecialization(checker, *sub, std::move(passed), passings, call.span);
}

}  // namespace

const Expression* checkGenericCall(Checker& checker, Symbol& generic, const ast::Expression& written,
                                   const ast::Expressions& arguments) {
    std::optional<std::vector<Binding>> typeArguments = checkTypeArguments(checker, generic, written.types);
    if (!typeArguments) return checker.nodes().poison(written.span);
    GenericCall call{.callee = &generic, .span = written.span, .typeArguments = std::move(*typeArguments)};

    // Step 1. Nothing can be inferred from what is poisoned.
    if (!checkArguments(checker, call, arguments)) return checker.nodes().poison(written.span);

    // Inference has reported the error if there is no plan.
    const std::optional<CallPlan> plan = checker.generics().plan(call);
    if (!plan) return checker.nodes().poison(written.span);
    if (!plan->result) return specializeAndCall(checker, std::move(call), arguments);

    // The continuation outlives this function, so it has its own copies.
    const auto finish = [&checker, call, arguments](const Receivers& receivers) {
        GenericCall received = call;
        received.receivers = receivers;
        return specializeAndCall(checker, std::move(received), arguments);
    };
    // Until it is finalized, the call has the type that it would get with no receiver. With several results it is Void,
    // as any such call is.
    const bool hasOneResult = generic.syntax->as<ast::Sub>().results.size() == 1;
    const Type* type = hasOneResult ? plan->result->defaultType(checker.types) : checker.types.none();
    return leaveOpen(checker, {*plan->result, finish}, type, written.span);
}

// The arguments must suit the parameter's own type, although the sub may be a case that takes more.
const Expression* checkSubParameterCall(Checker& checker, const ast::Expression& written,
                                        const ast::Expressions& arguments) {
    const ast::Expression& callee = *written.operands[0];
    const SubArgument bound = checker.generics().boundSub(callee.types[0]->substitute);
    const SubShape shape = bound.shape.value_or(SubShape{});

    const auto refuse = [&](const std::string& what) {
        return checker.fail(written.span, checker.report().excerpt(callee.span) + " takes " + what);
    };
    if (!written.types.empty()) return refuse("no type arguments, since it is a sub parameter");
    if (arguments.size() != shape.parameters.size())
        return refuse(counted(shape.parameters.size(), "argument") + ", not " + std::to_string(arguments.size()));

    Expressions passed;
    for (size_t i = 0; i < arguments.size(); i++) {
        const Type* type = shape.parameters[i];
        allowSlice(checker, *arguments[i]);
        const Expression* argument = checkArgument(checker, *arguments[i], type);
        const bool isCopied = shape.passings[i] == ast::Passing::Value && !type->is(TypeKind::Slice);
        passed.push_back(isCopied ? convert(checker, argument, type) : argument);
    }
    if (anyPoisoned(passed)) return checker.nodes().poison(written.span);

    Sub* sub = checker.generics().copyForLayouts(bound.symbol->as<Sub>(), passed, written.span);
    if (sub == nullptr) return checker.nodes().poison(written.span);
    return callSpecialization(checker, *sub, std::move(passed), shape.passings, written.span);
}

}  // namespace poly8::sema
