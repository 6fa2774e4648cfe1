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

#include <unordered_set>
#include <utility>

#include "specializer/cache.hpp"
#include "specializer/cases.hpp"
#include "specializer/inference.hpp"
#include "specializer/requirements.hpp"

namespace poly8::specializer {
namespace {

using sema::Symbol;
using sema::SymbolKind;

// The name in listings and assembly: `choose__ubyte__word`.
std::string listingName(std::string_view stem, const Bindings& types) {
    std::string name(stem);
    for (const Type* type : types) name += "__" + mangledName(*type);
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
        default: return "less";  // the only other operator that can have a case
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
            if (each.signature.isFaulty || each.signature.variableCount() != 0) continue;
            const Span span = each.syntax().name.span;
            if (checker.inLibrary(span) && !wholeLibrary) continue;

            // There is no call, so the case's own name stands for one.
            if (!requirements.areMet(each.signature, {}, span)) continue;
            const Type* subject = substitute(checker, each.subject, {}, span);
            subForCase({.chosen = &each}, subject, {}, span);
        }
    }

    // A faulty declaration is remembered, so that its uses fail without errors of their own.
    void checkDeclaration(Symbol& generic) override {
        if (generic.is(SymbolKind::GenericStruct)) {
            if (!checkGenericStruct(checker, generic.syntax->as<ast::Struct>())) faultyStructs.insert(&generic);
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

    // Infers without specializing. The checker needs that for `factorial(6) + 1`, where the call's type depends on a
    // receiver that it has yet to see.
    std::optional<sema::CallPlan> plan(const sema::GenericCall& call) override {
        const std::optional<Inferred> inferred = inferTypes(call);
        if (!inferred) return std::nullopt;

        // The plan tells the checker which integer types a receiver could still choose for the result, and the type of
        // each parameter that is a plain `T`. Other parameters get null.
        sema::CallPlan made{.result = inferred->openResult};
        for (const Pattern& parameter : signatures.at(call.callee).parameters)
            made.parameters.push_back(parameter.is(Pattern::Kind::Variable) ? inferred->types[parameter.variable]
                                                                            : nullptr);
        return made;
    }

    sema::Sub* specialize(const sema::GenericCall& call) override {
        const std::optional<Inferred> inferred = inferTypes(call);
        if (!inferred) return nullptr;

        Symbol& callee = *call.callee;
        const Bindings& types = inferred->types;
        const Signature& signature = signatures.at(&callee);
        const std::string advice = adviceOnReceiver(call, types);
        const size_t errorsBefore = checker.report().recordedErrorCount();

        if (callee.is(SymbolKind::Overload)) {
            const Type* subject = types[0];  // an overload has exactly one variable
            const Choice choice = requirements.chooseCase(callee, subject, call.span);
            if (choice.chosen != nullptr) return subForCase(choice, subject, call.arguments, call.span);
        } else if (requirements.areMet(signature, types, call.span)) {
            return cache.sub({.signature = signature,
                              .generic = &callee,
                              .parent = *callee.parent,
                              .name = listingName(callee.name, types),
                              .bindings = types,
                              .arguments = call.arguments,
                              .call = call.span,
                              .advice = advice});
        }

        // A case is missing. There is no new error to add the advice to if a faulty declaration was the cause.
        const bool wasReported = checker.report().recordedErrorCount() != errorsBefore;
        if (wasReported && !advice.empty()) checker.report().lastRecorded().note(call.span, advice);
        return nullptr;
    }

    const Type* instantiate(Symbol& genericStruct, const Bindings& arguments, Span span) override {
        if (faultyStructs.contains(&genericStruct)) return checker.types().error();
        return cache.instance(genericStruct, arguments, span);
    }

    // An operator's case is never generic, so there is nothing to infer.
    sema::Sub* findOperator(ast::Operator op, const Type* type, Span span) override {
        const Case* found = cases.findOperator(op, type);
        return found != nullptr ? subForCase({.chosen = found}, type, {}, span) : nullptr;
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
        if (!own || own->types == chosen) return {};

        std::string written;
        for (const Type* type : own->types) written += (written.empty() ? "" : ", ") + name(*type);
        return "the place that receives the result chose the type; for the arguments' own, write " +
               std::string(call.callee->name) + "<" + written + ">(...)";
    }

    // The sub belongs to the block where the case is written, not to the overload's, so that its body sees the names
    // around it. It is named after the whole type that it serves, `subject`, not after the case's own variables.
    sema::Sub* subForCase(const Choice& choice, const Type* subject, const sema::Expressions& arguments, Span call) {
        const Case& chosen = *choice.chosen;
        const std::string_view stem = chosen.overload != nullptr ? chosen.overload->name : operatorName(chosen.op);
        return cache.sub({.signature = chosen.signature,
                          .generic = chosen.overload,
                          .parent = *chosen.block,
                          .name = listingName(stem, {subject}),
                          .bindings = choice.bindings,
                          .arguments = arguments,
                          .call = call});
    }

    CheckerServices checker;
    bool wholeLibrary;  // the library's cases are checked as the user's are
    Signatures signatures;
    std::unordered_set<const Symbol*> faultyStructs;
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
