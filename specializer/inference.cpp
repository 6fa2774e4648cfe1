// Infers a call's types. An argument with a type of its own is matched with its parameter's pattern, and is never
// converted to agree with another. A literal has no such type and adapts, so the evidence is taken in order of
// strength. With `sub larger(T a, T b) -> T generic(T)`:
//
//  1. Types that the call names                      larger<long>(a, 3)          the arguments are not looked at
//  2. Arguments with a type of their own             larger(score, 3)            T = uword, as `score` is
//  3. Arguments that have a size, but either sign    larger(w * w, w * w)        T is a word or a uword
//     and an enum's members                          larger(suit, Suit::CLUBS)   T = Suit; two members make a ubyte
//  4. The receiver: the place that takes the result  long n = larger(3, 200)     T = long
//  5. The literals alone                             var n = larger(3, 200)      T = ubyte, the first to hold both
//
// A variable with a default, the R of `generic(T, R = T)`, is in no parameter, so 2, 3 and 5 never apply to it. Unless
// the call names it, it is T, or a receiver that T widens to.
//
// A variable whose integer type is still to be chosen after the arguments is called "open". It has a constraint, such
// as "holds 3 and 200", and a receiver chooses its type only by meeting that.
//
// A plain sub, given for a sub parameter, has types of its own. A constant, the N of `Queue<T, N>` or `T[N]`, comes
// only from 1 or 2.
//
// Whether each literal fits the type is not checked here: the checker converts the arguments afterwards.
//
// A "pattern" is a parameter's type, with the variables in it. An "overload" is a signature without a body, and a
// "case" is its body for one type. The "checker" is the type checker, which has typed the arguments and asks for this.
#include "specializer/inference.hpp"

#include <algorithm>

#include "specializer/adapting_arguments.hpp"
#include "specializer/sub_shapes.hpp"

namespace poly8::specializer {
namespace {

using Kind = Pattern::Kind;
using sema::Expression;
using sema::ExpressionKind;
using sema::inQuotes;
using sema::IntegerConstraint;

// What is known of one variable.
struct Unknown {
    const Type* type = nullptr;
    std::optional<int64_t> value;  // of a constant
    size_t boundBy = 0;            // the argument that gave it, for the error if another disagrees
    bool hasEitherSign = false;    // only arguments such as `w * w` gave it, so only its size is certain

    const Expression* arrayOfAnyLength = nullptr;  // an argument for `T[N]` that could not give the N

    // From the literals, in case no other argument gives a type.
    std::optional<IntegerConstraint> literals;
    bool hasFloatLiteral = false;
    bool isList = false;  // the variable stands for an array, and `literals` are its elements

    std::optional<IntegerConstraint> open;  // if it is open: what a receiver must meet to choose the type

    Binding binding() const { return {.type = type, .value = value}; }

    void set(const Binding& binding) {
        type = binding.type;
        value = binding.value;
    }

    void addLiterals(const IntegerConstraint& more) {
        if (!literals) literals.emplace();
        literals->add(more);
    }
};

// The array of a list of integers; null for any other argument.
const sema::Variable* integerList(const Expression& argument) {
    return isList(argument) && argument.type->element->isInteger() ? &argument.symbol->as<sema::Variable>() : nullptr;
}

// A list keeps the element type that it has alone, unless another that is at least as large and holds it is wanted.
IntegerConstraint constraintOfList(const sema::Variable& list) {
    IntegerConstraint constraint{.size = list.type->element->scalarSize, .preferred = list.type->element};
    for (const Expression* each : list.data) constraint.add(IntegerConstraint::ofLiteral(*each));
    return constraint;
}

bool isJustVariable(const Pattern& pattern, size_t variable) {
    return pattern.is(Kind::Variable) && pattern.variable == variable;
}

// An `index` is that of an argument and its parameter. The steps that can fail report why, and return false.
class Inference {
public:
    Inference(CheckerServices& owner, Cases& table, const Signature& callee, const sema::GenericCall& request)
        : checker(owner), cases(table), signature(callee), call(request), unknowns(callee.variableCount()) {}

