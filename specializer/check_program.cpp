// Answers the checker's questions about generics (frontend/sema/generics.hpp) by monomorphization: each list of types
// that a generic is used with gets an ordinary copy of it, a specialization. Given
//
//     sub log(T value) generic(T) requires(show(T)) { show(value) }
//
// the call `log(score)`, with a uword, goes through these steps:
//
//     signature.hpp       has read the header into patterns, which are types with variables in them
//     inference.hpp       matches the arguments with the patterns: T = uword
//     requirements.hpp    makes sure that the overload `show` has a case for uword, which it asks of cases.hpp
//     cache.hpp           gives the sub `log__uword`, which cloner.hpp copies from `log` the first time
//
// A call of an overload, such as `show(value)` in that copy, is inferred in the same way. It then picks the case for
// its type, and the cache gives a sub for that case.
//
// An "overload" is a signature without a body, and a "case" is its body for one type. A "receiver" is the place that
// takes a call's result, whose type may decide a variable that only literals constrain.
#include "specializer/check_program.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "frontend/sema/generics/sub_arguments.hpp"
#include "specializer/adapting_arguments.hpp"
#include "specializer/cache.hpp"
#include "specializer/case_rules.hpp"
#include "specializer/cases.hpp"
#include "specializer/inference.hpp"
#include "specializer/requirements.hpp"
#include "specializer/sub_shapes.hpp"

namespace poly8::specializer {
namespace {

using sema::Symbol;
using sema::SymbolKind;

// The name in listings and assembly: `choose__ubyte__word`.
std::string listingName(std::string_view stem, const Bindings& bindings) {
    std::string name(stem);
    for (const Binding& each : bindings)
        name += "__" + (each.value ? spellValue(each, /*isLabel=*/true) : mangledName(*each.type));
    return name;
}

// A label cannot hold a sign, so `case +(hour a, hour b)` is listed under `add`.
std::string_view operatorName(ast::Operator op) {
    switch (op) {
        case ast::Operator::Add: return "add";
        case ast::Operator::Subtract: return "subtract";
        case ast::Operator::Multiply: return "multiply";
        case ast::Operator::Divide: return "divide";
        case ast::Operator::Remainder: return "remainder";
        case ast::Operator::Negate: return "negate";
        case ast::Operator::ShiftLeft: return "shift_left";
        case ast::Operator::ShiftRight: return "shift_right";
        case ast::Operator::BitAnd: return "and";
        case ast::Operator::BitOr: return "or";
        case ast::Operator::BitXor: return "xor";
        case ast::Operator::Less: return "less";
        case ast::Operator::Equal: return "equal";
        default: return "literal";
    }
}

class Specializer final : public sema::Generics {
public:
    Specializer(CheckerServices services, bool checksLibrary) : checker(services), wholeLibrary(checksLibrary) {}

    // ---- Declarations

    void declareCase(const ast::Sub& syntax, sema::Block& block) override { cases.declare(syntax, block); }

    // A case without type variables has one form, so it is checked even if nothing calls it, as a sub is. As with subs,
    // the library's are left until they are needed.
    void checkCases() override {
        for (const Case& each : cases.all()) {
            if (each.signature.isFaulty || each.signature.isGeneric()) continue;
            const Span span = each.syntax().name.span;
            if (checker.inLibrary(span) && !wholeLibrary) continue;

            // There is no call, so the case's own name stands for one.
            if (!requirements.areMet(each.signature, {}, span)) continue;
            const Subjects subjects{substitute(checker, each.subjects.front(), {}, span),
                                    substitute(checker, each.subjects.back(), {}, span)};
            cache.sub(requestForCase({.chosen = &each, .subjects = subjects}, span));
        }
    }

    // A faulty declaration is remembered, so that its uses fail without errors of their own.
    void checkDeclaration(Symbol& generic) override {
        if (generic.is(SymbolKind::GenericStruct)) {
            structs.emplace(&generic, readGenericStruct(checker, generic.syntax->as<ast::Struct>()));
            return;
        }

        const auto& syntax = generic.syntax->as<ast::Sub>();
        Signature signature =
            generic.is(SymbolKind::Overload) ? readOverload(checker, syntax) : readSignature(checker, syntax);
        signatures.emplace(&generic, std::move(signature));
    }

