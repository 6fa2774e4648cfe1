// Warns about the user's variables and subs that nothing names.
#include <algorithm>
#include <cctype>

#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

bool isNamePart(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_' || (character & 0x80) != 0;
}

void warnIn(Checker& checker, const Scope& scope) {
    for (const Symbol* member : scope.members) {
        if (member->isLibrary) continue;
        const bool isNamed = member->isUsed || checker.mentioned.contains(member->name);
        if (member->is(SymbolKind::Variable)) {
            const auto& variable = member->as<Variable>();
            // The hardware may read an array in a block with an address.
            const bool isPlaced = scope.is(SymbolKind::Block) && scope.as<Block>().address >= 0 &&
                                  variable.type != nullptr && !variable.type->isScalar();
            if (!isNamed && !isPlaced && !variable.isShared && variable.role == Variable::Role::Declared)
                checker.warning(member->span, "the variable " + inQuotes(member->name) + " is never used");
        } else if (member->is(SymbolKind::Sub) && member->as<Sub>().form != Sub::Form::External) {
            if (isNamed || member->name.starts_with("test_"))
                warnIn(checker, member->as<Sub>());
            else
                checker.warning(member->span, "the sub " + inQuotes(member->name) + " is never used");
        }
    }
}

}  // namespace

// Takes every word for a name, with and without the prefix and suffix that assembly gives it.
void Checker::mentionNamesIn(Span assembly) {
    const std::string_view text = sources.text(assembly);
    for (auto at = text.begin(); at != text.end();) {
        const auto first = std::find_if(at, text.end(), isNamePart);
        at = std::find_if_not(first, text.end(), isNamePart);
        std::string_view word(first, at);
        if (word.size() > 4 && word.starts_with("p8") && word[3] == '_') word.remove_prefix(4);
        mentioned.insert(word);
        if (word.ends_with("_lsb") || word.ends_with("_msb")) mentioned.insert(word.substr(0, word.size() - 4));
    }
}

void Checker::warnAboutUnused() {
    for (const Block* block : blocks)
        if (!block->ignoreUnused && !block->forceOutput) warnIn(*this, *block);
}

}  // namespace poly8::sema
