#include "frontend/syntax/written_names.hpp"

#include "frontend/syntax/scanner.hpp"

namespace poly8::syntax {

std::vector<WrittenName> namesWrittenIn(Span text, const Sources& sources) {
    Diagnostics none;
    const Tokens tokens = scan(text, SubBodies::Scan, sources, none);
    const auto spelling = [&](size_t index) {
        return sources.text({text.file, tokens[index].begin, tokens[index].end});
    };

    std::vector<WrittenName> names;
    for (size_t index = 0; index < tokens.size(); ++index) {
        if (tokens[index].kind != TokenKind::Name) continue;
        const bool followsDot = index >= 2 && tokens[index - 1].kind == TokenKind::Dot;
        names.push_back({spelling(index), followsDot ? spelling(index - 2) : ""});
    }
    return names;
}

}  // namespace poly8::syntax