    // ---- Uses

    // Nothing is inferred in a call that names its types: `sum<word>([1, 2])`.
    bool infersFrom(const sema::GenericCall& call, size_t parameter) override {
        const Signature* signature = usableSignature(call);
        return signature != nullptr && call.typeArguments.empty() && infersFromList(*signature, parameter);
    }

    bool expectsDeclaredType(const sema::GenericCall& call, size_t parameter) override {
        const Signature* signature = usableSignature(call);
        return signature != nullptr && specializer::expectsDeclaredType(*signature, call, parameter);
    }

    // Infers without specializing. The checker needs that for `factorial(6) + 1`, where the call's type depends on a
    // receiver that it has yet to see.
    std::optional<sema::CallPlan> plan(const sema::GenericCall& call) override {
        const std::optional<Inferred> inferred = inferTypes(call);
        if (!inferred) return std::nullopt;

        // The plan tells the checker which integer types a receiver could still choose for the result, and the type of
        // each parameter that is a plain `T`. Other parameters get null.
        sema::CallPlan made{.result = inferred->openResult};
        for (const Pattern& parameter : signatures.at(call.callee).parameters)
            made.parameters.push_back(
                parameter.is(Pattern::Kind::Variable) ? inferred->bindings[parameter.variable].type : nullptr);
        return made;
    }

    sema::Sub* specialize(const sema::GenericCall& call) override {
        const std::optional<Inferred> inferred = inferTypes(call);
        if (!inferred) return nullptr;

        std::string advice = adviceOnReceiver(call, inferred->bindings);
        if (advice.empty()) advice = adviceOnList(call);
        const size_t errorsBefore = checker.report().recordedErrorCount();

        std::optional<SubRequest> request = requestFor(*call.callee, inferred->bindings, call.span);
        if (request && bindSubs(*request, call.subs)) {
            request->arguments = call.arguments;
            if (!call.callee->is(SymbolKind::Overload)) request->advice = advice;
            return cache.sub(*request);
        }

        // A case is missing. There is no new error to add the advice to if a faulty declaration was the cause.
        const bool wasReported = checker.report().recordedErrorCount() != errorsBefore;
        if (wasReported && !advice.empty()) checker.report().lastRecorded().note(call.span, advice);
        return nullptr;
    }

    const Type* instantiate(Symbol& genericStruct, const Bindings& arguments, Span span) override {
        // As for a sub, the declaration is missing only while it is being read.
        const auto found = structs.find(&genericStruct);
        if (found == structs.end()) {
            checker.report().error(span, sema::inQuotes(genericStruct.name) + " is needed by its own generic(...)");
            return checker.types().error();
        }

        const std::optional<ValueTypes>& valueTypes = found->second;
        const auto& variables = genericStruct.syntax->as<ast::Struct>().typeVariables;
        Bindings bindings = arguments;
        if (!valueTypes || !fitConstants(checker, variables, *valueTypes, bindings, span))
            return checker.types().error();
        return cache.instance(genericStruct, bindings, span);
    }

    sema::SubArgument boundSub(uint32_t number) override { return cache.boundSub(number); }

    sema::Sub* copyForLayouts(sema::Sub& sub, const sema::Expressions& arguments, Span span) override {
        return cache.copyForLayouts(sub, arguments, span);
    }

    // ---- Operators and literals

    sema::Sub* findOperator(ast::Operator op, const Type* left, const Type* right, Span span) override {
        const std::optional<SubRequest> request = usableCase(cases.findOperator(op, {left, right}), span);
        return request ? cache.sub(*request) : nullptr;
    }

