// Answers the checker's questions about generics: infers a call's types, picks the case if it is an overload's, checks
// the requirements, and asks the cache for the concrete sub.
#include "specializer/check_program.hpp"

#include <unordered_set>
#include <utility>

#include "specializer/cache.hpp"
#include "specializer/cases.hpp"
#include "specializer/inference.hpp"

namespace poly8::specializer {
namespace {

using sema::Symbol;
using sema::SymbolKind;

std::string listingName(std::string_view stem, const Bindings& types) {
    std::string name(stem);
    for (const Type* type : types) name += "__" + mangledName(*type);
    return name;
}

std::string_view operatorName(ast::Operator op) {
    switch (op) {
        case ast::Operator::Add: return "add";
        case ast::Operator::Subtract: return "subtract";
        case ast::Operator::Multiply: return "multiply";
        case ast::Operator::Divide: return "divide";
        case ast::Operator::Remainder: return "remainder";
        case ast::Operator::Negate: return "negate";
        default: return "less";
    }
}

class Specializer final : public sema::Generics {
public:
    Specializer(CheckerServices services, bool checksLibrary) : checker(services), wholeLibrary(checksLibrary) {}

    void declareCase(const ast::Sub& syntax, sema::Block& block) override { cases.declare(syntax, block); }

    // A case that is not generic is checked even if nothing calls it, as a sub is.
    void checkCases() override {
        for (const Case& each : cases.all()) {
            if (each.signature.isFaulty || each.signature.variableCount() != 0) continue;
            const Span span = each.syntax().name.span;
            if (checker.inLibrary(span) && !wholeLibrary) continue;
            if (cases.meetsRequirements(each.signature, {}, span))
                subFor({.chosen = &each}, substitute(checker, each.subject, {}, span), {}, span);
        }
    }

    void checkDeclaration(Symbol& generic) override {
        if (generic.is(SymbolKind::GenericStruct)) {
            if (!checkGenericStruct(checker, generic.syntax->as<ast::Struct>())) faultyStructs.insert(&generic);
            return;
        }
        const auto& syntax = generic.syntax->as<ast::Sub>();
        Signature read = generic.is(SymbolKind::Overload) ? readShape(checker, syntax) : readSignature(checker, syntax);
        signatures.emplace(&generic, std::move(read));
    }

    bool infersFrom(const sema::GenericCall& call, size_t parameter) override {
        const Signature* signature = soundSignature(call);
        return signature != nullptr && call.typeArguments.empty() && listBindsTypes(*signature, parameter);
    }

    std::optional<sema::CallPlan> plan(const sema::GenericCall& call) override {
        const std::optional<Inferred> inferred = inferTypes(call);
        if (!inferred) return std::nullopt;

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
            const Choice choice = cases.choose(callee, types[0], call.span);
            if (choice.chosen != nullptr) return subFor(choice, types[0], call.arguments, call.span);
        } else if (cases.meetsRequirements(signature, types, call.span)) {
            return cache.sub({signature, &callee, *callee.parent, listingName(callee.name, types), types,
                              call.arguments, call.span, advice});
        }

        if (!advice.empty() && checker.report().recordedErrorCount() != errorsBefore)
            checker.report().lastRecorded().note(call.span, advice);
        return nullptr;
    }

    const Type* instantiate(Symbol& genericStruct, const Bindings& arguments, Span span) override {
        return faultyStructs.contains(&genericStruct) ? checker.types().error()
                                                      : cache.instance(genericStruct, arguments, span);
    }

    sema::Sub* findOperator(ast::Operator op, const Type* type, Span span) override {
        return subFor({.chosen = cases.findOperator(op, type)}, type, {}, span);
    }

    void checkQueued() override { cache.checkQueued(); }
    void explain(Diagnostic& diagnostic, const Symbol* subject) override { cache.explain(diagnostic, subject); }

private:
    const Signature* soundSignature(const sema::GenericCall& call) {
        const auto found = signatures.find(call.callee);
        if (found != signatures.end()) return found->second.isFaulty ? nullptr : &found->second;
        checker.report().error(call.span,
                               sema::inQuotes(call.callee->name) + " cannot be called in its own declaration");
        return nullptr;
    }

    std::optional<Inferred> inferTypes(const sema::GenericCall& call) {
        const Signature* signature = soundSignature(call);
        return signature != nullptr ? infer(checker, cases, *signature, call) : std::nullopt;
    }

    // Empty unless the call would have other types if nothing received its result.
    std::string adviceOnReceiver(sema::GenericCall call, const Bindings& chosen) {
        if (std::exchange(call.receivers, {}).empty()) return {};
        const std::optional<Inferred> own = inferTypes(call);
        if (!own || own->types == chosen) return {};

        std::string written;
        for (const Type* type : own->types) written += (written.empty() ? "" : ", ") + name(*type);
        return "the place that receives the result chose the type; for the arguments' own, write " +
               std::string(call.callee->name) + "<" + written + ">(...)";
    }

    sema::Sub* subFor(const Choice& choice, const Type* type, const sema::Expressions& arguments, Span call) {
        const Case* chosen = choice.chosen;
        if (chosen == nullptr) return nullptr;
        const std::string_view stem = chosen->overload != nullptr ? chosen->overload->name : operatorName(chosen->op);
        return cache.sub({chosen->signature, chosen->overload, *chosen->block, listingName(stem, {type}),
                          choice.bindings, arguments, call});
    }

    CheckerServices checker;
    bool wholeLibrary;
    Signatures signatures;
    std::unordered_set<const Symbol*> faultyStructs;
    Cases cases{checker, signatures};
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
