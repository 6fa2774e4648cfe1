// Where the text of a running program goes and comes from, whether the VM runs it or a simulator. All text here is
// UTF-8; whoever runs the program converts from its machine's character set.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace poly8 {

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

// Takes its input from one string and collects the output in another, as `poly8 test` needs it.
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

}  // namespace poly8
