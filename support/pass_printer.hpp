// How `--emit PASS` sees a program between two passes. A stage reports each pass that it has run, and the printer
// keeps the text of the one that was asked for.
#pragma once

#include <string>
#include <string_view>

namespace poly8 {

// One row of `--emit passes`.
struct PassName {
    std::string_view name;
    std::string_view job;
};

class PassPrinter {
public:
    PassPrinter() = default;  // wants no pass
    PassPrinter(std::string_view wanted, std::string& text) : wanted(wanted), text(&text) {}

    // `print` gives the text of what the pass worked on. It is called only for the wanted pass, so that other
    // compilations pay nothing for it.
    template <typename Print>
    void after(std::string_view pass, Print print) const {
        if (text != nullptr && pass == wanted) *text += print();
    }

private:
    std::string_view wanted;
    std::string* text = nullptr;
};

}  // namespace poly8
