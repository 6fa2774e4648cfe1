// Where a running program's text goes and comes from. The VM and the 6502 simulator share it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace poly8::vm {

// All text is UTF-8.
class Console {
public:
    virtual ~Console() = default;
    virtual void write(std::string_view text) = 0;
    virtual void writeError(std::string_view text) = 0;
    virtual int read() = 0;  // the next byte, or -1 at the end
    virtual void flush() {}
};

// The process's own standard streams.
class StandardConsole final : public Console {
public:
    void write(std::string_view text) override;
    void writeError(std::string_view text) override;
    int read() override;
    void flush() override;
};

class StringConsole final : public Console {
public:
    std::string input;
    std::string output;  // errors too

    void write(std::string_view text) override { output += text; }
    void writeError(std::string_view text) override { output += text; }
    int read() override { return consumed < input.size() ? static_cast<uint8_t>(input[consumed++]) : -1; }

private:
    size_t consumed = 0;
};

}  // namespace poly8::vm
