#include "driver/reports/report.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <map>
#include <set>
#include <system_error>

#include "support/host/files.hpp"
#include "support/internal_error.hpp"

namespace poly8::driver {
namespace {

constexpr size_t kMaxPrinted = 100;  // of each severity, as text

std::string jsonFields(Span span, std::string_view message, const Sources& sources) {
    const std::string fields = fmt::format(R"("message": {})", jsonString(message));
    if (!span.valid()) return fields;
    const Position begin = sources.position(span);
    const Position end = sources.position({span.file, span.end, span.end});
    return fmt::format(R"("file": {}, "line": {}, "column": {}, "endLine": {}, "endColumn": {}, {})",
                       jsonString(sources.file(span.file).name), begin.line, begin.column, end.line, end.column,
                       fields);
}

std::string asJson(const Diagnostic& diagnostic, const Sources& sources) {
    std::string notes;
    for (const Note& note : diagnostic.notes)
        notes += fmt::format("{}{{{}}}", notes.empty() ? "" : ", ", jsonFields(note.span, note.message, sources));
    return fmt::format(R"({{"severity": "{}", {}, "notes": [{}]}})"
                       "\n",
                       diagnostic.severity == Severity::Error ? "error" : "warning",
                       jsonFields(diagnostic.span, diagnostic.message, sources), notes);
}

constexpr const char* kPleaseReport = "this is a fault in poly8, not in the program; please report it";

thread_local const Sources* sourcesInHand = nullptr;

// The heap may be damaged, so this allocates nothing.
void onCrash(int /*signal*/) {
    char text[1024];
    char* end = text;
    if (const Span span = progress(); span.valid() && sourcesInHand != nullptr) {
        const Position at = sourcesInHand->position(span);
        end = fmt::format_to(end, "{:.200}:{}:{}", sourcesInHand->file(span.file).name, at.line, at.column);
    } else {
        end = fmt::format_to(end, "poly8");
    }
    end = fmt::format_to(end, ": error: internal error: the compiler crashed\npoly8: note: {}\n", kPleaseReport);
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text, end - text);
    _exit(kInternalError);
}

}  // namespace

void catchCrashes() {
    static char stack[1 << 16];
    const stack_t alternative{.ss_sp = stack, .ss_size = sizeof stack};
    sigaltstack(&alternative, nullptr);
    struct sigaction action{};
    action.sa_handler = onCrash;
    action.sa_flags = SA_ONSTACK;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) sigaction(signal, &action, nullptr);
}

void report(Diagnostics& diagnostics, const Sources& sources, const ReportOptions& options) {
    std::deque<Diagnostic>& all = diagnostics.all();
    if (all.empty()) return;
    std::multimap<std::pair<FileId, uint32_t>, const Diagnostic*> sorted;
    for (const Diagnostic& each : all) sorted.emplace(std::pair(each.span.file, each.span.begin), &each);
    const bool colour = !options.plain && isatty(STDERR_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
    std::fflush(stdout);
    std::set<std::string> printed;  // each specialization of a generic may repeat a warning
    // Errors come first, so that the first line says why a build failed.
    for (const Severity severity : {Severity::Error, Severity::Warning}) {
        if (severity == Severity::Warning && options.quiet) break;
        size_t count = 0;
        for (const auto& [place, diagnostic] : sorted) {
            const Diagnostic& each = *diagnostic;
            if (each.severity != severity || (++count > kMaxPrinted && !options.json)) continue;
            const auto [text, isNew] =
                printed.insert(options.json ? asJson(each, sources) : render(each, sources, colour));
            if (isNew) fmt::print(stderr, "{}", *text);
        }
        if (count > kMaxPrinted && !options.json)
            fmt::print(stderr, "poly8: note: and {} more {}\n", count - kMaxPrinted,
                       severity == Severity::Error ? "errors" : "warnings");
    }
    all.clear();
}

int reporting(Diagnostics& diagnostics, const Sources& sources, const ReportOptions& options,
              const std::function<int()>& work) {
    int status = kInternalError;
    const auto ours = [&](Span span, const char* what) {
        diagnostics.error(span.valid() ? span : progress(), fmt::format("internal error: {}", what))
            .note({}, kPleaseReport);
    };
    sourcesInHand = &sources;
    noteProgress({});
    try {
        status = work();
        if (status == kSuccess && diagnostics.hasErrors()) status = kFailure;
    } catch (const InternalError& error) {
        ours(error.span, error.what());
    } catch (const std::bad_alloc&) {
        diagnostics.error({}, "out of memory");
        status = kFailure;
    } catch (const std::system_error& error) {  // such as a full disk behind stdout
        diagnostics.error({}, error.what());
        status = kFailure;
    } catch (const std::exception& error) {
        ours({}, error.what());
    }
    sourcesInHand = nullptr;
    report(diagnostics, sources, options);
    return status;
}

std::string jsonString(std::string_view text) {
    std::string result = "\"";
    for (const char character : normalizeText(text)) {
        if (character == '"' || character == '\\') result += '\\';
        if (static_cast<unsigned char>(character) < ' ')
            result += fmt::format("\\u{:04x}", static_cast<int>(character));
        else
            result += character;
    }
    return result + '"';
}

std::string escapeMarkup(std::string_view text) {
    // XML has no way to write U+FFFE and U+FFFF. Changing their last byte makes them U+FFFD.
    std::string allowed = normalizeText(text);
    for (size_t at = allowed.find("\xef\xbf"); at != std::string::npos; at = allowed.find("\xef\xbf", at + 1))
        if (allowed[at + 2] == '\xbe' || allowed[at + 2] == '\xbf') allowed[at + 2] = '\xbd';

    std::string result;
    for (const char character : allowed) {
        switch (character) {
            case '<': result += "&lt;"; break;
            case '>': result += "&gt;"; break;
            case '&': result += "&amp;"; break;
            case '"': result += "&quot;"; break;
            case '\n':
            case '\t': result += character; break;
            default:
                result +=
                    static_cast<unsigned char>(character) < ' ' ? '?' : character;  // XML has no control characters
        }
    }
    return result;
}

}  // namespace poly8::driver
