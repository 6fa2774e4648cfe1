// A symbol that the program does not reach has no value, and so no place.
#include "backends/formats/places.hpp"

#include <algorithm>
#include <utility>

namespace poly8::formats {
namespace {

// Some debuggers take one name for an address, the first. That should be the one that says the most.
int precedence(SymbolKind kind) {
    if (kind == SymbolKind::Sub) return 0;
    return kind == SymbolKind::Variable ? 1 : 2;
}

}  // namespace

std::vector<Place> namedPlaces(const Assembled& assembled) {
    std::vector<Place> places;
    for (size_t index = 0; index < assembled.values.size(); ++index) {
        const Symbol& symbol = assembled.program.symbols[index];
        const std::optional<int64_t> value = assembled.values[index];
        if (value && namesPlace(symbol) && !symbol.shownName.empty())
            places.push_back(
                {static_cast<uint32_t>(*value), assembled.qualifiedName(static_cast<SymbolId>(index)), &symbol});
    }

    std::ranges::stable_sort(
        places, {}, [](const Place& place) { return std::pair(place.address, precedence(place.symbol->kind)); });
    return places;
}

}  // namespace poly8::formats
