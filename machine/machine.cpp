// Questions about a machine's addresses, and the search for a built-in machine among the files that are embedded in
// the binary. description.cpp reads the descriptions.
#include "machine/machine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "stdlib/embedded.hpp"

namespace poly8 {
namespace {

constexpr std::string_view kFolder = "machines/";
constexpr std::string_view kSuffix = ".properties";

}  // namespace

bool contains(const AddressRanges& ranges, uint32_t address) {
    return std::ranges::any_of(ranges, [&](const AddressRange& range) { return range.contains(address); });
}

uint32_t Machine::unmirrored(uint32_t address) const {
    if (ramRegions.empty()) return address;

    // In 64 bits, because RAM that fills the address space has a size of zero in 32.
    const AddressRange& mirrored = ramRegions.front();
    const uint64_t period = uint64_t{mirrored.last - mirrored.first} + 1;
    for (const AddressRange& mirror : ramMirrors)
        if (mirror.contains(address)) return mirrored.first + (address - mirror.first) % period;
    return address;
}

std::vector<std::string> builtInMachineNames() {
    std::vector<std::string> names;
    for (const EmbeddedFile& file : embeddedFiles())
        if (file.path.starts_with(kFolder) && file.path.ends_with(kSuffix))
            names.emplace_back(file.path.substr(kFolder.size(), file.path.size() - kFolder.size() - kSuffix.size()));
    return names;
}

std::optional<Machine> builtInMachine(std::string_view name, Sources& sources, Diagnostics& diagnostics) {
    const std::string path = fmt::format("{}{}{}", kFolder, name, kSuffix);
    const auto text = embeddedFile(path);
    if (!text) return std::nullopt;

    const FileId file = sources.add("library:" + path, std::string(*text), /*isLibrary=*/true);
    return readMachine(std::string(name), file, sources, diagnostics);
}

}  // namespace poly8
