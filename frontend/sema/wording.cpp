// Phrases for messages. A suggestion is the candidate with the least edit distance to what was written, ignoring case.
#include "frontend/sema/wording.hpp"

#include <algorithm>

#include "support/edit_distance.hpp"
#include "support/text.hpp"

namespace poly8::sema {
namespace {

// A name may have one typing mistake in every three characters, and three in all. A candidate that is further away is
// more likely another word, and is not suggested.
constexpr size_t kCharactersPerEdit = 3;
constexpr size_t kMostEdits = 3;

// In bytes. The edit distance takes quadratic time, so longer names get no suggestion.
constexpr size_t kLongestCompared = 64;

}  // namespace

std::string inQuotes(std::string_view text) { return "'" + std::string(text) + "'"; }

std::string counted(size_t count, std::string_view noun) {
    const std::string number = count == 0 ? "no" : std::to_string(count);
    return number + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string describe(const Symbol& symbol) {
    switch (symbol.kind) {
        case SymbolKind::Block: return "a block";
        case SymbolKind::Sub: return symbol.as<Sub>().takesReferences ? "a sub with ref parameters" : "a sub";
        case SymbolKind::Variable:
            return symbol.as<Variable>().role == Variable::Role::Reference ? "a ref" : "a variable";
        case SymbolKind::Constant: return "a constant";
        case SymbolKind::Label: return "a label";
        case SymbolKind::Struct: return "a struct";
        case SymbolKind::DistinctType: return "a type";
        case SymbolKind::Enum: return "an enum";
        case SymbolKind::Alias: return "an alias";
        case SymbolKind::GenericSub: return "a generic sub";
        case SymbolKind::GenericStruct: return "a generic struct";
        case SymbolKind::Overload: return "an overload";
    }
    return {};
}

void Suggestion::consider(std::string_view candidate) {
    // The distance is at least the difference in length, which rules out most candidates cheaply.
    const size_t allowedEdits = std::min(written.size() / kCharactersPerEdit, kMostEdits);
    const size_t longer = std::max(written.size(), candidate.size());
    const size_t shorter = std::min(written.size(), candidate.size());
    if (longer > kLongestCompared || longer - shorter > allowedEdits) return;

    // The very name that failed may be among the candidates, as a symbol of the wrong kind.
    const size_t distance = editDistance(lowercase(written), lowercase(candidate));
    if (distance > allowedEdits || distance >= bestDistance || candidate == written) return;

    best = candidate;
    bestDistance = distance;
}

void Suggestion::considerMembers(const Scope& scope, bool (*isCandidate)(const Symbol&)) {
    if (!isWanted()) return;
    for (const Symbol* member : scope.members)
        if (isCandidate(*member)) consider(member->name);
}

std::string Suggestion::text() const { return best.empty() ? "" : "; did you mean " + inQuotes(best) + "?"; }

}  // namespace poly8::sema
