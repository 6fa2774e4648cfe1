// Typed access to the keys of a machine description.
//
// There is no list of valid keys. The reader asks for every key that it knows, whether or not the file has it, and
// `finish` reports those of the file that nobody asked for. A faulty value is reported, and a key that is faulty or
// absent leaves `result` as it was, so the caller sets the default first.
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

// One of the words that a key may have as its value, in lower case.
template <typename T>
struct Choice {
    std::string_view name;
    T value;
};

class Keys {
public:
    Keys(FileId described, const Sources& texts, Diagnostics& found);

    // Reports the characters in keys and values that only look like ASCII. True if there were any.
    bool reportLookalikes();

    bool has(std::string_view key) const { return given.contains(key); }

    // Has `finish` report the key if the file lacks it.
    void require(std::string_view key);

    // Records an error at the key's value, or at the top of the file if the key is not there.
    Diagnostic& error(std::string_view key, std::string message);

    // The whole value, to the end of its line.
    void text(std::string_view key, std::string& result);

    // Texts with commas between them.
    void list(std::string_view key, std::vector<std::string>& result);

    // Addresses and ranges, none above `most`, with commas between them: `0, 1, $d000-$dfff`.
    AddressRanges ranges(std::string_view key, uint32_t most);
    std::optional<AddressRange> range(std::string_view key, uint32_t most);

    template <typename T>
    void number(std::string_view key, uint32_t most, T& result) {
        if (const std::optional<uint32_t> value = number(key, most)) result = *value;
    }

    // One of the choices' names, in either letter case.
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
    std::optional<std::string_view> valueWithoutComment(std::string_view key);
    std::optional<uint32_t> number(std::string_view key, uint32_t most);
    std::optional<size_t> choose(std::string_view key, const std::vector<std::string_view>& names);

    FileId file;
    const Sources& sources;
    Diagnostics& diagnostics;
    size_t earlierErrors;  // those that `diagnostics` had before this file
    std::map<std::string, Property, std::less<>> given;
    std::set<std::string, std::less<>> asked;
    std::vector<std::string> missing;
};

}  // namespace poly8