    std::optional<Inferred> run() {
        for (size_t variable = 0; variable < call.typeArguments.size(); variable++)
            unknowns[variable].set(call.typeArguments[variable]);
        if (call.typeArguments.empty() && !considerArguments()) return std::nullopt;

        // A default needs the type of another variable, so the variables without a default are decided first. One with
        // a default needs no `decide`: readSignature refuses a default for a variable that is in a parameter, so no
        // argument has given it literals or an open sign.
        for (size_t variable = 0; variable < unknowns.size(); variable++)
            if (!signature.defaults[variable] && !decide(variable)) return std::nullopt;
        for (size_t variable = 0; variable < unknowns.size(); variable++) applyDefault(variable);

        Inferred inferred{.bindings = known()};

        // The checker may not have seen the receiver yet. If a result is open, it puts the call off, and has it
        // inferred anew once the receivers are known. It reads the constraint itself only for a call with one result,
        // which can be an operand, as in `factorial(6) + 1`. With several results it matters only that some result is
        // open, so any one constraint serves, and the last happens to stay.
        for (const Pattern& result : signature.results)
            if (result.is(Kind::Variable) && unknowns[result.variable].open)
                inferred.openResult = unknowns[result.variable].open;
        return inferred;
    }

private:
    Bindings known() const {
        Bindings bindings;
        bindings.reserve(unknowns.size());
        for (const Unknown& unknown : unknowns) bindings.push_back(unknown.binding());
        return bindings;
    }

    // ---- What the arguments say

    bool considerArguments() {
        // A null argument is one that the checker cannot type before it knows the parameter's type, such as a list that
        // may be a struct's fields (see infersFromList). So it has no type to give.
        for (size_t index = 0; index < call.arguments.size(); index++) {
            if (signature.parameters[index].hasLength() && !considerLength(index)) return false;
            if (call.arguments[index] == nullptr || !hasVariables(signature.parameters[index])) continue;
            if (!considerArgument(index)) return false;
        }
        for (size_t index = 0; index < call.subs.size(); index++)
            if (!considerSub(index)) return false;

        // These adapt to the others, so they come last. Then the order of the arguments makes no difference.
        return std::ranges::all_of(memberArguments, [&](size_t index) { return considerMember(index); }) &&
               std::ranges::all_of(eitherSignArguments, [&](size_t index) { return considerEitherSign(index); }) &&
               std::ranges::all_of(listArguments, [&](size_t index) { return considerList(index); });
    }

    bool considerArgument(size_t index) {
        const Pattern& parameter = signature.parameters[index];
        const Expression& argument = *call.arguments[index];
        if (signature.passing(index) == ast::Passing::Reference && !parameter.is(Kind::Array))
            return considerForReference(index);
        if (parameter.is(Kind::Variable)) return considerForVariable(index);
        if (parameter.is(Kind::Pointer)) return considerForPointer(index);

        // For `T[] values`, the elements of `[1, 2]` are literals for T. So `find([1, 2], key)` takes the key's type.
        const sema::Variable* list = integerList(argument);
        if (list != nullptr && parameter.is(Kind::Array) && parameter.parts[0].is(Kind::Variable)) {
            unknowns[parameter.parts[0].variable].addLiterals(constraintOfList(*list));
            return true;
        }
        return bind(index, parameter, argument.type);
    }

    // The parameter is `T[N] values`. Whether the array has the length that it should is tested afterwards, as it must
    // be where the call names N, or the length is a formula.
    bool considerLength(size_t index) {
        const Pattern& length = signature.parameters[index].parts[1];
        if (!length.is(Kind::Variable)) return true;
        if (!call.lengths[index]) {
            if (call.arguments[index] != nullptr) unknowns[length.variable].arrayOfAnyLength = call.arguments[index];
            return true;
        }
        return bindVariable(length.variable, index, {checker.types().longInteger(), call.lengths[index]});
    }

    // A generic or an overload gives nothing: it is made to fit afterwards.
    bool considerSub(size_t index) {
        const sema::SubArgument& argument = call.subs[index];
        if (!argument.shape) return true;

        const Pattern& parameter = signature.parameters[index];
        Bindings found = known();
        if (!match(parameter, *argument.shape, found)) {
            reportWrongSub(checker, argument, spell(parameter, signature.syntax->typeVariables, known()));
            return false;
        }
        return bindAll(index, found);
    }

    // A `ref` names a place of exactly its type, so nothing adapts. The checker refuses what is no place.
    bool considerForReference(size_t index) {
        const Expression& argument = *call.arguments[index];
        if (argument.type->isAnyArray()) {
            checker.report().error(argument.span, quoteArgument(index) +
                                                      " is an array, which no 'ref' can name; take it " +
                                                      "as T[], which refers to the caller's array");
            return false;
        }
        const bool canWait = isLiteral(argument) && signature.parameters[index].is(Kind::Variable);
        return canWait ? considerForVariable(index) : bind(index, signature.parameters[index], argument.type);
    }

