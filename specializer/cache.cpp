// An entry is found by its declaration and its concrete types, constants and subs. On a miss, the limits are checked, a
// symbol is made and registered, and the declaration's syntax is cloned for it with the types filled in.
//
// The key of a sub has one more part. Prog8 may store an array "split", as all its low bytes and then all its high
// bytes, and the code that indexes such an array differs. So, with `sub first(T[] values) -> T generic(T)`:
//
//     uword[4] @nosplit a      first(a)  ->  first__uword
//     uword[4] b               first(b)  ->  first__uword__split
//
// Terms. The "checker" is the type checker, which asks for the entries. An "overload" is a signature without a body,
// and a "case" is its body for one type. A "slice" is the type of an array parameter: the caller's array, with its
// length. An entry's "origin" is the use that first asked for it.
#include "specializer/cache.hpp"

#include <algorithm>

#include "specializer/cloner.hpp"

namespace poly8::specializer {
namespace {

using sema::inQuotes;

using Arrays = std::vector<const Type*>;

// One declaration has the same kind of binding in each place, so the numbers need not tell the kinds apart.
std::vector<int64_t> numbersOf(const Bindings& bindings) {
    std::vector<int64_t> numbers;
    numbers.reserve(bindings.size());
    for (const Binding& each : bindings)
        numbers.push_back(each.sub != nullptr ? each.sub->id : each.value.value_or(each.type->id));
    return numbers;
}

// 0 can stand for null, because it is the number of the error type, which is never part of a key.
std::vector<uint32_t> numbersOf(const Arrays& types) {
    std::vector<uint32_t> numbers;
    numbers.reserve(types.size());
    for (const Type* type : types) numbers.push_back(type != nullptr ? type->id : 0);
    return numbers;
}

// All that tells one specialization's static variables from another's: its variables, and then its subs.
Bindings allBindings(const SubRequest& request) {
    Bindings all = request.bindings;
    for (const sema::SubArgument& each : request.subs) all.push_back({.sub = each.symbol});
    return all;
}

// `T = ubyte, wanted = is_odd`
std::string describeBindings(const SubRequest& request) {
    const ast::Sub& syntax = *request.signature->syntax;
    std::vector<ast::Identifier> names = syntax.typeVariables;
    for (const ast::Parameter& parameter : syntax.parameters)
        if (parameter.type->base == ast::BaseType::Sub) names.push_back(parameter.name);
    return specializer::describeBindings(names, allBindings(request));
}

// By parameter: the type of an array parameter, split if its argument is, and null for any other. A plain `T` counts
// too where T stands for an array. Nothing if some parameter's type cannot exist, which has been reported.
std::optional<Arrays> arrayParameters(CheckerServices& checker, const SubRequest& request) {
    const std::vector<Pattern>& parameters = request.signature->parameters;
    Arrays arrays(parameters.size());
    bool isSound = true;
    for (size_t i = 0; i < parameters.size(); i++) {
        if (parameters[i].is(Pattern::Kind::Sub)) continue;
        const Type* type = substitute(checker, parameters[i], request.bindings, request.call);
        if (type->isError()) isSound = false;
        if (!type->is(TypeKind::Slice)) continue;

        const sema::Expression* argument = i < request.arguments.size() ? request.arguments[i] : nullptr;
        const bool isSplit = argument != nullptr && argument->type->isSplit();
        arrays[i] = checker.types().slice(type->element, isSplit ? sema::Layout::Split : sema::Layout::Packed);
    }

    if (!isSound) return std::nullopt;
    return arrays;
}

// What tells copies that differ only in layout apart in listings: nothing if no array is split, and otherwise
// `__split`. A sub with several arrays adds the places of the split ones among its parameters: `__split_1_2`.
std::string layoutSuffix(const Arrays& arrays) {
    size_t arrayCount = 0;
    std::string places;
    for (size_t i = 0; i < arrays.size(); i++) {
        if (arrays[i] == nullptr) continue;
        arrayCount++;
        if (arrays[i]->isSplit()) places += "_" + std::to_string(i + 1);
    }

    if (places.empty()) return "";
    return arrayCount == 1 ? "__split" : "__split" + places;
}

// The syntax has no way to say that an array parameter is split, and the checker would take `uword[] values` for
// Prog8's pointer. So the whole type of each such parameter is replaced by the resolved one.
// The N of `T[N] values` is kept as its `value`, so that the parameter can be passed on to another such.
void fixArrayParameters(CheckerServices& checker, ast::Sub& copy, const SubRequest& request, const Arrays& arrays) {
    for (size_t i = 0; i < arrays.size(); i++) {
        if (arrays[i] == nullptr) continue;
        const Pattern& pattern = request.signature->parameters[i];
        ast::TypeName& type = *copy.parameters[i].type;
        type = {.base = ast::BaseType::Substituted,
                .passing = type.passing,
                .substitute = arrays[i]->id,
                .span = type.span};

        if (!pattern.hasLength()) continue;
        if (const auto length = substituteArgument(checker, pattern.parts[1], request.bindings, request.call))
            type.value = checker.arena().make<ast::Expression>(
                ast::Expression{.kind = ast::ExpressionKind::Integer, .integer = length->value.value_or(0)});
    }
}

// `bindings` is as describeBindings gives it.
Note noteOnCall(const SubRequest& request, const std::string& bindings) {
    std::string text = "in " + inQuotes(request.signature->syntax->name.text);
    if (!bindings.empty()) text += " with " + bindings;
    text += ", called here";
    if (!request.advice.empty()) text.append("; ").append(request.advice);
    return {request.call, std::move(text)};
}

}  // namespace

sema::Sub* Cache::sub(const SubRequest& request) {
    const std::optional<Arrays> arrays = arrayParameters(checker, request);
    if (!arrays) return nullptr;

    Key key{.declaration = request.signature->syntax,
            .owner = request.parent->id,
            .bindings = numbersOf(allBindings(request)),
            .arrays = numbersOf(*arrays),
            .takesValues = request.takesValues};
    const auto found = entries.find(key);
    sema::Sub* entry =
        found != entries.end() ? &found->second->as<sema::Sub>() : makeSub(request, *arrays, std::move(key));

    // A call needs the sub's parameters and results. An entry in which they could not be resolved stays in the cache,
    // so that its errors are reported once.
    return entry != nullptr && entry->resolution == sema::Progress::Done ? entry : nullptr;
}

sema::Sub* Cache::copyForLayouts(sema::Sub& made, const sema::Expressions& arguments, Span call) {
    const auto found = requests.find(&made);
    if (found == requests.end()) return &made;

    SubRequest again = found->second;
    again.arguments = arguments;
    again.call = call;
    return sub(again);
}

// Null at a limit.
sema::Sub* Cache::makeSub(const SubRequest& request, const Arrays& arrays, Key key) {
    const ast::Sub& syntax = *request.signature->syntax;
    const std::string bindings = describeBindings(request);
    const Bindings typeArguments = allBindings(request);
    std::string suffix;
    for (const sema::SubArgument& each : request.subs) suffix.append("__").append(spell(Binding{.sub = each.symbol}));
    suffix += layoutSuffix(arrays);

    // Only a copy counts against the limit on cloned syntax: a case without variables is cloned once, so the source
    // bounds its size. A declaration within a sub counts as a copy too, since that sub may have been copied many times.
    const bool isCopy = !bindings.empty() || !suffix.empty() || request.parent->is(sema::SymbolKind::Sub);
    const std::optional<Origin> origin = checkLimits(
        syntax.name.text, typeArguments, isCopy ? Form::Copy : Form::AsWritten, noteOnCall(request, bindings));
    if (!origin) return nullptr;

    sema::Sub& made =
        checker.newSub(uniqueName(*request.parent, request.name + suffix), syntax.name.span, *request.parent);
    made.generic = request.generic;
    made.bindings = bindings;
    made.typeArguments = typeArguments;
    for (Binding& each : made.typeArguments) {
        if (each.sub == nullptr || !each.sub->parent->is(sema::SymbolKind::Sub)) continue;
        each.sub = firstTwinOf(*each.sub);
        made.hasCopies = true;
    }
    made.isSpecialization = true;
    made.isUsed = true;  // no warning should name a sub that the user did not write

    // This comes before the checker sees the sub, so that a request from within it finds it, and an error in it gets
    // its notes. A case that is checked for its own sake has its name in place of a call, and nothing to add a note on.
    entries.emplace(std::move(key), &made);
    const bool wasCalled = request.call != syntax.name.span;
    if (wasCalled) origins.emplace(&made, *origin);
    if (std::ranges::any_of(arrays, [](const Type* array) { return array != nullptr; }))
        requests.emplace(&made, request);

    std::vector<uint32_t> subNumbers;
    for (const sema::SubArgument& each : request.subs) {
        boundSubs.push_back(each);
        subNumbers.push_back(static_cast<uint32_t>(boundSubs.size()));
    }

    // A library sub's body is not parsed until it is needed.
    checker.parseBody(syntax);
    ast::Sub* copy = clone(syntax, request.bindings, subNumbers, checker.arena(), clonedNodes);
    made.syntax = copy;
    fixArrayParameters(checker, *copy, request, arrays);
    std::erase_if(copy->parameters, [](const ast::Parameter& each) { return each.type->base == ast::BaseType::Sub; });
    if (request.takesValues)
        for (const ast::Parameter& parameter : copy->parameters) parameter.type->passing = ast::Passing::Value;

    // The caller is waiting for the signature, which is resolved here. The body can wait.
    checker.addSpecialization(made);
    unchecked.push_back(&made);
    return &made;
}

// A sub that is copied for a layout or a `ref` has its nested subs copied too. Such twins are one sub to the
// programmer, so the specializations that get them share their static variables, by having one twin in their type
// arguments.
sema::Symbol* Cache::firstTwinOf(sema::Symbol& symbol) {
    if (!symbol.is(sema::SymbolKind::Sub)) return &symbol;

    std::vector<int64_t> identity = numbersOf(symbol.as<sema::Sub>().typeArguments);
    identity.insert(identity.end(), {symbol.span.begin, firstTwinOf(*symbol.parent)->id});
    identity.push_back(static_cast<int64_t>(symbol.span.file));
    return firstTwins.try_emplace(std::move(identity), &symbol).first->second;
}

// The fields are not resolved here: the checker does that when it needs them. So a struct may even point to ever
// larger instances of itself, as with a field `^^Node<^^T> next`, and only those that are reached are made.
const Type* Cache::instance(sema::Symbol& genericStruct, const Bindings& bindings, Span use) {
    const auto& syntax = genericStruct.syntax->as<ast::Struct>();
    Key key{.declaration = &syntax, .owner = genericStruct.id, .bindings = numbersOf(bindings)};
    if (const auto found = entries.find(key); found != entries.end()) return found->second->as<sema::Struct>().type;

    Note note{use, "in " + inQuotes(genericStruct.name) + " with " + describeBindings(syntax.typeVariables, bindings) +
                       ", first used here"};
    const std::optional<Origin> origin = checkLimits(genericStruct.name, bindings, Form::Copy, std::move(note));
    if (!origin) return checker.types().error();

    // The name comes last, because it is made from the type, which refers to the generic and its arguments.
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

// Gives the origin of an entry that is about to be made, or nothing if a limit forbids it.
std::optional<Cache::Origin> Cache::checkLimits(std::string_view name, const Bindings& bindings, Form form, Note use) {
    // Every later request would fail too, and one error says it all.
    if (hasGivenUp) return std::nullopt;

    // A generic that calls itself with `^^T` would be specialized without end. `growth` counts the steps along the
    // chain of origins that brought in a new type. A use in the program's own code starts a chain, so its types are not
    // counted as a step.
    Origin origin{.caller = originOf(checker.subject()), .note = std::move(use)};
    if (origin.caller != nullptr)
        origin.growth = origin.caller->growth.after(bindings);
    else
        origin.growth.newestType = Growth().after(bindings).newestType;

    std::string excess;
    if (origin.growth.steps >= kDeepestGrowth)
        excess = " keeps making new types; the chain stops at depth " + std::to_string(kDeepestGrowth);
    else if (origin.growth.valueSteps >= kMostValueSteps)
        excess = " keeps asking for new constants or subs; the chain stops at depth " +
                 std::to_string(kMostValueSteps) + ", so end it with '%if', since a plain 'if' needs both branches";
    else if (origins.size() >= kMostSpecializations)
        excess = " takes the program past the limit of " + sema::counted(kMostSpecializations, "specialization");
    else if (form == Form::Copy && clonedNodes >= kMostClonedNodes)
        excess =
            " takes the program's specializations past the limit of " + sema::counted(kMostClonedNodes, "syntax node");
    if (excess.empty()) return origin;

    checker.report().error(origin.note.span, "specializing " + inQuotes(name) + excess);
    hasGivenUp = true;
    return std::nullopt;
}

// The program may declare a `larger__word` of its own, and different types may give one name. Such a name becomes
// `larger__word_2`, and so on. An entry is no member of its scope, so the names given out are kept here.
std::string_view Cache::uniqueName(sema::Scope& parent, const std::string& wanted) {
    std::string name = wanted;
    while (parent.byName.contains(name) || names.contains({&parent, name})) {
        // Going on from the last suffix keeps many clashes of one name from taking quadratic time.
        size_t& suffix = lastSuffixes.try_emplace({&parent, wanted}, 1).first->second;
        suffix++;
        name = wanted + "_" + std::to_string(suffix);
    }

    const std::string_view kept = checker.keep(name);
    names.emplace(&parent, kept);
    return kept;
}

// Checking a body may add to the queue.
void Cache::checkQueued() {
    while (!unchecked.empty() && !hasGivenUp) {
        checker.checkWhole(*unchecked.front());
        unchecked.pop_front();
    }
}

// The origin of the innermost entry that is `subject` or holds it, as a specialization holds its variables and nested
// subs. Null in the program's own code.
const Cache::Origin* Cache::originOf(const sema::Symbol* subject) const {
    for (; subject != nullptr; subject = subject->parent) {
        // The checker's copy of a sub, for the places that its refs name, has the origin of that sub.
        const sema::Sub* original = subject->is(sema::SymbolKind::Sub) ? subject->as<sema::Sub>().original : nullptr;
        const auto found = origins.find(original != nullptr ? original : subject);
        if (found != origins.end()) return &found->second;
    }
    return nullptr;
}

void Cache::explain(Diagnostic& diagnostic, const sema::Symbol* subject) const {
    std::vector<const Note*> chain;
    for (const Origin* origin = originOf(subject); origin != nullptr; origin = origin->caller)
        chain.push_back(&origin->note);
    addChain(diagnostic, chain);
}

}  // namespace poly8::specializer
