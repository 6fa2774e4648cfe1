// The test goes by positions in the source, and errs towards silence: any later mention of the field counts as a read,
// and so does any in the same inner loop, or outside the variable's loops.
#include "frontend/sema/warnings/lost_stores.hpp"

#include <algorithm>
#include <set>

namespace poly8::sema {
namespace {

// Each store is compared with each read, so a variable with more uses gets no warning.
constexpr size_t kMostUses = 2000;

struct Store {
    ast::Path path;          // up to the first index
    uint32_t readsFrom = 0;  // the position from which a read in the loop may see it
};

bool isInside(Span inner, Span outer) { return outer.begin <= inner.begin && inner.end <= outer.end; }

bool overlap(const ast::Path& one, const ast::Path& other) {
    const auto [mine, theirs] = std::ranges::mismatch(one, other, {}, &ast::Identifier::text, &ast::Identifier::text);
    return mine == one.end() || theirs == other.end();
}

// Whether control may come back to an earlier place in the statement.
bool repeats(const ast::Statement& statement) {
    using enum ast::StatementKind;
    const ast::StatementKind kind = statement.kind;
    return kind == While || kind == DoUntil || kind == Repeat || kind == Unroll || kind == For;
}

class LoopReader {
public:
    LoopReader(const ast::For& given, const LostStores::Copy& copied) : loop(given), copy(copied) {
        read(loop.body, UINT32_MAX);
    }

    std::vector<Store> stores;
    bool hasJumps = false;  // a label or a `defer`, after which positions tell nothing

private:
    void read(const ast::Statements& statements, uint32_t innerLoop) {
        for (const ast::Statement* statement : statements) {
            hasJumps |= statement->kind == ast::StatementKind::Label || statement->kind == ast::StatementKind::Defer;
            if (statement->kind == ast::StatementKind::Assignment)
                for (const ast::Expression* target : statement->as<ast::Assignment>().targets)
                    noteTarget(*target, std::min(innerLoop, target->span.end));
            if (statement->kind == ast::StatementKind::CallStatement)
                for (const ast::Expression* argument : statement->as<ast::CallStatement>().call->operands)
                    if (isChangedByCallee(*argument)) noteTarget(*argument, std::min(innerLoop, statement->span.end));

            const uint32_t inside = repeats(*statement) ? std::min(innerLoop, statement->span.begin) : innerLoop;
            for (const ast::Statements* body : nestedBodies(*statement)) read(*body, inside);
        }
    }

    bool isChangedByCallee(const ast::Expression& argument) const {
        const auto found = copy.references.find(argument.span.begin);
        return found != copy.references.end() && found->second->isAssigned;
    }

    void noteTarget(const ast::Expression& target, uint32_t readsFrom) {
        if (typeInCopy(target) == nullptr) return;

        const ast::Expression* named = &target;
        while (pathOf(*named).empty()) named = named->operands[0];
        stores.push_back({pathOf(*named), readsFrom});
    }

    // Null unless the expression is the copy or a part of it, with no pointer on the way.
    const Type* typeInCopy(const ast::Expression& place) const {
        if (place.kind == ast::ExpressionKind::Name) return place.text == loop.variable->text ? copy.type : nullptr;
        if (place.kind != ast::ExpressionKind::Member && place.kind != ast::ExpressionKind::Index) return nullptr;

        const Type* whole = typeInCopy(*place.operands[0]);
        if (whole == nullptr) return nullptr;
        if (place.kind == ast::ExpressionKind::Index) return whole->is(TypeKind::Array) ? whole->element : nullptr;

        const Field* field = whole->is(TypeKind::Struct) ? whole->symbol->as<Struct>().field(place.text) : nullptr;
        return field != nullptr ? field->type : nullptr;
    }

    const ast::For& loop;
    const LostStores::Copy& copy;
};

void warnInLoop(Reporter& report, const LostStores::Copy& copy, const ast::For& loop) {
    const LoopReader reader(loop, copy);
    if (reader.hasJumps) return;

    std::set<uint32_t> targets;
    for (const Store& store : reader.stores) targets.insert(store.path[0].span.begin);

    std::vector<const ast::Path*> reads;
    for (const ast::Path& use : copy.uses) {
        const auto holdsUse = [&](const ast::For* each) { return isInside(use[0].span, each->span); };
        if (std::ranges::none_of(copy.loops, holdsUse)) return;
        if (holdsUse(&loop) && use[0].span != loop.variable->span && !targets.contains(use[0].span.begin))
            reads.push_back(&use);
    }

    for (const Store& store : reader.stores) {
        const auto seesIt = [&](const ast::Path* read) {
            return read->front().span.begin >= store.readsFrom && overlap(*read, store.path);
        };
        if (std::ranges::any_of(reads, seesIt)) continue;

        const std::string name(loop.variable->text);
        report.warning(spanOf(store.path),
                       inQuotes(name) +
                           " is a copy of the element, and nothing reads this store to it; write 'for ref " + name +
                           " in' to change the array");
        return;
    }
}

bool isLoopCopy(const Symbol& symbol) {
    if (!symbol.is(SymbolKind::Variable) || symbol.isLibrary) return false;
    const auto& variable = symbol.as<Variable>();
    return variable.type != nullptr && variable.type->is(TypeKind::Struct) &&
           variable.role == Variable::Role::Declared && variable.syntax != nullptr &&
           variable.syntax->kind == ast::StatementKind::For;
}

}  // namespace

void LostStores::noteLoop(const Symbol& variable, const ast::For& loop) {
    if (!isLoopCopy(variable)) return;
    Copy& copy = copies[variable.id];
    copy.type = variable.as<Variable>().type;
    copy.loops.push_back(&loop);
}

void LostStores::noteUse(const Symbol& variable, PathView path) {
    if (isLoopCopy(variable)) copies[variable.id].uses.emplace_back(path.begin(), path.end());
}

void LostStores::noteArgument(const Symbol& variable, Span argument, const Variable& reference) {
    if (isLoopCopy(variable)) copies[variable.id].references[argument.begin] = &reference;
}

void LostStores::warn(Reporter& report) const {
    for (const auto& [id, copy] : copies)
        if (copy.uses.size() <= kMostUses)
            for (const ast::For* loop : copy.loops) warnInLoop(report, copy, *loop);
}

}  // namespace poly8::sema