    // The parameter is `T value`.
    bool considerForVariable(size_t index) {
        const Pattern& parameter = signature.parameters[index];
        const Expression& argument = *call.arguments[index];
        Unknown& unknown = unknowns[parameter.variable];

        // `argument.open` is set for a value whose integer type still waits for its receiver, such as `factorial(5)`.
        // It adapts as a literal does, within the constraint that it brings.
        if (argument.open != nullptr || isLiteral(argument)) {
            unknown.addLiterals(argument.open != nullptr ? argument.open->constraint
                                                         : IntegerConstraint::ofLiteral(argument));
            if (argument.is(ExpressionKind::Real)) unknown.hasFloatLiteral = true;
            return true;
        }

        if (integerList(argument) != nullptr) {
            listArguments.push_back(index);
            return true;
        }
        if (argument.memberOf != nullptr) {
            memberArguments.push_back(index);
            return true;
        }
        if (argument.hasEitherSign && argument.type->isInteger()) {
            eitherSignArguments.push_back(index);
            return true;
        }
        return bind(index, parameter, asPassed(argument.type));
    }

    // A string is passed as a ^^ubyte, and an array by reference.
    const Type* asPassed(const Type* type) {
        if (!type->isAnyArray()) return type;
        return type->isString ? checker.types().text() : arrayOf(type->element);
    }

    // A variable's type has no length, and does not say whether the array is split (stored as all its low bytes, then
    // all its high bytes), so that all arrays of one element type agree. The layouts do need different code: the cache
    // of specializations (cache.hpp) looks at the arguments itself, and makes a copy of the sub for each.
    const Type* arrayOf(const Type* element) { return checker.types().slice(element); }

    // The parameter is `^^T address`, or a pointer to some other pattern.
    bool considerForPointer(size_t index) {
        const Pattern& target = signature.parameters[index].parts[0];
        const Expression& argument = *call.arguments[index];
        if (argument.type->is(TypeKind::Pointer)) return bind(index, target, argument.type->element);

        // `&x` is an untyped address in Prog8, but it shows what it points to, as an array does. Of the other AddressOf
        // operators, `&&x` is a typed pointer and was handled above, and `&<x` and `&>x` point to one half of a split
        // array, where no whole element lies. Those two, like `$c000` or any other number, give nothing, and are
        // remembered for the error in case no other argument does.
        const bool takesAddress = argument.is(ExpressionKind::AddressOf) && argument.op == ast::Operator::Address;
        if (!takesAddress && !argument.type->isAnyArray()) {
            untypedAddress = &argument;
            return true;
        }

        // The two bytes of a split array's element lie apart, so a pointer to it would read the wrong ones.
        const Expression& place = takesAddress ? *argument.operands[0] : argument;
        if (place.type->isSplit()) {
            const std::string element = target.is(Kind::Variable) ? variableName(target.variable) : "T";
            return reportSplit(argument, "is a split array", "take it as " + element + "[], or declare it @nosplit");
        }
        if (place.is(ExpressionKind::Element) && place.operands[0]->type->isSplit())
            return reportSplit(argument, "lies in a split array", "declare the array @nosplit");
        if (!hasAddress(place)) {
            checker.report().error(argument.span,
                                   quoteArgument(index) + " has no address, since the compiler lays out " +
                                       "an array of structs; take it as T[] or 'ref', or declare the array @nosplit");
            return false;
        }

        return bind(index, target, place.type->isAnyArray() ? place.type->element : place.type);
    }

    // `Suit::CLUBS` is an integer, unless another argument has made the variable a Suit.
    bool considerMember(size_t index) {
        const Pattern& parameter = signature.parameters[index];
        const Expression& member = *call.arguments[index];
        return unknowns[parameter.variable].type == member.memberOf || bind(index, parameter, member.type);
    }

    // With `word w`, Prog8 lets `w * w` be a word or a uword. So it agrees with any integer of its size, and if it is
    // the first to bind the variable, the sign stays open.
    bool considerEitherSign(size_t index) {
        const Pattern& parameter = signature.parameters[index];
        const Type* type = call.arguments[index]->type;
        Unknown& unknown = unknowns[parameter.variable];

        if (unknown.type == nullptr)
            unknown.hasEitherSign = true;
        else if (unknown.type->isInteger() && unknown.type->scalarSize == type->scalarSize)
            return true;
        return bind(index, parameter, type);
    }

