// Calls of generics and overloads. The arguments give the types, the types give the sub, and the sub gives a type to
// the arguments that had to wait for it. If the result's type is open, all but the first step wait for its receiver.
#include <algorithm>
#include <optional>
#include <utility>

#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

bool isFaulty(const Expression* argument) { return argument != nullptr && argument->isError(); }
bool isOpen(const Expression* argument) { return argument != nullptr && argument->open != nullptr; }

// An open argument takes the type that its parameter's variable would have if the argument were a literal. It then
// binds that variable like any other argument, since arithmetic on it may yet come to another type.
bool settleInferredArguments(Checker& checker, GenericCall& request) {
    if (std::ranges::none_of(request.arguments, isOpen)) return true;
    const std::optional<CallPlan> plan = checker.generics->plan(request);
    if (!plan) return false;

    for (size_t i = 0; i < request.arguments.size(); i++)
        if (isOpen(request.arguments[i]) && plan->parameters[i] != nullptr)
            request.arguments[i] = checker.settle(request.arguments[i], {plan->parameters[i]});
    return std::ranges::none_of(request.arguments, isFaulty);
}

const Expression* finishCall(Checker& checker, GenericCall request, const ast::Expressions& written) {
    Sub* sub = settleInferredArguments(checker, request) ? checker.generics->specialize(request) : nullptr;
    if (sub == nullptr) return checker.faulty(request.span);

    for (size_t i = 0; i < written.size(); i++) {
        const Expression*& argument = request.arguments[i];
        const Type* type = sub->parameters[i]->type;
        const bool hasWaited = argument == nullptr || isArrayLiteral(*written[i]);
        argument = hasWaited ? checker.item(*written[i], type) : checker.settle(argument, {type});
    }
    return checker.call(*sub, std::move(request.arguments), request.span);
}

}  // namespace

const Expression* Checker::callGeneric(Symbol& generic, const ast::Expression& written,
                                       const ast::Expressions& arguments) {
    GenericCall request{.callee = &generic, .span = written.span};
    for (const ast::TypeName* type : written.types) {
        if (!type->dimensions.empty()) return fail(type->span, "a type argument cannot be an array");
        request.typeArguments.push_back(elementType(*type));
    }

    // A list may be a struct's fields, and a sub's name its address, which only the parameter's type can tell.
    for (size_t i = 0; i < arguments.size(); i++) {
        const bool needsType = isArrayLiteral(*arguments[i]) || namesCode(*arguments[i]);
        const bool waits = needsType && !generics->infersFrom(request, i);
        request.arguments.push_back(waits ? nullptr : asDeclared(openValue(*arguments[i])));
    }
    if (std::ranges::any_of(request.arguments, isFaulty) || std::ranges::any_of(request.typeArguments, &Type::isError))
        return faulty(written.span);

    const std::optional<CallPlan> plan = generics->plan(request);
    if (!plan) return faulty(written.span);
    if (!plan->result) return finishCall(*this, std::move(request), arguments);

    const auto finish = [this, request, arguments](const Receivers& receivers) {
        GenericCall received = request;
        received.receivers = receivers;
        return finishCall(*this, std::move(received), arguments);
    };
    const bool hasOneResult = generic.syntax->as<ast::Sub>().results.size() == 1;
    return leaveOpen({*plan->result, finish}, hasOneResult ? plan->result->ownType(types) : types.none(), written.span);
}

}  // namespace poly8::sema
