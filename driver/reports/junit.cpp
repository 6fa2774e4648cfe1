// The only file that sees pugixml. All results go in one suite. JUnit has a <failure> for a test that ran and went
// wrong, and an <error> for one that could not run. Servers group tests by `classname`, which here is the module.
#include "driver/reports/junit.hpp"

#include <algorithm>
#include <filesystem>
#include <pugixml.hpp>
#include <sstream>

#include "driver/reports/markup.hpp"

namespace poly8::driver {
namespace {

using Verdict = TestResult::Verdict;

// pugixml escapes text, but writes whatever characters it is given, even those that make the document ill-formed.
void addAttribute(pugi::xml_node element, const char* name, std::string_view value) {
    element.append_attribute(name) = withLegalCharacters(value).c_str();
}

pugi::xml_node addElement(pugi::xml_node parent, const char* name, std::string_view text) {
    pugi::xml_node element = parent.append_child(name);
    element.text() = withLegalCharacters(text).c_str();
    return element;
}

void addCase(pugi::xml_node suite, const TestResult& result) {
    pugi::xml_node test = suite.append_child("testcase");
    addAttribute(test, "name", result.name);
    addAttribute(test, "classname", std::filesystem::path(result.file).stem().string());
    addAttribute(test, "file", result.file);
    test.append_attribute("line") = result.line;

    if (result.verdict != Verdict::Passed) {
        const char* kind = result.verdict == Verdict::Failed ? "failure" : "error";
        addAttribute(addElement(test, kind, result.details), "message", result.problem);
    }
    if (!result.output.empty()) addElement(test, "system-out", result.output);
}

}  // namespace

std::string junitXml(const std::vector<TestResult>& results) {
    pugi::xml_document document;
    pugi::xml_node declaration = document.append_child(pugi::node_declaration);
    declaration.append_attribute("version") = "1.0";
    declaration.append_attribute("encoding") = "UTF-8";

    pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
    suite.append_attribute("name") = "poly8";
    suite.append_attribute("tests") = results.size();
    suite.append_attribute("failures") = std::ranges::count(results, Verdict::Failed, &TestResult::verdict);
    suite.append_attribute("errors") = std::ranges::count(results, Verdict::NotCompiled, &TestResult::verdict);
    for (const TestResult& result : results) addCase(suite, result);

    std::ostringstream text;
    document.save(text, "  ");
    return std::move(text).str();
}

}  // namespace poly8::driver