    // `[1, 2]` for a parameter `T value`.
    bool considerList(size_t index) {
        const Pattern& parameter = signature.parameters[index];
        const sema::Variable& list = *integerList(*call.arguments[index]);
        Unknown& unknown = unknowns[parameter.variable];

        if (unknown.type == nullptr) {
            unknown.addLiterals(constraintOfList(list));
            unknown.isList = true;
            return true;
        }

        // It adapts to any array that another argument has given. With anything else, `bind` reports the conflict.
        return unknown.type->isAnyArray() || bind(index, parameter, arrayOf(list.type->element));
    }

    // Matches `type`, which comes from the argument, with `pattern`, which is its parameter or a part of that.
    bool bind(size_t index, const Pattern& pattern, const Type* type) {
        // The match starts from nothing, so that an argument of the wrong form is told from one that only disagrees
        // with an earlier argument. They get different errors.
        Bindings found(unknowns.size());
        if (!match(pattern, type, found)) return reportMismatch(index);
        return bindAll(index, found);
    }

    bool bindAll(size_t index, const Bindings& found) {
        for (size_t variable = 0; variable < unknowns.size(); variable++)
            if (found[variable].type != nullptr && !bindVariable(variable, index, found[variable])) return false;
        return true;
    }

    bool bindVariable(size_t variable, size_t index, const Binding& found) {
        Unknown& unknown = unknowns[variable];
        if (unknown.type != nullptr) return agree(unknown.binding(), found) || reportConflict(variable, index, found);

        unknown.set(found);
        unknown.boundBy = index;
        return true;
    }

    // ---- Choosing what the arguments left open

    // Gives a type to a variable that has no default.
    bool decide(size_t variable) {
        Unknown& unknown = unknowns[variable];

        // `larger(w * w, 5)`: the size is fixed, and the sign must suit the literals.
        if (unknown.hasEitherSign) {
            IntegerConstraint constraint = unknown.literals.value_or(IntegerConstraint{});
            constraint.size = unknown.type->scalarSize;
            constraint.onlySignIsOpen = true;
            constraint.preferred = unknown.type;
            chooseOpenType(variable, constraint);
            return true;
        }

        if (unknown.type != nullptr) return true;
        if (!unknown.literals) return reportUnbound(variable);

        // Only literals are left. A receiver may choose among integers, but has no say about a list or a float.
        if (unknown.isList)
            unknown.type = arrayOf(unknown.literals->defaultType(checker.types()));
        else if (unknown.hasFloatLiteral)
            unknown.type = checker.types().real();
        else
            chooseOpenType(variable, *unknown.literals);
        return true;
    }

    // Marks the variable as open, and gives it the receiver's type if that meets the constraint, or else the default.
    void chooseOpenType(size_t variable, const IntegerConstraint& constraint) {
        const Type* receiver = receiverOf(variable);
        const Type* type = constraint.isMetBy(receiver) ? receiver : constraint.defaultType(checker.types());

        // `show(w * w)` should work where `show` has a case for only one of word and uword.
        if (constraint.onlySignIsOpen && !hasCasesFor(variable, type)) {
            const Type* otherSign = checker.types().integer(type->scalarSize, !type->isSigned);
            if (constraint.isMetBy(otherSign) && hasCasesFor(variable, otherSign)) type = otherSign;
        }

        unknowns[variable].open = constraint;
        unknowns[variable].type = type;
    }

    // The type that is expected of a result `T`, or null. Of several such results, as in `-> T, T`, the widest decides,
    // so that no receiver gets a value that has overflowed a narrower type. A narrower receiver beside it is then
    // refused by the checker. All receivers are integers here: the checker passes a float as a long, and a pointer as
    // the integer of its size.
    const Type* receiverOf(size_t variable) const {
        const Type* widest = nullptr;
        for (size_t i = 0; i < std::min(call.receivers.size(), signature.results.size()); i++) {
            const Type* receiver = call.receivers[i];
            if (receiver == nullptr || !isJustVariable(signature.results[i], variable)) continue;
            if (widest == nullptr || receiver->scalarSize > widest->scalarSize) widest = receiver;
        }
        return widest;
    }