    sema::Sub* findEquality(const Type* type, Span span) override {
        std::optional<SubRequest> request = usableCase(cases.findOperator(ast::Operator::Equal, {type, type}), span);
        if (!request) return nullptr;

        const Signature& signature = *request->signature;
        request->takesValues =
            signature.passing(0) != ast::Passing::Value || signature.passing(1) != ast::Passing::Value;
        return cache.sub(*request);
    }

    std::vector<const Type*> operandsBeside(ast::Operator op, const Type* type, sema::OperandSide side) override {
        return cases.operandsBeside(op, type, side);
    }

    bool hasLiteralCase(const Type* type) override { return cases.findLiteral(type).chosen != nullptr; }

    sema::Sub* findLiteral(const Type* type, Span span) override {
        const std::optional<SubRequest> request = usableCase(cases.findLiteral(type), span);
        return request ? cache.sub(*request) : nullptr;
    }

    // ---- Afterwards

    void checkQueued() override { cache.checkQueued(); }
    void explain(Diagnostic& diagnostic, const Symbol* subject) override { cache.explain(diagnostic, subject); }

private:
    // Null after an error, here or at the declaration.
    const Signature* usableSignature(const sema::GenericCall& call) {
        const auto found = signatures.find(call.callee);
        if (found != signatures.end()) return found->second.isFaulty ? nullptr : &found->second;

        // The checker has a declaration checked before it is used, so this one is still being read.
        checker.report().error(call.span,
                               sema::inQuotes(call.callee->name) + " cannot be called in its own declaration");
        return nullptr;
    }

    std::optional<Inferred> inferTypes(const sema::GenericCall& call) {
        const Signature* signature = usableSignature(call);
        return signature != nullptr ? infer(checker, cases, *signature, call) : std::nullopt;
    }

    // In `long total = twice(3)` it is the receiver, `total`, that makes T a long. An error about long would puzzle the
    // author of that call, so it gets this note. Empty if the call has the same types without its receivers.
    std::string adviceOnReceiver(const sema::GenericCall& call, const Bindings& chosen) {
        if (call.receivers.empty()) return {};

        sema::GenericCall alone = call;
        alone.receivers.clear();
        const std::optional<Inferred> own = inferTypes(alone);
        if (!own || own->bindings == chosen) return {};

        std::string written;
        for (const Binding& each : own->bindings) written += (written.empty() ? "" : ", ") + spell(each);
        return "the place that receives the result chose the type; for the arguments' own, write " +
               std::string(call.callee->name) + "<" + written + ">(...)";
    }

    // In `Vec v = identity([1, 2])` nothing makes T a Vec, and the list makes it an array, which cannot be returned.
    std::string adviceOnList(const sema::GenericCall& call) {
        const Signature& signature = signatures.at(call.callee);
        const auto isReturned = [&](const Pattern& parameter) {
            return parameter.is(Pattern::Kind::Variable) && std::ranges::count(signature.results, parameter) != 0;
        };
        for (size_t i = 0; i < call.arguments.size() && call.typeArguments.empty(); i++)
            if (call.arguments[i] != nullptr && isList(*call.arguments[i]) && isReturned(signature.parameters[i]))
                return "a list alone is an array, so for a struct's fields name its type, as in " +
                       std::string(call.callee->name) + "<TYPE>(...)";
        return {};
    }

    // For a generic sub or an overload with these bindings. Nothing, with an error, if a case is missing.
    std::optional<SubRequest> requestFor(Symbol& callee, const Bindings& bindings, Span call) {
        // An overload has exactly one variable.
        if (callee.is(SymbolKind::Overload))
            return usableCase(requirements.chooseCase(callee, bindings[0].type, call), call);

        const Signature& signature = signatures.at(&callee);
        if (!requirements.areMet(signature, bindings, call)) return std::nullopt;
        return SubRequest{.signature = &signature,
                          .generic = &callee,
                          .parent = callee.parent,
                          .name = listingName(callee.name, bindings),
                          .bindings = bindings,
                          .call = call};
    }

