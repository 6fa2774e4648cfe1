// Typed values from the keys of a machine description. Each key is taken once, and what is left at the end is
// misspelt. A faulty value is reported and leaves the result as it was.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "machine/machine.hpp"
#include "machine/properties.hpp"

namespace poly8 {

template <typename T>
struct Choice {
    std::string_view name;
    T value;
};

class Keys {
public:
    Keys(FileId described, const Sources& texts, Diagnostics& found);

    // True if a key or a value has a character that only looks like ASCII.
    bool reportLookalikes();

    bool has(std::string_view key) const { return given.contains(key); }
    void require(std::string_view key);
    Diagnostic& error(std::string_view key, std::string message);  // at its value, or at the top if it is not there

    void text(std::string_view key, std::string& result);
    void list(std::string_view key, std::vector<std::string>& result);
    AddressRanges ranges(std::string_view key, uint32_t most);
    std::optional<AddressRange> range(std::string_view key, uint32_t most);

    template <typename T>
    void number(std::string_view key, uint32_t most, T& result) {
        if (const std::optional<uint32_t> value = number(key, most)) result = *value;
    }

    template <typename T, size_t N>
    void choose(std::string_view key, const Choice<T> (&choices)[N], T& result) {
        std::vector<std::string_view> names;
        for (const Choice<T>& choice : choices) names.push_back(choice.name);
        if (const std::optional<size_t> index = choose(key, names)) result = choices[*index].value;
    }

    // Reports the keys that nothing asked for. If all else is right, it reports the required ones that are missing.
    void finish();

private:
    const Property* take(std::string_view key);
    std::optional<std::string_view> plainValue(std::string_view key);
    std::optional<uint32_t> number(std::string_view key, uint32_t most);
    std::optional<size_t> choose(std::string_view key, const std::vector<std::string_view>& names);
    std::string suggestionFor(std::string_view unknown) const;

    FileId file;
    const Sources& sources;
    Diagnostics& diagnostics;
    size_t earlierErrors;
    std::map<std::string, Property, std::less<>> given;
    std::set<std::string, std::less<>> asked;
    std::vector<std::string> missing;
};

}  // namespace poly8