    // Whether the cases exist that the call would need with this type: its own if it calls an overload, and otherwise
    // one for each `requires(show(T))`. This only guides a choice; the requirements are checked in full afterwards.
    bool hasCasesFor(size_t variable, const Type* type) {
        const auto hasCase = [&](const sema::Symbol& overload) { return cases.find(overload, type).chosen != nullptr; };
        if (call.callee->is(sema::SymbolKind::Overload)) return hasCase(*call.callee);

        return std::ranges::all_of(signature.requirements, [&](const Requirement& requirement) {
            return !isJustVariable(requirement.type, variable) || hasCase(*requirement.overload);
        });
    }

    // For the R of `sub sum(T[] values) -> R generic(T, R = T)`, unless the call names it. R is the receiver's type if
    // T widens to that, so that `uword total = sum(bytes)` adds in uwords. Otherwise it is T.
    void applyDefault(size_t variable) {
        Unknown& unknown = unknowns[variable];
        if (unknown.type != nullptr) return;

        // The source may have a default itself. The signature has no cycle of them.
        const size_t sourceVariable = *signature.defaults[variable];
        applyDefault(sourceVariable);
        Unknown& source = unknowns[sourceVariable];
        if (source.value) return unknown.set(source.binding());

        // In `byte total = sum([1, 2])`, the literals have made T a ubyte, which does not widen to a byte. But T is
        // open, and has no receiver of its own, so it can follow R's.
        const Type* receiver = receiverOf(variable);

        // It does so only where the type that it has would not widen to the receiver's.
        const bool sourceCanFollow =
            source.open && source.open->isMetBy(receiver) && receiverOf(sourceVariable) == nullptr;
        if (sourceCanFollow && !IntegerConstraint::wideningOf(*source.type).isMetBy(receiver)) source.type = receiver;

        // A calculation on an enum gives its integer, so R is the enum only for a receiver that needs it.
        const bool isEnum = source.type->is(TypeKind::Enum);
        if (source.type->isInteger() || isEnum)
            chooseOpenType(variable, IntegerConstraint::wideningOf(*source.type->base()));
        if (unknown.type == nullptr || (isEnum && receiver == source.type)) unknown.type = source.type;
    }

    // ---- Errors. Each returns false.

    std::string variableName(size_t variable) const {
        return std::string(signature.syntax->typeVariables[variable].text);
    }

    // A list that waits for its type has no node yet.
    Span spanOf(size_t index) const {
        if (call.arguments[index] != nullptr) return call.arguments[index]->span;
        return call.subs[index].symbol != nullptr ? call.subs[index].span : call.span;
    }

    std::string quoteArgument(size_t index) { return checker.report().excerpt(spanOf(index)); }

    bool reportMismatch(size_t index) {
        const Expression& argument = *call.arguments[index];
        const ast::Parameter& parameter = signature.syntax->parameters[index];
        checker.report()
            .error(argument.span, quoteArgument(index) + " has type " + name(*argument.type) +
                                      ", which does not match " + checker.report().excerpt(parameter.type->span))
            .note(parameter.name.span, "the parameter is declared here");
        return false;
    }

    bool reportSplit(const Expression& argument, const std::string& fact, const std::string& advice) {
        checker.report().error(argument.span, checker.report().excerpt(argument.span) + " " + fact +
                                                  ", whose low and high bytes no pointer can reach together; " +
                                                  advice);
        return false;
    }

    // `later` is the argument that disagrees with the one that bound the variable.
    bool reportConflict(size_t variable, size_t later, const Binding& found) {
        const size_t earlier = unknowns[variable].boundBy;
        const Type* earlierType = unknowns[variable].type;
        const Type* laterType = found.type;
        std::string message = variableName(variable) + (found.value ? " must have one value" : " must be one type") +
                              ", but " + quoteArgument(earlier) + " makes it " + spell(unknowns[variable].binding()) +
                              " and " + quoteArgument(later) + " makes it " + spell(found);

        // A cast helps only an argument for a plain `T`, not one for `T[]` or `^^T`. If either could be cast, the
        // narrower one is, which loses nothing.
        const bool areScalars = earlierType->isScalar() && laterType->isScalar();
        const auto canCast = [&](size_t index) {
            return areScalars && signature.parameters[index].is(Kind::Variable) &&
                   signature.passing(index) != ast::Passing::Reference;
        };
        const bool canCastEarlier = canCast(earlier);
        const bool canCastLater = canCast(later);
        const auto suggestCast = [&](size_t index, const Type* type) {
            message += "; cast " + quoteArgument(index) + " with 'as " + name(*type) + "'";
        };
        if (canCastEarlier && (!canCastLater || earlierType->scalarSize < laterType->scalarSize))
            suggestCast(earlier, laterType);
        else if (canCastLater)
            suggestCast(later, earlierType);

        checker.report().error(spanOf(later), std::move(message));
        return false;
    }

