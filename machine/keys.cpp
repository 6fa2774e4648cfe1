#include "machine/keys.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/edit_distance.hpp"
#include "support/lookalikes.hpp"
#include "support/text.hpp"

namespace poly8 {
namespace {

constexpr size_t kLongestKey = 64;  // a longer word is nothing like a key, and would be slow to compare

}  // namespace

Keys::Keys(FileId described, const Sources& texts, Diagnostics& found)
    : file(described),
      sources(texts),
      diagnostics(found),
      earlierErrors(found.errorCount()),
      given(readProperties(described, texts)) {}

// Only up to where a comment may start, be it in the launcher's assembly.
bool Keys::reportLookalikes() {
    for (const auto& [key, property] : given) {
        Span span = join(property.keySpan, property.valueSpan);
        span.end = span.begin + std::min<size_t>(sources.text(span).find_first_of("#;"), span.end - span.begin);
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

const Property* Keys::take(std::string_view key) {
    asked.emplace(key);
    const auto found = given.find(key);
    return found == given.end() ? nullptr : &found->second;
}

// A number or a choice may have a comment after it.
std::optional<std::string_view> Keys::plainValue(std::string_view key) {
    const Property* property = take(key);
    if (property == nullptr) return std::nullopt;
    const std::string_view value =
        trim(std::string_view(property->value).substr(0, property->value.find_first_of("#;")));
    const std::string_view rest = std::string_view(property->value).substr(value.size());

    // `$4000-$4fff; $6000` is a list with the wrong separator, whose end must not be dropped.
    if (rest.starts_with(";$") || rest.starts_with("; $")) {
        error(key, fmt::format("commas part the items of '{}'; a ';' starts a comment", key));
    } else if (value.starts_with('"') || value.starts_with('\'')) {
        error(key, fmt::format("write the value of '{}' without quotes", key));
    } else {
        return value;
    }
    return std::nullopt;
}

void Keys::text(std::string_view key, std::string& result) {
    if (const Property* property = take(key)) result = property->value;
}

void Keys::list(std::string_view key, std::vector<std::string>& result) {
    if (const Property* property = take(key))
        for (const std::string_view item : split(property->value, ',')) result.emplace_back(item);
}

std::optional<size_t> Keys::choose(std::string_view key, const std::vector<std::string_view>& names) {
    const std::optional<std::string_view> value = plainValue(key);
    if (!value) return std::nullopt;
    const auto found = std::ranges::find(names, lowercase(*value));
    if (found != names.end()) return found - names.begin();
    error(key, fmt::format("'{}' must be one of: {}", key, fmt::join(names, ", ")));
    return std::nullopt;
}

std::optional<uint32_t> Keys::number(std::string_view key, uint32_t most) {
    const std::optional<std::string_view> written = plainValue(key);
    if (!written) return std::nullopt;
    const std::optional<uint32_t> value = parseNumber(*written);
    if (value && *value <= most) return value;
    error(key, fmt::format("'{}' must be a number from 0 to ${:x}", key, most));
    return std::nullopt;
}

AddressRanges Keys::ranges(std::string_view key, uint32_t most) {
    AddressRanges result;
    for (const std::string_view item : split(plainValue(key).value_or(""), ',')) {
        const size_t dash = item.find('-');
        const auto first = parseNumber(trim(item.substr(0, dash)));
        const auto last = dash == std::string_view::npos ? first : parseNumber(trim(item.substr(dash + 1)));
        if (first && last && *first <= *last && *last <= most)
            result.push_back({*first, *last});
        else
            error(key,
                  fmt::format("'{}' in '{}' is not an address or a rising range within $0-${:x}", item, key, most));
    }
    return result;
}

std::optional<AddressRange> Keys::range(std::string_view key, uint32_t most) {
    const size_t errors = diagnostics.errorCount();
    const AddressRanges all = ranges(key, most);
    if (all.size() == 1) return all.front();
    if (has(key) && diagnostics.errorCount() == errors)
        error(key, fmt::format("'{}' must be one range, such as $8000-$ffff", key));
    return std::nullopt;
}

// The nearest key within a third of the word's length, or else one that the word abbreviates or extends.
std::string Keys::suggestionFor(std::string_view unknown) const {
    if (unknown.empty() || unknown.size() > kLongestKey) return {};
    const std::string word = lowercase(unknown);
    const size_t allowed = std::max<size_t>(word.size() / 3, 1);
    std::pair<size_t, std::string_view> best{allowed + 2, {}};
    for (const std::string& key : asked) {
        size_t distance = editDistance(word, key);
        if (distance > allowed) distance = allowed + (key.starts_with(word) || word.starts_with(key) ? 1 : 2);
        if (distance < best.first) best = {distance, key};
    }
    return std::string(best.second);
}

void Keys::finish() {
    for (const auto& [key, property] : given) {
        if (asked.contains(key)) continue;
        const std::string meant = suggestionFor(key);
        diagnostics.error(property.keySpan,
                          fmt::format("'{}' is not a key of a machine description; {}", key,
                                      meant.empty() ? "a comment starts with '#'" : "did you mean '" + meant + "'?"));
    }

    // Which keys are required depends on the others, so one mistake would make many seem to be missing.
    if (diagnostics.errorCount() != earlierErrors) return;
    for (const std::string& key : missing) error(key, fmt::format("the machine description needs the key '{}'", key));
}

}  // namespace poly8
