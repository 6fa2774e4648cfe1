// Java's format has no comments after a value, but people write them, so a number, a range or a choice ends at the
// first `#` or `;`. Texts and lists keep those characters, because launcher code and emulator commands need them.
#include "machine/keys.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/edit_distance.hpp"
#include "support/lookalikes.hpp"
#include "support/text.hpp"

namespace poly8 {
namespace {

constexpr std::string_view kCommentStarts = "#;";

// `$d000-$dfff`, or a single address.
std::optional<AddressRange> parseRange(std::string_view text) {
    const size_t dash = text.find('-');
    const auto first = parseNumber(trim(text.substr(0, dash)));
    const auto last = dash == std::string_view::npos ? first : parseNumber(trim(text.substr(dash + 1)));
    if (!first || !last || *first > *last) return std::nullopt;
    return AddressRange{*first, *last};
}

}  // namespace

Keys::Keys(FileId described, const Sources& texts, Diagnostics& found)
    : file(described),
      sources(texts),
      diagnostics(found),
      earlierErrors(found.errorCount()),
      given(readProperties(described, texts)) {}

bool Keys::reportLookalikes() {
    for (const auto& [key, property] : given) {
        // Any character is right in a comment, be it one in the launcher's assembly, so the search ends where one may
        // start.
        Span span = join(property.keySpan, property.valueSpan);
        const size_t comment = sources.text(span).find_first_of(kCommentStarts);
        if (comment != std::string_view::npos) span.end = span.begin + comment;
        reportLookalike(span, sources, diagnostics);
    }
    return diagnostics.errorCount() != earlierErrors;
}

void Keys::require(std::string_view key) {
    if (!has(key)) missing.emplace_back(key);
}

Diagnostic& Keys::error(std::string_view key, std::string message) {
    const auto found = given.find(key);
    return diagnostics.error(found == given.end() ? Span{file, 0, 0} : found->second.valueSpan, std::move(message));
}

// Notes that the key is a valid one. Null if the file lacks it.
const Property* Keys::take(std::string_view key) {
    asked.emplace(key);
    const auto found = given.find(key);
    return found == given.end() ? nullptr : &found->second;
}

// Null if the key is absent, or after an error for one of two slips that are easy to make.
std::optional<std::string_view> Keys::valueWithoutComment(std::string_view key) {
    const Property* property = take(key);
    if (property == nullptr) return std::nullopt;
    const std::string_view whole = property->value;
    const std::string_view value = trim(whole.substr(0, whole.find_first_of(kCommentStarts)));

    // `$4000-$4fff; $6000` is a list with the wrong separator, whose end must not be dropped as a comment.
    const std::string_view rest = whole.substr(value.size());
    if (rest.starts_with(";$") || rest.starts_with("; $")) {
        error(key, fmt::format("commas part the items of '{}'; a ';' starts a comment", key));
        return std::nullopt;
    }

    if (value.starts_with('"') || value.starts_with('\'')) {
        error(key, fmt::format("write the value of '{}' without quotes", key));
        return std::nullopt;
    }
    return value;
}

void Keys::text(std::string_view key, std::string& result) {
    if (const Property* property = take(key)) result = property->value;
}

void Keys::list(std::string_view key, std::vector<std::string>& result) {
    if (const Property* property = take(key))
        for (const std::string_view item : split(property->value, ',')) result.emplace_back(item);
}

std::optional<size_t> Keys::choose(std::string_view key, const std::vector<std::string_view>& names) {
    const std::optional<std::string_view> value = valueWithoutComment(key);
    if (!value) return std::nullopt;

    const auto found = std::ranges::find(names, lowercase(*value));
    if (found != names.end()) return found - names.begin();
    error(key, fmt::format("'{}' must be one of: {}", key, fmt::join(names, ", ")));
    return std::nullopt;
}

std::optional<uint32_t> Keys::number(std::string_view key, uint32_t most) {
    const std::optional<std::string_view> written = valueWithoutComment(key);
    if (!written) return std::nullopt;

    const std::optional<uint32_t> value = parseNumber(*written);
    if (value && *value <= most) return value;
    error(key, fmt::format("'{}' must be a number from 0 to ${:x}", key, most));
    return std::nullopt;
}

AddressRanges Keys::ranges(std::string_view key, uint32_t most) {
    AddressRanges result;
    for (const std::string_view item : split(valueWithoutComment(key).value_or(""), ',')) {
        const std::optional<AddressRange> parsed = parseRange(item);
        if (parsed && parsed->last <= most)
            result.push_back(*parsed);
        else
            error(key,
                  fmt::format("'{}' in '{}' is not an address or a rising range within $0-${:x}", item, key, most));
    }
    return result;
}

std::optional<AddressRange> Keys::range(std::string_view key, uint32_t most) {
    const size_t errorsBefore = diagnostics.errorCount();
    const AddressRanges all = ranges(key, most);
    if (all.size() == 1) return all.front();

    const bool isReported = diagnostics.errorCount() != errorsBefore;
    if (has(key) && !isReported) error(key, fmt::format("'{}' must be one range, such as $8000-$ffff", key));
    return std::nullopt;
}

void Keys::finish() {
    const std::vector<std::string_view> known(asked.begin(), asked.end());
    for (const auto& [key, property] : given) {
        if (asked.contains(key)) continue;

        // A word that is like no key is probably the first of a line of prose.
        const std::string_view meant = nearestWord(key, known);
        const std::string advice =
            meant.empty() ? "a comment starts with '#'" : fmt::format("did you mean '{}'?", meant);
        diagnostics.error(property.keySpan, fmt::format("'{}' is not a key of a machine description; {}", key, advice));
    }

    // Which keys are required depends on the others, so one mistake would make many seem to be missing.
    if (diagnostics.errorCount() != earlierErrors) return;
    for (const std::string& key : missing) error(key, fmt::format("the machine description needs the key '{}'", key));
}

}  // namespace poly8