    bool reportUnbound(size_t variable) {
        if (const Expression* array = unknowns[variable].arrayOfAnyLength) {
            checker.report().error(
                array->span, "no argument gives " + inQuotes(variableName(variable)) +
                                 " a value, since the length of " + checker.report().excerpt(array->span) +
                                 " is not a constant; declare it as T[N] too, or pass a slice with a constant count");
            return false;
        }

        // The example has what is known, and ubyte or 8 for the rest.
        std::string example;
        for (size_t each = 0; each < unknowns.size(); each++) {
            if (!example.empty()) example += ", ";
            const std::optional<Pattern>& valueType = signature.valueTypes[each];
            if (unknowns[each].type != nullptr)
                example += spell(unknowns[each].binding());
            else if (valueType)
                example += valueType->type == checker.types().boolean() ? "true" : "8";
            else
                example += "ubyte";
        }

        const char* advice = signature.valueTypes[variable] ? " a value; give it in the call, as in "
                                                            : " a type; name the types in the call, as in ";
        Diagnostic& error =
            checker.report().error(call.span, "no argument gives " + inQuotes(variableName(variable)) + advice +
                                                  std::string(call.callee->name) + "<" + example + ">(...)");
        if (untypedAddress != nullptr) error.note(untypedAddress->span, "this does not say what it points to");
        return false;
    }

    CheckerServices& checker;
    Cases& cases;
    const Signature& signature;
    const sema::GenericCall& call;
    std::vector<Unknown> unknowns;  // by variable

    // The arguments that are considered after the others.
    std::vector<size_t> memberArguments;
    std::vector<size_t> eitherSignArguments;
    std::vector<size_t> listArguments;

    const Expression* untypedAddress = nullptr;  // the latest argument that gave a `^^T` nothing
};

// A call names no types, or all of them but for any at the end that have defaults.
bool hasRightTypeCount(const Signature& signature, size_t given) {
    size_t fewest = signature.variableCount();
    while (fewest != 0 && signature.defaults[fewest - 1]) fewest--;
    return given == 0 || (fewest <= given && given <= signature.variableCount());
}

// `T[N] values` takes only an array whose length is known, and right. False after an error.
bool checkLengths(CheckerServices& checker, const Signature& signature, const sema::GenericCall& call,
                  const Bindings& bindings) {
    for (size_t i = 0; i < signature.parameters.size(); i++) {
        if (!signature.parameters[i].hasLength()) continue;
        const auto wanted = substituteArgument(checker, signature.parameters[i].parts[1], bindings, call.span);
        if (!wanted) return false;

        const std::optional<int64_t> given = call.lengths[i];
        if (wanted->value == given) continue;
        const ast::Identifier& parameter = signature.syntax->parameters[i].name;
        checker.report()
            .error(call.arguments[i] != nullptr ? call.arguments[i]->span : call.span,
                   inQuotes(parameter.text) + " takes an array of length " + spell(*wanted) + ", not " +
                       (given ? std::to_string(*given) : "one whose length is not a constant") +
                       "; with empty brackets it would take any")
            .note(parameter.span, "the parameter is declared here");
        return false;
    }
    return true;
}

}  // namespace

std::optional<Inferred> infer(CheckerServices& checker, Cases& cases, const Signature& signature,
                              const sema::GenericCall& call) {
    // The message names the two forms that suit every generic. It leaves out the third that is accepted, in which only
    // variables with defaults are missing at the end.
    const size_t given = call.typeArguments.size();
    if (hasRightTypeCount(signature, given)) {
        std::optional<Inferred> inferred = Inference(checker, cases, signature, call).run();
        const bool isSound = inferred &&
                             fitConstants(checker, signature.syntax->typeVariables, signature.valueTypes,
                                          inferred->bindings, call.span) &&
                             checkLengths(checker, signature, call, inferred->bindings);
        return isSound ? inferred : std::nullopt;
    }

    checker.report()
        .error(call.span, inQuotes(call.callee->name) + " takes " +
                              sema::counted(signature.variableCount(), "type argument") + ", not " +
                              std::to_string(given) + "; give all of them or none")
        .note(call.callee->span, "it is declared here");
    return std::nullopt;
}

}  // namespace poly8::specializer
