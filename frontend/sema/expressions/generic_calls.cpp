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
#include "frontend/sema/declarations/type_names.hpp"
#include "frontend/sema/expressions/calls.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"

namespace poly8::sema {
namespace {

// An argument that waits for its parameter's type is null.
bool isPoisonedArgument(const Expression* argument) { return argument != nullptr && argument->isError(); }
bool isOpenArgument(const Expression* argument) { return argument != nullptr && isOpen(argument); }

// A list may be a struct's fields, and a sub's name its address, which only the parameter's type can tell. Such an
// argument waits, unless that type is to be inferred from it.
void checkArguments(Checker& checker, GenericCall& call, const ast::Expressions& written) {
    for (size_t i = 0; i < written.size(); i++) {
        const bool needsType = isArrayLiteral(*written[i]) || checker.names().namesCode(*written[i]);
        const bool waits = needsType && !checker.generics().infersFrom(call, i);
        // A `const long` must bind its type variable to the type that it was declared with.
        call.arguments.push_back(waits ? nullptr : asDeclared(checker, checkOpenValue(checker, *written[i])));
    }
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
    for (size_t i = 0; i < written.size(); i++) {
        const Expression*& argument = call.arguments[i];
        const Type* type = sub->parameters[i]->type;
        const bool needsType = argument == nullptr || isArrayLiteral(*written[i]);
        argument = needsType ? checkArgument(checker, *written[i], type) : finalize(checker, argument, {type});
    }
    return makeCall(checker, *sub, std::move(call.arguments), call.span);
}

}  // namespace

const Expression* checkGenericCall(Checker& checker, Symbol& generic, const ast::Expression& written,
                                   const ast::Expressions& arguments) {
    GenericCall call{.callee = &generic, .span = written.span};
    for (const ast::TypeName* type : written.types) {
        if (!type->dimensions.empty()) return checker.fail(type->span, "a type argument cannot be an array");
        call.typeArguments.push_back(elementType(checker, *type));
    }

    // Step 1. Nothing can be inferred from what is poisoned.
    checkArguments(checker, call, arguments);
    if (std::ranges::any_of(call.arguments, isPoisonedArgument) ||
        std::ranges::any_of(call.typeArguments, &Type::isError))
        return checker.nodes().poison(written.span);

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

}  // namespace poly8::sema
