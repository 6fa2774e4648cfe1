// The named addresses of an assembled program, which label files and the list of variables are made from.
#pragma once

#include <string>
#include <vector>

#include "backends/formats/output_file.hpp"

namespace poly8::formats {

struct Place {
    uint32_t address = 0;
    std::string name;  // as the program spells it: "main.start.count"
    const Symbol* symbol = nullptr;
};

// The subs, variables and labels, by address. At one address a sub or variable comes before a label.
std::vector<Place> namedPlaces(const Assembled& assembled);

}  // namespace poly8::formats
