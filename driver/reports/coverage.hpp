// Line coverage of the user's own files, summed over any number of compilations and runs.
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

    // A tracefile for LCOV's genhtml, which editors and servers read too.
    std::string lcov() const;

    // "7 of 9 lines covered"
    std::string summary() const;

private:
    // A line on which a statement starts.
    struct Line {
        uint64_t hits = 0;
        bool hasCode = false;     // some compilation made code for it
        bool subHasCode = false;  // or for any line of its sub

        // A sub with no code is one that no test reaches, and all of its lines are missed. In a sub with code, a line
        // without any needed none, so no test could ever hit it.
        bool isReported() const { return hasCode || !subHasCode; }
    };

    using Lines = std::map<uint32_t, Line>;

    struct Totals {
        size_t found = 0;
        size_t hit = 0;
    };

    static Totals totalsOf(const Lines& lines);

    std::map<std::string, Lines> files;  // by absolute path, since two modules may import one by different paths
};

}  // namespace poly8::driver
