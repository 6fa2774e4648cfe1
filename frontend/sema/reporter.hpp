// Records the checker's errors and warnings. The same source is checked once for each specialization of a generic, and
// sometimes twice to infer a type, so a message that repeats an earlier one at the same place is dropped.
#pragma once

#include <compare>
#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "frontend/sema/options.hpp"
#include "frontend/sema/wording.hpp"
#include "support/diagnostics.hpp"

namespace poly8::sema {

class Reporter {
public:
    // Adds to a new diagnostic the notes that say which calls led to the specialization that it lies in.
    using Explain = std::function<void(Diagnostic&)>;

    Reporter(const Sources& texts, Diagnostics& recorded, const ModuleOptions& modules, Explain addNotes)
        : sources(texts), diagnostics(recorded), options(modules), explain(std::move(addNotes)) {}

    // Notes may be added to the result, even if it was dropped. A warning in the library always is.
    Diagnostic& error(Span span, std::string message);
    Diagnostic& warning(Span span, std::string message);

    // For a limit that is reported only once, and so must not be muted.
    Diagnostic& limitError(Span span, std::string message);

    // The items of a comprehension are copies of one text, and a mistake in it has a different message for each. Where
    // this test holds, only the first error at each place is recorded.
    void reportOnceWhere(std::function<bool(Span)> test) { isRepeatedText = std::move(test); }

    // From now on, drops whatever is reported inside this text, and does not count it as a failure. Gives the text that
    // was muted until now, for the caller to restore.
    Span mute(Span text) { return std::exchange(muted, text); }

    // A failure is an error, whether it was recorded or dropped. If the count has grown while something was checked,
    // that thing is faulty.
    size_t failureCount() const { return failures; }
    void addFailures(size_t count) { failures += count; }  // for errors that were reported earlier, or by the parser

    // The errors that the user will see, from all stages.
    size_t recordedErrorCount() const { return diagnostics.errorCount(); }
    Diagnostic& lastRecorded() { return diagnostics.all().back(); }

    // The source text in quotes, cut if it is long or has several lines.
    std::string excerpt(Span span) const;

    // Looking for a "did you mean" compares every name in sight, so after many errors it is no longer done, and the
    // suggestion that this returns stays empty.
    bool makesSuggestions() const;
    Suggestion suggestionFor(std::string_view misspelt) const { return Suggestion(makesSuggestions() ? misspelt : ""); }

private:
    struct Message {
        FileId file;
        uint32_t position;
        std::string text;

        auto operator<=>(const Message&) const = default;
    };

    Diagnostic& record(Severity severity, Span span, std::string message);
    Diagnostic& drop();
    bool isMuted(Span span) const;

    const Sources& sources;
    Diagnostics& diagnostics;
    const ModuleOptions& options;
    Explain explain;

    size_t failures = 0;
    Span muted;
    std::function<bool(Span)> isRepeatedText;
    std::set<Message> reported;
    Diagnostic dropped;  // takes the notes of a message that is not recorded
};

}  // namespace poly8::sema
