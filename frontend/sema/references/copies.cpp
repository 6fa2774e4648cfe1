// A copy is found by its original and the keys of its shapes. Shapes name only variables that outlive a call, and a
// slice of a slice is flattened, so a recursion comes back to a copy that exists.
#include "frontend/sema/references/copies.hpp"

#include <algorithm>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/declarations/subs.hpp"
#include "frontend/sema/references/reference_table.hpp"
#include "frontend/sema/references/references.hpp"

namespace poly8::sema {
namespace {

// A sub with k refs may be called with n^k lists of places. This bounds the statements and parameters of all
// copies together.
constexpr size_t kMostCopiedStatements = 100'000;

// A copy that names its variable is faster than one that takes an address, and so is each call of it. The first is
// free, since it may be the only one. Further ones are made until they have this many statements together.
constexpr size_t kSpareStatementsForSpeed = 48;
constexpr size_t kSpareStatementsForSize = 6;

// With run-time checks a ref keeps its pointer and its indexes, so that each access tests them.
constexpr size_t kSpareStatementsForChecks = 400;

// The notes on a longer chain of calls show only its inner steps and the outermost.
constexpr size_t kMostNotes = 8;

size_t statementCount(const ast::Statements& statements) {
    size_t count = statements.size();
    for (const ast::Statement* statement : statements) {
        if (statement->kind == ast::StatementKind::Sub) count += statementCount(statement->as<ast::Sub>().body);
        for (const ast::Statements* body : nestedBodies(*statement)) count += statementCount(*body);
    }
    return count;
}

size_t sizeOfCopy(Checker& checker, const Sub& original) {
    return 1 + statementCount(parsedBody(checker, original.syntax->as<ast::Sub>()));
}

std::pair<uint32_t, std::string> keyOf(const Sub& original, const ParameterBindings& bindings) {
    std::string key;
    for (const ParameterBinding& binding : bindings)
        key += (binding.shape ? keyOf(*binding.shape) : "") + (binding.readOnlyAs != nullptr ? "const," : ",");
    return {original.id, std::move(key)};
}

// `fall__actors`, or `fall__ref` if no shape names a variable.
std::string listingName(const Sub& original, const ParameterBindings& bindings) {
    std::string suffix;
    for (const ParameterBinding& binding : bindings) {
        const std::string label = binding.shape ? labelOf(*binding.shape) : "";
        if (!label.empty()) suffix += "__" + label;
    }
    return std::string(original.name) + (suffix.empty() ? "__ref" : suffix);
}

class Copier {
public:
    Copier(Checker& owner, Sub& source, std::string_view name)
        : checker(owner), original(source), copy(owner.nodes().newSymbol<Sub>(name, source.span, source.parent)) {}

    Sub& run(const ParameterBindings& bindings) {
        // All of the signature carries over, and nothing of the body.
        const uint32_t id = copy.id;
        const std::string_view name = copy.name;
        copy = original;
        copy.id = id;
        copy.name = name;
        copy.isUsed = true;
        copy.takesReferences = false;
        copy.original = &original;
        copy.isDeclared = false;
        copy.checking = Progress::NotStarted;
        copy.members.clear();
        copy.byName.clear();
        copy.parameters.clear();
        copy.body.clear();

        const ScopedContext inCopy = checker.enter(Context::inside(copy));
        for (size_t i = 0; i < bindings.size(); i++) addParameter(i, bindings[i]);
        moveExtents(bindings);
        return copy;
    }

private:
    void addParameter(size_t position, const ParameterBinding& binding) {
        const Variable& declared = *original.parameters[position];
        auto& variable = checker.nodes().newSymbol<Variable>(declared.name, declared.span, &copy);
        variable.role = declared.role;
        variable.syntax = declared.syntax;
        variable.resolution = Progress::Done;
        variable.type = declared.type;
        variable.zeroPage = declared.zeroPage;
        variable.registerName = declared.registerName;
        copy.byName.emplace(variable.name, &variable);
        newPositions.push_back(copy.parameters.size());

        if (!binding.shape) {
            copy.members.push_back(&variable);
            copy.parameters.push_back(&variable);
            return;
        }

        const Expressions hidden =
            bindReference(checker, variable, *binding.shape, passingOf(original, position), binding.readOnlyAs);
        for (const Expression* operand : hidden) {
            auto& parameter = operand->symbol->as<Variable>();
            parameter.role = Variable::Role::Parameter;
            parameter.syntax = declared.syntax;
            parameter.isAssigned = false;
            copy.parameters.push_back(&parameter);
        }
    }

