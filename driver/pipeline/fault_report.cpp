#include "driver/pipeline/fault_report.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace poly8::driver {
namespace {

// Replaces the trace's addresses by locations, as the VM has them, and gives the tables that hold those.
vm::Program locate(const Compilation& compilation, std::vector<uint32_t>& trace) {
    vm::Program tables;
    for (debug::Frame& frame : debug::framesAt(std::exchange(trace, {}), *compilation.assembled,
                                               compilation.lowered.module, compilation.sources)) {
        const auto name = static_cast<uint32_t>(tables.names.size());
        tables.names.push_back(compilation.sources.file(frame.source.file).name);
        tables.names.push_back(std::move(frame.sub));
        trace.push_back(tables.locations.size());
        tables.locations.push_back({name, frame.source.line, frame.column, name + 1});
    }
    return tables;
}

// Empty for a bytecode file, which comes without its sources.
std::string sourceLine(const Sources& sources, const std::string& file, uint32_t line) {
    for (size_t id = 0; id < sources.size(); ++id)
        if (sources.file(FileId(id)).name == file) return fmt::format("    {}\n", trim(sources.line(FileId(id), line)));
    return "";
}

}  // namespace

std::string describeFault(const Compilation& compilation, Outcome outcome) {
    vm::Program located;
    if (compilation.assembled) located = locate(compilation, outcome.trace);
    const vm::Program& tables = compilation.bytecode ? *compilation.bytecode : located;
    // The compiler's own subs are not part of the story: those that start the program, and that report the check.
    std::erase_if(outcome.trace, [&](uint32_t at) {
        const std::string& sub = tables.names[tables.locations[at].sub];
        return sub.starts_with("prog8_check.") || sub.find('.') == std::string::npos;
    });
    std::string text = vm::describeFault(tables, outcome);
    if (outcome.trace.empty()) return text;
    const vm::Location& first = tables.locations[outcome.trace[0]];
    return text.insert(text.find('\n') + 1, sourceLine(compilation.sources, tables.names[first.file], first.line));
}

std::string checkMessage(uint32_t kind, uint32_t left, uint32_t right) {
    const auto fault = static_cast<vm::Fault>(kind);
    return fault == vm::Fault::AssertEqFloat ? "assert_eq failed: the floats differ"
                                             : vm::trapMessage(fault, left, right);
}

}  // namespace poly8::driver
