// The only file that sees nlohmann-json. JSON must be valid UTF-8, which a file's name need not be, so names and the
// messages that quote them are normalized as source text is.
#include "driver/reports/json.hpp"

#include <nlohmann/json.hpp>

#include "support/host/files.hpp"

namespace poly8::driver {
namespace {

// It keeps its fields in the order in which they are added, which is the one that reads best.
using Json = nlohmann::ordered_json;

// The fields that a diagnostic and a note share.
void addMessage(Json& object, Span span, std::string_view message, const Sources& sources) {
    if (span.valid()) {
        const Position begin = sources.position(span);
        const Position end = sources.position({span.file, span.end, span.end});
        object["file"] = normalizeText(sources.file(span.file).name);
        object["line"] = begin.line;
        object["column"] = begin.column;
        object["endLine"] = end.line;
        object["endColumn"] = end.column;
    }
    object["message"] = normalizeText(message);
}

}  // namespace

std::string asJsonLine(const Diagnostic& diagnostic, const Sources& sources) {
    Json object;
    object["severity"] = diagnostic.severity == Severity::Error ? "error" : "warning";
    addMessage(object, diagnostic.span, diagnostic.message, sources);

    Json notes = Json::array();
    for (const Note& note : diagnostic.notes) addMessage(notes.emplace_back(), note.span, note.message, sources);
    object["notes"] = std::move(notes);
    return object.dump() + '\n';
}

}  // namespace poly8::driver
