// What `%option` and `%encoding` say about the code around them. A module's options hold for its whole file, so they
// are found by a span; a block starts from its module's and adds its own.
#pragma once

#include <vector>

#include "machine/text_encoding.hpp"
#include "support/source.hpp"

namespace poly8::sema {

struct Options {
    bool isLibrary = false;          // a module of the library, which gets no warnings and is exempt from some rules
    bool privateSymbols = false;     // declarations are private unless they are marked `public`
    bool noSymbolPrefixing = false;  // assembly names `counter` as it is, and not as `p8v_counter`
    bool ignoreUnused = false;       // no warnings about unused variables and subs
    bool merge = false;              // a block adds to another of its name
    TextEncoding encoding = TextEncoding::Iso;  // of strings and characters without a prefix
};

class ModuleOptions {
public:
    explicit ModuleOptions(const Sources& sources) : byFile(sources.size()) {}

    Options& ofModule(FileId file) { return byFile[static_cast<size_t>(file)]; }

    // A span that lies in no module, such as that of a machine constant, has the default options.
    const Options& at(Span span) const {
        static constexpr Options kDefaults;
        const auto file = static_cast<size_t>(span.file);
        return file < byFile.size() ? byFile[file] : kDefaults;
    }
    bool inLibrary(Span span) const { return at(span).isLibrary; }

    // One module's `%option enable_floats`, which `%import floats` brings, holds for all.
    bool floatsEnabled() const { return hasFloats; }
    void enableFloats() { hasFloats = true; }

private:
    std::vector<Options> byFile;
    bool hasFloats = false;
};

}  // namespace poly8::sema