    // An extent counts parameters by position. One that speaks of a ref has nothing left to speak of.
    void moveExtents(const ParameterBindings& bindings) {
        std::erase_if(copy.extents, [&](const Extent& extent) {
            return bindings[extent.address].shape || (extent.count && bindings[*extent.count].shape);
        });
        for (Extent& extent : copy.extents) {
            extent.address = newPositions[extent.address];
            if (extent.count) extent.count = newPositions[*extent.count];
        }
    }

    Checker& checker;
    Sub& original;
    Sub& copy;
    std::vector<size_t> newPositions;  // by the original's parameter
};

const CopyOrigin* originOf(const ReferenceTable& table, const Symbol* subject) {
    for (; subject != nullptr; subject = subject->parent)
        if (const auto found = table.origins.find(subject); found != table.origins.end()) return &found->second;
    return nullptr;
}

}  // namespace

Sub* copyFor(Checker& checker, Sub& original, const ParameterBindings& bindings, Span call) {
    ReferenceTable& table = checker.references();
    auto key = keyOf(original, bindings);
    if (const auto found = table.copies.find(key); found != table.copies.end()) return found->second;

    // One error says it all.
    if (table.copiedStatements > kMostCopiedStatements) {
        checker.report().addFailures(1);
        return nullptr;
    }
    const std::string shown = inQuotes(original.syntax->as<ast::Sub>().name.text);
    table.copiedStatements += sizeOfCopy(checker, original) + bindings.size();
    if (table.copiedStatements > kMostCopiedStatements) {
        checker.report().error(
            call, "copying " + shown + " for these places takes the program's copies past the limit of " +
                      counted(kMostCopiedStatements, "statement") + "; arrays that are @nosplit need none");
        return nullptr;
    }

    Sub& copy =
        Copier(checker, original, uniqueName(checker, *original.parent, listingName(original, bindings))).run(bindings);
    table.copies.emplace(std::move(key), &copy);
    table.origins[&copy] = {checker.context().subject, {call, "in " + shown + ", called here"}};
    table.unchecked.push_back(&copy);
    return &copy;
}

bool affordsCopy(Checker& checker, const Sub& original, const ParameterBindings& bindings) {
    ReferenceTable& table = checker.references();
    if (table.copies.contains(keyOf(original, bindings))) return true;

    const Settings& settings = checker.settings();
    size_t spare = settings.optimization == Optimization::Speed ? kSpareStatementsForSpeed : kSpareStatementsForSize;
    if (settings.checks) spare = kSpareStatementsForChecks;

    size_t& made = table.optionalCopies[&original];
    if (made * sizeOfCopy(checker, original) > spare) return false;
    made++;
    return true;
}

bool checkNextCopy(Checker& checker) {
    std::deque<Sub*>& queue = checker.references().unchecked;
    if (queue.empty()) return false;

    // The original goes first, so that a mistake that does not depend on the places is reported as its own.
    Sub& copy = *queue.front();
    queue.pop_front();
    checker.checkWhole(*copy.original);
    if (copy.original->isFaulty)
        copy.isFaulty = true;
    else
        checker.checkWhole(copy);
    return true;
}

// What fails only in a copy is the fault of its argument, as with a sort of `const` data. So a message that would point
// into the library points to the user's call.
const Symbol* explainCopies(Checker& checker, Diagnostic& diagnostic, const Symbol* subject) {
    std::vector<Note> chain;
    while (const CopyOrigin* origin = originOf(checker.references(), subject)) {
        chain.push_back(origin->note);
        subject = origin->caller;
    }

    const auto usersCall = std::ranges::find_if(chain, [&](const Note& note) { return !checker.inLibrary(note.span); });
    if (usersCall != chain.end() && checker.inLibrary(diagnostic.span)) {
        diagnostic.note(diagnostic.span, "the library does that here");
        diagnostic.span = usersCall->span;
        chain.erase(chain.begin(), usersCall + 1);
    }

    if (chain.size() > kMostNotes) chain.erase(chain.begin() + kMostNotes - 1, chain.end() - 1);
    diagnostic.notes.insert(diagnostic.notes.end(), chain.begin(), chain.end());
    return subject;
}

}  // namespace poly8::sema
