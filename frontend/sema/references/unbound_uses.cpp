// The tests go by positions in the source. Control that enters a ref's extent other than at its start must not reach a
// use of it.
#include "frontend/sema/references/unbound_uses.hpp"

#include <algorithm>

namespace poly8::sema {
namespace {

using Use = UnboundUses::Use;

class ExtentGuard {
public:
    ExtentGuard(const UnboundUses::Reference& given, const std::vector<Use>& ofCode, Reporter& errors)
        : reference(given),
          usesOfCode(ofCode),
          report(errors),
          isOfLoop(given.variable->syntax->kind == ast::StatementKind::For),
          isUsedByNestedSub(std::ranges::any_of(given.uses, &Use::isInNestedSub)) {}

    void run() {
        for (const Use& use : reference.uses)
            if (runsAfterLoop(use))
                return refuse(use, "deferred code runs after the loop, when", "copy its value to a variable");

        const uint32_t end = endOfUses();
        for (const Use& use : usesOfCode) {
            if (!isInside(use.symbol->span)) continue;

            const bool isFromOutside = !isInside(use.span) || runsAfterLoop(use);
            if (!use.symbol->is(SymbolKind::Label) && isFromOutside && isUsedByNestedSub)
                return refuse(use, inQuotes(use.symbol->name) + " may run here while", "give it a ref parameter");
            if (use.symbol->is(SymbolKind::Label) && isFromOutside && mayReach(*use.symbol, end))
                return refuse(use, "this jump leads to code where",
                              "move the declaration before the jump, or put braces around it and its uses");
        }
    }

private:
    bool isInside(Span span) const {
        return span.file == reference.extent.file && reference.extent.begin <= span.begin &&
               span.begin < reference.extent.end;
    }

    bool runsAfterLoop(const Use& use) const { return isOfLoop && use.isDeferred && !reference.isDeferredLoop; }

    // The end of the last statement beside the declaration that may use the ref. No loop leads back from there.
    uint32_t endOfUses() const {
        if (isOfLoop || isUsedByNestedSub) return reference.extent.end;

        uint32_t last = 0;
        for (const Use& use : reference.uses) last = std::max(last, use.span.begin);
        const auto holder = std::ranges::upper_bound(*reference.list, last, {},
                                                     [](const ast::Statement* each) { return each->span.end; });
        return holder != reference.list->end() ? (*holder)->span.end : reference.extent.end;
    }

    // Whether control can get from the label to before `end`, and stay inside the extent.
    bool mayReach(const Symbol& label, uint32_t end) const {
        const auto jumpsBack = [&](const Use& use) {
            return isInside(use.span) && use.span.begin >= end && isInside(use.symbol->span) &&
                   use.symbol->span.begin < end && use.symbol->is(SymbolKind::Label);
        };
        return label.span.begin < end || std::ranges::any_of(usesOfCode, jumpsBack);
    }

    void refuse(const Use& use, const std::string& start, const std::string& advice) {
        const Variable& variable = *reference.variable;
        report.error(use.span, start + " the ref " + inQuotes(variable.name) + " is not bound; " + advice)
            .note(variable.span, "it is declared here");
    }

    const UnboundUses::Reference& reference;
    const std::vector<Use>& usesOfCode;
    Reporter& report;
    bool isOfLoop;
    bool isUsedByNestedSub;
};

}  // namespace

void UnboundUses::noteReference(const Variable& reference, Span extent, const ast::Statements& list) {
    references[reference.id] = {&reference, extent, &list};
    usesOfCode.try_emplace(reference.parent->id);
}

void UnboundUses::noteDeferredLoop(const Variable& reference) { references.at(reference.id).isDeferredLoop = true; }

void UnboundUses::noteUse(const Symbol& symbol, Span span, const Context& context) {
    const auto ofSub = symbol.parent != nullptr ? usesOfCode.find(symbol.parent->id) : usesOfCode.end();
    if (ofSub == usesOfCode.end()) return;

    const bool isInNestedSub = context.scope != symbol.parent;
    const Use use{&symbol, span, context.inDefer && !isInNestedSub, isInNestedSub};
    if (symbol.is(SymbolKind::Label) || symbol.is(SymbolKind::Sub) || symbol.is(SymbolKind::GenericSub))
        ofSub->second.push_back(use);
    else if (const auto found = references.find(symbol.id); found != references.end())
        found->second.uses.push_back(use);
}

void UnboundUses::refuse(Reporter& report) const {
    for (const auto& [id, reference] : references)
        if (!reference.uses.empty())
            ExtentGuard(reference, usesOfCode.at(reference.variable->parent->id), report).run();
}

}  // namespace poly8::sema
