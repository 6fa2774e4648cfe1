#include "specializer/cache.hpp"

#include <algorithm>

#include "specializer/cloner.hpp"

namespace poly8::specializer {
namespace {

using sema::inQuotes;

std::vector<uint32_t> numbersOf(const Bindings& types) {
    std::vector<uint32_t> numbers;
    for (const Type* type : types) numbers.push_back(type != nullptr ? type->id : 0);
    return numbers;
}

// The type of each array parameter, in its argument's layout; null for the other parameters.
Bindings arrayParameters(CheckerServices& checker, const SubRequest& request) {
    Bindings arrays;
    for (const Pattern& parameter : request.signature.parameters) {
        const Type* type = substitute(checker, parameter, request.bindings, request.call);
        const sema::Expression* argument =
            arrays.size() < request.arguments.size() ? request.arguments[arrays.size()] : nullptr;
        if (type->is(TypeKind::Slice))
            arrays.push_back(checker.types().slice(type->element, argument != nullptr && argument->type->isSplit));
        else
            arrays.push_back(type->isError() ? type : nullptr);
    }
    return arrays;
}

// `__split`, and with several arrays the places of the split ones: `__split_1_2`.
std::string layoutSuffix(const Bindings& arrays) {
    std::string places;
    for (size_t i = 0; i < arrays.size(); i++)
        if (arrays[i] != nullptr && arrays[i]->isSplit) places += "_" + std::to_string(i + 1);
    if (places.empty()) return "";
    return std::ssize(arrays) - std::ranges::count(arrays, nullptr) == 1 ? "__split" : "__split" + places;
}

}  // namespace

Growth Growth::after(const Bindings& types) const {
    uint32_t newest = newestType;
    for (const Type* type : types) {
        const bool isInstance = type->is(TypeKind::Struct) && type->symbol->as<sema::Struct>().generic != nullptr;
        if (isInstance || type->is(TypeKind::Pointer) || type->isAnyArray()) newest = std::max(newest, type->id);
    }
    return {newest, steps + (newest > newestType ? 1 : 0)};
}

void addChain(Diagnostic& diagnostic, const std::vector<const Note*>& chain) {
    constexpr size_t kKeptAtEachEnd = 4;
    for (size_t i = 0; i < chain.size(); i++) {
        if (i == kKeptAtEachEnd && chain.size() > 2 * kKeptAtEachEnd + 1) {
            const size_t skipped = chain.size() - 2 * kKeptAtEachEnd;
            diagnostic.note({}, "... and " + std::to_string(skipped) + " more steps ...");
            i += skipped;
        }
        diagnostic.notes.push_back(*chain[i]);
    }
}

sema::Sub* Cache::sub(const SubRequest& request) {
    const ast::Sub& syntax = *request.signature.syntax;
    const Bindings arrays = arrayParameters(checker, request);
    if (std::ranges::count(arrays, checker.types().error()) != 0) return nullptr;
    Key key{&syntax, numbersOf(request.bindings)};
    for (const uint32_t number : numbersOf(arrays)) key.second.push_back(number);
    key.second.push_back(request.parent.id);
    if (const auto found = entries.find(key); found != entries.end())
        return found->second->resolution == sema::Progress::Done ? &found->second->as<sema::Sub>() : nullptr;

    const std::string bindings = describeBindings(syntax.typeVariables, request.bindings);
    const std::string suffix = layoutSuffix(arrays);
    const bool isCopy = !bindings.empty() || !suffix.empty() || request.parent.is(sema::SymbolKind::Sub);
    std::string note = "in " + inQuotes(syntax.name.text) + (bindings.empty() ? "" : " with " + bindings);
    note.append(", called here").append(request.advice.empty() ? "" : "; ").append(request.advice);
    const std::optional<Origin> origin =
        admit(syntax.name.text, request.bindings, isCopy, {request.call, std::move(note)});
    if (!origin) return nullptr;
    sema::Sub& made =
        checker.newSub(uniqueName(request.parent, request.name + suffix), syntax.name.span, request.parent);
    made.generic = request.generic;
    made.bindings = bindings;
    made.typeArguments = request.bindings;
    made.isSpecialization = made.isUsed = true;
    entries.emplace(std::move(key), &made);
    if (request.call != syntax.name.span) origins.emplace(&made, *origin);

    checker.parseBody(syntax);
    ast::Sub* copy = clone(syntax, request.bindings, checker.arena(), clonedNodes);
    for (size_t i = 0; i < arrays.size(); i++) {
        if (arrays[i] == nullptr) continue;
        ast::TypeName& type = *copy->parameters[i].type;
        type = {.base = ast::BaseType::Substituted, .substitute = arrays[i]->id, .span = type.span};
    }
    made.syntax = copy;
    checker.addSpecialization(made);
    queue.push_back(&made);
    return made.resolution == sema::Progress::Done ? &made : nullptr;
}

// The fields wait until they are needed, so a struct may point to ever larger instances of itself.
const Type* Cache::instance(sema::Symbol& genericStruct, const Bindings& bindings, Span use) {
    const auto& syntax = genericStruct.syntax->as<ast::Struct>();
    Key key{&syntax, numbersOf(bindings)};
    key.second.push_back(genericStruct.id);
    if (const auto found = entries.find(key); found != entries.end()) return found->second->as<sema::Struct>().type;

    const std::optional<Origin> origin =
        admit(genericStruct.name, bindings, true,
              {use, "in " + inQuotes(genericStruct.name) + " with " + describeBindings(syntax.typeVariables, bindings) +
                        ", first used here"});
    if (!origin) return checker.types().error();
    sema::Struct& made = checker.newStruct(genericStruct.span, *genericStruct.parent);
    made.generic = &genericStruct;
    made.typeArguments = bindings;
    made.type = checker.types().newStruct(made);
    made.name = uniqueName(*genericStruct.parent, mangledName(*made.type));
    entries.emplace(std::move(key), &made);
    origins.emplace(&made, *origin);
    made.syntax = clone(syntax, bindings, checker.arena(), clonedNodes);
    return made.type;
}

// A plain case is no copy: the program has written out its one form.
std::optional<Cache::Origin> Cache::admit(std::string_view name, const Bindings& bindings, bool isCopy, Note note) {
    if (hasGivenUp) return std::nullopt;
    Origin origin{.caller = originOf(checker.subject()), .note = std::move(note)};
    if (origin.caller != nullptr)
        origin.growth = origin.caller->growth.after(bindings);
    else
        origin.growth.newestType = Growth().after(bindings).newestType;

    std::string excess;
    if (origin.growth.steps >= kDeepestGrowth)
        excess = " keeps making new types; the chain stops at depth " + std::to_string(kDeepestGrowth);
    else if (origins.size() >= kMostSpecializations)
        excess = " takes the program past the limit of " + sema::counted(kMostSpecializations, "specialization");
    else if (isCopy && clonedNodes >= kMostClonedNodes)
        excess =
            " takes the program's specializations past the limit of " + sema::counted(kMostClonedNodes, "syntax node");
    if (excess.empty()) return origin;
    checker.report().error(origin.note.span, "specializing " + inQuotes(name) + excess);
    hasGivenUp = true;
    return std::nullopt;
}

std::string_view Cache::uniqueName(sema::Scope& parent, const std::string& wanted) {
    std::string name = wanted;
    while (parent.byName.contains(name) || names.contains({&parent, name}))
        name = wanted + "_" + std::to_string(++suffixes[{&parent, wanted}] + 1);
    return names.emplace(&parent, checker.keep(name)).first->second;
}

void Cache::checkQueued() {
    for (; !queue.empty() && !hasGivenUp; queue.pop_front()) checker.checkWhole(*queue.front());
}

const Cache::Origin* Cache::originOf(const sema::Symbol* subject) const {
    for (; subject != nullptr; subject = subject->parent)
        if (const auto found = origins.find(subject); found != origins.end()) return &found->second;
    return nullptr;
}

void Cache::explain(Diagnostic& diagnostic, const sema::Symbol* subject) const {
    std::vector<const Note*> chain;
    for (const Origin* origin = originOf(subject); origin != nullptr; origin = origin->caller)
        chain.push_back(&origin->note);
    addChain(diagnostic, chain);
}

}  // namespace poly8::specializer