    // Nothing if there is no case, and with an error if its constants do not fit or its requirements are not met.
    std::optional<SubRequest> usableCase(Choice choice, Span call) {
        if (choice.chosen == nullptr) return std::nullopt;

        const Signature& signature = choice.chosen->signature;
        if (!fitConstants(checker, signature.syntax->typeVariables, signature.valueTypes, choice.bindings, call) ||
            !requirements.areMet(signature, choice.bindings, call))
            return std::nullopt;
        return requestForCase(choice, call);
    }

    // The sub belongs to the block where the case is written, not to the overload's, so that its body sees the names
    // around it. It is named after the whole types that it serves, not after the case's own variables.
    static SubRequest requestForCase(const Choice& choice, Span call) {
        const Case& chosen = *choice.chosen;
        const std::string_view stem = chosen.overload != nullptr ? chosen.overload->name : operatorName(chosen.op);

        const auto [first, second] = choice.subjects;
        Bindings served{{.type = first}};
        if (second != nullptr && second != first) served.push_back({.type = second});
        return {.signature = &chosen.signature,
                .generic = chosen.overload,
                .parent = chosen.block,
                .name = listingName(stem, served),
                .bindings = choice.bindings,
                .call = call};
    }

    // Adds to the request a concrete sub for each sub parameter. `given` goes by parameter. False after an error.
    bool bindSubs(SubRequest& request, const std::vector<sema::SubArgument>& given) {
        for (size_t i = 0; i < given.size(); i++) {
            if (given[i].symbol == nullptr) continue;
            const std::optional<SubShape> shape =
                substituteShape(checker, request.signature->parameters[i], request.bindings, request.call);
            Symbol* sub = shape ? subOfShape(given[i], *shape) : nullptr;
            if (sub == nullptr) return false;
            request.subs.push_back({.symbol = sub, .shape = shape});
        }
        return true;
    }

    // The sub that the argument names, or its specialization or case that has these types. Null after an error.
    Symbol* subOfShape(const sema::SubArgument& argument, const SubShape& wanted) {
        const auto refuse = [&] {
            reportWrongSub(checker, argument, spell(wanted));
            return nullptr;
        };
        if (const std::optional<SubShape>& own = argument.shape) {
            const bool fits = own->parameters == wanted.parameters && own->results == wanted.results &&
                              passAlike(own->passings, wanted.passings);
            return fits ? argument.symbol : refuse();
        }

        const Signature& signature = signatures.at(argument.symbol);
        if (signature.isFaulty) return nullptr;
        std::optional<Bindings> bindings = inferFromShape(signature, wanted);
        if (!bindings) return refuse();
        if (!fitConstants(checker, signature.syntax->typeVariables, signature.valueTypes, *bindings, argument.span))
            return nullptr;

        const std::optional<SubRequest> request = requestFor(*argument.symbol, *bindings, argument.span);
        sema::Sub* made = request ? cache.sub(*request) : nullptr;
        if (made == nullptr) return nullptr;

        // A formula in its signature has matched anything so far. The case for an enum's integer can take the enum, but
        // does not give one.
        const SubShape shape = sema::shapeOf(*made);
        const bool takesThem = argument.symbol->is(SymbolKind::Overload) || shape.parameters == wanted.parameters;
        return takesThem && shape.results == wanted.results ? made : refuse();
    }

    CheckerServices checker;
    bool wholeLibrary;  // the library's cases are checked as the user's are
    Signatures signatures;
    std::unordered_map<const Symbol*, std::optional<ValueTypes>> structs;  // nothing for a faulty one
    Cases cases{checker, signatures};
    Requirements requirements{checker, cases};
    Cache cache{checker};
};

}  // namespace

std::unique_ptr<sema::Program> checkProgram(ast::Program& syntax, const Sources& sources, const Machine& machine,
                                            Settings& settings, Arena& arena, Diagnostics& diagnostics,
                                            CheckOptions options) {
    const auto makeSpecializer = [&](CheckerServices checker) {
        return std::make_unique<Specializer>(checker, options.wholeLibrary);
    };
    return sema::checkUserCode({syntax, sources, machine, settings, arena, diagnostics}, options, makeSpecializer);
}

}  // namespace poly8::specializer
