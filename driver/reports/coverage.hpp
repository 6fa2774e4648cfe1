// Line coverage of the program's own files, summed over any number of compilations and runs.
#pragma once

#include <map>
#include <span>
#include <string>

#include "driver/pipeline/compilation.hpp"

namespace poly8::driver {

class Coverage {
public:
    // `counts` is the sum of the profiles of this compilation's runs.
    void add(const Compilation& compilation, std::span<const uint64_t> counts);

    std::string lcov() const;
    std::string summary() const;

private:
    struct Line {
        uint64_t hits = 0;
        bool hasCode = false;     // some compilation made code for it
        bool subHasCode = false;  // or for its sub, in which case a line without code of its own is not counted
        bool counts() const { return hasCode || !subHasCode; }
    };

    std::map<std::string, std::map<uint32_t, Line>> files;
};

}  // namespace poly8::driver
