// The results of `poly8 test` as JUnit XML, the format that continuous integration servers read.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace poly8::driver {

struct TestResult {
    // NotCompiled stands for a whole module, whose tests are unknown.
    enum class Verdict : uint8_t { Passed, Failed, NotCompiled };

    std::string name;
    std::string file;
    uint32_t line = 0;
    Verdict verdict = Verdict::Passed;
    std::string problem;  // in one line, unless it passed
    std::string details;  // the problem with its source line and call trace
    std::string output;   // the end of what the test printed
};

std::string junitXml(const std::vector<TestResult>& results);

}  // namespace poly8::driver
